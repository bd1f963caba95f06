#include "cli/export/chrome-host.h"

#include "libtrace/model/describe.h"
#include "libtrace/model/own-code.h"
#include "libtrace/model/phrase.h"
#include "libtrace/summary/host-words.h"

/* Shorter ones would only repeat the calls. */
enum { SHORTEST_FUNCTION_NS = 20000 };

/* Made when the first slice needs it. */
typedef struct {
    ClgEventWriter *writer;
    ClgIndex thread;
    const char *subject;
    ClgEventTrack track;
} LazyTrack;

static ClgEventTrack get_track(LazyTrack *lazy)
{
    const ClgThread *thread = &lazy->writer->model->threads[lazy->thread];
    if (lazy->track.tid == 0)
        lazy->track = clg_events_add_track(lazy->writer, thread->process,
                                           clg_phrase("%s %d", lazy->subject, thread->tid), 0);
    return lazy->track;
}

typedef struct {
    ClgSpan span;
    ClgIndex node;
} Visit;

typedef struct {
    const ClgModel *model;
    const ClgCallTree *tree;
    GArray *visits;
    ClgIndex open; /* the innermost function that has begun */
    ClgTime begins[CLG_DEEPEST_PATH];
} Flame;

static void end_function(Flame *flame, ClgTime at_ns)
{
    const ClgFunctionNode *node = &flame->tree->nodes[flame->open];
    Visit visit = {{flame->begins[node->depth], at_ns}, flame->open};
    flame->open = node->parent;
    if (clg_span_length(visit.span) >= SHORTEST_FUNCTION_NS)
        g_array_append_val(flame->visits, visit);
}

static void enter_function(Flame *flame, ClgIndex target, ClgTime at_ns)
{
    const ClgFunctionNode *nodes = flame->tree->nodes;
    for (ClgIndex node = target; node != flame->open;) {
        if (node == CLG_NONE ||
            (flame->open != CLG_NONE && nodes[flame->open].depth >= nodes[node].depth)) {
            end_function(flame, at_ns);
        } else {
            flame->begins[nodes[node].depth] = at_ns;
            node = nodes[node].parent;
        }
    }
    flame->open = target;
}

static void add_piece(const ClgHostPiece *piece, void *data)
{
    Flame *flame = data;
    enter_function(flame, clg_call_tree_find(flame->tree, flame->model, piece),
                   piece->span.begin_ns);
}

/* Perfetto nests slices that begin together in the order of the file, so callers come first. */
static int compare_visits(const void *first, const void *second)
{
    const Visit *a = first;
    const Visit *b = second;
    return a->span.begin_ns != b->span.begin_ns
               ? clg_time_compare(a->span.begin_ns, b->span.begin_ns)
               : clg_time_compare(a->node, b->node);
}

/* `texts` has a place for each node. */
static void write_visits(LazyTrack track, const Flame *flame, ClgEventText **texts)
{
    g_array_sort(flame->visits, compare_visits);
    for (guint i = 0; i < flame->visits->len; i++) {
        const Visit *visit = &g_array_index(flame->visits, Visit, i);
        if (texts[visit->node] == NULL) {
            g_autofree char *name =
                clg_describe_function(&flame->model->frames[flame->tree->nodes[visit->node].frame]);
            texts[visit->node] = clg_event_text_end(clg_event_text_begin(name, "function"));
        }
        clg_events_slice(track.writer, get_track(&track), texts[visit->node], visit->span, NULL);
    }
}

static void write_functions(ClgEventWriter *writer, const ClgSummary *summary)
{
    const ClgModel *model = summary->model;
    const ClgCallTree *tree = clg_summary_call_tree(summary);
    g_autofree ClgEventText **texts = g_new0(ClgEventText *, tree->n_nodes + 1);
    for (ClgIndex i = 0; i < model->n_threads; i++) {
        const ClgHostThread *thread = &summary->analysis->host->threads[i];
        const ClgProcess *process = &model->processes[model->threads[i].process];
        if (model->threads[i].of_runtime || (thread->n_calls == 0 && thread->running_ns == 0))
            continue;
        g_autoptr(GArray) visits = g_array_new(FALSE, FALSE, sizeof(Visit));
        Flame flame = {model, tree, visits, .open = CLG_NONE};
        clg_host_walk(summary->analysis->host, i, (ClgSpan){process->begin_ns, process->end_ns},
                      NULL, add_piece, &flame);
        enter_function(&flame, CLG_NONE, process->end_ns);
        write_visits((LazyTrack){writer, i, .subject = "code"}, &flame, texts);
    }
    for (ClgIndex i = 0; i < tree->n_nodes; i++)
        g_free(texts[i]);
}

