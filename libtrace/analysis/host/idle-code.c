#include "libtrace/analysis/host/idle-code.h"

#include "libtrace/model/own-code.h"

/* The rows of one stack are chained. Rows that have no stack are chained by the next site. */
typedef struct {
    const ClgModel *model;
    GArray *rows;
    ClgIndex *first_row; /* for each stack, each site and no site */
    GArray *next_row;    /* for each row */
} Sums;

static bool is_in_function_of(const ClgModel *model, ClgIndex stack, ClgIndex site)
{
    return site != CLG_NONE &&
           model->frames[model->stacks[stack].first].function == model->sites[site].function;
}

/* In start-up and teardown, only code that is as much the program's own as its enqueues is named.
 * The rest is an interpreter that starts, or libraries that load and unload. */
static ClgIndex find_frame(const ClgModel *model, const ClgIdlePiece *idle)
{
    ClgIndex stack = idle->piece.stack;
    ClgIndex frame = stack != CLG_NONE ? model->stacks[stack].own_frame : CLG_NONE;
    if (frame == CLG_NONE || idle->part == CLG_PART_HOST_WORK || idle->call == CLG_NONE)
        return frame;
    const ClgFrame *enqueuer = clg_stack_own_frame(model, clg_call_site(model, idle->call)->stack);
    return enqueuer == NULL || model->frames[frame].owner <= enqueuer->owner ? frame : CLG_NONE;
}

ClgIdleCode clg_idle_code_of(const ClgModel *model, const ClgIdlePiece *idle)
{
    const ClgHostPiece *piece = &idle->piece;
    ClgIndex frame = find_frame(model, idle);
    ClgIdleCode code = {
        .frame = frame,
        .stack = frame != CLG_NONE ? piece->stack : CLG_NONE,
        .site_before = clg_site_or_none(model, piece->previous),
        .site_after = clg_site_or_none(model, piece->call),
        .thread = piece->thread,
        .doing = piece->doing,
        .part = idle->part,
        .is_pacing = idle->is_pacing,
        .is_helper = idle->is_helper,
        .idle_ns = clg_span_length(piece->span),
    };
    if (piece->sample == NULL || frame == CLG_NONE)
        return code;
    /* A stack is read a moment after its sample, and the recorder works just outside a call's
     * times. So a sample that shows the call before or after it belongs to that call. */
    if (is_in_function_of(model, code.stack, code.site_before))
        code.site_after = code.site_before;
    if (is_in_function_of(model, code.stack, code.site_after))
        code.doing = CLG_DOING_CALLING;
    return code;
}

static bool is_same_row(const ClgModel *model, const ClgIdleCode *a, const ClgIdleCode *b)
{
    if (a->doing != b->doing || a->part != b->part || a->is_pacing != b->is_pacing ||
        a->is_helper != b->is_helper)
        return false;
    if (clg_doing_is_in_call(a->doing))
        return model->sites[a->site_after].function == model->sites[b->site_after].function;
    return a->frame != CLG_NONE || a->site_before == b->site_before;
}

/* A row that a short search misses is repeated, which does no harm. */
static void add_piece(const ClgIdlePiece *idle, void *data)
{
    enum { LONGEST_SEARCH = 16 };
    Sums *sums = data;
    const ClgModel *model = sums->model;
    ClgIdleCode code = clg_idle_code_of(model, idle);
    ClgIndex *first =
        &sums->first_row[code.stack != CLG_NONE
                             ? code.stack
                             : model->n_stacks + MIN(code.site_after, model->n_sites)];
    ClgIndex at = *first;
    for (int i = 0; at != CLG_NONE && i < LONGEST_SEARCH; i++) {
        ClgIdleCode *known = &g_array_index(sums->rows, ClgIdleCode, at);
        if (is_same_row(model, known, &code)) {
            clg_time_add(&known->idle_ns, code.idle_ns);
            return;
        }
        at = g_array_index(sums->next_row, ClgIndex, at);
    }
    g_array_append_val(sums->next_row, *first);
    *first = sums->rows->len;
    code.callee = clg_find_callee(model, code.stack);
    g_array_append_val(sums->rows, code);
}

