/* How far a trace can be believed. */
#include "libtrace/analysis/accounts/accounts.h"
#include "libtrace/model/describe.h"
#include "libtrace/model/phrase.h"

/* A clock error of several round trips makes the latencies meaningless. */
#define NOTABLE_CLOCK_ERROR (100 * CLG_MICROSECOND)

/* Timing has slowed a run noticeably if it took this share of the working time. */
#define DISTORTING_PERCENT 10

enum { MOST_NOTES = 20 };

static void warn_of_commands(GPtrArray *warnings, const ClgAnalysis *analysis,
                             ClgCommandState state, const char *what)
{
    if (analysis->trust.n_by_state[state] == 0)
        return;
    g_autofree char *count = clg_describe_count(analysis->trust.n_by_state[state]);
    g_autofree char *total = clg_describe_count(analysis->model->n_commands);
    g_ptr_array_add(warnings, g_strdup_printf("Commands %s: %s of %s.", what, count, total));
}

static void check_commands(GPtrArray *warnings, const ClgAnalysis *analysis)
{
    const ClgModel *model = analysis->model;
    bool host_only = false;
    for (ClgIndex i = 0; i < model->n_processes; i++)
        host_only |= model->processes[i].host_only;
    if (analysis->trust.from_host_calls) {
        g_ptr_array_add(
            warnings,
            g_strconcat(host_only ? "Recorded with --host-only" : "The timestamps are unusable",
                        ", so the split of time and the findings are estimated from host calls "
                        "alone.",
                        NULL));
    } else if (analysis->trust.any_from_host_calls) {
        g_ptr_array_add(warnings,
                        g_strdup("Some processes have no usable timestamps, so their split of time "
                                 "and their findings are estimated from host calls alone."));
    }
    if (!host_only || !analysis->trust.from_host_calls)
        warn_of_commands(warnings, analysis, CLG_STATE_UNTIMED, "without timestamps");
    warn_of_commands(warnings, analysis, CLG_STATE_BAD_TIMES,
                     "whose timestamps were impossible, and are left out");
    warn_of_commands(warnings, analysis, CLG_STATE_FAILED, "that failed");
    if (model->n_cuts == 0) /* a window ends with commands in flight as a matter of course */
        warn_of_commands(warnings, analysis, CLG_STATE_UNFINISHED,
                         model->n_processes > 0 && model->processes[0].ran_on
                             ? "that had not been seen to finish when the trace ended"
                             : "that were not seen to finish");
}

static void check_clocks(GPtrArray *warnings, ClgAnalysis *analysis)
{
    const ClgModel *model = analysis->model;
    const ClgDevice *worst = NULL;
    for (ClgIndex i = 0; i < model->n_devices; i++) {
        if (worst == NULL || model->devices[i].clock_error_ns > worst->clock_error_ns)
            worst = &model->devices[i];
    }
    analysis->trust.clock_error_ns = worst != NULL ? worst->clock_error_ns : CLG_NO_TIME;
    if (worst == NULL || worst->clock_error_ns < NOTABLE_CLOCK_ERROR)
        return;
    g_autofree char *error = clg_describe_duration(worst->clock_error_ns);
    g_ptr_array_add(warnings, g_strdup_printf("The clock of %s is aligned with the host's only to "
                                              "within %s; shorter latencies are uncertain.",
                                              worst->name, error));
}

static void check_losses(GPtrArray *warnings, ClgAnalysis *analysis)
{
    const ClgModel *model = analysis->model;
    const char *reason = NULL;
    for (ClgIndex i = 0; i < model->n_processes; i++) {
        analysis->trust.lost_calls += model->processes[i].lost_calls;
        reason = reason != NULL ? reason : model->processes[i].stop_reason;
    }
    if (reason == NULL && analysis->trust.lost_calls == 0)
        return;
    g_autofree char *count = clg_describe_count(analysis->trust.lost_calls);
    g_ptr_array_add(warnings, g_strdup_printf("Recording stopped early (%s): %s calls are missing.",
                                              reason != NULL ? reason : "cause unknown", count));
}

