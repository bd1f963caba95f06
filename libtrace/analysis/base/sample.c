#include "libtrace/analysis/base/sample.h"

#include "libtrace/analysis/base/support.h"

ClgTime clg_sample_median(ClgSample *sample, ClgTime fallback)
{
    int64_t count = MIN(sample->n_seen, CLG_SAMPLE_SIZE);
    if (count == 0)
        return fallback;
    return clg_select_rank(sample->values, 0, count - 1, (count - 1) / 2);
}

/* Moves the values under `limit` to the front, and returns where the others begin. It has no branch
 * that depends on the values, as half of those would be mispredicted. */
static int64_t partition(ClgTime *values, int64_t low, int64_t high, ClgTime limit)
{
    for (int64_t i = low; i <= high; i++) {
        ClgTime value = values[i];
        values[i] = values[low];
        values[low] = value;
        low += value < limit;
    }
    return low;
}

ClgTime clg_select_rank(ClgTime *values, int64_t low, int64_t high, int64_t rank)
{
    while (low < high && low <= rank) {
        ClgTime pivot = values[g_random_int_range((gint32)low, (gint32)high + 1)];
        int64_t equal = partition(values, low, high, pivot);
        if (rank < equal)
            high = equal - 1;
        else
            low = equal > low ? equal : partition(values, low, high, pivot + 1);
    }
    return values[rank];
}
