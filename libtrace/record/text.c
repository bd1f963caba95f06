#include "libtrace/record/text.h"

#include "libtrace/record/session.h"
#include "libtrace/record/table.h"
#include "libtrace/record/writer.h"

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
    ClgWriter *writer = clg_writer_get();
    ClgTextRecord *record =
        writer != NULL ? clg_writer_reserve(writer, sizeof *record + length + 1) : NULL;
    if (record == NULL)
        return 0;
    id = clg_session_new_id();
    memcpy(record->text, text, length);
    clg_writer_commit(record, CLG_RECORD_TEXT, id);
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
    clg_write_record(CLG_RECORD_FETCHED_FUNCTION, clg_text_id(name), &record, sizeof record);
}
