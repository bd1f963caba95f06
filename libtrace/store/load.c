/* Reads rows into a model, checking only that each value fits its field; validate.c does the rest.
 *
 * Work is bounded by the size of the file: only plain tables are read, their keys must rise, and
 * their texts together cannot be longer than the file. */
#include "libtrace/store/store-private.h"
#include "libtrace/store/tables.h"

#include <sys/stat.h>

enum { ROWS_PER_REPORT = 16384 };

typedef struct {
    const char *path;
    sqlite3 *database;
    ClgModel *model;
    const ClgProgress *progress;
    int64_t text_budget;
    GError *error;
    /* The table being read: */
    const char *name;
    const ClgTable *table;
    int64_t last_id;
    sqlite3_value **values; /* the row's, from the next one to take */
    bool malformed;
} Loader;

typedef void RowReader(Loader *loader);

/* NULL becomes CLG_NO_TIME. */
static inline int64_t take(Loader *loader)
{
    sqlite3_value *value = *loader->values++;
    int type = sqlite3_value_type(value);
    if (type == SQLITE_INTEGER)
        return sqlite3_value_int64(value);
    loader->malformed |= type != SQLITE_NULL;
    return CLG_NO_TIME;
}

static inline int64_t within(Loader *loader, int64_t value, int64_t least, int64_t most)
{
    if (value >= least && value <= most)
        return value;
    loader->malformed = true;
    return least;
}

static inline int64_t take_within(Loader *loader, int64_t least, int64_t most)
{
    return within(loader, take(loader), least, most);
}

static inline ClgIndex take_index(Loader *loader)
{
    int64_t id = take(loader);
    return id == CLG_NO_TIME ? CLG_NONE : (ClgIndex)within(loader, id, 1, UINT32_MAX) - 1;
}

static inline ClgTime take_time_after(Loader *loader, ClgTime earlier)
{
    int64_t difference = take(loader);
    if (difference == CLG_NO_TIME || earlier == CLG_NO_TIME)
        return CLG_NO_TIME;
    return earlier + within(loader, difference, -CLG_MAX_TIME, CLG_MAX_TIME);
}

static const char *take_text(Loader *loader)
{
    sqlite3_value *value = *loader->values++;
    const char *text = (const char *)sqlite3_value_text(value);
    loader->text_budget -= sqlite3_value_bytes(value);
    loader->malformed |= loader->text_budget < 0;
    return text;
}

static uint32_t take_enum(Loader *loader, const char *const *names)
{
    const char *name = take_text(loader);
    for (uint32_t i = 0; names[i] != NULL; i++) {
        if (g_strcmp0(names[i], name) == 0)
            return i;
    }
    loader->malformed = true;
    return 0;
}

static ClgIndex take_command(Loader *loader)
{
    const ClgModel *model = loader->model;
    ClgIndex call = take_index(loader);
    ClgIndex command = call < model->n_calls ? model->calls[call].object : CLG_NONE;
    return command < model->n_commands && model->commands[command].call == call ? command
                                                                                : CLG_NONE;
}

static void take_field(Loader *loader, const ClgField *field, void *value)
{
    switch (field->type) {
    case CLG_FIELD_BOOL:
        *(bool *)value = take_within(loader, 0, 1);
        break;
    case CLG_FIELD_INT32: {
        int64_t number = take(loader);
        number = number == CLG_NO_TIME ? CLG_NO_VALUE : number;
        *(int32_t *)value = (int32_t)within(loader, number, INT32_MIN, INT32_MAX);
        break;
    }
    case CLG_FIELD_UINT32:
        *(uint32_t *)value = (uint32_t)take_within(loader, 0, UINT32_MAX);
        break;
    case CLG_FIELD_INT64:
    case CLG_FIELD_TIME:
        *(int64_t *)value = take(loader);
        break;
    case CLG_FIELD_ENUM:
        *(uint32_t *)value = take_enum(loader, field->names);
        break;
    case CLG_FIELD_TEXT: {
        const char *text = take_text(loader);
        *(const char **)value =
            clg_model_intern(loader->model, text != NULL || field->optional ? text : "");
        break;
    }
    case CLG_FIELD_INDEX:
        *(ClgIndex *)value =
            field->target == CLG_COUNT_OFFSET(commands) ? take_command(loader) : take_index(loader);
        break;
    }
}

