/* Saving, loading and merging models. */
#include "libtrace/files/save.h"
#include "libtrace/model/error.h"
#include "libtrace/store/merge.h"
#include "libtrace/store/store-private.h"
#include "tests/store/sample-model.h"

#include <fcntl.h>
#include <glib/gstdio.h>
#include <signal.h>
#include <sys/resource.h>
#include <unistd.h>

/* G_TEST_OPTION_ISOLATE_DIRS gives each test a cache folder of its own, and removes it. */
static char *scratch_path(void)
{
    g_mkdir_with_parents(g_get_user_cache_dir(), 0700);
    return g_build_filename(g_get_user_cache_dir(), "trace.db", NULL);
}

static void save(const char *path, const ClgModel *model)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(ClgSummary) summary = clg_save_trace(path, model, NULL, &error);
    g_assert_no_error(error);
    g_assert_nonnull(summary);
}

static void assert_loads_as(const char *path, const ClgModel *model)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(ClgModel) loaded = clg_store_load(path, NULL, &error);
    g_assert_no_error(error);
    clg_assert_same_models(model, loaded);
}

static int expect_ok(G_GNUC_UNUSED void *data, G_GNUC_UNUSED int count, char **values,
                     G_GNUC_UNUSED char **names)
{
    g_assert_cmpstr(values[0], ==, "ok");
    return 0;
}

/* Runs statements with SQLite itself. Any row they give must be "ok". */
static void execute(const char *path, const char *sql)
{
    sqlite3 *database = NULL;
    g_assert_cmpint(sqlite3_open(path, &database), ==, SQLITE_OK);
    g_assert_cmpint(sqlite3_exec(database, sql, expect_ok, NULL, NULL), ==, SQLITE_OK);
    sqlite3_close(database);
}

static void assert_round_trip(const ClgModel *model)
{
    g_autofree char *path = scratch_path();
    save(path, model);
    execute(path, "PRAGMA integrity_check");
    assert_loads_as(path, model);
}

static void test_everything_survives(void)
{
    g_autoptr(ClgModel) model = clg_sample_everything(1);
    assert_round_trip(model);
    g_autoptr(ClgModel) empty = clg_model_new();
    assert_round_trip(empty);
}

/* The lengths cross the ends of pages, and give trees of one to three levels on both page sizes. */
static void test_trees_of_any_size(void)
{
    for (uint32_t length = 0; length < 100000; length += 1 + length / 2) {
        g_autoptr(ClgModel) model = clg_sample_loop(length, length);
        assert_round_trip(model);
    }
}

/* Pages that we wrote and pages that SQLite wrote must agree on integers of every width. */
static void test_integers_of_any_width(void)
{
    g_autoptr(ClgModel) model = clg_sample_loop(0, 1);
    for (int bit = 0; bit < 56; bit++) {
        for (ClgTime time = ((ClgTime)1 << bit) - 1; time <= (ClgTime)1 << bit; time++)
            CLG_MODEL_APPEND(model, calls, (ClgCall){time, time + bit, 1, CLG_NONE});
    }
    model->end_ns = model->processes[0].end_ns = CLG_MAX_TIME;
    assert_round_trip(model);
    g_autofree char *path = scratch_path();
    execute(path, "SELECT iif(sum(begin_ns) = (1 << 57) - 58, 'ok', 'wrong') FROM calls;"
                  "UPDATE stored_calls SET begin_ns = begin_ns + 0");
    assert_loads_as(path, model);
}

static ClgTree open_tree(const char *path, unsigned n_columns)
{
    sqlite3 *database = NULL;
    g_assert_cmpint(sqlite3_open(path, &database), ==, SQLITE_OK);
    ClgTree tree = {open(path, O_RDWR), clg_store_root_page(database, "wide"), true, n_columns};
    sqlite3_close(database);
    return tree;
}

/* Every value takes eight bytes, so that a row is as long as a row can be. */
static void fill_wide_row(int64_t id, int64_t *row)
{
    row[0] = id;
    for (int column = 1; column < CLG_TREE_MAX_COLUMNS; column++)
        row[column] = (INT64_MAX - id * column) * (column % 2 == 0 ? 1 : -1);
}

static bool expect_wide_row(const int64_t *values, void *n_read)
{
    int64_t row[CLG_TREE_MAX_COLUMNS];
    fill_wide_row(++*(int64_t *)n_read, row);
    g_assert_true(memcmp(values, row, sizeof row) == 0);
    return true;
}

static void create_wide_table(const char *path, int page_size)
{
    g_autoptr(GString) sql = g_string_new(NULL);
    g_string_printf(sql, "PRAGMA page_size = %d; CREATE TABLE wide (id INTEGER PRIMARY KEY",
                    page_size);
    for (int column = 1; column < CLG_TREE_MAX_COLUMNS; column++)
        g_string_append_printf(sql, ", c%d INT", column);
    execute(path, g_string_append_c(sql, ')')->str);
}

