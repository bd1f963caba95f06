#include "libtrace/model/amount.h"

#include <locale.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define DIGITS "0123456789"
#define TOO_LARGE 0x1p56 /* CLG_MAX_TIME */

enum { LONGEST_TEXT = 64 };

static const struct {
    const char *spellings;
    ClgUnit unit;
    double factor;
} known_units[] = {
    {" % percent ", CLG_UNIT_SHARE, 0.01},
    {" ns nsec nanosecond nanoseconds ", CLG_UNIT_TIME, 1},
    {" us µs μs usec µs µsec μsec microsecond microseconds ", CLG_UNIT_TIME, 1e3},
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

bool clg_amount_refuse(ClgRefusal *refusal, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(refusal->text, sizeof refusal->text, format, arguments);
    va_end(arguments);
    return false;
}

static const char *list_units(unsigned units)
{
    if (units & CLG_UNIT_COUNT)
        return "a plain number";
    if (units & CLG_UNIT_BYTES)
        return "B, KiB, MiB or GiB";
    return units & CLG_UNIT_SHARE ? "%, ns, us, ms, s, min or h" : "ns, us, ms, s, min or h";
}

/* The bytes of the space that a text starts with, or 0. Typeset text has other spaces before
 * units. */
static size_t space_at(const char *text)
{
    static const char *const spaces[] = {" ", "\t", "\r", "\n", "\u00a0", "\u2009", "\u202f"};
    for (size_t i = 0; i < sizeof spaces / sizeof *spaces; i++) {
        if (strncmp(text, spaces[i], strlen(spaces[i])) == 0)
            return strlen(spaces[i]);
    }
    return 0;
}

/* Copies the text in lower case and without spaces, whatever the locale. False if it is too
 * long. */
static bool join(const char *text, char joined[LONGEST_TEXT])
{
    size_t length = 0;
    while (*text != '\0' && length + 1 < LONGEST_TEXT) {
        size_t space = space_at(text);
        if (space == 0)
            joined[length++] = (char)(*text >= 'A' && *text <= 'Z' ? *text - 'A' + 'a' : *text);
        text += space > 0 ? space : 1;
    }
    joined[length] = '\0';
    return *text == '\0';
}

/* The length includes thousands separators, so that the error message can quote the whole
 * number. */
static size_t length_of_number(const char *text)
{
    size_t length = strspn(text, DIGITS ".,'_");
    if (length == 0 || text[length] != 'e')
        return length;
    const char *exponent = text + length + 1;
    exponent += *exponent == '+' || *exponent == '-';
    size_t n_digits = strspn(exponent, DIGITS);
    return n_digits > 0 ? (size_t)(exponent - text) + n_digits : length;
}

/* A comma is a decimal point, unless it could as well separate thousands. */
static bool read_number(const char *text, size_t length, double *number)
{
    char dotted[LONGEST_TEXT] = "";
    memcpy(dotted, text, length);
    size_t n_whole = strspn(dotted, DIGITS);
    if (dotted[n_whole] == ',') {
        size_t n_decimals = strspn(dotted + n_whole + 1, DIGITS);
        if (n_decimals == 0 || (n_decimals == 3 && length == n_whole + 4 && n_whole >= 1 &&
                                n_whole <= 3 && dotted[0] != '0'))
            return false;
        dotted[n_whole] = '.';
    }
    char *end = dotted;
    locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    if (plain != (locale_t)0) {
        *number = strtod_l(dotted, &end, plain);
        freelocale(plain);
    }
    return end == dotted + length;
}

static bool apply_unit(const char *name, unsigned units, const char *subject, ClgQuantity *quantity,
                       ClgRefusal *refusal)
{
    char word[LONGEST_TEXT + 2];
    snprintf(word, sizeof word, " %s ", name);
    for (size_t i = 0; i < sizeof known_units / sizeof *known_units; i++) {
        if (known_units[i].unit & units && strstr(known_units[i].spellings, word) != NULL) {
            quantity->unit = known_units[i].unit;
            quantity->value *= known_units[i].factor;
            return true;
        }
    }
    if (*name != '\0')
        return clg_amount_refuse(refusal, "unknown unit '%s' in %s; use %s", name, subject,
                                 list_units(units));
    quantity->unit = units & -units;
    return quantity->value == 0 ||
           clg_amount_refuse(refusal, "%s needs a unit: %s", subject, list_units(units));
}

bool clg_amount_parse(const char *text, unsigned units, const char *subject, ClgQuantity *quantity,
                      ClgRefusal *refusal)
{
    char joined[LONGEST_TEXT];
    if (!join(text, joined))
        return clg_amount_refuse(refusal, "the value of %s is too long", subject);
    const char *number = joined + (joined[0] == '+');
    size_t length = length_of_number(number);
    if (length == 0)
        return clg_amount_refuse(refusal, "%s needs a value that starts with a number", subject);
    if (!read_number(number, length, &quantity->value))
        return clg_amount_refuse(refusal,
                                 "'%.*s' in %s is ambiguous: write no thousands separator, and a "
                                 "point before three decimals",
                                 (int)length, number, subject);
    if (!apply_unit(number + length, units, subject, quantity, refusal))
        return false;
    if (quantity->value >= TOO_LARGE)
        return clg_amount_refuse(refusal, "'%s' in %s is too large", joined, subject);
    if (quantity->unit != CLG_UNIT_SHARE)
        quantity->value = (double)(int64_t)(quantity->value + 0.5);
    return true;
}

bool clg_amount_parse_length(const char *text, const char *subject, int64_t *ns,
                             ClgRefusal *refusal)
{
    ClgQuantity quantity = {0};
    if (text != NULL && !clg_amount_parse(text, CLG_UNIT_TIME, subject, &quantity, refusal))
        return false;
    *ns = (int64_t)quantity.value;
    return text == NULL || *ns > 0 ||
           clg_amount_refuse(refusal, "%s takes a time above 0", subject);
}
