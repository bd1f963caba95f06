#include "libtrace/analysis/findings/instances.h"

#include "libtrace/analysis/base/sample.h"
#include "libtrace/analysis/base/support.h"
#include "libtrace/analysis/host/walk.h"
#include "libtrace/analysis/replay/fix.h"

/* The queue that a call waited for or enqueued on, or CLG_NONE. */
static ClgIndex queue_of_call(const ClgModel *model, ClgIndex call)
{
    if (clg_call_site(model, call)->kind == CLG_CALL_FINISH)
        return model->calls[call].object;
    ClgIndex command = clg_call_command(model, call);
    if (command == CLG_NONE) {
        uint32_t n_links = 0;
        const ClgLink *links = clg_call_links(model, call, &n_links);
        command = n_links > 0 ? clg_call_command(model, links[n_links - 1].source) : CLG_NONE;
    }
    return command != CLG_NONE ? clg_command_shape(model, command)->queue : CLG_NONE;
}

/* The idle stretch, of all causes, that holds a time; empty if the queue was not idle. */
static ClgSpan idle_stretch_at(const ClgActivity *queue, ClgTime at_ns, bool with_host_work)
{
    const ClgGap *gaps = queue->gaps;
    uint32_t first = 0;
    for (uint32_t past = queue->n_gaps; first < past;) {
        uint32_t middle = first + (past - first) / 2;
        if (gaps[middle].end_ns <= at_ns)
            first = middle + 1;
        else
            past = middle;
    }
    if (first == queue->n_gaps || gaps[first].begin_ns > at_ns)
        return (ClgSpan){at_ns, at_ns};
    uint32_t last = first;
    for (int i = 0;
         i < CLG_MOST_SHORT_BETWEEN && first > 0 && gaps[first - 1].end_ns == gaps[first].begin_ns;
         i++)
        first--;
    for (int i = 0; i < CLG_MOST_SHORT_BETWEEN && last + 1 < queue->n_gaps &&
                    gaps[last + 1].begin_ns == gaps[last].end_ns;
         i++)
        last++;
    for (uint32_t i = first; i <= last && !with_host_work; i++) {
        if (gaps[i].cause == CLG_CAUSE_HOST_COMPUTING && gaps[i].end_ns > at_ns)
            return (ClgSpan){gaps[first].begin_ns, MAX(gaps[i].begin_ns, at_ns)};
    }
    return (ClgSpan){gaps[first].begin_ns, gaps[last].end_ns};
}

/* If the whole device idles then, the loss is over once any of its queues has work again. */
static ClgSpan idle_stretch_after(const ClgAnalysis *analysis, ClgIndex queue, ClgTime at_ns,
                                  bool with_host_work)
{
    const ClgActivity *device = &analysis->devices[analysis->model->queues[queue].device];
    ClgSpan of_queue = idle_stretch_at(&analysis->queues[queue], at_ns, with_host_work);
    ClgSpan of_device = idle_stretch_at(device, at_ns, with_host_work);
    return clg_span_length(of_device) > 0 ? clg_span_intersect(of_queue, of_device) : of_queue;
}

typedef struct {
    const ClgModel *model;
    ClgSpan *span;
} Stretch;

static void take_stretch(const ClgHostPiece *piece, void *data)
{
    const Stretch *stretch = data;
    if (!clg_doing_is_in_call(piece->doing))
        *stretch->span = clg_host_stretch_of(stretch->model, piece);
}

/* Compilation at a launch is no part of a loss. So a span ends where a compilation that it ends
 * with begins, and begins after any other. `queue` may be CLG_NONE. */
