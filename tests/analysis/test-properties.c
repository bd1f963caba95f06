/* What must hold for any trace, tried on seeded random programs. */
#include "libtrace/store/store.h"
#include "libtrace/summary/host-words.h"
#include "libtrace/summary/selection.h"
#include "tests/analysis/random-traces.h"

#include <stdlib.h>
#include <string.h>

enum { N_SEEDS = 300 };

static int compare_spans(const void *first, const void *second)
{
    const ClgSpan *a = first;
    const ClgSpan *b = second;
    return (a->begin_ns > b->begin_ns) - (a->begin_ns < b->begin_ns);
}

/* `queue` or `device` is CLG_NONE. */
static void check_tiling(const ClgModel *model, const ClgActivity *activity, ClgIndex queue,
                         ClgIndex device)
{
    g_autoptr(GArray) spans = g_array_new(FALSE, FALSE, sizeof(ClgSpan));
    for (ClgIndex i = 0; i < model->n_commands; i++) {
        ClgIndex own = clg_command_shape(model, i)->queue;
        const ClgCommand *command = &model->commands[i];
        if (command->state == CLG_STATE_COMPLETE &&
            (own == queue || model->queues[own].device == device))
            g_array_append_val(spans, ((ClgSpan){command->start_ns, command->end_ns}));
    }
    g_array_sort(spans, compare_spans);
    ClgTime at = activity->begin_ns;
    ClgTime busy = 0;
    ClgTime idle[CLG_N_CAUSES] = {0};
    uint32_t gap = 0;
    for (guint i = 0; i < spans->len; i++) {
        ClgSpan span = g_array_index(spans, ClgSpan, i);
        for (; at < span.begin_ns; at = activity->gaps[gap++].end_ns) {
            g_assert_cmpuint(gap, <, activity->n_gaps);
            g_assert_cmpint(activity->gaps[gap].begin_ns, ==, at);
            g_assert_cmpint(activity->gaps[gap].end_ns, >, at);
            g_assert_cmpint(activity->gaps[gap].end_ns, <=, span.begin_ns);
            g_assert_cmpuint(activity->gaps[gap].call, <, model->n_calls);
            idle[activity->gaps[gap].cause] += activity->gaps[gap].end_ns - at;
        }
        busy += MAX(0, span.end_ns - at);
        at = MAX(at, span.end_ns);
    }
    g_assert_cmpuint(gap, ==, activity->n_gaps);
    g_assert_cmpint(at, ==, activity->end_ns);
    g_assert_cmpint(busy, ==, activity->busy_ns);
    g_assert_cmpint(activity->overlapped_ns, <=, busy);
    for (int cause = 0; cause < CLG_N_CAUSES; cause++)
        g_assert_cmpint(idle[cause], ==, activity->idle_ns[cause]);
}

static void check_activity(const ClgAnalysis *analysis)
{
    const ClgModel *model = analysis->model;
    for (ClgIndex i = 0; i < model->n_queues; i++)
        check_tiling(model, &analysis->queues[i], i, CLG_NONE);
    for (ClgIndex i = 0; i < model->n_devices; i++)
        check_tiling(model, &analysis->devices[i], CLG_NONE, i);
    for (uint32_t i = 0; i < analysis->n_overlaps; i++) {
        ClgQueueOverlap overlap = analysis->overlaps[i];
        g_assert_cmpint(overlap.overlapped_ns, <=, analysis->queues[overlap.first_queue].busy_ns);
        g_assert_cmpint(overlap.overlapped_ns, <=, analysis->queues[overlap.second_queue].busy_ns);
    }
}

static void check_sum(const ClgTime *parts, ClgTime whole)
{
    for (int part = 0; part < CLG_N_PARTS; part++) {
        g_assert_cmpint(parts[part], >=, 0);
        whole -= parts[part];
    }
    g_assert_cmpint(whole, ==, 0);
}

static void check_splits(const ClgAnalysis *analysis)
{
    const ClgModel *model = analysis->model;
    check_sum(analysis->part_ns, analysis->wall_ns);
    check_sum(analysis->critical_path.part_ns, analysis->wall_ns);
    for (ClgIndex i = 0; i < model->n_processes; i++)
        check_sum(analysis->process_part_ns[i],
                  model->processes[i].end_ns - model->processes[i].begin_ns);
    g_autofree ClgTime *blocked = g_new0(ClgTime, model->n_sites + 1);
    for (ClgIndex i = 0; i < model->n_calls; i++) {
        if (!clg_call_site(model, i)->blocking)
            continue;
        ClgBlockedSplit split = clg_analysis_blocked_split(analysis, i);
        ClgTime length = clg_call_end(model, i) - model->calls[i].begin_ns;
        g_assert_cmpint(split.earlier_work_ns + split.own_transfer_ns + split.wake_up_ns, ==,
                        length);
        blocked[model->calls[i].site] += length;
    }
    for (ClgIndex i = 0; i < model->n_sites; i++) {
        ClgBlockedSplit split = analysis->blocked[i];
        g_assert_cmpint(split.earlier_work_ns + split.own_transfer_ns + split.wake_up_ns, ==,
                        blocked[i]);
    }
}

