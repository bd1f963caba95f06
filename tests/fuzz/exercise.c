#include "tests/fuzz/exercise.h"

#include "libtrace/summary/summary.h"

#include <glib/gstdio.h>

enum { WINDOW = 8, TRIES = 1024 };

void clg_fuzz_exercise(const ClgModel *model)
{
    clg_summary_free(
        clg_summary_new(model, CLG_WINDOW_OF({model->end_ns / 3, model->end_ns / 2}), NULL));
    g_autoptr(ClgSummary) summary = clg_summary_new(model, CLG_WHOLE_TRACE, NULL);
    for (ClgGrouping grouping = 0; grouping < CLG_N_GROUPINGS; grouping++)
        clg_summary_statistics(summary, grouping);
    const ClgAnalysis *analysis = summary->analysis;
    for (ClgIndex call = 0; call < model->n_calls; call++) {
        if (clg_call_site(model, call)->blocking)
            clg_analysis_blocked_split(analysis, call);
    }
    for (ClgIndex command = 0; command < model->n_commands; command++)
        clg_analysis_covering_wait(analysis, command);
    clg_replay_free(clg_replay_finding(analysis, NULL));
    for (uint32_t i = 0; i < clg_analysis_count_ranked(analysis); i++) {
        const ClgFinding *finding = &analysis->findings[i];
        g_assert_cmpuint(finding->typical, <, finding->count);
        for (uint32_t instance = 0; instance < finding->count; instance++)
            clg_finding_instance_span(analysis, finding, instance);
        clg_replay_free(clg_replay_finding(analysis, finding));
    }
}

void clg_fuzz_mutate_in_place(uint8_t *data, size_t size, GRand *random)
{
    if (size <= WINDOW)
        return;
    size_t at = 0;
    for (int i = 0; i < TRIES && (i == 0 || data[at] == 0); i++)
        at = g_rand_int(random) % (size - WINDOW);
    size_t length = 1 + g_rand_int(random) % WINDOW;
    LLVMFuzzerMutate(data + at, length, length);
}

void clg_fuzz_write(const char *path, const uint8_t *data, size_t size)
{
    g_unlink(path); /* overwriting in place would wait for the disk */
    g_autoptr(GError) error = NULL;
    g_file_set_contents_full(path, (const char *)data, (gssize)size, G_FILE_SET_CONTENTS_NONE, 0600,
                             &error);
    g_assert_no_error(error);
}
