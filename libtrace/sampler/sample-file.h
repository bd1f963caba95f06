/* Appends what the sampler sees of one process to that process's samples in the spool. */
#pragma once

#include "libtrace/inspect/native-stack.h"
#include "libtrace/inspect/python-stack.h"

typedef struct ClgSampleFile ClgSampleFile;

ClgSampleFile *clg_sample_file_new(const char *spool_path);
void clg_sample_file_free(ClgSampleFile *file);

/* Fills in the record's size and kind. */
void clg_sample_file_add(ClgSampleFile *file, ClgRecordKind kind, ClgRecordHead *record,
                         size_t size);

/* Each is written once to each file. */
void clg_sample_file_note_obstacle(ClgSampleFile *file, ClgObstacle obstacle);

/* Returns the id of the stack's SITE, and defines that if it is new; 0 for an empty stack. */
ClgSpoolId clg_sample_file_stack(ClgSampleFile *file, const ClgRemoteFrame *native,
                                 uint32_t n_native, const ClgScriptFrame *script,
                                 uint32_t n_script);

/* What a full disk refuses is tried again the next time. */
void clg_sample_file_flush(ClgSampleFile *file);

/* Removes the files that ended before `horizon_ns`, and goes on in a new one if this is full and
 * flushed. Returns whether it did; what still holds must then be added again. */
bool clg_sample_file_renew(ClgSampleFile *file, int64_t horizon_ns);
