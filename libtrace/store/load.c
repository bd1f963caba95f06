/* Reads a trace of any format into a model, checking only that each value fits its field;
 * validate.c does the rest.
 *
 * Work is bounded by the size of the file: only plain tables are read, their keys must rise, and
 * their texts together cannot be longer than the file. */
#include "libtrace/model/blame.h"
#include "libtrace/store/arrays.h"
#include "libtrace/store/store-private.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

typedef struct {
    const char *path;
    sqlite3 *database;
    ClgModel *model;
    uint32_t format;
    int64_t text_budget;
    GError *error;
    const ClgStoredArray *table; /* the one being read */
    uint64_t lacking;            /* a bit for each of its fields that the file has no column for */
    ClgIndex first;              /* of its elements that are wanted */
    sqlite3_stmt *statement;     /* at its current row */
    int column;                  /* the next to take */
    bool malformed;
    ClgSpan wanted;
    bool is_past;
    GArray *blocks;  /* of calls; NULL to load all */
    bool lacks_call; /* the row names one that is not loaded */
    bool wants_digest;
    ClgArchive *digest; /* if one is used; then the calls are paged */
    ClgCallPager *pager;
} Loader;

typedef void RowReader(Loader *loader);

/* NULL becomes CLG_NO_TIME. */
static int64_t take(Loader *loader)
{
    sqlite3_value *value = sqlite3_column_value(loader->statement, loader->column++);
    int type = sqlite3_value_type(value);
    if (type == SQLITE_INTEGER)
        return sqlite3_value_int64(value);
    loader->malformed |= type != SQLITE_NULL;
    return CLG_NO_TIME;
}

static int64_t within(Loader *loader, int64_t value, int64_t least, int64_t most)
{
    if (value >= least && value <= most)
        return value;
    loader->malformed = true;
    return least;
}

static int64_t take_within(Loader *loader, int64_t least, int64_t most)
{
    return within(loader, take(loader), least, most);
}

static ClgIndex take_index(Loader *loader)
{
    int64_t id = take(loader);
    return id == CLG_NO_TIME ? CLG_NONE : (ClgIndex)within(loader, id, 1, UINT32_MAX) - 1;
}

static const char *take_text(Loader *loader)
{
    sqlite3_value *value = sqlite3_column_value(loader->statement, loader->column++);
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

static ClgIndex take_call(Loader *loader)
{
    ClgIndex stored = take_index(loader);
    ClgIndex call = clg_loaded_call(loader->model, stored);
    loader->lacks_call |= call == CLG_NONE && stored != CLG_NONE;
    return call;
}

static ClgIndex take_command(Loader *loader)
{
    const ClgModel *model = loader->model;
    ClgIndex call = take_call(loader);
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
        *(ClgIndex *)value = field->target == CLG_COUNT_OFFSET(commands) ? take_command(loader)
                             : field->target == CLG_COUNT_OFFSET(calls)  ? take_call(loader)
                                                                         : take_index(loader);
        loader->lacks_call &= !field->optional;
        break;
    }
}

/* For a field that the file's format lacks. The value is zero beforehand. */
static void leave_unknown(ClgModel *model, const ClgField *field, void *value)
{
    if (field->type == CLG_FIELD_TEXT)
        *(const char **)value = field->optional ? NULL : clg_model_intern(model, "");
    else if (field->optional && field->type == CLG_FIELD_INT32)
        *(int32_t *)value = CLG_NO_VALUE;
    else if (field->optional && (field->type == CLG_FIELD_INT64 || field->type == CLG_FIELD_TIME))
        *(int64_t *)value = CLG_NO_TIME;
    else if (field->optional && field->type == CLG_FIELD_INDEX)
        *(ClgIndex *)value = CLG_NONE;
}

static void read_element(Loader *loader)
{
    const ClgStoredArray *table = loader->table;
    uint32_t *count = &CLG_MEMBER(uint32_t, loader->model, table->count_offset);
    ClgIndex index = take_index(loader);
    loader->malformed |= loader->blocks != NULL ? index < *count : index != loader->first + *count;
    loader->lacks_call = false;
    char *element = clg_stored_array_append(table, loader->model);
    for (size_t i = 0; i < table->n_fields; i++) {
        const ClgField *field = &table->fields[i];
        if (loader->lacking >> i & 1)
            leave_unknown(loader->model, field, element + field->offset);
        else
            take_field(loader, field, element + field->offset);
    }
    *count -= loader->lacks_call;
}

