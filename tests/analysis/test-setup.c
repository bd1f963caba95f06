/* setup-in-loop, slow-build, leak and spinning-wait. */
#include "tests/analysis/expect.h"

enum { ROUNDS = 40, MIB = 1 << 20 };

static const SimDriver plain = {0};

static void launch_and_wait(const Rig *rig, ClgTime ns)
{
    sim_wait(rig->sim, 31, sim_enqueue(rig->sim, 30, rig_wide_kernel(rig, 0, ns)));
}

typedef enum { EACH_ROUND, ONCE, ALL_KEPT, ALL_DIFFERENT, LEAKED } Making;

static Sim *kernel_objects(Making variant)
{
    Rig rig = rig_new(plain, CLG_DEVICE_GPU);
    sim_build(rig.sim, 9, 1, MS);
    SimKernel kernel = 0;
    for (int round = 0; round < ROUNDS; round++) {
        g_autofree char *name = g_strdup_printf("pass%d", variant == ALL_DIFFERENT ? round : 0);
        sim_leak(rig.sim, variant == LEAKED);
        if (round == 0 || variant != ONCE)
            kernel = sim_create_kernel(rig.sim, 10, name, 2 * MS);
        sim_leak(rig.sim, false);
        launch_and_wait(&rig, 4 * MS);
        if (variant == EACH_ROUND || variant == ALL_DIFFERENT)
            sim_call(rig.sim, 12, CLG_CALL_RELEASE_KERNEL, kernel, 500 * US);
    }
    for (int i = 0; variant == ALL_KEPT && i < ROUNDS; i++)
        sim_call(rig.sim, 13, CLG_CALL_RELEASE_KERNEL, kernel, US);
    return rig.sim;
}

static void test_kernels(void)
{
    g_auto(Run) run = run_analyse(kernel_objects(EACH_ROUND));
    const ClgFinding *finding = expect_finding(&run, "setup-in-loop", 10, ROUNDS - 1);
    expect_condition(finding, NULL);
    expect_words(finding->message, "pass0");
    expect_prediction(&run, kernel_objects(ONCE));
    expect_absent(kernel_objects(ALL_KEPT), "setup-in-loop");
    expect_absent(kernel_objects(ALL_DIFFERENT), "setup-in-loop");
    g_auto(Run) leaked = run_analyse(kernel_objects(LEAKED));
    expect_condition(expect_finding(&leaked, "setup-in-loop", 10, ROUNDS - 1), "in use");
    expect_lead(&leaked, "leak", 10, ROUNDS - 1);
}

/* Each round makes two kernels, and then releases both. */
static void test_pairs_of_kernels(void)
{
    Rig rig = rig_new(plain, CLG_DEVICE_GPU);
    for (int round = 0; round < ROUNDS; round++) {
        SimKernel rows = sim_create_kernel(rig.sim, 10, "rows", 2 * MS);
        SimKernel columns = sim_create_kernel(rig.sim, 11, "columns", 2 * MS);
        launch_and_wait(&rig, 4 * MS);
        sim_call(rig.sim, 12, CLG_CALL_RELEASE_KERNEL, rows, 500 * US);
        sim_call(rig.sim, 13, CLG_CALL_RELEASE_KERNEL, columns, 500 * US);
    }
    g_auto(Run) run = run_analyse(rig.sim);
    expect_near(expect_finding(&run, "setup-in-loop", 10, 2 * (ROUNDS - 1))->saving_ns,
                5 * MS * (ROUNDS - 1), 0.02);
}

static Sim *queues(Making variant)
{
    Rig rig = rig_new(plain, CLG_DEVICE_GPU);
    for (int round = 0; round < ROUNDS; round++) {
        if (round == 0 || variant != ONCE)
            rig.queues[0] = sim_create_queue(rig.sim, 10, rig.device, 2 * MS);
        launch_and_wait(&rig, 4 * MS);
        if (variant == EACH_ROUND)
            sim_call(rig.sim, 12, CLG_CALL_RELEASE_QUEUE, rig.queues[0], 500 * US);
    }
    return rig.sim;
}

static void test_queues(void)
{
    g_auto(Run) run = run_analyse(queues(EACH_ROUND));
    expect_condition(expect_finding(&run, "setup-in-loop", 10, ROUNDS - 1), NULL);
    expect_prediction(&run, queues(ONCE));
    expect_absent(queues(ALL_KEPT), "setup-in-loop");
}

