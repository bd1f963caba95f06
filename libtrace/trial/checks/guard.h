/* Sees every access by the program to a few ranges of its memory.
 *
 * The pages of a range are protected. An instruction that faults beside the range is let through
 * by a single step. A system call would fail on such a page with no signal, so those that move or
 * unmap data are trapped as well. That needs x86-64 and seccomp.
 *
 * Callers hold one lock around these functions. Only the system calls of threads that
 * have raised the guards are seen, and nothing is seen while the guards are down. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct {
    uintptr_t begin;
    uintptr_t end;
    bool may_be_read;
} ClgGuardedRange;

enum { CLG_MOST_GUARDED = 256 };

/* Guards the ranges until clg_guard_lower, which must come before they change. A forbidden access,
 * or a failure to guard, ends the run with an alarm. */
void clg_guard_raise(const ClgGuardedRange *guarded, uint32_t count);
void clg_guard_lower(void);

/* The same check, for what the driver is about to do while the guards are down. */
void clg_guard_check_read(const void *pointer, size_t size);
void clg_guard_check_release(const void *pointer, size_t size);
