#include "cli/try/expected-text.h"

#include <string.h>

enum { LONGEST_TEXT = 16 << 20, LONGEST_QUOTE = 70 };

/* A word with a digit in it, or what a division by a time of zero gives; and any unit that a faster
 * run might print otherwise. */
#define VALUE_PATTERN                                                                              \
    "([-+]?(?<![\\w.])(?:(?:inf|nan)\\b|[A-Za-z_.]*+\\d[\\w.+-]*+)"                                \
    "(?: ?(?:(?:[num]|µ)?s|[kKMGT]\\w*/s)\\b)?)"

/* Colours, and all but the first blank of a gap: a quote has no room for them. */
#define LAYOUT_PATTERN "\\e\\[[0-9;]*[A-Za-z]|([ \\t])[ \\t]+"

typedef struct {
    GPtrArray *lines;  /* for each: its text and its values in turn, as g_regex_split gives them */
    bool *varies;      /* for each of those pieces */
    bool count_varies; /* then the form is left out as a whole */
} Form;

typedef struct {
    GHashTable *by_name;
    GPtrArray *in_order;
} Forms;

struct ClgExpectedText {
    char *checksum; /* of the first run */
    GBytes *first;  /* NULL unless it is text */
    Forms forms;    /* made only once two runs differ */
    unsigned n_runs;
    bool is_unusable;
    bool has_random_words; /* the last run had a form that none before it had */
};

static bool is_text(GBytes *bytes)
{
    size_t size = 0;
    const char *data = g_bytes_get_data(bytes, &size);
    return size == 0 || (size <= LONGEST_TEXT && memchr(data, '\0', size) == NULL);
}

static void free_form(void *data)
{
    Form *form = data;
    g_ptr_array_unref(form->lines);
    g_free(form->varies);
    g_free(form);
}

static void clear_forms(Forms *forms)
{
    g_clear_pointer(&forms->by_name, g_hash_table_unref);
    g_clear_pointer(&forms->in_order, g_ptr_array_unref);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Forms, clear_forms)

/* Spaces are dropped, since they move with the width of a number. */
static char *name_form(char **pieces)
{
    GString *name = g_string_new(NULL);
    for (size_t i = 0; pieces[i] != NULL; i++) {
        for (const char *c = i % 2 == 0 ? pieces[i] : "\n"; *c != '\0'; c++) {
            if (*c != ' ' && *c != '\t')
                g_string_append_c(name, *c);
        }
    }
    return g_string_free(name, FALSE);
}

/* Takes over `name`. */
static Form *find_form(Forms *forms, char *name, char **pieces)
{
    Form *form = g_hash_table_lookup(forms->by_name, name);
    if (form != NULL) {
        g_free(name);
        return form;
    }
    form = g_new0(Form, 1);
    form->lines = g_ptr_array_new_with_free_func((GDestroyNotify)g_strfreev);
    form->varies = g_new0(bool, g_strv_length(pieces) + 1);
    g_hash_table_insert(forms->by_name, name, form);
    g_ptr_array_add(forms->in_order, form);
    return form;
}

static Forms read_forms(GBytes *bytes)
{
    Forms forms = {g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
                   g_ptr_array_new_with_free_func(free_form)};
    g_autoptr(GRegex) values = g_regex_new(VALUE_PATTERN, G_REGEX_RAW | G_REGEX_OPTIMIZE, 0, NULL);
    size_t size = 0;
    const char *data = g_bytes_get_data(bytes, &size);
    g_autofree char *text = g_strndup(size > 0 ? data : "", size);
    char *rest = NULL;
    for (char *line = strtok_r(text, "\r\n", &rest); line != NULL;
         line = strtok_r(NULL, "\r\n", &rest)) {
        char **pieces = g_regex_split(values, line, 0);
        g_ptr_array_add(find_form(&forms, name_form(pieces), pieces)->lines, pieces);
    }
    return forms;
}

