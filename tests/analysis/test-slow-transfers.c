/* small-commands for transfers, slow-host-memory, and serialized-by-queue for batches. */
#include "tests/analysis/expect.h"

enum { ROWS = 4000, ROW_BYTES = 512, BATCHES = 16, BYTES = 8 << 20 };

static const SimDriver plain = {0};

typedef struct {
    ClgCommandKind kind;
    int64_t pitch; /* in the buffer; 0 scatters the rows */
    int64_t host_pitch;
    bool blocking;
    bool is_used_between;
    bool is_merged;
} Rows;

static Sim *rows(Rows layout)
{
    Rig rig = rig_new(plain, CLG_DEVICE_GPU);
    rig.buffers[0] = sim_create(rig.sim, 9, (ClgMemory){.size = BYTES}, US);
    for (uint32_t row = 0; row < (layout.is_merged ? 1 : ROWS); row++) {
        int64_t bytes = layout.is_merged ? ROWS * ROW_BYTES : ROW_BYTES;
        SimCommand move = rig_move(&rig, layout.kind, rig.buffers[0], bytes, 1, 1 + row);
        move.data.offset =
            layout.pitch != 0 ? row * layout.pitch : (int64_t)(row * row % 9973) * ROW_BYTES;
        move.data.address += (uint64_t)(row * layout.host_pitch);
        move.blocking = layout.blocking;
        sim_enqueue(rig.sim, 10, move);
        if (layout.is_used_between)
            sim_enqueue(rig.sim, 11, rig_wide_kernel(&rig, 0, 5 * US));
    }
    sim_enqueue(rig.sim, 12, rig_wide_kernel(&rig, 0, MS));
    sim_finish(rig.sim, 13, rig.queues[0]);
    return rig.sim;
}

static void test_adjacent_pieces(void)
{
    Rows layout = {CLG_COMMAND_WRITE, ROW_BYTES, ROW_BYTES, .blocking = false};
    g_auto(Run) run = run_analyse(rows(layout));
    const ClgFinding *finding = expect_finding(&run, "small-commands", 10, ROWS);
    expect_condition(finding, NULL);
    expect_no_words(finding->advice, "Rect");
    expect_leads(&run, "");
    layout.is_merged = true;
    expect_prediction(&run, rows(layout));
}

static void test_rectangle(void)
{
    Rows layout = {CLG_COMMAND_READ, 2048, ROW_BYTES, .blocking = true};
    g_auto(Run) run = run_analyse(rows(layout));
    const ClgFinding *finding = expect_finding(&run, "small-commands", 10, ROWS);
    expect_words(finding->advice, "clEnqueueReadBufferRect");
    expect_words(finding->advice, "2048");
    g_assert_nonnull(finding->condition);
    layout.is_merged = true;
    expect_prediction(&run, rows(layout));
}

static Sim *two_runs(int64_t second_pitch)
{
    Rig rig = rig_new(plain, CLG_DEVICE_GPU);
    rig.buffers[0] = sim_create(rig.sim, 9, (ClgMemory){.size = BYTES}, US);
    for (uint32_t row = 0; row < 2 * ROWS; row++) {
        SimCommand move = rig_move(&rig, CLG_COMMAND_WRITE, rig.buffers[0], ROW_BYTES, 1, 1 + row);
        move.data.offset = row % ROWS * (row < ROWS ? 1024 : second_pitch);
        move.data.address += (uint64_t)row * ROW_BYTES;
        move.blocking = false;
        sim_enqueue(rig.sim, 10, move);
        if (row % ROWS == ROWS - 1)
            sim_enqueue(rig.sim, 11, rig_wide_kernel(&rig, 0, MS));
    }
    sim_finish(rig.sim, 13, rig.queues[0]);
    return rig.sim;
}

static void test_several_runs(void)
{
    g_auto(Run) alike = run_analyse(two_runs(1024));
    const char *advice = expect_finding(&alike, "small-commands", 10, 2 * ROWS)->advice;
    expect_words(advice, "pitch of 1024");
    expect_words(advice, "each of the 2 runs");
    g_auto(Run) unlike = run_analyse(two_runs(2048));
    advice = expect_finding(&unlike, "small-commands", 10, 2 * ROWS)->advice;
    expect_no_words(advice, "pitch of");
    expect_words(advice, "its own sizes and pitches");
}

