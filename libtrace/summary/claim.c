#include "libtrace/summary/claim.h"

#include "libtrace/model/phrase.h"
#include "libtrace/summary/trial-words.h"

uint32_t clg_finding_number(const ClgAnalysis *analysis, const ClgFinding *finding)
{
    uint32_t index = 0;
    while (analysis->ranking[index] != finding)
        index++;
    return index + 1;
}

ClgIndex clg_finding_row(const ClgAnalysis *analysis, const ClgFinding *finding)
{
    return (ClgIndex)(finding -
                      (finding->is_lead ? clg_analysis_leads(analysis) : analysis->findings));
}

const char *clg_phrase_interval(ClgTime ns, ClgTime low_ns, ClgTime high_ns)
{
    return clg_phrase("%s (%s to %s)", clg_phrase_time(ns), clg_phrase_time(low_ns),
                      clg_phrase_time(high_ns));
}

static bool is_measured(const ClgFinding *finding)
{
    return finding->trial != NULL && finding->trial->outcome == CLG_TRIAL_FASTER;
}

const char *clg_phrase_figure(const ClgFinding *finding)
{
    if (finding->rank == CLG_RANK_REFUTED && !finding->is_lead)
        return "refuted";
    if (finding->is_lead)
        return finding->cost;
    if (finding->alone_ns > 0)
        return clg_phrase_time(finding->alone_ns);
    return finding->saving_ns > 0 ? "nothing alone" : "CPU time";
}

const char *clg_phrase_condition(const ClgFinding *finding)
{
    const char *sentence = finding->condition;
    if (sentence == NULL)
        return NULL;
    bool starts_with_name = g_ascii_isupper(sentence[1]); /* "CL_TRUE", "SVM" */
    return clg_phrase("if %c%s", starts_with_name ? *sentence : g_ascii_tolower(*sentence),
                      sentence + 1);
}

static const char *phrase_saving(const ClgFinding *finding)
{
    if (finding->alone_ns == 0 && finding->saving_ns > 0)
        return clg_phrase("saves nothing alone, and about %s after the other fixes",
                          clg_phrase_time(finding->saving_ns));
    if (finding->alone_high_ns == 0)
        return "saves no wall time";
    return clg_phrase(
        "saves about %s",
        clg_phrase_interval(finding->alone_ns, finding->alone_low_ns, finding->alone_high_ns));
}

const char *clg_phrase_claim(const ClgFinding *finding)
{
    if (finding->rank == CLG_RANK_REFUTED)
        return clg_phrase("tried: %s", clg_phrase_trial(finding->trial));
    if (is_measured(finding))
        return clg_phrase("measured: %s%s", clg_phrase_trial(finding->trial),
                          finding->condition != NULL
                              ? clg_phrase("; right only %s", clg_phrase_condition(finding))
                              : "");
    if (finding->is_lead)
        return clg_phrase("costs %s", finding->cost);
    const char *condition = clg_phrase_condition(finding);
    if (condition == NULL)
        return phrase_saving(finding);
    return clg_phrase("%s%s %s", phrase_saving(finding),
                      finding->alone_ns > 0 ? "" : "; the fix is right", condition);
}

const char *clg_phrase_short_claim(const ClgFinding *finding)
{
    if (finding->rank == CLG_RANK_REFUTED)
        return "tried, and refuted";
    if (is_measured(finding))
        return clg_phrase("saves %s, measured", clg_phrase_figure(finding));
    const char *verb = finding->condition != NULL ? "a fix may save" : "a fix saves";
    return clg_phrase("%s %s", finding->is_lead ? "costs" : verb, clg_phrase_figure(finding));
}
