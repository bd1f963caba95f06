/* The form of serialized-by-queue for a loop that uploads a batch, computes and downloads it on one
 * in-order queue. With two queues in turn, one batch is moved while another is computed. */
#include "libtrace/analysis/findings/rule.h"

typedef enum { OUTSIDE, UPLOADING, COMPUTING, DOWNLOADING } Stage;

typedef struct {
    Stage stage;
    GArray *commands;   /* of the batch */
    ClgTime moving_ns;  /* in its transfers */
    ClgTime running_ns; /* in its kernels */
    bool is_tied;       /* the batch needs the result of the one before */
    ClgIndex last_read;
} Queue;

/* The waits inside the batch move behind the next batch's commands. */
static void add_batch(const ClgScene *scene, ClgCollector *collector, const Queue *queue,
                      bool is_last)
{
    const ClgModel *model = scene->model;
    const ClgIndex *commands = (const ClgIndex *)queue->commands->data;
    ClgIndex instance = model->commands[commands[0]].call;
    ClgIndex last_call = model->commands[commands[queue->commands->len - 1]].call;
    clg_collector_add(collector, instance, (queue->moving_ns + queue->running_ns) / 2,
                      CLG_REMEDY_ALTERNATE_QUEUES);
    for (guint i = 0; i < queue->commands->len; i++) {
        ClgIndex call = model->commands[commands[i]].call;
        ClgIndex wait = scene->graph->covering[commands[i]];
        bool moves = !is_last || call < last_call;
        clg_collector_change(collector, instance, call, CLG_REMEDY_OWN_BUFFERS);
        if (moves && (scene->graph->call_flags[call] & CLG_IS_STALLED))
            clg_collector_expect(collector, instance, call, CLG_EXPECT_NO_STALL, 0);
        if (wait != CLG_NONE && (!is_last || wait < last_call) &&
            clg_call_is_in_loop(scene->loops, wait))
            clg_collector_change(collector, instance, wait, CLG_REMEDY_WAIT_BEFORE_REUSE);
    }
}

static void end_batch(const ClgScene *scene, ClgCollector *collector, Queue *queue, bool is_last)
{
    if (queue->stage == DOWNLOADING && !queue->is_tied &&
        MIN(queue->moving_ns, queue->running_ns) >= CLG_SHORTEST_OVERLAPPED)
        add_batch(scene, collector, queue, is_last);
    g_array_set_size(queue->commands, 0);
    queue->stage = OUTSIDE;
    queue->moving_ns = queue->running_ns = 0;
    queue->is_tied = false;
}

static void visit_command(const ClgScene *scene, ClgCollector *collector, Queue *queue,
                          ClgIndex command)
{
    const ClgModel *model = scene->model;
    ClgCommandKind kind = clg_command_shape(model, command)->kind;
    if (kind == CLG_COMMAND_WRITE && queue->stage != UPLOADING) {
        end_batch(scene, collector, queue, false);
        queue->stage = UPLOADING;
    } else if (kind == CLG_COMMAND_KERNEL && queue->stage == DOWNLOADING) {
        queue->is_tied = true;
    } else if (kind == CLG_COMMAND_KERNEL && queue->stage == UPLOADING) {
        queue->stage = COMPUTING;
    } else if (kind == CLG_COMMAND_READ && queue->stage == COMPUTING) {
        queue->stage = DOWNLOADING;
    }
    if (queue->stage == OUTSIDE || queue->is_tied)
        return;
    g_array_append_val(queue->commands, command);
    clg_time_add(kind == CLG_COMMAND_READ || kind == CLG_COMMAND_WRITE ? &queue->moving_ns
                                                                       : &queue->running_ns,
                 clg_length_of_command(model, command));
    if (kind == CLG_COMMAND_READ)
        queue->last_read = command;
    queue->is_tied = kind == CLG_COMMAND_WRITE && queue->last_read != CLG_NONE &&
                     clg_host_ranges_conflict(model, queue->last_read, command);
}

/* For each device: how many of its queues run kernels in a loop. */
static uint32_t *count_computing_queues(const ClgModel *model)
{
    uint32_t *counts = g_new0(uint32_t, model->n_devices);
    g_autofree uint32_t *n_launches = g_new0(uint32_t, model->n_queues);
    for (ClgIndex command = 0; command < model->n_commands; command++) {
        const ClgShape *shape = clg_command_shape(model, command);
        if (shape->kind == CLG_COMMAND_KERNEL && ++n_launches[shape->queue] == CLG_SHORTEST_LOOP)
            counts[model->queues[shape->queue].device]++;
    }
    return counts;
}

