/* Compiling kernels is a large share of the run. */
#include "libtrace/analysis/findings/rule.h"

/* Compilation is slow if it takes this many times as long as a build from the driver's cache. */
#define SLOW_BUILD_IN_CACHED 5

/* From this many times on, a trial is worth its runs. */
#define TRIED_BUILD_IN_CACHED 2

enum { MOST_NAMED_BUILDS = 4, MOST_NAMED_KERNELS = 3 };

typedef struct {
    ClgTime removed_ns; /* by earlier findings */
    ClgTime least_ns;   /* that its driver takes even with its cache */
    ClgIndex last_build;
    bool is_slow;
} Process;

static ClgTime time_compiling_at_launch(const ClgScene *scene, ClgIndex command)
{
    const ClgCommand *launch = &scene->model->commands[command];
    if (!(scene->graph->command_flags[command] & CLG_WAS_COMPILED) ||
        clg_changes_start_promptly(&scene->fixed, launch->call))
        return 0;
    return launch->start_ns - clg_edge_time(scene->model, scene->graph->gates[command]);
}

static Process *judge_processes(const ClgScene *scene)
{
    const ClgModel *model = scene->model;
    Process *processes = g_new0(Process, model->n_processes + 1);
    for (ClgIndex i = 0; i < model->n_devices; i++)
        clg_time_raise(&processes[model->devices[i].process].least_ns,
                       scene->graph->capacity->traits[i]->cached_build_ns);
    for (ClgIndex call = 0; scene->fixed.any != 0 && call < model->n_calls; call++) {
        if (clg_call_site(model, call)->kind == CLG_CALL_BUILD && clg_scene_is_removed(scene, call))
            clg_time_add(&processes[clg_process_of_call(model, call)].removed_ns,
                         clg_length_of_call(model, call));
    }
    int factor = scene->accounts->is_eager ? TRIED_BUILD_IN_CACHED : SLOW_BUILD_IN_CACHED;
    for (ClgIndex i = 0; i < model->n_processes; i++) {
        ClgTime compiling =
            scene->accounts->process_part_ns[i][CLG_PART_COMPILATION] - processes[i].removed_ns;
        processes[i].last_build = CLG_NONE;
        processes[i].is_slow =
            processes[i].least_ns > 0 && compiling >= factor * processes[i].least_ns;
    }
    return processes;
}

/* What a driver compiles at a launch counts for the build that came last. */
static void collect(const ClgScene *scene, ClgCollector *collector)
{
    const ClgModel *model = scene->model;
    g_autofree Process *processes = judge_processes(scene);
    bool any = false;
    for (ClgIndex i = 0; i < model->n_processes; i++)
        any |= processes[i].is_slow;
    for (ClgIndex call = 0; any && call < model->n_calls; call++) {
        Process *process = &processes[clg_process_of_call(model, call)];
        const ClgSite *site = clg_call_site(model, call);
        ClgIndex command = clg_call_command(model, call);
        if (process->is_slow && site->kind == CLG_CALL_BUILD && site->result == 0 &&
            !clg_scene_is_removed(scene, call)) {
            process->last_build = call;
            clg_collector_add(collector, call, clg_length_of_call(model, call),
                              CLG_REMEDY_KEEP_BINARY);
        } else if (process->last_build != CLG_NONE && command != CLG_NONE &&
                   time_compiling_at_launch(scene, command) > 0) {
            clg_collector_add_loss(collector, process->last_build,
                                   time_compiling_at_launch(scene, command));
            clg_collector_expect(collector, process->last_build, call, CLG_EXPECT_PROMPT_START, 0);
        }
    }
}

static const char *say_program(ClgDraft *draft, ClgIndex build)
{
    const ClgModel *model = draft->scene->model;
    const char *names = NULL;
    uint32_t count = 0;
    for (const ClgKernel *kernel = model->kernels; kernel < model->kernels + model->n_kernels;
         kernel++) {
        if (kernel->build == build && ++count <= MOST_NAMED_KERNELS)
            names = names == NULL ? kernel->name : clg_say(draft, "%s, %s", names, kernel->name);
    }
    if (count == 0)
        return clg_say(draft, "the program built at %s", clg_say_line(draft, build));
    return clg_say(draft, "the program of %s%s", names,
                   count > MOST_NAMED_KERNELS ? " and others" : "");
}

static int compare_lengths(const void *a, const void *b, void *model)
{
    return clg_time_compare(clg_length_of_call(model, *(const ClgIndex *)b),
                            clg_length_of_call(model, *(const ClgIndex *)a));
}

static void explain(ClgDraft *draft)
{
    const ClgModel *model = draft->scene->model;
    ClgFinding *finding = draft->finding;
    g_autofree ClgIndex *builds =
        clg_duplicate(finding->instances, finding->count * sizeof(ClgIndex));
    g_qsort_with_data(builds, (int)finding->count, sizeof(ClgIndex), compare_lengths,
                      (void *)model);
    /* Builds on several threads, or beside the device's work, take less of the run than their
     * sum. */
    finding->own_ns = finding->cost_ns =
        MIN(finding->cost_ns, draft->scene->accounts->part_ns[CLG_PART_COMPILATION]);
    clg_draft_conclude(
        draft,
        finding->count == 1
            ? clg_say(draft, "Compiling %s takes %s of the run.", say_program(draft, *builds),
                      clg_say_duration(draft, finding->cost_ns))
            : clg_say(draft, "%s take %s of the run; the slowest, %s, is %s.",
                      clg_say_count(draft, finding->count, "build", "builds"),
                      clg_say_duration(draft, finding->cost_ns),
                      clg_say_duration(draft, clg_length_of_call(model, *builds)),
                      say_program(draft, *builds)),
        "Run it again, as the driver's cache may then serve. If not, save the binaries "
        "and load them with clCreateProgramWithBinary.");
    clg_draft_add_evidence(draft, "A cache misses if the source or the options hold values that "
                                  "change. Pass those as arguments.");
    for (uint32_t i = 1; i < MIN(finding->count, MOST_NAMED_BUILDS); i++)
        clg_draft_add_evidence(draft, "Building %s takes %s.", say_program(draft, builds[i]),
                               clg_say_duration(draft, clg_length_of_call(model, builds[i])));
    if (finding->fix->n_effects > 0)
        clg_draft_add_evidence(
            draft, "The driver also compiled at %s, as it does for each new local size.",
            clg_say_count(draft, finding->fix->n_effects, "launch", "launches"));
}

const ClgRule clg_rule_slow_build = {
    .name = "slow-build",
    .title = "Slow compilation",
    .family = CLG_FAMILY_OTHER,
    .is_lead = true,
    .rank = CLG_RANK_CACHED,
    .measure = CLG_MEASURE_LOSS,
    .parts = CLG_PART_BIT(COMPILATION),
    .join = CLG_JOIN_PROCESSES,
    .loss_shape = CLG_LOSS_IN_CALL,
    .collect = collect,
    .explain = explain,
};
