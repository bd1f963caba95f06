/* Prepares a user's statement on a file whose views anyone may have written. */
#include "libtrace/model/words.h"
#include "libtrace/store/store-private.h"

/* What SQLite tells of a statement while it compiles it. */
typedef struct {
    bool is_recursive;
    char *temporary_name; /* of the table or view that it makes */
} StatementFacts;

static int note_fact(void *data, int action, const char *name, G_GNUC_UNUSED const char *detail,
                     const char *schema, G_GNUC_UNUSED const char *view)
{
    StatementFacts *facts = data;
    facts->is_recursive |= action == SQLITE_RECURSIVE;
    bool creates = action == SQLITE_CREATE_TEMP_TABLE || action == SQLITE_CREATE_TEMP_VIEW ||
                   action == SQLITE_CREATE_TABLE || action == SQLITE_CREATE_VIEW;
    if (creates && g_strcmp0(schema, "temp") == 0 && facts->temporary_name == NULL)
        facts->temporary_name = g_strdup(name);
    return SQLITE_OK;
}

static StatementFacts examine(sqlite3 *database, const char *sql)
{
    StatementFacts facts = {0};
    sqlite3_stmt *statement = NULL;
    sqlite3_set_authorizer(database, note_fact, &facts);
    sqlite3_prepare_v2(database, sql, -1, &statement, NULL);
    sqlite3_finalize(statement);
    sqlite3_set_authorizer(database, NULL, NULL);
    return facts;
}

static bool mentions(const char *sql, const char *name)
{
    g_autofree char *literal = g_regex_escape_string(name, -1);
    g_autofree char *pattern = g_strconcat("(?<!\\w)", literal, "(?!\\w)", NULL);
    return g_regex_match_simple(pattern, sql, G_REGEX_CASELESS | G_REGEX_RAW, 0);
}

static char **column_of(sqlite3 *database, const char *sql, int column)
{
    g_autoptr(GPtrArray) texts = clg_words_new();
    sqlite3_stmt *rows = NULL;
    sqlite3_prepare_v2(database, sql, -1, &rows, NULL);
    while (sqlite3_step(rows) == SQLITE_ROW)
        clg_words_add(texts, (const char *)sqlite3_column_text(rows, column));
    sqlite3_finalize(rows);
    return clg_words_end(texts);
}

static bool is_recursive_view(sqlite3 *database, const char *schema, const char *name)
{
    char *sql = sqlite3_mprintf("SELECT * FROM \"%w\".\"%w\"", schema, name);
    bool is_recursive = examine(database, sql).is_recursive;
    sqlite3_free(sql);
    return is_recursive;
}

/* SQLite does not say whether the recursion is the statement's own, but a statement must name a
 * view to read it. */
static char *find_recursive_view_in(sqlite3 *database, const char *schema, const char *sql)
{
    char *listing =
        sqlite3_mprintf("SELECT name FROM \"%w\".sqlite_master WHERE type = 'view'", schema);
    g_auto(GStrv) views = column_of(database, listing, 0);
    sqlite3_free(listing);
    for (char **view = views; *view != NULL; view++) {
        if (mentions(sql, *view) && is_recursive_view(database, schema, *view))
            return g_strdup(*view);
    }
    return NULL;
}

static char *find_recursive_view(sqlite3 *database, const char *sql)
{
    g_auto(GStrv) schemas = column_of(database, "PRAGMA database_list", 1);
    char *found = NULL;
    for (char **schema = schemas; *schema != NULL && found == NULL; schema++) {
        if (strcmp(*schema, "temp") != 0)
            found = find_recursive_view_in(database, *schema, sql);
    }
    return found;
}

bool clg_store_prepare(sqlite3 *database, const char **sql, sqlite3_stmt **statement,
                       GError **error)
{
    StatementFacts facts = examine(database, *sql);
    if (facts.temporary_name != NULL)
        clg_overlay_yield(database, facts.temporary_name);
    g_free(facts.temporary_name);
    if (sqlite3_prepare_v2(database, *sql, -1, statement, sql) != SQLITE_OK)
        return clg_refuse_usage(error, "%s", sqlite3_errmsg(database));
    g_autofree char *view =
        facts.is_recursive ? find_recursive_view(database, sqlite3_sql(*statement)) : NULL;
    if (view == NULL)
        return true;
    sqlite3_finalize(g_steal_pointer(statement));
    return clg_refuse_usage(
        error, "%s is a recursive view, which may never end; query it with sqlite3", view);
}
