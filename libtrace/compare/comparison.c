#include "libtrace/compare/comparison.h"

#include "libtrace/compare/match.h"
#include "libtrace/compare/sameness.h"
#include "libtrace/model/describe.h"
#include "libtrace/model/phrase.h"
#include "libtrace/summary/validity.h"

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
    ClgMatchSide sides[] = {list_commands(comparison->summaries[CLG_BEFORE]->model, before),
                            list_commands(comparison->summaries[CLG_AFTER]->model, after)};
    clg_match(&sides[CLG_BEFORE], &sides[CLG_AFTER]);
    ClgGroupPairs pairs = pair_groups(sides, before, after);
    g_free(sides[CLG_BEFORE].items);
    g_free(sides[CLG_AFTER].items);
    return pairs;
}

/* Call sites, then findings and leads. They are matched together because sites show how lines
 * shifted. */
static ClgMatchSide list_places(const ClgSummary *summary)
{
    const ClgModel *model = summary->model;
    const ClgStatistics *sites = clg_summary_sites(summary);
    ClgMatchSide side = {0};
    if (sites->n_groups == 0)
        return side;
    for (ClgIndex i = 0; i < sites->n_groups; i++) {
        const ClgSite *site = &model->sites[sites->groups[i].example];
        CLG_MODEL_APPEND(&side, items,
                         (ClgMatchItem){.what = clg_phrase("call %s", site->function),
                                        .frame = clg_stack_own_frame(model, site->stack),
                                        .count = sites->groups[i].count});
    }
    g_autofree ClgIndex *first_commands = clg_indexes_new(sites->n_groups);
    for (ClgIndex site = 0; site < model->n_sites; site++) {
        ClgIndex command = summary->first_command_by_site[site];
        ClgIndex group = sites->group_of[site];
        if (group == CLG_NONE || command >= first_commands[group])
            continue;
        first_commands[group] = command;
        side.items[group].subject = clg_command_shape(model, command)->name;
    }
    for (uint32_t i = 0; i < clg_analysis_count_ranked(summary->analysis); i++) {
        const ClgFinding *finding = summary->analysis->ranking[i];
        CLG_MODEL_APPEND(
            &side, items,
            (ClgMatchItem){.what = clg_phrase("%s %d", finding->rule, finding->is_lead),
                           .frame = clg_frame_at(model, finding->frame),
                           .count = finding->count});
    }
    return side;
}

static void pair_places(ClgComparison *comparison, const ClgSummary *before,
                        const ClgSummary *after)
{
    ClgMatchSide sides[] = {list_places(before), list_places(after)};
    clg_match(&sides[CLG_BEFORE], &sides[CLG_AFTER]);
    comparison->sites = pair_groups(sides, clg_summary_sites(before), clg_summary_sites(after));
    const ClgFinding **later = after->analysis->ranking;
    for (uint32_t i = 0; i < clg_analysis_count_ranked(before->analysis); i++) {
        ClgIndex partner = sides[CLG_BEFORE].items[clg_summary_sites(before)->n_groups + i].partner;
        CLG_MODEL_APPEND(
            comparison, findings,
            (ClgFindingPair){.findings = {before->analysis->ranking[i],
                                          partner != CLG_NONE
                                              ? later[partner - clg_summary_sites(after)->n_groups]
                                              : NULL}});
    }
    for (uint32_t i = 0; i < clg_analysis_count_ranked(after->analysis); i++) {
        if (sides[CLG_AFTER].items[clg_summary_sites(after)->n_groups + i].partner == CLG_NONE)
            CLG_MODEL_APPEND(comparison, findings, (ClgFindingPair){.findings = {NULL, later[i]}});
    }
    g_free(sides[CLG_BEFORE].items);
    g_free(sides[CLG_AFTER].items);
}

