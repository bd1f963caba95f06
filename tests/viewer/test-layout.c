/* Layout, the viewport, hit testing and stepping, with no display. */
#include "tests/viewer/scenes.h"
#include "viewer/timeline/facts.h"

#include <string.h>

enum { LOOP = 5000 };

static ClgItem hit_middle(const ClgTimeline *timeline, const ClgItem *item)
{
    ClgRect rect = clg_timeline_item_rect(timeline, item);
    return clg_timeline_hit(timeline, (rect.left + rect.right) / 2, (rect.top + rect.bottom) / 2);
}

static void expect_summary(ClgFacts *taken, const char *words)
{
    g_autoptr(ClgFacts) facts = taken;
    g_autofree char *summary = clg_facts_summarise(facts);
    if (strstr(summary, words) == NULL)
        g_error("'%s' lacks '%s'", summary, words);
}

static void test_opens_on_commands(void)
{
    g_autoptr(ClgTimeline) timeline = scene_show(scene_waits_in_loop(100));
    const ClgCommand *commands = scene_lanes(timeline)->trace->model->commands;
    g_assert_cmpint(timeline->view.begin_ns, >, 99 * MS);
    g_assert_cmpint(timeline->view.begin_ns, <, commands[0].start_ns);
    g_assert_cmpint(timeline->view.end_ns, >, commands[99].end_ns);
}

static void test_skips_an_upload_before_compilation(void)
{
    Sim *sim = sim_new((SimDriver){0});
    SimQueue queue = sim_queue(sim, sim_device(sim, CLG_DEVICE_GPU, 4), false);
    sim_enqueue(sim, 1, (SimCommand){queue, MS, .kind = CLG_COMMAND_WRITE, .blocking = true});
    sim_build(sim, 2, 1, 2000 * MS);
    sim_wait(sim, 4, sim_enqueue(sim, 3, (SimCommand){.queue = queue, .ns = 100 * MS}));
    g_autoptr(ClgTimeline) timeline = scene_show(sim_end(sim));
    g_assert_cmpint(timeline->view.begin_ns, >, 1990 * MS);
}

static void test_opens_on_a_finding_before_the_first_command(void)
{
    Sim *sim = sim_new((SimDriver){.lazy = true});
    SimQueue queue = sim_queue(sim, sim_device(sim, CLG_DEVICE_GPU, 4), false);
    sim_enqueue(sim, 1, (SimCommand){.queue = queue, .ns = 100 * MS});
    sim_work(sim, 200 * MS);
    sim_finish(sim, 2, queue);
    g_autoptr(ClgTimeline) timeline = scene_show(sim_end(sim));
    g_assert_cmpint(timeline->view.begin_ns, <, 10 * MS);
}

static void test_zoom_keeps_its_point_and_its_limits(void)
{
    g_autoptr(ClgTimeline) timeline = scene_show(scene_waits_in_loop(LOOP));
    double x = timeline->rows.left + (timeline->rows.right - timeline->rows.left) / 3;
    ClgTime before = clg_timeline_time(timeline, x);
    clg_timeline_zoom(timeline, 1000, x);
    g_assert_cmpint(ABS(clg_timeline_time(timeline, x) - before), <=, 2);
    clg_timeline_zoom(timeline, 1e30, x);
    g_assert_cmpint(clg_span_length(timeline->view), >, 0);
    g_assert_cmpfloat(clg_timeline_x(timeline, timeline->bounds.end_ns), <, 4e6);
    clg_timeline_pan(timeline, 1e12);
    g_assert_cmpint(timeline->view.end_ns, <, timeline->bounds.end_ns * 11 / 10);
    clg_timeline_zoom(timeline, 1e-30, x);
    g_assert_cmpint(timeline->view.begin_ns, <=, 0);
    g_assert_cmpint(clg_span_length(timeline->view), <, timeline->bounds.end_ns * 11 / 10);
}

