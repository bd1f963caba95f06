/* wait-in-loop, blocking-transfer-in-loop and no-host-overlap. */
#include "tests/analysis/expect.h"

static const SimDriver plain = {0};

static void run_loop(const Rig *rig, int lane, int count, ClgTime kernel_ns, bool waits)
{
    for (int i = 0; i < count; i++) {
        SimEvent event = sim_enqueue(rig->sim, 10, rig_kernel(rig, lane, kernel_ns));
        if (waits)
            sim_wait(rig->sim, 11, event);
    }
    sim_finish(rig->sim, 13, rig->queues[lane]);
}

static Sim *loop(SimDriver driver, int count, ClgTime kernel_ns, bool waits)
{
    Rig rig = rig_new(driver, CLG_DEVICE_GPU);
    run_loop(&rig, 0, count, kernel_ns, waits);
    return rig.sim;
}

static void test_wait_in_loop(void)
{
    g_auto(Run) run = run_analyse(loop(plain, 1000, 100 * US, true));
    const ClgFinding *finding = expect_finding(&run, "wait-in-loop", 11, 1000);
    expect_words(finding->message, "clWaitForEvents waits here 1,000 times");
    expect_words(finding->message, "Each wait costs about 33.0 µs");
    expect_words(finding->advice, "so that is safe");
    g_assert_cmpuint(finding->n_commands, ==, 1000);
    ClgSpan span = clg_finding_instance_span(run.analysis, finding, finding->typical);
    g_assert_cmpint(span.end_ns - span.begin_ns, ==, SIM_WAKE_NS + SIM_LAUNCH_NS);
    expect_prediction(&run, loop(plain, 1000, 100 * US, false));
}

static void test_noisy_latencies(void)
{
    SimDriver noisy = {.noise_seed = 7};
    g_auto(Run) run = run_analyse(loop(noisy, 3000, 100 * US, true));
    expect_finding(&run, "wait-in-loop", 11, 3000);
    expect_prediction(&run, loop(noisy, 3000, 100 * US, false));
}

static void test_waits_on_long_kernels(void)
{
    expect_no_finding(loop(plain, 200, 10 * MS, true));
}

static void test_too_little_to_matter(void)
{
    expect_no_finding(loop(plain, 20, 10 * US, true));
}

/* The time after each wait is the recorder's, which reads the batch's timestamps. */
static void test_wait_after_each_batch(void)
{
    Rig rig = rig_new(plain, CLG_DEVICE_CPU);
    for (int batch = 0; batch < 50; batch++) {
        run_loop(&rig, 0, 500, 100, false);
        sim_work(rig.sim, batch % 2 ? 200 * US : 500 * US);
    }
    g_auto(Run) run = {sim_end(rig.sim), NULL};
    run.model->processes[0].recorder_ns = run.model->n_commands * US;
    run.analysis = clg_analysis_new(run.model, NULL);
    expect_rules(&run, "");
}

/* The driver runs each command inside its enqueue, so the waits find nothing to wait for. */
static void test_synchronous_driver(void)
{
    Rig rig = rig_new((SimDriver){.reads_block = true}, CLG_DEVICE_CPU);
    for (int i = 0; i < 5000; i++) {
        sim_enqueue(rig.sim, 10, rig_transfer(&rig, 0, CLG_COMMAND_READ, US, false));
        sim_finish(rig.sim, 11, rig.queues[0]);
    }
    expect_no_finding(rig.sim);
}

static void test_full_queue(void)
{
    Rig rig = rig_new((SimDriver){.queue_depth = 30}, CLG_DEVICE_GPU);
    for (int i = 0; i < 500; i++)
        sim_enqueue(rig.sim, 10, rig_kernel(&rig, 0, MS));
    sim_work(rig.sim, 200 * MS);
    sim_finish(rig.sim, 12, rig.queues[0]);
    expect_no_finding(rig.sim);
}

