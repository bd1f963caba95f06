#include "libtrace/summary/validity.h"

#include "libtrace/analysis/base/support.h"
#include "libtrace/model/phrase.h"

#include <signal.h>
#include <string.h>

/* A process that vanished this far into a call was more likely killed for hanging than crashed. */
#define SHORTEST_HANG (500 * CLG_MILLISECOND)

static int signal_of(const ClgProcess *process)
{
    int number = MAX(process->exit_status, 0) - CLG_SIGNAL_STATUS;
    return number > 0 && number < NSIG ? number : 0; /* exit(-1) gives 255 */
}

static bool has_crashed(const ClgProcess *process)
{
    int number = signal_of(process);
    return number == SIGSEGV || number == SIGBUS || number == SIGILL || number == SIGFPE ||
           number == SIGABRT || number == SIGTRAP || number == SIGSYS;
}

static bool has_died(const ClgProcess *process)
{
    return signal_of(process) != 0 || process->vanished;
}

const char *clg_phrase_ending(const ClgProcess *process)
{
    int number = signal_of(process);
    if (number != 0)
        return clg_phrase("%s signal %d (%s)",
                          has_crashed(process) ? "crashed with" : "was ended by", number,
                          g_strsignal(number));
    if (process->vanished)
        return "crashed or was killed";
    return clg_ended_with_error(process) ? clg_phrase("ended with status %d", process->exit_status)
                                         : NULL;
}

const char *clg_label_ending(const ClgModel *model, ClgIndex process, ClgIndex call)
{
    if (has_crashed(&model->processes[process]))
        return "Crashed";
    if (model->processes[process].vanished &&
        (call == CLG_NONE || clg_length_of_call(model, call) < SHORTEST_HANG))
        return "Crashed or killed";
    if (call != CLG_NONE)
        return "Stuck";
    return has_died(&model->processes[process]) ? "Killed" : "Failed";
}

static int32_t find_exit_status(const ClgSummary *summary)
{
    for (ClgIndex i = 0; i < summary->model->n_processes; i++) {
        const ClgProcess *process = &summary->model->processes[i];
        if (summary->processes[i].n_calls > 0 && clg_ended_with_error(process))
            return process->exit_status;
    }
    return 0;
}

static ClgIndex find_stuck_call(const ClgAnalysis *analysis, ClgIndex process)
{
    for (uint32_t i = 0; i < analysis->n_stuck_calls; i++) {
        if (clg_process_of_call(analysis->model, analysis->stuck_calls[i].call) == process)
            return analysis->stuck_calls[i].call;
    }
    return CLG_NONE;
}

/* Why the trace does not hold a whole run, and a headline for that. */
static ClgVerdict find_cut(const ClgSummary *summary)
{
    const ClgModel *model = summary->model;
    if (model->n_calls == 0)
        return (ClgVerdict){"No OpenCL call", "no OpenCL call was recorded"};
    for (ClgIndex i = 0; i < model->n_processes; i++) {
        const ClgProcess *process = &model->processes[i];
        if (process->stop_reason != NULL || process->lost_calls > 0)
            return (ClgVerdict){"Recording stopped early", "recording stopped early"};
        if (summary->processes[i].n_calls > 0 &&
            (has_died(process) || process->exit_status > CLG_SIGNAL_STATUS))
            return (ClgVerdict){
                clg_label_ending(model, i, find_stuck_call(summary->analysis, i)),
                clg_phrase("%s %s", clg_phrase_subject(model, i), clg_phrase_ending(process))};
    }
    for (uint32_t i = 0; i < summary->analysis->n_stuck_calls; i++) {
        const ClgSite *site = clg_call_site(model, summary->analysis->stuck_calls[i].call);
        const ClgProcess *process = &model->processes[model->threads[site->thread].process];
        if (process->exit_status != 0)
            return (ClgVerdict){
                "Stuck", clg_phrase("a call of %s %s", site->function,
                                    process->ran_on ? "has not returned" : "never returned")};
    }
    return (ClgVerdict){0};
}

