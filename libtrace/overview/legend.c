#include "libtrace/overview/legend.h"

#include "libtrace/model/describe.h"

/* The last kernel inks, which the smallest kernels share. */
enum { SHARED_INKS = 3 };

static ClgInk ink_of_command_kind(ClgCommandKind kind)
{
    if (kind == CLG_COMMAND_KERNEL)
        return CLG_INK_KERNEL;
    if (kind == CLG_COMMAND_WRITE)
        return CLG_INK_WRITE;
    if (kind == CLG_COMMAND_READ)
        return CLG_INK_READ;
    return clg_command_kind_is_transfer(kind) ? CLG_INK_OTHER_TRANSFER : CLG_INK_MARKER;
}

static ClgInk ink_of_site(const ClgSite *site)
{
    if (site->kind == CLG_CALL_POLL)
        return CLG_INK_POLL;
    if (site->kind == CLG_CALL_BUILD)
        return CLG_INK_BUILD;
    return site->blocking ? CLG_INK_WAIT : CLG_INK_CALL;
}

static void free_name(void *name)
{
    g_free(((ClgName *)name)->label);
    g_free(name);
}

static int compare_totals(const void *a, const void *b)
{
    ClgTime first = (*(ClgName *const *)a)->total_ns;
    ClgTime second = (*(ClgName *const *)b)->total_ns;
    return (first < second) - (first > second);
}

static void collect_names(ClgLegend *legend)
{
    const ClgModel *model = legend->summary->model;
    g_autoptr(GHashTable) by_text = g_hash_table_new(NULL, NULL);
    legend->names = g_ptr_array_new_with_free_func(free_name);
    legend->name_of_shape = g_new(ClgName *, model->n_shapes);
    for (ClgIndex i = 0; i < model->n_shapes; i++) {
        const ClgShape *shape = &model->shapes[i];
        const char *interned = clg_phrase_take(clg_describe_shape(shape));
        ClgName *name = g_hash_table_lookup(by_text, interned);
        if (name == NULL) {
            name = g_new(ClgName, 1);
            *name =
                (ClgName){clg_describe_printable(interned), ink_of_command_kind(shape->kind), 0};
            g_hash_table_insert(by_text, (char *)interned, name);
            g_ptr_array_add(legend->names, name);
        }
        legend->name_of_shape[i] = name;
        clg_time_add(&name->total_ns, legend->summary->analysis->shape_ns[i]);
    }
    g_ptr_array_sort(legend->names, compare_totals);
}

static void choose_kernel_inks(ClgLegend *legend, const ClgLegend *like)
{
    g_autoptr(GHashTable) known = g_hash_table_new(g_str_hash, g_str_equal);
    unsigned taken = 0;
    for (unsigned i = 0; like != NULL && i < like->names->len; i++) {
        ClgName *name = like->names->pdata[i];
        g_hash_table_insert(known, name->label, name);
        taken |= 1U << name->ink;
    }
    for (unsigned i = 0; i < legend->names->len; i++) {
        ClgName *name = legend->names->pdata[i];
        if (name->ink != CLG_INK_KERNEL)
            continue;
        const ClgName *same = g_hash_table_lookup(known, name->label);
        unsigned ink = (unsigned)__builtin_ctz(~taken);
        if (ink >= CLG_N_KERNEL_INKS)
            ink = CLG_N_KERNEL_INKS - 1 - g_str_hash(name->label) % SHARED_INKS;
        name->ink = same != NULL ? same->ink : (ClgInk)ink;
        taken |= 1U << name->ink;
    }
}

ClgLegend *clg_legend_new(const ClgSummary *summary, const ClgLegend *like)
{
    const ClgModel *model = summary->model;
    ClgLegend *legend = g_new0(ClgLegend, 1);
    legend->summary = summary;
    collect_names(legend);
    choose_kernel_inks(legend, like);
    legend->ink_of_site = g_new(uint8_t, model->n_sites);
    for (ClgIndex i = 0; i < model->n_sites; i++) {
        legend->ink_of_site[i] = (uint8_t)ink_of_site(&model->sites[i]);
        legend->call_inks |= 1U << legend->ink_of_site[i];
    }
    return legend;
}

void clg_legend_free(ClgLegend *legend)
{
    g_free(legend->ink_of_site);
    g_free(legend->name_of_shape);
    g_ptr_array_unref(legend->names);
    g_free(legend);
}

bool clg_legends_have_same_inks(const ClgLegend *a, const ClgLegend *b)
{
    for (ClgIndex i = 0; i < a->summary->model->n_shapes; i++) {
        if (a->name_of_shape[i]->ink != b->name_of_shape[i]->ink)
            return false;
    }
    return true;
}
