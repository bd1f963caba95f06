#include "viewer/app/recipe.h"

#include "libtrace/files/install-paths.h"
#include "libtrace/model/error.h"
#include "libtrace/model/quantity.h"

#include <unistd.h>

const ClgRecordOption clg_record_options[CLG_N_RECORD_OPTIONS] = {
    {"sampled", "_Sampled", "Time only some short commands; best on a GPU", false},
    {"host-only", "_Host only", "Record calls, and leave queues and events alone", false},
    {"no-contents", "No co_ntents", "Do not compare transferred memory", false},
    {"no-host-samples", "No host sa_mples", "Do not sample the program's threads", false},
    {"paused", "_Paused", "Record nothing until you press Start", false},
    {"delay", "D_elay", "Start recording after this time", true},
    {"duration", "D_uration", "Write the trace once this much is recorded", true},
    {"last", "Keep _last", "Keep only about this much of a long job", true},
};

ClgRecipe *clg_recipe_new(const char *command, const char *folder)
{
    ClgRecipe *recipe = g_new0(ClgRecipe, 1);
    recipe->command = g_strdup(command);
    recipe->folder = g_strdup(folder);
    return recipe;
}

ClgRecipe *clg_recipe_copy(const ClgRecipe *recipe)
{
    ClgRecipe *copy = clg_recipe_new(recipe->command, recipe->folder);
    for (int i = 0; i < CLG_N_RECORD_OPTIONS; i++)
        copy->values[i] = g_strdup(recipe->values[i]);
    copy->rule = g_strdup(recipe->rule);
    return copy;
}

void clg_recipe_free(ClgRecipe *recipe)
{
    for (int i = 0; i < CLG_N_RECORD_OPTIONS; i++)
        g_free(recipe->values[i]);
    g_free(recipe->rule);
    g_free(recipe->command);
    g_free(recipe->folder);
    g_free(recipe);
}

char **clg_recipe_value(ClgRecipe *recipe, const char *name)
{
    int i = 0;
    while (strcmp(clg_record_options[i].name, name) != 0)
        i++;
    return &recipe->values[i];
}

bool clg_recipe_check(ClgRecipe *recipe, GError **error)
{
    if (*recipe->command == '\0')
        return clg_refuse_usage(error, "Type the command to record");
    if (!g_file_test(recipe->folder, G_FILE_TEST_IS_DIR))
        return clg_refuse_usage(error, "There is no folder %s", recipe->folder);
    if (access(recipe->folder, W_OK) != 0)
        return clg_refuse_usage(error, "The trace cannot be written in %s", recipe->folder);
    if (*clg_recipe_value(recipe, "sampled") != NULL &&
        *clg_recipe_value(recipe, "host-only") != NULL)
        return clg_refuse_usage(error, "Choose either Sampled or Host only");
    if (*clg_recipe_value(recipe, "paused") != NULL && *clg_recipe_value(recipe, "delay") != NULL)
        return clg_refuse_usage(error, "Choose either Paused or a delay");
    for (int i = 0; i < CLG_N_RECORD_OPTIONS; i++) {
        ClgTime ns = 0;
        g_autoptr(GString) title = g_string_new(clg_record_options[i].title);
        g_string_replace(title, "_", "", 0);
        if (clg_record_options[i].takes_time &&
            !clg_quantity_parse_length(recipe->values[i], title->str, &ns, error))
            return false;
    }
    return true;
}

char **clg_recipe_words(const ClgRecipe *recipe, const char *output)
{
    g_autofree char *program = clg_install_program_path("clgantt");
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    g_strv_builder_add_many(words, program, recipe->rule != NULL ? "try" : "record", "-o", output,
                            NULL);
    if (recipe->rule != NULL)
        g_strv_builder_add_many(words, "--only", recipe->rule, NULL);
    for (int i = 0; i < CLG_N_RECORD_OPTIONS && recipe->rule == NULL; i++) {
        g_autofree char *flag = g_strconcat("--", clg_record_options[i].name, NULL);
        if (recipe->values[i] != NULL)
            g_strv_builder_add_many(
                words, flag, clg_record_options[i].takes_time ? recipe->values[i] : NULL, NULL);
    }
    g_strv_builder_add_many(words, "--", "sh", "-c", recipe->command, NULL);
    return g_strv_builder_end(words);
}
