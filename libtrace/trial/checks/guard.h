/* Sees every access by the program to a few ranges of its memory.
 *
 * The pages of a range are protected. An instruction that faults beside the range is let through
 * by a single step. A system call would fail on such a page with no signal, so those that move or
 * unmap data are trapped as well. That needs x86-64 and seccomp.
 *
 * A forbidden access, or a failure to guard, ends the run with an alarm. Only the system calls of
 * threads that have raised the guards are seen, and nothing is seen while the guards are down. */
#pragma once

#include "libtrace/record/base/ranges.h"
#include "libtrace/trial/plan/plan.h"

#include <stddef.h>

typedef enum {
    CLG_GUARD_SOURCE, /* a command would still read it, so the host may only read it too */
    CLG_GUARD_TARGET, /* a command would still write it */
    CLG_GUARD_STALE,  /* it would lack a skipped read's data. Freeing it ends the guard. */
} ClgGuardKind;

typedef struct {
    ClgHostRange range;
    ClgGuardKind kind;
    bool is_too_wide; /* a part of it is the host's again, so a touch proves nothing */
    bool is_freed;
} ClgGuard;

enum { CLG_MOST_GUARDS = 256 };

/* They may change only while they are down. */
extern ClgGuard clg_guards[CLG_MOST_GUARDS];
extern uint32_t clg_n_guards;
extern volatile bool clg_guards_are_raised;

/* Callers hold one lock around these two. */
void clg_guards_raise(void);
void clg_guards_lower(void);

/* Checks an access that no guard would stop. `access` is the alarm to give if it is forbidden, and
 * `pointer` may be NULL. */
void clg_guards_check(ClgAlarm access, const void *pointer, size_t size);
