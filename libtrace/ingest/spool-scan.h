/* Walks the records of one process's files in a spool, which may be damaged or still growing. */
#pragma once

#include "libtrace/ingest/id-map.h"

#include <glib.h>
#include <stdbool.h>

typedef struct {
    char *path;
    ClgSpoolHeader header; /* its strings are terminated */
    bool had_ended;        /* the process was known to be gone before the header was read */
    GArray *chunks;
    uint64_t n_bytes; /* of those */

    GArray *sample_files; /* their numbers, once they have been listed */

    /* From clg_spool_scan_index on. */
    const GArray *stretches;
    ClgIdMap calls;
    ClgIdMap definitions;
    uint32_t n_times; /* records of that kind */

    /* If set, it hears of each chunk that is read or passed. */
    void (*on_bytes)(uint32_t count, void *data);
    void *on_bytes_data;
} ClgSpoolScan;

/* Lists the chunks. Returns NULL with no error for a file whose header was never written. */
ClgSpoolScan *clg_spool_scan_new(const char *path, GError **error);
void clg_spool_scan_free(ClgSpoolScan *scan);

/* When one of the last calls before a time began; 0 if that is unknown. */
int64_t clg_spool_scan_last_call(ClgSpoolScan *scan, int64_t before_ns);

/* Forgets the chunks that only the time outside a span needs. With `copies`, the others are read
 * now, as the process may use them again; the header then says how much has gone meanwhile. */
void clg_spool_scan_keep(ClgSpoolScan *scan, ClgSpan span, bool copies);

/* Numbers the ids, of at most `most_calls` calls. From here on, visits pass over the calls and the
 * objects that lie outside `stretches`, which must outlive the scan. */
void clg_spool_scan_index(ClgSpoolScan *scan, const GArray *stretches, uint32_t most_calls);

/* The record is at least as large as the struct of its kind. */
typedef void (*ClgRecordVisitor)(const ClgRecordHead *record, void *data);

#define CLG_KIND(name) (1U << CLG_RECORD_##name)

/* Visit the records whose CLG_KIND bit is in `kinds`, a chunk at a time, the oldest first. */
void clg_spool_scan_visit(const ClgSpoolScan *scan, uint32_t kinds, ClgRecordVisitor visit,
                          void *data);

enum { CLG_FEWEST_CHUNKS_IN_SHARE = 4 }; /* that are worth handing to another core */

/* The same for a range of the chunks. */
void clg_spool_scan_visit_some(const ClgSpoolScan *scan, guint first, guint past, uint32_t kinds,
                               ClgRecordVisitor visit, void *data);

/* The same for the sampler's records, and then those of the spool's holder. */
void clg_spool_scan_visit_samples(ClgSpoolScan *scan, uint32_t kinds, ClgRecordVisitor visit,
                                  void *data);

/* How many elements follow the fixed part of a record. */
#define CLG_RECORD_TAIL(record, Element)                                                           \
    ((clg_record_size(&(record)->head) - sizeof *(record)) / sizeof(Element))
