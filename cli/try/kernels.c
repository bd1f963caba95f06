#include "cli/try/kernels.h"

#include "libtrace/analysis/findings/dominant.h"
#include "libtrace/kernel/capturing.h"
#include "libtrace/kernel/examine.h"
#include "libtrace/model/describe.h"

#include <math.h>

/* A kernel gets this long, and time for so many launches. Of a budget that the user gave, all
 * kernels together get this share of what is left. */
#define EXAMINATION_NS ((ClgTime)30000000000)
enum { EXAMINATION_LAUNCHES = 100 };
#define SHARE_OF_BUDGET 0.5

typedef struct {
    ClgIndex shape;
    ClgKernelTrial tried;
} Winner;

typedef struct {
    ClgTrySession *session;
    const char *kernel;
} Progress;

static bool show_stage(const char *stage, void *data)
{
    const Progress *progress = data;
    clg_session_announce(progress->session, clg_phrase("kernel %s: %s", progress->kernel, stage));
    return clg_session_keep_going(progress->session);
}

/* A lead is blamed on a frame, like any other. */
static void give_leads_stacks(ClgModel *model, uint32_t first)
{
    for (ClgIndex i = first; i < model->n_kernel_leads; i++) {
        const ClgKernelLine *line = &model->kernel_lines[model->kernel_leads[i].kernel_line];
        const ClgExamination *examination = &model->examinations[line->examination];
        g_autofree char *file = clg_describe_kernel_file(examination, line);
        ClgFrame frame = {examination->name, clg_model_intern(model, file), .line = line->line};
        ClgIndex index = CLG_MODEL_APPEND(model, frames, frame);
        model->kernel_leads[i].stack = CLG_MODEL_APPEND(model, stacks, (ClgStack){index, 1, index});
    }
}

static void note_obstacle(ClgModel *model, ClgIndex command, const char *obstacle)
{
    ClgIndex shape = model->commands[command].shape;
    CLG_MODEL_APPEND(model, examinations,
                     (ClgExamination){shape, model->shapes[shape].name, CLG_NO_TIME,
                                      .obstacle = clg_model_intern(model, obstacle)});
}

static void examine(ClgTrySession *session, const ClgCapturing *capturing, uint32_t index,
                    ClgModel *model, ClgIndex command, GArray *winners)
{
    const ClgCommand *launch = &model->commands[command];
    const char *name = model->shapes[launch->shape].name;
    ClgTime known_ns = clg_command_has_times(launch) ? launch->end_ns - launch->start_ns : 0;
    ClgExaminationRequest request = {.tolerance = -1,
                                     .known_ns = known_ns,
                                     .limit_ns = EXAMINATION_NS + EXAMINATION_LAUNCHES * known_ns,
                                     .goes_on = show_stage,
                                     .data = &(Progress){session, name}};
    if (session->has_budget)
        request.limit_ns = (ClgTime)(SHARE_OF_BUDGET * (double)clg_session_time_left(session)) /
                           (capturing->request->n_wanted - index);
    g_autoptr(GError) error = NULL;
    g_autoptr(ClgCapture) capture = clg_capturing_collect(capturing, index, &error);
    uint32_t n_leads = model->n_kernel_leads;
    ClgReplayReport report;
    if (capture == NULL || !clg_examine_kernel(capture, &request, model, &report, &error)) {
        note_obstacle(model, command, error->message);
        return;
    }
    model->examinations[model->n_examinations - 1].shape = launch->shape;
    give_leads_stacks(model, n_leads);
    for (guint i = 0; i < report.trials->len; i++) {
        Winner winner = {launch->shape, g_array_index(report.trials, ClgKernelTrial, i)};
        if (winner.tried.trial.outcome == CLG_TRIAL_FASTER)
            g_array_append_val(winners, winner);
    }
    g_array_unref(report.trials);
}

/* Returns how many. */
static uint32_t choose_launches(const ClgModel *model, ClgIndex commands[CLG_MOST_WANTED])
{
    g_autoptr(ClgSummary) summary = clg_summary_new(model, CLG_WHOLE_TRACE, NULL);
    g_autoptr(GArray) kernels = clg_list_dominant_kernels(summary->analysis);
    uint32_t count = MIN(kernels->len, CLG_MOST_WANTED);
    for (uint32_t i = 0; i < count; i++)
        commands[i] = clg_find_typical_launch(
            summary, &model->shapes[g_array_index(kernels, ClgDominantKernel, i).shape]);
    return count;
}

