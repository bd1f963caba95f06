#include "libtrace/kernel/file/editing.h"

#include "libtrace/capture/exchange/includes.h"
#include "libtrace/kernel/file/origins.h"
#include "libtrace/model/error.h"

#include <string.h>

/* With less in common, the file is a new source and not an edit of some part. */
#define LEAST_LIKENESS 0.2

typedef struct {
    ClgCodeUnit *unit;
    ClgSourceText *text;
    int64_t offset;
    int64_t length;
    double likeness;
} Part;

static GHashTable *collect_lines(const char *text, int64_t length)
{
    GHashTable *set = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (const char *at = text, *end = text + length; at < end;) {
        const char *stop = memchr(at, '\n', (size_t)(end - at));
        stop = stop != NULL ? stop : end;
        g_hash_table_add(set, g_strstrip(g_strndup(at, (size_t)(stop - at))));
        at = stop + 1;
    }
    g_hash_table_remove(set, "");
    return set;
}

/* Likeness is the share of their different lines that both have. */
static void consider(Part *best, Part part, GHashTable *edited)
{
    g_autoptr(GHashTable) lines = collect_lines(part.text->text + part.offset, part.length);
    guint shared = 0;
    GHashTableIter each;
    g_hash_table_iter_init(&each, edited);
    for (void *line; g_hash_table_iter_next(&each, &line, NULL);)
        shared += g_hash_table_contains(lines, line) != FALSE;
    part.likeness =
        (double)shared / MAX(1, g_hash_table_size(lines) + g_hash_table_size(edited) - shared);
    if (part.likeness > best->likeness)
        *best = part;
}

static Part choose_part(ClgKernelCode *code, const char *edited)
{
    ClgCodeUnit *first = code->units->pdata[0];
    if (first->kind != CLG_CODE_SOURCE) {
        first->kind = CLG_CODE_SOURCE;
        g_clear_pointer(&first->binary, g_bytes_unref);
        clg_unit_add_text(first, NULL, "");
    }
    ClgSourceText *source = first->texts->pdata[0];
    Part best = {first, source, 0, (int64_t)strlen(source->text), LEAST_LIKENESS};
    if (source->origins->len == 1)
        best = (Part){first, source, g_array_index(source->origins, ClgOrigin, 0).offset,
                      g_array_index(source->origins, ClgOrigin, 0).length, LEAST_LIKENESS};
    g_autoptr(GHashTable) lines = collect_lines(edited, (int64_t)strlen(edited));
    CLG_FOR_EACH (ClgCodeUnit, unit, code->units) {
        CLG_FOR_EACH (ClgSourceText, text, unit->texts) {
            for (guint i = 0; i < text->origins->len; i++) {
                const ClgOrigin *origin = &g_array_index(text->origins, ClgOrigin, i);
                consider(&best, (Part){unit, text, origin->offset, origin->length, 0}, lines);
            }
            consider(&best, (Part){unit, text, 0, (int64_t)strlen(text->text), 0}, lines);
        }
    }
    return best;
}

static void replace(Part part, const char *edited, char *path)
{
    ClgSourceText *text = part.text;
    g_autofree char *old = text->text;
    text->text =
        g_strdup_printf("%.*s%s%s", (int)part.offset, old, edited, old + part.offset + part.length);
    int64_t length = (int64_t)strlen(edited);
    for (guint i = text->origins->len; i-- > 0;) {
        ClgOrigin *origin = &g_array_index(text->origins, ClgOrigin, i);
        if (origin->offset >= part.offset + part.length)
            origin->offset += length - part.length;
        else if (origin->offset >= part.offset)
            g_array_remove_index(text->origins, i);
    }
    clg_text_add_origin(text, (ClgOrigin){part.offset, length, 1, path});
}

typedef struct {
    ClgCodeUnit *unit;
    const ClgSourceText *edited;
    const char *folder;   /* of the edited file, with its slash */
    GPtrArray *old_texts; /* that a search may still be reading */
} Refresh;

static bool find_or_read_header(const char *path, void *data)
{
    Refresh *refresh = data;
    guint known = clg_unit_find_header(refresh->unit, path);
    ClgSourceText *header = refresh->unit->texts->pdata[known];
    if (*path != '/' ||
        (known > 0 && (header == refresh->edited || !g_str_has_prefix(path, refresh->folder))))
        return known > 0;
    char *text =
        g_file_test(path, G_FILE_TEST_IS_REGULAR) ? clg_source_file_read(path, NULL) : NULL;
    if (text == NULL)
        return known > 0;
    if (known == 0)
        header = clg_unit_add_text(refresh->unit, path, "");
    g_ptr_array_add(refresh->old_texts, header->text);
    header->text = text;
    return true;
}

static void refresh_headers(Part part, const char *path)
{
    g_autofree char *folder = g_strndup(path, (size_t)(strrchr(path, '/') - path + 1));
    g_autoptr(GPtrArray) old_texts = g_ptr_array_new_with_free_func(g_free);
    ClgCodeUnit *unit = part.unit;
    ClgSourceText *source = unit->texts->pdata[0];
    ClgIncludeSearch search = {unit->options, unit->folder, source->text, find_or_read_header,
                               &(Refresh){unit, part.text, folder, old_texts}};
    if (part.text == source) {
        g_free(source->path);
        source->path = g_strdup(path);
    }
    for (guint i = 0; i < unit->texts->len; i++) {
        const ClgSourceText *text = unit->texts->pdata[i];
        ClgInclude found;
        for (const char *rest = text->text; clg_include_next(&search, text->path, &rest, &found);) {
        }
    }
}

bool clg_code_edit(ClgKernelCode *code, const char *path, GError **error)
{
    g_autofree char *edited = clg_source_file_read(path, error);
    if (edited == NULL)
        return false;
    if (*g_strchomp(edited) == '\0')
        return clg_refuse_usage(error, "%s is empty", path);
    g_autofree char *whole_path = g_canonicalize_filename(path, NULL);
    Part part = choose_part(code, edited);
    replace(part, edited, whole_path);
    refresh_headers(part, whole_path);
    return true;
}

const ClgSourceText *clg_code_find_kernel(const ClgKernelCode *code, const char *name)
{
    const ClgSourceText *text;
    for (uint32_t i = 0; (text = clg_code_text(code, i)) != NULL; i++) {
        if (strstr(text->text, name) != NULL)
            return text;
    }
    return clg_code_text(code, 0);
}
