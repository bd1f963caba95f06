#include "libtrace/analysis/findings/burst.h"

#include "libtrace/analysis/base/support.h"
#include "libtrace/model/window.h"

/* Bursts are looked for only in a run of this length. A shorter burst would not be noticed. */
#define LONG_RUN (3 * CLG_SECOND)
#define SHORTEST_BURST (250 * CLG_MILLISECOND)

enum { PERIODS_IN_BURST = 5, MOST_PERIODS = 1 << 18 };

ClgLossCurve clg_loss_curve_new(const ClgAnalysis *analysis)
{
    if (clg_working_time(analysis->part_ns) < LONG_RUN)
        return (ClgLossCurve){0};
    ClgTime end_ns = analysis->model->end_ns;
    ClgTime period_ns = MAX(SHORTEST_BURST / PERIODS_IN_BURST, end_ns / MOST_PERIODS);
    uint32_t count = (uint32_t)(end_ns / period_ns) + 1;
    return (ClgLossCurve){g_new0(ClgTime, count), count, period_ns};
}

void clg_loss_curve_clear(ClgLossCurve *curve)
{
    g_free(curve->loss_ns);
}

ClgSpan clg_find_burst(const ClgAnalysis *analysis, const ClgLossCurve *curve, int factor)
{
    ClgTime price = curve->period_ns / 100 * CLG_PERCENT_OF_BURST * factor;
    ClgSpan burst = {0, 0};
    ClgTime gain = 0;
    ClgTime best = 0;
    for (uint32_t i = 0, first = 0; i < curve->n_periods; i++) {
        gain += MIN(curve->loss_ns[i], curve->period_ns) - price;
        if (gain <= 0) {
            gain = 0;
            first = i + 1;
        } else if (gain > best && i + 1 - first >= PERIODS_IN_BURST && curve->loss_ns[i] > price) {
            best = gain;
            burst = (ClgSpan){first * curve->period_ns, (i + 1) * curve->period_ns};
        }
    }
    bool is_the_run =
        clg_span_length(burst) > clg_working_time(analysis->part_ns) / CLG_BURSTS_IN_RUN;
    return is_the_run ? (ClgSpan){0, 0} : burst;
}

void clg_finding_set_burst(const ClgModel *model, ClgFinding *finding, ClgSpan burst)
{
    uint32_t first = 0;
    while (first < finding->count &&
           model->calls[finding->instances[first]].begin_ns < burst.begin_ns)
        first++;
    uint32_t past = first;
    while (past < finding->count && model->calls[finding->instances[past]].begin_ns < burst.end_ns)
        past++;
    if (past - first >= CLG_SHORTEST_LOOP && past - first >= finding->count - finding->count / 4) {
        finding->burst[0] = finding->instances[first];
        finding->burst[1] = finding->instances[past - 1];
    }
}

ClgSpan clg_burst_of(const ClgModel *model, const ClgFinding *finding)
{
    if (finding->burst[0] == CLG_NONE)
        return (ClgSpan){CLG_NO_TIME, CLG_NO_TIME};
    return (ClgSpan){clg_trace_time(model, model->calls[finding->burst[0]].begin_ns),
                     clg_trace_time(model, clg_call_end(model, finding->burst[1]))};
}

void clg_finding_tell_of_burst(const ClgModel *model, ClgFinding *finding)
{
    if (finding->burst[0] == CLG_NONE)
        return;
    ClgSpan burst = clg_burst_of(model, finding);
    int64_t from = burst.begin_ns / (CLG_SECOND / 10);
    int64_t to = burst.end_ns / (CLG_SECOND / 10) + 1;
    g_autofree char *message = finding->message;
    finding->message =
        g_strdup_printf("%s It comes in a burst, which `--from %" G_GINT64_FORMAT
                        ".%ds --to %" G_GINT64_FORMAT ".%ds` shows alone.",
                        message, from / 10, (int)(from % 10), to / 10, (int)(to % 10));
}
