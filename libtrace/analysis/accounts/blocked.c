#include "libtrace/analysis/accounts/blocked.h"

#include "libtrace/analysis/accounts/accounts.h"

/* `last` is the last command that the call waited for, or CLG_NONE. Without times to tell, all
 * of the call is put down to earlier work. A write that returned before its end, and was not the
 * wait for the command before it, has only copied its bytes. */
static ClgBlockedSplit split_call(const ClgModel *model, const ClgIndex *covering, ClgIndex call,
                                  ClgIndex last)
{
    ClgTime begin = model->calls[call].begin_ns;
    ClgTime end = begin + clg_length_of_call(model, call);
    if (last == CLG_NONE || !clg_has_times(model, last) || model->calls[call].end_ns == CLG_NO_TIME)
        return (ClgBlockedSplit){end - begin, 0, 0};
    const ClgCommand *command = &model->commands[last];
    if (command->call == call && command->end_ns > end && (last == 0 || covering[last - 1] != call))
        return (ClgBlockedSplit){0, end - begin, 0};
    ClgTime done = CLAMP(command->end_ns, begin, end);
    ClgTime own_start = command->call == call ? CLAMP(command->start_ns, begin, done) : done;
    return (ClgBlockedSplit){own_start - begin, done - own_start, end - done};
}

static ClgIndex ending_later(const ClgModel *model, ClgIndex a, ClgIndex b)
{
    if (a == CLG_NONE || b == CLG_NONE)
        return MIN(a, b);
    return model->commands[a].end_ns > model->commands[b].end_ns ? a : b;
}

static ClgIndex find_last_of_queue(const ClgAnalysis *analysis, ClgIndex finish)
{
    const ClgModel *model = analysis->model;
    ClgIndex queue = model->calls[finish].object;
    ClgIndex last = CLG_NONE;
    for (ClgIndex call = finish; call-- > 0;) {
        ClgIndex command = clg_call_command(model, call);
        if (command == CLG_NONE || clg_command_shape(model, command)->queue != queue ||
            !clg_has_times(model, command))
            continue;
        last = ending_later(model, last, command);
        ClgIndex wait = analysis->covering_waits[command];
        if (!model->queues[queue].out_of_order ||
            (wait < finish && clg_call_site(model, wait)->kind == CLG_CALL_FINISH))
            break;
    }
    return last;
}

ClgBlockedSplit clg_analysis_blocked_split(const ClgAnalysis *analysis, ClgIndex call)
{
    const ClgModel *model = analysis->model;

    ClgIndex last = clg_call_command(model, call);
    if (clg_call_site(model, call)->kind == CLG_CALL_FINISH) {
        last = find_last_of_queue(analysis, call);
    } else if (last == CLG_NONE) {
        uint32_t n_links = 0;
        const ClgLink *links = clg_call_links(model, call, &n_links);
        for (uint32_t i = 0; i < n_links; i++)
            last = ending_later(model, last, clg_call_command(model, links[i].source));
    }
    return split_call(model, analysis->covering_waits, call, last);
}

void clg_account_blocked_time(ClgAnalysis *analysis, const ClgGraph *graph)
{
    const ClgModel *model = graph->model;
    analysis->blocked = g_new0(ClgBlockedSplit, model->n_sites);

    for (ClgIndex call = 0; call < model->n_calls; call++) {
        if (!clg_call_site(model, call)->blocking)
            continue;
        ClgIndex last = clg_call_command(model, call);
        ClgEdge gate = clg_graph_return_gate(graph, call);
        if (last == CLG_NONE && clg_edge_is_from_command(gate))
            last = gate.source;
        ClgBlockedSplit split = split_call(model, graph->covering, call, last);
        ClgBlockedSplit *total = &analysis->blocked[model->calls[call].site];
        clg_time_add(&total->earlier_work_ns, split.earlier_work_ns);
        clg_time_add(&total->own_transfer_ns, split.own_transfer_ns);
        clg_time_add(&total->wake_up_ns, split.wake_up_ns);
    }
}
