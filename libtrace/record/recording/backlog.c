#include "libtrace/record/recording/backlog.h"

#include "libtrace/record/recording/session.h"

#include <stdlib.h>

/* Where the driver cannot be asked whether a command is over, these bound what a program that never
 * waits pays for our events. The oldest commands go without times instead. */
enum {
    FEW_EVENTS = 4096,
    MANY_EVENTS = 65536,
    /* An event keeps its queue alive, and a queue can have a thread. */
    MOST_CLOSED_QUEUES = 256,
    /* It may keep its buffers alive too. Programs often release them just before they wait, so the
     * latest calls are spared. */
    MOST_RELEASED_MIB = 1024,
    SPARED_CALLS = 128,
};

struct ClgHeldCommand {
    ClgHolding held;
    ClgSpoolId call;  /* 0 in a free slot */
    uint64_t horizon; /* how many calls had begun when it was added; the ring is sorted by it */
    uint32_t older;
    uint32_t newer;        /* also links the free slots */
    uint32_t released_mib; /* the count when it was added */
    bool follows_all;      /* the commands before it on its queue */
    bool is_over;
    ClgWaitList waits;
};

CLG_PER_PROCESS static ClgBacklog *_Atomic newest_backlog;
CLG_PER_PROCESS static _Atomic uint64_t released_bytes;
CLG_PER_PROCESS static _Atomic uint32_t n_closed; /* of those that still held commands */

/* Every backlog that holds commands waits here for its turn to be visited. One that has emptied
 * leaves at its turn, so a queue that fills and empties all the time seldom takes this lock. */
CLG_PER_PROCESS static struct {
    pthread_mutex_t lock;
    ClgBacklog *first;
    ClgBacklog *last;
    _Atomic uint32_t length;
    ClgBacklog *reusable;
} rota;

static ClgTicket *tickets_of(ClgWaitList *list)
{
    return list->count > 1 ? list->several : &list->only;
}

static void append_ticket(ClgWaitList *list, ClgTicket ticket)
{
    uint32_t count = list->count;
    bool is_full = count > 0 && (count & (count - 1)) == 0;
    if (is_full) {
        ClgTicket *grown =
            clg_allocate(count > 1 ? list->several : NULL, sizeof ticket * count * 2);
        if (grown == NULL)
            return;
        if (count == 1)
            grown[0] = list->only;
        list->several = grown;
    }
    list->count++;
    tickets_of(list)[count] = ticket;
}

void clg_wait_list_add(ClgWaitList *list, ClgTicket ticket)
{
    list->given = true;
    if (ticket.slot != 0)
        append_ticket(list, ticket);
}

void clg_wait_list_clear(ClgWaitList *list)
{
    if (list->count > 1)
        free(list->several);
    *list = (ClgWaitList){0};
}

static void join_rota(ClgBacklog *backlog)
{
    pthread_mutex_lock(&rota.lock);
    backlog->next_in_line = NULL;
    *(rota.first != NULL ? &rota.last->next_in_line : &rota.first) = backlog;
    rota.last = backlog;
    rota.length++;
    pthread_mutex_unlock(&rota.lock);
}

static ClgBacklog *take_from_rota(void)
{
    pthread_mutex_lock(&rota.lock);
    ClgBacklog *backlog = rota.first;
    if (backlog != NULL) {
        rota.first = backlog->next_in_line;
        rota.length--;
    }
    pthread_mutex_unlock(&rota.lock);
    return backlog;
}

static void offer_for_reuse(ClgBacklog *backlog)
{
    backlog->closed = false;
    pthread_mutex_lock(&rota.lock);
    backlog->next_in_line = rota.reusable;
    rota.reusable = backlog;
    pthread_mutex_unlock(&rota.lock);
}

void clg_backlogs_visit_some(uint32_t limit, void (*visit)(ClgBacklog *backlog))
{
    ClgBacklog *backlog;
    for (uint32_t left = rota.length; left > 0 && limit > 0 && (backlog = take_from_rota());
         left--) {
        if (backlog->count > 0) {
            visit(backlog);
            limit--;
        }
        pthread_mutex_lock(&backlog->lock);
        backlog->has_turn = backlog->count > 0;
        if (backlog->has_turn)
            join_rota(backlog);
        else if (backlog->closed)
            offer_for_reuse(backlog);
        pthread_mutex_unlock(&backlog->lock);
    }
}

uint32_t clg_backlogs_awaiting_visit(void)
{
    return rota.length;
}

ClgBacklog *clg_backlogs_newest(void)
{
    return newest_backlog;
}

void clg_backlogs_note_release(uint64_t bytes)
{
    released_bytes += bytes;
}

static uint32_t released_mib(void)
{
    return (uint32_t)(released_bytes >> 20);
}

