#include "cli/sql/query.h"

#include "libtrace/model/error.h"

#include <string.h>
#include <unistd.h>

static char *read_standard_input(GError **error)
{
    g_autoptr(GIOChannel) channel = g_io_channel_unix_new(STDIN_FILENO);
    g_io_channel_set_encoding(channel, NULL, NULL);
    char *text = NULL;
    gsize length = 0;
    g_io_channel_read_to_end(channel, &text, &length, error);
    return text;
}

static gboolean replace_piece(const GMatchInfo *match, GString *result, G_GNUC_UNUSED void *data)
{
    g_autofree char *piece = g_match_info_fetch(match, 0);
    if (g_match_info_get_match_count(match) == 1) {
        g_string_append_c(result, ' ');
    } else if (g_str_has_prefix(piece, "‘") || g_str_has_prefix(piece, "“")) {
        g_autofree char *inside = g_match_info_fetch(match, 1);
        g_string_append_printf(result, g_str_has_prefix(piece, "‘") ? "'%s'" : "\"%s\"", inside);
    } else {
        g_string_append(result, piece);
    }
    return FALSE;
}

static char *tidy(const char *text, GError **error)
{
    /* What lies in no group becomes a space. */
    g_autoptr(GRegex) regex =
        g_regex_new("```(?i:sql(?:ite3?)?\\b)?|^\\h*(?:sqlite|\\.\\.\\.)>|[\\p{Zs}\\p{Cf}]"
                    "|(?|‘([^’']*)[’']|“([^”\"]*)[”\"]"
                    "|('[^']*'|\"[^\"]*\"|`[^`]*`|--[^\\n]*|(?s:/\\*.*?\\*/)))",
                    G_REGEX_MULTILINE, 0, NULL);
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    return g_regex_replace_eval(regex, valid, -1, 0, 0, replace_piece, NULL, error);
}

char *clg_sql_query_read(const char *operand, GError **error)
{
    g_autofree char *text =
        strcmp(operand, "-") == 0 ? read_standard_input(error) : g_strdup(operand);
    g_autofree char *sql = text != NULL ? tidy(text, error) : NULL;
    if (sql == NULL)
        return NULL;
    g_strstrip(sql);
    if (*sql == '.') {
        g_set_error(error, CLG_ERROR, CLG_ERROR_USAGE,
                    "dot commands belong to the sqlite3 shell; --list shows the views, and --csv "
                    "and --json choose a format");
        return NULL;
    }
    if (g_regex_match_simple("^[a-z][\\w-]*\\s*;?$", sql, G_REGEX_CASELESS, 0))
        return g_strconcat("SELECT * FROM ", g_strdelimit(sql, "-", '_'), NULL);
    return g_steal_pointer(&sql);
}
