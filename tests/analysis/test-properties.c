/* What must hold for any trace, tried on seeded random programs. */
#include "libtrace/store/store.h"
#include "tests/analysis/simulator.h"

#include <CL/cl.h>
#include <stdlib.h>

enum { N_SEEDS = 300, MOST_QUEUES = 5, N_BUFFERS = 6, MOST_THREADS = 3, MOST_STEPS = 9 };

typedef struct {
    Sim *sim;
    GRand *dice;
    SimQueue queues[MOST_QUEUES];
    uint32_t n_queues;
    SimBuffer buffers[N_BUFFERS];
    SimEvent last;
} Program;

static uint32_t roll(GRand *dice, uint32_t sides)
{
    return (uint32_t)g_rand_int_range(dice, 0, (gint32)sides);
}

static ClgTime roll_length(GRand *dice)
{
    static const ClgTime lengths[] = {0, 1, 5 * US, 40 * US, 700 * US, 6 * MS};
    return lengths[roll(dice, G_N_ELEMENTS(lengths))];
}

static SimCommand roll_command(Program *program, GRand *dice)
{
    ClgCommandKind kind = roll(dice, 2) ? CLG_COMMAND_KERNEL : roll(dice, CLG_COMMAND_OTHER + 1);
    SimCommand command = {program->queues[roll(dice, program->n_queues)], roll_length(dice),
                          .kind = kind};
    command.writes = roll(dice, 8) ? program->buffers[roll(dice, N_BUFFERS)] : 0;
    command.reads = roll(dice, 3) ? 0 : program->buffers[roll(dice, N_BUFFERS)];
    command.groups = roll(dice, 3) ? 1 : 100;
    command.after = roll(dice, 4) ? 0 : program->last;
    command.blocking = clg_command_kind_is_transfer(kind) && roll(dice, 2);
    return command;
}

static void take_step(Program *program, GRand *dice, uint32_t line)
{
    Sim *sim = program->sim;
    SimCommand command = roll_command(program, dice);
    uint32_t choice = roll(dice, 16);
    if (choice < 7 || program->last == 0) {
        program->last = sim_enqueue(sim, line, command);
    } else if (choice < 9) {
        sim_finish(sim, line, command.queue);
    } else if (choice == 9) {
        sim_wait(sim, line, program->last);
    } else if (choice == 10) {
        sim_poll(sim, line, program->last, US);
    } else if (choice == 11) {
        sim_flush(sim, line, command.queue);
    } else if (choice == 12) {
        sim_build(sim, line, 7, command.ns);
    } else if (choice == 13) {
        command.writes = sim_create(sim, line, (ClgMemory){.size = 64}, command.ns);
        sim_enqueue(sim, line, command);
        sim_release(sim, line, command.writes, US);
    } else if (choice == 14 && !command.blocking && command.kind != CLG_COMMAND_READ) {
        command.after = sim_user_event(sim, line);
        sim_enqueue(sim, line, command);
        sim_work(sim, command.ns);
        sim_set_event(sim, line, command.after);
    } else {
        sim_work(sim, command.ns);
    }
}

/* Every round of a loop takes the same steps. */
static void run_loop(Program *program, uint32_t first_line)
{
    guint32 seed = g_rand_int(program->dice);
    uint32_t n_steps = 1 + roll(program->dice, MOST_STEPS);
    program->last = 0;
    for (uint32_t round = roll(program->dice, 20); round > 0; round--) {
        g_autoptr(GRand) dice = g_rand_new_with_seed(seed);
        for (uint32_t step = 0; step < n_steps; step++)
            take_step(program, dice, first_line + step);
    }
}

