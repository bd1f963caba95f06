#include "libtrace/kernel/lines/listing.h"

#include "libtrace/kernel/file/origins.h"
#include "libtrace/kernel/lines/prices.h"

#include <string.h>

/* Lines with no counts are kept where so few lie between two that have some. */
enum { LONGEST_GAP = 6, LONGEST_LINE = 400 };

typedef struct {
    ClgModel *model;
    const ClgLineScene *scene;
    const GArray *faults;
    ClgIndex *fault_lines; /* for each fault, in the model */
    const double *prices;
    double whole;
} Listing;

static int compare_lines(const void *a, const void *b)
{
    uint32_t x = (*(const ClgLineTally *const *)a)->line;
    uint32_t y = (*(const ClgLineTally *const *)b)->line;
    return (x > y) - (x < y);
}

/* `tally` may be NULL. */
static void add_line(Listing *listing, ClgSourceLine place, const char *text,
                     const ClgLineTally *tally)
{
    ClgModel *model = listing->model;
    g_autofree char *start = g_strchomp(g_strndup(text, MIN(strlen(text), LONGEST_LINE)));
    ClgKernelLine line = {model->n_examinations - 1, clg_model_intern(model, place.file),
                          place.line, .text = clg_model_intern(model, start)};
    if (tally != NULL) {
        line.per_mille =
            (uint32_t)(1000 * clg_line_cost(tally, listing->prices) / listing->whole + 0.5);
        memcpy(line.counts, tally->counts, sizeof line.counts);
    }
    ClgIndex index = CLG_MODEL_APPEND(model, kernel_lines, line);
    for (guint i = 0; i < listing->faults->len; i++) {
        if (g_array_index(listing->faults, ClgLineFault, i).line == tally)
            listing->fault_lines[i] = index;
    }
}

static void add_text(Listing *listing, const ClgSourceText *text, uint32_t number)
{
    const ClgKernelTally *tally = listing->scene->tally;
    g_autoptr(GPtrArray) counted = g_ptr_array_new();
    for (const ClgLineTally *line = tally->lines; line < tally->lines + tally->n_lines; line++) {
        if (line->text == number && line->line > 0)
            g_ptr_array_add(counted, (void *)(uintptr_t)line);
    }
    if (counted->len == 0)
        return;
    g_ptr_array_sort(counted, compare_lines);
    g_auto(GStrv) lines = g_strsplit(text->text, "\n", -1);
    guint n_lines = g_strv_length(lines);
    g_autoptr(GArray) places = clg_text_locate_lines(text);
    uint32_t done = 0;
    CLG_FOR_EACH (ClgLineTally, line, counted) {
        if (line->line > n_lines)
            break;
        const ClgSourceLine *place = &g_array_index(places, ClgSourceLine, 0);
        if (line->line - done > LONGEST_GAP)
            done = line->line - 1;
        for (; done < line->line; done++) {
            if (place[done].file == place[line->line - 1].file)
                add_line(listing, place[done], lines[done], done + 1 == line->line ? line : NULL);
        }
    }
}

void clg_list_kernel_lines(ClgModel *model, const ClgKernelCode *code, const ClgLineScene *scene,
                           const GArray *faults)
{
    g_autofree ClgIndex *fault_lines = g_new(ClgIndex, faults->len + 1);
    memset(fault_lines, 0xff, faults->len * sizeof *fault_lines);
    const double *prices = clg_prices_for(scene->target);
    Listing listing = {model,       scene,  faults,
                       fault_lines, prices, clg_kernel_cost(scene->tally, prices)};
    const ClgSourceText *text;
    for (uint32_t number = 0; (text = clg_code_text(code, number)) != NULL; number++)
        add_text(&listing, text, number);
    for (guint i = 0; i < faults->len; i++) {
        const ClgLineFault *fault = &g_array_index(faults, ClgLineFault, i);
        ClgKernelLead lead = {clg_model_intern(model, fault->rule),
                              fault_lines[i],
                              CLG_NONE,
                              (uint32_t)(1000 * MIN(fault->share, 1)),
                              clg_model_intern(model, fault->message),
                              clg_model_intern(model, fault->advice)};
        if (lead.kernel_line != CLG_NONE)
            CLG_MODEL_APPEND(model, kernel_leads, lead);
    }
}
