/* Words for what front ends show. The strings last as long as the process, so they can be used
 * inside a format call. Unknown values give NULL only where stated. */
#pragma once

#include "libtrace/model/model.h"

const char *clg_phrase(const char *format, ...) G_GNUC_PRINTF(1, 2);

/* Takes over an allocated string, such as one from describe.h. NULL gives NULL. */
const char *clg_phrase_take(char *text);

const char *clg_phrase_time(ClgTime ns);
const char *clg_phrase_bytes(uint64_t bytes);
const char *clg_phrase_count(uint64_t count);
const char *clg_phrase_counted(uint64_t count, const char *noun); /* "1 queue", "2,000 queues" */
const char *clg_phrase_share(ClgTime part, ClgTime whole);        /* "42%", "0.3%" */
const char *clg_phrase_process(const ClgModel *model, ClgIndex process);
const char *clg_phrase_thread(const ClgThread *thread); /* "solver (4711)" */

/* "Kernels", or "Kernels, 3 of 12" if not all are shown. */
const char *clg_phrase_some_of(const char *title, uint32_t shown, uint32_t count);

const char *clg_phrase_place(const ClgFrame *frame);

/* "1024/64", the global and local size; NULL if the shape has none. */
const char *clg_phrase_work_size(const ClgShape *shape);

/* "1.00 KiB + 256 B", the local-memory arguments; NULL if the shape has none. */
const char *clg_phrase_local_memory(const ClgShape *shape);

/* "14:03:27", in local time: when a trace ends. It must have a process. */
const char *clg_phrase_end_by_clock(const ClgModel *model);
