/* Lays the views of a rewritten copy over a trace of an older format.
 *
 * The trace stays the main database, so that its user's own tables and views work as they always
 * did. The copy is attached, and each of its views gets a temporary alias, since SQLite looks for a
 * name among the temporary ones first. */
#include "libtrace/store/store-private.h"

#define COPY "stored_today"

/* Runs a query whose rows are statements, and then those. */
static bool run_generated(sqlite3 *database, sqlite3_stmt *generator)
{
    g_autoptr(GString) sql = g_string_new(NULL);
    while (sqlite3_step(generator) == SQLITE_ROW)
        g_string_append(sql, (const char *)sqlite3_column_text(generator, 0));
    return sqlite3_finalize(generator) == SQLITE_OK &&
           sqlite3_exec(database, sql->str, NULL, NULL, NULL) == SQLITE_OK;
}

/* The names that users gave, in the trace and in those attached to it, as the right side of IN.
 * Every view that clgantt has ever saved reads a private table, which a user's has no reason to. */
static char *select_users_names(sqlite3 *database)
{
    sqlite3_str *sql = sqlite3_str_new(database);
    sqlite3_stmt *schemas = NULL;
    sqlite3_prepare_v2(database, "PRAGMA database_list", -1, &schemas, NULL);
    while (sqlite3_step(schemas) == SQLITE_ROW)
        sqlite3_str_appendf(sql,
                            "%s SELECT lower(name) FROM \"%w\".sqlite_master WHERE type = 'table' "
                            "OR type = 'view' AND sql NOT GLOB '* stored_*'",
                            sqlite3_str_length(sql) > 0 ? " UNION" : "",
                            sqlite3_column_text(schemas, 1));
    sqlite3_finalize(schemas);
    return sqlite3_str_finish(sql);
}

bool clg_store_overlay(sqlite3 *database, const char *copy, GError **error)
{
    sqlite3_exec(database, "PRAGMA temp_store = MEMORY", NULL, NULL, NULL);
    char *taken = select_users_names(database);
    g_autofree char *sql =
        g_strdup_printf("SELECT 'CREATE TEMP VIEW ' || name || ' AS SELECT * FROM " COPY
                        ".' || name || ';' FROM " COPY ".sqlite_master "
                        "WHERE type = 'view' AND name NOT GLOB 'stored_*' AND name NOT IN (%s)",
                        taken);
    sqlite3_free(taken);
    if (!clg_store_attach(database, COPY, copy, error))
        return false;
    sqlite3_stmt *aliases = NULL;
    if (sqlite3_prepare_v2(database, sql, -1, &aliases, NULL) == SQLITE_OK &&
        run_generated(database, aliases))
        return true;
    clg_store_set_read_error(database, sqlite3_db_filename(database, "main"), error);
    return false;
}

void clg_overlay_yield(sqlite3 *database, const char *name)
{
    sqlite3_stmt *drops = NULL;
    sqlite3_prepare_v2(database,
                       "SELECT 'DROP VIEW temp.' || name FROM sqlite_temp_master "
                       "WHERE name = lower(?) AND sql GLOB '* " COPY ".' || name",
                       -1, &drops, NULL);
    sqlite3_bind_text(drops, 1, name, -1, SQLITE_STATIC);
    run_generated(database, drops);
}
