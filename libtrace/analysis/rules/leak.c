/* A line keeps creating objects that the program stops using and never releases. An object that is
 * merely alive at the end, as in a pool or a cache, is still in use when the line makes its
 * last. */
#include "libtrace/analysis/findings/rule.h"
#include "libtrace/model/keys.h"

/* Fewer objects are no leak: set-up code leaves a few behind, and a benchmark may keep the events
 * of some hundred launches. */
#define FEWEST_LEAKED 16
#define FEWEST_LEAKED_EVENTS 256

/* A leak of this many objects or bytes shows in the process's size, and is urgent. */
#define MANY_LEAKED 10000
#define MUCH_LEAKED (16 << 20)

static const struct {
    const char *one;
    const char *many;
    const char *release;
} nouns[CLG_N_CALL_KINDS] = {
    [CLG_CALL_ENQUEUE] = {"event", "events", "clReleaseEvent"},
    [CLG_CALL_CREATE_USER_EVENT] = {"user event", "user events", "clReleaseEvent"},
    [CLG_CALL_CREATE_MEMORY] = {"buffer", "buffers", "clReleaseMemObject"},
    [CLG_CALL_CREATE_KERNEL] = {"kernel object", "kernel objects", "clReleaseKernel"},
    [CLG_CALL_CREATE_PROGRAM] = {"program", "programs", "clReleaseProgram"},
    [CLG_CALL_CREATE_QUEUE] = {"queue", "queues", "clReleaseCommandQueue"},
    [CLG_CALL_CREATE_CONTEXT] = {"context", "contexts", "clReleaseContext"},
};

typedef struct {
    const ClgScene *scene;
    ClgIndex *last_uses;     /* for each call: the last that names its event, or 0 */
    ClgIndex *last_on_queue; /* these two hold the last enqueue, or 0 */
    ClgIndex *last_in_context;
    ClgIndex *last_creations; /* for each place */
    uint8_t *made_again;      /* a bit for each call whose kernel or program is made again later */
} Search;

static bool is_event(ClgCallKind kind)
{
    return kind == CLG_CALL_ENQUEUE || kind == CLG_CALL_CREATE_USER_EVENT;
}

/* The key includes the program, since a cache may hold kernels of one name from many programs. */
static ClgKey key_of_kernel(const ClgModel *model, const ClgKernel *kernel)
{
    ClgIndex program = kernel->build != CLG_NONE ? model->calls[kernel->build].object : CLG_NONE;
    return (ClgKey){{CLG_CALL_CREATE_KERNEL, program, (uintptr_t)kernel->name}};
}

/* The trace does not show when a kernel object or a program is last used. So one counts as
 * abandoned once an identical one is made after a later enqueue. */
static void find_made_again(Search *search)
{
    const ClgModel *model = search->scene->model;
    g_autoptr(GHashTable) keys = clg_keys_new();
    uint32_t n_made_later =
        0; /* the keys that were met before the latest enqueue on the way back */
    for (ClgIndex call = model->n_calls; call-- > 0;) {
        ClgCallKind kind = clg_call_site(model, call)->kind;
        ClgIndex object = model->calls[call].object;
        if (kind == CLG_CALL_ENQUEUE)
            n_made_later = g_hash_table_size(keys);
        if ((kind != CLG_CALL_CREATE_KERNEL && kind != CLG_CALL_BUILD) || object == CLG_NONE)
            continue;
        ClgIndex creation = kind == CLG_CALL_BUILD ? search->scene->graph->previous[call] : call;
        if (creation == CLG_NONE || !clg_call_site(model, creation)->unreleased)
            continue;
        ClgKey key = kind == CLG_CALL_BUILD ? (ClgKey){{kind, object}}
                                            : key_of_kernel(model, &model->kernels[object]);
        if (clg_keys_number(keys, key) < n_made_later)
            clg_bit_set(search->made_again, creation);
    }
}

static void find_last_uses(Search *search)
{
    const ClgModel *model = search->scene->model;
    for (const ClgLink *link = model->links; link < model->links + model->n_links; link++)
        search->last_uses[link->source] = link->call;
    for (ClgIndex command = 0; command < model->n_commands; command++) {
        ClgIndex queue = clg_command_shape(model, command)->queue;
        search->last_on_queue[queue] = search->last_in_context[model->queues[queue].context] =
            model->commands[command].call;
    }
    for (ClgIndex call = 0; call < model->n_calls; call++)
        search->last_creations[clg_place_index(search->scene->places, call)] = call;
}

static bool is_given_up(const Search *search, ClgIndex call)
{
    const ClgModel *model = search->scene->model;
    ClgIndex object = model->calls[call].object;
    ClgIndex last = search->last_creations[clg_place_index(search->scene->places, call)];
    ClgCallKind kind = clg_call_site(model, call)->kind;
    if (is_event(kind))
        return search->last_uses[call] < last;
    if (kind == CLG_CALL_CREATE_KERNEL || kind == CLG_CALL_CREATE_PROGRAM)
        return clg_bit_is_set(search->made_again, call);
    if (object == CLG_NONE || nouns[kind].one == NULL)
        return false;
    if (kind == CLG_CALL_CREATE_MEMORY) {
        ClgIndex user = search->scene->storage->last_user[object];
        return user != CLG_NONE && model->commands[user].call < last;
    }
    ClgIndex used =
        (kind == CLG_CALL_CREATE_QUEUE ? search->last_on_queue : search->last_in_context)[object];
    return used != 0 && used < last;
}

