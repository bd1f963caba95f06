/* A loop waits for the device again and again, and the device idles after each wait. */
#include "libtrace/analysis/rules/safety.h"
#include "libtrace/analysis/rules/waits.h"

/* Where a line's waits only now and then bring data, those stay and the others can go. */
static void visit(const ClgScene *scene, ClgCollector *collector, const ClgRepeatedWait *wait)
{
    if (clg_call_site(scene->model, wait->call)->kind == CLG_CALL_ENQUEUE)
        return;
    const ClgPlace *place = clg_place_of(scene->places, wait->call);
    if (place->transfer != CLG_NONE && !clg_scene_is_removed(scene, place->transfer))
        return;
    bool mostly_data = place->n_bringing_data > place->n_calls / 2;
    if (mostly_data || !(scene->graph->call_flags[wait->call] & CLG_BRINGS_DATA))
        clg_waits_add(collector, wait,
                      mostly_data ? CLG_REMEDY_WAIT_LESS_OFTEN : CLG_REMEDY_DROP_WAIT);
}

static void collect(const ClgScene *scene, ClgCollector *collector)
{
    clg_waits_visit_repeated(scene, collector, visit);
}

static bool uses_several_queues(const ClgDraft *draft)
{
    const ClgModel *model = draft->scene->model;
    const ClgFinding *finding = draft->finding;
    for (uint32_t i = 1; i < finding->n_commands; i++) {
        ClgIndex command = finding->commands[i];
        ClgIndex before = finding->commands[i - 1];
        bool same_thread = clg_thread_of_call(model, model->commands[command].call) ==
                           clg_thread_of_call(model, model->commands[before].call);
        if (same_thread &&
            clg_queue_of_command(model, command) != clg_queue_of_command(model, before))
            return true;
    }
    return false;
}

static const char *say_fix(ClgDraft *draft)
{
    const char *safety = clg_safety_of_waits(draft);
    uint32_t n_staying = clg_waits_count_staying(draft);
    if (n_staying > 0)
        return clg_say(draft,
                       "Wait only when the host needs data. %s data to the host and must stay; the "
                       "other %s none.%s",
                       clg_say_count(draft, n_staying, "of the waits there brings",
                                     "of the waits there bring"),
                       clg_say_count(draft, draft->total.count, "brings", "bring"), safety);
    if (draft->total.remedy == CLG_REMEDY_WAIT_LESS_OFTEN)
        return clg_say(draft, "Wait less often, or for an earlier iteration's event.%s", safety);
    return clg_say(draft, "Remove the wait; one clFinish%s after the loop will do.%s",
                   uses_several_queues(draft) ? " for each queue" : "", safety);
}

static void explain(ClgDraft *draft)
{
    clg_draft_conclude(draft,
                       clg_say(draft,
                               "%s waits %s %s in a loop, and the device idles after each wait.",
                               clg_draft_function(draft), clg_say_where(draft),
                               clg_say_times(draft, draft->total.count)),
                       say_fix(draft));
    clg_waits_explain_latency(draft);
}

const ClgRule clg_rule_wait_in_loop = {
    .name = "wait-in-loop",
    .title = "Waiting in a loop",
    .family = CLG_FAMILY_WAITING,
    .parts = CLG_PART_BIT(LATENCY) | CLG_PART_BIT(HOST_WORK),
    .join = CLG_JOIN_LOOPS,
    .loss_shape = CLG_LOSS_IN_WAKING,
    .instance_noun = "wait",
    .collect = collect,
    .widen = clg_waits_widen,
    .explain = explain,
};
