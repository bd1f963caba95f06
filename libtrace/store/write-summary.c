/* The summary as rows, which the named queries read. */
#include "libtrace/model/result-names.h"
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
    clg_insertion_put(row, group->n_estimated);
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
    clg_insertion_put(row, (int64_t)clg_summary_memory(summary)->peak_bytes);
    clg_insertion_put(row, summary->estimates.count);
}

static void put_failure(ClgInsertion *row, ClgIndex index, const void *data)
{
    const ClgFailure *failure = &((const ClgFailure *)data)[index];
    clg_insertion_put_id(row, failure->call);
    clg_insertion_put(row, failure->result);
    clg_insertion_put_text(row, clg_result_name(failure->result));
    clg_insertion_put(row, failure->count);
    clg_insertion_put(row, failure->of_command);
    clg_insertion_put(row, failure->is_probe);
    clg_insertion_put_text(row, failure->name);
    clg_insertion_put_text(row, failure->build_log);
}

static void put_memory_step(ClgInsertion *row, ClgIndex index, const void *data)
{
    const ClgMemoryStep *step = &((const ClgMemoryStep *)data)[index];
    clg_insertion_put_id(row, step->context);
    clg_insertion_put(row, step->at_ns);
    clg_insertion_put(row, (int64_t)step->bytes);
}

static void put_buffer(ClgInsertion *row, ClgIndex index, const void *data)
{
    const ClgBufferTraffic *buffer = &((const ClgBufferTraffic *)data)[index];
    clg_insertion_put_id(row, buffer->call);
    clg_insertion_put(row, buffer->count);
    clg_insertion_put(row, (int64_t)buffer->size);
    clg_insertion_put(row, (int64_t)buffer->up_bytes);
    clg_insertion_put(row, (int64_t)buffer->down_bytes);
    clg_insertion_put(row, (int64_t)buffer->mapped_bytes);
}

void clg_write_summary(ClgStoreWriter *writer, const ClgSummary *summary)
{
    static const char *const subjects[CLG_N_GROUPINGS] = {
        [CLG_GROUP_KERNELS] = "kernels",
        [CLG_GROUP_TRANSFERS] = "transfers",
        [CLG_GROUP_CALL_SITES] = "calls",
        [CLG_GROUP_KERNEL_NAMES] = "kernel-names",
    };
    clg_store_writer_insert(writer, "summary",
                            "verdict, flaw, idle_ns, span_ns, peak_bytes, not_sampled", 1, put_run,
                            summary);
    clg_store_writer_insert(
        writer, "failures",
        "call_id, result, result_name, count, of_command, is_probe, name, build_log",
        summary->failures.n_groups, put_failure, summary->failures.groups);
    const ClgMemoryFigures *memory = clg_summary_memory(summary);
    clg_store_writer_insert(writer, "memory_use", "context_id, at_ns, bytes", memory->n_steps,
                            put_memory_step, memory->steps);
    clg_store_writer_insert(writer, "buffers",
                            "call_id, count, bytes, up_bytes, down_bytes, mapped_bytes",
                            memory->n_buffers, put_buffer, memory->buffers);
    for (ClgGrouping grouping = 0; grouping < CLG_N_GROUPINGS; grouping++) {
        const ClgStatistics *statistics = clg_summary_statistics(summary, grouping);
        clg_store_writer_insert(
            writer, "groups",
            "subject, example_id, count, timed, estimated, bytes, bytes_per_s, total_ns, min_ns, "
            "median_ns, p95_ns, max_ns, earlier_work_ns, own_transfer_ns, wake_up_ns",
            statistics->n_groups, put_group,
            &(GroupSource){subjects[grouping], statistics->groups});
    }
}
