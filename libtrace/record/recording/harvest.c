#include "libtrace/record/recording/harvest.h"

#include "libtrace/record/recording/call-state.h"

#include <stdlib.h>

enum {
    BATCH = 32,
    SLOW_BATCH = 8,
    /* A backlog this long is searched past its first pending command, each time it has doubled. */
    LONG_BACKLOG = 1024,
    /* Queues that the program has stopped using, or has released, get a visit now and then. */
    VISIT_PERIOD_NS = 100000000,
    VISITS_PER_PERIOD = 64,
    /* clg_harvest_some visits every busy queue if there are this few, and otherwise takes turns. */
    FEW_QUEUES = 8,
    VISITS_IN_TURN = 2,
    /* Some drivers answer the END query of a pending command with 0, or another small constant. */
    SMALLEST_CREDIBLE_READING = 1000,
    LOCK_PATIENCE_S = 2,
};

/* How many commands, or how much time, may pass with no wait before a queue is looked at. */
typedef struct {
    uint32_t commands;
    int64_t ns;
} Patience;

/* A CPU's driver answers from memory, so it is best asked while it is still busy, but seldom: a
 * look contends for locks with its threads. NVIDIA's takes
 * 6 µs for the times of a command that no wait has covered, and 1 µs after one. */
static const Patience free_patience = {16, 1000000};
static const Patience cheap_patience = {1024, 4000000};
static const Patience costly_patience = {4096, 100000000};

typedef enum {
    IN_PASSING, /* leaves a backlog to another thread that is harvesting it */
    AFTER_WAIT, /* waits for that thread: what the program has waited for must be in the spool */
    AT_EXIT, /* also releases nothing, which could run callbacks that an untraced exit would not */
} Occasion;

CLG_PER_PROCESS static _Atomic int64_t visited_ns;

/* The backlog whose harvest_lock this thread holds: a status query may run a callback. */
static CLG_THREAD_LOCAL const ClgBacklog *harvesting;

static bool read_time(ClgRoute route, cl_event event, cl_profiling_info name, uint64_t *time)
{
    return CLG_ASK(route, clGetEventProfilingInfo, event, name, sizeof *time, time, NULL) ==
           CL_SUCCESS;
}

/* Records the command's end, if it has come. */
static ClgFate collect(const ClgBacklog *backlog, const ClgFoundCommand *command)
{
    ClgRoute route = backlog->route;
    cl_event event = command->held.event;
    bool end_suffices = backlog->traits->end_proves_success;
    bool is_probe = command->evidence == CLG_SHOWN_NOTHING;
    ClgTimesRecord times = {0};
    bool has_end = (is_probe || (end_suffices && command->evidence == CLG_SHOWN_OVER)) &&
                   read_time(route, event, CL_PROFILING_COMMAND_END, &times.end) &&
                   times.end >= SMALLEST_CREDIBLE_READING;
    if (is_probe && !has_end)
        return CLG_FATE_PENDING;
    if (!has_end || !end_suffices) {
        cl_int status = CL_COMPLETE;
        CLG_ASK(route, clGetEventInfo, event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status,
                &status, NULL);
        /* Some drivers update a status only after the wait has returned. */
        if (status > CL_COMPLETE)
            return CLG_FATE_PENDING;
        if (status < 0 ||
            !(has_end || read_time(route, event, CL_PROFILING_COMMAND_END, &times.end))) {
            ClgOutcomeRecord outcome = {.seen_ns = clg_now_ns(), .status = status};
            clg_write_record(CLG_RECORD_OUTCOME, command->call, &outcome, sizeof outcome);
            return status < 0 ? CLG_FATE_FAILED : CLG_FATE_FINISHED;
        }
    }
    read_time(route, event, CL_PROFILING_COMMAND_QUEUED, &times.queued);
    read_time(route, event, CL_PROFILING_COMMAND_SUBMIT, &times.submit);
    read_time(route, event, CL_PROFILING_COMMAND_START, &times.start);
    clg_write_record(CLG_RECORD_TIMES, command->call, &times, sizeof times);
    clg_lengths_learn(command->held.lengths, times.end > times.start ? times.end - times.start : 0);
    return CLG_FATE_FINISHED;
}

