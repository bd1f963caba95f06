/* A query and its rows. Selecting a row goes to its command, call or time. */
#include "viewer/app/widgets.h"

#include "libtrace/files/open.h"
#include "libtrace/model/describe.h"
#include "viewer/app/column-view.h"
#include "viewer/app/job.h"
#include "viewer/app/query.h"

typedef struct {
    ClgTrace *trace;
    char *sql;
} Request;

struct _ClgSqlPanel {
    AdwBin parent;
    ClgDocument *document;
    GCancellable *job;
    ClgQueryResult *result;
    GtkTextView *editor;
    GtkMenuButton *views;
    GtkMenuButton *cookbook;
    GtkButton *button;
    GtkLabel *status;
    GtkColumnView *table;
};

G_DEFINE_FINAL_TYPE(ClgSqlPanel, clg_sql_panel, ADW_TYPE_BIN)

static char *word_cell(void *data, unsigned row, unsigned column)
{
    const ClgQueryResult *result = CLG_SQL_PANEL(data)->result;
    const char *text = result->cells->pdata[row * result->titles->len + column];
    return g_strdup(text != NULL ? text : "NULL");
}

static void go_to_row(void *data, unsigned row)
{
    ClgSqlPanel *self = data;
    ClgTimeline *timeline = clg_document_timeline(self->document);
    const ClgModel *model = clg_document_lanes(self->document)->trace->model;
    const ClgQueryTarget *target = &g_array_index(self->result->targets, ClgQueryTarget, row);
    if (target->call_id > 0 && target->call_id <= model->n_calls) {
        ClgIndex call = (ClgIndex)(target->call_id - 1);
        ClgIndex command = target->is_command ? clg_call_command(model, call) : CLG_NONE;
        timeline->measured = (ClgSpan){0};
        clg_timeline_go_to(timeline,
                           command != CLG_NONE
                               ? clg_timeline_find_command(timeline, CLG_RUN_FIRST, command)
                               : clg_timeline_find_call(timeline, CLG_RUN_FIRST, call));
        clg_timeline_fit_selection(timeline);
    } else if (clg_span_length(target->span) > 0) {
        timeline->measured = target->span;
        clg_timeline_fit(timeline, target->span, 1);
    }
    clg_document_changed(self->document);
}

static void show_status(ClgSqlPanel *self, const char *text, bool is_error)
{
    clg_label_printf(self->status, "%s", text);
    gtk_widget_set_css_classes(GTK_WIDGET(self->status),
                               (const char *[]){"caption", is_error ? "error" : "dim-label", NULL});
    gtk_button_set_label(self->button, self->job != NULL ? "Cancel" : "Run");
}

static void forget_rows(ClgSqlPanel *self)
{
    clg_job_cancel(&self->job);
    clg_column_view_clear(self->table);
    g_clear_pointer(&self->result, clg_query_result_free);
    show_status(self,
                "Rows with the id of a command or a call, or with times, lead to the timeline",
                false);
}

static void free_request(void *data)
{
    Request *request = data;
    clg_trace_unref(request->trace);
    g_free(request->sql);
    g_free(request);
}

/* A running job is asked as it is on show, so that ids and times lead to the timeline. */
static void *run_query(void *data, GCancellable *cancellable, GError **error)
{
    const Request *request = data;
    const ClgTrace *trace = request->trace;
    ClgProgress progress = clg_job_progress(cancellable);
    g_auto(ClgTraceFile) snapshot = {0};
    if (trace->is_from_spool &&
        !clg_trace_file_of_model(&snapshot, trace->recorded, &progress, error))
        return NULL;
    return clg_query_run(trace->is_from_spool ? snapshot.path : trace->path, request->sql,
                         cancellable, error);
}

static void show_rows(void *owner, void *data, const GError *error)
{
    static const ClgColumnViewKind kind = {word_cell, NULL, go_to_row};
    ClgSqlPanel *self = owner;
    ClgQueryResult *result = self->result = data;
    if (result == NULL) {
        show_status(self, error->message, true);
        return;
    }
    for (unsigned i = 0; i < result->titles->len; i++)
        clg_column_view_add_column(self->table, &kind, self, result->titles->pdata[i],
                                   g_array_index(result->is_number, bool, i));
    clg_column_view_show(self->table, &kind, self, result->targets->len);
    g_autofree char *count = clg_describe_count(result->targets->len);
    g_autofree char *text = g_strdup_printf("%s%s row%s", result->cut_short ? "The first " : "",
                                            count, result->targets->len == 1 ? "" : "s");
    show_status(self, text, false);
}

static void on_run(ClgSqlPanel *self)
{
    static const ClgJobKind kind = {run_query, show_rows, free_request,
                                    (GDestroyNotify)clg_query_result_free};
    const ClgLanes *lanes = clg_document_lanes(self->document);
    if (lanes == NULL)
        return;
    Request request = {clg_trace_ref(lanes->trace), NULL};
    g_object_get(gtk_text_view_get_buffer(self->editor), "text", &request.sql, NULL);
    forget_rows(self);
    clg_document_set_following(self->document, false);
    clg_job_start(&self->job, &kind, self, clg_duplicate(&request, sizeof request));
    show_status(self, "Running…", false);
}

static void on_button(ClgSqlPanel *self)
{
    if (self->job == NULL) {
        on_run(self);
        return;
    }
    clg_job_cancel(&self->job);
    show_status(self, "Cancelled", false);
}

