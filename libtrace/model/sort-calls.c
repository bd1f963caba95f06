#include "libtrace/model/sort-calls.h"

#include "libtrace/model/derive.h"

#include <stdlib.h>

/* Calls that follow each other and are in order already. */
typedef struct {
    ClgTime begin_ns; /* of the next call */
    ClgIndex call;
    ClgIndex end;
    ClgIndex link; /* of each: the first that belongs to this call or a later one */
    ClgIndex transfer;
} Run;

static GArray *find_runs(const ClgModel *model)
{
    GArray *runs = g_array_new(FALSE, FALSE, sizeof(Run));
    ClgIndex link = 0;
    ClgIndex transfer = 0;
    for (ClgIndex call = 0; call < model->n_calls;) {
        while (link < model->n_links && model->links[link].call < call)
            link++;
        while (transfer < model->n_transfers &&
               model->commands[model->transfers[transfer].command].call < call)
            transfer++;
        Run run = {model->calls[call].begin_ns, call, 0, link, transfer};
        do
            call++;
        while (call < model->n_calls &&
               model->calls[call].begin_ns >= model->calls[call - 1].begin_ns);
        run.end = call;
        g_array_append_val(runs, run);
    }
    return runs;
}

static bool comes_before(const Run *a, const Run *b)
{
    return a->begin_ns < b->begin_ns || (a->begin_ns == b->begin_ns && a->call < b->call);
}

static void sift_down(Run *heap, size_t count, size_t at)
{
    Run run = heap[at];
    for (size_t child; (child = 2 * at + 1) < count; at = child) {
        child += child + 1 < count && comes_before(&heap[child + 1], &heap[child]);
        if (!comes_before(&heap[child], &run))
            break;
        heap[at] = heap[child];
    }
    heap[at] = run;
}

/* Copies the next call of a run to `sorted`, with all that goes by it, and returns its new index.
 * The sources of the links are still to be renumbered. */
static ClgIndex copy_call(const ClgModel *model, Run *run, ClgModel *sorted)
{
    ClgCall call = model->calls[run->call];
    if (clg_call_command(model, run->call) != CLG_NONE) {
        ClgCommand command = model->commands[call.object];
        command.call = sorted->n_calls;
        if (run->transfer < model->n_transfers &&
            model->transfers[run->transfer].command == call.object) {
            ClgTransfer transfer = model->transfers[run->transfer++];
            transfer.command = sorted->n_commands;
            CLG_MODEL_APPEND(sorted, transfers, transfer);
        }
        call.object = CLG_MODEL_APPEND(sorted, commands, command);
    }
    for (; run->link < model->n_links && model->links[run->link].call == run->call; run->link++)
        CLG_MODEL_APPEND(sorted, links, (ClgLink){sorted->n_calls, model->links[run->link].source});
    return CLG_MODEL_APPEND(sorted, calls, call);
}

static int compare_commands(const void *first, const void *second)
{
    ClgIndex a = ((const ClgRejectedTimes *)first)->command;
    ClgIndex b = ((const ClgRejectedTimes *)second)->command;
    return (a > b) - (a < b);
}

static void renumber(ClgModel *model, ClgModel *sorted, const ClgIndex *new_calls)
{
    for (ClgIndex link = 0; link < sorted->n_links; link++)
        sorted->links[link].source = new_calls[sorted->links[link].source];
    for (ClgIndex kernel = 0; kernel < model->n_kernels; kernel++) {
        if (model->kernels[kernel].build != CLG_NONE)
            model->kernels[kernel].build = new_calls[model->kernels[kernel].build];
    }
    for (ClgIndex log = 0; log < model->n_build_logs; log++)
        model->build_logs[log].call = new_calls[model->build_logs[log].call];
    for (ClgIndex clock = 0; clock < model->n_clocks; clock++) {
        ClgIndex *command = &model->clocks[clock].first_command;
        *command = sorted->calls[new_calls[model->commands[*command].call]].object;
    }
    for (ClgIndex times = 0; times < model->n_rejected_times; times++) {
        ClgIndex *command = &model->rejected_times[times].command;
        *command = sorted->calls[new_calls[model->commands[*command].call]].object;
    }
    if (model->n_rejected_times > 0)
        qsort(model->rejected_times, model->n_rejected_times, sizeof(ClgRejectedTimes),
              compare_commands);
}

ClgIndex *clg_model_sort_calls(ClgModel *model)
{
    if (model->base != NULL) {
        CLG_MODEL_UNSHARE(model, calls);
        CLG_MODEL_UNSHARE(model, commands);
        CLG_MODEL_UNSHARE(model, links);
        CLG_MODEL_UNSHARE(model, transfers);
        CLG_MODEL_UNSHARE(model, kernels);
        CLG_MODEL_UNSHARE(model, build_logs);
        CLG_MODEL_UNSHARE(model, clocks);
        CLG_MODEL_UNSHARE(model, rejected_times);
    }
    g_autoptr(GArray) runs = find_runs(model);
    Run *heap = (Run *)runs->data;
    size_t count = runs->len;
    for (size_t at = count / 2; at-- > 0;)
        sift_down(heap, count, at);

    ClgModel sorted = {0};
    ClgIndex *new_calls = g_new0(ClgIndex, model->n_calls);
    while (count > 0) {
        new_calls[heap->call] = copy_call(model, heap, &sorted);
        if (++heap->call < heap->end)
            heap->begin_ns = model->calls[heap->call].begin_ns;
        else
            *heap = heap[--count];
        sift_down(heap, count, 0);
    }
    renumber(model, &sorted, new_calls);

    g_free(model->calls);
    g_free(model->commands);
    g_free(model->links);
    g_free(model->transfers);
    model->transfers = sorted.transfers;
    model->calls = sorted.calls;
    model->commands = sorted.commands;
    model->links = sorted.links;
    return new_calls;
}
