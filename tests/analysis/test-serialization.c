/* The four serialized-by rules, and late-flush. */
#include "libtrace/analysis/graph/estimate.h"
#include "tests/analysis/expect.h"

#include <CL/cl.h>

static const SimDriver plain = {0};

static Sim *finish_both(const Rig *rig)
{
    sim_finish(rig->sim, 90, rig->queues[0]);
    sim_finish(rig->sim, 91, rig->queues[1]);
    return rig->sim;
}

static Sim *two_devices(bool flushes)
{
    Rig rig = rig_new((SimDriver){.lazy = true}, CLG_DEVICE_GPU);
    rig.queues[1] = sim_queue(rig.sim, sim_device(rig.sim, CLG_DEVICE_CPU, 4), false);
    SimEvent first = sim_enqueue(rig.sim, 10, rig_kernel(&rig, 0, 500 * MS));
    SimEvent second = sim_enqueue(rig.sim, 11, rig_kernel(&rig, 1, 800 * MS));
    for (int lane = 0; flushes && lane < 2; lane++)
        sim_flush(rig.sim, 12, rig.queues[lane]);
    sim_wait(rig.sim, 13, first);
    sim_enqueue(rig.sim, 14, rig_transfer(&rig, 0, CLG_COMMAND_READ, US, true));
    sim_wait(rig.sim, 15, second);
    return rig.sim;
}

static void test_late_flush(void)
{
    g_auto(Run) run = run_analyse(two_devices(false));
    const ClgFinding *finding = expect_finding(&run, "late-flush", 11, 1);
    expect_words(finding->message, "unflushed for 500 ms, until clWaitForEvents at program.c:15");
    expect_words(finding->advice, "before the first wait (clWaitForEvents at program.c:13)");
    expect_near(run.analysis->queues[2].idle_ns[CLG_CAUSE_NOT_FLUSHED], 500 * MS, 0.01);
    expect_prediction(&run, two_devices(true));
}

static Sim *work_before_wait(bool lazy, bool flushes)
{
    Rig rig = rig_new((SimDriver){.lazy = lazy}, CLG_DEVICE_GPU);
    for (int i = 0; i < 10; i++) {
        sim_enqueue(rig.sim, 10, rig_kernel(&rig, 0, 3 * MS));
        sim_enqueue(rig.sim, 11, rig_kernel(&rig, 0, 3 * MS));
        if (flushes)
            sim_flush(rig.sim, 12, rig.queues[0]);
        sim_work(rig.sim, 20 * MS);
        sim_finish(rig.sim, 14, rig.queues[0]);
    }
    return rig.sim;
}

static void test_late_flush_before_host_work(void)
{
    g_auto(Run) run = run_analyse(work_before_wait(true, false));
    expect_finding(&run, "late-flush", 10, 10);
    expect_prediction(&run, work_before_wait(true, true));
    expect_no_finding(work_before_wait(false, false));
}

/* One untimed kernel of many is slow, and the host begins to wait meanwhile. */
static void test_slow_untimed_command(void)
{
    enum { COUNT = 100, SLOW = 55 };
    Rig rig = rig_new(plain, CLG_DEVICE_GPU);
    for (int i = 0; i < COUNT; i++)
        sim_enqueue(rig.sim, 10, rig_kernel(&rig, 0, i == SLOW ? 50 * MS : 50 * US));
    sim_work(rig.sim, 30 * MS);
    sim_finish(rig.sim, 11, rig.queues[0]);
    g_autoptr(ClgModel) sampled = sim_end(rig.sim);
    ClgCommand *commands = sampled->commands;
    for (int i = 1; i < COUNT; i++) {
        commands[i].submit_ns = commands[i].start_ns; /* as PoCL has it */
        if (i % 10 == 0)
            continue;
        commands[i].state = CLG_STATE_NOT_SAMPLED;
        commands[i].queued_ns = commands[i].submit_ns = CLG_NO_TIME;
        commands[i].start_ns = commands[i].end_ns = CLG_NO_TIME;
    }
    g_auto(Run) run = {clg_estimate_unsampled(sampled), NULL};
    run.analysis = clg_analysis_new(run.model, NULL);
    g_assert_null(run_find(&run, "late-flush"));
}