static ClgVerdict describe_failures(const ClgModel *model, const ClgFailures *failures)
{
    const ClgFailure *first = failures->groups;
    if (failures->count == 0)
        return (ClgVerdict){0};
    const char *function = clg_call_site(model, first->call)->function;
    return (ClgVerdict){clg_phrase("%s failed", first->of_command ? "A command" : function),
                        clg_phrase_failure(model, first)};
}

/* A failure spoils all that follows it, so a window also counts the failures before it. */
ClgValidity clg_judge_validity(const ClgSummary *summary, const ClgModel *model,
                               ClgTimeWindow window)
{
    ClgFailures so_far = summary->failures;
    if (window.n_spans > 0)
        so_far = clg_find_failures(model, window.spans[window.n_spans - 1].end_ns + 1);
    ClgVerdict cut = find_cut(summary);
    ClgVerdict flaw = cut.text != NULL ? cut : describe_failures(model, &so_far);
    if (window.n_spans > 0)
        g_free(so_far.groups);
    return (ClgValidity){.exit_status = find_exit_status(summary),
                         .flaw = flaw.text,
                         .headline = flaw.headline,
                         .is_cut_short = cut.text != NULL,
                         .n_failures = so_far.count,
                         .unseen = summary->validity.unseen};
}

ClgValidity clg_validity_copy(ClgValidity validity)
{
    validity.flaw = clg_phrase_take(g_strdup(validity.flaw));
    validity.headline = clg_phrase_take(g_strdup(validity.headline));
    for (ClgNeed need = 0; need < CLG_N_NEEDS; need++)
        validity.unseen.reasons[need] = clg_phrase_take(g_strdup(validity.unseen.reasons[need]));
    validity.unseen.calls = clg_phrase_take(g_strdup(validity.unseen.calls));
    return validity;
}

static bool have_same_failures(const ClgSummary *first, const ClgSummary *second)
{
    const ClgFailures *ours = &first->failures;
    const ClgFailures *theirs = &second->failures;
    uint32_t n_groups = ours->n_groups - ours->n_probes;
    bool same = first->validity.n_failures == second->validity.n_failures &&
                n_groups == theirs->n_groups - theirs->n_probes;
    for (uint32_t i = 0; same && i < n_groups; i++)
        same = ours->groups[i].result == theirs->groups[i].result &&
               ours->groups[i].count == theirs->groups[i].count;
    return same;
}

const char *clg_flaw_beside(const ClgSummary *summary, const ClgSummary *other)
{
    const ClgValidity *validity = &summary->validity;
    bool is_excused = !validity->is_cut_short && have_same_failures(summary, other);
    return validity->flaw != NULL && !is_excused ? validity->flaw
                                                 : validity->unseen.reasons[CLG_NEEDS_RUN];
}

static bool saw_any_fault(const ClgAnalysis *analysis, const char *rule)
{
    for (uint32_t i = 0; i < clg_analysis_count_ranked(analysis); i++) {
        if (strcmp(analysis->findings[i].rule, rule) == 0)
            return true;
    }
    for (uint32_t i = 0; i < analysis->n_minor_faults; i++) {
        if (strcmp(analysis->minor_faults[i].rule, rule) == 0)
            return true;
    }
    return false;
}

/* The first rule that predicts savings, was not checked in full, and bears on `later`; any such for
 * NULL. A fault is measured on top of the fixes of earlier rules, which may also claim its calls.
 */
static const char *find_unchecked_saving(const ClgAnalysis *analysis, const char *later)
{
    for (const char *const *rule = clg_rule_names(); g_strcmp0(*rule, later) != 0; rule++) {
        const char *reason = clg_rule_coverage(analysis, *rule)->reason;
        if (reason != NULL && clg_rule_predicts_savings(*rule) &&
            (later == NULL || saw_any_fault(analysis, later) || saw_any_fault(analysis, *rule)))
            return clg_phrase("%s%s was not checked: %s",
                              later != NULL ? "its cost depends on other fixes, and " : "", *rule,
                              reason);
    }
    return NULL;
}

