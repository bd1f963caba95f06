#include "libtrace/analysis/diagnosis.h"

#include "libtrace/analysis/analysis.h"
#include "libtrace/analysis/findings/finding.h"
#include "libtrace/analysis/replay/replay.h"
#include "libtrace/model/describe.h"

#define CLG_RULE(name) extern const ClgRule clg_rule_##name;
#include "libtrace/analysis/rules/rules.def"
#undef CLG_RULE

static const ClgRule *const rules[] = {
#define CLG_RULE(name) &clg_rule_##name,
#include "libtrace/analysis/rules/rules.def"
#undef CLG_RULE
};

typedef struct {
    ClgScene scene;
    ClgTime *thresholds; /* for each process */
    ClgTime *real_ends;
    ClgTime *ends; /* with the fixes so far */
    GArray *findings;
    bool is_large;
} Diagnosis;

const char *const *clg_rule_names(void)
{
    static const char *names[G_N_ELEMENTS(rules) + 1];
    static gsize ready;
    if (g_once_init_enter(&ready)) {
        for (size_t i = 0; i < G_N_ELEMENTS(rules); i++)
            names[i] = rules[i]->name;
        g_once_init_leave(&ready, 1);
    }
    return names;
}

bool clg_rule_was_checked(const ClgAnalysis *analysis, const char *rule)
{
    for (size_t i = 0; i < G_N_ELEMENTS(rules); i++) {
        if (strcmp(rules[i]->name, rule) == 0)
            return !(rules[i]->needs_timestamps && analysis->trust.any_from_host_calls);
    }
    return false;
}

static ClgTime *find_thresholds(const ClgAnalysis *analysis)
{
    const ClgModel *model = analysis->model;
    g_autofree ClgTime *stuck = g_new0(ClgTime, model->n_processes + 1);
    for (uint32_t i = 0; i < analysis->n_stuck_calls; i++) {
        ClgIndex call = analysis->stuck_calls[i].call;
        if (clg_call_site(model, call)->kind != CLG_CALL_BUILD)
            clg_time_raise(&stuck[clg_process_of_call(model, call)],
                           clg_length_of_call(model, call));
    }
    ClgTime *thresholds = g_new0(ClgTime, model->n_processes + 1);
    for (ClgIndex i = 0; i < model->n_processes; i++) {
        const ClgTime *part = analysis->process_part_ns[i];
        ClgTime work = part[CLG_PART_KERNELS] + part[CLG_PART_TRANSFERS] + part[CLG_PART_LATENCY] +
                       part[CLG_PART_HOST_WORK];
        work = MAX(0, work - stuck[i]) / 100;
        ClgTime life = work + (part[CLG_PART_STARTUP] + part[CLG_PART_TEARDOWN]) / 100;
        thresholds[i] = MAX(CLG_ALWAYS_NOTICEABLE, work * CLG_PERCENT_OF_LONG_WORK);
        thresholds[i] = MIN(thresholds[i], work * CLG_PERCENT_OF_WORK);
        clg_time_raise(&thresholds[i], MAX(CLG_LEAST_SAVING, life * CLG_PERCENT_OF_LIFE));
    }
    return thresholds;
}

/* Sets the saving from `before` to `after`, over the processes where it is worth having. */
static bool weigh(const Diagnosis *diagnosis, ClgFinding *finding, const ClgTime *before,
                  const ClgTime *after, bool any_saving)
{
    g_autofree ClgIndex *gainers = g_new(ClgIndex, finding->n_processes);
    uint32_t n_gainers = 0;
    for (uint32_t i = 0; i < finding->n_processes; i++) {
        ClgIndex process = finding->processes[i];
        if (before[process] - after[process] >= (any_saving ? 1 : diagnosis->thresholds[process]))
            gainers[n_gainers++] = process;
    }
    g_autoptr(GArray) groups =
        clg_group_processes(diagnosis->scene.model, gainers, n_gainers, before, after);
    ClgTime saving = 0;
    ClgTime most = 0;
    for (guint i = 0; i < groups->len; i++) {
        clg_time_add(&saving, g_array_index(groups, ClgProcessGroup, i).gain_ns);
        clg_time_add(&most, g_array_index(groups, ClgProcessGroup, i).largest_gain_ns);
    }
    finding->saving_ns = saving;
    finding->saving_low_ns = saving - saving / 100 * CLG_NOISE_PERCENT;
    finding->saving_high_ns = most + most / 100 * CLG_NOISE_PERCENT;
    return n_gainers > 0;
}

/* A saving is what a fix adds to those before it, so that savings add up. Alone it may gain more
 * or less; then the range takes that in, and a remark is returned. */
