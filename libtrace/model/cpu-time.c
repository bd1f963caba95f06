#include "libtrace/model/cpu-time.h"

#include "libtrace/model/span.h"

#include <math.h>

const ClgCpuSample *clg_cpu_samples_of(const ClgModel *model, ClgIndex thread, uint32_t *count)
{
    uint32_t first = CLG_MODEL_COUNT_BELOW(model, cpu_samples, thread, thread);
    *count = CLG_MODEL_COUNT_BELOW(model, cpu_samples, thread, thread + 1) - first;
    return *count > 0 ? &model->cpu_samples[first] : NULL;
}

static int64_t interpolate(int64_t before, int64_t after, double progress)
{
    if (before == CLG_NO_TIME || after == CLG_NO_TIME)
        return CLG_NO_TIME;
    return before + llround(progress * (double)(after - before));
}

ClgCpuSample clg_cpu_sample_at(const ClgCpuSample *samples, uint32_t count, ClgTime at_ns)
{
    uint32_t last = 0;
    for (uint32_t left = count; left > 1; left -= left / 2)
        last += samples[last + left / 2].at_ns <= at_ns ? left / 2 : 0;
    ClgCpuSample sample = samples[last];
    if (at_ns < sample.at_ns) {
        /* What the thread had used by its first sample is taken to have come just before that. */
        sample.cpu_ns = MAX(0, sample.cpu_ns - (sample.at_ns - at_ns));
    } else if (last + 1 < count && sample.at_ns < at_ns) {
        const ClgCpuSample *next = &samples[last + 1];
        double progress = (double)(at_ns - sample.at_ns) / (double)(next->at_ns - sample.at_ns);
        sample.cpu_ns = interpolate(sample.cpu_ns, next->cpu_ns, progress);
        sample.runnable_ns = interpolate(sample.runnable_ns, next->runnable_ns, progress);
    }
    sample.at_ns = at_ns;
    return sample;
}

ClgTime clg_cpu_time(const ClgModel *model, ClgIndex thread, ClgSpan span)
{
    uint32_t count = 0;
    const ClgCpuSample *samples = clg_cpu_samples_of(model, thread, &count);
    if (count == 0)
        return CLG_NO_TIME;
    ClgTime used = clg_cpu_sample_at(samples, count, span.end_ns).cpu_ns -
                   clg_cpu_sample_at(samples, count, span.begin_ns).cpu_ns;
    return CLAMP(used, 0, MAX(0, clg_span_length(span)));
}

double clg_cpu_share(const ClgModel *model, ClgIndex thread, ClgSpan span)
{
    ClgTime used = clg_cpu_time(model, thread, span);
    if (used == CLG_NO_TIME || clg_span_length(span) <= 0)
        return -1;
    return (double)used / (double)clg_span_length(span);
}
