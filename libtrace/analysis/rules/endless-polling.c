/* A loop asks for the status of an event that has failed, or that never ends. */
#include "libtrace/analysis/findings/rule.h"

/* Fewer queries may be a check of the event's status, and not a loop that waits for it. */
#define FEWEST_POLLS 16

/* The status that each user event was set to, by the call that made it. */
static GHashTable *list_user_statuses(const ClgModel *model)
{
    GHashTable *statuses = g_hash_table_new(NULL, NULL);
    for (const ClgLink *link = model->links; link < model->links + model->n_links; link++) {
        const ClgSite *site = clg_call_site(model, link->call);
        if (site->kind == CLG_CALL_SET_USER_EVENT && site->result == 0)
            g_hash_table_insert(statuses, GUINT_TO_POINTER(link->source),
                                GUINT_TO_POINTER(model->calls[link->call].object));
    }
    return statuses;
}

typedef enum { COMPLETES, FAILS, NEVER_ENDS } Fate;

static Fate fate_of(const ClgModel *model, GHashTable *user_statuses, ClgIndex source)
{
    ClgIndex command = clg_call_command(model, source);
    if (command != CLG_NONE) {
        ClgCommandState state = model->commands[command].state;
        return state == CLG_STATE_FAILED       ? FAILS
               : state == CLG_STATE_UNFINISHED ? NEVER_ENDS
                                               : COMPLETES;
    }
    gpointer status = NULL;
    if (!g_hash_table_lookup_extended(user_statuses, GUINT_TO_POINTER(source), NULL, &status))
        return NEVER_ENDS;
    return status != NULL ? FAILS : COMPLETES;
}

/* The recorder joins queries into one call only while the event is pending, so such a call came
 * before the failure. */
static bool is_futile(const ClgModel *model, GHashTable *user_statuses, ClgIndex poll)
{
    uint32_t n_links = 0;
    const ClgLink *links = clg_call_links(model, poll, &n_links);
    for (uint32_t i = 0; i < n_links; i++) {
        Fate fate = fate_of(model, user_statuses, links[i].source);
        if (fate == COMPLETES || (fate == FAILS && model->calls[poll].object > 1))
            return false;
    }
    return n_links > 0;
}

/* A poll loses its own time. It also loses the time since the previous poll, if the thread made no
 * call but clFlush between them. */
static void collect(const ClgScene *scene, ClgCollector *collector)
{
    const ClgModel *model = scene->model;
    if (scene->places->n_calls_of_kind[CLG_CALL_POLL] == 0)
        return;
    g_autoptr(GHashTable) user_statuses = list_user_statuses(model);
    g_autofree ClgIndex *previous = clg_indexes_new(model->n_threads);
    for (ClgIndex call = 0; call < model->n_calls; call++) {
        const ClgSite *site = clg_call_site(model, call);
        if (site->kind == CLG_CALL_FLUSH)
            continue;
        ClgIndex before = previous[site->thread];
        bool counts = site->kind == CLG_CALL_POLL && is_futile(model, user_statuses, call);
        previous[site->thread] = counts ? call : CLG_NONE;
        if (!counts)
            continue;
        ClgTime since =
            before != CLG_NONE ? clg_call_end(model, before) : model->calls[call].begin_ns;
        clg_collector_add(collector, call, clg_call_end(model, call) - since,
                          CLG_REMEDY_END_POLLING);
    }
}

/* In a trace that ends before its program, a short wait may yet end well. */
static bool admits(const ClgScene *scene, const ClgTally *tally)
{
    const ClgModel *model = scene->model;
    if (model->processes[clg_process_of_call(model, tally->example)].ran_on &&
        tally->loss_ns < CLG_SHORTEST_LIVE_HANG)
        return false;
    return MAX(tally->count, model->calls[tally->example].object) >= FEWEST_POLLS;
}

static const char *say_event(ClgDraft *draft, ClgIndex source, Fate fate)
{
    const ClgModel *model = draft->scene->model;
    ClgIndex command = clg_call_command(model, source);
    if (command == CLG_NONE)
        return clg_say(draft, "the user event made at %s was %s", clg_say_line(draft, source),
                       fate == FAILS ? "set to an error" : "never set");
    return clg_say(draft, "%s, enqueued at %s, %s", clg_say_command(draft, command),
                   clg_say_line(draft, source),
                   fate == FAILS ? "failed" : "was not seen to finish");
}

static void explain(ClgDraft *draft)
{
    const ClgModel *model = draft->scene->model;
    uint64_t n_polls = 0;
    for (uint32_t i = 0; i < draft->finding->count; i++)
        n_polls += model->calls[draft->finding->instances[i]].object;
    uint32_t n_links = 0;
    ClgIndex source = clg_call_links(model, draft->total.example, &n_links)->source;
    g_autoptr(GHashTable) user_statuses = list_user_statuses(model);
    Fate fate = fate_of(model, user_statuses, source);
    clg_draft_conclude(
        draft,
        clg_say(draft, "The loop %s polls %s %s in %s: %s.", clg_say_where(draft),
                fate == FAILS ? "a failed event" : "a pending event", clg_say_times(draft, n_polls),
                clg_say_duration(draft, draft->total.loss_ns), say_event(draft, source, fate)),
        fate == FAILS
            ? "End the loop on a negative status too. A failed event never becomes CL_COMPLETE."
            : "Call clFlush before the loop, and see that everything the event waits for can end.");
}

const ClgRule clg_rule_endless_polling = {
    .name = "endless-polling",
    .title = "Polling that never ends",
    .family = CLG_FAMILY_OTHER,
    .is_lead = true,
    .parts = CLG_PART_BIT(HOST_WORK),
    .join = CLG_JOIN_PROCESSES,
    .loss_shape = CLG_LOSS_IN_CALL,
    .measure = CLG_MEASURE_LOSS,
    .collect = collect,
    .admits = admits,
    .explain = explain,
};
