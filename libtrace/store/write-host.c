/* What the summary says of the program's own code, as rows. */
#include "libtrace/store/store-private.h"

enum { RANGE_CLASS_RATIO = 4 }; /* see tables.sql */

#define PUT_ALL(row, ...)                                                                          \
    put_all(row, (const int64_t[]){__VA_ARGS__}, sizeof(int64_t[]){__VA_ARGS__} / sizeof(int64_t))

static void put_all(ClgInsertion *row, const int64_t *values, size_t count)
{
    for (size_t i = 0; i < count; i++)
        clg_insertion_put(row, values[i]);
}

static void put_doing(ClgInsertion *row, ClgIndex index, G_GNUC_UNUSED const void *data)
{
    clg_insertion_put_text(row, clg_doing_name(index));
}

static void put_idle_code(ClgInsertion *row, ClgIndex index, const void *data)
{
    const ClgIdleCode *code = (const ClgIdleCode *)data + index;
    clg_insertion_put_text(row, clg_doing_name(code->doing));
    clg_insertion_put_text(row, clg_part_name(code->part));
    clg_insertion_put_text(row, code->callee);
    PUT_ALL(row, clg_id_of(code->frame), clg_id_of(code->stack), clg_id_of(code->site_before),
            clg_id_of(code->site_after), clg_id_of(code->thread), code->is_pacing, code->idle_ns);
}

static void put_function(ClgInsertion *row, ClgIndex index, const void *data)
{
    const ClgFunctionNode *node = (const ClgFunctionNode *)data + index;
    PUT_ALL(row, clg_id_of(node->parent), node->depth, clg_id_of(node->frame), node->wall_ns,
            node->device_ns, node->idle_ns);
}

/* Queues and loops, in the order in which stored_spans has their gaps and steps. */
typedef struct {
    const ClgActivity *queues;
    const ClgLoops *loops;
    int64_t *n_spans; /* of those so far */
} SpanOwners;

static void put_queue_gaps(ClgInsertion *row, ClgIndex index, const void *data)
{
    const SpanOwners *owners = data;
    PUT_ALL(row, *owners->n_spans, owners->queues[index].n_gaps);
    *owners->n_spans += owners->queues[index].n_gaps;
}

static void put_loop(ClgInsertion *row, ClgIndex index, const void *data)
{
    const SpanOwners *owners = data;
    const ClgLoop *loop = &owners->loops->loops[index];
    PUT_ALL(row, clg_id_of(loop->thread), clg_id_of(loop->parent), clg_id_of(loop->frame),
            loop->n_steps, loop->n_warm_up, loop->n_slow, loop->total_ns, loop->median_ns,
            loop->p95_ns, index == owners->loops->main, *owners->n_spans);
    *owners->n_spans += loop->n_steps;
}

typedef struct {
    const ClgModel *model;
    ClgIndex *first_call; /* of the last range */
} RangeSource;

static void put_range_calls(ClgInsertion *row, ClgIndex index, const void *data)
{
    const RangeSource *source = data;
    const ClgNamedRange *range = &source->model->ranges[index];
    ClgIndex past;
    clg_find_calls_in_range(source->model, index, source->first_call, &past);
    ClgIndex first = *source->first_call;
    int64_t most_calls = RANGE_CLASS_RATIO;
    while (first + most_calls < past)
        most_calls *= RANGE_CLASS_RATIO;
    PUT_ALL(row, clg_id_of(range->thread), most_calls, clg_id_of(first), past);
}

static void put_range_group(ClgInsertion *row, ClgIndex index, const void *data)
{
    const ClgRangeGroup *group = (const ClgRangeGroup *)data + index;
    PUT_ALL(row, clg_id_of(group->example), group->count, group->n_commands, group->total_ns,
            group->median_ns, group->max_ns, group->device_ns);
}

void clg_write_host(ClgStoreWriter *writer, const ClgSummary *summary)
{
    const ClgCallTree *tree = clg_summary_call_tree(summary);
    const ClgLoops *loops = clg_summary_loops(summary);
    const ClgRangeFigures *ranges = clg_summary_ranges(summary);
    clg_store_writer_insert(writer, "doings", "name", CLG_N_DOINGS, put_doing, NULL);
    clg_store_writer_insert(writer, "idle_code",
                            "state, part, callee, frame_id, stack_id, site_before_id, "
                            "site_after_id, thread_id, paces, idle_ns",
                            summary->analysis->n_idle_code, put_idle_code,
                            summary->analysis->idle_code);
    clg_store_writer_insert(writer, "functions",
                            "parent_id, depth, frame_id, wall_ns, device_ns, idle_ns",
                            tree->n_nodes, put_function, tree->nodes);
    SpanOwners owners = {summary->analysis->queues, loops, &(int64_t){0}};
    clg_store_writer_insert(writer, "queue_gaps", "skipped, count", summary->model->n_queues,
                            put_queue_gaps, &owners);
    clg_store_writer_insert(writer, "loops",
                            "thread_id, parent_id, frame_id, steps, warm_up_steps, slow_steps, "
                            "total_ns, median_ns, p95_ns, is_main, skipped",
                            loops->n_loops, put_loop, &owners);
    clg_store_writer_insert(
        writer, "range_calls", "thread_id, most_calls, first_call_id, last_call_id",
        summary->model->n_ranges, put_range_calls, &(RangeSource){summary->model, &(ClgIndex){0}});
    clg_store_writer_execute(writer, "INSERT INTO stored_range_classes SELECT DISTINCT thread_id, "
                                     "most_calls FROM stored_range_calls");
    clg_store_writer_insert(writer, "range_groups",
                            "range_id, count, commands, total_ns, median_ns, max_ns, device_ns",
                            ranges->n_groups, put_range_group, ranges->groups);
}
