/* Describes the model's arrays field by field, for saving, loading, validating and merging them.
 * Calls, commands, transfers and links are too many for that, and have code of their own.
 *
 * A field or an array that older formats lack says `.since`. Loaded from such a file, the array is
 * empty, and the field is unknown if it is optional, else zero or "". What only an older format has
 * needs no mention. */
#pragma once

#include "libtrace/model/model.h"

#include <stddef.h>

typedef enum {
    CLG_FIELD_BOOL,
    CLG_FIELD_INT32, /* CLG_NO_VALUE is stored as NULL */
    CLG_FIELD_UINT32,
    CLG_FIELD_INT64, /* CLG_NO_TIME is stored as NULL; unsigned values keep their bits */
    CLG_FIELD_TIME,  /* a moment between the start and the end of the trace */
    CLG_FIELD_ENUM,  /* stored by name */
    CLG_FIELD_TEXT,
    CLG_FIELD_INDEX, /* stored as an id */
} ClgFieldType;

typedef struct {
    const char *column;
    size_t offset;
    ClgFieldType type;
    uint8_t since;            /* the format that added it, or 0 for the first */
    bool optional;            /* may be CLG_NONE, a NULL string, CLG_NO_VALUE or CLG_NO_TIME */
    size_t target;            /* of an index: CLG_COUNT_OFFSET of the array it points into */
    const char *const *names; /* of an enum; NULL-terminated */
} ClgField;

typedef struct {
    const char *name; /* of the array; the table is stored_NAME */
    size_t array_offset;
    size_t count_offset;
    size_t element_size;
    const ClgField *fields;
    size_t n_fields;
    uint8_t since; /* as for a field */
    bool is_long;  /* it can have an element for each call, so beside a digest it is paged */
} ClgStoredArray;

#define CLG_COUNT_OFFSET(array) offsetof(ClgModel, n_##array)

/* Ends with a NULL name. */
extern const ClgStoredArray clg_stored_arrays[];

/* The member of a struct at an offset. */
#define CLG_MEMBER(Type, element, offset) (*(Type *)((uintptr_t)(element) + (offset)))

static inline uint32_t clg_model_count(const ClgModel *model, size_t count_offset)
{
    return CLG_MEMBER(const uint32_t, model, count_offset);
}

static inline void *clg_stored_array_element(const ClgStoredArray *table, const ClgModel *model,
                                             ClgIndex index)
{
    char *array = CLG_MEMBER(char *const, model, table->array_offset);
    return array + index * table->element_size;
}

/* Appends an element that is all zeroes. */
void *clg_stored_array_append(const ClgStoredArray *table, ClgModel *model);
