/* Splits the time of the whole run, and of each process, into parts that add up. Each moment goes
 * to the first that applies of: kernels, transfers, compilation, start-up and teardown, latency,
 * host work. */
#include "libtrace/analysis/accounts/accounts.h"

/* The run or one process, accounted for up to `now`. */
typedef struct {
    ClgTime *part_ns;
    ClgTime now;
    ClgTime end_ns;
    ClgSpan working;
    ClgTime kernels_until;
    ClgTime waking_until;
    GArray *compilations; /* ClgSpan, by beginning */
    guint next_compilation;
} Ledger;

static void book(Ledger *ledger, ClgTime until, ClgPart part)
{
    until = MIN(until, ledger->end_ns);
    if (until > ledger->now) {
        ledger->part_ns[part] += until - ledger->now;
        ledger->now = until;
    }
}

/* Books time in which no command ran. */
static inline void book_idle(Ledger *ledger, ClgTime until, ClgPart part)
{
    if (until <= ledger->now)
        return;
    for (; ledger->next_compilation < ledger->compilations->len; ledger->next_compilation++) {
        ClgSpan span = g_array_index(ledger->compilations, ClgSpan, ledger->next_compilation);
        if (span.begin_ns >= until)
            break;
        book(ledger, span.begin_ns, part);
        book(ledger, MIN(span.end_ns, until), CLG_PART_COMPILATION);
        if (span.end_ns > until)
            break;
    }
    book(ledger, until, part);
}

static void book_command(Ledger *ledger, const ClgGraph *graph, ClgIndex index)
{
    const ClgModel *model = graph->model;
    const ClgCommand *command = &model->commands[index];
    if (command->start_ns > ledger->now) {
        ClgTime ready = MIN(clg_edge_time(model, graph->gates[index]), command->start_ns);
        book_idle(ledger, MIN(ledger->waking_until, ready), CLG_PART_LATENCY);
        book_idle(ledger, ready, CLG_PART_HOST_WORK);
        book_idle(ledger, command->start_ns, CLG_PART_LATENCY);
    }
    if (clg_is_kernel(model, index)) {
        /* A kernel takes precedence over a transfer that started earlier and runs beside it. */
        ClgTime taken =
            MIN(command->end_ns, ledger->now) - MAX(command->start_ns, ledger->kernels_until);
        taken = CLAMP(taken, 0, ledger->part_ns[CLG_PART_TRANSFERS]);
        ledger->part_ns[CLG_PART_TRANSFERS] -= taken;
        ledger->part_ns[CLG_PART_KERNELS] += taken;
        book(ledger, command->end_ns, CLG_PART_KERNELS);
        clg_time_raise(&ledger->kernels_until, command->end_ns);
    } else if (clg_is_marker(model, index)) {
        clg_time_raise(&ledger->waking_until, command->end_ns);
    } else {
        book(ledger, command->end_ns, CLG_PART_TRANSFERS);
    }
    if (graph->command_flags[index] & CLG_WOKE_HOST)
        clg_time_raise(&ledger->waking_until, clg_call_end(model, graph->covering[index]));
}

static void add_compilation(Ledger *ledgers, const ClgModel *model, ClgIndex call, ClgSpan span)
{
    g_array_append_val(ledgers[clg_process_of_call(model, call)].compilations, span);
    g_array_append_val(ledgers[model->n_processes].compilations, span);
}

static int compare_beginnings(const void *a, const void *b)
{
    return clg_time_compare(((const ClgSpan *)a)->begin_ns, ((const ClgSpan *)b)->begin_ns);
}

static void find_compilations(Ledger *ledgers, const ClgGraph *graph)
{
    const ClgModel *model = graph->model;
    for (ClgIndex call = 0; call < model->n_calls; call++) {
        if (clg_call_site(model, call)->kind == CLG_CALL_BUILD)
            add_compilation(ledgers, model, call,
                            (ClgSpan){model->calls[call].begin_ns, clg_call_end(model, call)});
    }
    for (ClgIndex i = 0; i < model->n_commands; i++) {
        if (graph->command_flags[i] & CLG_WAS_COMPILED)
            add_compilation(
                ledgers, model, model->commands[i].call,
                (ClgSpan){clg_edge_time(model, graph->gates[i]), model->commands[i].start_ns});
    }
    for (ClgIndex i = 0; i <= model->n_processes; i++)
        g_array_sort(ledgers[i].compilations, compare_beginnings);
}

