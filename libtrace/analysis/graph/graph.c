/* The edges that the program asked for. */
#include "libtrace/analysis/graph/graph.h"
#include "libtrace/model/covering-waits.h"

#include <CL/cl.h>

typedef struct {
    ClgIndex last;
    ClgIndex barrier; /* out of order: the last barrier */
    GArray *open;     /* out of order: commands before `last` that nothing has joined yet */
} QueueState;

typedef struct {
    ClgGraph *graph;
    const ClgModel *model;
    uint32_t n_edges;
    QueueState *queues;
    GHashTable *setters; /* from the call that made a user event to the call that set it */
    const bool *early;   /* see find_early_writes */
} Builder;

static void add_edge(Builder *builder, ClgEdgeKind kind, ClgIndex source)
{
    ClgGraph *graph = builder->graph;
    graph->edges = clg_model_grow(graph->edges, builder->n_edges, sizeof(ClgEdge));
    graph->edges[builder->n_edges++] = clg_edge(kind, source);
}

static void join_queue(Builder *builder, QueueState *queue, ClgEdgeKind kind)
{
    for (guint i = 0; queue->open != NULL && i < queue->open->len; i++)
        add_edge(builder, kind, g_array_index(queue->open, ClgIndex, i));
    if (queue->open != NULL)
        g_array_set_size(queue->open, 0);
    if (queue->last != CLG_NONE)
        add_edge(builder, kind, queue->last);
}

static void add_queue_edges(Builder *builder, ClgIndex command, bool has_wait_list)
{
    const ClgShape *shape = clg_command_shape(builder->model, command);
    QueueState *queue = &builder->queues[shape->queue];
    if (queue->open == NULL || (clg_is_marker(builder->model, command) && !has_wait_list)) {
        join_queue(builder, queue, CLG_EDGE_QUEUE);
    } else {
        if (queue->barrier != CLG_NONE)
            add_edge(builder, CLG_EDGE_QUEUE, queue->barrier);
        if (queue->last != CLG_NONE)
            g_array_append_val(queue->open, queue->last);
    }
    queue->last = command;
    if (shape->kind == CLG_COMMAND_BARRIER)
        queue->barrier = command;
}

static void add_link_edge(Builder *builder, ClgLink link, bool to_return)
{
    ClgIndex command = clg_call_command(builder->model, link.source);
    if (command != CLG_NONE && link.source < link.call) {
        add_edge(builder, to_return ? CLG_EDGE_WAIT : CLG_EDGE_EVENT, command);
    } else if (clg_call_site(builder->model, link.source)->kind == CLG_CALL_CREATE_USER_EVENT) {
        gpointer setter = g_hash_table_lookup(builder->setters, GUINT_TO_POINTER(link.source));
        ClgIndex call = setter != NULL ? GPOINTER_TO_UINT(setter) : link.source;
        add_edge(builder, to_return ? CLG_EDGE_USER_WAIT : CLG_EDGE_USER_EVENT, call);
        builder->graph->call_flags[call] |= CLG_IS_SOURCE;
    }
}

/* Whether a span of polls can have seen the command end, at or after `since_ns`. */
static bool poll_saw_end(const ClgModel *model, ClgLink link, ClgTime since_ns)
{
    ClgIndex command = clg_call_command(model, link.source);
    if (command == CLG_NONE)
        return false;
    if (!clg_has_times(model, command))
        return model->calls[link.call].object > 1;
    ClgTime end = model->commands[command].end_ns;
    return end >= since_ns && end <= clg_call_end(model, link.call);
}

/* Polls are a wait only if they went on until a command ended. Then they cover it. */
static bool add_poll_edges(Builder *builder, ClgIndex call, uint32_t first_link, uint32_t past_link)
{
    const ClgModel *model = builder->model;
    bool waited = false;
    for (uint32_t i = first_link; i < past_link; i++)
        waited |= poll_saw_end(model, model->links[i], model->calls[call].begin_ns);
    for (uint32_t i = first_link; waited && i < past_link; i++) {
        ClgLink link = model->links[i];
        if (link.source > call || !poll_saw_end(model, link, CLG_LONG_AGO))
            continue;
        add_link_edge(builder, link, true);
        ClgIndex *covering = &builder->graph->covering[clg_call_command(model, link.source)];
        if (clg_call_site(model, call)->result == CL_SUCCESS)
            *covering = MIN(*covering, call);
    }
    return waited;
}

