#include "cli/comparison.h"

#include "cli/match.h"
#include "cli/phrase.h"
#include "libtrace/model/describe.h"

static ClgTime total_of(const ClgGroup *group)
{
    if (group == NULL)
        return 0;
    return group->n_timed > 0 ? group->total_ns : CLG_NO_TIME;
}

static void add_pair(ClgGroupPairs *pairs, const ClgGroup *before, const ClgGroup *after)
{
    CLG_MODEL_APPEND(pairs, pairs,
                     (ClgGroupPair){{before, after},
                                    clg_judge_change(before, after),
                                    clg_time_change(total_of(before), total_of(after))});
}

static int compare_pairs(const void *first, const void *second, G_GNUC_UNUSED void *data)
{
    ClgTime a = ((const ClgGroupPair *)first)->change_ns;
    ClgTime b = ((const ClgGroupPair *)second)->change_ns;
    a = a == CLG_NO_TIME ? 0 : ABS(a);
    b = b == CLG_NO_TIME ? 0 : ABS(b);
    return (a < b) - (a > b);
}

/* The first items of each side stand for the groups of `statistics`. */
static ClgGroupPairs pair_groups(const ClgMatchSide sides[2], const ClgStatistics *before,
                                 const ClgStatistics *after)
{
    ClgGroupPairs pairs = {0};
    for (ClgIndex i = 0; i < before->n_groups; i++) {
        ClgIndex partner = sides[CLG_BEFORE].items[i].partner;
        add_pair(&pairs, &before->groups[i], partner != CLG_NONE ? &after->groups[partner] : NULL);
    }
    for (ClgIndex i = 0; i < after->n_groups; i++) {
        if (sides[CLG_AFTER].items[i].partner == CLG_NONE)
            add_pair(&pairs, NULL, &after->groups[i]);
    }
    if (pairs.n_pairs > 0)
        g_qsort_with_data(pairs.pairs, (int)pairs.n_pairs, sizeof *pairs.pairs, compare_pairs,
                          NULL);
    return pairs;
}

static ClgMatchSide list_commands(const ClgModel *model, const ClgStatistics *statistics)
{
    ClgMatchSide side = {0};
    for (ClgIndex i = 0; i < statistics->n_groups; i++) {
        const ClgShape *shape = &model->shapes[statistics->groups[i].example];
        const char *work = clg_phrase_work_size(shape);
        const char *launch = clg_phrase("%s %s", work != NULL ? work : "",
                                        shape->local_args != NULL ? shape->local_args : "");
        CLG_MODEL_APPEND(&side, items,
                         (ClgMatchItem){.what = clg_phrase_take(clg_describe_shape(shape)),
                                        .subject = launch,
                                        .count = statistics->groups[i].count});
    }
    return side;
}

static ClgGroupPairs pair_commands(const ClgComparison *comparison, const ClgStatistics *before,
                                   const ClgStatistics *after)
{
    ClgMatchSide sides[] = {list_commands(comparison->studies[CLG_BEFORE]->model, before),
                            list_commands(comparison->studies[CLG_AFTER]->model, after)};
    clg_match(&sides[CLG_BEFORE], &sides[CLG_AFTER]);
    ClgGroupPairs pairs = pair_groups(sides, before, after);
    g_free(sides[CLG_BEFORE].items);
    g_free(sides[CLG_AFTER].items);
    return pairs;
}

/* Call sites, then findings. They are matched together because sites show how lines shifted. */
static ClgMatchSide list_places(const ClgStudy *study)
{
    const ClgModel *model = study->model;
    ClgMatchSide side = {0};
    if (study->sites->n_groups == 0)
        return side;
    for (ClgIndex i = 0; i < study->sites->n_groups; i++) {
        const ClgSite *site = &model->sites[study->sites->groups[i].example];
        CLG_MODEL_APPEND(&side, items,
                         (ClgMatchItem){.what = clg_phrase("call %s", site->function),
                                        .frame = clg_stack_own_frame(model, site->stack),
                                        .count = study->sites->groups[i].count});
    }
    for (ClgIndex i = model->n_commands; i-- > 0;) {
        ClgIndex group = study->sites->group_of[model->calls[model->commands[i].call].site];
        side.items[group].subject = clg_command_shape(model, i)->name;
    }
    for (uint32_t i = 0; i < study->analysis->n_findings; i++) {
        const ClgFinding *finding = &study->analysis->findings[i];
        CLG_MODEL_APPEND(&side, items,
                         (ClgMatchItem){.what = finding->rule,
                                        .frame = clg_frame_at(model, finding->frame),
                                        .count = finding->count});
    }
    return side;
}

static void pair_places(ClgComparison *comparison, const ClgStudy *before, const ClgStudy *after)
{
    ClgMatchSide sides[] = {list_places(before), list_places(after)};
    clg_match(&sides[CLG_BEFORE], &sides[CLG_AFTER]);
    comparison->sites = pair_groups(sides, before->sites, after->sites);
    const ClgFinding *later = after->analysis->findings;
    for (uint32_t i = 0; i < before->analysis->n_findings; i++) {
        ClgIndex partner = sides[CLG_BEFORE].items[before->sites->n_groups + i].partner;
        CLG_MODEL_APPEND(
            comparison, findings,
            (ClgFindingPair){
                {&before->analysis->findings[i],
                 partner != CLG_NONE ? &later[partner - after->sites->n_groups] : NULL}});
    }
    for (uint32_t i = 0; i < after->analysis->n_findings; i++) {
        if (sides[CLG_AFTER].items[after->sites->n_groups + i].partner == CLG_NONE)
            CLG_MODEL_APPEND(comparison, findings, (ClgFindingPair){{NULL, &later[i]}});
    }
    g_free(sides[CLG_BEFORE].items);
    g_free(sides[CLG_AFTER].items);
}