static void write_states(ClgEventWriter *writer, const ClgHost *host)
{
    g_autoptr(GPtrArray) texts = g_ptr_array_new_with_free_func(g_free);
    for (ClgDoing state = 0; state < CLG_DOING_UNKNOWN; state++)
        g_ptr_array_add(texts,
                        clg_event_text_end(clg_event_text_begin(clg_doing_name(state), "state")));
    for (ClgIndex i = 0; i < host->model->n_threads; i++) {
        const ClgHostThread *thread = &host->threads[i];
        LazyTrack track = {writer, i, .subject = "state"};
        for (uint32_t first = 0, last = 0; thread->running_ns > 0 && first < thread->n_samples;
             first = ++last) {
            const ClgHostSample *samples = thread->samples;
            while (last + 1 < thread->n_samples &&
                   samples[last + 1].state == samples[first].state &&
                   samples[last + 1].at_ns == samples[last].end_ns)
                last++;
            clg_events_slice(writer, get_track(&track), texts->pdata[samples[first].state],
                             (ClgSpan){samples[first].at_ns, samples[last].end_ns}, NULL);
        }
    }
}

/* Ranges that do not nest, as those of two domains need not, get tracks by their names. */
static void write_ranges(ClgEventWriter *writer)
{
    const ClgModel *model = writer->model;
    g_autoptr(GHashTable) texts = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    g_autoptr(GArray) open_ends = g_array_new(FALSE, FALSE, sizeof(ClgTime));
    LazyTrack track = {writer, .thread = CLG_NONE};
    for (const ClgNamedRange *range = model->ranges; range < model->ranges + model->n_ranges;
         range++) {
        if (range->thread != track.thread) {
            track = (LazyTrack){writer, range->thread, .subject = "ranges"};
            g_array_set_size(open_ends, 0);
        }
        const char *name = clg_phrase_range_name(range);
        ClgEventText *text = g_hash_table_lookup(texts, name);
        if (text == NULL)
            g_hash_table_insert(texts, (gpointer)name,
                                text = clg_event_text_end(clg_event_text_begin(name, "range")));
        while (open_ends->len > 0 &&
               g_array_index(open_ends, ClgTime, open_ends->len - 1) <= range->begin_ns)
            g_array_set_size(open_ends, open_ends->len - 1);
        ClgSpan span = {range->begin_ns, range->end_ns};
        if (range->kind == CLG_RANGE_STARTED ||
            (open_ends->len > 0 &&
             g_array_index(open_ends, ClgTime, open_ends->len - 1) < span.end_ns)) {
            clg_events_free_slice(writer,
                                  (ClgEventTrack){model->threads[range->thread].process + 1, 0},
                                  text, span, NULL);
        } else {
            clg_events_slice(writer, get_track(&track), text, span, NULL);
            g_array_append_val(open_ends, span.end_ns);
        }
    }
}

static void write_steps(ClgEventWriter *writer, const ClgLoop *loop, ClgIndex index)
{
    const ClgModel *model = writer->model;
    ClgEventTrack track = clg_events_add_track(writer, model->threads[loop->thread].process,
                                               clg_phrase("loop %u", index + 1), 0);
    ClgEventText *texts[2];
    for (int is_slow = 0; is_slow <= 1; is_slow++) {
        JsonBuilder *json = clg_event_text_begin(is_slow ? "slow step" : "step", "step");
        clg_json_string(json, "at", clg_phrase_loop(model, loop));
        texts[is_slow] = clg_event_text_end(json);
    }
    for (ClgIndex step = 0; step < loop->n_steps; step++)
        clg_events_slice(writer, track, texts[clg_step_is_slow(loop, step)], loop->steps[step],
                         (const ClgEventNumber[]){{"number", step + 1}, {0}});
    g_free(texts[0]);
    g_free(texts[1]);
}

void clg_chrome_write_host(ClgEventWriter *writer, const ClgSummary *summary)
{
    write_ranges(writer);
    write_functions(writer, summary);
    write_states(writer, summary->analysis->host);
    const ClgLoops *loops = clg_summary_loops(summary);
    for (ClgIndex i = 0; i < loops->n_loops; i++)
        write_steps(writer, &loops->loops[i], i);
}
