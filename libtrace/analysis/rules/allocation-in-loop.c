/* A loop creates and releases memory objects that it could keep. Drivers allocate lazily, so much
 * of the cost shows in the first command that uses each. */
#include "libtrace/analysis/findings/rule.h"

#include <CL/cl.h>

/* A page fault takes about 1 µs for 4 KiB. */
#define FAULT_NS_PER_BYTE 0.25

/* This is glibc's least mmap threshold. A smaller block seldom needs fresh pages. */
#define SMALLEST_MAPPED (128 << 10)

enum { HAS_HOST_DATA = CL_MEM_USE_HOST_PTR | CL_MEM_COPY_HOST_PTR };

typedef struct {
    ClgIndex creation;
    ClgIndex release;
    bool is_needless;
} Object;

typedef struct {
    ClgTime total_ns;
    uint32_t count;
} Lengths;

/* The commands of one shape that use no fresh memory, and those that do. */
typedef struct {
    Lengths warm;
    Lengths fresh;
} Shape;

/* An object is needless if one from the same site had been released before it was made. */
static Object *find_objects(const ClgScene *scene, bool *any)
{
    const ClgModel *model = scene->model;
    Object *objects = g_new(Object, model->n_memories + 1);
    for (ClgIndex i = 0; i <= model->n_memories; i++)
        objects[i] = (Object){CLG_NONE, CLG_NONE, false};
    g_autofree uint32_t *n_spare = g_new0(uint32_t, scene->places->n_places + 1);
    for (ClgIndex call = 0; call < model->n_calls; call++) {
        ClgCallKind kind = clg_call_site(model, call)->kind;
        ClgIndex memory = model->calls[call].object;
        if ((kind != CLG_CALL_CREATE_MEMORY && kind != CLG_CALL_RELEASE_MEMORY) ||
            memory == CLG_NONE || model->memories[memory].parent != CLG_NONE)
            continue;
        Object *object = &objects[memory];
        if (kind == CLG_CALL_RELEASE_MEMORY && object->creation != CLG_NONE) {
            object->release = call;
            n_spare[clg_place_index(scene->places, object->creation)]++;
        } else if (kind == CLG_CALL_CREATE_MEMORY) {
            uint32_t *spare = &n_spare[clg_place_index(scene->places, call)];
            object->creation = call;
            object->is_needless = *spare > 0 && !clg_scene_is_claimed(scene, call) &&
                                  clg_call_is_in_loop(scene->loops, call);
            *spare -= object->is_needless;
            *any |= object->is_needless;
        }
    }
    return objects;
}

static uint64_t fresh_bytes(const ClgScene *scene, ClgIndex command)
{
    uint32_t n_uses = 0;
    const ClgUse *uses = clg_uses_of_command(scene->model, command, &n_uses);
    uint64_t bytes = 0;
    for (uint32_t i = 0; i < MIN(n_uses, CLG_MOST_USES); i++) {
        if (scene->storage->first_user[uses[i].memory] == command)
            bytes += MIN(scene->model->memories[uses[i].memory].size, UINT64_MAX / CLG_MOST_USES);
    }
    return bytes;
}

static Shape *measure_shapes(const ClgScene *scene)
{
    const ClgModel *model = scene->model;
    Shape *shapes = g_new0(Shape, model->n_shapes + 1);
    for (ClgIndex command = 0; command < model->n_commands; command++) {
        if (!clg_has_times(model, command))
            continue;
        Shape *shape = &shapes[model->commands[command].shape];
        Lengths *lengths = fresh_bytes(scene, command) == 0 ? &shape->warm : &shape->fresh;
        clg_time_add(&lengths->total_ns, clg_length_of_command(model, command));
        lengths->count++;
    }
    return shapes;
}

/* How much longer a command ran for being the first to use this memory. On a CPU device that is
 * the time for page faults. */
