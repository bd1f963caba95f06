/* What each command and each wait had to wait for.
 *
 * A graph is built in two steps. clg_graph_new needs no timestamps and finds the edges that the
 * program asked for. clg_graph_add_times drops those without times or against them, so that the
 * rest point back in time, and picks each command's gate: the edge that decided when it started. */
#pragma once

#include "libtrace/analysis/base/support.h"
#include "libtrace/analysis/graph/capacity.h"
#include "libtrace/analysis/graph/host-effects.h"

typedef enum {
    CLG_EDGE_NONE,
    /* From the beginning of a call: */
    CLG_EDGE_ENQUEUE,    /* to its own command; a gate only */
    CLG_EDGE_FLUSH,      /* to a command that it submitted; a gate only */
    CLG_EDGE_USER_EVENT, /* to a command; the call set the event, or made it if none did */
    CLG_EDGE_USER_WAIT,  /* the same, to the return of a wait */
    /* From the end of a command: */
    CLG_EDGE_QUEUE, /* to a command behind it in an in-order queue, or across a barrier */
    CLG_EDGE_EVENT, /* to a command with it in its wait list */
    CLG_EDGE_HELD,  /* to a command that the runtime kept back for it; a gate only */
    CLG_EDGE_WAIT,  /* to the return of a wait */
    CLG_EDGE_STALL, /* to the return of a call that was not asked to wait */
} ClgEdgeKind;

typedef struct {
    uint32_t source : 28;
    uint32_t kind : 4;
} ClgEdge;

G_STATIC_ASSERT(CLG_MAX_CALLS < 1U << 28);

typedef enum {
    CLG_IS_WAIT = 1 << 0,     /* asked to wait, or polled until a command ended */
    CLG_IS_STALLED = 1 << 1,  /* waited without being asked to */
    CLG_IS_NEEDED = 1 << 2,   /* the first wait for a command, or a stall that is no accident */
    CLG_IS_RESUMED = 1 << 3,  /* its thread had been waiting for another thread */
    CLG_IS_SOURCE = 1 << 4,   /* a flush or user-event edge leaves from it */
    CLG_BRINGS_DATA = 1 << 5, /* the first wait for a read or a map */
    CLG_SHARES_DATA = 1 << 6, /* ... for a command that may write host memory in place */
    CLG_FOLLOWS_RECORDER = 1 << 7, /* the recorder took most of a long pause before it */
} ClgCallFlags;

/* PoCL compiles for 35 to 58 ms at a kernel's first launch. The kernel of a rebuilt program looks
 * the same in a trace, so a longer delay counts as compilation at any launch. */
#define CLG_SHORTEST_COMPILATION (5 * CLG_MILLISECOND)
#define CLG_CERTAIN_COMPILATION (25 * CLG_MILLISECOND)

typedef enum {
    CLG_WAS_COMPILED = 1 << 0, /* the driver compiled it between its gate and its start */
    CLG_WAS_CROWDED = 1 << 1,  /* it took the last free compute unit */
    CLG_WOKE_HOST = 1 << 2,    /* its covering wait was blocked until it ended */
} ClgCommandFlags;

/* Medians for one device, or defaults where the trace has no example. */
typedef struct {
    ClgTime enqueue_ns; /* length of an enqueue call that neither blocks nor wakes a worker */
    ClgTime launch_ns;  /* from the call's beginning to the start, on an idle device */
    ClgTime handoff_ns; /* from the end of a command to the start of one waiting for it */
    ClgTime wake_ns;    /* from the end of a command to the return of the wait for it */
    bool saw_handoff;
    bool starts_unflushed; /* a command started before any flush */
    bool waits_for_flush;  /* none did, though one had time to */
} ClgLatency;

typedef struct {
    const ClgModel *model;
    uint32_t *first_edge; /* for each call and one more; an enqueue has its command's edges */
    ClgEdge *edges;
    ClgIndex *previous;    /* for each call: the one before it on its thread */
    uint8_t *call_flags;   /* ClgCallFlags */
    ClgIndex *covering;    /* for each command: the first wait for it, direct or not */
    uint8_t *host_effects; /* for each command: ClgHostEffects */
    ClgCapacity *capacity;

    /* From clg_graph_add_times. What is kept for each command is set only if it has times. */
    ClgIndex *by_start;
    uint32_t n_timed;
    bool is_ragged; /* commands did not start in the order of their enqueues */
    ClgEdge *gates;
    uint8_t *command_flags; /* ClgCommandFlags */
    ClgLatency *latencies;  /* for each device */
    /* For each process: from its first enqueue to the end of its last command, enqueue or wait;
     * empty and at the process's end if it has no command. */
    ClgSpan *working;

    /* Counts, so that a rule can see that there is nothing for it. */
    uint32_t n_gates[CLG_EDGE_WAIT];
    uint32_t n_stalls;
} ClgGraph;

ClgGraph *clg_graph_new(const ClgModel *model);
void clg_graph_add_times(ClgGraph *graph);

