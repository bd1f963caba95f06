/* Where the time went, and how far a trace can be trusted. */
#include "tests/analysis/expect.h"

static const SimDriver plain = {0};

static void expect_gap(const Run *run, const ClgGap *gap, ClgCause cause, ClgTime ns, uint32_t line)
{
    g_assert_cmpstr(clg_cause_name(gap->cause), ==, clg_cause_name(cause));
    expect_near(gap->end_ns - gap->begin_ns, ns, 0.02);
    ClgIndex stack = clg_call_site(run->model, gap->call)->stack;
    g_assert_cmpuint(clg_stack_own_frame(run->model, stack)->line, ==, line);
}

static void test_gap_causes(void)
{
    Rig rig = rig_new(plain, CLG_DEVICE_GPU);
    sim_enqueue(rig.sim, 10, rig_kernel(&rig, 0, MS));
    sim_enqueue(rig.sim, 11, rig_kernel(&rig, 0, MS));
    sim_finish(rig.sim, 12, rig.queues[0]);
    sim_wait(rig.sim, 14, sim_enqueue(rig.sim, 13, rig_kernel(&rig, 1, 10 * MS)));
    sim_work(rig.sim, 20 * MS);
    SimCommand kernel = rig_kernel(&rig, 0, MS);
    kernel.after = sim_user_event(rig.sim, 15);
    sim_enqueue(rig.sim, 16, kernel);
    sim_work(rig.sim, 30 * MS);
    sim_set_event(rig.sim, 17, kernel.after);
    sim_finish(rig.sim, 18, rig.queues[0]);
    sim_enqueue(rig.sim, 19, rig_kernel(&rig, 0, MS));
    g_auto(Run) run = run_analyse(rig.sim);

    const ClgGap *gaps = run.analysis->queues[0].gaps;
    g_assert_cmpuint(run.analysis->queues[0].n_gaps, ==, 6);
    expect_gap(&run, &gaps[0], CLG_CAUSE_LAUNCH_LATENCY, SIM_LAUNCH_NS, 10);
    expect_gap(&run, &gaps[1], CLG_CAUSE_QUEUE_ORDER, SIM_HANDOFF_NS, 11);
    expect_gap(&run, &gaps[2], CLG_CAUSE_HOST_WAITING, 10 * MS, 14);
    expect_gap(&run, &gaps[3], CLG_CAUSE_HOST_COMPUTING, 20 * MS, 16);
    expect_gap(&run, &gaps[4], CLG_CAUSE_DEPENDENCY, 30 * MS, 16);
    expect_gap(&run, &gaps[5], CLG_CAUSE_HOST_WAITING, SIM_WAKE_NS + SIM_LAUNCH_NS, 18);
}

/* Many short calls at the end of a stretch say nothing about the rest of it. */
static void test_long_gap_with_busy_end(void)
{
    Rig rig = rig_new(plain, CLG_DEVICE_GPU);
    sim_enqueue(rig.sim, 10, rig_kernel(&rig, 0, MS));
    sim_wait(rig.sim, 12, sim_enqueue(rig.sim, 11, rig_kernel(&rig, 1, 500 * MS)));
    for (int i = 0; i < 50; i++)
        sim_flush(rig.sim, 13, rig.queues[1]);
    sim_enqueue(rig.sim, 14, rig_kernel(&rig, 0, MS));
    g_auto(Run) run = run_analyse(rig.sim);
    expect_gap(&run, &run.analysis->queues[0].gaps[1], CLG_CAUSE_HOST_WAITING, 499 * MS, 12);
}

/* The host's work is a small part of the first queue's idle time, and all of the device's. */
static void test_gap_of_device_shows_on_queue(void)
{
    Rig rig = rig_new(plain, CLG_DEVICE_GPU);
    sim_enqueue(rig.sim, 10, rig_kernel(&rig, 0, MS));
    sim_wait(rig.sim, 12, sim_enqueue(rig.sim, 11, rig_kernel(&rig, 1, 500 * MS)));
    sim_work(rig.sim, 10 * MS);
    sim_enqueue(rig.sim, 13, rig_kernel(&rig, 0, MS));
    g_auto(Run) run = run_analyse(rig.sim);
    const ClgActivity *queue = &run.analysis->queues[0];
    const ClgActivity *device = &run.analysis->devices[0];
    expect_gap(&run, &device->gaps[device->n_gaps - 1], CLG_CAUSE_HOST_COMPUTING, 10 * MS, 13);
    expect_gap(&run, &queue->gaps[1], CLG_CAUSE_HOST_WAITING, 499 * MS, 12);
    expect_gap(&run, &queue->gaps[2], CLG_CAUSE_HOST_COMPUTING, 10 * MS, 13);
}