static ClgTime excess_of_first_use(const ClgScene *scene, const Shape *shapes, ClgIndex command,
                                   const ClgMemory *memory)
{
    const ClgModel *model = scene->model;
    bool on_cpu = clg_graph_traits(scene->graph, command)->runs_on_host;
    if (on_cpu && (memory->size < SMALLEST_MAPPED || (memory->flags & HAS_HOST_DATA)))
        return 0;
    double length = (double)clg_length_of_command(model, command);
    double size = (double)memory->size;
    double share = MIN(1, size / (double)MAX(1, fresh_bytes(scene, command)));
    int64_t bytes = clg_command_shape(model, command)->bytes;
    Shape shape = shapes[model->commands[command].shape];
    double excess = 0;
    if (shape.warm.count >= CLG_SHORTEST_LOOP && shape.fresh.count > 0)
        excess = (double)shape.fresh.total_ns / shape.fresh.count -
                 (double)shape.warm.total_ns / shape.warm.count;
    else if (on_cpu && bytes >= CLG_LARGEST_RECYCLED)
        excess = length - (double)bytes * CLG_COPY_NS_PER_BYTE;
    else if (on_cpu && memory->size >= CLG_LARGEST_RECYCLED)
        excess = size * FAULT_NS_PER_BYTE / share;
    return (ClgTime)(CLAMP(excess, 0, length) * share);
}

/* How long a device's driver held a command up to allocate its memory. */
static ClgTime delay_of_first_use(const ClgScene *scene, ClgIndex command)
{
    const ClgModel *model = scene->model;
    ClgEdge gate = scene->graph->gates[command];
    if (clg_graph_traits(scene->graph, command)->runs_on_host || gate.kind == CLG_EDGE_FLUSH ||
        gate.kind == CLG_EDGE_HELD)
        return 0;
    ClgTime delay = model->commands[command].start_ns - clg_edge_time(model, gate) -
                    clg_graph_latency(scene->graph, command)->launch_ns;
    return delay >= CLG_SHORTEST_STALL ? delay : 0;
}

static void add_object(const ClgScene *scene, ClgCollector *collector, const Shape *shapes,
                       const Object *object, ClgIndex memory)
{
    const ClgModel *model = scene->model;
    ClgIndex instance = object->creation;
    ClgRemedyKind remedy = model->memories[memory].flags & HAS_HOST_DATA ? CLG_REMEDY_REFILL_BUFFER
                                                                         : CLG_REMEDY_REUSE_BUFFER;
    ClgTime loss = clg_length_of_call(model, instance);
    if (model->memories[memory].flags & CL_MEM_COPY_HOST_PTR) {
        /* The copy remains, as a write. */
        double copy = (double)model->memories[memory].size * CLG_COPY_NS_PER_BYTE;
        loss -= (ClgTime)MIN((double)loss, copy);
        clg_collector_expect(collector, instance, instance, CLG_EXPECT_SHORTER, loss);
    }
    if (object->release != CLG_NONE) {
        loss += clg_length_of_call(model, object->release);
        clg_collector_change(collector, instance, object->release, remedy);
    }
    ClgIndex user = scene->storage->first_user[memory];
    if (user != CLG_NONE && clg_has_times(model, user) &&
        !clg_scene_is_estimated(scene, object->creation)) {
        ClgTime excess = excess_of_first_use(scene, shapes, user, &model->memories[memory]);
        ClgIndex call = model->commands[user].call;
        ClgTime delay = delay_of_first_use(scene, user);
        clg_collector_expect(collector, instance, call, CLG_EXPECT_SHORTER, excess);
        if (delay > 0)
            clg_collector_expect(collector, instance, call, CLG_EXPECT_PROMPT_START, 0);
        if (delay > 0 && !(scene->graph->call_flags[call] & (CLG_IS_WAIT | CLG_IS_STALLED)))
            clg_collector_expect(collector, instance, call, CLG_EXPECT_NO_STALL, 0);
        loss += delay + excess;
    }
    clg_collector_add(collector, instance, loss, remedy);
}

static void collect(const ClgScene *scene, ClgCollector *collector)
{
    if (scene->places->n_calls_of_kind[CLG_CALL_RELEASE_MEMORY] == 0 ||
        scene->model->n_memories < CLG_SHORTEST_LOOP)
        return;
    bool any = false;
    g_autofree Object *objects = find_objects(scene, &any);
    if (!any)
        return;
    g_autofree Shape *shapes = measure_shapes(scene);
    for (ClgIndex memory = 0; memory < scene->model->n_memories; memory++) {
        if (objects[memory].is_needless)
            add_object(scene, collector, shapes, &objects[memory], memory);
    }
}

static ClgTime time_in_calls(const ClgDraft *draft)
{
    const ClgModel *model = draft->scene->model;
    ClgTime total = 0;
    CLG_FOR_REMEDIES (remedy, draft->finding) {
        for (uint32_t i = 0; i < remedy->n_calls; i++)
            clg_time_add(&total, clg_length_of_call(model, remedy->calls[i]));
    }
    return total;
}

