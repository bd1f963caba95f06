/* Draws a timeline. The cost of a frame depends on its pixels, not on the length of the trace. */
#pragma once

#include "viewer/timeline/timeline.h"

/* What is kept from one frame of a timeline to the next. */
typedef struct ClgPainter ClgPainter;

ClgPainter *clg_painter_new(void);
void clg_painter_free(ClgPainter *painter);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ClgPainter, clg_painter_free)

void clg_painter_draw(ClgPainter *painter, const ClgTimeline *timeline, cairo_surface_t *surface);
