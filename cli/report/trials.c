#include "cli/report/trials.h"

#include "cli/report/head.h"
#include "cli/report/kernels.h"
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

/* Those that change the precision are listed apart. They are numbered on from `number`. */
static void print_winners(const ClgTerminal *terminal, const ClgModel *model, bool are_close,
                          uint32_t *number)
{
    g_autoptr(GPtrArray) winners = g_ptr_array_new();
    for (ClgTrial *trial = model->trials; trial < model->trials + model->n_trials; trial++) {
        if (trial->outcome == CLG_TRIAL_FASTER && trial->site != CLG_NONE &&
            (trial->results == CLG_RESULTS_CLOSE) == are_close)
            g_ptr_array_add(winners, trial);
    }
    g_ptr_array_sort(winners, compare_savings);
    for (guint i = 0; i < winners->len; i++) {
        const ClgTrial *trial = winners->pdata[i];
        fputc('\n', terminal->stream);
        if (are_close && i == 0)
            clg_terminal_paragraph(terminal, CLG_STYLE_HEADING, "",
                                   "With a change of precision:", 0);
        clg_terminal_title(
            terminal, CLG_STYLE_GOOD, clg_phrase("%u. ", ++*number),
            clg_phrase("%s: %s", clg_rule_title(trial->rule), clg_phrase_trial(trial)),
            trial->rule);
        clg_report_print_source_line(terminal, model, frame_of(model, trial));
        clg_terminal_paragraph(terminal, CLG_STYLE_PLAIN, "   Edit: ", trial->change, 0);
        print_remark(terminal, trial);
    }
}

/* After the winners, trials are listed in these groups. */
typedef enum { GROUP_WINNERS, GROUP_COMBINED, GROUP_TRIED, GROUP_NOT_POSSIBLE } Group;

static Group group_of(const ClgTrial *trial)
{
    if (trial->site == CLG_NONE)
        return GROUP_COMBINED;
    if (trial->outcome == CLG_TRIAL_FASTER)
        return GROUP_WINNERS;
    return trial->outcome == CLG_TRIAL_NOT_POSSIBLE ? GROUP_NOT_POSSIBLE : GROUP_TRIED;
}

/* Two findings at one line may lead to the very same words, which are printed once. */
static void print_group(const ClgTerminal *terminal, const ClgModel *model, Group group)
{
    g_autoptr(GHashTable) printed = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (const ClgTrial *trial = model->trials; trial < model->trials + model->n_trials; trial++) {
        const char *title = phrase_title(model, trial);
        if (group_of(trial) != group ||
            !g_hash_table_add(printed, g_strconcat(title, trial->change, trial->remark, NULL)))
            continue;
        if (g_hash_table_size(printed) == 1)
            fputc('\n', terminal->stream);
        clg_terminal_paragraph(terminal, CLG_STYLE_PLAIN, group == GROUP_COMBINED ? "" : "-  ",
                               title, 0);
        clg_terminal_paragraph(terminal, CLG_STYLE_FAINT, "   ", trial->change, 0);
        print_remark(terminal, trial);
    }
}

static void print_all(const ClgTerminal *terminal, const ClgModel *model, bool with_leads)
{
    uint32_t number = 0;
    print_winners(terminal, model, false, &number);
    if (with_leads)
        clg_print_kernel_leads(terminal, model, &number);
    print_winners(terminal, model, true, &number);
    for (Group group = GROUP_COMBINED; group <= GROUP_NOT_POSSIBLE; group++)
        print_group(terminal, model, group);
}

/* Without a winner the verdict is the recording's, which may say nothing of the trials. */
static const char *phrase_lack_of_winner(const ClgModel *model)
{
    bool has_tried = model->n_examinations > 0;
    for (const ClgTrial *trial = model->trials; trial < model->trials + model->n_trials; trial++) {
        if (trial->outcome == CLG_TRIAL_FASTER)
            return NULL;
        has_tried |= trial->outcome != CLG_TRIAL_NOT_POSSIBLE;
    }
    return has_tried ? "No change was shown to be faster." : "There is no change to try.";
}

void clg_section_trials(const ClgTerminal *terminal, const ClgSummary *summary, uint32_t amount)
{
    if (summary->model->n_trials == 0 || amount == 0)
        return;
    clg_terminal_paragraph(terminal, CLG_STYLE_HEADING, "", "Trials", 0);
    print_all(terminal, summary->model, false);
}

void clg_report_print_trials_page(const ClgSummary *summary)
{
    const ClgModel *model = summary->model;
    ClgTerminal terminal = clg_terminal_for(stdout);
    clg_report_print_mishaps(&terminal, summary, 1);
    if (phrase_lack_of_winner(model) != NULL)
        clg_terminal_paragraph(&terminal, CLG_STYLE_HEADING, "", phrase_lack_of_winner(model), 0);
    clg_report_print_verdict(&terminal, summary);
    print_all(&terminal, model, true);
    if (model->n_examinations > 0)
        putchar('\n');
    clg_section_examinations(&terminal, summary, UINT32_MAX);
    for (const ClgNote *note = model->notes; note < model->notes + model->n_notes; note++) {
        if (strcmp(note->topic, CLG_TRIALS_TOPIC) == 0) {
            putchar('\n');
            clg_terminal_paragraph(&terminal, CLG_STYLE_FAINT, "", note->text, 0);
        }
    }
}
