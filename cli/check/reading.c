#include "cli/check/reading.h"

#include "libtrace/model/describe.h"
#include "libtrace/model/phrase.h"
#include "libtrace/summary/claim.h"
#include "libtrace/summary/validity.h"

#include <string.h>

enum { TIME_OR_SHARE = CLG_UNIT_TIME | CLG_UNIT_SHARE };

typedef struct {
    const ClgLimit *limit;
    const ClgSummary *summary;
    const ClgSummary *baseline;
} Question;

static ClgReading read_wall(const Question *question)
{
    return (ClgReading){.value = question->summary->analysis->wall_ns};
}

/* A command without times looks like a gap, so then the figure is not even a lower bound. */
static ClgReading read_idle(const Question *question)
{
    const ClgSummary *summary = question->summary;
    ClgIdleness idleness = summary->idleness;
    const char *doubt = summary->validity.unseen.reasons[CLG_NEEDS_ALL_TIMES];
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

/* A rule's findings and leads; or for NULL, all findings. */
static ClgReading read_findings(const ClgSummary *summary, const char *rule)
{
    const ClgAnalysis *analysis = summary->analysis;
    ClgReading reading = {.value = clg_summary_saving(summary, rule),
                          .whole_ns = analysis->wall_ns,
                          .whole = "of wall time",
                          .n_estimated = summary->estimates.count,
                          .doubt = clg_find_blind_spot(summary, rule)};
    if (rule != NULL) {
        reading.value += clg_summary_cost(summary, rule);
        reading.doubt = reading.doubt != NULL ? reading.doubt : untimed_cost(analysis, rule);
    }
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

static ClgReading read_saving(const Question *question)
{
    return read_findings(question->summary, NULL);
}

static ClgReading read_rule(const Question *question)
{
    return read_findings(question->summary, question->limit->name);
}

static ClgReading read_regression(const Question *question)
{
    const ClgSummary *summary = question->summary;
    const ClgSummary *baseline = question->baseline;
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

/* The kernel with the largest total, among those of the limit's name if it has one. */
static ClgReading read_kernel(const Question *question)
{
    const ClgSummary *summary = question->summary;
    const char *folded_name = question->limit->subject;
    const ClgStatistics *kernels = clg_summary_kernel_names(summary);
    for (ClgIndex i = 0; i < kernels->n_groups; i++) {
        const ClgGroup *group = &kernels->groups[i];
        const char *name =
            clg_phrase_take(clg_describe_shape(&summary->model->shapes[group->example]));
        g_autofree char *folded = clg_quantity_fold(name);
        if (group->count == 0 || (folded_name != NULL && strcmp(folded, folded_name) != 0))
            continue;
        return (ClgReading){
            .value = group->total_ns,
            .n_estimated = group->n_estimated,
            .whole_ns = summary->analysis->wall_ns,
            .whole = "of wall time",
            .blame = clg_phrase("%s, launched %s", name, clg_phrase_counted(group->count, "time"))};
    }
    return (ClgReading){.value = CLG_NO_TIME,
                        .doubt = folded_name != NULL ? "no kernel of that name was launched"
                                                     : "no kernel was launched"};
}

static ClgReading read_memory(const Question *question)
{
    const ClgSummary *summary = question->summary;
    const ClgMemoryFigures *memory = clg_summary_memory(summary);
    ClgReading reading = {.value = (int64_t)memory->peak_bytes,
                          .unit = CLG_UNIT_BYTES,
                          .doubt = summary->validity.unseen.calls};
    if (memory->peak_call != CLG_NONE) {
        ClgIndex stack = clg_call_site(summary->model, memory->peak_call)->stack;
        reading.blame = clg_phrase("reached at %s",
                                   clg_phrase_place(clg_stack_own_frame(summary->model, stack)));
    }
    return reading;
}

static ClgReading read_errors(const Question *question)
{
    const ClgSummary *summary = question->summary;
    ClgReading reading = {.value = summary->failures.count,
                          .unit = CLG_UNIT_COUNT,
                          .doubt = summary->validity.unseen.calls};
    if (summary->failures.count > 0)
        reading.blame =
            clg_phrase("first, %s", clg_phrase_failure(summary->model, summary->failures.groups));
    return reading;
}

typedef struct {
    ClgLimitKind kind;
    ClgNeed need;
    ClgReading (*read)(const Question *question);
} Gauge;

static const Gauge gauges[] = {
    {{"idle", TIME_OR_SHARE, false}, CLG_NEEDS_ALL_TIMES, read_idle},
    {{"wall", TIME_OR_SHARE, false}, CLG_NEEDS_RUN, read_wall},
    {{"regression", TIME_OR_SHARE, false}, CLG_NEEDS_RUN, read_regression},
    {{"saving", TIME_OR_SHARE, false}, CLG_NEEDS_ALL_TIMES, read_saving},
    {{"kernel", TIME_OR_SHARE, true}, CLG_NEEDS_KERNEL_TIMES, read_kernel},
    {{"memory", CLG_UNIT_BYTES, false}, CLG_NEEDS_RUN, read_memory},
    {{"errors", CLG_UNIT_COUNT, false}, CLG_NEEDS_COMMANDS, read_errors},
};

static const Gauge gauge_of_rules = {{NULL, TIME_OR_SHARE, false}, CLG_NEEDS_COMMANDS, read_rule};

ClgLimitKind *clg_limit_kinds(void)
{
    GArray *kinds = g_array_new(TRUE, FALSE, sizeof(ClgLimitKind));
    for (size_t i = 0; i < G_N_ELEMENTS(gauges); i++)
        g_array_append_vals(kinds, &gauges[i].kind, 1);
    for (const char *const *rule = clg_rule_names(); *rule != NULL; rule++)
        g_array_append_val(kinds, ((ClgLimitKind){*rule, gauge_of_rules.kind.units, false}));
    return (ClgLimitKind *)(void *)g_array_free(kinds, FALSE);
}

static const Gauge *find_gauge(const char *name)
{
    for (size_t i = 0; i < G_N_ELEMENTS(gauges); i++) {
        if (strcmp(gauges[i].kind.name, name) == 0)
            return &gauges[i];
    }
    return &gauge_of_rules;
}

ClgReading clg_read_limit(const ClgLimit *limit, const ClgSummary *summary,
                          const ClgSummary *baseline)
{
    const Gauge *gauge = find_gauge(limit->name);
    ClgReading reading = gauge->read(&(Question){limit, summary, baseline});
    if (summary->validity.unseen.reasons[gauge->need] != NULL)
        reading.doubt = summary->validity.unseen.reasons[gauge->need];
    if (!(gauge->kind.units & CLG_UNIT_TIME))
        return reading;
    reading.unit = CLG_UNIT_TIME;
    reading.was_busy |= summary->analysis->trust.machine_was_busy;
    if (reading.blame != NULL)
        reading.blame = clg_phrase("chiefly %s", reading.blame);
    return reading;
}

ClgOutcome clg_judge_reading(const ClgLimit *limit, const ClgReading *reading)
{
    double allowed =
        limit->most.value * (limit->most.unit == CLG_UNIT_SHARE ? (double)reading->whole_ns : 1);
    if ((reading->value != CLG_NO_TIME && (double)reading->value > allowed) ||
        (reading->found != NULL && allowed == 0))
        return CLG_OUTCOME_FAILED;
    return reading->doubt != NULL ? CLG_OUTCOME_UNKNOWN : CLG_OUTCOME_OK;
}
