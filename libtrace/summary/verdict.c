#include "libtrace/summary/verdict.h"

#include "libtrace/model/phrase.h"

enum { NEGLIGIBLE_IDLE_PART = 20 };

static const char *idle_sentence(ClgIdleness idleness)
{
    if (idleness.idle_ns <= idleness.span_ns / NEGLIGIBLE_IDLE_PART)
        return "";
    return clg_phrase(" Between first and last command the %s idle %s of the time.",
                      idleness.n_devices == 1 ? "device was" : "devices were",
                      clg_phrase_share(idleness.idle_ns, idleness.span_ns));
}

static const char *largest_part_sentence(const ClgAnalysis *analysis)
{
    if (analysis->trust.from_host_calls)
        return " Without device times, that rests on host calls alone.";
    ClgPart largest = 0;
    for (ClgPart part = 0; part < CLG_N_PARTS; part++) {
        if (analysis->part_ns[part] > analysis->part_ns[largest])
            largest = part;
    }
    return clg_phrase(" Its largest part is %s (%s).", clg_part_words(largest),
                      clg_phrase_share(analysis->part_ns[largest], analysis->wall_ns));
}

static ClgVerdict judge_findings(const ClgSummary *summary)
{
    const ClgAnalysis *analysis = summary->analysis;
    const char *wall = clg_phrase_time(analysis->wall_ns);
    if (analysis->n_findings == 0)
        return (ClgVerdict){"Nothing worth fixing found",
                            clg_phrase("Nothing worth fixing was found in this %s run.%s", wall,
                                       largest_part_sentence(analysis))};
    uint32_t n_fixes = 0;
    while (n_fixes < analysis->n_findings && analysis->findings[n_fixes].saving_ns > 0)
        n_fixes++;
    if (n_fixes == 0)
        return (ClgVerdict){"One fix saves CPU time",
                            clg_phrase("No fix below would shorten this %s run.%s", wall,
                                       largest_part_sentence(analysis))};
    const char *saving = clg_phrase_time(analysis->findings[0].saving_ns);
    const char *share = clg_phrase_share(analysis->findings[0].saving_ns, analysis->wall_ns);
    return (ClgVerdict){
        clg_phrase("One fix saves %s (%s)", saving, share),
        clg_phrase("%s would save about %s of this %s run (%s).%s",
                   n_fixes == 1 ? "One fix" : clg_phrase("The first of %u fixes", n_fixes), saving,
                   wall, share, idle_sentence(summary->idleness))};
}

ClgVerdict clg_reach_verdict(const ClgSummary *summary)
{
    const ClgAnalysis *analysis = summary->analysis;
    if (summary->model->n_calls == 0)
        return (ClgVerdict){"No OpenCL call", "No OpenCL call was recorded."};
    ClgVerdict verdict = judge_findings(summary);
    if (analysis->n_stuck_calls > 0)
        verdict.headline = "Ended inside an OpenCL call";
    if (analysis->n_stuck_calls > 0 && analysis->n_findings == 0)
        verdict.text =
            clg_phrase("The run ended after %s inside an OpenCL call. Nothing else was found.",
                       clg_phrase_time(analysis->wall_ns));
    return verdict;
}
