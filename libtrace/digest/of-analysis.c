/* The results of the analysis, field by field as in results.h. */
#include "libtrace/analysis/host/walk.h"
#include "libtrace/analysis/replay/fix.h"
#include "libtrace/digest/archive.h"

static void archive_activity(ClgArchive *archive, ClgActivity *activity, bool of_queue)
{
    SPAN(*activity);
    NUMBER(activity->busy_ns);
    NUMBER(activity->overlapped_ns);
    NUMBER(activity->most_at_once);
    NUMBER(activity->n_commands);
    NUMBERS(activity->idle_ns);
    NUMBERS(activity->longest_gap_ns);
    NUMBERS(activity->n_gaps_by_cause);
    NUMBERS(activity->host_ns);
    NUMBER(activity->n_gaps);
    PLACED_COLUMN(of_queue, activity->gaps, activity->n_gaps, LEADING_SPAN,
                  BOUND_OR_NONE(ClgGap, call, archive->model->n_calls),
                  BOUND(ClgGap, cause, CLG_N_CAUSES), BOUND(ClgGap, detail, CLG_N_DOINGS));
    BELOW(activity->longest_gap, MAX(activity->n_gaps, 1));
    NUMBER(activity->n_blanks);
    SPANS(activity->blanks, activity->n_blanks);
    NUMBER(activity->blank_ns);
    NUMBER(activity->n_compilations);
    SPANS(activity->compilations, activity->n_compilations);
}

static void archive_idle_code(ClgArchive *archive, ClgIdleCode *code)
{
    INDEX_OR_NONE(code->frame, frames);
    INDEX_OR_NONE(code->stack, stacks);
    INDEX_OR_NONE(code->site_before, sites);
    INDEX_OR_NONE(code->site_after, sites);
    INDEX(code->thread, threads);
    BELOW(code->doing, CLG_N_DOINGS);
    REQUIRE(!clg_doing_is_in_call(code->doing) || code->site_after != CLG_NONE);
    BELOW(code->part, CLG_N_PARTS);
    FLAG(code->is_pacing);
    FLAG(code->is_helper);
    NUMBER(code->idle_ns);
    TEXT_OR_NULL(code->callee);
}

/* What is read has only the public part of a GArray, as nobody changes or frees it. */
#define G_ARRAY(field, Type, elements)                                                             \
    ARRAY(field, 1);                                                                               \
    NUMBER((field)->len);                                                                          \
    Type *elements = (Type *)(void *)(field)->data /* NOLINT(bugprone-macro-parentheses) */

static void archive_idle_stacks(ClgArchive *archive, ClgAnalysis *analysis)
{
    G_ARRAY(analysis->idle_stacks, ClgIdleCode, stacks);
    EACH (code, stacks, analysis->idle_stacks->len)
        archive_idle_code(archive, code);
    SET(analysis->idle_stacks->data, stacks);
}

static void archive_stratum(ClgArchive *archive, void **key, GPtrArray *samples)
{
    const ClgHostSample *all = archive->model->host_samples;
    guint count = samples->len;
    NUMBER(*key);
    REQUIRE(NUMBER(count) > 0);
    for (guint i = 0; i < count; i++) {
        ClgIndex sample =
            archive->is_reading ? 0 : (ClgIndex)((const ClgHostSample *)samples->pdata[i] - all);
        INDEX(sample, host_samples);
        if (archive->is_reading)
            g_ptr_array_add(samples, (void *)&all[sample]);
    }
}

static void archive_host(ClgArchive *archive, ClgAnalysis *analysis)
{
    if (archive->is_reading)
        analysis->host = clg_archive_own(archive, clg_host_new_without_calls(analysis->model),
                                         (GDestroyNotify)clg_host_free);
    ClgHost *host = analysis->host;
    for (ClgIndex i = 0; i < analysis->model->n_threads; i++) {
        NUMBER(host->threads[i].n_calls);
        INDEXES(host->threads[i].calls, host->threads[i].n_calls, calls);
    }
    guint n_strata = g_hash_table_size(host->strata);
    NUMBER(n_strata);
    GHashTableIter strata;
    g_hash_table_iter_init(&strata, host->strata);
    for (guint i = 0; i < n_strata; i++) {
        void *key = NULL;
        void *samples = NULL;
        if (archive->is_reading)
            samples =
                clg_archive_own(archive, g_ptr_array_new(), (GDestroyNotify)g_ptr_array_unref);
        else
            g_hash_table_iter_next(&strata, &key, &samples);
        archive_stratum(archive, &key, samples);
        if (archive->is_reading)
            g_hash_table_insert(host->strata, key, g_ptr_array_ref(samples));
    }
}

