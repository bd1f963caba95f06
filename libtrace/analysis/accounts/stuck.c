/* What the calls that never returned were waiting for. */
#include "libtrace/analysis/accounts/accounts.h"
#include "libtrace/model/describe.h"
#include "libtrace/model/words.h"

/* All stuck calls together may visit MOST_VISITS commands. After that, each may still visit a
 * few. */
enum { MOST_VISITS = 10000000, FEWEST_VISITS = 16, MOST_NAMED = 3 };

typedef struct {
    const ClgGraph *graph;
    ClgIndex *visitor; /* for each command: the last call for which it was visited */
    uint32_t visits_left;
    bool device_hung;
} Search;

/* What stands between a wait and its return. */
typedef struct {
    GArray *pending;      /* unfinished commands, those that it names first */
    ClgIndex unset_event; /* the call that made a user event that was never set, or CLG_NONE */
    bool is_cut_short;
    bool has_unknown; /* something from before the recorded time */
} Obstacles;

static void follow_edges(Search *search, ClgIndex stuck, ClgIndex call, bool to_return,
                         Obstacles *found)
{
    const ClgModel *model = search->graph->model;
    found->has_unknown |= clg_call_site(model, call)->follows_unrecorded;
    CLG_FOR_EDGES (edge, search->graph, call) {
        ClgIndex source = edge->source;
        if (edge->kind == CLG_EDGE_NONE || clg_edge_is_to_return(*edge) != to_return)
            continue;
        if (!clg_edge_is_from_command(*edge)) {
            if (clg_call_site(model, source)->kind == CLG_CALL_CREATE_USER_EVENT)
                found->unset_event = source;
        } else if (model->commands[source].state == CLG_STATE_UNFINISHED &&
                   search->visitor[source] != stuck) {
            search->visitor[source] = stuck;
            g_array_append_val(found->pending, source);
        }
    }
}

static Obstacles find_obstacles(Search *search, ClgIndex stuck)
{
    Obstacles found = {g_array_new(FALSE, FALSE, sizeof(ClgIndex)), CLG_NONE, false, false};
    follow_edges(search, stuck, stuck, true, &found);
    guint done = 0;
    for (; done < MIN(found.pending->len, MAX(search->visits_left, FEWEST_VISITS)); done++) {
        ClgIndex command = g_array_index(found.pending, ClgIndex, done);
        follow_edges(search, stuck, search->graph->model->commands[command].call, false, &found);
    }
    search->visits_left -= MIN(search->visits_left, done);
    found.is_cut_short = done < found.pending->len;
    return found;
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

/* Timestamps are collected when a wait returns, so any of them may have finished unseen. */
static char *describe_several(const ClgModel *model, const Obstacles *found)
{
    const GArray *pending = found->pending;
    bool has_kernel = false;
    for (guint i = 0; i < pending->len; i++)
        has_kernel |= clg_is_kernel(model, g_array_index(pending, ClgIndex, i));
    g_autoptr(GPtrArray) names = clg_words_new();
    for (guint i = pending->len; i-- > 0 && names->len < MOST_NAMED;) {
        ClgIndex command = g_array_index(pending, ClgIndex, i);
        if (has_kernel && !clg_is_kernel(model, command))
            continue;
        g_autofree char *name = describe_command(model, command);
        if (!g_ptr_array_find_with_equal_func(names, name, g_str_equal, NULL))
            g_ptr_array_add(names, g_steal_pointer(&name));
    }
    g_autofree char *count = clg_describe_count(pending->len);
    g_autofree char *list = clg_words_join(names, ", ");
    return g_strdup_printf(
        "one of %s%s pending commands; the trace cannot tell which. Among them: %s",
        found->is_cut_short ? "at least " : "", count, list);
}

static char *describe_obstacles(const ClgModel *model, const Obstacles *found)
{
    if (found->unset_event == CLG_NONE && found->pending->len == 0)
        return g_strdup(found->has_unknown
                            ? "something from before the recorded time"
                            : "the driver: every command it waited for had finished");
    if (found->unset_event == CLG_NONE && found->pending->len > 1)
        return describe_several(model, found);
    g_autofree char *awaited =
        found->pending->len > 0
            ? describe_command(model, g_array_index(found->pending, ClgIndex, 0))
            : NULL;
    if (found->unset_event == CLG_NONE)
        return g_strdup_printf("%s, which was not seen to finish", awaited);
    g_autofree char *place = describe_place_of(model, found->unset_event);
    return g_strdup_printf("%s%sa user event (created at %s) that was never set",
                           awaited ? awaited : "", awaited ? ", behind " : "", place);
}

static char *describe_wait(Search *search, ClgIndex call)
{
    const ClgModel *model = search->graph->model;
    if (search->visitor == NULL)
        search->visitor = clg_indexes_new(model->n_commands);
    Obstacles found = find_obstacles(search, call);
    search->device_hung |= found.unset_event == CLG_NONE && found.pending->len > 0;
    char *words = describe_obstacles(model, &found);
    if (found.has_unknown && found.unset_event == CLG_NONE && found.pending->len > 0) {
        g_autofree char *known = words;
        words = g_strconcat(known, "; or for something from before the recorded time", NULL);
    }
    g_array_unref(found.pending);
    return words;
}

bool clg_account_stuck_calls(ClgAnalysis *analysis, const ClgGraph *graph)
{
    const ClgModel *model = graph->model;
    GArray *stuck = g_array_new(FALSE, FALSE, sizeof(ClgStuckCall));
    Search search = {graph, NULL, MOST_VISITS, false};
    for (ClgIndex call = 0; call < model->n_calls; call++) {
        if (model->calls[call].end_ns != CLG_NO_TIME ||
            (model->processes[clg_process_of_call(model, call)].ran_on &&
             clg_length_of_call(model, call) < CLG_SHORTEST_LIVE_HANG))
            continue;
        ClgStuckCall entry = {call, NULL};
        if (graph->call_flags[call] & CLG_IS_WAIT) {
            entry.waited_for = describe_wait(&search, call);
            g_ptr_array_add(analysis->owned, entry.waited_for);
        }
        g_array_append_val(stuck, entry);
    }
    analysis->n_stuck_calls = stuck->len;
    analysis->stuck_calls = (ClgStuckCall *)g_array_free(stuck, FALSE);
    g_free(search.visitor);
    return search.device_hung;
}
