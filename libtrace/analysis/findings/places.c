#include "libtrace/analysis/findings/places.h"

/* A key that is the same for the same line in any process. */
static char *name_frame(const ClgFrame *frame)
{
    if (frame->file != NULL)
        return g_strdup_printf("%s:%" G_GUINT32_FORMAT, frame->file, frame->line);
    return g_strdup_printf("%s+%" G_GINT64_MODIFIER "x", frame->module ? frame->module : "",
                           frame->offset);
}

static char *name_place(const ClgModel *model, const ClgSite *site)
{
    const ClgStack *stack = &model->stacks[site->stack];
    const ClgFrame *frame = clg_stack_own_frame(model, site->stack);
    if (frame == NULL && stack->count > 0)
        frame = &model->frames[stack->first];
    g_autofree char *line = frame != NULL ? name_frame(frame) : NULL;
    return g_strdup_printf("%s %d %d %s", site->function, site->kind, site->blocking,
                           line != NULL ? line : "");
}

static void count_calls(ClgPlaces *places, const ClgGraph *graph)
{
    const ClgModel *model = graph->model;
    for (ClgIndex call = 0; call < model->n_calls; call++) {
        const ClgSite *site = clg_call_site(model, call);
        ClgPlace *place = &places->places[clg_place_index(places, call)];
        place->n_calls++;
        place->n_bringing_data += (graph->call_flags[call] & CLG_BRINGS_DATA) != 0;
        places->n_calls_of_kind[site->kind]++;
        places->n_blocking_enqueues += site->kind == CLG_CALL_ENQUEUE && site->blocking;
    }
}

static char *name_source_line(const ClgModel *model, ClgIndex site)
{
    const ClgFrame *frame = clg_stack_own_frame(model, model->sites[site].stack);
    return frame != NULL && frame->file != NULL ? name_frame(frame) : NULL;
}

static void find_transfers(ClgPlaces *places)
{
    const ClgModel *model = places->model;
    for (ClgIndex i = 0; i < places->n_places; i++)
        places->places[i].transfer = CLG_NONE;
    if (places->n_blocking_enqueues < CLG_SHORTEST_LOOP)
        return;
    g_autoptr(GHashTable) by_line = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autofree uint8_t *seen = clg_bits_new(model->n_sites);
    for (ClgIndex command = 0; command < model->n_commands; command++) {
        ClgIndex call = model->commands[command].call;
        ClgIndex site = model->calls[call].site;
        if (!model->sites[site].blocking || clg_bit_is_set(seen, site) ||
            !clg_place_is_in_loop(clg_place_of(places, call)))
            continue;
        clg_bit_set(seen, site);
        char *line = name_source_line(model, site);
        if (line != NULL)
            g_hash_table_insert(by_line, line, GUINT_TO_POINTER(call));
    }
    for (ClgIndex site = 0; site < model->n_sites; site++) {
        g_autofree char *line = name_source_line(model, site);
        gpointer call = NULL;
        if (line != NULL && g_hash_table_lookup_extended(by_line, line, NULL, &call))
            places->places[places->of_site[site]].transfer = GPOINTER_TO_UINT(call);
    }
}

ClgPlaces *clg_places_new(const ClgGraph *graph)
{
    const ClgModel *model = graph->model;
    ClgPlaces *places = g_new0(ClgPlaces, 1);
    places->model = model;
    places->places = g_new0(ClgPlace, model->n_sites + 1);
    places->of_site = g_new0(ClgIndex, model->n_sites + 1);
    g_autoptr(GHashTable) by_name = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (ClgIndex site = 0; site < model->n_sites; site++) {
        char *name = name_place(model, &model->sites[site]);
        gpointer place = NULL;
        if (!g_hash_table_lookup_extended(by_name, name, NULL, &place))
            place = GUINT_TO_POINTER(places->n_places++);
        g_hash_table_insert(by_name, name, place);
        ClgIndex index = places->of_site[site] = GPOINTER_TO_UINT(place);
        ClgIndex process = model->threads[model->sites[site].thread].process;
        if (g_hash_table_add(seen, g_strdup_printf("%u %u", index, process)))
            places->places[index].n_processes++;
    }
    count_calls(places, graph);
    find_transfers(places);
    return places;
}

