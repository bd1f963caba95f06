#include "libtrace/analysis/graph/lengths.h"

#include "libtrace/analysis/base/support.h"

typedef struct {
    ClgIndex shape;
    ClgIndex site; /* CLG_NONE where it stands for the whole shape */
    bool is_drawn; /* the shape's command before it was not timed */
    ClgTime ns;
} Reading;

static bool are_alike(const Reading *a, const Reading *b)
{
    return a->shape == b->shape && a->site == b->site && a->is_drawn == b->is_drawn;
}

static int compare_readings(const void *first, const void *second)
{
    const Reading *a = first;
    const Reading *b = second;
    if (are_alike(a, b))
        return clg_time_compare(a->ns, b->ns);
    if (a->shape != b->shape)
        return a->shape > b->shape ? 1 : -1;
    return a->site != b->site ? (a->site > b->site) - (a->site < b->site)
                              : a->is_drawn - b->is_drawn;
}

/* Commands of one site, name and order of size stand in for each other, as in the recorder. */
static gpointer family_of(const ClgModel *model, ClgIndex command)
{
    const ClgShape *shape = clg_command_shape(model, command);
    uint64_t size = (uint64_t)MAX(1, shape->bytes);
    for (uint32_t i = 0; i < shape->dimensions; i++)
        size *= shape->global[i];
    gsize site = model->calls[model->commands[command].call].site;
    return GSIZE_TO_POINTER((site * 64 + g_bit_storage(size)) * 2654435761U + (gsize)shape->name);
}

static gpointer key_of(ClgIndex site, ClgIndex shape)
{
    return GSIZE_TO_POINTER(((gsize)site << 32 | shape) * 0x9e3779b97f4a7c15U);
}

/* By site and shape: the reading that is the median. Readings that follow an untimed command are
 * preferred, since they are a fair sample. The others were timed for being first or long. Sorts the
 * readings. */
static GHashTable *find_medians(GArray *readings)
{
    GHashTable *medians = g_hash_table_new(NULL, NULL);
    g_array_sort(readings, compare_readings);
    Reading *sorted = (Reading *)readings->data;
    for (guint first = 0, past = 0; first < readings->len; first = past) {
        while (past < readings->len && are_alike(&sorted[past], &sorted[first]))
            past++;
        if (sorted[first].site == CLG_NONE || sorted[first].is_drawn ||
            past - first >= CLG_SHORTEST_LOOP)
            g_hash_table_insert(medians, key_of(sorted[first].site, sorted[first].shape),
                                &sorted[first + (past - first - 1) / 2]);
    }
    return medians;
}

/* Lines may launch one shape with very different arguments, so its median at the command's site
 * comes first. A shape that was never timed is like the last timed one of its family, or else of
 * its site. */
ClgTime *clg_expect_lengths(const ClgModel *model)
{
    g_autoptr(GArray) readings = g_array_new(FALSE, FALSE, sizeof(Reading));
    g_autoptr(GHashTable) last_of_family = g_hash_table_new(NULL, NULL);
    g_autofree const ClgCommand **last_at_site = g_new0(const ClgCommand *, model->n_sites + 1);
    g_autofree bool *was_skipped = g_new0(bool, model->n_shapes + 1);
    g_autofree ClgTime *stand_ins = g_new0(ClgTime, model->n_shapes + 1);
    for (ClgIndex i = 0; i < model->n_commands; i++) {
        ClgIndex shape = model->commands[i].shape;
        ClgIndex site = model->calls[model->commands[i].call].site;
        if (clg_has_times(model, i)) {
            ClgTime length = clg_length_of_command(model, i);
            const Reading both[] = {{shape, site, was_skipped[shape], length},
                                    {shape, CLG_NONE, was_skipped[shape], length}};
            g_array_append_vals(readings, both, G_N_ELEMENTS(both));
            g_hash_table_insert(last_of_family, family_of(model, i), &model->commands[i]);
            last_at_site[site] = &model->commands[i];
        } else if (!was_skipped[shape]) {
            const ClgCommand *like = g_hash_table_lookup(last_of_family, family_of(model, i));
            like = like != NULL ? like : last_at_site[site];
            stand_ins[shape] = like != NULL ? like->end_ns - like->start_ns : CLG_NO_TIME;
        }
        was_skipped[shape] = !clg_has_times(model, i);
    }
    g_autoptr(GHashTable) medians = find_medians(readings);
    ClgTime *lengths = g_new0(ClgTime, model->n_commands + 1);
    for (ClgIndex i = 0; i < model->n_commands; i++) {
        ClgIndex shape = model->commands[i].shape;
        const Reading *median = NULL;
        if (readings->len > 0 && !clg_has_times(model, i)) {
            ClgIndex site = model->calls[model->commands[i].call].site;
            median = g_hash_table_lookup(medians, key_of(site, shape));
            median =
                median != NULL ? median : g_hash_table_lookup(medians, key_of(CLG_NONE, shape));
        }
        lengths[i] = median != NULL ? median->ns : stand_ins[shape];
    }
    return lengths;
}
