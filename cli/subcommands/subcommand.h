/* What the subcommands of `clgantt` share. */
#pragma once

#include "cli/output/messages.h"
#include "libtrace/files/open.h"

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
    int max_operands;                 /* -1 for any number */
    const GOptionEntry *options;      /* or NULL */
    const GOptionEntry *more_options; /* or NULL */
    bool options_end_at_operand;      /* the words after the first operand are another program's */
    bool names_lines;                 /* of the program, and so takes --library */
    bool takes_sql; /* an operand may start with a comment, that is with two dashes */
    /* Gets the NULL-terminated operands and returns the exit status. If it sets `error`, that is
     * printed as one line. */
    int (*run)(char **operands, GError **error);
} ClgSubcommand;

/* --from, --to and --range, for clg_cli_summarise. */
extern const GOptionEntry clg_cli_window_options[];

/* As clg_trace_file_find and clg_read_trace, with progress on a terminal. They tell of a spool
 * that is being recorded or left over. */
bool clg_cli_find_file(ClgTraceFile *file, const char *path, GError **error);
ClgModel *clg_cli_load(const char *path, ClgSpan wanted, GError **error);

/* Loads a trace, and analyses the part that the options choose. */
ClgSummary *clg_cli_summarise(const char *path, GError **error);

/* As clg_cli_summarise, without the time that the program was stopped or not recorded. */
ClgSummary *clg_cli_summarise_running(const char *path, GError **error);
