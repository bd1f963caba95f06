/* The host waits for one queue before it gives independent work to another. */
#include "libtrace/analysis/rules/overlap.h"
#include "libtrace/analysis/rules/safety.h"

/* The thread's wait that stood between two commands that could have overlapped, or CLG_NONE. */
static ClgIndex find_separating_wait(const ClgScene *scene, ClgIndex earlier, ClgIndex later)
{
    const ClgModel *model = scene->model;
    ClgIndex call = model->commands[later].call;
    ClgIndex wait = earlier != CLG_NONE ? scene->graph->covering[earlier] : CLG_NONE;
    if (wait >= call || clg_thread_of_call(model, wait) != clg_thread_of_call(model, call) ||
        clg_scene_is_claimed(scene, wait))
        return CLG_NONE;
    const ClgQueue *queue = clg_queue_of_command(model, later);
    if (queue == clg_queue_of_command(model, earlier) && !queue->out_of_order)
        return CLG_NONE;
    ClgTime blocked = model->commands[earlier].end_ns - model->calls[wait].begin_ns;
    ClgTime pause = model->calls[call].begin_ns - clg_call_end(model, wait);
    return blocked > 0 && !clg_call_site(model, call)->follows_unrecorded && pause < 2 * blocked &&
                   clg_overlap_is_possible(scene, earlier, later)
               ? wait
               : CLG_NONE;
}

/* Whether the program had both queues at work together, and only joined them here. */
static bool joins_overlapped_work(const ClgScene *scene, ClgIndex earlier, const ClgIndex *last_two)
{
    ClgIndex neighbour = last_two[0] != earlier ? last_two[0] : last_two[1];
    return neighbour != CLG_NONE &&
           scene->graph->covering[neighbour] > scene->model->commands[earlier].call;
}

static bool may_relay(const ClgModel *model, ClgIndex read, ClgIndex write)
{
    const ClgTransfer *from = clg_command_transfer(model, read);
    const ClgTransfer *to = clg_command_transfer(model, write);
    bool same_size =
        clg_command_shape(model, read)->bytes == clg_command_shape(model, write)->bytes;
    if (from == NULL || to == NULL)
        return same_size;
    return clg_host_ranges_overlap(from, to) || (same_size && from->glimpse == to->glimpse);
}

/* Whether a write between the two may pass on the data of a read before it: it has the same host
 * memory, or the same size and no sign of other contents. */
static bool relays_through_host(const ClgScene *scene, ClgIndex earlier, ClgIndex later)
{
    const ClgModel *model = scene->model;
    ClgIndex written[CLG_MOST_CALLS_BETWEEN];
    int n_written = 0;
    ClgIndex call = model->commands[later].call;
    for (int i = 0;
         i < CLG_MOST_CALLS_BETWEEN && call != CLG_NONE && call >= model->commands[earlier].call;
         i++) {
        ClgIndex command = clg_call_command(model, call);
        call = scene->graph->previous[call];
        if (command == CLG_NONE)
            continue;
        const ClgShape *shape = clg_command_shape(model, command);
        bool is_read = shape->kind == CLG_COMMAND_READ || shape->kind == CLG_COMMAND_MAP;
        for (int j = 0; is_read && j < n_written; j++) {
            if (may_relay(model, command, written[j]))
                return true;
        }
        if (shape->kind == CLG_COMMAND_WRITE || shape->kind == CLG_COMMAND_MAP)
            written[n_written++] = command;
    }
    return false;
}

static ClgIndex find_needless_wait(const ClgScene *scene, ClgIndex earlier, ClgIndex later,
                                   const ClgIndex *last_two)
{
    ClgIndex wait = find_separating_wait(scene, earlier, later);
    if (wait == CLG_NONE || joins_overlapped_work(scene, earlier, last_two) ||
        relays_through_host(scene, earlier, later))
        return CLG_NONE;
    return wait;
}

/* Every wait between the two has to move. */
static void add_pair(const ClgScene *scene, ClgCollector *collector, ClgIndex wait, ClgIndex later)
{
    const ClgModel *model = scene->model;
    ClgIndex enqueue = model->commands[later].call;
    clg_collector_add(collector, wait, clg_length_of_call(model, wait), CLG_REMEDY_DEFER_WAIT);
    clg_collector_expect(collector, wait, enqueue, CLG_EXPECT_EARLIER_START, 0);
    ClgIndex call = scene->graph->previous[enqueue];
    for (int i = 0; i < CLG_MOST_CALLS_BETWEEN && call != CLG_NONE && call > wait; i++) {
        if (scene->graph->call_flags[call] & CLG_IS_WAIT)
            clg_collector_change(collector, wait, call, CLG_REMEDY_DEFER_WAIT);
        call = scene->graph->previous[call];
    }
}

