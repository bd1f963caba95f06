/* feedback-loop, and the advice that such a loop must not get. */
#include "tests/analysis/expect.h"

enum { ROUNDS = 200, BYTES = 1 << 20 };

typedef enum {
    CHANGES_ARGUMENTS,
    CHANGES_SIZE,
    WRITES_DIGEST,
    REWRITES_ARRAY,
    ENDS_ON_FLAG,
    N_FEEDING,
    KEEPS_ARGUMENTS = N_FEEDING,
    COUNTS_ROUNDS,
    CHANGES_WITHOUT_READS,
    WRITES_NEXT_PIECE,
    N_LOOPS,
} Loop;

static void launch(const Rig *rig, Loop variant, uint32_t round)
{
    SimCommand kernel = rig_wide_kernel(rig, 0, 200 * US);
    kernel.reads = rig->buffers[1];
    kernel.arguments = CLG_ARGUMENTS_SAME;
    if (variant == CHANGES_ARGUMENTS || variant == CHANGES_WITHOUT_READS)
        kernel.arguments = CLG_ARGUMENTS_CHANGED;
    if (variant == COUNTS_ROUNDS)
        kernel.arguments = CLG_ARGUMENTS_STEPPED;
    if (variant == CHANGES_SIZE)
        kernel.groups += round * round % 97;
    for (int i = variant == CHANGES_WITHOUT_READS ? 2 : 1; i > 0; i--)
        sim_enqueue(rig->sim, 10, kernel);
}

/* With `finishes`, the read does not block and a clFinish on the next line waits for it. */
static Sim *loop(Loop variant, ClgTime work_ns, bool finishes)
{
    Rig rig = rig_new((SimDriver){0}, CLG_DEVICE_GPU);
    for (int i = 0; i < 2; i++)
        rig.buffers[i] = sim_create(rig.sim, 9, (ClgMemory){.size = BYTES}, US);
    bool writes =
        variant == WRITES_DIGEST || variant == REWRITES_ARRAY || variant == WRITES_NEXT_PIECE;
    for (uint32_t round = 1; round <= ROUNDS; round++) {
        launch(&rig, variant, round);
        uint32_t value = variant == ENDS_ON_FLAG ? 1 + round / ROUNDS : round;
        SimCommand read =
            rig_move(&rig, CLG_COMMAND_READ, rig.buffers[0], writes ? BYTES / 16 : 4, 1, value);
        read.blocking = !finishes;
        sim_enqueue(rig.sim, 11, read);
        if (finishes)
            sim_finish(rig.sim, 12, rig.queues[0]);
        sim_work(rig.sim, work_ns);
        int array = variant == REWRITES_ARRAY ? 1 : variant == WRITES_DIGEST ? 2 : 2 + (int)round;
        if (writes)
            sim_enqueue(rig.sim, 13,
                        rig_move(&rig, CLG_COMMAND_WRITE, rig.buffers[1],
                                 variant == WRITES_DIGEST ? 64 : BYTES / 16, array, 1000 + round));
    }
    sim_finish(rig.sim, 20, rig.queues[0]);
    return rig.sim;
}

/* No finding may tell it to drop the wait, to pass CL_FALSE or to overlap its rounds. */
static void test_feedback(void)
{
    for (Loop variant = 0; variant < N_FEEDING; variant++) {
        for (int way = 0; way < 4; way++) {
            ClgTime work_ns = way % 2 ? MS : 0;
            bool finishes = way / 2;
            g_auto(Run) run = run_analyse(loop(variant, work_ns, finishes));
            expect_rules(&run, "");
            const ClgFinding *lead =
                expect_lead(&run, "feedback-loop", finishes ? 12 : 11, ROUNDS - 1);
            expect_no_words(lead->advice, "CL_FALSE");
            expect_near(lead->cost_ns,
                        clg_working_time(run.analysis->part_ns) -
                            run.analysis->part_ns[CLG_PART_KERNELS],
                        0.03);
        }
    }
}

/* The trace cannot rule feedback out either, so the advice for these has a condition. */
static void test_no_sign_of_feedback(void)
{
    for (Loop variant = N_FEEDING; variant < N_LOOPS; variant++) {
        for (ClgTime work_ns = 0; work_ns <= MS; work_ns += MS) {
            g_auto(Run) run = run_analyse(loop(variant, work_ns, false));
            expect_leads(&run, "");
            g_assert_cmpuint(run.analysis->n_findings, >, 0);
            for (uint32_t i = 0; i < run.analysis->n_findings; i++)
                g_assert_nonnull(run.analysis->findings[i].condition);
        }
    }
}

/* Only the read's wait is needed, and the one between the round's kernels is still a fault. */
static void test_needless_wait_in_feedback_loop(void)
{
    Rig rig = rig_new((SimDriver){0}, CLG_DEVICE_GPU);
    SimCommand kernel = rig_wide_kernel(&rig, 0, 50 * US);
    for (uint32_t round = 1; round <= ROUNDS; round++) {
        kernel.arguments = CLG_ARGUMENTS_CHANGED;
        sim_enqueue(rig.sim, 10, kernel);
        sim_finish(rig.sim, 11, rig.queues[0]);
        kernel.arguments = CLG_ARGUMENTS_SAME;
        sim_enqueue(rig.sim, 12, kernel);
        sim_enqueue(rig.sim, 13, rig_move(&rig, CLG_COMMAND_READ, rig.buffers[0], 4, 1, round));
    }
    g_auto(Run) run = run_analyse(rig.sim);
    expect_condition(expect_finding(&run, "wait-in-loop", 11, ROUNDS), NULL);
    expect_lead(&run, "feedback-loop", 13, ROUNDS - 1);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/feedback-loop/found", test_feedback);
    g_test_add_func("/feedback-loop/no-sign", test_no_sign_of_feedback);
    g_test_add_func("/feedback-loop/needless-wait", test_needless_wait_in_feedback_loop);
    return g_test_run();
}
