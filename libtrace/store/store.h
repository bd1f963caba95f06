/* A trace as an SQLite file. Files are untrusted: whatever loads meets every rule of model.h. */
#pragma once

#include "libtrace/digest/digest.h"

#include <sqlite3.h>

#define CLG_FORMAT_VERSION 3

/* Limits of a file, beside those of model.h. No table has more rows than CLG_MAX_CALLS. */
#define CLG_MAX_FILE_GIB 64
#define CLG_MAX_TEXT_MIB 64
#define CLG_MAX_RUN 65536 /* frames of a stack, memory objects of a command */

/* Opens read-only and defensively, and checks that this is a finished trace of a known format.
 * One thread at a time may use the connection; any may call sqlite3_interrupt. */
sqlite3 *clg_store_open(const char *path, GError **error);

/* The same for the file of a captured launch, whose tables are described in kernel/file. */
#define CLG_CAPTURE_APPLICATION_ID 0x434c474b /* "CLGK" */
#define CLG_CAPTURE_FORMAT 1
sqlite3 *clg_store_open_capture(const char *path, GError **error);

/* False also for a view of that name. */
bool clg_store_has_table(sqlite3 *database, const char *name);

/* The format of an open trace. It is 0 for one that was restored from a dump. */
uint32_t clg_store_format(sqlite3 *database);

/* Gives an open trace the views of `copy`, which is the same trace in today's format. A table or
 * view of the user's keeps its name, also in a trace that was attached before. */
bool clg_store_overlay(sqlite3 *database, const char *copy, GError **error);

/* Adds another trace to an open one, with the same care. Queries themselves can attach nothing. */
bool clg_store_attach(sqlite3 *database, const char *name, const char *path, GError **error);

/* Prepares the next statement of a user's query, and moves `sql` past it. `statement` becomes NULL
 * if there was only white space. Refuses one that reads a recursive view of a file, as that may
 * never end. The message of an error is only the reason. */
bool clg_store_prepare(sqlite3 *database, const char **sql, sqlite3_stmt **statement,
                       GError **error);

ClgModel *clg_store_load(const char *path, const ClgProgress *progress, GError **error);

/* Loads a model of which any window within `wanted` is the same as that of the whole trace. It
 * lacks most calls and samples outside that span, and has `whole_calls`. */
ClgModel *clg_store_load_around(const char *path, ClgSpan wanted, const ClgProgress *progress,
                                GError **error);
#define CLG_ALL_TIME ((ClgSpan){0, CLG_MAX_TIME})

/* The summary of a trace that has a digest of this build, with the overview that it owns; else
 * NULL. Its long arrays are paged, and each part of them is checked when it is read. */
ClgSummary *clg_store_load_summary(const char *path, const ClgOverview **overview);

/* A trace with more calls has a digest. One with fewer is analysed in no time. */
enum { CLG_MOST_CALLS_WITHOUT_DIGEST = 50000 };

/* A trace that is being written: first its model, then its summary, and then perhaps a digest. */
typedef struct ClgSaving ClgSaving;
ClgSaving *clg_store_begin_saving(const char *path, const ClgModel *model,
                                  const ClgProgress *progress);
void clg_store_save_summary(ClgSaving *saving, const ClgSummary *summary);
void clg_store_save_digest(ClgSaving *saving, const ClgSummary *summary, ClgTask *overview);

/* False once the saving has failed, or its progress has cancelled it; then it needs no summary. */
bool clg_store_goes_on_saving(ClgSaving *saving);

/* Replaces `path` in one step, waits for the disk and frees the saving; after a failure `path` is
 * as it was. A full disk is CLG_ERROR_DISK_FULL. */
bool clg_store_finish_saving(ClgSaving *saving, GError **error);

/* Writes a small trace marked as still being recorded, which opens as CLG_ERROR_UNFINISHED. */
bool clg_store_save_placeholder(const char *path, GError **error);

/* Checks the rules of model.h. Returns NULL if they hold, else the first that is broken, in words;
 * the caller frees them. */
char *clg_store_find_flaw(const ClgModel *model);
