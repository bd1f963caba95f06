/* Steps, memory, parts and the flame graph, without a window. */
#include "tests/viewer/scenes.h"
#include "viewer/timeline/flame-graph.h"

enum { STEPS = 40, SLOW_STEP = 25, MIB = 1 << 20 };

/* Each step runs a kernel on the first of two buffers, and the last quarter on the other too. */
static ClgTimeline *show_loop(void)
{
    Sim *sim = sim_new((SimDriver){0});
    SimQueue queue = sim_queue(sim, sim_device(sim, CLG_DEVICE_GPU, 4), false);
    SimBuffer large = sim_create(
        sim, 1, (ClgMemory){.size = 3 * (uint64_t)MIB, .held_until_ns = CLG_NO_TIME}, US);
    SimBuffer small =
        sim_create(sim, 2, (ClgMemory){.size = MIB, .held_until_ns = CLG_NO_TIME}, US);
    for (uint32_t i = 0; i < STEPS; i++) {
        sim_enqueue(sim, 10, (SimCommand){queue, MS, .writes = large});
        if (i >= STEPS - STEPS / 4)
            sim_enqueue(sim, 11, (SimCommand){queue, 20 * US, .writes = small, .name = "rare"});
        sim_finish(sim, 12, queue);
        sim_work(sim, i == SLOW_STEP ? 50 * MS : 100 * US);
    }
    return scene_show(sim_end(sim));
}

static void test_the_slowest_step_holds_the_largest_gap(void)
{
    g_autoptr(ClgTimeline) timeline = show_loop();
    const ClgLanes *lanes = scene_lanes(timeline);
    g_assert_cmpuint(lanes->trace->overview->slow_steps->count, ==, 1);
    clg_timeline_go_to_step(timeline, lanes->loop->slowest);
    ClgItem step = timeline->selection;
    g_assert_cmpuint(step.index, ==, SLOW_STEP);
    ClgRect rect = clg_timeline_item_rect(timeline, &step);
    ClgItem hit = clg_timeline_hit(timeline, (rect.left + rect.right) / 2, rect.top + 1);
    g_assert_true(clg_items_equal(&hit, &step));

    clg_timeline_go_to_gap(timeline, lanes->active);
    g_assert_cmpint(timeline->selection.kind, ==, CLG_ITEM_GAP);
    g_assert_cmpint(clg_span_length(clg_span_intersect(timeline->selection.span, step.span)), >=,
                    49 * MS);
    clg_timeline_go_to_gap(timeline, (ClgSpan){lanes->active.begin_ns, step.span.begin_ns});
    g_assert_cmpint(clg_span_length(timeline->selection.span), <, MS);
}

/* The first queue idles longest while the second works, which leaves the device no gap. */
static void test_the_largest_gap_is_the_one_that_the_report_names(void)
{
    Sim *sim = sim_new((SimDriver){0});
    SimDevice device = sim_device(sim, CLG_DEVICE_GPU, 4);
    SimQueue queues[] = {sim_queue(sim, device, false), sim_queue(sim, device, false)};
    sim_enqueue(sim, 10, (SimCommand){queues[0], .ns = MS});
    sim_wait(sim, 12, sim_enqueue(sim, 11, (SimCommand){queues[1], .ns = 500 * MS}));
    sim_work(sim, 10 * MS);
    sim_enqueue(sim, 13, (SimCommand){queues[0], .ns = MS});
    g_autoptr(ClgTimeline) timeline = scene_show(sim_end(sim));
    const ClgLanes *lanes = scene_lanes(timeline);
    clg_timeline_go_to_gap(timeline, lanes->active);
    g_assert_cmpint(clg_item_gap(lanes, &timeline->selection)->cause, ==, CLG_CAUSE_HOST_COMPUTING);
    g_assert_cmpint(clg_span_length(timeline->selection.span) / MS, ==, 10);
}

static void test_a_buffer_is_hit_in_its_band_and_marks_its_commands(void)
{
    g_autoptr(ClgTimeline) timeline = show_loop();
    const ClgLanes *lanes = scene_lanes(timeline);
    uint32_t place =
        timeline->runs[CLG_RUN_FIRST].place_of_row[scene_row(timeline, CLG_ROW_MEMORY)];
    ClgRect rect = clg_timeline_slice_rect(timeline, clg_timeline_place(timeline, place));
    const double heights[] = {rect.bottom - 2, rect.top + 2};
    const uint32_t users[] = {STEPS, STEPS / 4};
    for (int i = 0; i < 2; i++) {
        ClgItem item = clg_timeline_hit(timeline, (rect.left + rect.right) / 2, heights[i]);
        g_assert_cmpint(item.kind, ==, CLG_ITEM_BUFFER);
        g_autoptr(ClgFilter) filter = clg_filter_new(lanes->trace);
        filter->memories[clg_item_memory(lanes, &item)] = true;
        g_autoptr(ClgMarks) marks = clg_marks_new(lanes, filter, NULL);
        g_assert_cmpuint(marks->count, ==, users[i]);
    }
}

