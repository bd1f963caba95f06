#include "tests/viewer/scenes.h"

ClgModel *scene_waits_in_loop(uint32_t count)
{
    Sim *sim = sim_new((SimDriver){0});
    SimQueue queue = sim_queue(sim, sim_device(sim, CLG_DEVICE_GPU, 4), false);
    SimBuffer buffer = sim_buffer(sim);
    sim_work(sim, 100 * MS);
    for (uint32_t i = 0; i < count; i++)
        sim_wait(sim, SCENE_WAIT_LINE,
                 sim_enqueue(sim, 10, (SimCommand){queue, SCENE_KERNEL_NS, .writes = buffer}));
    return sim_end(sim);
}

ClgModel *scene_ranks(uint32_t count)
{
    Sim *sim = sim_new((SimDriver){0});
    for (uint32_t rank = 0; rank < count; rank++) {
        if (rank > 0)
            sim_process(sim, 0);
        SimQueue queue = sim_queue(sim, sim_device(sim, CLG_DEVICE_GPU, 4), false);
        sim_enqueue(sim, 10, (SimCommand){.queue = queue, .ns = (count - rank) * MS});
        sim_finish(sim, 11, queue);
    }
    ClgModel *model = sim_end(sim);
    for (uint32_t i = 0; i < count; i++)
        model->processes[i].rank = (int32_t)(count - 1 - i);
    return model;
}

ClgModel *scene_random(guint32 seed)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    Sim *sim = sim_new((SimDriver){.noise_seed = seed});
    SimDevice device = sim_device(sim, CLG_DEVICE_GPU, 4);
    SimQueue queues[] = {sim_queue(sim, device, true), sim_queue(sim, device, false)};
    for (int i = g_rand_int_range(random, 1, 700); i > 0; i--) {
        SimCommand command = {.queue = queues[g_rand_boolean(random)],
                              .ns = (ClgTime)1 << g_rand_int_range(random, 0, 22),
                              .kind =
                                  g_rand_boolean(random) ? CLG_COMMAND_KERNEL : CLG_COMMAND_WRITE};
        sim_enqueue(sim, (uint32_t)g_rand_int_range(random, 10, 14), command);
        if (g_rand_int_range(random, 0, 8) == 0)
            sim_finish(sim, 20, command.queue);
    }
    sim_finish(sim, 21, queues[0]);
    sim_finish(sim, 22, queues[1]);
    return sim_end(sim);
}

ClgTimeline *scene_show(ClgModel *model)
{
    g_autoptr(ClgTrace) trace = clg_trace_new("scene.db", model, NULL, NULL);
    g_autoptr(ClgLanes) lanes = clg_lanes_new(trace, NULL);
    ClgTimeline *timeline = clg_timeline_new();
    clg_timeline_resize(timeline, 1230, 600);
    clg_timeline_set_run(timeline, CLG_RUN_FIRST, lanes);
    return timeline;
}

ClgIndex scene_row(const ClgTimeline *timeline, ClgRowKind kind)
{
    for (ClgIndex row = 0; row < scene_lanes(timeline)->rows->len; row++) {
        if (clg_lanes_row(scene_lanes(timeline), row)->kind == kind)
            return row;
    }
    g_assert_not_reached();
}
