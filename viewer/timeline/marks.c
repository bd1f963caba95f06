#include "viewer/timeline/marks.h"

#include <string.h>

ClgFilter *clg_filter_new(const ClgTrace *trace)
{
    const ClgModel *model = trace->model;
    ClgFilter filter = {g_new0(bool, model->n_shapes),   g_new0(bool, model->n_sites),
                        g_new0(bool, model->n_memories), g_new0(bool, trace->functions->n_nodes),
                        .within = {0, CLG_MAX_TIME},     .longest_ns = INT64_MAX};
    return clg_duplicate(&filter, sizeof filter);
}

static bool holds(const char *text, const char *folded_part)
{
    g_autofree char *folded = g_utf8_casefold(text, -1);
    return strstr(folded, folded_part) != NULL;
}

ClgFilter *clg_filter_new_for_text(const ClgTrace *trace, const char *text)
{
    const ClgModel *model = trace->model;
    ClgFilter *filter = clg_filter_new(trace);
    g_autofree char *part = g_strstrip(g_utf8_casefold(text, -1));
    for (ClgIndex i = 0; i < model->n_shapes; i++)
        filter->shapes[i] = holds(trace->legend->name_of_shape[i]->label, part);
    /* "rk" is meant to find the kernel rk_step, not every call made from rk.c. */
    bool names_line = strchr(part, ':') != NULL || strchr(part, '.') != NULL;
    for (ClgIndex i = 0; i < model->n_sites; i++) {
        g_autofree char *place = names_line ? clg_trace_describe_site(trace, i) : NULL;
        filter->sites[i] = holds(names_line ? place : model->sites[i].function, part);
    }
    for (ClgIndex i = 0; i < trace->functions->n_nodes; i++)
        filter->functions[i] = holds(trace->label_of_function[i], part);
    filter->range_text = g_steal_pointer(&part);
    return filter;
}

ClgFilter *clg_filter_copy(const ClgTrace *trace, const ClgFilter *filter)
{
    const ClgModel *model = trace->model;
    ClgFilter *copy = clg_duplicate(filter, sizeof *filter);
    copy->shapes = clg_duplicate(filter->shapes, model->n_shapes * sizeof(bool));
    copy->sites = clg_duplicate(filter->sites, model->n_sites * sizeof(bool));
    copy->memories = clg_duplicate(filter->memories, model->n_memories * sizeof(bool));
    copy->functions = clg_duplicate(filter->functions, trace->functions->n_nodes * sizeof(bool));
    copy->range_text = g_strdup(filter->range_text);
    return copy;
}

void clg_filter_free(ClgFilter *filter)
{
    if (filter == NULL)
        return;
    g_free(filter->shapes);
    g_free(filter->sites);
    g_free(filter->memories);
    g_free(filter->functions);
    g_free(filter->range_text);
    g_free(filter);
}

typedef struct {
    const ClgTrace *trace;
    const ClgFilter *filter;
    bool *use_sets;
    ClgIndex *outermost; /* for each function: the outermost match that it is in, or CLG_NONE */
    bool any_function;
    GHashTable *names; /* of ranges: to whether it matches */
    GArray *spans;     /* these two are of the thread being walked */
    GArray *functions;
    const ClgProgress *progress;
    bool may_match[CLG_SPANS_FUNCTIONS]; /* by ClgSpanKind */
} Matcher;

static void match_use_sets(Matcher *matcher)
{
    const ClgModel *model = matcher->trace->model;
    g_autofree bool *memories =
        clg_duplicate(matcher->filter->memories, model->n_memories * sizeof(bool));
    for (ClgIndex i = 0; i < model->n_memories; i++)
        memories[i] |= model->memories[i].parent != CLG_NONE && memories[model->memories[i].parent];
    for (ClgIndex i = 0; i < model->n_use_sets; i++) {
        for (uint32_t use = 0; use < model->use_sets[i].count; use++)
            matcher->use_sets[i] |= memories[model->uses[model->use_sets[i].first + use].memory];
    }
}

