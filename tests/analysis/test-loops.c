/* Loops and their steps, for programs of many shapes. */
#include "libtrace/analysis/host/loop-map.h"
#include "libtrace/summary/selection.h"
#include "libtrace/summary/summary.h"
#include "tests/analysis/expect.h"

static Rig new_rig(void)
{
    return rig_new((SimDriver){0}, CLG_DEVICE_GPU);
}

static void launch(const Rig *rig, uint32_t line)
{
    sim_enqueue(rig->sim, line, rig_kernel(rig, 0, 500 * US));
}

static void finish(const Rig *rig, uint32_t line)
{
    sim_finish(rig->sim, line, rig->queues[0]);
}

static void round_trip(const Rig *rig, uint32_t line)
{
    launch(rig, line);
    finish(rig, line + 1);
}

static ClgSummary *summarize(Sim *sim)
{
    g_autoptr(ClgModel) model = sim_end(sim);
    return clg_summary_new(model, CLG_WHOLE_TRACE, NULL);
}

static const ClgLoop *main_loop(const ClgSummary *summary)
{
    const ClgLoop *loop = clg_main_loop(clg_summary_loops(summary));
    g_assert_nonnull(loop);
    return loop;
}

/* Each loop as "STEPS@LINE", with "*" before the main one and ">" before an inner one. */
static void expect_loops(Sim *sim, const char *expected)
{
    g_autoptr(ClgSummary) summary = summarize(sim);
    const ClgLoops *loops = clg_summary_loops(summary);
    g_autoptr(GString) text = g_string_new(NULL);
    for (ClgIndex i = 0; i < loops->n_loops; i++) {
        const ClgLoop *loop = &loops->loops[i];
        g_string_append_printf(text, "%s%s%s%u@%u", i > 0 ? " " : "", i == loops->main ? "*" : "",
                               loop->depth > 0 ? ">" : "", loop->n_steps,
                               summary->model->frames[loop->frame].line);
    }
    g_assert_cmpstr(text->str, ==, expected);
}

static bool at_both_ends(int step)
{
    return step == 0 || step == 299;
}

static bool at_first(int step)
{
    return step < 5;
}

static bool now_and_then(int step)
{
    return step == 7 || step == 9 || step == 140 || step == 170 || step == 290;
}

static bool every_fiftieth(int step)
{
    return step % 50 == 0;
}

static bool all_but_first(int step)
{
    return step > 0;
}

static void test_branches(void)
{
    bool (*const conditions[])(int) = {at_both_ends, at_first, now_and_then, every_fiftieth,
                                       all_but_first};
    for (size_t i = 0; i < G_N_ELEMENTS(conditions); i++) {
        Rig inside = new_rig();
        Rig after = new_rig();
        for (int step = 0; step < 300; step++) {
            launch(&inside, 10);
            for (int layer = 0; layer < 2; layer++)
                launch(&inside, conditions[i](step) ? 11 : 12);
            finish(&inside, 13);
            round_trip(&after, 10);
            if (conditions[i](step))
                round_trip(&after, 20);
        }
        expect_loops(inside.sim, "*300@10");
        expect_loops(after.sim, "*300@10");
    }
}

static void test_nests(void)
{
    for (int opens = 0; opens <= 1; opens++) {
        Rig rig = new_rig();
        for (int outer = 0; outer < 6; outer++) {
            if (opens)
                launch(&rig, 10);
            for (int inner = 0; inner < 40 + outer; inner++)
                round_trip(&rig, 12);
            if (!opens)
                round_trip(&rig, 20);
        }
        expect_loops(rig.sim, opens ? "*6@10 >255@12" : "*6@12 >255@12");
    }
}

/* Each phase has a loop of its own, and nothing but their order shows the loop around them. */
static void test_two_phases_twice(void)
{
    Rig rig = new_rig();
    for (int pass = 0; pass < 2; pass++) {
        for (int i = 0; i < 100; i++)
            round_trip(&rig, 10);
        for (int i = 0; i < 20; i++)
            round_trip(&rig, 20);
    }
    expect_loops(rig.sim, "*200@10 >40@20");
}

