/* How a rule says what it could not see. */
#include "libtrace/analysis/findings/collector-private.h"
#include "libtrace/model/describe.h"

void clg_collector_cannot_see(ClgCollector *collector, double share, const char *format, ...)
{
    ClgCoverage *coverage = collector->coverage;
    if (share <= coverage->unseen_share)
        return;
    coverage->unseen_share = MIN(share, 1);
    g_free(coverage->reason);
    va_list arguments;
    va_start(arguments, format);
    coverage->reason = g_strdup_vprintf(format, arguments);
    va_end(arguments);
}

void clg_collector_miss(ClgCollector *collector, uint32_t n_unseen, uint32_t n_all,
                        const char *lack, const char *noun)
{
    if (n_unseen == 0)
        return;
    g_autofree char *unseen = clg_describe_count(n_unseen);
    g_autofree char *all = clg_describe_count(n_all);
    clg_collector_cannot_see(collector, (double)n_unseen / n_all, "%s for %s of its %s %s%s", lack,
                             unseen, all, noun, n_all == 1 ? "" : "s");
}

void clg_collector_require_times(ClgCollector *collector)
{
    collector->needs_times = true;
    clg_collector_miss(collector, collector->scene->n_untimed, collector->scene->model->n_commands,
                       "the trace has no times", "command");
}

void clg_collector_require_format_2(ClgCollector *collector)
{
    const ClgModel *model = collector->scene->model;
    if (model->n_shapes > 0 && model->shapes[0].reach == CLG_REACH_UNRECORDED)
        clg_collector_cannot_see(collector, 1, "the trace is too old to show that");
}
