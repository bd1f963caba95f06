/* Limits as people type them. */
#include "cli/check/limit.h"

#include <string.h>

static GArray *parse(const char *line, GError **error)
{
    static const char *const names[] = {"idle", "saving", "wait-in-loop", NULL};
    g_auto(GStrv) words = g_strsplit(line, " ", -1);
    return clg_limits_parse(words, names, error);
}

static void test_values(void)
{
    static const struct {
        const char *line;
        bool is_share;
        double value;
    } cases[] = {
        {"idle=5%", true, 0.05},           {"idle = 5 %", true, 0.05},
        {"idle 0,5 percent", true, 0.005}, {"idle<=2ms", false, 2e6},
        {"IDLE=2MS", false, 2e6},          {"idle=1.5 s", false, 1.5e9},
        {"idle=1.5s", false, 1.5e9},       {"idle=1,5 s", false, 1.5e9},
        {"idle=0,500s", false, 5e8},       {"idle=1.500s", false, 1.5e9},
        {"idle=.5s", false, 5e8},          {"idle=1e-3s", false, 1e6},
        {"idle=7us", false, 7e3},          {"idle=7\u00b5s", false, 7e3},
        {"idle=7\u03bcs", false, 7e3},     {"idle=7\u00a0ns", false, 7},
        {"idle:2 Minutes", false, 120e9},  {"idle=0", false, 0},
        {"idle=2 seconds,", false, 2e9},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(GError) error = NULL;
        g_autoptr(GArray) limits = parse(cases[i].line, &error);
        g_assert_no_error(error);
        g_assert_cmpuint(limits->len, ==, 1);
        g_assert_cmpint(g_array_index(limits, ClgLimit, 0).is_share, ==, cases[i].is_share);
        g_assert_cmpfloat_with_epsilon(g_array_index(limits, ClgLimit, 0).value, cases[i].value,
                                       1e-9);
    }
}

static void test_several(void)
{
    g_autoptr(GArray) limits = parse("saving=0 Wait_In_Loop 1,5 s, idle=5%", NULL);
    g_assert_cmpuint(limits->len, ==, 3);
    g_assert_cmpstr(g_array_index(limits, ClgLimit, 1).name, ==, "wait-in-loop");
    g_assert_cmpfloat(g_array_index(limits, ClgLimit, 1).value, ==, 1.5e9);
    g_assert_cmpstr(g_array_index(limits, ClgLimit, 2).name, ==, "idle");
}

static void test_refusals(void)
{
    static const char *const cases[][2] = {
        {"idle=5", "needs a unit"},
        {"idle=5 saving=1ms", "needs a unit"},
        {"idle=1,500ms", "ambiguous"},
        {"idle=1.000,5ms", "ambiguous"},
        {"idle=1 500 ms", "needs a unit"},
        {"idle=5m", "unknown unit 'm'"},
        {"idle=-5%", "needs a value"},
        {"idle>5%", "needs a value"},
        {"idle=nan", "needs a value"},
        {"idle", "needs a value"},
        {"idle=1e999s", "too large"},
        {"idle=1e9h", "too large"},
        {"wait-in-lop=1ms", "unknown limit 'wait-in-lop'"},
        {"idle=0 wait-in-lop=1ms", "'wait-in-lop'"},
        {"idle=1s 500ms", "'500ms' is no limit"},
        {"idle=5%%", "is no limit"},
        {"5%", "is no limit"},
        {"", "is no limit"},
        {"\xff", "is no limit"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(GError) error = NULL;
        g_assert_null(parse(cases[i][0], &error));
        if (strstr(error->message, cases[i][1]) == NULL)
            g_test_fail_printf("%s: %s", cases[i][0], error->message);
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/limit/values", test_values);
    g_test_add_func("/limit/several", test_several);
    g_test_add_func("/limit/refusals", test_refusals);
    return g_test_run();
}
