/* What the calls that never returned were waiting for. */
#include "libtrace/analysis/accounts.h"
#include "libtrace/model/describe.h"

static bool is_unset_event(const ClgModel *model, ClgEdge edge)
{
    return (edge.kind == CLG_EDGE_USER_EVENT || edge.kind == CLG_EDGE_USER_WAIT) &&
           clg_call_site(model, edge.source)->kind == CLG_CALL_CREATE_USER_EVENT;
}

/* Of two things that stand in the way, the one to name: an unset event, else the earlier. */
static ClgEdge worse(const ClgModel *model, ClgEdge a, ClgEdge b)
{
    if (a.kind == CLG_EDGE_NONE || is_unset_event(model, b))
        return b;
    if (b.kind == CLG_EDGE_NONE || is_unset_event(model, a))
        return a;
    return a.source <= b.source ? a : b;
}

/* What stands behind an edge: an unset user event, an unfinished command, or nothing. */
static ClgEdge obstacle_behind(const ClgModel *model, const ClgEdge *obstacles, ClgEdge edge)
{
    if (clg_edge_is_from_command(edge))
        return obstacles[edge.source];
    return is_unset_event(model, edge) ? edge : (ClgEdge){0};
}

static ClgEdge *find_obstacles(const ClgGraph *graph)
{
    const ClgModel *model = graph->model;
    ClgEdge *obstacles = g_new0(ClgEdge, model->n_commands + 1);
    for (ClgIndex i = 0; i < model->n_commands; i++) {
        if (model->commands[i].state != CLG_STATE_UNFINISHED)
            continue;
        obstacles[i] = clg_edge(CLG_EDGE_WAIT, i);
        CLG_FOR_EDGES (edge, graph, model->commands[i].call)
            obstacles[i] = worse(model, obstacles[i], obstacle_behind(model, obstacles, *edge));
    }
    return obstacles;
}

static char *describe_place_of(const ClgModel *model, ClgIndex call)
{
    return clg_describe_frame(clg_stack_own_frame(model, clg_call_site(model, call)->stack));
}

static char *describe_command(const ClgModel *model, ClgIndex command)
{
    g_autofree char *name = clg_describe_shape(clg_command_shape(model, command));
    g_autofree char *place = describe_place_of(model, model->commands[command].call);
    return g_strdup_printf("%s%s (enqueued at %s)", clg_is_kernel(model, command) ? "kernel " : "",
                           name, place);
}

static char *describe_obstacle(const ClgModel *model, ClgEdge obstacle)
{
    if (is_unset_event(model, obstacle)) {
        g_autofree char *place = describe_place_of(model, obstacle.source);
        return g_strdup_printf("a user event (created at %s) that was never set", place);
    }
    g_autofree char *command = describe_command(model, obstacle.source);
    return g_strdup_printf("%s, which was not seen to finish", command);
}

static char *describe_wait(const ClgGraph *graph, const ClgEdge *obstacles, ClgIndex call,
                           bool *device_hung)
{
    const ClgModel *model = graph->model;
    ClgEdge awaited = {0};
    ClgEdge obstacle = {0};
    CLG_FOR_EDGES (edge, graph, call) {
        ClgEdge behind = obstacle_behind(model, obstacles, *edge);
        if (clg_edge_is_to_return(*edge) && behind.kind != CLG_EDGE_NONE &&
            !is_unset_event(model, obstacle)) {
            awaited = *edge;
            obstacle = behind;
        }
    }
    if (obstacle.kind == CLG_EDGE_NONE)
        return g_strdup("the driver: every command it waited for had finished");
    *device_hung |= clg_edge_is_from_command(obstacle);
    char *cause = describe_obstacle(model, obstacle);
    if (!clg_edge_is_from_command(awaited) ||
        (clg_edge_is_from_command(obstacle) && obstacle.source == awaited.source))
        return cause;
    g_autofree char *owned_cause = cause;
    g_autofree char *command = describe_command(model, awaited.source);
    return g_strdup_printf("%s, behind %s", command, cause);
}

bool clg_account_stuck_calls(ClgAnalysis *analysis, const ClgGraph *graph)
{
    const ClgModel *model = graph->model;
    GArray *stuck = g_array_new(FALSE, FALSE, sizeof(ClgStuckCall));
    g_autofree ClgEdge *obstacles = NULL;
    bool device_hung = false;
    for (ClgIndex call = 0; call < model->n_calls; call++) {
        if (model->calls[call].end_ns != CLG_NO_TIME)
            continue;
        ClgStuckCall entry = {call, NULL};
        if (graph->call_flags[call] & CLG_IS_WAIT) {
            obstacles = obstacles != NULL ? obstacles : find_obstacles(graph);
            entry.waited_for = describe_wait(graph, obstacles, call, &device_hung);
            g_ptr_array_add(analysis->owned, entry.waited_for);
        }
        g_array_append_val(stuck, entry);
    }
    analysis->n_stuck_calls = stuck->len;
    analysis->stuck_calls = (ClgStuckCall *)g_array_free(stuck, FALSE);
    return device_hung;
}