static void run_process(Sim *sim, GRand *dice)
{
    Program program = {sim, dice, .n_queues = 1 + roll(dice, MOST_QUEUES)};
    SimDevice devices[] = {sim_device(sim, roll(dice, 3), 1 + roll(dice, 8)),
                           sim_device(sim, roll(dice, 3), 2)};
    for (uint32_t i = 0; i < program.n_queues; i++)
        program.queues[i] = sim_queue(sim, devices[roll(dice, 4) == 0], roll(dice, 4) == 0);
    for (uint32_t i = 0; i < N_BUFFERS; i++) {
        ClgMemory memory = {.size = 16};
        if (roll(dice, 3) == 0)
            memory = (ClgMemory){.flags = CL_MEM_USE_HOST_PTR, 16, 4096 + 12 * i};
        program.buffers[i] = sim_create(sim, 1, memory, US);
    }
    SimThread workers[MOST_THREADS];
    uint32_t n_workers = roll(dice, 2) ? 0 : roll(dice, MOST_THREADS);
    for (uint32_t i = 0; i < n_workers; i++) {
        SimThread main_thread = sim_switch(sim, workers[i] = sim_thread(sim));
        run_loop(&program, 100 * (i + 1));
        sim_switch(sim, main_thread);
    }
    run_loop(&program, 10);
    for (uint32_t i = 0; i < n_workers; i++)
        sim_join(sim, workers[i]);
    run_loop(&program, 30);
    for (uint32_t i = 0; i < program.n_queues && roll(dice, 10); i++)
        sim_finish(sim, 50, program.queues[i]);
}

static ClgModel *generate(guint32 seed)
{
    g_autoptr(GRand) dice = g_rand_new_with_seed(seed);
    SimDriver driver = {.noise_seed = roll(dice, 4) ? seed : 0};
    driver.lazy = roll(dice, 4) == 0;
    driver.takes_turns = roll(dice, 4) == 0;
    driver.first_use_blocks = roll(dice, 4) == 0;
    driver.reads_block = roll(dice, 4) == 0;
    driver.no_times = roll(dice, 10) == 0;
    driver.queue_depth = roll(dice, 4) ? 0 : 10;
    driver.compile_ns = roll(dice, 4) ? 0 : 30 * MS;
    Sim *sim = sim_new(driver);
    run_process(sim, dice);
    for (uint32_t more = roll(dice, 4) ? 0 : 2; more > 0; more--) {
        sim_process(sim, roll(dice, 2) ? MS : sim_now(sim) + 5 * MS);
        run_process(sim, dice);
    }
    return sim_end(sim);
}

static void drop_times(ClgCommand *command, ClgCommandState state)
{
    command->queued_ns = command->submit_ns = command->start_ns = command->end_ns = CLG_NO_TIME;
    command->state = (uint8_t)state;
}

static ClgTime roll_time_after(const ClgModel *model, GRand *dice, ClgTime at_ns)
{
    ClgTime later = at_ns + roll_length(dice);
    return MIN(model->end_ns, later);
}

/* Keeps the structure and the order of each command's own times, and nothing else. */
static void contradict(ClgModel *model, guint32 seed)
{
    g_autoptr(GRand) dice = g_rand_new_with_seed(seed);
    for (ClgIndex i = 0; i < model->n_commands; i++) {
        ClgCommand *command = &model->commands[i];
        if (roll(dice, 12) == 0) {
            drop_times(command, 1 + roll(dice, CLG_STATE_UNFINISHED));
        } else if (command->state == CLG_STATE_COMPLETE && roll(dice, 3) == 0) {
            command->submit_ns = roll(dice, 2) ? CLG_NO_TIME : command->queued_ns;
            command->start_ns = roll_time_after(model, dice, command->queued_ns);
            command->end_ns = roll_time_after(model, dice, command->start_ns);
        }
    }
    for (ClgIndex i = 0; i < model->n_calls; i++) {
        ClgCall *call = &model->calls[i];
        if (roll(dice, 6) == 0)
            call->end_ns = roll_time_after(model, dice, call->begin_ns);
        if (roll(dice, 100) == 0)
            call->end_ns = CLG_NO_TIME;
    }
    for (ClgIndex i = 0; i < model->n_threads; i++)
        model->threads[i].of_runtime = roll(dice, 4) == 0;
}

