/* small-work-groups, few-work-groups, small-commands for kernels, and uneven-devices. */
#include "tests/analysis/expect.h"

enum { MANY = 1 << 22, LARGE_PRIME = 4194301 };

typedef struct {
    const char *platform;
    ClgDeviceType type;
    uint32_t units;
} Device;

static const Device gpu = {"Simulator", CLG_DEVICE_GPU, 132};
static const Device cpu = {"Portable Computing Language", CLG_DEVICE_CPU, 8};
static const Device fpga = {"Xilinx", CLG_DEVICE_ACCELERATOR, 4};
static const Device uncounted_gpu = {"clvk", CLG_DEVICE_GPU, 1};

static Sim *launches_on(Device device, int n_queues, int count, SimSizes sizes, ClgTime ns)
{
    Sim *sim = sim_new((SimDriver){.platform = device.platform});
    SimDevice handle = sim_device(sim, device.type, device.units);
    SimCommand kernels[2];
    for (int i = 0; i < n_queues; i++)
        kernels[i] =
            (SimCommand){sim_queue(sim, handle, false), ns, sim_buffer(sim), .sizes = sizes};
    for (int i = 0; i < count; i++)
        sim_enqueue(sim, 10, kernels[i % n_queues]);
    for (int i = 0; i < n_queues; i++)
        sim_finish(sim, 11, kernels[i].queue);
    return sim;
}

static Sim *launches(Device device, uint64_t global, uint64_t local, ClgTime ns)
{
    SimSizes sizes = {global, local, device.type == CLG_DEVICE_CPU ? 8 : 32, false};
    return launches_on(device, 1, 10, sizes, ns);
}

static void expect_silence(Sim *sim)
{
    g_auto(Run) run = run_analyse(sim);
    expect_rules(&run, "");
    expect_leads(&run, "");
}

static void test_small_groups(void)
{
    g_auto(Run) run = run_analyse(launches(gpu, MANY, 4, 8 * MS));
    expect_near(expect_lead(&run, "small-work-groups", 10, 10)->cost_ns, 70 * MS, 0.01);
    expect_rules(&run, "");
    g_auto(Run) prime = run_analyse(launches(gpu, LARGE_PRIME, 0, 8 * MS));
    expect_words(expect_lead(&prime, "small-work-groups", 10, 10)->message, "global size");
    g_auto(Run) on_cpu = run_analyse(launches(cpu, MANY, 1, 8 * MS));
    expect_lead(&on_cpu, "small-work-groups", 10, 10);
}

static void test_sound_groups(void)
{
    expect_silence(launches(gpu, MANY, 128, 8 * MS));
    expect_silence(launches(gpu, MANY, 0, 8 * MS));
    expect_silence(launches_on(gpu, 1, 10, (SimSizes){MANY, 4, 32, .is_required = true}, 8 * MS));
    /* On a CPU, long work-items hide the cost of starting a group. */
    expect_silence(launches(cpu, 4096, 1, 8 * MS));
}

static void test_few_groups(void)
{
    g_auto(Run) run = run_analyse(launches(gpu, 768, 256, 8 * MS));
    const ClgFinding *lead = expect_lead(&run, "few-work-groups", 10, 10);
    expect_words(lead->message, "3 work-groups");
    expect_near(lead->cost_ns, 80 * MS, 0.03);
    g_auto(Run) on_cpu = run_analyse(launches(cpu, 128, 64, 8 * MS));
    expect_near(expect_lead(&on_cpu, "few-work-groups", 10, 10)->cost_ns, 60 * MS, 0.01);
}

static void test_enough_groups(void)
{
    expect_silence(launches(gpu, 132 * (uint64_t)1024, 256, 8 * MS));
    expect_silence(launches(cpu, 512, 64, 8 * MS));
    expect_silence(launches_on(gpu, 1, 400, (SimSizes){768, 256, 32, false}, 40 * US));
    expect_silence(launches_on(gpu, 2, 10, (SimSizes){768, 256, 32, false}, 8 * MS));
}

static void test_tasks_and_fpgas(void)
{
    expect_silence(launches(gpu, 1, 1, 8 * MS));
    expect_silence(launches(cpu, 1, 0, 8 * MS));
    expect_silence(launches(fpga, MANY, 1, 8 * MS));
    expect_silence(launches(fpga, 64, 64, 8 * MS));
    expect_silence(launches(uncounted_gpu, 64, 64, 8 * MS));
}

