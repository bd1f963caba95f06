/* clgantt report --json. docs/reference.md lists the keys, which scripts depend on. */
#include "cli/output/json.h"
#include "cli/report/head.h"
#include "cli/report/host-json.h"
#include "cli/report/kernels.h"
#include "cli/report/report.h"
#include "libtrace/model/phrase.h"
#include "libtrace/model/result-names.h"

/* A finding can involve millions of commands, and a tree of JSON nodes costs 100 bytes for each. */
enum { MOST_IDS_LISTED = 1000 };

static void add_parts(JsonBuilder *json, const ClgTime parts[CLG_N_PARTS])
{
    clg_json_begin_object(json, "split_ns");
    for (ClgPart part = 0; part < CLG_N_PARTS; part++)
        clg_json_int(json, clg_part_name(part), parts[part]);
    json_builder_end_object(json);
}

static void add_ids(JsonBuilder *json, const char *name, const ClgIndex *indexes, uint32_t count)
{
    clg_json_begin_array(json, name);
    for (uint32_t i = 0; i < count; i++)
        clg_json_id(json, NULL, indexes[i]);
    json_builder_end_array(json);
}

static void add_stack(JsonBuilder *json, const ClgModel *model, ClgIndex index)
{
    const ClgStack *stack = &model->stacks[index];
    clg_json_begin_array(json, "stack");
    for (uint32_t i = 0; i < stack->count; i++) {
        json_builder_begin_object(json);
        clg_json_place(json, &model->frames[stack->first + i]);
        json_builder_end_object(json);
    }
    json_builder_end_array(json);
}

static void add_call(JsonBuilder *json, const ClgModel *model, ClgIndex call)
{
    const ClgSite *site = call != CLG_NONE ? clg_call_site(model, call) : NULL;
    clg_json_string(json, "function", site != NULL ? site->function : NULL);
    clg_json_place(json, site != NULL ? clg_stack_own_frame(model, site->stack) : NULL);
    clg_json_id(json, "first_call_id", clg_trace_call(model, call));
}

static void add_failure(JsonBuilder *json, const ClgSummary *summary, ClgIndex index)
{
    const ClgFailure *failure = &summary->failures.groups[index];
    add_call(json, summary->model, failure->call);
    clg_json_int(json, "result", failure->result);
    clg_json_string(json, "result_name", clg_result_name(failure->result));
    clg_json_int(json, "count", failure->count);
    clg_json_bool(json, "of_command", failure->of_command);
    clg_json_bool(json, "is_probe", failure->is_probe);
    clg_json_string(json, "name", failure->name);
    clg_json_string(json, "build_log", failure->build_log);
    add_stack(json, summary->model, clg_call_site(summary->model, failure->call)->stack);
}

static void add_stuck_call(JsonBuilder *json, const ClgSummary *summary, ClgIndex index)
{
    const ClgStuckCall *stuck = &summary->analysis->stuck_calls[index];
    const ClgSite *site = clg_call_site(summary->model, stuck->call);
    clg_json_id(json, "call_id", clg_trace_call(summary->model, stuck->call));
    clg_json_id(json, "thread_id", site->thread);
    clg_json_string(json, "function", site->function);
    clg_json_place(json, clg_stack_own_frame(summary->model, site->stack));
    clg_json_int(json, "begin_ns",
                 clg_trace_time(summary->model, summary->model->calls[stuck->call].begin_ns));
    clg_json_string(json, "waited_for", stuck->waited_for);
    add_stack(json, summary->model, site->stack);
}

static void add_finding(JsonBuilder *json, const ClgSummary *summary, ClgIndex index)
{
    const ClgModel *model = summary->model;
    const ClgFinding *finding = &summary->analysis->findings[index];
    clg_json_finding(json, summary->analysis, finding);
    clg_json_string(json, "source", clg_report_source_line(model, finding));
    add_stack(json, model, finding->stack);
    add_ids(json, "process_ids", finding->processes, finding->n_processes);
    clg_json_begin_array(json, "call_ids");
    for (uint32_t i = 0; i < MIN(finding->count, MOST_IDS_LISTED); i++)
        clg_json_id(json, NULL, clg_trace_call(model, finding->instances[i]));
    json_builder_end_array(json);
    clg_json_int(json, "command_count", finding->n_commands);
    clg_json_begin_array(json, "command_ids");
    for (uint32_t i = 0; i < MIN(finding->n_commands, MOST_IDS_LISTED); i++)
        clg_json_id(json, NULL, clg_trace_call(model, model->commands[finding->commands[i]].call));
    json_builder_end_array(json);
}

static void add_lead(JsonBuilder *json, const ClgSummary *summary, ClgIndex index)
{
    add_finding(json, summary, summary->analysis->n_findings + index);
}