static int compare_spans(const void *first, const void *second)
{
    const ClgSpan *a = first;
    const ClgSpan *b = second;
    return (a->begin_ns > b->begin_ns) - (a->begin_ns < b->begin_ns);
}

/* `queue` or `device` is CLG_NONE. */
static void check_tiling(const ClgModel *model, const ClgActivity *activity, ClgIndex queue,
                         ClgIndex device)
{
    g_autoptr(GArray) spans = g_array_new(FALSE, FALSE, sizeof(ClgSpan));
    for (ClgIndex i = 0; i < model->n_commands; i++) {
        ClgIndex own = clg_command_shape(model, i)->queue;
        const ClgCommand *command = &model->commands[i];
        if (command->state == CLG_STATE_COMPLETE &&
            (own == queue || model->queues[own].device == device))
            g_array_append_val(spans, ((ClgSpan){command->start_ns, command->end_ns}));
    }
    g_array_sort(spans, compare_spans);
    ClgTime at = activity->begin_ns;
    ClgTime busy = 0;
    ClgTime idle[CLG_N_CAUSES] = {0};
    uint32_t gap = 0;
    for (guint i = 0; i < spans->len; i++) {
        ClgSpan span = g_array_index(spans, ClgSpan, i);
        for (; at < span.begin_ns; at = activity->gaps[gap++].end_ns) {
            g_assert_cmpuint(gap, <, activity->n_gaps);
            g_assert_cmpint(activity->gaps[gap].begin_ns, ==, at);
            g_assert_cmpint(activity->gaps[gap].end_ns, >, at);
            g_assert_cmpint(activity->gaps[gap].end_ns, <=, span.begin_ns);
            g_assert_cmpuint(activity->gaps[gap].call, <, model->n_calls);
            idle[activity->gaps[gap].cause] += activity->gaps[gap].end_ns - at;
        }
        busy += MAX(0, span.end_ns - at);
        at = MAX(at, span.end_ns);
    }
    g_assert_cmpuint(gap, ==, activity->n_gaps);
    g_assert_cmpint(at, ==, activity->end_ns);
    g_assert_cmpint(busy, ==, activity->busy_ns);
    g_assert_cmpint(activity->overlapped_ns, <=, busy);
    for (int cause = 0; cause < CLG_N_CAUSES; cause++)
        g_assert_cmpint(idle[cause], ==, activity->idle_ns[cause]);
}

static void check_activity(const ClgAnalysis *analysis)
{
    const ClgModel *model = analysis->model;
    for (ClgIndex i = 0; i < model->n_queues; i++)
        check_tiling(model, &analysis->queues[i], i, CLG_NONE);
    for (ClgIndex i = 0; i < model->n_devices; i++)
        check_tiling(model, &analysis->devices[i], CLG_NONE, i);
    for (uint32_t i = 0; i < analysis->n_overlaps; i++) {
        ClgQueueOverlap overlap = analysis->overlaps[i];
        g_assert_cmpint(overlap.overlapped_ns, <=, analysis->queues[overlap.first_queue].busy_ns);
        g_assert_cmpint(overlap.overlapped_ns, <=, analysis->queues[overlap.second_queue].busy_ns);
    }
}

static void check_sum(const ClgTime *parts, ClgTime whole)
{
    for (int part = 0; part < CLG_N_PARTS; part++) {
        g_assert_cmpint(parts[part], >=, 0);
        whole -= parts[part];
    }
    g_assert_cmpint(whole, ==, 0);
}

