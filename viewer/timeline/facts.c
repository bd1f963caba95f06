#include "viewer/timeline/facts.h"

#include "libtrace/model/describe.h"
#include "libtrace/model/result-names.h"
#include "libtrace/summary/claim.h"
#include "viewer/timeline/select.h"

#include <inttypes.h>
#include <math.h>

enum { MOST_BUFFERS = 12, MOST_RANGE_NAMES = 8, MOST_RANGE_ROWS = 24 };

static void clear_fact(void *fact)
{
    g_free(((ClgFact *)fact)->key);
    g_free(((ClgFact *)fact)->value);
}

static ClgFacts *new_facts(const char *title)
{
    ClgFacts *facts = g_new(ClgFacts, 1);
    *facts = (ClgFacts){g_strdup(title), g_array_new(FALSE, FALSE, sizeof(ClgFact)), 0, CLG_NONE};
    g_array_set_clear_func(facts->list, clear_fact);
    return facts;
}

void clg_facts_free(ClgFacts *facts)
{
    g_free(facts->title);
    g_array_unref(facts->list);
    g_free(facts);
}

/* Takes the value; NULL adds nothing. */
static void add(ClgFacts *facts, const char *key, char *value)
{
    g_autofree char *taken = value;
    if (value != NULL)
        g_array_append_val(facts->list, ((ClgFact){g_strdup(key), clg_describe_printable(value)}));
}

static void add_duration(ClgFacts *facts, const char *key, ClgTime begin, ClgTime end)
{
    if (begin != CLG_NO_TIME && end != CLG_NO_TIME)
        add(facts, key, clg_describe_duration(end - begin));
}

/* Takes the figure, and marks it if it rests on estimates. */
static char *mark(uint32_t n_estimated, char *figure)
{
    g_autofree char *taken = figure;
    return figure != NULL ? g_strconcat(n_estimated > 0 ? "~" : "", figure, NULL) : NULL;
}

static void add_marked(ClgFacts *facts, const char *key, uint32_t n_estimated, ClgTime ns)
{
    if (ns != CLG_NO_TIME)
        add(facts, key, mark(ns != 0 ? n_estimated : 0, clg_describe_duration(ns)));
}

static char *describe_moment(ClgTime time)
{
    const ClgTime second = 1000000000;
    return g_strdup_printf("%s%" PRId64 ".%03d %03d %03d s", time < 0 ? "-" : "",
                           ABS(time) / second, (int)(ABS(time) / 1000000 % 1000),
                           (int)(ABS(time) / 1000 % 1000), (int)(ABS(time) % 1000));
}

static char *describe_call(const ClgTrace *trace, ClgIndex call)
{
    if (call == CLG_NONE)
        return NULL;
    g_autofree char *place = clg_trace_describe_site(trace, trace->model->calls[call].site);
    return g_strdup_printf("%s at %s", clg_call_site(trace->model, call)->function, place);
}

static void add_sizes(ClgFacts *facts, const ClgShape *shape, ClgTime duration)
{
    add(facts, "Global size", clg_describe_work_size(shape->dimensions, shape->global));
    add(facts, "Local size", clg_describe_work_size(shape->dimensions, shape->local));
    if (shape->local_args != NULL)
        add(facts, "Local memory", g_strdup_printf("%s bytes", shape->local_args));
    if (shape->bytes >= 0)
        add(facts, "Size", clg_describe_bytes((uint64_t)shape->bytes));
    if (shape->bytes > 0)
        add(facts, "Bandwidth",
            clg_describe_bandwidth(clg_bandwidth(shape->kind, (uint64_t)shape->bytes, duration)));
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
        add(facts, key,
            g_strdup_printf("%s, %s; may be %s", size, flags, accesses[use->access & 3]));
    }
    if (set.count > MOST_BUFFERS)
        add(facts, "More buffers", clg_describe_count(set.count - MOST_BUFFERS));
}

