#include "viewer/timeline/canvas.h"

#include <math.h>
#include <pango/pangocairo.h>
#include <stdbool.h>
#include <string.h>
#include <wchar.h>

enum {
    HATCH_PERIOD = 8,
    FRAMES_A_TEXT_IS_KEPT = 32, /* after it was last used */
    LONGEST_TEXT = 400,         /* characters; no label has room for more */
    SHORTENING_STEP = 8, /* pixels; coarse, so that zooming finds its texts laid out already */
};

typedef struct {
    char *text;
    ClgFont font;
    int most_width; /* -1 for no limit */
} TextKey;

typedef struct {
    TextKey key;
    PangoLayout *layout;
    int width, height;
    cairo_surface_t *mask; /* the text as drawn on an image, once it has been */
    uint64_t last_frame;
} Text;

typedef struct {
    int left, top, right, bottom;
} PixelRect;

struct ClgCanvas {
    PangoContext *pango;
    PangoFontDescription *fonts[CLG_N_FONTS];
    GHashTable *texts;
    uint64_t frame;
    cairo_t *cairo;
    uint32_t *pixels; /* NULL on a vector surface */
    int stride;       /* in pixels */
    double scale;
    ClgRect whole;
    ClgRect clip;
    bool pixels_changed;
};

static unsigned hash_text(const void *data)
{
    const TextKey *key = data;
    return g_str_hash(key->text) + key->font + 31U * (unsigned)key->most_width;
}

static gboolean equal_texts(const void *a, const void *b)
{
    const TextKey *first = a;
    const TextKey *second = b;
    return first->font == second->font && first->most_width == second->most_width &&
           strcmp(first->text, second->text) == 0;
}

static void free_text(void *data)
{
    Text *text = data;
    g_free(text->key.text);
    g_object_unref(text->layout);
    cairo_surface_destroy(text->mask);
    g_free(text);
}

ClgCanvas *clg_canvas_new(void)
{
    static const char *const fonts[] = {
        [CLG_FONT_PLAIN] = "Cantarell, Sans 13px",
        [CLG_FONT_BOLD] = "Cantarell, Sans Bold 13px",
        [CLG_FONT_SMALL] = "Cantarell, Sans 12px",
    };
    ClgCanvas *canvas = g_new0(ClgCanvas, 1);
    canvas->pango = pango_font_map_create_context(pango_cairo_font_map_get_default());
    cairo_font_options_t *options = cairo_font_options_create();
    cairo_font_options_set_antialias(options, CAIRO_ANTIALIAS_GRAY);
    cairo_font_options_set_hint_metrics(options, CAIRO_HINT_METRICS_OFF);
    pango_cairo_context_set_font_options(canvas->pango, options);
    cairo_font_options_destroy(options);
    for (ClgFont font = 0; font < CLG_N_FONTS; font++)
        canvas->fonts[font] = pango_font_description_from_string(fonts[font]);
    canvas->texts = g_hash_table_new_full(hash_text, equal_texts, free_text, NULL);
    return canvas;
}

void clg_canvas_free(ClgCanvas *canvas)
{
    g_hash_table_unref(canvas->texts);
    for (ClgFont font = 0; font < CLG_N_FONTS; font++)
        pango_font_description_free(canvas->fonts[font]);
    g_object_unref(canvas->pango);
    g_free(canvas);
}

static gboolean is_stale(void *text, G_GNUC_UNUSED void *value, void *canvas)
{
    return ((Text *)text)->last_frame + FRAMES_A_TEXT_IS_KEPT < ((ClgCanvas *)canvas)->frame;
}

void clg_canvas_begin(ClgCanvas *canvas, cairo_surface_t *surface, double width, double height)
{
    double scale;
    cairo_surface_get_device_scale(surface, &scale, NULL);
    if (scale != canvas->scale)
        g_hash_table_remove_all(canvas->texts);
    canvas->frame++;
    g_hash_table_foreach_remove(canvas->texts, is_stale, canvas);
    canvas->scale = scale;
    canvas->cairo = cairo_create(surface);
    canvas->pixels = NULL;
    canvas->whole = (ClgRect){0, 0, width, height};
    if (cairo_surface_get_type(surface) == CAIRO_SURFACE_TYPE_IMAGE) {
        canvas->pixels = (uint32_t *)cairo_image_surface_get_data(surface);
        canvas->stride = cairo_image_surface_get_stride(surface) / (int)sizeof *canvas->pixels;
        canvas->whole.right = cairo_image_surface_get_width(surface) / scale;
        canvas->whole.bottom = cairo_image_surface_get_height(surface) / scale;
    }
    canvas->pixels_changed = false;
    clg_canvas_clip(canvas, canvas->whole);
}

void clg_colour_set_source(cairo_t *cairo, ClgColour colour)
{
    cairo_set_source_rgba(cairo, (colour >> 16 & 255) / 255.0, (colour >> 8 & 255) / 255.0,
                          (colour & 255) / 255.0, (colour >> 24) / 255.0);
}

