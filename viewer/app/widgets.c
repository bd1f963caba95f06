#include "viewer/app/widgets.h"

#include "libtrace/model/describe.h"

GtkWidget *clg_label_new(const char *text, const char *style)
{
    GtkWidget *label = g_object_new(GTK_TYPE_LABEL, "xalign", 0.0, "yalign", 0.0, "wrap", TRUE,
                                    "wrap-mode", PANGO_WRAP_WORD_CHAR, NULL);
    clg_label_printf(GTK_LABEL(label), "%s", text);
    if (style != NULL)
        gtk_widget_add_css_class(label, style);
    return label;
}

/* No hyphens, which would pass for a part of a name, and no break between a number and its unit. */
static void set_breaks(GtkLabel *label, const char *text)
{
    static GRegex *quantity;
    if (quantity == NULL)
        quantity = g_regex_new("\\d ([nµm]?s|([KMGT]i?)?B)\\b(/s)?", G_REGEX_OPTIMIZE, 0, NULL);
    g_autoptr(PangoAttrList) attributes = pango_attr_list_new();
    pango_attr_list_insert(attributes, pango_attr_insert_hyphens_new(FALSE));
    g_autoptr(GMatchInfo) match = NULL;
    for (g_regex_match(quantity, text, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        int begin, end;
        g_match_info_fetch_pos(match, 0, &begin, &end);
        PangoAttribute *whole = pango_attr_allow_breaks_new(FALSE);
        whole->start_index = (guint)begin;
        whole->end_index = (guint)end;
        pango_attr_list_insert(attributes, whole);
    }
    gtk_label_set_attributes(label, attributes);
}

void clg_label_printf(GtkLabel *label, const char *format, ...)
{
    enum { LONGEST = 2000 }; /* bytes; a trace can hold texts that would take minutes to lay out */
    char text[LONGEST];
    va_list arguments;
    va_start(arguments, format);
    g_vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    g_autofree char *printable = clg_describe_printable(text);
    if (strcmp(printable, gtk_label_get_text(label)) == 0)
        return;
    gtk_label_set_text(label, printable);
    if (gtk_label_get_wrap(label))
        set_breaks(label, printable);
}

GtkWidget *clg_cell_new(const char *text, float xalign, const char *style)
{
    GtkWidget *label = g_object_new(GTK_TYPE_LABEL, "xalign", xalign, NULL);
    clg_label_printf(GTK_LABEL(label), "%s", text != NULL ? text : "");
    if (style != NULL)
        gtk_widget_add_css_class(label, style);
    return label;
}

const char *clg_phrase_without_flags(const char *text)
{
    GString *plain = g_string_new(text);
    for (int i = 0; i < CLG_N_RECORD_OPTIONS; i++) {
        g_autoptr(GString) title = g_string_new(clg_record_options[i].title);
        g_string_replace(title, "_", "", 0);
        g_string_replace(plain, clg_phrase("--%s", clg_record_options[i].name),
                         clg_phrase("“%s”", title->str), 0);
    }
    return clg_phrase_take(g_string_free(plain, FALSE));
}

void clg_widget_take_keys_first(GtkWidget *widget, GCallback on_key)
{
    GtkEventController *keys = gtk_event_controller_key_new();
    gtk_event_controller_set_propagation_phase(keys, GTK_PHASE_CAPTURE);
    g_signal_connect_swapped(keys, "key-pressed", on_key, widget);
    gtk_widget_add_controller(widget, keys);
}

void clg_widget_remove_children(void *container)
{
    for (GtkWidget *child; (child = gtk_widget_get_first_child(container)) != NULL;) {
        if (GTK_IS_LIST_BOX(container))
            gtk_list_box_remove(container, child);
        else if (GTK_IS_GRID(container))
            gtk_grid_remove(container, child);
        else
            gtk_box_remove(container, child);
    }
}

cairo_surface_t *clg_widget_new_image(GtkWidget *widget)
{
    int scale = gtk_widget_get_scale_factor(widget);
    cairo_surface_t *image =
        cairo_image_surface_create(CAIRO_FORMAT_RGB24, gtk_widget_get_width(widget) * scale,
                                   gtk_widget_get_height(widget) * scale);
    cairo_surface_set_device_scale(image, scale, scale);
    return image;
}

void clg_menu_append(GMenu *menu, const char *text, const char *action, GVariant *target)
{
    enum { LONGEST = 70 };
    g_autofree char *printable = clg_describe_printable(text);
    g_autoptr(GString) label = g_string_new(printable);
    if (g_utf8_strlen(printable, -1) > LONGEST) {
        g_string_truncate(label, (gsize)(g_utf8_offset_to_pointer(printable, LONGEST) - printable));
        g_string_append(label, "…");
    }
    g_string_replace(label, "_", "__", 0);
    g_autoptr(GMenuItem) item = g_menu_item_new(label->str, NULL);
    g_menu_item_set_action_and_target_value(item, action, target);
    g_menu_append_item(menu, item);
}
