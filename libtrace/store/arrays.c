#include "libtrace/store/arrays.h"

#include <string.h>

/* The names of enums are part of the file format. */
static const char *const device_types[] = {
    [CLG_DEVICE_CPU] = "CPU",
    [CLG_DEVICE_GPU] = "GPU",
    [CLG_DEVICE_ACCELERATOR] = "ACCELERATOR",
    [CLG_DEVICE_OTHER] = "OTHER",
    NULL,
};

static const char *const thread_states[] = {
    [CLG_THREAD_RUNNING] = "running",   [CLG_THREAD_RUNNABLE] = "runnable",
    [CLG_THREAD_SLEEPING] = "sleeping", [CLG_THREAD_IO] = "io",
    [CLG_THREAD_STOPPED] = "stopped",   NULL,
};

static const char *const range_kinds[] = {
    [CLG_RANGE_PUSHED] = "pushed",
    [CLG_RANGE_STARTED] = "started",
    [CLG_RANGE_MARK] = "mark",
    NULL,
};

static const char *const memory_kinds[] = {
    [CLG_MEMORY_BUFFER] = "buffer",
    [CLG_MEMORY_SUB_BUFFER] = "sub-buffer",
    [CLG_MEMORY_IMAGE] = "image",
    [CLG_MEMORY_PIPE] = "pipe",
    [CLG_MEMORY_SVM] = "svm",
    [CLG_MEMORY_USM_HOST] = "usm-host",
    [CLG_MEMORY_USM_SHARED] = "usm-shared",
    [CLG_MEMORY_USM_DEVICE] = "usm-device",
    NULL,
};

static const char *const call_kinds[] = {
    [CLG_CALL_ENQUEUE] = "enqueue",
    [CLG_CALL_FINISH] = "finish",
    [CLG_CALL_FLUSH] = "flush",
    [CLG_CALL_WAIT_EVENTS] = "wait-events",
    [CLG_CALL_POLL] = "poll",
    [CLG_CALL_CREATE_USER_EVENT] = "create-user-event",
    [CLG_CALL_SET_USER_EVENT] = "set-user-event",
    [CLG_CALL_BUILD] = "build",
    [CLG_CALL_CREATE_PROGRAM] = "create-program",
    [CLG_CALL_CREATE_KERNEL] = "create-kernel",
    [CLG_CALL_CREATE_MEMORY] = "create-memory",
    [CLG_CALL_RELEASE_MEMORY] = "release-memory",
    [CLG_CALL_CREATE_QUEUE] = "create-queue",
    [CLG_CALL_RELEASE_QUEUE] = "release-queue",
    [CLG_CALL_CREATE_CONTEXT] = "create-context",
    [CLG_CALL_RELEASE_CONTEXT] = "release-context",
    [CLG_CALL_OTHER] = "other",
    [CLG_CALL_RELEASE_KERNEL] = "release-kernel",
    [CLG_CALL_RELEASE_PROGRAM] = "release-program",
    NULL,
};

static const char *const command_kinds[] = {
    [CLG_COMMAND_KERNEL] = "kernel", [CLG_COMMAND_READ] = "read",
    [CLG_COMMAND_WRITE] = "write",   [CLG_COMMAND_COPY] = "copy",
    [CLG_COMMAND_FILL] = "fill",     [CLG_COMMAND_MAP] = "map",
    [CLG_COMMAND_UNMAP] = "unmap",   [CLG_COMMAND_MIGRATE] = "migrate",
    [CLG_COMMAND_MARKER] = "marker", [CLG_COMMAND_BARRIER] = "barrier",
    [CLG_COMMAND_OTHER] = "other",   NULL,
};

static const char *const owners[] = {
    [CLG_OWNER_PROGRAM] = "program",
    [CLG_OWNER_INSTALLED] = "installed",
    [CLG_OWNER_LIBRARY] = "library",
    [CLG_OWNER_RUNTIME] = "runtime",
    NULL,
};

static const char *const reaches[] = {
    [CLG_REACH_UNRECORDED] = "unrecorded",
    [CLG_REACH_LISTED] = "listed",
    [CLG_REACH_DEVICE] = "device",
    [CLG_REACH_ANY] = "any",
    NULL,
};

