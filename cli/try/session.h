/* One `clgantt try`: the program, what its unchanged runs have shown, and the time that is left. */
#pragma once

#include "cli/try/expected-data.h"
#include "cli/try/plan-file.h"
#include "cli/try/runner.h"

typedef struct {
    char **argv;
    char **compared_paths; /* or NULL */
    ClgRunner *runner;
    ClgPlanFile plan;
    char *preload; /* the value of LD_PRELOAD with our library */

    int64_t begin_ns;
    ClgTime budget_ns;
    bool has_budget;    /* from the user, or else once the changes are chosen */
    ClgTime run_ns;     /* what an unchanged run takes; 0 until that is known */
    ClgTime longest_ns; /* the longest that one took */
    const char *stage;  /* what is being done, for the progress line */
    bool is_interrupted;
    bool files_are_doubtful; /* the last run was changed or cut short */

    int status; /* these four as the unchanged runs agree on them */
    uint64_t n_commands;
    ClgExpectedData *data;
    GHashTable *texts; /* ClgExpectedText by the name of a stream or a file */
} ClgTrySession;

void clg_session_clear(ClgTrySession *session);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ClgTrySession, clg_session_clear)

/* Says what is being done now. On a terminal one line is kept up to date. */
void clg_session_announce(ClgTrySession *session, const char *stage);

/* Runs the program with our library and the patches of `members`. */
bool clg_session_run(ClgTrySession *session, ClgPurpose purpose, uint32_t members,
                     ClgProgramRun *run, GError **error);

/* Runs it unchanged, so many times as slowly, and lists the data that reaches the host. */
bool clg_session_learn(ClgTrySession *session, int slowdown, ClgProgramRun *run, GError **error);

/* Runs another command line, or the program itself, without our library. `variables` are as in
 * ClgRunRequest. */
bool clg_session_run_with(ClgTrySession *session, char **argv, const char **variables,
                          ClgProgramRun *run, GError **error);

/* For long work between runs: updates the progress line, and returns false after an interrupt. */
bool clg_session_keep_going(ClgTrySession *session);

ClgTime clg_session_time_left(const ClgTrySession *session);

/* Whether so many more runs fit into that share of the budget, beside the last unchanged one. */
bool clg_session_has_time_for(const ClgTrySession *session, uint32_t n_runs, double share);

/* A sentence if the run crashed or hung; else NULL. */
const char *clg_phrase_breakdown(const ClgTrySession *session, const ClgProgramRun *run);
