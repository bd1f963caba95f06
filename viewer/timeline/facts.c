/* The facts of commands, calls, gaps, findings and rows. */
#include "viewer/timeline/facts-private.h"

#include "libtrace/model/result-names.h"
#include "libtrace/summary/claim.h"
#include "viewer/timeline/select.h"

enum { MOST_BUFFERS = 12 };

static void add_sizes(ClgFacts *facts, const ClgShape *shape, ClgTime duration)
{
    clg_facts_add(facts, "Global size", clg_describe_work_size(shape->dimensions, shape->global));
    clg_facts_add(facts, "Local size", clg_describe_work_size(shape->dimensions, shape->local));
    if (shape->local_args != NULL)
        clg_facts_add(facts, "Local memory", g_strdup_printf("%s bytes", shape->local_args));
    if (shape->bytes >= 0)
        clg_facts_add(facts, "Size", clg_describe_bytes((uint64_t)shape->bytes));
    if (shape->bytes > 0)
        clg_facts_add(
            facts, "Bandwidth",
            clg_describe_bandwidth(clg_bandwidth(shape->kind, (uint64_t)shape->bytes, duration)));
}

static void add_bytes_if_any(ClgFacts *facts, const char *key, int32_t bytes)
{
    if (bytes > 0)
        clg_facts_add(facts, key, clg_describe_bytes((uint64_t)bytes));
}

static void add_code(ClgFacts *facts, const ClgModel *model, const ClgShape *shape)
{
    const char *options = clg_shape_options(model, shape);
    if (options != NULL)
        clg_facts_add(facts, "Build options", g_strdup(*options != '\0' ? options : "none"));
    add_bytes_if_any(facts, "Own local memory", shape->own_local_bytes);
    add_bytes_if_any(facts, "Private memory", shape->private_bytes);
    add_bytes_if_any(facts, "Spills", shape->spill_bytes);
}

static void add_buffers(ClgFacts *facts, const ClgModel *model, ClgIndex use_set)
{
    static const char *const kinds[CLG_N_MEMORY_KINDS] = {
        "Buffer", "Sub-buffer", "Image", "Pipe", "SVM", "Host USM", "Shared USM", "Device USM"};
    static const char *const accesses[] = {"used", "read", "written", "read and written"};
    ClgUseSet set = use_set != CLG_NONE ? model->use_sets[use_set] : (ClgUseSet){0};
    for (uint32_t i = 0; i < MIN(set.count, MOST_BUFFERS); i++) {
        const ClgUse *use = &model->uses[set.first + i];
        const ClgMemory *memory = &model->memories[use->memory];
        g_autofree char *key = g_strdup_printf("%s %u", kinds[memory->kind], use->memory + 1);
        g_autofree char *size = clg_describe_bytes(memory->size);
        g_autofree char *flags = clg_describe_memory_flags(memory->flags);
        clg_facts_add(facts, key,
                      g_strdup_printf("%s, %s; may be %s", size, flags, accesses[use->access & 3]));
    }
    if (set.count > MOST_BUFFERS)
        clg_facts_add(facts, "More buffers", clg_describe_count(set.count - MOST_BUFFERS));
}

static ClgFacts *facts_of_command(const ClgLanes *lanes, const ClgItem *item)
{
    const ClgTrace *trace = lanes->trace;
    const ClgCommand *command = &trace->model->commands[item->index];
    const ClgShape *shape = &trace->model->shapes[command->shape];
    ClgFacts *facts = clg_facts_new(clg_trace_command_name(trace, item->index)->label);
    facts->stack = clg_call_site(trace->model, command->call)->stack;
    bool is_estimated = clg_command_is_estimated(command);
    clg_facts_add_marked(facts, "Ran for", is_estimated, clg_span_length(item->span));
    if (is_estimated) {
        clg_facts_add(facts, "Estimated", g_strdup("it was not timed"));
    } else if (lanes->replay == NULL) {
        clg_facts_add_duration(facts, "Queued for", command->queued_ns, command->submit_ns);
        clg_facts_add_duration(facts, "Submitted for", command->submit_ns, command->start_ns);
    }
    add_sizes(facts, shape, is_estimated ? 0 : clg_span_length(item->span));
    clg_facts_add(facts, "Enqueued by", clg_trace_describe_call(trace, command->call));
    facts->n_brief = facts->list->len;
    if (lanes->replay == NULL)
        clg_facts_add(facts, "Waited for by",
                      clg_trace_describe_call(
                          trace, clg_analysis_covering_wait(trace->analysis, item->index)));
    clg_facts_add(facts, "Started at",
                  clg_mark_figure(is_estimated, clg_describe_moment(item->span.begin_ns)));
    clg_facts_add(
        facts, "Command",
        g_strdup_printf("id %u on queue %u, %s", command->call + 1, shape->queue + 1, shape->type));
    if (clg_bit_is_set(trace->analysis->critical_path.command_bits, item->index))
        clg_facts_add(facts, "Critical path", g_strdup("on it"));
    add_code(facts, trace->model, shape);
    add_buffers(facts, trace->model, command->use_set);
    return facts;
}