static char *weigh_alone(const Diagnosis *diagnosis, ClgFinding *finding)
{
    const ClgScene *scene = &diagnosis->scene;
    if (diagnosis->findings->len == 0 || diagnosis->is_large)
        return NULL;
    g_auto(ClgChanges) changes = {0};
    clg_changes_add(&changes, scene->model, finding);
    g_autofree ClgTime *ends = clg_replay_run(scene->graph, scene->storage, &changes, NULL);
    ClgFinding alone = *finding;
    weigh(diagnosis, &alone, diagnosis->real_ends, ends, true);
    if (alone.saving_ns >= finding->saving_low_ns && alone.saving_ns <= finding->saving_high_ns)
        return NULL;
    finding->saving_low_ns = MIN(finding->saving_low_ns, alone.saving_low_ns);
    clg_time_raise(&finding->saving_high_ns, alone.saving_high_ns);
    g_autofree char *saving = clg_describe_duration(alone.saving_ns);
    return g_strdup_printf(
        "The saving counts on top of the other findings' fixes; this fix alone would save %s.",
        saving);
}

static bool loses_enough_cpu_time(const Diagnosis *diagnosis, const ClgCandidate *candidate)
{
    ClgTime needed = 0;
    for (uint32_t i = 0; i < candidate->finding.n_processes; i++)
        clg_time_add(&needed, diagnosis->thresholds[candidate->finding.processes[i]]);
    return candidate->loss_ns >= needed;
}

static void try_candidate(Diagnosis *diagnosis, const ClgRule *rule, ClgCandidate *candidate)
{
    ClgScene *scene = &diagnosis->scene;
    ClgFinding *finding = &candidate->finding;
    g_auto(ClgChanges) changes = clg_changes_copy(&scene->fixed, scene->model);
    clg_changes_add(&changes, scene->model, finding);
    g_autofree ClgTime *ends = clg_replay_run(scene->graph, scene->storage, &changes, NULL);
    bool saves = weigh(diagnosis, finding, diagnosis->ends, ends, rule->loses_cpu_time);
    if (rule->loses_cpu_time ? !loses_enough_cpu_time(diagnosis, candidate) : !saves)
        return;
    g_autofree char *remark = weigh_alone(diagnosis, finding);
    clg_finding_complete(scene, rule, candidate, remark);
    g_array_append_val(diagnosis->findings, *finding);
    *finding = (ClgFinding){0};
    memcpy(diagnosis->ends, ends, scene->model->n_processes * sizeof(ClgTime));
    clg_changes_clear(&scene->fixed);
    scene->fixed = changes;
    changes = (ClgChanges){0};
}

static void apply_rule(Diagnosis *diagnosis, const ClgRule *rule)
{

    ClgTime least = CLG_MAX_TIME;
    for (ClgIndex i = 0; i < diagnosis->scene.model->n_processes; i++)
        least = MIN(least, diagnosis->thresholds[i]);
    g_autoptr(GPtrArray) candidates = clg_collect_candidates(
        &diagnosis->scene, rule, least,
        diagnosis->is_large ? CLG_MOST_CANDIDATES_IF_LARGE : CLG_MOST_CANDIDATES);
    for (guint i = 0; i < candidates->len; i++)
        try_candidate(diagnosis, rule, candidates->pdata[i]);
}

static int compare_findings(const void *a, const void *b)
{
    return clg_time_compare(((const ClgFinding *)b)->saving_ns, ((const ClgFinding *)a)->saving_ns);
}

bool clg_diagnose(ClgAnalysis *analysis, const ClgGraph *graph, const uint8_t *estimated,
                  const ClgProgress *progress)
{
    const ClgModel *model = graph->model;
    g_autoptr(ClgStorage) storage = clg_storage_new(model);
    g_autoptr(ClgPlaces) places = clg_places_new(graph);
    g_autofree ClgTime *thresholds = find_thresholds(analysis);
    g_autofree ClgTime *real_ends = g_new0(ClgTime, model->n_processes + 1);
    g_autofree ClgTime *ends = g_new0(ClgTime, model->n_processes + 1);
    for (ClgIndex i = 0; i < model->n_processes; i++)
        ends[i] = real_ends[i] = model->processes[i].end_ns;
    Diagnosis diagnosis = {
        {model, graph, storage, places, .estimated = estimated},
        thresholds,
        real_ends,
        ends,
        g_array_new(FALSE, FALSE, sizeof(ClgFinding)),
        model->n_calls > CLG_LARGE_TRACE_CALLS,
    };
    size_t n_rules = G_N_ELEMENTS(rules);
    size_t done = 0;
    while (done < n_rules &&
           clg_progress_update(progress, "Analysing", 0.4 + 0.4 * (double)done / (double)n_rules))
        apply_rule(&diagnosis, rules[done++]);
    clg_changes_clear(&diagnosis.scene.fixed);
    g_array_sort(diagnosis.findings, compare_findings);
    analysis->n_findings = diagnosis.findings->len;
    analysis->findings = (ClgFinding *)g_array_free(diagnosis.findings, FALSE);
    return done == n_rules;
}
