/* Drops a wait, or defers it. What the wait would have covered becomes a debt of its thread.
 *
 * The debt of a dropped wait is settled by the next call at that site which is left alone: the one
 * wait after the loop. That of a deferred wait is settled by the thread's next wait, or before its
 * next enqueue if the wait only moves behind the host's work. */
#include "libtrace/trial/remedies/remedies.h"

enum { MOST_DEBTS = 32, MOST_FOLLOWERS = 8, MADE_UP_LENGTH_NS = 1000 };

typedef struct {
    cl_command_queue queue;                     /* retained */
    cl_event event;                             /* likewise; NULL if all of the queue is owed */
    cl_command_queue followers[MOST_FOLLOWERS]; /* queues that have been ordered behind it */
    bool needs_events;
} Debt;

static CLG_THREAD_LOCAL struct {
    Debt *all;
    uint32_t count;
    bool are_due_at_wait;
    bool are_due_at_enqueue;
} debts;

static _Atomic bool any_wait_was_removed;
static CLG_THREAD_LOCAL bool last_wait_was_removed;

static const ClgPatch *find_removal(const ClgInvocation *call)
{
    const ClgPatch *patch = NULL;
    for (ClgPatchKind kind = 0; kind < CLG_N_PATCH_KINDS && patch == NULL; kind++)
        patch = clg_patch_removes_wait(kind) ? clg_planned_patch(call, kind, NULL) : NULL;
    if (patch != NULL && patch->kind == CLG_PATCH_DEFER_WAIT) {
        debts.are_due_at_wait = true;
        debts.are_due_at_enqueue |= patch->values[1] != 0;
    }
    return patch;
}

bool clg_wait_is_removed(const ClgInvocation *call)
{
    return find_removal(call) != NULL;
}

bool clg_wait_settles_debts(const ClgInvocation *call)
{
    bool settles = debts.are_due_at_wait || clg_site_has_patch(call, CLG_PATCH_DROP_WAIT);
    debts.are_due_at_wait = debts.are_due_at_enqueue = false;
    return settles;
}

bool clg_debts_are_due_at_enqueue(void)
{
    bool are_due = debts.are_due_at_enqueue;
    debts.are_due_at_wait &= !are_due;
    debts.are_due_at_enqueue = false;
    return are_due;
}

static void settle(ClgInvocation *call)
{
    for (const Debt *debt = debts.all; debts.count > 0; debts.count--, debt++) {
        if (debt->event != NULL) {
            CLG_DRIVER(call, clWaitForEvents, 1, &debt->event);
            CLG_DRIVER(call, clReleaseEvent, debt->event);
        } else {
            clg_finish_own_queues(call, debt->queue);
            CLG_DRIVER(call, clFinish, debt->queue);
        }
        CLG_DRIVER(call, clReleaseCommandQueue, debt->queue);
    }
}

void clg_note_kept_wait(ClgInvocation *call)
{
    last_wait_was_removed = false;
    if (debts.count > 0 && clg_wait_settles_debts(call))
        settle(call);
}

static Debt *find_debt(ClgInvocation *call, cl_command_queue queue, bool *is_new)
{
    for (Debt *debt = debts.all; debt < debts.all + debts.count; debt++) {
        if (debt->queue == queue)
            return debt;
    }
    if (debts.count == MOST_DEBTS)
        settle(call);
    if (debts.all == NULL && (debts.all = clg_allocate(NULL, MOST_DEBTS * sizeof(Debt))) == NULL)
        return NULL;
    CLG_DRIVER(call, clRetainCommandQueue, queue);
    debts.all[debts.count] = (Debt){.queue = queue};
    *is_new = true;
    return &debts.all[debts.count++];
}

