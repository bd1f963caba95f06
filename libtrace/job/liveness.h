/* Whether anybody can still write to a spool.
 *
 * Each process holds a lock on its file, and the spool's holder one on the file `lock`, in which it
 * has written where it runs. A lock that is held shows life. A free one shows an end only on the
 * host that took it: some file systems keep each node's locks to that node, and a container may see
 * the folder through another mount. */
#pragma once

#include "libtrace/spool/spool.h"

#include <glib.h>
#include <stdbool.h>

/* A process that was just killed takes a moment to let go of its lock. */
enum { CLG_PATIENCE_STEPS = 50, CLG_PATIENCE_STEP_US = 10000 };

typedef enum {
    CLG_ENDED,
    CLG_ELSEWHERE, /* it ran on another host, and may still do so */
    CLG_RUNNING,
} ClgLiveness;

/* Of the process that has this file in a spool. */
ClgLiveness clg_process_liveness(const char *path);

/* Whether one of the spool's processes is known to run. */
bool clg_spool_in_use(const char *folder);

/* The name of another host on which the spool's holder or one of its processes may still run, or
 * NULL. Such a spool may be read, but never changed or removed. */
char *clg_spool_other_host(const char *folder);

/* The name of the holder's host if that has another kernel, and so another clock; or NULL. */
char *clg_spool_host_of_other_kernel(const char *folder);

bool clg_shares_our_kernel(const ClgSpoolHeader *header);

/* Whether the header's pid names the same process for us. */
bool clg_pid_is_ours(const ClgSpoolHeader *header);

/* Takes the lock that makes this process the spool's holder. Returns its descriptor, or -1 with
 * errno set: EWOULDBLOCK if another has it. */
int clg_spool_lock(const char *folder);

/* For the process that records into a new spool: writes into the lock where it runs. */
void clg_spool_sign_lock(int lock);

/* Whether the spool's holder is known to run. */
bool clg_spool_is_held(const char *folder);

/* Whether its holder or one of its processes is known to run, and still does a moment later. */
bool clg_spool_stays_busy(const char *folder);