static void write_wide_rows(const char *path, int64_t n_rows)
{
    ClgTree tree = open_tree(path, CLG_TREE_MAX_COLUMNS);
    ClgTreeWriter *writer = clg_tree_writer_new(tree);
    for (int64_t id = 1; id <= n_rows; id++) {
        int64_t row[CLG_TREE_MAX_COLUMNS];
        fill_wide_row(id, row);
        clg_tree_writer_add(writer, row);
    }
    g_assert_cmpint(clg_tree_writer_finish(writer), ==, 0);
    close(tree.descriptor);
}

/* Reads them with SQLite and with our own code. */
static void assert_wide_rows(const char *path, int64_t n_rows)
{
    g_autofree char *sql =
        g_strdup_printf("SELECT iif(sum(c46 = 9223372036854775807 - id * 46) = %" G_GINT64_FORMAT
                        ", 'ok', 'wrong') FROM wide",
                        n_rows);
    execute(path, sql);
    ClgTree tree = open_tree(path, CLG_TREE_MAX_COLUMNS);
    int64_t n_read = 0;
    g_assert_true(clg_tree_read(tree, expect_wide_row, &n_read));
    g_assert_cmpint(n_read, ==, n_rows);
    close(tree.descriptor);
}

static void test_widest_rows(void)
{
    g_autofree char *path = scratch_path();
    create_wide_table(path, 1024);
    write_wide_rows(path, 500);
    execute(path, "PRAGMA integrity_check");
    assert_wide_rows(path, 500);
    execute(path, "PRAGMA page_size = 512; VACUUM");
    assert_wide_rows(path, 500);
}

static void test_ids_of_any_width(void)
{
    g_autofree char *path = scratch_path();
    create_wide_table(path, 1024);
    ClgTree tree = open_tree(path, CLG_TREE_MAX_COLUMNS);
    ClgTreeWriter *writer = clg_tree_writer_new(tree);
    for (int bits = 2; bits < 56; bits++) {
        for (int64_t id = (1LL << bits) - 1; id <= 1LL << bits; id++)
            clg_tree_writer_add(writer, (int64_t[CLG_TREE_MAX_COLUMNS]){id, id, -id - 1});
    }
    g_assert_cmpint(clg_tree_writer_finish(writer), ==, 0);
    close(tree.descriptor);
    execute(path, "PRAGMA integrity_check;"
                  "SELECT iif(sum(c1 = id AND c2 = -id - 1) = 108, 'ok', 'wrong') FROM wide");
}

/* SQLite keeps the page at 1 GiB for its locks. The file is made to end just before it, with a
 * hole, so that the tree has to step over it. */
static void test_across_the_lock_byte_page(void)
{
    enum { PAGE_BYTES = 16384, LOCK_OFFSET = 1 << 30, PAGES_BEFORE = LOCK_OFFSET / PAGE_BYTES - 5 };
    g_autofree char *path = scratch_path();
    create_wide_table(path, PAGE_BYTES);
    int descriptor = open(path, O_RDWR);
    uint32_t n_pages = GUINT32_TO_BE(PAGES_BEFORE);
    g_assert_cmpint(pwrite(descriptor, &n_pages, sizeof n_pages, offsetof(ClgFileHeader, n_pages)),
                    ==, sizeof n_pages);
    g_assert_no_errno(ftruncate(descriptor, (off_t)PAGES_BEFORE * PAGE_BYTES));
    write_wide_rows(path, 1000);

    static const char unused[PAGE_BYTES];
    char page[PAGE_BYTES];
    g_assert_cmpint(pread(descriptor, page, PAGE_BYTES, LOCK_OFFSET), ==, PAGE_BYTES);
    g_assert_true(memcmp(page, unused, PAGE_BYTES) == 0);
    g_assert_cmpint(lseek(descriptor, 0, SEEK_END), >, LOCK_OFFSET + 2 * PAGE_BYTES);
    close(descriptor);
    assert_wide_rows(path, 1000);
}

static void test_rearranged_by_sqlite(void)
{
    g_autoptr(ClgModel) model = clg_sample_loop(3000, 1);
    g_autofree char *path = scratch_path();
    save(path, model);
    execute(path, "CREATE INDEX mine ON stored_calls (site_id); PRAGMA page_size = 512; VACUUM");
    assert_loads_as(path, model);
    execute(path, "PRAGMA page_size = 65536; PRAGMA auto_vacuum = FULL; VACUUM; ANALYZE");
    assert_loads_as(path, model);
}

static void assert_only_file_is(const char *path, const ClgModel *model)
{
    assert_loads_as(path, model);
    g_autoptr(GDir) folder = g_dir_open(g_get_user_cache_dir(), 0, NULL);
    g_assert_cmpstr(g_dir_read_name(folder), ==, "trace.db");
    g_assert_null(g_dir_read_name(folder));
}

static bool cancel(G_GNUC_UNUSED const char *stage, double fraction, void *thread)
{
    g_assert_true(g_thread_self() == thread);
    return fraction < 0.5;
}

