/* The options of `clgantt render`, which hands them on to clgantt-render. Needs only GLib. */
#pragma once

#include <glib.h>

/* As typed; NULL or FALSE where not given. */
typedef struct {
    char *output;
    char *size;
    char *scale;
    char *from;
    char *to;
    char *range;
    char *theme;
    char *finding;
    gboolean what_if;
    gboolean critical_path;
} ClgRenderOptions;

extern ClgRenderOptions clg_render_options;
extern const GOptionEntry clg_render_option_entries[];

/* Adds the words that would set the options as they are now. */
void clg_render_options_spell(GPtrArray *words);
