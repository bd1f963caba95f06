/* Loads a trace, and analyses it if it loads. */
#include "libtrace/model/words.h"
#include "libtrace/store/store.h"
#include "tests/fuzz/exercise.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const char path[] = "fuzzed.db";
    clg_fuzz_write(path, data, size);
    g_autoptr(GError) error = NULL;
    g_autoptr(ClgModel) model = clg_store_load(path, NULL, &error);
    g_assert_true((model == NULL) == (error != NULL));
    if (model != NULL)
        clg_fuzz_exercise(model);
    return 0;
}

#define PICK(random, array) ((array)[g_rand_int(random) % G_N_ELEMENTS(array)])

/* Sets one column of a row, or of many, to a value near its own or to that of another row. */
static char *make_update(GRand *random)
{
    static const char *const targets[][2] = {
        {"calls", "begin_ns"},     {"calls", "duration_ns"},  {"calls", "site_id"},
        {"calls", "object"},       {"calls", "shape_id"},     {"calls", "use_set_id"},
        {"calls", "state"},        {"calls", "to_queued_ns"}, {"calls", "to_submit_ns"},
        {"calls", "to_start_ns"},  {"calls", "run_ns"},       {"links", "call_id"},
        {"links", "to_source"},    {"sites", "kind"},         {"sites", "thread_id"},
        {"sites", "blocking"},     {"sites", "result"},       {"shapes", "kind"},
        {"shapes", "queue_id"},    {"shapes", "bytes"},       {"queues", "out_of_order"},
        {"memories", "size"},      {"memories", "parent_id"}, {"memories", "origin"},
        {"processes", "begin_ns"}, {"processes", "end_ns"},   {"processes", "host_only"},
        {"cpu_samples", "cpu_ns"}, {"trace", "end_ns"},       {"stacks", "own_frame_id"},
    };
    static const char *const values[] = {
        "NULL",
        "0",
        "1",
        "$C + 1",
        "$C - 1",
        "$C + $N",
        "$C * 1000",
        "$C / 1000",
        "1 << $N % 64",
        "(SELECT $C FROM $T LIMIT 1 OFFSET $N % (SELECT count(*) FROM $T))",
    };
    const char *const *target = PICK(random, targets);
    g_autofree char *table = g_strconcat("stored_", target[0], NULL);
    g_autofree char *number = g_strdup_printf("%u", g_rand_int(random) % 1000);
    GString *sql = g_string_new(NULL);
    g_string_printf(sql, "UPDATE OR IGNORE $T SET $C = %s WHERE (%s + %u) %% %s = 0",
                    PICK(random, values), g_str_equal(target[0], "links") ? "call_id" : "id",
                    g_rand_int(random),
                    g_rand_int(random) % 4 > 0 ? "(SELECT count(*) FROM $T)" : "($N % 4 + 1)");
    clg_replace(sql, "$T", table);
    clg_replace(sql, "$C", target[1]);
    clg_replace(sql, "$N", number);
    return g_string_free(sql, FALSE);
}

/* Changes rows through SQLite, which leaves the file well formed and so reaches analysis. */
static size_t mutate_rows(uint8_t *data, size_t size, size_t max_size, GRand *random)
{
    sqlite3 *database = NULL;
    sqlite3_open(":memory:", &database);
    sqlite3_deserialize(database, "main", data, (int64_t)size, (int64_t)max_size, 0);
    g_autofree char *sql = make_update(random);
    sqlite3_exec(database, sql, NULL, NULL, NULL);
    sqlite3_int64 new_size = 0;
    sqlite3_serialize(database, "main", &new_size, SQLITE_SERIALIZE_NOCOPY);
    sqlite3_close(database);
    return new_size > 0 ? (size_t)new_size : size;
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned seed)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    uint32_t choice = g_rand_int(random) % 16;
    if (choice == 0)
        return LLVMFuzzerMutate(data, size, max_size);
    if (choice < 10)
        return mutate_rows(data, size, max_size, random);
    clg_fuzz_mutate_in_place(data, size, random);
    return size;
}
