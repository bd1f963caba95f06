/* What is claimed of a whole run: after a stop, on a busy machine, and in the verdict. */
#include "libtrace/compare/comparison.h"
#include "libtrace/summary/claim.h"
#include "libtrace/summary/summary.h"
#include "tests/analysis/expect.h"

static const SimDriver plain = {0};

static ClgSummary *summarise_model(ClgModel *ended)
{
    g_autoptr(ClgModel) model = ended;
    ClgSummary *summary = clg_summary_new(model, CLG_WHOLE_TRACE, NULL);
    g_test_message("%s. %s", summary->verdict.headline, summary->verdict.text);
    return summary;
}

static ClgSummary *summarise(Sim *sim)
{
    return summarise_model(sim_end(sim));
}

static void expect_warning(const ClgAnalysis *analysis, const char *words)
{
    g_autofree char *all = g_strjoinv(" ", analysis->trust.warnings);
    expect_words(all, words);
}

static Sim *waiting_loop(SimDriver driver, ClgDeviceType type, ClgTime kernel_ns, ClgReach reach)
{
    Rig rig = rig_new(driver, type);
    sim_build(rig.sim, 9, 1, 8 * MS);
    SimCommand kernel = rig_wide_kernel(&rig, 0, kernel_ns);
    kernel.reach = reach;
    for (int i = 0; i < 200; i++) {
        sim_enqueue(rig.sim, 10, kernel);
        sim_finish(rig.sim, 11, rig.queues[0]);
    }
    return rig.sim;
}

/* Wherever the stop falls: in the build, a launch, a kernel or a wake-up. */
static void test_stop(void)
{
    for (ClgTime kernel_ns = 30 * US; kernel_ns < 10 * MS; kernel_ns *= 100) {
        g_auto(Run) whole =
            run_analyse(waiting_loop(plain, CLG_DEVICE_CPU, kernel_ns, CLG_REACH_LISTED));
        for (ClgTime at_ns = 13 * MS; at_ns < 13 * MS + 150 * US; at_ns += 7 * US) {
            Sim *sim = waiting_loop(plain, CLG_DEVICE_CPU, kernel_ns, CLG_REACH_LISTED);
            sim_stop(sim, at_ns, 3000 * MS);
            g_auto(Run) run = run_analyse(sim);
            g_assert_cmpint(run.analysis->part_ns[CLG_PART_STOPPED], ==, 3000 * MS);
            for (ClgPart part = 0; part < CLG_PART_STOPPED; part++)
                g_assert_cmpint(run.analysis->part_ns[part], ==, whole.analysis->part_ns[part]);
            expect_leads(&run, "");
            expect_rules(&run, kernel_ns < MS ? "wait-in-loop" : "");
            if (kernel_ns < MS)
                g_assert_cmpint(run.analysis->findings->saving_ns, ==,
                                whole.analysis->findings->saving_ns);
            expect_warning(run.analysis, "stopped");
        }
    }
}

static void test_busy_machine(void)
{
    SimDriver busy = {.core_wait_ns = 3 * MS};
    g_autoptr(ClgSummary) summary =
        summarise(waiting_loop(busy, CLG_DEVICE_GPU, 2 * MS, CLG_REACH_LISTED));
    g_assert_cmpuint(summary->analysis->n_findings, ==, 0);
    expect_no_words(summary->verdict.text, "busy");
    expect_warning(summary->analysis, "busy");
    /* The same delays are the program's to avoid if the driver is that slow. */
    g_auto(Run) slow = run_analyse(
        waiting_loop((SimDriver){.slowness = 80}, CLG_DEVICE_GPU, 2 * MS, CLG_REACH_LISTED));
    expect_rules(&slow, "wait-in-loop");
    g_assert_false(slow.analysis->trust.machine_was_busy);
}

/* The host rebuilds while the device uploads, so either fix gains little without the other. */
static Sim *two_faults(bool rebuilds, bool uploads)
{
    enum { BYTES = 24000000 };
    Rig rig = rig_new(plain, CLG_DEVICE_GPU);
    SimBuffer table = sim_create(rig.sim, 9, (ClgMemory){.size = BYTES}, US);
    for (int round = 0; round < 30; round++) {
        SimCommand write = rig_move(&rig, CLG_COMMAND_WRITE, table, BYTES, 1, 1);
        write.blocking = false;
        if (uploads || round == 0)
            sim_enqueue(rig.sim, 10, write);
        if (rebuilds || round == 0)
            sim_build(rig.sim, 11, 1, 10 * MS);
        SimCommand kernel = rig_wide_kernel(&rig, 0, 8 * MS);
        kernel.reads = table;
        sim_enqueue(rig.sim, 12, kernel);
        if (round % 2 == 1)
            sim_enqueue(
                rig.sim, 13,
                rig_move(&rig, CLG_COMMAND_READ, rig.buffers[0], 4, 2, 2 + (uint32_t)round));
    }
    return rig.sim;
}

