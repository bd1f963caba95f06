#include "libtrace/analysis/rules/suspects.h"

#include "libtrace/model/describe.h"

#include <CL/cl.h>
#include <stdlib.h>

enum { PAGE_BYTES = 4096 };

/* A held command, and the one it was held for. */
typedef struct {
    const ClgScene *scene;
    ClgIndex held;
    ClgIndex blocker;
} Pair;

typedef struct {
    bool (*applies)(const Pair *pair);
    const char *(*describe)(ClgDraft *draft, const Pair *pair); /* or NULL for `words` */
    const char *words;
    const char *advice;
    double weight;         /* how telling it is when it applies to every pair */
    ClgRemedy remedies[2]; /* each is an option; CLG_REMEDY_UNKNOWN for none */
} Suspect;

ClgIndex clg_suspects_fresh_host_memory(const ClgScene *scene, ClgIndex command)
{
    uint32_t n_uses = 0;
    const ClgUse *uses = clg_uses_of_command(scene->model, command, &n_uses);
    for (uint32_t i = 0; i < MIN(n_uses, CLG_MOST_USES); i++) {
        ClgIndex memory = uses[i].memory;
        if (scene->storage->first_user[memory] == command &&
            (scene->model->memories[memory].flags & (CL_MEM_USE_HOST_PTR | CL_MEM_COPY_HOST_PTR)))
            return memory;
    }
    return CLG_NONE;
}

/* A buffer in host memory that the command may write; one that is also readable by preference. */
static const ClgMemory *find_host_buffer(const ClgModel *model, ClgIndex command)
{
    uint32_t n_uses = 0;
    const ClgUse *uses = clg_uses_of_command(model, command, &n_uses);
    const ClgMemory *found = NULL;
    for (uint32_t i = 0; i < MIN(n_uses, CLG_MOST_USES); i++) {
        const ClgMemory *memory = &model->memories[uses[i].memory];
        if ((memory->flags & CL_MEM_USE_HOST_PTR) && (uses[i].access & CLG_ACCESS_WRITE) &&
            (found == NULL || !(memory->flags & CL_MEM_WRITE_ONLY)))
            found = memory;
    }
    return found;
}

static const char *say_buffer(ClgDraft *draft, const ClgMemory *memory)
{
    g_autofree char *flags = clg_describe_memory_flags(memory->flags);
    return clg_say(draft, "%s, %s", flags, clg_say_bytes(draft, memory->size));
}

static bool is_first_use(const Pair *pair)
{
    return clg_suspects_fresh_host_memory(pair->scene, pair->held) != CLG_NONE;
}

static bool stalled_on_first_use(const Pair *pair)
{
    ClgIndex call = pair->scene->model->commands[pair->held].call;
    return (pair->scene->graph->call_flags[call] & CLG_IS_STALLED) && is_first_use(pair);
}

static bool quietly_first_use(const Pair *pair)
{
    return is_first_use(pair) && !stalled_on_first_use(pair);
}

static const char *say_first_use(ClgDraft *draft, const Pair *pair)
{
    ClgIndex memory = clg_suspects_fresh_host_memory(pair->scene, pair->held);
    return clg_say(draft, "the first use of a buffer with host data (%s)",
                   say_buffer(draft, &pair->scene->model->memories[memory]));
}

static bool has_read_write_host_buffer(const Pair *pair)
{
    const ClgMemory *memory = find_host_buffer(pair->scene->model, pair->held);
    return memory != NULL && !(memory->flags & CL_MEM_WRITE_ONLY);
}

static const char *say_flags(ClgDraft *draft, const Pair *pair)
{
    return clg_say(draft, "the buffers and their flags (%s)",
                   say_buffer(draft, find_host_buffer(pair->scene->model, pair->held)));
}

static bool has_neighbouring_ranges(const Pair *pair)
{
    const ClgMemory *a = find_host_buffer(pair->scene->model, pair->held);
    const ClgMemory *b = find_host_buffer(pair->scene->model, pair->blocker);
    return a != NULL && b != NULL && a->host_address != 0 &&
           a->host_address / PAGE_BYTES <= (b->host_address + b->size - 1) / PAGE_BYTES &&
           b->host_address / PAGE_BYTES <= (a->host_address + a->size - 1) / PAGE_BYTES;
}