static void read_block(Loader *loader)
{
    ClgIndex block = take_index(loader);
    ClgSpan reach = {take(loader), 0};
    reach.end_ns = take(loader);
    GArray *blocks = loader->blocks;
    loader->malformed |= block > CLG_MAX_CALLS / CLG_CALLS_PER_BLOCK;
    if (reach.end_ns < loader->wanted.begin_ns || loader->is_past)
        return;
    /* A neighbour on each side shows what goes on there. */
    loader->is_past = reach.begin_ns > loader->wanted.end_ns;
    for (ClgIndex next = MAX(block, 1) - 1; next <= block; next++) {
        if (blocks->len == 0 || g_array_index(blocks, ClgIndex, blocks->len - 1) < next)
            g_array_append_val(blocks, next);
    }
}

static void read_trace(Loader *loader)
{
    loader->malformed |= take_index(loader) != 0 || loader->model->end_ns != CLG_NO_TIME;
    loader->model->end_ns = take_within(loader, 0, CLG_MAX_TIME);
    loader->model->written_by = clg_model_intern(loader->model, take_text(loader));
}

static void refuse_row(Loader *loader, const char *table, int64_t row)
{
    g_set_error(&loader->error, CLG_ERROR, CLG_ERROR_DAMAGED,
                "%s is damaged: row %" G_GINT64_FORMAT " of %s is malformed", loader->path, row,
                table);
}

static void refuse_as_too_large(Loader *loader, const char *table)
{
    g_set_error(&loader->error, CLG_ERROR, CLG_ERROR_TOO_LARGE,
                "%s is too large: the limit is %u rows, and %s has more", loader->path,
                CLG_MAX_CALLS, table);
}

static int note_computed_column(void *found, int n_columns, char **values,
                                G_GNUC_UNUSED char **names)
{
    *(bool *)found |= g_strcmp0(values[n_columns - 1], "0") != 0; /* the column `hidden` */
    return 0;
}

/* Runs a query up to its first row. Returns whether there is one. */
static bool query(Loader *loader, const char *sql)
{
    sqlite3_finalize(loader->statement);
    int result = sqlite3_prepare_v2(loader->database, sql, -1, &loader->statement, NULL);
    if (result == SQLITE_OK)
        result = sqlite3_step(loader->statement);
    if (result != SQLITE_ROW && result != SQLITE_DONE)
        clg_store_set_read_error(loader->database, loader->path, &loader->error);
    return result == SQLITE_ROW;
}

static bool check_plain(Loader *loader, const char *table)
{
    if (loader->error != NULL)
        return false;
    g_autofree char *sql = g_strdup_printf("PRAGMA table_xinfo(%s)", table);
    bool computed = false;
    if (!clg_store_has_table(loader->database, table) ||
        sqlite3_exec(loader->database, sql, note_computed_column, &computed, NULL) != SQLITE_OK ||
        computed)
        g_set_error(&loader->error, CLG_ERROR, CLG_ERROR_DAMAGED,
                    "%s is damaged: %s is missing, or is no plain table", loader->path, table);
    return loader->error == NULL;
}

/* Returns the last id, which is the number of rows. */
static int64_t check_size(Loader *loader, const char *table)
{
    if (!check_plain(loader, table))
        return 0;
    g_autofree char *sql = g_strdup_printf("SELECT _rowid_ FROM %s ORDER BY 1 DESC LIMIT 1", table);
    int64_t last_id = query(loader, sql) ? sqlite3_column_int64(loader->statement, 0) : 0;
    if (last_id > CLG_MAX_CALLS)
        refuse_as_too_large(loader, table);
    return last_id;
}

static void read_table(Loader *loader, const char *array, const char *columns, const char *filter,
                       RowReader *read_row)
{
    g_autofree char *table = g_strconcat("stored_", array, NULL);
    g_autofree char *sql =
        g_strdup_printf("SELECT id, %s FROM %s NOT INDEXED %s", columns, table, filter);
    check_size(loader, table);
    if (loader->error != NULL || !query(loader, sql))
        return;
    int result = SQLITE_ROW;
    for (int64_t row = loader->first + 1; result == SQLITE_ROW; row++) {
        loader->column = 0;
        read_row(loader);
        if (loader->malformed) {
            refuse_row(loader, table, row);
            return;
        }
        result = sqlite3_step(loader->statement);
    }
    if (result != SQLITE_DONE)
        clg_store_set_read_error(loader->database, loader->path, &loader->error);
}

static int note_column(void *names, G_GNUC_UNUSED int count, char **values,
                       G_GNUC_UNUSED char **titles)
{
    g_ptr_array_add(names, g_strdup(values[1]));
    return 0;
}

/* A digest of another build, or a damaged one, only means that the trace is analysed afresh. */
static void open_digest(Loader *loader, int descriptor)
{
    if (loader->format != CLG_FORMAT_VERSION ||
        !clg_store_has_table(loader->database, "stored_digest") ||
        !check_plain(loader, "stored_digest") ||
        !query(loader, "SELECT stamp, head_offset, head_size FROM stored_digest LIMIT 1") ||
        g_strcmp0((const char *)sqlite3_column_text(loader->statement, 0), clg_digest_stamp) != 0)
        return;
    loader->digest = clg_store_open_digest(loader->database, loader->path, descriptor,
                                           (uint64_t)sqlite3_column_int64(loader->statement, 1),
                                           (uint64_t)sqlite3_column_int64(loader->statement, 2));
}

