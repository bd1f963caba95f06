/* In each round of a loop the host waits for data before it launches the next kernel. Whether that
 * kernel needs the data cannot be seen in the trace, so that is the lead's condition. */
#include "libtrace/analysis/findings/rule.h"

/* What a thread does between two of its kernels. */
typedef struct {
    ClgIndex kernel;      /* the first of the two */
    ClgIndex wait;        /* the first that brought data, or CLG_NONE */
    ClgIndex read;        /* the largest, or CLG_NONE */
    ClgIndex read_before; /* that of the last step that had one, or CLG_NONE */
    bool writes_back;     /* a few values, or the host memory of that read */
    bool uploads_input;   /* any other write */
    uint32_t n_kernels;   /* of the round, up to this step */
} Step;

static int64_t bytes_of(const ClgModel *model, ClgIndex command)
{
    return clg_command_shape(model, command)->bytes;
}

static void note_transfer(const ClgModel *model, Step *step, ClgIndex command)
{
    ClgCommandKind kind = clg_command_shape(model, command)->kind;
    if (kind == CLG_COMMAND_READ || kind == CLG_COMMAND_MAP) {
        if (step->read == CLG_NONE || bytes_of(model, command) > bytes_of(model, step->read))
            step->read = command;
    } else if (kind == CLG_COMMAND_WRITE) {
        bool has_read = step->read != CLG_NONE;
        if (bytes_of(model, command) <= CLG_LARGEST_SCALARS ||
            (has_read && clg_host_ranges_conflict(model, step->read, command)))
            step->writes_back |= has_read;
        else
            step->uploads_input = true;
    }
}

static bool extends_array(const ClgModel *model, const Step *step)
{
    if (step->read_before == CLG_NONE)
        return false;
    const ClgTransfer *before = clg_command_transfer(model, step->read_before);
    const ClgTransfer *read = clg_command_transfer(model, step->read);
    return before != NULL && read != NULL &&
           read->host_address == before->host_address + before->host_bytes;
}

/* A step that only fetches a large result or the next element of an array, or that uploads other
 * data, moves the pieces of a stream. The rules about transfers and waits speak for that. */
static bool passes_through_host(const ClgModel *model, const Step *step)
{
    return step->kernel != CLG_NONE && step->wait != CLG_NONE && step->read != CLG_NONE &&
           !step->uploads_input &&
           (step->writes_back ||
            (bytes_of(model, step->read) <= CLG_LARGEST_SCALARS && !extends_array(model, step)));
}

/* With the step on the device, its reads and writes are not made and nothing waits. */
static void add_step(const ClgScene *scene, ClgCollector *collector, const Step *step,
                     ClgIndex next)
{
    const ClgModel *model = scene->model;
    const ClgCommand *before = &model->commands[step->kernel];
    ClgTime turnaround =
        MAX(0, model->calls[model->commands[next].call].begin_ns - clg_call_end(model, step->wait));
    ClgTime latency =
        CLG_MOST_ROUND_TRIPS * clg_latency_round_trip(clg_graph_latency(scene->graph, next));
    ClgTime idle = model->commands[next].start_ns - before->end_ns;
    clg_collector_add(collector, step->wait, CLAMP(idle, 0, turnaround + latency),
                      CLG_REMEDY_STEP_ON_DEVICE);
    for (ClgIndex call = scene->graph->previous[model->commands[next].call]; call != before->call;
         call = scene->graph->previous[call]) {
        ClgIndex command = clg_call_command(model, call);
        ClgCommandKind kind =
            command != CLG_NONE ? clg_command_shape(model, command)->kind : CLG_COMMAND_OTHER;
        if (call != step->wait && (kind == CLG_COMMAND_READ || kind == CLG_COMMAND_WRITE ||
                                   (scene->graph->call_flags[call] & CLG_IS_WAIT)))
            clg_collector_change(collector, step->wait, call, CLG_REMEDY_STEP_ON_DEVICE);
    }
}

static void collect(const ClgScene *scene, ClgCollector *collector)
{
    static const Step no_step = {
        .kernel = CLG_NONE, .wait = CLG_NONE, .read = CLG_NONE, .read_before = CLG_NONE};
    const ClgModel *model = scene->model;
    bool has_loop = false;
    for (ClgIndex i = 0; i < scene->places->n_places; i++)
        has_loop |= scene->places->places[i].n_bringing_data >= CLG_SHORTEST_LOOP;
    if (!has_loop)
        return;
    g_autofree Step *steps = g_new(Step, model->n_threads);
    for (ClgIndex i = 0; i < model->n_threads; i++)
        steps[i] = no_step;
    for (ClgIndex call = 0; call < model->n_calls; call++) {
        Step *step = &steps[clg_thread_of_call(model, call)];
        ClgIndex command = clg_call_command(model, call);
        if (clg_scene_is_removed(scene, call))
            continue;
        if ((scene->graph->call_flags[call] & CLG_BRINGS_DATA) && step->wait == CLG_NONE)
            step->wait = call;
        if (command == CLG_NONE)
            continue;
        note_transfer(model, step, command);
        if (!clg_is_kernel(model, command) || !clg_has_times(model, command))
            continue;
        if (passes_through_host(model, step) && step->n_kernels <= CLG_LARGEST_BATCH)
            add_step(scene, collector, step, command);
        uint32_t n_kernels = step->wait == CLG_NONE ? step->n_kernels + 1 : 1;
        *step = (Step){command, .wait = CLG_NONE, .read = CLG_NONE,
                       .read_before = step->read != CLG_NONE ? step->read : step->read_before,
                       .n_kernels = n_kernels};
    }
}

/* Of a loop's rounds, the last has no next kernel. */
static bool admits(const ClgScene *scene, const ClgTally *tally)
{
    return tally->count / (CLG_SHORTEST_LOOP - 1) >=
           clg_place_of(scene->places, tally->example)->n_processes;
}

static void explain(ClgDraft *draft)
{
    clg_draft_require(draft, CLG_CONDITION_HOST_MEMORY, "the next round needs that data");
    clg_draft_conclude(
        draft,
        clg_say(draft, "The host waits for data %s %s before it launches the next kernel.",
                clg_say_where(draft), clg_say_times(draft, draft->total.count)),
        "Move the host's step into a kernel, so that the values stay on the device; the next "
        "kernel can take them from a buffer. Test for the end only every few rounds, if a round "
        "too many does no harm.");
}

const ClgRule clg_rule_feedback_loop = {
    .name = "feedback-loop",
    .title = "Waiting for data in each round",
    .family = CLG_FAMILY_WAITING,
    .is_lead = true,
    .is_alternative = true,
    .second_title = "The same wait, if its data is needed",
    .parts = CLG_PART_BIT(LATENCY) | CLG_PART_BIT(HOST_WORK) | CLG_PART_BIT(TRANSFERS),
    .join = CLG_JOIN_LOOPS,
    .loss_shape = CLG_LOSS_AFTER_CALL,
    .instance_noun = "wait",
    .collect = collect,
    .admits = admits,
    .explain = explain,
};