static void check_timing_cost(GPtrArray *warnings, ClgAnalysis *analysis)
{
    ClgTime added = analysis->part_ns[CLG_PART_TIMING];
    if (added <= clg_working_time(analysis->part_ns) / 100 * DISTORTING_PERCENT)
        return;
    analysis->trust.distorted = true;
    analysis->trust.distortion_ns = added;
    const ClgProcess *process = &analysis->model->processes[0];
    g_ptr_array_add(
        warnings,
        g_strdup_printf("Timing added about %s to this run. The findings and the split leave that "
                        "out; the tables and the timeline do not.%s",
                        clg_phrase_time(added),
                        process->sampled || process->host_only ? "" : " --sampled adds less."));
}

static void check_recorder_time(GPtrArray *warnings, const ClgAnalysis *analysis)
{
    const ClgModel *model = analysis->model;
    for (ClgIndex i = 0; i < model->n_processes; i++) {
        const ClgTime *parts = analysis->process_part_ns[i];
        /* What it took beside a busy device, as in a polling loop, delayed nothing. */
        ClgTime own = MIN(model->processes[i].recorder_ns,
                          parts[CLG_PART_HOST_WORK] + parts[CLG_PART_LATENCY]);
        ClgTime working = clg_working_time(parts);
        /* Its time is known only for the whole life of the process. */
        bool is_part = model->n_cuts > 0 || model->processes[i].unrecorded_before_ns > 0;
        if (is_part || parts[CLG_PART_TIMING] > 0 || own < CLG_SHORTEST_SAMPLED ||
            own < clg_time_scale(working, CLG_NOTABLE_RECORDER_SHARE))
            continue;
        g_ptr_array_add(warnings,
                        g_strdup_printf("The recorder itself took up to %s of the %s "
                                        "of working time. It counts as host work or latency.",
                                        clg_phrase_time(own), clg_phrase_time(working)));
        return;
    }
}

static bool has_stops(const ClgModel *model, bool pauses)
{
    for (ClgIndex i = 0; i < model->n_stops; i++) {
        if (model->stops[i].is_pause == pauses)
            return true;
    }
    return false;
}

static void check_disturbances(GPtrArray *warnings, const ClgAnalysis *analysis)
{
    ClgTime stopped = analysis->part_ns[CLG_PART_STOPPED];
    if (analysis->trust.machine_was_busy)
        g_ptr_array_add(warnings,
                        g_strdup("The machine was too busy to judge this run well: its threads "
                                 "often waited for a core. Record it again on a quiet one."));
    if (stopped > 0)
        g_ptr_array_add(
            warnings,
            g_strdup_printf("The program was stopped for %s, as by Ctrl+Z or a debugger. The "
                            "findings and the split leave that out; the tables and gaps do not.",
                            clg_phrase_time(stopped)));
    else if (has_stops(analysis->model, false))
        g_ptr_array_add(warnings, g_strdup("A process was stopped while others ran on, and that "
                                           "time counts as if it had been working."));
    if (has_stops(analysis->model, true) && analysis->model->n_processes > 1 &&
        analysis->part_ns[CLG_PART_NOT_RECORDED] == 0)
        g_ptr_array_add(warnings, g_strdup("A process was not recorded while others were, and the "
                                           "split counts that time as its host work."));
}

/* The notes that say that something is missing. The ranks of a merged trace repeat them. */
static void add_notes(GPtrArray *warnings, const ClgModel *model)
{
    static const char *const topics[] = {"recovered", "unrecorded-commands", NULL};
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    for (ClgIndex i = 0; i < model->n_notes && g_hash_table_size(seen) < MOST_NOTES; i++) {
        if (g_strv_contains(topics, model->notes[i].topic) &&
            g_hash_table_add(seen, (gpointer)model->notes[i].text))
            g_ptr_array_add(warnings, g_strdup(model->notes[i].text));
    }
}

void clg_account_trust(ClgAnalysis *analysis)
{
    GPtrArray *warnings = g_ptr_array_new();
    check_losses(warnings, analysis);
    check_disturbances(warnings, analysis);
    check_commands(warnings, analysis);
    check_timing_cost(warnings, analysis);
    check_recorder_time(warnings, analysis);
    check_clocks(warnings, analysis);
    add_notes(warnings, analysis->model);
    g_ptr_array_add(warnings, NULL);
    analysis->trust.warnings = (char **)g_ptr_array_free(warnings, FALSE);
}
