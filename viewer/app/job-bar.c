/* The bar of a running job, or of the last recording: its state, its controls and its output. */
#include "viewer/app/widgets.h"

#include "libtrace/job/spool-folder.h"
#include "libtrace/job/stretches.h"
#include "libtrace/model/phrase.h"

struct _ClgJobBar {
    AdwBin parent;
    ClgDocument *document;
    ClgRecording *recording;
    bool is_recording;

    GtkSpinner *spinner;
    GtkLabel *state;
    GtkLabel *last_line;
    GtkToggleButton *shows_output;
    GtkWidget *follow;
    GtkWidget *load;
    GtkButton *control;
    GtkButton *end;
    GtkWidget *again;
    GtkWidget *output_window;
    GtkTextView *output;
};

G_DEFINE_FINAL_TYPE(ClgJobBar, clg_job_bar, ADW_TYPE_BIN)

/* The job on show may be one that was started elsewhere. */
static bool shows_recording(ClgJobBar *self)
{
    const char *path = clg_document_get_job_path(self->document);
    return self->recording != NULL &&
           (path == NULL || strcmp(path, clg_recording_get_path(self->recording)) == 0);
}

static const char *phrase_state(ClgJobBar *self, int status)
{
    if (clg_document_job_runs(self->document))
        return self->is_recording ? "● Recording" : "Not recording";
    if (!shows_recording(self))
        return "The recording has ended";
    if (status < 0 && clg_recording_get_recipe(self->recording)->rule != NULL)
        return "Trying";
    return status < 0    ? "Running"
           : status == 0 ? "Ended"
                         : clg_phrase("Ended with status %d", status);
}

static void show_state(ClgJobBar *self)
{
    bool is_ours = shows_recording(self);
    bool has_job = clg_document_get_job_state(self->document) != CLG_JOB_NONE;
    bool has_trace = clg_document_lanes(self->document) != NULL;
    int status = is_ours ? clg_recording_get_status(self->recording) : 0;
    gtk_widget_set_visible(GTK_WIDGET(self), is_ours || has_job);
    clg_label_printf(self->state, "%s", phrase_state(self, status));
    bool is_trying = status < 0 && clg_recording_get_recipe(self->recording)->rule != NULL;
    g_object_set(self->spinner, "visible", is_trying, "spinning", is_trying, NULL);
    gtk_widget_set_visible(GTK_WIDGET(self->shows_output), is_ours);
    gtk_widget_set_visible(self->output_window,
                           is_ours && gtk_toggle_button_get_active(self->shows_output));
    gtk_widget_set_child_visible(GTK_WIDGET(self->last_line), is_ours);
    gtk_widget_set_visible(self->follow, clg_document_job_runs(self->document) && has_trace);
    gtk_widget_set_visible(self->load,
                           has_job && (has_trace || !clg_document_job_runs(self->document)));
    gtk_widget_set_visible(GTK_WIDGET(self->control), clg_document_job_runs(self->document));
    g_object_set(self->control, "label", self->is_recording ? "Stop Recording" : "Start Recording",
                 NULL);
    gtk_widget_set_visible(GTK_WIDGET(self->end), status < 0);
    gtk_widget_set_visible(self->again, is_ours && status >= 0 && has_trace);
}

/* Others can start and stop it too. */
static void check_control(ClgJobBar *self)
{
    if (!clg_document_job_runs(self->document))
        return;
    g_autofree char *spool = clg_spool_folder_of(clg_document_get_job_path(self->document));
    ClgControl *control = clg_control_map(spool, false);
    if (control != NULL)
        self->is_recording = clg_control_records_at(control, clg_now_ns());
    g_clear_pointer(&control, clg_control_unmap);
    show_state(self);
}

bool clg_job_bar_switch(ClgJobBar *self, GError **error)
{
    if (!clg_document_job_runs(self->document))
        return true;
    g_autofree char *spool = clg_spool_folder_of(clg_document_get_job_path(self->document));
    bool changed = false;
    if (!clg_stretches_switch(spool, !self->is_recording, &changed, error))
        return false;
    self->is_recording = !self->is_recording;
    show_state(self);
    return true;
}