static void check_unchanged_replay(const ClgAnalysis *analysis)
{
    const ClgModel *model = analysis->model;
    g_autoptr(ClgReplay) replay = clg_replay_finding(analysis, NULL);
    g_assert_cmpint(replay->wall_ns, ==, analysis->wall_ns);
    for (ClgIndex i = 0; i < model->n_commands; i++) {
        g_assert_cmpint(replay->commands[i].begin_ns, ==, model->commands[i].start_ns);
        g_assert_cmpint(replay->commands[i].end_ns, ==, model->commands[i].end_ns);
    }
    for (ClgIndex i = 0; i < model->n_calls; i++) {
        g_assert_cmpint(replay->calls[i].begin_ns, ==, model->calls[i].begin_ns);
        g_assert_cmpint(replay->calls[i].end_ns, ==, clg_call_end(model, i));
    }
}

static void check_claim(const ClgFinding *finding)
{
    g_assert_true(finding->condition == NULL || g_str_has_suffix(finding->condition, "."));
    g_assert_true(0 <= finding->alone_low_ns && finding->alone_low_ns <= finding->alone_ns &&
                  finding->alone_ns <= finding->alone_high_ns);
    g_assert_true(0 <= finding->saving_low_ns && finding->saving_low_ns <= finding->saving_ns &&
                  finding->saving_ns <= finding->saving_high_ns);
    g_assert_cmpint(finding->cost_ns, >=, 0);
    if (finding->condition != NULL)
        g_assert_null(strstr(finding->advice, "that is safe"));
    if (finding->is_lead)
        g_assert_true(finding->cost != NULL && finding->saving_high_ns == 0);
    else
        g_assert_cmpint(finding->cost_ns, ==, 0);
}

static void check_findings(const ClgAnalysis *analysis)
{
    ClgTime total = 0;
    for (uint32_t i = 0; i < clg_analysis_count_ranked(analysis); i++) {
        const ClgFinding *finding = &analysis->findings[i];
        g_assert_true(g_strv_contains(clg_rule_names(), finding->rule));
        g_assert_true(finding->is_lead == (i >= analysis->n_findings));
        g_assert_true(i == 0 || finding->is_lead || finding[-1].own_ns >= finding->own_ns);
        check_claim(finding);
        g_assert_cmpuint(finding->typical, <, finding->count);
        g_assert_true(g_str_has_suffix(finding->message, "."));
        g_assert_true(g_str_has_suffix(finding->advice, "."));
        for (uint32_t j = 0; j < finding->count; j++) {
            ClgSpan span = clg_finding_instance_span(analysis, finding, j);
            g_assert_true(0 <= span.begin_ns && span.begin_ns <= span.end_ns &&
                          span.end_ns <= analysis->wall_ns);
            g_assert_true(j == 0 || finding->instances[j - 1] < finding->instances[j]);
        }
        if (!finding->is_lead)
            clg_replay_free(clg_replay_finding(analysis, finding));
        total += finding->saving_ns;
    }
    if (analysis->model->n_processes == 1)
        g_assert_cmpint(total, <=, analysis->wall_ns);
}

static ClgTime total_of(const ClgStatistics *statistics)
{
    ClgTime total = 0;
    for (ClgIndex i = 0; i < statistics->n_groups; i++)
        total += statistics->groups[i].total_ns;
    return total;
}