static Sim *contexts(Making variant, ClgReach reach)
{
    Rig rig = rig_new(plain, CLG_DEVICE_GPU);
    SimContext context = 0;
    SimKernel step = 0;
    for (int round = 0; round < 10; round++) {
        if (variant == ALL_DIFFERENT)
            rig.device = sim_device(rig.sim, CLG_DEVICE_GPU, 4);
        if (round == 0 || variant != ONCE) {
            context = sim_create_context(rig.sim, 10, 50 * MS);
            rig.queues[0] = sim_create_queue(rig.sim, 11, rig.device, MS);
            sim_call(rig.sim, 12, CLG_CALL_CREATE_PROGRAM, 0, 100 * US);
            sim_build(rig.sim, 13, 1, 8 * MS);
            step = sim_create_kernel(rig.sim, 14, "step", 100 * US);
        }
        SimCommand kernel = rig_wide_kernel(&rig, 0, 20 * MS);
        kernel.writes = sim_buffer(rig.sim);
        kernel.reach = reach;
        sim_wait(rig.sim, 16, sim_enqueue(rig.sim, 15, kernel));
        if (variant == ONCE && round < 9)
            continue;
        sim_call(rig.sim, 17, CLG_CALL_RELEASE_KERNEL, step, 100 * US);
        sim_call(rig.sim, 18, CLG_CALL_RELEASE_PROGRAM, 0, 100 * US);
        sim_call(rig.sim, 19, CLG_CALL_RELEASE_QUEUE, rig.queues[0], MS);
        sim_call(rig.sim, 20, CLG_CALL_RELEASE_CONTEXT, context, 20 * MS);
    }
    return rig.sim;
}

/* The builds and the queues are counted once, with their context. */
static void test_contexts(void)
{
    g_auto(Run) run = run_analyse(contexts(EACH_ROUND, CLG_REACH_LISTED));
    expect_condition(expect_finding(&run, "setup-in-loop", 10, 9), NULL);
    expect_leads(&run, "");
    expect_prediction(&run, contexts(ONCE, CLG_REACH_LISTED));
    g_auto(Run) with_globals = run_analyse(contexts(EACH_ROUND, CLG_REACH_DEVICE));
    expect_condition(expect_finding(&with_globals, "setup-in-loop", 10, 9), "global variables");
    expect_absent(contexts(ALL_DIFFERENT, CLG_REACH_LISTED), "setup-in-loop");
}

static Sim *builds(ClgTime first_ns, ClgTime second_ns, ClgTime work_ns)
{
    Rig rig = rig_new(plain, CLG_DEVICE_GPU);
    sim_build(rig.sim, 10, 1, first_ns);
    sim_create_kernel(rig.sim, 11, "prepare", US);
    sim_build(rig.sim, 20, 2, second_ns);
    sim_create_kernel(rig.sim, 21, "solve", US);
    launch_and_wait(&rig, work_ns);
    return rig.sim;
}

static void test_slow_build(void)
{
    g_auto(Run) run = run_analyse(builds(100 * MS, 900 * MS, 50 * MS));
    const ClgFinding *lead = expect_lead(&run, "slow-build", 20, 2);
    expect_near(lead->cost_ns, 1000 * MS, 0.001);
    expect_words(lead->message, "solve");
    expect_evidence(lead, "prepare");
    expect_absent(builds(8 * MS, 8 * MS, MS), "slow-build");
    expect_absent(builds(100 * MS, 900 * MS, 60000 * MS), "slow-build");
}

/* A large program has many, each as fast as the driver's cache can make it. */
static void test_many_cached_builds(void)
{
    Rig rig = rig_new(plain, CLG_DEVICE_GPU);
    for (uint32_t i = 0; i < 3; i++)
        sim_build(rig.sim, 10, 1 + i, 8 * MS);
    launch_and_wait(&rig, 20 * MS);
    expect_absent(rig.sim, "slow-build");
}

typedef enum { DROPPED, RELEASED, POOL, LAST_FEW_ALIVE, NEVER_USED } Keeping;

static Sim *buffers(Keeping variant, int count)
{
    Rig rig = rig_new(plain, CLG_DEVICE_GPU);
    g_autofree SimBuffer *made = g_new(SimBuffer, (size_t)count);
    for (int i = 0; i < count; i++) {
        bool is_released = variant == RELEASED || (variant == LAST_FEW_ALIVE && i < count - 20);
        sim_leak(rig.sim, !is_released);
        made[i] = sim_create(rig.sim, 10, (ClgMemory){.size = MIB}, US);
        sim_leak(rig.sim, false);
        if (variant != NEVER_USED)
            rig.buffers[0] = made[i];
        launch_and_wait(&rig, 4 * MS);
        if (is_released)
            sim_release(rig.sim, 12, made[i], US);
    }
    for (int i = 0; variant == POOL && i < count; i++) {
        rig.buffers[0] = made[i];
        launch_and_wait(&rig, 4 * MS);
    }
    return rig.sim;
}

