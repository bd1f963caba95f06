#include "libtrace/record/session.h"

#include "libtrace/record/departure.h"
#include "libtrace/record/detached-ingest.h"
#include "libtrace/record/harvest.h"
#include "libtrace/record/invocation.h"
#include "libtrace/record/nvtx.h"
#include "libtrace/record/spool-file.h"
#include "libtrace/record/unwind.h"
#include "libtrace/record/warning.h"
#include "libtrace/record/writer.h"

#include <dlfcn.h>
#include <errno.h>
#include <limits.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

CLG_PER_PROCESS ClgSession clg_session;
CLG_PER_PROCESS static ClgSpoolFile spool;
CLG_PER_PROCESS static pthread_mutex_t start_lock;
CLG_PER_PROCESS static atomic_bool watching_exit;
CLG_PER_PROCESS static uint64_t calls_at_last_ingest;

/* Read once, on loading: the program may later change its environment and its folder. */
static struct {
    int64_t begin_ns;
    bool host_only;
    bool sampled;
    bool no_contents;
    bool no_host_samples;
    bool sees_departures;
    ClgSchedule schedule;
    const char *bad_variable; /* one that holds no time, or NULL */
    char *record_spool;       /* NULL under a bare preload */
    char *output;
    char folder[PATH_MAX];
    char library[PATH_MAX];
} settings;

extern char __start_clg_per_process[], __stop_clg_per_process[];

void clg_session_stop(const char *reason, int error)
{
    if (atomic_exchange(&clg_session.state, CLG_SESSION_STOPPED) == CLG_SESSION_STOPPED)
        return;
    char text[sizeof spool.header->stop_reason];
    snprintf(text, sizeof text, "%s%s%s", reason, error != 0 ? ": " : "",
             error != 0 ? strerrordesc_np(error) : "");
    if (spool.header != NULL)
        memcpy(spool.header->stop_reason, text, strlen(text));
    clg_warn("%s; the program runs on unrecorded", text);
}

void clg_session_count_lost_call(void)
{
    if (spool.header != NULL)
        atomic_fetch_add_explicit(&spool.header->lost_calls, 1, memory_order_relaxed);
}

/* A signal handler may get here while another thread is starting the session. */
static ClgSpoolHeader *started_header(void)
{
    return clg_session.state != CLG_SESSION_UNSTARTED ? spool.header : NULL;
}

void clg_session_count_skipped_call(bool is_enqueue)
{
    ClgSpoolHeader *header = started_header();
    if (header != NULL) {
        header->skipped_calls++;
        header->skipped_commands += is_enqueue;
    }
}

void clg_session_count_own_time(int64_t ns)
{
    ClgSpoolHeader *header = started_header();
    if (header != NULL)
        atomic_fetch_add_explicit(&header->recorder_ns, ns, memory_order_relaxed);
}

void *clg_session_allocate(void *block, size_t size)
{
    void *allocated = block == NULL ? calloc(1, size) : realloc(block, size);
    if (allocated == NULL)
        clg_session_stop("out of memory", 0);
    return allocated;
}

void *clg_session_map_chunk(int64_t *offset, size_t size)
{
    clg_call_expect_slow_work();
    int cancel_state;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
    void *chunk = clg_spool_file_map(&spool, offset, size);
    if (chunk == NULL && clg_session.control->is_over)
        clg_session.state = CLG_SESSION_STOPPED;
    else if (chunk == NULL)
        clg_session_stop("cannot extend the spool", errno);
    pthread_setcancelstate(cancel_state, NULL);
    return chunk;
}

static void forget_parent(void)
{
    for (volatile char *at = __start_clg_per_process; at < __stop_clg_per_process; at++)
        *at = 0;
    clg_thread_writer = NULL;
    settings.begin_ns = clg_now_ns();
}

static char *copy_variable(const char *name)
{
    const char *value = getenv(name);
    return value != NULL && *value != '\0' ? strdup(value) : NULL;
}

