/* A loop asks for an event's status without pause, and burns a core. */
#include "libtrace/analysis/findings/rule.h"
#include "libtrace/model/cpu-time.h"

/* Linux rounds a sleep up by 50 µs, so a loop whose queries follow faster than this does not
 * sleep. */
#define LONGEST_BUSY_INTERVAL (20 * CLG_MICROSECOND)

static bool is_busy_poll(const ClgModel *model, ClgIndex call)
{
    uint32_t n_polls = model->calls[call].object;
    return clg_call_site(model, call)->kind == CLG_CALL_POLL && n_polls != CLG_NONE &&
           n_polls >= CLG_SHORTEST_LOOP &&
           clg_length_of_call(model, call) / n_polls <= LONGEST_BUSY_INTERVAL;
}

/* Of a core; negative if the samples cannot tell. */
static double share_of_poll(const ClgModel *model, ClgIndex poll)
{
    ClgSpan span = {model->calls[poll].begin_ns, clg_call_end(model, poll)};
    ClgIndex thread = clg_thread_of_call(model, poll);
    uint32_t count = 0;
    const ClgCpuSample *samples = clg_cpu_samples_of(model, thread, &count);
    if (count == 0 || samples[count - 1].at_ns <= span.begin_ns)
        return -1;
    return clg_cpu_share(model, thread, span);
}

/* On a CPU device that is full, the core that polls is taken from the kernels, so they would be
 * shorter without it. */
static void shorten_kernels(const ClgScene *scene, ClgCollector *collector)
{
    const ClgModel *model = scene->model;
    for (ClgIndex index = 0; index < model->n_commands; index++) {
        const ClgCommand *command = &model->commands[index];
        ClgIndex poll = scene->graph->covering[index];
        if (poll == CLG_NONE || !is_busy_poll(model, poll) || !clg_has_times(model, index) ||
            !(scene->graph->command_flags[index] & CLG_WAS_CROWDED))
            continue;
        uint32_t cores = clg_capacity_engine(scene->graph->capacity, index)->host_cores;
        ClgTime beside = command->end_ns - MAX(command->start_ns, model->calls[poll].begin_ns);
        if (cores == 0 || beside <= 0)
            continue;
        double share = share_of_poll(model, poll);
        double own_share = share < 0 ? cores / (cores + 1.0) : share;
        clg_collector_expect(collector, poll, command->call, CLG_EXPECT_SHORTER,
                             clg_time_scale(beside, own_share / cores));
    }
}

static void collect(const ClgScene *scene, ClgCollector *collector)
{
    const ClgModel *model = scene->model;
    if (scene->places->n_calls_of_kind[CLG_CALL_POLL] == 0)
        return;
    uint32_t n_busy = 0;
    uint32_t n_unsampled = 0;
    for (ClgIndex call = 0; call < model->n_calls; call++) {
        if (!is_busy_poll(model, call))
            continue;
        ClgTime length = clg_length_of_call(model, call);
        double share = share_of_poll(model, call);
        n_busy++;
        n_unsampled += share < 0 && length > 0;
        clg_collector_add(collector, call, share < 0 ? length : clg_time_scale(length, share),
                          CLG_REMEDY_SLEEP_BETWEEN_POLLS);
    }
    shorten_kernels(scene, collector);
    clg_collector_miss(collector, n_unsampled, n_busy, "the trace has no CPU time", "polling loop");
}

static void widen(G_GNUC_UNUSED const ClgDraft *draft, ClgInterval *interval)
{
    clg_interval_widen_by(interval, CLG_DOUBT_OF_ESTIMATE, CLG_DOUBT_OF_ESTIMATE);
}

static void explain(ClgDraft *draft)
{
    const ClgFinding *finding = draft->finding;
    uint64_t n_polls = 0;
    for (uint32_t i = 0; i < finding->count; i++)
        n_polls += draft->scene->model->calls[finding->instances[i]].object;
    clg_draft_conclude(draft,
                       clg_say(draft, "The polling loop %s burns a core: %s of CPU time in %s.%s",
                               clg_say_where(draft), clg_say_duration(draft, draft->total.loss_ns),
                               clg_say_count(draft, n_polls, "status query", "status queries"),
                               finding->saving_ns > 0 ? " The kernels need that core."
                                                      : " It does not make this run longer."),
                       "Sleep between the queries. If the loop does nothing but wait, call "
                       "clWaitForEvents in its place, and check the result.");
    clg_draft_add_evidence(draft, "The saving counts only wall time, which polling costs where it "
                                  "takes a core from kernels on a CPU device.");
}

const ClgRule clg_rule_busy_polling = {
    .name = "busy-polling",
    .title = "Polling burns a core",
    .family = CLG_FAMILY_OTHER,
    .parts = CLG_PART_BIT(KERNELS),
    .join = CLG_JOIN_PROCESSES,
    .loss_shape = CLG_LOSS_IN_CALL,
    .measure = CLG_MEASURE_CPU_TIME,
    .collect = collect,
    .widen = widen,
    .explain = explain,
};
