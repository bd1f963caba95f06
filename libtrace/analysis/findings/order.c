#include "libtrace/analysis/findings/order.h"

#include "libtrace/analysis/base/support.h"

/* A leak costs little time, and yet ends a long run. */
static bool is_leak(const ClgFinding *finding)
{
    return finding->is_lead && finding->parts == 0 && finding->cost_ns == 0;
}

/* By the wall time that is their own. A leak ranks as half the working time, and above the overhead
 * of the commands that leak. */
static int compare_ranks(const void *first, const void *second, void *leak_ns)
{
    const ClgFinding *a = first;
    const ClgFinding *b = second;
    ClgTime a_ns = is_leak(a) ? *(ClgTime *)leak_ns : a->own_ns;
    ClgTime b_ns = is_leak(b) ? *(ClgTime *)leak_ns : b->own_ns;
    if (a_ns != b_ns)
        return clg_time_compare(b_ns, a_ns);
    return a->is_lead != b->is_lead
               ? a->is_lead - b->is_lead
               : clg_time_compare(b->saving_ns + b->cost_ns, a->saving_ns + a->cost_ns);
}

static int compare_findings_first(const void *first, const void *second, void *leak_ns)
{
    const ClgFinding *a = first;
    const ClgFinding *b = second;
    return a->is_lead != b->is_lead ? a->is_lead - b->is_lead : compare_ranks(a, b, leak_ns);
}

static int compare_pointers(const void *a, const void *b, void *leak_ns)
{
    return compare_ranks(*(const ClgFinding *const *)a, *(const ClgFinding *const *)b, leak_ns);
}

void clg_rank_findings(ClgAnalysis *analysis, uint32_t count)
{
    ClgTime leak_ns = clg_working_time(analysis->part_ns) / 2;
    for (uint32_t i = 0; i < count; i++) {
        analysis->n_leads += analysis->findings[i].is_lead;
        if (analysis->findings[i].family == CLG_FAMILY_WAITING)
            clg_time_raise(&leak_ns, analysis->findings[i].own_ns + 1);
    }
    analysis->n_findings = count - analysis->n_leads;
    g_qsort_with_data(analysis->findings, (int)count, sizeof(ClgFinding), compare_findings_first,
                      &leak_ns);
    analysis->ranking = g_new(const ClgFinding *, count + 1);
    for (uint32_t i = 0; i < count; i++)
        analysis->ranking[i] = &analysis->findings[i];
    g_qsort_with_data(analysis->ranking, (int)count, sizeof(const ClgFinding *), compare_pointers,
                      &leak_ns);
}
