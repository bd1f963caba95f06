#include "libtrace/model/window.h"

#include "libtrace/model/cpu-time.h"
#include "libtrace/model/span.h"

typedef struct {
    const ClgModel *whole;
    ClgModel *part;
    ClgSpan window;
    ClgIndex *calls; /* for each call of the whole: its index in the part, or CLG_NONE */
} Cutter;

static ClgTime clip(const Cutter *cutter, ClgTime time)
{
    ClgSpan window = cutter->window;
    return time == CLG_NO_TIME ? time
                               : CLAMP(time, window.begin_ns, window.end_ns) - window.begin_ns;
}

/* A span of no length lies in the window that begins with it. */
static bool reaches_into(ClgSpan span, ClgSpan window)
{
    return span.begin_ns < window.end_ns &&
           (span.end_ns > window.begin_ns || span.begin_ns >= window.begin_ns);
}

static void copy_lasting_arrays(Cutter *cutter)
{
#define COPY(array)                                                                                \
    for (ClgIndex i = 0; i < cutter->whole->n_##array; i++)                                        \
    CLG_MODEL_APPEND(cutter->part, array, cutter->whole->array[i])
    COPY(processes);
    COPY(threads);
    COPY(devices);
    COPY(contexts);
    COPY(queues);
    COPY(memories);
    COPY(uses);
    COPY(use_sets);
    COPY(frames);
    COPY(stacks);
    COPY(sites);
    COPY(shapes);
    COPY(kernels);
    COPY(notes);
#undef COPY
}

static void clip_processes(Cutter *cutter)
{
    for (ClgIndex i = 0; i < cutter->part->n_processes; i++) {
        ClgProcess *process = &cutter->part->processes[i];
        process->monotonic_origin_ns += cutter->window.begin_ns;
        process->realtime_origin_ns += cutter->window.begin_ns;
        process->begin_ns = clip(cutter, process->begin_ns);
        process->end_ns = clip(cutter, process->end_ns);
    }
}

static void cut_stops(Cutter *cutter)
{
    for (ClgIndex i = 0; i < cutter->whole->n_stops; i++) {
        ClgStop stop = cutter->whole->stops[i];
        stop = (ClgStop){stop.process, clip(cutter, stop.begin_ns), clip(cutter, stop.end_ns)};
        if (stop.end_ns > stop.begin_ns)
            CLG_MODEL_APPEND(cutter->part, stops, stop);
    }
}

/* Counters start from 0 at the window's beginning. */
static void add_cpu_sample(Cutter *cutter, ClgCpuSample sample, ClgCpuSample first)
{
    sample.at_ns = clip(cutter, sample.at_ns);
    sample.cpu_ns = MAX(0, sample.cpu_ns - first.cpu_ns);
    bool known = sample.runnable_ns != CLG_NO_TIME && first.runnable_ns != CLG_NO_TIME;
    sample.runnable_ns = known ? MAX(0, sample.runnable_ns - first.runnable_ns) : CLG_NO_TIME;
    CLG_MODEL_APPEND(cutter->part, cpu_samples, sample);
}

static void cut_cpu_samples(Cutter *cutter, ClgIndex thread)
{
    uint32_t count = 0;
    const ClgCpuSample *samples = clg_cpu_samples_of(cutter->whole, thread, &count);
    if (count == 0)
        return;
    ClgSpan window = cutter->window;
    ClgCpuSample first = clg_cpu_sample_at(samples, count, window.begin_ns);
    add_cpu_sample(cutter, first, first);
    for (uint32_t i = 0; i < count && samples[i].at_ns < window.end_ns; i++) {
        if (samples[i].at_ns > window.begin_ns)
            add_cpu_sample(cutter, samples[i], first);
    }
    add_cpu_sample(cutter, clg_cpu_sample_at(samples, count, window.end_ns), first);
}

static void cut_host_samples(Cutter *cutter)
{
    for (ClgIndex i = 0; i < cutter->whole->n_host_samples; i++) {
        ClgHostSample sample = cutter->whole->host_samples[i];
        sample.at_ns = clip(cutter, sample.at_ns);
        sample.end_ns = clip(cutter, sample.end_ns);
        if (sample.end_ns > sample.at_ns)
            CLG_MODEL_APPEND(cutter->part, host_samples, sample);
    }
}

static void cut_ranges(Cutter *cutter)
{
    for (ClgIndex i = 0; i < cutter->whole->n_ranges; i++) {
        ClgNamedRange range = cutter->whole->ranges[i];
        if (!reaches_into((ClgSpan){range.begin_ns, range.end_ns}, cutter->window))
            continue;
        range.begin_ns = clip(cutter, range.begin_ns);
        range.end_ns = clip(cutter, range.end_ns);
        CLG_MODEL_APPEND(cutter->part, ranges, range);
    }
}

/* A command that starts after the window is kept as one without times. */
static ClgIndex cut_command(Cutter *cutter, ClgCommand command)
{
    if (clg_command_has_times(&command) && command.start_ns >= cutter->window.end_ns) {
        command.queued_ns = command.submit_ns = command.start_ns = command.end_ns = CLG_NO_TIME;
        command.state = CLG_STATE_UNFINISHED;
    }
    command.queued_ns = clip(cutter, command.queued_ns);
    command.submit_ns = clip(cutter, command.submit_ns);
    command.start_ns = clip(cutter, command.start_ns);
    command.end_ns = clip(cutter, command.end_ns);
    command.call = cutter->part->n_calls;
    return CLG_MODEL_APPEND(cutter->part, commands, command);
}

static ClgIndex cut_call(Cutter *cutter, ClgIndex index)
{
    const ClgModel *whole = cutter->whole;
    ClgCall call = whole->calls[index];
    ClgIndex command = clg_call_command(whole, index);
    ClgSpan reach = {call.begin_ns, clg_call_end(whole, index)};
    if (command != CLG_NONE)
        reach.end_ns = MAX(reach.end_ns, whole->commands[command].end_ns);
    if (!reaches_into(reach, cutter->window))
        return CLG_NONE;
    if (command != CLG_NONE)
        call.object = cut_command(cutter, whole->commands[command]);
    call.begin_ns = clip(cutter, call.begin_ns);
    call.end_ns = clip(cutter, call.end_ns);
    return CLG_MODEL_APPEND(cutter->part, calls, call);
}

static void cut_links(Cutter *cutter)
{
    for (ClgIndex i = 0; i < cutter->whole->n_links; i++) {
        ClgLink link = cutter->whole->links[i];
        link = (ClgLink){cutter->calls[link.call], cutter->calls[link.source]};
        if (link.call != CLG_NONE && link.source != CLG_NONE)
            CLG_MODEL_APPEND(cutter->part, links, link);
    }
}

static void cut_what_names_calls(Cutter *cutter)
{
    const ClgModel *whole = cutter->whole;
    ClgModel *part = cutter->part;
    for (ClgIndex i = 0; i < whole->n_transfers; i++) {
        ClgTransfer transfer = whole->transfers[i];
        ClgIndex call = cutter->calls[whole->commands[transfer.command].call];
        if (call == CLG_NONE)
            continue;
        transfer.command = part->calls[call].object;
        CLG_MODEL_APPEND(part, transfers, transfer);
    }
    for (ClgIndex i = 0; i < part->n_kernels; i++) {
        if (part->kernels[i].build != CLG_NONE)
            part->kernels[i].build = cutter->calls[part->kernels[i].build];
    }
    for (ClgIndex i = 0; i < whole->n_build_logs; i++) {
        ClgBuildLog log = {cutter->calls[whole->build_logs[i].call], whole->build_logs[i].text};
        if (log.call != CLG_NONE)
            CLG_MODEL_APPEND(part, build_logs, log);
    }
}

ClgModel *clg_model_cut_window(const ClgModel *whole, ClgSpan window)
{
    window.begin_ns = CLAMP(window.begin_ns, 0, whole->end_ns);
    window.end_ns = CLAMP(window.end_ns, window.begin_ns, whole->end_ns);
    g_autofree ClgIndex *calls = g_new0(ClgIndex, whole->n_calls + 1);
    Cutter cutter = {whole, clg_model_new(), window, calls};
    cutter.part->whole = clg_model_ref(whole);
    cutter.part->end_ns = clg_span_length(window);
    copy_lasting_arrays(&cutter);
    clip_processes(&cutter);
    cut_stops(&cutter);
    cut_host_samples(&cutter);
    cut_ranges(&cutter);
    for (ClgIndex thread = 0; thread < whole->n_threads; thread++)
        cut_cpu_samples(&cutter, thread);
    for (ClgIndex call = 0; call < whole->n_calls; call++)
        calls[call] = cut_call(&cutter, call);
    cut_links(&cutter);
    cut_what_names_calls(&cutter);
    return cutter.part;
}
