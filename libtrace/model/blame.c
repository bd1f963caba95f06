/* A stack is blamed on its innermost line of the program's own code, unless that line is in a
 * wrapper: then the caller decides what happens, and the caller is blamed. */
#include "libtrace/model/blame.h"

#include "libtrace/model/keys.h"
#include "libtrace/model/own-code.h"

#include <stdlib.h>

enum {
    DEEPEST_WRAPPER = 4,
    LOOP_FACTOR = 10, /* a caller that makes so many times the calls of another is in a loop */
};

/* The calls of one site that have one purpose. */
typedef struct {
    const ClgSite *site;
    const char *purpose; /* the kernel that they launch, or else their OpenCL function */
    uint32_t count;
    ClgIndex frame; /* how far out along the stack the search has come */
    ClgLine line;   /* of that frame */
} Way;

/* Ways that stand at one line. */
typedef struct {
    Way *first;
    Way *past;
} Ways;

typedef struct {
    ClgModel *model;
    GHashTable *topics;     /* a function of the program, with an OpenCL function or ANY_ENQUEUE */
    GPtrArray *sole_frames; /* for each topic: its only line in that function, or NULL if several */
} Chooser;

#define ANY_ENQUEUE NULL

static void move_way(const ClgModel *model, Way *way, ClgIndex frame)
{
    way->frame = frame;
    way->line = clg_line_of(clg_frame_at(model, frame));
}

static GArray *list_ways(const ClgModel *model)
{
    GArray *ways = g_array_new(FALSE, FALSE, sizeof(Way));
    g_autoptr(GHashTable) keys = clg_keys_new();
    g_autofree ClgIndex *latest = g_new0(ClgIndex, model->n_sites + 1); /* of each site, from 1 */
    for (ClgIndex call = 0; call < model->n_calls; call++) {
        ClgIndex site = model->calls[call].site;
        ClgIndex command = clg_call_command(model, call);
        const char *kernel = command != CLG_NONE ? clg_command_shape(model, command)->name : NULL;
        Way way = {&model->sites[site], .purpose = kernel ? kernel : model->sites[site].function};
        if (latest[site] == 0 || g_array_index(ways, Way, latest[site] - 1).purpose != way.purpose)
            latest[site] = clg_keys_number(keys, (ClgKey){{site, (uintptr_t)way.purpose}}) + 1;
        if (latest[site] > ways->len) {
            move_way(model, &way, model->stacks[way.site->stack].own_frame);
            g_array_append_val(ways, way);
        }
        g_array_index(ways, Way, latest[site] - 1).count++;
    }
    return ways;
}

/* A topic that is met for the first time gets the frame's line as its only one. */
static const ClgFrame **find_sole_frame(Chooser *chooser, const ClgFrame *frame, const char *called)
{
    ClgKey key = clg_key_of_function(frame);
    key.words[2] = (uintptr_t)called;
    ClgIndex topic = clg_keys_number(chooser->topics, key);
    if (topic == chooser->sole_frames->len)
        g_ptr_array_add(chooser->sole_frames, (gpointer)frame);
    return (const ClgFrame **)&chooser->sole_frames->pdata[topic];
}

static void note_line(Chooser *chooser, const ClgFrame *frame, const char *called)
{
    const ClgFrame **sole = find_sole_frame(chooser, frame, called);
    if (!clg_is_same_line(*sole, frame))
        *sole = NULL;
}

static void survey_functions(Chooser *chooser)
{
    const ClgModel *model = chooser->model;
    for (const ClgSite *site = model->sites; site < model->sites + model->n_sites; site++) {
        ClgIndex frame = model->stacks[site->stack].own_frame;
        for (int depth = 0; frame != CLG_NONE && depth < DEEPEST_WRAPPER; depth++) {
            note_line(chooser, &model->frames[frame], site->function);
            if (site->kind == CLG_CALL_ENQUEUE)
                note_line(chooser, &model->frames[frame], ANY_ENQUEUE);
            frame = clg_own_caller(model, site->stack, frame);
        }
    }
}

/* Whether the function around the line does no more than pass these calls on: none of its other
 * lines makes the same call or enqueues anything. */
static bool only_passes_on(Chooser *chooser, Ways ways)
{
    const ClgFrame *frame = &chooser->model->frames[ways.first->frame];
    for (const Way *way = ways.first; way < ways.past; way++) {
        if (*find_sole_frame(chooser, frame, way->site->function) == NULL)
            return false;
    }
    return clg_is_same_line(*find_sole_frame(chooser, frame, ANY_ENQUEUE), frame);
}

/* As in "checked_clFinish". */
static bool is_named_after_call(const ClgModel *model, const Way *way)
{
    const char *name = model->frames[way->frame].function;
    return name != NULL && g_str_has_suffix(name, way->site->function);
}

static int compare_lines(const void *first, const void *second)
{
    ClgLine a = ((const Way *)first)->line;
    ClgLine b = ((const Way *)second)->line;
    if (a.path != b.path)
        return (uintptr_t)a.path < (uintptr_t)b.path ? -1 : 1;
    return (a.position > b.position) - (a.position < b.position);
}

static Ways take_line(Ways *sorted)
{
    Ways taken = {sorted->first, sorted->first};
    while (taken.past < sorted->past && compare_lines(taken.first, taken.past) == 0)
        taken.past++;
    sorted->first = taken.past;
    return taken;
}

