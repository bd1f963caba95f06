/* Numbers the distinct keys by which things are grouped. The model interns its strings, so a key
 * holds their addresses. */
#pragma once

#include "libtrace/model/model.h"

enum { CLG_KEY_WORDS = 10 };

typedef struct {
    uint64_t words[CLG_KEY_WORDS];
} ClgKey;

GHashTable *clg_keys_new(void);

/* Keys are numbered from 0, as they are first met. */
ClgIndex clg_keys_number(GHashTable *keys, ClgKey key);

/* What makes two frames the same line, in any process: their source file and line number, or
 * without debug information their module and the offset in it. */
typedef struct {
    const char *path; /* or NULL */
    uint64_t position;
} ClgLine;

/* Here and below, a frame may be NULL. */
static inline ClgLine clg_line_of(const ClgFrame *frame)
{
    if (frame == NULL)
        return (ClgLine){0};
    return frame->file != NULL ? (ClgLine){frame->file, frame->line}
                               : (ClgLine){frame->module, frame->offset};
}

static inline bool clg_is_same_line(const ClgFrame *a, const ClgFrame *b)
{
    return clg_line_of(a).path == clg_line_of(b).path &&
           clg_line_of(a).position == clg_line_of(b).position;
}

/* The key of a frame's line. Keys of frames take the first two words. */
ClgKey clg_key_of_place(const ClgFrame *frame);

/* The place of a site: its function, on the line that is blamed. */
ClgKey clg_key_of_site(const ClgModel *model, const ClgSite *site);

/* The frame's function, or its module where it has no name. */
ClgKey clg_key_of_function(const ClgFrame *frame);

/* Samples fall on countless addresses, so without debug information they are grouped by function
 * instead of by line. */
ClgKey clg_key_of_code(const ClgFrame *frame);
