/* The timeline as a widget: draws it into an image, and follows the pointer. */
#include "viewer/app/widgets.h"

#include "viewer/timeline/draw.h"

#include <math.h>

enum { DRAG_THRESHOLD = 4, EDGE_PIXELS = 3, WHEEL_PIXELS = 60 };

#define WHEEL_ZOOM 1.3

typedef enum { DRAG_CLICK, DRAG_MEASURE, DRAG_PAN, DRAG_OVERVIEW, DRAG_HEIGHT, DRAG_MENU } DragKind;

struct _ClgTimelineView {
    GtkWidget parent;
    ClgDocument *document;
    ClgTimeline *timeline;
    ClgPainter *painter;
    GtkAdjustment *scrolling;
    bool has_pointer;
    DragKind drag;
    double drag_x, drag_y;
    ClgSpan drag_view;
    double drag_scroll;
    ClgRowPlace drag_place;
    GtkPopover *menu;
    double pinch_scale;
    gint64 frame_began_us;
    bool drawn; /* in this frame */
};

G_DEFINE_FINAL_TYPE(ClgTimelineView, clg_timeline_view, GTK_TYPE_WIDGET)

static void clg_timeline_view_snapshot(GtkWidget *widget, GtkSnapshot *snapshot)
{
    ClgTimelineView *self = CLG_TIMELINE_VIEW(widget);
    int width = gtk_widget_get_width(widget);
    int height = gtk_widget_get_height(widget);
    if (width <= 0 || height <= 0)
        return;
    cairo_surface_t *surface = clg_widget_new_image(widget);
    clg_painter_draw(self->painter, self->timeline, surface);
    /* Not a GdkTexture: GTK 4.8's software renderer would convert it pixel by pixel. */
    cairo_t *cairo =
        gtk_snapshot_append_cairo(snapshot, &GRAPHENE_RECT_INIT(0, 0, (float)width, (float)height));
    cairo_set_source_surface(cairo, surface, 0, 0);
    cairo_paint(cairo);
    cairo_destroy(cairo);
    cairo_surface_destroy(surface);
    self->drawn = true;
}

static void note_frame_begin(ClgTimelineView *self)
{
    self->frame_began_us = g_get_monotonic_time();
    self->drawn = false;
}

/* With G_MESSAGES_DEBUG=clgantt, for bench-viewer and for reports of a slow window. */
static void log_frame_time(ClgTimelineView *self)
{
    if (self->drawn)
        g_log("clgantt", G_LOG_LEVEL_DEBUG, "frame took %" G_GINT64_FORMAT " us",
              g_get_monotonic_time() - self->frame_began_us);
}

static void on_realize(ClgTimelineView *self)
{
    GdkFrameClock *clock = gtk_widget_get_frame_clock(GTK_WIDGET(self));
    g_signal_connect_object(clock, "before-paint", G_CALLBACK(note_frame_begin), self,
                            G_CONNECT_SWAPPED);
    g_signal_connect_object(clock, "after-paint", G_CALLBACK(log_frame_time), self,
                            G_CONNECT_SWAPPED);
}

static void show_changes(ClgTimelineView *self)
{
    const ClgTimeline *timeline = self->timeline;
    double page = timeline->rows.bottom - timeline->rows.top;
    gtk_adjustment_configure(self->scrolling, timeline->scroll, 0,
                             MAX(page, timeline->content_height), WHEEL_PIXELS, page, page);
    gtk_widget_queue_draw(GTK_WIDGET(self));
}

static void clg_timeline_view_size_allocate(GtkWidget *widget, int width, int height,
                                            G_GNUC_UNUSED int baseline)
{
    ClgTimelineView *self = CLG_TIMELINE_VIEW(widget);
    clg_timeline_resize(self->timeline, width, height);
    gtk_popover_present(self->menu);
    show_changes(self);
}

