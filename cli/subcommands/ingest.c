/* clgantt ingest: the process that the recorder starts for itself under a bare preload. It inherits
 * the spool's lock. It has nowhere to print, so after a failure it leaves the spool, and the next
 * command tries again and tells. */
#include "cli/memory/large-blocks.h"
#include "cli/subcommands/subcommand.h"
#include "libtrace/files/replace-spool.h"
#include "libtrace/files/save.h"
#include "libtrace/ingest/spool-reader.h"
#include "libtrace/job/endings.h"
#include "libtrace/job/helper-process.h"
#include "libtrace/job/liveness.h"
#include "libtrace/job/spool-folder.h"
#include "libtrace/model/error.h"
#include "libtrace/sampler/sampler-process.h"
#include "libtrace/spool/spool.h"
#include "libtrace/store/store.h"

#include <fcntl.h>
#include <signal.h>
#include <unistd.h>

enum { EXIT_POLL_US = 10000 };

static void let_go_of_program(void)
{
    clg_helper_close_descriptors(CLG_INGEST_LOCK_FD);
    sigset_t blocked;
    sigemptyset(&blocked);
    sigaddset(&blocked, SIGXFSZ);
    sigprocmask(SIG_SETMASK, &blocked, NULL);
}

static bool beat(G_GNUC_UNUSED const char *stage, G_GNUC_UNUSED double fraction, void *data)
{
    ((ClgSpoolHeader *)data)->heartbeat++;
    return true;
}

/* The spool stays unless this is final. */
static bool write_trace(const char *trace, const char *spool, ClgSpoolHeader *header, bool final)
{
    const ClgProgress progress = {beat, header};
    g_autoptr(ClgModel) model = clg_spool_read(spool, &progress, NULL);
    if (model == NULL)
        return false;
    if (model->n_processes == 0 && final) {
        clg_spool_remove(spool);
        unlink(trace);
    }
    if (model->n_processes == 0)
        return false;
    g_autoptr(ClgSummary) summary =
        final ? clg_spool_replace_with_trace(trace, model, &progress, NULL)
              : clg_save_trace(trace, model, &progress, NULL);
    return summary != NULL;
}

static int run(char **operands, GError **error)
{
    const char *trace = operands[0];
    g_autofree char *spool = clg_spool_folder_of(trace);
    g_auto(GStrv) paths = clg_spool_list(spool);
    ClgSpoolHeader *header = paths[0] != NULL ? clg_spool_map_header(paths[0], true) : NULL;
    if (header == NULL || fcntl(CLG_INGEST_LOCK_FD, F_GETFD) < 0) {
        g_set_error(error, CLG_ERROR, CLG_ERROR_USAGE,
                    "only the recorder runs 'ingest'; any other command finishes a trace");
        return CLG_EXIT_TROUBLE;
    }
    let_go_of_program();
    clg_keep_large_blocks_beside(trace);
    clg_spool_sign_lock(CLG_INGEST_LOCK_FD);
    ClgSamplerProcess sampler = clg_sampler_process_start(spool, (ClgLaunched){0});
    clg_store_save_placeholder(trace, NULL);

    ClgControl *control = clg_control_map(spool, true);
    bool written = false;
    while (header->wanted_stage < CLG_EXIT_FINAL && clg_process_liveness(paths[0]) == CLG_RUNNING &&
           !clg_end_recording_if_done(control)) {
        if (header->wanted_stage == CLG_EXIT_BEGUN && header->finished_stage == CLG_EXIT_NONE) {
            written = write_trace(trace, spool, header, false);
            header->finished_stage = CLG_EXIT_BEGUN;
        }
        g_usleep(EXIT_POLL_US);
    }
    clg_sampler_process_stop(&sampler);
    if (written && header->wanted_stage == CLG_EXIT_FINAL_UNCHANGED)
        clg_spool_remove(spool);
    else
        write_trace(trace, spool, header, true);
    header->finished_stage = CLG_EXIT_FINAL;
    return CLG_EXIT_OK;
}

const ClgSubcommand clg_subcommand_ingest = {
    .name = "ingest",
    .operands = "FILE",
    .min_operands = 1,
    .max_operands = 1,
    .run = run,
};
