/* Traps the system calls that move or unmap the program's memory. This is for x86-64. */
#pragma once

#include "libtrace/trial/plan/plan.h"

#include <signal.h>
#include <stddef.h>

/* From now on such calls raise SIGSYS in this thread, and in those that it starts. */
bool clg_system_calls_trap(void);

/* These two take the arguments of that signal's handler. */
typedef void (*ClgAccessVisitor)(ClgAlarm access, const void *pointer, size_t size);
void clg_system_call_list_accesses(const siginfo_t *info, const ucontext_t *context,
                                   ClgAccessVisitor visit);
void clg_system_call_make(const siginfo_t *info, ucontext_t *context);

/* A system call that is never trapped. It leaves errno alone, which may lie on a guarded page. */
long clg_call_system(long number, const long arguments[6]);