static void read_element(Loader *loader)
{
    const ClgTable *table = loader->table;
    loader->malformed |= take_index(loader) != clg_model_count(loader->model, table->count_offset);
    char *element = clg_table_append(table, loader->model);
    for (size_t i = 0; i < table->n_fields; i++)
        take_field(loader, &table->fields[i], element + table->fields[i].offset);
}

static void read_trace(Loader *loader)
{
    loader->malformed |= take_index(loader) != 0 || loader->model->end_ns != CLG_NO_TIME;
    loader->model->end_ns = take_within(loader, 0, CLG_MAX_TIME);
}

static void read_call(Loader *loader)
{
    ClgModel *model = loader->model;
    loader->malformed |= take_index(loader) != model->n_calls;
    ClgCall call;
    call.begin_ns = take_within(loader, 0, CLG_MAX_TIME);
    call.end_ns = take_time_after(loader, call.begin_ns);
    call.site = take_index(loader);
    int64_t object = take(loader);
    ClgCommand command = {.call = model->n_calls, .shape = take_index(loader)};
    if (command.shape == CLG_NONE) {
        call.object =
            object == CLG_NO_TIME ? CLG_NONE : (ClgIndex)within(loader, object, 0, UINT32_MAX);
    } else {
        command.error = (int16_t)within(loader, object, INT16_MIN, INT16_MAX);
        command.use_set = take_index(loader);
        command.state = (uint8_t)take_within(loader, 0, UINT8_MAX);
        command.queued_ns = take_time_after(loader, call.begin_ns);
        command.submit_ns = take_time_after(loader, call.begin_ns);
        command.start_ns = take_time_after(loader, call.begin_ns);
        command.end_ns = take_time_after(loader, command.start_ns);
        call.object = CLG_MODEL_APPEND(model, commands, command);
    }
    CLG_MODEL_APPEND(model, calls, call);

    if (model->n_calls % ROWS_PER_REPORT == 0 &&
        !clg_progress_update(loader->progress, "Loading",
                             MIN(1, (double)model->n_calls / (double)loader->last_id)))
        g_set_error(&loader->error, CLG_ERROR, CLG_ERROR_CANCELLED, "loading %s was cancelled",
                    loader->path);
}

static void refuse_as_too_large(Loader *loader)
{
    g_set_error(&loader->error, CLG_ERROR, CLG_ERROR_TOO_LARGE,
                "%s is too large: the limit is %u rows, and %s has more", loader->path,
                CLG_MAX_CALLS, loader->name);
}

static void read_link(Loader *loader)
{
    ClgModel *model = loader->model;
    ClgLink link = {.call = take_index(loader)};
    int64_t source = link.call + take_within(loader, INT32_MIN, INT32_MAX);
    link.source = (ClgIndex)within(loader, source, 0, UINT32_MAX);
    if (model->n_links > 0) {
        const ClgLink *last = &model->links[model->n_links - 1];
        loader->malformed |=
            link.call < last->call || (link.call == last->call && link.source <= last->source);
    }
    if (CLG_MODEL_APPEND(model, links, link) == CLG_MAX_CALLS)
        refuse_as_too_large(loader);
}

static void fail_on(Loader *loader, int result)
{
    if (result != SQLITE_OK && loader->error == NULL)
        clg_store_set_read_error(loader->database, loader->path, &loader->error);
}

static int note_computed_column(void *found, int n_columns, char **values,
                                G_GNUC_UNUSED char **names)
{
    *(bool *)found |= g_strcmp0(values[n_columns - 1], "0") != 0; /* the column `hidden` */
    return 0;
}