static Sim *wait_between(SimDriver driver, uint32_t groups, bool shares, bool waits)
{
    Rig rig = rig_new(driver, CLG_DEVICE_GPU);
    for (int lane = 0; lane < 2; lane++) {
        SimCommand kernel = rig_kernel(&rig, lane, (30 + 20 * lane) * MS);
        kernel.groups = groups;
        kernel.reads = shares ? rig.buffers[0] : 0;
        sim_enqueue(rig.sim, 10, kernel);
        sim_enqueue(rig.sim, 11, rig_transfer(&rig, lane, CLG_COMMAND_READ, US, waits));
    }
    return finish_both(&rig);
}

static void test_by_host(void)
{
    g_auto(Run) run = run_analyse(wait_between(plain, 1, false, true));
    const ClgFinding *finding = expect_finding(&run, "serialized-by-host", 11, 1);
    expect_words(finding->condition, "host can do without the data");
    expect_words(finding->condition, "can run two kernels at once");
    expect_evidence(finding, "never ran two kernels at once");
    g_assert_cmpint(finding->saving_low_ns, ==, 0);
    expect_prediction(&run, wait_between(plain, 1, false, false));
    g_auto(Run) host_only =
        run_analyse(wait_between((SimDriver){.no_times = true}, 1, false, true));
    expect_near(expect_finding(&host_only, "serialized-by-host", 11, 1)->saving_ns, 30 * MS, 0.05);
}

static void test_by_host_needs_room_and_independence(void)
{
    expect_no_finding(wait_between(plain, 100, false, true));
    expect_no_finding(wait_between(plain, 1, true, true));
}

static void test_relay_through_host(void)
{
    Rig rig = rig_new(plain, CLG_DEVICE_GPU);
    for (int i = 0; i < 10; i++) {
        sim_enqueue(rig.sim, 10, rig_transfer(&rig, i % 2, CLG_COMMAND_WRITE, US, false));
        sim_enqueue(rig.sim, 11, rig_kernel(&rig, i % 2, 10 * MS));
        sim_enqueue(rig.sim, 12, rig_transfer(&rig, i % 2, CLG_COMMAND_READ, US, true));
    }
    expect_no_finding(rig.sim);
}

/* Both queues work in each round; which takes longer varies. */
static void test_fork_and_join(void)
{
    Rig rig = rig_new(plain, CLG_DEVICE_GPU);
    for (int i = 0; i < 10; i++) {
        for (int lane = 0; lane < 2; lane++)
            sim_enqueue(rig.sim, 10, rig_kernel(&rig, lane, (i + lane) % 2 ? 10 * MS : 5 * MS));
        finish_both(&rig);
    }
    expect_no_finding(rig.sim);
}

static Sim *chained(bool links, bool shares)
{
    Rig rig = rig_new(plain, CLG_DEVICE_GPU);
    SimEvent last = 0;
    for (int i = 0; i < 8; i++) {
        SimCommand kernel = rig_kernel(&rig, i % 2, 10 * MS);
        kernel.after = links ? last : 0;
        kernel.reads = shares ? rig.buffers[1 - i % 2] : 0;
        last = sim_enqueue(rig.sim, 10, kernel);
    }
    return finish_both(&rig);
}

static void test_by_dependency(void)
{
    g_auto(Run) run = run_analyse(chained(true, false));
    expect_finding(&run, "serialized-by-dependency", 10, 7);
    expect_prediction(&run, chained(false, false));
    expect_no_finding(chained(true, true));
}

