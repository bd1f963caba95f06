#pragma once

#include "viewer/app/widgets.h"

#include <stdbool.h>

G_DECLARE_FINAL_TYPE(ClgWindow, clg_window, CLG, WINDOW, AdwApplicationWindow)

/* The document may be opening traces, but has none yet. If `failure` is not NULL and they cannot
 * be read, the application quits and leaves the reason there. */
ClgWindow *clg_window_new(GtkApplication *application, ClgDocument *document, char **failure);
