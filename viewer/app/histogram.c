/* The measured durations of a group, on a logarithmic axis. Choosing a bar marks only its members.
 */
#include "viewer/app/widgets.h"

#include "libtrace/model/describe.h"
#include "viewer/app/job.h"
#include "viewer/timeline/theme.h"

#include <math.h>

enum { N_BINS = 32, NO_BIN = -1, MARGIN = 12, CAPTION_HEIGHT = 26 };

typedef struct {
    ClgLanes *lanes;
    ClgFilter *filter;
    ClgTime edges[N_BINS + 1]; /* bin i holds durations from edges[i] to just under edges[i + 1] */
    uint32_t counts[N_BINS];
    uint32_t n_estimated; /* these are in no bin */
} Bins;

struct _ClgHistogram {
    GtkDrawingArea parent;
    ClgDocument *document;
    ClgCanvas *canvas;
    GCancellable *job;
    Bins *bins;
    int chosen;
};

G_DEFINE_FINAL_TYPE(ClgHistogram, clg_histogram, GTK_TYPE_DRAWING_AREA)

static void clear_bins(void *bins)
{
    clg_lanes_unref(((Bins *)bins)->lanes);
    clg_filter_free(((Bins *)bins)->filter);
}

static void release_bins(void *bins)
{
    g_atomic_rc_box_release_full(bins, clear_bins);
}

static void *count_durations(void *data, GCancellable *cancellable, G_GNUC_UNUSED GError **error)
{
    Bins *bins = data;
    ClgProgress progress = clg_job_progress(cancellable);
    g_autoptr(ClgMarks) marks = clg_marks_new(bins->lanes, bins->filter, &progress);
    for (unsigned row = 0; row < marks->tracks->len; row++) {
        const ClgTrack *track = marks->tracks->pdata[row];
        for (uint32_t i = 0; track != NULL && i < track->count; i++) {
            if (clg_track_is_estimated(track, i)) {
                bins->n_estimated++;
                continue;
            }
            ClgTime length = clg_span_length(clg_track_span(track, i));
            int bin = 0;
            for (int step = N_BINS / 2; step > 0; step /= 2)
                bin += length >= bins->edges[bin + step] ? step : 0;
            bins->counts[bin]++;
        }
    }
    return g_atomic_rc_box_acquire(bins);
}

static void choose_bin(ClgHistogram *self, int bin)
{
    ClgFilter *filter = clg_filter_copy(self->bins->lanes->trace, self->bins->filter);
    self->chosen = bin;
    if (bin != NO_BIN) {
        filter->measured_only = true;
        filter->shortest_ns = self->bins->edges[bin];
        filter->longest_ns = self->bins->edges[bin + 1] - 1;
    }
    clg_document_set_filter(self->document, filter);
    if (bin != NO_BIN)
        clg_document_step(self->document, 1);
    gtk_widget_queue_draw(GTK_WIDGET(self));
}

static void show_bins(void *owner, void *bins, G_GNUC_UNUSED const GError *error)
{
    CLG_HISTOGRAM(owner)->bins = bins;
    choose_bin(owner, NO_BIN);
}

void clg_histogram_show(ClgHistogram *self, ClgFilter *filter, ClgSpan extremes)
{
    static const ClgJobKind kind = {count_durations, show_bins, release_bins, release_bins};
    clg_job_cancel(&self->job);
    g_clear_pointer(&self->bins, release_bins);
    gtk_widget_queue_draw(GTK_WIDGET(self));
    if (filter == NULL)
        return;
    Bins *bins = g_atomic_rc_box_new0(Bins);
    bins->lanes = clg_lanes_ref(clg_document_lanes(self->document));
    bins->filter = filter;
    double least = (double)MAX(1, extremes.begin_ns);
    double ratio = (double)(extremes.end_ns + 1) / least;
    bins->edges[0] = extremes.begin_ns;
    for (int i = 1; i <= N_BINS; i++)
        bins->edges[i] =
            MAX(bins->edges[i - 1] + 1, llround(least * pow(ratio, (double)i / N_BINS)));
    clg_job_start(&self->job, &kind, self, bins);
}

static void draw_bars(ClgHistogram *self, ClgRect area, const ClgTheme *theme)
{
    uint32_t most = 1;
    for (int i = 0; i < N_BINS; i++)
        most = MAX(most, self->bins->counts[i]);
    double width = (area.right - area.left) / N_BINS;
    for (int i = 0; i < N_BINS; i++) {
        uint32_t count = self->bins->counts[i];
        double height = count == 0 ? 0 : MAX(3, (area.bottom - area.top) * count / most);
        ClgRect bar = {round(area.left + i * width), round(area.bottom - height),
                       round(area.left + (i + 1) * width) - 1, area.bottom};
        clg_canvas_box(self->canvas, bar, i == self->chosen ? theme->text : theme->busy);
    }
    clg_canvas_box(self->canvas, (ClgRect){area.left, area.bottom, area.right, area.bottom + 1},
                   theme->faint_text);
    for (int i = 0; i <= 2; i++) {
        g_autofree char *label = clg_describe_duration(self->bins->edges[i * N_BINS / 2]);
        double room =
            area.right - area.left - clg_canvas_text_width(self->canvas, label, CLG_FONT_SMALL);
        clg_canvas_text(self->canvas,
                        (ClgRect){area.left + room * i / 2, area.bottom, area.right + 1,
                                  area.bottom + CAPTION_HEIGHT},
                        label, CLG_FONT_SMALL, theme->faint_text);
    }
}

