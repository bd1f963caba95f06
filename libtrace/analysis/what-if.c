/* The whole timeline of a run with one fix applied. */
#include "libtrace/analysis/analysis.h"
#include "libtrace/analysis/graph/estimate.h"
#include "libtrace/analysis/graph/stops.h"
#include "libtrace/analysis/replay/replay.h"

/* For each process: what those that ended before it began have gained. Returns the whole gain. */
static ClgTime find_head_starts(const ClgModel *model, const ClgFinding *finding,
                                const ClgTime *ends, ClgTime *head_starts)
{
    g_autofree ClgTime *real_ends = g_new0(ClgTime, model->n_processes + 1);
    for (ClgIndex i = 0; i < model->n_processes; i++)
        real_ends[i] = model->processes[i].end_ns;
    g_autoptr(GArray) groups =
        clg_group_processes(model, finding->processes, finding->n_processes, real_ends, ends);
    ClgTime total = 0;
    for (guint i = 0; i < groups->len; i++) {
        ClgProcessGroup group = g_array_index(groups, ClgProcessGroup, i);
        clg_time_add(&total, group.gain_ns);
        for (ClgIndex process = 0; process < model->n_processes; process++) {
            if (model->processes[process].begin_ns >= group.real_end_ns)
                head_starts[process] = total;
        }
    }
    return total;
}

static void move_earlier(ClgSpan *span, ClgTime ns)
{
    if (span->begin_ns != CLG_NO_TIME)
        *span = (ClgSpan){span->begin_ns - ns, span->end_ns - ns};
}

ClgReplay *clg_replay_finding(const ClgAnalysis *analysis, const ClgFinding *finding)
{
    g_autoptr(ClgModel) model = clg_model_without_stops(analysis->model);
    g_autoptr(ClgGraph) graph = clg_graph_new(model);
    g_autoptr(ClgModel) filled =
        analysis->trust.any_from_host_calls ? clg_estimate_finished(graph) : clg_model_ref(model);
    graph->model = filled;
    clg_graph_add_times(graph);
    g_autoptr(ClgStorage) storage = clg_storage_new(model);
    g_auto(ClgChanges) changes = {0};
    if (finding != NULL)
        clg_changes_add(&changes, model, finding);

    ClgReplay *replay = g_new0(ClgReplay, 1);
    replay->calls = g_new0(ClgSpan, model->n_calls);
    replay->commands = g_new0(ClgSpan, model->n_commands);
    g_autofree ClgTime *ends = clg_replay_run(graph, storage, &changes, replay);
    g_autofree ClgTime *head_starts = g_new0(ClgTime, model->n_processes + 1);
    replay->wall_ns = model->end_ns;
    if (finding != NULL)
        replay->wall_ns -= find_head_starts(model, finding, ends, head_starts);
    for (ClgIndex i = 0; i < model->n_calls; i++)
        move_earlier(&replay->calls[i], head_starts[clg_process_of_call(model, i)]);
    for (ClgIndex i = 0; i < model->n_commands; i++) {
        if (!clg_has_times(model, i))
            replay->commands[i] = (ClgSpan){CLG_NO_TIME, CLG_NO_TIME};
        move_earlier(&replay->commands[i], head_starts[clg_queue_of_command(model, i)->process]);
    }
    return replay;
}

void clg_replay_free(ClgReplay *replay)
{
    if (replay == NULL)
        return;
    g_free(replay->calls);
    g_free(replay->commands);
    g_free(replay);
}
