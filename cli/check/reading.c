#include "cli/check/reading.h"

#include "libtrace/model/describe.h"
#include "libtrace/model/phrase.h"
#include "libtrace/summary/claim.h"
#include "libtrace/summary/validity.h"

#include <string.h>

enum { TOLERATED_UNTIMED_PART = 100, TIME_OR_SHARE = CLG_UNIT_TIME | CLG_UNIT_SHARE };

ClgLimitKind *clg_limit_kinds(void)
{
    static const ClgLimitKind fixed[] = {
        {"idle", TIME_OR_SHARE, false},       {"wall", TIME_OR_SHARE, false},
        {"regression", TIME_OR_SHARE, false}, {"saving", TIME_OR_SHARE, false},
        {"kernel", TIME_OR_SHARE, true},      {"memory", CLG_UNIT_BYTES, false},
        {"errors", CLG_UNIT_COUNT, false},
    };
    GArray *kinds = g_array_new(TRUE, FALSE, sizeof(ClgLimitKind));
    g_array_append_vals(kinds, fixed, G_N_ELEMENTS(fixed));
    for (const char *const *rule = clg_rule_names(); *rule != NULL; rule++)
        g_array_append_val(kinds, ((ClgLimitKind){*rule, TIME_OR_SHARE, false}));
    return (ClgLimitKind *)(void *)g_array_free(kinds, FALSE);
}

static const char *missing_times(const ClgSummary *summary)
{
    const uint32_t *states = summary->analysis->trust.n_by_state;
    uint32_t missing = states[CLG_STATE_UNTIMED] + states[CLG_STATE_BAD_TIMES];
    if (missing <= summary->model->n_commands / TOLERATED_UNTIMED_PART)
        return NULL;
    return clg_phrase("the trace has no times for %s of its %s", clg_phrase_count(missing),
                      clg_phrase_counted(summary->model->n_commands, "command"));
}

static ClgReading read_idle(const ClgSummary *summary)
{
    ClgIdleness idleness = summary->idleness;
    const char *doubt = missing_times(summary);
    if (doubt == NULL && idleness.n_devices == 0)
        doubt = "no command ran";
    return (ClgReading){.value = doubt == NULL ? idleness.idle_ns : CLG_NO_TIME,
                        .whole_ns = idleness.span_ns,
                        .whole = "from first to last command",
                        .n_estimated = summary->estimates.count,
                        .doubt = doubt};
}

/* A leak's cost, say, is no time, so no time but 0 can limit it. */
static const char *untimed_cost(const ClgAnalysis *analysis, const char *rule)
{
    const ClgFinding *leads = clg_analysis_leads(analysis);
    for (uint32_t i = 0; i < analysis->n_leads; i++) {
        if (leads[i].cost_ns == 0 && strcmp(leads[i].rule, rule) == 0)
            return clg_phrase("its cost, %s, is no time; write %s=0", leads[i].cost, rule);
    }
    return NULL;
}

static const char *doubt_of_rule(const ClgSummary *summary, const char *rule)
{
    const char *unchecked = clg_rule_coverage(summary->analysis, rule)->reason;
    return unchecked != NULL ? unchecked : untimed_cost(summary->analysis, rule);
}

/* A rule's findings and leads; or for NULL, all findings. */
static ClgReading read_saving(const ClgSummary *summary, const char *rule)
{
    const ClgAnalysis *analysis = summary->analysis;
    ClgReading reading = {.value = clg_summary_saving(summary, rule),
                          .whole_ns = analysis->wall_ns,
                          .whole = "of wall time",
                          .n_estimated = summary->estimates.count,
                          .doubt =
                              rule != NULL ? doubt_of_rule(summary, rule) : missing_times(summary)};
    if (rule != NULL)
        reading.value += clg_summary_cost(summary, rule);
    for (uint32_t i = 0; i < clg_analysis_count_ranked(analysis) && reading.found == NULL; i++) {
        const ClgFinding *finding = analysis->ranking[i];
        if (rule == NULL ? finding->is_lead : strcmp(finding->rule, rule) != 0)
            continue;
        reading.found = clg_phrase_figure(finding);
        reading.blame =
            clg_phrase("%s%sat %s", rule == NULL ? finding->rule : "", rule == NULL ? " " : "",
                       clg_phrase_place(clg_frame_at(summary->model, finding->frame)));
    }
    return reading;
}

