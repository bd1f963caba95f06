/* What the subcommands of `clgantt` share. */
#pragma once

#include "cli/output/messages.h"
#include "libtrace/summary/summary.h"

enum {
    CLG_EXIT_OK = 0,
    CLG_EXIT_CHECK_FAILED = 1,
    CLG_EXIT_TROUBLE = 2, /* wrong usage or an unreadable trace */
};

typedef struct {
    const char *name;
    const char *operands; /* "FILE QUERY" */
    const char *summary;  /* one line; NULL hides the subcommand from the list */
    const char *examples; /* printed at the end of --help */
    int min_operands;
    int max_operands;            /* -1 for any number */
    const GOptionEntry *options; /* or NULL */
    bool takes_window;           /* --from, --to and --range, for clg_cli_summarise */
    bool options_end_at_operand; /* the words after the first operand are another program's */
    bool takes_sql;              /* an operand may start with a comment, that is with two dashes */
    /* Gets the NULL-terminated operands and returns the exit status. If it sets `error`, that is
     * printed as one line. */
    int (*run)(char **operands, GError **error);
} ClgSubcommand;

extern const GOptionEntry clg_cli_window_options[];

/* Recovers the trace if need be, with progress on a terminal. Tells of a spool that is left over.
 */
bool clg_cli_recover(const char *path, GError **error);

/* The same, and then loads it. */
ClgModel *clg_cli_load(const char *path, GError **error);

/* The same, and then analyses the part that the options choose. */
ClgSummary *clg_cli_summarise(const char *path, GError **error);

/* As clg_cli_summarise, without the time that the program was stopped. */
ClgSummary *clg_cli_summarise_running(const char *path, GError **error);
