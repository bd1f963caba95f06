#include "libtrace/summary/claim.h"

#include "libtrace/analysis/analysis.h"
#include "libtrace/model/describe.h"
#include "libtrace/model/phrase.h"
#include "libtrace/summary/trial-words.h"

uint32_t clg_finding_number(const ClgAnalysis *analysis, const ClgFinding *finding)
{
    uint32_t index = 0;
    while (analysis->ranking[index] != finding)
        index++;
    return index + 1;
}

uint32_t clg_count_causes(const ClgAnalysis *analysis)
{
    uint32_t count = 0;
    while (count < clg_analysis_count_ranked(analysis) &&
           analysis->ranking[count]->rank < CLG_RANK_ASIDE)
        count++;
    return count;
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
    return clg_phrase("%c%s", starts_with_name ? *sentence : g_ascii_tolower(*sentence),
                      sentence + 1);
}

const char *clg_phrase_title(const ClgModel *model, const ClgFinding *finding)
{
    const char *title = finding->title != NULL ? finding->title : clg_rule_title(finding->rule);
    const ClgFrame *frame = clg_frame_at(model, finding->frame);
    if (frame == NULL || frame->function == NULL ||
        (finding->kernel_line == NULL && strcmp(finding->rule, "host-bound") != 0))
        return title;
    g_autofree char *function = clg_describe_function(frame);
    return clg_phrase("%s in %s", title, clg_phrase_name(function));
}

const char *clg_phrase_claim(const ClgFinding *finding)
{
    if (finding->rank == CLG_RANK_REFUTED)
        return clg_phrase("tried, %s", clg_phrase_trial(finding->trial));
    if (is_measured(finding))
        return clg_phrase_trial(finding->trial);
    if (finding->is_lead)
        return clg_phrase("costs %s", finding->cost);
    const char *verb = finding->condition != NULL ? "may save" : "saves";
    if (finding->alone_ns == 0 && finding->saving_ns > 0)
        return clg_phrase("%s about %s after the other fixes, and nothing alone", verb,
                          clg_phrase_time(finding->saving_ns));
    if (finding->alone_high_ns == 0)
        return "saves no wall time";
    return clg_phrase(
        "%s about %s", verb,
        clg_phrase_interval(finding->alone_ns, finding->alone_low_ns, finding->alone_high_ns));
}

const char *clg_phrase_short_claim(const ClgFinding *finding)
{
    if (is_measured(finding))
        return clg_phrase("saves %s, measured", clg_phrase_figure(finding));
    const char *verb = finding->condition != NULL ? "a fix may save about" : "a fix saves about";
    return clg_phrase("%s %s", finding->is_lead ? "costs" : verb, clg_phrase_figure(finding));
}
