#include "viewer/app/window-private.h"

#include "libtrace/model/describe.h"
#include "viewer/app/history.h"

enum { PROGRESS_PERIOD_MS = 50 };

G_DEFINE_FINAL_TYPE(ClgWindow, clg_window, ADW_TYPE_APPLICATION_WINDOW)

static char *as_markup(const char *text)
{
    g_autofree char *printable = clg_describe_printable(text);
    return g_markup_escape_text(printable, -1);
}

void clg_window_say(ClgWindow *self, const char *message)
{
    g_autofree char *markup = as_markup(message);
    adw_toast_overlay_add_toast(self->toasts, adw_toast_new(markup));
}

static gboolean show_progress(void *data)
{
    ClgWindow *self = data;
    const char *stage;
    double fraction;
    if (!clg_document_get_progress(self->document, &stage, &fraction)) {
        self->progress_timer = 0;
        return G_SOURCE_REMOVE;
    }
    gtk_progress_bar_set_text(self->progress, stage);
    gtk_progress_bar_set_fraction(self->progress, fraction);
    return G_SOURCE_CONTINUE;
}

static void show_page(ClgWindow *self)
{
    const char *stage;
    double fraction;
    const char *page = clg_document_lanes(self->document) != NULL ? "trace"
                       : clg_document_job_runs(self->document)    ? "waiting"
                                                                  : self->idle_page;
    if (clg_document_get_progress(self->document, &stage, &fraction)) {
        page = "loading";
        if (self->progress_timer == 0 && show_progress(self))
            self->progress_timer = g_timeout_add(PROGRESS_PERIOD_MS, show_progress, self);
    }
    if (g_strcmp0(page, gtk_stack_get_visible_child_name(self->pages)) == 0)
        return;
    gtk_stack_set_visible_child_name(self->pages, page);
    if (strcmp(page, "trace") == 0)
        gtk_widget_grab_focus(GTK_WIDGET(self->view));
}

static void show_matches(ClgWindow *self)
{
    const ClgMarks *marks = self->timeline->marks;
    g_autofree char *count = clg_describe_count(marks != NULL ? marks->count : 0);
    clg_label_printf(self->match_count, "%s marked", count);
    gtk_widget_set_visible(gtk_widget_get_parent(GTK_WIDGET(self->match_count)), marks != NULL);
    if (self->had_marks && marks == NULL) {
        g_clear_pointer(&self->searched, g_free);
        gtk_editable_set_text(GTK_EDITABLE(self->search), "");
    }
    self->had_marks = marks != NULL;
}

/* The panels get the height that the lanes have no use for, up to two fifths of all. */
static gboolean place_divider(GtkWidget *widget, G_GNUC_UNUSED GdkFrameClock *clock,
                              G_GNUC_UNUSED void *data)
{
    ClgWindow *self = CLG_WINDOW(widget);
    int height = gtk_widget_get_height(GTK_WIDGET(self->divider));
    double top = 0;
    if (gtk_widget_get_height(GTK_WIDGET(self->view)) == 0)
        return gtk_widget_get_mapped(GTK_WIDGET(self->view));
    gtk_widget_translate_coordinates(GTK_WIDGET(self->view), GTK_WIDGET(self->divider), 0, 0, NULL,
                                     &top);
    gtk_paned_set_position(self->divider, MAX((int)(top + self->fitted_height), height * 3 / 5));
    return G_SOURCE_REMOVE;
}

static void place_divider_soon(ClgWindow *self)
{
    gtk_widget_add_tick_callback(GTK_WIDGET(self), place_divider, NULL, NULL);
}

/* While a job is followed, lanes come and go; the divider then only makes room. */
static void fit_lanes(ClgWindow *self)
{
    double useful = clg_timeline_natural_height(self->timeline);
    bool is_followed = clg_document_get_job_state(self->document) == CLG_JOB_FOLLOWED;
    if (useful == self->fitted_height || (is_followed && useful < self->fitted_height))
        return;
    self->fitted_height = useful;
    place_divider_soon(self);
}

static void on_changed(ClgWindow *self)
{
    fit_lanes(self);
    clg_window_update_record_actions(self);
    show_page(self);
    show_matches(self);
    clg_window_update_actions(self);
}

void clg_window_set_titles(ClgWindow *self, const char *name, const char *command)
{
    g_autofree char *printable = clg_describe_printable(command);
    g_autofree char *shortened =
        g_utf8_substring(printable, 0, MIN(g_utf8_strlen(printable, -1), 200));
    gtk_window_set_title(GTK_WINDOW(self), name);
    adw_window_title_set_title(self->title, name);
    adw_window_title_set_subtitle(self->title, shortened);
}

static void on_opened(ClgWindow *self)
{
    const ClgTrace *trace = clg_document_lanes(self->document)->trace;
    self->failure = NULL;
    if (!trace->is_live) {
        clg_history_add_trace(trace->path);
        clg_window_list_recent_traces(self);
    }
    clg_window_set_titles(self, trace->title, trace->model->processes[0].command_line);
}

