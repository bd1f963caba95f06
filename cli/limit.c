#include "cli/limit.h"

#include "libtrace/model/error.h"

#include <math.h>
#include <string.h>

/* A name, then a number with what follows it up to the next name. The unit's word is a unit only
 * if it is not the next limit's name, which the parser decides. */
#define LIMIT_PATTERN                                                                              \
    "\\G(?<name>[a-z][a-z_-]*)\\s*(?:<=|[=:<≤])?\\s*"                                            \
    "(?<number>[.,]?[0-9]+(?:[.,'_][0-9]+)*(?:e[-+]?[0-9]+)?)?"                                    \
    "(?<spaced_unit>\\s*(?<unit>%|\\p{L}[\\p{L}_-]*))?"

#define THOUSANDS_OR_DECIMALS "^[1-9][0-9]{0,2},[0-9]{3}$"
#define PLAIN_NUMBER "^[0-9]*[.,]?[0-9]+(e[-+]?[0-9]+)?$"

static const struct {
    const char *spellings;
    double ns; /* 0 for a percentage */
} units[] = {
    {" % percent ", 0},
    {" ns nsec nanosecond nanoseconds ", 1},
    {" us μs usec μsec microsecond microseconds ", 1e3},
    {" ms msec millisecond milliseconds ", 1e6},
    {" s sec secs second seconds ", 1e9},
    {" min mins minute minutes ", 60e9},
    {" h hour hours ", 3600e9},
};

G_GNUC_PRINTF(2, 3) static bool refuse(GError **error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_propagate_error(error, g_error_new_valist(CLG_ERROR, CLG_ERROR_USAGE, format, arguments));
    va_end(arguments);
    return false;
}

static const char *find_name(const char *word, const char *const *names)
{
    g_autofree char *name = g_strdelimit(g_strdup(word), "_", '-');
    for (; *names != NULL; names++) {
        if (strcmp(*names, name) == 0)
            return g_intern_string(*names);
    }
    return NULL;
}

static bool parse_number(const char *name, const char *text, double *number, GError **error)
{
    if (*text == '\0')
        return refuse(error, "the limit '%s' needs a value, as in %s=5%% or %s=2ms", name, name,
                      name);
    g_autofree char *dotted = g_strdelimit(g_strdup(text), ",", '.');
    if (g_regex_match_simple(THOUSANDS_OR_DECIMALS, text, 0, 0) ||
        !g_regex_match_simple(PLAIN_NUMBER, text, 0, 0))
        return refuse(error,
                      "'%s' in the limit '%s' is ambiguous: write no thousands separator, and a "
                      "point before three decimals",
                      text, name);
    *number = g_ascii_strtod(dotted, NULL);
    return *number < (double)CLG_MAX_TIME ||
           refuse(error, "'%s' in the limit '%s' is too large", text, name);
}

static bool apply_unit(ClgLimit *limit, const char *number, const char *unit, GError **error)
{
    if (*unit == '\0')
        return limit->value == 0 || refuse(error, "the limit '%s' needs a unit, as in %s%% or %sms",
                                           limit->name, number, number);
    g_autofree char *word = g_strconcat(" ", unit, " ", NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(units); i++) {
        if (strstr(units[i].spellings, word) == NULL)
            continue;
        limit->is_share = units[i].ns == 0;
        limit->value = limit->is_share ? limit->value / 100 : round(limit->value * units[i].ns);
        return limit->value < (double)CLG_MAX_TIME ||
               refuse(error, "'%s %s' in the limit '%s' is too large", number, unit, limit->name);
    }
    return refuse(error, "unknown unit '%s' in the limit '%s'; use %%, ns, us, ms, s, min or h",
                  unit, limit->name);
}

static char *fetch(const GMatchInfo *match, const char *group)
{
    char *text = g_match_info_fetch_named(match, group);
    return text != NULL ? text : g_strdup("");
}

/* Sets `end` to where the limit ends in the text. */
static bool parse_limit(const GMatchInfo *match, const char *const *names, ClgLimit *limit,
                        int *end, GError **error)
{
    g_autofree char *name = fetch(match, "name");
    g_autofree char *number = fetch(match, "number");
    g_autofree char *unit = fetch(match, "unit");
    *limit = (ClgLimit){.name = find_name(name, names)};
    if (limit->name == NULL) {
        g_autofree char *choices = g_strjoinv(", ", (char **)names);
        return refuse(error, "unknown limit '%s'; the limits are %s", name, choices);
    }
    g_match_info_fetch_pos(match, 0, NULL, end);
    if (find_name(unit, names) != NULL) {
        g_match_info_fetch_named_pos(match, "spaced_unit", end, NULL);
        *unit = '\0';
    }
    return parse_number(limit->name, number, &limit->value, error) &&
           apply_unit(limit, number, unit, error);
}

GArray *clg_limits_parse(char **words, const char *const *names, GError **error)
{
    /* Folding makes one of both spellings of micro, and a space of a no-break space. */
    g_autofree char *joined = g_strjoinv(" ", words);
    g_autofree char *valid = g_utf8_make_valid(joined, -1);
    g_autofree char *normal = g_utf8_normalize(valid, -1, G_NORMALIZE_ALL_COMPOSE);
    g_autofree char *text = g_strstrip(g_utf8_casefold(normal, -1));
    g_autoptr(GRegex) pattern = g_regex_new(LIMIT_PATTERN, 0, 0, NULL);
    g_autoptr(GArray) limits = g_array_new(FALSE, FALSE, sizeof(ClgLimit));
    int at = 0;
    do {
        g_autoptr(GMatchInfo) match = NULL;
        ClgLimit limit;
        if (!g_regex_match_full(pattern, text, -1, at, 0, &match, NULL)) {
            refuse(error, "'%s' is no limit; write NAME=VALUE, as in idle=20%%", text + at);
            return NULL;
        }
        if (!parse_limit(match, names, &limit, &at, error))
            return NULL;
        g_array_append_val(limits, limit);
        at += (int)strspn(text + at, " \t\n,;");
    } while (text[at] != '\0');
    return g_steal_pointer(&limits);
}