static Sim *three_sites(bool waits)
{
    Rig rig = rig_new(plain, CLG_DEVICE_GPU);
    for (int i = 0; i < 500; i++) {
        for (uint32_t line = 20; line < 26; line += 2) {
            sim_enqueue(rig.sim, line, rig_kernel(&rig, 0, 400 * US));
            if (waits)
                sim_finish(rig.sim, line + 1, rig.queues[0]);
        }
    }
    sim_finish(rig.sim, 30, rig.queues[0]);
    return rig.sim;
}

/* Each line alone is under the threshold. */
static void test_several_sites(void)
{
    g_auto(Run) run = run_analyse(three_sites(true));
    const ClgFinding *finding = expect_finding(&run, "wait-in-loop", 21, 1500);
    expect_words(finding->message, "2 more places");
    expect_evidence(finding, "program.c:25");
    expect_prediction(&run, three_sites(false));
}

static void test_helper_that_only_waits(void)
{
    Rig rig = rig_new(plain, CLG_DEVICE_GPU);
    for (int i = 0; i < 500; i++) {
        sim_enqueue(rig.sim, 40, rig_kernel(&rig, 0, 50 * US));
        sim_in_helper(rig.sim, "synchronize", 41);
        sim_finish(rig.sim, 5, rig.queues[0]);
        sim_in_helper(rig.sim, NULL, 0);
    }
    sim_enqueue(rig.sim, 43, rig_transfer(&rig, 0, CLG_COMMAND_READ, US, false));
    sim_in_helper(rig.sim, "synchronize", 44);
    sim_finish(rig.sim, 5, rig.queues[0]);
    g_auto(Run) run = run_analyse(rig.sim);
    expect_evidence(expect_finding(&run, "wait-in-loop", 41, 500), "clFinish at program.c:5");
}

static void test_helper_that_launches(void)
{
    Rig rig = rig_new(plain, CLG_DEVICE_GPU);
    for (uint32_t i = 0; i < 600; i++) {
        sim_in_helper(rig.sim, "run_kernel", 40 + i % 2);
        sim_wait(rig.sim, 6, sim_enqueue(rig.sim, 5, rig_kernel(&rig, 0, 50 * US)));
    }
    g_auto(Run) run = run_analyse(rig.sim);
    expect_evidence(expect_finding(&run, "wait-in-loop", 6, 600), "program.c:40, program.c:41");
}

static Sim *two_workers(bool waits)
{
    Rig rig = rig_new(plain, CLG_DEVICE_GPU);
    SimThread workers[2] = {sim_thread(rig.sim), sim_thread(rig.sim)};
    for (int lane = 0; lane < 2; lane++) {
        SimThread main_thread = sim_switch(rig.sim, workers[lane]);
        run_loop(&rig, lane, 1000, 60 * US, waits);
        sim_switch(rig.sim, main_thread);
    }
    sim_join(rig.sim, workers[0]);
    sim_join(rig.sim, workers[1]);
    sim_enqueue(rig.sim, 50, rig_transfer(&rig, 0, CLG_COMMAND_READ, US, true));
    return rig.sim;
}

static void test_threads(void)
{
    g_auto(Run) run = run_analyse(two_workers(true));
    expect_evidence(expect_finding(&run, "wait-in-loop", 11, 2000), "2 threads");
    expect_prediction(&run, two_workers(false));
}

/* Without their waits the threads would contend for this driver, so the gain is not known. */
static void test_safe_fix_of_unknown_gain(void)
{
    Rig rig = rig_new((SimDriver){.platform = "NVIDIA CUDA"}, CLG_DEVICE_GPU);
    SimThread worker = sim_thread(rig.sim);
    run_loop(&rig, 0, 1000, 60 * US, true);
    sim_switch(rig.sim, worker);
    run_loop(&rig, 1, 1000, 60 * US, true);
    g_auto(Run) run = run_analyse(rig.sim);
    const ClgFinding *lead = expect_lead(&run, "wait-in-loop", 11, 2000);
    expect_words(lead->advice, "time the change");
    expect_no_words(lead->advice, "only if");
}

