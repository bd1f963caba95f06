#include "viewer/app/history.h"

enum { MOST_KEPT = 10 };

static GKeyFile *load(void)
{
    g_autofree char *path =
        g_build_filename(g_get_user_state_dir(), "clgantt", "history.ini", NULL);
    GKeyFile *file = g_key_file_new();
    g_key_file_load_from_file(file, path, G_KEY_FILE_NONE, NULL);
    return file;
}

/* A history that cannot be kept is not worth a message. */
static void save(GKeyFile *file)
{
    g_autofree char *folder = g_build_filename(g_get_user_state_dir(), "clgantt", NULL);
    g_autofree char *path = g_build_filename(folder, "history.ini", NULL);
    g_autofree char *text = g_key_file_to_data(file, NULL, NULL);
    g_mkdir_with_parents(folder, 0700);
    g_file_set_contents_full(path, text, -1, G_FILE_SET_CONTENTS_CONSISTENT, 0600, NULL);
}

char **clg_history_traces(void)
{
    g_autoptr(GKeyFile) file = load();
    g_auto(GStrv) uris = g_key_file_get_string_list(file, "Traces", "recent", NULL, NULL);
    g_autoptr(GStrvBuilder) existing = g_strv_builder_new();
    for (int i = 0; uris != NULL && uris[i] != NULL && i < MOST_KEPT; i++) {
        g_autofree char *path = g_filename_from_uri(uris[i], NULL, NULL);
        if (path != NULL && g_file_test(path, G_FILE_TEST_IS_REGULAR))
            g_strv_builder_add(existing, uris[i]);
    }
    return g_strv_builder_end(existing);
}

static char *uri_of(const char *path)
{
    g_autofree char *absolute = g_canonicalize_filename(path, NULL);
    return g_filename_to_uri(absolute, NULL, NULL);
}

void clg_history_add_trace(const char *path)
{
    g_autofree char *uri = uri_of(path);
    g_auto(GStrv) earlier = clg_history_traces();
    if (g_strcmp0(earlier[0], uri) == 0)
        return;
    const char *uris[MOST_KEPT] = {uri};
    size_t count = 1;
    for (char **each = earlier; *each != NULL && count < MOST_KEPT; each++) {
        if (strcmp(*each, uri) != 0)
            uris[count++] = *each;
    }
    g_autoptr(GKeyFile) file = load();
    g_key_file_set_string_list(file, "Traces", "recent", uris, count);
    save(file);
}

GPtrArray *clg_history_recipes(void)
{
    g_autoptr(GKeyFile) file = load();
    GPtrArray *recipes = g_ptr_array_new_with_free_func((GDestroyNotify)clg_recipe_free);
    for (int number = 1; number <= MOST_KEPT; number++) {
        g_autofree char *group = g_strdup_printf("Command %d", number);
        g_autofree char *command = g_key_file_get_string(file, group, "command", NULL);
        g_autofree char *uri = g_key_file_get_string(file, group, "folder", NULL);
        g_autofree char *folder = uri != NULL ? g_filename_from_uri(uri, NULL, NULL) : NULL;
        if (command == NULL || folder == NULL)
            continue;
        ClgRecipe *recipe = clg_recipe_new(command, folder);
        for (int i = 0; i < CLG_N_RECORD_OPTIONS; i++)
            recipe->values[i] =
                g_key_file_get_string(file, group, clg_record_options[i].name, NULL);
        g_ptr_array_add(recipes, recipe);
    }
    return recipes;
}

static void write_recipe(GKeyFile *file, int number, const ClgRecipe *recipe)
{
    g_autofree char *group = g_strdup_printf("Command %d", number);
    g_autofree char *uri = uri_of(recipe->folder);
    g_key_file_remove_group(file, group, NULL);
    g_key_file_set_string(file, group, "command", recipe->command);
    g_key_file_set_string(file, group, "folder", uri);
    for (int i = 0; i < CLG_N_RECORD_OPTIONS; i++) {
        if (recipe->values[i] != NULL)
            g_key_file_set_string(file, group, clg_record_options[i].name, recipe->values[i]);
    }
}

void clg_history_add_recipe(const ClgRecipe *recipe)
{
    g_autoptr(GPtrArray) earlier = clg_history_recipes();
    g_autoptr(GKeyFile) file = load();
    int count = 1;
    write_recipe(file, count, recipe);
    for (guint i = 0; i < earlier->len && count < MOST_KEPT; i++) {
        const ClgRecipe *other = earlier->pdata[i];
        if (strcmp(other->command, recipe->command) != 0 ||
            strcmp(other->folder, recipe->folder) != 0)
            write_recipe(file, ++count, other);
    }
    save(file);
}

ClgWindowSize clg_history_size(void)
{
    g_autoptr(GKeyFile) file = load();
    return (ClgWindowSize){g_key_file_get_integer(file, "Window", "width", NULL),
                           g_key_file_get_integer(file, "Window", "height", NULL),
                           g_key_file_get_boolean(file, "Window", "maximized", NULL)};
}

void clg_history_set_size(ClgWindowSize size)
{
    g_autoptr(GKeyFile) file = load();
    g_key_file_set_integer(file, "Window", "width", size.width);
    g_key_file_set_integer(file, "Window", "height", size.height);
    g_key_file_set_boolean(file, "Window", "maximized", size.is_maximized);
    save(file);
}

char *clg_history_style(void)
{
    g_autoptr(GKeyFile) file = load();
    return g_key_file_get_string(file, "Window", "style", NULL);
}

void clg_history_set_style(const char *style)
{
    g_autoptr(GKeyFile) file = load();
    g_key_file_set_string(file, "Window", "style", style);
    save(file);
}