static void archive_rule(ClgArchive *archive, const char **rule)
{
    const char *const *names = clg_rule_names();
    guint number = 0;
    while (!archive->is_reading && strcmp(names[number], *rule) != 0)
        number++;
    BELOW(number, g_strv_length((char **)names));
    SET(*rule, (void *)names[number]);
}

static void archive_sentences(ClgArchive *archive, char ***sentences)
{
    guint count = archive->is_reading ? 0 : g_strv_length(*sentences);
    NUMBER(count);
    EACH (sentence, *sentences, count)
        TEXT(*sentence);
}

/* A pointer into an array of the model, or NULL. */
#define ELEMENT(field, array)                                                                      \
    do {                                                                                           \
        ClgIndex index = (field) != NULL ? (ClgIndex)((field)-archive->model->array) : CLG_NONE;   \
        INDEX_OR_NONE(index, array);                                                               \
        SET(field, index != CLG_NONE ? &archive->model->array[index] : NULL);                      \
    } while (0)

static void archive_remedies(ClgArchive *archive, ClgFinding *finding)
{
    G_ARRAY(finding->remedies, ClgRemedy, remedies);
    EACH (remedy, remedies, finding->remedies->len) {
        BELOW(remedy->kind, CLG_N_REMEDY_KINDS);
        INDEX(remedy->site, sites);
        REQUIRE(NUMBER(remedy->n_calls) > 0);
        INDEXES(remedy->calls, remedy->n_calls, calls);
        NUMBER(remedy->option);
        FLAG(remedy->needs_events);
        INDEX_OR_NONE(remedy->other_site, sites);
        NUMBER(remedy->group_size);
        NUMBER(remedy->added_flags);
        NUMBER(remedy->removed_flags);
    }
    SET(finding->remedies->data, remedies);
}

static void archive_fix(ClgArchive *archive, ClgFix *fix)
{
    NUMBER(fix->n_effects);
    COLUMN(fix->effects, fix->n_effects, BOUND(ClgEffect, call, archive->model->n_calls),
           FREE(ClgEffect, ns), BOUND(ClgEffect, expectation, CLG_N_EXPECTATIONS));
    NUMBER(fix->loss_shape);
    TEXT_OR_NULL(fix->instance_noun);
}

static void archive_figures(ClgArchive *archive, ClgFinding *finding)
{
    NUMBER(finding->saving_ns);
    NUMBER(finding->saving_low_ns);
    NUMBER(finding->saving_high_ns);
    NUMBER(finding->alone_ns);
    NUMBER(finding->alone_low_ns);
    NUMBER(finding->alone_high_ns);
    NUMBER(finding->cost_ns);
    NUMBER(finding->own_ns);
    BELOW(finding->rank, CLG_RANK_REFUTED + 1);
}

static void archive_words(ClgArchive *archive, ClgFinding *finding)
{
    TEXT_OR_NULL(finding->condition);
    NUMBER(finding->n_conditions);
    NUMBER(finding->condition_kinds);
    TEXT_OR_NULL(finding->title);
    TEXT_OR_NULL(finding->cost);
    REQUIRE(!finding->is_lead || finding->cost != NULL);
    TEXT(finding->message);
    TEXT(finding->advice);
    archive_sentences(archive, &finding->evidence);
}

static void archive_finding(ClgArchive *archive, ClgFinding *finding)
{
    archive_rule(archive, &finding->rule);
    BELOW(finding->family, CLG_FAMILY_OTHER + 1);
    FLAG(finding->is_lead);
    NUMBER(finding->parts);
    INDEX(finding->site, sites);
    INDEX_OR_NONE(finding->frame, frames);
    INDEX_OR_NONE(finding->stack, stacks);
    INDEX_OR_NONE(finding->burst[0], calls);
    INDEX_OR_NONE(finding->burst[1], calls);
    REQUIRE((finding->burst[0] == CLG_NONE) == (finding->burst[1] == CLG_NONE));
    archive_figures(archive, finding);
    archive_words(archive, finding);
    NUMBER(finding->count);
    INDEXES(finding->instances, finding->count, calls);
    BELOW(finding->typical, finding->count);
    NUMBER(finding->n_commands);
    INDEXES(finding->commands, finding->n_commands, commands);
    NUMBER(finding->n_processes);
    INDEXES(finding->processes, finding->n_processes, processes);
    ELEMENT(finding->kernel_line, kernel_lines);
    ELEMENT(finding->trial, trials);
    archive_remedies(archive, finding);
    ARRAY(finding->fix, 1);
    archive_fix(archive, finding->fix);
}

