#include "viewer/timeline/picture.h"

#include "libtrace/model/error.h"
#include "viewer/timeline/draw.h"

#include <cairo-pdf.h>
#include <cairo-svg.h>
#include <math.h>

static bool has_extension(const char *path, const char *extension)
{
    g_autofree char *lower = g_ascii_strdown(path, -1);
    return g_str_has_suffix(lower, extension);
}

bool clg_picture_check_name(const char *path, GError **error)
{
    if (has_extension(path, ".png") || has_extension(path, ".svg") || has_extension(path, ".pdf"))
        return true;
    g_set_error(error, CLG_ERROR, CLG_ERROR_USAGE, "%s must end in .png, .svg or .pdf", path);
    return false;
}

static cairo_status_t append_bytes(void *bytes, const unsigned char *data, unsigned length)
{
    g_string_append_len(bytes, (const char *)data, length);
    return CAIRO_STATUS_SUCCESS;
}

static cairo_surface_t *new_surface(const ClgTimeline *timeline, const char *path, double scale,
                                    GString *bytes)
{
    double width = timeline->width;
    double height = timeline->height;
    if (has_extension(path, ".svg"))
        return cairo_svg_surface_create_for_stream(append_bytes, bytes, width, height);
    if (has_extension(path, ".pdf"))
        return cairo_pdf_surface_create_for_stream(append_bytes, bytes, width, height);
    cairo_surface_t *image = cairo_image_surface_create(
        CAIRO_FORMAT_RGB24, (int)floor(width * scale), (int)floor(height * scale));
    cairo_surface_set_device_scale(image, scale, scale);
    return image;
}

bool clg_picture_save(const ClgTimeline *timeline, const char *path, double scale, GError **error)
{
    if (!clg_picture_check_name(path, error))
        return false;
    g_autoptr(GString) bytes = g_string_new(NULL);
    g_autoptr(ClgPainter) painter = clg_painter_new();
    cairo_surface_t *surface = new_surface(timeline, path, scale, bytes);
    cairo_status_t status = cairo_surface_status(surface);
    if (status == CAIRO_STATUS_SUCCESS)
        clg_painter_draw(painter, timeline, surface);
    if (has_extension(path, ".png"))
        status = cairo_surface_write_to_png_stream(surface, append_bytes, bytes);
    cairo_surface_finish(surface);
    if (status == CAIRO_STATUS_SUCCESS)
        status = cairo_surface_status(surface);
    cairo_surface_destroy(surface);
    if (status != CAIRO_STATUS_SUCCESS) {
        g_set_error(error, CLG_ERROR, CLG_ERROR_IO, "cannot draw %s: %s", path,
                    cairo_status_to_string(status));
        return false;
    }
    return g_file_set_contents(path, bytes->str, (gssize)bytes->len, error);
}
