/* The source of a frame, with its line marked. */
#include "viewer/app/widgets.h"

#include "libtrace/model/describe.h"
#include "libtrace/model/source-file.h"

#include <gtksourceview/gtksource.h>

enum { LONGEST_LINE = 400, MOST_KERNEL_LINES = 100000 };

struct _ClgSourceView {
    AdwBin parent;
    ClgTrace *trace;
    const ClgFrame *frame;
    GHashTable *moved; /* beginnings of paths in traces, and what the user found in their place */
    char *path;        /* of the text on show, or NULL */
    unsigned finishing;

    GtkLabel *name;
    GtkWidget *locate;
    GtkTextView *view;
};

G_DEFINE_FINAL_TYPE(ClgSourceView, clg_source_view, ADW_TYPE_BIN)

static GtkTextBuffer *buffer_of(ClgSourceView *self)
{
    return gtk_text_view_get_buffer(self->view);
}

/* Loading the languages takes long enough to be left until after the first frame. Lines too have
 * their places only then. */
static gboolean finish_showing(void *data)
{
    ClgSourceView *self = data;
    GtkSourceBuffer *buffer = GTK_SOURCE_BUFFER(buffer_of(self));
    bool dark = adw_style_manager_get_dark(adw_style_manager_get_default());
    self->finishing = 0;
    gtk_source_buffer_set_style_scheme(buffer, gtk_source_style_scheme_manager_get_scheme(
                                                   gtk_source_style_scheme_manager_get_default(),
                                                   dark ? "Adwaita-dark" : "Adwaita"));
    if (self->path != NULL)
        gtk_source_buffer_set_language(
            buffer, gtk_source_language_manager_guess_language(
                        gtk_source_language_manager_get_default(), self->path, NULL));
    GtkTextIter blamed;
    gtk_text_buffer_get_iter_at_mark(buffer_of(self), &blamed,
                                     gtk_text_buffer_get_insert(buffer_of(self)));
    gtk_text_view_scroll_to_iter(self->view, &blamed, 0, TRUE, 0, 0.4);
    return G_SOURCE_REMOVE;
}

static void finish_soon(ClgSourceView *self)
{
    if (self->finishing == 0)
        self->finishing = g_idle_add_full(G_PRIORITY_LOW, finish_showing, self, NULL);
}

static void show_lines(ClgSourceView *self, char **lines)
{
    g_autoptr(GString) text = g_string_new(NULL);
    for (char **line = lines; *line != NULL; line++) {
        g_autoptr(GString) expanded = g_string_new(*line);
        g_string_truncate(expanded, LONGEST_LINE);
        g_string_replace(expanded, "\t", "    ", 0);
        g_autofree char *printable = clg_describe_printable(g_strchomp(expanded->str));
        g_string_append_printf(text, "%s%s", line > lines ? "\n" : "", printable);
    }
    gtk_text_buffer_set_text(buffer_of(self), text->str, -1);
}

static bool load(ClgSourceView *self, const char *path)
{
    if (g_strcmp0(path, self->path) == 0)
        return true;
    g_auto(GStrv) lines = clg_source_read(path);
    if (lines == NULL)
        return false;
    show_lines(self, lines);
    g_free(self->path);
    self->path = g_strdup(path);
    return true;
}

/* The longest beginning that is known to have moved comes first. */
static bool find(ClgSourceView *self, const char *file)
{
    for (size_t length = strnlen(file, PATH_MAX) + 1; length-- > 0;) {
        g_autofree char *beginning = g_strndup(file, length);
        const char *instead = g_hash_table_lookup(self->moved, beginning);
        g_autofree char *path = instead != NULL ? g_strconcat(instead, file + length, NULL) : NULL;
        if (path != NULL && load(self, path))
            return true;
    }
    return load(self, file);
}

static void mark_line(ClgSourceView *self, uint32_t line)
{
    GtkTextBuffer *buffer = buffer_of(self);
    GtkTextIter begin;
    GtkTextIter end;
    gtk_text_buffer_get_bounds(buffer, &begin, &end);
    gtk_text_buffer_remove_tag_by_name(buffer, "blamed", &begin, &end);
    gtk_text_buffer_get_iter_at_line(buffer, &begin, (int)MIN(line, G_MAXINT) - 1);
    end = begin;
    gtk_text_iter_forward_line(&end);
    gtk_text_buffer_apply_tag_by_name(buffer, "blamed", &begin, &end);
    gtk_text_buffer_place_cursor(buffer, &begin);
    finish_soon(self);
}

