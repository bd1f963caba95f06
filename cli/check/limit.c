#include "cli/check/limit.h"

#include "libtrace/model/error.h"

#include <string.h>

/* A name, then a number with what follows it up to the next name. The unit's word is a unit only
 * if it is not the next limit's name, which the parser decides. */
#define LIMIT_PATTERN                                                                              \
    "\\G(?<name>[a-z][a-z_-]*)(?::(?<subject>[\\p{L}_][^\\s=:<≤]*))?\\s*(?:<=|[=:<≤])?\\s*"    \
    "(?<number>[.,]?[0-9]+(?:[.,'_][0-9]+)*(?:e[-+]?[0-9]+)?)?"                                    \
    "(?<spaced_unit>\\s*(?<unit>%|\\p{L}[\\p{L}_-]*))?"

static const ClgLimitKind *find_kind(const char *word, const ClgLimitKind *kinds)
{
    g_autofree char *name = g_strdelimit(g_strdup(word), "_", '-');
    for (; kinds->name != NULL; kinds++) {
        if (strcmp(kinds->name, name) == 0)
            return kinds;
    }
    return NULL;
}

static bool refuse_name(const char *name, const ClgLimitKind *kinds, GError **error)
{
    g_autoptr(GString) choices = g_string_new(NULL);
    for (; kinds->name != NULL; kinds++)
        g_string_append_printf(choices, "%s%s", choices->len > 0 ? ", " : "", kinds->name);
    return clg_refuse_usage(error, "unknown limit '%s'; the limits are %s", name, choices->str);
}

static char *fetch(const GMatchInfo *match, const char *group)
{
    char *text = g_match_info_fetch_named(match, group);
    return text != NULL ? text : g_strdup("");
}

/* Sets `end` to where the limit ends in the text. */
static bool parse_limit(const GMatchInfo *match, const ClgLimitKind *kinds, ClgLimit *limit,
                        int *end, GError **error)
{
    g_autofree char *name = fetch(match, "name");
    g_autofree char *number = fetch(match, "number");
    g_autofree char *unit = fetch(match, "unit");
    g_autofree char *subject = fetch(match, "subject");
    const ClgLimitKind *kind = find_kind(name, kinds);
    if (kind == NULL)
        return refuse_name(name, kinds, error);
    if (*subject != '\0' && !kind->takes_subject)
        return clg_refuse_usage(error, "the limit '%s' needs a value, not the name '%s'",
                                kind->name, subject);
    *limit = (ClgLimit){.name = kind->name,
                        .subject = *subject != '\0' ? g_intern_string(subject) : NULL};
    g_match_info_fetch_pos(match, 0, NULL, end);
    if (find_kind(unit, kinds) != NULL) {
        g_match_info_fetch_named_pos(match, "spaced_unit", end, NULL);
        *unit = '\0';
    }
    g_autofree char *text = g_strconcat(number, *number != '\0' ? unit : "", NULL);
    g_autofree char *title = g_strdup_printf("the limit '%s'", limit->name);
    return clg_quantity_parse(text, kind->units, title, &limit->most, error);
}

GArray *clg_limits_parse(char **words, const ClgLimitKind *kinds, GError **error)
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
        if (!parse_limit(match, kinds, &limit, &at, error))
            return NULL;
        g_array_append_val(limits, limit);
        at += (int)strspn(text + at, " \t\n,;");
    } while (text[at] != '\0');
    return g_steal_pointer(&limits);
}
