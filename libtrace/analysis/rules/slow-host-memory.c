/* Large transfers go through host memory that is pageable, or whose pages do not exist yet. */
#include "libtrace/analysis/findings/rule.h"
#include "libtrace/model/describe.h"

/* In a smaller transfer, the fixed cost hides the speed of the host's memory. */
#define SMALLEST_PINNED (1 << 20)

static bool crosses_bus(const ClgScene *scene, ClgIndex command)
{
    const ClgModel *model = scene->model;
    return !clg_graph_traits(scene->graph, command)->runs_on_host &&
           !model->devices[clg_queue_of_command(model, command)->device].shares_host_memory;
}

/* Pinning costs about as much as a first touch. So outside a loop it pays only for an array so
 * large that the program must get fresh pages for it anyway. */
static bool may_gain(const ClgScene *scene, ClgIndex command)
{
    const ClgModel *model = scene->model;
    int64_t bytes = clg_command_shape(model, command)->bytes;
    if (clg_call_is_in_loop(scene->loops, model->commands[command].call))
        return bytes >= SMALLEST_PINNED;
    return bytes >= CLG_LARGEST_RECYCLED && crosses_bus(scene, command);
}

/* Where the device shares the host's memory, only the page faults count, since the copy would
 * remain. */
static void collect(const ClgScene *scene, ClgCollector *collector)
{
    const ClgModel *model = scene->model;
    clg_collector_require_times(collector);
    clg_collector_require_format_2(collector);
    uint32_t n_unknown = 0;
    for (const ClgTransfer *transfer = model->transfers;
         transfer < model->transfers + model->n_transfers; transfer++) {
        ClgIndex command = transfer->command;
        ClgIndex call = model->commands[command].call;
        bool is_untouched = transfer->host_memory == CLG_HOST_MEMORY_UNTOUCHED;
        int64_t bytes = clg_command_shape(model, command)->bytes;
        if (!may_gain(scene, command) || !clg_has_times(model, command) ||
            clg_scene_is_removed(scene, call))
            continue;
        n_unknown += transfer->host_memory == CLG_HOST_MEMORY_UNKNOWN;
        ClgTime loss = clg_length_of_command(model, command);
        if (is_untouched && !crosses_bus(scene, command))
            loss -= (ClgTime)MIN((double)loss, (double)bytes * CLG_COPY_NS_PER_BYTE);
        else if (!is_untouched && (transfer->host_memory != CLG_HOST_MEMORY_PAGEABLE ||
                                   !crosses_bus(scene, command)))
            continue;
        bool is_repeated = clg_call_is_in_loop(scene->loops, call);
        clg_collector_add(collector, call, loss,
                          is_repeated ? CLG_REMEDY_PIN_MEMORY : CLG_REMEDY_FILL_PINNED_MEMORY);
        clg_collector_expect(collector, call, call, CLG_EXPECT_SHORTER, loss);
    }
    clg_collector_miss(collector, n_unknown, model->n_transfers,
                       "the kind of host memory is not known", "transfer");
}

static bool admits(const ClgScene *scene, const ClgTally *tally)
{
    return tally->remedy == CLG_REMEDY_FILL_PINNED_MEMORY ||
           tally->count / CLG_SHORTEST_LOOP >=
               clg_place_of(scene->places, tally->example)->n_processes;
}

static void explain(ClgDraft *draft)
{
    const ClgModel *model = draft->scene->model;
    const ClgFinding *finding = draft->finding;
    double bytes = 0;
    double ns = 1;
    uint32_t n_untouched = 0;
    for (uint32_t i = 0; i < finding->count; i++) {
        ClgIndex command = clg_call_command(model, finding->instances[i]);
        bytes += (double)clg_command_shape(model, command)->bytes;
        ns += (double)clg_length_of_command(model, command);
        n_untouched +=
            clg_command_transfer(model, command)->host_memory == CLG_HOST_MEMORY_UNTOUCHED;
    }
    bool is_untouched = n_untouched > finding->count / 2;
    bool is_once = draft->total.remedy == CLG_REMEDY_FILL_PINNED_MEMORY;
    if (is_untouched)
        clg_draft_refine(draft, CLG_REMEDY_PIN_MEMORY, CLG_REMEDY_REUSE_HOST_MEMORY);
    g_autofree char *rate = clg_describe_bandwidth((int64_t)CLAMP(bytes / ns * 1e9, 1, 1e18));
    const char *pinned =
        "pinned memory: make a buffer with CL_MEM_ALLOC_HOST_PTR once, map it with "
        "clEnqueueMapBuffer, and use that in place of the array";
    bool needs_pinning = crosses_bus(draft->scene, clg_call_command(model, draft->total.example));
    clg_draft_conclude(
        draft,
        clg_say(draft, "%s %s moves %s in %s at %s, through %s.", clg_draft_function(draft),
                clg_say_where(draft), clg_say_bytes(draft, (uint64_t)MIN(bytes, 1e18)),
                clg_say_count(draft, finding->count, "transfer", "transfers"), rate,
                is_untouched ? "host memory that was never touched, so each page faults first"
                             : "pageable host memory, which the driver must copy once more"),
        !is_untouched || is_once
            ? clg_say(draft, "Use %s.", pinned)
            : clg_say(draft, "Allocate the host's array once and use it again.%s",
                      needs_pinning ? clg_say(draft, " Better still is %s.", pinned) : ""));
    if (is_once) {
        draft->finding->rank = CLG_RANK_LOW;
        clg_draft_add_evidence(
            draft, "These transfers are made once, and pinning takes time too. It pays only if the "
                   "program fills or reads the pinned memory directly, with no copy.");
    }
    if (needs_pinning)
        clg_draft_add_evidence(draft, "The cost is all the time of these transfers. From pinned "
                                      "memory they tend to run two to six times as fast.");
}

const ClgRule clg_rule_slow_host_memory = {
    .name = "slow-host-memory",
    .title = "Slow host memory",
    .family = CLG_FAMILY_OTHER,
    .is_lead = true,
    .parts = CLG_PART_BIT(TRANSFERS),
    .join = CLG_JOIN_PROCESSES,
    .loss_shape = CLG_LOSS_IN_COMMAND,
    .collect = collect,
    .admits = admits,
    .explain = explain,
};