static const ClgQueue *queue_of(const Pair *pair, ClgIndex command)
{
    return clg_queue_of_command(pair->scene->model, command);
}

static bool never_overlaps(const Pair *pair)
{
    return !clg_capacity_engine(pair->scene->graph->capacity, pair->held)->saw_overlap;
}

static bool queue_never_reorders(const Pair *pair)
{
    return queue_of(pair, pair->held) == queue_of(pair, pair->blocker) && never_overlaps(pair);
}

/* Only where the count of compute units means something, which on an FPGA it does not. */
static bool is_filled(const Pair *pair)
{
    const ClgDevice *device = &pair->scene->model->devices[queue_of(pair, pair->held)->device];
    return device->compute_units == 1 && never_overlaps(pair) &&
           clg_traits_of_device(device)->units != CLG_UNITS_SAY_NOTHING;
}

static bool shares_context(const Pair *pair)
{
    const ClgQueue *a = queue_of(pair, pair->held);
    const ClgQueue *b = queue_of(pair, pair->blocker);
    return a != b && a->context == b->context;
}

static bool shares_device(const Pair *pair)
{
    return queue_of(pair, pair->held)->device == queue_of(pair, pair->blocker)->device &&
           never_overlaps(pair);
}

static const Suspect suspects[] = {
    {is_filled,
     NULL,
     "the device has one compute unit, which one kernel already fills",
     "Give it more compute units, or use more devices.",
     1.0,
     {{0}}},
    {stalled_on_first_use,
     say_first_use,
     NULL,
     "Use each buffer once beforehand, or fill it with clEnqueueWriteBuffer.",
     0.95,
     {{.kind = CLG_REMEDY_WARM_UP_BUFFERS}}},
    {has_read_write_host_buffer,
     say_flags,
     NULL,
     "Make outputs WRITE_ONLY and inputs READ_ONLY, or drop USE_HOST_PTR.",
     0.9,
     {{.kind = CLG_REMEDY_BUFFER_FLAGS,
       .added_flags = CL_MEM_WRITE_ONLY,
       .removed_flags = CL_MEM_READ_WRITE},
      {.kind = CLG_REMEDY_BUFFER_FLAGS,
       .added_flags = CL_MEM_COPY_HOST_PTR,
       .removed_flags = CL_MEM_USE_HOST_PTR}}},
    {has_neighbouring_ranges,
     NULL,
     "buffers on neighbouring host ranges, within one page",
     "Put each buffer's host memory on pages of its own.",
     0.8,
     {{.kind = CLG_REMEDY_OWN_PAGES}}},
    {queue_never_reorders,
     NULL,
     "an out-of-order queue that never runs two commands at once",
     "Try several in-order queues.",
     0.7,
     {{.kind = CLG_REMEDY_OWN_QUEUE}}},
    {quietly_first_use,
     say_first_use,
     NULL,
     "Use each buffer once beforehand.",
     0.6,
     {{.kind = CLG_REMEDY_WARM_UP_BUFFERS}}},
    {shares_device,
     NULL,
     "a driver or device that runs one kernel at a time",
     "Merge the launches into one larger launch.",
     0.4,
     {{.kind = CLG_REMEDY_FUSE_KERNELS}}},
    {shares_context,
     NULL,
     "the context that the queues share",
     "Try a context for each queue.",
     0.3,
     {{.kind = CLG_REMEDY_OWN_CONTEXT}}},
};

typedef struct {
    const Suspect *suspect;
    uint32_t n_pairs;
    Pair example;
} Score;

static int compare_scores(const void *first, const void *second)
{
    const Score *a = first;
    const Score *b = second;
    double difference = b->suspect->weight * b->n_pairs - a->suspect->weight * a->n_pairs;
    return (difference > 0) - (difference < 0);
}

