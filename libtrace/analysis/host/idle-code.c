/* Sums the idle time of devices by the line that the host was on. */
#include "libtrace/analysis/host/idle.h"
#include "libtrace/model/keys.h"

/* Rows are first kept by stack, or by the next site where there is none. */
typedef struct {
    const ClgModel *model;
    ClgTime *by_stack;
    GArray *rows;
    ClgIndex *first_row; /* for each stack, each site and no site */
    GArray *next_row;    /* for each row: the next of its stack */
} Sums;

static void add_piece(const ClgIdlePiece *idle, void *data)
{
    Sums *sums = data;
    const ClgModel *model = sums->model;
    const ClgHostPiece *piece = &idle->piece;
    if (sums->by_stack != NULL && piece->stack != CLG_NONE)
        sums->by_stack[piece->stack] += clg_span_length(piece->span);
    else if (sums->by_stack != NULL && piece->call != CLG_NONE)
        sums->by_stack[model->n_stacks + model->calls[piece->call].site] +=
            clg_span_length(piece->span);
    if (clg_doing_is_in_call(piece->doing))
        return;
    ClgIndex frame = piece->stack != CLG_NONE ? model->stacks[piece->stack].own_frame : CLG_NONE;
    ClgIdleCode code = {frame,
                        frame != CLG_NONE ? piece->stack : CLG_NONE,
                        clg_site_or_none(model, piece->previous),
                        clg_site_or_none(model, piece->call),
                        piece->thread,
                        piece->doing,
                        idle->is_pacing,
                        idle->is_helper,
                        clg_span_length(piece->span)};
    ClgIndex *first = &sums->first_row[frame != CLG_NONE ? piece->stack
                                                         : model->n_stacks + MIN(code.site_after,
                                                                                 model->n_sites)];
    enum { LONGEST_SEARCH = 16 };
    ClgIndex at = *first;
    for (int i = 0; at != CLG_NONE && i < LONGEST_SEARCH;
         i++, at = g_array_index(sums->next_row, ClgIndex, at)) {
        ClgIdleCode *known = &g_array_index(sums->rows, ClgIdleCode, at);
        if (known->doing == code.doing && known->is_pacing == code.is_pacing &&
            known->is_helper == code.is_helper &&
            (frame != CLG_NONE || known->site_before == code.site_before)) {
            known->idle_ns += code.idle_ns;
            return;
        }
    }
    g_array_append_val(sums->next_row, *first);
    *first = sums->rows->len;
    g_array_append_val(sums->rows, code);
}

static void add_place(ClgKey *key, size_t at, const ClgModel *model, ClgIndex site)
{
    ClgKey place = clg_key_of_place(
        site != CLG_NONE ? clg_stack_own_frame(model, model->sites[site].stack) : NULL);
    memcpy(&key->words[at], place.words, 2 * sizeof *place.words);
}

static ClgKey key_of(const ClgModel *model, const ClgIdleCode *code)
{
    ClgKey key = clg_key_of_code(clg_frame_at(model, code->frame));
    key.words[2] = (uint64_t)code->doing * 2 + code->is_pacing;
    if (code->frame == CLG_NONE) {
        add_place(&key, 3, model, code->site_before);
        add_place(&key, 5, model, code->site_after);
    }
    return key;
}

static int compare_codes(const void *a, const void *b)
{
    return clg_time_compare(((const ClgIdleCode *)b)->idle_ns, ((const ClgIdleCode *)a)->idle_ns);
}

GArray *clg_sum_idle_code(const ClgHost *host, const ClgGraph *graph, const uint8_t *left_out,
                          ClgSpan within, ClgTime *by_stack)
{
    const ClgModel *model = graph->model;
    size_t n_slots = (size_t)model->n_stacks + model->n_sites + 1;
    g_autoptr(GArray) rows = g_array_new(FALSE, FALSE, sizeof(ClgIdleCode));
    g_autoptr(GArray) next_row = g_array_new(FALSE, FALSE, sizeof(ClgIndex));
    g_autofree ClgIndex *first_row = clg_indexes_new(n_slots);
    clg_walk_idle_time(host, graph, left_out, within, add_piece,
                       &(Sums){model, by_stack, rows, first_row, next_row});

    g_array_sort(rows, compare_codes);
    g_autoptr(GHashTable) keys = clg_keys_new();
    GArray *lines = g_array_new(FALSE, FALSE, sizeof(ClgIdleCode));
    for (guint i = 0; i < rows->len; i++) {
        const ClgIdleCode *code = &g_array_index(rows, ClgIdleCode, i);
        ClgIndex line = clg_keys_number(keys, key_of(model, code));
        if (line == lines->len)
            g_array_append_vals(lines, code, 1);
        else
            clg_time_add(&g_array_index(lines, ClgIdleCode, line).idle_ns, code->idle_ns);
    }
    g_array_sort(lines, compare_codes);
    return lines;
}