static void collect(const ClgScene *scene, ClgCollector *collector)
{
    const ClgModel *model = scene->model;
    g_autofree ClgIndex *last_kernel = clg_indexes_new(model->n_threads);
    g_autofree ClgIndex *last_long = clg_indexes_new(model->n_threads);
    g_autofree ClgIndex *queue_kernels = clg_indexes_new(2 * (size_t)model->n_queues);
    CLG_FOR_BITS (command, scene->lasting, model->n_commands) {
        if (!clg_overlap_is_long(scene, command))
            continue;
        ClgIndex thread = clg_thread_of_call(model, model->commands[command].call);
        bool is_kernel = clg_is_kernel(model, command);
        ClgIndex *last_two = &queue_kernels[2 * (size_t)clg_command_shape(model, command)->queue];
        ClgIndex wait = find_needless_wait(scene, last_long[thread], command, last_two);
        if (is_kernel && wait == CLG_NONE)
            wait = find_needless_wait(scene, last_kernel[thread], command, last_two);
        if (wait != CLG_NONE)
            add_pair(scene, collector, wait, command);
        last_long[thread] = command;
        if (is_kernel) {
            last_two[1] = last_two[0];
            last_two[0] = last_kernel[thread] = command;
        }
    }
}

/* A bit for each enqueue that the fix lets start earlier. */
static uint8_t *mark_freed(const ClgDraft *draft)
{
    uint8_t *freed = clg_bits_new(draft->scene->model->n_calls);
    const ClgFix *fix = draft->finding->fix;
    for (uint32_t i = 0; i < fix->n_effects; i++)
        clg_bit_set(freed, fix->effects[i].call);
    return freed;
}

/* The first of those after a wait on its thread, or CLG_NONE. */
static ClgIndex find_freed(const ClgModel *model, const uint8_t *freed, ClgIndex wait)
{
    ClgIndex call = wait;
    do
        call = clg_bits_next(freed, call + 1, model->n_calls);
    while (call < model->n_calls &&
           clg_thread_of_call(model, call) != clg_thread_of_call(model, wait));
    return call < model->n_calls ? call : CLG_NONE;
}

static ClgIndex find_later(const ClgDraft *draft)
{
    g_autofree uint8_t *freed = mark_freed(draft);
    return clg_call_command(draft->scene->model,
                            find_freed(draft->scene->model, freed, draft->total.example));
}

static void name_enqueues(ClgDraft *draft)
{
    const ClgModel *model = draft->scene->model;
    g_autofree uint8_t *freed = mark_freed(draft);
    CLG_FOR_REMEDIES (remedy, draft->finding) {
        ClgIndex call = find_freed(model, freed, remedy->calls[0]);
        remedy->other_site = call != CLG_NONE ? model->calls[call].site : CLG_NONE;
    }
}

/* The longest of the commands that the example waited for. */
static ClgIndex find_earlier(const ClgDraft *draft)
{
    const ClgModel *model = draft->scene->model;
    ClgIndex longest = CLG_NONE;
    for (uint32_t i = 0; i < draft->finding->n_commands; i++) {
        ClgIndex command = draft->finding->commands[i];
        if (draft->scene->graph->covering[command] == draft->total.example &&
            clg_has_times(model, command) &&
            (longest == CLG_NONE ||
             clg_length_of_command(model, command) > clg_length_of_command(model, longest)))
            longest = command;
    }
    return longest;
}

static void widen(const ClgDraft *draft, ClgInterval *interval)
{
    clg_overlap_widen(draft, find_earlier(draft), find_later(draft), interval);
}

static void explain(ClgDraft *draft)
{
    ClgIndex earlier = find_earlier(draft);
    ClgIndex later = find_later(draft);
    name_enqueues(draft);
    clg_safety_of_reordering(draft);
    clg_overlap_explain(draft, earlier, later);
    clg_draft_conclude(
        draft,
        clg_say(draft,
                "The host waits in %s %s %s before it enqueues independent work: %s could have "
                "run beside %s.",
                clg_draft_function(draft), clg_say_where(draft),
                clg_say_times(draft, draft->total.count),
                clg_overlap_say_launch(draft, later, earlier),
                clg_overlap_say_launch(draft, earlier, later)),
        clg_say(draft, "Enqueue and flush the work of every queue first, and wait afterwards.%s",
                clg_safety_of_waits(draft)));
}

const ClgRule clg_rule_serialized_by_host = {
    .name = "serialized-by-host",
    .title = "A wait keeps work apart",
    .family = CLG_FAMILY_SERIALIZATION,
    .parts = CLG_OVERLAP_PARTS,
    .join = CLG_JOIN_PROCESSES,
    .loss_shape = CLG_LOSS_IN_CALL,
    .collect = collect,
    .widen = widen,
    .explain = explain,
};