static void test_compilation_is_no_serialization(void)
{
    Rig rig = rig_new((SimDriver){.compile_ns = 50 * MS}, CLG_DEVICE_CPU);
    for (int lane = 0; lane < 2; lane++) {
        SimCommand kernel = rig_kernel(&rig, lane, 20 * MS);
        kernel.queue = rig.queues[0];
        kernel.name = lane == 0 ? "first" : "second";
        sim_enqueue(rig.sim, 10, kernel);
    }
    sim_finish(rig.sim, 11, rig.queues[0]);
    g_auto(Run) run = run_analyse(rig.sim);
    const ClgActivity *queue = &run.analysis->queues[0];
    g_assert_cmpuint(queue->n_gaps, ==, 2);
    for (uint32_t i = 0; i < queue->n_gaps; i++)
        expect_words(clg_gap_words(&queue->gaps[i]), "compiling");
    const ClgFinding *finding = expect_finding(&run, "serialized-by-queue", 10, 1);
    expect_near(finding->saving_ns, 20 * MS, 0.05);
    ClgSpan loss = clg_finding_instance_span(run.analysis, finding, 0);
    g_assert_cmpint(loss.begin_ns, ==, run.model->commands[0].start_ns);
    g_assert_cmpint(loss.end_ns, ==, run.model->commands[0].end_ns);
}

static void test_compilation_in_a_wait_is_no_serialization(void)
{
    Rig rig = rig_new((SimDriver){.compile_ns = 50 * MS}, CLG_DEVICE_CPU);
    for (int lane = 0; lane < 2; lane++) {
        sim_enqueue(rig.sim, 10, rig_kernel(&rig, lane, 20 * MS));
        sim_finish(rig.sim, 11, rig.queues[lane]);
    }
    g_auto(Run) run = run_analyse(rig.sim);
    const ClgFinding *finding = expect_finding(&run, "serialized-by-host", 11, 1);
    expect_near(finding->saving_ns, 20 * MS, 0.05);
    ClgSpan loss = clg_finding_instance_span(run.analysis, finding, 0);
    g_assert_cmpint(loss.begin_ns, ==, run.model->commands[0].start_ns);
}

static Sim *every_part(void)
{
    Rig rig = rig_new(plain, CLG_DEVICE_GPU);
    sim_build(rig.sim, 9, 1, 50 * MS);
    sim_enqueue(rig.sim, 10, rig_transfer(&rig, 0, CLG_COMMAND_WRITE, 4 * MS, true));
    sim_work(rig.sim, 7 * MS);
    sim_enqueue(rig.sim, 11, rig_kernel(&rig, 0, 20 * MS));
    sim_enqueue(rig.sim, 12, rig_kernel(&rig, 1, 5 * MS));
    sim_enqueue(rig.sim, 13, rig_transfer(&rig, 0, CLG_COMMAND_READ, 3 * MS, true));
    return rig.sim;
}

static void expect_parts(const ClgTime *parts)
{
    expect_near(parts[CLG_PART_STARTUP], 5 * MS, 0.001);
    g_assert_cmpint(parts[CLG_PART_COMPILATION], ==, 50 * MS);
    g_assert_cmpint(parts[CLG_PART_KERNELS], ==, 20 * MS);
    g_assert_cmpint(parts[CLG_PART_TRANSFERS], ==, 7 * MS);
    g_assert_cmpint(parts[CLG_PART_LATENCY], ==,
                    2 * (SIM_LAUNCH_NS + SIM_WAKE_NS) + SIM_HANDOFF_NS);
    g_assert_cmpint(parts[CLG_PART_HOST_WORK], ==, 7 * MS);
    g_assert_cmpint(parts[CLG_PART_TEARDOWN], ==, 2 * MS);
}

static void test_wall_time(void)
{
    g_auto(Run) run = run_analyse(every_part());
    expect_parts(run.analysis->part_ns);
    expect_parts(run.analysis->process_part_ns[0]);
}

