/* Hiding any part of a trace may turn a limit that FAILED into UNKNOWN, and never into ok. */
#include "cli/check/reading.h"
#include "libtrace/compare/comparison.h"
#include "libtrace/store/store.h"
#include "tests/analysis/random-traces.h"

#include <CL/cl.h>

enum { SEEDS = 60, THOROUGH_SEEDS = 1500 };

/* Returns the trace as a recorder would have left it that saw less. May change `whole`. */
typedef ClgModel *Hider(ClgModel *whole, GRand *dice);

static ClgTime roll_moment(const ClgModel *model, GRand *dice)
{
    return 1 + (ClgTime)g_rand_double_range(dice, 0, (double)model->end_ns - 1);
}

/* A window, which then forgets that it is one. */
static ClgModel *keep_only(const ClgModel *whole, ClgSpan kept)
{
    ClgModel *model = clg_model_cut_window(whole, CLG_WINDOW_OF(kept));
    model->n_cuts = 0;
    for (ClgIndex i = 0; i < model->n_processes; i++) {
        const ClgProcess *process = &whole->processes[i];
        model->processes[i].unrecorded_before_ns = MAX(0, kept.begin_ns - process->begin_ns);
        model->processes[i].ran_on = process->end_ns > kept.end_ns;
        if (model->processes[i].ran_on)
            model->processes[i].exit_status = CLG_NO_VALUE;
    }
    return model;
}

static ClgModel *hide_start(ClgModel *whole, GRand *dice)
{
    return keep_only(whole, (ClgSpan){roll_moment(whole, dice), whole->end_ns});
}

static ClgModel *hide_end(ClgModel *whole, GRand *dice)
{
    return keep_only(whole, (ClgSpan){0, roll_moment(whole, dice)});
}

/* Drops the commands that were enqueued in a span, and pauses every process for it. */
static ClgModel *hide_stretch(ClgModel *whole, GRand *dice)
{
    ClgTime first = roll_moment(whole, dice);
    ClgTime second = roll_moment(whole, dice);
    ClgSpan pause = {MIN(first, second), MAX(first, second) + 1};
    ClgTimeWindow window = CLG_WINDOW_OF({0, whole->end_ns});
    window.enqueues = (ClgSpan[]){{0, pause.begin_ns}, {pause.end_ns, whole->end_ns + 1}};
    window.n_enqueues = 2;
    ClgModel *model = clg_model_cut_window(whole, window);
    for (ClgIndex i = 0; i < model->n_processes; i++) {
        const ClgProcess *process = &model->processes[i];
        ClgSpan own = clg_span_intersect(pause, (ClgSpan){process->begin_ns, process->end_ns});
        if (clg_span_length(own) > 0)
            CLG_MODEL_APPEND(model, stops, (ClgStop){i, own.begin_ns, own.end_ns, true});
    }
    return model;
}

static ClgIndex process_of(const ClgModel *model, ClgIndex command)
{
    return model->queues[clg_command_shape(model, command)->queue].process;
}

static void take_times(ClgCommand *command, ClgCommandState state)
{
    command->queued_ns = command->submit_ns = command->start_ns = command->end_ns = CLG_NO_TIME;
    command->state = (uint8_t)state;
    command->error = 0;
}

/* Its recording stops before any of its commands is seen to end. */
static ClgModel *hide_process(ClgModel *model, GRand *dice)
{
    ClgIndex process = roll(dice, model->n_processes);
    model->processes[process].stop_reason = "the disk is full";
    for (ClgIndex i = 0; i < model->n_commands; i++) {
        if (process_of(model, i) == process)
            take_times(&model->commands[i], CLG_STATE_UNFINISHED);
    }
    return clg_model_ref(model);
}

/* How many of a kind to hide: all, a third, or about one. Returns one in how many. */
static uint32_t roll_rarity(GRand *dice, uint32_t count)
{
    return (uint32_t[]){1, 3, count + 1}[roll(dice, 3)];
}

static ClgModel *hide_timestamps(ClgModel *model, GRand *dice)
{
    uint32_t rarity = roll_rarity(dice, model->n_commands);
    for (ClgIndex i = 0; i < model->n_commands; i++) {
        if (model->commands[i].state == CLG_STATE_COMPLETE && roll(dice, rarity) == 0)
            take_times(&model->commands[i], CLG_STATE_UNTIMED);
    }
    return clg_model_ref(model);
}

