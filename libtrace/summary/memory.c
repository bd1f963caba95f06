#include "libtrace/summary/memory.h"

#include "libtrace/analysis/base/support.h"
#include "libtrace/model/keys.h"

#include <CL/cl.h>

/* Sizes come from a file and may be anything, so their sums are capped to prevent overflow. */
#define MOST_BYTES ((uint64_t)1 << 60)

typedef struct {
    ClgIndex root;    /* the object that owns its storage */
    ClgIndex buffer;  /* of a root: in `buffers`, or CLG_NONE while it does not exist */
    uint32_t holders; /* of a root: the live objects that share it */
    bool is_alive;
} Object;

typedef struct {
    const ClgModel *model;
    ClgMemoryFigures *figures;
    Object *objects;
    uint64_t *held_by_context;
    uint64_t *held_by_process;
    ClgIndex *paths; /* for each stack: a number shared by equal stacks, once known */
    GHashTable *path_keys;
    GHashTable *buffer_keys;
    ClgTime now_ns;
} Ledger;

static void add_bytes(uint64_t *total, uint64_t bytes)
{
    *total = MIN(*total + MIN(bytes, MOST_BYTES), MOST_BYTES);
}

static ClgIndex path_of(Ledger *ledger, ClgIndex index)
{
    const ClgStack *stack = &ledger->model->stacks[index];
    if (ledger->paths[index] != CLG_NONE)
        return ledger->paths[index];
    ClgIndex path = clg_keys_number(ledger->path_keys, (ClgKey){{0}});
    for (uint32_t i = 0; i < stack->count; i++) {
        ClgKey key = clg_key_of_place(&ledger->model->frames[stack->first + i]);
        key.words[2] = path + 1;
        path = clg_keys_number(ledger->path_keys, key);
    }
    return ledger->paths[index] = path;
}

static ClgIndex add_to_buffers(Ledger *ledger, ClgIndex call, const ClgMemory *memory)
{
    ClgMemoryFigures *figures = ledger->figures;
    ClgIndex path =
        call != CLG_NONE ? path_of(ledger, clg_call_site(ledger->model, call)->stack) : CLG_NONE;
    ClgIndex index = clg_keys_number(ledger->buffer_keys, (ClgKey){{path, memory->size}});
    if (index >= figures->n_buffers)
        index = CLG_MODEL_APPEND(
            figures, buffers,
            (ClgBufferTraffic){.call = call, .size = MIN(memory->size, MOST_BYTES)});
    figures->buffers[index].count++;
    if (call != CLG_NONE && memory->flags & CL_MEM_COPY_HOST_PTR)
        add_bytes(&figures->buffers[index].up_bytes, memory->size);
    return index;
}

static void add_step(Ledger *ledger, ClgIndex call, const ClgMemory *memory, bool grows)
{
    ClgIndex context = memory->context;
    uint64_t *of_process = &ledger->held_by_process[ledger->model->contexts[context].process];
    uint64_t *totals[] = {&ledger->held_by_context[context], of_process};
    for (size_t i = 0; i < G_N_ELEMENTS(totals); i++) {
        if (grows)
            add_bytes(totals[i], memory->size);
        else
            *totals[i] -= MIN(*totals[i], memory->size);
    }
    ClgMemoryFigures *figures = ledger->figures;
    CLG_MODEL_APPEND(figures, steps, (ClgMemoryStep){context, ledger->now_ns, *totals[0]});
    if (*of_process > figures->peak_bytes) {
        figures->peak_bytes = *of_process;
        figures->peak_call = call;
    }
}

/* Storage lasts as long as any object that shares it. */
static void set_alive(Ledger *ledger, ClgIndex call, ClgIndex memory, bool is_alive)
{
    if (memory == CLG_NONE || ledger->objects[memory].is_alive == is_alive)
        return;
    ledger->objects[memory].is_alive = is_alive;
    Object *root = &ledger->objects[ledger->objects[memory].root];
    const ClgMemory *storage = &ledger->model->memories[ledger->objects[memory].root];
    if (is_alive && root->buffer == CLG_NONE)
        root->buffer = add_to_buffers(ledger, call, storage);
    bool changes = is_alive ? root->holders++ == 0 : --root->holders == 0;
    if (changes && storage->context != CLG_NONE)
        add_step(ledger, call, storage, is_alive);
}

static uint64_t *counter_for(ClgBufferTraffic *buffer, ClgCommandKind kind, uint32_t access)
{
    if (kind == CLG_COMMAND_WRITE && (access & CLG_ACCESS_WRITE))
        return &buffer->up_bytes;
    if (kind == CLG_COMMAND_READ && (access & CLG_ACCESS_READ))
        return &buffer->down_bytes;
    return kind == CLG_COMMAND_MAP ? &buffer->mapped_bytes : NULL;
}

static void note_command(Ledger *ledger, ClgIndex command)
{
    const ClgModel *model = ledger->model;
    const ClgShape *shape = clg_command_shape(model, command);
    if (shape->kind == CLG_COMMAND_KERNEL || model->commands[command].state == CLG_STATE_FAILED)
        return;
    bool frees = shape->kind == CLG_COMMAND_OTHER && strstr(shape->type, "SVM_FREE") != NULL;
    uint32_t n_uses = 0;
    const ClgUse *uses = clg_uses_of_command(model, command, &n_uses);
    for (uint32_t i = 0; i < n_uses; i++) {
        ClgIndex buffer = ledger->objects[ledger->objects[uses[i].memory].root].buffer;
        if (buffer == CLG_NONE)
            continue;
        uint64_t *counter =
            counter_for(&ledger->figures->buffers[buffer], shape->kind, uses[i].access);
        if (counter != NULL)
            add_bytes(counter, (uint64_t)MAX(shape->bytes, 0));
        if (frees)
            set_alive(ledger, model->commands[command].call, uses[i].memory, false);
    }
}

