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