static bool is_plain_table(Loader *loader)
{
    g_autofree char *sql = g_strdup_printf("PRAGMA table_xinfo(%s)", loader->name);
    bool computed = false;
    return clg_store_has_table(loader->database, loader->name) &&
           sqlite3_exec(loader->database, sql, note_computed_column, &computed, NULL) ==
               SQLITE_OK &&
           !computed;
}

static int note_last_id(void *loader, G_GNUC_UNUSED int n_columns, char **values,
                        G_GNUC_UNUSED char **names)
{
    ((Loader *)loader)->last_id = values[0] != NULL ? g_ascii_strtoll(values[0], NULL, 10) : 0;
    return 0;
}

typedef struct {
    Loader *loader;
    RowReader *read_row;
} Scan;

static void scan_row(sqlite3_context *context, G_GNUC_UNUSED int count, sqlite3_value **values)
{
    const Scan *scan = sqlite3_user_data(context);
    Loader *loader = scan->loader;
    loader->values = values;
    scan->read_row(loader);
    if (loader->malformed || loader->error != NULL) {
        g_autofree char *reason = g_strdup_printf("row %lld of %s has a value out of place",
                                                  sqlite3_value_int64(values[0]), loader->name);
        sqlite3_result_error(context, reason, -1);
    }
}

static void end_scan(G_GNUC_UNUSED sqlite3_context *context)
{
}

/* Rows arrive through an aggregate function, which takes half the time of stepping to each. */
static void read_table(Loader *loader, const char *array, bool has_ids, const char *columns,
                       RowReader *read_row)
{
    if (loader->error != NULL)
        return;
    g_autofree char *name = g_strconcat("stored_", array, NULL);
    loader->name = name;
    if (!is_plain_table(loader)) {
        g_set_error(&loader->error, CLG_ERROR, CLG_ERROR_DAMAGED,
                    "%s is damaged: %s is missing, or is no plain table", loader->path, name);
        return;
    }
    if (has_ids) {
        g_autofree char *sql = g_strdup_printf("SELECT max(id) FROM %s NOT INDEXED", name);
        fail_on(loader, sqlite3_exec(loader->database, sql, note_last_id, loader, NULL));
        if (loader->error == NULL && loader->last_id > CLG_MAX_CALLS)
            refuse_as_too_large(loader);
        if (loader->error != NULL)
            return;
    }
    g_autofree char *sql = g_strdup_printf("SELECT scan(%s%s) FROM %s NOT INDEXED",
                                           has_ids ? "id, " : "", columns, name);
    Scan scan = {loader, read_row};
    sqlite3_create_function(loader->database, "scan", -1, SQLITE_UTF8 | SQLITE_DIRECTONLY, &scan,
                            NULL, scan_row, end_scan);
    fail_on(loader, sqlite3_exec(loader->database, sql, NULL, NULL, NULL));
}

ClgModel *clg_store_load(const char *path, const ClgProgress *progress, GError **error)
{
    sqlite3 *database = clg_store_open(path, error);
    if (database == NULL)
        return NULL;
    struct stat status;
    g_autoptr(ClgModel) model = clg_model_new();
    model->end_ns = CLG_NO_TIME;
    Loader loader = {
        .path = path,
        .database = database,
        .model = model,
        .progress = progress,
        .text_budget = stat(path, &status) == 0 ? status.st_size : 0,
    };
    read_table(&loader, "trace", true, "end_ns", read_trace);
    read_table(&loader, "calls", true, CLG_CALL_COLUMNS, read_call);
    read_table(&loader, "links", false, "call_id, to_source", read_link);
    for (loader.table = clg_tables; loader.table->name != NULL; loader.table++) {
        g_autofree char *columns = clg_table_columns(loader.table);
        read_table(&loader, loader.table->name, true, columns, read_element);
    }
    sqlite3_close(database);

    if (loader.error != NULL) {
        g_propagate_error(error, loader.error);
        return NULL;
    }
    g_autofree char *flaw = clg_store_find_flaw(model);
    if (flaw != NULL) {
        g_set_error(error, CLG_ERROR, CLG_ERROR_DAMAGED, "%s is damaged: %s", path, flaw);
        return NULL;
    }
    return g_steal_pointer(&model);
}
