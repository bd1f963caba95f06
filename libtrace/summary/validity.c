#include "libtrace/summary/validity.h"

#include "libtrace/analysis/base/support.h"
#include "libtrace/model/phrase.h"

#include <signal.h>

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

const char *clg_phrase_subject(const ClgModel *model, ClgIndex process)
{
    return model->n_processes > 1 ? clg_phrase_process(model, process) : "the program";
}

const char *clg_phrase_ending(const ClgProcess *process)
{
    int number = signal_of(process);
    if (number == 0)
        return process->vanished ? "crashed or was killed" : NULL;
    return clg_phrase("%s signal %d (%s)", has_crashed(process) ? "crashed with" : "was ended by",
                      number, g_strsignal(number));
}

const char *clg_label_ending(const ClgModel *model, ClgIndex process, ClgIndex call)
{
    if (has_crashed(&model->processes[process]))
        return "Crashed";
    if (model->processes[process].vanished &&
        (call == CLG_NONE || clg_length_of_call(model, call) < SHORTEST_HANG))
        return "Crashed or killed";
    return call != CLG_NONE ? "Stuck" : "Killed";
}

static int32_t find_exit_status(const ClgSummary *summary)
{
    for (ClgIndex i = 0; i < summary->model->n_processes; i++) {
        int32_t status = summary->model->processes[i].exit_status;
        if (summary->processes[i].n_calls > 0 && status != 0 && status != CLG_NO_VALUE)
            return status;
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
        const char *ending = clg_phrase_ending(process);
        if (summary->processes[i].n_calls > 0 && ending != NULL)
            return (ClgVerdict){clg_label_ending(model, i, find_stuck_call(summary->analysis, i)),
                                clg_phrase("%s %s", clg_phrase_subject(model, i), ending)};
        if (summary->processes[i].n_calls > 0 && process->exit_status > CLG_SIGNAL_STATUS)
            return (ClgVerdict){"Ended with an error",
                                clg_phrase("%s ended with status %d", clg_phrase_subject(model, i),
                                           process->exit_status)};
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

static ClgVerdict describe_failures(const ClgSummary *summary)
{
    const ClgFailure *first = summary->failures.groups;
    if (summary->failures.count == 0)
        return (ClgVerdict){0};
    const char *function = clg_call_site(summary->model, first->call)->function;
    return (ClgVerdict){clg_phrase("%s failed", first->of_command ? "A command" : function),
                        clg_phrase_failure(summary->model, first)};
}

ClgValidity clg_judge_validity(const ClgSummary *summary)
{
    ClgVerdict cut = find_cut(summary);
    ClgVerdict flaw = cut.text != NULL ? cut : describe_failures(summary);
    return (ClgValidity){find_exit_status(summary), flaw.text, flaw.headline, cut.text != NULL};
}

const char *clg_flaw_beside(const ClgSummary *summary, const ClgSummary *other)
{
    const ClgFailures *ours = &summary->failures;
    const ClgFailures *theirs = &other->failures;
    bool same = !summary->validity.is_cut_short && ours->n_groups == theirs->n_groups;
    for (uint32_t i = 0; same && i < ours->n_groups; i++)
        same = ours->groups[i].result == theirs->groups[i].result &&
               ours->groups[i].count == theirs->groups[i].count;
    return same ? NULL : summary->validity.flaw;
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

const char *clg_find_uneven_timing(const ClgSummary *first, const char *first_name,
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