cairo_t *clg_canvas_cairo(ClgCanvas *canvas, ClgColour colour)
{
    if (canvas->pixels_changed)
        cairo_surface_mark_dirty(cairo_get_target(canvas->cairo));
    canvas->pixels_changed = false;
    clg_colour_set_source(canvas->cairo, colour);
    return canvas->cairo;
}

void clg_canvas_end(ClgCanvas *canvas)
{
    cairo_destroy(clg_canvas_cairo(canvas, 0));
    canvas->cairo = NULL;
}

static ClgRect intersect(ClgRect a, ClgRect b)
{
    return (ClgRect){MAX(a.left, b.left), MAX(a.top, b.top), MIN(a.right, b.right),
                     MIN(a.bottom, b.bottom)};
}

static bool is_empty(ClgRect rect)
{
    return !(rect.left < rect.right && rect.top < rect.bottom);
}

static void add_rectangle(cairo_t *cairo, ClgRect rect)
{
    if (!is_empty(rect))
        cairo_rectangle(cairo, rect.left, rect.top, rect.right - rect.left, rect.bottom - rect.top);
}

void clg_canvas_clip(ClgCanvas *canvas, ClgRect rect)
{
    canvas->clip = intersect(rect, canvas->whole);
    cairo_reset_clip(canvas->cairo);
    add_rectangle(canvas->cairo, canvas->clip);
    cairo_clip(canvas->cairo);
}

/* The rectangle must lie within the clip, and cairo must not be using the pixels. */
static PixelRect take_pixels(ClgCanvas *canvas, ClgRect rect)
{
    if (!canvas->pixels_changed)
        cairo_surface_flush(cairo_get_target(canvas->cairo));
    canvas->pixels_changed = true;
    double scale = canvas->scale;
    return (PixelRect){(int)lrint(rect.left * scale), (int)lrint(rect.top * scale),
                       (int)lrint(rect.right * scale), (int)lrint(rect.bottom * scale)};
}

static inline uint32_t *pixel_row(const ClgCanvas *canvas, int y)
{
    return canvas->pixels + (ptrdiff_t)y * canvas->stride;
}

/* Red and blue are blended in one multiplication. `opacity` is at most 256. */
static inline uint32_t blend(uint32_t under, ClgColour colour, uint32_t opacity)
{
    uint32_t red_blue = (under & 0xff00ff) * (256 - opacity) + (colour & 0xff00ff) * opacity;
    uint32_t green = (under & 0xff00) * (256 - opacity) + (colour & 0xff00) * opacity;
    return 0xff000000 | (red_blue >> 8 & 0xff00ff) | (green >> 8 & 0xff00);
}

ClgColour clg_colour_mix(ClgColour colour, double opacity, ClgColour under)
{
    return blend(under, colour, (uint32_t)(opacity * 256));
}

static void blend_row(uint32_t *row, int count, ClgColour colour)
{
    /* Most of a row is long runs of one colour. */
    uint32_t under = 0;
    uint32_t blended = 0;
    for (int x = 0; x < count; x++) {
        if (row[x] != under) {
            under = row[x];
            blended = blend(under, colour, colour >> 24);
        }
        row[x] = blended;
    }
}

void clg_canvas_box(ClgCanvas *canvas, ClgRect rect, ClgColour colour)
{
    G_STATIC_ASSERT(sizeof(wchar_t) == sizeof(uint32_t));
    rect = intersect(rect, canvas->clip);
    if (is_empty(rect))
        return;
    if (canvas->pixels == NULL) {
        add_rectangle(clg_canvas_cairo(canvas, colour), rect);
        cairo_fill(canvas->cairo);
        return;
    }
    PixelRect area = take_pixels(canvas, rect);
    for (int y = area.top; y < area.bottom; y++) {
        uint32_t *row = pixel_row(canvas, y) + area.left;
        if (colour >> 24 == 255)
            wmemset((wchar_t *)row, (wchar_t)colour, (size_t)(area.right - area.left));
        else
            blend_row(row, area.right - area.left, colour);
    }
}

void clg_canvas_outline(ClgCanvas *canvas, ClgRect rect, double thickness, ClgColour colour)
{
    double left = rect.left - thickness;
    double right = rect.right + thickness;
    clg_canvas_box(canvas, (ClgRect){left, rect.top - thickness, right, rect.top}, colour);
    clg_canvas_box(canvas, (ClgRect){left, rect.bottom, right, rect.bottom + thickness}, colour);
    clg_canvas_box(canvas, clg_rect_between(rect, left, rect.left), colour);
    clg_canvas_box(canvas, clg_rect_between(rect, rect.right, right), colour);
}

