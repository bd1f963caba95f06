/* For tests on D-Bus. Activating "status" makes its state say what the window shows. Activating
 * "texts" with the id of a widget in window.ui, or "dialog", makes its state list what that widget
 * shows, as the text, its tooltip, and its middle in the window. */
#include "viewer/app/window-private.h"

#include "viewer/timeline/facts.h"

char *clg_window_summarise(ClgWindow *self, const ClgItem *item)
{
    if (item->kind == CLG_ITEM_NONE)
        return g_strdup("");
    g_autoptr(ClgFacts) facts = clg_facts_of_item(self->timeline->runs[item->run].lanes, item);
    return clg_facts_summarise(facts);
}

static void publish_status(ClgWindow *self)
{
    static const char *const job_states[] = {"", "followed", "held", "ended"};
    const ClgTimeline *timeline = self->timeline;
    g_autofree char *selection = clg_window_summarise(self, &timeline->selection);
    g_autofree char *hover = clg_window_summarise(self, &timeline->hover);
    g_auto(GVariantDict) status = G_VARIANT_DICT_INIT(NULL);
    g_variant_dict_insert(&status, "page", "s", gtk_stack_get_visible_child_name(self->pages));
    g_variant_dict_insert(&status, "view", "(xx)", timeline->view.begin_ns, timeline->view.end_ns);
    g_variant_dict_insert(&status, "measured", "(xx)", timeline->measured.begin_ns,
                          timeline->measured.end_ns);
    g_variant_dict_insert(&status, "selection", "s", selection);
    g_variant_dict_insert(&status, "selection-span", "(xx)", timeline->selection.span.begin_ns,
                          timeline->selection.span.end_ns);
    g_variant_dict_insert(&status, "hover", "s", hover);
    g_variant_dict_insert(&status, "finding", "s",
                          timeline->finding != NULL ? timeline->finding->rule : "");
    g_variant_dict_insert(&status, "marks", "i",
                          timeline->marks != NULL ? (int)timeline->marks->count : -1);
    g_variant_dict_insert(&status, "rows", "i", (int)timeline->places->len);
    g_variant_dict_insert(&status, "panel", "s", gtk_stack_get_visible_child_name(self->panels));
    g_variant_dict_insert(&status, "size", "(ii)", gtk_widget_get_width(GTK_WIDGET(self)),
                          gtk_widget_get_height(GTK_WIDGET(self)));
    g_variant_dict_insert(&status, "dark", "b", timeline->dark);
    g_variant_dict_insert(&status, "what-if", "b", timeline->runs[CLG_RUN_WHAT_IF].lanes != NULL);
    g_variant_dict_insert(&status, "second", "b", timeline->runs[CLG_RUN_SECOND].lanes != NULL);
    g_variant_dict_insert(&status, "query", "s", clg_sql_panel_get_status(self->sql));
    const char *part = clg_document_get_part_name(self->document);
    g_variant_dict_insert(&status, "part", "s", part != NULL ? part : "");
    g_variant_dict_insert(&status, "job", "s",
                          job_states[clg_document_get_job_state(self->document)]);
    double x = 0;
    double y = 0;
    if (clg_item_has_span(&timeline->selection)) {
        ClgRect rect = clg_timeline_item_rect(timeline, &timeline->selection);
        gtk_widget_translate_coordinates(GTK_WIDGET(self->view), GTK_WIDGET(self),
                                         (rect.left + rect.right) / 2, (rect.top + rect.bottom) / 2,
                                         &x, &y);
    }
    g_variant_dict_insert(&status, "selection-point", "(ii)", (int)x, (int)y);
    g_variant_dict_insert(&status, "ns-per-pixel", "d",
                          timeline->places->len > 0 ? clg_timeline_ns_per_pixel(timeline) : 0.0);
    g_simple_action_set_state(clg_window_action(self, "status"), g_variant_dict_end(&status));
}

