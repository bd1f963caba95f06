#include "libtrace/summary/verdict.h"

#include "libtrace/analysis/base/thresholds.h"
#include "libtrace/analysis/findings/dominant.h"
#include "libtrace/model/phrase.h"
#include "libtrace/summary/host-words.h"
#include "libtrace/summary/parts.h"
#include "libtrace/summary/trial-words.h"

enum { NEGLIGIBLE_IDLE_PART = 20 };

static ClgTime running_time(const ClgAnalysis *analysis)
{
    return analysis->wall_ns - clg_left_out_time(analysis->part_ns) - analysis->trust.distortion_ns;
}

static const char *idle_sentence(ClgIdleness idleness)
{
    if (idleness.idle_ns <= idleness.span_ns / NEGLIGIBLE_IDLE_PART)
        return "";
    return clg_phrase(" Between first and last command the %s idle %s of the time.",
                      idleness.n_devices == 1 ? "device was" : "devices were",
                      clg_phrase_share(idleness.idle_ns, idleness.span_ns));
}

/* Largest first. */
static const char *part_sentences(const ClgSummary *summary, unsigned parts)
{
    const ClgTime *part_ns = summary->analysis->part_ns;
    if (parts == 0)
        return "";
    const char *text = clg_phrase(" Of the %s outside start-up, compilation and teardown:",
                                  clg_phrase_time(clg_working_time(part_ns)));
    while (parts != 0) {
        ClgPart largest = (ClgPart)g_bit_nth_lsf(parts, -1);
        for (ClgPart part = largest; part < CLG_N_PARTS; part++)
            largest = (parts & 1U << part) && part_ns[part] > part_ns[largest] ? part : largest;
        parts &= ~(1U << largest);
        text = clg_phrase("%s %s", text, clg_phrase_part(summary, largest));
    }
    return text;
}

static const char *outside_sentence(const ClgAnalysis *analysis)
{
    ClgPart largest = 0;
    for (ClgPart part = 0; part < CLG_PART_STOPPED; part++)
        largest = analysis->part_ns[part] > analysis->part_ns[largest] ? part : largest;
    if (largest >= CLG_PART_KERNELS && largest <= CLG_PART_HOST_WORK)
        return "";
    const char *spot = clg_phrase_hot_spot(analysis, largest);
    const char *when = spot != NULL                   ? clg_phrase(", most of all %s", spot)
                       : largest == CLG_PART_STARTUP  ? ": all that comes before the first command"
                       : largest == CLG_PART_TEARDOWN ? ": all that comes after the last command"
                                                      : "";
    return clg_phrase(" Its largest part is %s (%s)%s.", clg_part_words(largest),
                      clg_phrase_share(analysis->part_ns[largest], running_time(analysis)), when);
}

static ClgVerdict judge_quiet_run(const ClgSummary *summary, unsigned unexplained)
{
    const ClgAnalysis *analysis = summary->analysis;
    const char *wall = clg_phrase_time(running_time(analysis));
    if (analysis->n_stuck_calls > 0)
        return (ClgVerdict){
            "Ended inside an OpenCL call",
            clg_phrase("The run ended after %s inside an OpenCL call. Nothing else was found.",
                       wall)};
    bool is_sound = unexplained == CLG_PART_BIT(KERNELS) && summary->validity.flaw == NULL &&
                    !analysis->trust.from_host_calls && !analysis->trust.machine_was_busy &&
                    clg_dominant_kernels_are_cleared(analysis);
    if (is_sound)
        return (ClgVerdict){"Nothing worth fixing found",
                            clg_phrase("Nothing worth fixing was found in this %s run.%s", wall,
                                       outside_sentence(analysis))};
    return (ClgVerdict){
        "No known fault found",
        clg_phrase("No known fault was found in this %s run.%s", wall, outside_sentence(analysis))};
}

/* The list puts later what is paid once, what any tight loop has, and what takes no wall time. */
static bool has_largest_figure(const ClgAnalysis *analysis, const ClgFinding *first)
{
    for (uint32_t i = 0; i < clg_analysis_count_ranked(analysis); i++) {
        if (clg_finding_figure(analysis->ranking[i]) > clg_finding_figure(first))
            return false;
    }
    return true;
}

static ClgVerdict judge_refuted(const ClgAnalysis *analysis)
{
    return (ClgVerdict){"No change that was tried helps",
                        clg_phrase("No change that was tried helps this %s run.",
                                   clg_phrase_time(running_time(analysis)))};
}

