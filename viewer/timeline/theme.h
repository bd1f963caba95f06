/* The colours of the timeline. Red, purple, pink and orange are kept for problems, and each problem
 * also has a hatching of its own, where it is wide enough. Kernels, writes and reads differ in
 * lightness as well as hue: under simulated protanopia, deuteranopia and tritanopia, the first five
 * kernel inks stay 20 CIELAB units from each other and from those of transfers. */
#pragma once

#include "viewer/timeline/timeline.h"

enum { CLG_N_FUNCTION_COLOURS = 6 };

typedef struct {
    ClgColour background;
    ClgColour panel; /* behind the names, the ruler and the legend */
    ClgColour group;
    ClgColour line;
    ClgColour text;
    ClgColour faint_text;
    ClgColour accent;
    ClgColour busy; /* utilisation */
    ClgColour cpu;
    ClgColour saving;
    ClgColour step;
    ClgColour slow_step;
    ClgColour range;
    ClgColour memory[3]; /* the total, and then buffers by turns */
    ClgColour functions[CLG_N_FUNCTION_COLOURS];
    ClgColour states[CLG_N_THREAD_STATES];
    ClgColour inks[CLG_N_INKS];
    ClgColour highlights[CLG_N_HIGHLIGHTS];
} ClgTheme;

const ClgTheme *clg_theme(bool dark);

static inline ClgColour clg_colour_of_function(const ClgTheme *theme, const char *name)
{
    return theme->functions[g_str_hash(name) % CLG_N_FUNCTION_COLOURS];
}

ClgHatch clg_highlight_hatch(ClgHighlight highlight);

/* Black or white, whichever is easier to read on the colour. */
ClgColour clg_colour_for_text_on(ClgColour colour);
