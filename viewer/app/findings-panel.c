/* The findings and leads, largest first. The one in focus, or else the first, shows its advice. */
#include "viewer/app/widgets.h"

#include "libtrace/model/describe.h"
#include "libtrace/model/phrase.h"
#include "libtrace/summary/claim.h"

enum { MOST_CARDS = 100 };

typedef struct {
    const ClgFinding *finding;
    GtkWidget *row;
    GtkWidget *more;
    GtkWidget *stepper;
    GtkLabel *position;
    GtkToggleButton *what_if;
} Card;

struct _ClgFindingsPanel {
    AdwBin parent;
    ClgDocument *document;
    Card cards[MOST_CARDS];
    uint32_t n_cards;
    bool updating;
};

G_DEFINE_FINAL_TYPE(ClgFindingsPanel, clg_findings_panel, ADW_TYPE_BIN)

static GtkListBox *list_of(ClgFindingsPanel *self)
{
    return GTK_LIST_BOX(adw_bin_get_child(ADW_BIN(self)));
}

static void on_row_activated(ClgFindingsPanel *self, GtkListBoxRow *row)
{
    clg_timeline_focus_finding(clg_document_timeline(self->document),
                               self->cards[gtk_list_box_row_get_index(row)].finding);
    clg_document_set_filter(self->document, NULL);
}

static void on_what_if_toggled(ClgFindingsPanel *self, GtkToggleButton *button)
{
    for (uint32_t i = 0; i < self->n_cards && !self->updating; i++) {
        if (self->cards[i].what_if == button)
            clg_document_set_what_if(self->document, gtk_toggle_button_get_active(button)
                                                         ? self->cards[i].finding
                                                         : NULL);
    }
}

static void *part(GtkBuilder *builder, const char *id)
{
    return gtk_builder_get_object(builder, id);
}

/* The interval is in the tooltip. */
static const char *phrase_figure(const ClgFinding *finding)
{
    const char *claim = finding->rank == CLG_RANK_REFUTED || clg_finding_figure(finding) == 0
                            ? clg_phrase_claim(finding)
                            : clg_phrase_short_claim(finding);
    return clg_phrase("%c%s", g_ascii_toupper(*claim), claim + 1);
}

static bool can_be_tried(const ClgFinding *finding)
{
    bool any = false;
    CLG_FOR_REMEDIES (remedy, finding)
        any |= clg_remedy_obstacle(remedy->kind) == NULL;
    return any;
}

/* A fault in a kernel leads to its lines, and any other that was not tried to its trial. */
static void offer_action(GtkWidget *button, const ClgModel *model, const ClgFinding *finding)
{
    bool is_in_kernel = finding->kernel_line != NULL;
    g_autofree char *target = clg_describe_printable(
        is_in_kernel ? model->examinations[finding->kernel_line->examination].name : finding->rule);
    gtk_widget_set_visible(button,
                           is_in_kernel || (finding->trial == NULL && can_be_tried(finding)));
    if (is_in_kernel)
        g_object_set(button, "label", "Examine", "tooltip-text", NULL, NULL);
    gtk_actionable_set_action_target(GTK_ACTIONABLE(button), "s", target);
    gtk_actionable_set_action_name(GTK_ACTIONABLE(button),
                                   is_in_kernel ? "win.examine" : "win.try");
}

