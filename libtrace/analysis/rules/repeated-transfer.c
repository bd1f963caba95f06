/* The same bytes are written again to a range that nothing changed, or read again unchanged. */
#include "libtrace/analysis/rules/needless-transfers.h"
#include "libtrace/analysis/rules/safety.h"

static void collect(const ClgScene *scene, ClgCollector *collector, ClgRepeatKind kind)
{
    const ClgModel *model = scene->model;
    clg_repeats_note_unseen(scene, collector, CLG_MAY_REPEAT);
    for (ClgIndex i = 0; scene->repeats != NULL && i < model->n_transfers; i++) {
        ClgIndex command = model->transfers[i].command;
        ClgIndex call = model->commands[command].call;
        if (scene->repeats[i].kind != kind || clg_scene_is_removed(scene, call))
            continue;
        ClgTime loss_ns = clg_time_of_transfer(scene, command);
        if (scene->repeats[i].suspect == CLG_NONE)
            clg_collector_add(collector, call, loss_ns, CLG_REMEDY_SKIP_TRANSFER);
        else
            clg_collector_add_conditional(collector, call, loss_ns, CLG_REMEDY_SKIP_TRANSFER);
    }
}

static void collect_writes(const ClgScene *scene, ClgCollector *collector)
{
    collect(scene, collector, CLG_REPEAT_WRITE);
}

static void collect_reads(const ClgScene *scene, ClgCollector *collector)
{
    collect(scene, collector, CLG_REPEAT_READ);
}

static ClgIndex memory_of(const ClgModel *model, ClgIndex command)
{
    uint32_t n_uses = 0;
    return clg_uses_of_command(model, command, &n_uses)->memory;
}

/* Returns a clause for the message. */
static const char *require_no_writer(ClgDraft *draft)
{
    const ClgModel *model = draft->scene->model;
    ClgIndex suspect = CLG_NONE;
    bool has_others = false;
    for (uint32_t i = 0; i < draft->finding->count; i++) {
        ClgIndex command = clg_call_command(model, draft->finding->instances[i]);
        ClgIndex other = clg_repeat_of(draft->scene, command)->suspect;
        has_others |=
            other != CLG_NONE && suspect != CLG_NONE &&
            clg_command_shape(model, other)->name != clg_command_shape(model, suspect)->name;
        suspect = MIN(suspect, other);
    }
    if (suspect == CLG_NONE)
        return "no command changes it in between";
    clg_draft_require(draft, CLG_CONDITION_CONTENTS, "the kernels only read that buffer");
    clg_draft_add_evidence(
        draft,
        "The buffer is open to writes by %s%s. Make it CL_MEM_READ_ONLY, and the "
        "trace will show that none happens.",
        clg_say_command(draft, suspect), has_others ? " and others" : "");
    return "nothing shows a change in between";
}

static bool goes_to_new_buffers(const ClgDraft *draft)
{
    const ClgModel *model = draft->scene->model;
    for (uint32_t i = 0; i < draft->finding->count; i++) {
        ClgIndex command = clg_call_command(model, draft->finding->instances[i]);
        if (memory_of(model, command) !=
            memory_of(model, clg_repeat_of(draft->scene, command)->earlier))
            return true;
    }
    return false;
}

static const char *say_bytes(ClgDraft *draft)
{
    const ClgModel *model = draft->scene->model;
    ClgIndex command = clg_call_command(model, draft->total.example);
    return clg_say_bytes(draft, (uint64_t)clg_command_shape(model, command)->bytes);
}

static void explain_first(ClgDraft *draft)
{
    const ClgModel *model = draft->scene->model;
    const ClgRepeat *first =
        clg_repeat_of(draft->scene, clg_call_command(model, draft->finding->instances[0]));
    clg_draft_add_evidence(draft, "The first transfer of these bytes, which has to stay, is %s.",
                           clg_say_call(draft, model->commands[first->earlier].call));
}

static void explain_writes(ClgDraft *draft)
{
    const char *between = require_no_writer(draft);
    clg_repeats_explain_proof(draft);
    bool is_new = goes_to_new_buffers(draft);
    if (is_new)
        clg_draft_require(draft, CLG_CONDITION_CONTENTS,
                          "one buffer can serve in place of the new ones");
    clg_draft_conclude(
        draft,
        clg_say(draft, "The same %s are written again to %s %s, %s, and %s.", say_bytes(draft),
                is_new ? "a new buffer" : "a buffer", clg_say_where(draft),
                clg_say_times(draft, draft->total.count), between),
        clg_say(draft, "%s it once, before the loop, and again only when the data has changed.%s",
                is_new ? "Keep one buffer. Write" : "Write", clg_safety_of_waits(draft)));
    explain_first(draft);
}

static void explain_reads(ClgDraft *draft)
{
    const char *between = require_no_writer(draft);
    clg_repeats_explain_proof(draft);
    clg_draft_require(draft, CLG_CONDITION_HOST_MEMORY, "the host still has its copy unchanged");
    clg_draft_conclude(
        draft,
        clg_say(draft, "The host has had the %s that it reads %s, %s, and %s.", say_bytes(draft),
                clg_say_where(draft), clg_say_times(draft, draft->total.count), between),
        clg_say(draft,
                "Keep the host's copy, and read only after a command has changed the "
                "buffer.%s",
                clg_safety_of_waits(draft)));
    explain_first(draft);
}

#define RULE(what)                                                                                 \
    {                                                                                              \
        .name = "repeated-transfer", .title = "The same data moves again",                         \
        .family = CLG_FAMILY_NEEDLESS, .parts = CLG_PART_BIT(TRANSFERS) | CLG_PART_BIT(LATENCY),   \
        .join = CLG_JOIN_LOOPS, .loss_shape = CLG_LOSS_IN_COMMAND, .collect = collect_##what,      \
        .widen = clg_repeats_widen, .explain = explain_##what,                                     \
    }

const ClgRule clg_rule_repeated_write = RULE(writes);
const ClgRule clg_rule_repeated_read = RULE(reads);
