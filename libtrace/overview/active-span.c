#include "libtrace/overview/active-span.h"

/* How many leading commands may count as set-up however short the trace is. */
enum { SET_UP_COMMANDS = 16 };

/* From the first enqueue to the last enqueue or wait; the whole run if there is none. */
static ClgSpan span_of_enqueues(const ClgModel *model)
{
    if (model->n_commands == 0)
        return (ClgSpan){0, model->end_ns};
    ClgIndex last = model->n_calls - 1;
    while (last > model->commands[model->n_commands - 1].call &&
           !clg_call_site(model, last)->blocking)
        last--;
    return (ClgSpan){model->calls[model->commands[0].call].begin_ns, clg_call_end(model, last)};
}

/* Programs often upload their input and only then compile. Such set-up is a few commands that do
 * little work and have long pauses among them. */
static ClgTime skip_set_up(const ClgModel *model, ClgSpan running, ClgTime busy_ns)
{
    uint32_t most = MIN(model->n_commands, MAX(SET_UP_COMMANDS, model->n_commands / 10));
    ClgTime begin = running.begin_ns;
    ClgTime reached = begin;
    ClgTime spent = 0;
    for (ClgIndex i = 0; i < most && spent <= busy_ns / 20; i++) {
        const ClgCommand *command = &model->commands[i];
        if (!clg_command_has_times(command))
            continue;
        if (command->start_ns - reached > clg_span_length(running) / 40)
            begin = command->start_ns;
        reached = MAX(reached, command->end_ns);
        spent += command->end_ns - command->start_ns;
    }
    return begin - running.begin_ns > clg_span_length(running) / 4 ? begin : running.begin_ns;
}

static ClgSpan span_of_commands(const ClgAnalysis *analysis)
{
    const ClgModel *model = analysis->model;
    ClgSpan running = {CLG_MAX_TIME, 0};
    ClgTime busy_ns = 0;
    for (ClgIndex i = 0; i < model->n_commands; i++) {
        const ClgCommand *command = &model->commands[i];
        if (!clg_command_has_times(command))
            continue;
        running = clg_span_join(running, (ClgSpan){command->start_ns, command->end_ns});
        busy_ns = MIN(busy_ns + command->end_ns - command->start_ns, CLG_MAX_TIME);
    }
    if (clg_span_length(running) <= 0 || analysis->trust.from_host_calls)
        return span_of_enqueues(model);
    running.begin_ns = skip_set_up(model, running, busy_ns);
    return running;
}

ClgSpan clg_find_active_span(const ClgAnalysis *analysis)
{
    ClgSpan active = span_of_commands(analysis);
    for (uint32_t i = 0; i < analysis->n_findings; i++) {
        const ClgFinding *finding = &analysis->findings[i];
        active =
            clg_span_join(active, clg_finding_instance_span(analysis, finding, finding->typical));
    }
    for (uint32_t i = 0; i < analysis->n_stuck_calls; i++)
        active.end_ns =
            MAX(active.end_ns, clg_call_end(analysis->model, analysis->stuck_calls[i].call));
    return active;
}
