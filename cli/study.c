#include "cli/study.h"

#include "cli/cli.h"
#include "cli/phrase.h"

#include <string.h>

static void add_up_sites(ClgStudy *study)
{
    const ClgModel *model = study->model;
    study->blocked = g_new0(ClgBlockedSplit, study->sites->n_groups);
    for (ClgIndex site = 0; site < model->n_sites; site++) {
        ClgBlockedSplit *sum = &study->blocked[study->sites->group_of[site]];
        sum->earlier_work_ns += study->analysis->blocked[site].earlier_work_ns;
        sum->own_transfer_ns += study->analysis->blocked[site].own_transfer_ns;
        sum->wake_up_ns += study->analysis->blocked[site].wake_up_ns;
    }
}

static void add_up_critical_kernels(ClgStudy *study)
{
    const ClgCriticalPath *path = &study->analysis->critical_path;
    study->critical_ns = g_new0(ClgTime, study->kernels->n_groups);
    for (ClgIndex i = 0; i < study->model->n_commands && path->n_commands > 0; i++) {
        const ClgCommand *command = &study->model->commands[i];
        ClgIndex group = study->kernels->group_of[command->shape];
        if (group != CLG_NONE && command->state == CLG_STATE_COMPLETE &&
            clg_bit_is_set(path->command_bits, i))
            study->critical_ns[group] += command->end_ns - command->start_ns;
    }
}

static void count_calls(ClgStudy *study)
{
    const ClgModel *model = study->model;
    study->calls_by_thread = g_new0(uint32_t, model->n_threads);
    study->calls_by_process = g_new0(uint32_t, model->n_processes);
    for (ClgIndex call = 0; call < model->n_calls; call++) {
        ClgIndex thread = clg_call_site(model, call)->thread;
        study->calls_by_thread[thread]++;
        study->n_callers += study->calls_by_process[model->threads[thread].process]++ == 0;
    }
}

ClgStudy *clg_study_open(const char *path, GError **error)
{
    ClgModel *model = clg_cli_load(path, error);
    if (model == NULL)
        return NULL;
    ClgStudy *study = g_new0(ClgStudy, 1);
    study->path = path;
    study->model = model;
    study->kernels = clg_statistics_new(model, CLG_GROUP_KERNELS);
    study->transfers = clg_statistics_new(model, CLG_GROUP_TRANSFERS);
    study->sites = clg_statistics_new(model, CLG_GROUP_CALL_SITES);
    study->analysis = clg_analysis_new(model, clg_cli_progress());
    add_up_sites(study);
    add_up_critical_kernels(study);
    count_calls(study);
    clg_cli_progress_clear();
    return study;
}

void clg_study_free(ClgStudy *study)
{
    g_free(study->calls_by_process);
    g_free(study->calls_by_thread);
    g_free(study->critical_ns);
    g_free(study->blocked);
    clg_statistics_free(study->sites);
    clg_statistics_free(study->transfers);
    clg_statistics_free(study->kernels);
    clg_analysis_free(study->analysis);
    clg_model_free(study->model);
    g_free(study);
}

int32_t clg_study_exit_status(const ClgStudy *study)
{
    for (ClgIndex i = 0; i < study->model->n_processes; i++) {
        int32_t status = study->model->processes[i].exit_status;
        if (study->calls_by_process[i] > 0 && status != 0 && status != CLG_NO_VALUE)
            return status;
    }
    return 0;
}

const char *clg_study_flaw(const ClgStudy *study)
{
    const ClgModel *model = study->model;
    if (model->n_calls == 0)
        return "no OpenCL call was recorded";
    for (ClgIndex i = 0; i < model->n_processes; i++) {
        const ClgProcess *process = &model->processes[i];
        if (process->stop_reason != NULL || process->lost_calls > 0)
            return "recording stopped early";
        if (study->calls_by_process[i] > 0 && process->exit_status > CLG_SIGNAL_STATUS)
            return clg_phrase("%s was ended by signal %d", clg_phrase_process(model, i),
                              process->exit_status - CLG_SIGNAL_STATUS);
    }
    for (uint32_t i = 0; i < study->analysis->n_stuck_calls; i++) {
        const ClgSite *site = clg_call_site(model, study->analysis->stuck_calls[i].call);
        if (model->processes[model->threads[site->thread].process].exit_status != 0)
            return clg_phrase("a call of %s never returned", site->function);
    }
    return NULL;
}

