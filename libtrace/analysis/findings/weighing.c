#include "libtrace/analysis/findings/weighing.h"

#include "libtrace/analysis/accounts/accounts.h"
#include "libtrace/analysis/replay/replay.h"

ClgTime *clg_find_thresholds(const ClgAnalysis *analysis)
{
    const ClgModel *model = analysis->model;
    g_autofree ClgTime *stuck = g_new0(ClgTime, model->n_processes + 1);
    for (uint32_t i = 0; i < analysis->n_stuck_calls; i++) {
        ClgIndex call = analysis->stuck_calls[i].call;
        if (clg_call_site(model, call)->kind != CLG_CALL_BUILD)
            clg_time_raise(&stuck[clg_process_of_call(model, call)],
                           clg_length_of_call(model, call));
    }
    ClgTime *thresholds = g_new0(ClgTime, model->n_processes + 1);
    for (ClgIndex i = 0; i < model->n_processes; i++) {
        const ClgTime *part = analysis->process_part_ns[i];
        ClgTime work = MAX(0, clg_working_time(part) - stuck[i]) / 100;
        ClgTime life = work + (part[CLG_PART_STARTUP] + part[CLG_PART_TEARDOWN]) / 100;
        thresholds[i] = MAX(CLG_ALWAYS_NOTICEABLE, work * CLG_PERCENT_OF_LONG_WORK);
        thresholds[i] = MIN(thresholds[i], work * CLG_PERCENT_OF_WORK);
        clg_time_raise(&thresholds[i], MAX(CLG_LEAST_SAVING, life * CLG_PERCENT_OF_LIFE));
    }
    return thresholds;
}

ClgInterval clg_weigh(const ClgModel *model, const ClgFinding *finding, const ClgTime *before,
                      const ClgTime *after, const ClgTime *thresholds, int factor)
{
    g_autofree ClgIndex *gainers = g_new(ClgIndex, finding->n_processes);
    uint32_t n_gainers = 0;
    for (uint32_t i = 0; i < finding->n_processes; i++) {
        ClgIndex process = finding->processes[i];
        if (before[process] - after[process] >= (factor > 0 ? factor * thresholds[process] : 1))
            gainers[n_gainers++] = process;
    }
    g_autoptr(GArray) groups = clg_group_processes(model, gainers, n_gainers, before, after);
    ClgTime saving = 0;
    ClgTime most = 0;
    for (guint i = 0; i < groups->len; i++) {
        clg_time_add(&saving, g_array_index(groups, ClgProcessGroup, i).gain_ns);
        clg_time_add(&most, g_array_index(groups, ClgProcessGroup, i).largest_gain_ns);
    }
    return (ClgInterval){saving, saving - saving / 100 * CLG_NOISE_PERCENT,
                         most + most / 100 * CLG_NOISE_PERCENT, 0};
}

/* A command that goes takes the cost of its timing along, but for the recorder's part between
 * calls. One whose wait goes keeps what shows in its own length, and the replay drops the rest with
 * the latency. */
static ClgTime saved_of_timing(const ClgGraph *graph, const ClgChanges *changes, ClgIndex command)
{
    ClgTime cost = clg_cost_of_timing(graph, command);
    bool has_event = graph->model->commands[command].state == CLG_STATE_COMPLETE;
    if (changes == NULL || cost == 0)
        return 0;
    if (clg_changes_for(changes, graph->model->commands[command].call) & CLG_DO_REMOVE)
        return has_event ? cost - CLG_HARVEST_COST : cost;
    bool loses_wait = has_event && (graph->command_flags[command] & CLG_WOKE_HOST) &&
                      (clg_changes_for(changes, graph->covering[command]) & CLG_DO_RETURN);
    return loses_wait ? cost - clg_graph_traits(graph, command)->event_lengthening_ns : 0;
}

ClgTime clg_time_of_events(const ClgGraph *graph, const ClgChanges *changes,
                           const ClgChanges *earlier)
{
    bool is_known = false;
    for (ClgIndex i = 0; i < graph->model->n_devices; i++)
        is_known |= graph->capacity->traits[i]->event_lengthening_ns > 0;
    ClgTime total = 0;
    for (ClgIndex i = 0; is_known && (changes->any & CLG_DO_RETURN) && i < graph->model->n_commands;
         i++) {
        if (clg_graph_traits(graph, i)->event_lengthening_ns > 0)
            total += saved_of_timing(graph, changes, i) - saved_of_timing(graph, earlier, i);
    }
    return MAX(0, total);
}

/* The cost of an event varies by about a third between kinds of command. */
ClgInterval clg_untraced(ClgInterval traced, ClgTime events_ns)
{
    ClgTime share = MIN(events_ns, clg_time_scale(traced.saving_ns, CLG_MOST_DISTORTED_SHARE));
    if (share == 0)
        return traced;
    double left = 1 - (double)share / (double)traced.saving_ns;
    ClgInterval interval = {traced.saving_ns - share, clg_time_scale(traced.low_ns, left),
                            clg_time_scale(traced.high_ns, left), traced.doubts};
    ClgTime doubt = MIN(clg_time_scale(share, CLG_DOUBT_OF_ESTIMATE), interval.saving_ns);
    clg_interval_widen(&interval, doubt / 2, doubt);
    return interval;
}
