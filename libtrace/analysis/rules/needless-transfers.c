#include "libtrace/analysis/rules/needless-transfers.h"

const ClgRepeat *clg_repeat_of(const ClgScene *scene, ClgIndex command)
{
    const ClgTransfer *transfer = clg_command_transfer(scene->model, command);
    if (transfer == NULL || scene->repeats == NULL)
        return NULL;
    const ClgRepeat *repeat = &scene->repeats[transfer - scene->model->transfers];
    return repeat->kind != CLG_REPEAT_NONE ? repeat : NULL;
}

/* The reads and writes that did not fail, and of which the trace has no ClgTransfer. */
static uint32_t count_undescribed(const ClgModel *model)
{
    bool has_any = false;
    for (ClgIndex i = 0; i < model->n_shapes; i++)
        has_any |=
            model->shapes[i].kind == CLG_COMMAND_READ || model->shapes[i].kind == CLG_COMMAND_WRITE;
    uint32_t count = 0;
    for (ClgIndex command = 0, next = 0; has_any && command < model->n_commands; command++) {
        if (next < model->n_transfers && model->transfers[next].command == command) {
            next++;
            continue;
        }
        ClgCommandKind kind = clg_command_shape(model, command)->kind;
        count += (kind == CLG_COMMAND_READ || kind == CLG_COMMAND_WRITE) &&
                 model->commands[command].state != CLG_STATE_FAILED;
    }
    return count;
}

void clg_repeats_note_unseen(const ClgScene *scene, ClgCollector *collector, ClgRepeatDoubts doubt)
{
    const ClgModel *model = scene->model;
    uint32_t n_unseen = count_undescribed(model);
    uint32_t n_all = n_unseen + model->n_transfers;
    for (ClgIndex i = 0; scene->repeats != NULL && i < model->n_transfers; i++)
        n_unseen += (scene->repeats[i].doubts & doubt) != 0;
    if (n_all > 1)
        clg_collector_miss(collector, n_unseen, n_all, "the contents were not compared",
                           "transfer");
}

ClgTime clg_time_of_transfer(const ClgScene *scene, ClgIndex command)
{
    const ClgModel *model = scene->model;
    const ClgLatency *latency = clg_graph_latency(scene->graph, command);
    ClgTime overhead = clg_call_site(model, model->commands[command].call)->blocking
                           ? clg_latency_round_trip(latency)
                           : latency->enqueue_ns + latency->handoff_ns;
    return overhead + (clg_has_times(model, command) ? clg_length_of_command(model, command) : 0);
}

void clg_repeats_explain_proof(ClgDraft *draft)
{
    const ClgFinding *finding = draft->finding;
    uint32_t n_repeats = 0;
    uint32_t n_proven = 0;
    for (uint32_t i = 0; i < finding->n_commands; i++) {
        ClgIndex command = finding->commands[i];
        const ClgRepeat *repeat = clg_repeat_of(draft->scene, command);
        if (repeat != NULL &&
            clg_changes_for(draft->changes, draft->scene->model->commands[command].call) != 0) {
            n_repeats++;
            n_proven += repeat->is_proven;
        }
    }
    if (n_proven == n_repeats) {
        clg_draft_add_evidence(draft, "All %s are known to be equal in every byte.",
                               clg_say_count(draft, n_repeats, "transfer", "transfers"));
        return;
    }
    const char *others = clg_say_count(draft, n_repeats - n_proven, "transfer", "transfers");
    clg_draft_add_evidence(draft, "%s compared in every byte, and %s in a sample of bytes.",
                           clg_say_count(draft, n_proven, "transfer was", "transfers were"),
                           others);
    clg_draft_require(
        draft, CLG_CONDITION_CONTENTS,
        clg_say(draft, "the bytes are also equal in the %s not compared whole", others));
}

void clg_repeats_widen(G_GNUC_UNUSED const ClgDraft *draft, ClgInterval *interval)
{
    clg_interval_widen_by(interval, CLG_DOUBT_OF_SHARING, 0);
}
