#include "libtrace/summary/validity.h"

#include "libtrace/model/phrase.h"

static int32_t find_exit_status(const ClgSummary *summary)
{
    for (ClgIndex i = 0; i < summary->model->n_processes; i++) {
        int32_t status = summary->model->processes[i].exit_status;
        if (summary->processes[i].n_calls > 0 && status != 0 && status != CLG_NO_VALUE)
            return status;
    }
    return 0;
}

static const char *find_flaw(const ClgSummary *summary)
{
    const ClgModel *model = summary->model;
    if (model->n_calls == 0)
        return "no OpenCL call was recorded";
    for (ClgIndex i = 0; i < model->n_processes; i++) {
        const ClgProcess *process = &model->processes[i];
        if (process->stop_reason != NULL || process->lost_calls > 0)
            return "recording stopped early";
        if (summary->processes[i].n_calls > 0 && process->exit_status > CLG_SIGNAL_STATUS)
            return clg_phrase("%s was ended by signal %d", clg_phrase_process(model, i),
                              process->exit_status - CLG_SIGNAL_STATUS);
    }
    for (uint32_t i = 0; i < summary->analysis->n_stuck_calls; i++) {
        const ClgSite *site = clg_call_site(model, summary->analysis->stuck_calls[i].call);
        if (model->processes[model->threads[site->thread].process].exit_status != 0)
            return clg_phrase("a call of %s never returned", site->function);
    }
    return NULL;
}

ClgValidity clg_judge_validity(const ClgSummary *summary)
{
    return (ClgValidity){find_exit_status(summary), find_flaw(summary)};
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

const char *clg_phrase_stuck_call(const ClgAnalysis *analysis, const ClgStuckCall *stuck)
{
    const ClgModel *model = analysis->model;
    const ClgSite *site = clg_call_site(model, stuck->call);
    ClgIndex process = model->threads[site->thread].process;
    ClgTime lasted = clg_call_end(model, stuck->call) - model->calls[stuck->call].begin_ns;
    return clg_phrase(
        "%s at %s never returned; %s ended %s into it.%s", site->function,
        clg_phrase_place(clg_stack_own_frame(model, site->stack)),
        model->n_processes > 1 ? clg_phrase_process(model, process) : "the program",
        clg_phrase_time(lasted),
        stuck->waited_for != NULL ? clg_phrase(" It waited for %s.", stuck->waited_for) : "");
}
