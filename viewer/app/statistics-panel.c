/* Kernels, transfers and call sites as a table. Selecting a row marks its members. */
#include "viewer/app/widgets.h"

#include "libtrace/model/describe.h"
#include "viewer/app/column-view.h"
#include "viewer/app/job.h"

typedef enum {
    NAME,
    DETAIL,
    COUNT,
    TOTAL,
    MINIMUM,
    MEDIAN,
    P95,
    MAXIMUM,
    BANDWIDTH,
    N_COLUMNS
} Column;

typedef struct {
    ClgTrace *trace;
    ClgGrouping grouping;
} Request;

struct _ClgStatisticsPanel {
    AdwBin parent;
    ClgDocument *document;
    GCancellable *job;
    ClgGrouping grouping;
    ClgTrace *trace;
    const ClgStatistics *statistics; /* of its part; NULL until the panel is on show */
    bool had_marks;
    GtkDropDown *chooser;
    GtkSpinner *spinner;
    GtkColumnView *table;
    ClgHistogram *histogram;
};

G_DEFINE_FINAL_TYPE(ClgStatisticsPanel, clg_statistics_panel, ADW_TYPE_BIN)

static double figure(const ClgGroup *group, Column column)
{
    const double figures[N_COLUMNS] = {
        [COUNT] = group->count,
        [TOTAL] = (double)group->total_ns,
        [MINIMUM] = (double)group->min_ns,
        [MEDIAN] = (double)group->median_ns,
        [P95] = (double)group->p95_ns,
        [MAXIMUM] = (double)group->max_ns,
        [BANDWIDTH] = (double)group->bytes_per_s,
    };
    return figures[column];
}

static char *describe_sizes(const ClgShape *shape)
{
    g_autofree char *global = clg_describe_work_size(shape->dimensions, shape->global);
    g_autofree char *local = clg_describe_work_size(shape->dimensions, shape->local);
    GString *text = g_string_new(global);
    if (local != NULL)
        g_string_append_printf(text, " / %s", local);
    if (shape->local_args != NULL)
        g_string_append_printf(text, ", local %s B", shape->local_args);
    return g_string_free(text, FALSE);
}

static char *word_cell(void *data, unsigned row, unsigned column)
{
    ClgStatisticsPanel *self = data;
    const ClgTrace *trace = self->trace;
    const ClgGroup *group = &self->statistics->groups[row];
    if (column <= DETAIL && self->grouping == CLG_GROUP_CALL_SITES)
        return column == NAME ? g_strdup(trace->function_of_site[group->example])
                              : clg_trace_describe_site(trace, group->example);
    if (column == NAME)
        return g_strdup(trace->name_of_shape[group->example]->label);
    if (column == DETAIL)
        return self->grouping == CLG_GROUP_KERNELS
                   ? describe_sizes(&trace->model->shapes[group->example])
                   : clg_describe_bytes(group->bytes);
    if (column == COUNT)
        return clg_describe_count(group->count);
    bool has_estimates = column == TOTAL || column == BANDWIDTH;
    if ((has_estimates ? group->n_timed : clg_group_count_measured(group)) == 0 ||
        (column == BANDWIDTH && group->bytes_per_s == 0))
        return g_strdup("–");
    g_autofree char *text = column == BANDWIDTH
                                ? clg_describe_bandwidth(group->bytes_per_s)
                                : clg_describe_duration((ClgTime)figure(group, column));
    return g_strdup(clg_phrase_marked(has_estimates ? group->n_estimated : 0, text));
}

static int compare_groups(void *data, unsigned a, unsigned b, unsigned column)
{
    ClgStatisticsPanel *self = data;
    const ClgGroup *groups = self->statistics->groups;
    if (column == DETAIL && self->grouping == CLG_GROUP_TRANSFERS)
        return (groups[a].bytes > groups[b].bytes) - (groups[a].bytes < groups[b].bytes);
    if (column > DETAIL) {
        double difference = figure(&groups[a], column) - figure(&groups[b], column);
        return (difference > 0) - (difference < 0);
    }
    g_autofree char *first = word_cell(self, a, column);
    g_autofree char *second = word_cell(self, b, column);
    return strverscmp(first, second);
}

static void select_group(void *data, unsigned row)
{
    ClgStatisticsPanel *self = data;
    const ClgModel *model = self->trace->model;
    const ClgGroup *group = &self->statistics->groups[row];
    bool of_sites = self->grouping == CLG_GROUP_CALL_SITES;
    ClgFilter *filter = clg_filter_new(self->trace);
    filter->within = clg_trace_part_span(self->trace);
    for (ClgIndex i = 0; i < (of_sites ? model->n_sites : model->n_shapes); i++)
        (of_sites ? filter->sites : filter->shapes)[i] = self->statistics->group_of[i] == row;
    clg_histogram_show(self->histogram, filter,
                       (ClgSpan){MAX(group->min_ns, 0), MAX(group->max_ns, 0)});
}

