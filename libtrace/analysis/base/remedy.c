#include "libtrace/analysis/base/remedy.h"

#include "libtrace/analysis/base/support.h"

static void clear_remedy(void *remedy)
{
    g_free(((ClgRemedy *)remedy)->calls);
}

GArray *clg_remedies_new(void)
{
    GArray *remedies = g_array_new(FALSE, FALSE, sizeof(ClgRemedy));
    g_array_set_clear_func(remedies, clear_remedy);
    return remedies;
}

void clg_remedies_add(GArray *remedies, const ClgModel *model, ClgRemedy pattern,
                      const uint8_t *calls)
{
    g_autofree uint32_t *counts = g_new0(uint32_t, model->n_sites + 1);
    CLG_FOR_BITS (call, calls, model->n_calls)
        counts[model->calls[call].site]++;
    g_autofree ClgIndex **next = g_new0(ClgIndex *, model->n_sites + 1);
    for (pattern.site = 0; pattern.site < model->n_sites; pattern.site++) {
        pattern.n_calls = counts[pattern.site];
        if (pattern.n_calls == 0)
            continue;
        pattern.calls = next[pattern.site] = g_new(ClgIndex, pattern.n_calls);
        g_array_append_val(remedies, pattern);
    }
    CLG_FOR_BITS (call, calls, model->n_calls)
        *next[model->calls[call].site]++ = call;
}

GArray *clg_remedy_list_spared(const ClgModel *model, const ClgRemedy *remedy)
{
    GArray *spared = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    uint32_t n_made = 0;
    for (ClgIndex call = 0; call < model->n_calls; call++) {
        if (model->calls[call].site != remedy->site)
            continue;
        uint32_t n_changed = n_made - spared->len;
        if (n_changed == remedy->n_calls || remedy->calls[n_changed] != call)
            g_array_append_val(spared, n_made);
        n_made++;
    }
    return spared;
}

#define NEEDS_KERNEL "It needs a change to the kernel."
#define NEEDS_HOST_CODE "It needs a change to the host's own code."

const char *clg_remedy_obstacle(ClgRemedyKind kind)
{
    static const char *const obstacles[CLG_N_REMEDY_KINDS] = {
        [CLG_REMEDY_STEP_ON_DEVICE] = NEEDS_KERNEL,
        [CLG_REMEDY_GATHER_ON_DEVICE] = NEEDS_KERNEL,
        [CLG_REMEDY_WAIT_BEFORE_REUSE] = "Each queue needs buffers and arrays of its own.",
        [CLG_REMEDY_SLEEP_BEFORE_WAIT] = "It saves CPU time, which is not measured.",
        [CLG_REMEDY_OWN_CONTEXT] = "Buffers and kernels cannot be moved to another context.",
        [CLG_REMEDY_ENQUEUE_ON_THREAD] = NEEDS_HOST_CODE,
        [CLG_REMEDY_MORE_WORK_ITEMS] = NEEDS_KERNEL,
        [CLG_REMEDY_CHANGE_KERNEL] = NEEDS_KERNEL,
        [CLG_REMEDY_FUSE_KERNELS] = NEEDS_KERNEL,
        [CLG_REMEDY_REBALANCE] = "Only the program knows how to split its work.",
        [CLG_REMEDY_MERGE_TRANSFERS] = "Only the program can have the pieces ready together.",
        [CLG_REMEDY_FILL_PINNED_MEMORY] = NEEDS_HOST_CODE,
        [CLG_REMEDY_OWN_PAGES] = "The program's arrays cannot be moved.",
        [CLG_REMEDY_RELEASE_OBJECT] = "It saves memory, which is not measured.",
        [CLG_REMEDY_RELEASE_EVENT] = "It saves memory, which is not measured.",
        [CLG_REMEDY_RELEASE_LATER] = NEEDS_HOST_CODE,
        [CLG_REMEDY_CALL_EARLIER] = NEEDS_HOST_CODE,
        [CLG_REMEDY_SPEED_UP_HOST] = NEEDS_HOST_CODE,
    };
    return obstacles[kind];
}