static void test_steps_do_not_depend_on_their_lengths(void)
{
    g_autoptr(GRand) dice = g_rand_new_with_seed(1);
    Rig rig = new_rig();
    for (int tile = 0; tile < 8; tile++) {
        for (int pass = 0; pass < 2; pass++) {
            round_trip(&rig, 10);
            sim_work(rig.sim, MS << g_rand_int_range(dice, 0, 10));
        }
        round_trip(&rig, 20);
    }
    expect_loops(rig.sim, "*8@10");
}

static void test_batches(void)
{
    Rig rig = new_rig();
    for (int frame = 0; frame < 30; frame++) {
        for (int layer = 0; layer < 8; layer++)
            launch(&rig, 10);
        finish(&rig, 11);
    }
    g_autoptr(ClgSummary) summary = summarize(rig.sim);
    const ClgLoop *loop = main_loop(summary);
    g_assert_cmpuint(loop->n_steps, ==, 30);
    for (uint32_t i = 0; i < loop->n_steps; i++)
        expect_near(clg_span_length(loop->steps[i]), 4 * MS, 0.05);
}

static void test_a_loop_that_never_waits(void)
{
    Rig rig = new_rig();
    for (int i = 0; i < 100; i++)
        launch(&rig, 10);
    finish(&rig, 11);
    expect_loops(rig.sim, "*100@10");
}

static void test_the_main_loop_enqueues(void)
{
    Rig rig = new_rig();
    SimThread main_thread = sim_switch(rig.sim, sim_thread(rig.sim));
    for (int i = 0; i < 50; i++) {
        sim_flush(rig.sim, 20, rig.queues[1]);
        sim_work(rig.sim, 5 * MS);
    }
    sim_switch(rig.sim, main_thread);
    for (int i = 0; i < 100; i++)
        round_trip(&rig, 10);
    expect_loops(rig.sim, "*100@10 50@20");
}

static void test_warm_up_makes_no_main_loop(void)
{
    Rig rig = new_rig();
    for (int i = 0; i < 10; i++) {
        round_trip(&rig, 10);
        sim_work(rig.sim, i == 0 ? 200 * MS : 0);
    }
    for (int i = 0; i < 100; i++)
        round_trip(&rig, 20);
    expect_loops(rig.sim, "10@10 *100@20");
}

/* As PyOpenCL's arrays wait for their oldest events at every fourth operation. */
static void test_housekeeping_of_a_binding(void)
{
    Rig rig = new_rig();
    for (int i = 0; i < 200; i++) {
        launch(&rig, 10);
        if (i > 12 && i % 4 == 0)
            finish(&rig, 10);
        sim_work(rig.sim, 2 * MS);
    }
    expect_loops(rig.sim, "*200@10");
}

static Sim *steps_with_host_work(int slow_step)
{
    Rig rig = new_rig();
    for (int i = 0; i < 20; i++) {
        launch(&rig, 10);
        if (i == slow_step)
            sim_build(rig.sim, 11, 1, 30 * MS);
        finish(&rig, 12);
        sim_work(rig.sim, 5 * MS);
    }
    sim_work(rig.sim, 100 * MS);
    round_trip(&rig, 20);
    return rig.sim;
}

static void test_the_last_step_is_whole(void)
{
    g_autoptr(ClgSummary) even = summarize(steps_with_host_work(-1));
    const ClgLoop *loop = main_loop(even);
    g_assert_cmpuint(loop->n_steps, ==, 20);
    g_assert_cmpint(clg_span_length(loop->steps[19]), ==, loop->median_ns);

    g_autoptr(ClgSummary) uneven = summarize(steps_with_host_work(19));
    g_assert_cmpuint(main_loop(uneven)->n_slow, ==, 1);
    g_assert_cmpuint(main_loop(uneven)->slowest, ==, 19);
}

