/* A call tree as a flame graph that hangs from the top: each function is as wide as its time. */
#pragma once

#include "viewer/timeline/theme.h"

enum { CLG_FLAME_LEVEL_HEIGHT = 19 };

typedef struct {
    ClgIndex node;
    ClgTime ns;
    ClgRect rect;
} ClgFlameBox;

/* The ClgFlameBoxes that are a pixel wide at least. `focus` and its callers take the whole width;
 * for CLG_NONE, all functions share it. With `only_idle`, the time is that of idle devices. */
GArray *clg_flame_graph_lay_out(const ClgCallTree *tree, ClgIndex focus, bool only_idle,
                                double width);

void clg_flame_graph_draw(ClgCanvas *canvas, const ClgTheme *theme, const ClgSummary *summary,
                          const GArray *boxes);

/* Printable. */
char *clg_flame_graph_name(const ClgSummary *summary, ClgIndex node);
