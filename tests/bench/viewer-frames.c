/* Opens a trace as the viewer does, then draws it at 1920x1080 at every zoom, with all highlights,
 * a finding in focus, and a selection and a tooltip in each row by turns. Each frame zooms a little
 * and jumps elsewhere, so that nothing of the last one can be reused. Prints "open SECONDS", then a
 * line for each zoom: "zoom VIEW_NS" and the microseconds of each frame. */
#include "viewer/timeline/draw.h"
#include "viewer/timeline/select.h"

#include <inttypes.h>
#include <stdio.h>

enum { WIDTH = 1920, HEIGHT = 1080, FRAMES = 60, SHORTEST_VIEW_NS = 1000, ZOOM_STEP = 4 };

static void time_frames(ClgTimeline *timeline, ClgPainter *painter, cairo_surface_t *surface,
                        ClgTime length, GRand *random)
{
    ClgSpan active = timeline->runs[CLG_RUN_FIRST].lanes->active;
    printf("zoom %" PRId64, length);
    for (int frame = 0; frame < FRAMES; frame++) {
        ClgTime shown = length - length / 2 * frame / FRAMES;
        ClgTime begin = active.begin_ns + (ClgTime)(g_rand_double(random) *
                                                    (double)(clg_span_length(active) - shown));
        gint64 began_us = g_get_monotonic_time();
        clg_timeline_set_view(timeline, (ClgSpan){begin, begin + shown});
        const ClgRowPlace *row =
            clg_timeline_place(timeline, (uint32_t)frame % timeline->places->len);
        timeline->pointer_x = WIDTH / 2.0;
        timeline->pointer_y =
            MIN(clg_timeline_place_rect(timeline, row).bottom, timeline->rows.bottom) - 6;
        timeline->hover = clg_timeline_hit(timeline, timeline->pointer_x, timeline->pointer_y);
        timeline->selection = timeline->hover;
        clg_painter_draw(painter, timeline, surface);
        printf(" %" G_GINT64_FORMAT, g_get_monotonic_time() - began_us);
    }
    printf("\n");
}

int main(int argc, char **argv)
{
    gint64 began_us = g_get_monotonic_time();
    g_autoptr(GError) error = NULL;
    g_autoptr(ClgTrace) trace = argc == 2 ? clg_trace_load(argv[1], NULL, NULL, &error) : NULL;
    if (trace == NULL) {
        fprintf(stderr, "%s\n", error != NULL ? error->message : "usage: bench-viewer-frames FILE");
        return 2;
    }
    g_autoptr(ClgLanes) lanes = clg_lanes_new(trace, NULL);
    g_autoptr(ClgTimeline) timeline = clg_timeline_new();
    g_autoptr(ClgPainter) painter = clg_painter_new();
    cairo_surface_t *surface = cairo_image_surface_create(CAIRO_FORMAT_ARGB32, WIDTH, HEIGHT);
    clg_timeline_resize(timeline, WIDTH, HEIGHT);
    clg_timeline_set_run(timeline, CLG_RUN_FIRST, lanes);
    timeline->highlights[CLG_HIGHLIGHT_CRITICAL_PATH] = true;
    clg_painter_draw(painter, timeline, surface);
    printf("open %f\n", (double)(g_get_monotonic_time() - began_us) / 1e6);

    if (trace->analysis->n_findings > 0)
        clg_timeline_focus_finding(timeline, &trace->analysis->findings[0]);
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (ClgTime length = clg_span_length(lanes->active); length >= SHORTEST_VIEW_NS;
         length /= ZOOM_STEP)
        time_frames(timeline, painter, surface, length, random);
    cairo_surface_destroy(surface);
    return 0;
}
