#include "libtrace/analysis/analysis.h"

#include "libtrace/analysis/accounts/accounts.h"
#include "libtrace/analysis/diagnosis.h"
#include "libtrace/analysis/findings/burst.h"
#include "libtrace/analysis/findings/collector.h"
#include "libtrace/analysis/graph/estimate.h"
#include "libtrace/analysis/graph/stops.h"
#include "libtrace/analysis/host/idle-code.h"
#include "libtrace/analysis/renumber.h"
#include "libtrace/analysis/replay/untimed.h"
#include "libtrace/model/tasks.h"

static void count_states(ClgAnalysis *analysis)
{
    uint32_t *count = analysis->trust.n_by_state;
    for (ClgIndex i = 0; i < analysis->model->n_commands; i++)
        count[analysis->model->commands[i].state]++;
    analysis->trust.from_host_calls = count[CLG_STATE_UNTIMED] + count[CLG_STATE_BAD_TIMES] >
                                      count[CLG_STATE_COMPLETE] + count[CLG_STATE_NOT_SAMPLED];
}

static ClgTime life_of(const ClgModel *model, ClgIndex process)
{
    return model->processes[process].end_ns - model->processes[process].begin_ns;
}

static void book_timing_cost(ClgAnalysis *analysis, const ClgModel *timed, const ClgModel *untimed)
{
    analysis->part_ns[CLG_PART_TIMING] = timed->end_ns - untimed->end_ns;
    analysis->critical_path.part_ns[CLG_PART_TIMING] = timed->end_ns - untimed->end_ns;
    for (ClgIndex i = 0; i < timed->n_processes; i++)
        analysis->process_part_ns[i][CLG_PART_TIMING] = life_of(timed, i) - life_of(untimed, i);
}

static ClgGraph *new_graph_with_times(const ClgModel *model)
{
    ClgGraph *graph = clg_graph_new(model);
    clg_graph_add_times(graph);
    return graph;
}

/* The steps that use real timestamps only. They run beside the rules, and so fill in an analysis of
 * their own. Its host and the graph are made here, unless the rules have some of the same model. */
typedef struct {
    ClgAnalysis found;
    ClgGraph *graph;
} Measuring;

static void *measure_devices(void *data)
{
    Measuring *measuring = data;
    ClgAnalysis *found = &measuring->found;
    g_autoptr(ClgGraph) made = measuring->graph == NULL ? new_graph_with_times(found->model) : NULL;
    const ClgGraph *graph = made != NULL ? made : measuring->graph;
    found->host = found->host != NULL ? found->host : clg_host_new(found->model);
    clg_account_blocked_time(found, graph);
    clg_account_activity(found, graph);
    clg_account_overlaps(found, graph);
    found->covering_waits = made != NULL ? g_steal_pointer(&made->covering) : NULL;
    return NULL;
}

static void take_measurements(ClgAnalysis *analysis, Measuring *measuring)
{
    const ClgAnalysis *found = &measuring->found;
    if (analysis->host != found->host)
        clg_host_free(analysis->host);
    analysis->host = found->host;
    analysis->blocked = found->blocked;
    analysis->queues = found->queues;
    analysis->devices = found->devices;
    analysis->overlaps = found->overlaps;
    analysis->n_overlaps = found->n_overlaps;
    analysis->covering_waits = measuring->graph != NULL
                                   ? g_steal_pointer(&measuring->graph->covering)
                                   : found->covering_waits;
    g_ptr_array_extend_and_steal(analysis->owned, found->owned);
}

typedef struct {
    ClgAnalysis *analysis;
    const ClgGraph *graph;
    bool device_hung;
} PathSearch;

/* No rule asks for it, so it runs beside them. */
static void *find_critical_path(void *data)
{
    const PathSearch *search = data;
    clg_account_critical_path(search->analysis, search->graph, search->device_hung);
    return NULL;
}

/* The steps that use estimated times where a process has no real ones. If the cost of timing was
 * taken out of `graph`, then `recorded` is the graph that still has it; else it is NULL. */
