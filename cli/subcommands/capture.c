/* clgantt capture: saves one launch of a kernel, for `clgantt kernel`. */
#include "cli/kernel/print.h"
#include "cli/launch/launch.h"
#include "cli/launch/relay.h"
#include "cli/output/new-trace.h"
#include "cli/subcommands/subcommand.h"
#include "cli/try/input.h"
#include "libtrace/inspect/process-probe.h"
#include "libtrace/kernel/capturing.h"
#include "libtrace/model/error.h"
#include "libtrace/model/words.h"
#include "libtrace/spool/output-name.h"
#include "libtrace/spool/spool.h"

#include <fcntl.h>
#include <sys/wait.h>
#include <unistd.h>

#define DEFAULT_OUTPUT "kernel.db"

enum { MOST_NAMES_LISTED = 12 };

static char *output_pattern;
static gboolean force;
static char *kernel;
static char *launch_number;

static const GOptionEntry options[] = {
    {"output", 'o', 0, G_OPTION_ARG_FILENAME, &output_pattern, "Write FILE (" DEFAULT_OUTPUT ")",
     "FILE"},
    {"force", 'f', 0, G_OPTION_ARG_NONE, &force, "Overwrite FILE if it exists", NULL},
    {"kernel", 0, 0, G_OPTION_ARG_FILENAME, &kernel, "Capture this kernel (the costliest)", "NAME"},
    {"launch", 0, 0, G_OPTION_ARG_FILENAME, &launch_number,
     "Capture its Nth launch, from 1 (a typical one)", "N"},
    {0},
};

typedef struct {
    sigset_t program_mask;
    ClgInput *input; /* gives two runs the same; NULL if they get ours as it is */
    int status;
} Runs;

/* As `record` would run it: on our terminal, and with our signals. */
static bool run_program(Runs *runs, char **argv, char **variables, bool hides_output,
                        GError **error)
{
    int streams[] = {runs->input != NULL ? clg_input_open(runs->input) : -1,
                     hides_output ? open("/dev/null", O_WRONLY | O_CLOEXEC) : -1};
    ClgLaunch launch;
    bool is_prepared = clg_launch_prepare(&launch, argv, &runs->program_mask, streams, error);
    for (size_t i = 0; i < G_N_ELEMENTS(streams); i++) {
        if (streams[i] >= 0)
            close(streams[i]);
    }
    runs->status = CLG_EXIT_TROUBLE;
    if (!is_prepared)
        return false;
    ClgRelay relay = clg_relay_start(launch.pid);
    runs->status = clg_launch_go(&launch, variables, error);
    bool has_started = runs->status == 0;
    int outcome = 0;
    while (has_started && waitpid(launch.pid, &outcome, WNOHANG) == 0) {
        if (clg_relay_must_stop(&relay))
            clg_relay_stop(&relay);
        clg_relay_wait(&relay, CLG_NEVER / 2);
    }
    clg_relay_end(&relay);
    if (runs->input != NULL)
        clg_input_close(runs->input);
    runs->status = has_started ? clg_shell_status(outcome) : runs->status;
    return has_started;
}

static const ClgShape *find_kernel(const ClgSummary *summary, GError **error)
{
    const ClgStatistics *names = clg_summary_kernel_names(summary);
    g_autoptr(GString) others = g_string_new(NULL);
    for (uint32_t i = 0, count = 0; i < names->n_groups; i++) {
        const ClgShape *shape = &summary->model->shapes[names->groups[i].example];
        if (shape->name == NULL || names->groups[i].count == 0)
            continue;
        if (kernel == NULL || strcmp(shape->name, kernel) == 0)
            return shape;
        if (++count <= MOST_NAMES_LISTED)
            g_string_append_printf(others, "%s%s", count > 1 ? ", " : "", shape->name);
    }
    if (others->len == 0)
        clg_refuse_usage(error, "the program launched no kernel");
    else
        clg_refuse_usage(error, "the program launched no kernel %s; the costliest are %s", kernel,
                         others->str);
    return NULL;
}

