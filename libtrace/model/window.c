#include "libtrace/model/window.h"

#include "libtrace/model/cpu-time.h"
#include "libtrace/model/derive.h"
#include "libtrace/model/keys.h"
#include "libtrace/model/span.h"

typedef struct {
    const ClgModel *whole;
    ClgModel *part;
    ClgTimeWindow window; /* within the trace, and with at least one span */
    ClgTime *joined;      /* for each span: where it begins in the part */
    ClgIndex *calls;      /* for each call of the whole: its index in the part, or CLG_NONE */
} Cutter;

/* The last span that has begun by a time, or the first. */
static uint32_t find_span(const ClgSpan *spans, uint32_t count, ClgTime time)
{
    uint32_t last = 0;
    for (uint32_t past = count; last + 1 < past;) {
        uint32_t middle = last + (past - last) / 2;
        *(spans[middle].begin_ns <= time ? &last : &past) = middle;
    }
    return last;
}

static ClgTime clip(const Cutter *cutter, ClgTime time)
{
    if (time == CLG_NO_TIME)
        return time;
    uint32_t at = find_span(cutter->window.spans, cutter->window.n_spans, time);
    ClgSpan span = cutter->window.spans[at];
    return cutter->joined[at] + CLAMP(time, span.begin_ns, span.end_ns) - span.begin_ns;
}

static bool holds(const ClgSpan *spans, uint32_t count, ClgTime time)
{
    const ClgSpan *span = &spans[find_span(spans, count, time)];
    return count > 0 && time >= span->begin_ns && time < span->end_ns;
}

static bool lasts_inside(const Cutter *cutter, ClgSpan span)
{
    return clip(cutter, span.end_ns) > clip(cutter, span.begin_ns);
}

/* A span of no length lies in the window that begins with it. */
static bool reaches_into(const Cutter *cutter, ClgSpan span)
{
    return holds(cutter->window.spans, cutter->window.n_spans, span.begin_ns) ||
           lasts_inside(cutter, span);
}

static ClgTime end_of(const Cutter *cutter)
{
    return cutter->window.spans[cutter->window.n_spans - 1].end_ns;
}

static ClgTime clip_for_process(const void *cutter, G_GNUC_UNUSED ClgIndex process, ClgTime time)
{
    return clip(cutter, time);
}

/* Joins the spans end to end, and moves every time of the part to its place among them. */
static void clip_all_times(const Cutter *cutter)
{
    ClgModel *part = cutter->part;
    clg_model_map_host_times(part, clip_for_process, cutter);
    CLG_MODEL_UNSHARE(part, calls);
    for (ClgCall *call = part->calls; call < part->calls + part->n_calls; call++) {
        call->begin_ns = clip(cutter, call->begin_ns);
        call->end_ns = clip(cutter, call->end_ns);
    }
    CLG_MODEL_UNSHARE(part, commands);
    for (ClgIndex i = 0; i < part->n_commands; i++) {
        ClgCommand *command = &part->commands[i];
        command->queued_ns = clip(cutter, command->queued_ns);
        command->submit_ns = clip(cutter, command->submit_ns);
        command->start_ns = clip(cutter, command->start_ns);
        command->end_ns = clip(cutter, command->end_ns);
    }
    part->end_ns = clip(cutter, end_of(cutter));
}

/* Marks the processes that the window cuts in the middle of their work. A cut in start-up or
 * teardown is not marked, so that this time is still booked as such. */
