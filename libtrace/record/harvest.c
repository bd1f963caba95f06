#include "libtrace/record/harvest.h"

#include "libtrace/record/invocation.h"
#include "libtrace/record/session.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

enum {
    ALL_QUEUES_PROBE_PERIOD_NS = 100000000,
    /* A backlog this long is searched past its first pending command, each time it has doubled. */
    LONG_BACKLOG = 1024,
    /* Some drivers answer the END query of a pending command with 0, or another small constant. */
    SMALLEST_CREDIBLE_READING = 1000,
    RELEASE_BATCH = 64,
    LOCK_PATIENCE_S = 2,
};

/* How many commands, or how much time, may pass with no wait before a queue is probed. */
typedef struct {
    uint32_t commands;
    int64_t ns;
} Patience;

/* A CPU's driver answers from memory, so it is best asked while it is still busy. NVIDIA's takes
 * 6 µs for the times of a command that no wait has covered, and 1 µs after one. */
static const Patience cpu_patience = {16, 1000000};
static const Patience device_patience = {4096, 100000000};

typedef struct {
    cl_event event;
    ClgSpoolId call;
    ClgSpoolId horizon;
    bool covered; /* remembered, as some drivers update a status after the wait has returned */
} Pending;

typedef struct {
    Pending *items;
    uint32_t first;
    uint32_t end;
    uint32_t capacity;
} PendingList;

/* Enqueues append to `incoming`, under a lock that is never held across a driver call, because
 * they may come from a callback that holds the driver's locks. The harvester moves them on to
 * `waiting`, and holds `harvest_lock` while it probes. */
struct ClgBacklog {
    pthread_mutex_t incoming_lock;
    PendingList incoming;
    uint32_t added_since_probe;
    _Atomic int64_t probed_ns; /* or when it was last empty */
    const ClgWriter *only_writer;

    pthread_mutex_t harvest_lock;
    PendingList waiting;
    uint32_t next_search_at;

    _Atomic uint32_t count;
    _Atomic ClgRoute route;
    atomic_bool has_cheap_timestamps;
    atomic_bool unordered; /* out of order, or fed by several threads */
    atomic_bool depends_on_others;
    atomic_bool closed;
    ClgBacklog *next;
};

/* What a wait has shown. */
typedef struct {
    ClgSpoolId horizon;  /* no command enqueued after this call can have been covered */
    ClgSpoolId awaited;  /* this command is over, and on an ordered queue those before it */
    bool finished_queue; /* every command enqueued before the horizon is over */
} Cover;

CLG_PER_PROCESS static ClgBacklog *_Atomic all_backlogs;
CLG_PER_PROCESS static _Atomic int64_t all_probed_ns;

/* The backlog whose harvest_lock this thread holds: a status query may run a callback. */
static CLG_THREAD_LOCAL const ClgBacklog *harvesting;

static bool append(PendingList *list, const Pending *items, uint32_t count)
{
    if (list->end + count > list->capacity) {
        uint32_t kept = list->end - list->first;
        if (kept + count > list->capacity / 2) {
            uint32_t capacity = (kept + count + 8) * 2;
            Pending *grown = clg_session_allocate(list->items, capacity * sizeof *grown);
            if (grown == NULL)
                return false;
            list->items = grown;
            list->capacity = capacity;
        }
        memmove(list->items, list->items + list->first, kept * sizeof *items);
        list->first = 0;
        list->end = kept;
    }
    memcpy(list->items + list->end, items, count * sizeof *items);
    list->end += count;
    return true;
}

/* Gives up rather than hang, as the holder may be this very thread, interrupted by a handler. */
static bool lock_patiently(pthread_mutex_t *lock)
{
    if (pthread_mutex_trylock(lock) == 0)
        return true;
    struct timespec deadline;
    clock_gettime(CLOCK_REALTIME, &deadline);
    deadline.tv_sec += LOCK_PATIENCE_S;
    return pthread_mutex_timedlock(lock, &deadline) == 0;
}