static void test_a_finding_of_a_part_lies_in_that_part(void)
{
    g_autoptr(ClgTimeline) timeline = scene_show(scene_waits_in_loop(4000));
    ClgSpan span = scene_lanes(timeline)->active;
    span.begin_ns += clg_span_length(span) * 3 / 4;
    g_autoptr(ClgTrace) part =
        clg_trace_narrow(scene_lanes(timeline)->trace, CLG_WINDOW_OF(span), NULL);
    clg_timeline_set_part(timeline, part);
    const ClgFinding *finding = part->part->analysis->ranking[0];
    g_assert_cmpfloat_with_epsilon(finding->count, 1000, 10);
    clg_timeline_focus_finding(timeline, finding);
    g_assert_cmpint(timeline->selection.kind, ==, CLG_ITEM_CALL);
    g_assert_cmpint(timeline->selection.span.end_ns, >, span.begin_ns);
    clg_timeline_set_part(timeline, NULL);
    g_assert_null(timeline->finding);
}

static void test_work_after_a_wait_is_not_drawn_as_its_loss(void)
{
    Sim *sim = sim_new((SimDriver){0});
    SimQueue queue = sim_queue(sim, sim_device(sim, CLG_DEVICE_GPU, 4), false);
    for (uint32_t i = 0; i < 4000; i++) {
        sim_wait(sim, 11, sim_enqueue(sim, 10, (SimCommand){.queue = queue, .ns = 5 * US}));
        sim_work(sim, i == 2000 ? 50 * MS : 0);
    }
    g_autoptr(ClgTimeline) timeline = scene_show(sim_end(sim));
    const ClgLanes *lanes = scene_lanes(timeline);
    const ClgFinding *finding = &lanes->trace->analysis->findings[0];
    g_assert_cmpstr(finding->rule, ==, "wait-in-loop");
    clg_timeline_go_to_gap(timeline, lanes->active);
    g_assert_cmpint(clg_span_length(timeline->selection.span), >, 49 * MS);
    g_assert_cmpint(clg_lanes_lost_time(lanes, finding, timeline->selection.span), <, MS);
}

static void check_box(const GArray *boxes, guint index, ClgIndex node, double left, double right)
{
    const ClgFlameBox *box = &g_array_index(boxes, ClgFlameBox, index);
    g_assert_cmpuint(box->node, ==, node);
    g_assert_cmpfloat(box->rect.left, ==, left);
    g_assert_cmpfloat(box->rect.right, ==, right);
}

static void test_a_flame_graph_is_to_scale(void)
{
    ClgFunctionNode nodes[] = {
        {CLG_NONE, 0, .wall_ns = 100, .idle_ns = 20},
        {0, 1, .wall_ns = 60},
        {0, 1, .wall_ns = 40, .idle_ns = 20},
        {2, 2, .wall_ns = 10, .idle_ns = 10},
    };
    ClgCallTree tree = {.nodes = nodes, G_N_ELEMENTS(nodes)};
    g_autoptr(GArray) all = clg_flame_graph_lay_out(&tree, CLG_NONE, false, 1000);
    check_box(all, 3, 3, 600, 700);
    g_autoptr(GArray) idle = clg_flame_graph_lay_out(&tree, CLG_NONE, true, 1000);
    g_assert_cmpuint(idle->len, ==, 3);
    check_box(idle, 2, 3, 0, 500);
    g_autoptr(GArray) zoomed = clg_flame_graph_lay_out(&tree, 2, false, 1000);
    check_box(zoomed, 1, 0, 0, 1000);
    check_box(zoomed, 2, 3, 0, 250);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/host-lanes/steps", test_the_slowest_step_holds_the_largest_gap);
    g_test_add_func("/host-lanes/largest-gap",
                    test_the_largest_gap_is_the_one_that_the_report_names);
    g_test_add_func("/host-lanes/buffers", test_a_buffer_is_hit_in_its_band_and_marks_its_commands);
    g_test_add_func("/host-lanes/part", test_a_finding_of_a_part_lies_in_that_part);
    g_test_add_func("/host-lanes/loss", test_work_after_a_wait_is_not_drawn_as_its_loss);
    g_test_add_func("/host-lanes/flame-graph", test_a_flame_graph_is_to_scale);
    return g_test_run();
}
