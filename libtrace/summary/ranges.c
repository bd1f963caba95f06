#include "libtrace/summary/ranges.h"

#include "libtrace/analysis/base/sample.h"
#include "libtrace/analysis/base/support.h"
#include "libtrace/model/keys.h"
#include "libtrace/model/phrase.h"

/* A thread's commands so far. */
typedef struct {
    ClgTime enqueued_ns;
    ClgTime device_ns;
} Total;

static GArray **sum_commands(const ClgModel *model)
{
    GArray **totals = g_new0(GArray *, model->n_threads + 1);
    for (ClgIndex i = 0; i < model->n_ranges; i++) {
        GArray **thread = &totals[model->ranges[i].thread];
        if (*thread == NULL)
            *thread =
                g_array_append_val(g_array_new(FALSE, FALSE, sizeof(Total)), ((Total){-1, 0}));
    }
    for (ClgIndex i = 0; model->n_ranges > 0 && i < model->n_commands; i++) {
        ClgIndex call = model->commands[i].call;
        GArray *thread = totals[clg_thread_of_call(model, call)];
        if (thread == NULL)
            continue;
        Total total = {model->calls[call].begin_ns,
                       g_array_index(thread, Total, thread->len - 1).device_ns};
        clg_time_add(&total.device_ns,
                     clg_has_times(model, i) ? clg_length_of_command(model, i) : 0);
        g_array_append_val(thread, total);
    }
    return totals;
}

/* Of items that begin with a time, in its order: how many are earlier, given that `known` are. The
 * search goes on from there, as ranges come in order and most are short. */
static uint32_t count_earlier(const void *items, size_t size, uint32_t count, uint32_t known,
                              ClgTime at_ns)
{
    for (uint32_t step = 1; step > 0;) {
        bool is_earlier = step <= count - known &&
                          *(const ClgTime *)(const void *)((const char *)items +
                                                           (known + step - 1) * size) < at_ns;
        known += is_earlier ? step : 0;
        count = is_earlier ? count : MIN(count, known + step - 1);
        step = is_earlier ? step * 2 : step / 2;
    }
    return known;
}

static uint32_t count_totals(const GArray *totals, uint32_t known, ClgTime at_ns)
{
    return count_earlier(totals->data, sizeof(Total), totals->len, known, at_ns);
}

static bool follows_on_thread(const ClgModel *model, ClgIndex range)
{
    return range > 0 && model->ranges[range - 1].thread == model->ranges[range].thread;
}

static int compare_groups(const void *a, const void *b)
{
    return clg_time_compare(((const ClgRangeGroup *)b)->total_ns,
                            ((const ClgRangeGroup *)a)->total_ns);
}

ClgRangeFigures *clg_range_figures_new(const ClgModel *model)
{
    ClgRangeFigures *figures = g_new0(ClgRangeFigures, 1);
    g_autofree GArray **totals = sum_commands(model);
    g_autoptr(GHashTable) keys = clg_keys_new();
    g_autoptr(GPtrArray) lengths = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    for (ClgIndex i = 0, n_before = 0; i < model->n_ranges; i++) {
        const ClgNamedRange *range = &model->ranges[i];
        ClgIndex index =
            clg_keys_number(keys, (ClgKey){{(uintptr_t)range->name, (uintptr_t)range->domain}});
        if (index >= figures->n_groups) {
            CLG_MODEL_APPEND(figures, groups, (ClgRangeGroup){.example = i});
            g_ptr_array_add(lengths, g_array_new(FALSE, FALSE, sizeof(ClgTime)));
        }
        ClgRangeGroup *group = &figures->groups[index];
        ClgTime length = range->end_ns - range->begin_ns;
        const GArray *own = totals[range->thread];
        n_before = count_totals(own, follows_on_thread(model, i) ? n_before : 1, range->begin_ns);
        const Total *before = &g_array_index(own, Total, n_before - 1);
        const Total *after =
            &g_array_index(own, Total, count_totals(own, n_before, range->end_ns) - 1);
        g_array_append_val(lengths->pdata[index], length);
        group->count++;
        group->n_commands += (uint32_t)(after - before);
        clg_time_add(&group->total_ns, length);
        clg_time_add(&group->device_ns, after->device_ns - before->device_ns);
        clg_time_raise(&group->max_ns, length);
    }
    for (ClgIndex i = 0; i < figures->n_groups; i++) {
        GArray *values = lengths->pdata[i];
        figures->groups[i].median_ns = clg_select_rank((ClgTime *)(void *)values->data, 0,
                                                       values->len - 1, (values->len - 1) / 2);
    }
    if (figures->n_groups > 0)
        qsort(figures->groups, figures->n_groups, sizeof *figures->groups, compare_groups);
    for (ClgIndex i = 0; i < model->n_threads; i++)
        g_clear_pointer(&totals[i], g_array_unref);
    return figures;
}

void clg_range_figures_free(ClgRangeFigures *figures)
{
    if (figures != NULL)
        g_free(figures->groups);
    g_free(figures);
}

ClgIndex clg_first_call_from(const ClgModel *model, ClgTime at_ns)
{
    if (model->n_calls == 0 || model->calls[0].begin_ns >= at_ns)
        return 0;
    return clg_last_call_by(model, 0, at_ns - 1) + 1;
}

void clg_find_calls_in_range(const ClgModel *model, ClgIndex range, ClgIndex *first, ClgIndex *past)
{
    const ClgNamedRange *own = &model->ranges[range];
    *first = count_earlier(model->calls, sizeof(ClgCall), model->n_calls,
                           follows_on_thread(model, range) ? *first : 0, own->begin_ns);
    *past = count_earlier(model->calls, sizeof(ClgCall), model->n_calls, *first, own->end_ns);
}

const char *clg_phrase_range_name(const ClgNamedRange *range)
{
    return range->domain != NULL ? clg_phrase("%s:%s", range->domain, range->name) : range->name;
}