static void take_incoming(ClgBacklog *backlog)
{
    if (!lock_patiently(&backlog->incoming_lock))
        return;
    PendingList *incoming = &backlog->incoming;
    if (incoming->end > 0 && append(&backlog->waiting, incoming->items, incoming->end))
        incoming->end = 0;
    pthread_mutex_unlock(&backlog->incoming_lock);
}

static bool read_time(ClgRoute route, cl_event event, cl_profiling_info name, uint64_t *time)
{
    return CLG_ASK(route, clGetEventProfilingInfo, event, name, sizeof *time, time, NULL) ==
           CL_SUCCESS;
}

/* Records the command's end, if it has come. */
static bool collect(ClgRoute route, const Pending *pending, bool long_backlog)
{
    ClgTimesRecord times = {0};
    bool timed = read_time(route, pending->event, CL_PROFILING_COMMAND_END, &times.end);
    if (!timed || times.end < SMALLEST_CREDIBLE_READING) {
        /* Drivers that answer for pending commands are not among those that a query flushes. */
        if (!pending->covered && !(timed && long_backlog))
            return false;
        cl_int status = CL_COMPLETE;
        CLG_ASK(route, clGetEventInfo, pending->event, CL_EVENT_COMMAND_EXECUTION_STATUS,
                sizeof status, &status, NULL);
        if (status > CL_COMPLETE)
            return false;
        if (status < 0 || !read_time(route, pending->event, CL_PROFILING_COMMAND_END, &times.end)) {
            ClgOutcomeRecord outcome = {.seen_ns = clg_now_ns(), .status = status};
            clg_write_record(CLG_RECORD_OUTCOME, pending->call, &outcome, sizeof outcome);
            return true;
        }
    }
    read_time(route, pending->event, CL_PROFILING_COMMAND_QUEUED, &times.queued);
    read_time(route, pending->event, CL_PROFILING_COMMAND_SUBMIT, &times.submit);
    read_time(route, pending->event, CL_PROFILING_COMMAND_START, &times.start);
    clg_write_record(CLG_RECORD_TIMES, pending->call, &times, sizeof times);
    return true;
}

static bool is_covered(const Pending *pending, Cover cover, bool unordered)
{
    if (cover.finished_queue)
        return pending->horizon < cover.horizon;
    return unordered ? pending->call == cover.awaited : pending->call <= cover.awaited;
}

/* Closes the holes that collected commands left before `end`. */
static void compact(PendingList *list, uint32_t end)
{
    uint32_t kept_from = end;
    for (uint32_t i = end; i > list->first; i--) {
        if (list->items[i - 1].event != NULL)
            list->items[--kept_from] = list->items[i - 1];
    }
    list->first = kept_from;
}

/* Moves the events of finished commands to `done`. Stops at the first pending command after which
 * nothing is covered, or when `done` is full, unless the search must be whole. */
static uint32_t scan(ClgBacklog *backlog, Cover cover, cl_event *done, uint32_t capacity)
{
    PendingList *list = &backlog->waiting;
    bool unordered = backlog->unordered;
    bool long_backlog = list->end - list->first >= LONG_BACKLOG;
    bool recording = clg_session.state == CLG_SESSION_RECORDING;
    uint32_t n_done = 0;
    uint32_t at = list->first;
    for (; at < list->end && n_done < capacity; at++) {
        Pending *pending = &list->items[at];
        pending->covered |= is_covered(pending, cover, unordered);
        if (!recording || collect(backlog->route, pending, long_backlog)) {
            done[n_done++] = pending->event;
            pending->event = NULL;
        } else if (pending->horizon > cover.horizon) {
            break;
        }
    }
    compact(list, at);
    backlog->count -= n_done;
    return n_done;
}

static void release_all(ClgRoute route, const cl_event *events, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++)
        CLG_ASK(route, clReleaseEvent, events[i]);
}

/* Harvests a batch, and returns whether more may be ready. Events are released outside the lock,
 * as that can run the program's destructor callbacks. */
