#include "libtrace/record/recording/text.h"

#include "libtrace/record/base/attributes.h"
#include "libtrace/record/base/table.h"
#include "libtrace/record/recording/definitions.h"

#include <string.h>

enum { LONGEST_TEXT = 8192 };

CLG_PER_PROCESS static ClgTable ids_by_hash;

ClgSpoolId clg_text_id(const char *text)
{
    if (text == NULL)
        return 0;
    size_t length = strnlen(text, LONGEST_TEXT);
    const void *key = clg_hash_key(clg_hash_bytes(length, text, length));
    ClgSpoolId id;
    if (clg_table_get(&ids_by_hash, key, &id, sizeof id))
        return id;
    id = clg_define_with_tail(CLG_RECORD_TEXT, clg_new_id(CLG_IDS_LASTING), &(ClgRecordHead){0},
                              sizeof(ClgRecordHead), text, length);
    if (id != 0)
        clg_table_set(&ids_by_hash, key, &id, sizeof id);
    return id;
}