static void test_refilled_piece(void)
{
    g_auto(Run) run = run_analyse(rows((Rows){CLG_COMMAND_WRITE, ROW_BYTES, 0, .blocking = true}));
    const ClgFinding *finding = expect_finding(&run, "small-commands", 10, ROWS);
    expect_words(finding->advice, "one host array");
    g_assert_nonnull(finding->condition);
}

/* The last piece takes over the copying of all. */
static void test_merged_in_replay(void)
{
    g_auto(Run) run =
        run_analyse(rows((Rows){CLG_COMMAND_WRITE, ROW_BYTES, ROW_BYTES, .blocking = false}));
    g_autoptr(ClgReplay) replay = clg_replay_finding(run.analysis, run.analysis->findings);
    for (ClgIndex row = 0; row + 1 < ROWS; row++)
        g_assert_cmpint(clg_span_length(replay->commands[row]), ==, 0);
    g_assert_cmpint(clg_span_length(replay->commands[ROWS - 1]), >,
                    (ClgTime)ROWS * ROW_BYTES / 100);
    g_assert_cmpint(clg_span_length(replay->commands[ROWS - 1]), <, (ClgTime)ROWS * ROW_BYTES);
    g_assert_cmpint(replay->commands[ROWS].begin_ns, >=, replay->commands[ROWS - 1].end_ns);
    g_assert_cmpint(clg_span_length(replay->commands[ROWS]), ==, MS);
}

/* No one command could do their work, so there is no fix to replay. */
static void test_pieces_that_do_not_merge(void)
{
    g_auto(Run) scattered =
        run_analyse(rows((Rows){CLG_COMMAND_WRITE, 0, ROW_BYTES, .blocking = false}));
    expect_rules(&scattered, "");
    expect_lead(&scattered, "small-commands", 10, ROWS);
    g_auto(Run) used =
        run_analyse(rows((Rows){CLG_COMMAND_WRITE, ROW_BYTES, ROW_BYTES, .is_used_between = true}));
    expect_rules(&used, "");
    g_assert_nonnull(run_find(&used, "small-commands"));
}

static Sim *large_uploads(ClgDeviceType type, ClgHostMemory memory, uint32_t count)
{
    Rig rig = rig_new(plain, type);
    rig.buffers[1] = sim_create(rig.sim, 9, (ClgMemory){.size = 8 * (uint64_t)BYTES}, US);
    for (uint32_t round = 1; round <= count; round++) {
        SimCommand write =
            rig_move(&rig, CLG_COMMAND_WRITE, rig.buffers[1], 8 * (int64_t)BYTES, 1, round);
        write.data.memory = memory;
        sim_enqueue(rig.sim, 10, write);
        SimCommand kernel = rig_wide_kernel(&rig, 0, MS);
        kernel.reads = rig.buffers[1];
        sim_enqueue(rig.sim, 11, kernel);
    }
    sim_finish(rig.sim, 12, rig.queues[0]);
    return rig.sim;
}

static void test_slow_host_memory(void)
{
    g_auto(Run) pageable = run_analyse(large_uploads(CLG_DEVICE_GPU, CLG_HOST_MEMORY_PAGEABLE, 10));
    const ClgFinding *lead = expect_lead(&pageable, "slow-host-memory", 10, 10);
    expect_words(lead->advice, "CL_MEM_ALLOC_HOST_PTR");
    expect_near(lead->cost_ns, pageable.analysis->part_ns[CLG_PART_TRANSFERS], 0.01);
    g_auto(Run) once = run_analyse(large_uploads(CLG_DEVICE_GPU, CLG_HOST_MEMORY_PAGEABLE, 1));
    g_assert_cmpint(expect_lead(&once, "slow-host-memory", 10, 1)->rank, ==, CLG_RANK_LOW);
    g_auto(Run) untouched =
        run_analyse(large_uploads(CLG_DEVICE_CPU, CLG_HOST_MEMORY_UNTOUCHED, 10));
    lead = expect_lead(&untouched, "slow-host-memory", 10, 10);
    expect_no_words(lead->advice, "pinned");
    g_assert_cmpint(lead->cost_ns, <, untouched.analysis->part_ns[CLG_PART_TRANSFERS]);
}

static void test_sound_host_memory(void)
{
    expect_absent(large_uploads(CLG_DEVICE_GPU, CLG_HOST_MEMORY_PINNED, 10), "slow-host-memory");
    expect_absent(large_uploads(CLG_DEVICE_GPU, CLG_HOST_MEMORY_UNKNOWN, 10), "slow-host-memory");
    expect_absent(large_uploads(CLG_DEVICE_CPU, CLG_HOST_MEMORY_UNTOUCHED, 1), "slow-host-memory");
    expect_absent(large_uploads(CLG_DEVICE_CPU, CLG_HOST_MEMORY_PAGEABLE, 10), "slow-host-memory");
}

