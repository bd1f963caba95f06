#include "viewer/app/compared-traces.h"

#include "libtrace/compare/remarks.h"
#include "libtrace/model/describe.h"

const char *const clg_difference_titles[] = {"Count",  "Before", "After",
                                             "Change", "Median", "Each is"};

ClgComparedTraces clg_compare_traces(ClgTrace *const traces[2])
{
    ClgComparedTraces compared = {.titles = g_new(char *, 2)};
    const ClgSummary *summaries[2];
    for (int i = 0; i < 2; i++) {
        if (clg_left_out_time(traces[i]->analysis->part_ns) > 0)
            compared.shortened[i] = clg_summary_without_stops(traces[i]->summary, NULL);
        summaries[i] = compared.shortened[i] != NULL ? compared.shortened[i] : traces[i]->summary;
        compared.titles[i] = traces[i]->title;
    }
    compared.comparison = clg_comparison_new(summaries[0], summaries[1], compared.titles);
    return compared;
}

void clg_compared_traces_clear(ClgComparedTraces *compared)
{
    clg_comparison_free(compared->comparison);
    g_clear_pointer(&compared->shortened[0], clg_summary_free);
    g_clear_pointer(&compared->shortened[1], clg_summary_free);
    g_free(compared->titles);
}

static void add_cell(ClgDifferences *differences, const char *text, double figure)
{
    g_ptr_array_add(differences->cells, g_strdup(text != NULL ? text : "–"));
    g_array_append_val(differences->figures, figure);
}

/* Its name, and what tells it from others of that name. */
static void name_group(const ClgModel *model, ClgGrouping grouping, const ClgGroup *group,
                       const char **name, const char **detail)
{
    if (grouping == CLG_GROUP_CALL_SITES) {
        const ClgSite *site = &model->sites[group->example];
        *name = site->function;
        *detail = clg_phrase_place(clg_stack_own_frame(model, site->stack));
        return;
    }
    const ClgShape *shape = &model->shapes[group->example];
    *name = clg_phrase_take(clg_describe_shape(shape));
    *detail = grouping == CLG_GROUP_KERNELS ? clg_phrase_work_size(shape)
                                            : clg_phrase_bytes(group->bytes);
}

static void add_row(ClgDifferences *differences, const ClgComparison *comparison,
                    ClgGrouping grouping, const ClgGroupPair *pair)
{
    const char *name = NULL;
    const char *details[2] = {0}, *counts[2] = {0}, *totals[2] = {0}, *medians[2] = {0};
    ClgGroup groups[2] = {{0}};
    for (int side = CLG_BEFORE; side <= CLG_AFTER; side++) {
        if (pair->groups[side] == NULL)
            continue;
        const ClgGroup *group = &groups[side];
        groups[side] = *pair->groups[side];
        name_group(comparison->summaries[side]->model, grouping, group, &name, &details[side]);
        counts[side] = clg_phrase_count(group->count);
        if (group->n_timed > 0)
            totals[side] = clg_phrase_marked_time(group->n_estimated, group->total_ns);
        if (clg_group_count_measured(group) > 0)
            medians[side] = clg_phrase_time(group->median_ns);
    }
    bool has_change = pair->change_ns != CLG_NO_TIME;
    add_cell(differences, name, 0);
    add_cell(differences, clg_phrase_moved_place(details[0], details[1]), 0);
    add_cell(differences, clg_phrase_transition(counts[0], counts[1]),
             MAX(groups[0].count, groups[1].count));
    add_cell(differences, totals[0], (double)groups[0].total_ns);
    add_cell(differences, totals[1], (double)groups[1].total_ns);
    add_cell(differences,
             has_change ? clg_phrase("%s%s", pair->change_ns > 0 ? "+" : "",
                                     clg_phrase_time(pair->change_ns))
                        : NULL,
             has_change ? (double)pair->change_ns : 0);
    add_cell(differences, clg_phrase_transition(medians[0], medians[1]),
             (double)MAX(groups[0].median_ns, groups[1].median_ns));
    add_cell(differences, clg_change_name(pair->change), pair->change);
}

ClgDifferences *clg_differences_new(ClgTrace *const traces[2], ClgGrouping grouping)
{
    g_auto(ClgComparedTraces) compared = clg_compare_traces(traces);
    const ClgComparison *comparison = compared.comparison;
    const ClgGroupPairs *pairs = grouping == CLG_GROUP_KERNELS     ? &comparison->kernels
                                 : grouping == CLG_GROUP_TRANSFERS ? &comparison->transfers
                                                                   : &comparison->sites;
    ClgDifferences *differences = g_new(ClgDifferences, 1);
    *differences = (ClgDifferences){g_ptr_array_new_with_free_func(g_free),
                                    g_array_new(FALSE, FALSE, sizeof(double))};
    for (uint32_t i = 0; i < pairs->n_pairs; i++)
        add_row(differences, comparison, grouping, &pairs->pairs[i]);
    return differences;
}

void clg_differences_free(ClgDifferences *differences)
{
    g_ptr_array_unref(differences->cells);
    g_array_unref(differences->figures);
    g_free(differences);
}
