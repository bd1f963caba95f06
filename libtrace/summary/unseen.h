/* What a trace does not show of its run. A figure that the missing part could change must not pass
 * a check. */
#pragma once

#include "libtrace/model/window.h"

/* What a figure needs to have seen. Each includes those before it. */
typedef enum {
    CLG_NEEDS_RUN,          /* each process from start to end, with its commands finished */
    CLG_NEEDS_COMMANDS,     /* every command, and how it ended */
    CLG_NEEDS_KERNEL_TIMES, /* measured, or estimated from a sample */
    CLG_NEEDS_ALL_TIMES,
    CLG_NEEDS_CPU_TIMES, /* of threads, which tell a replay who worked and who waited */
    CLG_N_NEEDS,
} ClgNeed;

typedef struct {
    const char *reasons[CLG_N_NEEDS]; /* why that need is not met, as a clause; or NULL */
    const char *calls; /* why calls may be missing, though their time is not; or NULL */
} ClgUnseen;

/* `model` is the one that the window is cut from. A window that reaches an end of the trace asks
 * about the run beyond that end too, and one of named ranges asks about all of the run. */
ClgUnseen clg_find_unseen(const ClgModel *model, ClgTimeWindow window);

/* The least need that a command leaves unmet, or CLG_N_NEEDS. */
ClgNeed clg_need_unmet_by(const ClgModel *model, const ClgCommand *command);

/* "the program", or the process's name if there are several. */
const char *clg_phrase_subject(const ClgModel *model, ClgIndex process);
