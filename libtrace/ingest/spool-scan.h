/* Walks the records of one process's files in a spool, which may be damaged or still growing. */
#pragma once

#include "libtrace/spool/spool.h"

#include <glib.h>
#include <stdbool.h>

typedef struct {
    char *path;
    ClgSpoolHeader header; /* its strings are terminated */
    bool had_ended;        /* the process was gone before the header was read */
    GArray *chunks;
    uint32_t n_records;
    ClgSpoolId last_call; /* no credible id is larger than these, so they can size arrays */
    ClgSpoolId last_definition;
} ClgSpoolScan;

/* Returns NULL with no error for a file whose header was never written. */
ClgSpoolScan *clg_spool_scan_new(const char *path, GError **error);
void clg_spool_scan_free(ClgSpoolScan *scan);

/* The record is at least as large as the struct of its kind was in the first release. */
typedef void (*ClgRecordVisitor)(const ClgRecordHead *record, void *data);

#define CLG_KIND(name) (1U << CLG_RECORD_##name)

/* Visit the records whose CLG_KIND bit is in `kinds`, in the order of the file. */
void clg_spool_scan_visit(const ClgSpoolScan *scan, uint32_t kinds, ClgRecordVisitor visit,
                          void *data);
void clg_spool_scan_visit_samples(const ClgSpoolScan *scan, uint32_t kinds, ClgRecordVisitor visit,
                                  void *data);

/* How many elements follow the fixed part of a record. */
#define CLG_RECORD_TAIL(record, Element)                                                           \
    ((clg_record_size(&(record)->head) - sizeof *(record)) / sizeof(Element))

/* The path of the samples that belong to a process's spool file. */
char *clg_samples_path(const char *spool_path);

/* Opens a regular file to read, without blocking on anything else; -1 if it cannot. */
int clg_open_regular(const char *path);
