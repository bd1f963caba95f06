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
