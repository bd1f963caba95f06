#include "libtrace/capture/exchange/includes.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

#define BLANKS " \t"

enum { DEEPEST_MACRO = 4 };

static const char *skip_blanks(const char *text)
{
    return text + strspn(text, BLANKS);
}

static size_t measure_name(const char *text)
{
    size_t length = 0;
    while (isalnum((unsigned char)text[length]) || text[length] == '_')
        length++;
    return length;
}

const char *clg_directive_next(const char **rest, const char *name)
{
    while (**rest != '\0') {
        const char *at = skip_blanks(*rest);
        *rest = strchrnul(at, '\n');
        *rest += **rest == '\n';
        if (*at != '#')
            continue;
        at = skip_blanks(at + 1);
        if (clg_word_is((ClgWord){at, measure_name(at)}, name))
            return skip_blanks(at + strlen(name));
    }
    return NULL;
}

static ClgWord take_operand(const char *text)
{
    size_t length = strcspn(text, "\r\n");
    size_t start = *text == '"' || *text == '<' ? 1 + strcspn(text + 1, "\">\n") : 0;
    for (size_t i = start; i + 1 < length; i++) {
        if (text[i] == '/' && (text[i + 1] == '/' || text[i + 1] == '*'))
            length = i;
    }
    while (length > 0 && strchr(BLANKS, text[length - 1]) != NULL)
        length--;
    return (ClgWord){text, length};
}

/* The value of the next option such as "-Ivalue" or "-I value". */
static bool next_value(const char **options, const char *flag, ClgWord *value)
{
    while ((*value = clg_options_next(options)).length > 0) {
        if (strncmp(value->first, flag, 2) != 0)
            continue;
        *value = value->length > 2 ? (ClgWord){value->first + 2, value->length - 2}
                                   : clg_options_next(options);
        return true;
    }
    return false;
}

static bool find_macro(const ClgIncludeSearch *search, ClgWord name, ClgWord *value)
{
    for (const char *rest = search->options; next_value(&rest, "-D", value);) {
        if (value->length > name.length && value->first[name.length] == '=' &&
            memcmp(value->first, name.first, name.length) == 0) {
            *value = (ClgWord){value->first + name.length + 1, value->length - name.length - 1};
            return true;
        }
    }
    const char *rest = search->source;
    for (const char *at; (at = clg_directive_next(&rest, "define")) != NULL;) {
        if (measure_name(at) == name.length && memcmp(at, name.first, name.length) == 0) {
            *value = take_operand(skip_blanks(at + name.length));
            return true;
        }
    }
    return false;
}

/* A macro with arguments is taken to make a string of them, and so is left out like the quotes. */
static void append_name(const ClgIncludeSearch *search, ClgWord text, int depth,
                        char name[PATH_MAX])
{
    bool is_literal = depth == DEEPEST_MACRO || memchr(text.first, '"', text.length) != NULL ||
                      *text.first == '<';
    const char *end = text.first + text.length;
    for (const char *at = text.first; at < end;) {
        size_t length = measure_name(at);
        ClgWord word = {at, length > 0 ? length : 1};
        ClgWord value;
        at += word.length;
        if (strchr(is_literal ? "\"<>\\" : "() \t", *word.first) != NULL ||
            (!is_literal && *skip_blanks(at) == '('))
            continue;
        size_t used = strlen(name);
        if (!is_literal && length > 0 && find_macro(search, word, &value))
            append_name(search, value, depth + 1, name);
        else
            snprintf(name + used, PATH_MAX - used, "%.*s", (int)word.length, word.first);
    }
}

/* Takes out "/." and "/name/..", so that a file has one path however it is reached. */
static void tidy(char *path)
{
    char *to = path;
    for (const char *from = path; *from != '\0';) {
        ClgWord part = {from + 1, strcspn(from + 1, "/")};
        if (clg_word_is(part, "..")) {
            while (to > path && *--to != '/') {
            }
        } else if (part.length > 0 && !clg_word_is(part, ".")) {
            to = (char *)memmove(to, from, part.length + 1) + part.length + 1;
        }
        from += part.length + 1;
    }
    *to = '\0';
}

static bool is_in(const ClgIncludeSearch *search, const char *folder, const char *name,
                  char path[PATH_MAX])
{
    bool is_whole = *name == '/';
    int length =
        snprintf(path, PATH_MAX, "/%s/%s/%s", is_whole || *folder == '/' ? "" : search->folder,
                 is_whole ? "" : folder, name);
    if (length >= PATH_MAX)
        return false;
    tidy(path);
    return search->exists(path, search->data);
}

static bool locate(const ClgIncludeSearch *search, const char *includer, const char *name,
                   char path[PATH_MAX])
{
    char folder[PATH_MAX];
    if (*name != '/' && search->exists(name, search->data))
        return strcpy(path, name) != NULL;
    const char *slash = includer != NULL ? strrchr(includer, '/') : NULL;
    if (slash != NULL) {
        snprintf(folder, sizeof folder, "%.*s", (int)(slash - includer + 1), includer);
        if (is_in(search, folder, name, path))
            return true;
    }
    ClgWord value;
    for (const char *rest = search->options; next_value(&rest, "-I", &value);) {
        *folder = '\0';
        append_name(search, value, DEEPEST_MACRO, folder);
        if (is_in(search, folder, name, path))
            return true;
    }
    return is_in(search, "", name, path);
}

bool clg_include_next(const ClgIncludeSearch *search, const char *includer, const char **rest,
                      ClgInclude *found)
{
    for (const char *at; (at = clg_directive_next(rest, "include")) != NULL;) {
        char name[PATH_MAX] = "";
        found->operand = take_operand(at);
        append_name(search, found->operand, 0, name);
        if (*name != '\0' && locate(search, includer, name, found->path))
            return true;
    }
    return false;
}
