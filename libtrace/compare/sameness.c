#include "libtrace/compare/sameness.h"

bool clg_runs_make_same_calls(const ClgSummary *first, const ClgSummary *second)
{
    return first->model->n_commands == second->model->n_commands &&
           *clg_summary_call_hash(first) == *clg_summary_call_hash(second);
}

static ClgTime time_in_parts(const ClgAnalysis *analysis, unsigned parts)
{
    ClgTime ns = 0;
    for (ClgPart part = 0; part < CLG_N_PARTS; part++)
        ns += parts & 1U << part ? analysis->part_ns[part] : 0;
    return ns;
}

/* Some fixes change no call: those of the host's own code, its memory and its sleeping. They show
 * as half of the time going away. */
static bool shows_in_time(const ClgSummary *summary, const ClgFinding *finding,
                          const ClgSummary *other)
{
    if (clg_finding_figure(finding) == 0 || (finding->is_lead && finding->own_ns == 0))
        return other->callers.cpu_ns < summary->callers.cpu_ns / 2;
    unsigned parts = finding->is_lead ? finding->parts & ~CLG_PART_BIT(COMPILATION) : 0;
    ClgTime ns = time_in_parts(summary->analysis, parts);
    ClgTime less_ns = ns - time_in_parts(other->analysis, parts);
    return less_ns > MAX(clg_finding_figure(finding) / 2, ns / 3);
}

bool clg_fault_persists(const ClgSummary *summary, const ClgFinding *finding,
                        const ClgSummary *other, bool makes_same_calls)
{
    if (makes_same_calls && !shows_in_time(summary, finding, other))
        return true;
    const ClgAnalysis *analysis = other->analysis;
    for (uint32_t i = 0; i < analysis->n_minor_faults; i++) {
        const ClgMinorFault *fault = &analysis->minor_faults[i];
        if (strcmp(fault->rule, finding->rule) == 0 && clg_finding_figure(finding) > 0 &&
            fault->most_ns >= clg_finding_figure(finding) / 2)
            return true;
    }
    return false;
}