static void mark_cut_processes(Cutter *cutter)
{
    const ClgModel *whole = cutter->whole;
    ClgSpan enqueues = {CLG_MAX_TIME, 0};
    if (whole->n_commands > 0)
        enqueues = (ClgSpan){whole->calls[whole->commands[0].call].begin_ns,
                             whole->calls[whole->commands[whole->n_commands - 1].call].begin_ns};
    CLG_MODEL_UNSHARE(cutter->part, processes);
    for (ClgIndex i = 0; i < cutter->part->n_processes; i++) {
        ClgProcess *process = &cutter->part->processes[i];
        process->monotonic_origin_ns += cutter->window.spans[0].begin_ns;
        process->realtime_origin_ns += cutter->window.spans[0].begin_ns;
        if (cutter->window.spans[0].begin_ns > enqueues.begin_ns)
            process->unrecorded_before_ns +=
                MAX(0, cutter->window.spans[0].begin_ns - process->begin_ns);
        process->ran_on |= MIN(process->end_ns, enqueues.end_ns) > end_of(cutter);
    }
}

/* What the program still holds when the window ends is never released in it. What it makes later
 * is held for no time. */
static void cut_lives_of_memories(Cutter *cutter)
{
    CLG_MODEL_UNSHARE(cutter->part, memories);
    for (ClgIndex i = 0; i < cutter->part->n_memories; i++) {
        ClgMemory *memory = &cutter->part->memories[i];
        if (memory->held_until_ns == CLG_NO_TIME || memory->held_until_ns > end_of(cutter))
            memory->held_until_ns =
                memory->held_from_ns < end_of(cutter) ? CLG_NO_TIME : end_of(cutter);
    }
}

static void cut_stops(Cutter *cutter)
{
    CLG_MODEL_START_AFRESH(cutter->part, stops);
    for (ClgIndex i = 0; i < cutter->whole->n_stops; i++) {
        ClgStop stop = cutter->whole->stops[i];
        if (lasts_inside(cutter, (ClgSpan){stop.begin_ns, stop.end_ns}))
            CLG_MODEL_APPEND(cutter->part, stops, stop);
    }
}

/* Adds what the counters gained from `from` to `to`, on top of `base`. */
static ClgCpuSample add_cpu_sample(Cutter *cutter, ClgCpuSample base, ClgCpuSample from,
                                   ClgCpuSample to)
{
    bool known = base.runnable_ns != CLG_NO_TIME && from.runnable_ns != CLG_NO_TIME &&
                 to.runnable_ns != CLG_NO_TIME;
    ClgCpuSample sample = {to.thread, to.at_ns, base.cpu_ns + MAX(0, to.cpu_ns - from.cpu_ns),
                           known ? base.runnable_ns + MAX(0, to.runnable_ns - from.runnable_ns)
                                 : CLG_NO_TIME};
    CLG_MODEL_APPEND(cutter->part, cpu_samples, sample);
    return sample;
}

/* Counters start from 0 at the window's beginning. */
static void cut_cpu_samples(Cutter *cutter, ClgIndex thread)
{
    uint32_t count = 0;
    const ClgCpuSample *samples = clg_cpu_samples_of(cutter->whole, thread, &count);
    ClgCpuSample base = {0};
    for (uint32_t at = 0, i = 0; count > 0 && at < cutter->window.n_spans; at++) {
        ClgSpan span = cutter->window.spans[at];
        ClgCpuSample first = clg_cpu_sample_at(samples, count, span.begin_ns);
        if (at == 0)
            add_cpu_sample(cutter, base, first, first);
        for (; i < count && samples[i].at_ns < span.end_ns; i++) {
            if (samples[i].at_ns > span.begin_ns)
                add_cpu_sample(cutter, base, first, samples[i]);
        }
        base = add_cpu_sample(cutter, base, first, clg_cpu_sample_at(samples, count, span.end_ns));
    }
}

static void cut_host_samples(Cutter *cutter)
{
    CLG_MODEL_START_AFRESH(cutter->part, cpu_samples);
    for (ClgIndex thread = 0; thread < cutter->whole->n_threads; thread++)
        cut_cpu_samples(cutter, thread);
    CLG_MODEL_START_AFRESH(cutter->part, host_samples);
    for (ClgIndex i = 0; i < cutter->whole->n_host_samples; i++) {
        ClgHostSample sample = cutter->whole->host_samples[i];
        if (lasts_inside(cutter, (ClgSpan){sample.at_ns, sample.end_ns}))
            CLG_MODEL_APPEND(cutter->part, host_samples, sample);
    }
}