static ClgTime gain_over(const Run *slow, Sim *fixed)
{
    g_auto(Run) run = run_analyse(fixed);
    return slow->analysis->wall_ns - run.analysis->wall_ns;
}

static void test_saving_alone(void)
{
    g_auto(Run) run = run_analyse(two_faults(true, true));
    const ClgFinding *rebuild = run_find(&run, "rebuild-in-loop");
    const ClgFinding *upload = run_find(&run, "repeated-transfer");
    g_assert_true(rebuild != NULL && upload != NULL);
    expect_near(rebuild->alone_ns, gain_over(&run, two_faults(false, true)), 0.03);
    expect_near(upload->alone_ns, gain_over(&run, two_faults(true, false)), 0.03);
    expect_near(rebuild->saving_ns + upload->saving_ns, gain_over(&run, two_faults(false, false)),
                0.03);
    g_assert_cmpint(upload->saving_ns, >, 2 * upload->alone_ns);
}

static void test_conditional_saving(void)
{
    g_autoptr(ClgSummary) safe =
        summarise(waiting_loop(plain, CLG_DEVICE_GPU, 30 * US, CLG_REACH_LISTED));
    expect_condition(safe->analysis->findings, NULL);
    expect_words(safe->verdict.text, "would save");
    g_autoptr(ClgSummary) unsure =
        summarise(waiting_loop(plain, CLG_DEVICE_GPU, 30 * US, CLG_REACH_ANY));
    g_assert_nonnull(unsure->analysis->findings->condition);
    expect_no_words(unsure->analysis->findings->advice, "safe");
    expect_no_words(unsure->verdict.text, "would save");
    expect_words(unsure->verdict.headline, "may save");
}

static Sim *pipeline(SimDriver driver, uint32_t groups, ClgTime kernel_ns, int64_t bytes,
                     ClgTime work_ns)
{
    Rig rig = rig_new(driver, CLG_DEVICE_GPU);
    SimBuffer input = sim_create(rig.sim, 9, (ClgMemory){.size = (uint64_t)bytes}, US);
    SimCommand kernel = rig_kernel(&rig, 0, kernel_ns);
    kernel.sizes = (SimSizes){groups * (uint64_t)32, 32, 32, false};
    kernel.reads = input;
    for (int round = 1; round <= 200; round++) {
        sim_work(rig.sim, work_ns);
        SimCommand write = rig_move(&rig, CLG_COMMAND_WRITE, input, bytes, round, (uint32_t)round);
        write.blocking = false;
        if (bytes > 0)
            sim_enqueue(rig.sim, 10, write);
        sim_enqueue(rig.sim, 11, kernel);
    }
    sim_finish(rig.sim, 12, rig.queues[0]);
    return rig.sim;
}

static ClgSummary *summarise_examined(Sim *sim)
{
    ClgModel *model = sim_end(sim);
    for (ClgIndex i = 0; i < model->n_shapes; i++) {
        if (model->shapes[i].name != NULL)
            CLG_MODEL_APPEND(model, examinations,
                             (ClgExamination){i, model->shapes[i].name, MS, .work_items = 32});
    }
    return summarise_model(model);
}

static void expect_verdict(Sim *sim, bool is_clean, const char *words)
{
    g_autoptr(ClgSummary) summary = summarise_examined(sim);
    g_assert_cmpuint(summary->analysis->n_findings, ==, 0);
    (is_clean ? expect_words : expect_no_words)(summary->verdict.text, "Nothing worth fixing");
    expect_words(summary->verdict.text, words);
}

static void test_nothing_worth_fixing(void)
{
    expect_verdict(pipeline(plain, 4096, MS, 0, 0), true, "Kernels");
    g_autoptr(ClgSummary) unexamined = summarise(pipeline(plain, 4096, MS, 0, 0));
    expect_no_words(unexamined->verdict.text, "Nothing worth fixing");
    expect_verdict(pipeline(plain, 2, 80 * US, 0, 0), false, "Kernels");
    expect_verdict(pipeline(plain, 2, MS, 0, 0), false, "Too few work-groups");
    expect_verdict(pipeline(plain, 4096, MS, 4 << 20, 0), false, "Transfers");
    expect_verdict(pipeline(plain, 4096, MS, 0, 3 * MS), false, "host");
    expect_verdict(pipeline((SimDriver){.no_times = true}, 4096, MS, 0, 0), false,
                   "No known fault");
}