static void test_tiny_launches(void)
{
    SimSizes sizes = {64, 64, 32, false};
    g_auto(Run) run = run_analyse(launches_on(gpu, 1, 5000, sizes, 2 * US));
    const ClgFinding *lead = expect_lead(&run, "small-commands", 10, 5000);
    expect_near(lead->cost_ns, clg_working_time(run.analysis->part_ns), 0.05);
    expect_silence(launches_on(gpu, 1, 50, sizes, 2 * US));
    expect_silence(launches_on(gpu, 1, 5000, (SimSizes){MANY, 256, 32, false}, 200 * US));
}

typedef enum { SHARED_WORK, OTHER_KERNELS, ONE_AFTER_OTHER } Split;

static Sim *split(Split variant, ClgTime first_ns, ClgTime second_ns)
{
    Sim *sim = sim_new((SimDriver){0});
    SimCommand kernels[2];
    for (int i = 0; i < 2; i++) {
        SimQueue queue = sim_queue(sim, sim_device(sim, CLG_DEVICE_GPU, 4), false);
        kernels[i] =
            (SimCommand){queue, i == 0 ? first_ns : second_ns, sim_buffer(sim), .groups = 100};
    }
    kernels[1].name = variant == OTHER_KERNELS ? "draw" : NULL;
    for (uint32_t i = 0; i < 2; i++) {
        for (int round = 0; round < 10; round++)
            sim_enqueue(sim, 10 + i, kernels[i]);
        if (variant == ONE_AFTER_OTHER)
            sim_finish(sim, 12, kernels[i].queue);
    }
    for (int i = 0; i < 2; i++)
        sim_finish(sim, 13, kernels[i].queue);
    return sim;
}

static void test_uneven_devices(void)
{
    g_auto(Run) run = run_analyse(split(SHARED_WORK, 2 * MS, 18 * MS));
    g_auto(Run) even = run_analyse(split(SHARED_WORK, 10 * MS, 10 * MS));
    expect_near(expect_lead(&run, "uneven-devices", 11, 10)->cost_ns,
                run.analysis->wall_ns - even.analysis->wall_ns, 0.02);
    expect_leads(&even, "");
    expect_silence(split(SHARED_WORK, 9 * MS, 11 * MS));
    expect_silence(split(OTHER_KERNELS, 2 * MS, 18 * MS));
    expect_absent(split(ONE_AFTER_OTHER, 2 * MS, 18 * MS), "uneven-devices");
}

static Sim *launches_with_memory(int32_t private_bytes, int32_t spill_bytes)
{
    Sim *sim = sim_new((SimDriver){.platform = gpu.platform});
    SimCommand kernel = {sim_queue(sim, sim_device(sim, gpu.type, gpu.units), false),
                         8 * MS,
                         sim_buffer(sim),
                         .sizes = {MANY, 128, 32, false},
                         .private_bytes = private_bytes,
                         .spill_bytes = spill_bytes};
    for (int i = 0; i < 10; i++)
        sim_enqueue(sim, 10, kernel);
    sim_finish(sim, 11, kernel.queue);
    return sim;
}

static void test_spills(void)
{
    g_auto(Run) run = run_analyse(launches_with_memory(512, CLG_NO_VALUE));
    expect_near(expect_lead(&run, "register-spills", 10, 10)->cost_ns, 80 * MS, 0.01);
    expect_words(expect_lead(&run, "register-spills", 10, 10)->message, "keeps 512 B");
    g_auto(Run) spilling = run_analyse(launches_with_memory(0, 256));
    expect_words(expect_lead(&spilling, "register-spills", 10, 10)->message, "spills 256 B");
    expect_silence(launches_with_memory(32, 0));
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/small-work-groups/found", test_small_groups);
    g_test_add_func("/small-work-groups/sound", test_sound_groups);
    g_test_add_func("/few-work-groups/found", test_few_groups);
    g_test_add_func("/few-work-groups/sound", test_enough_groups);
    g_test_add_func("/launch-shape/tasks-and-fpgas", test_tasks_and_fpgas);
    g_test_add_func("/small-commands/launches", test_tiny_launches);
    g_test_add_func("/register-spills", test_spills);
    g_test_add_func("/uneven-devices", test_uneven_devices);
    return g_test_run();
}
