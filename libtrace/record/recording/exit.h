/* The end of the process: the last timestamps, its status, and under a bare preload the trace. */
#pragma once

/* Arranges for the last timestamps to be collected at exit. Call it after each enqueue. */
void clg_exit_note_command(void);

/* For departure.c. Both are safe in a signal handler and after vfork, and keep errno. */
void clg_exit_note_final(int status);
void clg_exit_count_departure(int change);