static char *describe_enqueued(const ClgTrace *trace, ClgIndex index)
{
    static const char *const states[CLG_N_STATES] = {
        [CLG_STATE_COMPLETE] = "",
        [CLG_STATE_UNTIMED] = ", which has no times",
        [CLG_STATE_BAD_TIMES] = ", whose times were impossible",
        [CLG_STATE_UNFINISHED] = ", which never finished",
        [CLG_STATE_NOT_SAMPLED] = ", whose times are estimated",
    };
    const ClgCommand *command = &trace->model->commands[index];
    const char *name = clg_trace_command_name(trace, index)->label;
    if (command->state == CLG_STATE_FAILED)
        return g_strdup_printf("%s, which failed with %s", name, clg_result_name(command->error));
    return g_strconcat(name, states[command->state], NULL);
}

static ClgFacts *facts_of_call(const ClgLanes *lanes, const ClgItem *item)
{
    const ClgTrace *trace = lanes->trace;
    const ClgCall *call = &trace->model->calls[item->index];
    const ClgSite *site = &trace->model->sites[call->site];
    ClgIndex command = clg_call_command(trace->model, item->index);
    ClgFacts *facts = clg_facts_new(trace->function_of_site[call->site]);
    facts->stack = site->stack;
    clg_facts_add_duration(facts,
                           call->end_ns == CLG_NO_TIME ? "Had not returned after"
                           : site->blocking            ? "Blocked for"
                                                       : "Took",
                           item->span.begin_ns, item->span.end_ns);
    if (clg_site_has_split(trace->analysis, site) && lanes->replay == NULL &&
        call->end_ns != CLG_NO_TIME) {
        uint32_t n_estimated =
            trace->summary->estimates.by_process[trace->model->threads[site->thread].process];
        ClgBlockedSplit split = clg_analysis_blocked_split(trace->analysis, item->index);
        clg_facts_add_marked(facts, "On earlier work", n_estimated, split.earlier_work_ns);
        if (split.own_transfer_ns > 0)
            clg_facts_add_marked(facts, "On its transfer", n_estimated, split.own_transfer_ns);
        clg_facts_add_marked(facts, "On waking up", n_estimated, split.wake_up_ns);
    }
    if (site->follows_unrecorded)
        clg_facts_add(facts, "Waits for", g_strdup("something that was not recorded"));
    if (site->kind == CLG_CALL_POLL)
        clg_facts_add(facts, "Status queries", clg_describe_count(call->object));
    if (command != CLG_NONE)
        clg_facts_add(facts, "Enqueued", describe_enqueued(trace, command));
    if (site->result != 0 && site->result != CLG_NO_VALUE)
        clg_facts_add(facts, "Failed with", g_strdup(clg_result_name(site->result)));
    clg_facts_add(facts, "Called from", clg_trace_describe_site(trace, call->site));
    facts->n_brief = facts->list->len;
    clg_facts_add(facts, "Began at", clg_describe_moment(item->span.begin_ns));
    clg_facts_add(facts, "Call", g_strdup_printf("id %u", item->index + 1));
    if (clg_bit_is_set(trace->analysis->critical_path.call_bits, item->index))
        clg_facts_add(facts, "Critical path", g_strdup("on it"));
    if (command != CLG_NONE) {
        add_sizes(facts, clg_command_shape(trace->model, command), 0);
        add_buffers(facts, trace->model, trace->model->commands[command].use_set);
    }
    return facts;
}

static ClgFacts *facts_of_gap(const ClgLanes *lanes, const ClgItem *item)
{
    const ClgGap *gap = clg_item_gap(lanes, item);
    ClgFacts *facts = clg_facts_new("Gap");
    clg_facts_add_marked(facts, "Idle for",
                         clg_lanes_count_estimated(lanes, clg_lanes_row(lanes, item->row)),
                         gap->end_ns - gap->begin_ns);
    clg_facts_add(facts, "Why", g_strdup(clg_gap_words(gap)));
    clg_facts_add(facts, "Call behind it", clg_trace_describe_call(lanes->trace, gap->call));
    if (gap->call != CLG_NONE)
        facts->stack = clg_call_site(lanes->trace->model, gap->call)->stack;
    const ClgQueueLosses *own = &lanes->losses->of_queue[clg_lanes_row(lanes, item->row)->subject];
    for (uint32_t i = 0; i < own->n_losses; i++) {
        const ClgQueueLoss *loss = &own->losses[i];
        const ClgFinding *finding = loss->track->source.finding;
        ClgSums lost = clg_track_sum(loss->track, clg_span_intersect(item->span, loss->span), 0);
        g_autofree char *place = clg_trace_describe_finding_place(lanes->trace, finding);
        if (clg_sums_total(&lost) > 0)
            clg_facts_add(facts, finding->is_lead ? "Lead" : "Finding",
                          g_strdup_printf("%s at %s", clg_rule_title(finding->rule), place));
    }
    facts->n_brief = facts->list->len;
    clg_facts_add(facts, "Began at", clg_describe_moment(gap->begin_ns));
    return facts;
}

