#include "viewer/app/record-dialog.h"

#include "viewer/app/history.h"
#include "viewer/app/widgets.h"

struct _ClgRecordDialog {
    AdwWindow parent;
    GPtrArray *recipes;
    GtkWidget *inputs[CLG_N_RECORD_OPTIONS];
    GtkFileChooserNative *chooser;
    char *folder_path; /* as it was put in, which an entry cannot hold unless it is UTF-8 */
    char *rule;        /* as in a recipe */

    GtkButton *accept;
    GtkWidget *harm;
    GtkWidget *caution;
    GtkMenuButton *recent;
    GtkTextView *command;
    GtkEditable *folder;
    GtkGrid *options;
    GtkLabel *problem;
};

G_DEFINE_FINAL_TYPE(ClgRecordDialog, clg_record_dialog, ADW_TYPE_WINDOW)

static void show_folder(ClgRecordDialog *self, const char *path)
{
    g_autofree char *name = g_filename_display_name(path);
    g_free(self->folder_path);
    self->folder_path = g_strdup(path);
    gtk_editable_set_text(self->folder, name);
}

static void show_recipe(ClgRecordDialog *self, const ClgRecipe *recipe)
{
    gtk_text_buffer_set_text(gtk_text_view_get_buffer(self->command), recipe->command, -1);
    show_folder(self, recipe->folder);
    for (int i = 0; i < CLG_N_RECORD_OPTIONS; i++) {
        const char *value = recipe->values[i];
        if (clg_record_options[i].takes_time)
            gtk_editable_set_text(GTK_EDITABLE(self->inputs[i]), value != NULL ? value : "");
        else
            gtk_check_button_set_active(GTK_CHECK_BUTTON(self->inputs[i]), value != NULL);
    }
}

static char *read_folder(ClgRecordDialog *self)
{
    g_autofree char *shown = g_filename_display_name(self->folder_path);
    g_autofree char *typed = g_strdup(gtk_editable_get_text(self->folder));
    if (strcmp(shown, typed) == 0)
        return g_canonicalize_filename(self->folder_path, NULL);
    g_autoptr(GFile) folder = g_file_parse_name(g_strstrip(typed));
    return g_file_peek_path(folder) != NULL ? g_file_get_path(folder) : g_steal_pointer(&typed);
}

static ClgRecipe *read_recipe(ClgRecordDialog *self)
{
    g_autofree char *command = NULL;
    g_object_get(gtk_text_view_get_buffer(self->command), "text", &command, NULL);
    g_autofree char *folder = read_folder(self);
    ClgRecipe *recipe = clg_recipe_new(g_strstrip(command), folder);
    recipe->rule = g_strdup(self->rule);
    for (int i = 0; i < CLG_N_RECORD_OPTIONS; i++) {
        if (clg_record_options[i].takes_time) {
            g_autofree char *time = g_strdup(gtk_editable_get_text(GTK_EDITABLE(self->inputs[i])));
            recipe->values[i] = *g_strstrip(time) != '\0' ? g_steal_pointer(&time) : NULL;
        } else if (gtk_check_button_get_active(GTK_CHECK_BUTTON(self->inputs[i]))) {
            recipe->values[i] = g_strdup("");
        }
    }
    return recipe;
}

static void submit(ClgRecordDialog *self)
{
    g_autoptr(ClgRecipe) recipe = read_recipe(self);
    g_autoptr(GError) error = NULL;
    if (!clg_recipe_check(recipe, &error)) {
        clg_label_printf(self->problem, "%s", error->message);
        gtk_widget_set_visible(GTK_WIDGET(self->problem), TRUE);
        return;
    }
    g_signal_emit_by_name(self, "accepted", recipe);
    gtk_window_close(GTK_WINDOW(self));
}

/* It comes before the text view, which would take the key for a new line. */
static gboolean on_key(ClgRecordDialog *self, unsigned key, G_GNUC_UNUSED unsigned code,
                       GdkModifierType held)
{
    bool accepts = clg_key_accepts(key, held);
    if (accepts)
        submit(self);
    return accepts;
}