static void *compute(void *data, G_GNUC_UNUSED GCancellable *cancellable,
                     G_GNUC_UNUSED GError **error)
{
    const Request *request = data;
    return (void *)clg_summary_statistics(request->trace->part, request->grouping);
}

static void free_request(void *request)
{
    clg_trace_unref(((Request *)request)->trace);
    g_free(request);
}

static void show_statistics(void *owner, void *statistics, G_GNUC_UNUSED const GError *error)
{
    static const ClgColumnViewKind kind = {word_cell, compare_groups, select_group};
    static const char *const names[] = {"Kernel", "Transfer", "Call"};
    static const char *const details[] = {"Work size", "Bytes", "Place"};
    ClgStatisticsPanel *self = owner;
    const char *titles[N_COLUMNS] = {names[self->grouping],
                                     details[self->grouping],
                                     "Count",
                                     "Total",
                                     "Least",
                                     "Median",
                                     "95%",
                                     "Most",
                                     "Bandwidth"};
    self->statistics = statistics;
    for (Column i = 0; i < (self->grouping == CLG_GROUP_TRANSFERS ? N_COLUMNS : BANDWIDTH); i++) {
        GtkColumnViewColumn *column =
            clg_column_view_add_column(self->table, &kind, self, titles[i], i > DETAIL);
        gtk_column_view_column_set_expand(column, i <= DETAIL);
        if (i == TOTAL)
            gtk_column_view_sort_by_column(self->table, column, GTK_SORT_DESCENDING);
    }
    clg_column_view_show(self->table, &kind, self, self->statistics->n_groups);
    gtk_spinner_stop(self->spinner);
}

static void compute_if_needed(ClgStatisticsPanel *self)
{
    static const ClgJobKind kind = {compute, show_statistics, free_request, NULL};
    if (self->trace == NULL || self->statistics != NULL || self->job != NULL ||
        !gtk_widget_get_mapped(GTK_WIDGET(self)))
        return;
    Request request = {clg_trace_ref(self->trace), self->grouping};
    clg_job_start(&self->job, &kind, self, g_memdup2(&request, sizeof request));
    gtk_spinner_start(self->spinner);
}

static void start_afresh(ClgStatisticsPanel *self)
{
    if (clg_document_lanes(self->document) == NULL)
        return;
    clg_job_cancel(&self->job);
    clg_column_view_clear(self->table);
    clg_histogram_show(self->histogram, NULL, (ClgSpan){0});
    self->statistics = NULL;
    g_clear_pointer(&self->trace, clg_trace_unref);
    self->trace = clg_trace_ref(clg_timeline_part(clg_document_timeline(self->document)));
    self->grouping = gtk_drop_down_get_selected(self->chooser);
    compute_if_needed(self);
}

static void on_changed(ClgStatisticsPanel *self)
{
    bool has_marks = clg_document_timeline(self->document)->marks != NULL;
    if (self->had_marks && !has_marks) {
        clg_column_view_unselect(self->table);
        clg_histogram_show(self->histogram, NULL, (ClgSpan){0});
    }
    self->had_marks = has_marks;
}

void clg_statistics_panel_bind(ClgStatisticsPanel *self, ClgDocument *document)
{
    self->document = g_object_ref(document);
    clg_histogram_bind(self->histogram, document);
    clg_document_listen(document, "part", start_afresh, self);
    clg_document_listen(document, "changed", on_changed, self);
    g_signal_connect(self, "map", G_CALLBACK(compute_if_needed), NULL);
    g_signal_connect_swapped(self->chooser, "notify::selected", G_CALLBACK(start_afresh), self);
}

static gboolean clg_statistics_panel_grab_focus(GtkWidget *widget)
{
    return gtk_widget_grab_focus(GTK_WIDGET(CLG_STATISTICS_PANEL(widget)->chooser));
}

static void clg_statistics_panel_finalize(GObject *object)
{
    g_clear_pointer(&CLG_STATISTICS_PANEL(object)->trace, clg_trace_unref);
    g_clear_object(&CLG_STATISTICS_PANEL(object)->document);
    G_OBJECT_CLASS(clg_statistics_panel_parent_class)->finalize(object);
}

static void clg_statistics_panel_class_init(ClgStatisticsPanelClass *class)
{
    GtkWidgetClass *widget = GTK_WIDGET_CLASS(class);
    G_OBJECT_CLASS(class)->finalize = clg_statistics_panel_finalize;
    widget->grab_focus = clg_statistics_panel_grab_focus;
    g_type_ensure(clg_histogram_get_type());
    gtk_widget_class_set_template_from_resource(widget, CLG_RESOURCE("statistics-panel.ui"));
    gtk_widget_class_bind_template_child(widget, ClgStatisticsPanel, chooser);
    gtk_widget_class_bind_template_child(widget, ClgStatisticsPanel, spinner);
    gtk_widget_class_bind_template_child(widget, ClgStatisticsPanel, table);
    gtk_widget_class_bind_template_child(widget, ClgStatisticsPanel, histogram);
}

static void clg_statistics_panel_init(ClgStatisticsPanel *self)
{
    gtk_widget_init_template(GTK_WIDGET(self));
}
