#include "libtrace/analysis/findings/weighing.h"

#include "libtrace/analysis/replay/replay.h"

/* A fix must save these shares of its process's working time and of its life. Two runs of one
 * program differ by more, so nobody could confirm a smaller gain. */
#define PERCENT_OF_WORK 5
#define PERCENT_OF_LIFE 1

/* In a long run, a saving of this length and this smaller share of the working time is enough. */
#define ALWAYS_NOTICEABLE CLG_SECOND
#define PERCENT_OF_LONG_WORK 2

/* Two runs of one program differ by about this much on a quiet machine. */
#define NOISE_PERCENT 15

/* A fix is worth a trial if it seems to save this part of the usual threshold. */
enum { EAGERNESS = 5 };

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
        thresholds[i] = MAX(ALWAYS_NOTICEABLE, work * PERCENT_OF_LONG_WORK);
        thresholds[i] = MIN(thresholds[i], work * PERCENT_OF_WORK);
        clg_time_raise(&thresholds[i], MAX(CLG_LEAST_SAVING, life * PERCENT_OF_LIFE));
        thresholds[i] /= analysis->is_eager ? EAGERNESS : 1;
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
    return (ClgInterval){saving, saving - saving / 100 * NOISE_PERCENT,
                         most + most / 100 * NOISE_PERCENT, 0};
}
