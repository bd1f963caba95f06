#include "libtrace/analysis/host/walk.h"

#include "libtrace/model/keys.h"

static void list_calls(ClgHost *host)
{
    const ClgModel *model = host->model;
    for (ClgIndex call = 0; call < model->n_calls; call++)
        host->threads[clg_thread_of_call(model, call)].n_calls++;
    ClgIndex *next = host->all_calls = g_new(ClgIndex, model->n_calls + 1);
    for (ClgIndex i = 0; i < model->n_threads; i++) {
        host->threads[i].calls = next;
        next += host->threads[i].n_calls;
        host->threads[i].n_calls = 0;
    }
    g_autofree ClgTime *free_from = g_new0(ClgTime, model->n_threads + 1);
    for (ClgIndex call = 0; call < model->n_calls; call++) {
        ClgIndex index = clg_thread_of_call(model, call);
        if (model->calls[call].begin_ns < free_from[index])
            continue;
        free_from[index] = MAX(model->calls[call].begin_ns, clg_call_end(model, call));
        host->threads[index].calls[host->threads[index].n_calls++] = call;
    }
}

static void list_samples(ClgHost *host)
{
    const ClgModel *model = host->model;
    for (ClgIndex i = 0; i < model->n_host_samples; i++) {
        const ClgHostSample *sample = &model->host_samples[i];
        ClgHostThread *thread = &host->threads[sample->thread];
        if (thread->n_samples++ == 0)
            thread->samples = sample;
        if (sample->state == CLG_THREAD_RUNNING)
            thread->running_ns += sample->end_ns - sample->at_ns;
    }
}

/* The position of the first call that ends after a time. */
static uint32_t find_call(const ClgModel *model, const ClgHostThread *thread, ClgTime at_ns,
                          uint32_t hint)
{
    uint32_t low = 0;
    uint32_t past = thread->n_calls;
    if (hint > 0 && hint <= past && clg_call_end(model, thread->calls[hint - 1]) <= at_ns) {
        low = hint;
        for (uint32_t step = 1; low + step < past; step *= 2) {
            if (clg_call_end(model, thread->calls[low + step - 1]) > at_ns)
                past = low + step;
            else
                low += step;
        }
    }
    while (low < past) {
        uint32_t middle = low + (past - low) / 2;
        if (clg_call_end(model, thread->calls[middle]) <= at_ns)
            low = middle + 1;
        else
            past = middle;
    }
    return low;
}

uint32_t clg_host_sample_after(const ClgHostThread *thread, ClgTime at_ns)
{
    uint32_t low = 0;
    for (uint32_t past = thread->n_samples; low < past;) {
        uint32_t middle = low + (past - low) / 2;
        if (thread->samples[middle].end_ns <= at_ns)
            low = middle + 1;
        else
            past = middle;
    }
    return low;
}

static inline ClgHostPiece piece_before(const ClgHost *host, ClgIndex index, uint32_t position)
{
    const ClgHostThread *thread = &host->threads[index];
    return (ClgHostPiece){
        .thread = index,
        .stack = CLG_NONE,
        .call = position < thread->n_calls ? thread->calls[position] : CLG_NONE,
        .previous = position > 0 ? thread->calls[position - 1] : CLG_NONE,
        .doing = CLG_DOING_UNKNOWN,
    };
}

/* Stretches are alike if they lie between the same two sites, and their lengths are within about a
 * factor of eight. The result is never NULL. */
static inline gpointer stratum_of(const ClgModel *model, const ClgHostPiece *piece, ClgSpan stretch)
{
    uint64_t sites = (uint64_t)clg_site_or_none(model, piece->call) * 0x9e3779b97f4a7c15U +
                     clg_site_or_none(model, piece->previous);
    return GSIZE_TO_POINTER(sites * 32 + 1 +
                            g_bit_storage((gulong)MAX(clg_span_length(stretch), 0)) / 3);
}

static void sort_into_strata(ClgHost *host, ClgIndex index)
{
    const ClgHostThread *thread = &host->threads[index];
    uint32_t position = 0;
    for (uint32_t i = 0; i < thread->n_samples; i++) {
        const ClgHostSample *sample = &thread->samples[i];
        position = find_call(host->model, thread, sample->at_ns, position);
        ClgHostPiece piece = piece_before(host, index, position);
        ClgSpan stretch = clg_host_stretch_of(host->model, &piece);
        if (sample->at_ns >= stretch.end_ns || piece.call == CLG_NONE ||
            piece.previous == CLG_NONE || sample->state == CLG_THREAD_STOPPED)
            continue;
        gpointer key = stratum_of(host->model, &piece, stretch);
        GPtrArray *samples = g_hash_table_lookup(host->strata, key);
        if (samples == NULL)
            g_hash_table_insert(host->strata, key, samples = g_ptr_array_new());
        g_ptr_array_add(samples, (gpointer)sample);
    }
}

