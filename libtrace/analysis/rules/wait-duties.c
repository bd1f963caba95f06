#include "libtrace/analysis/rules/wait-duties.h"

bool clg_command_loses_its_wait(const ClgDraft *draft, ClgIndex command)
{
    ClgIndex wait = draft->scene->graph->covering[command];
    return wait != CLG_NONE && clg_changes_end_wait(draft->changes, wait) &&
           !clg_changes_remove_command(draft->changes, draft->scene->model->commands[command].call);
}

/* The advice for these keeps the wait, in a later place, and says to flush. */
static bool only_moves_wait(ClgRemedyKind kind)
{
    return kind == CLG_REMEDY_DEFER_WAIT || kind == CLG_REMEDY_WAIT_AFTER_HOST_WORK ||
           kind == CLG_REMEDY_DOUBLE_BUFFER;
}

/* A bit for each ClgCallKind of which the fix removes waits. */
static unsigned find_removed_kinds(const ClgDraft *draft)
{
    unsigned kinds = 0;
    CLG_FOR_REMEDIES (remedy, draft->finding) {
        const ClgSite *site = &draft->scene->model->sites[remedy->site];
        if (!only_moves_wait(remedy->kind) && (site->blocking || site->kind == CLG_CALL_POLL))
            kinds |= 1U << site->kind;
    }
    return kinds;
}

static bool has_edge(const ClgGraph *graph, ClgIndex call, ClgEdgeKind kind)
{
    CLG_FOR_EDGES (edge, graph, call) {
        if (edge->kind == kind)
            return true;
    }
    return false;
}

/* Whether a wait that goes had waited for a user event, directly or through a command, that another
 * thread may have set. */
static bool follows_other_thread(const ClgDraft *draft)
{
    const ClgScene *scene = draft->scene;
    const ClgModel *model = scene->model;
    if (scene->places->n_calls_of_kind[CLG_CALL_SET_USER_EVENT] == 0)
        return false;
    g_autofree uint8_t *threads = clg_bits_new(model->n_threads);
    for (ClgIndex site = 0; site < model->n_sites; site++) {
        if (model->sites[site].kind == CLG_CALL_SET_USER_EVENT)
            clg_bit_set(threads, model->sites[site].thread);
    }
    uint32_t n_setters = 0;
    CLG_FOR_BITS (thread, threads, model->n_threads)
        n_setters++;
    for (ClgIndex call = 0; call < model->n_calls; call++) {
        ClgIndex command = clg_call_command(model, call);
        ClgIndex wait = CLG_NONE;
        if (command != CLG_NONE && has_edge(scene->graph, call, CLG_EDGE_USER_EVENT))
            wait = scene->graph->covering[command];
        else if (has_edge(scene->graph, call, CLG_EDGE_USER_WAIT))
            wait = call;
        if (wait != CLG_NONE && clg_changes_end_wait(draft->changes, wait) &&
            (n_setters > 1 || !clg_bit_is_set(threads, clg_thread_of_call(model, wait))))
            return true;
    }
    return false;
}

/* A driver may hold commands back until a flush. Then a callback, a loop of status queries or a
 * command of another queue that needs them waits for ever. */
static bool needs_flush(const ClgDraft *draft)
{
    const ClgModel *model = draft->scene->model;
    for (ClgIndex site = 0; site < model->n_sites; site++) {
        if (strcmp(model->sites[site].function, "clSetEventCallback") == 0)
            return true;
    }
    for (const ClgLink *link = model->links; link < model->links + model->n_links; link++) {
        ClgIndex source = clg_call_command(model, link->source);
        if (source == CLG_NONE || !clg_command_loses_its_wait(draft, source))
            continue;
        ClgIndex follower = clg_call_command(model, link->call);
        if (follower != CLG_NONE
                ? clg_queue_of_command(model, follower) != clg_queue_of_command(model, source)
                : clg_call_site(model, link->call)->kind == CLG_CALL_POLL &&
                      !clg_changes_end_wait(draft->changes, link->call))
            return true;
    }
    return false;
}

const char *clg_cover_wait_duties(ClgDraft *draft)
{
    if (follows_other_thread(draft))
        clg_draft_require(
            draft, CLG_CONDITION_ORDER,
            "the host does not rely on the wait to follow the thread that sets the user event");
    unsigned kinds = find_removed_kinds(draft);
    bool shows_failures = kinds & 1U << CLG_CALL_WAIT_EVENTS;
    bool has_failures = draft->scene->accounts->trust.n_by_state[CLG_STATE_FAILED] > 0;
    bool is_status_check = (kinds & 1U << CLG_CALL_POLL) || (shows_failures && has_failures);
    if (is_status_check)
        clg_draft_require(draft, CLG_CONDITION_FAILURES,
                          "the program does not rely on this check to notice a failed command");
    return clg_say(draft, "%s%s",
                   kinds != 0 && needs_flush(draft)
                       ? " Call clFlush in place of the wait, as a callback, a status query or "
                         "another queue needs these commands."
                       : "",
                   shows_failures && !is_status_check
                       ? " Check the events for failures after the later wait."
                       : "");
}
