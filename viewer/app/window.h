#pragma once

#include "viewer/app/widgets.h"

#include <stdbool.h>

G_DECLARE_FINAL_TYPE(ClgWindow, clg_window, CLG, WINDOW, AdwApplicationWindow)

/* Opens up to two traces; `paths` may be NULL. If `failure` is not NULL and they cannot be read,
 * the window closes and leaves the reason there. */
ClgWindow *clg_window_new(GtkApplication *application, char **paths, char **failure);