static char *describe(const ClgHistogram *self)
{
    if (self->bins == NULL)
        return g_strdup("Select a row to see its durations");
    if (self->chosen == NO_BIN)
        return g_strdup(self->bins->n_estimated > 0
                            ? "Timed ones, on a log scale; click a bar to go there"
                            : "Durations, on a log scale; click a bar to go there");
    g_autofree char *count = clg_describe_count(self->bins->counts[self->chosen]);
    g_autofree char *from = clg_describe_duration(self->bins->edges[self->chosen]);
    g_autofree char *to = clg_describe_duration(self->bins->edges[self->chosen + 1]);
    return g_strdup_printf("%s took %s to %s", count, from, to);
}

static void draw(GtkDrawingArea *area, cairo_t *cairo, int width, int height,
                 G_GNUC_UNUSED void *data)
{
    ClgHistogram *self = CLG_HISTOGRAM(area);
    const ClgTheme *theme = clg_theme(clg_document_timeline(self->document)->dark);
    cairo_surface_t *picture = cairo_recording_surface_create(CAIRO_CONTENT_COLOR_ALPHA, NULL);
    g_autofree char *caption = describe(self);
    clg_canvas_begin(self->canvas, picture, width, height);
    clg_canvas_text(self->canvas, (ClgRect){MARGIN, 4, width - MARGIN, 4 + CAPTION_HEIGHT}, caption,
                    CLG_FONT_SMALL, theme->faint_text);
    if (self->bins != NULL)
        draw_bars(self,
                  (ClgRect){MARGIN, CAPTION_HEIGHT + 8, width - MARGIN, height - CAPTION_HEIGHT},
                  theme);
    clg_canvas_end(self->canvas);
    cairo_set_source_surface(cairo, picture, 0, 0);
    cairo_paint(cairo);
    cairo_surface_destroy(picture);
    gtk_accessible_update_property(GTK_ACCESSIBLE(self), GTK_ACCESSIBLE_PROPERTY_DESCRIPTION,
                                   caption, -1);
}

static void on_click(ClgHistogram *self, G_GNUC_UNUSED int n_clicks, double x)
{
    double width = gtk_widget_get_width(GTK_WIDGET(self)) - 2 * MARGIN;
    int bin = (int)CLAMP((x - MARGIN) / width * N_BINS, 0, N_BINS - 1);
    if (self->bins != NULL)
        choose_bin(self, bin == self->chosen || self->bins->counts[bin] == 0 ? NO_BIN : bin);
}

static gboolean step_bin(GtkWidget *widget, GVariant *arguments, G_GNUC_UNUSED void *data)
{
    ClgHistogram *self = CLG_HISTOGRAM(widget);
    int direction = g_variant_get_int32(arguments);
    if (self->bins == NULL)
        return FALSE;
    int bin = self->chosen == NO_BIN && direction < 0 ? N_BINS - 1 : self->chosen + direction;
    while (bin >= 0 && bin < N_BINS && self->bins->counts[bin] == 0)
        bin += direction;
    choose_bin(self, bin < N_BINS ? bin : NO_BIN);
    return TRUE;
}

void clg_histogram_bind(ClgHistogram *self, ClgDocument *document)
{
    self->document = g_object_ref(document);
    gtk_drawing_area_set_draw_func(GTK_DRAWING_AREA(self), draw, NULL, NULL);
}

static void clg_histogram_finalize(GObject *object)
{
    ClgHistogram *self = CLG_HISTOGRAM(object);
    g_clear_pointer(&self->bins, release_bins);
    g_clear_object(&self->document);
    clg_canvas_free(self->canvas);
    G_OBJECT_CLASS(clg_histogram_parent_class)->finalize(object);
}

static void clg_histogram_class_init(ClgHistogramClass *class)
{
    GtkWidgetClass *widget = GTK_WIDGET_CLASS(class);
    G_OBJECT_CLASS(class)->finalize = clg_histogram_finalize;
    gtk_widget_class_set_css_name(widget, "histogram");
    gtk_widget_class_add_binding(widget, GDK_KEY_Left, 0, step_bin, "i", -1);
    gtk_widget_class_add_binding(widget, GDK_KEY_Right, 0, step_bin, "i", 1);
}

static void clg_histogram_init(ClgHistogram *self)
{
    self->canvas = clg_canvas_new();
    GtkGesture *click = gtk_gesture_click_new();
    g_signal_connect_swapped(click, "pressed", G_CALLBACK(on_click), self);
    gtk_widget_add_controller(GTK_WIDGET(self), GTK_EVENT_CONTROLLER(click));
}
