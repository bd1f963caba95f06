/* The facts of steps, ranges, functions, states and buffers, and of the code that fills a span. */
#include "viewer/timeline/facts-private.h"

#include "libtrace/model/own-code.h"
#include "libtrace/model/phrase.h"
#include "libtrace/summary/host-words.h"
#include "viewer/timeline/flame.h"
#include "viewer/timeline/select.h"

enum { PROBES = 64 };

/* The stack in which a thread spent most of a span; with `only_own`, outside OpenCL. */
static ClgIndex find_chief_stack(const ClgTrace *trace, ClgIndex thread, ClgSpan span,
                                 bool only_own)
{
    g_autoptr(GArray) slices =
        clg_flame_probe(trace, thread, span, clg_span_length(span) / PROBES + 1);
    const ClgHostSlice *all = (const ClgHostSlice *)(void *)slices->data;
    ClgIndex chief = CLG_NONE;
    ClgTime most = 0;
    for (guint i = 0; i < slices->len; i++) {
        ClgTime total = 0;
        for (guint other = i; other < slices->len; other++)
            total += all[other].stack == all[i].stack ? clg_span_length(all[other].span) : 0;
        if (total > most && all[i].stack != CLG_NONE &&
            !(only_own && all[i].doing >= CLG_DOING_UNKNOWN)) {
            chief = all[i].stack;
            most = total;
        }
    }
    return chief;
}

static ClgFacts *facts_of_step(const ClgLanes *lanes, const ClgItem *item)
{
    const ClgLoop *loop = lanes->loop;
    g_autofree char *title = g_strdup_printf("Step %u of %u", item->index + 1, loop->n_steps);
    ClgFacts *facts = clg_facts_new(title);
    g_autofree char *length = clg_describe_duration(clg_span_length(item->span));
    clg_facts_add(
        facts, "Took",
        g_strdup_printf("%s, %.1f times the median%s", length,
                        (double)clg_span_length(item->span) / (double)MAX(1, loop->median_ns),
                        item->index < loop->n_warm_up ? "; warm-up" : ""));
    clg_facts_add(facts, "Loop", g_strdup(clg_phrase_loop(lanes->trace->model, loop)));
    facts->n_brief = facts->list->len;
    facts->stack = lanes->trace->model->sites[loop->site].stack;
    facts->frame = loop->frame;
    return facts;
}

static ClgFacts *facts_of_named_range(const ClgModel *model, const ClgItem *item)
{
    const ClgNamedRange *range = &model->ranges[item->index];
    g_autofree char *title = clg_describe_printable(range->name);
    ClgFacts *facts = clg_facts_new(title);
    if (range->kind != CLG_RANGE_MARK)
        clg_facts_add_duration(facts, "Lasted", range->begin_ns, range->end_ns);
    clg_facts_add(facts, "Domain", g_strdup(range->domain));
    clg_facts_add(facts, range->kind == CLG_RANGE_MARK ? "Marked at" : "Began at",
                  clg_describe_moment(range->begin_ns));
    facts->n_brief = facts->list->len;
    return facts;
}

static ClgFacts *facts_of_code(const ClgLanes *lanes, const ClgItem *item)
{
    const ClgTrace *trace = lanes->trace;
    bool is_state = item->kind == CLG_ITEM_STATE;
    ClgFacts *facts = clg_facts_new(is_state ? clg_doing_words(item->index)
                                             : trace->label_of_function[item->index]);
    clg_facts_add_marked(facts, "For", 1, clg_span_length(item->span));
    facts->stack =
        find_chief_stack(trace, clg_lanes_row(lanes, item->row)->subject, item->span, is_state);
    if (facts->stack != CLG_NONE) {
        ClgIndex path[CLG_DEEPEST_PATH];
        uint32_t count = clg_own_path(trace->model, facts->stack, path);
        if (!is_state && trace->functions->nodes[item->index].depth < count)
            facts->frame = path[trace->functions->nodes[item->index].depth];
        if (count > 0)
            clg_facts_add(facts, "Mostly in",
                          clg_describe_code(&trace->model->frames[path[count - 1]]));
        clg_facts_add(facts, "Which calls", g_strdup(clg_find_callee(trace->model, facts->stack)));
    }
    facts->n_brief = facts->list->len;
    clg_facts_add(facts, "Note",
                  g_strdup("Outside OpenCL calls, its ends are known only to a sample."));
    return facts;
}