/* The figures that are measured, not estimated, add up over windows that tile the run. */
static void check_windows(const ClgAnalysis *analysis)
{
    const ClgModel *model = analysis->model;
    const ClgTime cuts[] = {0, model->end_ns / 3, model->end_ns / 2 + 1, model->end_ns};
    g_autoptr(ClgSummary) whole = clg_summary_new(model, CLG_WHOLE_TRACE, NULL);
    ClgTime busy = whole->idleness.span_ns - whole->idleness.idle_ns;
    ClgTime in_kernels = total_of(clg_summary_kernels(whole));
    ClgTime in_calls = total_of(clg_summary_sites(whole));
    ClgTime cpu = whole->callers.cpu_ns + whole->workers.cpu_ns;
    for (size_t i = 1; i < G_N_ELEMENTS(cuts); i++) {
        g_autoptr(ClgSummary) part =
            clg_summary_new(model, CLG_WINDOW_OF({cuts[i - 1], cuts[i]}), NULL);
        g_assert_cmpstr(clg_store_find_flaw(part->model), ==, NULL);
        g_assert_cmpint(part->analysis->wall_ns, ==, cuts[i] - cuts[i - 1]);
        check_activity(part->analysis);
        check_splits(part->analysis);
        check_findings(part->analysis);
        busy -= part->idleness.span_ns - part->idleness.idle_ns;
        in_kernels -= total_of(clg_summary_kernels(part));
        in_calls -= total_of(clg_summary_sites(part));
        cpu -= part->callers.cpu_ns + part->workers.cpu_ns;
    }
    g_assert_cmpint(busy, ==, 0);
    g_assert_cmpint(in_kernels, ==, 0);
    g_assert_cmpint(in_calls, ==, 0);
    g_assert_cmpint(cpu, ==, 0);
}

static void follow_piece(const ClgHostPiece *piece, void *reached_ns)
{
    g_assert_cmpint(piece->span.begin_ns, ==, *(ClgTime *)reached_ns);
    g_assert_cmpint(piece->span.end_ns, >, piece->span.begin_ns);
    *(ClgTime *)reached_ns = piece->span.end_ns;
}

static void check_loops(const ClgSummary *summary)
{
    const ClgLoops *loops = clg_summary_loops(summary);
    for (const ClgLoop *loop = loops->loops; loop < loops->loops + loops->n_loops; loop++) {
        for (uint32_t i = 1; i < loop->n_steps; i++)
            g_assert_cmpint(loop->steps[i - 1].end_ns, <=, loop->steps[i].begin_ns);
        g_assert_cmpint(clg_span_length(loop->steps[loop->typical]), ==, loop->median_ns);
        g_auto(ClgStepProfile) step = clg_profile_typical_steps(summary->analysis->host, loop);
        g_assert_cmpfloat_with_epsilon((double)step.length_ns, (double)loop->median_ns,
                                       0.1 * (double)loop->median_ns + 2);
        g_assert_true((clg_phrase_slow_steps(summary->analysis->host, loop) != NULL) ==
                      (loop->n_slow > 0));
    }
}

static void check_named_window(const ClgSummary *whole)
{
    const ClgModel *model = whole->model;
    g_auto(ClgTimeWindow) window = CLG_WHOLE_TRACE;
    if (!clg_selection_find((ClgSelection){{CLG_NO_TIME, CLG_NO_TIME}, "a"}, model, "", &window,
                            NULL))
        return;
    uint32_t n_enqueued = 0;
    for (ClgIndex command = 0; command < model->n_commands; command++) {
        ClgTime at_ns = model->calls[model->commands[command].call].begin_ns;
        bool belongs = false;
        for (const ClgNamedRange *range = model->ranges; range < model->ranges + model->n_ranges;
             range++)
            belongs |= range->name[0] == 'a' && at_ns >= range->begin_ns && at_ns < range->end_ns;
        n_enqueued += belongs;
    }
    g_autoptr(ClgSummary) part = clg_summary_new(model, window, NULL);
    g_assert_cmpstr(clg_store_find_flaw(part->model), ==, NULL);
    g_assert_cmpuint(part->model->n_commands, ==, n_enqueued);
    check_activity(part->analysis);
    check_splits(part->analysis);
}

static void check_host_side(const ClgAnalysis *analysis)
{
    const ClgModel *model = analysis->model;
    for (ClgIndex thread = 0; thread < model->n_threads; thread++) {
        ClgTime reached_ns = model->end_ns / 7;
        clg_host_walk(analysis->host, thread, (ClgSpan){reached_ns, model->end_ns}, NULL,
                      follow_piece, &reached_ns);
        g_assert_cmpint(reached_ns, ==, model->end_ns);
    }
    g_autoptr(ClgSummary) summary = clg_summary_new(model, CLG_WHOLE_TRACE, NULL);
    const ClgCallTree *tree = clg_summary_call_tree(summary);
    for (const ClgFunctionNode *node = tree->nodes; node < tree->nodes + tree->n_nodes; node++) {
        if (node->parent != CLG_NONE) {
            g_assert_cmpuint(node->depth, ==, tree->nodes[node->parent].depth + 1);
            g_assert_cmpint(node->wall_ns, <=, tree->nodes[node->parent].wall_ns);
        }
    }
    check_loops(summary);
    check_named_window(summary);
}

