/* The statistics behind the named queries. They are those of the report, so that both agree. */
#include "libtrace/store/store-private.h"

typedef struct {
    const char *subject;
    const ClgGroup *groups;
    const ClgBlockedSplit *blocked; /* for each group, or NULL */
} GroupSource;

static void put_group(ClgRow *row, ClgIndex index, const void *data)
{
    static const ClgBlockedSplit unknown = {CLG_NO_TIME, CLG_NO_TIME, CLG_NO_TIME};
    const GroupSource *source = data;
    const ClgGroup *group = &source->groups[index];
    const ClgBlockedSplit *split = source->blocked != NULL ? &source->blocked[index] : &unknown;
    clg_row_put_text(row, source->subject);
    clg_row_put_id(row, group->example);
    clg_row_put(row, group->count);
    clg_row_put(row, group->n_timed);
    clg_row_put(row, (int64_t)group->bytes);
    clg_row_put(row, (int64_t)group->timed_bytes);
    const ClgTime times[] = {
        group->total_ns, group->min_ns,          group->median_ns,       group->p95_ns,
        group->max_ns,   split->earlier_work_ns, split->own_transfer_ns, split->wake_up_ns,
    };
    for (size_t i = 0; i < G_N_ELEMENTS(times); i++)
        clg_row_put(row, group->n_timed > 0 ? times[i] : CLG_NO_TIME);
}

static ClgBlockedSplit *sum_blocked_time(const ClgAnalysis *analysis, const ClgStatistics *sites)
{
    ClgBlockedSplit *sums = g_new0(ClgBlockedSplit, sites->n_groups);
    for (ClgIndex site = 0; site < analysis->model->n_sites; site++) {
        ClgBlockedSplit *sum = &sums[sites->group_of[site]];
        sum->earlier_work_ns += analysis->blocked[site].earlier_work_ns;
        sum->own_transfer_ns += analysis->blocked[site].own_transfer_ns;
        sum->wake_up_ns += analysis->blocked[site].wake_up_ns;
    }
    return sums;
}

void clg_write_statistics(ClgWriter *writer, const ClgAnalysis *analysis, ClgGrouping grouping,
                          const ClgStatistics *statistics)
{
    static const char *const subjects[] = {
        [CLG_GROUP_KERNELS] = "kernels",
        [CLG_GROUP_TRANSFERS] = "transfers",
        [CLG_GROUP_CALL_SITES] = "calls",
    };
    g_autofree ClgBlockedSplit *blocked =
        grouping == CLG_GROUP_CALL_SITES ? sum_blocked_time(analysis, statistics) : NULL;
    clg_writer_insert(writer, "groups",
                      "subject, example_id, count, timed, bytes, timed_bytes, total_ns, min_ns, "
                      "median_ns, p95_ns, max_ns, earlier_work_ns, own_transfer_ns, wake_up_ns",
                      statistics->n_groups, put_group,
                      &(GroupSource){subjects[grouping], statistics->groups, blocked});
}