static ClgFacts *facts_of_command(const ClgLanes *lanes, const ClgItem *item)
{
    const ClgTrace *trace = lanes->trace;
    const ClgCommand *command = &trace->model->commands[item->index];
    const ClgShape *shape = &trace->model->shapes[command->shape];
    ClgFacts *facts = new_facts(clg_trace_command_name(trace, item->index)->label);
    facts->stack = clg_call_site(trace->model, command->call)->stack;
    bool is_estimated = clg_command_is_estimated(command);
    add_marked(facts, "Ran for", is_estimated, clg_span_length(item->span));
    if (is_estimated) {
        add(facts, "Estimated", g_strdup("--sampled did not time this command"));
    } else if (lanes->replay == NULL) {
        add_duration(facts, "Queued for", command->queued_ns, command->submit_ns);
        add_duration(facts, "Submitted for", command->submit_ns, command->start_ns);
    }
    add_sizes(facts, shape, is_estimated ? 0 : clg_span_length(item->span));
    add(facts, "Enqueued by", describe_call(trace, command->call));
    facts->n_brief = facts->list->len;
    if (lanes->replay == NULL)
        add(facts, "Waited for by",
            describe_call(trace, clg_analysis_covering_wait(trace->analysis, item->index)));
    add(facts, "Started at", mark(is_estimated, describe_moment(item->span.begin_ns)));
    add(facts, "Command",
        g_strdup_printf("id %u on queue %u, %s", command->call + 1, shape->queue + 1, shape->type));
    if (clg_bit_is_set(trace->analysis->critical_path.command_bits, item->index))
        add(facts, "Critical path", g_strdup("on it"));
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
    ClgFacts *facts = new_facts(trace->function_of_site[call->site]);
    facts->stack = site->stack;
    add_duration(facts,
                 call->end_ns == CLG_NO_TIME ? "Never returned after"
                 : site->blocking            ? "Blocked for"
                                             : "Took",
                 item->span.begin_ns, item->span.end_ns);
    if (clg_site_has_split(trace->analysis, site) && lanes->replay == NULL &&
        call->end_ns != CLG_NO_TIME) {
        uint32_t n_estimated =
            trace->summary->estimates.by_process[trace->model->threads[site->thread].process];
        ClgBlockedSplit split = clg_analysis_blocked_split(trace->analysis, item->index);
        add_marked(facts, "On earlier work", n_estimated, split.earlier_work_ns);
        if (split.own_transfer_ns > 0)
            add_marked(facts, "On its transfer", n_estimated, split.own_transfer_ns);
        add_marked(facts, "On waking up", n_estimated, split.wake_up_ns);
    }
    if (site->kind == CLG_CALL_POLL)
        add(facts, "Status queries", clg_describe_count(call->object));
    if (command != CLG_NONE)
        add(facts, "Enqueued", describe_enqueued(trace, command));
    if (site->result != 0 && site->result != CLG_NO_VALUE)
        add(facts, "Failed with", g_strdup(clg_result_name(site->result)));
    add(facts, "Called from", clg_trace_describe_site(trace, call->site));
    facts->n_brief = facts->list->len;
    add(facts, "Began at", describe_moment(item->span.begin_ns));
    add(facts, "Call", g_strdup_printf("id %u", item->index + 1));
    if (clg_bit_is_set(trace->analysis->critical_path.call_bits, item->index))
        add(facts, "Critical path", g_strdup("on it"));
    if (command != CLG_NONE) {
        add_sizes(facts, clg_command_shape(trace->model, command), 0);
        add_buffers(facts, trace->model, trace->model->commands[command].use_set);
    }
    return facts;
}

static ClgFacts *facts_of_gap(const ClgLanes *lanes, const ClgItem *item)
{
    const ClgGap *gap = clg_item_gap(lanes, item);
    ClgFacts *facts = new_facts("Gap");
    add_marked(facts, "Idle for", clg_lanes_count_estimated(lanes, clg_lanes_row(lanes, item->row)),
               gap->end_ns - gap->begin_ns);
    add(facts, "Why", g_strdup(clg_gap_words(gap)));
    add(facts, "Call behind it", describe_call(lanes->trace, gap->call));
    if (gap->call != CLG_NONE)
        facts->stack = clg_call_site(lanes->trace->model, gap->call)->stack;
    GArray *losses = lanes->queues[clg_lanes_row(lanes, item->row)->subject].losses;
    for (unsigned i = 0; i < losses->len; i++) {
        ClgQueueLoss of_queue = g_array_index(losses, ClgQueueLoss, i);
        const ClgLoss *loss = of_queue.loss;
        ClgSums lost = clg_track_sum(loss->track, clg_span_intersect(item->span, of_queue.span));
        g_autofree char *place = clg_trace_describe_finding_place(lanes->trace, loss->finding);
        if (clg_sums_total(&lost) > 0)
            add(facts, loss->finding->is_lead ? "Lead" : "Finding",
                g_strdup_printf("%s at %s", loss->finding->rule, place));
    }
    facts->n_brief = facts->list->len;
    add(facts, "Began at", describe_moment(gap->begin_ns));
    return facts;
}