static ClgFate find_fate(const ClgBacklog *backlog, const ClgFoundCommand *command,
                         Occasion occasion)
{
    bool is_covered = command->evidence != CLG_SHOWN_NOTHING;
    if (clg_state != CLG_RUNNING)
        return CLG_FATE_GIVEN_UP;
    if (!is_covered && !backlog->traits->end_query_is_inert)
        return command->is_excess ? CLG_FATE_GIVEN_UP : CLG_FATE_PENDING;
    if (command->held.event != NULL)
        return collect(backlog, command);
    if (is_covered)
        return command->evidence == CLG_SHOWN_OVER ? CLG_FATE_FINISHED : CLG_FATE_FAILED;
    return command->is_excess || occasion == AT_EXIT ? CLG_FATE_GIVEN_UP : CLG_FATE_PENDING;
}

/* While the harvest lock is held and the command still counts, so that no wait for it returns. */
static void land(const ClgFoundCommand *command, Occasion occasion)
{
    if (command->fate == CLG_FATE_FINISHED && occasion != AT_EXIT)
        clg_flight_end(command->held.flight, CLG_LANDED);
    else if (command->fate != CLG_FATE_PENDING)
        clg_flight_end(command->held.flight,
                       command->fate == CLG_FATE_GIVEN_UP ? CLG_LOST : CLG_LANDED_BADLY);
    else if (command->evidence != CLG_SHOWN_NOTHING)
        clg_flights_doubt();
}

/* Gives up rather than hang, as the holder may be waiting for a lock that the driver holds while
 * it runs this thread's callback. */
static bool lock_for_harvest(ClgBacklog *backlog, Occasion occasion)
{
    if (harvesting == backlog)
        return false;
    if (pthread_mutex_trylock(&backlog->harvest_lock) == 0)
        return true;
    struct timespec deadline;
    clock_gettime(CLOCK_REALTIME, &deadline);
    deadline.tv_sec += LOCK_PATIENCE_S;
    return occasion != IN_PASSING &&
           pthread_mutex_timedlock(&backlog->harvest_lock, &deadline) == 0;
}

/* The driver's threads wrote to them last, so each would otherwise be a wait for another core. */
static void prefetch_events(const ClgFoundCommand *batch, uint32_t count)
{
    enum { LINE_SIZE = 64, USUAL_EVENT_SIZE = 5 * LINE_SIZE };
    for (uint32_t i = 0; i < count && i < BATCH; i++) {
        for (uintptr_t at = 0; at < USUAL_EVENT_SIZE; at += LINE_SIZE)
            __builtin_prefetch((void *)((uintptr_t)batch[i].held.event + at), 1);
    }
}

/* Returns whether the search may find more. Events are released outside the lock, as that can run
 * the program's destructor callbacks. */
static bool harvest_batch(ClgSearch search, Occasion occasion, ClgFoundCommand *batch,
                          uint32_t capacity, ClgSearches *implied)
{
    ClgBacklog *backlog = search.ticket.backlog;
    if (!lock_for_harvest(backlog, occasion)) {
        if (search.evidence != CLG_SHOWN_NOTHING)
            clg_flights_doubt();
        clg_backlog_search(search, NULL, 0);
        return false;
    }
    const ClgBacklog *outer = harvesting;
    harvesting = backlog;
    ClgRoute route = backlog->route;
    uint32_t n_found = clg_backlog_search(search, batch, capacity);
    if (n_found >= SLOW_BATCH)
        clg_call_expect_slow_work();
    prefetch_events(batch, n_found);
    uint32_t n_seen = 0;
    bool any_left = false;
    bool blocked = false;
    while (n_seen < n_found && !blocked) {
        ClgFoundCommand *command = &batch[n_seen++];
        command->fate = find_fate(backlog, command, occasion);
        land(command, occasion);
        any_left |= command->fate != CLG_FATE_PENDING;
        blocked = search.scope == CLG_SEARCH_OLDEST && command->fate == CLG_FATE_PENDING &&
                  command->held.event != NULL;
    }
    if (any_left)
        clg_backlog_settle(backlog, batch, n_seen, implied);
    harvesting = outer;
    pthread_mutex_unlock(&backlog->harvest_lock);

    for (uint32_t i = 0; i < n_seen && occasion != AT_EXIT; i++) {
        if (batch[i].fate != CLG_FATE_PENDING && batch[i].held.event != NULL)
            CLG_ASK(route, clReleaseEvent, batch[i].held.event);
    }
    return n_found == capacity && any_left && !blocked;
}

