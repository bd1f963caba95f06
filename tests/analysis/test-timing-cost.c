/* Taking the cost of timing out of a trace. test_gpu.py checks the figures against a real driver.
 */
#include "libtrace/analysis/base/support.h"
#include "libtrace/analysis/replay/untimed.h"
#include "libtrace/store/store.h"
#include "tests/analysis/expect.h"
#include "tests/analysis/random-traces.h"

enum { N_SEEDS = 300, ROUNDS = 5000 };

#define OWN_NS (4 * US) /* what the recorder takes after each wait */

static const SimDriver plain = {0};

static void wait_in_loop(Sim *sim, SimQueue queue, uint32_t line, ClgTime kernel_ns, ClgTime own_ns)
{
    SimBuffer buffer = sim_buffer(sim);
    for (int i = 0; i < ROUNDS; i++) {
        sim_enqueue(sim, line, (SimCommand){queue, kernel_ns, .writes = buffer});
        sim_finish(sim, line + 1, queue);
        sim_work(sim, own_ns);
    }
}

/* The second process has long kernels and hardly any cost, so the calls of the two change places.
 */
static Run run_two_processes(ClgTime own_ns)
{
    Rig rig = rig_new(plain, CLG_DEVICE_GPU);
    wait_in_loop(rig.sim, rig.queues[0], 10, US, own_ns);
    sim_process(rig.sim, 0);
    SimQueue queue = sim_queue(rig.sim, sim_device(rig.sim, CLG_DEVICE_GPU, 4), false);
    for (int i = 0; i < 20; i++) {
        sim_enqueue(rig.sim, 20, (SimCommand){queue, 5 * MS, .groups = 1000});
        sim_finish(rig.sim, 21, queue);
    }
    Run run = {sim_end(rig.sim), NULL};
    run.model->processes[0].recorder_ns = own_ns * ROUNDS * 5 / 4;
    run.analysis = clg_analysis_new(run.model, NULL);
    return run;
}

static void test_processes_gain_apart(void)
{
    g_auto(Run) truth = run_two_processes(0);
    g_auto(Run) run = run_two_processes(OWN_NS);
    const ClgFinding *expected = expect_finding(&truth, "wait-in-loop", 11, ROUNDS);
    const ClgFinding *finding = expect_finding(&run, "wait-in-loop", 11, ROUNDS);
    expect_near(finding->saving_ns, expected->saving_ns, 0.05);
    expect_near(run.analysis->process_part_ns[0][CLG_PART_TIMING], OWN_NS * ROUNDS, 0.4);
    g_assert_cmpint(run.analysis->process_part_ns[0][CLG_PART_HOST_WORK], <, MS);
    g_assert_cmpint(run.analysis->process_part_ns[1][CLG_PART_TIMING], ==, 0);
    for (uint32_t i = 0; i < finding->count; i++) {
        g_assert_cmpint(clg_call_site(run.model, finding->instances[i])->kind, ==, CLG_CALL_FINISH);
        g_assert_cmpuint(clg_process_of_call(run.model, finding->instances[i]), ==, 0);
        g_assert_cmpuint(clg_queue_of_command(run.model, finding->commands[i])->process, ==, 0);
    }
}

static void test_reading_is_no_host_work(void)
{
    enum { BATCHES = 20, BATCH = 1000 };
    Rig rig = rig_new(plain, CLG_DEVICE_GPU);
    for (int i = 1; i <= BATCHES * BATCH; i++) {
        sim_enqueue(rig.sim, 10, rig_kernel(&rig, 0, US));
        if (i % BATCH == 0) {
            sim_finish(rig.sim, 11, rig.queues[0]);
            sim_work(rig.sim, BATCH * US);
        }
    }
    g_auto(Run) run = {sim_end(rig.sim), NULL};
    run.model->processes[0].recorder_ns = run.model->n_commands * US * 3 / 2;
    run.analysis = clg_analysis_new(run.model, NULL);
    expect_rules(&run, "");
    g_assert_null(run_find(&run, "host-bound"));
    const ClgActivity *queue = &run.analysis->queues[0];
    expect_near(queue->idle_ns[CLG_CAUSE_TIMING], US * (BATCHES - 1) * BATCH, 0.05);
    g_assert_cmpint(queue->idle_ns[CLG_CAUSE_HOST_COMPUTING], ==, 0);
}

/* A wait costs Intel's CPU runtime little more than a queued command does. */
static void test_no_figure_without_support(void)
{
    Rig rig = rig_new((SimDriver){.platform = "Intel(R) OpenCL"}, CLG_DEVICE_CPU);
    wait_in_loop(rig.sim, rig.queues[0], 10, 50 * US, 0);
    Run run = {sim_end(rig.sim), NULL};
    for (ClgIndex i = 0; i < run.model->n_commands; i++) {
        ClgCommand *command = &run.model->commands[i];
        command->start_ns -= SIM_LAUNCH_NS - 4 * US;
        command->end_ns += SIM_WAKE_NS - 4 * US;
    }
    run.analysis = clg_analysis_new(run.model, NULL);
    expect_rules(&run, "");
    expect_words(expect_lead(&run, "wait-in-loop", 11, ROUNDS)->advice, "time the change");
    run_clear(&run);
}

/* Whatever is taken out, the result is a valid trace that is no longer than the real one. */
static void test_random_costs(void)
{
    uint32_t n_reordered = 0;
    for (guint32 seed = 1; seed <= N_SEEDS; seed++) {
        g_autoptr(ClgModel) model = random_trace_new(seed);
        if (seed % 3 == 0)
            random_trace_contradict_times(model, seed);
        g_autoptr(GRand) dice = g_rand_new_with_seed(seed);
        for (ClgIndex i = 0; i < model->n_processes; i++)
            model->processes[i].recorder_ns = model->end_ns;
        g_autofree ClgTimingCost *costs = g_new0(ClgTimingCost, model->n_calls);
        for (ClgIndex i = 0; i < model->n_calls; i++) {
            ClgIndex command = clg_call_command(model, i);
            costs[i].call_ns = (int32_t)roll(dice, 8 * US);
            costs[i].launch_ns = (int32_t)(roll(dice, 8 * US) - 2 * US);
            costs[i].return_ns = (int32_t)roll(dice, 4 * US);
            if (command != CLG_NONE && clg_has_times(model, command))
                costs[i].command_ns = (int32_t)MIN(clg_length_of_command(model, command), 5 * US);
        }
        g_autoptr(ClgGraph) graph = clg_graph_new(model);
        clg_graph_add_times(graph);
        g_autofree ClgIndex *new_calls = NULL;
        g_autoptr(ClgModel) untimed = clg_replay_untimed(graph, costs, &new_calls);
        n_reordered += new_calls != NULL;
        g_assert_cmpstr(clg_store_find_flaw(untimed), ==, NULL);
        g_assert_cmpint(untimed->end_ns, <=, model->end_ns);

        g_autoptr(ClgAnalysis) analysis = clg_analysis_new(model, NULL);
        ClgTime total = 0;
        for (ClgPart part = 0; part < CLG_N_PARTS; part++) {
            g_assert_cmpint(analysis->part_ns[part], >=, 0);
            total += analysis->part_ns[part];
        }
        g_assert_cmpint(total, ==, model->end_ns);
    }
    g_assert_cmpuint(n_reordered, >, 0);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/timing-cost/processes", test_processes_gain_apart);
    g_test_add_func("/timing-cost/reading", test_reading_is_no_host_work);
    g_test_add_func("/timing-cost/no-figure", test_no_figure_without_support);
    g_test_add_func("/timing-cost/random", test_random_costs);
    return g_test_run();
}