/* Lines x + slope * y = constant, for a slope of 1 or -1; level lines for 0. */
static void stroke_lines(ClgCanvas *canvas, ClgRect rect, int slope, ClgColour colour)
{
    cairo_t *cairo = clg_canvas_cairo(canvas, colour);
    cairo_save(cairo);
    add_rectangle(cairo, rect);
    cairo_clip(cairo);
    int height = (int)ceil(rect.bottom - rect.top);
    for (int y = 0; slope == 0 && y < height; y += HATCH_PERIOD / 2) {
        cairo_move_to(cairo, rect.left, rect.top + y);
        cairo_line_to(cairo, rect.right, rect.top + y);
    }
    for (int x = ((int)rect.left - height) / HATCH_PERIOD * HATCH_PERIOD;
         slope != 0 && x < rect.right + height; x += HATCH_PERIOD) {
        cairo_move_to(cairo, x, rect.top);
        cairo_rel_line_to(cairo, -slope * height, height);
    }
    cairo_set_line_width(cairo, 1);
    cairo_stroke(cairo);
    cairo_restore(cairo);
}

static void draw_lines(ClgCanvas *canvas, ClgRect rect, int slope, ClgColour colour)
{
    if (canvas->pixels == NULL) {
        stroke_lines(canvas, rect, slope, colour);
        return;
    }
    PixelRect area = take_pixels(canvas, rect);
    int thickness = (int)ceil(canvas->scale);
    int period = HATCH_PERIOD * thickness;
    for (int y = area.top; y < area.bottom; y++) {
        uint32_t *row = pixel_row(canvas, y);
        if (slope == 0 && y % (period / 2) < thickness)
            blend_row(row + area.left, area.right - area.left, colour);
        for (int line = 0; slope != 0 && line < thickness; line++) {
            int first = ((line - slope * y - area.left) % period + period) % period;
            for (int x = area.left + first; x < area.right; x += period)
                row[x] = blend(row[x], colour, colour >> 24);
        }
    }
}

void clg_canvas_hatch(ClgCanvas *canvas, ClgRect rect, ClgHatch hatch, ClgColour colour)
{
    rect = intersect(rect, canvas->clip);
    if (is_empty(rect))
        return;
    if (hatch == CLG_HATCH_RISING || hatch == CLG_HATCH_CROSSED)
        draw_lines(canvas, rect, 1, colour);
    if (hatch == CLG_HATCH_FALLING || hatch == CLG_HATCH_CROSSED)
        draw_lines(canvas, rect, -1, colour);
    if (hatch == CLG_HATCH_LEVEL)
        draw_lines(canvas, rect, 0, colour);
}

static Text *find_text(ClgCanvas *canvas, const char *words, ClgFont font, int most_width)
{
    TextKey key = {(char *)words, font, most_width};
    Text *text = g_hash_table_lookup(canvas->texts, &key);
    if (text != NULL) {
        text->last_frame = canvas->frame;
        return text;
    }
    text = g_new0(Text, 1);
    text->last_frame = canvas->frame;
    text->key = (TextKey){g_strdup(words), font, most_width};
    text->layout = pango_layout_new(canvas->pango);
    pango_layout_set_font_description(text->layout, canvas->fonts[font]);
    pango_layout_set_auto_dir(text->layout, FALSE);
    const char *end = g_utf8_offset_to_pointer(words, MIN(g_utf8_strlen(words, -1), LONGEST_TEXT));
    pango_layout_set_text(text->layout, words, (int)(end - words));
    if (most_width >= 0) {
        pango_layout_set_width(text->layout, most_width * PANGO_SCALE);
        pango_layout_set_ellipsize(text->layout, PANGO_ELLIPSIZE_END);
    }
    pango_layout_get_pixel_size(text->layout, &text->width, &text->height);
    g_hash_table_add(canvas->texts, text);
    return text;
}

double clg_canvas_text_width(ClgCanvas *canvas, const char *text, ClgFont font)
{
    return find_text(canvas, text, font, -1)->width;
}

static cairo_surface_t *new_mask(const Text *text, double scale)
{
    cairo_surface_t *mask = cairo_image_surface_create(
        CAIRO_FORMAT_A8, (int)ceil((text->width + 1) * scale), (int)ceil(text->height * scale));
    cairo_surface_set_device_scale(mask, scale, scale);
    cairo_t *cairo = cairo_create(mask);
    pango_cairo_show_layout(cairo, text->layout);
    cairo_destroy(cairo);
    return mask;
}

double clg_canvas_text(ClgCanvas *canvas, ClgRect rect, const char *text, ClgFont font,
                       ClgColour colour)
{
    int room = (int)(rect.right - rect.left);
    Text *laid_out = find_text(canvas, text, font, -1);
    if (laid_out->width > room && room < 3 * SHORTENING_STEP)
        return rect.left;
    if (laid_out->width > room)
        laid_out = find_text(canvas, text, font, room - room % SHORTENING_STEP);
    double x = round(rect.left);
    double y = round((rect.top + rect.bottom - laid_out->height) / 2);
    cairo_t *cairo = clg_canvas_cairo(canvas, colour);
    if (canvas->pixels == NULL) {
        cairo_move_to(cairo, x, y);
        pango_cairo_show_layout(cairo, laid_out->layout);
        cairo_new_path(cairo);
    } else {
        if (laid_out->mask == NULL)
            laid_out->mask = new_mask(laid_out, canvas->scale);
        cairo_mask_surface(cairo, laid_out->mask, x, y);
    }
    return x + laid_out->width;
}