/* A write that returned before its end has waited at most for the command before it. */
static bool add_early_write_edge(Builder *builder, ClgIndex call, ClgIndex before)
{
    const ClgModel *model = builder->model;
    const ClgCall *write = &model->calls[call];
    if (before == CLG_NONE || !clg_has_times(model, before) ||
        model->commands[before].end_ns <= write->begin_ns ||
        model->commands[before].end_ns > write->end_ns)
        return false;
    add_edge(builder, CLG_EDGE_WAIT, before);
    builder->graph->covering[before] = MIN(builder->graph->covering[before], call);
    return true;
}

static bool add_enqueue_edges(Builder *builder, ClgIndex call, uint32_t first_link,
                              uint32_t past_link)
{
    const ClgModel *model = builder->model;
    ClgIndex command = model->calls[call].object;
    const QueueState *queue = &builder->queues[clg_command_shape(model, command)->queue];
    ClgIndex before = queue->open == NULL ? queue->last : CLG_NONE;
    add_queue_edges(builder, command, past_link > first_link);
    for (uint32_t i = first_link; i < past_link; i++)
        add_link_edge(builder, model->links[i], false);
    if (!clg_call_site(model, call)->blocking)
        return false;
    if (builder->early != NULL && builder->early[command])
        return add_early_write_edge(builder, call, before);
    add_edge(builder, CLG_EDGE_WAIT, command);
    return true;
}

/* Returns whether the call is a wait. */
static bool add_call_edges(Builder *builder, ClgIndex call, uint32_t first_link, uint32_t past_link)
{
    const ClgModel *model = builder->model;
    const ClgSite *site = clg_call_site(model, call);
    ClgIndex object = model->calls[call].object;
    switch (site->kind) {
    case CLG_CALL_ENQUEUE:
        return object != CLG_NONE && add_enqueue_edges(builder, call, first_link, past_link);
    case CLG_CALL_FINISH:
        if (object != CLG_NONE)
            join_queue(builder, &builder->queues[object], CLG_EDGE_WAIT);
        return true;
    case CLG_CALL_WAIT_EVENTS:
        for (uint32_t i = first_link; i < past_link; i++)
            add_link_edge(builder, model->links[i], true);
        return true;
    case CLG_CALL_POLL:
        return add_poll_edges(builder, call, first_link, past_link);
    default:
        return false;
    }
}

static void add_edges(Builder *builder)
{
    ClgGraph *graph = builder->graph;
    const ClgModel *model = builder->model;
    g_autofree ClgIndex *last_call = clg_indexes_new(model->n_threads);
    uint32_t link = 0;
    for (ClgIndex call = 0; call < model->n_calls; call++) {
        uint32_t first_link = link;
        while (link < model->n_links && model->links[link].call == call)
            link++;
        graph->first_edge[call] = builder->n_edges;
        if (add_call_edges(builder, call, first_link, link))
            graph->call_flags[call] |= CLG_IS_WAIT;
        else if (clg_may_have_stalled(model, call))
            add_edge(builder, CLG_EDGE_NONE, 0); /* room for clg_graph_find_stalls */
        ClgIndex thread = clg_thread_of_call(model, call);
        graph->previous[call] = last_call[thread];
        last_call[thread] = call;
    }
    graph->first_edge[model->n_calls] = builder->n_edges;
    add_edge(builder, CLG_EDGE_NONE, 0); /* so that there is an array */
}

static GHashTable *find_setters(const ClgModel *model)
{
    GHashTable *setters = g_hash_table_new(NULL, NULL);
    for (uint32_t i = model->n_links; i-- > 0;) {
        ClgLink link = model->links[i];
        if (clg_call_site(model, link.call)->kind == CLG_CALL_SET_USER_EVENT)
            g_hash_table_insert(setters, GUINT_TO_POINTER(link.source),
                                GUINT_TO_POINTER(link.call));
    }
    return setters;
}

static bool outlasted_its_call(const ClgModel *model, ClgIndex command)
{
    return model->commands[command].end_ns > clg_call_end(model, model->commands[command].call);
}

/* For each command, whether it is a blocking write that returned before its end; NULL if none is.
 * One without times counts if another of its shape did so, or if the driver is known to. */
