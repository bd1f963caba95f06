#include "libtrace/analysis/base/sample.h"

#include "libtrace/analysis/base/support.h"

#include <stdlib.h>

static int compare_values(const void *a, const void *b)
{
    return clg_time_compare(*(const ClgTime *)a, *(const ClgTime *)b);
}

ClgTime clg_sample_median(ClgSample *sample, ClgTime fallback)
{
    size_t count = MIN(sample->n_seen, CLG_SAMPLE_SIZE);
    if (count == 0)
        return fallback;
    qsort(sample->values, count, sizeof(ClgTime), compare_values);
    return sample->values[(count - 1) / 2];
}