static Pair pair_of(const ClgDraft *draft, uint32_t instance)
{
    ClgIndex held = clg_call_command(draft->scene->model, draft->finding->instances[instance]);
    return (Pair){draft->scene, held, draft->scene->graph->gates[held].source};
}

static void mark_host_buffer(const ClgModel *model, uint8_t *buffers, ClgIndex command)
{
    const ClgMemory *memory = find_host_buffer(model, command);
    if (memory != NULL)
        clg_bit_set(buffers, (ClgIndex)(memory - model->memories));
}

/* A bit for each call that the cure for a suspect changes: the enqueues of the held commands, or
 * the calls that made the buffers of both commands. */
static uint8_t *mark_calls(const ClgDraft *draft, const Suspect *suspect)
{
    const ClgModel *model = draft->scene->model;
    ClgRemedyKind kind = suspect->remedies[0].kind;
    bool changes_buffers = kind == CLG_REMEDY_BUFFER_FLAGS || kind == CLG_REMEDY_OWN_PAGES;
    uint8_t *calls = clg_bits_new(model->n_calls);
    g_autofree uint8_t *buffers = clg_bits_new(model->n_memories);
    for (uint32_t i = 0; i < draft->finding->count; i++) {
        Pair pair = pair_of(draft, i);
        if (!suspect->applies(&pair))
            continue;
        if (changes_buffers) {
            mark_host_buffer(model, buffers, pair.held);
            mark_host_buffer(model, buffers, pair.blocker);
        } else {
            clg_bit_set(calls, draft->finding->instances[i]);
        }
    }
    for (ClgIndex call = 0; changes_buffers && call < model->n_calls; call++) {
        ClgIndex object = model->calls[call].object;
        if (clg_call_site(model, call)->kind == CLG_CALL_CREATE_MEMORY && object != CLG_NONE &&
            clg_bit_is_set(buffers, object))
            clg_bit_set(calls, call);
    }
    return calls;
}

static void add_options(ClgDraft *draft, const Suspect *suspect)
{
    GArray *remedies = draft->finding->remedies;
    g_autofree uint8_t *calls = mark_calls(draft, suspect);
    for (size_t i = 0;
         i < G_N_ELEMENTS(suspect->remedies) && suspect->remedies[i].kind != CLG_REMEDY_UNKNOWN;
         i++) {
        ClgRemedy pattern = suspect->remedies[i];
        pattern.other_site = CLG_NONE;
        pattern.option = remedies->len > 0
                             ? g_array_index(remedies, ClgRemedy, remedies->len - 1).option + 1
                             : 1;
        clg_remedies_add(remedies, draft->scene->model, pattern, calls);
    }
}

const char *clg_suspects_explain(ClgDraft *draft)
{
    uint32_t n_pairs = draft->finding->count;
    Score scores[G_N_ELEMENTS(suspects)] = {0};
    for (size_t i = 0; i < G_N_ELEMENTS(suspects); i++) {
        scores[i].suspect = &suspects[i];
        for (uint32_t instance = 0; instance < n_pairs; instance++) {
            Pair pair = pair_of(draft, instance);
            if (suspects[i].applies(&pair) && scores[i].n_pairs++ == 0)
                scores[i].example = pair;
        }
    }
    qsort(scores, G_N_ELEMENTS(scores), sizeof(Score), compare_scores);

    const char *advice = "The cause is unknown: nothing in the trace marks these commands out. "
                         "Try another driver, or one larger launch.";
    for (uint32_t i = 0; i < G_N_ELEMENTS(scores) && scores[i].n_pairs > 0; i++) {
        const Suspect *suspect = scores[i].suspect;
        const char *words =
            suspect->describe ? suspect->describe(draft, &scores[i].example) : suspect->words;
        clg_draft_add_evidence(
            draft, "Suspect %u: %s; true of %u of %s. %s", i + 1, words, scores[i].n_pairs,
            clg_say_count(draft, n_pairs, "held command", "held commands"), suspect->advice);
        add_options(draft, suspect);
        if (i == 0)
            advice = clg_say(draft, "First suspect: %s. %s", words, suspect->advice);
    }
    return advice;
}
