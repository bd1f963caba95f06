/* clgantt record: runs a program with the recorder in it, and is the ingest process of its tree. */
#include "cli/launch/launch.h"
#include "cli/launch/relay.h"
#include "cli/launch/schedule.h"
#include "cli/memory/large-blocks.h"
#include "cli/report/head.h"
#include "cli/subcommands/subcommand.h"
#include "libtrace/files/install-paths.h"
#include "libtrace/files/libraries.h"
#include "libtrace/files/replace-spool.h"
#include "libtrace/ingest/spool-reader.h"
#include "libtrace/inspect/process-probe.h"
#include "libtrace/job/endings.h"
#include "libtrace/job/liveness.h"
#include "libtrace/job/spool-folder.h"
#include "libtrace/model/describe.h"
#include "libtrace/model/error.h"
#include "libtrace/model/phrase.h"
#include "libtrace/model/words.h"
#include "libtrace/sampler/sampler-process.h"
#include "libtrace/spool/admission.h"
#include "libtrace/spool/output-name.h"
#include "libtrace/spool/spool.h"
#include "libtrace/spool/variables.h"
#include "libtrace/store/store.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    STRAGGLER_POLL_NS = 10000000,
    STRAGGLER_GRACE_NS = 2000000000,
    DURATION_POLL_NS = 100000000,
};

static char *output_pattern;
static gboolean force;
static gboolean sampled;
static gboolean host_only;
static gboolean no_contents;
static gboolean no_host_samples;
static gboolean layer_only;
static gboolean quiet;

static const GOptionEntry options[] = {
    {"output", 'o', 0, G_OPTION_ARG_FILENAME, &output_pattern,
     "Write FILE, where %p is the pid, %h the host and %r the MPI rank (" CLG_DEFAULT_OUTPUT ")",
     "FILE"},
    {"force", 'f', 0, G_OPTION_ARG_NONE, &force, "Overwrite FILE if it exists", NULL},
    {"sampled", 0, 0, G_OPTION_ARG_NONE, &sampled,
     "Time only some of the short commands, as events slow them on a GPU", NULL},
    {"host-only", 0, 0, G_OPTION_ARG_NONE, &host_only,
     "Record calls only, and leave queues and events alone", NULL},
    {"no-contents", 0, 0, G_OPTION_ARG_NONE, &no_contents,
     "Do not read transferred memory to find what is sent twice", NULL},
    {"no-host-samples", 0, 0, G_OPTION_ARG_NONE, &no_host_samples,
     "Do not sample the states and stacks of the program's threads", NULL},
    {"layer-only", 0, 0, G_OPTION_ARG_NONE, &layer_only,
     "Enter as an OpenCL layer with no preload, as AddressSanitizer needs", NULL},
    {"quiet", 'q', 0, G_OPTION_ARG_NONE, &quiet, "Print only errors and warnings", NULL},
    {0},
};

typedef struct {
    char *trace;
    char *spool;
    int lock;
    bool displaced_spool; /* an earlier one, set aside until the program has started */
    char *link_folder;    /* holds `recorder` if that is a link that we made */
    char *recorder;
    ClgSchedule schedule;
    ClgControl *control; /* NULL once the trace has been written */
} Recording;

static void clear_recording(Recording *recording)
{
    if (recording->link_folder != NULL) {
        unlink(recording->recorder);
        rmdir(recording->link_folder);
    }
    if (recording->lock >= 0)
        close(recording->lock);
    g_clear_pointer(&recording->control, clg_control_unmap);
    g_free(recording->trace);
    g_free(recording->spool);
    g_free(recording->link_folder);
    g_free(recording->recorder);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Recording, clear_recording)

static bool refuse_output(const char *trace, const char *reason, GError **error)
{
    g_set_error(error, CLG_ERROR, CLG_ERROR_IO, "cannot write %s: %s", trace, reason);
    return false;
}

static void give_up_output(const Recording *recording)
{
    if (recording->displaced_spool)
        clg_spool_put_back(recording->spool);
    else
        clg_spool_remove(recording->spool);
}

