/* The colours of the timeline. Red, purple and orange are kept for problems, and each problem
 * also has a hatching of its own. */
#pragma once

#include "viewer/timeline/timeline.h"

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
    ClgColour inks[CLG_N_INKS];
    ClgColour highlights[CLG_N_HIGHLIGHTS];
} ClgTheme;

const ClgTheme *clg_theme(bool dark);

ClgHatch clg_highlight_hatch(ClgHighlight highlight);

/* Black or white, whichever is easier to read on the colour. */
ClgColour clg_colour_for_text_on(ClgColour colour);