static bool *find_early_writes(const ClgGraph *graph)
{
    const ClgModel *model = graph->model;
    if (!clg_model_may_have(model, CLG_COMMAND_WRITE))
        return NULL;
    g_autofree bool *by_shape = NULL;
    for (ClgIndex i = 0; i < model->n_commands; i++) {
        if (!clg_is_blocking_write(model, i))
            continue;
        int64_t bytes = clg_command_shape(model, i)->bytes;
        bool is_known = bytes > 0 && bytes <= clg_graph_traits(graph, i)->early_write_bytes;
        if (clg_has_times(model, i) ? !outlasted_its_call(model, i) : !is_known)
            continue;
        if (by_shape == NULL)
            by_shape = g_new0(bool, model->n_shapes);
        by_shape[model->commands[i].shape] = true;
    }
    bool *early = by_shape != NULL ? g_new(bool, model->n_commands) : NULL;
    for (ClgIndex i = 0; early != NULL && i < model->n_commands; i++)
        early[i] = by_shape[model->commands[i].shape] && clg_is_blocking_write(model, i) &&
                   (!clg_has_times(model, i) || outlasted_its_call(model, i));
    return early;
}

static uint8_t flags_of_wait_for(uint8_t effects)
{
    return CLG_IS_NEEDED | (effects & CLG_EFFECT_BRINGS_DATA ? CLG_BRINGS_DATA : 0) |
           (effects & (CLG_EFFECT_WRITES_IN_PLACE | CLG_EFFECT_UNSEEN) ? CLG_SHARES_DATA : 0);
}

static void find_covering_waits(ClgGraph *graph, const bool *early)
{
    const ClgModel *model = graph->model;
    g_autofree ClgTime *over_ns = g_new(ClgTime, model->n_commands + 1);
    for (ClgIndex command = 0; command < model->n_commands; command++) {
        ClgIndex poll = graph->covering[command];
        over_ns[command] = poll != CLG_NONE ? clg_call_end(model, poll) : CLG_NOT_COVERED;
    }
    clg_find_covering_waits(model, (ClgCovers){over_ns, graph->covering}, early);

    graph->host_effects = clg_find_host_effects(model);
    for (ClgIndex command = 0; command < model->n_commands; command++) {
        ClgIndex wait = graph->covering[command];
        if (wait != CLG_NONE)
            graph->call_flags[wait] |= flags_of_wait_for(graph->host_effects[command]);
    }
}

ClgGraph *clg_graph_new(const ClgModel *model)
{
    ClgGraph *graph = g_new0(ClgGraph, 1);
    graph->model = model;
    graph->first_edge = g_new(uint32_t, model->n_calls + 1);
    graph->previous = g_new(ClgIndex, model->n_calls);
    graph->call_flags = g_new0(uint8_t, model->n_calls);
    graph->covering = clg_indexes_new(model->n_commands);
    graph->command_flags = g_new0(uint8_t, model->n_commands);
    graph->capacity = clg_capacity_new(model);

    g_autoptr(GHashTable) setters = find_setters(model);
    g_autofree QueueState *queues = g_new(QueueState, model->n_queues);
    for (ClgIndex i = 0; i < model->n_queues; i++) {
        queues[i] = (QueueState){CLG_NONE, CLG_NONE, NULL};
        if (model->queues[i].out_of_order)
            queues[i].open = g_array_new(FALSE, FALSE, sizeof(ClgIndex));
    }
    g_autofree bool *early = find_early_writes(graph);
    add_edges(&(Builder){graph, model, 0, queues, setters, early});
    for (ClgIndex i = 0; i < model->n_queues; i++)
        g_clear_pointer(&queues[i].open, g_array_unref);
    find_covering_waits(graph, early);
    return graph;
}

void clg_graph_free(ClgGraph *graph)
{
    if (graph == NULL)
        return;
    g_free(graph->first_edge);
    g_free(graph->edges);
    g_free(graph->previous);
    g_free(graph->call_flags);
    g_free(graph->covering);
    g_free(graph->host_effects);
    g_free(graph->by_start);
    g_free(graph->gates);
    g_free(graph->command_flags);
    g_free(graph->latencies);
    g_free(graph->working);
    clg_capacity_free(graph->capacity);
    g_free(graph);
}
