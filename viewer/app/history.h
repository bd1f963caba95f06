/* Recent traces and commands, newest first. They are kept in clgantt/history.ini under
 * $XDG_STATE_HOME, and read afresh each time, as several windows share them. */
#pragma once

#include "viewer/app/recipe.h"

/* The URIs of those that still exist. */
char **clg_history_traces(void);
void clg_history_add_trace(const char *path);

GPtrArray *clg_history_recipes(void);
void clg_history_add_recipe(const ClgRecipe *recipe);