ClgSpan clg_working_span_of_run(const ClgGraph *graph)
{
    ClgSpan run = {graph->model->end_ns, 0};
    for (ClgIndex i = 0; i < graph->model->n_processes; i++) {
        ClgSpan span = graph->working[i];
        if (span.end_ns > span.begin_ns)
            run = (ClgSpan){MIN(run.begin_ns, span.begin_ns), MAX(run.end_ns, span.end_ns)};
    }
    clg_time_raise(&run.end_ns, run.begin_ns);
    return run;
}

/* One for each process, then one for the run. */
static Ledger *open_ledgers(ClgAnalysis *analysis, const ClgGraph *graph)
{
    const ClgModel *model = graph->model;
    const ClgSpan *working = graph->working;
    Ledger *ledgers = g_new0(Ledger, model->n_processes + 1);
    Ledger *run = &ledgers[model->n_processes];
    *run = (Ledger){analysis->part_ns, .end_ns = analysis->wall_ns, clg_working_span_of_run(graph)};
    for (ClgIndex i = 0; i < model->n_processes; i++) {
        ledgers[i] = (Ledger){analysis->process_part_ns[i], model->processes[i].begin_ns,
                              model->processes[i].end_ns, .working = working[i]};
    }
    for (ClgIndex i = 0; i <= model->n_processes; i++)
        ledgers[i].compilations = g_array_new(FALSE, FALSE, sizeof(ClgSpan));
    find_compilations(ledgers, graph);
    for (ClgIndex i = 0; i <= model->n_processes; i++)
        book_idle(&ledgers[i], ledgers[i].working.begin_ns, CLG_PART_STARTUP);
    return ledgers;
}

static void finish_work(Ledger *ledger)
{
    book_idle(ledger, ledger->waking_until, CLG_PART_LATENCY);
    book_idle(ledger, ledger->working.end_ns, CLG_PART_HOST_WORK);
}

/* A process that died in a call never got to its teardown. */
static void book_stuck_call(Ledger *ledger, ClgSpan call, ClgPart part)
{
    finish_work(ledger);
    book_idle(ledger, call.begin_ns, CLG_PART_HOST_WORK);
    book_idle(ledger, call.end_ns, part);
}

/* Then the two ledgers come out the same. */
static bool spans_the_run(const ClgProcess *process, const Ledger *own, const Ledger *run)
{
    return process->begin_ns == 0 && own->end_ns == run->end_ns &&
           own->working.begin_ns == run->working.begin_ns &&
           own->working.end_ns == run->working.end_ns;
}

void clg_account_wall_time(ClgAnalysis *analysis, const ClgGraph *graph, bool device_hung)
{
    const ClgModel *model = graph->model;
    analysis->process_part_ns = g_malloc0_n(model->n_processes, sizeof analysis->part_ns);
    g_autofree Ledger *ledgers = open_ledgers(analysis, graph);
    Ledger *run = &ledgers[model->n_processes];
    bool is_one_process =
        model->n_processes == 1 && spans_the_run(&model->processes[0], ledgers, run);
    for (uint32_t i = 0; i < graph->n_timed; i++) {
        ClgIndex command = clg_graph_started(graph, i);
        if (!is_one_process)
            book_command(&ledgers[clg_queue_of_command(model, command)->process], graph, command);
        book_command(run, graph, command);
    }
    for (uint32_t i = 0; i < analysis->n_stuck_calls; i++) {
        ClgIndex call = analysis->stuck_calls[i].call;
        ClgSpan span = {model->calls[call].begin_ns, clg_call_end(model, call)};
        ClgPart part = clg_part_of_stuck_call(graph, call, device_hung);
        book_stuck_call(&ledgers[clg_process_of_call(model, call)], span, part);
        book_stuck_call(run, span, part);
    }
    for (ClgIndex i = 0; i <= model->n_processes; i++) {
        finish_work(&ledgers[i]);
        book_idle(&ledgers[i], ledgers[i].end_ns, CLG_PART_TEARDOWN);
        g_array_unref(ledgers[i].compilations);
    }
    if (is_one_process)
        memcpy(analysis->process_part_ns[0], analysis->part_ns, sizeof analysis->part_ns);
}
