#include "libtrace/summary/statistics.h"
#include "libtrace/analysis/base/support.h"
#include "libtrace/model/keys.h"
#include "libtrace/summary/durations.h"
#include "libtrace/summary/estimates.h"

#include <stdlib.h>

/* A "class" is a shape or a site, and a "member" one of its commands or calls. */

typedef struct {
    ClgIndex group;
    ClgTime duration_ns; /* or CLG_NO_TIME */
    uint64_t bytes;
    ClgTime submit_delay_ns;
    bool is_estimated;
} Member;

/* Returns false if the grouping leaves this class out. */
static bool class_key(const ClgModel *model, ClgGrouping grouping, ClgIndex index, ClgKey *key)
{
    if (grouping == CLG_GROUP_CALL_SITES) {
        *key = clg_key_of_site(model, &model->sites[index]);
        return true;
    }
    const ClgShape *shape = &model->shapes[index];
    if (grouping == CLG_GROUP_TRANSFERS) {
        *key = (ClgKey){{(uintptr_t)shape->type, shape->kind}};
        return clg_command_kind_is_transfer(shape->kind);
    }
    if (grouping == CLG_GROUP_KERNEL_NAMES) {
        *key = (ClgKey){
            {(uintptr_t)(shape->name != NULL ? shape->name : shape->type), shape->variant}};
        return shape->kind == CLG_COMMAND_KERNEL;
    }
    *key = (ClgKey){{(uintptr_t)shape->type, (uintptr_t)shape->name, (uintptr_t)shape->local_args,
                     shape->global[0], shape->global[1], shape->global[2], shape->local[0],
                     shape->local[1], shape->local[2], shape->variant}};
    return shape->kind == CLG_COMMAND_KERNEL;
}

static void form_groups(ClgStatistics *statistics, const ClgModel *model, ClgGrouping grouping,
                        uint32_t n_classes)
{
    g_autoptr(GHashTable) known = clg_keys_new();
    statistics->group_of = g_new(ClgIndex, n_classes);
    for (ClgIndex index = 0; index < n_classes; index++) {
        statistics->group_of[index] = CLG_NONE;
        ClgKey key;
        if (!class_key(model, grouping, index, &key))
            continue;
        statistics->group_of[index] = clg_keys_number(known, key);
        if (statistics->group_of[index] == statistics->n_groups)
            CLG_MODEL_APPEND(statistics, groups, (ClgGroup){.example = index});
    }
}

static inline Member member_at(const ClgStatistics *statistics, const ClgModel *model,
                               bool of_calls, ClgIndex index)
{
    if (of_calls) {
        const ClgCall *call = &model->calls[index];
        bool timed = call->end_ns != CLG_NO_TIME;
        return (Member){statistics->group_of[call->site],
                        timed ? call->end_ns - call->begin_ns : CLG_NO_TIME, 0, 0, false};
    }
    const ClgCommand *command = &model->commands[index];
    bool timed = clg_command_has_times(command);

    return (Member){statistics->group_of[command->shape],
                    timed ? command->end_ns - command->start_ns : CLG_NO_TIME,
                    (uint64_t)MAX(model->shapes[command->shape].bytes, 0),
                    clg_submit_delay(command), clg_command_is_estimated(command)};
}

/* `measured` has a set for each group. */
static void count_members(ClgStatistics *statistics, const ClgModel *model, bool of_calls,
                          ClgDurations *measured)
{
    for (ClgIndex i = 0; i < (of_calls ? model->n_calls : model->n_commands); i++) {
        Member member = member_at(statistics, model, of_calls, i);
        if (member.group == CLG_NONE)
            continue;
        ClgGroup *group = &statistics->groups[member.group];
        group->count++;
        group->bytes += member.bytes;
        if (member.duration_ns == CLG_NO_TIME)
            continue;
        group->n_timed++;
        group->timed_bytes += member.bytes;
        group->total_ns = MIN(group->total_ns + member.duration_ns, INT64_MAX / 2);
        group->n_estimated += member.is_estimated;
        if (member.is_estimated)
            continue;
        group->submit_delay_ns =
            MIN(group->submit_delay_ns + member.submit_delay_ns, INT64_MAX / 2);
        clg_durations_add(&measured[member.group], member.duration_ns);
    }
}

static void summarize(ClgGroup *group, ClgDurations *measured)
{
    if (measured->count == 0) {
        group->min_ns = group->p25_ns = group->median_ns = group->p75_ns = group->p95_ns =
            group->max_ns = group->submit_delay_ns = CLG_NO_TIME;
        return;
    }
    group->mean_ns = clg_durations_mean(measured);
    group->deviation_ns = clg_durations_deviation(measured, group->mean_ns);
    group->submit_delay_ns /= measured->count;
    group->min_ns = clg_durations_percentile(measured, 0);
    group->p25_ns = clg_durations_percentile(measured, 25);
    group->median_ns = clg_durations_percentile(measured, 50);
    group->p75_ns = clg_durations_percentile(measured, 75);
    group->p95_ns = clg_durations_percentile(measured, 95);
    group->max_ns = clg_durations_percentile(measured, 100);
}

