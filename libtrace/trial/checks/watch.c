#include "libtrace/trial/checks/watch.h"

#include "libtrace/trial/checks/alarm.h"
#include "libtrace/trial/checks/arrivals.h"
#include "libtrace/trial/checks/other-threads.h"
#include "libtrace/trial/checks/stakes.h"
#include "libtrace/trial/remedies/remedies.h"

/* A frame that has just been left lies no further below the stack pointer. */
enum { DEEPEST_FRAME = 8 << 20 };

typedef struct {
    cl_command_queue handle; /* retained */
    ClgObjectId id;
    bool is_out_of_order;
    bool is_drained;
    bool hides_order;   /* the clocks take it to be in order, and a stake may depend on that */
    ClgQueueClock last; /* of its last command */
} Queue;

static pthread_mutex_t lock = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
CLG_PER_PROCESS static struct {
    Queue queues[CLG_MOST_WATCHED_QUEUES];
    uint32_t n_queues;
    bool has_lost_queue;
    ClgTable clocks; /* by event */
    ClgQueueClock known;
    ClgQueueClock known_if_patched;
    uint32_t n_callers;
} watch;

static CLG_THREAD_LOCAL ClgCommandNumber last_command;
static CLG_THREAD_LOCAL uint64_t hash_before_read;

static void join(ClgQueueClock *clock, const ClgQueueClock *other)
{
    for (uint32_t i = 0; i < CLG_MOST_WATCHED_QUEUES; i++)
        clock->counts[i] =
            other->counts[i] > clock->counts[i] ? other->counts[i] : clock->counts[i];
}

/* A queue that has nothing at stake gives its place to a new one, which counts on from there. */
static Queue *find_queue(ClgInvocation *call, cl_command_queue handle, const ClgKnownQueue *known)
{
    Queue *spare = watch.n_queues < CLG_MOST_WATCHED_QUEUES ? &watch.queues[watch.n_queues] : NULL;
    for (uint32_t i = 0; i < watch.n_queues; i++) {
        if (watch.queues[i].id == known->id)
            return &watch.queues[i];
        if (spare == NULL && !watch.queues[i].hides_order &&
            watch.known_if_patched.counts[i] == watch.queues[i].last.counts[i])
            spare = &watch.queues[i];
    }
    watch.has_lost_queue |= spare == NULL;
    if (spare == NULL)
        return NULL;
    if (spare->handle != NULL)
        CLG_DRIVER(call, clReleaseCommandQueue, spare->handle);
    else
        watch.n_queues++;
    CLG_DRIVER(call, clRetainCommandQueue, handle);
    *spare = (Queue){handle, known->id, clg_queue_is_out_of_order(known), .last = spare->last};
    return spare;
}

static bool has_lost_track(void)
{
    bool is_lost = watch.has_lost_queue;
    for (uint32_t i = 0; i < watch.n_queues; i++)
        is_lost |= watch.queues[i].hides_order;
    return is_lost;
}

/* The host has learnt that all commands up to `clock` have ended. Returns whether it would also
 * with the patches. */
static bool learn(const ClgInvocation *call, const ClgQueueClock *clock)
{
    join(&watch.known, clock);
    bool is_kept = !clg_wait_is_removed(call);
    if (is_kept)
        join(&watch.known_if_patched, clg_wait_settles_debts(call) ? &watch.known : clock);
    else if (has_lost_track())
        clg_alarm_at_site(CLG_ALARM_BLIND, 0);
    clg_stakes_review(&watch.known, &watch.known_if_patched);
    return is_kept;
}

/* The part of the thread's stack below the caller is free, and the driver is about to use it. */
static void check_left_frames(const ClgInvocation *call)
{
    size_t room = (uintptr_t)call->frame - clg_roomy_stack.low;
    size_t depth = room < DEEPEST_FRAME ? room : DEEPEST_FRAME;
    if (clg_stack_has_room(call->frame))
        clg_guards_check(CLG_ALARM_RELEASE, (const char *)call->frame - depth, depth);
}

void clg_watch_enter(const ClgInvocation *call)
{
    clg_threads_count_call(1);
    pthread_mutex_lock(&lock);
    watch.n_callers++;
    clg_guards_lower();
    if (clg_n_guards > 0)
        check_left_frames(call);
    pthread_mutex_unlock(&lock);
}

/* The queues are drained first, since the driver must not meet the guards. */
void clg_watch_leave(ClgInvocation *call)
{
    pthread_mutex_lock(&lock);
    clg_threads_set_at_stake(clg_n_guards > 0);
    for (Queue *queue = watch.queues;
         queue < watch.queues + watch.n_queues && clg_n_guards > 0 && watch.n_callers == 1;
         queue++) {
        if (!queue->is_drained)
            CLG_DRIVER(call, clFinish, queue->handle);
        queue->is_drained = true;
    }
    if (--watch.n_callers == 0)
        clg_guards_raise();
    pthread_mutex_unlock(&lock);
    clg_threads_count_call(-1);
}

__attribute__((destructor)) static void end_watch(void)
{
    if (clg_n_guards == 0)
        return;
    pthread_mutex_lock(&lock);
    clg_guards_lower();
    clg_threads_set_at_stake(false);
    pthread_mutex_unlock(&lock);
}

void clg_watch_check(ClgAlarm access, const void *pointer, size_t size)
{
    if (clg_plan->purpose != CLG_PURPOSE_WATCH)
        return;
    pthread_mutex_lock(&lock);
    clg_guards_check(access, pointer, size);
    pthread_mutex_unlock(&lock);
}