static bool explain_run(ClgAnalysis *analysis, ClgGraph *graph, ClgGraph *recorded,
                        Measuring *measuring, const ClgProgress *progress)
{
    bool device_hung = clg_account_stuck_calls(analysis, graph);
    g_autofree uint8_t *estimated = NULL;
    if (analysis->trust.n_by_state[CLG_STATE_COMPLETE] < graph->model->n_commands)
        estimated = clg_find_untimed_processes(graph->model);
    analysis->trust.any_from_host_calls = estimated != NULL;
    g_autoptr(ClgModel) filled = estimated != NULL ? clg_estimate_finished(graph) : NULL;
    graph->model = filled != NULL ? filled : graph->model;
    if (!clg_progress_update(progress, "Analysing", 0.1))
        return false;
    clg_graph_add_times(graph);
    if (!clg_progress_update(progress, "Analysing", 0.3))
        return false;
    ClgGraph *timed = recorded != NULL ? recorded : graph;
    measuring->graph = timed->model == measuring->found.model ? timed : NULL;
    measuring->found.host = analysis->model == measuring->found.model ? analysis->host : NULL;
    G_GNUC_UNUSED g_autoptr(ClgTask) task = clg_task_offer(measure_devices, measuring);
    PathSearch search = {analysis, graph, device_hung};
    G_GNUC_UNUSED g_autoptr(ClgTask) searching = clg_task_offer(find_critical_path, &search);
    clg_account_wall_time(analysis, graph, device_hung);
    if (recorded != NULL)
        book_timing_cost(analysis, recorded->model, graph->model);
    clg_account_threads(analysis, timed);
    clg_account_load(analysis, timed);
    analysis->idle_stacks =
        clg_sum_idle_stacks(analysis->host, graph, estimated, (ClgSpan){0, CLG_MAX_TIME});
    GArray *idle_code = clg_join_idle_lines(graph->model, analysis->idle_stacks);
    analysis->n_idle_code = idle_code->len;
    analysis->idle_code = (ClgIdleCode *)(void *)g_array_free(idle_code, FALSE);
    return clg_diagnose(analysis, graph, estimated, progress);
}

static void book_left_out(ClgTime part_ns[CLG_N_PARTS], ClgTime left_out_ns, ClgTime paused_ns)
{
    part_ns[CLG_PART_NOT_RECORDED] = MIN(paused_ns, left_out_ns);
    part_ns[CLG_PART_STOPPED] = left_out_ns - part_ns[CLG_PART_NOT_RECORDED];
}

/* Turns an analysis of the model without its stops into one of the model itself. */
static void add_stopped_time(ClgAnalysis *analysis, const ClgModel *model)
{
    const ClgModel *running = analysis->model;
    analysis->model = model;
    analysis->wall_ns = model->end_ns;
    g_autofree ClgTime *paused_ns = g_new0(ClgTime, model->n_processes + 1);
    ClgTime all_paused_ns = 0;
    bool any_stopped = false;
    for (const ClgStop *stop = model->stops; stop < model->stops + model->n_stops; stop++) {
        paused_ns[stop->process] += stop->is_pause ? stop->end_ns - stop->begin_ns : 0;
        clg_time_raise(&all_paused_ns, paused_ns[stop->process]);
        any_stopped |= !stop->is_pause;
    }
    all_paused_ns = any_stopped ? all_paused_ns : CLG_MAX_TIME;
    book_left_out(analysis->part_ns, model->end_ns - running->end_ns, all_paused_ns);
    book_left_out(analysis->critical_path.part_ns, model->end_ns - running->end_ns, all_paused_ns);
    for (ClgIndex i = 0; analysis->process_part_ns != NULL && i < model->n_processes; i++)
        book_left_out(analysis->process_part_ns[i], life_of(model, i) - life_of(running, i),
                      paused_ns[i]);
}