static void follow_scrollbar(ClgTimelineView *self)
{
    clg_timeline_scroll_to(self->timeline, gtk_adjustment_get_value(self->scrolling));
    gtk_widget_queue_draw(GTK_WIDGET(self));
}

/* A row has its tooltip only over its name. */
static void hover(ClgTimelineView *self, double x, double y)
{
    ClgTimeline *timeline = self->timeline;
    ClgItem item = clg_timeline_hit(timeline, x, y);
    if (self->drag != DRAG_CLICK || (item.kind == CLG_ITEM_ROW && x >= timeline->rows.left))
        item = (ClgItem){0};
    bool changed = item.kind != CLG_ITEM_NONE || timeline->hover.kind != CLG_ITEM_NONE;
    timeline->hover = item;
    timeline->pointer_x = x;
    timeline->pointer_y = y;
    if (changed)
        clg_document_changed(self->document);
}

/* The lane whose lower edge is here among the names; or NULL. */
static const ClgRowPlace *find_edge(const ClgTimeline *timeline, double x, double y)
{
    uint32_t index = clg_timeline_place_at(timeline, y - EDGE_PIXELS);
    if (x >= timeline->rows.left || y < timeline->rows.top || y > timeline->rows.bottom ||
        index == timeline->places->len)
        return NULL;
    const ClgRowPlace *place = clg_timeline_place(timeline, index);
    return place->row != CLG_NONE &&
                   clg_row_is_lane(clg_lanes_row(timeline->runs[place->run].lanes, place->row)) &&
                   clg_timeline_place_rect(timeline, place).bottom <= y + EDGE_PIXELS
               ? place
               : NULL;
}

/* GTK repeats the last motion after each frame. */
static void on_motion(ClgTimelineView *self, double x, double y)
{
    bool moved =
        !self->has_pointer || x != self->timeline->pointer_x || y != self->timeline->pointer_y;
    self->has_pointer = true;
    if (!moved)
        return;
    bool resizes = self->drag == DRAG_HEIGHT || find_edge(self->timeline, x, y) != NULL;
    gtk_widget_set_cursor_from_name(GTK_WIDGET(self), resizes ? "ns-resize" : NULL);
    hover(self, x, y);
}

static void on_leave(ClgTimelineView *self)
{
    self->has_pointer = false;
    hover(self, -1, -1);
}

double clg_timeline_view_zoom_centre(ClgTimelineView *self)
{
    const ClgTimeline *timeline = self->timeline;
    if (self->has_pointer && timeline->pointer_x >= timeline->rows.left)
        return timeline->pointer_x;
    ClgRect rect = timeline->rows;
    if (clg_item_has_span(&timeline->selection)) {
        ClgRect item = clg_timeline_item_rect(timeline, &timeline->selection);
        if (item.right > rect.left && item.left < rect.right)
            rect = clg_rect_between(rect, MAX(rect.left, item.left), MIN(rect.right, item.right));
    }
    return (rect.left + rect.right) / 2;
}

static gboolean on_scroll(ClgTimelineView *self, double dx, double dy,
                          GtkEventControllerScroll *controller)
{
    ClgTimeline *timeline = self->timeline;
    GdkModifierType keys =
        gtk_event_controller_get_current_event_state(GTK_EVENT_CONTROLLER(controller));
    double step = gtk_event_controller_scroll_get_unit(controller) == GDK_SCROLL_UNIT_WHEEL
                      ? WHEEL_PIXELS
                      : 1;
    if (keys & GDK_CONTROL_MASK) {
        clg_timeline_zoom(timeline, pow(WHEEL_ZOOM, -dy * step / WHEEL_PIXELS),
                          clg_timeline_view_zoom_centre(self));
    } else if (keys & GDK_SHIFT_MASK) {
        clg_timeline_pan(timeline, (dx + dy) * step);
    } else {
        clg_timeline_pan(timeline, dx * step);
        clg_timeline_scroll_to(timeline, timeline->scroll + dy * step);
    }
    timeline->hover = (ClgItem){0};
    clg_document_changed(self->document);
    return TRUE;
}

