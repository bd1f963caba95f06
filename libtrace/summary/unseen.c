#include "libtrace/summary/unseen.h"

#include "libtrace/analysis/base/thresholds.h"
#include "libtrace/model/notes.h"
#include "libtrace/model/phrase.h"
#include "libtrace/model/span.h"

const char *clg_phrase_subject(const ClgModel *model, ClgIndex process)
{
    return model->n_processes > 1 ? clg_phrase_process(model, process) : "the program";
}

static const char *find_missing_time(const ClgModel *model, ClgSpan asked)
{
    for (ClgIndex i = 0; i < model->n_processes; i++) {
        const ClgProcess *process = &model->processes[i];
        if (process->stop_reason != NULL || process->lost_calls > 0)
            return "recording stopped early";
        if (process->unrecorded_before_ns > 0 && asked.begin_ns <= process->begin_ns)
            return clg_phrase("the first %s of %s are not in the trace",
                              clg_phrase_time(process->unrecorded_before_ns),
                              clg_phrase_subject(model, i));
        if (process->ran_on && asked.end_ns >= process->end_ns)
            return clg_phrase("%s was still running when the trace ended",
                              clg_phrase_subject(model, i));
    }
    for (const ClgStop *stop = model->stops; stop < model->stops + model->n_stops; stop++) {
        if (stop->is_pause && stop->begin_ns < asked.end_ns && stop->end_ns > asked.begin_ns)
            return clg_phrase("the recording of %s was paused at %s",
                              clg_phrase_subject(model, stop->process),
                              clg_phrase_time(stop->begin_ns));
    }
    return NULL;
}

/* One rank's trace stands for itself. Several stand for a job, whose ranks count from 0. */
static const char *find_missing_rank(const ClgModel *model)
{
    g_autoptr(GHashTable) ranks = g_hash_table_new(NULL, NULL);
    for (ClgIndex i = 0; i < model->n_processes; i++) {
        if (model->processes[i].rank != CLG_NO_VALUE)
            g_hash_table_add(ranks, GINT_TO_POINTER(model->processes[i].rank));
    }
    guint count = g_hash_table_size(ranks);
    for (guint rank = 0; count > 1 && rank < count; rank++) {
        if (!g_hash_table_contains(ranks, GINT_TO_POINTER(rank)))
            return clg_phrase("rank %u is not in the trace", rank);
    }
    return NULL;
}

static const char *find_missing_cpu_times(const ClgModel *model)
{
    if (clg_model_has_note(model, "sampler-failed"))
        return "the samples of CPU time end early";
    g_autofree bool *is_sampled = g_new0(bool, model->n_processes + 1);
    for (ClgIndex i = 0; i < model->n_cpu_samples; i++)
        is_sampled[model->threads[model->cpu_samples[i].thread].process] = true;
    for (ClgIndex i = 0; i < model->n_sites; i++) {
        ClgIndex index = model->threads[model->sites[i].thread].process;
        const ClgProcess *process = &model->processes[index];
        if (!is_sampled[index] && process->end_ns - process->begin_ns >= CLG_SHORTEST_SAMPLED)
            return clg_phrase("the trace has no CPU time for %s", clg_phrase_subject(model, index));
    }
    return NULL;
}

ClgNeed clg_need_unmet_by(const ClgModel *model, const ClgCommand *command)
{
    if (command->state == CLG_STATE_COMPLETE || command->state == CLG_STATE_FAILED)
        return CLG_N_NEEDS;
    ClgCommandKind kind = model->shapes[command->shape].kind;
    bool takes_no_time = kind == CLG_COMMAND_MARKER || kind == CLG_COMMAND_BARRIER;
    /* A program that does not wait for a last unmap has still done its work. */
    if (command->state == CLG_STATE_UNFINISHED)
        return takes_no_time || kind == CLG_COMMAND_UNMAP ? CLG_NEEDS_COMMANDS : CLG_NEEDS_RUN;
    if (takes_no_time ||
        (command->state == CLG_STATE_NOT_SAMPLED && clg_command_has_times(command)))
        return CLG_N_NEEDS;
    return kind == CLG_COMMAND_KERNEL ? CLG_NEEDS_KERNEL_TIMES : CLG_NEEDS_ALL_TIMES;
}

/* Sets a reason for each need that is the least which some command of the window leaves unmet.
 * Without times, any command that was enqueued before a stretch of time ends may have run in it. */
static void find_unseen_commands(ClgUnseen *unseen, const ClgModel *model, ClgTimeWindow window,
                                 ClgSpan asked)
{
    const ClgSpan *span = window.enqueues != NULL ? window.enqueues : &(ClgSpan){0, asked.end_ns};
    const ClgSpan *past = span + (window.enqueues != NULL ? window.n_enqueues : 1);
    uint32_t counts[CLG_N_NEEDS + 1] = {0};
    uint32_t total = 0;
    for (ClgIndex i = 0; i < model->n_commands; i++) {
        ClgTime enqueued_ns = model->calls[model->commands[i].call].begin_ns;
        while (span < past && span->end_ns <= enqueued_ns)
            span++;
        if (span < past && enqueued_ns >= span->begin_ns) {
            counts[clg_need_unmet_by(model, &model->commands[i])]++;
            total++;
        }
    }
    uint32_t unfinished = counts[CLG_NEEDS_RUN] + counts[CLG_NEEDS_COMMANDS];
    uint32_t untimed = counts[CLG_NEEDS_KERNEL_TIMES] + counts[CLG_NEEDS_ALL_TIMES];
    for (ClgNeed need = 0; need < CLG_N_NEEDS; need++) {
        if (counts[need] == 0 || unseen->reasons[need] != NULL)
            continue;
        bool is_timing = need >= CLG_NEEDS_KERNEL_TIMES;
        unseen->reasons[need] =
            clg_phrase("%s for %s of %s", is_timing ? "the trace has no times" : "no end was seen",
                       clg_phrase_count(is_timing ? untimed : unfinished),
                       clg_phrase_counted(total, "command"));
    }
}

ClgUnseen clg_find_unseen(const ClgModel *model, ClgTimeWindow window)
{
    ClgSpan asked = {0, CLG_MAX_TIME};
    if (window.n_spans > 0 && window.enqueues == NULL)
        asked = clg_span_join(window.spans[0], window.spans[window.n_spans - 1]);
    const char *time = find_missing_time(model, asked);
    ClgUnseen unseen = {
        .reasons = {[CLG_NEEDS_RUN] = time != NULL ? time : find_missing_rank(model),
                    [CLG_NEEDS_CPU_TIMES] = find_missing_cpu_times(model)}};
    if (clg_model_has_note(model, "unrecorded-commands"))
        unseen.calls = unseen.reasons[CLG_NEEDS_COMMANDS] =
            "the program may have enqueued commands that are not recorded";
    else if (clg_model_has_note(model, "unrecorded-calls"))
        unseen.calls = "the program may have made calls that are not recorded";
    find_unseen_commands(&unseen, model, window, asked);
    for (ClgNeed need = 1; need < CLG_N_NEEDS; need++) {
        if (unseen.reasons[need - 1] != NULL)
            unseen.reasons[need] = unseen.reasons[need - 1];
    }
    return unseen;
}