static ClgFacts *facts_of_finding(const ClgLanes *lanes, ClgIndex index, ClgSpan lost)
{
    const ClgFinding *finding = &lanes->trace->part->analysis->findings[index];
    ClgFacts *facts = new_facts(finding->rule);
    if (finding->site != CLG_NONE)
        facts->stack = finding->stack;
    if (clg_span_length(lost) > 0)
        add_duration(facts, "Lost here", lost.begin_ns, lost.end_ns);
    add(facts, "Instances", clg_describe_count(finding->count));
    add(facts, finding->is_lead ? "Costs" : "A fix saves", g_strdup(clg_phrase_figure(finding)));
    if (finding->condition != NULL)
        add(facts, "Only if", g_strdup(finding->condition));
    add(facts, "Place", clg_trace_describe_finding_place(lanes->trace, finding));
    facts->n_brief = facts->list->len;
    add(facts, clg_advice_label(finding), g_strdup(finding->advice));
    return facts;
}

static ClgFacts *facts_of_row(const ClgLanes *lanes, ClgIndex index)
{
    const ClgModel *model = lanes->trace->model;
    while (clg_lanes_row(lanes, index)->level > 0)
        index--;
    const ClgRow *row = clg_lanes_row(lanes, index);
    if (row->kind == CLG_ROW_FINDING)
        return facts_of_finding(lanes, row->subject, (ClgSpan){0});
    ClgFacts *facts = new_facts(row->title);
    const ClgAnalysis *analysis = lanes->trace->analysis;
    if (row->kind == CLG_ROW_PROCESS) {
        add(facts, "Command line", g_strdup(model->processes[row->subject].command_line));
        add(facts, "Host", g_strdup(model->processes[row->subject].host));
    } else if (row->kind == CLG_ROW_DEVICE) {
        add(facts, "Platform", g_strdup(model->devices[row->subject].platform));
        add_duration(facts, "Clock error", 0, model->devices[row->subject].clock_error_ns);
    } else if (row->kind == CLG_ROW_QUEUE && lanes->replay == NULL) {
        const ClgActivity *activity = &analysis->queues[row->subject];
        add(facts, "Order",
            g_strdup(model->queues[row->subject].out_of_order ? "out of order" : "in order"));
        add(facts, "Commands", clg_describe_count(activity->n_commands));
        uint32_t n_estimated = clg_lanes_count_estimated(lanes, row);
        if (n_estimated > 0)
            add(facts, "Estimated", clg_describe_count(n_estimated));
        add_marked(facts, "Busy", n_estimated, activity->busy_ns);
        for (ClgCause cause = 0; cause < CLG_N_CAUSES; cause++) {
            g_autofree char *idle =
                mark(n_estimated, clg_describe_duration(activity->idle_ns[cause]));
            if (activity->idle_ns[cause] > 0)
                add(facts, "Idle", g_strdup_printf("%s: %s", idle, clg_cause_words(cause)));
        }
    } else if (row->kind == CLG_ROW_CALLS || row->kind == CLG_ROW_CPU) {
        add_duration(facts, "CPU time", 0, analysis->threads[row->subject].cpu_ns);
        add_marked(facts, "While a device ran",
                   lanes->trace->summary->estimates.by_process[row->process],
                   analysis->threads[row->subject].beside_device_ns);
    }
    add(facts, "Note", g_strdup(row->remark));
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
        return facts_of_finding(lanes, item->index, item->span);
    default:
        return facts_of_row(lanes, item->row);
    }
}

typedef struct {
    uint32_t count;
    uint32_t n_estimated;
    ClgTime ns;
} Tally;

