#include "cli/report/relevance.h"

#include "libtrace/analysis/base/thresholds.h"
#include "libtrace/summary/host-words.h"
#include "libtrace/summary/parts.h"

static bool is_large(const ClgSummary *summary, ClgTime ns)
{
    return ns >
           MAX(clg_working_time(summary->analysis->part_ns) / CLG_LARGE_PART, CLG_LEAST_SAVING);
}

static bool is_unexplained(const ClgSummary *summary, unsigned parts)
{
    return (clg_find_unexplained_parts(summary->analysis) & parts) != 0;
}

bool clg_kernels_matter(const ClgSummary *summary)
{
    return !summary->analysis->trust.from_host_calls;
}

bool clg_transfers_matter(const ClgSummary *summary)
{
    return is_unexplained(summary, CLG_PART_BIT(TRANSFERS));
}

/* Only slow steps say more than the totals do. */
bool clg_steps_matter(const ClgSummary *summary)
{
    const ClgLoops *loops = clg_summary_loops(summary);
    if (loops->main == CLG_NONE)
        return false;
    const ClgLoop *main = &loops->loops[loops->main];
    ClgTime slowest_ns = clg_span_length(main->slowest_span);
    return clg_slow_steps_matter(main) && slowest_ns > main->median_ns + 10 * CLG_LEAST_SAVING;
}

bool clg_largest_gap_matters(const ClgSummary *summary)
{
    const ClgGap *gap = clg_find_largest_gap(summary->analysis, (ClgSpan){0, CLG_MAX_TIME});
    return gap != NULL && is_large(summary, gap->end_ns - gap->begin_ns) &&
           is_unexplained(summary, CLG_PART_BIT(LATENCY));
}

bool clg_host_work_matters(const ClgSummary *summary)
{
    return is_unexplained(summary, CLG_PART_BIT(HOST_WORK));
}

/* The program gave its commands a chance to overlap, or should have. */
bool clg_overlap_matters(const ClgSummary *summary)
{
    const ClgAnalysis *analysis = summary->analysis;
    uint32_t n_streams = 0;
    for (ClgIndex i = 0; i < summary->model->n_queues; i++) {
        if (is_large(summary, analysis->queues[i].busy_ns))
            n_streams += 1U + summary->model->queues[i].out_of_order;
    }
    return summary->imbalance.n_callers == 1 &&
           (n_streams > 1 || clg_summary_saving(summary, "serialized-by-queue") > 0 ||
            clg_summary_saving(summary, "serialized-by-runtime") > 0);
}

bool clg_workers_matter(const ClgSummary *summary)
{
    return summary->imbalance.n_callers == 1 && is_large(summary, summary->workers.cpu_ns);
}

/* A blocking transfer looks slow if it is billed for the kernels before it. */
bool clg_waits_matter(const ClgSummary *summary)
{
    const ClgStatistics *sites = clg_summary_sites(summary);
    for (const ClgGroup *group = sites->groups; group < sites->groups + sites->n_groups; group++) {
        if (group->blocked.own_transfer_ns > 0 &&
            group->blocked.earlier_work_ns > clg_running_time(summary->analysis) / 2)
            return true;
    }
    return summary->analysis->trust.from_host_calls;
}

bool clg_calls_matter(const ClgSummary *summary)
{
    return is_unexplained(summary, CLG_PART_BIT(HOST_WORK) | CLG_PART_BIT(LATENCY));
}
