/* Opening traces by dialog, drop or from the recent ones, exporting the view, and locating source.
 */
#include "viewer/app/window-private.h"

#include "viewer/app/history.h"
#include "viewer/timeline/picture.h"

static void open_first(ClgWindow *self, const char *path)
{
    self->failure = NULL;
    clg_document_open(self->document, path, NULL);
}

static void open_second(ClgWindow *self, const char *path)
{
    clg_document_open(self->document, NULL, path);
}

static void export_view(ClgWindow *self, const char *path)
{
    g_autoptr(GError) error = NULL;
    g_autofree char *name = g_filename_display_basename(path);
    g_autofree char *saved = g_strconcat("Saved ", name, NULL);
    self->timeline->hover = (ClgItem){0};
    clg_picture_save(self->timeline, path, gtk_widget_get_scale_factor(GTK_WIDGET(self)), &error);
    clg_window_say(self, error != NULL ? error->message : saved);
}

static void locate_source(ClgWindow *self, const char *path)
{
    if (!clg_details_panel_locate_source(self->details, path))
        clg_window_say(self, "That is no source file that can be shown here");
}

typedef struct {
    const char *action;
    const char *title;
    GtkFileChooserAction kind;
    const char *filter_name;
    const char *suffixes[4];
    void (*use)(ClgWindow *self, const char *path);
} Choice;

static const Choice choices[] = {
    {"open", "Open a Trace", GTK_FILE_CHOOSER_ACTION_OPEN, "Traces", {"db", "sqlite"}, open_first},
    {"open-second",
     "Open a Trace to Compare",
     GTK_FILE_CHOOSER_ACTION_OPEN,
     "Traces",
     {"db", "sqlite"},
     open_second},
    {"export",
     "Export the View",
     GTK_FILE_CHOOSER_ACTION_SAVE,
     "PNG, SVG and PDF",
     {"png", "svg", "pdf"},
     export_view},
    {"locate-source",
     "Open a Source File",
     GTK_FILE_CHOOSER_ACTION_OPEN,
     NULL,
     {NULL},
     locate_source},
};

static void on_response(GtkFileChooserNative *chooser, int response, ClgWindow *self)
{
    const Choice *choice = g_object_get_data(G_OBJECT(chooser), "choice");
    g_autoptr(GFile) file = response == GTK_RESPONSE_ACCEPT
                                ? gtk_file_chooser_get_file(GTK_FILE_CHOOSER(chooser))
                                : NULL;
    if (file != NULL && g_file_peek_path(file) != NULL)
        choice->use(self, g_file_peek_path(file));
    else if (file != NULL)
        clg_window_say(self, "Only local files can be used");
    g_clear_object(&self->chooser);
}

static void add_filters(GtkFileChooser *chooser, const Choice *choice)
{
    g_autoptr(GtkFileFilter) usual = gtk_file_filter_new();
    gtk_file_filter_set_name(usual, choice->filter_name);
    for (const char *const *suffix = choice->suffixes; *suffix != NULL; suffix++)
        gtk_file_filter_add_suffix(usual, *suffix);
    gtk_file_chooser_add_filter(chooser, usual);
    g_autoptr(GtkFileFilter) all = gtk_file_filter_new();
    gtk_file_filter_set_name(all, "All Files");
    gtk_file_filter_add_pattern(all, "*");
    gtk_file_chooser_add_filter(chooser, all);
}