static void check_splits(const ClgAnalysis *analysis)
{
    const ClgModel *model = analysis->model;
    check_sum(analysis->part_ns, analysis->wall_ns);
    check_sum(analysis->critical_path.part_ns, analysis->wall_ns);
    for (ClgIndex i = 0; i < model->n_processes; i++)
        check_sum(analysis->process_part_ns[i],
                  model->processes[i].end_ns - model->processes[i].begin_ns);
    g_autofree ClgTime *blocked = g_new0(ClgTime, model->n_sites + 1);
    for (ClgIndex i = 0; i < model->n_calls; i++) {
        if (!clg_call_site(model, i)->blocking)
            continue;
        ClgBlockedSplit split = clg_analysis_blocked_split(analysis, i);
        ClgTime length = clg_call_end(model, i) - model->calls[i].begin_ns;
        g_assert_cmpint(split.earlier_work_ns + split.own_transfer_ns + split.wake_up_ns, ==,
                        length);
        blocked[model->calls[i].site] += length;
    }
    for (ClgIndex i = 0; i < model->n_sites; i++) {
        ClgBlockedSplit split = analysis->blocked[i];
        g_assert_cmpint(split.earlier_work_ns + split.own_transfer_ns + split.wake_up_ns, ==,
                        blocked[i]);
    }
}

static void check_unchanged_replay(const ClgAnalysis *analysis)
{
    const ClgModel *model = analysis->model;
    g_autoptr(ClgReplay) replay = clg_replay_finding(analysis, NULL);
    g_assert_cmpint(replay->wall_ns, ==, analysis->wall_ns);
    for (ClgIndex i = 0; i < model->n_commands; i++) {
        g_assert_cmpint(replay->commands[i].begin_ns, ==, model->commands[i].start_ns);
        g_assert_cmpint(replay->commands[i].end_ns, ==, model->commands[i].end_ns);
    }
    for (ClgIndex i = 0; i < model->n_calls; i++) {
        g_assert_cmpint(replay->calls[i].begin_ns, ==, model->calls[i].begin_ns);
        g_assert_cmpint(replay->calls[i].end_ns, ==, clg_call_end(model, i));
    }
}

static void check_findings(const ClgAnalysis *analysis)
{
    ClgTime total = 0;
    for (uint32_t i = 0; i < analysis->n_findings; i++) {
        const ClgFinding *finding = &analysis->findings[i];
        g_assert_true(g_strv_contains(clg_rule_names(), finding->rule));
        g_assert_true(i == 0 || finding[-1].own_ns >= finding->own_ns);
        g_assert_cmpint(finding->saving_low_ns, >=, 0);
        g_assert_cmpint(finding->saving_low_ns, <=, finding->saving_ns);
        g_assert_cmpint(finding->saving_high_ns, >=, finding->saving_ns);
        g_assert_cmpuint(finding->typical, <, finding->count);
        g_assert_true(g_str_has_suffix(finding->message, "."));
        g_assert_true(g_str_has_suffix(finding->advice, "."));
        for (uint32_t j = 0; j < finding->count; j++) {
            ClgSpan span = clg_finding_instance_span(analysis, finding, j);
            g_assert_true(0 <= span.begin_ns && span.begin_ns <= span.end_ns &&
                          span.end_ns <= analysis->wall_ns);
            g_assert_true(j == 0 || finding->instances[j - 1] < finding->instances[j]);
        }
        clg_replay_free(clg_replay_finding(analysis, finding));
        total += finding->saving_ns;
    }
    if (analysis->model->n_processes == 1)
        g_assert_cmpint(total, <=, analysis->wall_ns);
}

static ClgTime total_of(const ClgStatistics *statistics)
{
    ClgTime total = 0;
    for (ClgIndex i = 0; i < statistics->n_groups; i++)
        total += statistics->groups[i].total_ns;
    return total;
}

