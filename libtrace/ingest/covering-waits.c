/* Finds by when each command must have been over: the return of the first wait that covered it,
 * directly or through the commands that had to follow it. One pass, from the last call back. */
#include "libtrace/ingest/reader-private.h"

/* Commands whose enqueue had returned by `enqueued_by_ns` were over by `over_ns`. */
typedef struct {
    ClgTime enqueued_by_ns;
    ClgTime over_ns;
} Bound;

/* The bound from clFinish stands apart because an enqueue on another thread may overlap the call
 * that set the latest one. */
typedef struct {
    Bound latest;
    Bound finish;
} QueueBounds;

static ClgTime apply_bound(Bound bound, ClgTime enqueued_ns, ClgTime over_ns)
{
    return enqueued_ns <= bound.enqueued_by_ns ? MIN(over_ns, bound.over_ns) : over_ns;
}

static void cover_links(ClgReader *reader, const ClgLink *links, uint32_t count, ClgTime over_ns)
{
    for (uint32_t i = 0; i < count; i++) {
        ClgIndex command = clg_call_command(reader->model, links[i].source);
        if (command != CLG_NONE)
            reader->covered_ns[command] = MIN(reader->covered_ns[command], over_ns);
    }
}

static void cover_command(ClgReader *reader, ClgIndex index, QueueBounds *queues,
                          const ClgLink *links, uint32_t n_links)
{
    ClgModel *model = reader->model;
    ClgCommand *command = &model->commands[index];
    const ClgCall *call = &model->calls[command->call];
    const ClgShape *shape = clg_command_shape(model, index);
    QueueBounds *bounds = &queues[shape->queue];
    ClgTime over_ns = reader->covered_ns[index];
    if (call->end_ns != CLG_NO_TIME) {
        over_ns = apply_bound(bounds->latest, call->end_ns, over_ns);
        over_ns = apply_bound(bounds->finish, call->end_ns, over_ns);
        if (model->sites[call->site].blocking)
            over_ns = MIN(over_ns, call->end_ns);
    }
    reader->covered_ns[index] = over_ns;
    /* A command may fail before those ahead of it have ended. */
    if (over_ns == INT64_MAX || command->state == CLG_STATE_FAILED)
        return;
    if (command->state == CLG_STATE_UNFINISHED)
        command->state = CLG_STATE_UNTIMED;
    cover_links(reader, links, n_links, over_ns);
    /* Without times, a barrier may be clEnqueueWaitForEvents on events that are not in the trace.
     */
    bool orders = shape->kind == CLG_COMMAND_MARKER ||
                  (shape->kind == CLG_COMMAND_BARRIER && command->state == CLG_STATE_COMPLETE);
    bool follows_all = !model->queues[shape->queue].out_of_order || (orders && n_links == 0);
    if (follows_all && over_ns < bounds->latest.over_ns)
        bounds->latest = (Bound){call->begin_ns, over_ns};
}

void clg_find_covering_waits(ClgReader *reader)
{
    const ClgModel *model = reader->model;
    g_autofree QueueBounds *queues = g_new(QueueBounds, model->n_queues);
    for (ClgIndex queue = 0; queue < model->n_queues; queue++)
        queues[queue] = (QueueBounds){{0, INT64_MAX}, {0, INT64_MAX}};

    uint32_t first_link = model->n_links;
    for (ClgIndex index = model->n_calls; index-- > 0;) {
        uint32_t n_links = 0;
        for (; first_link > 0 && model->links[first_link - 1].call == index; first_link--)
            n_links++;
        const ClgLink *links = n_links > 0 ? &model->links[first_link] : NULL;
        const ClgCall *call = &model->calls[index];
        const ClgSite *site = &model->sites[call->site];
        if (site->kind == CLG_CALL_ENQUEUE && call->object != CLG_NONE) {
            cover_command(reader, call->object, queues, links, n_links);
        } else if (site->kind == CLG_CALL_WAIT_EVENTS && site->result == 0) {
            cover_links(reader, links, n_links, call->end_ns);
        } else if (site->kind == CLG_CALL_FINISH && site->result == 0 && call->object != CLG_NONE) {
            QueueBounds *bounds = &queues[call->object];
            if (bounds->finish.over_ns < bounds->latest.over_ns)
                bounds->latest = bounds->finish;
            bounds->finish = (Bound){call->begin_ns, call->end_ns};
        }
    }
}
