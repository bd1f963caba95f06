#include "libtrace/analysis/findings/dominant.h"

#include "libtrace/analysis/base/support.h"
#include "libtrace/analysis/base/thresholds.h"
#include "libtrace/analysis/graph/capacity.h"
#include "libtrace/model/keys.h"

static int compare_totals(const void *a, const void *b)
{
    return clg_time_compare(((const ClgDominantKernel *)b)->total_ns,
                            ((const ClgDominantKernel *)a)->total_ns);
}

GArray *clg_list_dominant_kernels(const ClgAnalysis *analysis)
{
    const ClgModel *model = analysis->model;
    GArray *kernels = g_array_new(FALSE, FALSE, sizeof(ClgDominantKernel));
    g_autoptr(GHashTable) numbers = clg_keys_new();
    for (ClgIndex i = 0; i < model->n_shapes; i++) {
        const ClgShape *shape = &model->shapes[i];
        if (shape->name == NULL || analysis->shape_ns[i] == 0)
            continue;
        ClgIndex number =
            clg_keys_number(numbers, (ClgKey){{(uintptr_t)shape->name, shape->variant}});
        if (number == kernels->len)
            g_array_append_vals(kernels, &(ClgDominantKernel){i, 0}, 1);
        ClgDominantKernel *kernel = &g_array_index(kernels, ClgDominantKernel, number);
        kernel->shape =
            analysis->shape_ns[i] > analysis->shape_ns[kernel->shape] ? i : kernel->shape;
        clg_time_add(&kernel->total_ns, analysis->shape_ns[i]);
    }
    g_array_sort(kernels, compare_totals);
    ClgTime least_ns = MAX(clg_working_time(analysis->part_ns) / CLG_LARGE_PART, CLG_LEAST_SAVING);
    while (kernels->len > 0 &&
           g_array_index(kernels, ClgDominantKernel, kernels->len - 1).total_ns < least_ns)
        g_array_set_size(kernels, kernels->len - 1);
    return kernels;
}

static bool is_examined(const ClgModel *model, const ClgShape *shape, bool needs_lines)
{
    for (ClgIndex i = 0; i < model->n_examinations; i++) {
        const ClgExamination *examination = &model->examinations[i];
        if (clg_shapes_share_kernel(&model->shapes[examination->shape], shape) &&
            (needs_lines ? examination->work_items > 0 : examination->median_ns != CLG_NO_TIME))
            return true;
    }
    return false;
}

bool clg_find_unexamined_kernel(const ClgAnalysis *analysis, bool needs_lines,
                                ClgDominantKernel *found)
{
    g_autoptr(GArray) kernels = clg_list_dominant_kernels(analysis);
    for (guint i = 0; i < kernels->len; i++) {
        *found = g_array_index(kernels, ClgDominantKernel, i);
        if (!is_examined(analysis->model, &analysis->model->shapes[found->shape], needs_lines))
            return true;
    }
    return false;
}

/* A single work-item is how an FPGA's kernels are written. */
static bool is_narrow(const ClgCapacity *capacity, const ClgShape *shape)
{
    ClgIndex device = capacity->model->queues[shape->queue].device;
    return capacity->traits[device]->units != CLG_UNITS_SAY_NOTHING &&
           clg_shape_work_items(shape) > 1 &&
           clg_capacity_occupancy(capacity, shape) <= CLG_LOW_OCCUPANCY;
}

bool clg_dominant_kernels_are_cleared(const ClgAnalysis *analysis)
{
    const ClgModel *model = analysis->model;
    g_autoptr(GArray) kernels = clg_list_dominant_kernels(analysis);
    ClgCapacity *capacity = clg_capacity_new(model);
    bool are_cleared = kernels->len > 0;
    for (guint i = 0; i < kernels->len; i++) {
        const ClgShape *shape = &model->shapes[g_array_index(kernels, ClgDominantKernel, i).shape];
        are_cleared &= is_examined(model, shape, true) && !is_narrow(capacity, shape);
    }
    clg_capacity_free(capacity);
    return are_cleared;
}
