/* How much longer a run took because its commands were timed. */
#include "libtrace/analysis/accounts/accounts.h"

ClgTime clg_cost_of_timing(const ClgGraph *graph, ClgIndex command)
{
    const ClgModel *model = graph->model;
    const ClgDriverTraits *traits = clg_graph_traits(graph, command);
    if (clg_queue_of_command(model, command)->profiled_by_program)
        return 0;
    if (model->commands[command].state == CLG_STATE_NOT_SAMPLED)
        return clg_command_shape(model, command)->kind == CLG_COMMAND_WRITE
                   ? traits->profiled_write_ns
                   : 0;
    return model->commands[command].state == CLG_STATE_COMPLETE ? traits->event_cost_ns : 0;
}

/* Only short commands count, since the events of others hardly show. Devices work side by side. */
void clg_account_distortion(ClgAnalysis *analysis, const ClgGraph *graph)
{
    const ClgModel *model = graph->model;
    if (analysis->trust.any_from_host_calls)
        return;
    g_autofree uint32_t *n_short = g_new0(uint32_t, model->n_devices + 1);
    g_autofree ClgTime *costs = g_new0(ClgTime, model->n_devices + 1);
    for (ClgIndex i = 0; i < model->n_commands; i++) {
        ClgTime cost = clg_cost_of_timing(graph, i);
        if (cost > 0 && clg_has_times(model, i) &&
            clg_length_of_command(model, i) < CLG_SHORT_COMMAND_IN_EVENT_COSTS * cost) {
            n_short[clg_queue_of_command(model, i)->device]++;
            costs[clg_queue_of_command(model, i)->device] += cost;
        }
    }
    for (ClgIndex i = 0; i < model->n_devices; i++) {
        ClgTime working = clg_working_time(analysis->process_part_ns[model->devices[i].process]);
        ClgTime added = MIN(costs[i], clg_time_scale(working, CLG_MOST_DISTORTED_SHARE));
        if (n_short[i] >= CLG_FEWEST_SHORT_COMMANDS &&
            added >= working / 100 * CLG_DISTORTING_PERCENT)
            clg_time_raise(&analysis->trust.distortion_ns, added);
    }
    analysis->trust.distorted = analysis->trust.distortion_ns > 0;
}
