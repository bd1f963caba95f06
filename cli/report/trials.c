#include "cli/report/trials.h"

#include "cli/report/head.h"
#include "libtrace/model/phrase.h"
#include "libtrace/summary/trial-words.h"

static const ClgFrame *frame_of(const ClgModel *model, const ClgTrial *trial)
{
    return clg_frame_at(model, clg_trial_frame(model, trial));
}

static const char *phrase_title(const ClgModel *model, const ClgTrial *trial)
{
    return clg_phrase("%s: %s",
                      trial->site != CLG_NONE ? clg_phrase("%s at %s", trial->rule,
                                                           clg_phrase_place(frame_of(model, trial)))
                                              : "Together",
                      clg_phrase_trial(trial));
}

static int compare_savings(const void *a, const void *b)
{
    ClgTime x = (*(const ClgTrial *const *)a)->stretch.saving_ns;
    ClgTime y = (*(const ClgTrial *const *)b)->stretch.saving_ns;
    return (x < y) - (x > y);
}

static void print_remark(const ClgTerminal *terminal, const ClgTrial *trial)
{
    if (trial->remark != NULL)
        clg_terminal_paragraph(terminal, CLG_STYLE_PLAIN, "   ", trial->remark, 0);
}

static void print_winners(const ClgTerminal *terminal, const ClgModel *model)
{
    g_autoptr(GPtrArray) winners = g_ptr_array_new();
    for (ClgTrial *trial = model->trials; trial < model->trials + model->n_trials; trial++) {
        if (trial->outcome == CLG_TRIAL_FASTER && trial->site != CLG_NONE)
            g_ptr_array_add(winners, trial);
    }
    g_ptr_array_sort(winners, compare_savings);
    for (guint i = 0; i < winners->len; i++) {
        const ClgTrial *trial = winners->pdata[i];
        fputc('\n', terminal->stream);
        clg_terminal_paragraph(terminal, CLG_STYLE_GOOD, clg_phrase("%u. ", i + 1),
                               phrase_title(model, trial), 0);
        clg_report_print_source_line(terminal, model, frame_of(model, trial));
        clg_terminal_paragraph(terminal, CLG_STYLE_PLAIN, "   Edit: ", trial->change, 0);
        print_remark(terminal, trial);
    }
}

static void print_others(const ClgTerminal *terminal, const ClgModel *model, bool combined)
{
    bool is_first = true;
    for (const ClgTrial *trial = model->trials; trial < model->trials + model->n_trials; trial++) {
        if ((trial->site == CLG_NONE) != combined ||
            (!combined && trial->outcome == CLG_TRIAL_FASTER))
            continue;
        if (is_first)
            fputc('\n', terminal->stream);
        is_first = false;
        clg_terminal_paragraph(terminal, CLG_STYLE_PLAIN, combined ? "" : "-  ",
                               phrase_title(model, trial), 0);
        if (!combined)
            clg_terminal_paragraph(terminal, CLG_STYLE_FAINT, "   ", trial->change, 0);
        print_remark(terminal, trial);
    }
}

static void print_all(const ClgTerminal *terminal, const ClgModel *model)
{
    print_winners(terminal, model);
    print_others(terminal, model, true);
    print_others(terminal, model, false);
}

void clg_section_trials(const ClgTerminal *terminal, const ClgSummary *summary, uint32_t amount)
{
    if (summary->model->n_trials == 0 || amount == 0)
        return;
    clg_terminal_paragraph(terminal, CLG_STYLE_HEADING, "", "Trials", 0);
    print_all(terminal, summary->model);
}

void clg_report_print_trials_page(const ClgSummary *summary)
{
    const ClgModel *model = summary->model;
    ClgTerminal terminal = clg_terminal_for(stdout);
    clg_report_print_mishaps(&terminal, summary, 1);
    clg_terminal_paragraph(&terminal, CLG_STYLE_HEADING, "",
                           model->n_trials > 0
                               ? summary->verdict.text
                               : clg_phrase("There is no change to try. %s", summary->verdict.text),
                           0);
    print_all(&terminal, model);
    for (const ClgNote *note = model->notes; note < model->notes + model->n_notes; note++) {
        if (strcmp(note->topic, CLG_TRIALS_TOPIC) == 0) {
            putchar('\n');
            clg_terminal_paragraph(&terminal, CLG_STYLE_FAINT, "", note->text, 0);
        }
    }
}
