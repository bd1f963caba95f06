/* busy-polling, hidden-blocking, rebuild-in-loop and allocation-in-loop. */
#include "tests/analysis/expect.h"

#include <CL/cl.h>

static const SimDriver plain = {0};

static Sim *polling(ClgDeviceType type, ClgTime interval_ns)
{
    Rig rig = rig_new(plain, type);
    SimCommand kernel = rig_kernel(&rig, 0, 200 * MS);
    kernel.groups = 100;
    sim_poll(rig.sim, 11, sim_enqueue(rig.sim, 10, kernel), interval_ns);
    return rig.sim;
}

static void test_busy_polling(void)
{
    g_auto(Run) gpu = run_analyse(polling(CLG_DEVICE_GPU, US));
    const ClgFinding *finding = expect_finding(&gpu, "busy-polling", 11, 1);
    expect_words(finding->message, "burns a core: 200 ms");
    g_assert_cmpint(finding->saving_ns, ==, 0);
    g_auto(Run) cpu = run_analyse(polling(CLG_DEVICE_CPU, US));
    expect_near(expect_finding(&cpu, "busy-polling", 11, 1)->saving_ns, 50 * MS, 0.01);
    expect_no_finding(polling(CLG_DEVICE_GPU, MS));
}

static Sim *read_beside_work(bool reads_block, ClgTime work_ns)
{
    Rig rig = rig_new((SimDriver){.reads_block = reads_block}, CLG_DEVICE_GPU);
    for (int i = 0; i < 10; i++) {
        sim_enqueue(rig.sim, 10, rig_transfer(&rig, 0, CLG_COMMAND_READ, 5 * MS, false));
        sim_work(rig.sim, work_ns);
        sim_finish(rig.sim, 12, rig.queues[0]);
    }
    return rig.sim;
}

static void test_hidden_blocking(void)
{
    g_auto(Run) run = run_analyse(read_beside_work(true, 8 * MS));
    expect_words(expect_finding(&run, "hidden-blocking", 10, 10)->advice, "pinned memory");
    expect_prediction(&run, read_beside_work(false, 8 * MS));
    expect_no_finding(read_beside_work(true, 0));
}

/* Each enqueue of a kernel takes 8 ms, and returns just after the kernel has ended. */
static bool slow_enqueues_are_blamed(ClgTime kernel_ns)
{
    Rig rig = rig_new(plain, CLG_DEVICE_GPU);
    for (int i = 0; i < 10; i++) {
        sim_work(rig.sim, 9 * MS);
        sim_enqueue(rig.sim, 10, rig_kernel(&rig, 0, kernel_ns));
        sim_work(rig.sim, kernel_ns + 8 * MS);
        sim_finish(rig.sim, 12, rig.queues[0]);
    }
    g_auto(Run) run = {sim_end(rig.sim), NULL};
    for (ClgIndex i = 0; i < run.model->n_commands; i++) {
        ClgCall *call = &run.model->calls[run.model->commands[i].call];
        call->end_ns = run.model->commands[i].end_ns + US;
        call->begin_ns = call->end_ns - 8 * MS;
    }
    run.analysis = clg_analysis_new(run.model, NULL);
    return run_find(&run, "hidden-blocking") != NULL;
}

static void test_a_short_kernel_explains_no_long_enqueue(void)
{
    g_assert_true(slow_enqueues_are_blamed(7 * MS));
    g_assert_false(slow_enqueues_are_blamed(5 * US));
}

static Sim *builds(int count, uint32_t fingerprint_step)
{
    Rig rig = rig_new(plain, CLG_DEVICE_GPU);
    for (int i = 0; i < 10; i++) {
        if (i < count)
            sim_build(rig.sim, 10, 7 + (uint32_t)i * fingerprint_step, 30 * MS);
        sim_wait(rig.sim, 12, sim_enqueue(rig.sim, 11, rig_kernel(&rig, 0, 10 * MS)));
    }
    return rig.sim;
}

static void test_rebuild(void)
{
    g_auto(Run) run = run_analyse(builds(10, 0));
    expect_finding(&run, "rebuild-in-loop", 10, 9);
    expect_prediction(&run, builds(1, 0));
    expect_no_finding(builds(10, 1));
}

static Sim *scratch_buffers(bool creates, bool releases)
{
    Rig rig = rig_new((SimDriver){.first_use_ns = 2 * MS}, CLG_DEVICE_GPU);
    for (int i = 0; i < 20; i++) {
        if (creates || i == 0)
            rig.buffers[0] = sim_create(rig.sim, 10, (ClgMemory){.size = 1 << 20}, 20 * US);
        sim_enqueue(rig.sim, 11, rig_kernel(&rig, 0, 5 * MS));
        sim_wait(rig.sim, 13, sim_enqueue(rig.sim, 12, rig_kernel(&rig, 0, 5 * MS)));
        if (releases)
            sim_release(rig.sim, 14, rig.buffers[0], 100 * US);
    }
    return rig.sim;
}

static void test_allocation(void)
{
    g_auto(Run) run = run_analyse(scratch_buffers(true, true));
    expect_evidence(expect_finding(&run, "allocation-in-loop", 10, 19), "38.0 ms more");
    expect_prediction(&run, scratch_buffers(false, false));
    expect_no_finding(scratch_buffers(true, false));
}

static Sim *copied_buffers(ClgTime creation_ns)
{
    Rig rig = rig_new(plain, CLG_DEVICE_GPU);
    for (int i = 0; i < 20; i++) {
        ClgMemory memory = {.flags = CL_MEM_COPY_HOST_PTR, .size = 10000000};
        rig.buffers[0] = sim_create(rig.sim, 10, memory, creation_ns);
        sim_wait(rig.sim, 12, sim_enqueue(rig.sim, 11, rig_kernel(&rig, 0, 5 * MS)));
        sim_release(rig.sim, 13, rig.buffers[0], US);
    }
    return rig.sim;
}

static void test_copy_is_no_saving(void)
{
    g_auto(Run) run = run_analyse(copied_buffers(4 * MS));
    expect_near(expect_finding(&run, "allocation-in-loop", 10, 19)->saving_ns, 57 * MS, 0.01);
    expect_no_finding(copied_buffers(MS));
}

/* Every launch is a first use, and some are slow for other reasons. */
static void test_noise_is_no_first_use(void)
{
    Rig rig = rig_new((SimDriver){.noise_seed = 3}, CLG_DEVICE_CPU);
    for (int i = 0; i < 2000; i++) {
        rig.buffers[0] = sim_create(rig.sim, 10, (ClgMemory){.size = 4096}, 500);
        sim_enqueue(rig.sim, 11, rig_kernel(&rig, 0, 5 * US));
        sim_release(rig.sim, 12, rig.buffers[0], 500);
        sim_work(rig.sim, 40 * US);
    }
    expect_no_finding(rig.sim);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/busy-polling", test_busy_polling);
    g_test_add_func("/hidden-blocking", test_hidden_blocking);
    g_test_add_func("/hidden-blocking/coincidence", test_a_short_kernel_explains_no_long_enqueue);
    g_test_add_func("/rebuild-in-loop", test_rebuild);
    g_test_add_func("/allocation-in-loop/found", test_allocation);
    g_test_add_func("/allocation-in-loop/noise", test_noise_is_no_first_use);
    g_test_add_func("/allocation-in-loop/copy", test_copy_is_no_saving);
    return g_test_run();
}
