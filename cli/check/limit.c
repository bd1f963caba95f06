#include "cli/check/limit.h"

#include "libtrace/model/error.h"
#include "libtrace/model/quantity.h"

#include <string.h>

/* A name, then a number with what follows it up to the next name. The unit's word is a unit only
 * if it is not the next limit's name, which the parser decides. */
#define LIMIT_PATTERN                                                                              \
    "\\G(?<name>[a-z][a-z_-]*)\\s*(?:<=|[=:<≤])?\\s*"                                            \
    "(?<number>[.,]?[0-9]+(?:[.,'_][0-9]+)*(?:e[-+]?[0-9]+)?)?"                                    \
    "(?<spaced_unit>\\s*(?<unit>%|\\p{L}[\\p{L}_-]*))?"

static const char *find_name(const char *word, const char *const *names)
{
    g_autofree char *name = g_strdelimit(g_strdup(word), "_", '-');
    for (; *names != NULL; names++) {
        if (strcmp(*names, name) == 0)
            return g_intern_string(*names);
    }
    return NULL;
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
        return clg_refuse_usage(error, "unknown limit '%s'; the limits are %s", name, choices);
    }
    g_match_info_fetch_pos(match, 0, NULL, end);
    if (find_name(unit, names) != NULL) {
        g_match_info_fetch_named_pos(match, "spaced_unit", end, NULL);
        *unit = '\0';
    }
    g_autofree char *text = g_strconcat(number, *number != '\0' ? unit : "", NULL);
    g_autofree char *subject = g_strdup_printf("the limit '%s'", limit->name);
    ClgQuantity quantity;
    if (!clg_quantity_parse(text, CLG_UNIT_TIME | CLG_UNIT_SHARE, subject, &quantity, error))
        return false;
    limit->is_share = quantity.unit == CLG_UNIT_SHARE;
    limit->value = quantity.value;
    return true;
}

GArray *clg_limits_parse(char **words, const char *const *names, GError **error)
{
    g_autofree char *joined = g_strjoinv(" ", words);
    g_autofree char *text = g_strstrip(clg_quantity_fold(joined));
    g_autoptr(GRegex) pattern = g_regex_new(LIMIT_PATTERN, 0, 0, NULL);
    g_autoptr(GArray) limits = g_array_new(FALSE, FALSE, sizeof(ClgLimit));
    int at = 0;
    do {
        g_autoptr(GMatchInfo) match = NULL;
        ClgLimit limit;
        if (!g_regex_match_full(pattern, text, -1, at, 0, &match, NULL)) {
            clg_refuse_usage(error, "'%s' is no limit; write NAME=VALUE, as in idle=20%%",
                             text + at);
            return NULL;
        }
        if (!parse_limit(match, names, &limit, &at, error))
            return NULL;
        g_array_append_val(limits, limit);
        at += (int)strspn(text + at, " \t\n,;");
    } while (text[at] != '\0');
    return g_steal_pointer(&limits);
}
