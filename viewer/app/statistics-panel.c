/* Kernels, transfers and call sites as a table. Selecting a row marks its members. With a second
 * trace open, the table has their differences. */
#include "viewer/app/widgets.h"

#include "libtrace/model/describe.h"
#include "viewer/app/column-view.h"
#include "viewer/app/compared-traces.h"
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
    ClgTrace *traces[2]; /* the second may be NULL */
    ClgGrouping grouping;
} Request;

struct _ClgStatisticsPanel {
    AdwBin parent;
    ClgDocument *document;
    GCancellable *job;
    ClgGrouping grouping;
    ClgTrace *trace;
    const ClgStatistics *statistics; /* of its part; NULL until the panel is on show */
    ClgTrace *second;
    ClgDifferences *differences; /* in place of `statistics`, with a second trace */
    bool had_marks;
    GtkDropDown *chooser;
    GtkSpinner *spinner;
    GtkColumnView *table;
    ClgHistogram *histogram;
};

G_DEFINE_FINAL_TYPE(ClgStatisticsPanel, clg_statistics_panel, ADW_TYPE_BIN)

static const char *const names[] = {"Kernel", "Transfer", "Call"};
static const char *const details[] = {"Work size", "Bytes", "Place"};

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
        return g_strdup(trace->legend->name_of_shape[group->example]->label);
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
    return (void *)clg_summary_statistics(request->traces[0]->part, request->grouping);
}

static void free_request(void *request)
{
    clg_trace_unref(((Request *)request)->traces[0]);
    g_clear_pointer(&((Request *)request)->traces[1], clg_trace_unref);
    g_free(request);
}

static void show_statistics(void *owner, void *statistics, G_GNUC_UNUSED const GError *error)
{
    static const ClgColumnViewKind kind = {word_cell, compare_groups, select_group};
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

static char *word_difference(void *data, unsigned row, unsigned column)
{
    const ClgDifferences *differences = CLG_STATISTICS_PANEL(data)->differences;
    return g_strdup(differences->cells->pdata[row * CLG_N_DIFFERENCE_COLUMNS + column]);
}

static int compare_differences(void *data, unsigned a, unsigned b, unsigned column)
{
    const ClgDifferences *differences = CLG_STATISTICS_PANEL(data)->differences;
    a = a * CLG_N_DIFFERENCE_COLUMNS + column;
    b = b * CLG_N_DIFFERENCE_COLUMNS + column;
    double more = g_array_index(differences->figures, double, a) -
                  g_array_index(differences->figures, double, b);
    return more != 0 ? (more > 0) - (more < 0)
                     : strverscmp(differences->cells->pdata[a], differences->cells->pdata[b]);
}

static void select_difference(void *data, unsigned row)
{
    ClgStatisticsPanel *self = data;
    g_autofree char *text =
        word_difference(self, row, self->grouping == CLG_GROUP_CALL_SITES ? DETAIL : NAME);
    g_strdelimit(text, self->grouping == CLG_GROUP_CALL_SITES ? " " : "", '\0');
    clg_document_set_filter(self->document, clg_filter_new_for_text(self->trace, text));
}

static void *compute_differences(void *data, G_GNUC_UNUSED GCancellable *cancellable,
                                 G_GNUC_UNUSED GError **error)
{
    const Request *request = data;
    return clg_differences_new(request->traces, request->grouping);
}

static void show_differences(void *owner, void *differences, G_GNUC_UNUSED const GError *error)
{
    static const ClgColumnViewKind kind = {word_difference, compare_differences, select_difference};
    ClgStatisticsPanel *self = owner;
    self->differences = differences;
    for (unsigned i = 0; i < CLG_N_DIFFERENCE_COLUMNS; i++) {
        const char *title = i == NAME     ? names[self->grouping]
                            : i == DETAIL ? details[self->grouping]
                                          : clg_difference_titles[i - CLG_N_DIFFERENCE_NAMES];
        gtk_column_view_column_set_expand(
            clg_column_view_add_column(self->table, &kind, self, title, i > DETAIL), i <= DETAIL);
    }
    clg_column_view_show(self->table, &kind, self,
                         self->differences->cells->len / CLG_N_DIFFERENCE_COLUMNS);
    gtk_spinner_stop(self->spinner);
}

static void compute_if_needed(ClgStatisticsPanel *self)
{
    static const ClgJobKind kind = {compute, show_statistics, free_request, NULL};
    static const ClgJobKind comparing = {compute_differences, show_differences, free_request,
                                         (GDestroyNotify)clg_differences_free};
    if (self->trace == NULL || self->statistics != NULL || self->differences != NULL ||
        self->job != NULL || !gtk_widget_get_mapped(GTK_WIDGET(self)))
        return;
    Request request = {
        {clg_trace_ref(self->trace), self->second != NULL ? clg_trace_ref(self->second) : NULL},
        self->grouping};
    clg_job_start(&self->job, self->second != NULL ? &comparing : &kind, self,
                  clg_duplicate(&request, sizeof request));
    gtk_spinner_start(self->spinner);
}

static ClgTrace *second_of(ClgStatisticsPanel *self)
{
    const ClgLanes *lanes = clg_document_timeline(self->document)->runs[CLG_RUN_SECOND].lanes;
    return lanes != NULL ? lanes->trace : NULL;
}

static void start_afresh(ClgStatisticsPanel *self)
{
    if (clg_document_lanes(self->document) == NULL)
        return;
    clg_job_cancel(&self->job);
    clg_column_view_clear(self->table);
    clg_histogram_show(self->histogram, NULL, (ClgSpan){0});
    self->statistics = NULL;
    g_clear_pointer(&self->differences, clg_differences_free);
    g_clear_pointer(&self->second, clg_trace_unref);
    if (second_of(self) != NULL)
        self->second = clg_trace_ref(second_of(self));
    gtk_widget_set_visible(GTK_WIDGET(self->histogram), self->second == NULL);
    g_clear_pointer(&self->trace, clg_trace_unref);
    self->trace = clg_trace_ref(clg_timeline_part(clg_document_timeline(self->document)));
    self->grouping = gtk_drop_down_get_selected(self->chooser);
    compute_if_needed(self);
}

static void on_changed(ClgStatisticsPanel *self)
{
    if (second_of(self) != self->second)
        start_afresh(self);
    bool has_marks = clg_document_timeline(self->document)->marks != NULL;
    if (self->had_marks && !has_marks) {
        clg_column_view_unselect(self->table);
        clg_histogram_show(self->histogram, NULL, (ClgSpan){0});
    }
    self->had_marks = has_marks;
}

void clg_statistics_panel_choose(ClgStatisticsPanel *self, ClgGrouping grouping)
{
    gtk_drop_down_set_selected(self->chooser, grouping);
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
    g_clear_pointer(&CLG_STATISTICS_PANEL(object)->second, clg_trace_unref);
    g_clear_pointer(&CLG_STATISTICS_PANEL(object)->differences, clg_differences_free);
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