static bool is_abandoned(const Recording *recording, GError **error)
{
    const char *spool = recording->spool;
    if (clg_spool_stays_busy(spool))
        return refuse_output(recording->trace,
                             "it is being recorded; %p or %r gives each run its own name", error);
    g_autofree char *host = clg_spool_other_host(spool);
    return host == NULL ||
           refuse_output(recording->trace,
                         clg_phrase("it may still be recording on %s; if that job has ended, "
                                    "remove %s",
                                    host, spool),
                         error);
}

/* The spool folder is the claim on the name: of two who make it, one fails. */
static bool claim_output(Recording *recording, GError **error)
{
    const char *trace = recording->trace;
    struct stat status;
    if (trace[0] == '\0' || g_str_has_suffix(trace, "/"))
        return refuse_output(trace, "the output needs a file name", error);
    if (stat(trace, &status) == 0 && !S_ISREG(status.st_mode))
        return refuse_output(trace, S_ISDIR(status.st_mode) ? "it is a folder" : "it is no file",
                             error);
    bool has_spool = g_file_test(recording->spool, G_FILE_TEST_IS_DIR);
    if (has_spool && !is_abandoned(recording, error))
        return false;
    if (!force && (has_spool || lstat(trace, &status) == 0))
        return refuse_output(trace, "it already exists; --force overwrites it", error);
    recording->displaced_spool = has_spool && clg_spool_set_aside(recording->spool);
    if (mkdir(recording->spool, 0777) != 0)
        return refuse_output(trace, g_strerror(errno), error);
    recording->lock = clg_spool_lock(recording->spool);
    clg_spool_sign_lock(recording->lock);
    if (clg_control_create(recording->spool, recording->schedule, clg_now_ns()))
        recording->control = clg_control_map(recording->spool, true);
    if (recording->control != NULL)
        return true;
    refuse_output(trace, g_strerror(errno), error);
    give_up_output(recording);
    return false;
}

/* LD_PRELOAD splits its value at spaces and colons, with no way to quote them. */
static bool find_recorder(Recording *recording, GError **error)
{
    g_autofree char *path = clg_install_library_path("libclgantt.so");
    if (access(path, R_OK) != 0) {
        g_set_error(error, CLG_ERROR, CLG_ERROR_IO, "cannot read the recorder %s: %s", path,
                    g_strerror(errno));
        return false;
    }
    if (strpbrk(path, " :") == NULL) {
        recording->recorder = g_steal_pointer(&path);
        return true;
    }
    recording->link_folder = g_dir_make_tmp("clgantt-XXXXXX", error);
    if (recording->link_folder == NULL)
        return false;
    recording->recorder = g_build_filename(recording->link_folder, "libclgantt.so", NULL);
    return symlink(path, recording->recorder) == 0 ||
           refuse_output(recording->recorder, g_strerror(errno), error);
}

static char **recorder_variables(const Recording *recording, pid_t sampler)
{
    const char *name = layer_only ? "OPENCL_LAYERS" : "LD_PRELOAD";
    const char *others = g_getenv(name);
    bool alone = others == NULL || *others == '\0';
    g_autofree char *spool = g_canonicalize_filename(recording->spool, NULL);
    g_autoptr(GPtrArray) variables = clg_words_new();
    clg_words_add(variables, clg_phrase("%s=%s%s%s", name, alone ? "" : others, alone ? "" : ":",
                                        recording->recorder));
    clg_words_add(variables, clg_phrase(CLG_SPOOL_VARIABLE "=%s", spool));
    if (layer_only && g_getenv(CLG_NVTX_VARIABLE) == NULL)
        clg_words_add(variables, clg_phrase(CLG_NVTX_VARIABLE "=%s", recording->recorder));
    const struct {
        const char *name;
        const char *value; /* or NULL */
    } settings[] = {
        {CLG_SAMPLED_VARIABLE, sampled ? "1" : NULL},
        {CLG_HOST_ONLY_VARIABLE, host_only ? "1" : NULL},
        {CLG_NO_CONTENTS_VARIABLE, no_contents ? "1" : NULL},
        {CLG_NO_HOST_SAMPLES_VARIABLE, no_host_samples ? "1" : NULL},
        {CLG_SAMPLER_VARIABLE,
         sampler > 0 && !no_host_samples && g_file_test("/proc/sys/kernel/yama", G_FILE_TEST_EXISTS)
             ? clg_phrase("%d", (int)sampler)
             : NULL},
        {CLG_DURATION_VARIABLE,
         recording->schedule.duration_ns > 0
             ? clg_phrase("%" G_GINT64_FORMAT "ns", recording->schedule.duration_ns)
             : NULL},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(settings); i++) {
        if (settings[i].value != NULL)
            clg_words_add(variables, clg_phrase("%s=%s", settings[i].name, settings[i].value));
    }
    return clg_words_end(variables);
}

