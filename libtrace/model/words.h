/* Lists of strings, and replacing within one. GLib has its own only from 2.68. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* The list holds copies of what is added. */
GPtrArray *clg_words_new(void);
void clg_words_add(GPtrArray *words, const char *word);
void clg_words_add_all(GPtrArray *words, const char *const *until_null);

/* Empties the list into a vector, for g_strfreev. */
char **clg_words_end(GPtrArray *words);

/* The words with `separator` between them, for g_free. Any array of strings will do. */
char *clg_words_join(GPtrArray *words, const char *separator);

/* Returns whether `from` was found. */
bool clg_replace(GString *text, const char *from, const char *to);