static void test_leaked_buffers(void)
{
    g_auto(Run) run = run_analyse(buffers(DROPPED, 101));
    const ClgFinding *lead = expect_lead(&run, "leak", 10, 100);
    expect_words(lead->cost, "100 MiB");
    expect_words(lead->advice, "clReleaseMemObject");
    g_assert_cmpint(lead->cost_ns, ==, 0);
    expect_absent(buffers(DROPPED, 8), "leak");
    for (Keeping variant = RELEASED; variant <= NEVER_USED; variant++)
        expect_absent(buffers(variant, 100), "leak");
}

static Sim *events(int count, bool waits_for_each_at_end)
{
    Rig rig = rig_new(plain, CLG_DEVICE_GPU);
    g_autofree SimEvent *made = g_new(SimEvent, (size_t)count);
    sim_leak(rig.sim, true);
    for (int i = 0; i < count; i++)
        made[i] = sim_enqueue(rig.sim, 10, rig_wide_kernel(&rig, 0, 200 * US));
    sim_finish(rig.sim, 11, rig.queues[0]);
    for (int i = 0; waits_for_each_at_end && i < count; i++)
        sim_wait(rig.sim, 12, made[i]);
    return rig.sim;
}

static void test_leaked_events(void)
{
    g_auto(Run) run = run_analyse(events(5001, false));
    expect_words(expect_lead(&run, "leak", 10, 5001)->advice, "clReleaseEvent");
    expect_absent(events(100, false), "leak");
    expect_absent(events(5001, true), "leak");
}

/* A library makes a program and a kernel for each new size, and keeps them. */
static Sim *programs(bool are_different)
{
    Rig rig = rig_new(plain, CLG_DEVICE_GPU);
    for (uint32_t i = 0; i < ROUNDS; i++) {
        sim_leak(rig.sim, true);
        sim_call(rig.sim, 10, CLG_CALL_CREATE_PROGRAM, 0, US);
        sim_build(rig.sim, 11, are_different ? 1 + i : 1, 10 * US);
        sim_create_kernel(rig.sim, 12, "transform", US);
        sim_leak(rig.sim, false);
        launch_and_wait(&rig, 4 * MS);
    }
    return rig.sim;
}

static void test_cache_of_programs(void)
{
    g_auto(Run) run = run_analyse(programs(false));
    expect_lead(&run, "leak", 10, 2 * (ROUNDS - 1));
    expect_absent(programs(true), "leak");
}

static Sim *waits(ClgDeviceType type, bool spins, int count, ClgTime ns)
{
    Rig rig = rig_new((SimDriver){.spins = spins}, type);
    for (int i = 0; i < count; i++)
        launch_and_wait(&rig, ns);
    return rig.sim;
}

static void test_spinning(void)
{
    g_auto(Run) run = run_analyse(waits(CLG_DEVICE_GPU, true, 10, 60 * MS));
    const ClgFinding *lead = expect_lead(&run, "spinning-wait", 31, 10);
    expect_near(lead->cost_ns, 600 * MS, 0.01);
    g_assert_cmpint(lead->own_ns, ==, 0);
    expect_absent(waits(CLG_DEVICE_GPU, false, 10, 60 * MS), "spinning-wait");
    expect_absent(waits(CLG_DEVICE_CPU, true, 10, 60 * MS), "spinning-wait");
    expect_absent(waits(CLG_DEVICE_GPU, true, 3000, 200 * US), "spinning-wait");
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/setup-in-loop/kernels", test_kernels);
    g_test_add_func("/setup-in-loop/pairs-of-kernels", test_pairs_of_kernels);
    g_test_add_func("/setup-in-loop/queues", test_queues);
    g_test_add_func("/setup-in-loop/contexts", test_contexts);
    g_test_add_func("/slow-build/found", test_slow_build);
    g_test_add_func("/slow-build/cached", test_many_cached_builds);
    g_test_add_func("/leak/buffers", test_leaked_buffers);
    g_test_add_func("/leak/events", test_leaked_events);
    g_test_add_func("/leak/cache-of-programs", test_cache_of_programs);
    g_test_add_func("/spinning-wait", test_spinning);
    return g_test_run();
}