static void mark_pauses_of_recorder(ClgGraph *graph, const ClgTimingCost *costs)
{
    const ClgModel *model = graph->model;
    for (ClgIndex call = 0; call < model->n_calls; call++) {
        ClgTime own_ns = costs[call].before_ns;
        if (own_ns >= CLG_SMALLEST_PIECE &&
            2 * own_ns >= model->calls[call].begin_ns - clg_call_end(model, graph->previous[call]))
            graph->call_flags[call] |= CLG_FOLLOWS_RECORDER;
    }
}

/* Explains the run as it would have gone untimed, and measures the devices in `model` itself. */
static bool explain_untimed_run(ClgAnalysis *analysis, const ClgModel *model,
                                const ClgModel *running, const ClgProgress *progress)
{
    ClgTimingCost *costs = clg_find_timing_costs(running);
    g_autofree ClgIndex *new_calls = NULL;
    g_autoptr(ClgGraph) recorded = costs != NULL ? new_graph_with_times(running) : NULL;
    g_autoptr(ClgModel) untimed =
        costs != NULL ? clg_replay_untimed(recorded, costs, &new_calls) : clg_model_ref(running);
    if (costs != NULL)
        mark_pauses_of_recorder(recorded, costs);
    g_free(costs);
    g_autoptr(ClgGraph) graph = clg_graph_new(untimed);
    analysis->model = untimed;
    analysis->wall_ns = untimed->end_ns;
    analysis->host = clg_host_new(untimed);
    Measuring measuring = {{.model = model, .owned = g_ptr_array_new()}, NULL};
    bool explained = explain_run(analysis, graph, recorded, &measuring, progress);
    if (explained && new_calls != NULL)
        clg_analysis_renumber(analysis, running, new_calls);
    analysis->model = running;
    take_measurements(analysis, &measuring);
    return explained;
}

static ClgAnalysis *analyse(const ClgModel *model, bool is_eager, const ClgProgress *progress)
{
    g_autoptr(ClgAnalysis) analysis = g_new0(ClgAnalysis, 1);
    analysis->model = model;
    analysis->is_eager = is_eager;
    analysis->owned = g_ptr_array_new_with_free_func(g_free);
    count_states(analysis);
    g_autoptr(ClgModel) running = clg_model_without_stops(model);
    bool explained = explain_untimed_run(analysis, model, running, progress);
    add_stopped_time(analysis, model);
    if (!explained || !clg_progress_update(progress, "Analysing", 0.8))
        return NULL;
    for (uint32_t i = 0; i < clg_analysis_count_ranked(analysis); i++) {
        clg_finding_choose_typical(analysis, &analysis->findings[i]);
        clg_finding_tell_of_burst(model, &analysis->findings[i]);
    }
    clg_account_trust(analysis);
    return g_steal_pointer(&analysis);
}

ClgAnalysis *clg_analysis_new(const ClgModel *model, const ClgProgress *progress)
{
    return analyse(model, false, progress);
}

ClgAnalysis *clg_analysis_new_eager(const ClgModel *model)
{
    return analyse(model, true, NULL);
}

void clg_analysis_free(ClgAnalysis *analysis)
{
    if (analysis == NULL)
        return;
    for (uint32_t i = 0; i < clg_analysis_count_ranked(analysis); i++)
        clg_finding_clear(&analysis->findings[i]);
    g_free(analysis->findings);
    g_free(analysis->ranking);
    g_free(analysis->minor_faults);
    g_free(analysis->process_part_ns);
    g_free(analysis->queues);
    g_free(analysis->devices);
    g_free(analysis->overlaps);
    g_free(analysis->blocked);
    g_free(analysis->threads);
    g_free(analysis->idle_code);
    g_clear_pointer(&analysis->idle_stacks, g_array_unref);
    clg_host_free(analysis->host);
    g_free(analysis->critical_path.command_bits);
    g_free(analysis->critical_path.call_bits);
    g_free(analysis->stuck_calls);
    g_strfreev(analysis->trust.warnings);
    g_free(analysis->covering_waits);
    g_ptr_array_unref(analysis->owned);
    g_free(analysis);
}

ClgIndex clg_analysis_covering_wait(const ClgAnalysis *analysis, ClgIndex command)
{
    return analysis->covering_waits[command];
}
