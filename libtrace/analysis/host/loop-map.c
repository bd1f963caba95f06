#include "libtrace/analysis/host/loop-map.h"

#include "libtrace/model/keys.h"

ClgLoopEntry clg_enter_loop(ClgOccurrences path, uint32_t *past)
{
    if (path.count < CLG_SHORTEST_LOOP)
        return CLG_IN_NO_LOOP;
    ClgLoopEntry entry = path.first < *past ? CLG_IN_SAME_LOOP : CLG_IN_NEW_LOOP;
    *past = MAX(*past, path.last + 1);
    return entry;
}

/* By lines rather than addresses, since a compiler may unroll a loop or peel off its first round.
 */
static uint64_t hash_stack(const ClgModel *model, const ClgStack *stack)
{
    uint64_t hash = 0;
    for (uint32_t i = 0; i < stack->count; i++) {
        ClgLine line = clg_line_of(&model->frames[stack->first + i]);
        hash = ((hash ^ (uintptr_t)line.path) * 0x9e3779b97f4a7c15U + line.position) *
               0xbf58476d1ce4e5b9U;
        hash ^= hash >> 32;
    }
    return hash;
}

ClgIndex *clg_number_paths(const ClgModel *model)
{
    ClgIndex *paths = clg_indexes_new(model->n_sites);
    g_autoptr(GHashTable) keys = clg_keys_new();
    for (ClgIndex i = 0; i < model->n_sites; i++) {
        const ClgSite *site = &model->sites[i];
        uint64_t hash = hash_stack(model, &model->stacks[site->stack]);
        paths[i] = clg_keys_number(keys, (ClgKey){{hash, (uintptr_t)site->function}});
    }
    return paths;
}

/* The calls of a site, and the sequence of calls in which they are looked at. */
typedef struct {
    ClgIndex site;
    ClgIndex path;
    ClgIndex sequence; /* a thread; or, from `n_threads` on, a process */
    ClgOccurrences own;
    ClgOccurrences of_path; /* in that sequence */
} Entry;

/* In the order of their first calls. */
static GArray *list_sites(const ClgModel *model)
{
    g_autofree ClgIndex *paths = clg_number_paths(model);
    g_autofree ClgOccurrences *of_site = g_new0(ClgOccurrences, model->n_sites + 1);
    GArray *entries = g_array_new(FALSE, FALSE, sizeof(Entry));
    for (ClgIndex call = 0; call < model->n_calls; call++) {
        ClgIndex site = model->calls[call].site;
        if (of_site[site].count++ == 0) {
            of_site[site].first = call;
            g_array_append_val(entries,
                               ((Entry){site, paths[site], .sequence = model->sites[site].thread}));
        }
        of_site[site].last = call;
    }
    for (guint i = 0; i < entries->len; i++)
        g_array_index(entries, Entry, i).own = of_site[g_array_index(entries, Entry, i).site];
    return entries;
}

static void add_up_paths(Entry *entries, uint32_t count)
{
    g_autoptr(GHashTable) keys = clg_keys_new();
    g_autofree ClgIndex *numbers = g_new(ClgIndex, count + 1);
    g_autofree ClgOccurrences *sums = g_new0(ClgOccurrences, count + 1);
    for (uint32_t i = 0; i < count; i++) {
        numbers[i] = clg_keys_number(keys, (ClgKey){{entries[i].sequence, entries[i].path}});
        ClgOccurrences *sum = &sums[numbers[i]];
        ClgOccurrences own = entries[i].own;
        *sum = (ClgOccurrences){sum->count + own.count, sum->count > 0 ? sum->first : own.first,
                                MAX(sum->last, own.last)};
    }
    for (uint32_t i = 0; i < count; i++)
        entries[i].of_path = sums[numbers[i]];
}

/* A loop may start a thread for each round. So a path that its thread takes too seldom is counted
 * over its process. */
ClgLoopMap *clg_loop_map_new(const ClgModel *model)
{
    ClgLoopMap *map = g_new(ClgLoopMap, 1);
    *map = (ClgLoopMap){model, .loop_of_site = clg_indexes_new(model->n_sites)};
    g_autoptr(GArray) list = list_sites(model);
    Entry *entries = (Entry *)(void *)list->data;
    add_up_paths(entries, list->len);
    for (uint32_t i = 0; i < list->len; i++) {
        if (entries[i].of_path.count < CLG_SHORTEST_LOOP)
            entries[i].sequence = model->n_threads + model->threads[entries[i].sequence].process;
    }
    add_up_paths(entries, list->len);

    size_t n_sequences = (size_t)model->n_threads + model->n_processes;
    g_autofree uint32_t *pasts = g_new0(uint32_t, n_sequences + 1);
    g_autofree ClgIndex *current = clg_indexes_new(n_sequences);
    for (uint32_t i = 0; i < list->len; i++) {
        ClgIndex sequence = entries[i].sequence;
        ClgLoopEntry entry = clg_enter_loop(entries[i].of_path, &pasts[sequence]);
        if (entry == CLG_IN_NEW_LOOP)
            current[sequence] = map->n_loops++;
        if (entry != CLG_IN_NO_LOOP)
            map->loop_of_site[entries[i].site] = current[sequence];
    }
    return map;
}

void clg_loop_map_free(ClgLoopMap *map)
{
    g_free(map->loop_of_site);
    g_free(map);
}
