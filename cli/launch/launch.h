/* Starts the traced program as it would start without us, but for the recorder's variables. */
#pragma once

#include <glib.h>
#include <signal.h>
#include <stdbool.h>
#include <sys/types.h>

/* A child that waits to be told to exec, so that its pid is known before anything is created. */
typedef struct {
    pid_t pid;
    int channel;
    const char *program;
} ClgLaunch;

/* The child gets `signal_mask`, and the variables that clg_launch_go is later given. `streams` are
 * its standard input and output, each -1 for ours. */
bool clg_launch_prepare(ClgLaunch *launch, char **argv, const sigset_t *signal_mask,
                        const int streams[2], GError **error);

/* `variables` are NAME=VALUE strings. Returns 0, or after a failed exec the status a shell would
 * give: 127 for a program that is missing, else 126. */
int clg_launch_go(ClgLaunch *launch, char **variables, GError **error);

void clg_launch_cancel(ClgLaunch *launch);

/* The command line of a quiet `clgantt record` of `argv`. `option` may be NULL. */
char **clg_launch_recording_command(char **argv, const char *trace, const char *option,
                                    GError **error);
