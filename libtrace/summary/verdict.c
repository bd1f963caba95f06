/* The verdict has two sentences. Each thing that could be said gets a weight, which is the time
 * that the user may gain from knowing it, and the two heaviest are said. */
#include "libtrace/summary/verdict.h"

#include "libtrace/analysis/findings/dominant.h"
#include "libtrace/analysis/findings/order.h"
#include "libtrace/summary/claim.h"
#include "libtrace/summary/parts.h"
#include "libtrace/summary/trial-words.h"

/* A known fix outweighs a lead of the same length, and that outweighs time with no known cause. */
enum { FIX_FACTOR = 4, LEAD_FACTOR = 2 };

/* A rank straggles if it has this part more than the mean. */
enum { STRAGGLING_PART = 5 };

/* It reads `before`, then the time, then `after`. Without a time it is `before` alone. */
typedef struct {
    ClgTime weight;
    const char *before; /* NULL if there is nothing to say */
    ClgTime ns;
    const char *after;
    const char *headline; /* in place of `before`; or NULL */
} Statement;

static Statement state_cause(const ClgSummary *summary, const ClgFinding *cause)
{
    const char *title = clg_phrase_title(summary->model, cause);
    if (cause->is_lead && cause->own_ns == 0)
        return (Statement){.weight = 1, clg_phrase("%s: %s", title, cause->cost)};
    ClgTime weight = MAX(1, clg_finding_weight(cause));
    if (cause->is_lead)
        return (Statement){.weight = LEAD_FACTOR * weight,
                           clg_phrase("%s:%s", title, cause->kernel_line != NULL ? " up to" : ""),
                           cause->cost_ns};
    const char *verb = cause->condition != NULL ? "may" : "would";
    return (Statement){.weight = FIX_FACTOR * weight,
                       clg_phrase("%s: a fix %s save about", title, verb),
                       clg_finding_figure(cause),
                       cause->alone_ns > 0 ? NULL : "after the other fixes",
                       clg_phrase("One fix %s save", verb)};
}

static Statement state_part(const ClgSummary *summary, ClgPart part)
{
    static const char *const subjects[CLG_N_PARTS] = {
        [CLG_PART_STARTUP] = "Start-up takes",
        [CLG_PART_COMPILATION] = "Compilation takes",
        [CLG_PART_KERNELS] = "Kernels take",
        [CLG_PART_TRANSFERS] = "Transfers take",
        [CLG_PART_LATENCY] = "Launching and waking take",
        [CLG_PART_HOST_WORK] = "The device waits for the host for",
        [CLG_PART_TEARDOWN] = "Teardown takes",
    };
    ClgTime ns = summary->analysis->part_ns[part];
    return (Statement){.weight = ns, subjects[part], ns, summary->part_details[part]};
}

/* The others wait for it, so what it has above the mean is lost to all. */
static Statement state_straggler(const ClgSummary *summary)
{
    ClgSpread work = summary->imbalance.device_work;
    ClgTime excess_ns = work.most_ns - work.mean_ns;
    if (summary->imbalance.n_callers < 2 || summary->model->processes[work.most].rank < 0 ||
        excess_ns <= MAX(work.mean_ns / STRAGGLING_PART, CLG_LEAST_SAVING))
        return (Statement){0};
    int32_t rank = summary->model->processes[work.most].rank;
    return (Statement){.weight = CLG_MAX_TIME,
                       clg_phrase("Rank %d straggles: its device work exceeds the mean by", rank),
                       MIN(excess_ns, clg_running_time(summary->analysis)),
                       NULL,
                       clg_phrase("Rank %d straggles by", rank)};
}

static void offer(Statement best[2], Statement statement)
{
    if (statement.before == NULL || (best[1].before != NULL && statement.weight <= best[1].weight))
        return;
    bool is_first = best[0].before == NULL || statement.weight > best[0].weight;
    best[1] = is_first ? best[0] : statement;
    best[0] = is_first ? statement : best[0];
}

static Statement state_no_cause(const ClgSummary *summary, unsigned unexplained)
{
    const ClgAnalysis *analysis = summary->analysis;
    if (analysis->n_stuck_calls > 0)
        return (Statement){.weight = CLG_MAX_TIME, "The run ended inside an OpenCL call"};
    if (unexplained == CLG_PART_BIT(KERNELS) && summary->validity.flaw == NULL &&
        !analysis->trust.machine_was_busy && clg_dominant_kernels_are_cleared(analysis))
        return (Statement){.weight = CLG_MAX_TIME, "Nothing worth fixing was found"};
    return (Statement){.weight = 0, "No known fault was found"};
}