static void run_search(ClgSearch search, Occasion occasion, ClgSearches *implied)
{
    uint32_t count = search.ticket.backlog->count;
    if (count == 0)
        return;
    if (search.scope == CLG_SEARCH_ALL && count > BATCH) {
        /* One pass, where batches would probe the same pending commands over and over. */
        ClgFoundCommand *all = clg_allocate(NULL, count * sizeof *all);
        if (all != NULL)
            harvest_batch(search, occasion, all, count, implied);
        free(all);
        return;
    }
    /* Bounded, as other threads may add commands as fast as these finish. */
    ClgFoundCommand batch[BATCH];
    for (uint32_t rounds = count / BATCH + 2;
         rounds > 0 && harvest_batch(search, occasion, batch, BATCH, implied); rounds--) {
    }
}

/* Goes on from each command that has ended to those that it had to follow, on any queue. */
static void harvest(ClgSearch search, Occasion occasion)
{
    if (search.ticket.backlog == NULL || search.ticket.backlog->count == 0)
        return;
    if (occasion != AT_EXIT && clg_call_is_from_signal_handler()) {
        clg_flights_doubt();
        return;
    }
    if (clg_state != CLG_RUNNING)
        search.scope = CLG_SEARCH_OLDEST;
    ClgSearches implied = {0};
    run_search(search, occasion, &implied);
    while (implied.count > 0)
        run_search(implied.items[--implied.count], occasion, &implied);
    free(implied.items);
}

static void probe(ClgBacklog *backlog, ClgSearchScope scope, Occasion occasion)
{
    harvest((ClgSearch){{.backlog = backlog}, scope, CLG_SHOWN_NOTHING}, occasion);
}

void clg_harvest_finished(ClgBacklog *backlog)
{
    probe(backlog, CLG_SEARCH_OLDEST, IN_PASSING);
}

/* Where the driver is not asked, a look costs next to nothing. */
static Patience patience_of(const ClgBacklog *backlog)
{
    const ClgDriverTraits *traits = backlog->traits;
    if (!traits->end_query_is_inert)
        return free_patience;
    return traits->timestamps_are_cheap ? cheap_patience : costly_patience;
}

static void visit_if_idle(ClgBacklog *backlog)
{
    if (visited_ns - backlog->probed_ns >= VISIT_PERIOD_NS)
        clg_harvest_finished(backlog);
}

/* Finds what has finished behind a command that stays pending, or has failed with no END. */
static void sweep_if_due(ClgBacklog *backlog, uint32_t n_added)
{
    if (backlog->count < LONG_BACKLOG || !backlog->traits->end_query_is_inert ||
        atomic_fetch_sub(&backlog->adds_until_sweep, (int32_t)n_added) > (int32_t)n_added)
        return;
    probe(backlog, CLG_SEARCH_ALL, IN_PASSING);
    backlog->adds_until_sweep = (int32_t)backlog->count;
}