typedef struct {
    void (*check)(const ClgAnalysis *analysis);
    void (*spoil)(ClgModel *model, guint32 seed); /* optional */
} Property;

static void test_property(const void *data)
{
    const Property *property = data;
    for (guint32 seed = 1; seed <= (g_test_thorough() ? 30 * N_SEEDS : N_SEEDS); seed++) {
        g_autoptr(ClgModel) model = random_trace_new(seed);
        if (property->spoil != NULL)
            property->spoil(model, seed);
        g_assert_cmpstr(clg_store_find_flaw(model), ==, NULL);
        g_autoptr(ClgAnalysis) analysis = clg_analysis_new(model, NULL);
        property->check(analysis);
    }
}

static void check_all_but_replay(const ClgAnalysis *analysis)
{
    check_activity(analysis);
    check_splits(analysis);
    check_findings(analysis);
}

static void contradict_all(ClgModel *model, guint32 seed)
{
    random_trace_contradict_facts(model, seed);
    if (seed % 2 == 0)
        random_trace_contradict_times(model, seed);
}

static void check_summary(const ClgAnalysis *analysis)
{
    check_findings(analysis);
    g_autoptr(ClgSummary) summary = clg_summary_new(analysis->model, CLG_WHOLE_TRACE, NULL);
    g_assert_true(g_str_has_suffix(summary->verdict.text, "."));
    g_assert_nonnull(clg_summary_memory(summary));
    for (ClgGrouping grouping = 0; grouping < CLG_N_GROUPINGS; grouping++)
        g_assert_nonnull(clg_summary_statistics(summary, grouping));
}

/* Or the other tests would say nothing of that rule. */
static void test_every_rule_occurs(void)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint32 seed = 1; seed <= N_SEEDS; seed++) {
        g_autoptr(ClgModel) model = random_trace_new(seed);
        g_autoptr(ClgAnalysis) analysis = clg_analysis_new(model, NULL);
        for (uint32_t i = 0; i < clg_analysis_count_ranked(analysis); i++)
            g_hash_table_add(seen, (gpointer)analysis->findings[i].rule);
    }
    for (const char *const *rule = clg_rule_names(); *rule != NULL; rule++) {
        if (!g_hash_table_contains(seen, *rule))
            g_test_fail_printf("no random program has %s", *rule);
    }
}

static void test_empty(void)
{
    g_autoptr(ClgModel) model = clg_model_new();
    g_autoptr(ClgAnalysis) analysis = clg_analysis_new(model, NULL);
    check_all_but_replay(analysis);
    check_unchanged_replay(analysis);
    g_assert_cmpuint(analysis->n_findings, ==, 0);
}

static bool count_down(G_GNUC_UNUSED const char *stage, G_GNUC_UNUSED double fraction, void *left)
{
    return (*(int *)left)-- > 0;
}

static void test_cancel(void)
{
    g_autoptr(ClgModel) model = random_trace_new(1);
    for (int allowed = 0;; allowed++) {
        int left = allowed;
        g_autoptr(ClgAnalysis) analysis =
            clg_analysis_new(model, &(ClgProgress){count_down, &left});
        g_assert_true((analysis == NULL) == (left < 0));
        if (analysis != NULL)
            break;
    }
}

int main(int argc, char **argv)
{
    static const Property tiling = {check_activity, NULL};
    static const Property splits = {check_splits, NULL};
    static const Property replay = {check_unchanged_replay, NULL};
    static const Property findings = {check_findings, NULL};
    static const Property contradictions = {check_all_but_replay, random_trace_contradict_times};
    static const Property nonsense = {check_summary, contradict_all};
    static const Property windows = {check_windows, NULL};
    g_test_init(&argc, &argv, NULL);
    g_test_add_data_func("/properties/busy-time-and-gaps-tile", &tiling, test_property);
    g_test_add_data_func("/properties/splits-add-up", &splits, test_property);
    g_test_add_data_func("/properties/unchanged-replay-is-the-run", &replay, test_property);
    g_test_add_data_func("/properties/findings-are-well-formed", &findings, test_property);
    g_test_add_data_func("/properties/contradictory-times", &contradictions, test_property);
    g_test_add_data_func("/properties/windows-add-up", &windows, test_property);
    g_test_add_data_func("/properties/contradictory-facts", &nonsense, test_property);
    static const Property host_side = {.check = check_host_side};
    g_test_add_data_func("/properties/host-side", &host_side, test_property);
    g_test_add_func("/properties/every-rule-occurs", test_every_rule_occurs);
    g_test_add_func("/properties/empty-trace", test_empty);
    g_test_add_func("/properties/cancel", test_cancel);
    return g_test_run();
}
