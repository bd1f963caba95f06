/* Runs the rules in order. Each candidate is replayed on top of the fixes accepted so far, so that
 * no time is counted twice. */
#include "libtrace/analysis/diagnosis.h"

#include "libtrace/analysis/analysis.h"
#include "libtrace/analysis/findings/finding.h"
#include "libtrace/analysis/findings/measured.h"
#include "libtrace/analysis/findings/order.h"
#include "libtrace/analysis/findings/weighing.h"
#include "libtrace/analysis/replay/replay.h"
#include "libtrace/model/tasks.h"

#define CLG_RULE(name) extern const ClgRule clg_rule_##name;
#include "libtrace/analysis/rules/rules.def"
#undef CLG_RULE

static const ClgRule *const rules[] = {
#define CLG_RULE(name) &clg_rule_##name,
#include "libtrace/analysis/rules/rules.def"
#undef CLG_RULE
};

/* Each candidate costs a replay, about 0.1 s for a million calls. A rule's candidates are tried
 * largest first, until this many have saved too little. */
#define MOST_FUTILE_REPLAYS 8

typedef struct {
    ClgScene scene;
    ClgTime *thresholds; /* for each process */
    ClgTime *real_ends;
    ClgTime *ends; /* with the fixes so far */
    GPtrArray *findings;
    GArray *minor_faults;
    ClgCoverage *coverage;
    GPtrArray *lone_replays; /* tasks for findings, beside the rules that follow */
} Diagnosis;

const char *const *clg_rule_names(void)
{
    static const char *names[G_N_ELEMENTS(rules) + 1];
    static gsize ready;
    if (g_once_init_enter(&ready)) {
        for (size_t i = 0, count = 0; i < G_N_ELEMENTS(rules); i++) {
            if (!g_strv_contains(names, rules[i]->name))
                names[count++] = rules[i]->name;
        }
        g_once_init_leave(&ready, 1);
    }
    return names;
}

static size_t number_of_rule(const char *name)
{
    size_t number = 0;
    for (const char *const *names = clg_rule_names(); strcmp(names[number], name) != 0;)
        number++;
    return number;
}

/* Its first form, or NULL. */
static const ClgRule *find_rule(const char *name)
{
    for (size_t i = 0; i < G_N_ELEMENTS(rules); i++) {
        if (strcmp(rules[i]->name, name) == 0)
            return rules[i];
    }
    return NULL;
}

const char *clg_rule_title(const char *name)
{
    const ClgRule *rule = find_rule(name);
    return rule != NULL ? rule->title : name;
}

bool clg_rule_predicts_savings(const char *name)
{
    for (size_t i = 0; i < G_N_ELEMENTS(rules); i++) {
        if (!rules[i]->is_lead && strcmp(rules[i]->name, name) == 0)
            return true;
    }
    return false;
}

bool clg_rule_is_examined(const char *name)
{
    for (size_t i = 0; i < G_N_ELEMENTS(rules); i++) {
        if (rules[i]->is_examined && strcmp(rules[i]->name, name) == 0)
            return true;
    }
    return false;
}

bool clg_rule_measures_time(const char *name)
{
    for (size_t i = 0; i < G_N_ELEMENTS(rules); i++) {
        if (rules[i]->measure != CLG_MEASURE_NOTHING && strcmp(rules[i]->name, name) == 0)
            return true;
    }
    return false;
}

const ClgCoverage *clg_rule_coverage(const ClgAnalysis *analysis, const char *name)
{
    return &analysis->coverage[number_of_rule(name)];
}

/* Markers do no work, so they need no times. */
static uint32_t count_untimed(const ClgScene *scene)
{
    const ClgModel *model = scene->model;
    const uint32_t *n_by_state = scene->accounts->trust.n_by_state;
    if (n_by_state[CLG_STATE_UNTIMED] + n_by_state[CLG_STATE_BAD_TIMES] == 0)
        return 0;
    uint32_t count = 0;
    for (ClgIndex i = 0; i < model->n_commands; i++) {
        uint8_t state = model->commands[i].state;
        count += clg_scene_is_estimated(scene, model->commands[i].call) ||
                 ((state == CLG_STATE_UNTIMED || state == CLG_STATE_BAD_TIMES) &&
                  !clg_is_marker(model, i));
    }
    return count;
}

