/* One pass from the last call back, which hands each wait down to the commands before it. */
#include "libtrace/model/covering-waits.h"

typedef struct {
    ClgTime over_ns;
    ClgIndex wait;
} Cover;

/* The cover holds for the commands whose enqueue had returned by `enqueued_by_ns`. */
typedef struct {
    ClgTime enqueued_by_ns;
    Cover cover;
} Bound;

typedef struct {
    Bound all;      /* from a later command or clFinish that followed every command of the queue */
    Bound finish;   /* from the next clFinish; kept apart, as `all` may miss a racing enqueue */
    Bound barriers; /* from any later command, since each follows the barriers before it */
} QueueBounds;

static void tighten(Cover *cover, Cover other)
{
    if (other.over_ns < cover->over_ns ||
        (other.over_ns == cover->over_ns && other.wait < cover->wait))
        *cover = other;
}

static void apply_bound(Cover *cover, Bound bound, ClgTime enqueued_ns)
{
    if (enqueued_ns <= bound.enqueued_by_ns)
        tighten(cover, bound.cover);
}

static void raise_bound(Bound *bound, Bound other)
{
    if (other.cover.over_ns < bound->cover.over_ns)
        *bound = other;
}

/* Returns the command's cover, now that it has been offered this one. */
static Cover offer(ClgCovers covers, ClgIndex command, Cover offered)
{
    Cover cover = {covers.over_ns[command], covers.waits ? covers.waits[command] : CLG_NONE};
    tighten(&cover, offered);
    covers.over_ns[command] = cover.over_ns;
    if (covers.waits != NULL)
        covers.waits[command] = cover.wait;
    return cover;
}

static void cover_links(const ClgModel *model, ClgCovers covers, const ClgLink *links,
                        uint32_t count, Cover cover)
{
    for (uint32_t i = 0; i < count; i++) {
        ClgIndex command = clg_call_command(model, links[i].source);
        if (command != CLG_NONE)
            offer(covers, command, cover);
    }
}

static void cover_command(const ClgModel *model, ClgCovers covers, ClgIndex index, bool is_early,
                          QueueBounds *queues, const ClgLink *links, uint32_t n_links)
{
    const ClgCommand *command = &model->commands[index];
    const ClgCall *call = &model->calls[command->call];
    const ClgShape *shape = clg_command_shape(model, index);
    QueueBounds *bounds = &queues[shape->queue];
    Cover cover = {CLG_NOT_COVERED, CLG_NONE};
    if (call->end_ns != CLG_NO_TIME) {
        apply_bound(&cover, bounds->all, call->end_ns);
        apply_bound(&cover, bounds->finish, call->end_ns);
        if (shape->kind == CLG_COMMAND_BARRIER)
            apply_bound(&cover, bounds->barriers, call->end_ns);
        if (model->sites[call->site].blocking && !is_early)
            tighten(&cover, (Cover){call->end_ns, command->call});
    }
    cover = offer(covers, index, cover);
    /* A command may fail before those ahead of it have ended. */
    if (cover.over_ns == CLG_NOT_COVERED || command->state == CLG_STATE_FAILED)
        return;
    cover_links(model, covers, links, n_links, cover);

    /* A barrier without times may be clEnqueueWaitForEvents, on events that the trace lacks. */
    bool orders = shape->kind == CLG_COMMAND_MARKER ||
                  (shape->kind == CLG_COMMAND_BARRIER && command->state == CLG_STATE_COMPLETE);
    bool follows_all = !model->queues[shape->queue].out_of_order || (orders && n_links == 0);
    raise_bound(follows_all ? &bounds->all : &bounds->barriers, (Bound){call->begin_ns, cover});
}

void clg_find_covering_waits(const ClgModel *model, ClgCovers covers, const bool *early)
{
    const Bound none = {0, {CLG_NOT_COVERED, CLG_NONE}};
    g_autofree QueueBounds *queues = g_new(QueueBounds, model->n_queues);
    for (ClgIndex queue = 0; queue < model->n_queues; queue++)
        queues[queue] = (QueueBounds){none, none, none};

    uint32_t first_link = model->n_links;
    for (ClgIndex index = model->n_calls; index-- > 0;) {
        uint32_t n_links = 0;
        for (; first_link > 0 && model->links[first_link - 1].call == index; first_link--)
            n_links++;
        const ClgLink *links = n_links > 0 ? &model->links[first_link] : NULL;
        const ClgCall *call = &model->calls[index];
        const ClgSite *site = &model->sites[call->site];
        bool succeeded = site->result == 0 && call->end_ns != CLG_NO_TIME;
        if (site->kind == CLG_CALL_ENQUEUE && call->object != CLG_NONE) {
            cover_command(model, covers, call->object, early != NULL && early[call->object], queues,
                          links, n_links);
        } else if (site->kind == CLG_CALL_WAIT_EVENTS && succeeded) {
            cover_links(model, covers, links, n_links, (Cover){call->end_ns, index});
        } else if (site->kind == CLG_CALL_FINISH && succeeded && call->object != CLG_NONE) {
            QueueBounds *bounds = &queues[call->object];
            raise_bound(&bounds->all, bounds->finish);
            bounds->finish = (Bound){call->begin_ns, {call->end_ns, index}};
        }
    }
}
