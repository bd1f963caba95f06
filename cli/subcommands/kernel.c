/* clgantt kernel: replays a captured launch alone, and says what would make it faster. */
#include "cli/kernel/print.h"
#include "cli/output/terminal.h"
#include "cli/subcommands/subcommand.h"
#include "libtrace/job/helper-process.h"
#include "libtrace/kernel/file/editing.h"
#include "libtrace/model/error.h"
#include "libtrace/model/phrase.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <string.h>
#include <unistd.h>

enum { STATUS_INTERRUPTED = 128 + SIGINT, MOST_LOG_LINES = 60 };

static char *source;
static char *build_options;
static char *global;
static char *local;
static char *device;
static char *target;
static char *tolerance;
static char *source_copy;
static gboolean as_json;

static const GOptionEntry options[] = {
    {"source", 0, 0, G_OPTION_ARG_FILENAME, &source, "Compare with this edited source", "FILE.cl"},
    {"options", 0, 0, G_OPTION_ARG_FILENAME, &build_options,
     "Compare with these build options added", "TEXT"},
    {"global", 0, 0, G_OPTION_ARG_FILENAME, &global, "Compare with this global size", "X[,Y[,Z]]"},
    {"local", 0, 0, G_OPTION_ARG_FILENAME, &local, "Compare with this local size", "X[,Y[,Z]]"},
    {"device", 0, 0, G_OPTION_ARG_FILENAME, &device,
     "Replay on cpu, gpu, or a device with this in its name", "NAME"},
    {"target", 0, 0, G_OPTION_ARG_FILENAME, &target,
     "Judge lines for this kind of device (the captured one)", "gpu|cpu"},
    {"tolerance", 0, 0, G_OPTION_ARG_FILENAME, &tolerance,
     "Accept floating-point results with up to this relative error", "X"},
    {"save-source", 0, 0, G_OPTION_ARG_FILENAME, &source_copy,
     "Only write the kernel's source to a new file, for editing", "FILE.cl"},
    {"json", 0, 0, G_OPTION_ARG_NONE, &as_json, "Print JSON", NULL},
    {0},
};

/* Takes "16,16" or "16x16". Sizes that are left out are 1. Without a text, it gives `captured`. */
static bool read_size(const char *option, const char *text, const int64_t captured[3],
                      int dimensions, uint64_t sizes[3], GError **error)
{
    if (text == NULL) {
        memcpy(sizes, captured, (size_t)dimensions * sizeof *sizes);
        return true;
    }
    g_auto(GStrv) words = g_strsplit_set(text, ",xX", -1);
    int count = (int)g_strv_length(words);
    for (int i = 0; i < MAX(count, dimensions); i++) {
        guint64 size = 1;
        if (count == 0 || count > 3 ||
            (i < count &&
             !g_ascii_string_to_unsigned(g_strstrip(words[i]), 10, 1, UINT32_MAX, &size, NULL)))
            return clg_refuse_usage(error, "%s takes sizes such as 256 or 16,16, and not '%s'",
                                    option, text);
        if (i >= dimensions && size != 1)
            return clg_refuse_usage(error, "%s: the launch has only %s", option,
                                    clg_phrase_counted((uint64_t)dimensions, "dimension"));
        sizes[i] = i < dimensions ? size : 0;
    }
    return true;
}

static bool read_sizes(const ClgSavedLaunch *launch, uint64_t global_size[3],
                       uint64_t local_size[3], GError **error)
{
    int dimensions = (int)launch->dimensions;
    if (!read_size("--global", global, launch->global, dimensions, global_size, error) ||
        !read_size("--local", local, launch->local, dimensions, local_size, error))
        return false;
    for (int i = 0; i < dimensions && (global != NULL || local != NULL); i++) {
        if (local_size[i] != 0 && global_size[i] % local_size[i] != 0)
            return clg_refuse_usage(error,
                                    "the local size, %s, does not divide the global size, %s",
                                    clg_phrase_saved_size(launch, (int64_t *)local_size),
                                    clg_phrase_saved_size(launch, (int64_t *)global_size));
    }
    return true;
}

