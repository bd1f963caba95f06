/* What a measured span holds. */
#include "viewer/timeline/facts-private.h"

#include <math.h>

enum { MOST_NAMES = 8, MOST_ROWS = 24 };

typedef struct {
    uint32_t count;
    uint32_t n_estimated;
    ClgTime ns;
} Tally;

/* Counts the commands that lie at least partly in the span, and their time within it. */
static void tally_track(const ClgTrack *track, ClgSpan span, GHashTable *of_name)
{
    uint32_t first = clg_track_count_before(track, span.begin_ns);
    uint32_t past = clg_track_count_before(track, span.end_ns);
    if (first > 0 && clg_track_span(track, first - 1).end_ns > span.begin_ns)
        first--;
    for (uint32_t i = first; i < past; i++) {
        const ClgName *name = clg_legend_command_name(track->source.legend, clg_track_id(track, i));
        Tally *tally = g_hash_table_lookup(of_name, name);
        if (tally == NULL)
            g_hash_table_insert(of_name, (void *)name, tally = g_new0(Tally, 1));
        tally->count++;
        tally->n_estimated += clg_track_is_estimated(track, i);
        tally->ns =
            MIN(CLG_MAX_TIME,
                tally->ns + clg_span_length(clg_span_intersect(clg_track_span(track, i), span)));
    }
}

static int compare_tallies(const void *a, const void *b, void *of_name)
{
    ClgTime first = ((Tally *)g_hash_table_lookup(of_name, a))->ns;
    ClgTime second = ((Tally *)g_hash_table_lookup(of_name, b))->ns;
    return (first < second) - (first > second);
}

static uint32_t count_commands(const ClgLanes *lanes, ClgSpan span)
{
    uint32_t count = 0;
    for (ClgIndex i = 0; i < lanes->rows->len; i++) {
        const ClgRow *row = clg_lanes_row(lanes, i);
        if (row->kind == CLG_ROW_QUEUE)
            count += clg_track_count_before(row->track, span.end_ns) -
                     clg_track_count_before(row->track, span.begin_ns);
    }
    return count;
}

/* This runs while the span is dragged. The statistics have the names of more commands. */
static void add_tallies(ClgFacts *facts, const ClgLanes *lanes, ClgSpan span)
{
    enum { MOST_TALLIED = 100000 };
    uint32_t n_commands = count_commands(lanes, span);
    if (n_commands > MOST_TALLIED) {
        clg_facts_add(facts, "Commands", clg_describe_count(n_commands));
        return;
    }
    g_autoptr(GHashTable) of_name = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    for (ClgIndex i = 0; i < lanes->rows->len; i++) {
        if (clg_lanes_row(lanes, i)->kind == CLG_ROW_QUEUE)
            tally_track(clg_lanes_row(lanes, i)->track, span, of_name);
    }
    g_autoptr(GList) names =
        g_list_sort_with_data(g_hash_table_get_keys(of_name), compare_tallies, of_name);
    int shown = 0;
    for (GList *name = names; name != NULL && shown++ < MOST_NAMES; name = name->next) {
        const Tally *tally = g_hash_table_lookup(of_name, name->data);
        g_autofree char *count = clg_describe_count(tally->count);
        g_autofree char *total =
            clg_mark_figure(tally->n_estimated, clg_describe_duration(tally->ns));
        clg_facts_add(
            facts, ((ClgName *)name->data)->label,
            g_strdup_printf("%s in %s command%s", total, count, tally->count == 1 ? "" : "s"));
    }
}

ClgFacts *clg_facts_of_span(const ClgLanes *lanes, ClgSpan span)
{
    static const char *const words[] = {[CLG_ROW_FINDING] = "loses",
                                        [CLG_ROW_CALLS] = "blocked",
                                        [CLG_ROW_CPU] = "on a CPU",
                                        [CLG_ROW_QUEUE] = "busy"};
    g_autofree char *length = clg_describe_duration(clg_span_length(span));
    g_autofree char *title = g_strconcat("Span of ", length, NULL);
    ClgFacts *facts = clg_facts_new(title);
    clg_facts_add(facts, "From", clg_describe_moment(span.begin_ns));
    clg_facts_add(facts, "To", clg_describe_moment(span.end_ns));
    add_tallies(facts, lanes, span);
    uint32_t most = facts->list->len + MOST_ROWS;
    for (ClgIndex i = 0; i < lanes->rows->len && facts->list->len < most; i++) {
        const ClgRow *row = clg_lanes_row(lanes, i);
        if (row->kind >= G_N_ELEMENTS(words) || words[row->kind] == NULL || row->level > 0 ||
            clg_lanes_row(lanes, row->parent)->kind == CLG_ROW_OTHER_THREADS)
            continue;
        double share = clg_lanes_share(lanes, row, span);
        g_autofree char *time =
            clg_mark_figure(clg_lanes_count_estimated(lanes, row),
                            clg_describe_duration(llround(share * (double)clg_span_length(span))));
        g_autofree char *process =
            clg_describe_process(&lanes->trace->model->processes[row->process]);
        bool several = lanes->n_working_processes > 1;
        clg_facts_add(facts, row->title,
                      g_strdup_printf("%s %s (%.0f%%)%s%s", words[row->kind], time, 100 * share,
                                      several ? " in " : "", several ? process : ""));
    }
    facts->n_brief = facts->list->len;
    return facts;
}
