/* The summary, field by field as in its headers, with all that it computes on first use. */
#include "libtrace/digest/archive.h"
#include "libtrace/model/own-code.h"

static void archive_spread(ClgArchive *archive, ClgSpread *spread)
{
    INDEX(spread->least, processes);
    INDEX(spread->most, processes);
    NUMBER(spread->least_ns);
    NUMBER(spread->mean_ns);
    NUMBER(spread->most_ns);
}

static void archive_counts(ClgArchive *archive, uint32_t **counts, uint32_t length)
{
    EACH (count, *counts, length)
        NUMBER(*count);
}

static void archive_processes(ClgArchive *archive, ClgSummary *summary)
{
    const ClgModel *model = summary->model;
    NUMBER(summary->estimates.count);
    archive_counts(archive, &summary->estimates.by_queue, model->n_queues);
    archive_counts(archive, &summary->estimates.by_device, model->n_devices);
    archive_counts(archive, &summary->estimates.by_process, model->n_processes);
    NUMBER(summary->idleness.n_devices);
    NUMBER(summary->idleness.span_ns);
    NUMBER(summary->idleness.idle_ns);
    NUMBER(summary->idleness.not_flushed_ns);
    NUMBER(summary->idleness.overlapped_ns);
    NUMBER(summary->idleness.longest_submit_delay_ns);
    archive_counts(archive, &summary->calls_by_thread, model->n_threads);
    archive_counts(archive, &summary->commands_by_shape, model->n_shapes);
    EACH (command, summary->first_command_by_site, model->n_sites)
        INDEX_OR_NONE(*command, commands);
    EACH (process, summary->processes, model->n_processes) {
        NUMBER(process->n_calls);
        INDEX(process->last_call, calls);
        NUMBER(process->wall_ns);
        NUMBER(process->device_work_ns);
    }
    NUMBER(summary->imbalance.n_callers);
    archive_spread(archive, &summary->imbalance.wall);
    archive_spread(archive, &summary->imbalance.device_work);
    NUMBER(summary->callers.cpu_ns);
    NUMBER(summary->callers.beside_device_ns);
    NUMBER(summary->workers.cpu_ns);
    NUMBER(summary->workers.beside_device_ns);
}

static void archive_failures(ClgArchive *archive, ClgFailures *failures)
{
    NUMBER(failures->n_groups);
    EACH (failure, failures->groups, failures->n_groups) {
        INDEX(failure->call, calls);
        NUMBER(failure->result);
        NUMBER(failure->count);
        FLAG(failure->of_command);
        FLAG(failure->is_probe);
        TEXT_OR_NULL(failure->name);
        TEXT_OR_NULL(failure->build_log);
    }
    BELOW(failures->n_probes, failures->n_groups + 1);
    REQUIRE(NUMBER(failures->count) == 0 || failures->n_groups > 0);
}

static void archive_words(ClgArchive *archive, ClgSummary *summary)
{
    ClgValidity *validity = &summary->validity;
    NUMBER(validity->exit_status);
    TEXT_OR_NULL(validity->flaw);
    TEXT_OR_NULL(validity->headline);
    FLAG(validity->is_cut_short);
    NUMBER(validity->n_failures);
    for (ClgNeed need = 0; need < CLG_N_NEEDS; need++)
        TEXT_OR_NULL(validity->unseen.reasons[need]);
    TEXT_OR_NULL(validity->unseen.calls);
    for (ClgPart part = 0; part < CLG_N_PARTS; part++)
        TEXT_OR_NULL(summary->part_details[part]);
    TEXT(summary->verdict.headline);
    TEXT(summary->verdict.text);
    TEXT_OR_NULL(summary->answers[0]);
    TEXT_OR_NULL(summary->answers[1]);
}

static void archive_group(ClgArchive *archive, ClgGroup *group)
{
    NUMBER(group->count);
    NUMBER(group->n_timed);
    NUMBER(group->n_estimated);
    NUMBER(group->total_ns);
    NUMBER(group->min_ns);
    NUMBER(group->p25_ns);
    NUMBER(group->median_ns);
    NUMBER(group->p75_ns);
    NUMBER(group->p95_ns);
    NUMBER(group->max_ns);
    NUMBER(group->mean_ns);
    NUMBER(group->deviation_ns);
    NUMBER(group->submit_delay_ns);
    NUMBER(group->bytes);
    NUMBER(group->timed_bytes);
    NUMBER(group->bytes_per_s);
    NUMBER(group->critical_ns);
    clg_archive_split(archive, &group->blocked);
}

static void archive_statistics(ClgArchive *archive, ClgStatistics *statistics, uint32_t n_classes)
{
    NUMBER(statistics->n_groups);
    EACH (group, statistics->groups, statistics->n_groups) {
        BELOW(group->example, n_classes);
        archive_group(archive, group);
    }
    EACH (group, statistics->group_of, n_classes)
        BELOW_OR_NONE(*group, statistics->n_groups);
}