static bool has_host_data(const ClgDraft *draft)
{
    return draft->total.remedy == CLG_REMEDY_REFILL_BUFFER;
}

/* The cost of first uses is only estimated, so the interval grows with its share of the loss. */
static void widen(const ClgDraft *draft, ClgInterval *interval)
{
    ClgTime at_first_use = MAX(0, draft->total.loss_ns - time_in_calls(draft));
    double unsure = (double)at_first_use / (double)MAX(1, draft->total.loss_ns);
    clg_interval_widen_by(interval, has_host_data(draft) ? 1 : unsure / 2, 0.25 + unsure);
}

static bool uses_host_memory(const ClgDraft *draft)
{
    const ClgModel *model = draft->scene->model;
    for (uint32_t i = 0; i < draft->finding->count; i++) {
        if (model->memories[model->calls[draft->finding->instances[i]].object].flags &
            CL_MEM_USE_HOST_PTR)
            return true;
    }
    return false;
}

/* A released object lives on for the commands that still use it. A kept one would be overwritten
 * under them, unless a wait or one in-order queue keeps the rounds apart. */
static bool rounds_may_overlap(const ClgDraft *draft)
{
    const ClgModel *model = draft->scene->model;
    g_autofree ClgIndex *releases = clg_indexes_new(model->n_memories);
    for (ClgIndex call = 0; call < model->n_calls; call++) {
        if (clg_call_site(model, call)->kind == CLG_CALL_RELEASE_MEMORY &&
            model->calls[call].object != CLG_NONE)
            releases[model->calls[call].object] = call;
    }
    const ClgQueue *only = NULL;
    bool several = false;
    bool outlives = false;
    for (ClgIndex command = 0; command < model->n_commands; command++) {
        uint32_t n_uses = 0;
        const ClgUse *uses = clg_uses_of_command(model, command, &n_uses);
        for (uint32_t i = 0; i < MIN(n_uses, CLG_MOST_USES); i++) {
            if (releases[uses[i].memory] > draft->finding->instances[draft->finding->count - 1])
                continue;
            const ClgQueue *queue = clg_queue_of_command(model, command);
            several |= queue->out_of_order ||
                       (only != NULL && only != queue && only->process == queue->process);
            only = queue;
            outlives |= draft->scene->graph->covering[command] > releases[uses[i].memory];
        }
    }
    return several && outlives;
}

static void explain(ClgDraft *draft)
{
    const ClgModel *model = draft->scene->model;
    const ClgMemory *memory = &model->memories[model->calls[draft->total.example].object];
    ClgTime in_calls = time_in_calls(draft);
    clg_draft_conclude(
        draft,
        clg_say(draft, "%s %s makes %s of up to %s in a loop that also releases them.",
                clg_draft_function(draft), clg_say_where(draft),
                clg_say_count(draft, draft->total.count, "object", "objects"),
                clg_say_bytes(draft, memory->size)),
        has_host_data(draft)
            ? "Create them once, before the loop, and write new data into them."
            : "Create them once, before the loop, at the largest size needed; or keep a pool.");
    if (uses_host_memory(draft))
        clg_draft_require(draft, CLG_CONDITION_HOST_MEMORY,
                          "the host does not rely on the buffers lying in its own memory");
    if (rounds_may_overlap(draft))
        clg_draft_require(
            draft, CLG_CONDITION_ORDER,
            "each round's commands have ended before the next round uses the buffers");
    ClgTime at_first_use = MAX(0, draft->total.loss_ns - in_calls);
    clg_draft_add_evidence(draft,
                           "Creating and releasing took %s; about %s more shows in the first "
                           "command to use each.",
                           clg_say_duration(draft, in_calls),
                           clg_say_duration(draft, at_first_use));
    if (has_host_data(draft))
        clg_draft_add_evidence(
            draft, "They are made with host data, which will still have to be "
                   "copied. The saving allows for a plain copy; a write may cost more.");
}

const ClgRule clg_rule_allocation_in_loop = {
    .name = "allocation-in-loop",
    .title = "Allocating in a loop",
    .family = CLG_FAMILY_OTHER,
    .parts = CLG_PART_BIT(HOST_WORK) | CLG_PART_BIT(LATENCY) | CLG_PART_BIT(TRANSFERS) |
             CLG_PART_BIT(KERNELS),
    .join = CLG_JOIN_PROCESSES,
    .loss_shape = CLG_LOSS_IN_CALL,
    .instance_noun = "object",
    .collect = collect,
    .widen = widen,
    .explain = explain,
};
