#include "libtrace/files/libraries.h"

#include "libtrace/model/blame.h"
#include "libtrace/model/describe.h"
#include "libtrace/model/words.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* A path in the two forms by which it may be known. Both are absolute and end in a slash, so that
 * a prefix is a whole file or folder. */
typedef struct {
    char *plain;
    char *resolved; /* without symbolic links; NULL if the path is not on this machine */
} Path;

typedef struct {
    char *typed;
    Path path;
    /* A relative path that does not exist here, as "/name/". It matches at any depth, since the
     * trace may come from another machine. */
    char *fragment;
    enum { UNTRIED, UNMATCHED, SETTLED } state;
} Library;

static Library *libraries;
static size_t n_libraries;
G_LOCK_DEFINE_STATIC(libraries);

static char *canonicalise(const char *path, const char *folder)
{
    g_autofree char *absolute = g_canonicalize_filename(path, folder);
    g_autofree char *valid = g_utf8_make_valid(absolute, -1); /* as the model's strings are */
    return g_build_filename(valid, "/", NULL);
}

static Path find_path(const char *name)
{
    g_autofree char *resolved = realpath(name, NULL);
    return (Path){canonicalise(name, NULL), resolved != NULL ? canonicalise(resolved, NULL) : NULL};
}

static gboolean add_library(const char *option, const char *typed, G_GNUC_UNUSED void *data,
                            GError **error)
{
    if (*typed == '\0') {
        g_set_error(error, G_OPTION_ERROR, G_OPTION_ERROR_BAD_VALUE, "%s needs a path", option);
        return FALSE;
    }
    /* The shell leaves the tilde in --library=~/lib. */
    g_autofree char *name = g_str_has_prefix(typed, "~/")
                                ? g_build_filename(g_get_home_dir(), typed + 1, NULL)
                                : g_strdup(typed);
    Library library = {g_strdup(typed), .path = find_path(name)};
    if (library.path.resolved == NULL && !g_path_is_absolute(name))
        library.fragment = canonicalise(name, "/");
    libraries = g_renew(Library, libraries, n_libraries + 1);
    libraries[n_libraries++] = library;
    return TRUE;
}

const GOptionEntry clg_library_options[] = {
    {"library", 0, G_OPTION_FLAG_FILENAME, G_OPTION_ARG_CALLBACK, (gpointer)add_library,
     "Code in this folder or file is not the program's own: blame its callers (repeatable)",
     "PATH"},
    {0},
};

bool clg_libraries_are_named(void)
{
    return n_libraries > 0;
}

void clg_libraries_spell(GPtrArray *words)
{
    for (size_t i = 0; i < n_libraries; i++) {
        g_autofree char *word = g_strconcat("--library=", libraries[i].typed, NULL);
        clg_words_add(words, word);
    }
}

static bool contains(const Library *library, const char *path)
{
    return path != NULL &&
           (g_str_has_prefix(path, library->path.plain) ||
            (library->path.resolved != NULL && g_str_has_prefix(path, library->path.resolved)) ||
            (library->fragment != NULL && strstr(path, library->fragment) != NULL));
}

/* `known` remembers the answers, by the model's own strings. */
static bool is_in_library(GHashTable *known, const char *name)
{
    gpointer answer = NULL;
    if (name == NULL || g_hash_table_lookup_extended(known, name, NULL, &answer))
        return answer != NULL;
    Path path = find_path(name);
    for (Library *library = libraries; library < libraries + n_libraries; library++) {
        if (contains(library, path.plain) || contains(library, path.resolved)) {
            library->state = SETTLED;
            answer = library;
        }
    }
    g_free(path.plain);
    g_free(path.resolved);
    g_hash_table_insert(known, (gpointer)name, answer);
    return answer != NULL;
}

ClgModel *clg_libraries_apply(ClgModel *model)
{
    if (model == NULL || n_libraries == 0)
        return model;
    g_autoptr(GHashTable) known = g_hash_table_new(NULL, NULL);
    G_LOCK(libraries);
    for (size_t i = 0; i < n_libraries; i++)
        libraries[i].state = MAX(libraries[i].state, UNMATCHED);
    for (ClgFrame *frame = model->frames; frame < model->frames + model->n_frames; frame++) {
        bool has_its_source = is_in_library(known, frame->file);
        if (is_in_library(known, frame->module) || has_its_source)
            frame->owner = MAX(frame->owner, CLG_OWNER_LIBRARY);
    }
    G_UNLOCK(libraries);
    clg_choose_blame(model);
    return model;
}

void clg_libraries_warn(void)
{
    G_LOCK(libraries);
    for (Library *library = libraries; library != NULL && library < libraries + n_libraries;
         library++) {
        if (library->state != UNMATCHED)
            continue;
        library->state = SETTLED;
        g_autofree char *typed = clg_describe_printable(library->typed);
        fprintf(stderr,
                "clgantt: --library %s matches no code in the trace; to see its paths, run "
                "clgantt sql FILE 'SELECT DISTINCT file, module FROM stack_frames'\n",
                typed);
    }
    G_UNLOCK(libraries);
}