/* Counts the commands that lie at least partly in the range, and their time within it. */
static void tally_track(const ClgTrack *track, ClgSpan range, GHashTable *of_name)
{
    uint32_t first = clg_track_count_before(track, range.begin_ns);
    uint32_t past = clg_track_count_before(track, range.end_ns);
    if (first > 0 && clg_track_span(track, first - 1).end_ns > range.begin_ns)
        first--;
    for (uint32_t i = first; i < past; i++) {
        const ClgName *name = clg_trace_command_name(track->source.trace, clg_track_id(track, i));
        Tally *tally = g_hash_table_lookup(of_name, name);
        if (tally == NULL)
            g_hash_table_insert(of_name, (void *)name, tally = g_new0(Tally, 1));
        tally->count++;
        tally->n_estimated += clg_track_is_estimated(track, i);
        tally->ns =
            MIN(CLG_MAX_TIME,
                tally->ns + clg_span_length(clg_span_intersect(clg_track_span(track, i), range)));
    }
}

static int compare_tallies(const void *a, const void *b, void *of_name)
{
    ClgTime first = ((Tally *)g_hash_table_lookup(of_name, a))->ns;
    ClgTime second = ((Tally *)g_hash_table_lookup(of_name, b))->ns;
    return (first < second) - (first > second);
}

static void add_tallies(ClgFacts *facts, const ClgLanes *lanes, ClgSpan range)
{
    g_autoptr(GHashTable) of_name = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    for (ClgIndex i = 0; i < lanes->rows->len; i++) {
        if (clg_lanes_row(lanes, i)->kind == CLG_ROW_QUEUE)
            tally_track(clg_lanes_row(lanes, i)->track, range, of_name);
    }
    g_autoptr(GList) names =
        g_list_sort_with_data(g_hash_table_get_keys(of_name), compare_tallies, of_name);
    int shown = 0;
    for (GList *name = names; name != NULL && shown++ < MOST_RANGE_NAMES; name = name->next) {
        const Tally *tally = g_hash_table_lookup(of_name, name->data);
        g_autofree char *count = clg_describe_count(tally->count);
        g_autofree char *total = mark(tally->n_estimated, clg_describe_duration(tally->ns));
        add(facts, ((ClgName *)name->data)->label,
            g_strdup_printf("%s in %s command%s", total, count, tally->count == 1 ? "" : "s"));
    }
}

ClgFacts *clg_facts_of_range(const ClgLanes *lanes, ClgSpan range)
{
    static const char *const words[] = {[CLG_ROW_FINDING] = "loses",
                                        [CLG_ROW_CALLS] = "blocked",
                                        [CLG_ROW_CPU] = "on a CPU",
                                        [CLG_ROW_QUEUE] = "busy"};
    g_autofree char *length = clg_describe_duration(clg_span_length(range));
    g_autofree char *title = g_strconcat("Range of ", length, NULL);
    ClgFacts *facts = new_facts(title);
    add(facts, "From", describe_moment(range.begin_ns));
    add(facts, "To", describe_moment(range.end_ns));
    add_tallies(facts, lanes, range);
    uint32_t most = facts->list->len + MOST_RANGE_ROWS;
    for (ClgIndex i = 0; i < lanes->rows->len && facts->list->len < most; i++) {
        const ClgRow *row = clg_lanes_row(lanes, i);
        if (clg_row_is_group(row) || row->level > 0 ||
            clg_lanes_row(lanes, row->parent)->kind == CLG_ROW_OTHER_THREADS)
            continue;
        double share = clg_lanes_share(lanes, row, range);
        g_autofree char *time =
            mark(clg_lanes_count_estimated(lanes, row),
                 clg_describe_duration(llround(share * (double)clg_span_length(range))));
        g_autofree char *process =
            clg_describe_process(&lanes->trace->model->processes[row->process]);
        bool several = lanes->n_working_processes > 1;
        add(facts, row->title,
            g_strdup_printf("%s %s (%.0f%%)%s%s", words[row->kind], time, 100 * share,
                            several ? " in " : "", several ? process : ""));
    }
    facts->n_brief = facts->list->len;
    return facts;
}

char *clg_facts_summarise(const ClgFacts *facts)
{
    GString *text = g_string_new(facts->title);
    for (uint32_t i = 0; i < facts->n_brief; i++)
        g_string_append_printf(text, "; %s: %s", clg_facts_get(facts, i)->key,
                               clg_facts_get(facts, i)->value);
    return g_string_free(text, FALSE);
}