static ClgModel *hide_outcomes(ClgModel *model, GRand *dice)
{
    uint32_t rarity = roll_rarity(dice, model->n_commands);
    for (ClgIndex i = 0; i < model->n_commands; i++) {
        if (model->commands[i].state == CLG_STATE_FAILED || roll(dice, rarity) == 0)
            take_times(&model->commands[i], CLG_STATE_UNFINISHED);
    }
    return clg_model_ref(model);
}

static ClgModel *hide_contents(ClgModel *model, GRand *dice)
{
    uint32_t rarity = roll_rarity(dice, model->n_transfers);
    bool keeps_glimpses = roll(dice, 2);
    for (ClgIndex i = 0; i < model->n_transfers; i++) {
        if (roll(dice, rarity) == 0) {
            model->transfers[i].content = 0;
            model->transfers[i].glimpse *= keeps_glimpses;
        }
    }
    return clg_model_ref(model);
}

static ClgModel *hide_host_samples(ClgModel *model, G_GNUC_UNUSED GRand *dice)
{
    model->n_host_samples = 0;
    return clg_model_ref(model);
}

/* The sampler reaches a process or does not. */
static ClgModel *hide_cpu_samples(ClgModel *model, GRand *dice)
{
    ClgIndex process = roll(dice, 2) ? roll(dice, model->n_processes) : CLG_NONE;
    uint32_t n_kept = 0;
    for (ClgIndex i = 0; process != CLG_NONE && i < model->n_cpu_samples; i++) {
        if (model->threads[model->cpu_samples[i].thread].process != process)
            model->cpu_samples[n_kept++] = model->cpu_samples[i];
    }
    model->n_cpu_samples = n_kept;
    return clg_model_ref(model);
}

static ClgModel *add_note(ClgModel *model, const char *topic)
{
    CLG_MODEL_APPEND(model, notes,
                     (ClgNote){0, clg_model_intern(model, topic), clg_model_intern(model, "")});
    return clg_model_ref(model);
}

static ClgModel *hide_late_cpu_samples(ClgModel *model, GRand *dice)
{
    ClgTime failure_ns = roll_moment(model, dice);
    uint32_t n_kept = 0;
    for (ClgIndex i = 0; i < model->n_cpu_samples; i++) {
        if (model->cpu_samples[i].at_ns < failure_ns)
            model->cpu_samples[n_kept++] = model->cpu_samples[i];
    }
    model->n_cpu_samples = n_kept;
    return add_note(model, "sampler-failed");
}

/* Leaves no sign of clFinish's waiting, of failed calls, or of what was allocated. */
static ClgModel *hide_calls(ClgModel *model, G_GNUC_UNUSED GRand *dice)
{
    for (ClgSite *site = model->sites; site < model->sites + model->n_sites; site++) {
        if (site->kind != CLG_CALL_FINISH)
            continue;
        site->kind = CLG_CALL_FLUSH;
        site->blocking = false;
        site->result = CL_SUCCESS;
    }
    for (ClgIndex i = 0; i < model->n_memories; i++)
        model->memories[i].size = 1;
    return add_note(model, "unrecorded-calls");
}

static const struct {
    const char *name;
    Hider *hide;
} hiders[] = {
    {"the start", hide_start},
    {"the end", hide_end},
    {"a stretch", hide_stretch},
    {"a process", hide_process},
    {"timestamps", hide_timestamps},
    {"outcomes", hide_outcomes},
    {"contents", hide_contents},
    {"host samples", hide_host_samples},
    {"CPU samples", hide_cpu_samples},
    {"late CPU samples", hide_late_cpu_samples},
    {"calls", hide_calls},
};

static ClgModel *roll_trace(guint32 seed)
{
    g_autoptr(GRand) dice = g_rand_new_with_seed(~seed);
    ClgModel *model = random_trace_new(seed);
    if (model->n_commands > 0 && roll(dice, 4) == 0) {
        ClgCommand *failed = &model->commands[roll(dice, model->n_commands)];
        take_times(failed, CLG_STATE_FAILED);
        failed->error = CL_OUT_OF_RESOURCES;
    }
    ClgSite *site = &model->sites[roll(dice, model->n_sites)];
    if (site->kind == CLG_CALL_FINISH)
        site->result = CL_OUT_OF_RESOURCES;
    return model;
}

