/* What the parts of the store share: the constants of the file format, and the writer. */
#pragma once

#include "libtrace/digest/digest.h"
#include "libtrace/model/error.h"
#include "libtrace/store/arrays.h"
#include "libtrace/store/btree.h"
#include "libtrace/store/store.h"

#include <fcntl.h>

#define CLG_APPLICATION_ID 0x434c4754 /* "CLGT" */

#define CLG_ROWS_PER_REPORT 16384

/* So an unknown time, and any value held like one, is stored as NULL. */
G_STATIC_ASSERT(CLG_TREE_NULL == CLG_NO_TIME);

extern const char clg_tables_sql[];
extern const char clg_views_sql[]; /* views.sql and queries.sql */

/* A URI that names exactly this file, whatever characters its path has. */
char *clg_store_uri(const char *path, const char *parameters);

/* Sets an error from the connection's last one, met while reading `path`. */
void clg_store_set_read_error(sqlite3 *database, const char *path, GError **error);

/* Takes back a name, if clg_store_overlay gave it. */
void clg_overlay_yield(sqlite3 *database, const char *name);

/* Returns 0 if there is no such table. */
uint32_t clg_store_root_page(sqlite3 *database, const char *table);

/* Read the tables of calls and of links. They return false if cancelled or malformed. `columns`
 * names those that the file's table of calls has, in their order. */
bool clg_load_calls(ClgModel *model, ClgTree tree, char **columns, int64_t expected,
                    const GArray *blocks, const ClgProgress *progress, bool *cancelled);

bool clg_load_some_calls(ClgModel *model, ClgTree tree, char **columns, ClgIndex first,
                         ClgIndex past);

bool clg_load_spans(int descriptor, uint32_t root_page, uint64_t first, uint32_t count,
                    ClgGap *gaps);

/* Gives a model that has its counts paged calls and commands, and takes `commands_before`. The
 * second function is for when the rest of the model is known to be sound. */
typedef struct ClgCallPager ClgCallPager;
ClgCallPager *clg_page_calls(ClgModel *model, const char *path, ClgTree tree, char **columns,
                             uint32_t *commands_before);
void clg_call_pager_start_checking(ClgCallPager *pager);

ClgArchive *clg_store_open_digest(sqlite3 *database, const char *path, int descriptor,
                                  uint64_t head_offset, uint64_t head_size);

static inline int clg_copy_descriptor(int descriptor)
{
    return fcntl(descriptor, F_DUPFD_CLOEXEC, 0);
}

/* Parts of clg_store_find_flaw. */
enum {
    CLG_CHECK_SMALL_TABLES = 1 << 0,
    CLG_CHECK_CALLS = 1 << 1, /* with their commands */
    CLG_CHECK_LINKS_AND_TRANSFERS = 1 << 2,
    CLG_CHECK_LONG_TABLES = 1 << 3,
};
char *clg_store_find_flaw_in(const ClgModel *model, unsigned parts);

/* Checks the elements of a long table from `first` on. It reads no other long table, and of this
 * one at most one earlier element. */
char *clg_store_find_flaw_from(const ClgModel *model, const ClgStoredArray *table, ClgIndex first);

/* Appends the elements from `first` to `past` to the table's empty array in `part`. */
bool clg_load_some_elements(sqlite3 *database, const char *path, const ClgStoredArray *table,
                            ClgIndex first, ClgIndex past, ClgModel *part, GError **error);

/* Gives a model that has their counts its long tables, paged, and takes the connection. */
void clg_page_long_tables(ClgModel *model, const char *path, sqlite3 *database);

/* stored_call_blocks says which time each block of calls, with its commands, reaches into. A list
 * of `blocks` to load has their indexes, rising; NULL stands for all. */
enum { CLG_CALLS_PER_BLOCK = 4096 };

/* The index of a stored call in a model that may hold only some; or CLG_NONE. */
ClgIndex clg_loaded_call(const ClgModel *model, ClgIndex stored);
bool clg_load_links(ClgModel *model, ClgTree tree);
void clg_complete_transfers(ClgModel *model); /* once the shapes are loaded */

/* Writes a database beside `path`. After a failure, further calls do nothing. */
typedef struct {
    const char *path;
    int descriptor;
    bool durable;      /* closing waits for the disk */
    sqlite3 *database; /* NULL while trees are written */
    const ClgProgress *progress;
    GError *error;
} ClgStoreWriter;

/* The row being inserted. Its values are put in the order of its columns. */
typedef struct {
    sqlite3_stmt *statement;
    int parameter;
} ClgInsertion;

typedef void ClgInsertionFunc(ClgInsertion *row, ClgIndex index, const void *data);

void clg_store_writer_open(ClgStoreWriter *writer, const char *path, int page_size);
void clg_store_writer_execute(ClgStoreWriter *writer, const char *sql);
void clg_store_writer_insert(ClgStoreWriter *writer, const char *table, const char *columns,
                             uint32_t n_rows, ClgInsertionFunc *put_row, const void *data);

/* Returns false if the writer has failed or is now cancelled. */
bool clg_store_writer_report(ClgStoreWriter *writer, const char *stage, double fraction);

/* Trees are written between these two, when SQLite has let go of the file. */
void clg_store_writer_disconnect(ClgStoreWriter *writer);
void clg_store_writer_connect(ClgStoreWriter *writer);
void clg_store_writer_finish_tree(ClgStoreWriter *writer, ClgTreeWriter *tree);

/* Moves the file into place, or removes it if anything failed. */
bool clg_store_writer_close(ClgStoreWriter *writer, GError **error);

void clg_write_call_blocks(ClgStoreWriter *writer, const ClgModel *model);
void clg_write_calls(ClgStoreWriter *writer, uint32_t root_page, const ClgModel *model);
void clg_write_links(ClgStoreWriter *writer, uint32_t root_page, const ClgModel *model);
void clg_write_spans(ClgStoreWriter *writer, uint32_t root_page, const ClgSummary *summary);

void clg_write_digest(ClgStoreWriter *writer, uint32_t root_page, const ClgModel *recorded,
                      const ClgSummary *summary, ClgTask *overview);

/* These write all other tables. */
void clg_write_model(ClgStoreWriter *writer, const ClgModel *model);
void clg_write_analysis(ClgStoreWriter *writer, const ClgSummary *summary);
void clg_write_host(ClgStoreWriter *writer, const ClgSummary *summary);
void clg_write_summary(ClgStoreWriter *writer, const ClgSummary *summary);

static inline int64_t clg_id_of(ClgIndex index)
{
    return index == CLG_NONE ? CLG_TREE_NULL : (int64_t)index + 1;
}

/* CLG_NO_TIME becomes NULL. */
static inline void clg_insertion_put(ClgInsertion *row, int64_t value)
{
    if (value == CLG_NO_TIME)
        sqlite3_bind_null(row->statement, ++row->parameter);
    else
        sqlite3_bind_int64(row->statement, ++row->parameter, value);
}

static inline void clg_insertion_put_id(ClgInsertion *row, ClgIndex index)
{
    clg_insertion_put(row, clg_id_of(index));
}

static inline void clg_insertion_put_text(ClgInsertion *row, const char *text)
{
    sqlite3_bind_text(row->statement, ++row->parameter, text, -1, SQLITE_TRANSIENT);
}
