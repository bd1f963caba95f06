#include "libtrace/summary/mishaps.h"

#include "libtrace/analysis/base/support.h"
#include "libtrace/model/phrase.h"
#include "libtrace/model/words.h"
#include "libtrace/summary/validity.h"

/* Keeps at most `most` mishaps from index `first` on. The last one kept says how many were left
 * out. */
static void cut_off(GArray *mishaps, guint first, uint32_t most, uint32_t count, const char *what)
{
    if (count <= most)
        return;
    g_array_set_size(mishaps, first + most);
    ClgMishap *last = &g_array_index(mishaps, ClgMishap, mishaps->len - 1);
    last->text = clg_phrase("%s (%s)", last->text, clg_phrase_counted(count - most, what));
}

static void add_failures(GArray *mishaps, const ClgModel *model, const ClgFailure *failures,
                         uint32_t count, uint32_t most)
{
    if (count == 0)
        return;
    guint first = mishaps->len;
    for (const ClgFailure *failure = failures; failure < failures + MIN(count, most); failure++) {
        ClgMishap mishap = {failure->is_probe ? "Probe" : "Failed",
                            clg_phrase("%s%s.", clg_phrase_failure(model, failure),
                                       failure->is_probe ? ", and the program went on" : ""),
                            failure->call, failure->build_log};
        g_array_append_val(mishaps, mishap);
    }
    cut_off(mishaps, first, most, count, "more failure");
}

static const char *phrase_call(const ClgModel *model, ClgIndex call)
{
    const ClgSite *site = clg_call_site(model, call);
    return clg_phrase("%s at %s", site->function,
                      clg_phrase_place(clg_stack_own_frame(model, site->stack)));
}

static ClgMishap describe_stuck_call(const ClgModel *model, const ClgStuckCall *stuck)
{
    ClgIndex process = clg_process_of_call(model, stuck->call);
    const char *ending = clg_phrase_ending(&model->processes[process]);
    if (model->processes[process].ran_on)
        return (ClgMishap){"Stuck",
                           clg_phrase("%s has not returned after %s%s.%s",
                                      phrase_call(model, stuck->call),
                                      model->calls[stuck->call].begin_ns == 0 ? "over " : "",
                                      clg_phrase_time(clg_length_of_call(model, stuck->call)),
                                      stuck->waited_for != NULL
                                          ? clg_phrase(" It waits for %s.", stuck->waited_for)
                                          : ""),
                           stuck->call, NULL};
    const char *text = clg_phrase(
        "%s never returned; %s into it, %s %s.%s", phrase_call(model, stuck->call),
        clg_phrase_time(clg_length_of_call(model, stuck->call)), clg_phrase_subject(model, process),
        ending != NULL ? ending : "ended",
        stuck->waited_for != NULL ? clg_phrase(" It waited for %s.", stuck->waited_for) : "");
    return (ClgMishap){clg_label_ending(model, process, stuck->call), text, stuck->call, NULL};
}

/* Waits come first, since other calls are mostly held up by them. */
static void add_stuck_calls(GArray *mishaps, const ClgAnalysis *analysis, uint32_t most)
{
    uint32_t added = 0;
    for (int waits = 1; waits >= 0; waits--) {
        for (uint32_t i = 0; i < analysis->n_stuck_calls && added < most; i++) {
            if ((analysis->stuck_calls[i].waited_for != NULL) != waits)
                continue;
            ClgMishap mishap = describe_stuck_call(analysis->model, &analysis->stuck_calls[i]);
            g_array_append_val(mishaps, mishap);
            added++;
        }
    }
}

/* The processes that ended badly outside OpenCL. Returns their number. */
static uint32_t add_endings(GArray *mishaps, const ClgSummary *summary)
{
    const ClgModel *model = summary->model;
    g_autofree uint8_t *has_stuck_call = clg_bits_new(model->n_processes);
    for (uint32_t i = 0; i < summary->analysis->n_stuck_calls; i++)
        clg_bit_set(has_stuck_call,
                    clg_process_of_call(model, summary->analysis->stuck_calls[i].call));
    guint before = mishaps->len;
    for (ClgIndex i = 0; i < model->n_processes; i++) {
        const char *ending = clg_phrase_ending(&model->processes[i]);
        if (ending == NULL || summary->processes[i].n_calls == 0 ||
            clg_bit_is_set(has_stuck_call, i))
            continue;
        ClgIndex last = summary->processes[i].last_call;
        ClgMishap mishap = {clg_label_ending(model, i, CLG_NONE),
                            clg_phrase("%s %s. Its last OpenCL call was %s.",
                                       clg_phrase_subject(model, i), ending,
                                       phrase_call(model, last)),
                            last, NULL};
        g_array_append_val(mishaps, mishap);
    }
    return mishaps->len - before;
}

GArray *clg_list_mishaps(const ClgSummary *summary, uint32_t most)
{
    GArray *mishaps = g_array_new(FALSE, FALSE, sizeof(ClgMishap));
    uint32_t n_endings = add_endings(mishaps, summary);
    add_stuck_calls(mishaps, summary->analysis, most);
    cut_off(mishaps, 0, most, n_endings + summary->analysis->n_stuck_calls, "more such case");
    const ClgFailures *failures = &summary->failures;
    add_failures(mishaps, summary->model, failures->groups, failures->n_groups - failures->n_probes,
                 most);
    return mishaps;
}

GArray *clg_list_probes(const ClgSummary *summary, uint32_t most)
{
    GArray *probes = g_array_new(FALSE, FALSE, sizeof(ClgMishap));
    const ClgFailures *failures = &summary->failures;
    if (failures->n_probes > 0)
        add_failures(probes, summary->model,
                     &failures->groups[failures->n_groups - failures->n_probes], failures->n_probes,
                     most);
    return probes;
}

char **clg_mishap_log_lines(const ClgMishap *mishap, uint32_t most)
{
    g_auto(GStrv) lines = g_strsplit(mishap->log != NULL ? mishap->log : "", "\n", -1);
    g_autoptr(GPtrArray) kept = clg_words_new();
    for (char **line = lines; *line != NULL && most > 0; line++) {
        if (*g_strchomp(g_strdelimit(*line, "\t", ' ')) == '\0')
            continue;
        clg_words_add(kept, *line);
        most--;
    }
    return clg_words_end(kept);
}
