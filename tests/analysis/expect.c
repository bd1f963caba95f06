#include "tests/analysis/expect.h"

#include "libtrace/store/store.h"

#include <string.h>

Rig rig_new(SimDriver driver, ClgDeviceType type)
{
    Rig rig = {.sim = sim_new(driver)};
    rig.device = sim_device(rig.sim, type, 4);
    for (int i = 0; i < 2; i++) {
        rig.queues[i] = sim_queue(rig.sim, rig.device, false);
        rig.buffers[i] = sim_buffer(rig.sim);
    }
    return rig;
}

SimCommand rig_kernel(const Rig *rig, int lane, ClgTime ns)
{
    return (SimCommand){rig->queues[lane], ns, .writes = rig->buffers[lane]};
}

SimCommand rig_transfer(const Rig *rig, int lane, ClgCommandKind kind, ClgTime ns, bool blocking)
{
    SimCommand command = {rig->queues[lane], ns, .kind = kind, .blocking = blocking};
    *(kind == CLG_COMMAND_READ ? &command.reads : &command.writes) = rig->buffers[lane];
    return command;
}

SimCommand rig_wide_kernel(const Rig *rig, int lane, ClgTime ns)
{
    SimCommand kernel = rig_kernel(rig, lane, ns);
    kernel.groups = 100;
    return kernel;
}

SimCommand rig_move(const Rig *rig, ClgCommandKind kind, SimBuffer buffer, int64_t bytes, int array,
                    uint32_t content)
{
    SimCommand command = {
        rig->queues[0],
        2 * US + bytes / 4,
        .kind = kind,
        .blocking = true,
        .bytes = bytes,
        .data = {(uint64_t)array << 32, 0, content, content, CLG_HOST_MEMORY_PINNED}};
    *(kind == CLG_COMMAND_READ ? &command.reads : &command.writes) = buffer;
    return command;
}

Run run_analyse(Sim *sim)
{
    ClgModel *model = sim_end(sim);
    g_assert_cmpstr(clg_store_find_flaw(model), ==, NULL);
    Run run = {model, clg_analysis_new(model, NULL)};
    for (uint32_t i = 0; i < clg_analysis_count_ranked(run.analysis); i++) {
        const ClgFinding *finding = &run.analysis->findings[i];
        g_test_message("%s: %s %s", finding->rule, finding->message, finding->advice);
    }
    return run;
}

void run_clear(Run *run)
{
    clg_analysis_free(run->analysis);
    clg_model_unref(run->model);
}

static void expect_names(const ClgFinding *findings, uint32_t count, const char *rules)
{
    g_autoptr(GString) found = g_string_new(NULL);
    for (uint32_t i = 0; i < count; i++)
        g_string_append_printf(found, "%s%s", i > 0 ? " " : "", findings[i].rule);
    g_assert_cmpstr(found->str, ==, rules);
}

void expect_rules(const Run *run, const char *rules)
{
    expect_names(run->analysis->findings, run->analysis->n_findings, rules);
}

void expect_leads(const Run *run, const char *rules)
{
    expect_names(clg_analysis_leads(run->analysis), run->analysis->n_leads, rules);
}

void expect_no_finding(Sim *sim)
{
    g_auto(Run) run = run_analyse(sim);
    expect_rules(&run, "");
}

static const ClgFinding *expect_place(const Run *run, const ClgFinding *finding, uint32_t line,
                                      uint32_t count)
{
    g_assert_cmpuint(run->model->frames[finding->frame].line, ==, line);
    g_assert_cmpuint(finding->count, ==, count);
    return finding;
}

const ClgFinding *expect_finding(const Run *run, const char *rule, uint32_t line, uint32_t count)
{
    expect_rules(run, rule);
    return expect_place(run, run->analysis->findings, line, count);
}

const ClgFinding *expect_lead(const Run *run, const char *rule, uint32_t line, uint32_t count)
{
    expect_leads(run, rule);
    return expect_place(run, clg_analysis_leads(run->analysis), line, count);
}

const ClgFinding *run_find(const Run *run, const char *rule)
{
    for (uint32_t i = 0; i < clg_analysis_count_ranked(run->analysis); i++) {
        if (strcmp(run->analysis->findings[i].rule, rule) == 0)
            return &run->analysis->findings[i];
    }
    return NULL;
}

void expect_absent(Sim *sim, const char *rule)
{
    g_auto(Run) run = run_analyse(sim);
    const ClgFinding *finding = run_find(&run, rule);
    g_assert_cmpstr(finding != NULL ? finding->message : NULL, ==, NULL);
}

void expect_condition(const ClgFinding *finding, const char *words)
{
    g_assert_nonnull(finding);
    if (words == NULL)
        g_assert_cmpstr(finding->condition, ==, NULL);
    else
        expect_words(finding->condition, words);
}

void expect_near(ClgTime value, ClgTime expected, double tolerance)
{
    g_assert_cmpint(value, >=, (ClgTime)((double)expected * (1 - tolerance)));
    g_assert_cmpint(value, <=, (ClgTime)((double)expected * (1 + tolerance)));
}

void expect_prediction(const Run *slow, Sim *fixed)
{
    g_auto(Run) run = run_analyse(fixed);
    expect_rules(&run, "");
    ClgTime saved = slow->analysis->wall_ns - run.analysis->wall_ns;
    ClgFinding sum = {0};
    for (uint32_t i = 0; i < slow->analysis->n_findings; i++) {
        sum.saving_ns += slow->analysis->findings[i].saving_ns;
        sum.saving_low_ns += slow->analysis->findings[i].saving_low_ns;
        sum.saving_high_ns += slow->analysis->findings[i].saving_high_ns;
    }
    expect_near(sum.saving_ns, saved, 0.05);
    g_assert_cmpint(sum.saving_low_ns, <=, saved);
    g_assert_cmpint(sum.saving_high_ns, >=, saved);
    if (slow->analysis->n_findings == 1) {
        g_autoptr(ClgReplay) replay = clg_replay_finding(slow->analysis, slow->analysis->findings);
        g_assert_cmpint(replay->wall_ns, ==, slow->analysis->wall_ns - sum.saving_ns);
    }
}

void expect_words(const char *text, const char *words)
{
    if (text == NULL || strstr(text, words) == NULL)
        g_assert_cmpstr(text, ==, words);
}

void expect_no_words(const char *text, const char *words)
{
    g_assert_cmpstr(strstr(text, words), ==, NULL);
}

void expect_evidence(const ClgFinding *finding, const char *words)
{
    g_autofree char *all = g_strjoinv(" ", finding->evidence);
    expect_words(all, words);
}
