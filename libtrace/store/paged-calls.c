/* The calls and commands of a model, read from stored_calls and checked when they are touched. */
#include "libtrace/model/paging.h"
#include "libtrace/store/store-private.h"

#include <unistd.h>

struct ClgCallPager {
    const ClgModel *model; /* which owns the arrays, and so outlives them */
    char *path;
    ClgTree tree;
    char **columns;
    uint32_t *commands_before; /* each mark */
    bool checks;
};

static void clear_pager(void *data)
{
    ClgCallPager *pager = data;
    close(pager->tree.descriptor);
    g_strfreev(pager->columns);
    g_free(pager->commands_before);
    g_free(pager->path);
}

static void unref_pager(void *pager)
{
    g_atomic_rc_box_release_full(pager, clear_pager);
}

/* A copy of the model with only some calls and their commands, numbered from 0. */
typedef ClgModel Stretch;

static void clear_stretch(Stretch *stretch)
{
    g_free(stretch->calls);
    g_free(stretch->commands);
    g_free(stretch->transfers);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Stretch, clear_stretch)

static Stretch new_stretch(const ClgCallPager *pager)
{
    Stretch stretch = *pager->model;
    stretch.calls = NULL;
    stretch.commands = NULL;
    stretch.transfers = NULL;
    stretch.n_calls = stretch.n_commands = stretch.n_transfers = 0;
    return stretch;
}

/* It must have at least the commands from its mark's first up to `past_command`. */
static bool read_stretch(const ClgCallPager *pager, Stretch *stretch, uint32_t mark,
                         ClgIndex past_call, ClgIndex past_command, GError **error)
{
    ClgIndex first = mark * CLG_CALLS_PER_MARK;
    bool is_whole = clg_load_some_calls(stretch, pager->tree, pager->columns, first, past_call);
    uint64_t n_commands = (uint64_t)pager->commands_before[mark] + stretch->n_commands;
    g_autofree char *flaw =
        is_whole && pager->checks ? clg_store_find_flaw_in(stretch, CLG_CHECK_CALLS) : NULL;
    if (is_whole && flaw == NULL && n_commands >= past_command &&
        n_commands <= pager->model->n_commands)
        return true;
    g_set_error(error, CLG_ERROR, CLG_ERROR_DAMAGED,
                "%s is damaged, or was changed while it was open: a row of stored_calls from %u to "
                "%u is malformed",
                pager->path, first + 1, past_call);
    return false;
}

static bool read_calls(void *data, uint32_t first, uint32_t count, void *elements, GError **error)
{
    const ClgCallPager *pager = data;
    uint32_t mark = first / CLG_CALLS_PER_MARK;
    g_auto(Stretch) stretch = new_stretch(pager);
    if (!read_stretch(pager, &stretch, mark, first + count, 0, error))
        return false;
    for (ClgIndex i = 0; i < stretch.n_commands; i++)
        stretch.calls[stretch.commands[i].call].object += pager->commands_before[mark];
    memcpy(elements, stretch.calls + first % CLG_CALLS_PER_MARK, count * sizeof(ClgCall));
    return true;
}

/* How many marks have fewer commands before them. */
static uint32_t count_marks_below(const ClgCallPager *pager, ClgIndex n_commands)
{
    return clg_count_below(pager->commands_before, pager->model->n_calls / CLG_CALLS_PER_MARK + 1,
                           sizeof(uint32_t), 0, n_commands);
}

static bool read_commands(void *data, uint32_t first, uint32_t count, void *elements,
                          GError **error)
{
    const ClgCallPager *pager = data;
    uint32_t mark = count_marks_below(pager, first + 1) - 1;
    ClgIndex past_call =
        MIN(count_marks_below(pager, first + count) * CLG_CALLS_PER_MARK, pager->model->n_calls);
    g_auto(Stretch) stretch = new_stretch(pager);
    if (!read_stretch(pager, &stretch, mark, past_call, first + count, error))
        return false;
    ClgCommand *commands = memcpy(elements, stretch.commands + first - pager->commands_before[mark],
                                  count * sizeof *commands);
    for (uint32_t i = 0; i < count; i++)
        commands[i].call += mark * CLG_CALLS_PER_MARK;
    return true;
}

ClgCallPager *clg_page_calls(ClgModel *model, const char *path, ClgTree tree, char **columns,
                             uint32_t *commands_before)
{
    ClgCallPager *pager = g_atomic_rc_box_new(ClgCallPager);
    tree.descriptor = clg_copy_descriptor(tree.descriptor);
    *pager =
        (ClgCallPager){model, g_strdup(path), tree, g_strdupv(columns), commands_before, false};
    model->calls = clg_paged_new(model->n_calls, sizeof(ClgCall),
                                 (ClgPageSource){read_calls, unref_pager, pager});
    model->commands =
        clg_paged_new(model->n_commands, sizeof(ClgCommand),
                      (ClgPageSource){read_commands, unref_pager, g_atomic_rc_box_acquire(pager)});
    return pager;
}

void clg_call_pager_start_checking(ClgCallPager *pager)
{
    pager->checks = true;
    clg_paging_forget();
}