static void match_functions(Matcher *matcher)
{
    const ClgCallTree *tree = matcher->trace->functions;
    for (ClgIndex i = 0; i < tree->n_nodes; i++) {
        ClgIndex parent = tree->nodes[i].parent;
        ClgIndex outer = parent != CLG_NONE ? matcher->outermost[parent] : CLG_NONE;
        matcher->outermost[i] = outer == CLG_NONE && matcher->filter->functions[i] ? i : outer;
        matcher->any_function |= matcher->filter->functions[i];
    }
}

static bool range_matches(const Matcher *matcher, const ClgNamedRange *range)
{
    if (matcher->filter->range_text == NULL)
        return false;
    if (!g_hash_table_contains(matcher->names, range->name))
        g_hash_table_insert(matcher->names, (char *)range->name,
                            GINT_TO_POINTER(holds(range->name, matcher->filter->range_text)));
    return g_hash_table_lookup(matcher->names, range->name) != NULL;
}

static bool matches(const Matcher *matcher, ClgSpanKind kind, ClgIndex id)
{
    const ClgModel *model = matcher->trace->model;
    if (kind == CLG_SPANS_CALLS)
        return matcher->filter->sites[model->calls[id].site];
    if (kind == CLG_SPANS_RANGES)
        return range_matches(matcher, &model->ranges[id]);
    const ClgCommand *command = &model->commands[id];
    return matcher->filter->shapes[command->shape] ||
           (command->use_set != CLG_NONE && matcher->use_sets[command->use_set]);
}

/* Adds the matches among the spans that begin in a stretch of time. */
static void filter_track(const Matcher *matcher, const ClgTrack *track, ClgSpan stretch,
                         ClgTrack *found)
{
    const ClgFilter *filter = matcher->filter;
    uint32_t past = clg_track_count_before(track, stretch.end_ns);
    for (uint32_t i = clg_track_count_before(track, stretch.begin_ns); i < past; i++) {
        ClgIndex id = clg_track_id(track, i);
        if (!matches(matcher, track->source.kind, id) ||
            (filter->measured_only && clg_track_is_estimated(track, i)))
            continue;
        ClgSpan span = clg_track_span(track, i);
        if (clg_span_length(span) >= filter->shortest_ns &&
            clg_span_length(span) <= filter->longest_ns && span.end_ns >= filter->within.begin_ns &&
            span.begin_ns < filter->within.end_ns)
            clg_track_append(found, id);
    }
}

static bool is_filtered(const ClgRow *row)
{
    return row->kind == CLG_ROW_CALLS || row->kind == CLG_ROW_QUEUE || row->kind == CLG_ROW_RANGES;
}

/* Moves on to the next stretch of time, from {0} on. Returns false after the last, or if the search
 * is no longer wanted. */
static bool next_stretch(const Matcher *matcher, ClgSpan *stretch)
{
    enum { CALLS_IN_STRETCH = 1 << 17 };
    const ClgModel *model = matcher->trace->model;
    if (stretch->end_ns > CLG_MAX_TIME)
        return false;
    ClgIndex call = clg_first_call_from(model, stretch->end_ns + 1) + CALLS_IN_STRETCH;
    *stretch = (ClgSpan){stretch->end_ns,
                         call < model->n_calls ? model->calls[call].begin_ns : CLG_MAX_TIME + 1};
    return clg_progress_update(matcher->progress, "Searching",
                               MIN(1, (double)call / model->n_calls));
}

/* All rows go through the trace side by side, so that a paged one is read once. */
static void filter_rows(const Matcher *matcher, const ClgLanes *lanes, GPtrArray *found)
{
    for (ClgSpan stretch = {0}; next_stretch(matcher, &stretch);) {
        for (ClgIndex i = 0; i < lanes->rows->len; i++) {
            const ClgRow *row = clg_lanes_row(lanes, i);
            if (is_filtered(row) && matcher->may_match[row->track->source.kind])
                filter_track(matcher, row->track, stretch, found->pdata[i]);
        }
    }
}

static bool any_of(const bool *flags, uint32_t count)
{
    return count > 0 && memchr(flags, true, count) != NULL;
}