static void test_critical_path(void)
{
    g_auto(Run) run = run_analyse(every_part());
    const ClgCriticalPath *path = &run.analysis->critical_path;
    expect_parts(path->part_ns);
    g_assert_cmpuint(path->n_commands, ==, 3);
    for (ClgIndex command = 0; command < 4; command++)
        g_assert_cmpint(clg_bit_is_set(path->command_bits, command), ==, command != 2);
}

enum { N_GATED = 20 };

/* Every kernel waits for a user event, which another thread sets once the kernel before has ended.
 * That thread does not wait in OpenCL, so the trace has no edge to it. */
static ClgModel *release_from_thread(void)
{
    Rig rig = rig_new(plain, CLG_DEVICE_GPU);
    SimEvent gates[N_GATED];
    for (int i = 0; i < N_GATED; i++) {
        SimCommand kernel = rig_kernel(&rig, 0, MS);
        kernel.after = gates[i] = sim_user_event(rig.sim, 10);
        sim_enqueue(rig.sim, 11, kernel);
    }
    SimThread main_thread = sim_switch(rig.sim, sim_thread(rig.sim));
    for (int i = 0; i < N_GATED; i++) {
        sim_work(rig.sim, i > 0 ? MS + 100 * US : 0);
        sim_set_event(rig.sim, 20, gates[i]);
    }
    sim_switch(rig.sim, main_thread);
    sim_finish(rig.sim, 12, rig.queues[0]);
    return sim_end(rig.sim);
}

static uint32_t count_critical_commands(const ClgModel *model)
{
    g_autoptr(ClgAnalysis) analysis = clg_analysis_new(model, NULL);
    const ClgCriticalPath *path = &analysis->critical_path;
    g_assert_cmpint(path->part_ns[CLG_PART_KERNELS], ==, path->n_commands * MS);
    return path->n_commands;
}

static void test_critical_path_through_callbacks(void)
{
    g_autoptr(ClgModel) model = release_from_thread();
    model->threads[1].of_runtime = true;
    g_assert_cmpuint(count_critical_commands(model), ==, N_GATED);
}

/* A thread that computes or sleeps for a set time is itself what takes the time. */
static void test_critical_path_through_woken_thread(void)
{
    g_autoptr(ClgModel) model = release_from_thread();
    for (ClgIndex i = 0; i < model->n_commands; i++)
        CLG_MODEL_APPEND(model, host_samples,
                         (ClgHostSample){model->commands[i].start_ns, model->commands[i].end_ns, 1,
                                         CLG_NONE, .state = CLG_THREAD_SLEEPING});
    g_assert_cmpuint(count_critical_commands(model), ==, N_GATED);
    for (ClgIndex i = 0; i < model->n_host_samples; i++)
        model->host_samples[i].on_timer = true;
    g_assert_cmpuint(count_critical_commands(model), ==, 1);
    for (ClgIndex i = 0; i < model->n_host_samples; i++)
        model->host_samples[i].state = CLG_THREAD_RUNNING;
    g_assert_cmpuint(count_critical_commands(model), ==, 1);
}

static void test_blocked_split(void)
{
    g_auto(Run) run = run_analyse(every_part());
    ClgIndex read = run.model->commands[3].call;
    ClgBlockedSplit split = clg_analysis_blocked_split(run.analysis, read);
    expect_near(split.earlier_work_ns, 20 * MS, 0.01);
    g_assert_cmpint(split.own_transfer_ns, ==, 3 * MS);
    g_assert_cmpint(split.wake_up_ns, ==, SIM_WAKE_NS);
    g_assert_cmpint(run.analysis->blocked[run.model->calls[read].site].own_transfer_ns, ==, 3 * MS);
    g_assert_cmpuint(clg_analysis_covering_wait(run.analysis, 1), ==, read);
    g_assert_cmpuint(clg_analysis_covering_wait(run.analysis, 2), ==, CLG_NONE);
}

static void test_overlap(void)
{
    g_auto(Run) run = run_analyse(every_part());
    g_assert_cmpuint(run.analysis->devices[0].most_at_once, ==, 2);
    g_assert_cmpint(run.analysis->devices[0].overlapped_ns, ==, 5 * MS);
    g_assert_cmpuint(run.analysis->queues[0].most_at_once, ==, 1);
    g_assert_cmpuint(run.analysis->n_overlaps, ==, 1);
    g_assert_cmpint(run.analysis->overlaps[0].overlapped_ns, ==, 5 * MS);
}