static void test_hits_commands_calls_and_gaps(void)
{
    g_autoptr(ClgTimeline) timeline = scene_show(scene_waits_in_loop(LOOP));
    const ClgLanes *lanes = scene_lanes(timeline);
    ClgItem command = clg_timeline_find_command(timeline, CLG_RUN_FIRST, 1234);
    clg_timeline_go_to(timeline, command);
    clg_timeline_fit(timeline, command.span, 3);
    ClgItem hit = hit_middle(timeline, &command);
    g_assert_true(hit.kind == CLG_ITEM_COMMAND && hit.index == 1234);
    expect_summary(clg_facts_of_item(lanes, &hit), "Ran for: 30.0 µs");

    ClgItem wait = clg_timeline_find_call(timeline, CLG_RUN_FIRST,
                                          clg_analysis_covering_wait(lanes->trace->analysis, 1234));
    hit = hit_middle(timeline, &wait);
    g_assert_true(hit.kind == CLG_ITEM_CALL && hit.index == wait.index);
    expect_summary(clg_facts_of_item(lanes, &hit), "program.c:20");

    ClgRect rect = clg_timeline_item_rect(timeline, &command);
    double y = (rect.top + rect.bottom) / 2;
    hit = clg_timeline_hit(timeline, rect.right + (rect.right - rect.left) / 20, y);
    g_assert_cmpint(hit.kind, ==, CLG_ITEM_GAP);
    expect_summary(clg_facts_of_item(lanes, &hit), "Finding: Waiting in a loop");
    g_assert_cmpint(clg_timeline_hit(timeline, timeline->rows.left / 2, y).kind, ==, CLG_ITEM_ROW);
    g_assert_cmpint(clg_timeline_hit(timeline, rect.left, timeline->rows.bottom - 1).kind, ==,
                    CLG_ITEM_NONE);
}

static void test_far_out_the_bar_is_commands_and_the_rest_gaps(void)
{
    g_autoptr(ClgTimeline) timeline = scene_show(scene_waits_in_loop(LOOP));
    ClgItem command = clg_timeline_find_command(timeline, CLG_RUN_FIRST, LOOP / 2);
    ClgRect rect = clg_timeline_item_rect(timeline, &command);
    g_assert_cmpint(clg_timeline_hit(timeline, rect.left, rect.bottom - 2).kind, ==,
                    CLG_ITEM_COMMAND);
    g_assert_cmpint(clg_timeline_hit(timeline, rect.left, rect.top + 2).kind, ==, CLG_ITEM_GAP);
}

static void test_ranks_collapse_and_scroll(void)
{
    enum { RANKS = 300 };
    g_autoptr(ClgTimeline) timeline = scene_show(scene_ranks(RANKS));
    const ClgLanes *lanes = scene_lanes(timeline);
    g_assert_cmpuint(timeline->places->len, ==, RANKS);
    const ClgRow *last = clg_lanes_row(lanes, clg_timeline_place(timeline, RANKS - 1)->row);
    g_assert_cmpstr(last->title, ==, "rank 299");
    g_assert_nonnull(strstr(last->remark, "+99% against the mean"));

    for (ClgIndex command = 0; command < RANKS; command += 99) {
        ClgItem item = clg_timeline_find_command(timeline, CLG_RUN_FIRST, command);
        clg_timeline_go_to(timeline, item);
        clg_timeline_fit_selection(timeline);
        g_assert_cmpuint(hit_middle(timeline, &item).index, ==, command);
    }
    g_assert_cmpuint(timeline->places->len, >, RANKS);
    clg_timeline_set_all_collapsed(timeline, true);
    g_assert_cmpuint(timeline->places->len, ==, RANKS);
    clg_timeline_scroll_to(timeline, 1e9);
    g_assert_cmpfloat(
        clg_timeline_place_rect(timeline, clg_timeline_place(timeline, RANKS - 1)).bottom, ==,
        timeline->rows.bottom);
}

static void test_steps_through_a_finding(void)
{
    g_autoptr(ClgTimeline) timeline = scene_show(scene_waits_in_loop(LOOP));
    const ClgFinding *finding = &scene_lanes(timeline)->trace->analysis->findings[0];
    clg_timeline_focus_finding(timeline, finding);
    g_assert_cmpuint(timeline->selection.index, ==, finding->instances[finding->typical]);
    g_assert_cmpint(clg_span_length(timeline->view), <, MS);
    timeline->instance = 0;
    clg_timeline_step_instance(timeline, -1);
    g_assert_cmpuint(timeline->selection.index, ==, finding->instances[finding->count - 1]);
    g_assert_cmpuint(hit_middle(timeline, &timeline->selection).index, ==,
                     timeline->selection.index);
}