/* The sidebar has its figure and its advice. This is what they rest on. */
ClgFacts *clg_facts_of_finding(const ClgTrace *trace, ClgIndex index, ClgSpan lost)
{
    const ClgFinding *finding = &trace->part->analysis->findings[index];
    g_autofree char *title = clg_describe_printable(clg_phrase_title(trace->part->model, finding));
    ClgFacts *facts = clg_facts_new(title);
    if (finding->site != CLG_NONE)
        facts->stack = finding->stack;
    facts->frame = finding->frame;
    facts->kernel_line = finding->kernel_line;
    if (clg_span_length(lost) > 0)
        clg_facts_add_duration(facts, "Lost here", lost.begin_ns, lost.end_ns);
    clg_facts_add(facts, "Rule", g_strdup(finding->rule));
    facts->n_brief = facts->list->len;
    clg_facts_add(facts, "", g_strdup(finding->message));
    for (char **sentence = finding->evidence; *sentence != NULL; sentence++)
        clg_facts_add(facts, "", g_strdup(*sentence));
    return facts;
}

static ClgFacts *facts_of_row(const ClgLanes *lanes, ClgIndex index)
{
    const ClgModel *model = lanes->trace->model;
    while (clg_lanes_row(lanes, index)->level > 0)
        index--;
    const ClgRow *row = clg_lanes_row(lanes, index);
    if (row->kind == CLG_ROW_FINDING)
        return clg_facts_of_finding(lanes->trace, row->subject, (ClgSpan){0});
    ClgFacts *facts = clg_facts_new(row->title);
    const ClgAnalysis *analysis = lanes->trace->analysis;
    if (row->kind == CLG_ROW_PROCESS) {
        clg_facts_add(facts, "Command line", g_strdup(model->processes[row->subject].command_line));
        clg_facts_add(facts, "Host", g_strdup(model->processes[row->subject].host));
    } else if (row->kind == CLG_ROW_DEVICE) {
        clg_facts_add(facts, "Platform", g_strdup(model->devices[row->subject].platform));
        clg_facts_add_duration(facts, "Clock error", 0,
                               model->devices[row->subject].clock_error_ns);
        for (ClgIndex i = 0; i < model->n_offered_devices; i++) {
            const ClgOfferedDevice *other = &model->offered_devices[i];
            if (other->process == model->devices[row->subject].process &&
                clg_offered_device_is_unused(model, other))
                clg_facts_add(facts, "Also offered", g_strdup(other->name));
        }
    } else if (row->kind == CLG_ROW_QUEUE && lanes->replay == NULL) {
        const ClgActivity *activity = &analysis->queues[row->subject];
        clg_facts_add(
            facts, "Order",
            g_strdup(model->queues[row->subject].out_of_order ? "out of order" : "in order"));
        clg_facts_add(facts, "Commands", clg_describe_count(activity->n_commands));
        uint32_t n_estimated = clg_lanes_count_estimated(lanes, row);
        if (n_estimated > 0)
            clg_facts_add(facts, "Estimated", clg_describe_count(n_estimated));
        clg_facts_add_marked(facts, "Busy", n_estimated, activity->busy_ns);
        for (ClgCause cause = 0; cause < CLG_N_CAUSES; cause++) {
            g_autofree char *idle =
                clg_mark_figure(n_estimated, clg_describe_duration(activity->idle_ns[cause]));
            if (activity->idle_ns[cause] > 0)
                clg_facts_add(facts, "Idle",
                              g_strdup_printf("%s: %s", idle, clg_cause_words(cause)));
        }
    } else if (row->kind == CLG_ROW_CALLS || row->kind == CLG_ROW_CPU) {
        clg_facts_add_duration(facts, "CPU time", 0, analysis->threads[row->subject].cpu_ns);
        clg_facts_add_marked(facts, "While a device ran",
                             lanes->trace->summary->estimates.by_process[row->process],
                             analysis->threads[row->subject].beside_device_ns);
    }
    clg_facts_add(facts, "Note", g_strdup(row->remark));
    facts->n_brief = facts->list->len;
    return facts;
}

ClgFacts *clg_facts_of_item(const ClgLanes *lanes, const ClgItem *item)
{
    switch (item->kind) {
    case CLG_ITEM_COMMAND:
        return facts_of_command(lanes, item);
    case CLG_ITEM_CALL:
        return facts_of_call(lanes, item);
    case CLG_ITEM_GAP:
        return facts_of_gap(lanes, item);
    case CLG_ITEM_LOSS:
        return clg_facts_of_finding(lanes->trace, item->index, item->span);
    case CLG_ITEM_NONE:
    case CLG_ITEM_ROW:
        return facts_of_row(lanes, item->row);
    default:
        return clg_facts_of_host_item(lanes, item);
    }
}