static ClgReading read_regression(const ClgSummary *summary, const ClgSummary *baseline)
{
    const ClgAnalysis *now = summary->analysis;
    const ClgAnalysis *then = baseline->analysis;
    const char *flaw = clg_flaw_beside(baseline, summary);
    const char *doubt = flaw != NULL ? clg_phrase("in the baseline, %s", flaw)
                                     : clg_find_mismatch(baseline, summary);
    ClgPart grown = 0;
    for (ClgPart part = 0; part < CLG_N_PARTS; part++) {
        if (now->part_ns[part] - then->part_ns[part] > now->part_ns[grown] - then->part_ns[grown])
            grown = part;
    }
    return (ClgReading){.value = doubt == NULL ? now->wall_ns - then->wall_ns : CLG_NO_TIME,
                        .whole_ns = then->wall_ns,
                        .whole = "in the baseline",
                        .blame = clg_part_words(grown),
                        .was_busy = then->trust.machine_was_busy,
                        .doubt = doubt};
}

/* The kernel of that name, or for NULL of any, with the largest total. */
static ClgReading read_kernel(const ClgSummary *summary, const char *folded_name)
{
    const ClgStatistics *kernels = clg_summary_kernel_names(summary);
    for (ClgIndex i = 0; i < kernels->n_groups; i++) {
        const ClgGroup *group = &kernels->groups[i];
        const char *name =
            clg_phrase_take(clg_describe_shape(&summary->model->shapes[group->example]));
        g_autofree char *folded = clg_quantity_fold(name);
        if (group->count == 0 || (folded_name != NULL && strcmp(folded, folded_name) != 0))
            continue;
        const char *doubt = folded_name == NULL ? missing_times(summary) : NULL;
        if (group->count - group->n_timed > group->count / TOLERATED_UNTIMED_PART)
            doubt =
                clg_phrase("the trace has times for %s of the %s launches of %s",
                           clg_phrase_count(group->n_timed), clg_phrase_count(group->count), name);
        return (ClgReading){
            .value = group->total_ns,
            .n_estimated = group->n_estimated,
            .whole_ns = summary->analysis->wall_ns,
            .whole = "of wall time",
            .blame = clg_phrase("%s, launched %s", name, clg_phrase_counted(group->count, "time")),
            .doubt = doubt};
    }
    return (ClgReading){.value = CLG_NO_TIME,
                        .doubt = folded_name != NULL ? "no kernel of that name was launched"
                                                     : "no kernel was launched"};
}

static ClgReading read_memory(const ClgSummary *summary)
{
    const ClgMemoryFigures *memory = clg_summary_memory(summary);
    ClgReading reading = {.value = (int64_t)memory->peak_bytes, .unit = CLG_UNIT_BYTES};
    if (memory->peak_call != CLG_NONE) {
        ClgIndex stack = clg_call_site(summary->model, memory->peak_call)->stack;
        reading.blame = clg_phrase("reached at %s",
                                   clg_phrase_place(clg_stack_own_frame(summary->model, stack)));
    }
    return reading;
}

static ClgReading read_errors(const ClgSummary *summary)
{
    ClgReading reading = {.value = summary->failures.count, .unit = CLG_UNIT_COUNT};
    if (summary->failures.count > 0)
        reading.blame =
            clg_phrase("first, %s", clg_phrase_failure(summary->model, summary->failures.groups));
    return reading;
}

static ClgReading read_time(const ClgLimit *limit, const ClgSummary *summary,
                            const ClgSummary *baseline)
{
    if (strcmp(limit->name, "idle") == 0)
        return read_idle(summary);
    if (strcmp(limit->name, "wall") == 0)
        return (ClgReading){.value = summary->analysis->wall_ns};
    if (strcmp(limit->name, "kernel") == 0)
        return read_kernel(summary, limit->subject);
    if (baseline != NULL && strcmp(limit->name, "regression") == 0)
        return read_regression(summary, baseline);
    return read_saving(summary, strcmp(limit->name, "saving") == 0 ? NULL : limit->name);
}

ClgReading clg_read_limit(const ClgLimit *limit, const ClgSummary *summary,
                          const ClgSummary *baseline)
{
    if (strcmp(limit->name, "memory") == 0)
        return read_memory(summary);
    if (strcmp(limit->name, "errors") == 0)
        return read_errors(summary);
    ClgReading reading = read_time(limit, summary, baseline);
    reading.unit = CLG_UNIT_TIME;
    reading.was_busy |= summary->analysis->trust.machine_was_busy;
    if (reading.blame != NULL)
        reading.blame = clg_phrase("chiefly %s", reading.blame);
    return reading;
}
