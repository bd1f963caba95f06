/* A loop makes contexts, queues or kernel objects like those that it has had before. */
#include "libtrace/analysis/rules/safety.h"

/* This share of a saving is in doubt, as the driver's latencies change once the objects are
 * kept. */
#define DOUBT_OF_LATENCY 0.1

/* An object is needless if its place has already made one of the same sort, and released it. */
typedef struct {
    const ClgScene *scene;
    GHashTable *n_spare; /* by place and sort */
} Pool;

static guint change_spare(Pool *pool, ClgIndex creation, ClgIndex sort, int change)
{
    gpointer key =
        GSIZE_TO_POINTER((gsize)clg_place_index(pool->scene->places, creation) << 32 | sort);
    guint before = GPOINTER_TO_UINT(g_hash_table_lookup(pool->n_spare, key));
    g_hash_table_insert(pool->n_spare, key, GUINT_TO_POINTER(MAX(0, (int)before + change)));
    return before;
}

/* Returns whether an earlier object could have served. One that is never released counts as spare
 * at once. */
static bool take_spare(Pool *pool, ClgIndex creation, ClgIndex sort)
{
    const ClgScene *scene = pool->scene;
    bool is_leaked = clg_call_site(scene->model, creation)->unreleased;
    return change_spare(pool, creation, sort, is_leaked ? 1 : -1) > 0 &&
           !clg_scene_is_removed(scene, creation) && clg_call_is_in_loop(scene->loops, creation);
}

/* A kernel object that is released while its launch is pending lives until that has ended. The
 * driver destroys it then, which holds up the next command. */
static void add_late_destruction(const ClgScene *scene, ClgCollector *collector, ClgIndex creation,
                                 ClgIndex release)
{
    const ClgModel *model = scene->model;
    ClgIndex before = scene->graph->previous[release];
    ClgIndex launch =
        before != CLG_NONE && before > creation ? clg_call_command(model, before) : CLG_NONE;
    if (launch == CLG_NONE || launch + 1 == model->n_commands || !clg_has_times(model, launch) ||
        !clg_has_times(model, launch + 1))
        return;
    ClgEdge gate = scene->graph->gates[launch + 1];
    ClgTime delay = model->commands[launch + 1].start_ns - model->commands[launch].end_ns -
                    clg_graph_plain_handoff(scene->graph, launch);
    if (gate.kind != CLG_EDGE_QUEUE || gate.source != launch || delay <= 0 ||
        (scene->graph->command_flags[launch + 1] & CLG_WAS_COMPILED))
        return;
    clg_collector_add_loss(collector, creation, delay);
    clg_collector_expect(collector, creation, model->commands[launch + 1].call,
                         CLG_EXPECT_PROMPT_HANDOVER, 0);
}

typedef struct {
    ClgIndex creation; /* while it lives */
    bool is_needless;
} Object;

/* Objects are kernels or queues. The objects of one kernel share an index. */
static void collect_objects(const ClgScene *scene, ClgCollector *collector, ClgCallKind creates,
                            ClgCallKind releases, uint32_t n_objects)
{
    const ClgModel *model = scene->model;
    if (scene->places->n_calls_of_kind[creates] < CLG_SHORTEST_LOOP)
        return;
    g_autoptr(GHashTable) n_spare = g_hash_table_new(NULL, NULL);
    Pool pool = {scene, n_spare};
    ClgRemedyKind remedy =
        creates == CLG_CALL_CREATE_QUEUE ? CLG_REMEDY_REUSE_QUEUE : CLG_REMEDY_REUSE_KERNEL;
    g_autofree Object *objects = g_new0(Object, n_objects + 1);
    for (ClgIndex i = 0; i < n_objects; i++)
        objects[i] = (Object){CLG_NONE, false};
    for (ClgIndex call = 0; call < model->n_calls; call++) {
        ClgCallKind kind = clg_call_site(model, call)->kind;
        ClgIndex index = model->calls[call].object;
        if ((kind != creates && kind != releases) || index == CLG_NONE)
            continue;
        Object *object = &objects[index];
        ClgIndex sort = creates == CLG_CALL_CREATE_QUEUE ? model->queues[index].context : index;
        if (kind == creates) {
            *object = (Object){call, take_spare(&pool, call, sort)};
            if (object->is_needless)
                clg_collector_add(collector, call, clg_length_of_call(model, call), remedy);
        } else if (object->creation != CLG_NONE) {
            change_spare(&pool, object->creation, sort, 1);
            if (object->is_needless) {
                clg_collector_change(collector, object->creation, call, remedy);
                clg_collector_add_loss(collector, object->creation,
                                       clg_length_of_call(model, call));
                if (creates == CLG_CALL_CREATE_KERNEL)
                    add_late_destruction(scene, collector, object->creation, call);
            }
            if (creates == CLG_CALL_CREATE_QUEUE)
                object->creation = CLG_NONE;
        }
    }
}

static void collect_kernels(const ClgScene *scene, ClgCollector *collector)
{
    collect_objects(scene, collector, CLG_CALL_CREATE_KERNEL, CLG_CALL_RELEASE_KERNEL,
                    scene->model->n_kernels);
}

static void collect_queues(const ClgScene *scene, ClgCollector *collector)
{
    collect_objects(scene, collector, CLG_CALL_CREATE_QUEUE, CLG_CALL_RELEASE_QUEUE,
                    scene->model->n_queues);
}

