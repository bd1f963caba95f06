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

/* Among many values it is one that likely lies just beyond the rank, seen from the nearer end, so
 * that most of them drop out at once.
 * NOLINTNEXTLINE(misc-no-recursion): the sample is too small for another */
static ClgTime choose_pivot(const ClgTime *values, int64_t low, int64_t high, int64_t rank)
{
    enum { MANY = 32 * CLG_SAMPLE_SIZE, MARGIN = CLG_SAMPLE_SIZE / 20 };
    ClgTime sample[CLG_SAMPLE_SIZE];
    int64_t count = high - low < MANY ? 1 : CLG_SAMPLE_SIZE;
    for (int64_t i = 0; i < count; i++)
        sample[i] = values[g_random_int_range((gint32)low, (gint32)high + 1)];
    int64_t place = (rank - low) * (count - 1) / (high - low);
    place += rank - low < high - rank ? MARGIN : -MARGIN;
    return clg_select_rank(sample, 0, count - 1, CLAMP(place, 0, count - 1));
}

/* NOLINTNEXTLINE(misc-no-recursion) */
ClgTime clg_select_rank(ClgTime *values, int64_t low, int64_t high, int64_t rank)
{
    while (low < high && low <= rank) {
        ClgTime pivot = choose_pivot(values, low, high, rank);
        int64_t equal = partition(values, low, high, pivot);
        if (rank < equal)
            high = equal - 1;
        else
            low = equal > low ? equal : partition(values, low, high, pivot + 1);
    }
    return values[rank];
}
