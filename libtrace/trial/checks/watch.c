#include "libtrace/trial/checks/watch.h"

#include "libtrace/trial/checks/alarm.h"
#include "libtrace/trial/checks/arrivals.h"
#include "libtrace/trial/checks/guard.h"
#include "libtrace/trial/remedies/remedies.h"

#include <stdlib.h>

enum { MOST_QUEUES = CLG_TABLE_VALUE_SIZE / sizeof(uint32_t) };

/* For each queue, how many of its commands something is known to follow. */
typedef struct {
    uint32_t counts[MOST_QUEUES];
} Clock;

typedef struct {
    cl_command_queue handle; /* retained */
    ClgObjectId id;
    bool is_out_of_order;
    bool is_drained;
    Clock last; /* of its last command */
} Queue;

/* Host memory of commands that, with the patches, the host would not know to have ended. */
typedef struct {
    ClgGuardedRange range; /* empty where the memory is not known */
    uint32_t queue;
    uint32_t count;    /* that of its queue's clock; 0 for stale memory, which no wait mends */
    bool is_overtaken; /* the program has waited for it */
} Stake;

static pthread_mutex_t lock = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
CLG_PER_PROCESS static struct {
    Queue queues[MOST_QUEUES];
    uint32_t n_queues;
    bool has_lost_track; /* of a queue, or of memory */
    ClgTable clocks;     /* by event */
    Clock known;
    Clock known_if_patched;
    Stake *stakes;
    uint32_t n_stakes;
    uint32_t capacity;
    ClgGuardedRange guarded[CLG_MOST_GUARDED];
    uint32_t n_callers;
} watch;

static CLG_THREAD_LOCAL uint32_t last_queue;
static CLG_THREAD_LOCAL uint64_t hash_before_read;

static void join(Clock *clock, const Clock *other)
{
    for (uint32_t i = 0; i < MOST_QUEUES; i++)
        clock->counts[i] =
            other->counts[i] > clock->counts[i] ? other->counts[i] : clock->counts[i];
}

/* A queue that has nothing at stake gives its place to a new one, which counts on from there. */
static Queue *find_queue(ClgInvocation *call, cl_command_queue handle, const ClgKnownQueue *known)
{
    Queue *spare = watch.n_queues < MOST_QUEUES ? &watch.queues[watch.n_queues] : NULL;
    for (uint32_t i = 0; i < watch.n_queues; i++) {
        if (watch.queues[i].id == known->id)
            return &watch.queues[i];
        if (spare == NULL && watch.known_if_patched.counts[i] == watch.queues[i].last.counts[i])
            spare = &watch.queues[i];
    }
    watch.has_lost_track |= spare == NULL;
    if (spare == NULL)
        return NULL;
    if (spare->handle != NULL)
        CLG_DRIVER(call, clReleaseCommandQueue, spare->handle);
    else
        watch.n_queues++;
    CLG_DRIVER(call, clRetainCommandQueue, handle);
    *spare = (Queue){handle, known->id, clg_queue_is_out_of_order(known), true, spare->last};
    return spare;
}

static bool meet(ClgGuardedRange a, ClgGuardedRange b)
{
    return a.may_be_read == b.may_be_read && a.begin <= b.end && b.begin <= a.end;
}

static void extend(ClgGuardedRange *range, ClgGuardedRange other)
{
    range->begin = other.begin < range->begin ? other.begin : range->begin;
    range->end = other.end > range->end ? other.end : range->end;
}

static void add_stake(ClgHostRange range, bool may_be_read, uint32_t count)
{
    if (watch.n_stakes == watch.capacity) {
        Stake *grown = clg_allocate(watch.stakes, (2 * watch.capacity + 64) * sizeof *grown);
        if (grown == NULL)
            clg_alarm_at_site(CLG_ALARM_BLIND, 0);
        watch.stakes = grown;
        watch.capacity = 2 * watch.capacity + 64;
    }
    watch.stakes[watch.n_stakes++] =
        (Stake){{range.begin, range.end, may_be_read}, last_queue, count, false};
}

