#include "viewer/timeline/flame.h"

enum { PIECES_PER_CELL = 4 };

typedef struct {
    const ClgTrace *trace;
    GArray *slices;
    ClgSpan cell; /* that the next piece stands for; empty where pieces are exact */
} Probe;

static void add_slice(Probe *probe, ClgSpan span, ClgGlimpse seen)
{
    ClgHostSlice slice = {span, seen.function, seen.stack, seen.doing};
    g_array_append_val(probe->slices, slice);
}

static void add_piece(const ClgHostPiece *piece, void *data)
{
    Probe *probe = data;
    add_slice(probe, clg_span_length(probe->cell) > 0 ? probe->cell : piece->span,
              clg_glimpse_of_piece(probe->trace->functions, probe->trace->model, piece));
}

GArray *clg_flame_probe(const ClgTrace *trace, ClgIndex thread, ClgSpan span, ClgTime cell_ns)
{
    const ClgModel *model = trace->model;
    const ClgHost *host = trace->analysis->host;
    const ClgProcess *process = &model->processes[model->threads[thread].process];
    Probe probe = {trace, g_array_new(FALSE, FALSE, sizeof(ClgHostSlice)), {0, 0}};
    span = clg_span_intersect(span, (ClgSpan){process->begin_ns, process->end_ns});
    int64_t n_pieces = (int64_t)clg_first_call_from(model, span.end_ns) -
                       clg_first_call_from(model, span.begin_ns) +
                       clg_host_sample_after(&host->threads[thread], span.end_ns) -
                       clg_host_sample_after(&host->threads[thread], span.begin_ns);
    if (n_pieces / PIECES_PER_CELL <= clg_span_length(span) / cell_ns) {
        clg_host_walk(host, thread, span, NULL, add_piece, &probe);
        return probe.slices;
    }
    uint32_t hint = 0;
    /* Cells keep their places in time, so that panning does not change what they show. */
    for (ClgTime at = span.begin_ns / cell_ns * cell_ns; at < span.end_ns; at += cell_ns) {
        probe.cell = clg_span_intersect(span, (ClgSpan){at, at + cell_ns});
        ClgTime middle = probe.cell.begin_ns + clg_span_length(probe.cell) / 2;
        const ClgGlimpse *seen =
            clg_glimpse_near(&trace->overview->of_thread[thread], middle, cell_ns / 2);
        if (seen != NULL)
            add_slice(&probe, probe.cell, *seen);
        else
            clg_host_walk(host, thread, (ClgSpan){middle, middle + 1}, &hint, add_piece, &probe);
    }
    return probe.slices;
}

static ClgIndex function_on_level(const ClgCallTree *tree, ClgIndex function, uint32_t depth,
                                  bool is_last)
{
    while (function != CLG_NONE && !is_last && tree->nodes[function].depth > depth)
        function = tree->nodes[function].parent;
    return function != CLG_NONE && tree->nodes[function].depth >= depth ? function : CLG_NONE;
}

GArray *clg_flame_level(const ClgTrace *trace, const ClgRow *row, const GArray *probed,
                        uint32_t level, uint32_t n_levels)
{
    GArray *slices = g_array_new(FALSE, FALSE, sizeof(ClgHostSlice));
    bool of_states = row->kind == CLG_ROW_STATE;
    for (guint i = 0; i < probed->len; i++) {
        ClgHostSlice slice = g_array_index(probed, ClgHostSlice, i);
        if (!of_states)
            slice.function = function_on_level(trace->functions, slice.function,
                                               row->first_depth + level, level + 1 == n_levels);
        if (of_states ? slice.doing >= CLG_DOING_UNKNOWN : slice.function == CLG_NONE)
            continue;
        ClgHostSlice *last =
            slices->len > 0 ? &g_array_index(slices, ClgHostSlice, slices->len - 1) : NULL;
        if (last != NULL && last->span.end_ns == slice.span.begin_ns &&
            (of_states ? last->doing == slice.doing : last->function == slice.function))
            last->span.end_ns = slice.span.end_ns;
        else
            g_array_append_val(slices, slice);
    }
    return slices;
}