static Sim *three_processes(bool side_by_side, bool waits)
{
    Rig rig = rig_new(plain, CLG_DEVICE_GPU);
    for (int i = 0; i < 3; i++) {
        if (i > 0) {
            sim_process(rig.sim, side_by_side ? 0 : sim_now(rig.sim) + 5 * MS);
            rig.queues[0] = sim_queue(rig.sim, sim_device(rig.sim, CLG_DEVICE_GPU, 4), false);
        }
        run_loop(&rig, 0, 1000, 60 * US, waits);
    }
    return rig.sim;
}

static void test_processes(const void *side_by_side)
{
    g_auto(Run) run = run_analyse(three_processes(side_by_side != NULL, true));
    g_assert_cmpuint(expect_finding(&run, "wait-in-loop", 11, 3000)->n_processes, ==, 3);
    expect_prediction(&run, three_processes(side_by_side != NULL, false));
}

static void test_wait_that_brings_data(void)
{
    Rig rig = rig_new(plain, CLG_DEVICE_GPU);
    for (int i = 0; i < 500; i++) {
        sim_enqueue(rig.sim, 10, rig_kernel(&rig, 0, 50 * US));
        sim_enqueue(rig.sim, 11, rig_transfer(&rig, 0, CLG_COMMAND_READ, US, false));
        sim_finish(rig.sim, 12, rig.queues[0]);
    }
    g_auto(Run) run = run_analyse(rig.sim);
    expect_words(expect_finding(&run, "wait-in-loop", 12, 500)->condition,
                 "host can do without the data");
}

static void test_some_waits_bring_data(void)
{
    Rig rig = rig_new(plain, CLG_DEVICE_GPU);
    for (int i = 0; i < 1000; i++) {
        sim_enqueue(rig.sim, 10, rig_kernel(&rig, 0, 50 * US));
        if (i % 10 == 0)
            sim_enqueue(rig.sim, 11, rig_transfer(&rig, 0, CLG_COMMAND_READ, US, false));
        sim_finish(rig.sim, 12, rig.queues[0]);
    }
    g_auto(Run) run = run_analyse(rig.sim);
    g_assert_cmpstr(expect_finding(&run, "wait-in-loop", 12, 900)->advice, ==,
                    "Wait only when the host needs data. 100 of the waits there bring data to the "
                    "host and must stay; the other 900 bring none. No data reaches the host there, "
                    "so that is safe.");
}

static void test_helper_with_several_callers(void)
{
    Rig rig = rig_new(plain, CLG_DEVICE_GPU);
    for (uint32_t i = 0; i <= 900; i++) {
        sim_in_helper(rig.sim, NULL, 0);
        sim_enqueue(rig.sim, 40, rig_kernel(&rig, 0, 50 * US));
        sim_in_helper(rig.sim, "synchronize", i == 900 ? 45 : 41 + MIN(i % 3, 1));
        sim_finish(rig.sim, 5, rig.queues[0]);
    }
    g_auto(Run) run = run_analyse(rig.sim);
    const ClgFinding *finding = expect_finding(&run, "wait-in-loop", 42, 900);
    expect_words(finding->message, "1 more place");
    expect_evidence(finding, "program.c:41");
}

/* One call of a binding maps, unmaps and waits. */
static void test_wait_on_the_line_of_a_transfer(void)
{
    Rig rig = rig_new(plain, CLG_DEVICE_GPU);
    for (int i = 0; i < 500; i++) {
        sim_enqueue(rig.sim, 10, rig_kernel(&rig, 0, 50 * US));
        sim_enqueue(rig.sim, 11, rig_transfer(&rig, 0, CLG_COMMAND_MAP, US, true));
        sim_wait(rig.sim, 11,
                 sim_enqueue(rig.sim, 11, rig_transfer(&rig, 0, CLG_COMMAND_UNMAP, US, false)));
    }
    g_auto(Run) run = run_analyse(rig.sim);
    expect_near(expect_finding(&run, "blocking-transfer-in-loop", 11, 500)->saving_ns,
                (SIM_WAKE_NS + SIM_LAUNCH_NS - SIM_HANDOFF_NS) * 1000, 0.05);
}

