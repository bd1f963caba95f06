/* The remedies of findings, and what their advice must allow for. */
#include "tests/analysis/expect.h"

#include <CL/cl.h>

enum { ROUNDS = 300 };

static const SimDriver plain = {0};

static uint32_t line_of_site(const Run *run, ClgIndex site)
{
    return clg_stack_own_frame(run->model, run->model->sites[site].stack)->line;
}

static const ClgRemedy *expect_remedy(const Run *run, const ClgFinding *finding, ClgRemedyKind kind,
                                      uint32_t line, uint32_t n_calls)
{
    g_assert_nonnull(finding);
    CLG_FOR_REMEDIES (remedy, finding) {
        if (remedy->kind == kind && line_of_site(run, remedy->site) == line) {
            g_assert_cmpuint(remedy->n_calls, ==, n_calls);
            return remedy;
        }
    }
    g_assert_not_reached();
}

static void wait_in_loop(const Rig *rig, uint32_t line, uint32_t rounds)
{
    for (uint32_t round = 0; round < rounds; round++) {
        sim_enqueue(rig->sim, line, rig_wide_kernel(rig, 0, 20 * US));
        sim_finish(rig->sim, line + 1, rig->queues[0]);
    }
    sim_work(rig->sim, 2 * MS);
}

static void test_last_waits_stay(void)
{
    Rig rig = rig_new(plain, CLG_DEVICE_GPU);
    wait_in_loop(&rig, 10, ROUNDS);
    wait_in_loop(&rig, 10, ROUNDS);
    g_auto(Run) run = run_analyse(rig.sim);
    const ClgFinding *finding = expect_finding(&run, "wait-in-loop", 11, 2 * ROUNDS);
    g_assert_cmpuint(finding->remedies->len, ==, 1);
    const ClgRemedy *remedy =
        expect_remedy(&run, finding, CLG_REMEDY_DROP_WAIT, 11, 2 * ROUNDS - 2);
    g_autoptr(GArray) spared = clg_remedy_list_spared(run.model, remedy);
    g_assert_cmpuint(spared->len, ==, 2);
    g_assert_cmpuint(g_array_index(spared, uint32_t, 0), ==, ROUNDS - 1);
    g_assert_cmpuint(g_array_index(spared, uint32_t, 1), ==, 2 * ROUNDS - 1);
}

static void test_other_site(void)
{
    for (int by_event = 0; by_event < 2; by_event++) {
        Rig rig = rig_new(plain, CLG_DEVICE_GPU);
        SimEvent first = sim_enqueue(rig.sim, 10, rig_kernel(&rig, 0, 50 * MS));
        SimCommand second = rig_kernel(&rig, 1, 50 * MS);
        second.after = by_event ? first : 0;
        if (!by_event)
            sim_finish(rig.sim, 11, rig.queues[0]);
        sim_enqueue(rig.sim, 12, second);
        sim_finish(rig.sim, 13, rig.queues[1]);
        g_auto(Run) run = run_analyse(rig.sim);
        g_assert_cmpuint(run.analysis->n_findings, ==, 1);
        const ClgRemedy *remedy = expect_remedy(
            &run, run.analysis->findings, by_event ? CLG_REMEDY_DROP_EVENT : CLG_REMEDY_DEFER_WAIT,
            by_event ? 12 : 11, 1);
        g_assert_cmpuint(line_of_site(&run, remedy->other_site), ==, by_event ? 10 : 12);
    }
}

static void test_lead(void)
{
    Rig rig = rig_new(plain, CLG_DEVICE_GPU);
    SimCommand kernel = rig_kernel(&rig, 0, 5 * MS);
    kernel.sizes = (SimSizes){1 << 20, 1, 32, false};
    for (int round = 0; round < 10; round++)
        sim_enqueue(rig.sim, 10, kernel);
    sim_finish(rig.sim, 11, rig.queues[0]);
    g_auto(Run) run = run_analyse(rig.sim);
    const ClgFinding *lead = run_find(&run, "small-work-groups");
    g_assert_cmpuint(expect_remedy(&run, lead, CLG_REMEDY_LOCAL_SIZE, 10, 10)->group_size, ==, 128);
}