static void add_text(void *texts, GtkWidget *widget, const char *text, double x, double y)
{
    const char *tooltip = gtk_widget_get_tooltip_text(widget);
    gtk_widget_translate_coordinates(widget, GTK_WIDGET(gtk_widget_get_root(widget)), x, y, &x, &y);
    g_variant_builder_add(texts, "(ssii)", text, tooltip != NULL ? tooltip : "", (int)x, (int)y);
}

static void add_row_names(GVariantBuilder *texts, ClgWindow *self)
{
    const ClgTimeline *timeline = self->timeline;
    for (uint32_t i = 0; i < timeline->places->len; i++) {
        const ClgRowPlace *place = clg_timeline_place(timeline, i);
        ClgRect rect = clg_timeline_place_rect(timeline, place);
        double y = (rect.top + rect.bottom) / 2;
        if (place->row == CLG_NONE || y < timeline->rows.top || y >= timeline->rows.bottom)
            continue;
        const char *title = clg_lanes_row(timeline->runs[place->run].lanes, place->row)->title;
        if (title != NULL)
            add_text(texts, GTK_WIDGET(self->view), title, timeline->rows.left / 2, y);
    }
}

static void add_texts(GVariantBuilder *texts, ClgWindow *self, GtkWidget *widget)
{
    if (widget == NULL || !gtk_widget_get_visible(widget))
        return;
    double x = gtk_widget_get_width(widget) / 2.0;
    double y = gtk_widget_get_height(widget) / 2.0;
    if (widget == GTK_WIDGET(self->view)) {
        add_row_names(texts, self);
    } else if (widget == GTK_WIDGET(self->flame)) {
        clg_flame_panel_list(self->flame, add_text, texts);
        add_texts(texts, self, gtk_widget_get_first_child(widget));
    } else if (GTK_IS_LABEL(widget)) {
        add_text(texts, widget, gtk_label_get_text(GTK_LABEL(widget)), x, y);
    } else if (GTK_IS_TEXT_VIEW(widget)) {
        g_autofree char *text = NULL;
        g_object_get(gtk_text_view_get_buffer(GTK_TEXT_VIEW(widget)), "text", &text, NULL);
        add_text(texts, widget, text, x, y);
    } else if (GTK_IS_STACK(widget)) {
        add_texts(texts, self, gtk_stack_get_visible_child(GTK_STACK(widget)));
    } else {
        for (GtkWidget *child = gtk_widget_get_first_child(widget); child != NULL;
             child = gtk_widget_get_next_sibling(child))
            add_texts(texts, self, child);
    }
}

static void publish_texts(GSimpleAction *action, GVariant *id, ClgWindow *self)
{
    const char *name = g_variant_get_string(id, NULL);
    GObject *widget =
        strcmp(name, "dialog") == 0
            ? G_OBJECT(self->record_dialog)
            : gtk_widget_get_template_child(GTK_WIDGET(self), G_OBJECT_TYPE(self), name);
    GVariantBuilder texts;
    g_variant_builder_init(&texts, G_VARIANT_TYPE("a(ssii)"));
    if (GTK_IS_WIDGET(widget) && gtk_widget_get_mapped(GTK_WIDGET(widget)))
        add_texts(&texts, self, GTK_WIDGET(widget));
    g_simple_action_set_state(action, g_variant_builder_end(&texts));
}

void clg_window_add_status_actions(ClgWindow *self)
{
    g_autoptr(GSimpleAction) status =
        g_simple_action_new_stateful("status", NULL, g_variant_new_parsed("@a{sv} {}"));
    g_signal_connect_swapped(status, "activate", G_CALLBACK(publish_status), self);
    g_action_map_add_action(G_ACTION_MAP(self), G_ACTION(status));
    g_autoptr(GSimpleAction) action = g_simple_action_new_stateful(
        "texts", G_VARIANT_TYPE_STRING, g_variant_new_parsed("@a(ssii) []"));
    g_signal_connect(action, "activate", G_CALLBACK(publish_texts), self);
    g_action_map_add_action(G_ACTION_MAP(self), G_ACTION(action));
}
