#include "viewer/app/widgets.h"

#include "libtrace/model/describe.h"

GtkWidget *clg_label_new(const char *text, const char *style)
{
    GtkWidget *label = g_object_new(GTK_TYPE_LABEL, "xalign", 0.0, "yalign", 0.0, "wrap", TRUE,
                                    "wrap-mode", PANGO_WRAP_WORD_CHAR, NULL);
    g_autoptr(PangoAttrList) attributes = pango_attr_list_new();
    pango_attr_list_insert(attributes, pango_attr_insert_hyphens_new(FALSE));
    gtk_label_set_attributes(GTK_LABEL(label), attributes);
    clg_label_printf(GTK_LABEL(label), "%s", text);
    if (style != NULL)
        gtk_widget_add_css_class(label, style);
    return label;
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
    if (strcmp(printable, gtk_label_get_text(label)) != 0)
        gtk_label_set_text(label, printable);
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
