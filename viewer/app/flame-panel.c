/* The flame graph of the part on show. A click zooms to a function and marks it on the timeline. */
#include "viewer/app/widgets.h"

#include "libtrace/model/phrase.h"
#include "viewer/app/job.h"
#include "viewer/timeline/flame-graph.h"

struct _ClgFlamePanel {
    AdwBin parent;
    ClgDocument *document;
    GCancellable *job;
    ClgTrace *trace;
    const ClgCallTree *tree; /* of its part; NULL until the panel is on show */
    ClgIndex focus;
    ClgCanvas *canvas;
    bool dark;

    GtkToggleButton *idle;
    GtkLabel *status;
    GtkDrawingArea *area;
};

G_DEFINE_FINAL_TYPE(ClgFlamePanel, clg_flame_panel, ADW_TYPE_BIN)

static GArray *lay_out(ClgFlamePanel *self, double width)
{
    if (self->tree == NULL)
        return g_array_new(FALSE, FALSE, sizeof(ClgFlameBox));
    return clg_flame_graph_lay_out(self->tree, self->focus,
                                   gtk_toggle_button_get_active(self->idle), width);
}

static GArray *boxes_on_show(ClgFlamePanel *self)
{
    return lay_out(self, gtk_widget_get_width(GTK_WIDGET(self->area)));
}

static void draw(GtkDrawingArea *area, cairo_t *cairo, int width, int height, void *data)
{
    ClgFlamePanel *self = data;
    const ClgTheme *theme = clg_theme(self->dark);
    g_autoptr(GArray) boxes = boxes_on_show(self);
    cairo_surface_t *image = clg_widget_new_image(GTK_WIDGET(area));
    clg_canvas_begin(self->canvas, image, width, height);
    clg_canvas_box(self->canvas, (ClgRect){0, 0, width, height}, theme->background);
    if (self->tree != NULL)
        clg_flame_graph_draw(self->canvas, theme, self->trace->part, boxes);
    clg_canvas_end(self->canvas);
    cairo_set_source_surface(cairo, image, 0, 0);
    cairo_paint(cairo);
    cairo_surface_destroy(image);
}

static ClgIndex node_at(ClgFlamePanel *self, double x, double y)
{
    g_autoptr(GArray) boxes = boxes_on_show(self);
    for (guint i = 0; i < boxes->len; i++) {
        const ClgFlameBox *box = &g_array_index(boxes, ClgFlameBox, i);
        if (x >= box->rect.left && x < box->rect.right && y >= box->rect.top &&
            y < box->rect.bottom)
            return box->node;
    }
    return CLG_NONE;
}

static void show_graph(ClgFlamePanel *self)
{
    enum { WIDE = 2000 };
    g_autoptr(GArray) boxes = lay_out(self, WIDE);
    double height = 0;
    for (guint i = 0; i < boxes->len; i++)
        height = MAX(height, g_array_index(boxes, ClgFlameBox, i).rect.bottom);
    gtk_drawing_area_set_content_height(self->area, (int)height);
    gtk_label_set_text(self->status,
                       self->tree == NULL ? "Adding up…"
                       : boxes->len == 0  ? "No function of the program is known to have run then"
                       : self->focus != CLG_NONE ? "Click it again to zoom out"
                                                 : "Click a function to zoom in and mark it");
    gtk_widget_queue_draw(GTK_WIDGET(self->area));
}

static void show_afresh(ClgFlamePanel *self)
{
    self->focus = CLG_NONE;
    show_graph(self);
}

static ClgFilter *new_filter(ClgFlamePanel *self)
{
    const ClgTrace *trace = self->trace;
    g_autofree char *name = clg_flame_graph_name(trace->part, self->focus);
    ClgFilter *filter = clg_filter_new(trace);
    filter->within = clg_trace_part_span(trace);
    for (ClgIndex i = 0; i < trace->functions->n_nodes; i++)
        filter->functions[i] = strcmp(trace->label_of_function[i], name) == 0;
    return filter;
}

static void on_click(ClgFlamePanel *self, G_GNUC_UNUSED int n_clicks, double x, double y)
{
    ClgIndex node = node_at(self, x, y);
    self->focus = node != self->focus ? node : CLG_NONE;
    clg_document_set_filter(self->document, self->focus != CLG_NONE ? new_filter(self) : NULL);
    clg_document_changed(self->document);
    show_graph(self);
}