static ClgOutcome judge(const ClgLimit *limit, const ClgSummary *run, const ClgSummary *baseline)
{
    ClgReading reading = clg_read_limit(limit, run, baseline);
    return clg_judge_reading(limit, &reading);
}

/* Tries the tightest limits that the whole trace breaks: none at all, and just below its value as
 * an amount and as a share. Returns how many it broke. */
static uint32_t check_limits(const char *name, const ClgSummary *whole, const ClgSummary *part,
                             const ClgSummary *baseline, const char *situation)
{
    ClgReading truth = clg_read_limit(&(ClgLimit){.name = name}, whole, baseline);
    double below = truth.value > 0 ? (double)truth.value - 1 : 0;
    const ClgQuantity limits[] = {{truth.unit, 0},
                                  {truth.unit, below},
                                  {CLG_UNIT_SHARE, below / (double)MAX(truth.whole_ns, 1)}};
    uint32_t n_broken = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(limits) - (truth.whole == NULL); i++) {
        ClgLimit limit = {.name = name, .most = limits[i]};
        if (judge(&limit, whole, baseline) != CLG_OUTCOME_FAILED)
            continue;
        n_broken++;
        if (judge(&limit, part, baseline) == CLG_OUTCOME_OK) {
            g_test_message("%s=%g passes with %s", name, limit.most.value, situation);
            g_test_fail();
        }
    }
    return n_broken;
}

/* Nor may the part count as faster than the whole, or as a fix of its findings. */
static void check_comparison(const ClgSummary *whole, const ClgSummary *part, const char *situation)
{
    g_autoptr(ClgComparison) comparison =
        clg_comparison_new(whole, part, (char *[]){(char *)"whole", (char *)"part"});
    if (comparison->is_comparable &&
        (part->analysis->wall_ns < whole->analysis->wall_ns || comparison->n_gone > 0)) {
        g_test_message("diff shows a gain with %s", situation);
        g_test_fail();
    }
}

static void test_hiding_never_helps(void)
{
    g_autofree ClgLimitKind *kinds = clg_limit_kinds();
    g_autoptr(GHashTable) broken = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(ClgModel) other = random_trace_new(0);
    g_autoptr(ClgSummary) baseline = clg_summary_new(other, CLG_WHOLE_TRACE, NULL);
    for (guint32 seed = 1; seed <= (g_test_thorough() ? THOROUGH_SEEDS : SEEDS); seed++) {
        g_autoptr(GRand) dice = g_rand_new_with_seed(seed);
        g_autoptr(ClgModel) model = roll_trace(seed);
        g_autoptr(ClgSummary) whole = clg_summary_new(model, CLG_WHOLE_TRACE, NULL);
        for (size_t i = 0; i < G_N_ELEMENTS(hiders); i++) {
            g_autoptr(ClgModel) twin = roll_trace(seed);
            g_autoptr(ClgModel) hidden = hiders[i].hide(twin, dice);
            g_assert_cmpstr(clg_store_find_flaw(hidden), ==, NULL);
            g_autoptr(ClgSummary) part = clg_summary_new(hidden, CLG_WHOLE_TRACE, NULL);
            const char *situation = clg_phrase("%s hidden, seed %u", hiders[i].name, seed);
            for (const ClgLimitKind *kind = kinds; kind->name != NULL; kind++) {
                if (check_limits(kind->name, whole, part, baseline, situation) > 0)
                    g_hash_table_add(broken, (char *)kind->name);
            }
            check_comparison(whole, part, situation);
        }
    }
    static const char *const expected[] = {"idle",   "wall",   "regression",   "saving",
                                           "kernel", "memory", "wait-in-loop", "errors"};
    for (size_t i = 0; i < G_N_ELEMENTS(expected); i++)
        g_assert_true(g_hash_table_contains(broken, expected[i]));
    g_test_message("%u kinds of limit were broken", g_hash_table_size(broken));
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/hiding/never-helps", test_hiding_never_helps);
    return g_test_run();
}
