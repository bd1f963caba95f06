/* A small window from which the files that it is given can be dragged. */
#include <gtk/gtk.h>

int main(int argc, char **argv)
{
    gtk_init();
    GSList *files = NULL;
    for (int i = 1; i < argc; i++)
        files = g_slist_append(files, g_file_new_for_path(argv[i]));
    GtkDragSource *source = gtk_drag_source_new();
    gtk_drag_source_set_content(source, gdk_content_provider_new_typed(GDK_TYPE_FILE_LIST, files));
    GtkWidget *window = g_object_new(GTK_TYPE_WINDOW, "title", "Files to drag", NULL);
    gtk_widget_add_controller(window, GTK_EVENT_CONTROLLER(source));
    gtk_window_present(GTK_WINDOW(window));
    for (;;)
        g_main_context_iteration(NULL, TRUE);
}