static int compare_codes(const void *a, const void *b)
{
    return clg_time_compare(((const ClgIdleCode *)b)->idle_ns, ((const ClgIdleCode *)a)->idle_ns);
}

static Sums begin_sums(const ClgModel *model)
{
    return (Sums){model, g_array_new(FALSE, FALSE, sizeof(ClgIdleCode)),
                  clg_indexes_new((size_t)model->n_stacks + model->n_sites + 1),
                  g_array_new(FALSE, FALSE, sizeof(ClgIndex))};
}

static GArray *end_sums(Sums *sums)
{
    g_free(sums->first_row);
    g_array_unref(sums->next_row);
    g_array_sort(sums->rows, compare_codes);
    return sums->rows;
}

GArray *clg_sum_idle_stacks(const ClgHost *host, const ClgGraph *graph, const uint8_t *left_out,
                            ClgSpan within)
{
    Sums sums = begin_sums(host->model);
    clg_walk_idle_time(host, graph, left_out, within, add_piece, &sums);
    return end_sums(&sums);
}

GArray *clg_sum_thread_stacks(const ClgHost *host, ClgIndex thread, ClgSpan span)
{
    Sums sums = begin_sums(host->model);
    clg_walk_with_helpers(host, thread, span, add_piece, &sums);
    return end_sums(&sums);
}

static ClgLine line_of_site(const ClgModel *model, ClgIndex site)
{
    return clg_line_of(site != CLG_NONE ? clg_stack_own_frame(model, model->sites[site].stack)
                                        : NULL);
}

ClgKey clg_key_of_stretch(const ClgModel *model, const ClgIdleCode *code)
{
    ClgLine before = line_of_site(model, code->site_before);
    ClgLine after = line_of_site(model, code->site_after);
    return (ClgKey){
        {0, 0, (uintptr_t)before.path, before.position, (uintptr_t)after.path, after.position}};
}

/* Rows come largest first, so the first of a group gives it its stack and its thread. */
static GArray *join_rows(const ClgModel *model, const GArray *rows, bool by_callee)
{
    g_autoptr(GHashTable) keys = clg_keys_new();
    GArray *groups = g_array_new(FALSE, FALSE, sizeof(ClgIdleCode));
    g_autofree ClgTime *first_ns = g_new0(ClgTime, rows->len + 1);
    for (guint i = 0; i < rows->len; i++) {
        const ClgIdleCode *code = &g_array_index(rows, ClgIdleCode, i);
        if (clg_doing_is_in_call(code->doing))
            continue;
        ClgKey key = code->frame != CLG_NONE ? clg_key_of_code(&model->frames[code->frame])
                                             : clg_key_of_stretch(model, code);
        key.words[6] = code->doing;
        key.words[7] = code->is_pacing;
        key.words[8] = code->part;
        key.words[9] = by_callee ? (uintptr_t)code->callee : 0;
        ClgIndex number = clg_keys_number(keys, key);
        if (number == groups->len) {
            g_array_append_vals(groups, code, 1);
            first_ns[number] = code->idle_ns;
            continue;
        }
        ClgIdleCode *group = &g_array_index(groups, ClgIdleCode, number);
        clg_time_add(&group->idle_ns, code->idle_ns);
        if (!by_callee && first_ns[number] <= group->idle_ns / 2)
            group->callee = NULL;
    }
    g_array_sort(groups, compare_codes);
    return groups;
}

GArray *clg_join_idle_lines(const ClgModel *model, const GArray *stacks)
{
    g_autoptr(GArray) callees = join_rows(model, stacks, true);
    return join_rows(model, callees, false);
}
