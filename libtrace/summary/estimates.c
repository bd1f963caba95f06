#include "libtrace/summary/estimates.h"

#include "libtrace/model/phrase.h"

ClgEstimates clg_count_estimates(const ClgModel *model)
{
    ClgEstimates estimates = {0, g_new0(uint32_t, model->n_queues + 1),
                              g_new0(uint32_t, model->n_devices + 1),
                              g_new0(uint32_t, model->n_processes + 1)};
    for (ClgIndex i = 0; i < model->n_commands; i++) {
        if (clg_command_is_estimated(&model->commands[i]))
            estimates.by_queue[clg_command_shape(model, i)->queue]++;
    }
    for (ClgIndex i = 0; i < model->n_queues; i++) {
        estimates.count += estimates.by_queue[i];
        estimates.by_device[model->queues[i].device] += estimates.by_queue[i];
        estimates.by_process[model->queues[i].process] += estimates.by_queue[i];
    }
    return estimates;
}

void clg_estimates_clear(ClgEstimates *estimates)
{
    g_free(estimates->by_queue);
    g_free(estimates->by_device);
    g_free(estimates->by_process);
}

const char *clg_phrase_marked(uint32_t n_estimated, const char *figure)
{
    return n_estimated > 0 && figure != NULL ? clg_phrase("~%s", figure) : figure;
}

const char *clg_phrase_marked_time(uint32_t n_estimated, ClgTime ns)
{
    return clg_phrase_marked(ns != 0 ? n_estimated : 0, clg_phrase_time(ns));
}

const char *clg_phrase_estimated_commands(uint32_t n_estimated, uint32_t n_commands)
{
    return clg_phrase("%s of %s", clg_phrase_count(n_estimated),
                      clg_phrase_counted(n_commands, "command"));
}