static void on_failed(ClgWindow *self, const char *message)
{
    g_autofree char *markup = as_markup(message);
    adw_status_page_set_description(self->error_page, markup);
    self->idle_page = "error";
    if (self->failure != NULL) {
        *self->failure = clg_describe_printable(message);
        g_application_quit(g_application_get_default());
    } else if (clg_document_lanes(self->document) != NULL) {
        GtkWidget *dialog =
            adw_message_dialog_new(GTK_WINDOW(self), "Cannot Open the Trace", markup);
        adw_message_dialog_set_body_use_markup(ADW_MESSAGE_DIALOG(dialog), TRUE);
        adw_message_dialog_add_response(ADW_MESSAGE_DIALOG(dialog), "close", "_Close");
        gtk_window_present(GTK_WINDOW(dialog));
    }
}

static void on_search_changed(ClgWindow *self)
{
    const char *text = gtk_editable_get_text(GTK_EDITABLE(self->search));
    const ClgLanes *lanes = clg_document_lanes(self->document);
    if (lanes == NULL || strcmp(text, self->searched != NULL ? self->searched : "") == 0)
        return;
    g_free(self->searched);
    self->searched = g_strdup(text);
    clg_document_set_filter(self->document,
                            *text != '\0' ? clg_filter_new_for_text(lanes->trace, text) : NULL);
}

static void on_search_activated(ClgWindow *self)
{
    on_search_changed(self);
    clg_document_step(self->document, 1);
}

static void on_search_stopped(ClgWindow *self)
{
    gtk_editable_set_text(GTK_EDITABLE(self->search), "");
    gtk_widget_grab_focus(GTK_WIDGET(self->view));
}

/* This happens during layout, when a widget may fade but not vanish. */
static void show_scrollbar(ClgWindow *self)
{
    bool needed =
        gtk_adjustment_get_upper(self->scrolling) > gtk_adjustment_get_page_size(self->scrolling);
    gtk_widget_set_opacity(self->scrollbar, needed);
    gtk_widget_set_can_target(self->scrollbar, needed);
}

static void follow_style(ClgWindow *self)
{
    self->timeline->dark = adw_style_manager_get_dark(adw_style_manager_get_default());
    if (self->timeline->dark)
        gtk_widget_add_css_class(GTK_WIDGET(self), "dark");
    else
        gtk_widget_remove_css_class(GTK_WIDGET(self), "dark");
    clg_document_changed(self->document);
}

/* At first it takes all of a small screen, and no more than it needs of a large one. */
static void choose_size(ClgWindow *self)
{
    enum { SMALL_SCREEN = 900, LEAST_SIZE = 300 };
    GListModel *monitors = gdk_display_get_monitors(gtk_widget_get_display(GTK_WIDGET(self)));
    g_autoptr(GdkMonitor) monitor = g_list_model_get_item(monitors, 0);
    GdkRectangle screen = {0, 0, 1366, 768};
    if (monitor != NULL)
        gdk_monitor_get_geometry(monitor, &screen);
    gtk_widget_set_size_request(self->bottom, -1, MIN(250, screen.height / 4));
    ClgWindowSize size = clg_history_size();
    if (MIN(size.width, size.height) < LEAST_SIZE)
        size = (ClgWindowSize){MIN(1600, screen.width * 19 / 20), MIN(950, screen.height * 9 / 10),
                               screen.height < SMALL_SCREEN};
    g_object_set(self, "default-width", MIN(size.width, screen.width), "default-height",
                 MIN(size.height, screen.height), "maximized", size.is_maximized, NULL);
}

static void remember_size(GtkWindow *window)
{
    ClgWindowSize size = {.is_maximized = gtk_window_is_maximized(window)};
    gtk_window_get_default_size(window, &size.width, &size.height);
    clg_history_set_size(size);
}

ClgWindow *clg_window_new(GtkApplication *application, ClgDocument *document, char **failure)
{
    ClgWindow *self = g_object_new(clg_window_get_type(), "application", application, NULL);
    self->document = g_object_ref(document);
    self->failure = failure;
    self->timeline = clg_document_timeline(self->document);
    self->idle_page = "empty";
    choose_size(self);
    g_signal_connect(self, "unmap", G_CALLBACK(remember_size), NULL);
    clg_window_add_actions(self);
    clg_window_add_file_actions(self);
    clg_window_add_record_actions(self);
    clg_window_add_keys(self);
    clg_window_list_recent_traces(self);
    g_signal_connect_swapped(self->scrolling, "changed", G_CALLBACK(show_scrollbar), self);
    g_signal_connect_swapped(self->divider, "notify::max-position", G_CALLBACK(place_divider_soon),
                             self);
    clg_timeline_view_bind(self->view, self->document, self->scrolling);
    clg_verdict_panel_bind(self->verdict_panel, self->document);
    clg_job_bar_bind(self->job_bar, self->document);
    clg_comparison_panel_bind(self->comparison, self->document);
    clg_figures_panel_bind(self->figures, self->document);
    clg_kernel_panel_bind(self->kernel, self->document);
    clg_flame_panel_bind(self->flame, self->document);
    clg_findings_panel_bind(self->findings, self->document);
    clg_details_panel_bind(self->details, self->document);
    clg_statistics_panel_bind(self->statistics, self->document);
    clg_sql_panel_bind(self->sql, self->document);
    clg_window_add_try_actions(self);
    clg_document_listen(self->document, "changed", on_changed, self);
    clg_document_listen(self->document, "opened", on_opened, self);
    clg_document_listen(self->document, "failed", on_failed, self);
    g_signal_connect_swapped(adw_style_manager_get_default(), "notify::dark",
                             G_CALLBACK(follow_style), self);
    follow_style(self);
    return self;
}