void clg_places_free(ClgPlaces *places)
{
    if (places == NULL)
        return;
    g_free(places->places);
    g_free(places->of_site);
    g_free(places);
}

/* The frame so many levels out from a site's own, or NULL. */
static const ClgFrame *frame_above(const ClgModel *model, ClgIndex site, uint32_t levels)
{
    const ClgStack *stack = &model->stacks[model->sites[site].stack];
    if (stack->own_frame == CLG_NONE || stack->own_frame + levels - stack->first >= stack->count)
        return NULL;
    return &model->frames[stack->own_frame + levels];
}

static bool is_same_line(const ClgFrame *a, const ClgFrame *b)
{
    return a != NULL && b != NULL && a->file != NULL && a->line == b->line &&
           g_strcmp0(a->file, b->file) == 0;
}

/* Whether the function of a frame enqueues commands at some other place, itself or below. */
static bool also_enqueues(const ClgPlaces *places, ClgIndex place, const ClgFrame *helper)
{
    const ClgModel *model = places->model;
    for (ClgIndex site = 0; site < model->n_sites; site++) {
        if (model->sites[site].kind != CLG_CALL_ENQUEUE || places->of_site[site] == place)
            continue;
        const ClgStack *stack = &model->stacks[model->sites[site].stack];
        for (uint32_t i = 0; i < stack->count; i++) {
            const ClgFrame *frame = &model->frames[stack->first + i];
            if (g_strcmp0(frame->function, helper->function) == 0 &&
                g_strcmp0(frame->file, helper->file) == 0)
                return true;
        }
    }
    return false;
}

typedef struct {
    ClgIndex site;
    uint32_t count;
} Caller;

/* Looks at the lines that call a helper, `level` frames out from `site`, and returns a site of the
 * one with most instances. A line is innocent if it has no instance, or too few to be a loop. */
static ClgIndex find_worst_caller(const ClgPlaces *places, ClgIndex site, uint32_t level,
                                  const uint32_t *counts, bool *any_innocent)
{
    const ClgModel *model = places->model;
    g_autoptr(GHashTable) callers = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    for (ClgIndex other = 0; other < model->n_sites; other++) {
        const ClgFrame *frame = frame_above(model, other, level);
        if (places->of_site[other] != places->of_site[site] || frame == NULL ||
            frame->file == NULL ||
            !is_same_line(frame_above(model, other, level - 1),
                          frame_above(model, site, level - 1)))
            continue;
        g_autofree char *name = name_frame(frame);
        Caller *caller = g_hash_table_lookup(callers, name);
        if (caller == NULL)
            g_hash_table_insert(callers, g_steal_pointer(&name), caller = g_new0(Caller, 1));
        if (caller->count == 0)
            caller->site = other;
        caller->count += counts[other];
    }
    Caller worst = {site, 0};
    uint32_t fewest = UINT32_MAX;
    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, callers);
    for (gpointer value = NULL; g_hash_table_iter_next(&iterator, NULL, &value);) {
        const Caller *caller = value;
        if (caller->count > worst.count ||
            (caller->count == worst.count && caller->site < worst.site))
            worst = *caller;
        fewest = MIN(fewest, caller->count);
    }
    *any_innocent = fewest == 0 || (fewest < CLG_SHORTEST_LOOP && worst.count >= CLG_SHORTEST_LOOP);
    return worst.count > 0 ? worst.site : CLG_NONE;
}

ClgIndex clg_places_blame(const ClgPlaces *places, ClgIndex *site, const uint32_t *counts)
{
    enum { MOST_HELPERS = 4 };
    const ClgModel *model = places->model;
    const ClgFrame *blamed = frame_above(model, *site, 0);
    if (blamed == NULL)
        return CLG_NONE;
    ClgIndex path = *site;
    for (uint32_t level = 1; level <= MOST_HELPERS; level++) {
        if (also_enqueues(places, places->of_site[path], frame_above(model, path, level - 1)))
            break;
        bool any_innocent = false;
        path = find_worst_caller(places, path, level, counts, &any_innocent);
        if (path == CLG_NONE)
            break;
        if (any_innocent) {
            blamed = frame_above(model, path, level);
            *site = path;
        }
    }
    return (ClgIndex)(blamed - model->frames);
}