static bool harvest_batch(ClgBacklog *backlog, Cover cover, bool release)
{
    bool must = cover.horizon != 0;
    if (backlog->count == 0 || harvesting == backlog ||
        !(must ? lock_patiently(&backlog->harvest_lock)
               : pthread_mutex_trylock(&backlog->harvest_lock) == 0))
        return false;
    const ClgBacklog *outer = harvesting;
    harvesting = backlog;
    take_incoming(backlog);

    cl_event batch[RELEASE_BATCH];
    cl_event *done = batch;
    uint32_t capacity = RELEASE_BATCH;
    uint32_t length = backlog->waiting.end - backlog->waiting.first;
    bool search_all = length >= LONG_BACKLOG && length >= backlog->next_search_at;
    if (search_all)
        cover.horizon = cover.finished_queue ? cover.horizon : UINT32_MAX;
    /* One pass, where batches would probe the same pending commands over and over. */
    if ((search_all || (must && backlog->unordered)) && length > RELEASE_BATCH) {
        cl_event *all = malloc(length * sizeof(cl_event));
        done = all != NULL ? all : batch;
        capacity = all != NULL ? length : capacity;
    }
    uint32_t n_done = scan(backlog, cover, done, capacity);
    if (search_all || length < LONG_BACKLOG)
        backlog->next_search_at = (length - n_done) * 2;
    ClgRoute route = backlog->route;
    harvesting = outer;
    pthread_mutex_unlock(&backlog->harvest_lock);

    if (release)
        release_all(route, done, n_done);
    if (done != batch)
        free(done);
    return n_done == capacity;
}

static void harvest(ClgBacklog *backlog, Cover cover, bool release)
{
    /* Bounded, as other threads may add commands as fast as these finish. */
    for (uint32_t rounds = backlog->count / RELEASE_BATCH + 1;
         rounds > 0 && harvest_batch(backlog, cover, release); rounds--) {
    }
}

static void harvest_others(const ClgBacklog *except, ClgSpoolId horizon, bool release)
{
    for (ClgBacklog *backlog = all_backlogs; backlog != NULL; backlog = backlog->next) {
        /* An ordered queue has nothing finished behind its first pending command. */
        Cover cover = {.horizon = backlog->unordered || horizon == 0 ? horizon : 1};
        if (backlog != except)
            harvest(backlog, cover, release);
    }
}

void clg_harvest_finished(ClgBacklog *backlog)
{
    if (backlog != NULL)
        harvest(backlog, (Cover){0}, true);
}

void clg_harvest_before_wait(ClgBacklog *backlog)
{
    if (backlog != NULL && backlog->count > 1 &&
        (backlog->has_cheap_timestamps || clg_now_ns() - backlog->probed_ns >= device_patience.ns))
        clg_harvest_finished(backlog);
}

void clg_harvest_all_finished(void)
{
    harvest_others(NULL, 0, true);
}

static void harvest_covered(ClgBacklog *backlog, Cover cover)
{
    if (backlog == NULL)
        return;
    harvest(backlog, cover, true);
    if (backlog->depends_on_others)
        harvest_others(backlog, cover.horizon, true);
}

void clg_harvest_after_finish(ClgBacklog *backlog, ClgSpoolId call, cl_int result)
{
    if (result != CL_INVALID_COMMAND_QUEUE)
        harvest_covered(backlog, (Cover){.horizon = call, .finished_queue = true});
}

/* A failure may have come from any earlier command, and only its status shows which. */
void clg_harvest_after_wait(ClgTicket ticket, cl_int result)
{
    if (result == CL_SUCCESS)
        harvest_covered(ticket.backlog, (Cover){.horizon = ticket.horizon, .awaited = ticket.call});
    else if (result == CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST)
        clg_harvest_after_finish(ticket.backlog, ticket.horizon + 1, result);
}