static void archive_findings(ClgArchive *archive, ClgAnalysis *analysis)
{
    BELOW(analysis->n_findings, CLG_MAX_CALLS);
    BELOW(analysis->n_leads, CLG_MAX_CALLS);
    uint32_t count = clg_analysis_count_ranked(analysis);
    EACH (finding, analysis->findings, count)
        archive_finding(archive, finding);
    EACH (ranked, analysis->ranking, count) {
        ClgIndex index = archive->is_reading ? 0 : (ClgIndex)(*ranked - analysis->findings);
        BELOW(index, count);
        SET(*ranked, &analysis->findings[index]);
    }
    NUMBER(analysis->n_minor_faults);
    EACH (fault, analysis->minor_faults, analysis->n_minor_faults) {
        archive_rule(archive, &fault->rule);
        INDEX(fault->call, calls);
        NUMBER(fault->count);
        NUMBER(fault->most_ns);
    }
    guint n_rules = g_strv_length((char **)clg_rule_names());
    EACH (coverage, analysis->coverage, n_rules) {
        archive_rule(archive, &coverage->rule);
        TEXT_OR_NULL(coverage->reason);
        NUMBER(coverage->unseen_share);
    }
}

static void archive_trust(ClgArchive *archive, ClgTrust *trust)
{
    NUMBER(trust->clock_error_ns);
    NUMBERS(trust->n_by_state);
    NUMBER(trust->lost_calls);
    FLAG(trust->from_host_calls);
    FLAG(trust->any_from_host_calls);
    FLAG(trust->distorted);
    NUMBER(trust->distortion_ns);
    FLAG(trust->machine_was_busy);
    archive_sentences(archive, &trust->warnings);
}

static void archive_critical_path(ClgArchive *archive, ClgCriticalPath *path)
{
    COLUMN(path->command_bits, archive->model->n_commands / 8 + 1, {0, 1, .is_free = true});
    COLUMN(path->call_bits, archive->model->n_calls / 8 + 1, {0, 1, .is_free = true});
    NUMBER(path->n_commands);
    NUMBERS(path->part_ns);
}

static void archive_accounts(ClgArchive *archive, ClgAnalysis *analysis)
{
    const ClgModel *model = analysis->model;
    NUMBER(analysis->wall_ns);
    NUMBERS(analysis->part_ns);
    EACH (parts, analysis->process_part_ns, model->n_processes)
        NUMBERS(*parts);
    EACH (queue, analysis->queues, model->n_queues)
        archive_activity(archive, queue, true);
    EACH (device, analysis->devices, model->n_devices)
        archive_activity(archive, device, false);
    NUMBER(analysis->n_overlaps);
    EACH (overlap, analysis->overlaps, analysis->n_overlaps) {
        INDEX(overlap->first_queue, queues);
        INDEX(overlap->second_queue, queues);
        NUMBER(overlap->overlapped_ns);
    }
    EACH (ns, analysis->shape_ns, model->n_shapes)
        NUMBER(*ns);
    EACH (split, analysis->blocked, model->n_sites)
        clg_archive_split(archive, split);
    EACH (use, analysis->threads, model->n_threads) {
        NUMBER(use->cpu_ns);
        NUMBER(use->beside_device_ns);
    }
}

void clg_archive_split(ClgArchive *archive, ClgBlockedSplit *split)
{
    NUMBER(split->earlier_work_ns);
    NUMBER(split->own_transfer_ns);
    NUMBER(split->wake_up_ns);
}

void clg_archive_analysis(ClgArchive *archive, ClgAnalysis *analysis)
{
    archive_accounts(archive, analysis);
    NUMBER(analysis->n_idle_code);
    EACH (code, analysis->idle_code, analysis->n_idle_code)
        archive_idle_code(archive, code);
    archive_idle_stacks(archive, analysis);
    archive_host(archive, analysis);
    archive_critical_path(archive, &analysis->critical_path);
    archive_findings(archive, analysis);
    NUMBER(analysis->n_stuck_calls);
    EACH (stuck, analysis->stuck_calls, analysis->n_stuck_calls) {
        INDEX(stuck->call, calls);
        TEXT_OR_NULL(stuck->waited_for);
    }
    archive_trust(archive, &analysis->trust);
    COLUMN(analysis->covering_waits, analysis->model->n_commands,
           {0, sizeof(ClgIndex), analysis->model->n_calls, .may_be_none = true});
}