static void test_hang_hides_nothing(void)
{
    Rig rig = rig_new(plain, CLG_DEVICE_GPU);
    run_loop(&rig, 0, 500, 10 * US, true);
    sim_wait(rig.sim, 21, sim_user_event(rig.sim, 20));
    g_auto(Run) run = run_analyse(rig.sim);
    expect_finding(&run, "wait-in-loop", 11, 500);
    expect_near(run.analysis->critical_path.part_ns[CLG_PART_LATENCY],
                run.analysis->part_ns[CLG_PART_LATENCY], 0.001);
}

static void test_one_process_without_times(void)
{
    Rig rig = rig_new(plain, CLG_DEVICE_GPU);
    run_loop(&rig, 0, 2000, 50 * US, false);
    sim_process(rig.sim, 0);
    rig.queues[0] = sim_queue(rig.sim, sim_device(rig.sim, CLG_DEVICE_GPU, 4), false);
    run_loop(&rig, 0, 1000, 50 * US, true);
    Run run = {sim_end(rig.sim), NULL};
    for (ClgIndex i = 0; i < run.model->n_commands; i++) {
        ClgCommand *command = &run.model->commands[i];
        if (clg_command_shape(run.model, i)->queue != rig.queues[0] - 1)
            continue;
        command->queued_ns = command->submit_ns = command->start_ns = command->end_ns = CLG_NO_TIME;
        command->state = CLG_STATE_UNTIMED;
    }
    run.analysis = clg_analysis_new(run.model, NULL);
    expect_evidence(expect_finding(&run, "wait-in-loop", 11, 1000), "estimated");
    g_assert_false(run.analysis->trust.from_host_calls);
    expect_words(clg_rule_coverage(run.analysis, "late-flush")->reason, "no times for");
    run_clear(&run);
}

static void test_host_calls_alone(void)
{
    SimDriver host_only = {.no_times = true};
    g_auto(Run) run = run_analyse(loop(host_only, 1000, 100 * US, true));
    const ClgFinding *finding = expect_finding(&run, "wait-in-loop", 11, 1000);
    ClgTime truth = 999 * (SIM_WAKE_NS + SIM_LAUNCH_NS - SIM_HANDOFF_NS);
    g_assert_true(finding->saving_low_ns <= truth && truth <= finding->saving_high_ns);
    g_assert_true(run.analysis->trust.from_host_calls);
    g_assert_cmpuint(run.analysis->queues[0].n_gaps, ==, 0);
    g_assert_null(clg_rule_coverage(run.analysis, "wait-in-loop")->reason);
    expect_words(clg_rule_coverage(run.analysis, "late-flush")->reason, "no times for");
    expect_no_finding(loop(host_only, 1000, 100 * US, false));
    expect_no_finding(loop(host_only, 200, 10 * MS, true));
}

static Sim *transfers(SimDriver driver, ClgTime transfer_ns, bool finishes, bool blocking)
{
    Rig rig = rig_new(driver, CLG_DEVICE_GPU);
    for (int i = 0; i < 500; i++) {
        sim_enqueue(rig.sim, 10, rig_kernel(&rig, 0, 50 * US));
        if (finishes)
            sim_finish(rig.sim, 11, rig.queues[0]);
        sim_enqueue(rig.sim, 12, rig_transfer(&rig, 0, CLG_COMMAND_READ, transfer_ns, blocking));
    }
    sim_finish(rig.sim, 14, rig.queues[0]);
    return rig.sim;
}

static void test_blocking_transfer(void)
{
    g_auto(Run) run = run_analyse(transfers(plain, 2 * US, false, true));
    const ClgFinding *finding = expect_finding(&run, "blocking-transfer-in-loop", 12, 500);
    expect_words(finding->advice, "pass CL_FALSE");
    expect_words(finding->condition, "host can do without the data");
    expect_prediction(&run, transfers(plain, 2 * US, false, false));
}