/* The interval of the saving alone is in proportion to that of the saving on top of other fixes. */
static void set_saving_alone(ClgFinding *finding, ClgTime alone_ns)
{
    double factor = finding->saving_ns > 0 ? (double)alone_ns / (double)finding->saving_ns : 1;
    finding->alone_ns = alone_ns;
    finding->alone_low_ns = MIN(alone_ns, clg_time_scale(finding->saving_low_ns, factor));
    finding->alone_high_ns =
        MAX(alone_ns, (ClgTime)MIN((double)finding->saving_high_ns * factor, (double)CLG_MAX_TIME));
    finding->own_ns = MIN(finding->saving_ns, alone_ns);
}

typedef struct {
    const Diagnosis *diagnosis;
    ClgFinding *finding;
} LoneReplay;

/* Reads only those parts of the diagnosis that the rules do not change. */
static void *replay_alone(void *data)
{
    g_autofree LoneReplay *replay = data;
    ClgFinding *finding = replay->finding;
    const Diagnosis *diagnosis = replay->diagnosis;
    const ClgModel *model = diagnosis->scene.model;
    g_auto(ClgChanges) changes = {0};
    clg_changes_add(&changes, model, finding);
    g_autofree ClgTime *ends =
        clg_replay_run(diagnosis->scene.graph, diagnosis->scene.storage, &changes, NULL);
    ClgInterval interval = clg_weigh(model, finding, diagnosis->real_ends, ends, NULL, 0);
    set_saving_alone(finding, interval.saving_ns);
    return NULL;
}

static int threshold_factor(const ClgRule *rule)
{
    return rule->is_lead && !rule->is_alternative ? CLG_LEAD_FACTOR : 1;
}

static ClgTime least_loss(const Diagnosis *diagnosis, const ClgRule *rule,
                          const ClgFinding *finding)
{
    ClgTime needed = 0;
    for (uint32_t i = 0; rule->measure != CLG_MEASURE_NOTHING && i < finding->n_processes; i++)
        clg_time_add(&needed,
                     diagnosis->thresholds[finding->processes[i]] * threshold_factor(rule));
    return needed;
}

/* On a busy machine a wait mostly costs the time until the thread gets a core again, which is no
 * fault of the program. It is credited with no more than a slow round trip on a quiet one. */
static ClgTime most_credible_saving(const Diagnosis *diagnosis, const ClgFinding *finding)
{
    const ClgAnalysis *accounts = diagnosis->scene.accounts;
    if (finding->family != CLG_FAMILY_WAITING || !accounts->trust.machine_was_busy ||
        accounts->is_eager)
        return CLG_MAX_TIME;
    return (CLG_DEFAULT_LAUNCH + CLG_DEFAULT_WAKE) * CLG_MOST_ROUND_TRIPS * finding->count;
}

/* Sets the candidate's saving or cost, and returns whether that is enough. */
static bool measure(const Diagnosis *diagnosis, const ClgRule *rule, ClgCandidate *candidate,
                    const ClgTime *ends)
{
    ClgFinding *finding = &candidate->finding;
    bool is_replayed = rule->measure == CLG_MEASURE_REPLAY;
    ClgInterval interval =
        clg_weigh(diagnosis->scene.model, finding, diagnosis->ends, ends, diagnosis->thresholds,
                  is_replayed ? threshold_factor(rule) : 0);
    ClgTime least = least_loss(diagnosis, rule, finding);
    ClgTime most = most_credible_saving(diagnosis, finding);
    if (most < least / finding->n_processes ||
        (is_replayed ? interval.saving_ns == 0 : candidate->loss_ns < least))
        return false;
    interval.saving_ns = MIN(interval.saving_ns, most);
    if (!rule->is_lead) {
        finding->saving_ns = interval.saving_ns;
        finding->saving_low_ns = interval.low_ns;
        finding->saving_high_ns = interval.high_ns;
    } else if (rule->measure == CLG_MEASURE_CPU_TIME) {
        finding->cost_ns = candidate->loss_ns;
    } else if (rule->measure != CLG_MEASURE_NOTHING) {
        finding->own_ns = finding->cost_ns =
            is_replayed ? interval.saving_ns : candidate->loss_ns / finding->n_processes;
    }
    return true;
}

