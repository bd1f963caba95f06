#include "libtrace/ingest/wrappers.h"

#include "libtrace/model/own-code.h"

enum { DEEPEST_WRAPPER = 4, FEWEST_CALLERS = 3, FEWEST_KERNELS = 3, NEARLY_ALL_PERCENT = 80 };

/* One stack by which a function is reached, and how far out the blame has got on it. */
typedef struct {
    ClgIndex stack;
    ClgIndex frame;
} Way;

static guint hash_frame(gconstpointer data)
{
    const ClgFrame *frame = data;
    return g_direct_hash(frame->file) + frame->line +
           (frame->file == NULL ? (guint)frame->offset : 0);
}

static gboolean is_same_frame(gconstpointer first, gconstpointer second)
{
    const ClgFrame *a = first;
    const ClgFrame *b = second;
    return a->file == b->file && a->line == b->line &&
           (a->file != NULL || (a->module == b->module && a->offset == b->offset));
}

/* The frame that nearly all ways have reached, or NULL. Also counts the different ones. */
static const ClgFrame *find_shared_frame(const ClgModel *model, const GArray *ways, guint *n_frames)
{
    g_autoptr(GHashTable) counts = g_hash_table_new(hash_frame, is_same_frame);
    const ClgFrame *shared = NULL;
    for (guint i = 0; i < ways->len; i++) {
        ClgFrame *frame = &model->frames[g_array_index(ways, Way, i).frame];
        guint count = GPOINTER_TO_UINT(g_hash_table_lookup(counts, frame)) + 1;
        g_hash_table_insert(counts, frame, GUINT_TO_POINTER(count));
        if (100 * (uint64_t)count >= NEARLY_ALL_PERCENT * (uint64_t)ways->len)
            shared = frame;
    }
    *n_frames = g_hash_table_size(counts);
    return shared;
}

/* Keeps the ways that lead through the frame, each moved to its caller. */
static void step_out(const ClgModel *model, GArray *ways, const ClgFrame *shared)
{
    for (guint i = ways->len; i-- > 0;) {
        Way *way = &g_array_index(ways, Way, i);
        const ClgStack *stack = &model->stacks[way->stack];
        ClgIndex next = way->frame + 1;
        bool leads_through = is_same_frame(&model->frames[way->frame], shared);
        way->frame = clg_find_own_frame(model, next, stack->first + stack->count - next);
        if (!leads_through || way->frame == CLG_NONE)
            g_array_remove_index_fast(ways, i);
    }
}

/* A line of source is where a fix goes, unless it launches all kinds of kernels. */
static void pass_over(ClgModel *model, GArray *ways, bool launches_many)
{
    for (int depth = 0; depth <= DEEPEST_WRAPPER && ways->len >= FEWEST_CALLERS; depth++) {
        guint n_frames;
        const ClgFrame *shared = find_shared_frame(model, ways, &n_frames);
        if (shared != NULL && shared->file != NULL && !launches_many)
            return;
        if (shared != NULL) {
            step_out(model, ways, shared);
            continue;
        }
        for (guint i = 0; n_frames >= FEWEST_CALLERS && i < ways->len; i++) {
            const Way *way = &g_array_index(ways, Way, i);
            model->stacks[way->stack].own_frame = way->frame;
        }
        return;
    }
}

static guint count_kernels(const ClgModel *model)
{
    g_autoptr(GHashTable) names = g_hash_table_new(NULL, NULL);
    for (ClgIndex i = 0; i < model->n_shapes; i++) {
        if (model->shapes[i].name != NULL)
            g_hash_table_add(names, (gpointer)model->shapes[i].name);
    }
    return g_hash_table_size(names);
}

void clg_pass_over_wrappers(ClgModel *model)
{
    g_autoptr(GHashTable) by_function =
        g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)g_array_unref);
    g_autofree bool *seen = g_new0(bool, model->n_stacks + 1);
    for (const ClgSite *site = model->sites; site < model->sites + model->n_sites; site++) {
        Way way = {site->stack, model->stacks[site->stack].own_frame};
        if (seen[site->stack] || way.frame == CLG_NONE)
            continue;
        seen[site->stack] = true;
        GArray *ways = g_hash_table_lookup(by_function, site->function);
        if (ways == NULL)
            g_hash_table_insert(by_function, (gpointer)site->function,
                                ways = g_array_new(FALSE, FALSE, sizeof(Way)));
        g_array_append_val(ways, way);
    }
    bool has_many_kernels = count_kernels(model) >= FEWEST_KERNELS;
    GHashTableIter functions;
    g_hash_table_iter_init(&functions, by_function);
    for (gpointer name, ways; g_hash_table_iter_next(&functions, &name, &ways);)
        pass_over(model, ways, has_many_kernels && g_str_equal(name, "clEnqueueNDRangeKernel"));
}