static void test_savings_add_up(void)
{
    g_auto(Run) run = run_analyse(transfers(plain, 2 * US, true, true));
    g_assert_cmpuint(run.analysis->n_findings, ==, 2);
    expect_prediction(&run, transfers(plain, 2 * US, false, false));
}

static void test_driver_that_blocks_anyway(void)
{
    SimDriver nvidia = {.platform = "NVIDIA CUDA"};
    g_auto(Run) run = run_analyse(transfers(nvidia, 2 * US, false, true));
    expect_words(expect_finding(&run, "blocking-transfer-in-loop", 12, 500)->advice,
                 "CL_FALSE would not help");
    expect_no_finding(transfers(nvidia, 200 * US, false, true));
}

static Sim *host_work(ClgDeviceType type, uint32_t groups, int count, bool after_wait)
{
    Rig rig = rig_new(plain, type);
    for (int i = 0; i < count; i++) {
        SimCommand kernel = rig_kernel(&rig, 0, 10 * MS);
        kernel.groups = groups;
        sim_enqueue(rig.sim, 10, kernel);
        sim_work(rig.sim, after_wait ? 0 : 8 * MS);
        sim_finish(rig.sim, 12, rig.queues[0]);
        sim_work(rig.sim, after_wait ? 8 * MS : 0);
    }
    sim_enqueue(rig.sim, 15, rig_transfer(&rig, 0, CLG_COMMAND_READ, US, true));
    return rig.sim;
}

static void test_no_host_overlap(const void *data)
{
    int count = GPOINTER_TO_INT(data);
    g_auto(Run) run = run_analyse(host_work(CLG_DEVICE_GPU, 100, count, true));
    expect_words(expect_finding(&run, "no-host-overlap", 12, (uint32_t)count)->advice, "is safe");
    expect_prediction(&run, host_work(CLG_DEVICE_GPU, 100, count, false));
}

static void test_host_shares_cores_with_cpu_device(void)
{
    g_auto(Run) roomy = run_analyse(host_work(CLG_DEVICE_CPU, 1, 20, true));
    g_auto(Run) full = run_analyse(host_work(CLG_DEVICE_CPU, 100, 20, true));
    expect_near(expect_finding(&roomy, "no-host-overlap", 12, 20)->saving_ns, 160 * MS, 0.02);
    expect_near(expect_finding(&full, "no-host-overlap", 12, 20)->saving_ns, 120 * MS, 0.02);
}

static void test_work_on_the_result(void)
{
    Rig rig = rig_new(plain, CLG_DEVICE_GPU);
    sim_enqueue(rig.sim, 10, rig_kernel(&rig, 0, 100 * MS));
    sim_enqueue(rig.sim, 11, rig_transfer(&rig, 0, CLG_COMMAND_READ, MS, true));
    sim_work(rig.sim, 100 * MS);
    sim_enqueue(rig.sim, 13, rig_kernel(&rig, 0, 100 * MS));
    sim_finish(rig.sim, 14, rig.queues[0]);
    sim_work(rig.sim, 100 * MS);
    expect_no_finding(rig.sim);
}

static Sim *chunks(ClgTime work_ns, bool pipelined)
{
    Rig rig = rig_new(plain, CLG_DEVICE_GPU);
    SimEvent reads[9] = {0};
    for (int i = 0; i <= 8; i++) {
        if (i < 8) {
            sim_enqueue(rig.sim, 10, rig_kernel(&rig, 0, 10 * MS));
            reads[i] = sim_enqueue(rig.sim, 11, rig_transfer(&rig, 0, CLG_COMMAND_READ, US, false));
        }
        int handled = pipelined ? i - 1 : i;
        if (handled >= 0 && handled < 8) {
            sim_wait(rig.sim, 12, reads[handled]);
            sim_work(rig.sim, work_ns);
        }
    }
    return rig.sim;
}

static void test_double_buffering(void)
{
    g_auto(Run) run = run_analyse(chunks(7 * MS, false));
    expect_words(expect_finding(&run, "no-host-overlap", 12, 7)->advice, "second set of buffers");
    expect_prediction(&run, chunks(7 * MS, true));
    expect_no_finding(chunks(15 * MS, true));
}

