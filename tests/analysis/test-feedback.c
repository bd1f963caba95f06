/* feedback-loop, and the other advice for a loop that waits for data. */
#include "tests/analysis/expect.h"

enum { ROUNDS = 200, BYTES = 1 << 20 };

typedef enum {
    READS_VALUE,
    WRITES_DIGEST,
    REWRITES_ARRAY,
    N_THROUGH_HOST,
    READS_TILE = N_THROUGH_HOST,
    WRITES_NEXT_PIECE,
    FILLS_ARRAY,
    N_LOOPS,
} Loop;

/* With `finishes`, the read does not block and a clFinish on the next line waits for it. */
static Sim *loop(Loop variant, ClgTime work_ns, bool finishes)
{
    Rig rig = rig_new((SimDriver){0}, CLG_DEVICE_GPU);
    for (int i = 0; i < 2; i++)
        rig.buffers[i] = sim_create(rig.sim, 9, (ClgMemory){.size = BYTES}, US);
    SimCommand kernel = rig_wide_kernel(&rig, 0, 200 * US);
    kernel.reads = rig.buffers[1];
    for (uint32_t round = 1; round <= ROUNDS; round++) {
        kernel.groups = 100 + round % 2;
        sim_enqueue(rig.sim, 10, kernel);
        SimCommand read =
            rig_move(&rig, CLG_COMMAND_READ, rig.buffers[0],
                     variant == READS_VALUE || variant == FILLS_ARRAY ? 4 : BYTES / 16, 1, round);
        read.blocking = !finishes;
        read.data.address += variant == FILLS_ARRAY ? 4 * round : 0;
        sim_enqueue(rig.sim, 11, read);
        if (finishes)
            sim_finish(rig.sim, 12, rig.queues[0]);
        sim_work(rig.sim, work_ns);
        int array = variant == REWRITES_ARRAY ? 1 : variant == WRITES_DIGEST ? 2 : 2 + (int)round;
        if (variant != READS_VALUE && variant != READS_TILE && variant != FILLS_ARRAY)
            sim_enqueue(rig.sim, 13,
                        rig_move(&rig, CLG_COMMAND_WRITE, rig.buffers[1],
                                 variant == WRITES_DIGEST ? 64 : BYTES / 16, array, 1000 + round));
    }
    sim_finish(rig.sim, 20, rig.queues[0]);
    return rig.sim;
}

static void expect_only_conditional_findings(const Run *run)
{
    g_assert_cmpuint(run->analysis->n_findings, >, 0);
    for (uint32_t i = 0; i < run->analysis->n_findings; i++)
        g_assert_nonnull(run->analysis->findings[i].condition);
}

/* The trace cannot tell whether the data is needed, so each answer comes with its condition. */
static void test_through_host(void)
{
    for (Loop variant = 0; variant < N_THROUGH_HOST; variant++) {
        for (int way = 0; way < 4; way++) {
            ClgTime work_ns = way % 2 ? MS : 0;
            bool finishes = way / 2;
            g_auto(Run) run = run_analyse(loop(variant, work_ns, finishes));
            expect_only_conditional_findings(&run);
            const ClgFinding *lead =
                expect_lead(&run, "feedback-loop", finishes ? 12 : 11, ROUNDS - 1);
            expect_condition(lead, "next round needs");
            expect_no_words(lead->advice, "CL_FALSE");
            g_assert_true(run.analysis->ranking[0] == lead);
            /* Without the waits, the slower of host and device sets the pace. */
            expect_near(clg_working_time(run.analysis->part_ns) - lead->cost_ns,
                        ROUNDS * MAX(work_ns, 200 * US), 0.04);
        }
    }
}

static void test_stream(void)
{
    for (Loop variant = N_THROUGH_HOST; variant < N_LOOPS; variant++) {
        for (ClgTime work_ns = 0; work_ns <= MS; work_ns += MS) {
            g_auto(Run) run = run_analyse(loop(variant, work_ns, false));
            expect_leads(&run, "");
            expect_only_conditional_findings(&run);
        }
    }
}

/* Only the read's wait may be needed. The one between the round's kernels is safe to remove. */
static void test_needless_wait_in_feedback_loop(void)
{
    Rig rig = rig_new((SimDriver){0}, CLG_DEVICE_GPU);
    SimCommand kernel = rig_wide_kernel(&rig, 0, 50 * US);
    for (uint32_t round = 1; round <= ROUNDS; round++) {
        sim_enqueue(rig.sim, 10, kernel);
        sim_finish(rig.sim, 11, rig.queues[0]);
        sim_enqueue(rig.sim, 12, kernel);
        sim_enqueue(rig.sim, 13, rig_move(&rig, CLG_COMMAND_READ, rig.buffers[0], 4, 1, round));
    }
    g_auto(Run) run = run_analyse(rig.sim);
    const ClgFinding *wait = run_find(&run, "wait-in-loop");
    expect_condition(wait, NULL);
    g_assert_cmpuint(run.model->frames[wait->frame].line, ==, 11);
    g_assert_cmpuint(wait->count, ==, ROUNDS);
    expect_condition(run_find(&run, "blocking-transfer-in-loop"), "without the data");
    expect_lead(&run, "feedback-loop", 13, ROUNDS - 1);
}

/* A read after each thousand tiny launches is not what such a loop loses its time to. */
static void test_large_batches(void)
{
    Rig rig = rig_new((SimDriver){0}, CLG_DEVICE_GPU);
    for (uint32_t round = 1; round <= 10; round++) {
        for (int i = 0; i < 1000; i++)
            sim_enqueue(rig.sim, 10, rig_wide_kernel(&rig, 0, US));
        sim_enqueue(rig.sim, 11, rig_move(&rig, CLG_COMMAND_READ, rig.buffers[0], 4, 1, round));
        sim_work(rig.sim, 2 * MS);
    }
    expect_absent(rig.sim, "feedback-loop");
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/feedback-loop/through-host", test_through_host);
    g_test_add_func("/feedback-loop/stream", test_stream);
    g_test_add_func("/feedback-loop/needless-wait", test_needless_wait_in_feedback_loop);
    g_test_add_func("/feedback-loop/large-batches", test_large_batches);
    return g_test_run();
}
