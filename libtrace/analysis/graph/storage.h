/* Which commands touch the same memory. Storage is cut into cells at the ends of every memory
 * object, so that sub-buffers and objects on overlapping host ranges have cells in common. */
#pragma once

#include "libtrace/model/model.h"

typedef struct {
    uint32_t first;
    uint32_t past;
} ClgCells;

typedef struct {
    const ClgModel *model;
    ClgCells *cells; /* for each memory object */
    uint32_t n_cells;
    uint8_t *opaque_sets; /* bits for use sets too large to follow */
    ClgIndex *first_user; /* for each memory object: a command, or CLG_NONE */
    ClgIndex *last_user;
} ClgStorage;

ClgStorage *clg_storage_new(const ClgModel *model);
void clg_storage_free(ClgStorage *storage);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ClgStorage, clg_storage_free)

/* Whether a command must be taken to touch anything: one that can reach memory unseen, or has no
 * known memory object, or very many. */
bool clg_storage_is_opaque(const ClgStorage *storage, ClgIndex command);

static inline bool clg_host_ranges_overlap(const ClgTransfer *a, const ClgTransfer *b)
{
    return a->host_address < b->host_address + b->host_bytes &&
           b->host_address < a->host_address + a->host_bytes;
}

/* Whether a read fills host memory that another transfer uses too. */
bool clg_host_ranges_conflict(const ClgModel *model, ClgIndex a, ClgIndex b);

/* Whether two commands share memory that one of them may write. */
bool clg_storage_conflict(const ClgStorage *storage, ClgIndex a, ClgIndex b);
