#include "libtrace/analysis/analysis.h"

static void add_command(ClgActivity *activity, const ClgModel *model, const ClgCommand *command)
{
    activity->n_commands++;
    if (command->state != CLG_STATE_COMPLETE)
        return;
    if (activity->most_at_once == 0)
        activity->begin_ns = model->calls[command->call].begin_ns;
    activity->most_at_once = 1;
    activity->busy_ns += MAX(0, command->end_ns - MAX(command->start_ns, activity->end_ns));
    activity->end_ns = MAX(activity->end_ns, command->end_ns);
}

ClgAnalysis *clg_analysis_new(const ClgModel *model, const ClgProgress *progress)
{
    if (!clg_progress_update(progress, "Analysing", 0))
        return NULL;
    ClgAnalysis *analysis = g_new0(ClgAnalysis, 1);
    analysis->model = model;
    analysis->wall_ns = model->end_ns;
    analysis->part_ns[CLG_PART_HOST_WORK] = model->end_ns;
    analysis->process_part_ns = g_malloc0_n(model->n_processes, sizeof analysis->part_ns);
    for (ClgIndex i = 0; i < model->n_processes; i++)
        analysis->process_part_ns[i][CLG_PART_HOST_WORK] =
            model->processes[i].end_ns - model->processes[i].begin_ns;
    analysis->queues = g_new0(ClgActivity, model->n_queues);
    analysis->devices = g_new0(ClgActivity, model->n_devices);
    analysis->blocked = g_new0(ClgBlockedSplit, model->n_sites);
    analysis->threads = g_new0(ClgThreadUse, model->n_threads);
    analysis->critical_path.command_bits = g_malloc0(model->n_commands / 8 + 1);
    analysis->critical_path.call_bits = g_malloc0(model->n_calls / 8 + 1);
    analysis->trust.clock_error_ns = CLG_NO_TIME;
    analysis->trust.warnings = g_new0(char *, 1);
    for (ClgIndex i = 0; i < model->n_commands; i++) {
        ClgIndex queue = clg_command_shape(model, i)->queue;
        add_command(&analysis->queues[queue], model, &model->commands[i]);
        add_command(&analysis->devices[model->queues[queue].device], model, &model->commands[i]);
        analysis->trust.n_by_state[model->commands[i].state]++;
    }
    return analysis;
}

void clg_analysis_free(ClgAnalysis *analysis)
{
    if (analysis == NULL)
        return;
    g_free(analysis->process_part_ns);
    g_free(analysis->queues);
    g_free(analysis->devices);
    g_free(analysis->blocked);
    g_free(analysis->threads);
    g_free(analysis->critical_path.command_bits);
    g_free(analysis->critical_path.call_bits);
    g_strfreev(analysis->trust.warnings);
    g_free(analysis);
}

ClgBlockedSplit clg_analysis_blocked_split(const ClgAnalysis *analysis, ClgIndex call)
{
    const ClgModel *model = analysis->model;
    return (ClgBlockedSplit){clg_call_end(model, call) - model->calls[call].begin_ns, 0, 0};
}

ClgIndex clg_analysis_covering_wait(G_GNUC_UNUSED const ClgAnalysis *analysis,
                                    G_GNUC_UNUSED ClgIndex command)
{
    return CLG_NONE;
}

ClgSpan clg_finding_instance_span(const ClgAnalysis *analysis, const ClgFinding *finding,
                                  uint32_t instance)
{
    ClgIndex call = finding->instances[instance];
    return (ClgSpan){analysis->model->calls[call].begin_ns, clg_call_end(analysis->model, call)};
}

ClgReplay *clg_replay_finding(const ClgAnalysis *analysis, G_GNUC_UNUSED const ClgFinding *finding)
{
    const ClgModel *model = analysis->model;
    ClgReplay *replay = g_new0(ClgReplay, 1);
    replay->calls = g_new(ClgSpan, model->n_calls);
    replay->commands = g_new(ClgSpan, model->n_commands);
    for (ClgIndex i = 0; i < model->n_calls; i++)
        replay->calls[i] = (ClgSpan){model->calls[i].begin_ns, clg_call_end(model, i)};
    for (ClgIndex i = 0; i < model->n_commands; i++)
        replay->commands[i] = (ClgSpan){model->commands[i].start_ns, model->commands[i].end_ns};
    replay->wall_ns = analysis->wall_ns;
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