static void collect(const ClgScene *scene, ClgCollector *collector)
{
    const ClgModel *model = scene->model;
    clg_collector_require_times(collector);
    if (model->n_transfers < 2 * CLG_SHORTEST_LOOP)
        return;
    g_autofree Queue *queues = g_new(Queue, model->n_queues);
    for (ClgIndex i = 0; i < model->n_queues; i++)
        queues[i] =
            (Queue){.commands = g_array_new(FALSE, FALSE, sizeof(ClgIndex)), .last_read = CLG_NONE};
    g_autofree uint32_t *n_queues = count_computing_queues(model);
    for (ClgIndex command = 0; command < model->n_commands; command++) {
        ClgIndex queue = clg_command_shape(model, command)->queue;
        bool is_alone =
            n_queues[model->queues[queue].device] == 1 && !model->queues[queue].out_of_order;
        if (is_alone && clg_has_times(model, command) &&
            !clg_scene_is_removed(scene, model->commands[command].call))
            visit_command(scene, collector, &queues[queue], command);
    }
    for (ClgIndex i = 0; i < model->n_queues; i++) {
        end_batch(scene, collector, &queues[i], true);
        g_array_unref(queues[i].commands);
    }
}

static bool admits(const ClgScene *scene, const ClgTally *tally)
{
    return tally->count / CLG_SHORTEST_LOOP >=
           clg_place_of(scene->places, tally->example)->n_processes;
}

static bool needs_pinning(const ClgDraft *draft)
{
    const ClgModel *model = draft->scene->model;
    ClgIndex command = clg_call_command(model, draft->total.example);
    const ClgTransfer *transfer = clg_command_transfer(model, command);
    return !clg_graph_traits(draft->scene->graph, command)->runs_on_host &&
           (transfer == NULL || transfer->host_memory != CLG_HOST_MEMORY_PINNED);
}

/* On a CPU device transfers and kernels compete for memory, and on two cores also with the host.
 * Pinned memory also makes the transfers shorter. */
static void widen(const ClgDraft *draft, ClgInterval *interval)
{
    ClgIndex command = clg_call_command(draft->scene->model, draft->total.example);
    const ClgDriverTraits *traits = clg_graph_traits(draft->scene->graph, command);
    clg_interval_widen_by(interval,
                          traits->runs_on_host ? CLG_DOUBT_OF_ESTIMATE : CLG_DOUBT_OF_SHARING,
                          needs_pinning(draft) ? 1 : 0);
    if (traits->runs_on_host &&
        clg_capacity_engine(draft->scene->graph->capacity, command)->host_cores <= 2)
        clg_interval_widen_by(interval, 1, 0);
    if (!traits->overlaps_queues)
        clg_interval_doubt(interval, CLG_DOUBT_OVERLAP);
}

static void explain(ClgDraft *draft)
{
    clg_draft_require(draft, CLG_CONDITION_ORDER, "no batch needs what an earlier one computed");
    clg_draft_conclude(
        draft,
        clg_say(draft,
                "One in-order queue uploads, computes and downloads %s, each begun %s, so that no "
                "transfer runs beside a kernel.",
                clg_say_count(draft, draft->total.count, "batch", "batches"), clg_say_where(draft)),
        clg_say(
            draft,
            "Give the batches to two queues in turn, each with its own buffers and host arrays. "
            "Pass CL_FALSE, call clFlush after each batch, and wait for a queue only before its "
            "arrays are used again.%s",
            needs_pinning(draft) ? " The arrays must be pinned for that: mapped buffers made with "
                                   "CL_MEM_ALLOC_HOST_PTR."
                                 : ""));
    if (draft->doubts & CLG_DOUBT_OVERLAP)
        clg_draft_require(draft, CLG_CONDITION_GAIN,
                          "the driver can run two queues at once, which is not known of it");
}

const ClgRule clg_rule_serialized_batches = {
    .name = "serialized-by-queue",
    .title = "One queue for independent work",
    .family = CLG_FAMILY_SERIALIZATION,
    .parts = CLG_OVERLAP_PARTS,
    .join = CLG_JOIN_PROCESSES,
    .loss_shape = CLG_LOSS_IN_COMMAND,
    .collect = collect,
    .admits = admits,
    .widen = widen,
    .explain = explain,
};
