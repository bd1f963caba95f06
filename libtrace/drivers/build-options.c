#include "libtrace/drivers/build-options.h"

#include <string.h>

#define SPACES " \t\r\n"

ClgWord clg_options_next(const char **rest)
{
    const char *first = *rest + strspn(*rest, SPACES);
    const char *end = first;
    for (bool is_quoted = false; *end != '\0' && (is_quoted || strchr(SPACES, *end) == NULL);
         end++) {
        if (*end == '\\' && end[1] != '\0')
            end++;
        else
            is_quoted ^= *end == '"';
    }
    *rest = end;
    return (ClgWord){first, (size_t)(end - first)};
}

bool clg_word_is(ClgWord word, const char *text)
{
    return word.length == strlen(text) && memcmp(word.first, text, word.length) == 0;
}

bool clg_options_have(const char *options, const char *option)
{
    for (ClgWord word; options != NULL && (word = clg_options_next(&options)).length > 0;) {
        if (clg_word_is(word, option))
            return true;
    }
    return false;
}

void clg_options_blank(char *options, const char *option)
{
    const char *rest = options;
    for (ClgWord word; (word = clg_options_next(&rest)).length > 0;) {
        if (clg_word_is(word, option))
            memset(options + (word.first - options), ' ', word.length);
    }
}