static void measure_groups(ClgStatistics *statistics, const ClgModel *model, bool of_calls)
{
    g_autofree ClgDurations *measured = g_new0(ClgDurations, statistics->n_groups);
    count_members(statistics, model, of_calls, measured);
    for (ClgIndex i = 0; i < statistics->n_groups; i++) {
        ClgGroup *group = &statistics->groups[i];
        if (group->n_timed > 0)
            summarize(group, &measured[i]);
        clg_durations_clear(&measured[i]);
        if (!of_calls)
            group->bytes_per_s = clg_bandwidth(model->shapes[group->example].kind,
                                               group->timed_bytes, group->total_ns);
    }
}

static int compare_groups(const void *first, const void *second)
{
    const ClgGroup *a = first;
    const ClgGroup *b = second;
    if (a->total_ns != b->total_ns)
        return a->total_ns > b->total_ns ? -1 : 1;
    if (a->count != b->count)
        return a->count > b->count ? -1 : 1;
    return (a->example > b->example) - (a->example < b->example);
}

static void rank_groups(ClgStatistics *statistics, uint32_t n_classes)
{
    qsort(statistics->groups, statistics->n_groups, sizeof(ClgGroup), compare_groups);
    g_autofree ClgIndex *new_index = g_new0(ClgIndex, statistics->n_groups);
    for (ClgIndex i = 0; i < statistics->n_groups; i++)
        new_index[statistics->group_of[statistics->groups[i].example]] = i;
    /* A window keeps the shapes and sites of the whole trace. */
    while (statistics->n_groups > 0 && statistics->groups[statistics->n_groups - 1].count == 0)
        new_index[statistics->group_of[statistics->groups[--statistics->n_groups].example]] =
            CLG_NONE;
    for (ClgIndex i = 0; i < n_classes; i++) {
        if (statistics->group_of[i] != CLG_NONE)
            statistics->group_of[i] = new_index[statistics->group_of[i]];
    }
}

ClgStatistics *clg_statistics_new(const ClgModel *model, ClgGrouping grouping)
{
    bool of_calls = grouping == CLG_GROUP_CALL_SITES;
    uint32_t n_classes = of_calls ? model->n_sites : model->n_shapes;
    ClgStatistics *statistics = g_new0(ClgStatistics, 1);
    form_groups(statistics, model, grouping, n_classes);
    if (statistics->n_groups == 0)
        return statistics;
    measure_groups(statistics, model, of_calls);
    rank_groups(statistics, n_classes);
    return statistics;
}

ClgStatistics *clg_statistics_by_name(const ClgModel *model, const ClgStatistics *kernels)
{
    g_autoptr(ClgStatistics) names = g_new0(ClgStatistics, 1);
    form_groups(names, model, CLG_GROUP_KERNEL_NAMES, model->n_shapes);
    for (ClgIndex i = 0; names->n_groups > 0 && i < model->n_shapes; i++) {
        if (names->group_of[i] != CLG_NONE &&
            kernels->group_of[i] != kernels->group_of[names->groups[names->group_of[i]].example])
            return clg_statistics_new(model, CLG_GROUP_KERNEL_NAMES);
    }
    ClgStatistics copy = {clg_duplicate(kernels->groups, kernels->n_groups * sizeof(ClgGroup)),
                          kernels->n_groups,
                          clg_duplicate(kernels->group_of, model->n_shapes * sizeof(ClgIndex))};
    return clg_duplicate(&copy, sizeof copy);
}

static void add_up_blocked_time(ClgStatistics *sites, const ClgAnalysis *analysis)
{
    for (ClgIndex site = 0; site < analysis->model->n_sites; site++) {
        if (sites->group_of[site] == CLG_NONE)
            continue;
        ClgGroup *group = &sites->groups[sites->group_of[site]];
        ClgBlockedSplit split = analysis->blocked[site];
        if (!clg_site_has_split(analysis, &analysis->model->sites[site]) || group->n_timed == 0) {
            group->blocked = CLG_UNKNOWN_SPLIT;
            continue;
        }
        clg_time_add(&group->blocked.earlier_work_ns, split.earlier_work_ns);
        clg_time_add(&group->blocked.own_transfer_ns, split.own_transfer_ns);
        clg_time_add(&group->blocked.wake_up_ns, split.wake_up_ns);
    }
}

void clg_statistics_add_analysis(ClgStatistics *statistics, ClgGrouping grouping,
                                 const ClgAnalysis *analysis)
{
    const ClgModel *model = analysis->model;
    if (grouping == CLG_GROUP_CALL_SITES) {
        add_up_blocked_time(statistics, analysis);
        return;
    }
    for (ClgIndex i = 0; i < statistics->n_groups; i++)
        statistics->groups[i].blocked = CLG_UNKNOWN_SPLIT;
    for (ClgIndex i = 0; statistics->n_groups > 0 && i < model->n_commands; i++) {
        ClgIndex group = statistics->group_of[model->commands[i].shape];
        if (group != CLG_NONE && clg_has_times(model, i) &&
            clg_bit_is_set(analysis->critical_path.command_bits, i))
            statistics->groups[group].critical_ns += clg_length_of_command(model, i);
    }
}

int64_t clg_bandwidth(ClgCommandKind kind, uint64_t bytes, ClgTime ns)
{
    if (kind < CLG_COMMAND_READ || kind > CLG_COMMAND_FILL || ns <= 0)
        return 0;
    return (int64_t)MIN((double)bytes * 1e9 / (double)ns, 1e18);
}

void clg_statistics_free(ClgStatistics *statistics)
{
    if (statistics == NULL)
        return;
    g_free(statistics->groups);
    g_free(statistics->group_of);
    g_free(statistics);
}
