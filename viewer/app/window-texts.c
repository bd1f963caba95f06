/* For tests on D-Bus: activating "texts" with the id of a widget in window.ui makes its state list
 * what that widget shows, as the text, its tooltip, and its middle in the window. */
#include "viewer/app/window-private.h"

static void add_text(GVariantBuilder *texts, GtkWidget *widget, const char *text, double x,
                     double y)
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
    } else if (GTK_IS_LABEL(widget)) {
        add_text(texts, widget, gtk_label_get_text(GTK_LABEL(widget)), x, y);
    } else if (GTK_IS_TEXT_VIEW(widget)) {
        g_autofree char *text = NULL;
        g_object_get(gtk_text_view_get_buffer(GTK_TEXT_VIEW(widget)), "text", &text, NULL);
        add_text(texts, widget, text, x, y);
    } else if (GTK_IS_STACK(widget)) {
        add_texts(texts, self, gtk_stack_get_visible_child(GTK_STACK(widget)));
    } else if (!GTK_IS_POPOVER(widget)) {
        for (GtkWidget *child = gtk_widget_get_first_child(widget); child != NULL;
             child = gtk_widget_get_next_sibling(child))
            add_texts(texts, self, child);
    }
}

static void publish_texts(GSimpleAction *action, GVariant *id, ClgWindow *self)
{
    GObject *widget = gtk_widget_get_template_child(GTK_WIDGET(self), G_OBJECT_TYPE(self),
                                                    g_variant_get_string(id, NULL));
    GVariantBuilder texts;
    g_variant_builder_init(&texts, G_VARIANT_TYPE("a(ssii)"));
    if (GTK_IS_WIDGET(widget) && gtk_widget_get_mapped(GTK_WIDGET(widget)))
        add_texts(&texts, self, GTK_WIDGET(widget));
    g_simple_action_set_state(action, g_variant_builder_end(&texts));
}

void clg_window_add_texts_action(ClgWindow *self)
{
    g_autoptr(GSimpleAction) action = g_simple_action_new_stateful(
        "texts", G_VARIANT_TYPE_STRING, g_variant_new_parsed("@a(ssii) []"));
    g_signal_connect(action, "activate", G_CALLBACK(publish_texts), self);
    g_action_map_add_action(G_ACTION_MAP(self), G_ACTION(action));
}
