/* Lays today's views over the tables of an older format, as temporary views.
 *
 * SQLite looks for a name among those first, but a user may have taken a name before we did. So the
 * views are built on each other under private names, and each public name is an alias that can be
 * dropped alone. */
#include "libtrace/store/store-private.h"

#define PRIVATE_PREFIX "stored_today_"

/* Any other name in a file of format 1 is its user's. */
static const char *const views_of_format_1[] = {"call_events",
                                                "calls",
                                                "calls_by_site",
                                                "clocks",
                                                "command_memory",
                                                "commands",
                                                "contexts",
                                                "cpu_samples",
                                                "dependencies",
                                                "device_utilisation",
                                                "devices",
                                                "findings",
                                                "gaps",
                                                "gaps_by_cause",
                                                "memory_objects",
                                                "notes",
                                                "process_time_split",
                                                "processes",
                                                "queue_overlap",
                                                "queue_utilisation",
                                                "queues",
                                                "raw_times",
                                                "stack_frames",
                                                "threads",
                                                "time_split",
                                                "top_kernels",
                                                "trace_info",
                                                "transfer_bandwidth",
                                                "user_events",
                                                "waits_by_site",
                                                NULL};

static GPtrArray *list_public_views(void)
{
    g_autoptr(GRegex) definition = g_regex_new("CREATE VIEW (?!stored_)(\\w+)", 0, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    GPtrArray *names = g_ptr_array_new_null_terminated(0, g_free, TRUE);
    for (g_regex_match(definition, clg_views_sql, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL))
        g_ptr_array_add(names, g_match_info_fetch(match, 1));
    return names;
}

static GString *write_overlay(void)
{
    g_autoptr(GPtrArray) names = list_public_views();
    g_autofree char *any_name = g_strjoinv("|", (char **)names->pdata);
    g_autofree char *pattern = g_strdup_printf("\\b(VIEW|FROM|JOIN)\\s+(%s)\\b", any_name);
    g_autoptr(GRegex) mention = g_regex_new(pattern, 0, 0, NULL);
    g_autofree char *views =
        g_regex_replace(mention, clg_views_sql, -1, 0, "\\1 " PRIVATE_PREFIX "\\2", 0, NULL);
    GString *sql = g_string_new(views);
    g_string_replace(sql, "CREATE VIEW", "CREATE TEMP VIEW", 0);
    g_string_prepend(sql, clg_from_format_1_sql);
    g_string_prepend(sql, "PRAGMA temp_store = MEMORY;");
    for (guint i = 0; i < names->len; i++) {
        const char *name = names->pdata[i];
        g_string_append_printf(sql, "CREATE TEMP VIEW %s AS SELECT * FROM " PRIVATE_PREFIX "%s;",
                               name, name);
    }
    return sql;
}

bool clg_overlay_add(sqlite3 *database)
{
    if (clg_store_format(database) == CLG_FORMAT_VERSION)
        return true;
    g_autoptr(GString) sql = write_overlay();
    if (sqlite3_exec(database, sql->str, NULL, NULL, NULL) != SQLITE_OK)
        return false;
    clg_overlay_yield_to_user(database, database);
    return true;
}

bool clg_overlay_yield(sqlite3 *database, const char *name)
{
    sqlite3_stmt *alias = NULL;
    sqlite3_prepare_v2(database,
                       "SELECT 'DROP VIEW temp.' || name FROM sqlite_temp_schema "
                       "WHERE name = lower(?) AND sql GLOB '* " PRIVATE_PREFIX "' || name",
                       -1, &alias, NULL);
    sqlite3_bind_text(alias, 1, name, -1, SQLITE_STATIC);
    g_autofree char *drop = NULL;
    if (sqlite3_step(alias) == SQLITE_ROW)
        drop = g_strdup((const char *)sqlite3_column_text(alias, 0));
    sqlite3_finalize(alias);
    return drop != NULL && sqlite3_exec(database, drop, NULL, NULL, NULL) == SQLITE_OK;
}

static int note_users_name(void *names, G_GNUC_UNUSED int count, char **values,
                           G_GNUC_UNUSED char **columns)
{
    const char *name = values[0];
    bool is_view = g_strcmp0(values[1], "view") == 0;
    if (name != NULL && !(is_view && g_strv_contains(views_of_format_1, name)))
        g_ptr_array_add(names, g_strdup(name));
    return 0;
}

void clg_overlay_yield_to_user(sqlite3 *database, sqlite3 *trace)
{
    if (clg_store_format(trace) == CLG_FORMAT_VERSION)
        return;
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    sqlite3_exec(trace,
                 "SELECT name, type FROM main.sqlite_schema "
                 "WHERE type IN ('table', 'view') AND name NOT GLOB 'stored_*'",
                 note_users_name, names, NULL);
    for (guint i = 0; i < names->len; i++)
        clg_overlay_yield(database, names->pdata[i]);
}