static void note_minor_fault(Diagnosis *diagnosis, const ClgRule *rule,
                             const ClgCandidate *candidate, const ClgTime *ends)
{
    const ClgFinding *finding = &candidate->finding;
    ClgMinorFault minor = {rule->name, g_array_index(candidate->tallies, ClgTally, 0).example,
                           finding->count, candidate->loss_ns};
    if (rule->measure == CLG_MEASURE_REPLAY)
        minor.most_ns =
            clg_weigh(diagnosis->scene.model, finding, diagnosis->ends, ends, NULL, 0).saving_ns;
    minor.most_ns = MIN(minor.most_ns, most_credible_saving(diagnosis, finding));
    if (minor.most_ns > 0)
        g_array_append_val(diagnosis->minor_faults, minor);
}

/* `changes` are its fix on top of those so far. */
static void accept_candidate(Diagnosis *diagnosis, const ClgRule *rule, ClgCandidate *candidate,
                             const ClgChanges *changes)
{
    bool is_first_fix = diagnosis->scene.fixed.actions == NULL;
    g_auto(ClgChanges) alone = {0};
    if (!is_first_fix)
        clg_changes_add(&alone, diagnosis->scene.model, &candidate->finding);
    clg_finding_complete(&diagnosis->scene, rule, candidate, is_first_fix ? changes : &alone);
    ClgFinding *finding = clg_duplicate(&candidate->finding, sizeof *finding);
    candidate->finding = (ClgFinding){0};
    bool is_capped = finding->saving_ns >= most_credible_saving(diagnosis, finding);
    if (!finding->is_lead && (is_first_fix || is_capped))
        set_saving_alone(finding, finding->saving_ns);
    else if (!finding->is_lead)
        g_ptr_array_add(
            diagnosis->lone_replays,
            clg_task_offer(replay_alone,
                           clg_duplicate(&(LoneReplay){diagnosis, finding}, sizeof(LoneReplay))));
    g_ptr_array_add(diagnosis->findings, finding);
}

/* Returns whether it was accepted. */
static bool try_candidate(Diagnosis *diagnosis, const ClgRule *rule, ClgCandidate *candidate)
{
    ClgScene *scene = &diagnosis->scene;
    size_t size_of_ends = (scene->model->n_processes + 1) * sizeof(ClgTime);
    g_auto(ClgChanges) changes = clg_changes_copy(&scene->fixed, scene->model);
    clg_changes_add(&changes, scene->model, &candidate->finding);
    bool changes_nothing = !clg_fix_changes_replay(&candidate->finding);
    g_autofree ClgTime *ends = changes_nothing
                                   ? clg_duplicate(diagnosis->ends, size_of_ends)
                                   : clg_replay_run(scene->graph, scene->storage, &changes, NULL);
    if (!measure(diagnosis, rule, candidate, ends)) {
        note_minor_fault(diagnosis, rule, candidate, ends);
        return false;
    }
    accept_candidate(diagnosis, rule, candidate, &changes);
    if (rule->is_alternative)
        return true;
    memcpy(diagnosis->ends, ends, size_of_ends);
    clg_changes_clear(&scene->fixed);
    scene->fixed = changes;
    changes = (ClgChanges){0};
    return true;
}