/* The wait seems to be followed by host work, but that is a join. */
static void test_worker_thread_beside_kernel(void)
{
    Rig rig = rig_new(plain, CLG_DEVICE_GPU);
    sim_enqueue(rig.sim, 10, rig_kernel(&rig, 0, 100 * MS));
    SimThread worker = sim_thread(rig.sim);
    SimThread main_thread = sim_switch(rig.sim, worker);
    sim_work(rig.sim, 200 * MS);
    sim_switch(rig.sim, main_thread);
    sim_finish(rig.sim, 12, rig.queues[0]);
    sim_join(rig.sim, worker);
    sim_enqueue(rig.sim, 14, rig_transfer(&rig, 0, CLG_COMMAND_READ, US, true));
    g_auto(Run) run = run_analyse(rig.sim);
    expect_rules(&run, "");
    g_assert_cmpint(run.analysis->threads[worker - 1].cpu_ns, ==, 200 * MS);
    expect_near(run.analysis->threads[worker - 1].beside_device_ns, 100 * MS, 0.01);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/wait-in-loop/found", test_wait_in_loop);
    g_test_add_func("/wait-in-loop/noisy-latencies", test_noisy_latencies);
    g_test_add_func("/wait-in-loop/several-sites", test_several_sites);
    g_test_add_func("/wait-in-loop/helper-that-only-waits", test_helper_that_only_waits);
    g_test_add_func("/wait-in-loop/helper-that-launches", test_helper_that_launches);
    g_test_add_func("/wait-in-loop/threads", test_threads);
    g_test_add_func("/wait-in-loop/unknown-gain", test_safe_fix_of_unknown_gain);
    g_test_add_data_func("/wait-in-loop/parallel-ranks", "", test_processes);
    g_test_add_data_func("/wait-in-loop/processes-in-a-row", NULL, test_processes);
    g_test_add_func("/wait-in-loop/brings-data", test_wait_that_brings_data);
    g_test_add_func("/wait-in-loop/some-bring-data", test_some_waits_bring_data);
    g_test_add_func("/wait-in-loop/several-callers", test_helper_with_several_callers);
    g_test_add_func("/wait-in-loop/before-a-hang", test_hang_hides_nothing);
    g_test_add_func("/wait-in-loop/one-process-without-times", test_one_process_without_times);
    g_test_add_func("/blocking-transfer/wait-on-its-line", test_wait_on_the_line_of_a_transfer);
    g_test_add_func("/wait-in-loop/host-calls-alone", test_host_calls_alone);
    g_test_add_func("/blocking-transfer/found", test_blocking_transfer);
    g_test_add_func("/blocking-transfer/savings-add-up", test_savings_add_up);
    g_test_add_func("/blocking-transfer/driver-blocks-anyway", test_driver_that_blocks_anyway);
    g_test_add_data_func("/no-host-overlap/once", GINT_TO_POINTER(1), test_no_host_overlap);
    g_test_add_data_func("/no-host-overlap/loop", GINT_TO_POINTER(20), test_no_host_overlap);
    g_test_add_func("/no-host-overlap/cpu-device", test_host_shares_cores_with_cpu_device);
    g_test_add_func("/no-host-overlap/double-buffering", test_double_buffering);
    g_test_add_func("/no-false-alarm/long-kernels", test_waits_on_long_kernels);
    g_test_add_func("/no-false-alarm/too-little", test_too_little_to_matter);
    g_test_add_func("/no-false-alarm/batches", test_wait_after_each_batch);
    g_test_add_func("/no-false-alarm/synchronous-driver", test_synchronous_driver);
    g_test_add_func("/no-false-alarm/full-queue", test_full_queue);
    g_test_add_func("/no-false-alarm/work-on-the-result", test_work_on_the_result);
    g_test_add_func("/no-false-alarm/worker-thread", test_worker_thread_beside_kernel);
    return g_test_run();
}
