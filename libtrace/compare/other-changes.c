/* Finds where two runs differ in more than the fixes of the findings that went can explain. */
#include "libtrace/analysis/base/support.h"
#include "libtrace/analysis/replay/fix.h"
#include "libtrace/compare/comparison.h"
#include "libtrace/model/describe.h"
#include "libtrace/model/phrase.h"

#include <math.h>

#define LEAST_CHANGE_OF_WORK 0.1   /* an iterative solver takes a few rounds more or fewer */
#define LEAST_SHARE_OF_SAVING 0.25 /* a smaller change leaves most of the saving to the fix */

/* One kernel, or one type of transfer, in one run. */
typedef struct {
    const ClgGroup *group;
    double work;           /* work-items, or bytes */
    const ClgShape *chief; /* the launch with the largest total */
    bool is_edited;        /* a fix removes, merges or shortens some of its commands */
} Work;

typedef struct {
    ClgComparison *comparison;
    ClgChanges fixes;
    bool adds_overlap; /* commands that share the device take longer */
} Search;

static void note(Search *search, const char *clause)
{
    CLG_MODEL_APPEND(search->comparison, other_changes, clause);
}

static double work_of(const ClgShape *shape)
{
    if (shape->kind != CLG_COMMAND_KERNEL)
        return (double)MAX(shape->bytes, 0);
    double items = 1;
    for (uint32_t i = 0; i < shape->dimensions; i++)
        items *= (double)shape->global[i];
    return items;
}

/* One for each group. `fixes` is NULL for the later run. */
static Work *measure_work(const ClgSummary *summary, ClgGrouping grouping, const ClgChanges *fixes)
{
    const ClgModel *model = summary->model;
    const ClgStatistics *statistics = clg_summary_statistics(summary, grouping);
    Work *works = g_new0(Work, statistics->n_groups + 1);
    for (ClgIndex i = 0; i < statistics->n_groups; i++)
        works[i].group = &statistics->groups[i];
    for (ClgIndex i = 0; i < model->n_shapes; i++) {
        if (statistics->group_of[i] != CLG_NONE)
            works[statistics->group_of[i]].work +=
                work_of(&model->shapes[i]) * summary->commands_by_shape[i];
    }
    bool edits = fixes != NULL && (fixes->any & CLG_DO_OMIT || fixes->trim_ns != NULL);
    for (ClgIndex i = 0; edits && statistics->n_groups > 0 && i < model->n_commands; i++) {
        const ClgCommand *command = &model->commands[i];
        ClgIndex group = statistics->group_of[command->shape];
        if (group != CLG_NONE)
            works[group].is_edited |=
                clg_changes_omit(fixes, command->call) ||
                clg_changes_trim(fixes, command->call, CLG_MAX_TIME) < CLG_MAX_TIME;
    }
    const ClgStatistics *launches = clg_summary_kernels(summary);
    for (ClgIndex i = launches->n_groups; grouping == CLG_GROUP_KERNEL_NAMES && i-- > 0;) {
        ClgIndex shape = launches->groups[i].example;
        works[statistics->group_of[shape]].chief = &model->shapes[shape];
    }
    return works;
}

static bool work_differs(double before, double after)
{
    return fabs(after - before) > LEAST_CHANGE_OF_WORK * fmax(before, after);
}

/* Whether a change is large enough to explain a good part of the saving. */
static bool weighs(const Search *search, ClgTime change_ns)
{
    const ClgComparison *comparison = search->comparison;
    return ABS(change_ns) > clg_time_scale(MAX(comparison->real_ns, comparison->predicted_ns),
                                           LEAST_SHARE_OF_SAVING);
}

/* The cure for a runtime that holds kernels back is to launch each once beforehand. */
static bool adds_warm_up(const Search *search)
{
    return search->fixes.any & CLG_DO_UNHOLD;
}

