/* Devices share out the same kernel unevenly, so that one works on while the others idle. */
#include "libtrace/analysis/findings/rule.h"

/* Work is uneven if a device works for less than this share of the busiest one's time. */
#define UNEVEN_SHARE 0.65

/* A worker is a device. In a process with only one device, it is a queue. */
typedef struct {
    ClgTime busy_ns;
    ClgSpan span; /* from its first enqueue to its last kernel's end */
    uint32_t n_launches;
    ClgIndex longest; /* kernel */
    ClgIndex process;
} Worker;

/* The workers of a process that run the same kernel at the same time as its busiest. */
typedef struct {
    ClgIndex device; /* the last seen to run a kernel, plus one */
    bool has_several;
    const Worker *busiest;
    const Worker *idlest;
    ClgTime busy_ns;
    uint32_t n_workers;
} Team;

typedef struct {
    Worker *workers; /* the devices, then the queues */
    Team *teams;
} Survey;

static void clear_survey(Survey *survey)
{
    g_free(survey->workers);
    g_free(survey->teams);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Survey, clear_survey)

static Worker *worker_of(const ClgModel *model, const Survey *survey, ClgIndex command)
{
    ClgIndex index = clg_command_shape(model, command)->queue;
    const ClgQueue *queue = &model->queues[index];
    return &survey->workers[survey->teams[queue->process].has_several ? queue->device
                                                                      : model->n_devices + index];
}

static bool is_counted(const ClgModel *model, ClgIndex command)
{
    return clg_is_kernel(model, command) && clg_has_times(model, command);
}

static void add_launch(const ClgModel *model, Worker *worker, ClgIndex command)
{
    const ClgCommand *launch = &model->commands[command];
    if (worker->n_launches++ == 0)
        *worker = (Worker){0,
                           {model->calls[launch->call].begin_ns, 0},
                           1,
                           command,
                           clg_queue_of_command(model, command)->process};
    clg_time_add(&worker->busy_ns, clg_length_of_command(model, command));
    clg_time_raise(&worker->span.end_ns, launch->end_ns);
    if (clg_length_of_command(model, command) > clg_length_of_command(model, worker->longest))
        worker->longest = command;
}

/* Queues of one device share work only in step with each other, and if it has room for both. */
static bool works_with(const ClgScene *scene, const Team *team, const Worker *worker)
{
    const ClgModel *model = scene->model;
    const Worker *busiest = team->busiest;
    if (worker->span.begin_ns >= busiest->span.end_ns ||
        busiest->span.begin_ns >= worker->span.end_ns ||
        g_strcmp0(clg_command_shape(model, worker->longest)->name,
                  clg_command_shape(model, busiest->longest)->name) != 0)
        return false;
    return team->has_several || worker == busiest ||
           (worker->n_launches == busiest->n_launches && worker->n_launches >= CLG_SHORTEST_LOOP &&
            clg_capacity_engine(scene->graph->capacity, worker->longest)->saw_overlap &&
            clg_capacity_fits_both(scene->graph->capacity, worker->longest, busiest->longest));
}

static Survey survey_workers(const ClgScene *scene)
{
    const ClgModel *model = scene->model;
    uint32_t n_workers = model->n_devices + model->n_queues;
    Survey survey = {g_new0(Worker, n_workers), g_new0(Team, model->n_processes)};
    for (ClgIndex i = 0; i < model->n_shapes; i++) {
        const ClgQueue *queue = &model->queues[model->shapes[i].queue];
        Team *team = &survey.teams[queue->process];
        if (model->shapes[i].kind != CLG_COMMAND_KERNEL)
            continue;
        team->has_several |= team->device != 0 && team->device != queue->device + 1;
        team->device = queue->device + 1;
    }
    for (ClgIndex command = 0; command < model->n_commands; command++) {
        if (is_counted(model, command))
            add_launch(model, worker_of(model, &survey, command), command);
    }
    for (const Worker *worker = survey.workers; worker < survey.workers + n_workers; worker++) {
        Team *team = &survey.teams[worker->process];
        if (worker->n_launches > 0 &&
            (team->busiest == NULL || worker->busy_ns > team->busiest->busy_ns))
            team->busiest = team->idlest = worker;
    }
    for (const Worker *worker = survey.workers; worker < survey.workers + n_workers; worker++) {
        Team *team = &survey.teams[worker->process];
        if (worker->n_launches == 0 || !works_with(scene, team, worker))
            continue;
        team->n_workers++;
        clg_time_add(&team->busy_ns, worker->busy_ns);
        if (worker->busy_ns < team->idlest->busy_ns)
            team->idlest = worker;
    }
    return survey;
}