static void show_output(ClgJobBar *self)
{
    if (self->recording == NULL)
        return;
    g_autofree char *output = clg_recording_get_output(self->recording);
    const char *last = strrchr(output, '\n');
    bool is_open = gtk_toggle_button_get_active(self->shows_output);
    clg_label_printf(self->last_line, "%s", is_open ? "" : last != NULL ? last + 1 : output);
    gtk_button_set_label(self->end,
                         clg_recording_is_ending(self->recording) ? "Kill Program" : "End Program");
    GtkTextBuffer *buffer = gtk_text_view_get_buffer(self->output);
    GtkAdjustment *scrolling = gtk_scrollable_get_vadjustment(GTK_SCROLLABLE(self->output));
    bool is_being_read =
        gtk_text_buffer_get_has_selection(buffer) ||
        gtk_adjustment_get_value(scrolling) + 2 * gtk_adjustment_get_page_size(scrolling) <
            gtk_adjustment_get_upper(scrolling);
    if (!is_open || !is_being_read)
        gtk_text_buffer_set_text(buffer, is_open ? output : "", -1);
    show_state(self);
}

void clg_job_bar_set_recording(ClgJobBar *self, ClgRecording *recording)
{
    g_set_object(&self->recording, recording);
    g_signal_connect_object(recording, "changed", G_CALLBACK(show_output), self, G_CONNECT_SWAPPED);
    gtk_toggle_button_set_active(self->shows_output, FALSE);
    show_output(self);
}

void clg_job_bar_open_output(ClgJobBar *self)
{
    gtk_toggle_button_set_active(self->shows_output, TRUE);
}

static void scroll_to_end(GtkAdjustment *scrolling)
{
    gtk_adjustment_set_value(scrolling, gtk_adjustment_get_upper(scrolling));
}

void clg_job_bar_bind(ClgJobBar *self, ClgDocument *document)
{
    self->document = document;
    clg_document_listen(document, "changed", show_state, self);
    clg_document_listen(document, "polled", check_control, self);
    g_signal_connect(gtk_scrollable_get_vadjustment(GTK_SCROLLABLE(self->output)), "changed",
                     G_CALLBACK(scroll_to_end), NULL);
    g_signal_connect_swapped(self->shows_output, "toggled", G_CALLBACK(show_output), self);
}

static void clg_job_bar_finalize(GObject *object)
{
    g_clear_object(&CLG_JOB_BAR(object)->recording);
    G_OBJECT_CLASS(clg_job_bar_parent_class)->finalize(object);
}

static void clg_job_bar_class_init(ClgJobBarClass *class)
{
    GtkWidgetClass *widget = GTK_WIDGET_CLASS(class);
    G_OBJECT_CLASS(class)->finalize = clg_job_bar_finalize;
    gtk_widget_class_set_template_from_resource(widget, CLG_RESOURCE("job-bar.ui"));
    gtk_widget_class_bind_template_child(widget, ClgJobBar, spinner);
    gtk_widget_class_bind_template_child(widget, ClgJobBar, state);
    gtk_widget_class_bind_template_child(widget, ClgJobBar, last_line);
    gtk_widget_class_bind_template_child(widget, ClgJobBar, shows_output);
    gtk_widget_class_bind_template_child(widget, ClgJobBar, follow);
    gtk_widget_class_bind_template_child(widget, ClgJobBar, load);
    gtk_widget_class_bind_template_child(widget, ClgJobBar, control);
    gtk_widget_class_bind_template_child(widget, ClgJobBar, end);
    gtk_widget_class_bind_template_child(widget, ClgJobBar, again);
    gtk_widget_class_bind_template_child(widget, ClgJobBar, output_window);
    gtk_widget_class_bind_template_child(widget, ClgJobBar, output);
}

static void clg_job_bar_init(ClgJobBar *self)
{
    gtk_widget_init_template(GTK_WIDGET(self));
}