static void clg_window_dispose(GObject *object)
{
    ClgWindow *self = CLG_WINDOW(object);
    if (self->document != NULL) {
        g_signal_handlers_disconnect_by_data(adw_style_manager_get_default(), self);
        g_signal_handlers_disconnect_by_data(self->document, self);
        clg_document_cancel_opening(self->document);
        clg_document_forget_job(self->document);
    }
    g_clear_handle_id(&self->progress_timer, g_source_remove);
    g_clear_object(&self->chooser);
    g_clear_object(&self->recording);
    g_clear_pointer(&self->baseline, g_free);
    g_clear_weak_pointer(&self->record_dialog);
    g_clear_pointer(&self->searched, g_free);
    g_clear_pointer(&self->wanted_kernel, g_free);
    G_OBJECT_CLASS(clg_window_parent_class)->dispose(object);
    g_clear_object(&self->document);
}

static void clg_window_class_init(ClgWindowClass *class)
{
    GtkWidgetClass *widget = GTK_WIDGET_CLASS(class);
    G_OBJECT_CLASS(class)->dispose = clg_window_dispose;
    g_type_ensure(clg_timeline_view_get_type());
    g_type_ensure(clg_verdict_panel_get_type());
    g_type_ensure(clg_findings_panel_get_type());
    g_type_ensure(clg_details_panel_get_type());
    g_type_ensure(clg_statistics_panel_get_type());
    g_type_ensure(clg_sql_panel_get_type());
    g_type_ensure(clg_flame_panel_get_type());
    g_type_ensure(clg_comparison_panel_get_type());
    g_type_ensure(clg_figures_panel_get_type());
    g_type_ensure(clg_kernel_panel_get_type());
    g_type_ensure(clg_job_bar_get_type());
    gtk_widget_class_set_template_from_resource(widget, CLG_RESOURCE("window.ui"));
    gtk_widget_class_bind_template_child(widget, ClgWindow, title);
    gtk_widget_class_bind_template_child(widget, ClgWindow, toasts);
    gtk_widget_class_bind_template_child(widget, ClgWindow, pages);
    gtk_widget_class_bind_template_child(widget, ClgWindow, error_page);
    gtk_widget_class_bind_template_child(widget, ClgWindow, progress);
    gtk_widget_class_bind_template_child(widget, ClgWindow, search);
    gtk_widget_class_bind_template_child(widget, ClgWindow, match_count);
    gtk_widget_class_bind_template_child(widget, ClgWindow, view);
    gtk_widget_class_bind_template_child(widget, ClgWindow, scrolling);
    gtk_widget_class_bind_template_child(widget, ClgWindow, scrollbar);
    gtk_widget_class_bind_template_child(widget, ClgWindow, sidebar);
    gtk_widget_class_bind_template_child(widget, ClgWindow, bottom);
    gtk_widget_class_bind_template_child(widget, ClgWindow, panels);
    gtk_widget_class_bind_template_child(widget, ClgWindow, verdict_panel);
    gtk_widget_class_bind_template_child(widget, ClgWindow, findings);
    gtk_widget_class_bind_template_child(widget, ClgWindow, details);
    gtk_widget_class_bind_template_child(widget, ClgWindow, statistics);
    gtk_widget_class_bind_template_child(widget, ClgWindow, sql);
    gtk_widget_class_bind_template_child(widget, ClgWindow, flame);
    gtk_widget_class_bind_template_child(widget, ClgWindow, comparison);
    gtk_widget_class_bind_template_child(widget, ClgWindow, figures);
    gtk_widget_class_bind_template_child(widget, ClgWindow, kernel);
    gtk_widget_class_bind_template_child(widget, ClgWindow, job_bar);
    gtk_widget_class_bind_template_child(widget, ClgWindow, divider);
    gtk_widget_class_bind_template_child(widget, ClgWindow, open);
    gtk_widget_class_bind_template_child(widget, ClgWindow, recent);
    gtk_widget_class_bind_template_callback(widget, on_search_changed);
    gtk_widget_class_bind_template_callback(widget, on_search_activated);
    gtk_widget_class_bind_template_callback(widget, on_search_stopped);
}

static void clg_window_init(ClgWindow *self)
{
    gtk_widget_init_template(GTK_WIDGET(self));
}