static bool is_switched_on(const char *name)
{
    const char *value = getenv(name);
    return value != NULL && *value != '\0' && strcmp(value, "0") != 0;
}

static int64_t read_time(const char *name)
{
    const char *value = getenv(name);
    int64_t ns = value != NULL && *value != '\0' ? clg_parse_duration(value) : 0;
    if (ns < 0)
        settings.bad_variable = name;
    return ns;
}

static void read_settings(void)
{
    settings.begin_ns = clg_now_ns();
    clg_warning_note_destination();
    settings.host_only = is_switched_on(CLG_HOST_ONLY_VARIABLE);
    settings.sampled = is_switched_on(CLG_SAMPLED_VARIABLE);
    settings.no_contents = is_switched_on(CLG_NO_CONTENTS_VARIABLE);
    settings.no_host_samples = is_switched_on(CLG_NO_HOST_SAMPLES_VARIABLE);
    settings.schedule =
        (ClgSchedule){read_time(CLG_DELAY_VARIABLE), read_time(CLG_DURATION_VARIABLE),
                      read_time(CLG_LAST_VARIABLE), is_switched_on(CLG_PAUSED_VARIABLE)};
    settings.record_spool = copy_variable(CLG_SPOOL_VARIABLE);
    settings.output = copy_variable(CLG_OUTPUT_VARIABLE);
    if (getcwd(settings.folder, sizeof settings.folder) == NULL)
        strcpy(settings.folder, ".");
    Dl_info self;
    if (!dladdr(&settings, &self) || realpath(self.dli_fname, settings.library) == NULL)
        settings.library[0] = '\0';
    settings.sees_departures = clg_departures_are_seen();
    pthread_atfork(NULL, NULL, forget_parent);
}

static void read_settings_once(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, read_settings);
}

/* Only a layer sees modules that were opened RTLD_DEEPBIND. The last one is next to the program. */
static void become_layer_too(void)
{
    const char *preload = getenv("LD_PRELOAD");
    const char *layers = getenv("OPENCL_LAYERS");
    if (preload == NULL || strstr(preload, "libclgantt") == NULL || settings.library[0] == '\0' ||
        (layers != NULL && strstr(layers, "libclgantt") != NULL))
        return;
    bool alone = layers == NULL || *layers == '\0';
    char *extended;
    if (asprintf(&extended, "%s%s%s", alone ? "" : layers, alone ? "" : ":", settings.library) < 0)
        return;
    setenv("OPENCL_LAYERS", extended, 1);
    free(extended);
}

__attribute__((constructor)) static void on_load(void)
{
    int saved_errno = errno;
    read_settings_once();
    become_layer_too();
    if (settings.library[0] != '\0')
        setenv(CLG_NVTX_VARIABLE, settings.library, 0);
    errno = saved_errno;
}

/* Under a bare preload, it makes the folder and the control too. */
static bool find_control(ClgClaim *claim)
{
    if (settings.record_spool == NULL && settings.bad_variable != NULL) {
        char reason[100];
        snprintf(reason, sizeof reason, "%s takes a time with its unit, such as 30s",
                 settings.bad_variable);
        clg_session_stop(reason, 0);
        return false;
    }
    if (settings.record_spool == NULL && !clg_claim_output(claim, settings.folder, settings.output))
        return false;
    const char *folder =
        settings.record_spool != NULL ? settings.record_spool : claim->spool_folder;
    if (settings.record_spool != NULL ||
        clg_control_create(folder, settings.schedule, settings.begin_ns))
        clg_session.control = clg_control_map(folder, false);
    /* A process may start after the trace has been written. */
    if (clg_session.control != NULL ? clg_session.control->is_over
                                    : errno == ENOENT && settings.schedule.duration_ns > 0)
        clg_session.state = CLG_SESSION_STOPPED;
    else if (clg_session.control == NULL)
        clg_session_stop("cannot create the spool", errno);
    return clg_session.state != CLG_SESSION_STOPPED;
}