static void test_suspects_are_options(void)
{
    Rig rig = rig_new((SimDriver){.takes_turns = true}, CLG_DEVICE_GPU);
    for (int lane = 0; lane < 2; lane++) {
        ClgMemory memory = {.flags = CL_MEM_READ_WRITE | CL_MEM_USE_HOST_PTR,
                            .size = 64,
                            .host_address = (uint64_t)(lane + 1) << 20};
        rig.buffers[lane] = sim_create(rig.sim, 9, memory, US);
    }
    for (int launch = 0; launch < 8; launch++) {
        sim_enqueue(rig.sim, 10, rig_kernel(&rig, launch % 2, 50 * MS));
        for (int lane = 0; lane < 2 && launch % 2 == 1; lane++)
            sim_finish(rig.sim, 11, rig.queues[lane]);
    }
    g_auto(Run) run = run_analyse(rig.sim);
    const ClgFinding *finding = run_find(&run, "serialized-by-runtime");
    const ClgRemedy *first = expect_remedy(&run, finding, CLG_REMEDY_BUFFER_FLAGS, 9, 2);
    g_assert_true(first->option == 1 && first->added_flags == CL_MEM_WRITE_ONLY);
    g_assert_true(first[1].option == 2 && first[1].removed_flags == CL_MEM_USE_HOST_PTR);
    g_assert_cmpuint(expect_remedy(&run, finding, CLG_REMEDY_OWN_CONTEXT, 10, 4)->option, >, 2);
    g_assert_cmpuint(finding->condition_kinds, ==, CLG_CONDITION_GAIN);
}

/* Many loops, one after the other. The larger trace has 440,000 calls. */
static void test_size_of_trace(void)
{
    enum { N_LOOPS = 11 };
    for (uint32_t rounds = 2000; rounds <= 20000; rounds *= 10) {
        Rig rig = rig_new(plain, CLG_DEVICE_GPU);
        for (uint32_t loop = 1; loop <= N_LOOPS; loop++)
            wait_in_loop(&rig, 10 * loop, rounds);
        g_auto(Run) run = run_analyse(rig.sim);
        g_assert_cmpuint(run.analysis->n_findings, ==, N_LOOPS);
        for (uint32_t i = 0; i < N_LOOPS; i++) {
            const ClgFinding *finding = &run.analysis->findings[i];
            g_assert_cmpuint(finding->count, ==, rounds);
            expect_remedy(&run, finding, CLG_REMEDY_DROP_WAIT,
                          run.model->frames[finding->frame].line, rounds - 1);
        }
    }
}

typedef enum { FINISHES, WAITS, POLLS, FEEDS_OTHER_QUEUE, FOLLOWS_THREAD } Duty;

static Sim *loop_with_duty(Duty duty)
{
    Rig rig = rig_new(plain, CLG_DEVICE_GPU);
    SimThread setter = duty == FOLLOWS_THREAD ? sim_thread(rig.sim) : 0;
    for (int round = 0; round < ROUNDS; round++) {
        SimCommand kernel = rig_wide_kernel(&rig, 0, 60 * US);
        if (duty == FOLLOWS_THREAD) {
            SimThread own = sim_switch(rig.sim, setter);
            kernel.after = sim_user_event(rig.sim, 8);
            sim_set_event(rig.sim, 9, kernel.after);
            sim_switch(rig.sim, own);
        }
        SimEvent event = sim_enqueue(rig.sim, 10, kernel);
        if (duty == POLLS)
            sim_poll(rig.sim, 11, event, 50 * US);
        else if (duty == WAITS)
            sim_wait(rig.sim, 11, event);
        else
            sim_finish(rig.sim, 11, rig.queues[0]);
        kernel = rig_wide_kernel(&rig, 1, US);
        kernel.after = event;
        if (duty == FEEDS_OTHER_QUEUE)
            sim_enqueue(rig.sim, 12, kernel);
    }
    sim_finish(rig.sim, 20, rig.queues[1]);
    return rig.sim;
}

static void test_duties_of_waits(void)
{
    static const struct {
        Duty duty;
        const char *condition;
        const char *advice;
    } cases[] = {
        {FINISHES, NULL, "will do. No data"},
        {WAITS, NULL, "for failures"},
        {POLLS, "notice a failed command", "Remove"},
        {FEEDS_OTHER_QUEUE, NULL, "Call clFlush"},
        {FOLLOWS_THREAD, "sets the user event", "Remove"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_auto(Run) run = run_analyse(loop_with_duty(cases[i].duty));
        const ClgFinding *finding = run_find(&run, "wait-in-loop");
        expect_condition(finding, cases[i].condition);
        expect_words(finding->advice, cases[i].advice);
        (cases[i].condition == NULL ? expect_words : expect_no_words)(finding->advice, "safe");
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/remedies/last-waits-stay", test_last_waits_stay);
    g_test_add_func("/remedies/other-site", test_other_site);
    g_test_add_func("/remedies/lead", test_lead);
    g_test_add_func("/remedies/suspects-are-options", test_suspects_are_options);
    g_test_add_func("/remedies/size-of-trace", test_size_of_trace);
    g_test_add_func("/advice/duties-of-waits", test_duties_of_waits);
    return g_test_run();
}