static void add_card(ClgFindingsPanel *self, const ClgTrace *trace, const ClgFinding *finding)
{
    static const char *const styles[] = {
        [CLG_FAMILY_WAITING] = "waiting",
        [CLG_FAMILY_SERIALIZATION] = "serialization",
        [CLG_FAMILY_NEEDLESS] = "needless",
        [CLG_FAMILY_OTHER] = "other-finding",
    };
    g_autoptr(GtkBuilder) builder = gtk_builder_new_from_resource(CLG_RESOURCE("finding-card.ui"));
    Card card = {finding,
                 part(builder, "row"),
                 part(builder, "more"),
                 part(builder, "stepper"),
                 part(builder, "position"),
                 part(builder, "what_if")};
    g_autofree char *place = clg_trace_describe_finding_place(trace, finding);

    gtk_widget_add_css_class(card.row, styles[finding->family]);
    const char *title = clg_phrase_title(trace->part->model, finding);
    clg_label_printf(part(builder, "rule"), "%s", title);
    clg_label_printf(part(builder, "figure"), "%s", phrase_figure(finding));
    clg_label_printf(part(builder, "place"), "%s", place);
    gtk_widget_set_tooltip_text(part(builder, "rule"), finding->rule);
    gtk_widget_set_tooltip_text(part(builder, "figure"), clg_phrase_claim(finding));
    bool is_refuted = finding->rank == CLG_RANK_REFUTED;
    if (is_refuted && finding->trial->remark != NULL)
        clg_label_printf(part(builder, "advice"), "%s", finding->trial->remark);
    else
        clg_label_printf(part(builder, "advice"), "%s", finding->advice);
    if (finding->condition != NULL)
        clg_label_printf(part(builder, "condition"), "Only if %s", clg_phrase_condition(finding));
    gtk_widget_set_visible(part(builder, "condition"), finding->condition != NULL && !is_refuted);
    gtk_widget_set_visible(GTK_WIDGET(card.what_if),
                           !finding->is_lead && !is_refuted && finding->remedies->len > 0);
    offer_action(part(builder, "try"), trace->part->model, finding);
    g_autofree char *name =
        clg_describe_printable(clg_phrase("%s at %s, %s", title, place, clg_phrase_claim(finding)));
    gtk_accessible_update_property(GTK_ACCESSIBLE(card.row), GTK_ACCESSIBLE_PROPERTY_LABEL, name,
                                   -1);
    g_signal_connect_swapped(card.what_if, "toggled", G_CALLBACK(on_what_if_toggled), self);
    gtk_list_box_append(list_of(self), card.row);
    self->cards[self->n_cards++] = card;
}

static void show_cards(ClgFindingsPanel *self)
{
    const ClgTrace *trace = clg_timeline_part(clg_document_timeline(self->document));
    const ClgAnalysis *analysis = trace->part->analysis;
    self->n_cards = 0;
    clg_widget_remove_children(list_of(self));
    for (uint32_t i = 0; i < MIN(clg_analysis_count_ranked(analysis), MOST_CARDS); i++)
        add_card(self, trace, analysis->ranking[i]);
    gtk_widget_set_visible(GTK_WIDGET(self), self->n_cards > 0);
}

static void on_changed(ClgFindingsPanel *self)
{
    const ClgTimeline *timeline = clg_document_timeline(self->document);
    self->updating = true;
    for (uint32_t i = 0; i < self->n_cards; i++) {
        const Card *card = &self->cards[i];
        bool focused = timeline->finding != NULL && card->finding == timeline->finding;
        gtk_widget_set_visible(card->more,
                               focused || (i == 0 && timeline->finding == NULL &&
                                           card->finding->rank < CLG_RANK_ASIDE &&
                                           timeline->runs[CLG_RUN_SECOND].lanes == NULL));
        gtk_widget_set_visible(card->stepper, focused && card->finding->count > 1);
        gtk_toggle_button_set_active(card->what_if,
                                     card->finding == clg_document_get_what_if(self->document));
        if (!focused) {
            gtk_widget_remove_css_class(card->row, "focused");
            continue;
        }
        g_autofree char *instance = clg_describe_count(timeline->instance + 1);
        g_autofree char *count = clg_describe_count(card->finding->count);
        clg_label_printf(card->position, "%s of %s", instance, count);
        gtk_widget_add_css_class(card->row, "focused");
    }
    self->updating = false;
}

void clg_findings_panel_bind(ClgFindingsPanel *self, ClgDocument *document)
{
    self->document = document;
    clg_document_listen(document, "part", show_cards, self);
    clg_document_listen(document, "changed", on_changed, self);
}

static void clg_findings_panel_class_init(G_GNUC_UNUSED ClgFindingsPanelClass *class)
{
}

static void clg_findings_panel_init(ClgFindingsPanel *self)
{
    GtkWidget *list = g_object_new(GTK_TYPE_LIST_BOX, "selection-mode", GTK_SELECTION_NONE, NULL);
    gtk_widget_add_css_class(list, "findings");
    gtk_accessible_update_property(GTK_ACCESSIBLE(list), GTK_ACCESSIBLE_PROPERTY_LABEL, "Findings",
                                   -1);
    g_signal_connect_swapped(list, "row-activated", G_CALLBACK(on_row_activated), self);
    adw_bin_set_child(ADW_BIN(self), list);
}