/* Only a deferred wait needs its event; a wait after the loop covers all. */
static void owe(ClgInvocation *call, const ClgPatch *patch, cl_command_queue queue, cl_event event)
{
    clg_patch_took_effect(patch);
    if (!any_wait_was_removed)
        any_wait_was_removed = true;
    last_wait_was_removed = true;
    bool is_new = false;
    Debt *debt = find_debt(call, queue, &is_new);
    if (debt == NULL)
        return;
    if (debt->event != NULL)
        CLG_DRIVER(call, clReleaseEvent, debt->event);
    debt->event = is_new && patch->kind == CLG_PATCH_DEFER_WAIT ? event : NULL;
    if (debt->event != NULL)
        CLG_DRIVER(call, clRetainEvent, event);
    debt->needs_events |= patch->values[0] != 0;
    memset(debt->followers, 0, sizeof debt->followers);
    if (patch->kind == CLG_PATCH_DEFER_WAIT)
        CLG_DRIVER(call, clFlush, queue);
}

bool clg_remove_finish(ClgInvocation *call, cl_command_queue queue)
{
    const ClgPatch *patch = clg_patches_apply() ? find_removal(call) : NULL;
    if (patch != NULL)
        owe(call, patch, queue, NULL);
    return patch != NULL;
}

bool clg_remove_event_wait(ClgInvocation *call, cl_uint count, const cl_event *list)
{
    const ClgPatch *patch = clg_patches_apply() ? find_removal(call) : NULL;
    for (cl_uint i = 0; patch != NULL && i < count; i++) {
        cl_command_queue queue = NULL;
        CLG_DRIVER(call, clGetEventInfo, list[i], CL_EVENT_COMMAND_QUEUE, sizeof(cl_command_queue),
                   &queue, NULL);
        if (queue == NULL)
            return false;
        owe(call, patch, queue, list[i]);
    }
    return patch != NULL;
}

bool clg_poll_stands_for_wait(const ClgInvocation *call)
{
    return clg_site_has_patch(call, CLG_PATCH_DROP_WAIT) ||
           clg_site_has_patch(call, CLG_PATCH_DEFER_WAIT);
}

/* Where the removed waits ordered commands, the queues now do. */
static void follow_debts(ClgEnqueue *enqueue)
{
    for (Debt *debt = debts.all; debt < debts.all + debts.count; debt++) {
        cl_command_queue *follower = debt->followers;
        while (follower < debt->followers + MOST_FOLLOWERS - 1 && *follower != NULL &&
               *follower != enqueue->queue_handle)
            follower++;
        if (!debt->needs_events || *follower == enqueue->queue_handle)
            continue;
        *follower = enqueue->queue_handle;
        if (debt->queue != enqueue->queue_handle)
            clg_enqueue_follow_queue(enqueue, debt->queue);
        else if (clg_queue_is_out_of_order(enqueue->queue))
            CLG_DRIVER(enqueue->call, clEnqueueBarrierWithWaitList, debt->queue, 0, NULL, NULL);
    }
}

bool clg_settle_before_enqueue(ClgInvocation *call)
{
    bool is_due = debts.count > 0 && clg_debts_are_due_at_enqueue();
    if (is_due)
        settle(call);
    return is_due;
}

void clg_change_wait_of_enqueue(ClgEnqueue *enqueue)
{
    follow_debts(enqueue);
    const ClgPatch *patch = enqueue->blocking ? find_removal(enqueue->call) : NULL;
    clg_tried_command(enqueue)->removal = patch;
    enqueue->blocking &= patch == NULL;
}

void clg_owe_wait_of_enqueue(const ClgEnqueue *enqueue)
{
    const ClgTriedCommand *command = clg_tried_command(enqueue);
    if (command->removal != NULL)
        owe(enqueue->call, command->removal, command->program_queue, NULL);
}

/* The program may read timings after a wait that is gone, and the real fix reads them later. Those
 * are made up even if the command has ended, as a real start and a made-up end would not fit. */
bool clg_make_up_timing(ClgInvocation *call, cl_event event, cl_profiling_info name, cl_ulong *time)
{
    if (!any_wait_was_removed)
        return false;
    cl_int status = CL_QUEUED;
    if (!last_wait_was_removed)
        CLG_DRIVER(call, clGetEventInfo, event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status,
                   &status, NULL);
    if (status <= CL_COMPLETE)
        return false;
    if (!clg_plan->found.has_made_up_timings)
        clg_plan->found.has_made_up_timings = true;
    *time = name >= CL_PROFILING_COMMAND_END ? 2 * MADE_UP_LENGTH_NS : MADE_UP_LENGTH_NS;
    return true;
}
