/* clgantt ingest: the process that the recorder starts for itself under a bare preload. It inherits
 * the spool's lock. It has nowhere to print, so after a failure it leaves the spool, and the next
 * command tries again and tells. */
#include "cli/subcommands/subcommand.h"
#include "libtrace/files/replace-spool.h"
#include "libtrace/files/save.h"
#include "libtrace/ingest/spool-reader.h"
#include "libtrace/job/spool-folder.h"
#include "libtrace/model/error.h"
#include "libtrace/sampler/sampler.h"
#include "libtrace/spool/spool.h"
#include "libtrace/store/store.h"

#include <fcntl.h>
#include <signal.h>
#include <unistd.h>

enum { EXIT_POLL_US = 10000 };

/* A pipeline that reads the program's output must not be kept waiting by this process. */
static void let_go_of_program(void)
{
    closefrom(CLG_INGEST_LOCK_FD + 1);
    int null = open("/dev/null", O_RDWR);
    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
        dup2(null, fd);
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
    ClgSpoolHeader *header = paths[0] != NULL ? clg_spool_map_header(paths[0]) : NULL;
    if (header == NULL || fcntl(CLG_INGEST_LOCK_FD, F_GETFD) < 0) {
        g_set_error(error, CLG_ERROR, CLG_ERROR_USAGE,
                    "only the recorder runs 'ingest'; any other command finishes a trace");
        return CLG_EXIT_TROUBLE;
    }
    let_go_of_program();
    clg_store_save_placeholder(trace, NULL);

    ClgSampler *sampler = clg_sampler_new(spool);
    bool written = false;
    while (header->wanted_stage < CLG_EXIT_FINAL && clg_spool_file_in_use(paths[0]) &&
           !clg_sampler_is_done(sampler)) {
        int64_t pause_us = clg_sampler_tick(sampler) / 1000;
        if (header->wanted_stage == CLG_EXIT_BEGUN && header->finished_stage == CLG_EXIT_NONE) {
            written = write_trace(trace, spool, header, false);
            header->finished_stage = CLG_EXIT_BEGUN;
        }
        g_usleep((gulong)MIN(pause_us + 1, EXIT_POLL_US));
    }
    clg_sampler_finish(sampler, -1);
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