static gboolean on_tooltip(ClgFlamePanel *self, int x, int y, G_GNUC_UNUSED gboolean by_key,
                           GtkTooltip *tooltip)
{
    ClgIndex index = node_at(self, x, y);
    if (index == CLG_NONE)
        return FALSE;
    const ClgFunctionNode *node = &self->tree->nodes[index];
    uint32_t n_estimated = self->trace->part->estimates.count;
    g_autofree char *name = clg_flame_graph_name(self->trace->part, index);
    g_autofree char *text = g_strdup_printf("%s\nWall time: %s\nIts commands: %s\nDevices idle: %s",
                                            name, clg_phrase_time(node->wall_ns),
                                            clg_phrase_marked_time(n_estimated, node->device_ns),
                                            clg_phrase_marked_time(n_estimated, node->idle_ns));
    gtk_tooltip_set_text(tooltip, text);
    return TRUE;
}

static void *add_up(void *trace, G_GNUC_UNUSED GCancellable *cancellable,
                    G_GNUC_UNUSED GError **error)
{
    return (void *)clg_summary_call_tree(((ClgTrace *)trace)->part);
}

static void show_tree(void *owner, void *tree, G_GNUC_UNUSED const GError *error)
{
    CLG_FLAME_PANEL(owner)->tree = tree;
    show_afresh(owner);
}

static void add_up_if_needed(ClgFlamePanel *self)
{
    static const ClgJobKind kind = {add_up, show_tree, (GDestroyNotify)clg_trace_unref, NULL};
    if (self->trace != NULL && self->tree == NULL && self->job == NULL &&
        gtk_widget_get_mapped(GTK_WIDGET(self)))
        clg_job_start(&self->job, &kind, self, clg_trace_ref(self->trace));
}

static void on_part(ClgFlamePanel *self)
{
    clg_job_cancel(&self->job);
    g_clear_pointer(&self->trace, clg_trace_unref);
    self->trace = clg_trace_ref(clg_timeline_part(clg_document_timeline(self->document)));
    show_tree(self, NULL, NULL);
    add_up_if_needed(self);
}

static void follow_style(ClgFlamePanel *self)
{
    bool dark = clg_document_timeline(self->document)->dark;
    if (dark != self->dark)
        gtk_widget_queue_draw(GTK_WIDGET(self->area));
    self->dark = dark;
}

void clg_flame_panel_list(ClgFlamePanel *self, ClgTextFunction visit, void *data)
{
    g_autoptr(GArray) boxes = boxes_on_show(self);
    for (guint i = 0; i < boxes->len; i++) {
        const ClgFlameBox *box = &g_array_index(boxes, ClgFlameBox, i);
        g_autofree char *name = clg_flame_graph_name(self->trace->part, box->node);
        visit(data, GTK_WIDGET(self->area), name, (box->rect.left + box->rect.right) / 2,
              (box->rect.top + box->rect.bottom) / 2);
    }
}

void clg_flame_panel_bind(ClgFlamePanel *self, ClgDocument *document)
{
    self->document = document;
    gtk_drawing_area_set_draw_func(self->area, draw, self, NULL);
    clg_document_listen(document, "part", on_part, self);
    clg_document_listen(document, "changed", follow_style, self);
    g_signal_connect(self, "map", G_CALLBACK(add_up_if_needed), NULL);
}

static void clg_flame_panel_finalize(GObject *object)
{
    g_clear_pointer(&CLG_FLAME_PANEL(object)->trace, clg_trace_unref);
    clg_canvas_free(CLG_FLAME_PANEL(object)->canvas);
    G_OBJECT_CLASS(clg_flame_panel_parent_class)->finalize(object);
}

static void clg_flame_panel_class_init(ClgFlamePanelClass *class)
{
    GtkWidgetClass *widget = GTK_WIDGET_CLASS(class);
    G_OBJECT_CLASS(class)->finalize = clg_flame_panel_finalize;
    gtk_widget_class_set_template_from_resource(widget, CLG_RESOURCE("flame-panel.ui"));
    gtk_widget_class_bind_template_child(widget, ClgFlamePanel, idle);
    gtk_widget_class_bind_template_child(widget, ClgFlamePanel, status);
    gtk_widget_class_bind_template_child(widget, ClgFlamePanel, area);
    gtk_widget_class_bind_template_callback(widget, show_afresh);
    gtk_widget_class_bind_template_callback(widget, on_click);
    gtk_widget_class_bind_template_callback(widget, on_tooltip);
}

static void clg_flame_panel_init(ClgFlamePanel *self)
{
    self->canvas = clg_canvas_new();
    self->focus = CLG_NONE;
    gtk_widget_init_template(GTK_WIDGET(self));
}
