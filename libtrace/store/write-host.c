/* What the summary says of the program's own code, as rows. */
#include "libtrace/store/store-private.h"

enum { RANGE_CLASS_RATIO = 4, STEPS_IN_ROW = 16 }; /* see tables.sql */

void clg_write_steps(ClgStoreWriter *writer, uint32_t root_page, const ClgLoops *loops)
{
    if (writer->error != NULL)
        return;
    int64_t row[2 + 2 * STEPS_IN_ROW] = {0};
    ClgTreeWriter *tree =
        clg_tree_writer_new((ClgTree){writer->descriptor, root_page, true, G_N_ELEMENTS(row)});
    for (const ClgLoop *loop = loops->loops; loop < loops->loops + loops->n_loops; loop++) {
        for (ClgIndex first = 0; first < loop->n_steps; first += STEPS_IN_ROW) {
            const ClgSpan *steps = &loop->steps[first];
            row[0]++;
            row[1] = steps->begin_ns;
            for (size_t i = 0; i < STEPS_IN_ROW; i++) {
                bool exists = first + i < loop->n_steps;
                row[2 + 2 * i] = exists ? steps[i].begin_ns - steps->begin_ns : CLG_TREE_NULL;
                row[3 + 2 * i] = exists ? clg_span_length(steps[i]) : CLG_TREE_NULL;
            }
            clg_tree_writer_add(tree, row);
        }
    }
    clg_store_writer_finish_tree(writer, tree);
}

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

typedef struct {
    const ClgLoops *loops;
    int64_t *n_rows; /* of the steps of the loops so far */
} LoopSource;

static void put_loop(ClgInsertion *row, ClgIndex index, const void *data)
{
    const LoopSource *source = data;
    const ClgLoop *loop = &source->loops->loops[index];
    PUT_ALL(row, clg_id_of(loop->thread), clg_id_of(loop->parent), clg_id_of(loop->frame),
            loop->n_steps, loop->n_warm_up, loop->n_slow, loop->total_ns, loop->median_ns,
            loop->p95_ns, index == source->loops->main, *source->n_rows + 1);
    *source->n_rows += (loop->n_steps + STEPS_IN_ROW - 1) / STEPS_IN_ROW;
}

static void put_range_calls(ClgInsertion *row, ClgIndex index, const void *data)
{
    const ClgModel *model = data;
    const ClgNamedRange *range = &model->ranges[index];
    ClgIndex first = clg_first_call_from(model, range->begin_ns);
    ClgIndex past = clg_first_call_from(model, range->end_ns);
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
    clg_store_writer_insert(writer, "loops",
                            "thread_id, parent_id, frame_id, steps, warm_up_steps, slow_steps, "
                            "total_ns, median_ns, p95_ns, is_main, first_row",
                            loops->n_loops, put_loop, &(LoopSource){loops, &(int64_t){0}});
    clg_store_writer_insert(writer, "range_calls",
                            "thread_id, most_calls, first_call_id, last_call_id",
                            summary->model->n_ranges, put_range_calls, summary->model);
    clg_store_writer_execute(writer, "INSERT INTO stored_range_classes SELECT DISTINCT thread_id, "
                                     "most_calls FROM stored_range_calls");
    clg_store_writer_insert(writer, "range_groups",
                            "range_id, count, commands, total_ns, median_ns, max_ns, device_ns",
                            ranges->n_groups, put_range_group, ranges->groups);
}