static void archive_memory(ClgArchive *archive, ClgMemoryFigures *memory)
{
    NUMBER(memory->n_steps);
    COLUMN(memory->steps, memory->n_steps,
           BOUND(ClgMemoryStep, context, archive->model->n_contexts), FREE(ClgMemoryStep, at_ns),
           FREE(ClgMemoryStep, bytes));
    NUMBER(memory->peak_bytes);
    INDEX_OR_NONE(memory->peak_call, calls);
    NUMBER(memory->n_buffers);
    EACH (buffer, memory->buffers, memory->n_buffers) {
        INDEX_OR_NONE(buffer->call, calls);
        NUMBER(buffer->count);
        NUMBER(buffer->size);
        NUMBER(buffer->up_bytes);
        NUMBER(buffer->down_bytes);
        NUMBER(buffer->mapped_bytes);
    }
}

static void archive_profile(ClgArchive *archive, ClgStepProfile *profile)
{
    NUMBER(profile->n_steps);
    NUMBER(profile->length_ns);
    NUMBERS(profile->doing_ns);
    NUMBER(profile->kernels_ns);
    NUMBER(profile->transfers_ns);
    NUMBER(profile->n_commands);
    NUMBER(profile->n_items);
    EACH (item, profile->items, profile->n_items) {
        INDEX_OR_NONE(item->frame, frames);
        INDEX_OR_NONE(item->shape, shapes);
        BELOW(item->doing, CLG_N_DOINGS);
        FLAG(item->is_before);
        NUMBER(item->ns);
        NUMBER(item->count);
    }
}

static void archive_loop(ClgArchive *archive, ClgLoop *loop, ClgIndex index)
{
    INDEX(loop->thread, threads);
    BELOW_OR_NONE(loop->parent, index);
    BELOW(loop->depth, index + 1);
    INDEX(loop->site, sites);
    INDEX_OR_NONE(loop->frame, frames);
    NUMBER(loop->n_steps);
    PLACED_COLUMN(true, loop->steps, loop->n_steps, LEADING_SPAN);
    BELOW(loop->n_warm_up, loop->n_steps);
    NUMBER(loop->n_slow);
    BELOW(loop->typical, loop->n_steps);
    BELOW(loop->slowest, loop->n_steps);
    SPAN(loop->slowest_span);
    SPAN(loop->slow_stretch);
    NUMBER(loop->total_ns);
    NUMBER(loop->median_ns);
    NUMBER(loop->p95_ns);
    NUMBER(loop->long_from_ns);
    NUMBER(loop->slow_excess_ns);
    NUMBER(loop->n_examples);
    SPANS(loop->examples, loop->n_examples);
    archive_profile(archive, &loop->typical_step);
    archive_profile(archive, &loop->slow_excess);
}

static void archive_loops(ClgArchive *archive, ClgLoops *loops)
{
    NUMBER(loops->n_loops);
    BELOW_OR_NONE(loops->main, loops->n_loops);
    ARRAY(loops->loops, loops->n_loops);
    for (ClgIndex i = 0; i < loops->n_loops; i++)
        archive_loop(archive, &loops->loops[i], i);
}

static void archive_call_tree(ClgArchive *archive, ClgCallTree *tree)
{
    NUMBER(tree->n_nodes);
    EACH (node, tree->nodes, tree->n_nodes) {
        BELOW_OR_NONE(node->parent, (ClgIndex)(node - tree->nodes));
        REQUIRE(NUMBER(node->depth) ==
                (node->parent != CLG_NONE ? tree->nodes[node->parent].depth + 1 : 0));
        REQUIRE(node->depth < CLG_DEEPEST_PATH);
        INDEX(node->frame, frames);
        NUMBER(node->wall_ns);
        NUMBER(node->device_ns);
        NUMBER(node->idle_ns);
    }
    EACH (node, tree->of_stack, archive->model->n_stacks)
        BELOW_OR_NONE(*node, tree->n_nodes);
}

static void archive_ranges(ClgArchive *archive, ClgRangeFigures *ranges)
{
    NUMBER(ranges->n_groups);
    EACH (group, ranges->groups, ranges->n_groups) {
        INDEX(group->example, ranges);
        NUMBER(group->count);
        NUMBER(group->n_commands);
        NUMBER(group->total_ns);
        NUMBER(group->median_ns);
        NUMBER(group->max_ns);
        NUMBER(group->device_ns);
    }
}

void clg_archive_summary(ClgArchive *archive, ClgSummary *summary)
{
    const ClgModel *model = summary->model;
    if (!archive->is_reading)
        clg_summary_complete(summary);
    ARRAY(summary->analysis, 1);
    SET(summary->analysis->model, summary->model);
    clg_archive_analysis(archive, summary->analysis);
    archive_processes(archive, summary);
    archive_failures(archive, &summary->failures);
    archive_words(archive, summary);
    for (ClgGrouping grouping = 0; grouping < CLG_N_GROUPINGS; grouping++) {
        ARRAY(summary->statistics[grouping], 1);
        archive_statistics(archive, summary->statistics[grouping],
                           grouping == CLG_GROUP_CALL_SITES ? model->n_sites : model->n_shapes);
    }
    ARRAY(summary->memory, 1);
    archive_memory(archive, summary->memory);
    ARRAY(summary->loops, 1);
    archive_loops(archive, summary->loops);
    ARRAY(summary->call_tree, 1);
    archive_call_tree(archive, summary->call_tree);
    ARRAY(summary->ranges, 1);
    archive_ranges(archive, summary->ranges);
    ARRAY(summary->call_hash, 1);
    NUMBER(*summary->call_hash);
}