bool clg_examine_kernels(ClgTrySession *session, ClgModel *model, const char *only,
                         GArray **winners, GError **error)
{
    *winners = g_array_new(FALSE, FALSE, sizeof(Winner));
    ClgIndex commands[CLG_MOST_WANTED];
    uint32_t count =
        only == NULL || clg_rule_is_examined(only) ? choose_launches(model, commands) : 0;
    if (count == 0 || (session->has_budget && !clg_session_has_time_for(session, 1, 1))) {
        for (uint32_t i = 0; i < count; i++)
            note_obstacle(model, commands[i], "time ran out");
        return true;
    }
    g_auto(ClgCapturing) capturing = {0};
    if (!clg_capturing_begin(&capturing, error))
        return false;
    for (uint32_t i = 0; i < count; i++)
        clg_capturing_want_like(&capturing, model, commands[i]);
    ClgProgramRun run;
    clg_session_announce(session, "capturing its kernels");
    if (!clg_session_run_with(session, session->argv, (const char **)capturing.variables, &run,
                              error))
        return false;
    for (uint32_t i = 0; i < count && !session->is_interrupted; i++)
        examine(session, &capturing, i, model, commands[i], *winners);
    return true;
}

/* Chooses the launches of the kernel that the change fits, and lists their commands. */
static GArray *choose_commands(const ClgModel *model, const Winner *winner, uint8_t *choices)
{
    const ClgShape *examined = &model->shapes[winner->shape];
    GArray *commands = g_array_new(FALSE, FALSE, sizeof(ClgIndex));
    for (ClgIndex command = 0; command < model->n_commands; command++) {
        const ClgShape *shape = clg_command_shape(model, command);
        bool fits = clg_shapes_share_kernel(shape, examined);
        for (uint32_t i = 0; i < 3 && winner->tried.local[0] != 0; i++)
            fits &= shape->local[i] == examined->local[i] &&
                    shape->dimensions == examined->dimensions &&
                    shape->global[i] % MAX(1, winner->tried.local[i]) == 0;
        choices[model->commands[command].call] = fits;
        if (fits)
            g_array_append_val(commands, command);
    }
    return commands;
}

static ClgIndex find_first_site(const ClgModel *model, const uint8_t *choices)
{
    for (ClgIndex call = 0; call < model->n_calls; call++) {
        if (choices[call])
            return model->calls[call].site;
    }
    return CLG_NONE;
}

/* The last listing of devices before the kernel's first launch, or else the making of a context. */
static ClgIndex find_choice_of_device(const ClgModel *model, ClgIndex launch)
{
    ClgIndex site = model->calls[launch].site;
    for (ClgIndex call = launch; call-- > 0;) {
        const ClgSite *at = clg_call_site(model, call);
        if (strcmp(at->function, "clGetDeviceIDs") == 0)
            return model->calls[call].site;
        site = at->kind == CLG_CALL_CREATE_CONTEXT ? model->calls[call].site : site;
    }
    return site;
}