/* Whether the call is made only because its context is new. */
static bool goes_with_context(const ClgModel *model, ClgIndex call, bool was_built)
{
    switch (clg_call_site(model, call)->kind) {
    case CLG_CALL_BUILD:
        return was_built;
    case CLG_CALL_CREATE_PROGRAM:
    case CLG_CALL_CREATE_KERNEL:
    case CLG_CALL_CREATE_QUEUE:
    case CLG_CALL_RELEASE_PROGRAM:
    case CLG_CALL_RELEASE_KERNEL:
    case CLG_CALL_RELEASE_QUEUE:
    case CLG_CALL_RELEASE_CONTEXT:
        return true;
    default:
        return false;
    }
}

static void collect_contexts(const ClgScene *scene, ClgCollector *collector)
{
    const ClgModel *model = scene->model;
    if (model->n_contexts < CLG_SHORTEST_LOOP)
        return;
    g_autoptr(GHashTable) n_spare = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) built = g_hash_table_new(NULL, NULL);
    Pool pool = {scene, n_spare};
    g_autofree ClgIndex *devices = clg_indexes_new(model->n_contexts);
    for (ClgIndex i = model->n_queues; i-- > 0;)
        devices[model->queues[i].context] = model->queues[i].device;
    g_autofree ClgIndex *creations = clg_indexes_new(model->n_contexts);
    /* For each thread: the call that made the needless context that it is using. */
    g_autofree ClgIndex *needless_of_thread = clg_indexes_new(model->n_threads);
    for (ClgIndex call = 0; call < model->n_calls; call++) {
        const ClgSite *site = clg_call_site(model, call);
        ClgIndex *needless = &needless_of_thread[site->thread];
        ClgIndex object = model->calls[call].object;
        bool was_built =
            site->kind == CLG_CALL_BUILD && !g_hash_table_add(built, GUINT_TO_POINTER(object));
        if (site->kind == CLG_CALL_CREATE_CONTEXT && object != CLG_NONE) {
            creations[object] = call;
            bool is_needless =
                devices[object] != CLG_NONE && take_spare(&pool, call, devices[object]);
            *needless = is_needless ? call : CLG_NONE;
            if (is_needless)
                clg_collector_add(collector, call, clg_length_of_call(model, call),
                                  CLG_REMEDY_REUSE_CONTEXT);
        } else if (*needless != CLG_NONE && goes_with_context(model, call, was_built)) {
            clg_collector_change(collector, *needless, call, CLG_REMEDY_REUSE_CONTEXT);
            clg_collector_add_loss(collector, *needless, clg_length_of_call(model, call));
        }
        if (site->kind == CLG_CALL_RELEASE_CONTEXT && object != CLG_NONE &&
            creations[object] != CLG_NONE) {
            change_spare(&pool, creations[object], devices[object], 1);
            if (*needless == creations[object])
                *needless = CLG_NONE;
        }
    }
}

/* The cost of destroying a kernel late is only estimated. A new kernel or queue may also slow the
 * calls that use it. */
static void widen(const ClgDraft *draft, ClgInterval *interval)
{
    bool has_late_destruction = draft->finding->fix->n_effects > 0;
    clg_interval_widen_by(interval, has_late_destruction ? CLG_DOUBT_OF_ESTIMATE : DOUBT_OF_LATENCY,
                          draft->total.remedy == CLG_REMEDY_REUSE_CONTEXT ? 0
                                                                          : CLG_DOUBT_OF_ESTIMATE);
}

static void conclude(ClgDraft *draft, const char *what, const char *advice)
{
    const ClgModel *model = draft->scene->model;
    for (ClgIndex site = 0; site < model->n_sites; site++) {
        if (draft->site_counts[site] > 0 && model->sites[site].unreleased)
            clg_draft_require(draft, CLG_CONDITION_ORDER, "the earlier ones are no longer in use");
    }
    clg_draft_conclude(draft,
                       clg_say(draft, "%s %s makes %s again, %s.", clg_draft_function(draft),
                               clg_say_where(draft), what,
                               clg_say_times(draft, draft->total.count)),
                       advice);
    clg_draft_add_evidence(draft, "The first is not counted.");
}

static void explain_kernels(ClgDraft *draft)
{
    const ClgModel *model = draft->scene->model;
    conclude(draft,
             clg_say(draft, "an object for kernel %s",
                     model->kernels[model->calls[draft->total.example].object].name),
             "Make the kernel object once, or once for each thread, and keep it; only set its "
             "arguments in the loop.");
}

static void explain_queues(ClgDraft *draft)
{
    conclude(draft, "a queue",
             "Make the queue once and keep it. Call clFlush where it was released.");
}

static void explain_contexts(ClgDraft *draft)
{
    conclude(
        draft, "a context for the same device, with its queues and builds,",
        "Make the context once, and keep it with its queue, programs and kernels. Build again only "
        "what has changed, and call clFlush where the queue was released.");
    clg_safety_of_keeping_programs(draft);
}

#define RULE(what)                                                                                 \
    {                                                                                              \
        .name = "setup-in-loop", .title = "Set-up in a loop", .family = CLG_FAMILY_OTHER,          \
        .parts = CLG_PART_BIT(HOST_WORK) | CLG_PART_BIT(COMPILATION) | CLG_PART_BIT(LATENCY),      \
        .join = CLG_JOIN_LOOPS, .loss_shape = CLG_LOSS_IN_CALL, .instance_noun = "one",            \
        .collect = collect_##what, .widen = widen, .explain = explain_##what,                      \
    }

const ClgRule clg_rule_contexts_in_loop = RULE(contexts);
const ClgRule clg_rule_queues_in_loop = RULE(queues);
const ClgRule clg_rule_kernels_in_loop = RULE(kernels);