static void cut_ranges(Cutter *cutter)
{
    CLG_MODEL_START_AFRESH(cutter->part, ranges);
    for (ClgIndex i = 0; i < cutter->whole->n_ranges; i++) {
        ClgNamedRange range = cutter->whole->ranges[i];
        if (reaches_into(cutter, (ClgSpan){range.begin_ns, range.end_ns}))
            CLG_MODEL_APPEND(cutter->part, ranges, range);
    }
}

/* A command that starts after the window is kept as one without times. */
static ClgIndex cut_command(Cutter *cutter, ClgCommand command)
{
    if (clg_command_has_times(&command) && command.start_ns >= end_of(cutter)) {
        command.queued_ns = command.submit_ns = command.start_ns = command.end_ns = CLG_NO_TIME;
        command.state = CLG_STATE_UNFINISHED;
    }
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
    const ClgTimeWindow *window = &cutter->window;
    bool is_chosen =
        window->enqueues != NULL && holds(window->enqueues, window->n_enqueues, call.begin_ns);
    if (!is_chosen &&
        ((command != CLG_NONE && window->enqueues != NULL) || !reaches_into(cutter, reach)))
        return CLG_NONE;
    ClgModel *part = cutter->part;
    part->whole_calls = clg_model_grow(part->whole_calls, part->n_calls, sizeof(ClgIndex));
    part->whole_calls[part->n_calls] = clg_trace_call(whole, index);
    if (command != CLG_NONE)
        call.object = cut_command(cutter, whole->commands[command]);
    return CLG_MODEL_APPEND(cutter->part, calls, call);
}

static void cut_calls(Cutter *cutter)
{
    CLG_MODEL_START_AFRESH(cutter->part, calls);
    CLG_MODEL_START_AFRESH(cutter->part, commands);
    cutter->part->whole_calls = NULL;
    for (ClgIndex call = 0; call < cutter->whole->n_calls; call++)
        cutter->calls[call] = cut_call(cutter, call);
    CLG_MODEL_START_AFRESH(cutter->part, links);
    for (ClgIndex i = 0; i < cutter->whole->n_links; i++) {
        ClgLink link = cutter->whole->links[i];
        link = (ClgLink){cutter->calls[link.call], cutter->calls[link.source]};
        if (link.call != CLG_NONE && link.source != CLG_NONE)
            CLG_MODEL_APPEND(cutter->part, links, link);
    }
}

/* Gives each span its own content labels. Commands between two spans are left out and may have
 * changed a buffer, so equal bytes across spans prove no repeat. */
static uint32_t label_within(GHashTable *labels, uint32_t label, uint32_t span)
{
    return label != 0 ? clg_keys_number(labels, (ClgKey){{label, span}}) + 1 : 0;
}

