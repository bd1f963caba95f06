/* Makes of a simulated run the model that a recording would have left. */
#include "libtrace/analysis/base/support.h"
#include "tests/analysis/simulator-private.h"

#include <stdlib.h>

static int compare_calls(const void *first, const void *second, void *data)
{
    const ClgCall *calls = data;
    ClgIndex a = *(const ClgIndex *)first;
    ClgIndex b = *(const ClgIndex *)second;
    int order = clg_time_compare(calls[a].begin_ns, calls[b].begin_ns);
    return order != 0 ? order : (a > b) - (a < b);
}

static int compare_links(const void *a, const void *b)
{
    return clg_time_compare(((const ClgLink *)a)->call, ((const ClgLink *)b)->call);
}

static int compare_transfers(const void *a, const void *b)
{
    return clg_time_compare(((const ClgTransfer *)a)->command, ((const ClgTransfer *)b)->command);
}

static int compare_samples(const void *first, const void *second)
{
    const ClgCpuSample *a = first;
    const ClgCpuSample *b = second;
    return a->thread != b->thread ? (a->thread > b->thread) - (a->thread < b->thread)
                                  : clg_time_compare(a->at_ns, b->at_ns);
}

static bool calls_are_sorted(const ClgModel *model)
{
    for (ClgIndex i = 1; i < model->n_calls; i++) {
        if (model->calls[i].begin_ns < model->calls[i - 1].begin_ns)
            return false;
    }
    return true;
}

static void sort_model(ClgModel *model)
{
    qsort(model->cpu_samples, model->n_cpu_samples, sizeof(ClgCpuSample), compare_samples);
    if (calls_are_sorted(model))
        return;
    g_autofree ClgIndex *order = g_new(ClgIndex, model->n_calls);
    g_autofree ClgIndex *moved_to = g_new(ClgIndex, model->n_calls);
    g_autofree ClgCall *calls = clg_duplicate(model->calls, model->n_calls * sizeof(ClgCall));
    g_autofree ClgCommand *commands =
        clg_duplicate(model->commands, model->n_commands * sizeof(ClgCommand));
    for (ClgIndex i = 0; i < model->n_calls; i++)
        order[i] = i;
    qsort_r(order, model->n_calls, sizeof(ClgIndex), compare_calls, calls);
    model->n_commands = 0;
    for (ClgIndex i = 0; i < model->n_calls; i++) {
        moved_to[order[i]] = i;
        model->calls[i] = calls[order[i]];
        if (clg_call_command(model, i) == CLG_NONE)
            continue;
        model->commands[model->n_commands] = commands[model->calls[i].object];
        model->commands[model->n_commands].call = i;
        model->calls[i].object = model->n_commands++;
    }
    for (ClgIndex i = 0; i < model->n_links; i++)
        model->links[i] =
            (ClgLink){moved_to[model->links[i].call], moved_to[model->links[i].source]};
    if (model->n_links > 0)
        qsort(model->links, model->n_links, sizeof(ClgLink), compare_links);
    for (ClgTransfer *transfer = model->transfers; transfer < model->transfers + model->n_transfers;
         transfer++)
        transfer->command = model->calls[moved_to[commands[transfer->command].call]].object;
    if (model->n_transfers > 0)
        qsort(model->transfers, model->n_transfers, sizeof(ClgTransfer), compare_transfers);
    for (ClgIndex i = 0; i < model->n_kernels; i++) {
        if (model->kernels[i].build != CLG_NONE)
            model->kernels[i].build = moved_to[model->kernels[i].build];
    }
}

static void drop_unknown_times(const Sim *sim)
{
    ClgModel *model = sim->model;
    for (ClgIndex i = 0; i < model->n_commands; i++) {
        ClgCommand *command = &model->commands[i];
        if (command->state == CLG_STATE_COMPLETE && sim->driver.no_times)
            command->state = CLG_STATE_UNTIMED;
        if (command->state != CLG_STATE_COMPLETE)
            command->queued_ns = command->submit_ns = command->start_ns = command->end_ns =
                CLG_NO_TIME;
    }
}

static void delay(ClgTime *time, ClgSpan stop)
{
    if (*time > stop.begin_ns)
        *time += clg_span_length(stop);
}

static void insert_stop(ClgModel *model, ClgSpan stop)
{
    delay(&model->end_ns, stop);
    for (ClgIndex i = 0; i < model->n_processes; i++) {
        ClgProcess *process = &model->processes[i];
        if (process->begin_ns <= stop.begin_ns && stop.begin_ns < process->end_ns)
            CLG_MODEL_APPEND(model, stops, (ClgStop){i, stop.begin_ns, stop.end_ns, false});
        delay(&process->begin_ns, stop);
        delay(&process->end_ns, stop);
    }
    for (ClgIndex i = 0; i < model->n_cpu_samples; i++)
        delay(&model->cpu_samples[i].at_ns, stop);
    for (ClgIndex i = 0; i < model->n_calls; i++) {
        delay(&model->calls[i].begin_ns, stop);
        delay(&model->calls[i].end_ns, stop);
    }
    for (ClgIndex i = 0; i < model->n_commands; i++) {
        delay(&model->commands[i].queued_ns, stop);
        delay(&model->commands[i].submit_ns, stop);
        delay(&model->commands[i].start_ns, stop);
        delay(&model->commands[i].end_ns, stop);
    }
}

void sim_complete_model(Sim *sim)
{
    drop_unknown_times(sim);
    sort_model(sim->model);
    if (clg_span_length(sim->stop) > 0)
        insert_stop(sim->model, sim->stop);
}
