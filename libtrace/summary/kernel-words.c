#include "libtrace/summary/kernel-words.h"

#include "libtrace/model/phrase.h"

const char *const clg_line_titles[] = {"share",  "instr", "double",  "loads", "stores",
                                       "atomic", "local", "private", "used"};

const char *clg_phrase_line_cell(const ClgModel *model, const ClgKernelLine *line, int column)
{
    const int64_t *counts = line->counts;
    if (column == 0)
        return line->per_mille > 0 ? clg_phrase_share(line->per_mille, 1000) : NULL;
    if (column == CLG_N_LINE_COLUMNS - 1)
        return counts[CLG_COUNT_MOVED_BYTES] > 0
                   ? clg_phrase_share(counts[CLG_COUNT_USED_BYTES], counts[CLG_COUNT_MOVED_BYTES])
                   : NULL;
    double each =
        (double)counts[column - 1] / MAX(1, model->examinations[line->examination].work_items);
    if (each <= 0)
        return NULL;
    return each < 0.95 ? clg_phrase("%.2f", each) : clg_phrase_count((uint64_t)(each + 0.5));
}

const char *clg_phrase_examination(const ClgExamination *examination)
{
    if (examination->median_ns == CLG_NO_TIME)
        return clg_phrase("It was not examined, as %s.",
                          examination->obstacle != NULL ? examination->obstacle : "it failed");
    const char *time =
        clg_phrase("One launch takes %s alone.", clg_phrase_time(examination->median_ns));
    if (examination->obstacle != NULL)
        return clg_phrase("%s Its lines are not counted: %s.", time, examination->obstacle);
    return examination->efficiency != NULL ? clg_phrase("%s %s", time, examination->efficiency)
                                           : time;
}