void clg_harvest_after_enqueue(ClgBacklog *backlog, int64_t now_ns)
{
    Patience patience = patience_of(backlog);
    /* Threads that share the queue may lose a count here, which only delays a probe. */
    uint32_t n_added = backlog->added_since_probe + 1;
    bool was_empty = backlog->count <= 1;
    bool due =
        !was_empty && (n_added >= patience.commands || now_ns - backlog->probed_ns >= patience.ns);
    atomic_store_explicit(&backlog->added_since_probe, due || was_empty ? 0 : n_added,
                          memory_order_relaxed);
    if (due || was_empty)
        atomic_store_explicit(&backlog->probed_ns, now_ns, memory_order_relaxed);
    if (due) {
        clg_harvest_finished(backlog);
        sweep_if_due(backlog, n_added);
    }
    if (now_ns - visited_ns >= VISIT_PERIOD_NS) {
        visited_ns = now_ns;
        clg_backlogs_visit_some(VISITS_PER_PERIOD, visit_if_idle);
    }
}

void clg_harvest_before_wait(ClgBacklog *backlog)
{
    if (backlog != NULL && backlog->count > 1 && backlog->traits->end_query_is_inert &&
        (backlog->traits->timestamps_are_cheap ||
         clg_now_ns() - backlog->probed_ns >= costly_patience.ns))
        clg_harvest_finished(backlog);
}

static ClgEvidence evidence_of(cl_int wait_result)
{
    return wait_result == CL_SUCCESS ? CLG_SHOWN_OVER : CLG_SHOWN_FAILURE;
}

void clg_harvest_after_finish(ClgBacklog *backlog, ClgSpoolId call, cl_int result)
{
    if (result != CL_INVALID_COMMAND_QUEUE)
        harvest((ClgSearch){{backlog, call, 0}, CLG_SEARCH_EARLIER, evidence_of(result)},
                AFTER_WAIT);
}

void clg_harvest_after_wait(ClgTicket ticket, cl_int result)
{
    if (result == CL_SUCCESS || result == CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST)
        harvest((ClgSearch){ticket, CLG_SEARCH_COMMAND, evidence_of(result)}, AFTER_WAIT);
}

/* The write has flushed its queue, so asking for its status can flush nothing more. */
bool clg_harvest_write_has_run(const ClgBacklog *backlog, cl_event event)
{
    if (backlog == NULL || backlog->traits->blocking_writes_wait)
        return true;
    if (event == NULL || clg_call_is_from_signal_handler())
        return false;
    uint64_t end = 0;
    if (backlog->traits->end_query_is_inert)
        return read_time(backlog->route, event, CL_PROFILING_COMMAND_END, &end) &&
               end >= SMALLEST_CREDIBLE_READING;
    cl_int status = CL_QUEUED;
    CLG_ASK(backlog->route, clGetEventInfo, event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status,
            &status, NULL);
    return status <= CL_COMPLETE;
}

void clg_harvest_some(void)
{
    bool few = clg_backlogs_awaiting_visit() <= FEW_QUEUES;
    clg_backlogs_visit_some(few ? FEW_QUEUES : VISITS_IN_TURN, clg_harvest_finished);
}

void clg_harvest_before_release(uint64_t bytes)
{
    clg_backlogs_note_release(bytes);
    clg_harvest_some();
}

void clg_harvest_close(ClgBacklog *backlog)
{
    if (backlog == NULL)
        return;
    clg_harvest_finished(backlog);
    clg_backlog_close(backlog);
    clg_harvest_some();
}

bool clg_harvest_at_exit(void)
{
    /* A signal handler that calls exit may have interrupted the recorder, with a lock held. */
    if (clg_handling != NULL)
        return true;
    ClgInvocation exiting = {0};
    clg_handling = &exiting;
    bool pending = false;
    for (ClgBacklog *backlog = clg_backlogs_newest(); backlog; backlog = backlog->made_before) {
        probe(backlog, CLG_SEARCH_ALL, AT_EXIT);
        pending |= backlog->count > 0;
    }
    clg_handling = NULL;
    return pending;
}
