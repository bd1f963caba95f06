/* repeated-transfer and round-trip. */
#include "tests/analysis/expect.h"

#include <CL/cl.h>

enum { ROUNDS = 20, MIB = 1 << 20, BYTES = 8 * MIB };

static const SimDriver plain = {0};

typedef enum {
    AGAIN,
    ONCE,
    ONE_BYTE_CHANGES,
    TWO_VERSIONS,
    ON_TWO_DEVICES,
    INTO_NEW_BUFFERS,
    PARTLY_COMPARED,
    NEVER_COMPARED,
    KERNEL_MAY_WRITE,
    KERNEL_REACHES_FURTHER,
    KERNEL_ADDS_TO_IT,
    KERNEL_MAY_WRITE_OUTPUT,
    FILLED_BETWEEN,
    PART_OVERWRITTEN,
    WRITTEN_THROUGH_SUB_BUFFER,
    IN_HOST_MEMORY,
} Upload;

static uint32_t content_of(Upload variant, uint32_t round)
{
    if (variant == NEVER_COMPARED || (variant == PARTLY_COMPARED && round >= 5))
        return 0;
    return variant == ONE_BYTE_CHANGES ? 1 + round : variant == TWO_VERSIONS ? 1 + round % 2 : 1;
}

static void spoil(Rig *rig, Upload variant, SimBuffer table, uint32_t round)
{
    SimCommand part = rig_move(rig, CLG_COMMAND_WRITE, table, 64, 2, 100 + round);
    part.data.offset = variant == PART_OVERWRITTEN ? MIB : 0;
    if (variant == WRITTEN_THROUGH_SUB_BUFFER)
        part.writes = sim_create(
            rig->sim, 12,
            (ClgMemory){.kind = CLG_MEMORY_SUB_BUFFER, .size = 64, .parent = table, .origin = MIB},
            US);
    if (variant == FILLED_BETWEEN)
        part.kind = CLG_COMMAND_FILL;
    if (variant >= FILLED_BETWEEN && variant <= WRITTEN_THROUGH_SUB_BUFFER)
        sim_enqueue(rig->sim, 13, part);
    if (variant == KERNEL_MAY_WRITE_OUTPUT)
        sim_enqueue(rig->sim, 14, rig_move(rig, CLG_COMMAND_READ, table, BYTES, 3, 100 + round));
}

static Sim *uploads(Upload variant)
{
    Rig rig = rig_new(plain, CLG_DEVICE_GPU);
    ClgMemory memory = {.flags = variant == IN_HOST_MEMORY ? CL_MEM_USE_HOST_PTR : 0,
                        .size = BYTES};
    SimBuffer table = 0;
    for (uint32_t round = 0; round < ROUNDS; round++) {
        if (round == 0 || variant == INTO_NEW_BUFFERS || variant == ON_TWO_DEVICES)
            table = sim_create(rig.sim, 9, memory, US);
        if (variant == ON_TWO_DEVICES)
            rig.queues[0] = sim_queue(rig.sim, sim_device(rig.sim, CLG_DEVICE_GPU, 4), false);
        SimCommand write = rig_move(&rig, CLG_COMMAND_WRITE, table, BYTES, 1, 1);
        write.data.content = content_of(variant, round);
        if (round == 0 || variant != ONCE)
            sim_enqueue(rig.sim, 10, write);
        SimCommand kernel = rig_wide_kernel(&rig, 0, MS);
        if (variant == KERNEL_ADDS_TO_IT)
            kernel.writes = table;
        else if (variant == KERNEL_MAY_WRITE || variant == KERNEL_MAY_WRITE_OUTPUT)
            kernel.may_write = table;
        else
            kernel.reads = table;
        kernel.reach = variant == KERNEL_REACHES_FURTHER ? CLG_REACH_DEVICE : CLG_REACH_LISTED;
        sim_enqueue(rig.sim, 11, kernel);
        spoil(&rig, variant, table, round);
    }
    sim_finish(rig.sim, 20, rig.queues[0]);
    return rig.sim;
}

static void test_repeated_write(void)
{
    g_auto(Run) run = run_analyse(uploads(AGAIN));
    const ClgFinding *finding = expect_finding(&run, "repeated-transfer", 10, ROUNDS - 1);
    expect_condition(finding, NULL);
    expect_leads(&run, "");
    expect_prediction(&run, uploads(ONCE));
}