static void choose_file(GAction *action, G_GNUC_UNUSED GVariant *parameter, ClgWindow *self)
{
    const Choice *choice = choices;
    while (strcmp(choice->action, g_action_get_name(action)) != 0)
        choice++;
    if (self->chooser != NULL)
        return;
    self->chooser =
        gtk_file_chooser_native_new(choice->title, GTK_WINDOW(self), choice->kind, NULL, NULL);
    GtkFileChooser *chooser = GTK_FILE_CHOOSER(self->chooser);
    if (choice->filter_name != NULL)
        add_filters(chooser, choice);
    const ClgLanes *lanes = clg_document_lanes(self->document);
    g_autofree char *folder_path = g_path_get_dirname(lanes != NULL ? lanes->trace->path : "");
    g_autoptr(GFile) folder = g_file_new_for_path(folder_path);
    gtk_file_chooser_set_current_folder(chooser, folder, NULL);
    if (choice->kind == GTK_FILE_CHOOSER_ACTION_SAVE)
        gtk_file_chooser_set_current_name(chooser, "timeline.png");
    g_object_set_data(G_OBJECT(chooser), "choice", (void *)choice);
    g_signal_connect(chooser, "response", G_CALLBACK(on_response), self);
    gtk_native_dialog_set_modal(GTK_NATIVE_DIALOG(chooser), TRUE);
    gtk_native_dialog_show(GTK_NATIVE_DIALOG(chooser));
}

/* Two files open one under the other. */
static gboolean on_drop(ClgWindow *self, const GValue *value)
{
    const GSList *files = g_value_get_boxed(value);
    if (files == NULL || g_file_peek_path(files->data) == NULL)
        return FALSE;
    self->failure = NULL;
    clg_document_open(self->document, g_file_peek_path(files->data),
                      files->next != NULL ? g_file_peek_path(files->next->data) : NULL);
    return TRUE;
}

static void open_recent(ClgWindow *self, GVariant *uri)
{
    g_autofree char *path = g_filename_from_uri(g_variant_get_string(uri, NULL), NULL, NULL);
    if (path != NULL)
        open_first(self, path);
}

void clg_window_list_recent_traces(ClgWindow *self)
{
    enum { MOST_ON_PAGE = 5 };
    g_auto(GStrv) uris = clg_history_traces();
    g_autoptr(GMenu) menu = g_menu_new();
    clg_widget_remove_children(self->recent);
    for (int i = 0; uris[i] != NULL; i++) {
        g_autofree char *path = g_filename_from_uri(uris[i], NULL, NULL);
        g_autofree char *name = g_filename_display_basename(path);
        g_autofree char *whole_name = g_filename_display_name(path);
        clg_menu_append(menu, name, "win.open-recent", g_variant_new_string(uris[i]));
        if (i >= MOST_ON_PAGE)
            continue;
        GtkWidget *button = g_object_new(GTK_TYPE_BUTTON, "child", clg_label_new(name, NULL),
                                         "has-frame", FALSE, "tooltip-text", whole_name, NULL);
        gtk_actionable_set_action_target(GTK_ACTIONABLE(button), "s", uris[i]);
        gtk_actionable_set_action_name(GTK_ACTIONABLE(button), "win.open-recent");
        gtk_box_append(self->recent, button);
    }
    adw_split_button_set_menu_model(self->open, uris[0] != NULL ? G_MENU_MODEL(menu) : NULL);
}

void clg_window_add_file_actions(ClgWindow *self)
{
    g_autoptr(GSimpleAction) recent = g_simple_action_new("open-recent", G_VARIANT_TYPE_STRING);
    g_signal_connect_swapped(recent, "activate", G_CALLBACK(open_recent), self);
    g_action_map_add_action(G_ACTION_MAP(self), G_ACTION(recent));
    for (size_t i = 0; i < G_N_ELEMENTS(choices); i++) {
        g_autoptr(GSimpleAction) action = g_simple_action_new(choices[i].action, NULL);
        g_signal_connect(action, "activate", G_CALLBACK(choose_file), self);
        g_action_map_add_action(G_ACTION_MAP(self), G_ACTION(action));
    }
    g_autoptr(GSimpleAction) cancel = g_simple_action_new("cancel", NULL);
    g_signal_connect_swapped(cancel, "activate", G_CALLBACK(clg_document_cancel_opening),
                             self->document);
    g_action_map_add_action(G_ACTION_MAP(self), G_ACTION(cancel));

    GtkDropTarget *drop = gtk_drop_target_new(GDK_TYPE_FILE_LIST, GDK_ACTION_COPY);
    g_signal_connect_swapped(drop, "drop", G_CALLBACK(on_drop), self);
    gtk_widget_add_controller(GTK_WIDGET(self), GTK_EVENT_CONTROLLER(drop));
}
