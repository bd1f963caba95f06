#include "libtrace/compare/remarks.h"

#include "libtrace/model/phrase.h"
#include "libtrace/summary/claim.h"

#include <string.h>

enum { SAME_WALL_PART = 50 }; /* one run of each cannot tell a fiftieth from chance */

typedef struct {
    GArray *list;
    uint32_t most_changes;
} Remarks;

static void add(Remarks *remarks, ClgTone tone, const char *label, const char *text)
{
    g_array_append_val(remarks->list, ((ClgRemark){tone, label, text}));
}

const char *clg_phrase_transition(const char *before, const char *after)
{
    if (before == NULL || after == NULL || strcmp(before, after) == 0)
        return after != NULL ? after : before;
    return clg_phrase("%s → %s", before, after);
}

const char *clg_phrase_moved_place(const char *before, const char *after)
{
    const char *colon = before != NULL && after != NULL ? strrchr(before, ':') : NULL;
    if (colon != NULL && strcmp(before, after) != 0 &&
        strncmp(before, after, (size_t)(colon + 1 - before)) == 0)
        after += colon + 1 - before;
    return clg_phrase_transition(before, after);
}

static void add_verdict(Remarks *remarks, const ClgComparison *comparison)
{
    ClgTime before = comparison->summaries[CLG_BEFORE]->analysis->wall_ns;
    ClgTime after = comparison->summaries[CLG_AFTER]->analysis->wall_ns;
    if (!comparison->is_comparable) {
        add(remarks, CLG_TONE_WARNING, "Wall time",
            clg_phrase("%s → %s, but the runs cannot be compared.", clg_phrase_time(before),
                       clg_phrase_time(after)));
        return;
    }
    ClgTime size = ABS(after - before);
    bool same = size <= before / SAME_WALL_PART;
    const char *text =
        clg_phrase("%s → %s, %s %s (%s)%s.", clg_phrase_time(before), clg_phrase_time(after),
                   clg_phrase_time(size), after <= before ? "less" : "more",
                   clg_phrase_share(size, before), same ? ": about the same" : "");
    ClgTone tone = after < before ? CLG_TONE_GOOD : CLG_TONE_BAD;
    add(remarks, same ? CLG_TONE_PLAIN : tone, "Wall time", text);
}

static void add_finding(Remarks *remarks, const ClgComparison *comparison,
                        const ClgFindingPair *pair)
{
    const ClgFinding *any = clg_finding_pair_any(pair);
    const char *label =
        clg_phrase("%s %s", any->is_lead ? "Lead" : "Finding", clg_finding_pair_status(pair));
    const char *places[2] = {0};
    const char *figures[2] = {0};
    for (int side = CLG_BEFORE; side <= CLG_AFTER; side++) {
        const ClgFinding *finding = pair->findings[side];
        if (finding != NULL) {
            places[side] =
                clg_phrase_place(clg_frame_at(comparison->summaries[side]->model, finding->frame));
            figures[side] = clg_phrase_figure(finding);
        }
    }
    ClgTone tone = pair->findings[CLG_BEFORE] == NULL ? CLG_TONE_BAD : CLG_TONE_WARNING;
    if (pair->findings[CLG_AFTER] == NULL)
        tone = comparison->n_other_changes == 0 ? CLG_TONE_GOOD : CLG_TONE_PLAIN;
    const char *doubt = "";
    if (pair->blind_spot != NULL) {
        tone = CLG_TONE_WARNING;
        doubt = clg_phrase("; in %s, %s", comparison->paths[pair->findings[CLG_AFTER] == NULL],
                           pair->blind_spot);
    }
    add(remarks, tone, label,
        clg_phrase("%s at %s, %s %s%s", any->rule,
                   clg_phrase_moved_place(places[CLG_BEFORE], places[CLG_AFTER]),
                   any->is_lead || any->saving_ns == 0 ? "cost" : "predicted saving",
                   clg_phrase_transition(figures[CLG_BEFORE], figures[CLG_AFTER]), doubt));
}

static void add_other_changes(Remarks *remarks, const ClgComparison *comparison)
{
    uint32_t count = comparison->n_other_changes;
    uint32_t shown = MIN(count, remarks->most_changes);
    if (count == 0)
        return;
    g_autoptr(GString) text = g_string_new("the runs differ in more than the fix: ");
    for (uint32_t i = 0; i < shown; i++)
        g_string_append_printf(text, "%s%s", i > 0 ? "; " : "", comparison->other_changes[i]);
    if (shown < count)
        g_string_append_printf(text, "; and %s", clg_phrase_counted(count - shown, "more change"));
    g_string_append_c(text, '.');
    add(remarks, CLG_TONE_WARNING, "Not credited", clg_phrase("%s", text->str));
}

static void add_findings(Remarks *remarks, const ClgComparison *comparison)
{
    for (uint32_t i = 0; i < comparison->n_findings; i++) {
        /* One that is missing from a broken run was not fixed. */
        const ClgFindingPair *pair = &comparison->findings[i];
        if (!pair->persists && (comparison->is_comparable || pair->findings[CLG_AFTER] != NULL))
            add_finding(remarks, comparison, pair);
    }
    if (comparison->predicted_high_ns == 0 || !comparison->is_comparable)
        return;
    const char *predicted = clg_phrase_interval(
        comparison->predicted_ns, comparison->predicted_low_ns, comparison->predicted_high_ns);
    const char *text = clg_phrase(
        "predicted %s, %s %s (leaving out start-up%s).", predicted,
        clg_comparison_credits_fix(comparison) ? "real" : "real with all changes together",
        clg_phrase_time(comparison->real_ns),
        comparison->counts_compilation ? "" : " and compilation");
    add(remarks, CLG_TONE_PLAIN, "Saving", text);
    add_other_changes(remarks, comparison);
}

GArray *clg_comparison_remarks(const ClgComparison *comparison, uint32_t most_changes)
{
    Remarks remarks = {g_array_new(FALSE, FALSE, sizeof(ClgRemark)), most_changes};
    for (uint32_t i = 0; i < comparison->n_warnings; i++)
        add(&remarks, CLG_TONE_WARNING, "Warning", comparison->warnings[i]);
    add_verdict(&remarks, comparison);
    add_findings(&remarks, comparison);
    return remarks.list;
}
