/* The smaller arrays of the model as rows; load.c reads them back. */
#include "libtrace/model/describe.h"
#include "libtrace/store/arrays.h"
#include "libtrace/store/store-private.h"

typedef struct {
    const ClgModel *model;
    const ClgStoredArray *table;
} TableSource;

static void put_field(ClgInsertion *row, const ClgModel *model, const ClgField *field,
                      const void *value)
{
    switch (field->type) {
    case CLG_FIELD_BOOL:
        clg_insertion_put(row, *(const bool *)value);
        break;
    case CLG_FIELD_INT32: {
        int32_t number = *(const int32_t *)value;
        clg_insertion_put(row, number == CLG_NO_VALUE ? CLG_NO_TIME : number);
        break;
    }
    case CLG_FIELD_UINT32:
        clg_insertion_put(row, *(const uint32_t *)value);
        break;
    case CLG_FIELD_INT64:
    case CLG_FIELD_TIME:
        clg_insertion_put(row, *(const int64_t *)value);
        break;
    case CLG_FIELD_ENUM:
        clg_insertion_put_text(row, field->names[*(const uint32_t *)value]);
        break;
    case CLG_FIELD_TEXT:
        clg_insertion_put_text(row, *(const char *const *)value);
        break;
    case CLG_FIELD_INDEX: {
        ClgIndex index = *(const ClgIndex *)value;
        if (field->target == CLG_COUNT_OFFSET(commands))
            index = index < model->n_commands ? model->commands[index].call : CLG_NONE;
        clg_insertion_put_id(row, index);
        break;
    }
    }
}

static void put_element(ClgInsertion *row, ClgIndex index, const void *data)
{
    const TableSource *source = data;
    const char *element = clg_stored_array_element(source->table, source->model, index);
    for (size_t i = 0; i < source->table->n_fields; i++) {
        const ClgField *field = &source->table->fields[i];
        put_field(row, source->model, field, element + field->offset);
    }
}

static void put_trace(ClgInsertion *row, G_GNUC_UNUSED ClgIndex index, const void *data)
{
    const ClgModel *model = data;
    clg_insertion_put(row, model->end_ns);
    clg_insertion_put_text(row, model->written_by != NULL ? model->written_by : PACKAGE_STRING);
}

static void describe_flags(sqlite3_context *context, G_GNUC_UNUSED int count, sqlite3_value **flags)
{
    char *text = clg_describe_memory_flags((uint64_t)sqlite3_value_int64(flags[0]));
    sqlite3_result_text(context, text, -1, g_free);
}

static void write_flag_names(ClgStoreWriter *writer)
{
    if (writer->error != NULL)
        return;
    sqlite3_create_function(writer->database, "describe_flags", 1, SQLITE_UTF8, NULL,
                            describe_flags, NULL, NULL);
    clg_store_writer_execute(writer,
                             "INSERT INTO stored_flag_names SELECT flags, describe_flags(flags) "
                             "FROM (SELECT DISTINCT flags FROM stored_memories)");
}

static char *list_columns(const ClgStoredArray *table)
{
    GString *columns = g_string_new(NULL);
    for (size_t i = 0; i < table->n_fields; i++)
        g_string_append_printf(columns, "%s%s", i > 0 ? ", " : "", table->fields[i].column);
    return g_string_free(columns, FALSE);
}

void clg_write_model(ClgStoreWriter *writer, const ClgModel *model)
{
    clg_store_writer_insert(writer, "trace", "end_ns, written_by", 1, put_trace, model);
    for (const ClgStoredArray *table = clg_stored_arrays; table->name != NULL; table++) {
        g_autofree char *columns = list_columns(table);
        clg_store_writer_insert(writer, table->name, columns,
                                clg_model_count(model, table->count_offset), put_element,
                                &(TableSource){model, table});
    }
    write_flag_names(writer);
}