static void add_minor_fault(JsonBuilder *json, const ClgSummary *summary, ClgIndex index)
{
    const ClgMinorFault *fault = &summary->analysis->minor_faults[index];
    const ClgSite *site = clg_call_site(summary->model, fault->call);
    clg_json_string(json, "rule", fault->rule);
    clg_json_place(json, clg_stack_own_frame(summary->model, site->stack));
    clg_json_int(json, "count", fault->count);
    clg_json_int(json, "most_ns", fault->most_ns);
}

static void add_process(JsonBuilder *json, const ClgSummary *summary, ClgIndex index)
{
    const ClgProcess *process = &summary->model->processes[index];
    clg_json_id(json, "id", index);
    clg_json_int(json, "pid", process->pid);
    clg_json_status(json, "rank", process->rank);
    clg_json_string(json, "host", process->host);
    clg_json_string(json, "command_line", process->command_line);
    clg_json_status(json, "exit_status", process->exit_status);
    clg_json_bool(json, "ran_on", process->ran_on);
    clg_json_int(json, "unrecorded_before_ns", process->unrecorded_before_ns);
    clg_json_int(json, "unsampled_ns", process->unsampled_ns);
    clg_json_int(json, "stackless_ns", process->stackless_ns);
    clg_json_bool(json, "vanished", process->vanished);
    clg_json_bool(json, "host_only", process->host_only);
    clg_json_bool(json, "sampled", process->sampled);
    clg_json_int(json, "calls", summary->processes[index].n_calls);
    clg_json_int(json, "wall_ns", summary->processes[index].wall_ns);
    add_parts(json, summary->analysis->process_part_ns[index]);
}

static void add_activity(JsonBuilder *json, const ClgActivity *activity, uint32_t n_estimated)
{
    bool timed = clg_activity_span(activity) > 0;
    clg_json_int(json, "commands", activity->n_commands);
    clg_json_int(json, "estimated", n_estimated);
    clg_json_int(json, "busy_ns", timed ? activity->busy_ns : CLG_NO_TIME);
    clg_json_int(json, "idle_ns", timed ? clg_activity_idle(activity) : CLG_NO_TIME);
    clg_json_int(json, "overlapped_ns", timed ? activity->overlapped_ns : CLG_NO_TIME);
    clg_json_int(json, "most_at_once", timed ? activity->most_at_once : CLG_NO_TIME);
    clg_json_begin_object(json, "idle_by_cause_ns");
    for (ClgCause cause = 0; cause < CLG_N_CAUSES; cause++)
        clg_json_int(json, clg_cause_name(cause), timed ? activity->idle_ns[cause] : CLG_NO_TIME);
    json_builder_end_object(json);
    clg_json_begin_object(json, "host_computing_by_detail_ns");
    for (ClgDoing doing = 0; doing < CLG_DOING_WAITING; doing++)
        clg_json_int(json, doing != CLG_DOING_UNKNOWN ? clg_doing_name(doing) : "unknown",
                     timed ? activity->host_ns[doing] : CLG_NO_TIME);
    json_builder_end_object(json);
}

static void add_device(JsonBuilder *json, const ClgSummary *summary, ClgIndex index)
{
    const ClgDevice *device = &summary->model->devices[index];
    clg_json_id(json, "id", index);
    clg_json_id(json, "process_id", device->process);
    clg_json_string(json, "name", device->name);
    clg_json_string(json, "platform", device->platform);
    clg_json_int(json, "clock_error_ns", device->clock_error_ns);
    add_activity(json, &summary->analysis->devices[index], summary->estimates.by_device[index]);
}

static void add_queue(JsonBuilder *json, const ClgSummary *summary, ClgIndex index)
{
    const ClgQueue *queue = &summary->model->queues[index];
    clg_json_id(json, "id", index);
    clg_json_id(json, "process_id", queue->process);
    clg_json_id(json, "device_id", queue->device);
    clg_json_bool(json, "out_of_order", queue->out_of_order);
    add_activity(json, &summary->analysis->queues[index], summary->estimates.by_queue[index]);
}

static void add_overlap(JsonBuilder *json, const ClgSummary *summary, ClgIndex index)
{
    const ClgQueueOverlap *overlap = &summary->analysis->overlaps[index];
    clg_json_id(json, "first_queue_id", overlap->first_queue);
    clg_json_id(json, "second_queue_id", overlap->second_queue);
    clg_json_int(json, "overlapped_ns", overlap->overlapped_ns);
}