static void try_candidates(Diagnosis *diagnosis, const ClgRule *rule, ClgLossCurve *curve)
{
    const ClgModel *model = diagnosis->scene.model;
    ClgTime least = rule->measure == CLG_MEASURE_NOTHING ? 1 : CLG_MAX_TIME;
    for (ClgIndex i = 0; i < model->n_processes; i++)
        least = MIN(least, diagnosis->thresholds[i] * threshold_factor(rule));
    ClgMinorFault minor = {0};
    g_autoptr(GPtrArray) candidates =
        clg_collect_candidates(&diagnosis->scene, rule, least, &minor, curve,
                               &diagnosis->coverage[number_of_rule(rule->name)]);
    if (minor.count > 0 && rule->measure != CLG_MEASURE_NOTHING)
        g_array_append_val(diagnosis->minor_faults, minor);
    for (guint i = 0, n_futile = 0; i < candidates->len && n_futile < MOST_FUTILE_REPLAYS; i++)
        n_futile += !try_candidate(diagnosis, rule, candidates->pdata[i]);
}

/* Runs the rule again on the burst alone, with the thresholds of that. */
static void try_burst(Diagnosis *diagnosis, const ClgRule *rule, ClgSpan burst)
{
    uint32_t n_processes = diagnosis->scene.model->n_processes;
    ClgTime *usual = diagnosis->thresholds;
    g_autofree ClgTime *thresholds = g_new(ClgTime, n_processes);
    for (ClgIndex i = 0; i < n_processes; i++)
        thresholds[i] = clg_span_length(burst) / 100 * CLG_PERCENT_OF_BURST;
    guint n_minor_faults = diagnosis->minor_faults->len;
    diagnosis->thresholds = thresholds;
    diagnosis->scene.burst = burst;
    try_candidates(diagnosis, rule, &(ClgLossCurve){0});
    diagnosis->scene.burst = (ClgSpan){0, 0};
    diagnosis->thresholds = usual;
    g_array_set_size(diagnosis->minor_faults, n_minor_faults);
}

static void apply_rule(Diagnosis *diagnosis, const ClgRule *rule)
{
    const ClgScene *scene = &diagnosis->scene;
    guint n_findings = diagnosis->findings->len;
    guint n_minor_faults = diagnosis->minor_faults->len;
    g_auto(ClgLossCurve) curve =
        rule->measure <= CLG_MEASURE_LOSS ? clg_loss_curve_new(scene->accounts) : (ClgLossCurve){0};
    try_candidates(diagnosis, rule, &curve);
    ClgSpan burst = clg_find_burst(scene->accounts, &curve, threshold_factor(rule));
    if (clg_span_length(burst) == 0)
        return;
    if (diagnosis->findings->len == n_findings) {
        try_burst(diagnosis, rule, burst);
        if (diagnosis->findings->len > n_findings)
            g_array_set_size(diagnosis->minor_faults, n_minor_faults);
    }
    for (guint i = n_findings; i < diagnosis->findings->len; i++)
        clg_finding_set_burst(scene->model, diagnosis->findings->pdata[i], burst);
}

static int compare_minor_faults(const void *a, const void *b)
{
    return clg_time_compare(((const ClgMinorFault *)b)->most_ns,
                            ((const ClgMinorFault *)a)->most_ns);
}

/* Two causes on one line would read as two costs. */
static void title_alternatives(ClgAnalysis *analysis)
{
    for (uint32_t i = 1; i < clg_analysis_count_ranked(analysis); i++) {
        ClgFinding *lead = &analysis->findings[analysis->ranking[i] - analysis->findings];
        const ClgFinding *before = analysis->ranking[i - 1];
        const ClgRule *rule = find_rule(lead->rule);
        if (rule != NULL && rule->second_title != NULL && !before->is_lead &&
            before->family == lead->family && before->frame == lead->frame)
            lead->title = rule->second_title;
    }
}

static void hand_over(Diagnosis *diagnosis, ClgAnalysis *analysis)
{
    g_ptr_array_unref(diagnosis->lone_replays);
    clg_apply_measurements(analysis, diagnosis->findings);
    analysis->findings = g_new(ClgFinding, diagnosis->findings->len + 1);
    for (guint i = 0; i < diagnosis->findings->len; i++) {
        analysis->findings[i] = *(ClgFinding *)diagnosis->findings->pdata[i];
        clg_finding_tell_of_mean(&analysis->findings[i]);
    }
    clg_rank_findings(analysis, diagnosis->findings->len);
    title_alternatives(analysis);
    analysis->coverage = diagnosis->coverage;
    g_ptr_array_add(analysis->owned, analysis->coverage);
    for (size_t i = 0; clg_rule_names()[i] != NULL; i++) {
        analysis->coverage[i].rule = clg_rule_names()[i];
        g_ptr_array_add(analysis->owned, analysis->coverage[i].reason);
    }
    g_array_sort(diagnosis->minor_faults, compare_minor_faults);
    analysis->n_minor_faults = diagnosis->minor_faults->len;
    analysis->minor_faults = (ClgMinorFault *)g_array_free(diagnosis->minor_faults, FALSE);
}

