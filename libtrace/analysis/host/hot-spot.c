#include "libtrace/analysis/host/hot-spot.h"

#include "libtrace/model/own-code.h"

/* A function is named only if it takes a third of the time. Smaller ones go to their caller. */
enum { MOST_SHARERS = 3 };

/* Times, by a key. */
typedef struct {
    GHashTable *keys;
    GArray *entries;
    ClgIndex largest; /* or CLG_NONE */
} Tally;

typedef struct {
    ClgTime ns;
    ClgIndex first_row; /* the first and the last that added to it */
    ClgIndex last_row;
} Entry;

static Tally new_tally(void)
{
    return (Tally){clg_keys_new(), g_array_new(FALSE, FALSE, sizeof(Entry)), CLG_NONE};
}

static void clear_tally(Tally *tally)
{
    g_hash_table_unref(tally->keys);
    g_array_unref(tally->entries);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Tally, clear_tally)

static Entry *entry_at(const Tally *tally, ClgIndex number)
{
    return &g_array_index(tally->entries, Entry, number);
}

/* Returns the key's number. A row counts once for a key, also in a recursive function. */
static ClgIndex add_row(Tally *tally, ClgKey key, const GArray *rows, ClgIndex row)
{
    ClgIndex number = clg_keys_number(tally->keys, key);
    if (number == tally->entries->len)
        g_array_append_val(tally->entries, ((Entry){0, row, CLG_NONE}));
    Entry *entry = entry_at(tally, number);
    if (entry->last_row != row)
        clg_time_add(&entry->ns, g_array_index(rows, ClgIdleCode, row).idle_ns);
    entry->last_row = row;
    if (tally->largest == CLG_NONE || entry->ns > entry_at(tally, tally->largest)->ns)
        tally->largest = number;
    return number;
}

static bool is_in_function(const ClgIdleCode *code)
{
    return code->frame != CLG_NONE && !clg_doing_is_in_call(code->doing);
}

/* For each row: the innermost frame whose function takes enough time, with all that it calls. */
static ClgIndex *find_common_callers(const ClgModel *model, const GArray *rows, ClgTime least_ns)
{
    g_auto(Tally) functions = new_tally();
    ClgTime total_ns = 0;
    for (ClgIndex i = 0; i < rows->len; i++) {
        const ClgIdleCode *code = &g_array_index(rows, ClgIdleCode, i);
        if (!is_in_function(code))
            continue;
        clg_time_add(&total_ns, code->idle_ns);
        for (ClgIndex frame = code->frame; frame != CLG_NONE;
             frame = clg_own_caller(model, code->stack, frame))
            add_row(&functions, clg_key_of_function(&model->frames[frame]), rows, i);
    }
    least_ns = MAX(least_ns, total_ns / MOST_SHARERS);
    ClgIndex *frames = clg_indexes_new(rows->len);
    for (ClgIndex i = 0; i < rows->len; i++) {
        const ClgIdleCode *code = &g_array_index(rows, ClgIdleCode, i);
        ClgIndex frame = is_in_function(code) ? code->frame : CLG_NONE;
        for (; frame != CLG_NONE; frame = clg_own_caller(model, code->stack, frame)) {
            ClgKey key = clg_key_of_function(&model->frames[frame]);
            if (entry_at(&functions, clg_keys_number(functions.keys, key))->ns >= least_ns)
                break;
        }
        frames[i] = frame != CLG_NONE ? frame : code->frame;
    }
    return frames;
}

static ClgKey key_of_spot(const ClgModel *model, const ClgIdleCode *code, ClgIndex frame)
{
    if (clg_doing_is_in_call(code->doing))
        return clg_key_of_site(model, &model->sites[code->site_after]);
    ClgKey key = frame != CLG_NONE ? clg_key_of_function(&model->frames[frame])
                                   : clg_key_of_stretch(model, code);
    key.words[6] = code->is_pacing;
    key.words[7] = frame != CLG_NONE;
    return key;
}

