#include "tests/analysis/invariants.h"

#include "libtrace/analysis/graph/graph.h"
#include "libtrace/model/describe.h"
#include "libtrace/model/quantity.h"
#include "libtrace/summary/host-words.h"
#include "libtrace/summary/selection.h"

#include <math.h>

/* Each check returns the first breach that it finds, in words, or NULL. */
#define REQUIRE(condition)                                                                         \
    if (!(condition))                                                                              \
    return g_strdup_printf("%s (line %d)", #condition, __LINE__)

#define COMPARE(a, operator, b)                                                                    \
    if (!((int64_t)(a) operator(int64_t)(b)))                                                      \
    return g_strdup_printf("%s %s %s, but they are %" G_GINT64_FORMAT " and %" G_GINT64_FORMAT,    \
                           #a, #operator, #b, (int64_t)(a), (int64_t)(b))

#define PASS_ON(check)                                                                             \
    for (char *breach = (check); breach != NULL;)                                                  \
    return breach

static int compare_spans(const void *a, const void *b)
{
    return clg_time_compare(((const ClgSpan *)a)->begin_ns, ((const ClgSpan *)b)->begin_ns);
}

/* When the commands of a queue or of a device ran, in order. The other is CLG_NONE. */
static GArray *list_runs(const ClgModel *model, ClgIndex queue, ClgIndex device)
{
    GArray *spans = g_array_new(FALSE, FALSE, sizeof(ClgSpan));
    for (ClgIndex i = 0; i < model->n_commands; i++) {
        ClgIndex own = clg_command_shape(model, i)->queue;
        const ClgCommand *command = &model->commands[i];
        if (clg_has_times(model, i) && (own == queue || model->queues[own].device == device))
            g_array_append_val(spans, ((ClgSpan){command->start_ns, command->end_ns}));
    }
    g_array_sort(spans, compare_spans);
    return spans;
}

static char *check_queue_order(const ClgSummary *summary)
{
    const ClgModel *model = summary->model;
    for (ClgIndex i = 0; i < model->n_queues; i++) {
        if (!model->queues[i].out_of_order)
            COMPARE(summary->analysis->queues[i].most_at_once, <=, 1);
    }
    return NULL;
}

static char *check_command_times(const ClgSummary *summary)
{
    const ClgModel *model = summary->model;
    for (ClgIndex i = 0; i < model->n_commands; i++) {
        const ClgCommand *command = &model->commands[i];
        ClgIndex wait = clg_analysis_covering_wait(summary->analysis, i);
        if (!clg_command_has_times(command))
            continue;
        COMPARE(model->calls[command->call].begin_ns, <=, command->start_ns);
        COMPARE(command->start_ns, <=, command->end_ns);
        COMPARE(command->end_ns, <=, wait != CLG_NONE ? clg_call_end(model, wait) : model->end_ns);
    }
    return NULL;
}

static char *check_tiling(const ClgModel *model, const ClgActivity *activity, ClgIndex queue,
                          ClgIndex device)
{
    g_autoptr(GArray) runs = list_runs(model, queue, device);
    ClgTime at = activity->begin_ns;
    ClgTime busy = 0;
    ClgTime idle[CLG_N_CAUSES] = {0};
    uint32_t n_gaps = 0;
    uint32_t n_blanks = 0;
    for (guint i = 0; i < runs->len; i++) {
        ClgSpan run = g_array_index(runs, ClgSpan, i);
        if (n_blanks < activity->n_blanks &&
            clg_spans_equal(activity->blanks[n_blanks], (ClgSpan){at, run.begin_ns}))
            at = activity->blanks[n_blanks++].end_ns;
        while (at < run.begin_ns) {
            COMPARE(n_gaps, <, activity->n_gaps);
            const ClgGap *gap = &activity->gaps[n_gaps++];
            REQUIRE(gap->begin_ns == at && gap->end_ns > at && gap->end_ns <= run.begin_ns);
            COMPARE(gap->call, <, model->n_calls);
            idle[gap->cause] += gap->end_ns - at;
            at = gap->end_ns;
        }
        busy += MAX(0, run.end_ns - at);
        at = MAX(at, run.end_ns);
    }
    REQUIRE(n_gaps == activity->n_gaps && n_blanks == activity->n_blanks);
    COMPARE(at, ==, activity->end_ns);
    COMPARE(busy, ==, activity->busy_ns);
    COMPARE(activity->overlapped_ns, <=, busy);
    for (ClgCause cause = 0; cause < CLG_N_CAUSES; cause++)
        COMPARE(idle[cause], ==, activity->idle_ns[cause]);
    return NULL;
}

static char *check_activity(const ClgSummary *summary)
{
    const ClgAnalysis *analysis = summary->analysis;
    const ClgModel *model = summary->model;
    for (ClgIndex i = 0; i < model->n_queues; i++)
        PASS_ON(check_tiling(model, &analysis->queues[i], i, CLG_NONE));
    for (ClgIndex i = 0; i < model->n_devices; i++)
        PASS_ON(check_tiling(model, &analysis->devices[i], CLG_NONE, i));
    for (uint32_t i = 0; i < analysis->n_overlaps; i++) {
        ClgQueueOverlap overlap = analysis->overlaps[i];
        COMPARE(overlap.overlapped_ns, <=, analysis->queues[overlap.first_queue].busy_ns);
        COMPARE(overlap.overlapped_ns, <=, analysis->queues[overlap.second_queue].busy_ns);
    }
    return NULL;
}

/* The gap that holds a time, or NULL. */
static const ClgGap *find_gap(const ClgActivity *activity, uint32_t *next, ClgTime at_ns)
{
    while (*next < activity->n_gaps && activity->gaps[*next].end_ns <= at_ns)
        ++*next;
    return *next < activity->n_gaps && activity->gaps[*next].begin_ns <= at_ns
               ? &activity->gaps[*next]
               : NULL;
}

/* The report names the gaps of devices; SQL, export and the window show those of queues. A queue
 * has no gap before its first enqueue, and passes over those that are tiny beside its own. */
static char *check_causes(const ClgSummary *summary)
{
    const ClgModel *model = summary->model;
    g_autofree uint32_t *next = g_new0(uint32_t, model->n_queues + 1);
    for (ClgIndex index = 0; index < model->n_devices; index++) {
        const ClgActivity *device = &summary->analysis->devices[index];
        for (uint32_t i = 0; i < device->n_gaps; i++) {
            const ClgGap *gap = &device->gaps[i];
            ClgTime middle = (gap->begin_ns + gap->end_ns) / 2;
            bool is_shown = gap->end_ns - gap->begin_ns < CLG_SMALLEST_PIECE;
            for (ClgIndex queue = 0; !is_shown && queue < model->n_queues; queue++) {
                if (model->queues[queue].device != index)
                    continue;
                const ClgActivity *activity = &summary->analysis->queues[queue];
                const ClgGap *own = find_gap(activity, &next[queue], middle);
                is_shown = own != NULL ? clg_gaps_are_alike(own, gap)
                                       : activity->begin_ns > middle || activity->n_blanks > 0;
            }
            REQUIRE(is_shown);
        }
    }
    return NULL;
}

static char *check_sum(const ClgTime *parts, int count, ClgTime whole)
{
    ClgTime sum = 0;
    for (int i = 0; i < count; i++) {
        COMPARE(parts[i], >=, 0);
        sum += parts[i];
    }
    COMPARE(sum, ==, whole);
    return NULL;
}

static char *check_splits(const ClgSummary *summary)
{
    const ClgAnalysis *analysis = summary->analysis;
    const ClgModel *model = summary->model;
    PASS_ON(check_sum(analysis->part_ns, CLG_N_PARTS, analysis->wall_ns));
    PASS_ON(check_sum(analysis->critical_path.part_ns, CLG_N_PARTS, analysis->wall_ns));
    for (ClgIndex i = 0; i < model->n_processes; i++)
        PASS_ON(check_sum(analysis->process_part_ns[i], CLG_N_PARTS,
                          model->processes[i].end_ns - model->processes[i].begin_ns));
    return NULL;
}

static ClgTime total_of_split(ClgBlockedSplit split)
{
    return split.earlier_work_ns + split.own_transfer_ns + split.wake_up_ns;
}

static char *check_blocked_time(const ClgSummary *summary)
{
    const ClgModel *model = summary->model;
    g_autofree ClgTime *blocked = g_new0(ClgTime, model->n_sites + 1);
    for (ClgIndex i = 0; i < model->n_calls; i++) {
        if (!clg_call_site(model, i)->blocking)
            continue;
        COMPARE(total_of_split(clg_analysis_blocked_split(summary->analysis, i)), ==,
                clg_length_of_call(model, i));
        blocked[model->calls[i].site] += clg_length_of_call(model, i);
    }
    for (ClgIndex i = 0; i < model->n_sites; i++)
        COMPARE(total_of_split(summary->analysis->blocked[i]), ==, blocked[i]);
    return NULL;
}

static char *check_critical_path(const ClgSummary *summary)
{
    const ClgAnalysis *analysis = summary->analysis;
    const ClgTime *path = analysis->critical_path.part_ns;
    const ClgTime *run = analysis->part_ns;
    COMPARE(path[CLG_PART_KERNELS], <=, run[CLG_PART_KERNELS]);
    COMPARE(path[CLG_PART_KERNELS] + path[CLG_PART_TRANSFERS], <=,
            run[CLG_PART_KERNELS] + run[CLG_PART_TRANSFERS]);
    COMPARE(path[CLG_PART_STARTUP], <=, run[CLG_PART_STARTUP] + run[CLG_PART_COMPILATION]);
    COMPARE(path[CLG_PART_TEARDOWN], <=, run[CLG_PART_TEARDOWN] + run[CLG_PART_COMPILATION]);
    return NULL;
}

static char *check_statistics(const ClgSummary *summary)
{
    for (ClgGrouping grouping = 0; grouping < CLG_N_GROUPINGS; grouping++) {
        const ClgStatistics *statistics = clg_summary_statistics(summary, grouping);
        for (ClgIndex i = 0; i < statistics->n_groups; i++) {
            const ClgGroup *group = &statistics->groups[i];
            COMPARE(group->critical_ns, <=, group->total_ns);
            if (group->n_estimated > 0)
                continue;
            REQUIRE(group->min_ns <= group->median_ns && group->median_ns <= group->p95_ns &&
                    group->p95_ns <= group->max_ns);
            REQUIRE(fabs(group->mean_ns * group->n_timed - (double)group->total_ns) <=
                    1e-9 * (double)group->total_ns);
        }
    }
    return NULL;
}

/* The first group of a pattern in a message, as a number or a time; 0 if it does not occur. */
static double read_figure(const char *message, const char *pattern, ClgUnit unit)
{
    g_autoptr(GRegex) regex = g_regex_new(pattern, 0, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    if (!g_regex_match(regex, message, 0, &match))
        return 0;
    g_autofree char *found = g_match_info_fetch(match, 1);
    g_auto(GStrv) groups = g_strsplit(found, ",", 0);
    g_autofree char *text = g_strjoinv("", groups);
    ClgQuantity quantity = {0};
    g_assert_true(clg_quantity_parse(text, unit, "a message", &quantity, NULL));
    return quantity.value;
}

/* A mean is given in one form of words, and no rule has another. It is printed to three digits, or
 * to the nanosecond. */
static char *check_messages(const ClgSummary *summary)
{
    for (uint32_t i = 0; i < clg_analysis_count_ranked(summary->analysis); i++) {
        const ClgFinding *finding = summary->analysis->ranking[i];
        REQUIRE(!g_regex_match_simple("[0-9] \\S?s (after )?each", finding->message, 0, 0));
        double mean =
            read_figure(finding->message, "Each \\w+ costs about ([0-9.]+ \\S?s)", CLG_UNIT_TIME);
        if (mean == 0)
            continue;
        g_autofree char *count = clg_describe_count(finding->count);
        double cost = (double)clg_finding_figure(finding);
        if (strstr(finding->message, count) == NULL ||
            fabs(finding->count * mean - cost) > cost / 100 + finding->count)
            return g_strdup_printf("%s costs %.0f ns: %s", finding->rule, cost, finding->message);
    }
    return NULL;
}

static char *check_verdict(const ClgSummary *summary)
{
    REQUIRE(g_utf8_strlen(summary->verdict.text, -1) <= CLG_LONGEST_VERDICT);
    const ClgAnalysis *analysis = summary->analysis;
    for (uint32_t i = 1; i < clg_analysis_count_ranked(analysis); i++) {
        const ClgFinding *before = analysis->ranking[i - 1];
        const ClgFinding *finding = analysis->ranking[i];
        REQUIRE(before->rank < CLG_RANK_CACHED || finding->rank >= before->rank);
        if (before->rank == CLG_RANK_BY_TIME && finding->rank == CLG_RANK_BY_TIME)
            COMPARE(finding->own_ns, <=, before->own_ns);
    }
    return NULL;
}

static char *check_claim(const ClgFinding *finding)
{
    REQUIRE(0 <= finding->alone_low_ns && finding->alone_low_ns <= finding->alone_ns &&
            finding->alone_ns <= finding->alone_high_ns);
    REQUIRE(0 <= finding->saving_low_ns && finding->saving_low_ns <= finding->saving_ns &&
            finding->saving_ns <= finding->saving_high_ns);
    COMPARE(finding->cost_ns, >=, 0);
    COMPARE(finding->is_lead ? finding->saving_high_ns : finding->cost_ns, ==, 0);
    return NULL;
}

static char *check_findings(const ClgSummary *summary)
{
    const ClgAnalysis *analysis = summary->analysis;
    for (uint32_t i = 0; i < clg_analysis_count_ranked(analysis); i++) {
        const ClgFinding *finding = &analysis->findings[i];
        PASS_ON(check_claim(finding));
        for (uint32_t j = 0; j < finding->count; j++) {
            ClgSpan span = clg_finding_instance_span(analysis, finding, j);
            REQUIRE(0 <= span.begin_ns && span.begin_ns <= span.end_ns &&
                    span.end_ns <= analysis->wall_ns);
        }
    }
    if (summary->model->n_processes == 1)
        COMPARE(clg_summary_saving(summary, NULL), <=, analysis->wall_ns);
    return NULL;
}

static char *check_loop(const ClgLoop *loop)
{
    ClgTime total = 0;
    for (uint32_t i = 0; i < loop->n_steps; i++) {
        COMPARE(i > 0 ? loop->steps[i - 1].end_ns : 0, <=, loop->steps[i].begin_ns);
        COMPARE(loop->steps[i].begin_ns, <=, loop->steps[i].end_ns);
        total += clg_span_length(loop->steps[i]);
    }
    COMPARE(total, ==, loop->total_ns);
    COMPARE(clg_span_length(loop->steps[loop->typical]), ==, loop->median_ns);
    ClgStepProfile step = loop->typical_step;
    COMPARE(ABS(step.length_ns - loop->median_ns), <=, loop->median_ns / 10 + 2);
    ClgTime doings = 0;
    for (ClgDoing doing = 0; doing < CLG_N_DOINGS; doing++)
        doings += step.doing_ns[doing];
    COMPARE(ABS(doings - step.length_ns), <=, CLG_N_DOINGS);
    return NULL;
}

static char *check_loops(const ClgSummary *summary)
{
    const ClgLoops *loops = clg_summary_loops(summary);
    for (const ClgLoop *loop = loops->loops; loop < loops->loops + loops->n_loops; loop++) {
        PASS_ON(check_loop(loop));
        if (loop->parent != CLG_NONE && summary->model->n_stops == 0)
            COMPARE(loop->total_ns, <=, loops->loops[loop->parent].total_ns);
    }
    return NULL;
}

static char *check_call_tree(const ClgSummary *summary)
{
    const ClgCallTree *tree = clg_summary_call_tree(summary);
    g_autofree ClgTime *in_callees = g_new0(ClgTime, tree->n_nodes + 1);
    for (ClgIndex i = tree->n_nodes; i-- > 0;) {
        const ClgFunctionNode *node = &tree->nodes[i];
        COMPARE(in_callees[i], <=, node->wall_ns);
        if (node->parent == CLG_NONE)
            continue;
        COMPARE(node->depth, ==, tree->nodes[node->parent].depth + 1);
        in_callees[node->parent] += node->wall_ns;
    }
    return NULL;
}

static const struct {
    const char *statement;
    char *(*check)(const ClgSummary *summary);
    bool needs_possible_times;
} invariants[] = {
    {"An in-order queue never overlaps itself", check_queue_order, .needs_possible_times = true},
    {"A command runs between its enqueue and the return of its wait", check_command_times,
     .needs_possible_times = true},
    {"Busy time and gaps, each with one cause, tile a queue's or device's span",
     .check = check_activity},
    {"A gap of a device has the same cause on the queue that ends it", .check = check_causes},
    {"The parts of the run, of a process and of the critical path add up", .check = check_splits},
    {"The parts of a blocking call add up", .check = check_blocked_time},
    {"The critical path has no more device work, start-up or teardown than the run",
     check_critical_path, .needs_possible_times = true},
    {"A group's count times its mean is its total", .check = check_statistics},
    {"A message's count times its mean is its cost", .check = check_messages},
    {"The verdict is short, and causes are ranked by their gain", .check = check_verdict},
    {"A saving lies within its range, and all savings within the run", .check = check_findings},
    {"Steps follow each other, and add up to their loop", .check = check_loops},
    {"A function lasts as long as those that it calls, or longer", .check = check_call_tree},
};

static void check_summary(GString *breaches, const char *label, const ClgSummary *summary,
                          Times times)
{
    for (size_t i = 0; i < G_N_ELEMENTS(invariants); i++) {
        if (invariants[i].needs_possible_times && times == TIMES_ARE_SPOILT)
            continue;
        g_autofree char *breach = invariants[i].check(summary);
        if (breach != NULL)
            g_string_append_printf(breaches, "%s%s: %s\n", label, invariants[i].statement, breach);
    }
}

char *invariants_of_summary(const ClgSummary *summary, Times times)
{
    GString *breaches = g_string_new(NULL);
    check_summary(breaches, "", summary, times);
    return g_string_free(breaches, FALSE);
}

/* The figures that do not depend on where a window is cut. */
typedef struct {
    ClgTime wall, busy, in_kernels, in_calls, cpu;
} Totals;

static ClgTime total_of(const ClgStatistics *statistics)
{
    ClgTime total = 0;
    for (ClgIndex i = 0; i < statistics->n_groups; i++)
        total += statistics->groups[i].total_ns;
    return total;
}

static void add_totals(Totals *totals, const ClgSummary *summary)
{
    totals->wall += summary->analysis->wall_ns;
    totals->busy += summary->idleness.span_ns - summary->idleness.idle_ns;
    totals->in_kernels += total_of(clg_summary_kernels(summary));
    totals->in_calls += total_of(clg_summary_sites(summary));
    totals->cpu += summary->callers.cpu_ns + summary->workers.cpu_ns;
}

static char *check_totals(Totals windows, Totals whole)
{
    COMPARE(windows.wall, ==, whole.wall);
    COMPARE(windows.busy, ==, whole.busy);
    COMPARE(windows.in_kernels, ==, whole.in_kernels);
    COMPARE(windows.in_calls, ==, whole.in_calls);
    COMPARE(windows.cpu, ==, whole.cpu);
    return NULL;
}

/* Whether a launch is a kernel's first depends on what came before the window. One that leaves out
 * running commands cannot tell why others start late, so this is not asked of it. A long delay
 * counts as compilation at any launch, unless the rest of the run suggests another cause. */
static char *check_compilations(const ClgSummary *part, const ClgSummary *whole)
{
    for (ClgIndex i = 0; i < part->model->n_devices; i++) {
        const ClgActivity *device = &part->analysis->devices[i];
        uint32_t n_short = 0;
        for (uint32_t k = 0; k < device->n_compilations; k++)
            n_short += clg_span_length(device->compilations[k]) < CLG_CERTAIN_COMPILATION;
        COMPARE(n_short, <=, whole->analysis->devices[i].n_compilations);
    }
    return NULL;
}

static void check_window(GString *breaches, const char *label, const ClgModel *model,
                         const ClgSummary *whole, ClgTimeWindow window, Times times, Totals *totals)
{
    g_autoptr(ClgSummary) summary = clg_summary_new(model, window, NULL);
    check_summary(breaches, label, summary, times);
    add_totals(totals, summary);
    g_autofree char *breach = times == TIMES_ARE_POSSIBLE && window.enqueues == NULL
                                  ? check_compilations(summary, whole)
                                  : NULL;
    if (breach != NULL)
        g_string_append_printf(breaches, "%sA window takes no later launch for a first one: %s\n",
                               label, breach);
}

char *invariants_of_trace(const ClgModel *model, Times times)
{
    GString *breaches = g_string_new(NULL);
    g_autoptr(ClgSummary) summary = clg_summary_new(model, CLG_WHOLE_TRACE, NULL);
    check_summary(breaches, "", summary, times);
    Totals whole = {0};
    add_totals(&whole, summary);

    /* Commands may take only a sliver of the run, so one cut follows the middle one's enqueue. */
    ClgTime middle = model->n_commands > 0
                         ? clg_call_end(model, model->commands[model->n_commands / 2].call)
                         : model->end_ns / 2;
    const ClgTime cuts[] = {0, middle * 2 / 3, middle, model->end_ns};
    Totals windows = {0};
    for (size_t i = 1; i < G_N_ELEMENTS(cuts); i++) {
        g_autofree char *label = g_strdup_printf(
            "--from %" G_GINT64_FORMAT "ns --to %" G_GINT64_FORMAT "ns: ", cuts[i - 1], cuts[i]);
        if (cuts[i - 1] < cuts[i])
            check_window(breaches, label, model, summary, CLG_WINDOW_OF({cuts[i - 1], cuts[i]}),
                         times, &windows);
    }
    g_autofree char *breach = check_totals(windows, whole);
    if (breach != NULL)
        g_string_append_printf(breaches, "Windows that tile the run add up to it: %s\n", breach);

    g_auto(ClgTimeWindow) steady = CLG_WHOLE_TRACE;
    if (clg_selection_find((ClgSelection){{CLG_NO_TIME, CLG_NO_TIME}, "steady"}, model, "", &steady,
                           NULL))
        check_window(breaches, "--range steady: ", model, summary, steady, times, &(Totals){0});
    return g_string_free(breaches, FALSE);
}
