/* What is left out of a program's text, and what still counts. */
#include "cli/try/expected-text.h"

#include <string.h>

typedef struct {
    const char *name;
    const char *unchanged[3];
    const char *changed;
    const char *difference; /* or NULL */
    const char *left_out;   /* or NULL */
} Case;

static const Case cases[] = {
    {"equal", {"sum 5\n", "sum 5\n"}, "sum 5\n", NULL, NULL},
    {"empty", {"", ""}, "oops\n", "has \"oops\"", NULL},
    {"other-number",
     {"sum 5\n", "sum 5\n"},
     "sum 4\n",
     "has \"sum 4\" in place of \"sum 5\"",
     NULL},
    {"other-word", {"ok 1 s\n", "ok 2 s\n"}, "FAILED 1 s\n", "has \"FAILED 1 s\"", "\"ok …\""},
    {"missing-line", {"a\nb\n", "a\nb\n"}, "a\n", "lacks \"b\"", NULL},
    {"extra-line", {"a 1\n", "a 1\n"}, "a 1\na 2\n", "also has \"a 2\"", NULL},
    {"other-order", {"a\nb\n", "a\nb\n"}, "b\na\n", "has its lines in another order", NULL},
    {"order-of-threads", {"a\nb\nc\n", "b\na\nc\n"}, "c\nb\na\n", NULL, NULL},
    {"time", {"1.5 ms, sum 5\n", "12.25 ms, sum 5\n"}, "980 µs,  sum 5\n", NULL, "\"…, sum 5\""},
    {"sum-beside-time",
     {"1.5 ms, sum 5\n", "1.6 ms, sum 5\n"},
     "1.5 ms, sum 6\n",
     "has \"1.5 ms, sum 6\" in place of \"1.5 ms, sum 5\"",
     "\"…, sum 5\""},
    {"sign",
     {"t=1 x=2\n", "t=2 x=2\n"},
     "t=1 x=-2\n",
     "has \"t=1 x=-2\" in place of \"t=1 x=2\"",
     "\"t=… x=2\""},
    {"hexadecimal",
     {"1 s: c0ffee\n", "2 s: c0ffee\n"},
     "1 s: c0ffea\n",
     "has \"1 s: c0ffea\" in place of \"1 s: c0ffee\"",
     "\"…: c0ffee\""},
    {"rate-of-no-time", {"rate 3 MB/s\n", "rate 4 MB/s\n"}, "rate inf GB/s\n", NULL, "\"rate …\""},
    {"result-that-is-no-number",
     {"1 s, x 2\n", "2 s, x 2\n"},
     "1 s, x nan\n",
     "has \"1 s, x nan\" in place of \"1 s, x 2\"",
     "\"…, x 2\""},
    {"time-in-one-row-of-a-table",
     {"1 0.5\n2 0.5\n", "1 0.5\n2 0.6\n"},
     "1 0.4\n2 0.4\n",
     NULL,
     "\"1 …\""},
    {"progress", {"at 10\rat 90\rend 3\n", "at 50\rend 3\n"}, "end 3\n", NULL, "\"at 10\""},
    {"result-after-progress",
     {"at 10\rat 90\rend 3\n", "at 50\rend 3\n"},
     "end 4\n",
     "has \"end 4\" in place of \"end 3\"",
     "\"at 10\""},
    {"random-names",
     {"in xkcq\nend 3\n", "in mwzb\nend 3\n", "in pfja\nend 3\n"},
     "in hhty\nend 3\n",
     NULL,
     "\"in xkcq\""},
    {"zero-speed",
     {"5 ms, 0 GB/s, 0 errors\n", "9 ms, 0 GB/s, 0 errors\n"},
     "2 ms, 1 GB/s, 0 errors\n",
     NULL,
     "\"…, …, 0 errors\""},
    {"layout",
     {"\x1b[92mInfo\x1b[0m:\tsum      1\n", "\x1b[92mInfo\x1b[0m:\tsum      1\n"},
     "\x1b[92mInfo\x1b[0m:\tsum      2\n",
     "has \"Info: sum 2\" in place of \"Info: sum 1\"",
     NULL},
    {"invalid-text",
     {"a\xff 1\n", "a\xff 1\n"},
     "a\xff 2\n",
     "has \"a\uFFFD 2\" in place of \"a\uFFFD 1\"",
     NULL},
};

static void learn(ClgExpectedText *expected, const char *data, size_t size)
{
    g_autoptr(GBytes) bytes = g_bytes_new(data, size);
    clg_expected_text_learn(expected, bytes);
}

static void expect_difference(const ClgExpectedText *expected, const char *data, size_t size,
                              const char *words)
{
    g_autoptr(GBytes) bytes = g_bytes_new(data, size);
    g_autofree char *difference = clg_expected_text_compare(expected, bytes);
    g_assert_cmpstr(difference, ==, words);
}

static void test_case(const void *data)
{
    const Case *tested = data;
    g_autoptr(ClgExpectedText) expected = clg_expected_text_new();
    for (size_t i = 0; i < G_N_ELEMENTS(tested->unchanged) && tested->unchanged[i] != NULL; i++)
        learn(expected, tested->unchanged[i], strlen(tested->unchanged[i]));
    expect_difference(expected, tested->changed, strlen(tested->changed), tested->difference);
    unsigned n_forms = 0;
    g_autofree char *left_out = clg_expected_text_left_out(expected, &n_forms);
    g_assert_cmpstr(left_out, ==, tested->left_out);
    g_assert_false(clg_expected_text_is_unusable(expected));
}

static void test_binary(void)
{
    g_autoptr(ClgExpectedText) expected = clg_expected_text_new();
    learn(expected, "\0a", 2);
    learn(expected, "\0a", 2);
    expect_difference(expected, "\0a", 2, NULL);
    expect_difference(expected, "\0b", 2, "has other bytes");
    g_assert_cmpuint(clg_expected_text_count_varying(expected), ==, 0);
    learn(expected, "\0c", 2);
    g_assert_true(clg_expected_text_is_unusable(expected));
    g_assert_cmpuint(clg_expected_text_count_varying(expected), >, 0);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *path = g_strconcat("/expected-text/", cases[i].name, NULL);
        g_test_add_data_func(path, &cases[i], test_case);
    }
    g_test_add_func("/expected-text/binary", test_binary);
    return g_test_run();
}
