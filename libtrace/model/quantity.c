#include "libtrace/model/quantity.h"

#include "libtrace/model/error.h"

char *clg_quantity_fold(const char *text)
{
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    g_autofree char *normal = g_utf8_normalize(valid, -1, G_NORMALIZE_ALL_COMPOSE);
    return g_utf8_casefold(normal, -1);
}

bool clg_quantity_refuse(const ClgRefusal *refusal, GError **error)
{
    g_autofree char *valid = g_utf8_make_valid(refusal->text, -1);
    return clg_refuse_usage(error, "%s", valid);
}

bool clg_quantity_parse(const char *text, unsigned units, const char *subject,
                        ClgQuantity *quantity, GError **error)
{
    ClgRefusal refusal;
    return clg_amount_parse(text, units, subject, quantity, &refusal) ||
           clg_quantity_refuse(&refusal, error);
}

bool clg_quantity_parse_length(const char *text, const char *subject, ClgTime *ns, GError **error)
{
    ClgRefusal refusal;
    return clg_amount_parse_length(text, subject, ns, &refusal) ||
           clg_quantity_refuse(&refusal, error);
}