static void add_offered_device(JsonBuilder *json, const ClgSummary *summary, ClgIndex index)
{
    const ClgOfferedDevice *device = &summary->model->offered_devices[index];
    clg_json_id(json, "process_id", device->process);
    clg_json_string(json, "name", device->name);
    clg_json_string(json, "platform", device->platform);
    clg_json_int(json, "compute_units", device->compute_units);
}

static void add_thread(JsonBuilder *json, const ClgSummary *summary, ClgIndex index)
{
    const ClgThread *thread = &summary->model->threads[index];
    const ClgThreadUse *use = &summary->analysis->threads[index];
    clg_json_id(json, "id", index);
    clg_json_id(json, "process_id", thread->process);
    clg_json_int(json, "tid", thread->tid);
    clg_json_string(json, "name", thread->name);
    clg_json_bool(json, "of_runtime", thread->of_runtime);
    clg_json_int(json, "calls", summary->calls_by_thread[index]);
    clg_json_int(json, "cpu_ns", use->cpu_ns);
    clg_json_int(json, "beside_device_ns", use->beside_device_ns);
}

static void add_kernel(JsonBuilder *json, const ClgSummary *summary, ClgIndex index)
{
    const ClgGroup *group = &clg_summary_kernels(summary)->groups[index];
    clg_json_group(json, summary->model, CLG_GROUP_KERNELS, group);
    clg_json_group_time(json, "critical_ns", group, group->critical_ns);
}

static void add_kernel_name(JsonBuilder *json, const ClgSummary *summary, ClgIndex index)
{
    const ClgGroup *group = &clg_summary_kernel_names(summary)->groups[index];
    clg_json_group(json, summary->model, CLG_GROUP_KERNEL_NAMES, group);
    clg_json_group_time(json, "critical_ns", group, group->critical_ns);
}

static void add_buffer(JsonBuilder *json, const ClgSummary *summary, ClgIndex index)
{
    const ClgBufferTraffic *buffer = &clg_summary_memory(summary)->buffers[index];
    add_call(json, summary->model, buffer->call);
    clg_json_int(json, "count", buffer->count);
    clg_json_int(json, "bytes", (int64_t)buffer->size);
    clg_json_int(json, "up_bytes", (int64_t)buffer->up_bytes);
    clg_json_int(json, "down_bytes", (int64_t)buffer->down_bytes);
    clg_json_int(json, "mapped_bytes", (int64_t)buffer->mapped_bytes);
}

static void add_transfer(JsonBuilder *json, const ClgSummary *summary, ClgIndex index)
{
    clg_json_group(json, summary->model, CLG_GROUP_TRANSFERS,
                   &clg_summary_transfers(summary)->groups[index]);
}

static void add_call_site(JsonBuilder *json, const ClgSummary *summary, ClgIndex index)
{
    const ClgGroup *group = &clg_summary_sites(summary)->groups[index];

    clg_json_group(json, summary->model, CLG_GROUP_CALL_SITES, group);
    clg_json_int(json, "earlier_work_ns", group->blocked.earlier_work_ns);
    clg_json_int(json, "own_transfer_ns", group->blocked.own_transfer_ns);
    clg_json_int(json, "wake_up_ns", group->blocked.wake_up_ns);
}

static void add_trial(JsonBuilder *json, const ClgSummary *summary, ClgIndex index)
{
    clg_json_trial_members(json, summary->model, &summary->model->trials[index], index);
}

static void add_examination(JsonBuilder *json, const ClgSummary *summary, ClgIndex index)
{
    clg_json_examination(json, summary->model, index);
}

static void add_note(JsonBuilder *json, const ClgSummary *summary, ClgIndex index)
{
    const ClgNote *note = &summary->model->notes[index];
    clg_json_id(json, "process_id", note->process);
    clg_json_string(json, "topic", note->topic);
    clg_json_string(json, "text", note->text);
}

static void add_spread(JsonBuilder *json, const char *name, ClgSpread spread)
{
    clg_json_begin_object(json, name);
    clg_json_int(json, "min_ns", spread.least_ns);
    clg_json_int(json, "mean_ns", spread.mean_ns);
    clg_json_int(json, "max_ns", spread.most_ns);
    clg_json_id(json, "min_process_id", spread.least);
    clg_json_id(json, "max_process_id", spread.most);
    clg_json_ratio(json, "above_mean", spread.most_ns - spread.mean_ns, spread.mean_ns);
    json_builder_end_object(json);
}

static void add_imbalance(JsonBuilder *json, const ClgSummary *summary)
{
    if (summary->imbalance.n_callers < 2) {
        clg_json_null(json, "imbalance");
        return;
    }
    clg_json_begin_object(json, "imbalance");
    add_spread(json, "wall", summary->imbalance.wall);
    add_spread(json, "device_work", summary->imbalance.device_work);
    json_builder_end_object(json);
}

