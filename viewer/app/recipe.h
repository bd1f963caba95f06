/* What to record, and how. */
#pragma once

#include <glib.h>
#include <stdbool.h>

enum { CLG_N_RECORD_OPTIONS = 8 };

/* An option of `clgantt record`. */
typedef struct {
    const char *name;
    const char *title;
    const char *hint;
    bool takes_time;
} ClgRecordOption;

extern const ClgRecordOption clg_record_options[CLG_N_RECORD_OPTIONS];

typedef struct {
    char *command; /* for sh */
    char *folder;
    char *values[CLG_N_RECORD_OPTIONS]; /* NULL if not given; empty for a plain flag */
    char *rule; /* if not NULL, `clgantt try` runs with this rule, and without the values */
} ClgRecipe;

ClgRecipe *clg_recipe_new(const char *command, const char *folder);
ClgRecipe *clg_recipe_copy(const ClgRecipe *recipe);
void clg_recipe_free(ClgRecipe *recipe);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ClgRecipe, clg_recipe_free)

/* The place for the value of an option, by its name. */
char **clg_recipe_value(ClgRecipe *recipe, const char *name);

bool clg_recipe_check(ClgRecipe *recipe, GError **error);

/* The command line that records it into `output`. */
char **clg_recipe_words(const ClgRecipe *recipe, const char *output);