static void test_two_largest_parts(void)
{
    g_autoptr(ClgSummary) all = summarise(pipeline(plain, 4096, MS, 4 << 20, 3 * MS));
    expect_words(all->verdict.text, "Transfers take");
    expect_words(all->verdict.text, "Kernels take");
    g_autoptr(ClgSummary) small = summarise(pipeline(plain, 4096, MS, 4096, 0));
    expect_no_words(small->verdict.text, "Transfers");
}

/* A cache may spare the next run its build, so that follows even a far smaller fault. */
static void test_build_comes_last(void)
{
    Sim *sim = pipeline(plain, 2, MS, 0, 0);
    sim_build(sim, 20, 1, 9000 * MS);
    g_autoptr(ClgSummary) summary = summarise(sim);
    g_assert_cmpstr(summary->analysis->ranking[0]->rule, ==, "few-work-groups");
    g_assert_cmpstr(summary->analysis->ranking[1]->rule, ==, "slow-build");
    g_assert_true(g_str_has_prefix(summary->verdict.text, "Too few work-groups"));
    expect_words(summary->verdict.text, "Compilation takes 9.00 s (98%)");
}

static void test_spinning_is_no_headline(void)
{
    g_autoptr(ClgSummary) summary = summarise(
        waiting_loop((SimDriver){.spins = true}, CLG_DEVICE_GPU, 20 * MS, CLG_REACH_LISTED));
    g_assert_cmpstr(summary->analysis->ranking[0]->rule, ==, "spinning-wait");
    g_assert_cmpuint(clg_count_causes(summary->analysis), ==, 0);
    g_assert_true(g_str_has_prefix(summary->verdict.text, "Kernels take"));
}

static void test_one_base(void)
{
    Rig rig = rig_new(plain, CLG_DEVICE_GPU);
    for (uint32_t i = 0; i < 2; i++) {
        sim_build(rig.sim, 9, i, 500 * MS);
        sim_enqueue(rig.sim, 10, rig_wide_kernel(&rig, 0, 60 * MS));
        sim_finish(rig.sim, 11, rig.queues[0]);
    }
    g_autoptr(ClgSummary) summary = summarise(rig.sim);
    expect_words(summary->verdict.text, "1.00 s of this 1.13 s run (89%)");
    expect_words(summary->verdict.text, "120 ms (11%)");
}

/* Slower wake-ups bring the finding over its threshold, but the program is the same. */
static void test_rerun_has_no_news(void)
{
    g_autoptr(ClgSummary) quiet =
        summarise(waiting_loop(plain, CLG_DEVICE_GPU, 2 * MS, CLG_REACH_LISTED));
    g_autoptr(ClgSummary) noisy = summarise(
        waiting_loop((SimDriver){.slowness = 20}, CLG_DEVICE_GPU, 2 * MS, CLG_REACH_LISTED));
    g_assert_cmpuint(quiet->analysis->n_findings, ==, 0);
    g_assert_cmpuint(noisy->analysis->n_findings, ==, 1);
    char *const paths[] = {(char *)"a", (char *)"b"};
    for (int order = 0; order < 2; order++) {
        g_autoptr(ClgComparison) comparison =
            clg_comparison_new(order ? noisy : quiet, order ? quiet : noisy, paths);
        g_assert_cmpstr(clg_finding_pair_status(comparison->findings), ==, "stays");
        g_assert_cmpuint(comparison->n_gone, ==, 0);
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/claims/stop", test_stop);
    g_test_add_func("/verdict/one-base", test_one_base);
    g_test_add_func("/claims/busy-machine", test_busy_machine);
    g_test_add_func("/claims/saving-alone", test_saving_alone);
    g_test_add_func("/verdict/conditional-saving", test_conditional_saving);
    g_test_add_func("/verdict/nothing-worth-fixing", test_nothing_worth_fixing);
    g_test_add_func("/verdict/two-largest-parts", test_two_largest_parts);
    g_test_add_func("/verdict/build-comes-last", test_build_comes_last);
    g_test_add_func("/verdict/spinning-is-no-headline", test_spinning_is_no_headline);
    g_test_add_func("/claims/rerun-has-no-news", test_rerun_has_no_news);
    return g_test_run();
}