static void add_trust(JsonBuilder *json, const ClgTrust *trust)
{
    clg_json_begin_object(json, "trust");
    clg_json_int(json, "clock_error_ns", trust->clock_error_ns);
    clg_json_int(json, "timed_commands", trust->n_by_state[CLG_STATE_COMPLETE]);
    clg_json_int(json, "not_sampled_commands", trust->n_by_state[CLG_STATE_NOT_SAMPLED]);
    clg_json_int(json, "untimed_commands", trust->n_by_state[CLG_STATE_UNTIMED]);
    clg_json_int(json, "bad_time_commands", trust->n_by_state[CLG_STATE_BAD_TIMES]);
    clg_json_int(json, "failed_commands", trust->n_by_state[CLG_STATE_FAILED]);
    clg_json_int(json, "unfinished_commands", trust->n_by_state[CLG_STATE_UNFINISHED]);
    clg_json_int(json, "lost_calls", (int64_t)trust->lost_calls);
    clg_json_bool(json, "from_host_calls", trust->from_host_calls);
    clg_json_bool(json, "distorted", trust->distorted);
    clg_json_int(json, "distortion_ns", trust->distortion_ns);
    clg_json_bool(json, "machine_was_busy", trust->machine_was_busy);
    clg_json_strings(json, "warnings", trust->warnings);
    json_builder_end_object(json);
}

void clg_report_print_json(const ClgSummary *summary, const char *path)
{
    const ClgModel *model = summary->model;
    const ClgAnalysis *analysis = summary->analysis;
    ClgIdleness idleness = summary->idleness;
    g_autoptr(JsonBuilder) json = json_builder_new();
    json_builder_begin_object(json);
    clg_json_string(json, "trace", path);
    clg_json_int(json, "from_ns", clg_trace_time(model, 0));
    clg_json_int(json, "to_ns", clg_trace_time(model, model->end_ns));
    clg_json_string(json, "flaw", summary->validity.flaw);
    clg_json_objects(json, "failed_calls", summary, summary->failures.n_groups, add_failure);
    clg_json_objects(json, "stuck_calls", summary, analysis->n_stuck_calls, add_stuck_call);
    clg_json_string(json, "verdict", summary->verdict.text);
    clg_json_objects(json, "findings", summary, analysis->n_findings, add_finding);
    clg_json_objects(json, "leads", summary, analysis->n_leads, add_lead);
    clg_json_objects(json, "minor_faults", summary, analysis->n_minor_faults, add_minor_fault);
    clg_json_int(json, "calls", model->n_calls);
    clg_json_int(json, "commands", model->n_commands);
    clg_json_int(json, "wall_ns", analysis->wall_ns);
    add_parts(json, analysis->part_ns);
    clg_json_ratio(json, "idle_share", idleness.idle_ns, idleness.span_ns);
    clg_json_begin_object(json, "critical_path");
    clg_json_int(json, "commands", analysis->critical_path.n_commands);
    add_parts(json, analysis->critical_path.part_ns);
    json_builder_end_object(json);
    clg_json_objects(json, "processes", summary, model->n_processes, add_process);
    add_imbalance(json, summary);
    clg_json_objects(json, "devices", summary, model->n_devices, add_device);
    clg_json_objects(json, "offered_devices", summary, model->n_offered_devices,
                     add_offered_device);
    clg_json_objects(json, "queues", summary, model->n_queues, add_queue);
    clg_json_objects(json, "queue_overlaps", summary, analysis->n_overlaps, add_overlap);
    clg_json_objects(json, "threads", summary, model->n_threads, add_thread);
    clg_json_objects(json, "kernels", summary, clg_summary_kernels(summary)->n_groups, add_kernel);
    clg_json_objects(json, "kernels_by_name", summary, clg_summary_kernel_names(summary)->n_groups,
                     add_kernel_name);
    clg_json_objects(json, "transfers", summary, clg_summary_transfers(summary)->n_groups,
                     add_transfer);
    clg_json_objects(json, "call_sites", summary, clg_summary_sites(summary)->n_groups,
                     add_call_site);
    clg_json_int(json, "peak_memory_bytes", (int64_t)clg_summary_memory(summary)->peak_bytes);
    clg_json_objects(json, "buffers", summary, clg_summary_memory(summary)->n_buffers, add_buffer);
    clg_json_add_host(json, summary);
    add_trust(json, &analysis->trust);
    clg_json_objects(json, "trials", summary, model->n_trials, add_trial);
    clg_json_objects(json, "examined_kernels", summary, model->n_examinations, add_examination);
    clg_json_objects(json, "notes", summary, model->n_notes, add_note);
    json_builder_end_object(json);
    clg_json_print(json, stdout);
}