/* A program cannot be moved to another device from outside, so one launch stands for all. */
static ClgExperiment *extrapolate(const ClgSummary *summary, const Winner *winner,
                                  const GArray *commands)
{
    const ClgModel *model = summary->model;
    ClgTime total_ns = 0;
    for (ClgIndex i = 0; i < model->n_shapes; i++)
        total_ns += clg_shapes_share_kernel(&model->shapes[i], &model->shapes[winner->shape])
                        ? summary->analysis->shape_ns[i]
                        : 0;
    total_ns = MIN(total_ns, summary->analysis->part_ns[CLG_PART_KERNELS]);
    ClgExperiment *experiment = clg_experiment_new(NULL, CLG_NONE);
    ClgTrial *trial = &experiment->trial;
    *trial = winner->tried.trial;
    trial->site =
        find_choice_of_device(model, model->commands[g_array_index(commands, ClgIndex, 0)].call);
    ClgMeasurement one = trial->stretch;
    double factor = (double)total_ns / (double)one.baseline_ns;
    trial->run = trial->stretch = (ClgMeasurement){
        total_ns, (ClgTime)ceil((double)one.saving_ns * factor),
        (ClgTime)ceil((double)one.low_ns * factor), (ClgTime)ceil((double)one.high_ns * factor)};
    trial->run.baseline_ns = summary->analysis->wall_ns;
    trial->remark = clg_phrase(
        "One launch of %s takes %s there, and %s here. The saving is that for all "
        "its launches, without transfers and other kernels.%s%s",
        model->shapes[winner->shape].name, clg_phrase_time(one.baseline_ns - one.saving_ns),
        clg_phrase_time(one.baseline_ns), trial->remark != NULL ? " " : "",
        trial->remark != NULL ? trial->remark : "");
    return experiment;
}

/* NULL if the trace lacks the calls to change. */
static ClgExperiment *make_experiment(const ClgSummary *summary, const Winner *winner)
{
    const ClgModel *model = summary->model;
    const ClgKernelTrial *tried = &winner->tried;
    const ClgShape *shape = &model->shapes[winner->shape];
    g_autofree uint8_t *choices = g_new0(uint8_t, model->n_calls);
    g_autoptr(GArray) commands = choose_commands(model, winner, choices);
    if (tried->option == NULL && tried->local[0] == 0)
        return extrapolate(summary, winner, commands);
    ClgPatch patch = {.kind =
                          tried->option != NULL ? CLG_PATCH_BUILD_OPTIONS : CLG_PATCH_LOCAL_SIZE};
    memcpy(patch.values, tried->local, sizeof patch.values);
    if (tried->option != NULL) {
        g_strlcpy(patch.text, tried->option, sizeof patch.text);
        memset(choices, 0, model->n_calls);
        clg_choose_build(model, shape->build, choices);
    }
    ClgIndex site = find_first_site(model, choices);
    if (site == CLG_NONE)
        return NULL;
    ClgExperiment *experiment = clg_experiment_new(tried->trial.rule, site);
    experiment->rounding_error = tried->error;
    clg_experiment_patch(experiment, model, patch, choices, tried->option != NULL);
    const char *change = tried->trial.change;
    clg_experiment_describe(
        experiment, model,
        clg_phrase("%.*s%s at %%s.", (int)strlen(change) - 1, change,
                   tried->option != NULL ? "" : clg_phrase(" for %s", shape->name)),
        choices);
    clg_experiment_find_stretch(experiment, summary, (ClgIndex *)(void *)commands->data,
                                commands->len);
    return experiment;
}

/* Kernels of one program may each have won with the same option, and the trace's own rule has its
 * experiment already. That one then only learns how the results may round. */
static bool is_known(const GPtrArray *experiments, const ClgKernelTrial *tried, const char *change)
{
    for (guint i = 0; i < experiments->len; i++) {
        ClgExperiment *other = experiments->pdata[i];
        if (strcmp(other->trial.rule, tried->trial.rule) == 0 &&
            (change == NULL || strcmp(other->trial.change, change) == 0)) {
            other->rounding_error = MAX(other->rounding_error, tried->error);
            return true;
        }
    }
    return false;
}

void clg_add_kernel_experiments(GPtrArray *experiments, const ClgSummary *summary,
                                const GArray *winners, const char *only)
{
    for (guint i = 0; i < winners->len; i++) {
        const Winner *winner = &g_array_index(winners, Winner, i);
        const char *rule = winner->tried.trial.rule;
        if (strcmp(rule, "unoptimized-build") == 0) {
            is_known(experiments, &winner->tried, NULL);
            continue;
        }
        ClgExperiment *experiment =
            only == NULL || strcmp(rule, only) == 0 ? make_experiment(summary, winner) : NULL;
        if (experiment != NULL && experiment->patches->len > 0 &&
            is_known(experiments, &winner->tried, experiment->trial.change))
            clg_experiment_free(experiment);
        else if (experiment != NULL)
            g_ptr_array_add(experiments, experiment);
    }
}