static void judge_lone_findings(ClgComparison *comparison, bool has_same_setting)
{
    bool is_rerun = has_same_setting && clg_runs_make_same_calls(comparison->summaries[CLG_BEFORE],
                                                                 comparison->summaries[CLG_AFTER]);
    for (uint32_t i = 0; i < comparison->n_findings; i++) {
        ClgFindingPair *pair = &comparison->findings[i];
        for (int side = CLG_BEFORE; side <= CLG_AFTER; side++) {
            const ClgSummary *summary = comparison->summaries[side];
            if (pair->findings[side] != NULL || pair->findings[!side] == NULL)
                continue;
            pair->blind_spot = clg_flaw_beside(summary, comparison->summaries[!side]);
            if (pair->blind_spot == NULL)
                pair->blind_spot = clg_find_blind_spot(summary, pair->findings[!side]->rule);
            pair->persists = pair->blind_spot == NULL &&
                             clg_fault_persists(comparison->summaries[!side], pair->findings[!side],
                                                summary, is_rerun);
        }
    }
}

const char *clg_finding_pair_status(const ClgFindingPair *pair)
{
    if (pair->blind_spot != NULL)
        return "unknown";
    if (pair->persists)
        return "stays";
    if (pair->findings[CLG_BEFORE] == NULL)
        return "new";
    return pair->findings[CLG_AFTER] == NULL ? "gone" : "stays";
}

/* A saving on top of other fixes says nothing of one that was made without them. */
static void predict_saving(ClgComparison *comparison)
{
    const ClgFinding *gone = NULL;
    for (uint32_t i = 0; i < comparison->n_findings; i++) {
        if (!clg_finding_pair_is_fixed(&comparison->findings[i]))
            continue;
        gone = comparison->findings[i].findings[CLG_BEFORE];
        comparison->n_gone++;
        comparison->predicted_ns += gone->saving_ns;
        comparison->predicted_low_ns += gone->saving_low_ns;
        comparison->predicted_high_ns += gone->saving_high_ns;
    }
    if (gone != NULL && comparison->n_gone == 1) {
        comparison->predicted_ns = gone->alone_ns;
        comparison->predicted_low_ns = gone->alone_low_ns;
        comparison->predicted_high_ns = gone->alone_high_ns;
    }
}

static bool has_finding_on_compilation(const ClgAnalysis *analysis)
{
    for (uint32_t i = 0; i < analysis->n_findings; i++) {
        if (analysis->findings[i].parts & CLG_PART_BIT(COMPILATION))
            return true;
    }
    return false;
}

/* Start-up and a cold kernel cache vary by more than many a fix saves, so they are left out. */
static void measure_saving(ClgComparison *comparison, const ClgAnalysis *before,
                           const ClgAnalysis *after)
{
    comparison->counts_compilation =
        has_finding_on_compilation(before) || has_finding_on_compilation(after);
    for (ClgPart part = 0; part < CLG_N_PARTS; part++) {
        if (part != CLG_PART_STARTUP &&
            (part != CLG_PART_COMPILATION || comparison->counts_compilation))
            comparison->real_ns += before->part_ns[part] - after->part_ns[part];
    }
}

static void take_measures(ClgComparison *comparison, int side)
{
    const ClgSummary *summary = comparison->summaries[side];
    ClgIdleness idleness = summary->idleness;

    const struct {
        const char *name;
        const char *words;
        ClgTime value;
        bool needs_times;
    } measures[] = {
        {"device_idle_ns", "device idle", idleness.idle_ns, true},
        {"not_flushed_ns", "  for want of a flush", idleness.not_flushed_ns, true},
        {"longest_submit_delay_ns", "longest submit delay", idleness.longest_submit_delay_ns, true},
        {"overlapped_ns", "2+ commands at once", idleness.overlapped_ns, true},
        {"caller_cpu_ns", "CPU time of threads that call OpenCL", summary->callers.cpu_ns, false},
        {"caller_beside_device_ns", "  beside device work", summary->callers.beside_device_ns,
         true},
        {"worker_cpu_ns", "CPU time of other threads", summary->workers.cpu_ns, false},
        {"worker_beside_device_ns", "  beside device work", summary->workers.beside_device_ns,
         true},
    };
    for (uint32_t i = 0; i < G_N_ELEMENTS(measures); i++) {
        if (i == comparison->n_measures)
            CLG_MODEL_APPEND(comparison, measures,
                             (ClgMeasurePair){.name = measures[i].name,
                                              .words = measures[i].words,
                                              .needs_times = measures[i].needs_times});
        bool known = idleness.n_devices > 0 || !measures[i].needs_times;
        comparison->measures[i].values[side] = known ? measures[i].value : CLG_NO_TIME;
    }
}

