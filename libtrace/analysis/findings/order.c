#include "libtrace/analysis/findings/order.h"

#include "libtrace/analysis/base/support.h"

/* A finding of low rank is weighed by its time divided by this. So a cost that is nearly all of the
 * run still comes before the smallest finding. */
#define LOW_RANK_PART 10

/* Each condition is work for the reader, so it must be paid for with this part of the working time.
 */
#define PART_FOR_CONDITION 30

ClgTime clg_finding_weight(const ClgFinding *finding)
{
    return finding->rank == CLG_RANK_BY_TIME ? finding->own_ns
           : finding->rank < CLG_RANK_ASIDE  ? finding->own_ns / LOW_RANK_PART
                                             : 0;
}

static ClgTime weight_of(const ClgFinding *finding, ClgTime urgent_ns)
{
    if (finding->rank >= CLG_RANK_CACHED)
        return CLG_RANK_URGENT - (ClgTime)finding->rank;
    return finding->rank == CLG_RANK_URGENT ? urgent_ns : clg_finding_weight(finding);
}

/* A burst and a measured saving are worth their conditions. */
static bool is_aside(const ClgAnalysis *analysis, const ClgFinding *finding)
{
    if (finding->is_lead)
        return finding->own_ns == 0;
    bool is_measured = finding->trial != NULL && finding->trial->outcome == CLG_TRIAL_FASTER;
    uint32_t n_doubts = is_measured || finding->burst[0] != CLG_NONE ? 0 : finding->n_conditions;
    return clg_finding_figure(finding) <=
           clg_working_time(analysis->part_ns) / PART_FOR_CONDITION * n_doubts;
}

static int compare_ranks(const void *first, const void *second, void *urgent_ns)
{
    const ClgFinding *a = first;
    const ClgFinding *b = second;
    int order =
        clg_time_compare(weight_of(b, *(ClgTime *)urgent_ns), weight_of(a, *(ClgTime *)urgent_ns));
    if (order != 0)
        return order;
    return a->is_lead != b->is_lead
               ? a->is_lead - b->is_lead
               : clg_time_compare(b->saving_ns + b->cost_ns, a->saving_ns + a->cost_ns);
}

static int compare_findings_first(const void *first, const void *second, void *urgent_ns)
{
    const ClgFinding *a = first;
    const ClgFinding *b = second;
    return a->is_lead != b->is_lead ? a->is_lead - b->is_lead : compare_ranks(a, b, urgent_ns);
}

static int compare_pointers(const void *a, const void *b, void *urgent_ns)
{
    return compare_ranks(*(const ClgFinding *const *)a, *(const ClgFinding *const *)b, urgent_ns);
}

/* An urgent lead, such as a large leak, costs no time. It is ranked just above the findings of low
 * rank and the conditional fixes of waits. */
void clg_rank_findings(ClgAnalysis *analysis, uint32_t count)
{
    ClgTime urgent_ns = 1;
    for (ClgFinding *finding = analysis->findings; finding < analysis->findings + count;
         finding++) {
        analysis->n_leads += finding->is_lead;
        if (finding->rank <= CLG_RANK_LOW && is_aside(analysis, finding))
            finding->rank = CLG_RANK_ASIDE;
        if (finding->rank == CLG_RANK_LOW ||
            (finding->family == CLG_FAMILY_WAITING && finding->condition != NULL))
            clg_time_raise(&urgent_ns, weight_of(finding, 0) + 1);
    }
    analysis->n_findings = count - analysis->n_leads;
    g_qsort_with_data(analysis->findings, (int)count, sizeof(ClgFinding), compare_findings_first,
                      &urgent_ns);
    analysis->ranking = g_new(const ClgFinding *, count + 1);
    for (uint32_t i = 0; i < count; i++)
        analysis->ranking[i] = &analysis->findings[i];
    g_qsort_with_data(analysis->ranking, (int)count, sizeof(const ClgFinding *), compare_pointers,
                      &urgent_ns);
}