/* A command is text, so a program whose path is none cannot be put in. */
static void show_program(ClgRecordDialog *self, const char *path)
{
    g_autofree char *quoted = g_shell_quote(path);
    g_autofree char *command = g_strconcat(quoted, " ", NULL);
    gtk_widget_set_visible(GTK_WIDGET(self->problem), !g_utf8_validate(path, -1, NULL));
    clg_label_printf(self->problem,
                     "The path %s is not UTF-8; choose its folder, and type its name", path);
    if (g_utf8_validate(path, -1, NULL))
        gtk_text_buffer_set_text(gtk_text_view_get_buffer(self->command), command, -1);
    gtk_widget_grab_focus(GTK_WIDGET(self->command));
}

static void on_chosen(ClgRecordDialog *self, int response)
{
    GtkFileChooser *chooser = GTK_FILE_CHOOSER(self->chooser);
    g_autoptr(GFile) file =
        response == GTK_RESPONSE_ACCEPT ? gtk_file_chooser_get_file(chooser) : NULL;
    const char *path = file != NULL ? g_file_peek_path(file) : NULL;
    if (path != NULL && gtk_file_chooser_get_action(chooser) == GTK_FILE_CHOOSER_ACTION_OPEN)
        show_program(self, path);
    else if (path != NULL)
        show_folder(self, path);
    g_clear_object(&self->chooser);
}

static void choose(ClgRecordDialog *self, const char *title, GtkFileChooserAction action)
{
    if (self->chooser != NULL)
        return;
    self->chooser = gtk_file_chooser_native_new(title, GTK_WINDOW(self), action, NULL, NULL);
    g_signal_connect_swapped(self->chooser, "response", G_CALLBACK(on_chosen), self);
    gtk_native_dialog_set_modal(GTK_NATIVE_DIALOG(self->chooser), TRUE);
    gtk_native_dialog_show(GTK_NATIVE_DIALOG(self->chooser));
}

static void choose_folder(ClgRecordDialog *self)
{
    choose(self, "Choose a Folder", GTK_FILE_CHOOSER_ACTION_SELECT_FOLDER);
}

static void choose_program(ClgRecordDialog *self)
{
    choose(self, "Choose a Program", GTK_FILE_CHOOSER_ACTION_OPEN);
}

static void use_recent(GtkWidget *widget, G_GNUC_UNUSED const char *action, GVariant *index)
{
    ClgRecordDialog *self = CLG_RECORD_DIALOG(widget);
    show_recipe(self, self->recipes->pdata[g_variant_get_uint32(index)]);
    gtk_widget_set_visible(self->caution, FALSE);
}

static void add_option(ClgRecordDialog *self, int index)
{
    const ClgRecordOption *option = &clg_record_options[index];
    if (option->takes_time) {
        GtkWidget *label = gtk_label_new_with_mnemonic(option->title);
        self->inputs[index] =
            g_object_new(GTK_TYPE_ENTRY, "width-chars", 6, "max-width-chars", 6, NULL);
        gtk_widget_set_tooltip_text(self->inputs[index], "A time, such as 30s");
        gtk_label_set_xalign(GTK_LABEL(label), 0);
        gtk_label_set_mnemonic_widget(GTK_LABEL(label), self->inputs[index]);
        g_signal_connect_swapped(self->inputs[index], "activate", G_CALLBACK(submit), self);
        gtk_grid_attach(self->options, label, 0, index, 1, 1);
        gtk_grid_attach(self->options, self->inputs[index], 1, index, 1, 1);
    } else {
        self->inputs[index] = gtk_check_button_new_with_mnemonic(option->title);
        gtk_grid_attach(self->options, self->inputs[index], 0, index, 2, 1);
    }
    GtkWidget *hint = clg_label_new(option->hint, "dim-label");
    g_object_set(hint, "yalign", 0.5, "wrap", FALSE, NULL);
    gtk_grid_attach(self->options, hint, 2, index, 1, 1);
}