/* A creation or a release for which the trace has no call. */
typedef struct {
    ClgTime at_ns;
    ClgIndex memory;
    bool is_creation;
} Change;

static int compare_changes(const void *a, const void *b)
{
    return clg_time_compare(((const Change *)a)->at_ns, ((const Change *)b)->at_ns);
}

static GArray *find_unseen_changes(const ClgModel *model)
{
    g_autofree uint8_t *created = clg_bits_new(model->n_memories);
    g_autofree uint8_t *released = clg_bits_new(model->n_memories);
    for (ClgIndex call = 0; call < model->n_calls; call++) {
        ClgCallKind kind = clg_call_site(model, call)->kind;
        if ((kind == CLG_CALL_CREATE_MEMORY || kind == CLG_CALL_RELEASE_MEMORY) &&
            model->calls[call].object != CLG_NONE)
            clg_bit_set(kind == CLG_CALL_CREATE_MEMORY ? created : released,
                        model->calls[call].object);
    }
    GArray *changes = g_array_new(FALSE, FALSE, sizeof(Change));
    for (ClgIndex i = 0; i < model->n_memories; i++) {
        const ClgMemory *memory = &model->memories[i];
        if (memory->held_from_ns == CLG_NO_TIME || memory->held_from_ns == memory->held_until_ns)
            continue;
        if (!clg_bit_is_set(created, i))
            g_array_append_val(changes, ((Change){memory->held_from_ns, i, true}));
        if (!clg_bit_is_set(released, i) && memory->held_until_ns != CLG_NO_TIME)
            g_array_append_val(changes, ((Change){memory->held_until_ns, i, false}));
    }
    g_array_sort(changes, compare_changes);
    return changes;
}

static void apply_changes(Ledger *ledger, const GArray *changes, guint *next, ClgTime until_ns)
{
    for (; *next < changes->len && g_array_index(changes, Change, *next).at_ns <= until_ns;
         ++*next) {
        Change change = g_array_index(changes, Change, *next);
        ledger->now_ns = change.at_ns;
        set_alive(ledger, CLG_NONE, change.memory, change.is_creation);
    }
    ledger->now_ns = until_ns;
}

static int compare_buffers(const void *first, const void *second, G_GNUC_UNUSED void *data)
{
    const ClgBufferTraffic *a = first;
    const ClgBufferTraffic *b = second;
    uint64_t a_moved = a->up_bytes + a->down_bytes + a->mapped_bytes;
    uint64_t b_moved = b->up_bytes + b->down_bytes + b->mapped_bytes;
    if (a_moved != b_moved)
        return a_moved > b_moved ? -1 : 1;
    return (a->size < b->size) - (a->size > b->size);
}

ClgMemoryFigures *clg_memory_figures_new(const ClgModel *model)
{
    ClgMemoryFigures *figures = g_new0(ClgMemoryFigures, 1);
    figures->peak_call = CLG_NONE;
    g_autofree Object *objects = g_new0(Object, model->n_memories + 1);
    for (ClgIndex i = 0; i < model->n_memories; i++) {
        ClgIndex parent = model->memories[i].parent;
        objects[i] =
            (Object){.root = parent != CLG_NONE ? objects[parent].root : i, .buffer = CLG_NONE};
    }
    g_autofree uint64_t *by_context = g_new0(uint64_t, model->n_contexts + 1);
    g_autofree uint64_t *by_process = g_new0(uint64_t, model->n_processes + 1);
    g_autofree ClgIndex *paths = clg_indexes_new(model->n_stacks);
    g_autoptr(GHashTable) path_keys = clg_keys_new();
    g_autoptr(GHashTable) buffer_keys = clg_keys_new();
    Ledger ledger = {model, figures,   objects,     by_context, by_process,
                     paths, path_keys, buffer_keys, 0};
    g_autoptr(GArray) changes = find_unseen_changes(model);
    guint next_change = 0;
    for (ClgIndex call = 0; call < model->n_calls; call++) {
        apply_changes(&ledger, changes, &next_change, model->calls[call].begin_ns);
        ClgCallKind kind = clg_call_site(model, call)->kind;
        ClgIndex object = model->calls[call].object;
        if (kind == CLG_CALL_CREATE_MEMORY || kind == CLG_CALL_RELEASE_MEMORY)
            set_alive(&ledger, call, object, kind == CLG_CALL_CREATE_MEMORY);
        else if (kind == CLG_CALL_ENQUEUE && object != CLG_NONE)
            note_command(&ledger, object);
    }
    apply_changes(&ledger, changes, &next_change, model->end_ns);
    if (figures->n_buffers > 0)
        g_qsort_with_data(figures->buffers, (int)figures->n_buffers, sizeof *figures->buffers,
                          compare_buffers, NULL);
    return figures;
}

void clg_memory_figures_free(ClgMemoryFigures *figures)
{
    if (figures == NULL)
        return;
    g_free(figures->steps);
    g_free(figures->buffers);
    g_free(figures);
}