static void test_stuck_on_user_event(void)
{
    Rig rig = rig_new(plain, CLG_DEVICE_GPU);
    SimCommand kernel = rig_kernel(&rig, 0, MS);
    kernel.after = sim_user_event(rig.sim, 10);
    sim_enqueue(rig.sim, 11, kernel);
    sim_enqueue(rig.sim, 12, rig_transfer(&rig, 0, CLG_COMMAND_READ, MS, true));
    g_auto(Run) run = run_analyse(rig.sim);
    g_assert_cmpuint(run.analysis->n_stuck_calls, ==, 1);
    g_assert_cmpstr(run.analysis->stuck_calls[0].waited_for, ==,
                    "read buffer (enqueued at program.c:12), behind a user event (created at "
                    "program.c:10) that was never set");
    expect_words(run.analysis->trust.warnings[0], "not seen to finish: 2 of 2");
    g_assert_cmpint(run.analysis->part_ns[CLG_PART_KERNELS], ==, 0);
}

static void test_stuck_on_one_of_several(void)
{
    Rig rig = rig_new(plain, CLG_DEVICE_GPU);
    SimCommand kernel = rig_kernel(&rig, 0, MS);
    kernel.after = sim_user_event(rig.sim, 9);
    sim_enqueue(rig.sim, 10, kernel);
    sim_enqueue(rig.sim, 11, rig_transfer(&rig, 0, CLG_COMMAND_WRITE, MS, false));
    sim_enqueue(rig.sim, 12, rig_kernel(&rig, 0, MS));
    sim_finish(rig.sim, 13, rig.queues[0]);
    g_autoptr(ClgModel) model = sim_end(rig.sim);
    model->n_links = 0; /* so that nothing explains the hang */
    g_autoptr(ClgAnalysis) analysis = clg_analysis_new(model, NULL);
    g_assert_cmpstr(
        analysis->stuck_calls[0].waited_for, ==,
        "one of 3 pending commands; the trace cannot tell which. Among them: kernel step "
        "(enqueued at program.c:10), kernel step (enqueued at program.c:12)");
    expect_near(analysis->part_ns[CLG_PART_KERNELS], 1000 * MS, 0.01);
}

static void test_warnings(void)
{
    g_autoptr(ClgModel) model = sim_end(every_part());
    model->processes[0].lost_calls = 1200;
    model->processes[0].stop_reason = "the disk is full";
    model->devices[0].clock_error_ns = 2 * MS;
    for (int i = 0; i < 2; i++)
        CLG_MODEL_APPEND(model, notes, (ClgNote){CLG_NONE, "recovered", "A note."});
    CLG_MODEL_APPEND(model, notes, (ClgNote){CLG_NONE, "merge", "No warning."});
    g_autoptr(ClgAnalysis) analysis = clg_analysis_new(model, NULL);
    char **warnings = analysis->trust.warnings;
    g_assert_cmpuint(g_strv_length(warnings), ==, 3);
    expect_words(warnings[0], "(the disk is full): 1,200 calls are missing");
    expect_words(warnings[1], "within 2.00 ms");
    g_assert_cmpstr(warnings[2], ==, "A note.");
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/accounts/gap-causes", test_gap_causes);
    g_test_add_func("/accounts/long-gap", test_long_gap_with_busy_end);
    g_test_add_func("/accounts/gap-of-device", test_gap_of_device_shows_on_queue);
    g_test_add_func("/accounts/compilation", test_compilation_is_no_serialization);
    g_test_add_func("/accounts/compilation-in-wait",
                    test_compilation_in_a_wait_is_no_serialization);
    g_test_add_func("/accounts/wall-time", test_wall_time);
    g_test_add_func("/accounts/critical-path", test_critical_path);
    g_test_add_func("/accounts/critical-path-through-callbacks",
                    test_critical_path_through_callbacks);
    g_test_add_func("/accounts/critical-path-through-woken-thread",
                    test_critical_path_through_woken_thread);
    g_test_add_func("/accounts/blocked-split", test_blocked_split);
    g_test_add_func("/accounts/overlap", test_overlap);
    g_test_add_func("/trust/stuck-on-user-event", test_stuck_on_user_event);
    g_test_add_func("/trust/stuck-on-one-of-several", test_stuck_on_one_of_several);
    g_test_add_func("/trust/warnings", test_warnings);
    return g_test_run();
}