static void test_cancelling(void)
{
    g_autoptr(ClgModel) model = clg_sample_loop(20000, 1);
    g_autoptr(ClgModel) other = clg_sample_loop(20000, 2);
    g_autofree char *path = scratch_path();
    save(path, model);
    const ClgProgress progress = {cancel, g_thread_self()};
    g_autoptr(GError) error = NULL;
    g_assert_null(clg_save_trace(path, other, &progress, &error));
    g_assert_error(error, CLG_ERROR, CLG_ERROR_CANCELLED);
    assert_only_file_is(path, model);
    g_clear_error(&error);
    g_assert_null(clg_store_load(path, &progress, &error));
    g_assert_error(error, CLG_ERROR, CLG_ERROR_CANCELLED);
}

static void test_full_disk(void)
{
    g_autoptr(ClgModel) model = clg_sample_loop(1000, 1);
    g_autoptr(ClgModel) larger = clg_sample_loop(1500, 2);
    g_autofree char *path = scratch_path();
    save(path, model);
    GStatBuf status;
    g_assert_no_errno(g_stat(path, &status));
    struct rlimit usual;
    g_assert_no_errno(getrlimit(RLIMIT_FSIZE, &usual));
    signal(SIGXFSZ, SIG_IGN);
    for (rlim_t room = 100; room < (rlim_t)status.st_size; room += 15000) {
        g_autoptr(GError) error = NULL;
        g_assert_no_errno(setrlimit(RLIMIT_FSIZE, &(struct rlimit){room, usual.rlim_max}));
        g_autoptr(ClgSummary) summary = clg_save_trace(path, larger, NULL, &error);
        g_assert_no_errno(setrlimit(RLIMIT_FSIZE, &usual));
        g_assert_error(error, CLG_ERROR, CLG_ERROR_DISK_FULL);
        g_assert_null(summary);
        assert_only_file_is(path, model);
    }
}

static void test_placeholder(void)
{
    g_autofree char *path = scratch_path();
    g_autoptr(GError) error = NULL;
    g_assert_true(clg_store_save_placeholder(path, &error));
    g_assert_null(clg_store_open(path, &error));
    g_assert_error(error, CLG_ERROR, CLG_ERROR_UNFINISHED);
}

static int64_t size_of_loop(uint32_t n_commands)
{
    g_autoptr(ClgModel) model = clg_sample_loop(n_commands, 1);
    g_autofree char *path = scratch_path();
    save(path, model);
    GStatBuf status;
    g_assert_no_errno(g_stat(path, &status));
    return status.st_size;
}

/* A command here comes with a wait, a link, a gap and a step. */
static void test_size(void)
{
    enum { N_COMMANDS = 50000 };
    g_assert_cmpint((size_of_loop(2 * N_COMMANDS) - size_of_loop(N_COMMANDS)) / N_COMMANDS, <=,
                    110);
}

/* Takes over both models. */
static ClgModel *merge(ClgModel *first, ClgModel *second)
{
    g_autoptr(GPtrArray) inputs = g_ptr_array_new();
    g_ptr_array_add(inputs, first);
    g_ptr_array_add(inputs, second);
    g_autoptr(GError) error = NULL;
    ClgModel *merged = clg_merge(inputs, &error);
    g_assert_no_error(error);
    return merged;
}

static void test_merging_in_steps(void)
{
    for (uint32_t seed = 1; seed < 300; seed += 7) {
        uint32_t seeds[] = {seed, seed + 3, seed * 2 + 4};
        g_autoptr(ClgModel) left =
            merge(merge(clg_sample_everything(seeds[0]), clg_sample_everything(seeds[1])),
                  clg_sample_everything(seeds[2]));
        g_autoptr(ClgModel) right =
            merge(merge(clg_sample_everything(seeds[2]), clg_sample_everything(seeds[1])),
                  clg_sample_everything(seeds[0]));
        g_assert_cmpuint(left->n_processes, ==, 3);
        clg_assert_same_models(left, right);
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, G_TEST_OPTION_ISOLATE_DIRS, NULL);
    g_test_add_func("/store/everything-survives", test_everything_survives);
    g_test_add_func("/store/trees-of-any-size", test_trees_of_any_size);
    g_test_add_func("/store/integers-of-any-width", test_integers_of_any_width);
    g_test_add_func("/store/rearranged-by-sqlite", test_rearranged_by_sqlite);
    g_test_add_func("/store/ids-of-any-width", test_ids_of_any_width);
    g_test_add_func("/store/widest-rows", test_widest_rows);
    g_test_add_func("/store/across-the-lock-byte-page", test_across_the_lock_byte_page);
    g_test_add_func("/store/cancelling", test_cancelling);
    g_test_add_func("/store/full-disk", test_full_disk);
    g_test_add_func("/store/placeholder", test_placeholder);
    g_test_add_func("/store/size", test_size);
    g_test_add_func("/store/merging-in-steps", test_merging_in_steps);
    return g_test_run();
}