static char **line_of(const Form *form, unsigned index)
{
    return g_ptr_array_index(form->lines, index);
}

static Form *find_like(const Forms *forms, const Form *form)
{
    g_autofree char *name = name_form(line_of(form, 0));
    return g_hash_table_lookup(forms->by_name, name);
}

/* The first value of a line from `from` on that differs and is not left out; or 0. */
static size_t find_difference(const Form *form, const Form *other, unsigned line, size_t from)
{
    char **ours = line_of(form, line);
    char **theirs = line_of(other, line);
    for (size_t i = from; ours[i - 1] != NULL && ours[i] != NULL; i += 2) {
        if (!form->varies[i] && strcmp(ours[i], theirs[i]) != 0)
            return i;
    }
    return 0;
}

/* No slowed run can show that a speed depends on time if it is already printed as zero. */
static void leave_out_zero_speeds(Form *form)
{
    for (unsigned line = 0; line < form->lines->len; line++) {
        char **pieces = line_of(form, line);
        for (size_t at = 1; pieces[at - 1] != NULL && pieces[at] != NULL; at += 2)
            form->varies[at] |= g_str_has_suffix(pieces[at], "/s") && *pieces[at] == '0' &&
                                g_ascii_strtod(pieces[at], NULL) == 0;
    }
}

static void learn_forms(ClgExpectedText *expected, const Forms *seen)
{
    for (unsigned i = 0; i < expected->forms.in_order->len; i++) {
        Form *form = g_ptr_array_index(expected->forms.in_order, i);
        const Form *other = find_like(seen, form);
        leave_out_zero_speeds(form);
        form->count_varies |= other == NULL || other->lines->len != form->lines->len;
        for (unsigned line = 0; !form->count_varies && line < form->lines->len; line++) {
            for (size_t at = 1; (at = find_difference(form, other, line, at)) != 0; at += 2)
                form->varies[at] = true;
        }
    }
    expected->has_random_words = false;
    for (unsigned i = 0; i < seen->in_order->len; i++) {
        char **pieces = line_of(g_ptr_array_index(seen->in_order, i), 0);
        Form *form = find_form(&expected->forms, name_form(pieces), pieces);
        if (form->lines->len == 0) {
            g_ptr_array_add(form->lines, g_strdupv(pieces));
            form->count_varies = expected->has_random_words = true;
        }
    }
}

ClgExpectedText *clg_expected_text_new(void)
{
    return g_new0(ClgExpectedText, 1);
}

void clg_expected_text_free(ClgExpectedText *expected)
{
    g_free(expected->checksum);
    g_clear_pointer(&expected->first, g_bytes_unref);
    clear_forms(&expected->forms);
    g_free(expected);
}

void clg_expected_text_learn(ClgExpectedText *expected, GBytes *bytes)
{
    g_autofree char *checksum = g_compute_checksum_for_bytes(G_CHECKSUM_MD5, bytes);
    if (expected->n_runs++ == 0) {
        expected->checksum = g_steal_pointer(&checksum);
        if (is_text(bytes))
            expected->first = g_bytes_new(g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes));
    } else if (strcmp(checksum, expected->checksum) == 0) {
        expected->has_random_words = false;
    } else if (expected->first == NULL || !is_text(bytes)) {
        expected->is_unusable = true;
    } else {
        if (expected->forms.in_order == NULL)
            expected->forms = read_forms(expected->first);
        g_auto(Forms) seen = read_forms(bytes);
        learn_forms(expected, &seen);
    }
}