static void page_calls(Loader *loader, ClgTree calls, char **columns, int64_t n_calls)
{
    loader->model->n_calls = (uint32_t)MAX(n_calls, 0);
    uint32_t *commands_before = clg_digest_read_model(loader->digest, loader->model);
    if (commands_before != NULL)
        loader->pager =
            clg_page_calls(loader->model, loader->path, calls, columns, commands_before);
}

static void read_calls_and_links(Loader *loader, int descriptor, const ClgProgress *progress)
{
    ClgModel *model = loader->model;
    int64_t n_calls = check_size(loader, "stored_calls");
    if (!check_plain(loader, "stored_links"))
        return;
    g_autoptr(GPtrArray) columns = g_ptr_array_new_with_free_func(g_free);
    sqlite3_exec(loader->database, "PRAGMA table_info(stored_calls)", note_column, columns, NULL);
    ClgTree calls = {descriptor, clg_store_root_page(loader->database, "stored_calls"), true,
                     MIN(columns->len, CLG_TREE_MAX_COLUMNS)};
    ClgTree links = {descriptor, clg_store_root_page(loader->database, "stored_links"), false, 2};
    bool cancelled = false;
    g_ptr_array_add(columns, NULL);
    if (loader->digest != NULL) {
        page_calls(loader, calls, (char **)columns->pdata, n_calls);
    } else if (!clg_load_calls(model, calls, (char **)columns->pdata, n_calls, loader->blocks,
                               progress, &cancelled)) {
        if (cancelled)
            g_set_error(&loader->error, CLG_ERROR, CLG_ERROR_CANCELLED, "loading %s was cancelled",
                        loader->path);
        else
            refuse_row(loader, "stored_calls", model->n_calls + 1);
    } else if (!clg_load_links(model, links)) {
        if (model->n_links == CLG_MAX_CALLS)
            refuse_as_too_large(loader, "stored_links");
        else
            refuse_row(loader, "stored_links", model->n_links + 1);
    }
}

/* The file's tables decide what an older format lacks, since a dump loses the format's number. What
 * is missing from a format that should have it is found as damage when it is read. */
static bool lacks_table(const Loader *loader, const char *array, uint32_t since)
{
    g_autofree char *table = g_strconcat("stored_", array, NULL);
    return since > loader->format && !clg_store_has_table(loader->database, table);
}

static bool lacks_column(const Loader *loader, const ClgField *field)
{
    g_autofree char *table = g_strconcat("stored_", loader->table->name, NULL);
    return field->since > loader->format &&
           sqlite3_table_column_metadata(loader->database, "main", table, field->column, NULL, NULL,
                                         NULL, NULL, NULL) != SQLITE_OK;
}

/* An older format is read whole, since its lines to blame are chosen afresh from all its calls. */
static void choose_blocks(Loader *loader)
{
    if (loader->format < CLG_FORMAT_VERSION ||
        (loader->wanted.begin_ns <= 0 && loader->wanted.end_ns >= loader->model->end_ns))
        return;
    loader->blocks = g_array_new(FALSE, FALSE, sizeof(ClgIndex));
    read_table(loader, "call_blocks", "begin_ns, reach_ns", "", read_block);
    if (loader->blocks->len == 0)
        g_array_append_val(loader->blocks, ((ClgIndex){0}));
}

/* Nothing refers to the rows of these two, which can be as many as the calls. */
static char *filter_of_table(const Loader *loader)
{
    bool of_ranges = loader->table->count_offset == CLG_COUNT_OFFSET(ranges);
    if (loader->blocks == NULL ||
        (!of_ranges && loader->table->count_offset != CLG_COUNT_OFFSET(host_samples)))
        return g_strdup("");
    return g_strdup_printf("WHERE end_ns >= %" G_GINT64_FORMAT " AND %s <= %" G_GINT64_FORMAT,
                           loader->wanted.begin_ns, of_ranges ? "begin_ns" : "at_ns",
                           loader->wanted.end_ns);
}

static void read_array(Loader *loader, const char *filter)
{
    const ClgStoredArray *table = loader->table;
    g_assert(table->n_fields <= CHAR_BIT * sizeof loader->lacking);
    g_autoptr(GString) columns = g_string_new(NULL);
    loader->lacking = 0;
    for (size_t i = 0; i < table->n_fields; i++) {
        if (lacks_column(loader, &table->fields[i]))
            loader->lacking |= (uint64_t)1 << i;
        else
            g_string_append_printf(columns, "%s%s", columns->len > 0 ? ", " : "",
                                   table->fields[i].column);
    }
    read_table(loader, table->name, columns->str, filter, read_element);
}