ClgBacklog *clg_backlog_new(ClgRoute route, bool out_of_order, const ClgDriverTraits *traits)
{
    pthread_mutex_lock(&rota.lock);
    ClgBacklog *backlog = rota.reusable;
    if (backlog != NULL) {
        rota.reusable = backlog->next_in_line;
    } else if ((backlog = clg_allocate(NULL, sizeof *backlog)) != NULL) {
        backlog->made_before = newest_backlog;
        newest_backlog = backlog;
    }
    pthread_mutex_unlock(&rota.lock);
    if (backlog == NULL)
        return NULL;
    pthread_mutex_lock(&backlog->lock);
    backlog->route = route;
    backlog->traits = traits;
    backlog->out_of_order = out_of_order;
    pthread_mutex_unlock(&backlog->lock);
    return backlog;
}

void clg_backlog_set_order(ClgBacklog *backlog, bool out_of_order)
{
    pthread_mutex_lock(&backlog->lock);
    backlog->out_of_order = out_of_order;
    pthread_mutex_unlock(&backlog->lock);
}

void clg_backlog_close(ClgBacklog *backlog)
{
    pthread_mutex_lock(&backlog->lock);
    backlog->closed = true;
    backlog->closed_as = backlog->count > 0 ? ++n_closed : n_closed;
    if (!backlog->has_turn)
        offer_for_reuse(backlog);
    pthread_mutex_unlock(&backlog->lock);
}

/* NULL if it has left. The lock is held. */
static ClgHeldCommand *command_of(ClgTicket ticket)
{
    ClgHeldCommand *command = ticket.slot != 0 ? &ticket.backlog->slots[ticket.slot] : NULL;
    return command != NULL && command->call == ticket.call ? command : NULL;
}

static void free_slot(ClgBacklog *backlog, uint32_t slot)
{
    backlog->slots[slot].call = 0;
    backlog->slots[slot].newer = backlog->first_free;
    backlog->first_free = slot;
}

static bool grow(ClgBacklog *backlog)
{
    uint32_t n_slots = backlog->n_slots > 0 ? backlog->n_slots * 2 : 4;
    ClgHeldCommand *slots = clg_allocate(backlog->slots, n_slots * sizeof *slots);
    if (slots == NULL)
        return false;
    backlog->slots = slots;
    for (uint32_t slot = n_slots - 1; slot > 0 && slot >= backlog->n_slots; slot--)
        free_slot(backlog, slot);
    backlog->n_slots = n_slots;
    return true;
}

/* Only the lock's holder changes the count, so that needs no atomic addition. */
static void change_count(ClgBacklog *backlog, int32_t change)
{
    atomic_store_explicit(&backlog->count, backlog->count + (uint32_t)change, memory_order_release);
}

/* Links a free slot in as the newest, and leaves the rest of it to the caller. */
static uint32_t append_slot(ClgBacklog *backlog)
{
    ClgHeldCommand *slots = backlog->slots;
    uint32_t slot = backlog->first_free;
    backlog->first_free = slots[slot].newer;
    slots[slot].older = slots[0].older;
    slots[slot].newer = 0;
    slots[slots[0].older].newer = slot;
    slots[0].older = slot;
    change_count(backlog, 1);
    if (!backlog->has_turn)
        join_rota(backlog);
    backlog->has_turn = true;
    return slot;
}

ClgTicket clg_backlog_add(ClgBacklog *backlog, ClgSpoolId call, ClgCommandKind kind,
                          const ClgHolding *held, ClgWaitList *waits)
{
    ClgTicket ticket = {backlog, call, 0};
    bool orders = kind == CLG_COMMAND_MARKER || kind == CLG_COMMAND_BARRIER;
    pthread_mutex_lock(&backlog->lock);
    if (backlog->first_free != 0 || grow(backlog)) {
        bool follows_all = !backlog->out_of_order || (orders && !waits->given);
        const ClgHeldCommand *barrier = command_of(backlog->last_barrier);
        if (!follows_all && barrier != NULL && barrier->horizon < clg_number_of_call(call))
            append_ticket(waits, backlog->last_barrier);
        ticket.slot = append_slot(backlog);
        ClgHeldCommand *command = &backlog->slots[ticket.slot];
        command->held = *held;
        command->call = call;
        command->horizon = clg_count_calls();
        command->released_mib = released_mib();
        command->follows_all = follows_all;
        command->is_over = false;
        command->waits = *waits;
        *waits = (ClgWaitList){0};
        if (kind == CLG_COMMAND_BARRIER)
            backlog->last_barrier = ticket;
    }
    pthread_mutex_unlock(&backlog->lock);
    return ticket;
}

bool clg_backlog_holds(ClgTicket ticket)
{
    if (ticket.slot == 0)
        return false;
    pthread_mutex_lock(&ticket.backlog->lock);
    const ClgHeldCommand *command = command_of(ticket);
    bool held = command != NULL && command->held.event != NULL;
    pthread_mutex_unlock(&ticket.backlog->lock);
    return held;
}

/* `n_older` is how many commands lie before it. */
static bool is_excess(const ClgBacklog *backlog, const ClgHeldCommand *command, uint32_t n_older)
{
    const ClgDriverTraits *traits = backlog->traits;
    if (command->held.event == NULL)
        return backlog->count - n_older > MANY_EVENTS;
    if (traits->end_query_is_inert)
        return false;
    if (backlog->count - n_older > (traits->events_are_plentiful ? MANY_EVENTS : FEW_EVENTS))
        return true;
    if (backlog->closed && n_closed - backlog->closed_as > MOST_CLOSED_QUEUES)
        return true;
    return !traits->events_let_buffers_go &&
           released_mib() - command->released_mib > MOST_RELEASED_MIB &&
           (ClgSpoolId)clg_count_calls() - command->call > SPARED_CALLS;
}