/* Releases nothing: that could run callbacks which an untraced exit would not. */
bool clg_harvest_at_exit(void)
{
    bool pending = false;
    for (ClgBacklog *backlog = all_backlogs; backlog != NULL; backlog = backlog->next) {
        harvest(backlog, (Cover){.horizon = UINT32_MAX}, false);
        pending |= backlog->count > 0;
    }
    return pending;
}

ClgBacklog *clg_backlog_new(ClgRoute route, bool out_of_order, bool has_cheap_timestamps)
{
    ClgBacklog *backlog = all_backlogs;
    for (; backlog != NULL; backlog = backlog->next) {
        if (backlog->closed && backlog->count == 0 && atomic_exchange(&backlog->closed, false))
            break;
    }
    if (backlog == NULL) {
        backlog = clg_session_allocate(NULL, sizeof *backlog);
        if (backlog == NULL)
            return NULL;
        backlog->next = all_backlogs;
        while (!atomic_compare_exchange_weak(&all_backlogs, &backlog->next, backlog)) {
        }
    }
    pthread_mutex_lock(&backlog->incoming_lock);
    backlog->only_writer = NULL;
    backlog->route = route;
    backlog->has_cheap_timestamps = has_cheap_timestamps;
    backlog->unordered = out_of_order;
    backlog->depends_on_others = false;
    pthread_mutex_unlock(&backlog->incoming_lock);
    return backlog;
}

void clg_backlog_close(ClgBacklog *backlog)
{
    if (backlog != NULL)
        backlog->closed = true;
}

void clg_backlog_note_foreign_dependency(ClgBacklog *backlog)
{
    if (backlog != NULL && !backlog->depends_on_others)
        backlog->depends_on_others = true;
}

/* Queues that the program has stopped using, or has released, without a wait. */
static void harvest_abandoned(int64_t now_ns)
{
    for (ClgBacklog *backlog = all_backlogs; backlog != NULL; backlog = backlog->next) {
        if (now_ns - backlog->probed_ns >= ALL_QUEUES_PROBE_PERIOD_NS)
            clg_harvest_finished(backlog);
    }
}

void clg_backlog_add(ClgTicket ticket, cl_event event, int64_t now_ns)
{
    ClgBacklog *backlog = ticket.backlog;
    clg_session_note_command();
    pthread_mutex_lock(&backlog->incoming_lock);
    bool added =
        append(&backlog->incoming, &(Pending){event, ticket.call, ticket.horizon, false}, 1);
    bool was_empty = atomic_fetch_add(&backlog->count, added) == 0;
    if (backlog->only_writer != clg_thread_writer) {
        if (backlog->only_writer != NULL)
            backlog->unordered = true;
        backlog->only_writer = clg_thread_writer;
    }
    Patience patience = backlog->has_cheap_timestamps ? cpu_patience : device_patience;
    bool due = !was_empty && (++backlog->added_since_probe >= patience.commands ||
                              now_ns - backlog->probed_ns >= patience.ns);
    if (due || was_empty) {
        backlog->added_since_probe = 0;
        atomic_store_explicit(&backlog->probed_ns, now_ns, memory_order_relaxed);
    }
    pthread_mutex_unlock(&backlog->incoming_lock);

    if (!added)
        release_all(backlog->route, &event, 1);
    if (due)
        clg_harvest_finished(backlog);
    if (now_ns - all_probed_ns >= ALL_QUEUES_PROBE_PERIOD_NS) {
        all_probed_ns = now_ns;
        harvest_abandoned(now_ns);
    }
}

bool clg_backlog_holds(ClgBacklog *backlog, cl_event event)
{
    if (backlog == NULL || harvesting == backlog || !lock_patiently(&backlog->harvest_lock))
        return false;
    take_incoming(backlog);
    bool held = false;
    for (uint32_t i = backlog->waiting.end; i > backlog->waiting.first && !held; i--)
        held = backlog->waiting.items[i - 1].event == event;
    pthread_mutex_unlock(&backlog->harvest_lock);
    return held;
}