/* The trace's times of an object lie within the calls that made and released it. */
static ClgIndex find_making(const ClgModel *model, ClgIndex memory)
{
    enum { MOST_TRIED = 256 };
    ClgIndex past = clg_first_call_from(model, model->memories[memory].held_from_ns + 1);
    for (ClgIndex call = past; call-- > past - MIN(past, MOST_TRIED);) {
        if (clg_call_site(model, call)->kind == CLG_CALL_CREATE_MEMORY &&
            model->calls[call].object == memory)
            return call;
    }
    return CLG_NONE;
}

static ClgFacts *facts_of_buffer(const ClgLanes *lanes, const ClgItem *item)
{
    const ClgModel *model = lanes->trace->model;
    ClgIndex memory = clg_item_memory(lanes, item);
    g_autofree char *title = g_strdup_printf("Buffer %u", memory + 1);
    ClgFacts *facts = clg_facts_new(title);
    ClgIndex making = find_making(model, memory);
    clg_facts_add(facts, "Size", clg_describe_bytes(model->memories[memory].size));
    clg_facts_add(facts, "Flags", clg_describe_memory_flags(model->memories[memory].flags));
    clg_facts_add_duration(facts, "Held for", item->span.begin_ns, item->span.end_ns);
    clg_facts_add(facts, "Made by", clg_trace_describe_call(lanes->trace, making));
    facts->n_brief = facts->list->len;
    if (making != CLG_NONE)
        facts->stack = clg_call_site(model, making)->stack;
    return facts;
}

ClgFacts *clg_facts_of_host_item(const ClgLanes *lanes, const ClgItem *item)
{
    switch (item->kind) {
    case CLG_ITEM_STEP:
        return facts_of_step(lanes, item);
    case CLG_ITEM_RANGE:
        return facts_of_named_range(lanes->trace->model, item);
    case CLG_ITEM_BUFFER:
        return facts_of_buffer(lanes, item);
    default:
        return facts_of_code(lanes, item);
    }
}

static void explain_step(ClgFacts *facts, const ClgLanes *lanes, const ClgItem *item)
{
    const ClgTrace *trace = lanes->trace;
    const ClgLoop *loop = lanes->loop;
    if (clg_step_is_long(loop, item->index)) {
        g_auto(ClgStepProfile) excess =
            clg_profile_excess(trace->analysis->host, loop, item->index);
        clg_facts_add(facts, "Slow because of", g_strdup(clg_phrase_excess(trace->model, &excess)));
        facts->stack = find_chief_stack(trace, loop->thread, item->span, false);
        facts->frame = CLG_NONE;
    }
    const ClgGap *gap = clg_find_largest_gap(trace->analysis, item->span);
    clg_facts_add(facts, "Its largest gap",
                  gap != NULL ? g_strdup(clg_phrase_gap(trace->analysis, gap)) : NULL);
    clg_facts_add(facts, "A typical step",
                  g_strdup(clg_phrase_step(trace->model, &loop->typical_step)));
}

static void explain_gap(ClgFacts *facts, const ClgLanes *lanes, const ClgItem *item)
{
    const ClgTrace *trace = lanes->trace;
    const ClgGap *gap = clg_item_gap(lanes, item);
    if (gap->cause != CLG_CAUSE_HOST_COMPUTING || gap->call == CLG_NONE)
        return;
    ClgIndex thread = clg_call_site(trace->model, gap->call)->thread;
    clg_facts_add(facts, "Filled by",
                  g_strdup(clg_phrase_filling(trace->analysis->host, thread, item->span)));
    ClgIndex stack = find_chief_stack(trace, thread, item->span, false);
    facts->stack = stack != CLG_NONE ? stack : facts->stack;
}

ClgFacts *clg_facts_in_depth(const ClgLanes *lanes, const ClgItem *item)
{
    ClgFacts *facts = clg_facts_of_item(lanes, item);
    if (item->kind == CLG_ITEM_STEP)
        explain_step(facts, lanes, item);
    else if (item->kind == CLG_ITEM_GAP)
        explain_gap(facts, lanes, item);
    return facts;
}