typedef enum { ONE_QUEUE, NOT_BLOCKING, TWO_QUEUES, OUTPUT_IS_NEXT_INPUT } Batches;

static Sim *batches(Batches variant)
{
    Rig rig = rig_new(plain, CLG_DEVICE_GPU);
    SimBuffer inputs[2];
    for (int lane = 0; lane < 2; lane++) {
        inputs[lane] = sim_create(rig.sim, 8, (ClgMemory){.size = BYTES}, US);
        rig.buffers[lane] = sim_create(rig.sim, 9, (ClgMemory){.size = BYTES}, US);
    }
    /* A launch to warm up does not make the second queue one that shares the work. */
    sim_wait(rig.sim, 7, sim_enqueue(rig.sim, 6, rig_kernel(&rig, 1, US)));
    for (int batch = 0; batch < BATCHES; batch++) {
        int lane = variant == TWO_QUEUES ? batch % 2 : 0;
        bool feeds = variant == OUTPUT_IS_NEXT_INPUT;
        SimCommand steps[] = {
            rig_move(&rig, CLG_COMMAND_WRITE, inputs[lane], BYTES, feeds ? 1 : 1 + batch,
                     1 + (uint32_t)batch),
            rig_wide_kernel(&rig, lane, 5 * MS),
            rig_move(&rig, CLG_COMMAND_READ, rig.buffers[lane], BYTES, feeds ? 1 : 100 + batch,
                     100 + (uint32_t)batch),
        };
        steps[1].reads = inputs[lane];
        for (uint32_t i = 0; i < G_N_ELEMENTS(steps); i++) {
            steps[i].queue = rig.queues[lane];
            steps[i].blocking &= variant == ONE_QUEUE || feeds;
            sim_enqueue(rig.sim, 10 + i, steps[i]);
        }
    }
    for (int lane = 0; lane < 2; lane++)
        sim_finish(rig.sim, 20, rig.queues[lane]);
    return rig.sim;
}

static void test_batches(void)
{
    for (Batches variant = ONE_QUEUE; variant <= NOT_BLOCKING; variant++) {
        g_auto(Run) run = run_analyse(batches(variant));
        const ClgFinding *finding = expect_finding(&run, "serialized-by-queue", 10, BATCHES);
        expect_condition(finding, "batch");
        expect_words(finding->advice, "two queues");
        expect_prediction(&run, batches(TWO_QUEUES));
    }
    expect_no_finding(batches(OUTPUT_IS_NEXT_INPUT));
}

static Sim *fetch_and_search(ClgTime kernel_ns)
{
    Rig rig = rig_new((SimDriver){0}, CLG_DEVICE_GPU);
    for (uint32_t round = 0; round < 20; round++) {
        sim_enqueue(rig.sim, 10, rig_wide_kernel(&rig, 0, kernel_ns));
        sim_enqueue(rig.sim, 11,
                    rig_move(&rig, CLG_COMMAND_READ, rig.buffers[0], 32 << 20, 1, round + 1));
        sim_work(rig.sim, 8 * MS);
    }
    return rig.sim;
}

static void test_reading_less_comes_first(void)
{
    g_auto(Run) reading = run_analyse(fetch_and_search(MS));
    g_assert_true(g_str_has_prefix(run_find(&reading, "no-host-overlap")->advice,
                                   "Read less: reads of 32.0 MiB"));
    g_auto(Run) computing = run_analyse(fetch_and_search(20 * MS));
    expect_no_words(run_find(&computing, "no-host-overlap")->advice, "Read less");
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/small-commands/adjacent", test_adjacent_pieces);
    g_test_add_func("/small-commands/rectangle", test_rectangle);
    g_test_add_func("/small-commands/refilled", test_refilled_piece);
    g_test_add_func("/small-commands/several-runs", test_several_runs);
    g_test_add_func("/small-commands/replay", test_merged_in_replay);
    g_test_add_func("/small-commands/no-merge", test_pieces_that_do_not_merge);
    g_test_add_func("/slow-host-memory/found", test_slow_host_memory);
    g_test_add_func("/slow-host-memory/sound", test_sound_host_memory);
    g_test_add_func("/serialized-by-queue/batches", test_batches);
    g_test_add_func("/large-reads/reading-less-comes-first", test_reading_less_comes_first);
    return g_test_run();
}