/* Two chains of kernels, one after the other, with short transfers between them. */
static Sim *two_chains(bool one_queue)
{
    Rig rig = rig_new(plain, CLG_DEVICE_GPU);
    if (one_queue)
        rig.queues[1] = rig.queues[0];
    for (int lane = 0; lane < 2; lane++) {
        sim_enqueue(rig.sim, 10, rig_transfer(&rig, lane, CLG_COMMAND_WRITE, 5 * US, false));
        for (int i = 0; i < 50; i++)
            sim_enqueue(rig.sim, 11, rig_kernel(&rig, lane, 2 * MS));
    }
    return finish_both(&rig);
}

static void test_by_queue(void)
{
    g_auto(Run) run = run_analyse(two_chains(true));
    expect_words(expect_finding(&run, "serialized-by-queue", 11, 1)->message, "in-order queue");
    expect_prediction(&run, two_chains(false));
}

/* Each of two threads launches a kernel and reads its result, again and again. */
static Sim *two_threads(bool one_queue, bool one_buffer)
{
    Rig rig = rig_new(plain, CLG_DEVICE_GPU);
    rig.queues[1] = rig.queues[one_queue ? 0 : 1];
    rig.buffers[1] = rig.buffers[one_buffer ? 0 : 1];
    SimThread threads[] = {sim_thread(rig.sim), sim_thread(rig.sim)};
    for (int round = 0; round < 50; round++) {
        for (int lane = 0; lane < 2; lane++) {
            sim_switch(rig.sim, threads[lane]);
            sim_enqueue(rig.sim, 10, rig_kernel(&rig, lane, 2 * MS));
            sim_enqueue(rig.sim, 11, rig_transfer(&rig, lane, CLG_COMMAND_READ, 5 * US, true));
        }
    }
    return rig.sim;
}

static void test_threads_on_one_queue(void)
{
    g_auto(Run) run = run_analyse(two_threads(true, false));
    const ClgFinding *finding = run_find(&run, "serialized-by-queue");
    g_assert_nonnull(finding);
    expect_words(finding->advice, "Give each thread a queue of its own.");
    expect_near(finding->cost_ns, 100 * MS, 0.05);
    expect_absent(two_threads(false, false), "serialized-by-queue");
    expect_absent(two_threads(true, true), "serialized-by-queue");
}

static Sim *with_barrier(bool barrier)
{
    Rig rig = rig_new(plain, CLG_DEVICE_GPU);
    rig.queues[0] = rig.queues[1] = sim_queue(rig.sim, rig.device, true);
    sim_enqueue(rig.sim, 10, rig_kernel(&rig, 0, 20 * MS));
    if (barrier)
        sim_enqueue(rig.sim, 11, (SimCommand){rig.queues[0], .kind = CLG_COMMAND_BARRIER});
    sim_enqueue(rig.sim, 12, rig_kernel(&rig, 1, 20 * MS));
    return finish_both(&rig);
}

static void test_by_barrier(void)
{
    g_auto(Run) run = run_analyse(with_barrier(true));
    expect_words(expect_finding(&run, "serialized-by-queue", 12, 1)->message, "barrier");
    expect_prediction(&run, with_barrier(false));
}

/* How many findings two kernels on one queue get, that write the given objects. */
static uint32_t count_findings(ClgMemory first, ClgMemory second)
{
    Rig rig = rig_new(plain, CLG_DEVICE_GPU);
    rig.buffers[0] = sim_create(rig.sim, 2, first, US);
    rig.buffers[1] = sim_create(rig.sim, 3, second, US);
    rig.queues[1] = rig.queues[0];
    for (int lane = 0; lane < 2; lane++)
        sim_enqueue(rig.sim, 10, rig_kernel(&rig, lane, 20 * MS));
    g_auto(Run) run = run_analyse(finish_both(&rig));
    return run.analysis->n_findings;
}

static ClgMemory part(uint64_t origin, uint64_t size)
{
    return (ClgMemory){.kind = CLG_MEMORY_SUB_BUFFER, .size = size, .parent = 1, .origin = origin};
}

static ClgMemory on_host(uint64_t address, uint64_t size)
{
    return (ClgMemory){.flags = CL_MEM_READ_WRITE | CL_MEM_USE_HOST_PTR, size, address};
}