/* The own line of a stack, with the function that it calls there. */
static ClgKey key_of_call(const ClgModel *model, ClgIndex index)
{
    const ClgStack *stack = &model->stacks[index];
    ClgKey key = clg_key_of_place(clg_frame_at(model, stack->own_frame));
    if (stack->own_frame != CLG_NONE && stack->own_frame > stack->first)
        key.words[2] = (uintptr_t)model->frames[stack->own_frame - 1].function;
    return key;
}

/* A thread that takes short sleeps is often sampled just as it wakes, and so as running. */
static void find_naps(ClgHost *host)
{
    const ClgModel *model = host->model;
    g_autoptr(GHashTable) keys = clg_keys_new();
    host->naps = clg_bits_new(model->n_stacks);
    for (ClgIndex i = 0; i < model->n_host_samples; i++) {
        ClgIndex stack = model->host_samples[i].stack;
        if (model->host_samples[i].on_timer && stack != CLG_NONE &&
            !clg_bit_is_set(host->naps, stack)) {
            clg_bit_set(host->naps, stack);
            clg_keys_number(keys, key_of_call(model, stack));
        }
    }
    uint32_t n_naps = g_hash_table_size(keys);
    for (ClgIndex stack = 0; n_naps > 0 && stack < model->n_stacks; stack++) {
        ClgKey key = key_of_call(model, stack);
        if (key.words[2] != 0 && clg_keys_number(keys, key) < n_naps)
            clg_bit_set(host->naps, stack);
    }
}

ClgHost *clg_host_new_without_calls(const ClgModel *model)
{
    ClgHost *host = g_new0(ClgHost, 1);
    host->model = model;
    host->threads = g_new0(ClgHostThread, model->n_threads + 1);
    host->strata = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_ptr_array_unref);
    list_samples(host);
    find_naps(host);
    return host;
}

ClgHost *clg_host_new(const ClgModel *model)
{
    ClgHost *host = clg_host_new_without_calls(model);
    list_calls(host);
    for (ClgIndex i = 0; i < model->n_threads; i++)
        sort_into_strata(host, i);
    return host;
}

void clg_host_free(ClgHost *host)
{
    if (host == NULL)
        return;
    g_hash_table_unref(host->strata);
    g_free(host->naps);
    g_free(host->all_calls);
    g_free(host->threads);
    g_free(host);
}

typedef struct {
    const ClgHost *host;
    ClgSpan left; /* still to be visited */
    ClgHostVisitor *visit;
    void *data;
    uint32_t sample; /* none before it ends after `left` begins */
    /* The last strata that were looked up, as a loop's stretches are mostly of a few. */
    struct {
        gpointer stratum;
        const GPtrArray *alike;
    } recent[4];
} Walk;

static inline void visit_until(Walk *walk, ClgHostPiece *piece, ClgTime end_ns)
{
    piece->span = (ClgSpan){walk->left.begin_ns, MIN(end_ns, walk->left.end_ns)};
    if (piece->span.end_ns <= piece->span.begin_ns)
        return;
    walk->left.begin_ns = piece->span.end_ns;
    walk->visit(piece, walk->data);
}

/* `sample` may be NULL. */
static inline void visit_sample(Walk *walk, ClgHostPiece *piece, ClgTime end_ns,
                                const ClgHostSample *sample)
{
    piece->sample = sample;
    piece->stack = sample != NULL ? sample->stack : CLG_NONE;
    piece->doing = sample != NULL ? (ClgDoing)sample->state : CLG_DOING_UNKNOWN;
    visit_until(walk, piece, end_ns);
}

static const ClgHostSample *borrow_sample(Walk *walk, const ClgHostPiece *piece, ClgSpan stretch)
{
    gpointer stratum = stratum_of(walk->host->model, piece, stretch);
    __typeof__(walk->recent[0]) *recent =
        &walk->recent[(size_t)stratum % G_N_ELEMENTS(walk->recent)];
    if (recent->stratum != stratum)
        recent->alike = g_hash_table_lookup(walk->host->strata, recent->stratum = stratum);
    const GPtrArray *alike = recent->alike;
    return alike != NULL ? alike->pdata[(uint64_t)(piece->call * 2654435761U) * alike->len >> 32]
                         : NULL;
}