static void open_spool(void)
{
    clg_session.host_only = settings.host_only;
    clg_session.sampled = settings.sampled && !settings.host_only;
    if (settings.sampled && settings.host_only)
        clg_warn(CLG_SAMPLED_VARIABLE " is ignored, as " CLG_HOST_ONLY_VARIABLE " times nothing");
    clg_session.reads_contents = !settings.no_contents;
    clg_session.begin_ns = settings.begin_ns;
    ClgClaim claim = {0};
    const char *folder = settings.record_spool != NULL ? settings.record_spool : claim.spool_folder;
    if (find_control(&claim) && !clg_spool_file_create(&spool, folder, settings.begin_ns))
        clg_session_stop("cannot create the spool", errno);
    if (clg_session.state == CLG_SESSION_STOPPED) {
        clg_claim_abandon(&claim);
        return;
    }
    clg_session.header = spool.header;
    spool.header->wants_host_samples = !settings.no_host_samples;
    spool.header->notes_departures = settings.sees_departures;
    if (settings.record_spool == NULL)
        clg_detached_ingest_start(&claim, settings.library);
    clg_session.state = CLG_SESSION_RECORDING;
}

void clg_session_start(void)
{
    if (clg_unwind_finds_signal())
        return;
    clg_call_expect_slow_work();
    int cancel_state;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
    read_settings_once();
    pthread_mutex_lock(&start_lock);
    if (clg_session.state == CLG_SESSION_UNSTARTED)
        open_spool();
    pthread_mutex_unlock(&start_lock);
    clg_nvtx_write_early_ranges();
    pthread_setcancelstate(cancel_state, NULL);
}

/* Exit handlers are inherited by children, which may have recorded nothing. */
static bool owns_spool(void)
{
    return clg_session.state != CLG_SESSION_UNSTARTED && spool.header != NULL &&
           spool.header->pid == getpid();
}

static void note_exit(int status)
{
    spool.header->exit_status = status & 0xff;
    spool.header->end_ns = clg_now_ns();
}

void clg_session_note_final_exit(int status)
{
    if (owns_spool())
        note_exit(status);
    clg_session_count_departure(1);
}

void clg_session_count_departure(int change)
{
    if (owns_spool())
        spool.header->departures += change;
}

/* Runs before the driver's own exit handlers, as it was registered after them. While commands are
 * pending this is also the last safe place to wait: PoCL crashes if the process lingers once
 * static destructors have run under its compiler. */
static void exit_while_driver_lives(int status, void *data)
{
    (void)data;
    if (!owns_spool())
        return;
    note_exit(status);
    if (clg_harvest_at_exit() && settings.record_spool == NULL) {
        calls_at_last_ingest = clg_session.n_calls;
        clg_detached_ingest_wait(spool.header, CLG_EXIT_BEGUN);
    }
}

static void exit_after_destructors(int status, void *data)
{
    (void)data;
    if (!owns_spool())
        return;
    spool.header->departures++;
    bool bare = settings.record_spool == NULL;
    if (bare)
        clg_session.state = CLG_SESSION_STOPPED;
    if (spool.header->wanted_stage == CLG_EXIT_BEGUN &&
        calls_at_last_ingest == clg_session.n_calls) {
        spool.header->wanted_stage = CLG_EXIT_FINAL_UNCHANGED;
        return;
    }
    note_exit(status);
    if (bare)
        clg_detached_ingest_wait(spool.header, CLG_EXIT_FINAL);
}

void clg_session_note_command(void)
{
    if (!watching_exit && !atomic_exchange(&watching_exit, true))
        on_exit(exit_while_driver_lives, NULL);
}

/* A handler registered this late runs after all libraries' destructors, which may call OpenCL. */
__attribute__((destructor)) static void on_unload(void)
{
    on_exit(exit_after_destructors, NULL);
}
