/* The top of the sidebar: the verdict, and what went wrong. An empty box stays visible: GTK 4.8
 * would not let a hidden one learn that its new labels wrap. */
#include "viewer/app/widgets.h"

#include "libtrace/model/phrase.h"
#include "libtrace/summary/claim.h"
#include "libtrace/summary/host-words.h"
#include "libtrace/summary/mishaps.h"
#include "libtrace/summary/parts.h"

enum { MOST_MISHAPS = 3, MOST_LOSSES = 4, BUILD_LOG_LINES = 4 };

struct _ClgVerdictPanel {
    AdwBin parent;
    ClgDocument *document;
    GtkWidget *part;
    GtkLabel *part_name;
    GtkLabel *verdict;
    GtkBox *mishaps;
    GtkLabel *extent;
};

G_DEFINE_FINAL_TYPE(ClgVerdictPanel, clg_verdict_panel, ADW_TYPE_BIN)

static void show_mishaps(ClgVerdictPanel *self, const ClgSummary *summary)
{
    clg_widget_remove_children(self->mishaps);
    g_autoptr(GArray) mishaps = clg_list_mishaps(summary, MOST_MISHAPS);
    for (guint i = 0; i < mishaps->len; i++) {
        const ClgMishap *mishap = &g_array_index(mishaps, ClgMishap, i);
        gtk_box_append(self->mishaps,
                       clg_label_new(clg_phrase("%s: %s", mishap->label, mishap->text), "error"));
        g_auto(GStrv) log = clg_mishap_log_lines(mishap, BUILD_LOG_LINES);
        for (char **line = log; *line != NULL; line++)
            gtk_box_append(self->mishaps, clg_label_new(*line, "monospace"));
    }
    g_autoptr(GArray) probes = clg_list_probes(summary, 1);
    for (guint i = 0; i < probes->len; i++) {
        const ClgMishap *probe = &g_array_index(probes, ClgMishap, i);
        gtk_box_append(self->mishaps,
                       clg_label_new(clg_phrase("%s: %s", probe->label, probe->text), "dim-label"));
    }
}

/* A rule may need more repeats than a short part holds, while the timeline shows its loss there. */
static void show_losses_of_whole(ClgVerdictPanel *self, const ClgTrace *part)
{
    const ClgLanes *lanes = clg_document_lanes(self->document);
    const ClgAnalysis *own = part->part->analysis;
    for (uint32_t i = 0; i < MIN(clg_analysis_count_ranked(part->analysis), MOST_LOSSES); i++) {
        const ClgFinding *finding = part->analysis->ranking[i];
        ClgTime lost_ns = clg_lanes_lost_time(lanes, finding, clg_trace_part_span(part));
        for (uint32_t other = 0; other < clg_analysis_count_ranked(own); other++)
            lost_ns *= strcmp(own->ranking[other]->rule, finding->rule) != 0;
        if (lost_ns == 0)
            continue;
        g_autofree char *place = clg_trace_describe_finding_place(part, finding);
        gtk_box_append(self->mishaps, clg_label_new(clg_phrase("%s at %s loses %s here.",
                                                               clg_rule_title(finding->rule), place,
                                                               clg_phrase_time(lost_ns)),
                                                    "warning"));
    }
}

/* Where there is no cause, nothing else would say what to do. */
static void show_next_step(ClgVerdictPanel *self, const ClgSummary *summary)
{
    const char *kernel = clg_name_kernel_to_examine(summary->analysis);
    if (kernel == NULL || clg_count_causes(summary->analysis) > 0 || summary->validity.flaw != NULL)
        return;
    gtk_box_append(self->mishaps,
                   clg_label_new(clg_phrase("No known fault was found. Examine %s to see which of "
                                            "its lines take the time.",
                                            clg_phrase_name(kernel)),
                                 NULL));
}

static const char *phrase_extent(const ClgSummary *summary)
{
    const char *commands = clg_phrase_counted(summary->model->n_commands, "command");
    const char *recorded = clg_phrase_extent(summary->analysis);
    if (summary->model->n_cuts > 0)
        return clg_phrase("%s in %s", commands, clg_phrase_window(summary->model));
    if (recorded != NULL)
        return clg_phrase("%s in %s", commands, recorded);
    return clg_phrase("A run of %s, %s.", clg_phrase_time(clg_running_time(summary->analysis)),
                      commands);
}

static void show_part(ClgVerdictPanel *self)
{
    const ClgTrace *trace = clg_timeline_part(clg_document_timeline(self->document));
    const ClgSummary *summary = trace->part;
    const char *name = clg_document_get_part_name(self->document);
    uint32_t n_estimated = summary->estimates.count;
    gtk_widget_set_visible(self->part, name != NULL);
    clg_label_printf(self->part_name, "%s", name != NULL ? name : "");
    clg_label_printf(self->verdict, "%s", summary->verdict.headline);
    gtk_widget_set_tooltip_text(GTK_WIDGET(self->verdict), summary->verdict.text);
    clg_label_printf(self->extent, "%s%s", phrase_extent(summary),
                     n_estimated > 0 ? clg_phrase(" The times of %s are estimated (~).",
                                                  clg_phrase_count(n_estimated))
                                     : "");
    show_mishaps(self, summary);
    if (name != NULL)
        show_losses_of_whole(self, trace);
    else
        show_next_step(self, summary);
}

void clg_verdict_panel_bind(ClgVerdictPanel *self, ClgDocument *document)
{
    self->document = document;
    clg_document_listen(document, "part", show_part, self);
}

static void clg_verdict_panel_class_init(ClgVerdictPanelClass *class)
{
    GtkWidgetClass *widget = GTK_WIDGET_CLASS(class);
    gtk_widget_class_set_template_from_resource(widget, CLG_RESOURCE("verdict-panel.ui"));
    gtk_widget_class_bind_template_child(widget, ClgVerdictPanel, part);
    gtk_widget_class_bind_template_child(widget, ClgVerdictPanel, part_name);
    gtk_widget_class_bind_template_child(widget, ClgVerdictPanel, verdict);
    gtk_widget_class_bind_template_child(widget, ClgVerdictPanel, mishaps);
    gtk_widget_class_bind_template_child(widget, ClgVerdictPanel, extent);
}

static void clg_verdict_panel_init(ClgVerdictPanel *self)
{
    gtk_widget_init_template(GTK_WIDGET(self));
}