typedef struct {
    pid_t pid;
    int64_t begin_ns;
    int status; /* -1 while it runs */
} Program;

/* Collects the children that have ended, adopted ones too. Returns whether any are left. */
static bool reap(const Recording *recording, Program *program)
{
    int outcome;
    pid_t pid;
    while ((pid = waitpid(-1, &outcome, WNOHANG)) > 0) {
        int status = clg_shell_status(outcome);
        int64_t begin_ns = pid == program->pid ? program->begin_ns : 0;
        if (recording->control != NULL)
            clg_endings_note_child(recording->spool, pid, begin_ns, status);
        if (pid == program->pid)
            program->status = status;
    }
    return pid == 0;
}

/* Returns when the program has ended, or the recording is done. */
static void watch_program(const Recording *recording, Program *program, ClgRelay *relay)
{
    while (reap(recording, program) && program->status < 0 &&
           !clg_end_recording_if_done(recording->control)) {
        if (clg_relay_must_stop(relay))
            clg_relay_stop(relay);
        clg_relay_wait(relay,
                       recording->schedule.duration_ns > 0 ? DURATION_POLL_NS : CLG_NEVER / 2);
    }
}

static bool asks_to_end(int number)
{
    return number == SIGHUP || number == SIGINT || number == SIGQUIT || number == SIGTERM ||
           number == SIGUSR1 || number == SIGUSR2 || number == SIGALRM;
}

/* A process that the program left running gets a moment to make its first OpenCL call. */
static void watch_stragglers(const Recording *recording, Program *program)
{
    int64_t deadline_ns = clg_now_ns() + STRAGGLER_GRACE_NS;
    bool told = false;
    while ((reap(recording, program) || clg_spool_in_use(recording->spool)) &&
           !clg_end_recording_if_done(recording->control)) {
        if (clg_now_ns() > deadline_ns) {
            if (!clg_spool_in_use(recording->spool))
                break;
            if (!told)
                clg_cli_say("waiting for processes that the program left running with OpenCL in "
                            "use; Ctrl+C writes the trace now");
            told = true;
        }
        if (asks_to_end(clg_signals_take(STRAGGLER_POLL_NS).si_signo))
            break;
    }
}

/* A signal that was meant for the program must not cut the trace off. A person's Ctrl+C from here
 * on may, as the next command recovers it. */
static void allow_interrupt(void)
{
    while (clg_signals_take(0).si_signo != 0) {
    }
    sigset_t interrupt;
    sigemptyset(&interrupt);
    sigaddset(&interrupt, SIGINT);
    sigaddset(&interrupt, SIGTSTP);
    if (isatty(STDERR_FILENO))
        sigprocmask(SIG_UNBLOCK, &interrupt, NULL);
}

static void print_summary(const char *trace, const ClgSummary *summary)
{
    clg_cli_progress_clear();
    clg_report_print_summary(stderr, summary);
    g_autofree char *count = clg_describe_count(summary->model->n_commands);
    clg_cli_say("wrote %s with %s command%s; 'clgantt report' and 'clgantt view' show more", trace,
                count, summary->model->n_commands == 1 ? "" : "s");
}

static void tell_of_obstacles(const ClgModel *model)
{
    clg_cli_progress_clear();
    for (ClgIndex i = 0; i < model->n_notes && !quiet; i++) {
        const char *topic = model->notes[i].topic;
        if (strcmp(topic, "host-samples") == 0 || strcmp(topic, "sampler-failed") == 0)
            clg_cli_say("%s", model->notes[i].text);
    }
}

