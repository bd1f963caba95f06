/* Boxes, hatching and text on any cairo surface. A frame has tens of thousands of boxes a few
 * pixels wide, so on an image they are written straight to its pixels. */
#pragma once

#include <cairo.h>
#include <glib.h>
#include <stdint.h>

typedef struct {
    double left, top, right, bottom;
} ClgRect;

typedef uint32_t ClgColour; /* 0xAARRGGBB, not premultiplied */

typedef enum {
    CLG_HATCH_RISING,
    CLG_HATCH_FALLING,
    CLG_HATCH_CROSSED,
    CLG_HATCH_LEVEL,
} ClgHatch;

typedef enum {
    CLG_FONT_PLAIN,
    CLG_FONT_BOLD,
    CLG_FONT_SMALL,
    CLG_N_FONTS,
} ClgFont;

typedef struct ClgCanvas ClgCanvas;

/* Keep a canvas from frame to frame: it remembers laid-out text. */
ClgCanvas *clg_canvas_new(void);
void clg_canvas_free(ClgCanvas *canvas);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ClgCanvas, clg_canvas_free)

/* An image must be ARGB32 or RGB24, and its first box opaque. Its device scale is followed. */
void clg_canvas_begin(ClgCanvas *canvas, cairo_surface_t *surface, double width, double height);
void clg_canvas_end(ClgCanvas *canvas);

/* Replaces the clip. */
void clg_canvas_clip(ClgCanvas *canvas, ClgRect rect);

void clg_canvas_box(ClgCanvas *canvas, ClgRect rect, ClgColour colour);
void clg_canvas_outline(ClgCanvas *canvas, ClgRect rect, double thickness, ClgColour colour);
void clg_canvas_hatch(ClgCanvas *canvas, ClgRect rect, ClgHatch hatch, ClgColour colour);

/* Draws one line of plain text at the left of `rect`, centred in height and shortened to fit.
 * Returns where it ends. */
double clg_canvas_text(ClgCanvas *canvas, ClgRect rect, const char *text, ClgFont font,
                       ClgColour colour);
double clg_canvas_text_width(ClgCanvas *canvas, const char *text, ClgFont font);

/* For other shapes: a clipped context with this colour as its source. */
cairo_t *clg_canvas_cairo(ClgCanvas *canvas, ClgColour colour);

static inline ClgColour clg_colour_faded(ClgColour colour, double opacity)
{
    return (ClgColour)((colour >> 24) * opacity) << 24 | (colour & 0xffffff);
}

/* The opaque colour that `colour` gives at this opacity on `under`; quicker to draw than a faded
 * one. */
ClgColour clg_colour_mix(ClgColour colour, double opacity, ClgColour under);

void clg_colour_set_source(cairo_t *cairo, ClgColour colour);

static inline ClgRect clg_rect_between(ClgRect rect, double left, double right)
{
    return (ClgRect){left, rect.top, right, rect.bottom};
}
