#include "libtrace/summary/steps.h"

#include "libtrace/model/keys.h"

enum { MOST_STEPS = 500, NOTABLE_PART = 10 };

typedef struct {
    ClgStepItem item;
    double ns;
    double doing_ns[CLG_N_DOINGS];
} Sum;

typedef struct {
    const ClgHost *host;
    GHashTable *keys;
    GArray *sums;
    ClgIndex *sum_of; /* for each stack, the time before each site, and each shape */
    double weight;    /* of the step being added */
    double length_ns;
    double doing_ns[CLG_N_DOINGS];
    double kernels_ns;
    double transfers_ns;
    double n_commands;
} Profiler;

static Profiler begin_profile(const ClgHost *host)
{
    const ClgModel *model = host->model;
    return (Profiler){
        host, clg_keys_new(), g_array_new(FALSE, TRUE, sizeof(Sum)),
        .sum_of = clg_indexes_new((size_t)model->n_stacks + model->n_sites + model->n_shapes)};
}

static ClgIndex add_sum(Profiler *profiler, ClgIndex frame, ClgIndex shape_index, bool is_before)
{
    const ClgModel *model = profiler->host->model;
    ClgKey key = clg_key_of_code(clg_frame_at(model, frame));
    key.words[2] = is_before;
    if (shape_index != CLG_NONE) {
        const ClgShape *shape = &model->shapes[shape_index];
        key = (ClgKey){{0, 0, 0, (uintptr_t)shape->type, (uintptr_t)shape->name, shape->variant}};
    }
    ClgIndex index = clg_keys_number(profiler->keys, key);
    if (index == profiler->sums->len)
        g_array_append_val(profiler->sums,
                           ((Sum){.item = {frame, shape_index, .is_before = is_before}}));
    return index;
}

static inline Sum *find_sum(Profiler *profiler, size_t slot, ClgIndex frame, ClgIndex shape,
                            bool is_before)
{
    if (profiler->sum_of[slot] == CLG_NONE)
        profiler->sum_of[slot] = add_sum(profiler, frame, shape, is_before);
    return &g_array_index(profiler->sums, Sum, profiler->sum_of[slot]);
}

static void add_command(Profiler *profiler, ClgIndex command)
{
    const ClgModel *model = profiler->host->model;
    ClgIndex shape = model->commands[command].shape;
    double ns = clg_has_times(model, command)
                    ? profiler->weight * (double)clg_length_of_command(model, command)
                    : 0;
    Sum *sum = find_sum(profiler, (size_t)model->n_stacks + model->n_sites + shape, CLG_NONE, shape,
                        false);
    sum->ns += ns;
    sum->item.count += profiler->weight;
    profiler->n_commands += profiler->weight;
    profiler->kernels_ns += clg_is_kernel(model, command) ? ns : 0;
    profiler->transfers_ns += clg_command_kind_is_transfer(model->shapes[shape].kind) ? ns : 0;
}

static void add_piece(const ClgHostPiece *piece, void *data)
{
    Profiler *profiler = data;
    const ClgModel *model = profiler->host->model;
    double ns = profiler->weight * (double)clg_span_length(piece->span);
    profiler->length_ns += ns;
    profiler->doing_ns[piece->doing] += ns;
    bool is_before =
        piece->stack == CLG_NONE ||
        (model->stacks[piece->stack].own_frame == CLG_NONE && !clg_doing_is_in_call(piece->doing));
    if (is_before && piece->call == CLG_NONE)
        return;
    ClgIndex stack = is_before ? clg_call_site(model, piece->call)->stack : piece->stack;
    Sum *sum = find_sum(
        profiler, is_before ? (size_t)model->n_stacks + model->calls[piece->call].site : stack,
        model->stacks[stack].own_frame, CLG_NONE, is_before);
    sum->ns += ns;
    sum->doing_ns[piece->doing] += ns;
    if (!clg_doing_is_in_call(piece->doing))
        return;
    sum->item.count += profiler->weight;
    if (clg_call_command(model, piece->call) != CLG_NONE)
        add_command(profiler, clg_call_command(model, piece->call));
}

typedef struct {
    ClgSpan *steps; /* evenly spread over all */
    uint32_t n_steps;
    uint32_t n_all;
} Sample;