static ClgVerdict judge_by_lead(const ClgAnalysis *analysis, const ClgFinding *lead)
{
    const char *wall = clg_phrase_time(running_time(analysis));
    if (lead->own_ns == 0)
        return (ClgVerdict){
            clg_phrase("A %s of %s", lead->rule, lead->cost),
            clg_phrase("This %s run has a %s of %s.", wall, lead->rule, lead->cost)};
    const char *share = clg_phrase_share(lead->cost_ns, running_time(analysis));
    return (ClgVerdict){clg_phrase("%s costs %s (%s)", lead->rule, lead->cost, share),
                        clg_phrase("%s, %s, is %s of this %s run (%s).",
                                   has_largest_figure(analysis, lead) ? "The largest cost found"
                                                                      : "The cost to look at first",
                                   clg_phrase_lead(analysis->model, lead), lead->cost, wall,
                                   share)};
}

static ClgVerdict judge_by_finding(const ClgSummary *summary, const ClgFinding *finding)
{
    const ClgAnalysis *analysis = summary->analysis;
    const char *wall = clg_phrase_time(running_time(analysis));
    if (finding->saving_ns == 0)
        return (ClgVerdict){"One fix saves CPU time",
                            clg_phrase("No fix below would shorten this %s run.", wall)};
    uint32_t n_fixes = 0;
    for (uint32_t i = 0; i < analysis->n_findings; i++)
        n_fixes += analysis->findings[i].saving_ns > 0;
    ClgTime saving_ns = finding->alone_ns > 0 ? finding->alone_ns : finding->saving_ns;
    const char *saving = clg_phrase_time(saving_ns);
    const char *share = clg_phrase_share(saving_ns, running_time(analysis));
    bool is_safe = finding->condition == NULL;
    return (ClgVerdict){
        clg_phrase("One fix %s %s (%s)", is_safe ? "saves" : "may save", saving, share),
        clg_phrase("%s %s save about %s of this %s run (%s)%s%s.%s",
                   n_fixes == 1 ? "One fix" : clg_phrase("The first of %u fixes", n_fixes),
                   is_safe ? "would" : "may", saving, wall, share,
                   finding->alone_ns > 0 ? "" : " after the others",
                   is_safe ? "" : ", if its condition holds", idle_sentence(summary->idleness))};
}

/* What makes the run no fair sample of the program comes first. */
static ClgVerdict add_reservations(const ClgSummary *summary, ClgVerdict verdict)
{
    const ClgAnalysis *analysis = summary->analysis;
    if (analysis->trust.distorted)
        verdict.text = clg_phrase("%s These times leave out the %s that timing added.",
                                  verdict.text, clg_phrase_time(analysis->trust.distortion_ns));
    if (analysis->trust.machine_was_busy)
        verdict = (ClgVerdict){
            "The machine was too busy to judge",
            clg_phrase("The machine was too busy to judge this run well. %s", verdict.text)};
    return verdict;
}

static ClgVerdict add_flaw(const ClgSummary *summary, ClgVerdict verdict)
{
    if (summary->validity.flaw != NULL)
        verdict = (ClgVerdict){
            summary->validity.headline,
            clg_phrase("%s: %s. %s",
                       summary->validity.is_cut_short ? "The run is incomplete" : "The run failed",
                       summary->validity.flaw, verdict.text)};
    return verdict;
}

ClgVerdict clg_reach_verdict(const ClgSummary *summary)
{
    const ClgAnalysis *analysis = summary->analysis;
    if (summary->model->n_calls == 0)
        return (ClgVerdict){"No OpenCL call", "No OpenCL call was recorded."};
    /* A measurement rests on runs of its own, so nothing about the recorded one weakens it. */
    ClgVerdict measured = clg_judge_by_trials(analysis);
    if (measured.headline != NULL)
        return add_flaw(summary, measured);
    unsigned unexplained = analysis->n_stuck_calls > 0 ? 0 : clg_find_unexplained_parts(analysis);
    const ClgFinding *first = clg_analysis_count_ranked(analysis) > 0 ? analysis->ranking[0] : NULL;
    ClgVerdict verdict = first == NULL                     ? judge_quiet_run(summary, unexplained)
                         : first->rank == CLG_RANK_REFUTED ? judge_refuted(analysis)
                         : first->is_lead                  ? judge_by_lead(analysis, first)
                                                           : judge_by_finding(summary, first);
    verdict.text = clg_phrase("%s%s", verdict.text,
                              analysis->trust.from_host_calls
                                  ? " Without device times, that rests on host calls alone."
                                  : part_sentences(summary, unexplained));
    return add_flaw(summary, add_reservations(summary, verdict));
}
