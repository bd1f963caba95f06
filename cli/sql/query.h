/* Turns a query as people type or paste it into SQL. */
#pragma once

#include <glib.h>

/* `operand` is SQL, the name of a view, or "-" for standard input. Strings, quoted names and
 * comments are left as they are. Around them this undoes what web pages, chats and word processors
 * add: code fences, prompts, curly quotes and no-break spaces. */
char *clg_sql_query_read(const char *operand, GError **error);
