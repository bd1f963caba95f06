#include "libtrace/model/quantity.h"

#include "libtrace/model/error.h"

#include <math.h>
#include <string.h>

#define NUMBER_AND_UNIT "^\\+?([0-9.,'_]*(?:(?<=[0-9.])e[-+]?[0-9]+)?)(.*)$"
#define THOUSANDS_OR_DECIMALS "^[1-9][0-9]{0,2},[0-9]{3}$"
#define PLAIN_NUMBER "^([0-9]*[.,]?[0-9]+|[0-9]+\\.)(e[-+]?[0-9]+)?$"

static const struct {
    const char *spellings;
    ClgUnit unit;
    double factor;
} known_units[] = {
    {" % percent ", CLG_UNIT_SHARE, 0.01},
    {" ns nsec nanosecond nanoseconds ", CLG_UNIT_TIME, 1},
    {" us μs usec μsec microsecond microseconds ", CLG_UNIT_TIME, 1e3},
    {" ms msec millisecond milliseconds ", CLG_UNIT_TIME, 1e6},
    {" s sec secs second seconds ", CLG_UNIT_TIME, 1e9},
    {" min mins minute minutes ", CLG_UNIT_TIME, 60e9},
    {" h hour hours ", CLG_UNIT_TIME, 3600e9},
    {" b byte bytes ", CLG_UNIT_BYTES, 1},
    {" kb ", CLG_UNIT_BYTES, 1e3},
    {" mb ", CLG_UNIT_BYTES, 1e6},
    {" gb ", CLG_UNIT_BYTES, 1e9},
    {" tb ", CLG_UNIT_BYTES, 1e12},
    {" k kib ", CLG_UNIT_BYTES, 0x1p10},
    {" m mib ", CLG_UNIT_BYTES, 0x1p20},
    {" g gib ", CLG_UNIT_BYTES, 0x1p30},
    {" t tib ", CLG_UNIT_BYTES, 0x1p40},
    {"  ", CLG_UNIT_COUNT, 1},
};

char *clg_quantity_fold(const char *text)
{
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    g_autofree char *normal = g_utf8_normalize(valid, -1, G_NORMALIZE_ALL_COMPOSE);
    return g_utf8_casefold(normal, -1);
}

static const char *list_units(unsigned units)
{
    if (units & CLG_UNIT_COUNT)
        return "a plain number";
    if (units & CLG_UNIT_BYTES)
        return "B, KiB, MiB or GiB";
    return units & CLG_UNIT_SHARE ? "%, ns, us, ms, s, min or h" : "ns, us, ms, s, min or h";
}

static bool parse_number(const char *text, const char *subject, double *number, GError **error)
{
    if (*text == '\0')
        return clg_refuse_usage(error, "%s needs a value that starts with a number", subject);
    if (g_regex_match_simple(THOUSANDS_OR_DECIMALS, text, 0, 0) ||
        !g_regex_match_simple(PLAIN_NUMBER, text, 0, 0))
        return clg_refuse_usage(
            error,
            "'%s' in %s is ambiguous: write no thousands separator, and a point before "
            "three decimals",
            text, subject);
    g_autofree char *dotted = g_strdelimit(g_strdup(text), ",", '.');
    *number = g_ascii_strtod(dotted, NULL);
    return true;
}

static bool apply_unit(const char *name, unsigned units, const char *subject, ClgQuantity *quantity,
                       GError **error)
{
    g_autofree char *word = g_strconcat(" ", name, " ", NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(known_units); i++) {
        if (!(known_units[i].unit & units) || strstr(known_units[i].spellings, word) == NULL)
            continue;
        quantity->unit = known_units[i].unit;
        quantity->value *= known_units[i].factor;
        if (quantity->unit != CLG_UNIT_SHARE)
            quantity->value = round(quantity->value);
        return true;
    }
    if (*name != '\0')
        return clg_refuse_usage(error, "unknown unit '%s' in %s; use %s", name, subject,
                                list_units(units));
    quantity->unit = units & -units;
    return quantity->value == 0 ||
           clg_refuse_usage(error, "%s needs a unit: %s", subject, list_units(units));
}

bool clg_quantity_parse(const char *text, unsigned units, const char *subject,
                        ClgQuantity *quantity, GError **error)
{
    g_autofree char *folded = clg_quantity_fold(text);
    g_auto(GStrv) words = g_strsplit_set(folded, " \t\r\n", -1);
    g_autofree char *joined = g_strjoinv("", words);
    g_autoptr(GRegex) pattern = g_regex_new(NUMBER_AND_UNIT, G_REGEX_DOTALL, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    g_regex_match(pattern, joined, 0, &match);
    g_autofree char *number = g_match_info_fetch(match, 1);
    g_autofree char *unit = g_match_info_fetch(match, 2);
    return parse_number(number, subject, &quantity->value, error) &&
           apply_unit(unit, units, subject, quantity, error) &&
           (quantity->value < (double)CLG_MAX_TIME ||
            clg_refuse_usage(error, "'%s' in %s is too large", joined, subject));
}

bool clg_quantity_parse_length(const char *text, const char *subject, ClgTime *ns, GError **error)
{
    ClgQuantity quantity = {0};
    if (text != NULL && !clg_quantity_parse(text, CLG_UNIT_TIME, subject, &quantity, error))
        return false;
    *ns = (ClgTime)quantity.value;
    return text == NULL || *ns > 0 || clg_refuse_usage(error, "%s takes a time above 0", subject);
}