static void test_a_stop_or_pause_is_no_slow_step(void)
{
    for (int is_pause = 0; is_pause <= 1; is_pause++) {
        Sim *sim = steps_with_host_work(-1);
        sim_stop(sim, 40 * MS, 2000 * MS);
        g_autoptr(ClgModel) model = sim_end(sim);
        model->stops[0].is_pause = is_pause;
        g_autoptr(ClgSummary) summary = clg_summary_new(model, CLG_WHOLE_TRACE, NULL);
        const ClgLoop *loop = main_loop(summary);
        g_assert_cmpuint(loop->n_steps, ==, 20);
        g_assert_cmpuint(loop->n_slow, ==, 0);
        g_assert_cmpint(clg_span_length(loop->steps[loop->slowest]), ==, loop->median_ns);
    }
}

static void test_steady_keeps_all_but_the_warm_up(void)
{
    g_autoptr(ClgModel) model = sim_end(steps_with_host_work(1));
    g_auto(ClgTimeWindow) window = CLG_WHOLE_TRACE;
    g_assert_true(clg_selection_find((ClgSelection){{CLG_NO_TIME, CLG_NO_TIME}, "steady"}, model,
                                     "", &window, NULL));
    g_autoptr(ClgSummary) steady = clg_summary_new(model, window, NULL);
    g_assert_cmpuint(steady->model->n_commands, ==, 18);
    g_assert_cmpint(steady->analysis->wall_ns, ==, 18 * main_loop(steady)->median_ns);
}

static void test_the_waits_of_each_loop_are_one_finding(void)
{
    Rig rig = new_rig();
    for (uint32_t loop = 100; loop <= 200; loop += 100) {
        for (uint32_t i = 0; i < 2 * loop; i++) {
            sim_enqueue(rig.sim, loop, rig_kernel(&rig, 0, 20 * US));
            finish(&rig, loop + 1 + i % 2);
        }
    }
    g_auto(Run) run = run_analyse(rig.sim);
    expect_rules(&run, "wait-in-loop wait-in-loop");
    g_assert_cmpuint(run.analysis->findings[0].count, ==, 400);
    g_assert_cmpuint(run.analysis->findings[1].count, ==, 200);
}

static void test_a_thread_for_each_round(void)
{
    Rig rig = new_rig();
    for (int i = 0; i < 200; i++) {
        SimThread worker = sim_thread(rig.sim);
        SimThread main_thread = sim_switch(rig.sim, worker);
        round_trip(&rig, 10);
        sim_switch(rig.sim, main_thread);
        sim_join(rig.sim, worker);
    }
    round_trip(&rig, 20);
    g_autoptr(ClgModel) model = sim_end(rig.sim);
    g_autoptr(ClgLoopMap) map = clg_loop_map_new(model);
    g_assert_cmpuint(map->n_loops, ==, 1);
    for (ClgIndex i = 0; i < model->n_commands; i++)
        g_assert_true(clg_call_is_in_loop(map, model->commands[i].call) == (i < 200));
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/loops/branches", test_branches);
    g_test_add_func("/loops/nests", test_nests);
    g_test_add_func("/loops/two-phases-twice", test_two_phases_twice);
    g_test_add_func("/loops/uneven-lengths", test_steps_do_not_depend_on_their_lengths);
    g_test_add_func("/loops/batches", test_batches);
    g_test_add_func("/loops/never-waits", test_a_loop_that_never_waits);
    g_test_add_func("/loops/main-enqueues", test_the_main_loop_enqueues);
    g_test_add_func("/loops/main-is-not-warm-up", test_warm_up_makes_no_main_loop);
    g_test_add_func("/loops/housekeeping", test_housekeeping_of_a_binding);
    g_test_add_func("/loops/last-step", test_the_last_step_is_whole);
    g_test_add_func("/loops/stop-or-pause", test_a_stop_or_pause_is_no_slow_step);
    g_test_add_func("/loops/steady", test_steady_keeps_all_but_the_warm_up);
    g_test_add_func("/loops/one-finding-each", test_the_waits_of_each_loop_are_one_finding);
    g_test_add_func("/loops/thread-for-each-round", test_a_thread_for_each_round);
    return g_test_run();
}