static void test_shared_storage(void)
{
    g_assert_cmpuint(count_findings(part(0, 64), part(64, 64)), ==, 1);
    g_assert_cmpuint(count_findings(part(0, 65), part(64, 64)), ==, 0);
    g_assert_cmpuint(
        count_findings(part(0, 64), (ClgMemory){.kind = CLG_MEMORY_IMAGE, .parent = 1}), ==, 0);
    g_assert_cmpuint(count_findings(on_host(4096, 8), on_host(4104, 8)), ==, 1);
    g_assert_cmpuint(count_findings(on_host(4096, 16), on_host(4104, 8)), ==, 0);
}

static Sim *eight_queues(SimDriver driver, uint32_t units, bool warm, bool polls)
{
    Sim *sim = sim_new(driver);
    SimDevice device = sim_device(sim, CLG_DEVICE_ACCELERATOR, units);
    SimCommand kernels[8];
    SimEvent events[8];
    for (uint32_t i = 0; i < 8; i++) {
        kernels[i] = (SimCommand){.queue = sim_queue(sim, device, false)};
        kernels[i].writes = sim_create(sim, 5, on_host(4096 + 8 * i, 8), US);
        if (warm)
            sim_wait(sim, 7, sim_enqueue(sim, 6, kernels[i]));
    }
    for (int i = 0; i < 8; i++) {
        kernels[i].ns = 40 * MS;
        events[i] = sim_enqueue(sim, 10, kernels[i]);
    }
    for (int i = 0; i < 8; i++) {
        if (polls)
            sim_poll(sim, 12, events[i], US);
        else
            sim_wait(sim, 13, events[i]);
    }
    return sim;
}

static void test_by_runtime(void)
{
    g_auto(Run) run = run_analyse(eight_queues((SimDriver){.takes_turns = true}, 8, false, true));
    expect_rules(&run, "serialized-by-runtime busy-polling");
    const ClgFinding *finding = &run.analysis->findings[0];
    g_assert_cmpuint(finding->count, ==, 7);
    g_assert_cmpuint(finding->n_commands, ==, 8);
    expect_words(finding->message, "up to 8 times faster");
    expect_words(finding->advice, "First suspect: the buffers and their flags (READ_WRITE | USE_");
    expect_evidence(finding, "Suspect 2: buffers on neighbouring host ranges");
    expect_near(run.analysis->queues[7].idle_ns[CLG_CAUSE_HELD_BY_RUNTIME], 280 * MS, 0.01);
    expect_prediction(&run, eight_queues(plain, 8, false, false));
}

static void test_by_runtime_on_first_use(void)
{
    SimDriver driver = {.first_use_blocks = true};
    g_auto(Run) run = run_analyse(eight_queues(driver, 8, false, false));
    const ClgFinding *finding = expect_finding(&run, "serialized-by-runtime", 10, 7);
    expect_words(finding->message, "clEnqueueNDRangeKernel blocked");
    expect_words(finding->advice, "First suspect: the first use");
    expect_prediction(&run, eight_queues(driver, 8, true, false));
}

static Sim *wait_between_host_buffers(bool are_warm)
{
    Rig rig =
        rig_new((SimDriver){.first_use_blocks = true, .platform = "NVIDIA CUDA"}, CLG_DEVICE_GPU);
    for (int lane = 0; lane < 2; lane++) {
        rig.buffers[lane] =
            sim_create(rig.sim, 2, (ClgMemory){.flags = CL_MEM_USE_HOST_PTR, 8, 8192U << lane}, US);
        if (are_warm)
            sim_enqueue(rig.sim, 3, rig_kernel(&rig, lane, US));
    }
    for (int lane = 0; lane < 2; lane++) {
        sim_enqueue(rig.sim, 10, rig_kernel(&rig, lane, 30 * MS));
        sim_finish(rig.sim, 11, rig.queues[lane]);
    }
    return rig.sim;
}