const char *clg_study_mismatch(const ClgStudy *first, const ClgStudy *second)
{
    if (first->model->n_calls == 0 || second->model->n_calls == 0)
        return NULL;
    if (first->model->processes[0].host_only != second->model->processes[0].host_only)
        return "only one was recorded with --host-only, which costs less";
    if (clg_study_exit_status(first) != clg_study_exit_status(second))
        return clg_phrase("one ended with status %d and the other with %d",
                          clg_study_exit_status(first), clg_study_exit_status(second));
    return NULL;
}

/* A trace can hold so many devices, threads or findings that a plain sum of times overflows. */
static void add_time(ClgTime *sum, ClgTime time)
{
    *sum = MIN(*sum + time, INT64_MAX / 4);
}

ClgIdleness clg_measure_idleness(const ClgAnalysis *analysis)
{
    ClgIdleness idleness = {0};
    for (ClgIndex i = 0; i < analysis->model->n_devices; i++) {
        const ClgActivity *device = &analysis->devices[i];
        idleness.n_devices += clg_activity_span(device) > 0;
        add_time(&idleness.span_ns, clg_activity_span(device));
        add_time(&idleness.idle_ns, clg_activity_idle(device));
        add_time(&idleness.not_flushed_ns, device->idle_ns[CLG_CAUSE_NOT_FLUSHED]);
        add_time(&idleness.overlapped_ns, device->overlapped_ns);
    }
    return idleness;
}

ClgTime clg_measure_saving(const ClgAnalysis *analysis, const char *rule)
{
    ClgTime saving = 0;
    for (uint32_t i = 0; i < analysis->n_findings; i++) {
        if (rule == NULL || strcmp(analysis->findings[i].rule, rule) == 0)
            add_time(&saving, analysis->findings[i].saving_ns);
    }
    return saving;
}

ClgThreadUse clg_measure_threads(const ClgStudy *study, bool callers)
{
    ClgThreadUse sum = {0};
    for (ClgIndex i = 0; i < study->model->n_threads; i++) {
        if (!study->model->threads[i].of_runtime && (study->calls_by_thread[i] > 0) == callers) {
            add_time(&sum.cpu_ns, study->analysis->threads[i].cpu_ns);
            add_time(&sum.beside_device_ns, study->analysis->threads[i].beside_device_ns);
        }
    }
    return sum;
}

ClgTime clg_measure_lifetime(const ClgAnalysis *analysis, ClgIndex process)
{
    const ClgProcess *measured = &analysis->model->processes[process];
    return measured->end_ns - measured->begin_ns;
}

ClgTime clg_measure_device_work(const ClgAnalysis *analysis, ClgIndex process)
{
    const ClgTime *parts = analysis->process_part_ns[process];
    return parts[CLG_PART_KERNELS] + parts[CLG_PART_TRANSFERS];
}

ClgSpread clg_measure_spread(const ClgStudy *study, ClgProcessMeasure *measure)
{
    ClgSpread spread = {.least = CLG_NONE, .most = CLG_NONE};
    ClgTime sum = 0;
    for (ClgIndex process = 0; process < study->model->n_processes; process++) {
        if (study->calls_by_process[process] == 0)
            continue;
        ClgTime time = measure(study->analysis, process);
        if (spread.least == CLG_NONE || time < spread.least_ns) {
            spread.least = process;
            spread.least_ns = time;
        }
        if (spread.most == CLG_NONE || time > spread.most_ns) {
            spread.most = process;
            spread.most_ns = time;
        }
        add_time(&sum, time);
    }
    spread.mean_ns = sum / MAX(study->n_callers, 1);
    return spread;
}