/* Each kernel of a worker with more than its share is shortened to that. */
static void collect(const ClgScene *scene, ClgCollector *collector)
{
    const ClgModel *model = scene->model;
    clg_collector_require_times(collector);
    if (model->n_queues < 2)
        return;
    g_auto(Survey) survey = survey_workers(scene);
    for (ClgIndex command = 0; command < model->n_commands; command++) {
        if (!is_counted(model, command))
            continue;
        const Worker *worker = worker_of(model, &survey, command);
        const Team *team = &survey.teams[worker->process];
        if (team->n_workers < 2 || worker->busy_ns <= team->busy_ns / team->n_workers ||
            team->idlest->busy_ns > clg_time_scale(team->busiest->busy_ns, UNEVEN_SHARE) ||
            !works_with(scene, team, worker))
            continue;
        double excess = 1 - (double)team->busy_ns / team->n_workers / (double)worker->busy_ns;
        ClgIndex call = model->commands[command].call;
        ClgTime loss = clg_time_scale(clg_length_of_command(model, command), excess);
        clg_collector_add(collector, call, loss, CLG_REMEDY_REBALANCE);
        clg_collector_expect(collector, call, call, CLG_EXPECT_SHORTER, loss);
    }
}

static const char *say_worker(ClgDraft *draft, const Team *team, const Worker *worker)
{
    const ClgShape *shape = clg_command_shape(draft->scene->model, worker->longest);
    if (!team->has_several)
        return clg_say(draft, "queue %u", shape->queue + 1);
    return clg_say(draft, "device %u (%s)", draft->scene->model->queues[shape->queue].device + 1,
                   clg_say_device(draft, worker->longest));
}

static void explain(ClgDraft *draft)
{
    g_auto(Survey) survey = survey_workers(draft->scene);
    const Team *team =
        &survey.teams[clg_process_of_call(draft->scene->model, draft->total.example)];
    g_assert(team->busiest != NULL);
    const char *noun = team->has_several ? "devices" : "queues";
    clg_draft_conclude(
        draft,
        clg_say(
            draft, "%u %s share the work of %s unevenly: %s runs kernels for %s, and %s for %s.",
            team->n_workers, noun, clg_say_command(draft, team->busiest->longest),
            say_worker(draft, team, team->busiest), clg_say_duration(draft, team->busiest->busy_ns),
            say_worker(draft, team, team->idlest), clg_say_duration(draft, team->idlest->busy_ns)),
        clg_say(draft,
                "Split the work by the measured speed of the %s, or cut it into more pieces "
                "and give the next to whichever is free.",
                noun));
    clg_draft_add_evidence(
        draft,
        "The cost is the time beyond an even share. A slower device can take over less than that.");
}

const ClgRule clg_rule_uneven_devices = {
    .name = "uneven-devices",
    .title = "Devices share work unevenly",
    .family = CLG_FAMILY_OTHER,
    .is_lead = true,
    .parts = CLG_PART_BIT(KERNELS),
    .join = CLG_JOIN_PROCESSES,
    .loss_shape = CLG_LOSS_IN_COMMAND,
    .collect = collect,
    .explain = explain,
};