static void add_piece(const ClgHostPiece *piece, void *data)
{
    Matcher *matcher = data;
    ClgIndex function = clg_call_tree_find(matcher->trace->functions, matcher->trace->model, piece);
    function = function != CLG_NONE ? matcher->outermost[function] : CLG_NONE;
    guint last = matcher->spans->len - 1;
    if (function == CLG_NONE)
        return;
    if (matcher->spans->len > 0 && g_array_index(matcher->functions, ClgIndex, last) == function &&
        g_array_index(matcher->spans, ClgSpan, last).end_ns == piece->span.begin_ns) {
        g_array_index(matcher->spans, ClgSpan, last).end_ns = piece->span.end_ns;
        return;
    }
    g_array_append_val(matcher->spans, piece->span);
    g_array_append_val(matcher->functions, function);
}

static ClgTrack *find_functions(Matcher *matcher, ClgIndex thread, GPtrArray *owned)
{
    const ClgTrace *trace = matcher->trace;
    const ClgProcess *process = &trace->model->processes[trace->model->threads[thread].process];
    g_ptr_array_add(owned, matcher->spans = g_array_new(FALSE, FALSE, sizeof(ClgSpan)));
    g_ptr_array_add(owned, matcher->functions = g_array_new(FALSE, FALSE, sizeof(ClgIndex)));
    ClgSpan within =
        clg_span_intersect(matcher->filter->within, (ClgSpan){process->begin_ns, process->end_ns});
    for (ClgSpan stretch = {0}; next_stretch(matcher, &stretch);)
        clg_host_walk(trace->analysis->host, thread, clg_span_intersect(within, stretch), NULL,
                      add_piece, matcher);
    return clg_track_new_of_all(
        (ClgSpanSource){CLG_SPANS_FUNCTIONS, trace->legend, (ClgSpan *)(void *)matcher->spans->data,
                        .functions = (ClgIndex *)(void *)matcher->functions->data},
        matcher->spans->len);
}

ClgMarks *clg_marks_new(const ClgLanes *lanes, const ClgFilter *filter, const ClgProgress *progress)
{
    const ClgTrace *trace = lanes->trace;
    g_autofree bool *use_sets = g_new0(bool, trace->model->n_use_sets + 1);
    g_autofree ClgIndex *outermost = g_new0(ClgIndex, trace->functions->n_nodes + 1);
    g_autoptr(GHashTable) names = g_hash_table_new(NULL, NULL);
    Matcher matcher = {trace, filter, use_sets, outermost, .names = names, .progress = progress};
    if (any_of(filter->memories, trace->model->n_memories))
        match_use_sets(&matcher);
    match_functions(&matcher);
    matcher.may_match[CLG_SPANS_CALLS] = any_of(filter->sites, trace->model->n_sites);
    matcher.may_match[CLG_SPANS_COMMANDS] = any_of(filter->shapes, trace->model->n_shapes) ||
                                            any_of(use_sets, trace->model->n_use_sets);
    matcher.may_match[CLG_SPANS_RANGES] = filter->range_text != NULL;
    ClgMarks *marks = g_new0(ClgMarks, 1);
    marks->tracks = g_ptr_array_new_with_free_func((GDestroyNotify)clg_track_free);
    marks->owned = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    marks->functions = clg_duplicate(filter->functions, trace->functions->n_nodes * sizeof(bool));
    for (ClgIndex i = 0; i < lanes->rows->len; i++) {
        const ClgRow *row = clg_lanes_row(lanes, i);
        ClgTrack *found = NULL;
        if (is_filtered(row))
            found = clg_track_new(row->track->source);
        else if (row->kind == CLG_ROW_FUNCTIONS && matcher.any_function)
            found = find_functions(&matcher, row->subject, marks->owned);
        g_ptr_array_add(marks->tracks, found);
    }
    filter_rows(&matcher, lanes, marks->tracks);
    for (ClgIndex i = 0; i < lanes->rows->len; i++) {
        ClgTrack *found = marks->tracks->pdata[i];
        if (is_filtered(clg_lanes_row(lanes, i)))
            clg_track_seal(found);
        marks->count += found != NULL ? found->count : 0;
    }
    return marks;
}

void clg_marks_free(ClgMarks *marks)
{
    if (marks == NULL)
        return;
    g_ptr_array_unref(marks->tracks);
    g_ptr_array_unref(marks->owned);
    g_free(marks->functions);
    g_free(marks);
}
