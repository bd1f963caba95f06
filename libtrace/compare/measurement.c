#include "libtrace/compare/measurement.h"

#include <stdlib.h>

/* The chance that one end of an interval is wrong. It is small since the interval is looked at
 * after every round, which gives chance up to 36 tries. */
#define TAIL 0.005

/* Two builds of one program differ by this share, so a smaller change counts as none. */
#define LEAST_SHARE 0.01

/* A change is given up once it cannot save this share of its stretch, or LEAST_SHARE of the run. */
#define HOPELESS_SHARE 0.05

/* A gain is measured until it is known to this share either way, or for so many rounds. */
#define PRECISION 0.1
enum { ROUNDS_FOR_PRECISION = 20 };

static int compare_times(const void *a, const void *b)
{
    return (*(const ClgTime *)a > *(const ClgTime *)b) -
           (*(const ClgTime *)a < *(const ClgTime *)b);
}

static ClgTime sort_for_median(ClgTime *times, size_t count)
{
    qsort(times, count, sizeof *times, compare_times);
    return (times[(count - 1) / 2] + times[count / 2]) / 2;
}

/* How many differences lie outside the interval at each end. The number of orders of 2n runs with
 * u inverted pairs is the coefficient of q^u in the Gaussian binomial (2n choose n). */
static uint32_t count_outside(uint32_t n)
{
    double orders[CLG_MOST_ROUNDS * CLG_MOST_ROUNDS + 1] = {1};
    double all_orders = 1;
    for (uint32_t i = 1; i <= n; i++) {
        for (uint32_t u = n * n; u >= n + i; u--)
            orders[u] -= orders[u - n - i];
        for (uint32_t u = i; u <= n * n; u++)
            orders[u] += orders[u - i];
        all_orders *= (double)(n + i) / i;
    }
    uint32_t outside = 0;
    double chance = orders[0] / all_orders;
    while ((chance += orders[outside + 1] / all_orders) <= TAIL)
        outside++;
    return outside;
}

ClgMeasurement clg_measure_saving(const ClgTime *unchanged, const ClgTime *changed, uint32_t rounds)
{
    ClgTime baselines[CLG_MOST_ROUNDS];
    ClgTime savings[CLG_MOST_ROUNDS * CLG_MOST_ROUNDS];
    uint32_t count = 0;
    for (uint32_t i = 0; i < rounds; i++) {
        baselines[i] = unchanged[i];
        for (uint32_t j = 0; j < rounds; j++)
            savings[count++] = unchanged[i] - changed[j];
    }
    ClgTime saving_ns = sort_for_median(savings, count);
    uint32_t outside = count_outside(rounds);
    return (ClgMeasurement){sort_for_median(baselines, rounds), saving_ns, savings[outside],
                            savings[count - 1 - outside]};
}

ClgTrialOutcome clg_measurement_judge(ClgMeasurement measured, uint32_t rounds, ClgTime run_ns,
                                      bool *is_final)
{
    double stretch = (double)measured.baseline_ns;
    double saving = (double)measured.saving_ns;
    *is_final = rounds >= CLG_FEWEST_ROUNDS;
    if (!*is_final)
        return CLG_TRIAL_UNCLEAR;
    if (measured.low_ns > 0 && saving >= LEAST_SHARE * stretch) {
        *is_final = rounds >= ROUNDS_FOR_PRECISION ||
                    (double)(measured.high_ns - measured.low_ns) <= 2 * PRECISION * saving;
        return CLG_TRIAL_FASTER;
    }
    if (measured.high_ns < 0 && -saving >= LEAST_SHARE * stretch)
        return CLG_TRIAL_SLOWER;
    if ((double)measured.high_ns <= MAX(HOPELESS_SHARE * stretch, LEAST_SHARE * (double)run_ns))
        return CLG_TRIAL_NO_GAIN;
    *is_final = rounds == CLG_MOST_ROUNDS;
    return CLG_TRIAL_UNCLEAR;
}