/* Of one that will be paged, only the length is found. */
static void read_or_count_array(Loader *loader)
{
    const ClgStoredArray *table = loader->table;
    if (loader->pager != NULL && table->is_long) {
        g_autofree char *name = g_strconcat("stored_", table->name, NULL);
        int64_t last_id = check_size(loader, name);
        CLG_MEMBER(uint32_t, loader->model, table->count_offset) = (uint32_t)MAX(last_id, 0);
    } else if (!lacks_table(loader, table->name, table->since)) {
        g_autofree char *filter = filter_of_table(loader);
        read_array(loader, filter);
    }
}

bool clg_load_some_elements(sqlite3 *database, const char *path, const ClgStoredArray *table,
                            ClgIndex first, ClgIndex past, ClgModel *part, GError **error)
{
    Loader loader = {path, database, part, CLG_FORMAT_VERSION, .table = table, .first = first};
    loader.text_budget = (int64_t)2 * CLG_MAX_TEXT_MIB << 20;
    g_autofree char *filter = g_strdup_printf("WHERE _rowid_ BETWEEN %u AND %u", first + 1, past);
    read_array(&loader, filter);
    sqlite3_finalize(loader.statement);
    uint32_t count = clg_model_count(part, table->count_offset);
    if (loader.error == NULL && count != past - first)
        refuse_row(&loader, table->name, (int64_t)first + count + 1);
    if (loader.error != NULL)
        g_propagate_error(error, loader.error);
    return loader.error == NULL;
}

static void read_model(Loader *loader, const ClgProgress *progress)
{
    int descriptor = open(loader->path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    struct stat status;
    loader->text_budget = fstat(descriptor, &status) == 0 ? status.st_size : 0;
    loader->model->end_ns = CLG_NO_TIME;
    read_table(loader, "trace", "end_ns, written_by", "", read_trace);
    choose_blocks(loader);
    if (loader->wants_digest)
        open_digest(loader, descriptor);
    if (!loader->wants_digest || loader->digest != NULL)
        read_calls_and_links(loader, descriptor, progress);
    close(descriptor);
    if (loader->wants_digest && loader->pager == NULL)
        return;
    for (loader->table = clg_stored_arrays; loader->table->name != NULL; loader->table++)
        read_or_count_array(loader);
    if (loader->pager == NULL)
        clg_complete_transfers(loader->model);
}

/* Returns NULL without an error only if a digest is wanted, and there is none. */
static ClgModel *load(Loader *loader, const ClgProgress *progress, GError **error)
{
    loader->database = clg_store_open(loader->path, error);
    if (loader->database == NULL)
        return NULL;
    g_autoptr(ClgModel) model = loader->model = clg_model_new();
    loader->format = clg_store_format(loader->database);
    read_model(loader, progress);
    sqlite3_finalize(loader->statement);
    if (loader->pager != NULL && loader->error == NULL)
        clg_page_long_tables(model, loader->path, loader->database);
    else
        sqlite3_close(loader->database);
    g_clear_pointer(&loader->blocks, g_array_unref);
    if (loader->error != NULL) {
        g_propagate_error(error, loader->error);
        return NULL;
    }
    if (loader->wants_digest && loader->pager == NULL)
        return NULL;
    g_autofree char *flaw = loader->pager != NULL
                                ? clg_store_find_flaw_in(model, CLG_CHECK_SMALL_TABLES)
                                : clg_store_find_flaw(model);
    if (flaw != NULL) {
        g_set_error(error, CLG_ERROR, CLG_ERROR_DAMAGED, "%s is damaged: %s", loader->path, flaw);
        return NULL;
    }
    if (loader->pager != NULL)
        clg_call_pager_start_checking(loader->pager);
    if (loader->format < CLG_FORMAT_VERSION)
        clg_choose_blame(model);
    return g_steal_pointer(&model);
}

ClgModel *clg_store_load(const char *path, const ClgProgress *progress, GError **error)
{
    return clg_store_load_around(path, CLG_ALL_TIME, progress, error);
}

ClgModel *clg_store_load_around(const char *path, ClgSpan wanted, const ClgProgress *progress,
                                GError **error)
{
    return load(&(Loader){.path = path, .wanted = wanted}, progress, error);
}

ClgSummary *clg_store_load_summary(const char *path, const ClgOverview **overview)
{
    Loader loader = {.path = path, .wanted = CLG_ALL_TIME, .wants_digest = true};
    g_autoptr(ClgModel) model = load(&loader, NULL, NULL);
    g_autoptr(ClgArchive) digest = loader.digest;
    return model != NULL ? clg_digest_read_summary(digest, model, overview) : NULL;
}