/* The first sample of a stretch also stands for the time since the call, unless sampling had not
 * begun. */
static void walk_stretch(Walk *walk, ClgHostPiece *piece)
{
    const ClgHostThread *thread = &walk->host->threads[piece->thread];
    ClgSpan stretch = clg_host_stretch_of(walk->host->model, piece);
    if (piece->call == CLG_NONE)
        stretch.end_ns = MAX(stretch.end_ns, walk->left.end_ns);
    while (walk->sample < thread->n_samples &&
           (thread->samples[walk->sample].at_ns < stretch.begin_ns ||
            thread->samples[walk->sample].end_ns <= walk->left.begin_ns))
        walk->sample++;
    uint32_t i = walk->sample;
    bool is_sampled = i > 0 && thread->samples[i - 1].at_ns >= stretch.begin_ns;
    for (; i < thread->n_samples && thread->samples[i].at_ns < stretch.end_ns &&
           clg_span_length(walk->left) > 0;
         i++) {
        const ClgHostSample *sample = &thread->samples[i];
        if (i == 0 || sample[-1].end_ns < sample->at_ns)
            visit_sample(walk, piece, sample->at_ns, NULL);
        visit_sample(walk, piece, MIN(sample->end_ns, stretch.end_ns), sample);
        is_sampled = true;
    }
    const ClgHostSample *borrowed =
        !is_sampled && thread->n_samples > 0 ? borrow_sample(walk, piece, stretch) : NULL;
    piece->is_inferred = borrowed != NULL;
    visit_sample(walk, piece, stretch.end_ns, borrowed);
}

static ClgDoing doing_of(const ClgSite *site)
{
    if (site->kind == CLG_CALL_BUILD)
        return CLG_DOING_BUILDING;
    return site->blocking || site->kind == CLG_CALL_POLL ? CLG_DOING_WAITING : CLG_DOING_CALLING;
}

void clg_host_walk(const ClgHost *host, ClgIndex thread, ClgSpan span, uint32_t *hint,
                   ClgHostVisitor visit, void *data)
{
    const ClgModel *model = host->model;
    const ClgHostThread *track = &host->threads[thread];
    Walk walk = {host, span, visit, data, .sample = clg_host_sample_after(track, span.begin_ns)};
    uint32_t position = find_call(model, track, span.begin_ns, hint != NULL ? *hint : 0);
    if (hint != NULL)
        *hint = position;
    for (; clg_span_length(walk.left) > 0; position++) {
        ClgHostPiece piece = piece_before(host, thread, position);
        if (piece.call == CLG_NONE || model->calls[piece.call].begin_ns > walk.left.begin_ns)
            walk_stretch(&walk, &piece);
        if (piece.call == CLG_NONE)
            break;
        const ClgSite *site = clg_call_site(model, piece.call);
        piece.stack = site->stack;
        piece.doing = doing_of(site);
        piece.sample = NULL;
        piece.is_inferred = false;
        visit_until(&walk, &piece, clg_call_end(model, piece.call));
    }
}

static void add_doing(const ClgHostPiece *piece, void *doing_ns)
{
    ((ClgTime *)doing_ns)[piece->doing] += clg_span_length(piece->span);
}

void clg_host_weigh_doings(const ClgHost *host, ClgIndex thread, ClgSpan span, uint32_t *hint,
                           ClgTime weights[CLG_N_DOINGS])
{
    enum { MOST_WALKED = 16, MOST_PROBES = 256, PROBES_IN_RUN = 4000 };
    const ClgHostThread *track = &host->threads[thread];
    *hint = find_call(host->model, track, span.begin_ns, *hint);
    ClgTime n_probes =
        MIN(1 + clg_span_length(span) / (host->model->end_ns / PROBES_IN_RUN + 1), MOST_PROBES);
    uint64_t beyond = (uint64_t)*hint + MOST_WALKED + (uint64_t)n_probes;
    if (beyond >= track->n_calls ||
        host->model->calls[track->calls[beyond]].begin_ns >= span.end_ns) {
        clg_host_walk(host, thread, span, hint, add_doing, weights);
        return;
    }
    uint32_t position = *hint;
    for (ClgTime i = 0; i < n_probes; i++) {
        ClgTime at_ns = span.begin_ns + clg_span_length(span) / (2 * n_probes) * (2 * i + 1);
        clg_host_walk(host, thread, (ClgSpan){at_ns, at_ns + 1}, &position, add_doing, weights);
    }
}
