/* The summary as rows, which the named queries read. */
#include "libtrace/store/store-private.h"

typedef struct {
    const char *subject;
    const ClgGroup *groups;
} GroupSource;

static void put_group(ClgInsertion *row, ClgIndex index, const void *data)
{
    const GroupSource *source = data;
    const ClgGroup *group = &source->groups[index];
    clg_insertion_put_text(row, source->subject);
    clg_insertion_put_id(row, group->example);
    clg_insertion_put(row, group->count);
    clg_insertion_put(row, group->n_timed);
    clg_insertion_put(row, (int64_t)group->bytes);
    clg_insertion_put(row, group->bytes_per_s > 0 ? group->bytes_per_s : CLG_NO_TIME);
    const ClgTime times[] = {
        group->total_ns,
        group->min_ns,
        group->median_ns,
        group->p95_ns,
        group->max_ns,
        group->blocked.earlier_work_ns,
        group->blocked.own_transfer_ns,
        group->blocked.wake_up_ns,
    };
    for (size_t i = 0; i < G_N_ELEMENTS(times); i++)
        clg_insertion_put(row, group->n_timed > 0 ? times[i] : CLG_NO_TIME);
}

static void put_run(ClgInsertion *row, G_GNUC_UNUSED ClgIndex index, const void *data)
{
    const ClgSummary *summary = data;
    clg_insertion_put_text(row, summary->verdict.text);
    clg_insertion_put_text(row, summary->validity.flaw);
    clg_insertion_put(row, summary->idleness.idle_ns);
    clg_insertion_put(row, summary->idleness.span_ns);
}

void clg_write_summary(ClgStoreWriter *writer, const ClgSummary *summary)
{
    static const char *const subjects[CLG_N_GROUPINGS] = {
        [CLG_GROUP_KERNELS] = "kernels",
        [CLG_GROUP_TRANSFERS] = "transfers",
        [CLG_GROUP_CALL_SITES] = "calls",
    };
    clg_store_writer_insert(writer, "summary", "verdict, flaw, idle_ns, span_ns", 1, put_run,
                            summary);
    for (ClgGrouping grouping = 0; grouping < CLG_N_GROUPINGS; grouping++) {
        const ClgStatistics *statistics = clg_summary_statistics(summary, grouping);
        clg_store_writer_insert(
            writer, "groups",
            "subject, example_id, count, timed, bytes, bytes_per_s, total_ns, min_ns, "
            "median_ns, p95_ns, max_ns, earlier_work_ns, own_transfer_ns, wake_up_ns",
            statistics->n_groups, put_group,
            &(GroupSource){subjects[grouping], statistics->groups});
    }
}