/* With `varies`, the values that do are replaced. */
static char *quote(char **pieces, const bool *varies)
{
    g_autoptr(GString) line = g_string_new(NULL);
    for (size_t i = 0; pieces[i] != NULL; i++)
        g_string_append(line, varies != NULL && varies[i] ? "…" : pieces[i]);
    g_autoptr(GRegex) layout = g_regex_new(LAYOUT_PATTERN, G_REGEX_RAW, 0, NULL);
    g_autofree char *plain = g_regex_replace(layout, line->str, -1, 0, "\\1", 0, NULL);
    g_autofree char *valid = g_utf8_make_valid(g_strdelimit(g_strstrip(plain), "\t", ' '), -1);
    bool is_long = g_utf8_strlen(valid, -1) > LONGEST_QUOTE;
    if (is_long)
        *g_utf8_offset_to_pointer(valid, LONGEST_QUOTE) = '\0';
    return g_strdup_printf("\"%s%s\"", valid, is_long ? "…" : "");
}

static char *tell(const char *verb, char **line, char **replaced)
{
    g_autofree char *first = quote(line, NULL);
    g_autofree char *second = replaced != NULL ? quote(replaced, NULL) : NULL;
    return g_strconcat(verb, " ", first, second != NULL ? " in place of " : NULL, second, NULL);
}

static char *compare_form(const Form *form, const Form *other)
{
    unsigned n_seen = other != NULL ? other->lines->len : 0;
    for (unsigned line = 0; line < MIN(form->lines->len, n_seen); line++) {
        if (find_difference(form, other, line, 1) != 0)
            return tell("has", line_of(other, line), line_of(form, line));
    }
    if (n_seen < form->lines->len)
        return tell("lacks", line_of(form, n_seen), NULL);
    return n_seen > form->lines->len ? tell("also has", line_of(other, form->lines->len), NULL)
                                     : NULL;
}

char *clg_expected_text_compare(const ClgExpectedText *expected, GBytes *bytes)
{
    g_autofree char *checksum = g_compute_checksum_for_bytes(G_CHECKSUM_MD5, bytes);
    if (expected->is_unusable || strcmp(checksum, expected->checksum) == 0)
        return NULL;
    if (expected->first == NULL || !is_text(bytes))
        return g_strdup("has other bytes");
    bool never_varied = expected->forms.in_order == NULL;
    g_auto(Forms) first = never_varied ? read_forms(expected->first) : (Forms){0};
    const Forms *forms = never_varied ? &first : &expected->forms;
    g_auto(Forms) seen = read_forms(bytes);
    for (unsigned i = 0; i < seen.in_order->len && !expected->has_random_words; i++) {
        const Form *form = g_ptr_array_index(seen.in_order, i);
        if (find_like(forms, form) == NULL)
            return tell("has", line_of(form, 0), NULL);
    }
    for (unsigned i = 0; i < forms->in_order->len; i++) {
        const Form *form = g_ptr_array_index(forms->in_order, i);
        char *difference = form->count_varies ? NULL : compare_form(form, find_like(&seen, form));
        if (difference != NULL)
            return difference;
    }
    return never_varied ? g_strdup("has its lines in another order") : NULL;
}

unsigned clg_expected_text_count_varying(const ClgExpectedText *expected)
{
    const GPtrArray *forms = expected->forms.in_order;
    unsigned count = expected->is_unusable;
    count += forms != NULL;
    for (unsigned i = 0; forms != NULL && i < forms->len; i++) {
        const Form *form = g_ptr_array_index(forms, i);
        count += form->count_varies;
        for (size_t at = 0; line_of(form, 0)[at] != NULL; at++)
            count += form->varies[at];
    }
    return count;
}

bool clg_expected_text_is_unusable(const ClgExpectedText *expected)
{
    return expected->is_unusable;
}

char *clg_expected_text_left_out(const ClgExpectedText *expected, unsigned *n_forms)
{
    char *example = NULL;
    *n_forms = 0;
    for (unsigned i = 0; expected->forms.in_order != NULL && i < expected->forms.in_order->len;
         i++) {
        const Form *form = g_ptr_array_index(expected->forms.in_order, i);
        char **line = line_of(form, 0);
        if ((form->count_varies || memchr(form->varies, true, g_strv_length(line)) != NULL) &&
            (*n_forms)++ == 0)
            example = quote(line, form->varies);
    }
    return example;
}