void clg_graph_free(ClgGraph *graph);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ClgGraph, clg_graph_free)

/* For each command: the first call, from its enqueue on, that must have flushed its queue. */
ClgIndex *clg_graph_find_flushes(const ClgGraph *graph);

/* The last of the edges that the program asked for, which is the gate unless that is a flush or a
 * hold. */
ClgEdge clg_graph_program_gate(const ClgGraph *graph, ClgIndex command);

/* Steps of clg_graph_add_times. The first two also work while commands lack times, and can be
 * repeated. */
void clg_graph_sort_by_start(ClgGraph *graph);
void clg_graph_learn_latencies(ClgGraph *graph, const ClgIndex *flushes);
void clg_graph_find_stalls(ClgGraph *graph);
void clg_graph_find_gates(ClgGraph *graph, const ClgIndex *flushes);

static inline bool clg_may_have_stalled(const ClgModel *model, ClgIndex call)
{
    ClgCallKind kind = clg_call_site(model, call)->kind;
    return clg_length_of_call(model, call) >= CLG_SHORTEST_STALL && kind != CLG_CALL_BUILD &&
           kind != CLG_CALL_POLL && kind != CLG_CALL_CREATE_CONTEXT;
}

static inline ClgEdge clg_edge(ClgEdgeKind kind, ClgIndex source)
{
    return (ClgEdge){source & 0xfffffffU, kind & 0xfU};
}

static inline bool clg_edge_is_from_command(ClgEdge edge)
{
    return edge.kind >= CLG_EDGE_QUEUE;
}

static inline bool clg_edge_is_to_return(ClgEdge edge)
{
    return edge.kind >= CLG_EDGE_WAIT || edge.kind == CLG_EDGE_USER_WAIT;
}

static inline bool clg_edge_is_to_command(ClgEdge edge)
{
    return edge.kind != CLG_EDGE_NONE && !clg_edge_is_to_return(edge);
}

static inline ClgTime clg_edge_time(const ClgModel *model, ClgEdge edge)
{
    return clg_edge_is_from_command(edge) ? model->commands[edge.source].end_ns
                                          : model->calls[edge.source].begin_ns;
}

#define CLG_FOR_EDGES(edge, graph, call)                                                           \
    for (ClgEdge * (edge) = (graph)->edges + (graph)->first_edge[call];                            \
         (edge) < (graph)->edges + (graph)->first_edge[(call) + 1]; (edge)++)

/* The last thing that a call's return waited for; of kind CLG_EDGE_NONE if there is none. */
static inline ClgEdge clg_graph_return_gate(const ClgGraph *graph, ClgIndex call)
{
    ClgEdge gate = {0};
    ClgTime latest = CLG_LONG_AGO;
    CLG_FOR_EDGES (edge, graph, call) {
        if (clg_edge_is_to_return(*edge) && clg_edge_time(graph->model, *edge) >= latest) {
            gate = *edge;
            latest = clg_edge_time(graph->model, gate);
        }
    }
    return gate;
}

/* The command that kept a call from returning, or CLG_NONE if it found all done. */
static inline ClgIndex clg_graph_blocker(const ClgGraph *graph, ClgIndex call)
{
    ClgEdge gate = clg_graph_return_gate(graph, call);
    bool blocked = clg_edge_is_from_command(gate) &&
                   clg_edge_time(graph->model, gate) > graph->model->calls[call].begin_ns;
    return blocked ? gate.source : CLG_NONE;
}

/* The command that started i-th. Fetches ahead, since with many queues the order is too ragged
 * for the CPU to guess. */
static inline ClgIndex clg_graph_started(const ClgGraph *graph, uint32_t i)
{
    enum { AHEAD = 12 };
    if (graph->is_ragged && i + 2 * AHEAD < graph->n_timed) {
        const ClgCommand *commands = graph->model->commands;
        __builtin_prefetch(&commands[graph->by_start[i + 2 * AHEAD]].start_ns);
        __builtin_prefetch(&commands[graph->by_start[i + 2 * AHEAD]].shape);
        __builtin_prefetch(&graph->model->calls[commands[graph->by_start[i + AHEAD]].call]);
    }
    return graph->by_start[i];
}

static inline const ClgDriverTraits *clg_graph_traits(const ClgGraph *graph, ClgIndex command)
{
    return graph->capacity->traits[clg_queue_of_command(graph->model, command)->device];
}

static inline const ClgLatency *clg_graph_latency(const ClgGraph *graph, ClgIndex command)
{
    return &graph->latencies[clg_queue_of_command(graph->model, command)->device];
}

/* The hand-over time when the driver has nothing to do but start the command. */
static inline ClgTime clg_graph_plain_handoff(const ClgGraph *graph, ClgIndex command)
{
    return MAX(CLG_DEFAULT_HANDOFF, clg_graph_traits(graph, command)->handoff_ns);
}

/* What a wait costs a device that has nothing else to do. */
static inline ClgTime clg_latency_round_trip(const ClgLatency *latency)
{
    return latency->wake_ns + latency->launch_ns;
}
