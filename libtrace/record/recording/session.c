#include "libtrace/record/recording/session.h"

#include "libtrace/record/base/warning.h"
#include "libtrace/record/recording/detached-ingest.h"
#include "libtrace/record/recording/settings.h"
#include "libtrace/record/recording/spool-file.h"
#include "libtrace/record/routes/invocation.h"
#include "libtrace/spool/admission.h"

#include <errno.h>
#include <pthread.h>

_Static_assert(sizeof((ClgSpoolHeader *)NULL)->stop_reason == CLG_STOP_REASON_SIZE, "one size");

CLG_PER_PROCESS ClgSession clg_session;
CLG_PER_PROCESS static ClgSpoolFile spool;
CLG_PER_PROCESS static pthread_mutex_t start_lock;

void clg_session_count_unrecorded(bool is_enqueue)
{
    /* A signal handler may get here while another thread is starting the session. */
    ClgModeStage state = clg_state;
    ClgSpoolHeader *header = state != CLG_UNSTARTED ? clg_session.header : NULL;
    if (header == NULL)
        return;
    if (state == CLG_RUNNING) {
        header->skipped_calls++;
        header->skipped_commands += is_enqueue;
    } else if (clg_control_records_at(clg_session.control, clg_now_ns())) {
        atomic_fetch_add_explicit(&header->lost_calls, 1, memory_order_relaxed);
    }
}

void *clg_session_map_chunk(int64_t *offset, size_t size)
{
    clg_call_expect_slow_work();
    CLG_WITHOUT_CANCELLATION;
    void *chunk = clg_spool_file_map(&spool, offset, size);
    if (chunk == NULL && clg_session.control->is_over)
        clg_state = CLG_STOPPED;
    else if (chunk == NULL)
        clg_stop("cannot extend the spool", errno);
    return chunk;
}

/* Under a bare preload, it makes the folder and the control too. */
static bool find_control(const ClgSettings *settings, ClgClaim *claim)
{
    if (settings->record_spool == NULL && settings->refusal.text[0] != '\0') {
        clg_stop(settings->refusal.text, 0);
        return false;
    }
    if (settings->record_spool == NULL &&
        !clg_claim_output(claim, settings->folder, settings->output))
        return false;
    const char *folder =
        settings->record_spool != NULL ? settings->record_spool : claim->spool_folder;
    if (settings->record_spool != NULL ||
        clg_control_create(folder, settings->schedule, settings->begin_ns))
        clg_session.control = clg_control_map(folder, false);
    /* A process may start after the trace has been written. */
    if (clg_session.control != NULL ? clg_session.control->is_over
                                    : errno == ENOENT && settings->schedule.duration_ns > 0)
        clg_state = CLG_STOPPED;
    else if (clg_session.control == NULL)
        clg_stop("cannot create the spool", errno);
    return clg_state != CLG_STOPPED;
}

static void open_spool(const ClgSettings *settings)
{
    clg_session.host_only = settings->host_only;
    clg_session.sampled = settings->sampled && !settings->host_only;
    if (settings->sampled && settings->host_only)
        clg_warn(CLG_SAMPLED_VARIABLE " is ignored, as " CLG_HOST_ONLY_VARIABLE " times nothing");
    clg_session.reads_contents = !settings->no_contents;
    clg_session.begin_ns = settings->begin_ns;
    ClgClaim claim = {0};
    const char *folder =
        settings->record_spool != NULL ? settings->record_spool : claim.spool_folder;
    if (find_control(settings, &claim) &&
        !clg_spool_file_create(&spool, folder, settings->begin_ns))
        clg_stop("cannot create the spool", errno);
    if (clg_state == CLG_STOPPED) {
        clg_claim_abandon(&claim);
        return;
    }
    if (settings->was_forked)
        clg_admit_sampler(settings->sampler);
    ClgFileView view = clg_file_view();
    if (memcmp(&view, &clg_session.control->view, sizeof view) != 0)
        clg_session.folder_for_modules = settings->record_spool;
    clg_session.header = spool.header;
    clg_stop_reason = spool.header->stop_reason;
    clg_own_time_total = &spool.header->recorder_ns;
    spool.header->host_only = clg_session.host_only;
    spool.header->sampled = clg_session.sampled;
    spool.header->wants_host_samples = !settings->no_host_samples;
    spool.header->notes_departures = settings->sees_departures;
    spool.header->magic = CLG_SPOOL_MAGIC;
    if (settings->record_spool == NULL)
        clg_detached_ingest_start(&claim);
    atomic_compare_exchange_strong(&clg_state, &(ClgModeStage){CLG_UNSTARTED}, CLG_RUNNING);
}

void clg_session_open(void)
{
    clg_process_set_up();
    const ClgSettings *settings = clg_settings();
    pthread_mutex_lock(&start_lock);
    if (clg_state == CLG_UNSTARTED)
        open_spool(settings);
    pthread_mutex_unlock(&start_lock);
}