static ClgSpan without_compilation(const ClgAnalysis *analysis, ClgIndex queue, ClgSpan span)
{
    if (queue == CLG_NONE)
        return span;
    const ClgActivity *device = &analysis->devices[analysis->model->queues[queue].device];
    uint32_t n_ended = 0;
    for (uint32_t past = device->n_compilations; n_ended < past;) {
        uint32_t middle = n_ended + (past - n_ended) / 2;
        if (device->compilations[middle].end_ns <= span.end_ns)
            n_ended = middle + 1;
        else
            past = middle;
    }
    if (n_ended > 0 && device->compilations[n_ended - 1].end_ns == span.end_ns) {
        n_ended--;
        span.end_ns = MAX(span.begin_ns, device->compilations[n_ended].begin_ns);
    }
    if (n_ended > 0)
        span.begin_ns = CLAMP(device->compilations[n_ended - 1].end_ns, span.begin_ns, span.end_ns);
    return span;
}

ClgSpan clg_finding_instance_span(const ClgAnalysis *analysis, const ClgFinding *finding,
                                  uint32_t instance)
{
    const ClgModel *model = analysis->model;
    ClgIndex call = finding->instances[instance];
    ClgTime begin = model->calls[call].begin_ns;
    ClgSpan span = {begin, begin + clg_length_of_call(model, call)};
    if (finding->fix->loss_shape == CLG_LOSS_UNTIL_START) {
        ClgIndex command = clg_call_command(model, call);
        if (clg_has_times(model, command))
            span.end_ns = model->commands[command].start_ns;
    } else if (finding->fix->loss_shape == CLG_LOSS_IN_COMMAND) {
        ClgIndex command = clg_call_command(model, call);
        if (clg_has_times(model, command))
            span = (ClgSpan){model->commands[command].start_ns, model->commands[command].end_ns};
    } else if (finding->fix->loss_shape == CLG_LOSS_BEFORE_CALL) {
        span = (ClgSpan){begin, begin};
        clg_host_walk(analysis->host, clg_thread_of_call(model, call), (ClgSpan){begin - 1, begin},
                      NULL, take_stretch, &(Stretch){model, &span});
    } else if (finding->fix->loss_shape == CLG_LOSS_IN_START_UP) {
        span = (ClgSpan){model->processes[clg_process_of_call(model, call)].begin_ns, begin};
    } else if (finding->fix->loss_shape == CLG_LOSS_IN_TEARDOWN) {
        span.begin_ns = MAX(span.end_ns, model->commands[clg_call_command(model, call)].end_ns);
        span.end_ns = MAX(span.begin_ns, model->processes[clg_process_of_call(model, call)].end_ns);
    } else if (finding->fix->loss_shape == CLG_LOSS_AFTER_CALL ||
               finding->fix->loss_shape == CLG_LOSS_IN_WAKING) {
        ClgIndex queue = queue_of_call(model, call);
        if (queue != CLG_NONE && analysis->queues[queue].n_gaps > 0)
            span = idle_stretch_after(analysis, queue, span.end_ns,
                                      finding->fix->loss_shape == CLG_LOSS_AFTER_CALL);
    }
    bool is_idle_time =
        finding->family == CLG_FAMILY_SERIALIZATION || finding->family == CLG_FAMILY_WAITING;
    return is_idle_time && finding->fix->loss_shape != CLG_LOSS_IN_COMMAND
               ? without_compilation(analysis, queue_of_call(model, call), span)
               : span;
}

/* The instance whose loss is nearest the median, among some from the middle of the run. */
void clg_finding_choose_typical(const ClgAnalysis *analysis, ClgFinding *finding)
{
    uint32_t count = MIN(finding->count, CLG_SAMPLE_SIZE);
    uint32_t first = (finding->count - count) / 2;
    ClgTime lengths[CLG_SAMPLE_SIZE];
    ClgSample sample = {0};
    for (uint32_t i = 0; i < count; i++) {
        ClgSpan span = clg_finding_instance_span(analysis, finding, first + i);
        lengths[i] = span.end_ns - span.begin_ns;
        if (lengths[i] > 0)
            clg_sample_add(&sample, lengths[i]);
    }
    ClgTime median = clg_sample_median(&sample, 0);
    for (uint32_t i = count; i-- > 0;) {
        if (lengths[i] == median)
            finding->typical = first + i;
    }
}