/* The state is that of most of the time on the line. */
static void choose_line(const ClgModel *model, ClgHotSpot *spot)
{
    g_auto(Tally) lines = new_tally();
    for (ClgIndex i = 0; i < spot->stacks->len; i++) {
        const ClgIdleCode *code = &g_array_index(spot->stacks, ClgIdleCode, i);
        ClgKey key = clg_key_of_code(clg_frame_at(model, code->frame));
        key.words[2] = code->doing;
        add_row(&lines, key, spot->stacks, i);
    }
    spot->code =
        g_array_index(spot->stacks, ClgIdleCode, entry_at(&lines, lines.largest)->first_row);
}

static void find_callee(const ClgModel *model, ClgHotSpot *spot)
{
    g_auto(Tally) callees = new_tally();
    ClgTime below_ns = 0;
    for (ClgIndex i = 0; i < spot->stacks->len; i++) {
        const ClgIdleCode *code = &g_array_index(spot->stacks, ClgIdleCode, i);
        add_row(&callees, (ClgKey){{(uintptr_t)code->callee}}, spot->stacks, i);
        if (code->frame != model->stacks[code->stack].own_frame)
            clg_time_add(&below_ns, code->idle_ns);
    }
    const Entry *largest = entry_at(&callees, callees.largest);
    const ClgIdleCode *example = &g_array_index(spot->stacks, ClgIdleCode, largest->first_row);
    bool dominates = largest->ns > spot->code.idle_ns / 2;
    spot->code.callee = dominates ? example->callee : NULL;
    spot->is_query = dominates && clg_find_query(model, example->stack) != NULL;
    spot->is_spread = below_ns > spot->code.idle_ns / 2;
}

ClgHotSpot clg_take_hot_spot(const ClgModel *model, GArray *stacks, ClgTime least_ns)
{
    ClgHotSpot spot = {.stacks = g_array_new(FALSE, FALSE, sizeof(ClgIdleCode))};
    if (stacks->len == 0)
        return spot;
    g_autofree ClgIndex *frames = find_common_callers(model, stacks, least_ns);
    g_autofree ClgIndex *spot_of_row = g_new(ClgIndex, stacks->len);
    g_auto(Tally) spots = new_tally();
    for (ClgIndex i = 0; i < stacks->len; i++) {
        ClgKey key = key_of_spot(model, &g_array_index(stacks, ClgIdleCode, i), frames[i]);
        spot_of_row[i] = add_row(&spots, key, stacks, i);
    }
    guint n_left = 0;
    for (ClgIndex i = 0; i < stacks->len; i++) {
        ClgIdleCode code = g_array_index(stacks, ClgIdleCode, i);
        if (spot_of_row[i] != spots.largest) {
            g_array_index(stacks, ClgIdleCode, n_left++) = code;
            continue;
        }
        code.frame = frames[i];
        g_array_append_val(spot.stacks, code);
    }
    g_array_set_size(stacks, n_left);
    choose_line(model, &spot);
    spot.code.idle_ns = entry_at(&spots, spots.largest)->ns;
    if (is_in_function(&spot.code))
        find_callee(model, &spot);
    return spot;
}

void clg_hot_spot_clear(ClgHotSpot *spot)
{
    g_clear_pointer(&spot->stacks, g_array_unref);
}

GArray *clg_select_host_work(const GArray *stacks, ClgPart part)
{
    GArray *selected = g_array_new(FALSE, FALSE, sizeof(ClgIdleCode));
    for (guint i = 0; i < stacks->len; i++) {
        const ClgIdleCode *code = &g_array_index(stacks, ClgIdleCode, i);
        if (code->part == part && clg_is_host_work(code) &&
            (part == CLG_PART_HOST_WORK || code->frame != CLG_NONE))
            g_array_append_vals(selected, code, 1);
    }
    return selected;
}
