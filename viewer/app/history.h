/* Recent traces and commands, newest first, and the window's size and style. They are kept in
 * clgantt/history.ini under $XDG_STATE_HOME, and read afresh each time, as several windows share
 * them. */
#pragma once

#include "viewer/app/recipe.h"

/* The URIs of those that still exist. */
char **clg_history_traces(void);
void clg_history_add_trace(const char *path);

GPtrArray *clg_history_recipes(void);
void clg_history_add_recipe(const ClgRecipe *recipe);

/* All zeros if none is known. */
typedef struct {
    int width, height;
    bool is_maximized;
} ClgWindowSize;

ClgWindowSize clg_history_size(void);
void clg_history_set_size(ClgWindowSize size);

/* "system", "light" or "dark"; NULL if none was chosen. */
char *clg_history_style(void);
void clg_history_set_style(const char *style);
