/* A loop waits for the device again and again, and the device idles after each wait. */
#include "libtrace/analysis/rules/waits.h"

/* Where a line's waits only now and then bring data, those stay and the others can go. */
static void visit(const ClgScene *scene, ClgCollector *collector, const ClgRepeatedWait *wait,
                  G_GNUC_UNUSED const void *data)
{
    if (clg_call_site(scene->model, wait->call)->kind == CLG_CALL_ENQUEUE)
        return;
    const ClgPlace *place = clg_place_of(scene->places, wait->call);
    if (place->transfer != CLG_NONE)
        return;
    bool mostly_data = place->n_bringing_data > place->n_calls / 2;
    if (mostly_data || !(scene->graph->call_flags[wait->call] & CLG_BRINGS_DATA))
        clg_waits_add(collector, wait, mostly_data);
}

static void collect(const ClgScene *scene, ClgCollector *collector)
{
    clg_waits_visit_repeated(scene, collector, visit, NULL);
}

static bool needs_events(const ClgDraft *draft)
{
    const ClgModel *model = draft->scene->model;
    const ClgFinding *finding = draft->finding;
    for (uint32_t i = 1; i < finding->n_commands; i++) {
        ClgIndex command = finding->commands[i];
        ClgIndex before = finding->commands[i - 1];
        const ClgQueue *queue = clg_queue_of_command(model, command);
        bool same_thread = clg_thread_of_call(model, model->commands[command].call) ==
                           clg_thread_of_call(model, model->commands[before].call);
        if (queue->out_of_order || (same_thread && queue != clg_queue_of_command(model, before)))
            return true;
    }
    return false;
}

static void explain(ClgDraft *draft)
{
    const char *fix = draft->total.needs_care
                          ? "Wait less often, or for an earlier iteration's event."
                          : "Remove the wait; one clFinish after the loop will do.";
    if (clg_waits_count_staying(draft) > 0)
        fix = "Wait only when the host needs data.";
    else if (!draft->total.needs_care && needs_events(draft))
        fix = "Remove the wait, order the commands with events, and wait once after the loop.";
    clg_draft_conclude(
        draft,
        clg_say(draft, "%s waits %s %s in a loop, and the device idles about %s after each wait.",
                clg_draft_function(draft), clg_say_where(draft),
                clg_say_times(draft, draft->total.count), clg_say_mean_loss(draft)),
        clg_say(draft, "%s %s", fix, clg_waits_say_safety(draft)));
    clg_waits_explain_latency(draft);
    const ClgFinding *finding = draft->finding;
    if (finding->n_commands > 0 &&
        clg_queue_of_command(draft->scene->model, finding->commands[0])->profiled_by_program)
        clg_draft_add_evidence(draft, "The program profiles this queue. If it waits in order to "
                                      "read timings, keep the events and read them afterwards.");
}

const ClgRule clg_rule_wait_in_loop = {
    .name = "wait-in-loop",
    .family = CLG_FAMILY_WAITING,
    .join = CLG_JOIN_LOOPS,
    .instance_actions = CLG_DO_NOT_WAIT,
    .loss_shape = CLG_LOSS_AFTER_CALL,
    .collect = collect,
    .widen = clg_waits_widen,
    .explain = explain,
};