static void test_steps_visit_each_mark_once(void)
{
    g_autoptr(ClgTimeline) timeline = scene_show(scene_random(3));
    const ClgLanes *lanes = scene_lanes(timeline);
    const ClgModel *model = lanes->trace->model;
    g_autoptr(ClgFilter) filter = clg_filter_new_for_text(lanes->trace, " STEP ");
    clg_timeline_set_marks(timeline, clg_marks_new(lanes, filter, NULL));
    g_autofree int *visits = g_new0(int, model->n_commands);
    for (int direction = -1; direction <= 1; direction += 2) {
        for (uint32_t i = 0; i < timeline->marks->count; i++) {
            clg_timeline_step_mark(timeline, direction);
            visits[timeline->selection.index]++;
        }
    }
    for (ClgIndex i = 0; i < model->n_commands; i++)
        g_assert_cmpint(visits[i], ==,
                        clg_command_shape(model, i)->kind == CLG_COMMAND_KERNEL ? 2 : 0);
}

static void test_measures_by_keys(void)
{
    g_autoptr(ClgTimeline) timeline = scene_show(scene_waits_in_loop(100));
    clg_timeline_step_along_row(timeline, 1);
    clg_timeline_measure_selection(timeline);
    clg_timeline_step_gap(timeline, 1);
    g_assert_cmpint(timeline->selection.kind, ==, CLG_ITEM_GAP);
    clg_timeline_step_along_row(timeline, 1);
    g_assert_cmpuint(timeline->selection.index, ==, 1);
    clg_timeline_measure_selection(timeline);
    expect_summary(clg_facts_of_span(scene_lanes(timeline), timeline->measured),
                   "60.0 µs in 2 commands");
}

static void test_runs_line_up(void)
{
    g_autoptr(ClgTimeline) timeline = scene_show(scene_waits_in_loop(LOOP));
    ClgTrace *trace = scene_lanes(timeline)->trace;
    g_autoptr(ClgLanes) replayed = clg_lanes_new(trace, &trace->analysis->findings[0]);
    g_autoptr(ClgTimeline) other = scene_show(scene_ranks(1));
    clg_timeline_set_run(timeline, CLG_RUN_WHAT_IF, replayed);
    clg_timeline_set_run(timeline, CLG_RUN_SECOND, scene_lanes(other));
    ClgItem real = clg_timeline_find_command(timeline, CLG_RUN_FIRST, 0);
    ClgItem second = clg_timeline_find_command(timeline, CLG_RUN_SECOND, 0);
    g_assert_cmpfloat(clg_timeline_item_rect(timeline, &second).left, ==,
                      clg_timeline_item_rect(timeline, &real).left);
    real = clg_timeline_find_command(timeline, CLG_RUN_FIRST, LOOP - 1);
    ClgItem predicted = clg_timeline_find_command(timeline, CLG_RUN_WHAT_IF, LOOP - 1);
    g_assert_cmpfloat(clg_timeline_item_rect(timeline, &predicted).top, >,
                      clg_timeline_item_rect(timeline, &real).bottom);
    g_assert_cmpint(predicted.span.end_ns, <, real.span.end_ns - 100 * MS);
    clg_timeline_go_to(timeline, predicted);
    clg_timeline_set_run(timeline, CLG_RUN_WHAT_IF, NULL);
    g_assert_cmpint(timeline->selection.kind, ==, CLG_ITEM_NONE);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/layout/opens-on-commands", test_opens_on_commands);
    g_test_add_func("/layout/skips-set-up", test_skips_an_upload_before_compilation);
    g_test_add_func("/layout/opens-on-a-finding", test_opens_on_a_finding_before_the_first_command);
    g_test_add_func("/layout/zoom", test_zoom_keeps_its_point_and_its_limits);
    g_test_add_func("/layout/hit-near", test_hits_commands_calls_and_gaps);
    g_test_add_func("/layout/hit-far", test_far_out_the_bar_is_commands_and_the_rest_gaps);
    g_test_add_func("/layout/ranks", test_ranks_collapse_and_scroll);
    g_test_add_func("/layout/finding", test_steps_through_a_finding);
    g_test_add_func("/layout/marks", test_steps_visit_each_mark_once);
    g_test_add_func("/layout/measure", test_measures_by_keys);
    g_test_add_func("/layout/runs", test_runs_line_up);
    return g_test_run();
}