GtkWindow *clg_record_dialog_new(GtkWindow *parent, const ClgRecipe *recipe, bool is_foreign)
{
    ClgRecordDialog *self =
        g_object_new(clg_record_dialog_get_type(), "transient-for", parent, NULL);
    show_recipe(self, recipe);
    gtk_widget_set_visible(self->caution, is_foreign);
    self->rule = g_strdup(recipe->rule);
    if (recipe->rule != NULL) {
        gtk_window_set_title(GTK_WINDOW(self), "Run the Program Many Times");
        gtk_button_set_label(self->accept, "_Run");
        gtk_widget_set_visible(self->harm, TRUE);
        gtk_widget_set_visible(GTK_WIDGET(self->options), FALSE);
    }
    gtk_window_set_focus(GTK_WINDOW(self), GTK_WIDGET(self->command));
    return GTK_WINDOW(self);
}

static void clg_record_dialog_finalize(GObject *object)
{
    ClgRecordDialog *self = CLG_RECORD_DIALOG(object);
    g_ptr_array_unref(self->recipes);
    g_clear_object(&self->chooser);
    g_free(self->folder_path);
    g_free(self->rule);
    G_OBJECT_CLASS(clg_record_dialog_parent_class)->finalize(object);
}

static void clg_record_dialog_class_init(ClgRecordDialogClass *class)
{
    GtkWidgetClass *widget = GTK_WIDGET_CLASS(class);
    G_OBJECT_CLASS(class)->finalize = clg_record_dialog_finalize;
    g_signal_new("accepted", G_TYPE_FROM_CLASS(class), G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                 G_TYPE_NONE, 1, G_TYPE_POINTER);
    gtk_widget_class_set_template_from_resource(widget, CLG_RESOURCE("record-dialog.ui"));
    gtk_widget_class_bind_template_child(widget, ClgRecordDialog, accept);
    gtk_widget_class_bind_template_child(widget, ClgRecordDialog, harm);
    gtk_widget_class_bind_template_child(widget, ClgRecordDialog, caution);
    gtk_widget_class_bind_template_child(widget, ClgRecordDialog, recent);
    gtk_widget_class_bind_template_child(widget, ClgRecordDialog, command);
    gtk_widget_class_bind_template_child(widget, ClgRecordDialog, folder);
    gtk_widget_class_bind_template_child(widget, ClgRecordDialog, options);
    gtk_widget_class_bind_template_child(widget, ClgRecordDialog, problem);
    gtk_widget_class_bind_template_callback(widget, submit);
    gtk_widget_class_bind_template_callback(widget, choose_folder);
    gtk_widget_class_bind_template_callback(widget, choose_program);
    gtk_widget_class_install_action(widget, "dialog.recent", "u", use_recent);
    gtk_widget_class_add_binding_action(widget, GDK_KEY_Escape, 0, "window.close", NULL);
}

static void clg_record_dialog_init(ClgRecordDialog *self)
{
    gtk_widget_init_template(GTK_WIDGET(self));
    for (int i = 0; i < CLG_N_RECORD_OPTIONS; i++)
        add_option(self, i);
    g_autoptr(GMenu) menu = g_menu_new();
    self->recipes = clg_history_recipes();
    for (guint i = 0; i < self->recipes->len; i++)
        clg_menu_append(menu, ((ClgRecipe *)self->recipes->pdata[i])->command, "dialog.recent",
                        g_variant_new_uint32(i));
    gtk_menu_button_set_menu_model(self->recent, G_MENU_MODEL(menu));
    gtk_widget_set_visible(GTK_WIDGET(self->recent), self->recipes->len > 0);
    clg_widget_take_keys_first(GTK_WIDGET(self), G_CALLBACK(on_key));
}