static void on_pinch_begin(ClgTimelineView *self)
{
    self->pinch_scale = 1;
}

static void on_pinch(ClgTimelineView *self, double scale)
{
    clg_timeline_zoom(self->timeline, scale / self->pinch_scale,
                      clg_timeline_view_zoom_centre(self));
    self->pinch_scale = scale;
    clg_document_changed(self->document);
}

static void on_drag_update(ClgTimelineView *self, double dx, double dy)
{
    ClgTimeline *timeline = self->timeline;
    if (self->drag == DRAG_CLICK && fabs(dx) >= DRAG_THRESHOLD &&
        self->drag_x >= timeline->rows.left)
        self->drag = DRAG_MEASURE;
    if (self->drag == DRAG_CLICK || self->drag == DRAG_MENU)
        return;
    if (self->drag == DRAG_MEASURE) {
        ClgTime from = clg_timeline_time(timeline, self->drag_x);
        ClgTime to = clg_timeline_time(
            timeline, CLAMP(self->drag_x + dx, timeline->rows.left, timeline->rows.right));
        timeline->measured = (ClgSpan){MIN(from, to), MAX(from, to)};
    } else if (self->drag == DRAG_HEIGHT) {
        ClgRowPlace place = self->drag_place;
        const ClgLanes *lanes = timeline->runs[place.run].lanes;
        if (lanes != NULL && place.row < lanes->rows->len)
            clg_timeline_set_row_height(timeline, place.run, place.row, place.height + dy);
    } else if (self->drag == DRAG_PAN) {
        clg_timeline_set_view(timeline, self->drag_view);
        clg_timeline_pan(timeline, -dx);
        clg_timeline_scroll_to(timeline, self->drag_scroll - dy);
    } else {
        ClgTime moved = clg_timeline_overview_time(timeline, self->drag_x + dx) -
                        clg_timeline_overview_time(timeline, self->drag_x);
        clg_timeline_set_view(timeline, clg_span_shift(self->drag_view, moved));
    }
    timeline->hover = (ClgItem){0};
    clg_document_changed(self->document);
}

/* Its actions work on the selected lane. */
static void open_menu(ClgTimelineView *self, double x, double y)
{
    self->timeline->selection = clg_timeline_hit(self->timeline, x, y);
    self->timeline->hover = (ClgItem){0};
    clg_document_changed(self->document);
    gtk_popover_set_pointing_to(self->menu, &(GdkRectangle){(int)x, (int)y, 1, 1});
    gtk_popover_popup(self->menu);
}

static void on_drag_begin(ClgTimelineView *self, double x, double y, GtkGestureSingle *gesture)
{
    ClgTimeline *timeline = self->timeline;
    GdkModifierType keys =
        gtk_event_controller_get_current_event_state(GTK_EVENT_CONTROLLER(gesture));
    gtk_widget_grab_focus(GTK_WIDGET(self));
    self->drag = DRAG_CLICK;
    if (y < timeline->overview.bottom && x >= timeline->overview.left) {
        self->drag = DRAG_OVERVIEW;
        ClgTime time = clg_timeline_overview_time(timeline, x);
        if (time < timeline->view.begin_ns || time > timeline->view.end_ns)
            clg_timeline_centre(timeline, time);
        clg_document_changed(self->document);
    } else if (gtk_gesture_single_get_current_button(gesture) == GDK_BUTTON_SECONDARY &&
               x < timeline->rows.left) {
        self->drag = DRAG_MENU;
    } else if (find_edge(timeline, x, y) != NULL) {
        self->drag = DRAG_HEIGHT;
        self->drag_place = *find_edge(timeline, x, y);
    } else if (gtk_gesture_single_get_current_button(gesture) != GDK_BUTTON_PRIMARY ||
               (keys & GDK_SHIFT_MASK)) {
        self->drag = DRAG_PAN;
    }
    self->drag_x = x;
    self->drag_y = y;
    self->drag_view = timeline->view;
    self->drag_scroll = timeline->scroll;
}

