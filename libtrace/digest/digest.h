/* The summary and the overview of a long run as bytes, so that a reader need not make them again.
 *
 * A digest is no format: only a build with the same clg_digest_stamp reads it, and any other
 * analyses the trace afresh. It has the parts of its long arrays first, which are read when they
 * are touched, and then a head with all the rest. */
#pragma once

#include "libtrace/model/tasks.h"
#include "libtrace/overview/overview.h"

/* A checksum of the sources that make a digest. */
extern const char clg_digest_stamp[];

typedef void ClgByteSink(const void *bytes, size_t size, void *data);

/* `recorded` is the model that was summarised. `overview` is the task that makes it, and is awaited
 * last. Returns where the head begins. */
uint64_t clg_digest_write(const ClgModel *recorded, const ClgSummary *summary, ClgTask *overview,
                          ClgByteSink *sink, void *data);

/* The start of a GLib atomic box, to which paged arrays hold references. */
typedef struct ClgByteSource {
    bool (*read)(struct ClgByteSource *source, uint64_t offset, size_t size, void *bytes);
    /* The trace has these for SQL, so the digest does not repeat them: the gaps of all queues, and
     * then the steps of all loops. Of a step, only the times count. */
    bool (*read_spans)(struct ClgByteSource *source, uint64_t first, uint32_t count, ClgGap *gaps);
    GDestroyNotify clear;
    char *path; /* for messages */
} ClgByteSource;

void clg_byte_source_unref(ClgByteSource *source);

/* A digest that is being read. */
typedef struct ClgArchive ClgArchive;

/* Returns NULL if the head is damaged. */
ClgArchive *clg_digest_open(ClgByteSource *source, uint64_t head_offset, uint64_t head_size);
void clg_digest_close(ClgArchive *archive);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ClgArchive, clg_digest_close)

enum { CLG_CALLS_PER_MARK = 128 };

/* First: gives a model that knows its number of calls that of its commands, and its links and
 * transfers. Returns how many commands come before each mark, for the caller to free; NULL on
 * damage. */
uint32_t *clg_digest_read_model(ClgArchive *archive, ClgModel *model);

/* Then, once the model is complete. The summary owns the overview. Returns NULL on damage. */
ClgSummary *clg_digest_read_summary(ClgArchive *archive, ClgModel *model,
                                    const ClgOverview **overview);