static void test_dropped_in_replay(void)
{
    g_auto(Run) run = run_analyse(uploads(AGAIN));
    g_autoptr(ClgReplay) replay = clg_replay_finding(run.analysis, run.analysis->findings);
    g_assert_cmpint(clg_span_length(replay->commands[0]), >, MS);
    for (ClgIndex write = 2; write < 2 * ROUNDS; write += 2) {
        g_assert_cmpint(clg_span_length(replay->commands[write]), ==, 0);
        g_assert_cmpint(clg_span_length(replay->calls[run.model->commands[write].call]), ==, 0);
        g_assert_cmpint(clg_span_length(replay->commands[write + 1]), ==, MS);
        expect_near(replay->commands[write + 1].begin_ns - replay->commands[write - 1].end_ns,
                    SIM_HANDOFF_NS, 1);
    }
}

static void test_conditions_of_writes(void)
{
    static const struct {
        Upload variant;
        const char *condition;
    } cases[] = {
        {INTO_NEW_BUFFERS, "ne buffer"},
        {PARTLY_COMPARED, "15 transfers"},
        {KERNEL_MAY_WRITE, "only read"},
        {KERNEL_REACHES_FURTHER, "only read"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_auto(Run) run = run_analyse(uploads(cases[i].variant));
        expect_condition(expect_finding(&run, "repeated-transfer", 10, ROUNDS - 1),
                         cases[i].condition);
    }
}

static void test_needed_writes(void)
{
    static const Upload variants[] = {
        ONE_BYTE_CHANGES, TWO_VERSIONS,      ON_TWO_DEVICES,
        NEVER_COMPARED,   KERNEL_ADDS_TO_IT, KERNEL_MAY_WRITE_OUTPUT,
        FILLED_BETWEEN,   PART_OVERWRITTEN,  WRITTEN_THROUGH_SUB_BUFFER,
        IN_HOST_MEMORY,
    };
    for (size_t i = 0; i < G_N_ELEMENTS(variants); i++)
        expect_absent(uploads(variants[i]), "repeated-transfer");
}

/* Another line writes bytes that look alike, and that were never compared whole. */
static void test_lookalike_between(void)
{
    Rig rig = rig_new(plain, CLG_DEVICE_GPU);
    SimCommand kernel = rig_wide_kernel(&rig, 0, MS);
    kernel.reads = sim_create(rig.sim, 9, (ClgMemory){.size = BYTES}, US);
    for (uint32_t step = 0; step < 2 * ROUNDS; step++) {
        SimCommand write = rig_move(&rig, CLG_COMMAND_WRITE, kernel.reads, BYTES, 1, 1);
        write.data.content = step % 2 == 0;
        sim_enqueue(rig.sim, 10 + step % 2, write);
        sim_enqueue(rig.sim, 12, kernel);
    }
    expect_absent(rig.sim, "repeated-transfer");
}

/* A sum is set to zero before each launch, which has another buffer that it may write. */
static void test_accumulator(void)
{
    Rig rig = rig_new(plain, CLG_DEVICE_GPU);
    for (int round = 0; round < 400; round++) {
        sim_enqueue(rig.sim, 10, rig_move(&rig, CLG_COMMAND_WRITE, rig.buffers[1], 4, 1, 1));
        SimCommand kernel = rig_wide_kernel(&rig, 0, 30 * US);
        kernel.may_write = rig.buffers[1];
        sim_enqueue(rig.sim, 11, kernel);
    }
    expect_absent(rig.sim, "repeated-transfer");
}

static Sim *downloads(int count, bool kernel_writes_it)
{
    Rig rig = rig_new(plain, CLG_DEVICE_GPU);
    SimBuffer mesh = sim_create(rig.sim, 9, (ClgMemory){.size = BYTES}, US);
    for (int round = 0; round < ROUNDS; round++) {
        SimCommand kernel = rig_wide_kernel(&rig, 0, MS);
        *(kernel_writes_it ? &kernel.writes : &kernel.reads) = mesh;
        sim_enqueue(rig.sim, 10, kernel);
        if (round < count)
            sim_enqueue(rig.sim, 11, rig_move(&rig, CLG_COMMAND_READ, mesh, BYTES, 1, 1));
    }
    sim_finish(rig.sim, 20, rig.queues[0]);
    return rig.sim;
}

static void test_repeated_read(void)
{
    g_auto(Run) run = run_analyse(downloads(ROUNDS, false));
    expect_condition(expect_finding(&run, "repeated-transfer", 11, ROUNDS - 1), "its copy");
    expect_prediction(&run, downloads(1, false));
    expect_absent(downloads(ROUNDS, true), "repeated-transfer");
}

typedef enum {
    NO_TRIP,
    BACK,
    ELSEWHERE,
    CHANGED_BY_HOST,
    TO_OTHER_DEVICE,
    RESTORES_CHECKPOINT
} Trip;

static Sim *trips(Trip variant, int64_t bytes)
{
    Rig rig = rig_new(plain, CLG_DEVICE_GPU);
    for (int i = 0; i < 2; i++)
        rig.buffers[i] = sim_create(rig.sim, 9, (ClgMemory){.size = (uint64_t)bytes}, US);
    SimQueue remote = sim_queue(rig.sim, sim_device(rig.sim, CLG_DEVICE_GPU, 4), false);
    for (uint32_t round = 1; round <= ROUNDS; round++) {
        SimCommand kernel = rig_wide_kernel(&rig, 0, MS);
        kernel.reads = rig.buffers[1];
        sim_enqueue(rig.sim, 10, kernel);
        if (variant == NO_TRIP)
            continue;
        sim_enqueue(rig.sim, 11, rig_move(&rig, CLG_COMMAND_READ, rig.buffers[0], bytes, 1, round));
        if (variant == RESTORES_CHECKPOINT)
            sim_enqueue(rig.sim, 12, kernel);
        SimBuffer target = rig.buffers[variant == ELSEWHERE || variant == TO_OTHER_DEVICE];
        SimCommand write = rig_move(&rig, CLG_COMMAND_WRITE, target, bytes, 1, round);
        write.data.content += variant == CHANGED_BY_HOST ? 100 : 0;
        write.queue = variant == TO_OTHER_DEVICE ? remote : write.queue;
        sim_enqueue(rig.sim, 13, write);
    }
    sim_finish(rig.sim, 20, rig.queues[0]);
    return rig.sim;
}

/* The data differs from round to round, but the host only hands it back. */
static void test_trip_is_no_feedback(void)
{
    Rig rig = rig_new(plain, CLG_DEVICE_GPU);
    rig.buffers[0] = sim_create(rig.sim, 9, (ClgMemory){.size = BYTES}, US);
    for (uint32_t round = 1; round <= ROUNDS; round++) {
        SimCommand write = rig_move(&rig, CLG_COMMAND_WRITE, rig.buffers[0], BYTES, 1, round);
        SimCommand read = rig_move(&rig, CLG_COMMAND_READ, rig.buffers[0], BYTES, 1, round + 1);
        write.blocking = read.blocking = false;
        sim_enqueue(rig.sim, 10, write);
        sim_enqueue(rig.sim, 11, rig_wide_kernel(&rig, 0, MS));
        sim_enqueue(rig.sim, 12, read);
        sim_finish(rig.sim, 13, rig.queues[0]);
    }
    g_auto(Run) run = run_analyse(rig.sim);
    expect_finding(&run, "round-trip", 12, ROUNDS - 1);
    expect_leads(&run, "");
}

static void test_round_trip(void)
{
    g_auto(Run) back = run_analyse(trips(BACK, BYTES));
    const ClgFinding *finding = expect_finding(&back, "round-trip", 11, ROUNDS);
    expect_condition(finding, "no use for the data");
    expect_words(finding->message, "program.c:13");
    expect_leads(&back, "");
    expect_prediction(&back, trips(NO_TRIP, BYTES));
    g_auto(Run) elsewhere = run_analyse(trips(ELSEWHERE, BYTES));
    expect_words(expect_finding(&elsewhere, "round-trip", 11, ROUNDS)->advice,
                 "clEnqueueCopyBuffer");
    expect_prediction(&elsewhere, trips(NO_TRIP, BYTES));
}

static void test_needed_trips(void)
{
    expect_absent(trips(CHANGED_BY_HOST, BYTES), "round-trip");
    expect_absent(trips(TO_OTHER_DEVICE, BYTES), "round-trip");
    expect_absent(trips(RESTORES_CHECKPOINT, BYTES), "round-trip");
    expect_absent(trips(BACK, 4), "round-trip");
}

static void hide_contents(ClgTransfer *transfer)
{
    transfer->content = 0;
}

static void hide_all_bytes(ClgTransfer *transfer)
{
    transfer->content = transfer->glimpse = 0;
}

static void hide_offset(ClgTransfer *transfer)
{
    transfer->offset = -1;
}

/* Each of so many tiles of one buffer is written twice, or read and then written back. */
static Sim *tiles(uint32_t n_tiles, ClgCommandKind first_kind, bool changes)
{
    Rig rig = rig_new(plain, CLG_DEVICE_GPU);
    SimBuffer buffer = sim_create(rig.sim, 9, (ClgMemory){.size = (uint64_t)100 * BYTES}, US);
    for (uint32_t i = 0; i < 2 * n_tiles; i++) {
        SimCommand move = rig_move(&rig, i < n_tiles ? first_kind : CLG_COMMAND_WRITE, buffer,
                                   BYTES, 1, 1 + (changes ? i : i % n_tiles));
        move.data.offset = (int64_t)(i % n_tiles) * BYTES;
        sim_enqueue(rig.sim, 10 + i / n_tiles, move);
    }
    return rig.sim;
}

/* However little is known of the transfers, and however many there are, a fault is either found or
 * said to be out of sight. */
static void test_unseen_is_not_absent(void)
{
    void (*const hiders[])(ClgTransfer *) = {NULL, hide_contents, hide_all_bytes, hide_offset};
    for (size_t way = 0; way < 4 * G_N_ELEMENTS(hiders); way++) {
        bool is_trip = way % 2;
        bool are_many = way / 2 % 2;
        const char *rule = is_trip ? "round-trip" : "repeated-transfer";
        g_auto(Run) run = {sim_end(tiles(are_many ? 100 : 4,
                                         is_trip ? CLG_COMMAND_READ : CLG_COMMAND_WRITE, false)),
                           NULL};
        for (ClgIndex i = 0; way >= 4 && i < run.model->n_transfers; i++)
            hiders[way / 4](&run.model->transfers[i]);
        run.analysis = clg_analysis_new(run.model, NULL);
        const ClgCoverage *coverage = clg_rule_coverage(run.analysis, rule);
        if (way < 2) {
            g_assert_nonnull(run_find(&run, rule));
            g_assert_cmpstr(coverage->reason, ==, NULL);
        } else {
            expect_words(coverage->reason, "not compared");
            g_assert_cmpfloat(coverage->unseen_share, >, 0.4);
        }
    }
}

static void test_new_data_is_checked(void)
{
    for (int reads = 0; reads < 2; reads++) {
        g_auto(Run) run =
            run_analyse(tiles(100, reads ? CLG_COMMAND_READ : CLG_COMMAND_WRITE, true));
        g_assert_cmpstr(clg_rule_coverage(run.analysis, "repeated-transfer")->reason, ==, NULL);
        g_assert_cmpstr(clg_rule_coverage(run.analysis, "round-trip")->reason, ==, NULL);
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/repeated-transfer/write", test_repeated_write);
    g_test_add_func("/repeated-transfer/replay", test_dropped_in_replay);
    g_test_add_func("/repeated-transfer/conditions", test_conditions_of_writes);
    g_test_add_func("/repeated-transfer/needed-writes", test_needed_writes);
    g_test_add_func("/repeated-transfer/lookalike", test_lookalike_between);
    g_test_add_func("/repeated-transfer/accumulator", test_accumulator);
    g_test_add_func("/repeated-transfer/read", test_repeated_read);
    g_test_add_func("/round-trip/found", test_round_trip);
    g_test_add_func("/round-trip/no-feedback", test_trip_is_no_feedback);
    g_test_add_func("/round-trip/needed", test_needed_trips);
    g_test_add_func("/coverage/unseen-is-not-absent", test_unseen_is_not_absent);
    g_test_add_func("/coverage/new-data", test_new_data_is_checked);
    return g_test_run();
}