#define NAMED(Type, member, name, kind)                                                            \
    .column = (name), .offset = offsetof(Type, member), .type = CLG_FIELD_##kind
#define FIELD(Type, member, kind) NAMED(Type, member, #member, kind)
#define ENUM(Type, member, list) FIELD(Type, member, ENUM), .names = (list)
#define INDEX(Type, member, array)                                                                 \
    NAMED(Type, member, #member "_id", INDEX), .target = CLG_COUNT_OFFSET(array)

static const ClgField processes[] = {
    {FIELD(ClgProcess, pid, INT32)},
    {FIELD(ClgProcess, parent_pid, INT32)},
    {FIELD(ClgProcess, rank, INT32)},
    {FIELD(ClgProcess, exit_status, INT32)},
    {FIELD(ClgProcess, host, TEXT)},
    {FIELD(ClgProcess, command_line, TEXT)},
    {FIELD(ClgProcess, boot_id, TEXT)},
    {FIELD(ClgProcess, monotonic_origin_ns, INT64)},
    {FIELD(ClgProcess, realtime_origin_ns, INT64)},
    {FIELD(ClgProcess, begin_ns, TIME)},
    {FIELD(ClgProcess, end_ns, TIME)},
    {FIELD(ClgProcess, host_only, BOOL)},
    {FIELD(ClgProcess, lost_calls, INT64)},
    {FIELD(ClgProcess, stop_reason, TEXT), .optional = true},
    {FIELD(ClgProcess, recorder_ns, INT64), .optional = true, .since = 2},
    {FIELD(ClgProcess, vanished, BOOL), .since = 2},
    {FIELD(ClgProcess, sampled, BOOL), .since = 2},
    {FIELD(ClgProcess, ran_on, BOOL), .since = 2},
    {FIELD(ClgProcess, unrecorded_before_ns, INT64), .since = 2},
    {FIELD(ClgProcess, unsampled_ns, INT64), .optional = true, .since = 3},
    {FIELD(ClgProcess, stackless_ns, INT64), .optional = true, .since = 3},
};

static const ClgField stops[] = {
    {INDEX(ClgStop, process, processes)},
    {FIELD(ClgStop, begin_ns, TIME)},
    {FIELD(ClgStop, end_ns, TIME)},
    {FIELD(ClgStop, is_pause, BOOL)},
};

static const ClgField threads[] = {
    {INDEX(ClgThread, process, processes)},
    {FIELD(ClgThread, tid, INT32)},
    {FIELD(ClgThread, name, TEXT)},
    {FIELD(ClgThread, of_runtime, BOOL)},
};

static const ClgField cpu_samples[] = {
    {INDEX(ClgCpuSample, thread, threads)},
    {FIELD(ClgCpuSample, at_ns, TIME)},
    {FIELD(ClgCpuSample, cpu_ns, INT64)},
    {FIELD(ClgCpuSample, runnable_ns, INT64), .optional = true, .since = 2},
};

static const ClgField host_samples[] = {
    {FIELD(ClgHostSample, at_ns, TIME)},
    {FIELD(ClgHostSample, end_ns, TIME)},
    {INDEX(ClgHostSample, thread, threads)},
    {INDEX(ClgHostSample, stack, stacks), .optional = true},
    {ENUM(ClgHostSample, state, thread_states)},
    {FIELD(ClgHostSample, on_timer, BOOL)},
};

static const ClgField ranges[] = {
    {FIELD(ClgNamedRange, begin_ns, TIME)},
    {FIELD(ClgNamedRange, end_ns, TIME)},
    {INDEX(ClgNamedRange, thread, threads)},
    {FIELD(ClgNamedRange, depth, UINT32)},
    {ENUM(ClgNamedRange, kind, range_kinds)},
    {FIELD(ClgNamedRange, name, TEXT)},
    {FIELD(ClgNamedRange, domain, TEXT), .optional = true},
};

static const ClgField devices[] = {
    {INDEX(ClgDevice, process, processes)},
    {ENUM(ClgDevice, type, device_types)},
    {FIELD(ClgDevice, name, TEXT)},
    {FIELD(ClgDevice, platform, TEXT)},
    {FIELD(ClgDevice, driver_version, TEXT)},
    {FIELD(ClgDevice, compute_units, UINT32)},
    {FIELD(ClgDevice, clock_error_ns, INT64)},
    {FIELD(ClgDevice, memory_bytes, INT64), .since = 2},
    {FIELD(ClgDevice, shares_host_memory, BOOL), .since = 2},
};

static const ClgField offered_devices[] = {
    {INDEX(ClgOfferedDevice, process, processes)},
    {ENUM(ClgOfferedDevice, type, device_types)},
    {FIELD(ClgOfferedDevice, name, TEXT)},
    {FIELD(ClgOfferedDevice, platform, TEXT)},
    {FIELD(ClgOfferedDevice, compute_units, UINT32)},
};

static const ClgField clocks[] = {
    {INDEX(ClgClock, device, devices)},   {INDEX(ClgClock, first_command, commands)},
    {FIELD(ClgClock, origin_raw, INT64)}, {FIELD(ClgClock, origin_ns, INT64)},
    {FIELD(ClgClock, drift_ppb, INT64)},  {FIELD(ClgClock, error_ns, INT64)},
};

static const ClgField rejected_times[] = {
    {INDEX(ClgRejectedTimes, command, commands)},
    {NAMED(ClgRejectedTimes, queued, "queued_raw", INT64)},
    {NAMED(ClgRejectedTimes, submit, "submit_raw", INT64)},
    {NAMED(ClgRejectedTimes, start, "start_raw", INT64)},
    {NAMED(ClgRejectedTimes, end, "end_raw", INT64)},
};

static const ClgField contexts[] = {
    {INDEX(ClgContext, process, processes)},
};

static const ClgField queues[] = {
    {INDEX(ClgQueue, process, processes)},        {INDEX(ClgQueue, device, devices)},
    {INDEX(ClgQueue, context, contexts)},         {FIELD(ClgQueue, out_of_order, BOOL)},
    {FIELD(ClgQueue, profiled_by_program, BOOL)},
};

static const ClgField memories[] = {
    {INDEX(ClgMemory, context, contexts)},
    {ENUM(ClgMemory, kind, memory_kinds)},
    {FIELD(ClgMemory, flags, INT64)},
    {FIELD(ClgMemory, size, INT64)},
    {FIELD(ClgMemory, host_address, INT64)},
    {INDEX(ClgMemory, parent, memories), .optional = true},
    {FIELD(ClgMemory, origin, INT64)},
    {FIELD(ClgMemory, held_from_ns, TIME), .optional = true, .since = 2},
    {FIELD(ClgMemory, held_until_ns, TIME), .optional = true, .since = 2},
};

static const ClgField uses[] = {
    {INDEX(ClgUse, memory, memories)},
    {FIELD(ClgUse, access, UINT32)},
};

/* A run starts at the count of the elements before it, not at an id: it may be empty and last. */
static const ClgField use_sets[] = {
    {NAMED(ClgUseSet, first, "skipped", UINT32)},
    {FIELD(ClgUseSet, count, UINT32)},
};

static const ClgField frames[] = {
    {FIELD(ClgFrame, function, TEXT), .optional = true},
    {FIELD(ClgFrame, file, TEXT), .optional = true},
    {FIELD(ClgFrame, module, TEXT), .optional = true},
    {FIELD(ClgFrame, line, UINT32)},
    {NAMED(ClgFrame, offset, "module_offset", INT64)},
    {FIELD(ClgFrame, full_name, TEXT), .optional = true, .since = 2},
    {ENUM(ClgFrame, owner, owners), .since = 3},
};

static const ClgField stacks[] = {
    {NAMED(ClgStack, first, "skipped", UINT32)},
    {FIELD(ClgStack, count, UINT32)},
    {INDEX(ClgStack, own_frame, frames), .optional = true},
};

static const ClgField sites[] = {
    {INDEX(ClgSite, thread, threads)},
    {INDEX(ClgSite, stack, stacks)},
    {ENUM(ClgSite, kind, call_kinds)},
    {FIELD(ClgSite, function, TEXT)},
    {FIELD(ClgSite, blocking, BOOL)},
    {FIELD(ClgSite, result, INT32)},
    {FIELD(ClgSite, unreleased, BOOL), .since = 2},
    {FIELD(ClgSite, follows_unrecorded, BOOL), .since = 2},
    {FIELD(ClgSite, declined_event, BOOL), .since = 3},
    {FIELD(ClgSite, key, INT64), .since = 3},
};

static const ClgField builds[] = {
    {INDEX(ClgBuild, process, processes)},
    {INDEX(ClgBuild, stack, stacks)},
    {FIELD(ClgBuild, function, TEXT)},
    {FIELD(ClgBuild, options, TEXT)},
};

static const ClgField shapes[] = {
    {INDEX(ClgShape, queue, queues)},
    {ENUM(ClgShape, kind, command_kinds)},
    {FIELD(ClgShape, type, TEXT)},
    {FIELD(ClgShape, name, TEXT), .optional = true},
    {FIELD(ClgShape, bytes, INT64)},
    {FIELD(ClgShape, dimensions, UINT32)},
    {NAMED(ClgShape, global[0], "global_x", INT64)},
    {NAMED(ClgShape, global[1], "global_y", INT64)},
    {NAMED(ClgShape, global[2], "global_z", INT64)},
    {NAMED(ClgShape, local[0], "local_x", INT64)},
    {NAMED(ClgShape, local[1], "local_y", INT64)},
    {NAMED(ClgShape, local[2], "local_z", INT64)},
    {FIELD(ClgShape, local_args, TEXT), .optional = true},
    {FIELD(ClgShape, local_bytes, INT64)},
    {ENUM(ClgShape, reach, reaches), .since = 2},
    {FIELD(ClgShape, preferred_multiple, UINT32), .since = 2},
    {FIELD(ClgShape, largest_group, UINT32), .since = 2},
    {FIELD(ClgShape, has_required_size, BOOL), .since = 2},
    {FIELD(ClgShape, runs_singly, BOOL), .since = 2},
    {FIELD(ClgShape, variant, UINT32), .since = 2},
    {INDEX(ClgShape, build, builds), .optional = true, .since = 3},
    {FIELD(ClgShape, private_bytes, INT32), .optional = true, .since = 3},
    {FIELD(ClgShape, own_local_bytes, INT32), .optional = true, .since = 3},
    {FIELD(ClgShape, spill_bytes, INT32), .optional = true, .since = 3},
};

static const ClgField kernels[] = {
    {INDEX(ClgKernel, build, calls), .optional = true},
    {FIELD(ClgKernel, name, TEXT)},
};

static const ClgField build_logs[] = {
    {INDEX(ClgBuildLog, call, calls)},
    {FIELD(ClgBuildLog, text, TEXT)},
};

#define MEASURED(member, column) NAMED(ClgTrial, member, column, INT64), .optional = true

static const ClgField trials[] = {
    {FIELD(ClgTrial, rule, TEXT)},
    {INDEX(ClgTrial, site, sites), .optional = true},
    {FIELD(ClgTrial, change, TEXT)},
    {FIELD(ClgTrial, remark, TEXT), .optional = true},
    {ENUM(ClgTrial, outcome, clg_outcome_names)},
    {ENUM(ClgTrial, results, clg_results_names)},
    {FIELD(ClgTrial, rounds, UINT32)},
    {MEASURED(stretch.baseline_ns, "baseline_ns")},
    {MEASURED(stretch.saving_ns, "saving_ns")},
    {MEASURED(stretch.low_ns, "saving_low_ns")},
    {MEASURED(stretch.high_ns, "saving_high_ns")},
    {MEASURED(run.baseline_ns, "run_ns")},
    {MEASURED(run.saving_ns, "run_saving_ns")},
    {MEASURED(run.low_ns, "run_saving_low_ns")},
    {MEASURED(run.high_ns, "run_saving_high_ns")},
};

static const ClgField examinations[] = {
    {INDEX(ClgExamination, shape, shapes)},
    {FIELD(ClgExamination, name, TEXT)},
    {FIELD(ClgExamination, median_ns, INT64), .optional = true},
    {FIELD(ClgExamination, efficiency, TEXT), .optional = true},
    {FIELD(ClgExamination, obstacle, TEXT), .optional = true},
    {FIELD(ClgExamination, work_items, UINT32)},
};

#define COUNTED(count, column) NAMED(ClgKernelLine, counts[CLG_COUNT_##count], column, INT64)

static const ClgField kernel_lines[] = {
    {INDEX(ClgKernelLine, examination, examinations)},
    {FIELD(ClgKernelLine, file, TEXT), .optional = true},
    {FIELD(ClgKernelLine, line, UINT32)},
    {FIELD(ClgKernelLine, text, TEXT)},
    {FIELD(ClgKernelLine, per_mille, UINT32)},
    {COUNTED(INSTRUCTIONS, "instructions")},
    {COUNTED(DOUBLES, "doubles")},
    {COUNTED(LOADS, "loads")},
    {COUNTED(STORES, "stores")},
    {COUNTED(ATOMICS, "atomics")},
    {COUNTED(LOCAL_ACCESSES, "local_accesses")},
    {COUNTED(PRIVATE_ACCESSES, "private_accesses")},
    {COUNTED(USED_BYTES, "used_bytes")},
    {COUNTED(MOVED_BYTES, "moved_bytes")},
};

static const ClgField kernel_leads[] = {
    {FIELD(ClgKernelLead, rule, TEXT)},    {INDEX(ClgKernelLead, kernel_line, kernel_lines)},
    {INDEX(ClgKernelLead, stack, stacks)}, {FIELD(ClgKernelLead, per_mille, UINT32)},
    {FIELD(ClgKernelLead, message, TEXT)}, {FIELD(ClgKernelLead, advice, TEXT)},
};

static const ClgField size_timings[] = {
    {INDEX(ClgSizeTiming, examination, examinations)},
    {NAMED(ClgSizeTiming, local[0], "local_x", INT64)},
    {NAMED(ClgSizeTiming, local[1], "local_y", INT64)},
    {NAMED(ClgSizeTiming, local[2], "local_z", INT64)},
    {FIELD(ClgSizeTiming, duration_ns, INT64)},
};

static const ClgField notes[] = {
    {INDEX(ClgNote, process, processes), .optional = true},
    {FIELD(ClgNote, topic, TEXT)},
    {FIELD(ClgNote, text, TEXT)},
};

#define TABLE(Type, array)                                                                         \
    .name = #array, .array_offset = offsetof(ClgModel, array),                                     \
    .count_offset = CLG_COUNT_OFFSET(array), .element_size = sizeof(Type), .fields = (array),      \
    .n_fields = G_N_ELEMENTS(array)

const ClgStoredArray clg_stored_arrays[] = {
    {TABLE(ClgProcess, processes)},
    {TABLE(ClgStop, stops), .since = 2},
    {TABLE(ClgThread, threads)},
    {TABLE(ClgCpuSample, cpu_samples)},
    {TABLE(ClgDevice, devices)},
    {TABLE(ClgClock, clocks)},
    {TABLE(ClgRejectedTimes, rejected_times)},
    {TABLE(ClgContext, contexts)},
    {TABLE(ClgQueue, queues)},
    {TABLE(ClgMemory, memories), .is_long = true},
    {TABLE(ClgUse, uses), .is_long = true},
    {TABLE(ClgUseSet, use_sets), .is_long = true},
    {TABLE(ClgFrame, frames)},
    {TABLE(ClgStack, stacks)},
    {TABLE(ClgSite, sites)},
    {TABLE(ClgShape, shapes)},
    {TABLE(ClgKernel, kernels), .since = 2},
    {TABLE(ClgBuildLog, build_logs), .since = 2},
    {TABLE(ClgHostSample, host_samples), .since = 2},
    {TABLE(ClgNamedRange, ranges), .since = 2, .is_long = true},
    {TABLE(ClgTrial, trials), .since = 3},
    {TABLE(ClgOfferedDevice, offered_devices), .since = 3},
    {TABLE(ClgBuild, builds), .since = 3},
    {TABLE(ClgExamination, examinations), .since = 3},
    {TABLE(ClgKernelLine, kernel_lines), .since = 3},
    {TABLE(ClgKernelLead, kernel_leads), .since = 3},
    {TABLE(ClgSizeTiming, size_timings), .since = 3},
    {TABLE(ClgNote, notes)},
    {.name = NULL},
};

void *clg_stored_array_append(const ClgStoredArray *table, ClgModel *model)
{
    void **array = &CLG_MEMBER(void *, model, table->array_offset);
    uint32_t *count = &CLG_MEMBER(uint32_t, model, table->count_offset);
    *array = clg_model_grow(*array, *count, table->element_size);
    return memset(clg_stored_array_element(table, model, (*count)++), 0, table->element_size);
}
