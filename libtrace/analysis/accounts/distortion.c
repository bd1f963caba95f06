/* How much longer a run took because its commands were timed. */
#include "libtrace/analysis/accounts/accounts.h"

bool clg_was_slowed_by_event(const ClgGraph *graph, ClgIndex command)
{
    return graph->model->commands[command].state == CLG_STATE_COMPLETE &&
           !clg_queue_of_command(graph->model, command)->profiled_by_program &&
           clg_graph_traits(graph, command)->event_cost_ns > 0;
}

/* Only short commands count, since the events of others hardly show. Devices work side by side. */
void clg_account_distortion(ClgAnalysis *analysis, const ClgGraph *graph)
{
    const ClgModel *model = graph->model;
    if (analysis->trust.any_from_host_calls)
        return;
    g_autofree uint32_t *n_short = g_new0(uint32_t, model->n_devices + 1);
    for (ClgIndex i = 0; i < model->n_commands; i++) {
        if (clg_was_slowed_by_event(graph, i))
            n_short[clg_queue_of_command(model, i)->device] +=
                clg_length_of_command(model, i) <
                CLG_SHORT_COMMAND_IN_EVENT_COSTS * clg_graph_traits(graph, i)->event_cost_ns;
    }
    for (ClgIndex i = 0; i < model->n_devices; i++) {
        ClgTime working = clg_working_time(analysis->process_part_ns[model->devices[i].process]);
        ClgTime added = MIN(n_short[i] * graph->capacity->traits[i]->event_cost_ns,
                            clg_time_scale(working, CLG_MOST_DISTORTED_SHARE));
        if (n_short[i] >= CLG_FEWEST_SHORT_COMMANDS &&
            added >= working / 100 * CLG_DISTORTING_PERCENT)
            clg_time_raise(&analysis->trust.distortion_ns, added);
    }
    analysis->trust.distorted = analysis->trust.distortion_ns > 0;
}