const char *clg_find_blind_spot(const ClgSummary *summary, const char *rule)
{
    bool measures_time = rule == NULL || clg_rule_measures_time(rule);
    const ClgUnseen *unseen = &summary->validity.unseen;
    const char *reason = unseen->reasons[measures_time ? CLG_NEEDS_CPU_TIMES : CLG_NEEDS_COMMANDS];
    if (reason == NULL)
        reason = unseen->calls;
    if (reason == NULL && rule != NULL)
        reason = clg_rule_coverage(summary->analysis, rule)->reason;
    if (reason == NULL && measures_time)
        reason = find_unchecked_saving(summary->analysis, rule);
    return reason;
}

const char *clg_find_mismatch(const ClgSummary *first, const ClgSummary *second)
{
    if (first->model->n_calls == 0 || second->model->n_calls == 0)
        return NULL;
    if (first->model->processes[0].host_only != second->model->processes[0].host_only)
        return "only one was recorded with --host-only, which costs less";
    if (first->validity.exit_status != second->validity.exit_status)
        return clg_phrase("one ended with status %d and the other with %d",
                          first->validity.exit_status, second->validity.exit_status);
    return NULL;
}

static bool was_sampled(const ClgModel *model)
{
    for (ClgIndex i = 0; i < model->n_processes; i++) {
        if (model->processes[i].sampled)
            return true;
    }
    return false;
}

static const char *find_uneven_timing(const ClgSummary *first, const char *first_name,
                                      const ClgSummary *second, const char *second_name)
{
    bool first_is_sampled = was_sampled(first->model);
    const ClgTrust *full = &(first_is_sampled ? second : first)->analysis->trust;
    if (first_is_sampled == was_sampled(second->model) || !full->distorted)
        return NULL;
    return clg_phrase("only %s was sampled, and timing every command added about %s to %s; record "
                      "both with --sampled",
                      first_is_sampled ? first_name : second_name,
                      clg_phrase_time(full->distortion_ns),
                      first_is_sampled ? second_name : first_name);
}

static int compare_texts(const void *a, const void *b)
{
    return strcmp(a, b);
}

/* The different names, or drivers, of the devices that ran commands; NULL if none did. */
static const char *list_devices(const ClgSummary *summary, bool drivers)
{
    g_autoptr(GHashTable) texts = g_hash_table_new(g_str_hash, g_str_equal);
    for (ClgIndex i = 0; i < summary->model->n_devices; i++) {
        const ClgDevice *device = &summary->model->devices[i];
        if (summary->analysis->devices[i].n_commands > 0)
            g_hash_table_add(texts, (char *)(drivers ? clg_phrase("%s %s", device->platform,
                                                                  device->driver_version)
                                                     : device->name));
    }
    g_autoptr(GList) sorted = g_list_sort(g_hash_table_get_keys(texts), compare_texts);
    const char *list = NULL;
    for (const GList *text = sorted; text != NULL; text = text->next)
        list = list != NULL ? clg_phrase("%s and %s", list, (char *)text->data) : text->data;
    return list;
}

GPtrArray *clg_list_changes_of_setting(const ClgSummary *first, const char *first_name,
                                       const ClgSummary *second, const char *second_name)
{
    GPtrArray *changes = g_ptr_array_new();
    for (int drivers = 0; drivers <= 1; drivers++) {
        const char *before = list_devices(first, drivers);
        const char *after = list_devices(second, drivers);
        if (before != NULL && after != NULL && strcmp(before, after) != 0)
            g_ptr_array_add(changes, (char *)clg_phrase("the %s is %s in %s, but %s in %s",
                                                        drivers ? "driver" : "device", before,
                                                        first_name, after, second_name));
    }
    const char *uneven = find_uneven_timing(first, first_name, second, second_name);
    if (uneven != NULL)
        g_ptr_array_add(changes, (char *)uneven);
    return changes;
}
