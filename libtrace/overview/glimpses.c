#include "libtrace/overview/glimpses.h"

enum { CALLS_PER_GLIMPSE = 64, FEWEST_GLIMPSES = 1024 };

ClgGlimpse clg_glimpse_of_piece(const ClgCallTree *functions, const ClgModel *model,
                                const ClgHostPiece *piece)
{
    ClgGlimpse glimpse = {clg_call_tree_find(functions, model, piece),
                          piece->is_inferred ? CLG_NONE : piece->stack, piece->doing};
    if (glimpse.stack == CLG_NONE && piece->call != CLG_NONE)
        glimpse.stack = clg_call_site(model, piece->call)->stack;
    return glimpse;
}

typedef struct {
    const ClgCallTree *functions;
    const ClgModel *model;
    ClgGlimpse *next;
} Taker;

static void take(const ClgHostPiece *piece, void *data)
{
    Taker *taker = data;
    *taker->next++ = clg_glimpse_of_piece(taker->functions, taker->model, piece);
}

ClgGlimpses clg_take_glimpses(const ClgCallTree *functions, const ClgHost *host, ClgIndex thread)
{
    const ClgModel *model = host->model;
    const ClgHostThread *own = &host->threads[thread];
    if (own->n_calls == 0 || model->n_calls / CALLS_PER_GLIMPSE < FEWEST_GLIMPSES)
        return (ClgGlimpses){0};
    uint32_t count = MAX(own->n_calls / CALLS_PER_GLIMPSE, MIN(own->n_calls, FEWEST_GLIMPSES));
    ClgTime begin_ns = model->calls[own->calls[0]].begin_ns;
    ClgTime length_ns = MAX(0, clg_call_end(model, own->calls[own->n_calls - 1]) - begin_ns);
    ClgGlimpses taken = {begin_ns, length_ns / count + 1, g_new(ClgGlimpse, count), count};
    Taker taker = {functions, model, taken.glimpses};
    for (uint32_t i = 0, hint = 0; i < count; i++) {
        ClgTime at_ns = begin_ns + i * taken.period_ns + taken.period_ns / 2;
        /* Reading on in order is quicker than the search, each step of which misses the cache. */
        while (hint < own->n_calls && clg_call_end(model, own->calls[hint]) <= at_ns)
            hint++;
        clg_host_walk(host, thread, (ClgSpan){at_ns, at_ns + 1}, &hint, take, &taker);
    }
    return taken;
}

const ClgGlimpse *clg_glimpse_near(const ClgGlimpses *glimpses, ClgTime at_ns, ClgTime slack_ns)
{
    if (glimpses->n_glimpses == 0 || glimpses->period_ns / 2 > slack_ns ||
        at_ns < glimpses->begin_ns)
        return NULL;
    ClgTime index = (at_ns - glimpses->begin_ns) / glimpses->period_ns;
    return index < glimpses->n_glimpses ? &glimpses->glimpses[index] : NULL;
}