static void test_second_obstacle(void)
{
    g_auto(Run) fresh = run_analyse(wait_between_host_buffers(false));
    const ClgFinding *finding = expect_finding(&fresh, "serialized-by-host", 11, 1);
    expect_words(finding->condition, "used once beforehand");
    g_assert_cmpint(finding->alone_low_ns, ==, 0);
    g_auto(Run) warm = run_analyse(wait_between_host_buffers(true));
    g_assert_cmpint(expect_finding(&warm, "serialized-by-host", 11, 1)->alone_low_ns, >, 0);
}

static void test_full_device_is_no_fault(void)
{
    expect_no_finding(eight_queues(plain, 2, false, false));
    expect_no_finding(wait_between(plain, 100, false, false));
}

static void test_queue_that_never_reorders(void)
{
    Rig rig = rig_new((SimDriver){.takes_turns = true}, CLG_DEVICE_GPU);
    rig.queues[0] = rig.queues[1] = sim_queue(rig.sim, rig.device, true);
    for (int lane = 0; lane < 2; lane++)
        sim_enqueue(rig.sim, 10, rig_kernel(&rig, lane, 20 * MS));
    g_auto(Run) run = run_analyse(finish_both(&rig));
    expect_words(expect_finding(&run, "serialized-by-runtime", 10, 1)->advice,
                 "out-of-order queue");
}

static Sim *held_on_cpu(ClgTime kernel_ns)
{
    Rig rig = rig_new((SimDriver){.takes_turns = true}, CLG_DEVICE_CPU);
    for (int lane = 0; lane < 2; lane++)
        sim_enqueue(rig.sim, 10, rig_kernel(&rig, lane, kernel_ns));
    return finish_both(&rig);
}

static void test_late_worker_is_no_fault(void)
{
    expect_no_finding(held_on_cpu(5 * MS));
    g_auto(Run) run = run_analyse(held_on_cpu(200 * MS));
    expect_finding(&run, "serialized-by-runtime", 10, 1);
}

static void test_first_launch_is_compilation(void)
{
    Rig rig = rig_new((SimDriver){.compile_ns = 40 * MS}, CLG_DEVICE_CPU);
    for (int lane = 0; lane < 2; lane++)
        sim_enqueue(rig.sim, 10, rig_kernel(&rig, lane, 20 * MS));
    g_auto(Run) run = run_analyse(finish_both(&rig));
    expect_rules(&run, "");
    expect_near(run.analysis->part_ns[CLG_PART_COMPILATION], 40 * MS, 0.01);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/late-flush/two-devices", test_late_flush);
    g_test_add_func("/late-flush/host-work", test_late_flush_before_host_work);
    g_test_add_func("/late-flush/slow-untimed-command", test_slow_untimed_command);
    g_test_add_func("/by-host/found", test_by_host);
    g_test_add_func("/by-host/second-obstacle", test_second_obstacle);
    g_test_add_func("/by-host/room-and-independence", test_by_host_needs_room_and_independence);
    g_test_add_func("/by-dependency/found", test_by_dependency);
    g_test_add_func("/by-queue/found", test_by_queue);
    g_test_add_func("/by-queue/threads", test_threads_on_one_queue);
    g_test_add_func("/by-queue/barrier", test_by_barrier);
    g_test_add_func("/by-queue/shared-storage", test_shared_storage);
    g_test_add_func("/by-runtime/found", test_by_runtime);
    g_test_add_func("/by-runtime/first-use", test_by_runtime_on_first_use);
    g_test_add_func("/by-runtime/never-reorders", test_queue_that_never_reorders);
    g_test_add_func("/no-false-alarm/relay", test_relay_through_host);
    g_test_add_func("/no-false-alarm/fork-and-join", test_fork_and_join);
    g_test_add_func("/no-false-alarm/full-device", test_full_device_is_no_fault);
    g_test_add_func("/no-false-alarm/late-worker", test_late_worker_is_no_fault);
    g_test_add_func("/no-false-alarm/first-launch", test_first_launch_is_compilation);
    return g_test_run();
}
