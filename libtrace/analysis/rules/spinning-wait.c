/* The driver keeps a core busy while the program waits for a device. */
#include "libtrace/analysis/findings/rule.h"
#include "libtrace/model/cpu-time.h"

/* A sleep overshoots by about 0.1 ms, so a wait that is shorter than this is right to spin. */
#define SHORTEST_NAP CLG_MILLISECOND

/* Less CPU time than this is not worth a sleep that must guess the kernel's length. */
#define LEAST_SPINNING (250 * CLG_MILLISECOND)

enum { MOST_HELPERS = 8 };

typedef struct {
    bool uses_cores; /* for a device, so that its driver's threads do real work */
    uint32_t n_helpers;
    ClgIndex helpers[MOST_HELPERS]; /* its driver's busiest threads */
} Process;

static Process *describe_processes(const ClgScene *scene)
{
    const ClgModel *model = scene->model;
    Process *processes = g_new0(Process, model->n_processes + 1);
    for (ClgIndex i = 0; i < model->n_queues; i++)
        processes[model->queues[i].process].uses_cores |=
            scene->graph->capacity->traits[model->queues[i].device]->runs_on_host;
    for (ClgIndex i = 0; i < model->n_threads; i++) {
        Process *process = &processes[model->threads[i].process];
        if (model->threads[i].of_runtime && !process->uses_cores &&
            process->n_helpers < MOST_HELPERS &&
            scene->accounts->threads[i].cpu_ns >= LEAST_SPINNING / 2)
            process->helpers[process->n_helpers++] = i;
    }
    return processes;
}

/* The part of a wait in which it has nothing to do; during a transfer it may be copying. */
static ClgSpan find_idle_part(const ClgScene *scene, ClgIndex wait)
{
    const ClgModel *model = scene->model;
    ClgIndex blocker = clg_graph_blocker(scene->graph, wait);
    if (blocker == CLG_NONE || clg_graph_traits(scene->graph, blocker)->runs_on_host)
        return (ClgSpan){0, 0};
    const ClgCommand *command = &model->commands[blocker];
    return (ClgSpan){model->calls[wait].begin_ns,
                     clg_is_kernel(model, blocker) ? command->end_ns : command->start_ns};
}

static void collect(const ClgScene *scene, ClgCollector *collector)
{
    const ClgModel *model = scene->model;
    clg_collector_require_times(collector);
    g_autofree Process *processes = describe_processes(scene);
    uint32_t n_long = 0;
    uint32_t n_unsampled = 0;
    for (ClgIndex call = 0; call < model->n_calls; call++) {
        if (!(scene->graph->call_flags[call] & CLG_IS_WAIT) ||

            clg_call_site(model, call)->kind == CLG_CALL_POLL)
            continue;
        ClgSpan idle = find_idle_part(scene, call);
        if (idle.end_ns - idle.begin_ns < SHORTEST_NAP)
            continue;
        const Process *process = &processes[clg_process_of_call(model, call)];
        ClgTime used = clg_cpu_time(model, clg_thread_of_call(model, call), idle);
        n_long++;
        n_unsampled += used < 0;
        used = MAX(0, used);
        for (uint32_t i = 0; i < process->n_helpers; i++)
            clg_time_add(&used, MAX(0, clg_cpu_time(model, process->helpers[i], idle)));
        if (used >= clg_time_scale(clg_span_length(idle), 1 - CLG_ASLEEP_SHARE))
            clg_collector_add(collector, call, used, CLG_REMEDY_SLEEP_BEFORE_WAIT);
    }
    clg_collector_miss(collector, n_unsampled, n_long, "the trace has no CPU time", "long wait");
}

static bool admits(const ClgScene *scene, const ClgTally *tally)
{
    return tally->loss_ns / clg_place_of(scene->places, tally->example)->n_processes >=
           LEAST_SPINNING;
}

static void explain(ClgDraft *draft)
{
    clg_draft_conclude(
        draft,
        clg_say(draft,
                "The driver burns a core while %s waits %s, %s. It does not make this run "
                "longer.",
                clg_draft_function(draft), clg_say_where(draft),
                clg_say_times(draft, draft->total.count)),
        "If the core or its power matters: call clFlush, sleep for most of the time that the work "
        "takes, and wait then.");
    clg_draft_add_evidence(
        draft, "Sleeping until a callback is less safe. It needs a flush first, and some drivers "
               "call back only inside an OpenCL call, or never for a failed command.");
}

const ClgRule clg_rule_spinning_wait = {
    .name = "spinning-wait",
    .title = "A wait burns a core",
    .family = CLG_FAMILY_OTHER,
    .is_lead = true,
    .measure = CLG_MEASURE_CPU_TIME,
    .join = CLG_JOIN_PROCESSES,
    .loss_shape = CLG_LOSS_IN_CALL,
    .instance_noun = "wait",
    .collect = collect,
    .admits = admits,
    .explain = explain,
};