/* Drops what the patched program has waited for, and joins neighbours that it has not. A wait that
 * covers only part of what was joined then leaves all of it guarded. */
static void review_stakes(void)
{
    uint32_t n_kept = 0;
    for (uint32_t i = 0; i < watch.n_stakes; i++) {
        Stake stake = watch.stakes[i];
        if (stake.count != 0 && stake.count <= watch.known_if_patched.counts[stake.queue])
            continue;
        stake.is_overtaken = stake.count <= watch.known.counts[stake.queue];
        Stake *like = watch.stakes;
        while (stake.is_overtaken && like < watch.stakes + n_kept &&
               !(like->is_overtaken && like->queue == stake.queue &&
                 (like->count == 0) == (stake.count == 0) && meet(like->range, stake.range)))
            like++;
        if (!stake.is_overtaken || like == watch.stakes + n_kept) {
            watch.stakes[n_kept++] = stake;
        } else {
            extend(&like->range, stake.range);
            like->count = stake.count;
        }
    }
    watch.n_stakes = n_kept;
}

/* The host has learnt that all commands up to `clock` have ended. */
static void learn(const ClgInvocation *call, const Clock *clock)
{
    join(&watch.known, clock);
    if (clg_wait_is_removed(call)) {
        if (watch.has_lost_track)
            clg_alarm_at_site(CLG_ALARM_BLIND, 0);
    } else {
        join(&watch.known_if_patched, clg_wait_settles_debts(call) ? &watch.known : clock);
    }
    review_stakes();
}

void clg_watch_enter(void)
{
    pthread_mutex_lock(&lock);
    watch.n_callers++;
    clg_guard_lower();
    pthread_mutex_unlock(&lock);
}

/* The queues are drained first, since the driver must not meet the guards. */
void clg_watch_leave(ClgInvocation *call)
{
    pthread_mutex_lock(&lock);
    uint32_t count = 0;
    for (uint32_t i = 0; i < watch.n_stakes && watch.n_callers == 1; i++) {
        const Stake *stake = &watch.stakes[i];
        if (!stake->is_overtaken)
            continue;
        if (count == CLG_MOST_GUARDED || stake->range.begin == 0 ||
            watch.queues[stake->queue].is_out_of_order)
            clg_alarm_at_site(CLG_ALARM_BLIND, 0);
        watch.guarded[count++] = stake->range;
    }
    for (Queue *queue = watch.queues; queue < watch.queues + watch.n_queues && count > 0; queue++) {
        if (!queue->is_drained)
            CLG_DRIVER(call, clFinish, queue->handle);
        queue->is_drained = clg_plan->found.has_guarded = true;
    }
    if (--watch.n_callers == 0)
        clg_guard_raise(watch.guarded, count);
    pthread_mutex_unlock(&lock);
}

void clg_watch_check_read(const void *pointer, size_t size)
{
    if (clg_plan->purpose == CLG_PURPOSE_WATCH)
        clg_guard_check_read(pointer, size);
}

void clg_watch_check_release(const void *pointer, size_t size)
{
    if (clg_plan->purpose == CLG_PURPOSE_WATCH)
        clg_guard_check_release(pointer, size);
}

static bool is_skipped(const ClgEnqueue *enqueue)
{
    return clg_planned_patch(enqueue->call, CLG_PATCH_SKIP_TRANSFER, NULL) != NULL ||
           clg_planned_patch(enqueue->call, CLG_PATCH_COPY_ON_DEVICE, NULL) != NULL;
}