static uint64_t bytes_of(const ClgModel *model, ClgIndex call)
{
    if (clg_call_site(model, call)->kind != CLG_CALL_CREATE_MEMORY)
        return 0;
    const ClgMemory *memory = &model->memories[model->calls[call].object];
    return memory->parent == CLG_NONE
               ? MIN(memory->size, (uint64_t)CLG_MAX_TIME / CLG_MAX_CALLS * 64)
               : 0;
}

static bool may_leak(const ClgScene *scene)
{
    for (ClgIndex site = 0; site < scene->model->n_sites; site++) {
        if (scene->model->sites[site].unreleased &&
            scene->places->places[scene->places->of_site[site]].n_calls >= FEWEST_LEAKED)
            return true;
    }
    return false;
}

/* An instance's loss is its size. The last few objects of a loop that does release them may be
 * alive at the end, so a place must have leaked in the first half of its calls. */
static void collect(const ClgScene *scene, ClgCollector *collector)
{
    const ClgModel *model = scene->model;
    clg_collector_require_format_2(collector);
    if (!may_leak(scene))
        return;
    g_autofree ClgIndex *last_uses = g_new0(ClgIndex, model->n_calls);
    g_autofree ClgIndex *last_on_queue = g_new0(ClgIndex, model->n_queues + 1);
    g_autofree ClgIndex *last_in_context = g_new0(ClgIndex, model->n_contexts + 1);
    g_autofree ClgIndex *last_creations = g_new0(ClgIndex, scene->places->n_places);
    g_autofree uint8_t *made_again = clg_bits_new(model->n_calls);
    Search search = {scene, last_uses, last_on_queue, last_in_context, last_creations, made_again};
    find_last_uses(&search);
    find_made_again(&search);
    g_autofree uint32_t *n_released_first = g_new0(uint32_t, scene->places->n_places);
    g_autofree uint8_t *leaking = clg_bits_new(scene->places->n_places);
    for (ClgIndex call = 0; call < model->n_calls; call++) {
        ClgIndex place = clg_place_index(scene->places, call);
        const ClgSite *site = clg_call_site(model, call);
        if (!site->unreleased) {
            n_released_first[place] += !clg_bit_is_set(leaking, place);
        } else if (n_released_first[place] <= scene->places->places[place].n_calls / 2 &&
                   is_given_up(&search, call)) {
            clg_bit_set(leaking, place);
            clg_collector_add(collector, call, 1 + (ClgTime)bytes_of(model, call),
                              is_event(site->kind) ? CLG_REMEDY_RELEASE_EVENT
                                                   : CLG_REMEDY_RELEASE_OBJECT);
        }
    }
}

static bool admits(const ClgScene *scene, const ClgTally *tally)
{
    uint32_t each = tally->count / clg_place_of(scene->places, tally->example)->n_processes;
    return each >=
           (tally->remedy == CLG_REMEDY_RELEASE_EVENT ? FEWEST_LEAKED_EVENTS : FEWEST_LEAKED);
}

static void explain(ClgDraft *draft)
{
    const ClgModel *model = draft->scene->model;
    ClgFinding *finding = draft->finding;
    ClgCallKind kind = clg_call_site(model, draft->total.example)->kind;
    bool is_mixed = false;
    for (uint32_t i = 0; i < finding->count; i++)
        is_mixed |= clg_call_site(model, finding->instances[i])->kind != kind;
    uint64_t bytes = (uint64_t)draft->total.loss_ns - finding->count;
    const char *objects = clg_say_count(draft, finding->count, nouns[kind].one,
                                        is_mixed ? "objects" : nouns[kind].many);
    finding->cost = g_strdup(
        bytes > 0 ? clg_say(draft, "%s in %s", clg_say_bytes(draft, bytes), objects) : objects);
    if (finding->count >= MANY_LEAKED || bytes >= MUCH_LEAKED)
        finding->rank = CLG_RANK_URGENT;
    ClgTime span = model->calls[finding->instances[finding->count - 1]].begin_ns -
                   model->calls[finding->instances[0]].begin_ns;
    clg_draft_conclude(draft,
                       clg_say(draft,
                               "%s %s keeps making %s that the program stops using and never "
                               "releases: %s in %s. Its memory grows for as long as it runs.",
                               clg_draft_function(draft), clg_say_where(draft), nouns[kind].many,
                               objects, clg_say_duration(draft, span)),
                       clg_say(draft, "Call %s on each after its last use%s.", nouns[kind].release,
                               kind == CLG_CALL_ENQUEUE
                                   ? ", or ask for no event where none is needed"
                                   : ", or make one and keep it"));
}

const ClgRule clg_rule_leak = {
    .name = "leak",
    .title = "A leak",
    .family = CLG_FAMILY_OTHER,
    .is_lead = true,
    .measure = CLG_MEASURE_NOTHING,
    .join = CLG_JOIN_PROCESSES,
    .loss_shape = CLG_LOSS_IN_CALL,
    .collect = collect,
    .admits = admits,
    .explain = explain,
};