/* Drops the ways that have no frame, and sorts the others by line. */
static Ways sort_by_line(Ways ways)
{
    for (Way *way = ways.past; way-- > ways.first;) {
        if (way->frame == CLG_NONE)
            *way = *--ways.past;
    }
    qsort(ways.first, (size_t)(ways.past - ways.first), sizeof(Way), compare_lines);
    return ways;
}

/* How the lines that call a function use it. */
typedef struct {
    uint32_t count;
    uint32_t fewest_calls; /* that one of them makes */
    uint32_t most_calls;
    bool share_a_purpose;
    bool launch;
    bool only_wait;
} Callers;

static Callers survey_callers(Ways sorted)
{
    Callers callers = {.fewest_calls = UINT32_MAX, .only_wait = true};
    g_autoptr(GHashTable) streaks = g_hash_table_new(NULL, NULL); /* callers so far, by purpose */
    for (; sorted.first < sorted.past; callers.count++) {
        Ways ways = take_line(&sorted);
        uint32_t n_calls = 0;
        callers.share_a_purpose = false;
        for (const Way *way = ways.first; way < ways.past; way++) {
            if (GPOINTER_TO_UINT(g_hash_table_lookup(streaks, way->purpose)) == callers.count) {
                g_hash_table_insert(streaks, (gpointer)way->purpose,
                                    GUINT_TO_POINTER(callers.count + 1));
                callers.share_a_purpose = true;
            }
            n_calls += way->count;
            callers.launch |= way->purpose != way->site->function;
            callers.only_wait &= way->site->blocking && way->site->kind != CLG_CALL_ENQUEUE;
        }
        callers.fewest_calls = MIN(callers.fewest_calls, n_calls);
        callers.most_calls = MAX(callers.most_calls, n_calls);
    }
    return callers;
}

/* A line is a wrapper's if its callers have it do different things. So is one that only passes on
 * a wait, or a call that one caller makes in a loop and another does not: a fault there is that
 * caller's. A launch stays, since its sizes are chosen where it is made. */
static bool callers_decide(Callers callers, bool passes_on)
{
    if (callers.count < 2)
        return false;
    if (!callers.share_a_purpose)
        return true;
    return passes_on && !callers.launch &&
           (callers.only_wait || callers.most_calls / LOOP_FACTOR >= callers.fewest_calls);
}

/* NOLINTNEXTLINE(misc-no-recursion): it ends at DEEPEST_WRAPPER */
static void pass_over_wrappers(Chooser *chooser, Ways ways, int depth)
{
    ClgModel *model = chooser->model;
    bool passes_on = only_passes_on(chooser, ways);
    Way inner = *ways.first;
    bool is_wrapper = true;
    bool is_shim = false;
    for (Way *way = ways.first; way < ways.past; way++) {
        is_wrapper &= is_named_after_call(model, way);
        is_shim |= way->site->function != inner.site->function;
        move_way(model, way, clg_own_caller(model, way->site->stack, way->frame));
    }
    ways = sort_by_line(ways);
    Callers callers = survey_callers(ways);
    is_wrapper |= callers_decide(callers, passes_on);
    for (const Way *way = ways.first; is_wrapper && way < ways.past; way++)
        model->stacks[way->site->stack].own_frame = way->frame;
    /* A function with one caller may be the inner layer of a wrapper. The layers lie in one file,
     * unless all kinds of calls go through them. */
    bool goes_on = is_wrapper || (passes_on && callers.count == 1 &&
                                  (is_shim || ways.first->line.path == inner.line.path));
    while (goes_on && depth + 1 < DEEPEST_WRAPPER && ways.first < ways.past)
        pass_over_wrappers(chooser, take_line(&ways), depth + 1);
}

/* A sample on a wrapper's line goes to the caller too. */
static void move_samples(ClgModel *model)
{
    g_autoptr(GHashTable) passed = clg_keys_new();
    g_autofree bool *is_settled = g_new0(bool, model->n_stacks + 1);
    for (const ClgSite *site = model->sites; site < model->sites + model->n_sites; site++) {
        if (is_settled[site->stack])
            continue;
        is_settled[site->stack] = true;
        for (ClgIndex frame = clg_innermost_own_frame(model, site->stack);
             frame != model->stacks[site->stack].own_frame;
             frame = clg_own_caller(model, site->stack, frame))
            clg_keys_number(passed, clg_key_of_place(&model->frames[frame]));
    }
    uint32_t n_passed = g_hash_table_size(passed);
    for (ClgIndex stack = 0; n_passed > 0 && stack < model->n_stacks; stack++) {
        ClgIndex *own = &model->stacks[stack].own_frame;
        while (!is_settled[stack] && clg_own_caller(model, stack, *own) != CLG_NONE &&
               clg_keys_number(passed, clg_key_of_place(&model->frames[*own])) < n_passed)
            *own = clg_own_caller(model, stack, *own);
    }
}

void clg_choose_blame(ClgModel *model)
{
    clg_find_owners(model);
    for (ClgIndex stack = 0; stack < model->n_stacks; stack++)
        model->stacks[stack].own_frame = clg_innermost_own_frame(model, stack);
    if (model->n_calls == 0)
        return;
    g_autoptr(GHashTable) topics = clg_keys_new();
    g_autoptr(GPtrArray) sole_frames = g_ptr_array_new();
    Chooser chooser = {model, topics, sole_frames};
    survey_functions(&chooser);
    g_autoptr(GArray) all = list_ways(model);
    Way *first = &g_array_index(all, Way, 0);
    for (Ways ways = sort_by_line((Ways){first, first + all->len}); ways.first < ways.past;)
        pass_over_wrappers(&chooser, take_line(&ways), 0);
    move_samples(model);
}
