#include "libtrace/summary/durations.h"

#include "libtrace/analysis/base/sample.h"

#include <math.h>

void clg_durations_clear(ClgDurations *durations)
{
    g_free(durations->of_length);
    g_free(durations->listed);
    *durations = (ClgDurations){0};
}

void clg_durations_list(ClgDurations *durations, ClgTime ns)
{
    CLG_MODEL_APPEND(durations, listed, ns);
    if (durations->of_length != NULL || durations->n_listed < CLG_SHORT_DURATIONS)
        return;
    durations->of_length = g_new0(uint32_t, CLG_SHORT_DURATIONS);
    durations->n_listed = 0;
    for (uint32_t i = 0; i < CLG_SHORT_DURATIONS; i++) {
        if ((uint64_t)durations->listed[i] < CLG_SHORT_DURATIONS)
            durations->of_length[durations->listed[i]]++;
        else
            durations->listed[durations->n_listed++] = durations->listed[i];
    }
}

ClgTime clg_durations_percentile(ClgDurations *durations, uint32_t percent)
{
    int64_t rank = MAX(((int64_t)durations->count * percent + 99) / 100 - 1, 0);
    int64_t n_counted = durations->count - durations->n_listed;
    if (rank >= n_counted)
        return clg_select_rank(durations->listed, 0, durations->n_listed - 1, rank - n_counted);
    ClgTime ns = 0;
    while ((rank -= durations->of_length[ns]) >= 0)
        ns++;
    return ns;
}

/* The sum of the differences from `centre_ns`, or of their squares. */
static double sum_differences(const ClgDurations *durations, double centre_ns, bool squared)
{
    double sum = 0;
    for (uint32_t ns = 0; durations->of_length != NULL && ns < CLG_SHORT_DURATIONS; ns++)
        sum += durations->of_length[ns] * (ns - centre_ns) * (squared ? ns - centre_ns : 1);
    for (uint32_t i = 0; i < durations->n_listed; i++) {
        double difference = (double)durations->listed[i] - centre_ns;
        sum += difference * (squared ? difference : 1);
    }
    return sum;
}

double clg_durations_mean(const ClgDurations *durations)
{
    return sum_differences(durations, 0, false) / durations->count;
}

double clg_durations_deviation(const ClgDurations *durations, double mean_ns)
{
    return sqrt(sum_differences(durations, mean_ns, true) / MAX(durations->count - 1, 1));
}
