#include "libtrace/analysis/rules/launch-shape.h"

/* NULL if no shape wastes anything. */
static double *measure_shapes(const ClgScene *scene, ClgWasteMeasure *measure)
{
    const ClgModel *model = scene->model;
    g_autofree double *wastes = g_new0(double, model->n_shapes + 1);
    bool any = false;
    for (ClgIndex i = 0; i < model->n_shapes; i++) {
        const ClgShape *shape = &model->shapes[i];
        if (shape->kind != CLG_COMMAND_KERNEL || clg_shape_work_items(shape) <= 1 ||
            clg_traits_of_shape(scene, shape)->units == CLG_UNITS_SAY_NOTHING)
            continue;
        wastes[i] = measure(scene, shape, scene->mean_ns[i]);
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

/* For each shape, whether it is of a kernel and passes the test. NULL if none does. */
static bool *test_shapes(const ClgModel *model, ClgShapeTest *test)
{
    g_autofree bool *passes = g_new(bool, model->n_shapes + 1);
    bool any = false;
    for (ClgIndex i = 0; i < model->n_shapes; i++)
        any |= passes[i] =
            model->shapes[i].kind == CLG_COMMAND_KERNEL && test(model, &model->shapes[i]);
    return any ? g_steal_pointer(&passes) : NULL;
}

void clg_launches_miss(const ClgScene *scene, ClgCollector *collector, ClgShapeTest *test,
                       const char *lack)
{
    const ClgModel *model = scene->model;
    g_autofree bool *passes = test_shapes(model, test);
    uint32_t n_kernels = 0;
    uint32_t n_unjudged = 0;
    for (ClgIndex command = 0; passes != NULL && command < model->n_commands; command++) {
        n_kernels += clg_is_kernel(model, command);
        n_unjudged += passes[model->commands[command].shape];
    }
    clg_collector_miss(collector, n_unjudged, n_kernels, lack, "kernel");
}

static void add_launch(const ClgScene *scene, ClgCollector *collector, ClgIndex command,
                       double waste, ClgRemedyKind remedy)
{
    ClgIndex call = scene->model->commands[command].call;
    ClgTime length =
        clg_changes_trim(&scene->fixed, call, clg_length_of_command(scene->model, command));
    ClgTime loss = clg_time_scale(length, waste);
    clg_collector_add(collector, call, loss, remedy);
    clg_collector_expect(collector, call, call, CLG_EXPECT_SHORTER, loss);
}

void clg_launches_collect_whole(const ClgScene *scene, ClgCollector *collector, ClgShapeTest *test,
                                ClgRemedyKind remedy)
{
    const ClgModel *model = scene->model;
    g_autofree bool *passes = test_shapes(model, test);
    if (passes != NULL)
        clg_collector_require_times(collector);
    for (ClgIndex command = 0; passes != NULL && command < model->n_commands; command++) {
        if (passes[model->commands[command].shape] && clg_has_times(model, command))
            add_launch(scene, collector, command, 1, remedy);
    }
}

static bool has_unknown_device(const ClgModel *model, const ClgShape *shape)
{
    return clg_shape_work_items(shape) > 1 &&
           clg_traits_of_device(clg_device_of_shape(model, shape))->units == CLG_UNITS_SAY_NOTHING;
}

void clg_launches_collect(const ClgScene *scene, ClgCollector *collector, ClgWasteMeasure *measure,
                          ClgRemedyKind remedy)
{
    const ClgModel *model = scene->model;
    clg_launches_miss(scene, collector, has_unknown_device, "the size of the device is not known");
    g_autofree double *wastes = measure_shapes(scene, measure);
    if (wastes == NULL)
        return;
    g_autofree uint8_t *accompanied =
        remedy == CLG_REMEDY_MORE_WORK_ITEMS ? find_accompanied(scene->graph) : NULL;
    for (ClgIndex command = 0; command < model->n_commands; command++) {
        double waste = wastes[model->commands[command].shape];
        if (waste > 0 && clg_has_times(model, command) &&
            (accompanied == NULL || !clg_bit_is_set(accompanied, command)))
            add_launch(scene, collector, command, waste, remedy);
    }
}