static bool is_skipped(const ClgEnqueue *enqueue)
{
    return enqueue->has_transfer &&
           (clg_planned_patch(enqueue->call, CLG_PATCH_SKIP_TRANSFER, NULL) != NULL ||
            clg_planned_patch(enqueue->call, CLG_PATCH_COPY_ON_DEVICE, NULL) != NULL);
}

static uint64_t hash_when_idle(const ClgEnqueue *read)
{
    CLG_DRIVER(read->call, clFinish, read->queue_handle);
    return clg_hash_region(&read->host);
}

void clg_watch_enqueue(ClgEnqueue *enqueue)
{
    pthread_mutex_lock(&lock);
    if (clg_debts_are_due_at_enqueue()) {
        join(&watch.known_if_patched, &watch.known);
        clg_stakes_review(&watch.known, &watch.known_if_patched);
    }
    if (enqueue->has_transfer && enqueue->detail.kind == CLG_COMMAND_WRITE &&
        !is_skipped(enqueue)) {
        ClgHostRange range = clg_host_region_range(&enqueue->host);
        clg_guards_check(CLG_ALARM_READ, enqueue->host.first, range.end - range.begin);
    }
    pthread_mutex_unlock(&lock);
    if (enqueue->detail.kind == CLG_COMMAND_READ && is_skipped(enqueue))
        hash_before_read = hash_when_idle(enqueue);
}

/* Returns whether the command has any host memory. */
static bool add_stakes_of(const ClgEnqueue *enqueue)
{
    bool is_read = enqueue->detail.kind == CLG_COMMAND_READ;
    ClgHostRange host =
        enqueue->has_transfer ? clg_host_region_range(&enqueue->host) : (ClgHostRange){0};
    if (is_skipped(enqueue)) {
        if (is_read && hash_when_idle(enqueue) != hash_before_read)
            clg_stakes_add(host, CLG_GUARD_STALE, last_command);
        return false;
    }
    if (enqueue->has_transfer && is_read)
        clg_stakes_refresh(host);
    if (enqueue->has_transfer)
        clg_stakes_add(host, is_read ? CLG_GUARD_TARGET : CLG_GUARD_SOURCE, last_command);
    for (uint32_t i = 0; i < enqueue->n_in_place && i < CLG_MOST_IN_PLACE; i++)
        clg_stakes_add(enqueue->in_place[i].range,
                       enqueue->in_place[i].writes ? CLG_GUARD_TARGET : CLG_GUARD_SOURCE,
                       last_command);
    bool reaches_any =
        enqueue->detail.reach == CLG_REACH_ANY || enqueue->n_in_place > CLG_MOST_IN_PLACE;
    if (reaches_any)
        clg_stakes_add((ClgHostRange){0}, CLG_GUARD_TARGET, last_command);
    return enqueue->has_transfer || enqueue->n_in_place > 0 || reaches_any ||
           enqueue->detail.kind == CLG_COMMAND_MAP;
}

static void join_events(ClgQueueClock *clock, cl_uint count, const cl_event *events)
{
    for (cl_uint i = 0; i < count; i++) {
        ClgQueueClock other;
        if (clg_table_get(&watch.clocks, events[i], &other, sizeof other))
            join(clock, &other);
    }
}

void clg_watch_enqueued(const ClgEnqueue *enqueue)
{
    pthread_mutex_lock(&lock);
    Queue *queue = find_queue(enqueue->call, enqueue->queue_handle, enqueue->queue);
    if (queue != NULL) {
        uint32_t index = (uint32_t)(queue - watch.queues);
        queue->is_drained = false;
        join_events(&queue->last, enqueue->n_waits, enqueue->waits);
        last_command = (ClgCommandNumber){index, ++queue->last.counts[index]};
        bool follows_stakes = enqueue->n_waits > 0 && clg_stakes_exist();
        bool has_stakes = add_stakes_of(enqueue);
        bool is_awaited = enqueue->blocking && !clg_wait_is_removed(enqueue->call);
        queue->hides_order |=
            queue->is_out_of_order && (follows_stakes || (has_stakes && !is_awaited));
        if (enqueue->event != NULL)
            clg_table_set(&watch.clocks, *enqueue->event, &queue->last, sizeof queue->last);
    }
    if (enqueue->blocking)
        learn(enqueue->call, queue != NULL ? &queue->last : &(ClgQueueClock){0});
    pthread_mutex_unlock(&lock);
}

void clg_watch_map(ClgHostRange range)
{
    pthread_mutex_lock(&lock);
    clg_stakes_add(range, CLG_GUARD_TARGET, last_command);
    clg_stakes_review(&watch.known, &watch.known_if_patched);
    pthread_mutex_unlock(&lock);
}

void clg_watch_finished(const ClgInvocation *call, cl_command_queue handle)
{
    pthread_mutex_lock(&lock);
    Queue *queue = watch.queues;
    while (queue < watch.queues + watch.n_queues && queue->handle != handle)
        queue++;
    if (queue == watch.queues + watch.n_queues)
        learn(call, &(ClgQueueClock){0});
    else if (learn(call, &queue->last))
        queue->hides_order = false;
    pthread_mutex_unlock(&lock);
}

void clg_watch_waited(const ClgInvocation *call, cl_uint count, const cl_event *events)
{
    pthread_mutex_lock(&lock);
    ClgQueueClock clock = {0};
    join_events(&clock, count, events);
    learn(call, &clock);
    pthread_mutex_unlock(&lock);
}