static void cut_tables_that_refer_to_calls(Cutter *cutter)
{
    g_autoptr(GHashTable) labels = clg_keys_new();
    const ClgModel *whole = cutter->whole;
    ClgModel *part = cutter->part;
    CLG_MODEL_START_AFRESH(part, clocks);
    CLG_MODEL_START_AFRESH(part, rejected_times);
    CLG_MODEL_START_AFRESH(part, transfers);
    for (ClgIndex i = 0; i < whole->n_transfers; i++) {
        ClgTransfer transfer = whole->transfers[i];
        ClgIndex call = cutter->calls[whole->commands[transfer.command].call];
        if (call == CLG_NONE)
            continue;
        g_assert(part->calls != NULL);
        transfer.command = part->calls[call].object;
        if (cutter->window.n_spans > 1) {
            ClgTime at_ns =
                whole->calls[whole->commands[whole->transfers[i].command].call].begin_ns;
            uint32_t span = find_span(cutter->window.spans, cutter->window.n_spans, at_ns);
            transfer.content = label_within(labels, transfer.content, span);
            transfer.glimpse = label_within(labels, transfer.glimpse, span);
        }
        CLG_MODEL_APPEND(part, transfers, transfer);
    }
    CLG_MODEL_UNSHARE(part, kernels);
    for (ClgIndex i = 0; i < part->n_kernels; i++) {
        if (part->kernels[i].build != CLG_NONE)
            part->kernels[i].build = cutter->calls[part->kernels[i].build];
    }
    CLG_MODEL_START_AFRESH(part, trials);
    CLG_MODEL_START_AFRESH(part, build_logs);
    for (ClgIndex i = 0; i < whole->n_build_logs; i++) {
        ClgBuildLog log = {cutter->calls[whole->build_logs[i].call], whole->build_logs[i].text};
        if (log.call != CLG_NONE)
            CLG_MODEL_APPEND(part, build_logs, log);
    }
}

ClgTime clg_trace_time(const ClgModel *model, ClgTime time)
{
    if (model->n_cuts == 0 || time == CLG_NO_TIME)
        return time;
    /* The second half of the array has the same spans, as they lie in the window. */
    const ClgSpan *joined = model->cuts + model->n_cuts;
    uint32_t at = find_span(joined, model->n_cuts, time);
    return model->cuts[at].begin_ns + time - joined[at].begin_ns;
}

/* Returns where each span begins once they are joined. */
static ClgTime *join(const ClgSpan *spans, uint32_t count)
{
    ClgTime *joined = g_new0(ClgTime, count);
    for (uint32_t i = 1; i < count; i++)
        joined[i] = joined[i - 1] + clg_span_length(spans[i - 1]);
    return joined;
}

static void set_cuts(Cutter *cutter)
{
    ClgModel *part = cutter->part;
    uint32_t count = part->n_cuts = cutter->window.n_spans;
    part->cuts = g_new(ClgSpan, 2 * (size_t)count);
    for (uint32_t i = 0; i < count; i++) {
        ClgSpan span = cutter->window.spans[i];
        part->cuts[i] = clg_span_shift(span, clg_trace_time(cutter->whole, 0));
        part->cuts[count + i] = clg_span_shift(span, cutter->joined[i] - span.begin_ns);
    }
}

ClgModel *clg_model_cut_window(const ClgModel *whole, ClgTimeWindow window)
{
    g_autofree ClgSpan *spans = g_new0(ClgSpan, window.n_spans);
    for (uint32_t i = 0; i < window.n_spans; i++) {
        spans[i].begin_ns = CLAMP(window.spans[i].begin_ns, 0, whole->end_ns);
        spans[i].end_ns = CLAMP(window.spans[i].end_ns, spans[i].begin_ns, whole->end_ns);
    }
    window.spans = spans;
    g_autofree ClgTime *joined = join(spans, window.n_spans);
    g_autofree ClgIndex *calls = g_new0(ClgIndex, whole->n_calls + 1);
    Cutter cutter = {whole, clg_model_derive(whole), window, joined, calls};
    set_cuts(&cutter);
    mark_cut_processes(&cutter);
    cut_lives_of_memories(&cutter);
    cut_stops(&cutter);
    cut_host_samples(&cutter);
    cut_ranges(&cutter);
    cut_calls(&cutter);
    cut_tables_that_refer_to_calls(&cutter);
    clip_all_times(&cutter);
    return cutter.part;
}

ClgModel *clg_model_join_spans(const ClgModel *whole, const ClgSpan *spans, uint32_t count)
{
    g_autofree ClgTime *joined = join(spans, count);
    Cutter cutter = {whole, clg_model_derive(whole), {spans, count, NULL, 0}, joined, NULL};
    clip_all_times(&cutter);
    return cutter.part;
}