static void write_trace(const Recording *recording, const char *program, GError **error)
{
    clg_keep_large_blocks_beside(recording->trace);
    g_autoptr(ClgModel) model = clg_spool_read(recording->spool, clg_cli_progress(), error);
    if (model == NULL)
        return;
    if (model->n_processes == 0) {
        clg_spool_remove(recording->spool);
        unlink(recording->trace);
        if (recording->schedule.paused || recording->schedule.delay_ns > 0) {
            clg_cli_say("%s made no OpenCL call while it was being recorded, so there is no trace",
                        program);
            return;
        }
        clg_cli_say("%s made no OpenCL call, so there is no trace. It may have ended before its "
                    "first one, be linked statically, be set-uid, clear LD_PRELOAD, start its work "
                    "in a container, a server or the background, or %s.",
                    program,
                    layer_only ? "use a loader that has no layers"
                               : "use AddressSanitizer (try --layer-only)");
        return;
    }
    tell_of_obstacles(model);
    clg_libraries_apply(model);
    g_autoptr(ClgSummary) summary =
        clg_spool_replace_with_trace(recording->trace, model, clg_cli_progress(), error);
    if (summary != NULL && !quiet)
        print_summary(recording->trace, summary);
}

static int run(char **operands, GError **error)
{
    if (sampled && host_only) {
        g_set_error(error, CLG_ERROR, CLG_ERROR_USAGE,
                    "--sampled times some commands and --host-only none; give one of them");
        return CLG_EXIT_TROUBLE;
    }
    g_auto(Recording) recording = {.lock = -1};
    sigset_t program_mask;
    clg_signals_block(&program_mask);
    ClgLaunch launch;
    if (!clg_schedule_read(&recording.schedule, error) || !find_recorder(&recording, error) ||
        !clg_launch_prepare(&launch, operands, &program_mask, (int[]){-1, -1}, error))
        return CLG_EXIT_TROUBLE;
    recording.trace =
        clg_output_name_expand(output_pattern ? output_pattern : CLG_DEFAULT_OUTPUT, launch.pid);
    recording.spool = clg_spool_folder_of(recording.trace);
    if (!claim_output(&recording, error)) {
        clg_launch_cancel(&launch);
        return CLG_EXIT_TROUBLE;
    }

    ClgLaunched launched = {launch.pid,
                            !no_host_samples && !clg_variable_is_on(CLG_NO_HOST_SAMPLES_VARIABLE)};
    ClgSamplerProcess sampler = clg_sampler_process_start(recording.spool, launched);
    g_auto(GStrv) variables = recorder_variables(&recording, sampler.pid);
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    ClgRelay relay = clg_relay_start(launch.pid);
    Program program = {launch.pid, clg_now_ns(), -1};
    int status = clg_launch_go(&launch, variables, error);
    if (status != 0) {
        clg_relay_end(&relay);
        clg_sampler_process_stop(&sampler);
        give_up_output(&recording);
        return status;
    }
    clg_store_save_placeholder(recording.trace, NULL);
    clg_spool_remove_set_aside(recording.spool);
    watch_program(&recording, &program, &relay);
    if (program.status < 0) {
        clg_sampler_process_stop(&sampler);
        write_trace(&recording, operands[0], error);
        if (*error != NULL)
            clg_cli_say("%s", (*error)->message);
        g_clear_error(error);
        close(recording.lock);
        recording.lock = -1;
        g_clear_pointer(&recording.control, clg_control_unmap);
        watch_program(&recording, &program, &relay);
        clg_relay_end(&relay);
        return program.status;
    }
    clg_relay_end(&relay);
    watch_stragglers(&recording, &program);
    clg_sampler_process_stop(&sampler);
    clg_endings_note_command_status(recording.spool, program.status);

    allow_interrupt();
    write_trace(&recording, operands[0], error);
    return program.status;
}

const ClgSubcommand clg_subcommand_record = {
    .name = "record",
    .operands = "-- PROGRAM [ARG...]",
    .summary = "Run a program and record its OpenCL calls and commands",
    .examples = "Ends with the program's exit status.\n\n"
                "Examples:\n"
                "  clgantt record -o run.db -- ./solver --steps 1000\n"
                "  clgantt record --sampled -o run.db -- ./solver\n"
                "  clgantt record --last 30s -o run.db -- ./server\n"
                "  clgantt record --host-only -o run.db -- python3 train.py\n"
                "  mpirun -n 4 clgantt record -o run-%r.db -- ./solver",
    .min_operands = 1,
    .max_operands = -1,
    .options = options,
    .more_options = clg_schedule_options,
    .options_end_at_operand = true,
    .names_lines = true,
    .run = run,
};
