#include "cli/try/outputs.h"

#include "cli/try/expected-text.h"
#include "libtrace/model/phrase.h"

#include <string.h>
#include <unistd.h>

enum { DEEPEST_FOLDER = 16, LONGEST_LAST_WORDS = 300 };

static bool read_path(GHashTable *outputs, const char *path, int depth, GError **error)
{
    if (!g_file_test(path, G_FILE_TEST_IS_DIR)) {
        /* Opening a pipe would wait for a writer. */
        if (g_file_test(path, G_FILE_TEST_EXISTS) && !g_file_test(path, G_FILE_TEST_IS_REGULAR))
            return true;
        g_autoptr(GMappedFile) file = g_mapped_file_new(path, FALSE, error);
        if (file != NULL)
            g_hash_table_insert(outputs, g_strdup(path), g_mapped_file_get_bytes(file));
        return file != NULL;
    }
    g_autoptr(GDir) folder = g_dir_open(path, 0, error);
    for (const char *name;
         folder != NULL && depth < DEEPEST_FOLDER && (name = g_dir_read_name(folder)) != NULL;) {
        g_autofree char *inner = g_build_filename(path, name, NULL);
        if (!read_path(outputs, inner, depth + 1, error))
            return false;
    }
    return folder != NULL;
}

/* GBytes by name, or NULL. */
static GHashTable *read_outputs(const ClgTrySession *session, GError **error)
{
    g_autoptr(GHashTable) outputs =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_bytes_unref);
    for (int stream = STDOUT_FILENO; stream <= STDERR_FILENO; stream++) {
        GBytes *bytes = clg_runner_output(session->runner, stream, error);
        if (bytes == NULL)
            return NULL;
        g_hash_table_insert(
            outputs, g_strdup(stream == STDOUT_FILENO ? "the output" : "the error output"), bytes);
    }
    for (char **path = session->compared_paths; path != NULL && *path != NULL; path++) {
        if (!read_path(outputs, *path, 0, error)) {
            g_prefix_error(error, "--compare: ");
            return NULL;
        }
    }
    return g_steal_pointer(&outputs);
}

static GList *sorted_names(GHashTable *table)
{
    return g_list_sort(g_hash_table_get_keys(table), (GCompareFunc)strcmp);
}

bool clg_outputs_learn(ClgTrySession *session, GError **error)
{
    g_autoptr(GHashTable) outputs = read_outputs(session, error);
    if (outputs == NULL)
        return false;
    if (session->texts == NULL)
        session->texts = g_hash_table_new_full(g_str_hash, g_str_equal, g_free,
                                               (GDestroyNotify)clg_expected_text_free);
    g_autoptr(GList) names = sorted_names(outputs);
    for (const GList *name = names; name != NULL; name = name->next) {
        if (!g_hash_table_contains(session->texts, name->data))
            g_hash_table_insert(session->texts, g_strdup(name->data), clg_expected_text_new());
        clg_expected_text_learn(g_hash_table_lookup(session->texts, name->data),
                                g_hash_table_lookup(outputs, name->data));
    }
    return true;
}

/* A file that is new in a folder is not compared: many programs name theirs by the time. */
const char *clg_outputs_compare(const ClgTrySession *session)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(GHashTable) outputs = read_outputs(session, &error);
    if (outputs == NULL)
        return clg_phrase("%s.", error->message);
    g_autoptr(GList) names = sorted_names(session->texts);
    for (const GList *name = names; name != NULL; name = name->next) {
        GBytes *bytes = g_hash_table_lookup(outputs, name->data);
        g_autofree char *difference =
            bytes != NULL
                ? clg_expected_text_compare(g_hash_table_lookup(session->texts, name->data), bytes)
                : g_strdup("is missing");
        if (difference != NULL)
            return clg_phrase("With it, %s %s.", (const char *)name->data, difference);
    }
    return NULL;
}

unsigned clg_outputs_count_varying(const ClgTrySession *session)
{
    unsigned count = 0;
    g_autoptr(GList) texts = g_hash_table_get_values(session->texts);
    for (const GList *text = texts; text != NULL; text = text->next)
        count += clg_expected_text_count_varying(text->data);
    return count;
}

const char *clg_outputs_find_unusable(const ClgTrySession *session)
{
    g_autoptr(GList) names = sorted_names(session->texts);
    for (const GList *name = names; name != NULL; name = name->next) {
        if (clg_expected_text_is_unusable(g_hash_table_lookup(session->texts, name->data)))
            return name->data;
    }
    return NULL;
}

void clg_outputs_list_left_out(const ClgTrySession *session, GPtrArray *phrases)
{
    g_autoptr(GList) names = sorted_names(session->texts);
    for (const GList *name = names; name != NULL; name = name->next) {
        const ClgExpectedText *text = g_hash_table_lookup(session->texts, name->data);
        unsigned count = 0;
        g_autofree char *example = clg_expected_text_left_out(text, &count);
        if (clg_expected_text_is_unusable(text))
            g_ptr_array_add(phrases, g_strdup(name->data));
        else if (example != NULL)
            g_ptr_array_add(phrases,
                            g_strdup_printf("%s%s in %s", example,
                                            count > 1 ? clg_phrase(" and %u more", count - 1) : "",
                                            (const char *)name->data));
    }
}

const char *clg_outputs_last_words(const ClgTrySession *session)
{
    for (int stream = STDERR_FILENO; stream >= STDOUT_FILENO; stream--) {
        g_autoptr(GBytes) bytes = clg_runner_output(session->runner, stream, NULL);
        size_t size = 0;
        const char *data = bytes != NULL ? g_bytes_get_data(bytes, &size) : NULL;
        if (size == 0)
            continue;
        size_t kept = MIN(size, LONGEST_LAST_WORDS);
        g_autofree char *end = g_strchomp(g_utf8_make_valid(data + size - kept, (gssize)kept));
        const char *line = strrchr(end, '\n');
        if (*end != '\0')
            return clg_phrase("%s", line != NULL ? line + 1 : end);
    }
    return NULL;
}
