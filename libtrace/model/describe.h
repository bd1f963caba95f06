/* The words for parts of a model, shared by findings, reports and the viewer. Results that are
 * not const belong to the caller. Numbers do not depend on the locale. */
#pragma once

#include "libtrace/model/model.h"

char *clg_describe_duration(ClgTime ns);           /* "830 ns", "12.3 µs", "1.50 s" */
char *clg_describe_moment(ClgTime time);           /* "1.250 000 300 s" */
char *clg_describe_bytes(uint64_t bytes);          /* "8 B", "1.50 MiB" */
char *clg_describe_bandwidth(int64_t bytes_per_s); /* "1.50 GiB/s"; NULL for 0 */
char *clg_describe_count(uint64_t count);          /* "20,002" */

/* "solver.c:42", else "step (libfoo.so+0x1a2b)" or without the name, else (also for NULL) "unknown
 * place". */
char *clg_describe_frame(const ClgFrame *frame);

/* Code with its function: "step at solver.c:42", "step in libfoo.so", else "libfoo.so". */
char *clg_describe_code(const ClgFrame *frame);

/* The function alone; its module if it has no name. */
char *clg_describe_function(const ClgFrame *frame);

/* The kernel's name, else the command's type in plain words: "read buffer", "svm memcpy to host".
 */
char *clg_describe_shape(const ClgShape *shape);

/* "to host", "to device" or NULL. */
const char *clg_describe_direction(const ClgShape *shape);

/* "1024x768", or NULL if there are no sizes. */
char *clg_describe_work_size(uint32_t dimensions, const uint64_t sizes[3]);

char *clg_describe_size_timing(const ClgSizeTiming *timing); /* its local size */

/* The line's file, or else "kernel NAME". */
char *clg_describe_kernel_file(const ClgExamination *examination, const ClgKernelLine *line);

char *clg_describe_memory_flags(uint64_t flags); /* "READ_WRITE | USE_HOST_PTR" */

/* "rank 3", else the program's name and pid: "solver (4711)". */
char *clg_describe_process(const ClgProcess *process);

/* `text` with control characters and direction overrides written out, safe for a terminal. */
char *clg_describe_printable(const char *text);
