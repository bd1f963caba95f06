#include "libtrace/analysis/rules/launch-shape.h"

static ClgTime *find_mean_lengths(const ClgModel *model)
{
    ClgTime *lengths = g_new0(ClgTime, model->n_shapes + 1);
    g_autofree uint32_t *counts = g_new0(uint32_t, model->n_shapes + 1);
    for (ClgIndex command = 0; command < model->n_commands; command++) {
        if (clg_has_times(model, command)) {
            clg_time_add(&lengths[model->commands[command].shape],
                         clg_length_of_command(model, command));
            counts[model->commands[command].shape]++;
        }
    }
    for (ClgIndex i = 0; i < model->n_shapes; i++)
        lengths[i] /= MAX(1, counts[i]);
    return lengths;
}

/* NULL if no shape wastes anything. */
static double *measure_shapes(const ClgScene *scene, ClgWasteMeasure *measure)
{
    const ClgModel *model = scene->model;
    g_autofree double *wastes = g_new0(double, model->n_shapes + 1);
    g_autofree ClgTime *means = find_mean_lengths(model);
    bool any = false;
    for (ClgIndex i = 0; i < model->n_shapes; i++) {
        const ClgShape *shape = &model->shapes[i];
        if (shape->kind != CLG_COMMAND_KERNEL || clg_shape_work_items(shape) <= 1 ||
            clg_traits_of_shape(scene, shape)->units == CLG_UNITS_SAY_NOTHING)
            continue;
        wastes[i] = measure(scene, shape, means[i]);
        any |= wastes[i] > 0;
    }
    return any ? g_steal_pointer(&wastes) : NULL;
}

/* A bit for each kernel that ran beside another on its engine. */
static uint8_t *find_accompanied(const ClgGraph *graph)
{
    const ClgModel *model = graph->model;
    uint8_t *accompanied = clg_bits_new(model->n_commands);
    g_autofree ClgIndex *latest = clg_indexes_new(graph->capacity->n_engines);
    for (uint32_t i = 0; i < graph->n_timed; i++) {
        ClgIndex command = clg_graph_started(graph, i);
        if (!clg_is_kernel(model, command))
            continue;
        ClgIndex *other = &latest[clg_capacity_demand(graph->capacity, command).engine];
        if (*other != CLG_NONE &&
            model->commands[*other].end_ns - model->commands[command].start_ns >
                clg_length_of_command(model, command) / 2) {
            clg_bit_set(accompanied, *other);
            clg_bit_set(accompanied, command);
        }
        if (*other == CLG_NONE || model->commands[command].end_ns > model->commands[*other].end_ns)
            *other = command;
    }
    return accompanied;
}

static void note_unjudged(const ClgScene *scene, ClgCollector *collector)
{
    const ClgModel *model = scene->model;
    bool any = false;
    for (ClgIndex i = 0; i < model->n_devices; i++)
        any |= scene->graph->capacity->traits[i]->units == CLG_UNITS_SAY_NOTHING;
    uint32_t n_kernels = 0;
    uint32_t n_unjudged = 0;
    for (ClgIndex command = 0; any && command < model->n_commands; command++) {
        const ClgShape *shape = clg_command_shape(model, command);
        n_kernels += shape->kind == CLG_COMMAND_KERNEL;
        n_unjudged += shape->kind == CLG_COMMAND_KERNEL && clg_shape_work_items(shape) > 1 &&
                      clg_traits_of_shape(scene, shape)->units == CLG_UNITS_SAY_NOTHING;
    }
    clg_collector_miss(collector, n_unjudged, n_kernels, "the size of the device is not known",
                       "kernel");
}

void clg_launches_collect(const ClgScene *scene, ClgCollector *collector, ClgWasteMeasure *measure,
                          ClgRemedyKind remedy)
{
    const ClgModel *model = scene->model;
    note_unjudged(scene, collector);
    g_autofree double *wastes = measure_shapes(scene, measure);
    if (wastes == NULL)
        return;
    g_autofree uint8_t *accompanied =
        remedy == CLG_REMEDY_MORE_WORK_ITEMS ? find_accompanied(scene->graph) : NULL;
    for (ClgIndex command = 0; command < model->n_commands; command++) {
        ClgIndex call = model->commands[command].call;
        double waste = wastes[model->commands[command].shape];
        if (waste <= 0 || !clg_has_times(model, command) ||
            (accompanied != NULL && clg_bit_is_set(accompanied, command)))
            continue;
        ClgTime length =
            clg_changes_trim(&scene->fixed, call, clg_length_of_command(model, command));
        ClgTime loss = clg_time_scale(length, waste);
        clg_collector_add(collector, call, loss, remedy);
        clg_collector_expect(collector, call, call, CLG_EXPECT_SHORTER, loss);
    }
}
