/* Each round of a loop needs what the host has just read, so the device must wait for the host. */
#include "libtrace/analysis/base/sample.h"
#include "libtrace/analysis/findings/rule.h"

/* A thread's step: from the wait that brought the data to the start of its next kernel. */
typedef struct {
    ClgIndex wait;
    ClgIndex kernel;        /* its last */
    ClgTime idle_before_ns; /* between the kernels of the round */
    uint32_t n_reads;       /* since that kernel */
    uint32_t n_needless;    /* those of them that an earlier fix removes */
} Step;

/* What a call in the step takes that is not the step's: set-up, and what other rules have claimed.
 */
static ClgTime time_of_others(const ClgScene *scene, ClgIndex call, ClgTime since_ns)
{
    const ClgModel *model = scene->model;
    ClgIndex command = clg_call_command(model, call);
    if (clg_scene_is_removed(scene, call) ||
        (command == CLG_NONE && !(scene->graph->call_flags[call] & CLG_IS_WAIT)))
        return MAX(0, clg_call_end(model, call) - MAX(model->calls[call].begin_ns, since_ns));
    ClgTime length = command != CLG_NONE && clg_has_times(model, command)
                         ? clg_length_of_command(model, command)
                         : 0;
    return length - clg_changes_trim(&scene->fixed, call, length);
}

/* The step costs the time in which no kernel runs. And what the host spends blocked on the kernels,
 * it could spend enqueuing the next, if that is what keeps the device waiting in the rest of the
 * round. */
static ClgTime find_loss(const ClgScene *scene, Step step, ClgIndex next)
{
    const ClgModel *model = scene->model;
    ClgTime ended = model->commands[step.kernel].end_ns;
    ClgTime idle = model->commands[next].start_ns - ended;
    if (scene->graph->command_flags[next] & CLG_WAS_COMPILED)
        idle -= model->commands[next].start_ns - clg_edge_time(model, scene->graph->gates[next]);
    for (ClgIndex call = scene->graph->previous[model->commands[next].call];
         call != CLG_NONE && call > model->commands[step.kernel].call;
         call = scene->graph->previous[call])
        idle -= time_of_others(scene, call, ended);
    ClgTime blocked = MAX(0, ended - model->calls[step.wait].begin_ns);
    return MAX(0, idle) + MIN(blocked, step.idle_before_ns);
}

typedef struct {
    ClgIndex wait;
    ClgTime ns;
} Loss;

/* A step far longer than the usual one lies between two runs of the loop. */
static void add_losses(const ClgScene *scene, ClgCollector *collector, const GArray *losses)
{
    g_autoptr(GPtrArray) samples = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_set_size(samples, (gint)scene->places->n_places);
    for (guint i = 0; i < losses->len; i++) {
        Loss loss = g_array_index(losses, Loss, i);
        void **sample = &samples->pdata[clg_place_index(scene->places, loss.wait)];
        *sample = *sample != NULL ? *sample : g_new0(ClgSample, 1);
        clg_sample_add(*sample, loss.ns);
    }
    g_autofree ClgTime *most = g_new0(ClgTime, samples->len);
    for (guint i = 0; i < samples->len; i++)
        most[i] = samples->pdata[i] != NULL
                      ? CLG_MOST_ROUND_TRIPS * clg_sample_median(samples->pdata[i], 0)
                      : 0;
    for (guint i = 0; i < losses->len; i++) {
        Loss loss = g_array_index(losses, Loss, i);
        clg_collector_add(collector, loss.wait,
                          MIN(loss.ns, most[clg_place_index(scene->places, loss.wait)]), false);
    }
}

static void count_read(const ClgScene *scene, Step *step, ClgIndex command)
{
    if (command == CLG_NONE)
        return;
    ClgCommandKind kind = clg_command_shape(scene->model, command)->kind;
    if (kind == CLG_COMMAND_READ || kind == CLG_COMMAND_MAP) {
        step->n_reads++;
        step->n_needless += clg_scene_is_removed(scene, scene->model->commands[command].call);
    }
}

static void collect(const ClgScene *scene, ClgCollector *collector)
{
    const ClgModel *model = scene->model;
    if (scene->feedback == NULL)
        return;
    g_autoptr(GArray) losses = g_array_new(FALSE, FALSE, sizeof(Loss));
    g_autofree Step *steps = g_new(Step, model->n_threads);
    for (ClgIndex i = 0; i < model->n_threads; i++)
        steps[i] = (Step){.wait = CLG_NONE, .kernel = CLG_NONE};
    for (ClgIndex call = 0; call < model->n_calls; call++) {
        Step *step = &steps[clg_thread_of_call(model, call)];
        ClgIndex command = clg_call_command(model, call);
        count_read(scene, step, command);
        if (scene->feedback[call] > CLG_FEEDBACK_BESIDE && step->wait == CLG_NONE &&
            !clg_scene_is_removed(scene, call) &&
            (step->n_reads == 0 || step->n_needless < step->n_reads))
            step->wait = call;
        if (command == CLG_NONE || !clg_is_kernel(model, command) || !clg_has_times(model, command))
            continue;
        ClgTime idle = 0;
        if (step->kernel != CLG_NONE && step->wait != CLG_NONE)
            g_array_append_val(losses, ((Loss){step->wait, find_loss(scene, *step, command)}));
        else if (step->kernel != CLG_NONE)
            idle = step->idle_before_ns +
                   MAX(0, model->commands[command].start_ns - model->commands[step->kernel].end_ns);
        *step = (Step){.wait = CLG_NONE, .kernel = command, .idle_before_ns = idle};
    }
    add_losses(scene, collector, losses);
}

static void explain(ClgDraft *draft)
{
    static const char *const signs[CLG_N_FEEDBACKS] = {
        [CLG_FEEDBACK_ARGUMENTS] = "a kernel's arguments change after each read",
        [CLG_FEEDBACK_SIZE] = "a kernel's size changes after each read",
        [CLG_FEEDBACK_DATA] = "new data goes to the device after each read",
        [CLG_FEEDBACK_FLAG] = "the loop ends when the value changes",
    };
    ClgFeedback sign = draft->scene->feedback[draft->total.example];
    clg_draft_conclude(
        draft,
        clg_say(draft,
                "The host waits for data %s %s, and the next round seems to need it: %s. That "
                "holds the device up for about %s each time.",
                clg_say_where(draft), clg_say_times(draft, draft->total.count), signs[sign],
                clg_say_mean_loss(draft)),
        sign == CLG_FEEDBACK_FLAG
            ? "Test less often: run several rounds between reads, if a round too many does no harm."
            : "Move the host's step into a kernel, so that the values stay on the device; the next "
              "kernel can take them from a buffer. Test for the end only every few rounds.");
    clg_draft_add_evidence(draft, "The wait has to stay as long as the host makes that step.");
}

const ClgRule clg_rule_feedback_loop = {
    .name = "feedback-loop",
    .family = CLG_FAMILY_WAITING,
    .is_lead = true,
    .replaces_findings = true,
    .measure = CLG_MEASURE_LOSS,
    .parts = CLG_PART_BIT(LATENCY) | CLG_PART_BIT(HOST_WORK) | CLG_PART_BIT(TRANSFERS),
    .join = CLG_JOIN_LOOPS,
    .loss_shape = CLG_LOSS_AFTER_CALL,
    .collect = collect,
    .explain = explain,
};
