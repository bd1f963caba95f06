/* Tells the driver's threads from the program's, whose CPU use means something else: a thread that
 * appears while the program sets OpenCL up is the driver's. */
#pragma once

#include "libtrace/record/routes/api.h"

#include <sys/types.h>

typedef struct {
    pid_t *tids;
    size_t count;
} ClgThreadList;

ClgThreadList clg_runtime_threads_before(ClgFunction function);
void clg_runtime_threads_after(ClgThreadList *before);

/* Notes the threads that appear between here and the end of the scope. */
#define CLG_NOTE_RUNTIME_THREADS(call) CLG_NOTE_RUNTIME_THREADS_IF(true, call)
#define CLG_NOTE_RUNTIME_THREADS_IF(condition, call)                                               \
    __attribute__((cleanup(clg_runtime_threads_after), unused)) ClgThreadList threads_before =     \
        (condition) ? clg_runtime_threads_before((call)->function) : (ClgThreadList)               \
    {                                                                                              \
        0                                                                                          \
    }
