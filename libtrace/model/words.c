#include "libtrace/model/words.h"

GPtrArray *clg_words_new(void)
{
    return g_ptr_array_new_with_free_func(g_free);
}

void clg_words_add(GPtrArray *words, const char *word)
{
    g_ptr_array_add(words, g_strdup(word));
}

void clg_words_add_all(GPtrArray *words, const char *const *until_null)
{
    for (const char *const *word = until_null; *word != NULL; word++)
        clg_words_add(words, *word);
}

char **clg_words_end(GPtrArray *words)
{
    g_ptr_array_add(words, NULL);
    return (char **)g_ptr_array_steal(words, NULL);
}

char *clg_words_join(GPtrArray *words, const char *separator)
{
    g_ptr_array_add(words, NULL);
    char *joined = g_strjoinv(separator, (char **)words->pdata);
    g_ptr_array_remove_index(words, words->len - 1);
    return joined;
}

bool clg_replace(GString *text, const char *from, const char *to)
{
    g_auto(GStrv) pieces = g_strsplit(text->str, from, -1);
    g_autofree char *replaced = g_strjoinv(to, pieces);
    g_string_assign(text, replaced);
    return g_strv_length(pieces) > 1;
}