/* The figures that are measured, not estimated, add up over windows that tile the run. */
static void check_windows(const ClgAnalysis *analysis)
{
    const ClgModel *model = analysis->model;
    const ClgTime cuts[] = {0, model->end_ns / 3, model->end_ns / 2 + 1, model->end_ns};
    g_autoptr(ClgSummary) whole = clg_summary_new(model, CLG_WHOLE_TRACE, NULL);
    ClgTime busy = whole->idleness.span_ns - whole->idleness.idle_ns;
    ClgTime in_kernels = total_of(clg_summary_kernels(whole));
    ClgTime in_calls = total_of(clg_summary_sites(whole));
    ClgTime cpu = whole->callers.cpu_ns + whole->workers.cpu_ns;
    for (size_t i = 1; i < G_N_ELEMENTS(cuts); i++) {
        g_autoptr(ClgSummary) part = clg_summary_new(model, (ClgSpan){cuts[i - 1], cuts[i]}, NULL);
        g_assert_cmpstr(clg_store_find_flaw(part->model), ==, NULL);
        g_assert_cmpint(part->analysis->wall_ns, ==, cuts[i] - cuts[i - 1]);
        check_activity(part->analysis);
        check_splits(part->analysis);
        check_findings(part->analysis);
        busy -= part->idleness.span_ns - part->idleness.idle_ns;
        in_kernels -= total_of(clg_summary_kernels(part));
        in_calls -= total_of(clg_summary_sites(part));
        cpu -= part->callers.cpu_ns + part->workers.cpu_ns;
    }
    g_assert_cmpint(busy, ==, 0);
    g_assert_cmpint(in_kernels, ==, 0);
    g_assert_cmpint(in_calls, ==, 0);
    g_assert_cmpint(cpu, ==, 0);
}

typedef struct {
    void (*check)(const ClgAnalysis *analysis);
    bool contradicts;
} Property;

static void test_property(const void *data)
{
    const Property *property = data;
    for (guint32 seed = 1; seed <= (g_test_thorough() ? 30 * N_SEEDS : N_SEEDS); seed++) {
        g_autoptr(ClgModel) model = generate(seed);
        if (property->contradicts)
            contradict(model, seed);
        g_autoptr(ClgAnalysis) analysis = clg_analysis_new(model, NULL);
        property->check(analysis);
    }
}

static void check_all_but_replay(const ClgAnalysis *analysis)
{
    check_activity(analysis);
    check_splits(analysis);
    check_findings(analysis);
}

static void test_empty(void)
{
    g_autoptr(ClgModel) model = clg_model_new();
    g_autoptr(ClgAnalysis) analysis = clg_analysis_new(model, NULL);
    check_all_but_replay(analysis);
    check_unchanged_replay(analysis);
    g_assert_cmpuint(analysis->n_findings, ==, 0);
}

static bool count_down(G_GNUC_UNUSED const char *stage, G_GNUC_UNUSED double fraction, void *left)
{
    return (*(int *)left)-- > 0;
}

static void test_cancel(void)
{
    g_autoptr(ClgModel) model = generate(1);
    for (int allowed = 0;; allowed++) {
        int left = allowed;
        g_autoptr(ClgAnalysis) analysis =
            clg_analysis_new(model, &(ClgProgress){count_down, &left});
        g_assert_true((analysis == NULL) == (left < 0));
        if (analysis != NULL)
            break;
    }
}

int main(int argc, char **argv)
{
    static const Property tiling = {check_activity, false};
    static const Property splits = {check_splits, false};
    static const Property replay = {check_unchanged_replay, false};
    static const Property findings = {check_findings, false};
    static const Property contradictions = {check_all_but_replay, true};
    static const Property windows = {check_windows, false};
    g_test_init(&argc, &argv, NULL);
    g_test_add_data_func("/properties/busy-time-and-gaps-tile", &tiling, test_property);
    g_test_add_data_func("/properties/splits-add-up", &splits, test_property);
    g_test_add_data_func("/properties/unchanged-replay-is-the-run", &replay, test_property);
    g_test_add_data_func("/properties/findings-are-well-formed", &findings, test_property);
    g_test_add_data_func("/properties/contradictory-times", &contradictions, test_property);
    g_test_add_data_func("/properties/windows-add-up", &windows, test_property);
    g_test_add_func("/properties/empty-trace", test_empty);
    g_test_add_func("/properties/cancel", test_cancel);
    return g_test_run();
}