static bool is_steady_within(const ClgLoop *loop, ClgIndex step, ClgSpan lengths)
{
    ClgTime length = clg_span_length(loop->steps[step]);
    /* One comparison, as two would be branches that cannot be predicted. */
    bool is_within = (uint64_t)(length - lengths.begin_ns) <= (uint64_t)clg_span_length(lengths);
    return (step >= loop->n_warm_up || step == loop->typical) && is_within;
}

/* Of the steady steps whose lengths are in a range. */
static Sample sample_steps(const ClgLoop *loop, ClgSpan lengths)
{
    Sample sample = {0};
    for (ClgIndex i = 0; i < loop->n_steps; i++)
        sample.n_all += is_steady_within(loop, i, lengths);
    uint32_t count = MIN(sample.n_all, MOST_STEPS);
    for (uint32_t i = 0, seen = 0, next = 0; sample.n_steps < count; i++) {
        seen += is_steady_within(loop, i, lengths);
        if (seen > next) {
            CLG_MODEL_APPEND(&sample, steps, loop->steps[i]);
            next = (uint32_t)((uint64_t)sample.n_steps * sample.n_all / count);
        }
    }
    return sample;
}

static void add_mean(Profiler *profiler, const ClgLoop *loop, const ClgSpan *steps, uint32_t count,
                     double sign)
{
    profiler->weight = sign / MAX(count, 1);
    for (uint32_t i = 0; i < count; i++)
        clg_host_walk(profiler->host, loop->thread, steps[i], NULL, add_piece, profiler);
}

static int compare_items(const void *a, const void *b)
{
    return clg_time_compare(((const ClgStepItem *)b)->ns, ((const ClgStepItem *)a)->ns);
}

static ClgStepProfile end_profile(Profiler *profiler, uint32_t n_steps, double least_ns)
{
    ClgStepProfile profile = {n_steps, (ClgTime)profiler->length_ns,
                              .kernels_ns = (ClgTime)profiler->kernels_ns,
                              (ClgTime)profiler->transfers_ns, profiler->n_commands};
    for (ClgDoing doing = 0; doing < CLG_N_DOINGS; doing++)
        profile.doing_ns[doing] = (ClgTime)profiler->doing_ns[doing];
    for (guint i = 0; i < profiler->sums->len; i++) {
        Sum *sum = &g_array_index(profiler->sums, Sum, i);
        sum->item.ns = (ClgTime)sum->ns;
        for (ClgDoing doing = 0; doing < CLG_N_DOINGS; doing++)
            sum->item.doing =
                sum->doing_ns[doing] > sum->doing_ns[sum->item.doing] ? doing : sum->item.doing;
        if (sum->ns > least_ns)
            CLG_MODEL_APPEND(&profile, items, sum->item);
    }
    if (profile.n_items > 0)
        qsort(profile.items, profile.n_items, sizeof *profile.items, compare_items);
    g_hash_table_unref(profiler->keys);
    g_array_unref(profiler->sums);
    g_free(profiler->sum_of);
    return profile;
}

void clg_step_profile_clear(ClgStepProfile *profile)
{
    g_free(profile->items);
}

static ClgStepProfile profile_excess(const ClgHost *host, const ClgLoop *loop, Sample longer)
{
    Profiler profiler = begin_profile(host);
    add_mean(&profiler, loop, longer.steps, longer.n_steps, 1);
    add_mean(&profiler, loop, loop->examples, loop->n_examples, -1);
    return end_profile(&profiler, longer.n_all, MAX(profiler.length_ns, 0) / NOTABLE_PART);
}

void clg_profile_loop(const ClgHost *host, ClgLoop *loop)
{
    ClgTime margin = loop->median_ns / NOTABLE_PART;
    Sample usual =
        sample_steps(loop, (ClgSpan){loop->median_ns - margin, loop->median_ns + margin});
    loop->examples = usual.steps;
    loop->n_examples = usual.n_steps;
    Profiler profiler = begin_profile(host);
    add_mean(&profiler, loop, usual.steps, usual.n_steps, 1);
    loop->typical_step = end_profile(&profiler, usual.n_all, 0);
    if (loop->n_slow == 0)
        return;
    Sample slow = sample_steps(loop, (ClgSpan){loop->long_from_ns, CLG_MAX_TIME});
    loop->slow_excess = profile_excess(host, loop, slow);
    g_free(slow.steps);
}

ClgStepProfile clg_profile_excess(const ClgHost *host, const ClgLoop *loop, ClgIndex step)
{
    return profile_excess(host, loop, (Sample){&loop->steps[step], 1, 1});
}
