/* A process or thread has a number in each pid namespace that holds it. Three of them matter, and
 * outside containers they are equal. The spool has each task's own. */
#pragma once

#include <stdbool.h>
#include <sys/types.h>

/* All zeros for a task that is gone, or out of this process's sight. */
typedef struct {
    pid_t listed;   /* in /proc, which may belong to an outer namespace */
    pid_t ours;     /* for this process's system calls */
    pid_t own;      /* as the task knows itself */
    bool is_nested; /* in a namespace below that of /proc */
} ClgTaskId;

ClgTaskId clg_own_task_id(void);

/* Of the process or thread that /proc lists under this number. */
ClgTaskId clg_task_id(pid_t listed);

/* The same, at no cost outside containers. */
static inline ClgTaskId clg_thread_id_in(ClgTaskId process, pid_t listed)
{
    return process.is_nested ? clg_task_id(listed) : (ClgTaskId){listed, listed, listed, false};
}
