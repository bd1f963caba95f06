/* A wait list orders commands that share no memory. */
#include "libtrace/analysis/rules/overlap.h"
#include "libtrace/analysis/rules/safety.h"

static void collect(const ClgScene *scene, ClgCollector *collector)
{
    clg_collector_require_times(collector);
    if (scene->graph->n_gates[CLG_EDGE_EVENT] > 0)
        clg_overlap_collect_ordered(scene, collector, true);
}

/* Names the event that held up the site's first such command. */
static void name_events(ClgDraft *draft)
{
    const ClgModel *model = draft->scene->model;
    CLG_FOR_REMEDIES (remedy, draft->finding) {
        for (uint32_t i = 0; remedy->kind == CLG_REMEDY_DROP_EVENT &&
                             remedy->other_site == CLG_NONE && i < remedy->n_calls;
             i++) {
            ClgEdge gate = draft->scene->graph->gates[clg_call_command(model, remedy->calls[i])];
            if (gate.kind == CLG_EDGE_EVENT)
                remedy->other_site = model->calls[model->commands[gate.source].call].site;
        }
    }
}

static void explain(ClgDraft *draft)
{
    const ClgModel *model = draft->scene->model;
    ClgIndex command = clg_call_command(model, draft->total.example);
    bool by_event = false;
    ClgIndex ahead = clg_overlap_find_ahead(draft->scene, command, &by_event);
    clg_draft_conclude(
        draft,
        clg_say(draft,
                "Events made %s, enqueued %s, wait for others that use different memory: %s "
                "waited for %s from %s.",
                clg_say_count(draft, draft->total.count, "command", "commands"),
                clg_say_where(draft), clg_overlap_say_launch(draft, command, ahead),
                clg_overlap_say_launch(draft, ahead, command),
                clg_say_line(draft, model->commands[ahead].call)),
        "Take that event out of the wait list, and wait for both commands where the host needs "
        "them.");
    name_events(draft);
    clg_safety_of_cutting_events(draft);
    clg_overlap_explain(draft, ahead, command);
}

const ClgRule clg_rule_serialized_by_dependency = {
    .name = "serialized-by-dependency",
    .title = "A needless dependency",
    .family = CLG_FAMILY_SERIALIZATION,
    .parts = CLG_OVERLAP_PARTS,
    .join = CLG_JOIN_PROCESSES,
    .loss_shape = CLG_LOSS_UNTIL_START,
    .collect = collect,
    .widen = clg_overlap_widen_ordered,
    .explain = explain,
};