const char *clg_finding_pair_status(const ClgFindingPair *pair)
{
    if (pair->findings[CLG_BEFORE] == NULL)
        return "new";
    return pair->findings[CLG_AFTER] == NULL ? "gone" : "stays";
}

/* Start-up and a cold kernel cache vary by more than many a fix saves, so they are left out. */
static void weigh_savings(ClgComparison *comparison, const ClgAnalysis *before,
                          const ClgAnalysis *after)
{
    for (uint32_t i = 0; i < comparison->n_findings; i++) {
        const ClgFinding *const *findings = comparison->findings[i].findings;
        if (findings[CLG_AFTER] != NULL)
            continue;
        comparison->n_gone++;
        comparison->predicted_ns += findings[CLG_BEFORE]->saving_ns;
        comparison->predicted_low_ns += findings[CLG_BEFORE]->saving_low_ns;
        comparison->predicted_high_ns += findings[CLG_BEFORE]->saving_high_ns;
    }
    comparison->counts_compilation = clg_measure_saving(before, "rebuild-in-loop") > 0 ||
                                     clg_measure_saving(after, "rebuild-in-loop") > 0;
    for (ClgPart part = 0; part < CLG_N_PARTS; part++) {
        if (part != CLG_PART_STARTUP &&
            (part != CLG_PART_COMPILATION || comparison->counts_compilation))
            comparison->real_ns += before->part_ns[part] - after->part_ns[part];
    }
}

static ClgTime longest_submit_delay(const ClgModel *model)
{
    ClgTime longest = 0;
    for (ClgIndex i = 0; i < model->n_commands; i++) {
        const ClgCommand *command = &model->commands[i];
        if (command->state == CLG_STATE_COMPLETE && command->queued_ns != CLG_NO_TIME &&
            command->submit_ns != CLG_NO_TIME)
            longest = MAX(longest, command->submit_ns - command->queued_ns);
    }
    return longest;
}

static void take_measures(ClgComparison *comparison, int side)
{
    const ClgStudy *study = comparison->studies[side];
    ClgIdleness idleness = clg_measure_idleness(study->analysis);
    ClgThreadUse callers = clg_measure_threads(study, true);
    ClgThreadUse others = clg_measure_threads(study, false);
    const struct {
        const char *name;
        const char *words;
        ClgTime value;
        bool needs_times;
    } measures[] = {
        {"device_idle_ns", "device idle", idleness.idle_ns, true},
        {"not_flushed_ns", "  for want of a flush", idleness.not_flushed_ns, true},
        {"longest_submit_delay_ns", "longest submit delay", longest_submit_delay(study->model),
         true},
        {"overlapped_ns", "2+ commands at once", idleness.overlapped_ns, true},
        {"caller_cpu_ns", "CPU time of threads that call OpenCL", callers.cpu_ns, false},
        {"caller_beside_device_ns", "  beside device work", callers.beside_device_ns, true},
        {"worker_cpu_ns", "CPU time of other threads", others.cpu_ns, false},
        {"worker_beside_device_ns", "  beside device work", others.beside_device_ns, true},
    };
    for (uint32_t i = 0; i < G_N_ELEMENTS(measures); i++) {
        if (i == comparison->n_measures)
            CLG_MODEL_APPEND(
                comparison, measures,
                (ClgMeasurePair){.name = measures[i].name, .words = measures[i].words});
        bool known = idleness.n_devices > 0 || !measures[i].needs_times;
        comparison->measures[i].values[side] = known ? measures[i].value : CLG_NO_TIME;
    }
}

static void collect_warnings(ClgComparison *comparison, const ClgStudy *before,
                             const ClgStudy *after)
{
    for (int side = CLG_BEFORE; side <= CLG_AFTER; side++) {
        const char *flaw = clg_study_flaw(comparison->studies[side]);
        if (flaw != NULL)
            CLG_MODEL_APPEND(comparison, warnings,
                             clg_phrase("In %s, %s.", comparison->studies[side]->path, flaw));
    }
    const char *mismatch = clg_study_mismatch(before, after);
    if (mismatch != NULL)
        CLG_MODEL_APPEND(comparison, warnings, clg_phrase("The runs differ: %s.", mismatch));
}

ClgComparison *clg_comparison_new(const ClgStudy *before, const ClgStudy *after)
{
    ClgComparison *comparison = g_new0(ClgComparison, 1);
    comparison->studies[CLG_BEFORE] = before;
    comparison->studies[CLG_AFTER] = after;
    comparison->kernels = pair_commands(comparison, before->kernels, after->kernels);
    comparison->transfers = pair_commands(comparison, before->transfers, after->transfers);
    pair_places(comparison, before, after);
    weigh_savings(comparison, before->analysis, after->analysis);
    take_measures(comparison, CLG_BEFORE);
    take_measures(comparison, CLG_AFTER);
    collect_warnings(comparison, before, after);
    return comparison;
}

void clg_comparison_free(ClgComparison *comparison)
{
    g_free(comparison->kernels.pairs);
    g_free(comparison->transfers.pairs);
    g_free(comparison->sites.pairs);
    g_free(comparison->findings);
    g_free(comparison->measures);
    g_free(comparison->warnings);
    g_free(comparison);
}