static gboolean on_escape(GtkWidget *widget, G_GNUC_UNUSED GVariant *arguments,
                          G_GNUC_UNUSED void *data)
{
    bool running = CLG_SQL_PANEL(widget)->job != NULL;
    if (running)
        on_button(CLG_SQL_PANEL(widget));
    return running;
}

static void ask(GtkWidget *widget, G_GNUC_UNUSED const char *action, GVariant *sql)
{
    ClgSqlPanel *self = CLG_SQL_PANEL(widget);
    gtk_text_buffer_set_text(gtk_text_view_get_buffer(self->editor),
                             g_variant_get_string(sql, NULL), -1);
    on_run(self);
}

/* Both menus are read out of the manual, so that they cannot differ from it. The pattern's first
 * group is an item's label, and its last follows `prefix` in the query. */
static GMenuModel *read_menu(const char *resource, const char *section, const char *pattern,
                             const char *prefix)
{
    g_autoptr(GBytes) bytes = g_resources_lookup_data(resource, 0, NULL);
    const char *begin = strstr(g_bytes_get_data(bytes, NULL), section);
    const char *end = strstr(begin + 1, "\n## ");
    g_autoptr(GRegex) regex = g_regex_new(pattern, 0, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    GMenu *menu = g_menu_new();
    for (g_regex_match_full(regex, begin, end != NULL ? end - begin : -1, 0, 0, &match, NULL);
         g_match_info_matches(match); g_match_info_next(match, NULL)) {
        g_autofree char *label = g_match_info_fetch(match, 1);
        g_autofree char *text = g_match_info_fetch(match, g_match_info_get_match_count(match) - 1);
        clg_menu_append(menu, g_strdelimit(label, "\n", ' '), "sql.ask",
                        g_variant_new_take_string(g_strconcat(prefix, text, NULL)));
    }
    return G_MENU_MODEL(menu);
}

/* Only once the panel is shown, since the window opens sooner without them. */
static void fill_menus(ClgSqlPanel *self)
{
    if (gtk_menu_button_get_menu_model(self->views) != NULL)
        return;
    g_autoptr(GMenuModel) views = read_menu(CLG_RESOURCE("reference.md"), "\n## Views",
                                            "\n\\| `(\\w+)` \\|", "SELECT * FROM ");
    g_autoptr(GMenuModel) cookbook = read_menu(CLG_RESOURCE("database.md"), "\n## Cookbook",
                                               "\n\n([^\n`][^:]*):\n\n```sql\n([^`]*)\n```", "");
    gtk_menu_button_set_menu_model(self->views, views);
    gtk_menu_button_set_menu_model(self->cookbook, cookbook);
}

/* It comes before the editor, which would take the key for a new line. */
static gboolean on_key(ClgSqlPanel *self, unsigned key, G_GNUC_UNUSED unsigned code,
                       GdkModifierType held)
{
    if (clg_key_accepts(key, held))
        on_run(self);
    return clg_key_accepts(key, held);
}

const char *clg_sql_panel_get_status(ClgSqlPanel *self)
{
    return gtk_label_get_text(self->status);
}

void clg_sql_panel_bind(ClgSqlPanel *self, ClgDocument *document)
{
    self->document = g_object_ref(document);
    clg_document_listen(document, "opened", forget_rows, self);
}

static gboolean clg_sql_panel_grab_focus(GtkWidget *widget)
{
    return gtk_widget_grab_focus(GTK_WIDGET(CLG_SQL_PANEL(widget)->editor));
}

static void clg_sql_panel_finalize(GObject *object)
{
    g_clear_pointer(&CLG_SQL_PANEL(object)->result, clg_query_result_free);
    g_clear_object(&CLG_SQL_PANEL(object)->document);
    G_OBJECT_CLASS(clg_sql_panel_parent_class)->finalize(object);
}

static void clg_sql_panel_class_init(ClgSqlPanelClass *class)
{
    GtkWidgetClass *widget = GTK_WIDGET_CLASS(class);
    G_OBJECT_CLASS(class)->finalize = clg_sql_panel_finalize;
    widget->grab_focus = clg_sql_panel_grab_focus;
    gtk_widget_class_set_template_from_resource(widget, CLG_RESOURCE("sql-panel.ui"));
    gtk_widget_class_bind_template_child(widget, ClgSqlPanel, editor);
    gtk_widget_class_bind_template_child(widget, ClgSqlPanel, views);
    gtk_widget_class_bind_template_child(widget, ClgSqlPanel, cookbook);
    gtk_widget_class_bind_template_child(widget, ClgSqlPanel, button);
    gtk_widget_class_bind_template_child(widget, ClgSqlPanel, status);
    gtk_widget_class_bind_template_child(widget, ClgSqlPanel, table);
    gtk_widget_class_install_action(widget, "sql.ask", "s", ask);
    gtk_widget_class_bind_template_callback(widget, on_button);
    gtk_widget_class_add_binding(widget, GDK_KEY_Escape, 0, on_escape, NULL);
}

static void clg_sql_panel_init(ClgSqlPanel *self)
{
    gtk_widget_init_template(GTK_WIDGET(self));
    g_signal_connect(self, "map", G_CALLBACK(fill_menus), NULL);
    clg_widget_take_keys_first(GTK_WIDGET(self), G_CALLBACK(on_key));
}