/* `shown` is what the search says of it. */
static inline ClgFoundCommand candidate_at(const ClgBacklog *backlog, uint32_t slot,
                                           uint32_t n_older, ClgEvidence shown)
{
    const ClgHeldCommand *command = &backlog->slots[slot];
    bool is_over = command->is_over || command->horizon < backlog->over_before;
    return (ClgFoundCommand){
        .held = command->held,
        .call = command->call,
        .slot = slot,
        .evidence = is_over ? CLG_SHOWN_OVER : shown,
        .is_excess = is_excess(backlog, command, n_older),
    };
}

uint32_t clg_backlog_search(ClgSearch search, ClgFoundCommand *found, uint32_t capacity)
{
    ClgBacklog *backlog = search.ticket.backlog;
    pthread_mutex_lock(&backlog->lock);
    ClgHeldCommand *named = search.scope == CLG_SEARCH_COMMAND ? command_of(search.ticket) : NULL;
    bool takes_earlier = search.scope == CLG_SEARCH_EARLIER || (named && named->follows_all);
    uint64_t before = takes_earlier ? clg_number_of_call(search.ticket.call) : 0;
    /* A wait in a pause has no id, and follows all recorded calls. */
    if (takes_earlier && search.ticket.call == 0)
        before = clg_count_calls() + 1;
    if (search.evidence == CLG_SHOWN_OVER) {
        if (named != NULL)
            named->is_over = true;
        if (backlog->over_before < before)
            backlog->over_before = before;
    }
    bool takes_any = search.scope == CLG_SEARCH_OLDEST || search.scope == CLG_SEARCH_ALL;
    uint32_t count = 0;
    for (uint32_t slot = backlog->slots[0].newer; slot != 0 && count < capacity;
         slot = backlog->slots[slot].newer) {
        const ClgHeldCommand *command = &backlog->slots[slot];
        if (!takes_any && command->horizon >= before && command->horizon >= backlog->over_before)
            break;
        found[count] = candidate_at(backlog, slot, count, search.evidence);
        count++;
        named = command == named ? NULL : named;
    }
    /* The last place will do: while a batch is full and yields something, the search is repeated.
     */
    if (named != NULL && capacity > 0) {
        count -= count == capacity;
        found[count++] = candidate_at(backlog, search.ticket.slot, 0, search.evidence);
    }
    pthread_mutex_unlock(&backlog->lock);
    return count;
}

static void push_search(ClgSearches *searches, ClgSearch search)
{
    if (searches->count == searches->capacity) {
        uint32_t capacity = searches->capacity * 2 + 8;
        ClgSearch *items = clg_allocate(searches->items, capacity * sizeof *items);
        if (items == NULL)
            return;
        searches->items = items;
        searches->capacity = capacity;
    }
    searches->items[searches->count++] = search;
}

/* A command may fail before those that it follows have ended. */
static void imply_predecessors(ClgBacklog *backlog, ClgHeldCommand *command, ClgFate fate,
                               ClgSearches *implied)
{
    ClgEvidence evidence = fate == CLG_FATE_FINISHED ? CLG_SHOWN_OVER : CLG_SHOWN_FAILURE;
    const ClgTicket *tickets = tickets_of(&command->waits);
    for (uint32_t i = 0; i < command->waits.count; i++) {
        if (tickets[i].backlog != backlog || command_of(tickets[i]) != NULL)
            push_search(implied, (ClgSearch){tickets[i], CLG_SEARCH_COMMAND, evidence});
    }
    uint32_t oldest = backlog->slots[0].newer;
    uint64_t number = clg_number_of_call(command->call);
    if (command->follows_all && oldest != 0 && backlog->slots[oldest].horizon < number &&
        backlog->over_before < number)
        push_search(implied,
                    (ClgSearch){{backlog, command->call, 0}, CLG_SEARCH_EARLIER, evidence});
}

void clg_backlog_settle(ClgBacklog *backlog, const ClgFoundCommand *candidates, uint32_t count,
                        ClgSearches *implied)
{
    pthread_mutex_lock(&backlog->lock);
    ClgHeldCommand *slots = backlog->slots;
    int32_t n_removed = 0;
    for (const ClgFoundCommand *candidate = candidates; candidate < candidates + count;
         candidate++) {
        if (candidate->fate == CLG_FATE_PENDING)
            continue;
        ClgHeldCommand *command = &slots[candidate->slot];
        slots[command->older].newer = command->newer;
        slots[command->newer].older = command->older;
        if (candidate->fate != CLG_FATE_GIVEN_UP)
            imply_predecessors(backlog, command, candidate->fate, implied);
        clg_wait_list_clear(&command->waits);
        free_slot(backlog, candidate->slot);
        n_removed++;
    }
    change_count(backlog, -n_removed);
    pthread_mutex_unlock(&backlog->lock);
}