/* Returns the mean length for each shape. The rules' model may have estimated times where that of
 * the analysis has none, and those do not count in its sums. */
static ClgTime *measure_commands(ClgAnalysis *analysis, const ClgModel *model, uint8_t *lasting)
{
    analysis->shape_ns = g_new0(ClgTime, model->n_shapes + 1);
    g_ptr_array_add(analysis->owned, analysis->shape_ns);
    ClgTime *mean_ns = g_new0(ClgTime, model->n_shapes + 1);
    g_autofree uint32_t *counts = g_new0(uint32_t, model->n_shapes + 1);
    for (ClgIndex i = 0; i < model->n_commands; i++) {
        if (!clg_has_times(model, i))
            continue;
        ClgIndex shape = model->commands[i].shape;
        ClgTime length = clg_length_of_command(model, i);
        counts[shape]++;
        clg_time_add(&mean_ns[shape], length);
        if (clg_has_times(analysis->model, i))
            clg_time_add(&analysis->shape_ns[shape], length);
        if (length >= CLG_SHORTEST_OVERLAPPED)
            clg_bit_set(lasting, i);
    }
    for (ClgIndex shape = 0; shape < model->n_shapes; shape++)
        mean_ns[shape] /= MAX(1, counts[shape]);
    return mean_ns;
}

bool clg_diagnose(ClgAnalysis *analysis, const ClgGraph *graph, const uint8_t *estimated,
                  const ClgProgress *progress)
{
    const ClgModel *model = graph->model;
    g_autofree uint8_t *lasting = clg_bits_new(model->n_commands);
    g_autofree ClgTime *mean_ns = measure_commands(analysis, model, lasting);
    g_autoptr(ClgStorage) storage = clg_storage_new(model);
    g_autoptr(ClgLoopMap) loops = clg_loop_map_new(model);
    g_autoptr(ClgPlaces) places = clg_places_new(graph, loops);
    g_autofree ClgRepeat *repeats = clg_find_repeats(graph, storage);
    g_autofree ClgTime *thresholds = clg_find_thresholds(analysis);
    g_autofree ClgTime *real_ends = g_new0(ClgTime, model->n_processes + 1);
    g_autofree ClgTime *ends = g_new0(ClgTime, model->n_processes + 1);
    for (ClgIndex i = 0; i < model->n_processes; i++)
        ends[i] = real_ends[i] = model->processes[i].end_ns;
    g_autoptr(GPtrArray) findings = g_ptr_array_new_with_free_func(g_free);
    Diagnosis diagnosis = {
        {model, graph, storage, places, loops, .estimated = estimated, repeats, analysis,
         .mean_ns = mean_ns, lasting},
        thresholds,
        real_ends,
        ends,
        findings,
        g_array_new(FALSE, FALSE, sizeof(ClgMinorFault)),
        g_new0(ClgCoverage, G_N_ELEMENTS(rules)),
        g_ptr_array_new_with_free_func((GDestroyNotify)clg_task_free),
    };

    diagnosis.scene.n_untimed = count_untimed(&diagnosis.scene);
    size_t n_rules = G_N_ELEMENTS(rules);
    size_t done = 0;
    while (done < n_rules &&
           clg_progress_update(progress, "Analysing", 0.4 + 0.4 * (double)done / (double)n_rules))
        apply_rule(&diagnosis, rules[done++]);
    hand_over(&diagnosis, analysis);
    clg_changes_clear(&diagnosis.scene.fixed);
    return done == n_rules;
}