static void on_drag_end(ClgTimelineView *self)
{
    ClgTimeline *timeline = self->timeline;
    if (self->drag == DRAG_CLICK) {
        timeline->selection = clg_timeline_hit(timeline, self->drag_x, self->drag_y);
        timeline->measured = (ClgSpan){0};
        if (timeline->selection.kind == CLG_ITEM_ROW)
            clg_timeline_activate_selection(timeline);
        clg_document_changed(self->document);
    } else if (self->drag == DRAG_MENU) {
        open_menu(self, self->drag_x, self->drag_y);
    }
    self->drag = DRAG_CLICK;
}

static void on_release(ClgTimelineView *self, int n_clicks)
{
    if (n_clicks == 2 && clg_item_has_span(&self->timeline->selection)) {
        clg_timeline_activate_selection(self->timeline);
        self->drag = DRAG_PAN; /* the end of this press must select nothing in the new view */
        clg_document_changed(self->document);
    }
}

void clg_timeline_view_bind(ClgTimelineView *self, ClgDocument *document, GtkAdjustment *scrolling)
{
    self->document = g_object_ref(document);
    self->timeline = clg_document_timeline(document);
    self->scrolling = g_object_ref(scrolling);
    clg_document_listen(document, "changed", show_changes, self);
    g_signal_connect_object(scrolling, "value-changed", G_CALLBACK(follow_scrollbar), self,
                            G_CONNECT_SWAPPED);
}

static void clg_timeline_view_dispose(GObject *object)
{
    gtk_widget_dispose_template(GTK_WIDGET(object), clg_timeline_view_get_type());
    G_OBJECT_CLASS(clg_timeline_view_parent_class)->dispose(object);
}

static void clg_timeline_view_finalize(GObject *object)
{
    ClgTimelineView *self = CLG_TIMELINE_VIEW(object);
    clg_painter_free(self->painter);
    g_clear_object(&self->scrolling);
    g_clear_object(&self->document);
    G_OBJECT_CLASS(clg_timeline_view_parent_class)->finalize(object);
}

static void clg_timeline_view_class_init(ClgTimelineViewClass *class)
{
    GtkWidgetClass *widget = GTK_WIDGET_CLASS(class);
    G_OBJECT_CLASS(class)->finalize = clg_timeline_view_finalize;
    G_OBJECT_CLASS(class)->dispose = clg_timeline_view_dispose;
    widget->snapshot = clg_timeline_view_snapshot;
    widget->size_allocate = clg_timeline_view_size_allocate;
    gtk_widget_class_set_css_name(widget, "timeline");
    gtk_widget_class_set_accessible_role(widget, GTK_ACCESSIBLE_ROLE_GROUP);
    gtk_widget_class_set_template_from_resource(widget, CLG_RESOURCE("timeline-view.ui"));
    gtk_widget_class_bind_template_child(widget, ClgTimelineView, menu);
    gtk_widget_class_bind_template_callback(widget, on_motion);
    gtk_widget_class_bind_template_callback(widget, on_leave);
    gtk_widget_class_bind_template_callback(widget, on_scroll);
    gtk_widget_class_bind_template_callback(widget, on_pinch_begin);
    gtk_widget_class_bind_template_callback(widget, on_pinch);
    gtk_widget_class_bind_template_callback(widget, on_drag_begin);
    gtk_widget_class_bind_template_callback(widget, on_drag_update);
    gtk_widget_class_bind_template_callback(widget, on_drag_end);
    gtk_widget_class_bind_template_callback(widget, on_release);
}

static void clg_timeline_view_init(ClgTimelineView *self)
{
    self->painter = clg_painter_new();
    gtk_widget_init_template(GTK_WIDGET(self));
    g_signal_connect(self, "realize", G_CALLBACK(on_realize), NULL);
}