static void show_frame(ClgSourceView *self)
{
    const ClgFrame *frame = self->frame;
    g_autofree char *place = clg_describe_frame(frame);
    bool has_line = frame->file != NULL && frame->line > 0;
    bool is_found = has_line && find(self, frame->file);
    bool is_changed = is_found && strcmp(self->path, frame->file) == 0 &&
                      clg_source_is_newer(self->trace->model, frame->file);
    clg_label_printf(self->name, "%s%s", place,
                     !has_line    ? " has no line numbers; build it with -g"
                     : !is_found  ? " cannot be read here"
                     : is_changed ? ", changed since the recording"
                                  : "");
    gtk_widget_set_visible(self->locate, has_line && !is_found);
    if (is_found) {
        mark_line(self, frame->line);
    } else {
        g_clear_pointer(&self->path, g_free);
        gtk_text_buffer_set_text(buffer_of(self), "", 0);
    }
}

void clg_source_view_show(ClgSourceView *self, ClgTrace *trace, const ClgFrame *frame)
{
    if (trace != self->trace) {
        if (!trace->is_from_spool)
            g_clear_pointer(&self->path, g_free);
        g_clear_pointer(&self->trace, clg_trace_unref);
        self->trace = clg_trace_ref(trace);
    }
    self->frame = frame;
    show_frame(self);
}

void clg_source_view_show_kernel(ClgSourceView *self, const ClgModel *model,
                                 const ClgKernelLine *line)
{
    g_autoptr(GPtrArray) lines = g_ptr_array_new();
    for (ClgIndex i = 0; i < model->n_kernel_lines; i++) {
        const ClgKernelLine *other = &model->kernel_lines[i];
        if (other->examination != line->examination || other->file != line->file ||
            other->line - 1 >= MOST_KERNEL_LINES)
            continue;
        while (lines->len < other->line)
            g_ptr_array_add(lines, (char *)"");
        lines->pdata[other->line - 1] = (char *)other->text;
    }
    g_ptr_array_add(lines, NULL);
    show_lines(self, (char **)lines->pdata);
    g_clear_pointer(&self->path, g_free);
    g_autofree char *file = clg_describe_kernel_file(&model->examinations[line->examination], line);
    clg_label_printf(self->name, "%s",
                     clg_phrase_place(&(ClgFrame){.file = file, .line = line->line}));
    gtk_widget_set_visible(self->locate, FALSE);
    mark_line(self, line->line);
}

bool clg_source_view_locate(ClgSourceView *self, const char *path)
{
    if (self->frame == NULL || self->frame->file == NULL || !load(self, path))
        return false;
    const char *file = self->frame->file;
    size_t old_length = strlen(file);
    size_t new_length = strlen(path);
    while (old_length > 0 && new_length > 0 && file[old_length - 1] == path[new_length - 1]) {
        old_length--;
        new_length--;
    }
    g_hash_table_insert(self->moved, g_strndup(file, old_length), g_strndup(path, new_length));
    show_frame(self);
    return true;
}

static void clg_source_view_dispose(GObject *object)
{
    ClgSourceView *self = CLG_SOURCE_VIEW(object);
    g_clear_handle_id(&self->finishing, g_source_remove);
    g_clear_pointer(&self->trace, clg_trace_unref);
    g_clear_pointer(&self->moved, g_hash_table_unref);
    g_clear_pointer(&self->path, g_free);
    G_OBJECT_CLASS(clg_source_view_parent_class)->dispose(object);
}

static void clg_source_view_class_init(ClgSourceViewClass *class)
{
    GtkWidgetClass *widget = GTK_WIDGET_CLASS(class);
    G_OBJECT_CLASS(class)->dispose = clg_source_view_dispose;
    gtk_source_init();
    g_type_ensure(GTK_SOURCE_TYPE_VIEW);
    gtk_widget_class_set_template_from_resource(widget, CLG_RESOURCE("source-view.ui"));
    gtk_widget_class_bind_template_child(widget, ClgSourceView, name);
    gtk_widget_class_bind_template_child(widget, ClgSourceView, locate);
    gtk_widget_class_bind_template_child(widget, ClgSourceView, view);
}

static void clg_source_view_init(ClgSourceView *self)
{
    gtk_widget_init_template(GTK_WIDGET(self));
    self->moved = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    gtk_text_buffer_create_tag(buffer_of(self), "blamed", "paragraph-background",
                               "rgba(246, 211, 45, 0.16)", NULL);
    g_signal_connect_object(adw_style_manager_get_default(), "notify::dark",
                            G_CALLBACK(finish_soon), self, G_CONNECT_SWAPPED);
    g_signal_connect(self, "map", G_CALLBACK(finish_soon), NULL);
}
