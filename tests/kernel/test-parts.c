/* The parts of capture and kernel that need no device. */
#include "libtrace/capture/exchange/includes.h"
#include "libtrace/kernel/differences.h"
#include "libtrace/kernel/file/origins.h"
#include "libtrace/kernel/local-sizes.h"

#include <math.h>
#include <string.h>

static bool is_listed(const char *path, void *paths)
{
    return g_strv_contains(paths, path);
}

static void test_includes(void)
{
    static const char *paths[] = {"/lib/a.h",  "/here/b.h", "/my lib/c.h",
                                  "/near/d.h", "given.h",   NULL};
    static const struct {
        const char *text;
        const char *path;
    } cases[] = {
        {"#include <a.h>", "/lib/a.h"},
        {"  #  include\"./sub/../b.h\" // \"a.h\"\r\n", "/here/b.h"},
        {"#include \"c.h\"", "/my lib/c.h"},
        {"#include \"d.h\"", "/near/d.h"},
        {"#include \"/lib//a.h\"", "/lib/a.h"},
        {"#include \"given.h\"", "given.h"},
        {"#include STRING(ROOT/a.h)", "/lib/a.h"},
        {"#define NAME \"b.h\"\n#include NAME", "/here/b.h"},
        {"#define LOOP LOOP\n#include LOOP\n#include <stdio.h>\n#include", NULL},
        {"// #include <a.h>\n#included <a.h>", NULL},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        ClgIncludeSearch search = {"-I/lib -D ROOT=/lib -I \"/my lib\"", "/here", cases[i].text,
                                   is_listed, paths};
        const char *rest = cases[i].text;
        ClgInclude found;
        g_assert_cmpstr(clg_include_next(&search, "/near/x.h", &rest, &found) ? found.path : NULL,
                        ==, cases[i].path);
    }
}

static void test_line_directives(void)
{
    g_autoptr(ClgKernelCode) code = clg_code_new();
    ClgCodeUnit *unit = clg_code_add_unit(code, CLG_CODE_SOURCE);
    g_autoptr(GArray) lines = clg_text_locate_lines(
        clg_unit_add_text(unit, NULL, "a\n#line 40 \"model.c\"\nb\n#line 7\nc"));
    const ClgSourceLine *at = (const ClgSourceLine *)(void *)lines->data;
    g_assert_cmpuint(lines->len, ==, 5);
    g_assert_true(at[0].file == NULL && at[0].line == 1 && at[2].line == 40 && at[4].line == 7);
    g_assert_cmpstr(at[4].file, ==, "model.c");
}

#define COMPARE(expected, actual)                                                                  \
    clg_compare_outputs((uint8_t *)(expected), (uint8_t *)(actual), sizeof(expected))

static void test_differences(void)
{
    enum { COUNT = 1000 };
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    float floats[2][COUNT];
    double doubles[2][COUNT];
    uint32_t counts[2][COUNT];
    uint32_t hashes[2][COUNT];
    for (int i = 0; i < COUNT; i++) {
        doubles[0][i] = doubles[1][i] = g_rand_double_range(random, 1, 2);
        floats[0][i] = floats[1][i] = (float)doubles[0][i];
        counts[0][i] = counts[1][i] = 1000000 + (uint32_t)i;
        hashes[0][i] = hashes[1][i] = g_rand_int(random);
    }
    g_assert_cmpuint(COMPARE(floats[0], floats[1]).count, ==, 0);
    floats[0][8] = 2;
    floats[1][8] = 2.0002F;
    doubles[0][8] = 2;
    doubles[1][8] = 2 + 2e-12;
    counts[1][8]++;
    hashes[1][8]++;
    g_assert_cmpfloat_with_epsilon(COMPARE(floats[0], floats[1]).error, 1e-4, 1e-6);
    g_assert_cmpfloat_with_epsilon(COMPARE(doubles[0], doubles[1]).error, 1e-12, 1e-14);
    g_assert_true(isinf(COMPARE(counts[0], counts[1]).error));
    g_assert_true(isinf(COMPARE(hashes[0], hashes[1]).error));
    /* An integer among floats, and a number that is lost. */
    memcpy(&floats[0][9], &(int){5}, sizeof(int));
    memcpy(&floats[1][9], &(int){6}, sizeof(int));
    doubles[1][9] = NAN;
    g_assert_true(isinf(COMPARE(floats[0], floats[1]).error));
    g_assert_true(isinf(COMPARE(doubles[0], doubles[1]).error));
}

static void test_local_sizes_are_legal(void)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(2);
    guint n_sizes = 0;
    for (int round = 0; round < 2000; round++) {
        ClgSavedLaunch launch = {.dimensions = g_rand_int_range(random, 1, 4)};
        ClgKernelLimits limits = {1U << g_rand_int_range(random, 4, 13),
                                  {1024, 1024, 64},
                                  .uses_local_memory = g_rand_boolean(random)};
        for (int i = 0; i < launch.dimensions; i++) {
            launch.local[i] = g_rand_int_range(random, 1, 33);
            launch.global[i] = launch.local[i] * g_rand_int_range(random, 1, 100);
        }
        g_autoptr(GArray) variants = clg_list_local_sizes(&launch, &limits);
        n_sizes += variants->len;
        for (guint j = 0; j < variants->len; j++) {
            const uint64_t *local = g_array_index(variants, ClgVariant, j).local;
            uint64_t size = 1;
            for (int i = 0; i < launch.dimensions; size *= local[i++]) {
                g_assert_cmpuint((uint64_t)launch.global[i] % local[i], ==, 0);
                g_assert_cmpuint(local[i], <=,
                                 limits.uses_local_memory ? (uint64_t)launch.local[i]
                                                          : limits.largest_sizes[i]);
            }
            g_assert_cmpuint(size, <=, limits.largest_group);
        }
    }
    g_assert_cmpuint(n_sizes, >, 5000);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/includes", test_includes);
    g_test_add_func("/line-directives", test_line_directives);
    g_test_add_func("/differences", test_differences);
    g_test_add_func("/local-sizes-are-legal", test_local_sizes_are_legal);
    return g_test_run();
}