/* Start-up, compilation and teardown do not grow with the run. One of them is named only if it is
 * most of the run, since the other shares then look too small. It follows only a cause. */
static void add_fixed_cost(const ClgSummary *summary, unsigned said, bool leads, Statement best[2])
{
    static const ClgPart parts[] = {CLG_PART_STARTUP, CLG_PART_COMPILATION, CLG_PART_TEARDOWN};
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++) {
        if ((said & 1U << parts[i]) ||
            summary->analysis->part_ns[parts[i]] <= clg_running_time(summary->analysis) / 2)
            continue;
        best[1] = best[0];
        best[!leads] = state_part(summary, parts[i]);
    }
}

static void choose_statements(const ClgSummary *summary, Statement best[2])
{
    const ClgAnalysis *analysis = summary->analysis;
    bool has_split = analysis->n_stuck_calls == 0 && !analysis->trust.from_host_calls;
    unsigned unexplained = has_split ? clg_find_unexplained_parts(analysis) : 0;
    const ClgFinding *cause = clg_count_causes(analysis) > 0 ? analysis->ranking[0] : NULL;
    Statement first =
        cause != NULL ? state_cause(summary, cause) : state_no_cause(summary, unexplained);
    offer(best, state_straggler(summary));
    offer(best, first);
    for (ClgPart part = 0; part < CLG_N_PARTS; part++) {
        if (unexplained & 1U << part)
            offer(best, state_part(summary, part));
    }
    bool cause_leads = cause != NULL && best[0].before == first.before;
    add_fixed_cost(summary, cause_leads ? cause->parts : 0,
                   !cause_leads && best[0].weight < CLG_MAX_TIME && best[0].ns > 0, best);
}

/* The first sentence that has a time also gives the base of the shares. */
static const char *phrase_statement(Statement statement, ClgTime run_ns, bool gives_base)
{
    if (statement.ns == 0)
        return clg_phrase("%s.", statement.before);
    return clg_phrase("%s %s%s (%s)%s%s.", statement.before, clg_phrase_time(statement.ns),
                      gives_base ? clg_phrase(" of this %s run", clg_phrase_time(run_ns)) : "",
                      clg_phrase_share(statement.ns, run_ns), statement.after != NULL ? ", " : "",
                      statement.after != NULL ? statement.after : "");
}

static bool fit_together(const char *first, const char *second)
{
    return g_utf8_strlen(first, -1) + g_utf8_strlen(second, -1) < CLG_LONGEST_VERDICT;
}

static const char *join(const char *first, const char *second)
{
    return second != NULL && fit_together(first, second) ? clg_phrase("%s %s", first, second)
                                                         : first;
}

static ClgVerdict judge_by_trace(const ClgSummary *summary, const char *answers[2])
{
    ClgTime run_ns = clg_running_time(summary->analysis);
    Statement best[2] = {{0}};
    choose_statements(summary, best);
    const char *headline = best[0].headline != NULL ? best[0].headline : best[0].before;
    if (best[0].ns > 0)
        headline = clg_phrase("%s %s (%s)", headline, clg_phrase_time(best[0].ns),
                              clg_phrase_share(best[0].ns, run_ns));
    answers[0] = phrase_statement(best[0], run_ns, true);
    if (best[1].before != NULL && (best[1].ns == 0 || best[1].ns >= run_ns / CLG_LARGE_PART)) {
        const char *second = phrase_statement(best[1], run_ns, best[0].ns == 0);
        answers[1] = fit_together(answers[0], second) ? second : NULL;
    }
    return (ClgVerdict){headline, join(answers[0], answers[1])};
}

ClgVerdict clg_reach_verdict(const ClgSummary *summary, const char *answers[2])
{
    if (summary->model->n_calls == 0)
        return (ClgVerdict){"No OpenCL call", answers[0] = "No OpenCL call was recorded."};
    ClgVerdict verdict = clg_judge_by_trials(summary->analysis);
    answers[0] = verdict.text;
    if (verdict.text == NULL)
        verdict = judge_by_trace(summary, answers);
    const ClgValidity *validity = &summary->validity;
    if (validity->flaw == NULL)
        return verdict;
    const char *flaw = clg_phrase(
        "The run %s: %s", validity->is_cut_short ? "is incomplete" : "failed", validity->flaw);
    return (ClgVerdict){
        validity->headline,
        join(clg_phrase("%s.", clg_phrase_at_most(flaw, CLG_LONGEST_VERDICT - 1)), answers[0])};
}