/* Returns a clause, or NULL if it did the same work in about the same time. */
static const char *compare_work(const Search *search, const Work *before, const Work *after)
{
    const ClgGroup *was = before->group;
    const ClgGroup *now = after->group;
    bool is_kernel = before->chief != NULL && after->chief != NULL;
    if (is_kernel && adds_warm_up(search) && now->count > was->count)
        return NULL;
    if (is_kernel && work_differs(was->count, now->count))
        return clg_phrase("ran %s → %s", clg_phrase_count(was->count),
                          clg_phrase_counted(now->count, "time"));
    ClgTime change_ns = now->total_ns - was->total_ns;
    if (!is_kernel)
        return work_differs(before->work, after->work) && weighs(search, change_ns)
                   ? clg_phrase("moved %s → %s", clg_phrase_bytes(was->bytes),
                                clg_phrase_bytes(now->bytes))
                   : NULL;
    bool time_differs = weighs(search, change_ns) &&
                        clg_judge_change(was, now) != CLG_CHANGE_NOISE &&
                        !(search->adds_overlap && change_ns > 0);
    if (!time_differs && !work_differs(before->work, after->work))
        return NULL;
    const char *sizes[] = {clg_phrase_work_size(before->chief), clg_phrase_work_size(after->chief)};
    if (sizes[0] != NULL && sizes[1] != NULL && sizes[0] != sizes[1])
        return clg_phrase("has the work size %s → %s", sizes[0], sizes[1]);
    if (!time_differs)
        return "has other work sizes";
    return clg_phrase("took %s → %s", clg_phrase_time(was->total_ns),
                      clg_phrase_time(now->total_ns));
}

static const char *name_of(const ClgSummary *summary, const Work *work)
{
    const char *name =
        clg_phrase_take(clg_describe_shape(&summary->model->shapes[work->group->example]));
    return work->chief != NULL ? clg_phrase("kernel %s", name) : name;
}

/* A small transfer may come or go with any fix. */
static void note_unmatched(Search *search, const char *name, const Work *work, const char *status)
{
    if (work->group->count > 0 && (work->chief != NULL || weighs(search, work->group->total_ns)))
        note(search, clg_phrase("%s is %s", name, status));
}

static void compare_commands(Search *search, ClgGrouping grouping)
{
    const ClgSummary *const *summaries = search->comparison->summaries;
    g_autofree Work *before = measure_work(summaries[CLG_BEFORE], grouping, &search->fixes);
    g_autofree Work *after = measure_work(summaries[CLG_AFTER], grouping, NULL);
    g_autoptr(GHashTable) unmatched =
        g_hash_table_new(NULL, NULL); /* equal phrases are one pointer */
    for (Work *work = after; work->group != NULL; work++)
        g_hash_table_insert(unmatched, (char *)name_of(summaries[CLG_AFTER], work), work);
    bool any_edited = false;
    for (const Work *work = before; work->group != NULL; work++) {
        const char *name = name_of(summaries[CLG_BEFORE], work);
        const Work *partner = g_hash_table_lookup(unmatched, name);
        g_hash_table_remove(unmatched, name);
        any_edited |= work->is_edited;
        if (work->is_edited)
            continue;
        const char *change = partner != NULL ? compare_work(search, work, partner) : NULL;
        if (change != NULL)
            note(search, clg_phrase("%s %s", name, change));
        else if (partner == NULL)
            note_unmatched(search, name, work, "gone");
    }
    /* What a fix removes, it may replace with a command of another name. */
    for (const Work *work = after; !any_edited && work->group != NULL; work++) {
        const char *name = name_of(summaries[CLG_AFTER], work);
        if (g_hash_table_contains(unmatched, name))
            note_unmatched(search, name, work, "new");
    }
}

void clg_comparison_find_other_changes(ClgComparison *comparison)
{
    Search search = {.comparison = comparison};
    ClgTime explained_ns = comparison->predicted_high_ns;
    for (uint32_t i = 0; i < comparison->n_findings; i++) {
        const ClgFinding *gone = comparison->findings[i].findings[CLG_BEFORE];
        if (!clg_finding_pair_is_fixed(&comparison->findings[i]))
            continue;
        clg_changes_add(&search.fixes, comparison->summaries[CLG_BEFORE]->model, gone);
        search.adds_overlap |= gone->family == CLG_FAMILY_SERIALIZATION;
        clg_time_raise(&explained_ns, gone->alone_high_ns);
    }
    compare_commands(&search, CLG_GROUP_KERNEL_NAMES);
    compare_commands(&search, CLG_GROUP_TRANSFERS);
    clg_changes_clear(&search.fixes);
    ClgTime working_ns = clg_working_time(comparison->summaries[CLG_BEFORE]->analysis->part_ns);
    if (comparison->n_other_changes == 0 &&
        comparison->real_ns > explained_ns + clg_time_scale(working_ns, LEAST_CHANGE_OF_WORK))
        note(&search, "far more time went than the fix could save");
}
