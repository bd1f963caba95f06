/* Runs the program again and again under the same conditions: no terminal, the same standard
 * input, and its output in files. */
#pragma once

#include "libtrace/model/model.h"

typedef enum {
    CLG_RUN_ENDED,
    CLG_RUN_TOO_LONG,    /* it was killed with its children */
    CLG_RUN_INTERRUPTED, /* likewise, as we were asked to end */
} ClgRunEnd;

/* A shell gives this plus its number for a signal that killed a program. */
enum { CLG_SHELL_SIGNAL_BASE = 128 };

typedef struct {
    ClgRunEnd end;
    int status; /* as a shell gives it */
    int signal; /* the one that killed it, or 0 */
    ClgTime wall_ns;
    bool read_terminal; /* it read its standard input, which stands in for a terminal */
} ClgProgramRun;

typedef struct {
    char **argv;
    const char **variables; /* names and values in turn, to add to the environment; or NULL */
    ClgTime limit_ns;
    /* Called several times a second. Once the program has ended, the run goes on for as long as
     * this returns true. */
    bool (*tick)(ClgTime elapsed_ns, void *data);
    void *data;
} ClgRunRequest;

typedef struct ClgRunner ClgRunner;

/* From here on, signals that ask us to end only interrupt a run. */
ClgRunner *clg_runner_new(GError **error);
void clg_runner_free(ClgRunner *runner);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ClgRunner, clg_runner_free)

const char *clg_runner_folder(const ClgRunner *runner);

/* The path of a file in that private folder, which goes with the runner. */
char *clg_runner_path(const ClgRunner *runner, const char *name);

/* Fails only if the program cannot be started. */
bool clg_runner_run(ClgRunner *runner, ClgRunRequest request, ClgProgramRun *run, GError **error);

/* Between runs: whether we have been asked to end. */
bool clg_runner_is_interrupted(void);

/* What the last run wrote to STDOUT_FILENO or STDERR_FILENO. It is valid until the next run. */
GBytes *clg_runner_output(const ClgRunner *runner, int stream, GError **error);
