/* A program is built again with the same source and options. */
#include "libtrace/analysis/findings/rule.h"
#include "libtrace/analysis/rules/safety.h"

typedef struct {
    GHashTable *n_builds; /* by fingerprint */
    uint32_t n_devices;
    uint32_t n_contexts; /* alive */
} Process;

/* Each device and each living context may need a build of its own. */
static bool is_rebuild(Process *process, ClgIndex fingerprint)
{
    if (process->n_builds == NULL)
        process->n_builds = g_hash_table_new(NULL, NULL);
    gpointer key = GUINT_TO_POINTER(fingerprint);
    guint n_builds = GPOINTER_TO_UINT(g_hash_table_lookup(process->n_builds, key)) + 1;
    g_hash_table_insert(process->n_builds, key, GUINT_TO_POINTER(n_builds));
    return n_builds > MAX(1, MAX(process->n_devices, process->n_contexts));
}

static void add_rebuild(const ClgScene *scene, ClgCollector *collector, ClgIndex call)
{
    const ClgModel *model = scene->model;
    ClgIndex before = scene->graph->previous[call];
    bool created =
        before != CLG_NONE && clg_call_site(model, before)->kind == CLG_CALL_CREATE_PROGRAM;
    clg_collector_add(collector, call,
                      clg_call_end(model, call) - model->calls[created ? before : call].begin_ns,
                      CLG_REMEDY_REUSE_PROGRAM);
    if (created)
        clg_collector_change(collector, call, before, CLG_REMEDY_REUSE_PROGRAM);
}

/* A driver without a cache also compiles again when a kernel of the rebuilt program is launched. */
static void add_launch(const ClgScene *scene, ClgCollector *collector, ClgIndex rebuild,
                       ClgIndex command)
{
    if (rebuild != CLG_NONE && (scene->graph->command_flags[command] & CLG_WAS_COMPILED))
        clg_collector_expect(collector, rebuild, scene->model->commands[command].call,
                             CLG_EXPECT_PROMPT_START, 0);
}

static void collect(const ClgScene *scene, ClgCollector *collector)
{
    const ClgModel *model = scene->model;
    if (scene->places->n_calls_of_kind[CLG_CALL_BUILD] < 2)
        return;
    g_autofree Process *processes = g_new0(Process, model->n_processes + 1);
    for (ClgIndex i = 0; i < model->n_devices; i++)
        processes[model->devices[i].process].n_devices++;
    /* For each thread: its latest build if that was a rebuild, or else CLG_NONE. */
    g_autofree ClgIndex *rebuilds = clg_indexes_new(model->n_threads);
    for (ClgIndex call = 0; call < model->n_calls; call++) {
        ClgCallKind kind = clg_call_site(model, call)->kind;
        ClgIndex object = model->calls[call].object;
        Process *process = &processes[clg_process_of_call(model, call)];
        ClgIndex *rebuild = &rebuilds[clg_thread_of_call(model, call)];
        if (kind == CLG_CALL_CREATE_CONTEXT && object != CLG_NONE) {
            process->n_contexts++;
        } else if (kind == CLG_CALL_RELEASE_CONTEXT) {
            process->n_contexts -= process->n_contexts > 0;
        } else if (kind == CLG_CALL_BUILD && object != CLG_NONE) {
            bool again = is_rebuild(process, object) && !clg_scene_is_claimed(scene, call);
            *rebuild = again ? call : CLG_NONE;
            if (again)
                add_rebuild(scene, collector, call);
        } else if (kind == CLG_CALL_ENQUEUE && object != CLG_NONE) {
            add_launch(scene, collector, *rebuild, object);
        }
    }
    for (ClgIndex i = 0; i < model->n_processes; i++)
        g_clear_pointer(&processes[i].n_builds, g_hash_table_unref);
}

static void explain(ClgDraft *draft)
{
    clg_draft_conclude(draft,
                       clg_say(draft,
                               "%s %s builds the same source with the same options again, %s.",
                               clg_draft_function(draft), clg_say_where(draft),
                               clg_say_times(draft, draft->total.count)),
                       "Build the program once, before the loop, and keep it and its kernels.");
    clg_safety_of_keeping_programs(draft);
    clg_draft_add_evidence(draft, "The repeated builds took %s in all. The first is not counted.",
                           clg_say_duration(draft, draft->total.loss_ns));
}

const ClgRule clg_rule_rebuild_in_loop = {
    .name = "rebuild-in-loop",
    .title = "Compiling in a loop",
    .family = CLG_FAMILY_OTHER,
    .parts = CLG_PART_BIT(COMPILATION) | CLG_PART_BIT(HOST_WORK),
    .join = CLG_JOIN_LOOPS,
    .loss_shape = CLG_LOSS_IN_CALL,
    .instance_noun = "build",
    .collect = collect,
    .explain = explain,
};
