/* clgantt export: writes Chrome trace JSON, to a file in one step or to standard output. */
#include "cli/export/chrome-trace.h"
#include "cli/subcommands/subcommand.h"
#include "libtrace/model/error.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gstdio.h>
#include <string.h>
#include <unistd.h>

static char *output_path;

static bool is_database(const char *path)
{
    static const char magic[] = "SQLite format 3";
    char start[sizeof magic] = {0};
    FILE *file = g_file_test(path, G_FILE_TEST_IS_REGULAR) ? fopen(path, "rbe") : NULL;
    if (file == NULL)
        return false;
    bool whole = fread(start, sizeof start, 1, file) == 1;
    fclose(file);
    return whole && memcmp(start, magic, sizeof magic) == 0;
}

static int fail_to_write(GError **error)
{
    g_set_error(error, CLG_ERROR, CLG_ERROR_IO, "cannot write %s: %s", output_path,
                g_strerror(errno));
    return CLG_EXIT_TROUBLE;
}

static int write_trace(const char *trace_path, FILE *stream, GError **error)
{
    g_autoptr(ClgSummary) summary = clg_cli_summarise(trace_path, error);
    if (summary == NULL)
        return CLG_EXIT_TROUBLE;

    clg_chrome_trace_write(stream, summary, clg_cli_progress());
    return fflush(stream) != 0 || ferror(stream) ? fail_to_write(error) : CLG_EXIT_OK;
}

/* Closes the descriptor, which is negative if it could not be opened. */
static int write_to_descriptor(const char *trace_path, int descriptor, GError **error)
{
    FILE *stream = descriptor >= 0 ? fdopen(descriptor, "w") : NULL;
    if (stream == NULL)
        return fail_to_write(error);
    int status = write_trace(trace_path, stream, error);
    return fclose(stream) != 0 && status == CLG_EXIT_OK ? fail_to_write(error) : status;
}

/* After a failure, an earlier export is as it was. */
static int replace_file(const char *trace_path, GError **error)
{
    if (access(output_path, R_OK | W_OK) != 0 && errno != ENOENT)
        return fail_to_write(error);
    g_autofree char *target = realpath(output_path, NULL);
    const char *path = target != NULL ? target : output_path;
    g_autofree char *draft = g_strconcat(path, ".XXXXXX", NULL);
    int descriptor = g_mkstemp_full(draft, O_WRONLY | O_CLOEXEC, DEFFILEMODE);
    int status = write_to_descriptor(trace_path, descriptor, error);
    if (status == CLG_EXIT_OK && g_rename(draft, path) != 0)
        status = fail_to_write(error);
    if (status != CLG_EXIT_OK && descriptor >= 0)
        g_unlink(draft);
    return status;
}

static int run_export(char **operands, GError **error)
{
    if (output_path == NULL || *output_path == '\0') {
        g_set_error(error, CLG_ERROR, CLG_ERROR_USAGE,
                    "export needs -o OUT.json, or -o - for standard output");
        return CLG_EXIT_TROUBLE;
    }
    if (strcmp(output_path, "-") == 0)
        return write_trace(operands[0], stdout, error);
    if (is_database(output_path)) {
        g_set_error(error, CLG_ERROR, CLG_ERROR_USAGE,
                    "%s is a trace or another database, and export never overwrites one",
                    output_path);
        return CLG_EXIT_TROUBLE;
    }
    if (g_file_test(output_path, G_FILE_TEST_EXISTS) &&
        !g_file_test(output_path, G_FILE_TEST_IS_REGULAR))
        return write_to_descriptor(operands[0], open(output_path, O_WRONLY | O_CLOEXEC), error);
    return replace_file(operands[0], error);
}

const ClgSubcommand clg_subcommand_export = {
    .name = "export",
    .operands = "FILE -o OUT.json",
    .summary = "Write a trace as Chrome trace JSON, which Perfetto opens",
    .examples = "Examples:\n"
                "  clgantt export run.db -o run.json\n"
                "  clgantt export run.db -o - | gzip > run.json.gz\n",
    .min_operands = 1,
    .max_operands = 1,
    .options =
        (const GOptionEntry[]){
            {"output", 'o', 0, G_OPTION_ARG_FILENAME, &output_path,
             "The file to write, or - for standard output", "OUT.json"},
            {0},
        },
    .more_options = clg_cli_window_options,
    .names_lines = true,
    .run = run_export,
};
