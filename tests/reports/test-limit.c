/* Limits as people type them. */
#include "cli/check/limit.h"

#include <string.h>

static GArray *parse(const char *line, GError **error)
{
    enum { TIME_OR_SHARE = CLG_UNIT_TIME | CLG_UNIT_SHARE };
    static const ClgLimitKind kinds[] = {
        {"idle", TIME_OR_SHARE, false},
        {"saving", TIME_OR_SHARE, false},
        {"wait-in-loop", TIME_OR_SHARE, false},
        {"kernel", TIME_OR_SHARE, true},
        {"memory", CLG_UNIT_BYTES, false},
        {"errors", CLG_UNIT_COUNT, false},
        {0},
    };
    g_auto(GStrv) words = g_strsplit(line, " ", -1);
    return clg_limits_parse(words, kinds, error);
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
        g_assert_cmpint(g_array_index(limits, ClgLimit, 0).most.unit == CLG_UNIT_SHARE, ==,
                        cases[i].is_share);
        g_assert_cmpfloat_with_epsilon(g_array_index(limits, ClgLimit, 0).most.value,
                                       cases[i].value, 1e-9);
    }
}

static void test_several(void)
{
    g_autoptr(GArray) limits = parse("saving=0 Wait_In_Loop 1,5 s, idle=5%", NULL);
    g_assert_cmpuint(limits->len, ==, 3);
    g_assert_cmpstr(g_array_index(limits, ClgLimit, 1).name, ==, "wait-in-loop");
    g_assert_cmpfloat(g_array_index(limits, ClgLimit, 1).most.value, ==, 1.5e9);
    g_assert_cmpstr(g_array_index(limits, ClgLimit, 2).name, ==, "idle");
}

static void test_subjects_and_other_units(void)
{
    g_autoptr(GArray) limits =
        parse("errors=3 kernel:Blur_3x3=2ms errors 0 memory=1.5 KiB kernel:5%", NULL);
    static const ClgLimit expected[] = {
        {"errors", NULL, {CLG_UNIT_COUNT, 3}},    {"kernel", "blur_3x3", {CLG_UNIT_TIME, 2e6}},
        {"errors", NULL, {CLG_UNIT_COUNT, 0}},    {"memory", NULL, {CLG_UNIT_BYTES, 1536}},
        {"kernel", NULL, {CLG_UNIT_SHARE, 0.05}},
    };
    g_assert_cmpuint(limits->len, ==, G_N_ELEMENTS(expected));
    for (guint i = 0; i < limits->len; i++) {
        const ClgLimit *limit = &g_array_index(limits, ClgLimit, i);
        g_assert_cmpstr(limit->name, ==, expected[i].name);
        g_assert_cmpstr(limit->subject, ==, expected[i].subject);
        g_assert_cmpint(limit->most.unit, ==, expected[i].most.unit);
        g_assert_cmpfloat_with_epsilon(limit->most.value, expected[i].most.value, 1e-9);
    }
}

static void test_refusals(void)
{
    static const char *const cases[][2] = {
        {"idle=5", "needs a unit"},
        {"memory=5", "needs a unit"},
        {"memory=5ms", "unknown unit"},
        {"errors=5%", "a plain number"},
        {"idle:blur=5%", "not the name"},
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
            g_error("%s: %s", cases[i][0], error->message);
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/limit/values", test_values);
    g_test_add_func("/limit/several", test_several);
    g_test_add_func("/limit/subjects-and-other-units", test_subjects_and_other_units);
    g_test_add_func("/limit/refusals", test_refusals);
    return g_test_run();
}