/* `number` is 0 for a typical launch. */
static bool choose_launch(Runs *runs, ClgCapturing *capturing, char **argv, uint64_t number,
                          GError **error)
{
    g_autofree char *trace = g_build_filename(capturing->folder, "recorded.db", NULL);
    g_auto(GStrv) command = clg_launch_recording_command(argv, trace, "--no-host-samples", error);
    clg_cli_say("%s will run twice, first to find %s; --kernel with --launch saves that run",
                argv[0], kernel == NULL ? "its costliest kernel" : "a typical launch");
    if (command == NULL ||
        !run_program(runs, command, (char *[]){NULL}, !isatty(STDOUT_FILENO), error))
        return false;
    if (!g_file_test(trace, G_FILE_TEST_EXISTS)) {
        runs->status = runs->status != 0 ? runs->status : CLG_EXIT_TROUBLE;
        return clg_refuse_usage(error, "there is nothing to capture");
    }
    runs->status = CLG_EXIT_TROUBLE;
    g_autoptr(ClgModel) model = clg_cli_load(trace, CLG_ALL_TIME, error);
    g_autoptr(ClgSummary) summary =
        model != NULL ? clg_summary_new(model, CLG_WHOLE_TRACE, NULL) : NULL;
    const ClgShape *shape = summary != NULL ? find_kernel(summary, error) : NULL;
    if (shape != NULL && number != 0)
        clg_capturing_want(capturing, shape->name, number);
    else if (shape != NULL)
        clg_capturing_want_like(capturing, summary->model, clg_find_typical_launch(summary, shape));
    return shape != NULL;
}

static bool save(const ClgCapturing *capturing, const char *path, GError **error)
{
    g_autoptr(ClgCapture) capture = clg_capturing_collect(capturing, 0, error);
    if (capture == NULL) {
        g_prefix_error(error, "cannot capture %s: ", capturing->request->wanted->kernel);
        return false;
    }
    if (!clg_capture_save(capture, path, error))
        return false;
    g_autofree char *quoted =
        strpbrk(path, " '\"$&;") != NULL ? g_shell_quote(path) : g_strdup(path);
    clg_cli_say("wrote a launch of %s (%s) with %s of memory; now run: clgantt kernel %s",
                capture->kernel, clg_phrase_saved_size(&capture->launch, capture->launch.global),
                clg_phrase_bytes(clg_capture_count_bytes(capture)), quoted);
    return true;
}

static int run(char **operands, GError **error)
{
    guint64 number = 0;
    if (launch_number != NULL &&
        !g_ascii_string_to_unsigned(g_strstrip(launch_number), 10, 1, INT64_MAX, &number, NULL)) {
        clg_refuse_usage(error, "--launch takes a number from 1, and not '%s'", launch_number);
        return CLG_EXIT_TROUBLE;
    }
    g_autofree char *path =
        clg_output_name_expand(output_pattern != NULL ? output_pattern : DEFAULT_OUTPUT, getpid());
    g_auto(ClgCapturing) capturing = {0};
    Runs runs = {0};
    clg_signals_block(&runs.program_mask);
    if (!clg_new_trace_check("capture", path, force, error) ||
        !clg_capturing_begin(&capturing, error))
        return CLG_EXIT_TROUBLE;
    bool is_chosen = kernel != NULL && number != 0;
    g_autofree char *input_copy = g_build_filename(capturing.folder, "input", NULL);
    runs.input = is_chosen || isatty(STDIN_FILENO) ? NULL : clg_input_new(input_copy);
    if (is_chosen)
        clg_capturing_want(&capturing, kernel, number);
    g_autoptr(GPtrArray) settings = clg_words_new();
    for (char **name = capturing.variables; *name != NULL; name += 2)
        clg_words_add(settings, clg_phrase("%s=%s", name[0], name[1]));
    g_auto(GStrv) variables = clg_words_end(settings);
    bool has_run = (is_chosen || choose_launch(&runs, &capturing, operands, number, error)) &&
                   run_program(&runs, operands, variables, false, error);
    g_clear_pointer(&runs.input, clg_input_free);
    return !has_run || save(&capturing, path, error) ? runs.status : CLG_EXIT_TROUBLE;
}

const ClgSubcommand clg_subcommand_capture = {
    .name = "capture",
    .operands = "-- PROGRAM [ARG...]",
    .summary = "Save one launch of a kernel, with its source and its data",
    .examples = "Ends with the program's exit status, or 2 if no launch was saved.\n\n"
                "Examples:\n"
                "  clgantt capture -o relax.db -- ./solver\n"
                "  clgantt capture --kernel relax --launch 100 -o relax.db -- ./solver",
    .min_operands = 1,
    .max_operands = -1,
    .options = options,
    .options_end_at_operand = true,
    .run = run,
};
