/* The commands of one queue whose times are still to come, and what each of them had to follow.
 *
 * A backlog says which commands a wait has covered, by the rules of model/covering-waits.h, in
 * time that does not depend on how many others there are. It never calls the driver. */
#pragma once

#include "libtrace/drivers/traits.h"
#include "libtrace/record/recording/in-flight.h"
#include "libtrace/record/recording/sampling.h"
#include "libtrace/record/routes/route.h"
#include "libtrace/spool/spool.h"

#include <pthread.h>

/* A pointer to one stays safe to use. */
typedef struct ClgBacklog ClgBacklog;

/* Names a command. It stays safe to use after the command has left its backlog. */
typedef struct {
    ClgBacklog *backlog; /* NULL for a user event, or a command that is not timed */
    ClgSpoolId call;
    uint32_t slot;
} ClgTicket;

/* All zeros is an empty wait list. */
typedef struct {
    uint32_t count;
    bool given; /* the program named events, though none of them need have a backlog */
    union {
        ClgTicket only;
        ClgTicket *several;
    };
} ClgWaitList;

void clg_wait_list_add(ClgWaitList *list, ClgTicket ticket);
void clg_wait_list_clear(ClgWaitList *list);

/* What the program's own calls have shown of a command. */
typedef enum {
    CLG_SHOWN_NOTHING,
    CLG_SHOWN_FAILURE, /* it, or something that follows it, has failed; it may still be running */
    CLG_SHOWN_OVER,
} ClgEvidence;

typedef enum {
    CLG_SEARCH_COMMAND, /* the ticket's command, and those that its queue runs before it */
    CLG_SEARCH_EARLIER, /* those whose enqueue had returned when the ticket's call began */
    CLG_SEARCH_OLDEST,  /* from the oldest on, up to the first that is pending */
    CLG_SEARCH_ALL,
} ClgSearchScope;

/* Which commands of the ticket's backlog to look at. */
typedef struct {
    ClgTicket ticket;
    ClgSearchScope scope;
    ClgEvidence evidence;
} ClgSearch;

/* A stack of searches. All zeros is an empty one. */
typedef struct {
    ClgSearch *items;
    uint32_t count;
    uint32_t capacity;
} ClgSearches;

typedef enum {
    CLG_FATE_PENDING,
    CLG_FATE_FINISHED,
    CLG_FATE_FAILED,
    CLG_FATE_GIVEN_UP,
} ClgFate;

/* What a backlog holds for a command. Each may be NULL. */
typedef struct {
    cl_event event;
    ClgFlight *flight;
    ClgLengths *lengths; /* which learn from its times */
} ClgHolding;

/* A command that a search has found. */
typedef struct {
    ClgHolding held;
    ClgSpoolId call;
    uint32_t slot;
    ClgEvidence evidence;
    bool is_excess; /* holding it any longer would cost the program too much */
    ClgFate fate;   /* for the harvester to fill in */
} ClgFoundCommand;

typedef struct ClgHeldCommand ClgHeldCommand;

struct ClgBacklog {
    _Atomic ClgRoute route;
    const ClgDriverTraits *_Atomic traits;
    _Atomic uint32_t count;
    _Atomic int64_t probed_ns; /* or when it was last empty */
    _Atomic uint32_t added_since_probe;
    _Atomic int32_t adds_until_sweep;

    /* Held from clg_backlog_search to clg_backlog_settle, and so across calls of the driver. */
    pthread_mutex_t harvest_lock;

    /* Guards the rest. It is never held across a call of the driver, because an enqueue may come
     * from a callback that holds the driver's locks. */
    pthread_mutex_t lock;
    ClgHeldCommand *slots; /* slot 0 heads a ring of the commands, oldest first */
    uint32_t n_slots;
    uint32_t first_free;
    uint64_t over_before; /* commands whose enqueue had returned when the call of this number began
                             are over */
    ClgTicket last_barrier;
    uint32_t closed_as; /* its number among those that were closed while they held commands */
    bool out_of_order;
    bool closed;
    bool has_turn; /* it is in the rota, or is being visited */

    ClgBacklog *next_in_line; /* in the rota, or among those that are free for reuse */
    ClgBacklog *made_before;
};

ClgBacklog *clg_backlog_new(ClgRoute route, bool out_of_order, const ClgDriverTraits *traits);

/* For the commands that are added from now on. */
void clg_backlog_set_order(ClgBacklog *backlog, bool out_of_order);

/* The program has released the queue: the backlog is reused once it is empty. */
void clg_backlog_close(ClgBacklog *backlog);

/* Takes over the wait list. The ticket's slot is 0 if memory has run out. */
ClgTicket clg_backlog_add(ClgBacklog *backlog, ClgSpoolId call, ClgCommandKind kind,
                          const ClgHolding *held, ClgWaitList *waits);

/* Whether the recorder holds a reference to the command's event. */
bool clg_backlog_holds(ClgTicket ticket);

/* The program has released memory, which the events of earlier commands may be keeping alive. */
void clg_backlogs_note_release(uint64_t bytes);

/* Remembers what the search has shown, and returns how many commands it put in `found`. */
uint32_t clg_backlog_search(ClgSearch search, ClgFoundCommand *found, uint32_t capacity);

/* Removes the candidates that are not pending. Adds searches for what they had to follow. */
void clg_backlog_settle(ClgBacklog *backlog, const ClgFoundCommand *candidates, uint32_t count,
                        ClgSearches *implied);

/* Visits at most `limit` backlogs that hold commands, those that have waited longest first. */
void clg_backlogs_visit_some(uint32_t limit, void (*visit)(ClgBacklog *backlog));

/* How many backlogs hold commands, or did so at their last visit. */
uint32_t clg_backlogs_awaiting_visit(void);

/* The start of the list that `made_before` links. */
ClgBacklog *clg_backlogs_newest(void);
