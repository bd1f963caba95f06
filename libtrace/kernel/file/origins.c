#include "libtrace/kernel/file/origins.h"

#include "libtrace/capture/exchange/includes.h"
#include "libtrace/model/error.h"
#include "libtrace/model/phrase.h"
#include "libtrace/model/words.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>

/* A shorter file could be in the source by chance. A file that holds the source among other things
 * is a script, and those are not large. */
enum { SHORTEST_ORIGIN = 32, LARGEST_SCRIPT = 1 << 20 };

static char *refuse(const char *path, const char *reason, GError **error)
{
    g_set_error(error, CLG_ERROR, CLG_ERROR_IO, "cannot read %s: %s", path, reason);
    return NULL;
}

char *clg_source_file_read(const char *path, GError **error)
{
    struct stat status;
    if (stat(path, &status) != 0)
        return refuse(path, g_strerror(errno), error);
    if (S_ISDIR(status.st_mode) || S_ISCHR(status.st_mode))
        return refuse(path, "it is no file", error);
    if (status.st_size > CLG_LARGEST_SOURCE)
        return refuse(path, "it is larger than 64 MiB", error);
    g_autofree char *bytes = NULL;
    gsize size = 0;
    if (!g_file_get_contents(path, &bytes, &size, error))
        return NULL;
    if (g_str_has_prefix(bytes, "\xff\xfe") || g_str_has_prefix(bytes, "\xfe\xff")) {
        g_autofree char *wide = bytes;
        bytes = g_convert(wide, (gssize)size, "UTF-8", "UTF-16", NULL, &size, NULL);
    }
    if (bytes == NULL || strlen(bytes) != size)
        return refuse(path, "it is not text", error);
    GString *text = g_string_sized_new(size);
    for (const char *at = bytes + (g_str_has_prefix(bytes, "\xef\xbb\xbf") ? 3 : 0); *at != '\0';
         at++) {
        if (at[0] != '\r' || at[1] != '\n')
            g_string_append_c(text, *at == '\r' ? '\n' : *at);
    }
    return g_string_free(text, FALSE);
}

static uint32_t count_newlines(const char *from, const char *to)
{
    uint32_t count = 0;
    for (; from < to; from++)
        count += *from == '\n';
    return count;
}

static void add_unless_known(ClgSourceText *text, ClgOrigin origin)
{
    for (guint i = 0; i < text->origins->len; i++) {
        const ClgOrigin *known = &g_array_index(text->origins, ClgOrigin, i);
        if (known->offset < origin.offset + origin.length &&
            origin.offset < known->offset + known->length)
            return;
    }
    clg_text_add_origin(text, origin);
}

static void match(ClgSourceText *text, char *path, const char *contents)
{
    const char *at = strlen(contents) >= SHORTEST_ORIGIN ? strstr(text->text, contents) : NULL;
    if (at != NULL)
        add_unless_known(text, (ClgOrigin){at - text->text, (int64_t)strlen(contents), 1, path});
    else if (strlen(text->text) >= SHORTEST_ORIGIN && (at = strstr(contents, text->text)) != NULL)
        add_unless_known(text, (ClgOrigin){0, (int64_t)strlen(text->text),
                                           1 + count_newlines(contents, at), path});
}

void clg_code_find_origins(ClgKernelCode *code, const GPtrArray *paths)
{
    size_t largest = LARGEST_SCRIPT;
    const ClgSourceText *any;
    for (uint32_t i = 0; (any = clg_code_text(code, i)) != NULL; i++)
        largest = MAX(largest, 2 * strlen(any->text));
    CLG_FOR_EACH (char, opened, paths) {
        struct stat status;
        if (stat(opened, &status) != 0 || !S_ISREG(status.st_mode) ||
            status.st_size < SHORTEST_ORIGIN || (size_t)status.st_size > largest ||
            g_str_has_prefix(opened, "/sys/"))
            continue;
        g_autofree char *path = g_canonicalize_filename(opened, "/");
        g_autofree char *clean = clg_source_file_read(path, NULL);
        if (clean == NULL)
            continue;
        /* A program may or may not have changed the line ends. */
        g_autoptr(GString) crlf = g_string_new(g_strchomp(clean));
        clg_replace(crlf, "\n", "\r\n");
        CLG_FOR_EACH (ClgCodeUnit, unit, code->units) {
            if (unit->texts->len > 0) {
                match(unit->texts->pdata[0], path, clean);
                match(unit->texts->pdata[0], path, crlf->str);
            }
        }
    }
}

/* Takes `#line 12 "name"` into account for the next line. */
static bool follow_directive(const char *line, ClgSourceLine *next)
{
    g_autofree char *alone = g_strndup(line, strcspn(line, "\n"));
    const char *rest = alone;
    const char *operand = clg_directive_next(&rest, "line");
    if (operand == NULL || !g_ascii_isdigit(*operand))
        return false;
    next->line = (uint32_t)MIN(g_ascii_strtoull(operand, NULL, 10), INT32_MAX);
    const char *quote = strchr(operand, '"');
    if (quote != NULL)
        next->file = clg_phrase("%.*s", (int)strcspn(quote + 1, "\""), quote + 1);
    return true;
}

GArray *clg_text_locate_lines(const ClgSourceText *text)
{
    GArray *lines = g_array_new(FALSE, FALSE, sizeof(ClgSourceLine));
    ClgSourceLine next = {text->path != NULL ? clg_phrase("%s", text->path) : NULL, 1};
    for (const char *at = text->text; at != NULL; at = at != NULL ? at + 1 : NULL) {
        g_array_append_val(lines, next);
        if (!follow_directive(at, &next))
            next.line++;
        at = strchr(at, '\n');
    }
    for (guint i = 0; i < text->origins->len; i++) {
        const ClgOrigin *origin = &g_array_index(text->origins, ClgOrigin, i);
        const char *start = text->text + origin->offset;
        uint32_t first = count_newlines(text->text, start);
        uint32_t count = count_newlines(start, start + origin->length) + 1;
        const char *path = clg_phrase("%s", origin->path);
        for (uint32_t j = 0; j < count; j++)
            g_array_index(lines, ClgSourceLine, first + j) =
                (ClgSourceLine){path, (uint32_t)origin->first_line + j};
    }
    return lines;
}