static bool read_options(ClgExaminationRequest *request, GError **error)
{
    char *end = NULL;
    request->tolerance = tolerance != NULL ? g_ascii_strtod(g_strstrip(tolerance), &end) : -1;
    if (tolerance != NULL && (end == tolerance || *end != '\0' || !isfinite(request->tolerance) ||
                              request->tolerance < 0))
        return clg_refuse_usage(error, "--tolerance takes a number such as 1e-5, and not '%s'",
                                tolerance);
    request->has_target = target != NULL;
    request->target =
        target != NULL && g_ascii_strcasecmp(target, "cpu") == 0 ? CLG_DEVICE_CPU : CLG_DEVICE_GPU;
    if (request->target == CLG_DEVICE_GPU && target != NULL &&
        g_ascii_strcasecmp(target, "gpu") != 0)
        return clg_refuse_usage(error, "--target takes gpu or cpu, and not '%s'", target);
    return true;
}

static bool save_source(const ClgCapture *capture, const char *path, GError **error)
{
    const ClgSourceText *text = clg_code_find_kernel(capture->code, capture->kernel);
    if (text == NULL)
        return clg_refuse_usage(error, "%s holds no source, as its program was not made from any",
                                path);
    int file = open(source_copy, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    FILE *stream = file >= 0 ? fdopen(file, "w") : NULL;
    bool is_written = stream != NULL && fputs(text->text, stream) >= 0;
    if (stream == NULL || fclose(stream) != 0 || !is_written)
        return clg_refuse_usage(error, "cannot write %s: %s", source_copy, g_strerror(errno));
    return true;
}

static bool show_stage(const char *stage, void *is_interrupted)
{
    clg_cli_show_status(stage);
    int number = clg_signals_take(0).si_signo;
    *(bool *)is_interrupted |= number == SIGINT || number == SIGTERM || number == SIGHUP;
    return !*(bool *)is_interrupted;
}

/* A compiler's log keeps its lines, and the one line that says what failed comes last. */
static void move_log_out(GError *error)
{
    g_auto(GStrv) lines = g_strsplit(error->message, "\n", -1);
    ClgTerminal terminal = clg_terminal_for(stderr);
    clg_cli_progress_clear();
    for (int i = 1; lines[i] != NULL && i <= MOST_LOG_LINES; i++) {
        clg_terminal_write(&terminal, CLG_STYLE_PLAIN, g_strdelimit(lines[i], "\t", ' '));
        fputc('\n', stderr);
    }
    error->message[strcspn(error->message, "\n")] = '\0';
}

static int run(char **operands, GError **error)
{
    bool is_interrupted = false;
    uint64_t global_size[3] = {0};
    uint64_t local_size[3] = {0};
    ClgExaminationRequest request = {device,
                                     .source = source,
                                     .options = build_options,
                                     .global = global != NULL ? global_size : NULL,
                                     .local = local != NULL ? local_size : NULL,
                                     .limit_ns = CLG_MAX_TIME,
                                     .goes_on = show_stage,
                                     .data = &is_interrupted};
    g_autoptr(ClgCapture) capture =
        read_options(&request, error) ? clg_capture_load(operands[0], error) : NULL;
    if (capture == NULL || !read_sizes(&capture->launch, global_size, local_size, error))
        return CLG_EXIT_TROUBLE;
    if (source_copy != NULL)
        return save_source(capture, operands[0], error) ? CLG_EXIT_OK : CLG_EXIT_TROUBLE;
    sigset_t endings;
    sigemptyset(&endings);
    sigaddset(&endings, SIGINT);
    sigaddset(&endings, SIGTERM);
    sigaddset(&endings, SIGHUP);
    sigprocmask(SIG_BLOCK, &endings, NULL);
    g_autoptr(ClgModel) model = clg_model_new();
    ClgReplayReport report;
    if (!clg_examine_kernel(capture, &request, model, &report, error)) {
        move_log_out(*error);
        return is_interrupted ? STATUS_INTERRUPTED : CLG_EXIT_TROUBLE;
    }
    clg_cli_progress_clear();
    (as_json ? clg_kernel_print_json : clg_kernel_print_text)(capture, model, &report);
    g_array_unref(report.trials);
    return is_interrupted ? STATUS_INTERRUPTED : CLG_EXIT_OK;
}

const ClgSubcommand clg_subcommand_kernel = {
    .name = "kernel",
    .operands = "FILE",
    .summary = "Replay a captured kernel alone: time it, tune it, and count what its lines do",
    .examples = "Replaying a capture runs the code in it.\n\n"
                "Examples:\n"
                "  clgantt kernel relax.db\n"
                "  clgantt kernel relax.db --source relax.cl\n"
                "  clgantt kernel relax.db --local 32,8 --options=-DTILE=32",
    .min_operands = 1,
    .max_operands = 1,
    .options = options,
    .run = run,
};
