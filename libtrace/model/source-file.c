#include "libtrace/model/source-file.h"
#include "libtrace/model/words.h"

#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { LARGEST_SOURCE = 16 << 20, NS_PER_S = 1000000000 };

#define REPLACEMENT_CHARACTER "\xef\xbf\xbd"

static bool has_source_suffix(const char *path)
{
    return g_regex_match_simple(
        "\\.(c|cc|cp|cpp|cxx|c\\+\\+|cppm|ixx|h|hh|hpp|hxx|h\\+\\+|inc|inl|ipp|tcc|tpp|txx|def|m|mm"
        "|cl|cu|cuh|hip|f|for|fpp|f77|f9[05]|f0[38]|py|pyw|pyx|pxd|pxi|rs|go|zig|d|nim|jl|swift"
        "|ad[bs]|pas|pp|hs|ml|chpl|cs|java|kt|lua|vala|odin|s|asm)\\z",
        path, G_REGEX_CASELESS | G_REGEX_RAW, 0);
}

/* Replaces each run of invalid UTF-8 in a name by one replacement character. The length of such a
 * run cannot be compared, as Python's escape for one bad byte becomes three. */
static char *blur(const char *name)
{
    g_autofree char *valid = g_utf8_make_valid(name, -1);
    GString *text = g_string_new(valid);
    while (clg_replace(text, REPLACEMENT_CHARACTER REPLACEMENT_CHARACTER, REPLACEMENT_CHARACTER)) {
    }
    return g_string_free(text, FALSE);
}

/* The entry of a folder that `name` stands for, unless there are none or several. */
static char *find_entry(const char *folder, const char *name)
{
    if (strstr(name, REPLACEMENT_CHARACTER) == NULL)
        return g_strdup(name);
    g_autofree char *wanted = blur(name);
    g_autofree char *found = NULL;
    g_autoptr(GDir) listing = g_dir_open(folder, 0, NULL);
    for (const char *entry; listing != NULL && (entry = g_dir_read_name(listing)) != NULL;) {
        g_autofree char *blurred = blur(entry);
        if (strcmp(blurred, wanted) != 0)
            continue;
        if (found != NULL)
            return NULL;
        found = g_strdup(entry);
    }
    return g_steal_pointer(&found);
}

/* Returns the file's real path, or NULL. The model holds only valid UTF-8, so a name with other
 * bytes has to be looked up in its folder. */
static char *locate(const char *path)
{
    if (path == NULL || strlen(path) > PATH_MAX)
        return NULL;
    g_autoptr(GString) reached = g_string_new(g_path_is_absolute(path) ? "/" : ".");
    g_auto(GStrv) names = g_strsplit(path, "/", -1);
    for (char **name = names; *name != NULL; name++) {
        g_autofree char *entry = find_entry(reached->str, *name);
        if (entry == NULL)
            return NULL;
        g_string_append_printf(reached, "/%s", entry);
    }
    return realpath(reached->str, NULL);
}

char **clg_source_read(const char *name)
{
    g_autofree char *path = locate(name);
    /* Merely opening a device can have effects. Files under /proc claim to be empty. */
    struct stat status;
    if (path == NULL || !has_source_suffix(path) || stat(path, &status) != 0 ||
        !S_ISREG(status.st_mode) || status.st_size == 0 || status.st_size > LARGEST_SOURCE)
        return NULL;
    int descriptor = open(path, O_RDONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);
    if (descriptor < 0)
        return NULL;
    g_autofree char *bytes = g_malloc((size_t)status.st_size);
    ssize_t length = read(descriptor, bytes, (size_t)status.st_size);
    close(descriptor);
    if (length <= 0 || memchr(bytes, '\0', (size_t)length) != NULL)
        return NULL;
    g_autofree char *text = g_utf8_make_valid(bytes, length);
    return g_strsplit(text, "\n", -1);
}

bool clg_source_is_newer(const ClgModel *model, const char *name)
{
    g_autofree char *path = locate(name);
    struct stat status;
    return model->n_processes > 0 && path != NULL && stat(path, &status) == 0 &&
           status.st_mtime > model->processes[0].realtime_origin_ns / NS_PER_S;
}
