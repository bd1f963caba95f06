/* What must hold for any trace, tried on seeded random programs. */
#include "libtrace/analysis/base/sample.h"
#include "libtrace/analysis/base/support.h"
#include "libtrace/store/store.h"
#include "libtrace/summary/host-words.h"
#include "libtrace/summary/selection.h"
#include "tests/analysis/invariants.h"
#include "tests/analysis/random-traces.h"

#include <string.h>

enum { N_SEEDS = 300 };

static void expect_no_breach(char *breaches)
{
    g_assert_cmpstr(breaches, ==, "");
    g_free(breaches);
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
    if (finding->condition != NULL)
        g_assert_null(strstr(finding->advice, "that is safe"));
    if (finding->is_lead)
        g_assert_nonnull(finding->cost);
}

static void check_findings(const ClgAnalysis *analysis)
{
    for (uint32_t i = 0; i < clg_analysis_count_ranked(analysis); i++) {
        const ClgFinding *finding = &analysis->findings[i];
        g_assert_true(g_strv_contains(clg_rule_names(), finding->rule));
        g_assert_true(finding->is_lead == (i >= analysis->n_findings));
        g_assert_nonnull(clg_rule_title(finding->rule));
        g_assert_true(i == 0 || finding->is_lead || finding[-1].rank < finding->rank ||
                      finding[-1].own_ns >= finding->own_ns || finding->rank == CLG_RANK_ASIDE);
        check_claim(finding);
        g_assert_cmpuint(finding->typical, <, finding->count);
        g_assert_true(g_str_has_suffix(finding->message, "."));
        g_assert_true(g_str_has_suffix(finding->advice, "."));
        for (uint32_t j = 1; j < finding->count; j++)
            g_assert_cmpuint(finding->instances[j - 1], <, finding->instances[j]);
        if (!finding->is_lead)
            clg_replay_free(clg_replay_finding(analysis, finding));
    }
}

static void check_window(const ClgAnalysis *analysis)
{
    ClgSpan span = {analysis->wall_ns / 3, analysis->wall_ns / 2 + 1};
    g_autoptr(ClgSummary) part = clg_summary_new(analysis->model, CLG_WINDOW_OF(span), NULL);
    g_assert_cmpstr(clg_store_find_flaw(part->model), ==, NULL);
    g_assert_cmpint(part->analysis->wall_ns, ==, clg_span_length(span));
    check_findings(part->analysis);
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
        g_assert_true((clg_phrase_slow_steps(summary->model, loop) != NULL) == (loop->n_slow > 0));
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
    expect_no_breach(invariants_of_summary(part, TIMES_ARE_SPOILT));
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
    g_autoptr(ClgSummary) summary = clg_summary_new(analysis->model, CLG_WHOLE_TRACE, NULL);
    expect_no_breach(invariants_of_summary(summary, TIMES_ARE_SPOILT));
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
    expect_no_breach(invariants_of_summary(summary, TIMES_ARE_SPOILT));
    g_assert_true(g_str_has_suffix(summary->verdict.text, "."));
    g_assert_cmpint(g_utf8_strlen(summary->verdict.text, -1), <=, 200);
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
            g_error("no random program has %s", *rule);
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

static int compare_times(const void *a, const void *b)
{
    return clg_time_compare(*(const ClgTime *)a, *(const ClgTime *)b);
}

static void test_ranks_agree_with_sorting(void)
{
    enum { COUNT = 40000 };
    g_autoptr(GRand) dice = g_rand_new_with_seed(1);
    for (int n_kinds = 1; n_kinds < COUNT * 10; n_kinds *= 7) {
        g_autofree ClgTime *values = g_new(ClgTime, COUNT);
        for (int i = 0; i < COUNT; i++)
            values[i] = g_rand_int_range(dice, 0, n_kinds);
        g_autofree ClgTime *sorted = clg_duplicate(values, COUNT * sizeof *values);
        qsort(sorted, COUNT, sizeof *sorted, compare_times);
        for (int eighth = 0; eighth <= 8; eighth++) {
            int rank = (COUNT - 1) * eighth / 8;
            g_assert_cmpint(clg_select_rank(values, 0, COUNT - 1, rank), ==, sorted[rank]);
        }
    }
}

int main(int argc, char **argv)
{
    static const Property replay = {check_unchanged_replay, NULL};
    static const Property findings = {check_findings, NULL};
    static const Property contradictions = {check_all_but_replay, random_trace_contradict_times};
    static const Property nonsense = {check_summary, contradict_all};
    static const Property windows = {check_window, NULL};
    g_test_init(&argc, &argv, NULL);
    g_test_add_data_func("/properties/unchanged-replay-is-the-run", &replay, test_property);
    g_test_add_data_func("/properties/findings-are-well-formed", &findings, test_property);
    g_test_add_data_func("/properties/contradictory-times", &contradictions, test_property);
    g_test_add_data_func("/properties/a-window-is-a-trace", &windows, test_property);
    g_test_add_data_func("/properties/contradictory-facts", &nonsense, test_property);
    static const Property host_side = {.check = check_host_side};
    g_test_add_data_func("/properties/host-side", &host_side, test_property);
    g_test_add_func("/properties/every-rule-occurs", test_every_rule_occurs);
    g_test_add_func("/properties/empty-trace", test_empty);
    g_test_add_func("/properties/cancel", test_cancel);
    g_test_add_func("/properties/ranks", test_ranks_agree_with_sorting);
    return g_test_run();
}