void clg_watch_enqueue(ClgEnqueue *enqueue)
{
    pthread_mutex_lock(&lock);
    if (clg_debts_are_due_at_enqueue()) {
        join(&watch.known_if_patched, &watch.known);
        review_stakes();
    } else if (enqueue->has_transfer && enqueue->detail.kind == CLG_COMMAND_WRITE &&
               !is_skipped(enqueue)) {
        ClgHostRange range = clg_host_region_range(&enqueue->host);
        clg_guard_check_read(enqueue->host.first, range.end - range.begin);
    }
    pthread_mutex_unlock(&lock);
    if (enqueue->has_transfer && enqueue->detail.kind == CLG_COMMAND_READ && is_skipped(enqueue))
        hash_before_read = clg_hash_region(&enqueue->host);
}

static void forget_stale(ClgHostRange range)
{
    for (Stake *stake = watch.stakes; stake < watch.stakes + watch.n_stakes; stake++) {
        if (stake->count == 0 && range.begin <= stake->range.begin && stake->range.end <= range.end)
            stake->count = watch.queues[stake->queue = last_queue].last.counts[last_queue];
    }
}

static void add_stakes_of(const ClgEnqueue *enqueue, uint32_t count)
{
    bool is_read = enqueue->detail.kind == CLG_COMMAND_READ;
    ClgHostRange host =
        enqueue->has_transfer ? clg_host_region_range(&enqueue->host) : (ClgHostRange){0};
    if (enqueue->has_transfer && is_skipped(enqueue)) {
        if (is_read)
            CLG_DRIVER(enqueue->call, clFinish, enqueue->queue_handle);
        if (is_read && clg_hash_region(&enqueue->host) != hash_before_read)
            add_stake(host, false, 0);
        return;
    }
    if (enqueue->has_transfer && is_read)
        forget_stale(host);
    if (enqueue->has_transfer)
        add_stake(host, !is_read, count);
    for (uint32_t i = 0; i < enqueue->n_in_place && i < CLG_MOST_IN_PLACE; i++)
        add_stake(enqueue->in_place[i].range, !enqueue->in_place[i].writes, count);
    if (enqueue->detail.reach == CLG_REACH_ANY || enqueue->n_in_place > CLG_MOST_IN_PLACE)
        add_stake((ClgHostRange){0}, false, count);
}

static void join_events(Clock *clock, cl_uint count, const cl_event *events)
{
    for (cl_uint i = 0; i < count; i++) {
        Clock other;
        if (clg_table_get(&watch.clocks, events[i], &other, sizeof other))
            join(clock, &other);
    }
}

void clg_watch_enqueued(const ClgEnqueue *enqueue)
{
    pthread_mutex_lock(&lock);
    Queue *queue = find_queue(enqueue->call, enqueue->queue_handle, enqueue->queue);
    if (queue != NULL) {
        last_queue = (uint32_t)(queue - watch.queues);
        queue->is_drained = false;
        join_events(&queue->last, enqueue->n_waits, enqueue->waits);
        add_stakes_of(enqueue, ++queue->last.counts[last_queue]);
        if (enqueue->event != NULL)
            clg_table_set(&watch.clocks, *enqueue->event, &queue->last, sizeof(Clock));
    }
    if (enqueue->blocking)
        learn(enqueue->call, queue != NULL ? &queue->last : &(Clock){0});
    else
        review_stakes();
    pthread_mutex_unlock(&lock);
}

void clg_watch_map(ClgHostRange range)
{
    pthread_mutex_lock(&lock);
    add_stake(range, false, watch.queues[last_queue].last.counts[last_queue]);
    review_stakes();
    pthread_mutex_unlock(&lock);
}

void clg_watch_finished(const ClgInvocation *call, cl_command_queue queue)
{
    pthread_mutex_lock(&lock);
    Clock clock = {0};
    for (uint32_t i = 0; i < watch.n_queues; i++) {
        if (watch.queues[i].handle == queue)
            clock = watch.queues[i].last;
    }
    learn(call, &clock);
    pthread_mutex_unlock(&lock);
}

void clg_watch_waited(const ClgInvocation *call, cl_uint count, const cl_event *events)
{
    pthread_mutex_lock(&lock);
    Clock clock = {0};
    join_events(&clock, count, events);
    learn(call, &clock);
    pthread_mutex_unlock(&lock);
}
