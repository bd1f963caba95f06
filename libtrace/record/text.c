#include "libtrace/record/text.h"

#include "libtrace/record/definitions.h"
#include "libtrace/record/session.h"
#include "libtrace/record/table.h"

#include <string.h>

enum { LONGEST_TEXT = 8192 };

CLG_PER_PROCESS static ClgTable ids_by_hash;
CLG_PER_PROCESS static ClgTable noted_functions;

static const void *key_of(const char *text, size_t length)
{
    uintptr_t hash = (uintptr_t)clg_hash_bytes(length, text, length) | 1;
    return (const void *)hash;
}

ClgSpoolId clg_text_id(const char *text)
{
    size_t length = strnlen(text, LONGEST_TEXT);
    const void *key = key_of(text, length);
    ClgSpoolId id;
    if (clg_table_get(&ids_by_hash, key, &id, sizeof id))
        return id;
    id = clg_define_with_tail(CLG_RECORD_TEXT, clg_new_id(CLG_IDS_LASTING), &(ClgRecordHead){0},
                              sizeof(ClgRecordHead), text, length);
    clg_table_set(&ids_by_hash, key, &id, sizeof id);
    return id;
}

void clg_text_note_fetched_function(const char *name)
{
    const void *key = key_of(name, strlen(name));
    bool noted = true;
    if (clg_table_get(&noted_functions, key, &noted, sizeof noted))
        return;
    clg_table_set(&noted_functions, key, &noted, sizeof noted);
    ClgRecordHead record = {0};
    clg_define(CLG_RECORD_FETCHED_FUNCTION, clg_text_id(name), &record, sizeof record);
}