static void warn_of_run(ClgComparison *comparison, int side)
{
    const ClgSummary *summary = comparison->summaries[side];
    const char *path = comparison->paths[side];
    const ClgValidity *validity = &summary->validity;
    const char *reasons[] = {
        validity->exit_status != 0 && !validity->is_cut_short
            ? clg_phrase("the program ended with status %d", validity->exit_status)
            : NULL,
        validity->flaw,
        validity->is_cut_short ? NULL : validity->unseen.reasons[CLG_NEEDS_RUN],
        summary->left_out_ns > 0
            ? clg_phrase("the program was stopped or not recorded for %s, which is left out",
                         clg_phrase_time(summary->left_out_ns))
            : NULL,
    };
    for (size_t i = 0; i < G_N_ELEMENTS(reasons); i++) {
        if (reasons[i] != NULL)
            CLG_MODEL_APPEND(comparison, warnings, clg_phrase("In %s, %s.", path, reasons[i]));
    }
}

static void collect_warnings(ClgComparison *comparison, const ClgSummary *before,
                             const ClgSummary *after)
{
    warn_of_run(comparison, CLG_BEFORE);
    warn_of_run(comparison, CLG_AFTER);
    const char *mismatch = clg_find_mismatch(before, after);
    if (mismatch != NULL)
        CLG_MODEL_APPEND(comparison, warnings, clg_phrase("The runs differ: %s.", mismatch));
    g_autoptr(GPtrArray) changes = clg_list_changes_of_setting(
        before, comparison->paths[CLG_BEFORE], after, comparison->paths[CLG_AFTER]);
    for (guint i = 0; i < changes->len; i++) {
        const char *change = changes->pdata[i];
        CLG_MODEL_APPEND(comparison, warnings, clg_phrase("The runs differ: %s.", change));
        CLG_MODEL_APPEND(comparison, other_changes, change);
    }
    comparison->is_comparable = mismatch == NULL && clg_flaw_beside(before, after) == NULL &&
                                clg_flaw_beside(after, before) == NULL;
    for (int side = CLG_BEFORE; side <= CLG_AFTER; side++) {
        if (comparison->summaries[side]->analysis->trust.machine_was_busy)
            CLG_MODEL_APPEND(comparison, warnings,
                             clg_phrase("In %s, the machine was too busy to judge the times well.",
                                        comparison->paths[side]));
    }
}

ClgComparison *clg_comparison_new(const ClgSummary *before, const ClgSummary *after,
                                  char *const paths[2])
{
    ClgComparison *comparison = g_new0(ClgComparison, 1);
    comparison->summaries[CLG_BEFORE] = before;
    comparison->summaries[CLG_AFTER] = after;
    comparison->paths = paths;
    comparison->kernels =
        pair_commands(comparison, clg_summary_kernels(before), clg_summary_kernels(after));
    comparison->transfers =
        pair_commands(comparison, clg_summary_transfers(before), clg_summary_transfers(after));
    pair_places(comparison, before, after);
    collect_warnings(comparison, before, after);
    judge_lone_findings(comparison, comparison->n_other_changes == 0);
    predict_saving(comparison);
    measure_saving(comparison, before->analysis, after->analysis);
    take_measures(comparison, CLG_BEFORE);
    take_measures(comparison, CLG_AFTER);
    if (comparison->is_comparable && comparison->n_gone > 0)
        clg_comparison_find_other_changes(comparison);
    return comparison;
}

void clg_comparison_free(ClgComparison *comparison)
{
    g_free(comparison->kernels.pairs);
    g_free(comparison->transfers.pairs);
    g_free(comparison->sites.pairs);
    g_free(comparison->findings);
    g_free(comparison->measures);
    g_free(comparison->other_changes);
    g_free(comparison->warnings);
    g_free(comparison);
}
