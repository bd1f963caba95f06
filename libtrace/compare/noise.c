#include "libtrace/compare/noise.h"

#include <math.h>

/* Samples within a run say nothing of the drift between runs, such as a changed clock rate, so a
 * difference must be large as well as statistically clear. */
enum { FEWEST_SAMPLES = 5, STANDARD_ERRORS = 4, SMALLEST_CHANGE_NS = 2000 };
#define SMALLEST_SHARE 0.10
#define MEDIAN_ERROR_PER_QUARTILE_RANGE 0.93 /* for normal data: 1.253 / 1.349 */

const char *clg_change_name(ClgChange change)
{
    static const char *const names[] = {"faster", "slower", "noise", "unknown", "gone", "new"};
    return names[change];
}

typedef struct {
    double value;
    double error;
} Estimate;

static Estimate median_of(const ClgGroup *group)
{
    double range = (double)(group->p75_ns - group->p25_ns);
    return (Estimate){(double)group->median_ns, MEDIAN_ERROR_PER_QUARTILE_RANGE * range /
                                                    sqrt(clg_group_count_measured(group))};
}

static Estimate mean_of(const ClgGroup *group)
{
    return (Estimate){group->mean_ns, group->deviation_ns / sqrt(clg_group_count_measured(group))};
}

static ClgChange judge_estimates(Estimate before, Estimate after)
{
    double noise = fmax(STANDARD_ERRORS * hypot(before.error, after.error),
                        fmax(SMALLEST_SHARE * fmin(before.value, after.value), SMALLEST_CHANGE_NS));
    if (fabs(after.value - before.value) <= noise)
        return CLG_CHANGE_NOISE;
    return after.value < before.value ? CLG_CHANGE_FASTER : CLG_CHANGE_SLOWER;
}

/* The median withstands outliers; the mean notices when only some of the members changed. */
ClgChange clg_judge_change(const ClgGroup *before, const ClgGroup *after)
{
    if (before == NULL || after == NULL)
        return before == NULL ? CLG_CHANGE_NEW : CLG_CHANGE_GONE;
    if (MIN(clg_group_count_measured(before), clg_group_count_measured(after)) < FEWEST_SAMPLES)
        return CLG_CHANGE_UNKNOWN;
    ClgChange change = judge_estimates(mean_of(before), mean_of(after));
    if (change != CLG_CHANGE_NOISE)
        return change;
    return judge_estimates(median_of(before), median_of(after));
}
