/* One piece of code both writes a structure and reads it back: each function here stores a field,
 * or else fills it. Reading checks every index, and leaves through `on_damage` if one is wrong. */
#pragma once

#include "libtrace/digest/digest.h"

#include <setjmp.h>

struct ClgArchive {
    bool is_reading;
    ClgModel *model;
    GHashTable *columns; /* while writing: from an array to its number + 1 */
    GByteArray *head;
    ClgByteSink *sink;
    void *sink_data;
    uint64_t n_sunk;
    uint64_t n_spans;      /* in the columns so far that are `in_trace` */
    ClgByteSource *source; /* the rest is for reading */
    size_t position;
    GArray *read_columns;
    GPtrArray *storage;
    jmp_buf on_damage;
};

ClgArchive *clg_archive_new_for_writing(ClgByteSink *sink, void *data);

/* Returns where the head begins. */
uint64_t clg_archive_write_head(ClgArchive *archive);

void clg_archive_require(ClgArchive *archive, bool holds);

/* Each returns the bits of the field. */
uint64_t clg_archive_number(ClgArchive *archive, void *field, size_t size);
void clg_archive_text(ClgArchive *archive, const char **text);

/* While reading: has the summary free something in the end, and returns it. */
void *clg_archive_own(ClgArchive *archive, void *made, GDestroyNotify destroy);

/* Returns `array`, or while reading a zeroed one. Each element must then take a byte or more. */
void *clg_archive_array(ClgArchive *archive, const void *array, size_t count, size_t element_size);

/* A field of the elements of a long array. */
typedef struct {
    size_t offset;
    size_t size;
    uint64_t past; /* it is below this, unless `is_free` */
    bool is_free;
    bool may_be_none;
    bool begins_span; /* the element starts with a ClgSpan, which mostly follows the last one */
} ClgColumnField;

enum { CLG_MOST_COLUMN_FIELDS = CLG_BLOCK_INKS + CLG_N_INKS };

typedef struct {
    size_t element_size;
    ClgColumnField fields[CLG_MOST_COLUMN_FIELDS + 1]; /* up to one of no size */
    bool in_trace; /* it is the next that the source's `read_spans` gives */
} ClgColumnLayout;

/* Stores a long array of numbers and returns it; or returns a paged one, for clg_array_free. */
void *clg_archive_loose_column(ClgArchive *archive, const void *array, uint32_t count,
                               const ClgColumnLayout *layout);

/* The same for one that the summary owns. An array that comes twice is stored once. */
void *clg_archive_column(ClgArchive *archive, const void *array, uint32_t count,
                         const ClgColumnLayout *layout);

/* The walks of the large structures. */
void clg_archive_analysis(ClgArchive *archive, ClgAnalysis *analysis);
void clg_archive_split(ClgArchive *archive, ClgBlockedSplit *split);
void clg_archive_summary(ClgArchive *archive, ClgSummary *summary);
void clg_archive_overview(ClgArchive *archive, const ClgSummary *summary, ClgOverview *overview);

/* These need a variable `archive`. NOLINTBEGIN(bugprone-macro-parentheses) */
#define SET(field, value)                                                                          \
    do {                                                                                           \
        void *set_value = (value);                                                                 \
        if (archive->is_reading)                                                                   \
            (field) = set_value;                                                                   \
    } while (0)
#define REQUIRE(condition) clg_archive_require(archive, condition)
#define NUMBER(field) clg_archive_number(archive, &(field), sizeof(field))
#define NUMBERS(fields)                                                                            \
    for (size_t each = 0; each < G_N_ELEMENTS(fields); each++)                                     \
    NUMBER((fields)[each])
#define BELOW(field, past) REQUIRE(NUMBER(field) < (uint64_t)(past))
#define FLAG(field) BELOW(field, 2)
#define INDEX(field, array) BELOW(field, archive->model->n_##array)
#define BELOW_OR_NONE(field, past) REQUIRE(NUMBER(field) < (past) || (field) == CLG_NONE)
#define INDEX_OR_NONE(field, array) BELOW_OR_NONE(field, archive->model->n_##array)
#define SPAN(field) (NUMBER((field).begin_ns), NUMBER((field).end_ns))
#define TEXT_OR_NULL(field) clg_archive_text(archive, (const char **)&(field))
#define TEXT(field) (TEXT_OR_NULL(field), REQUIRE((field) != NULL))
#define ARRAY(field, count)                                                                        \
    SET(field, clg_archive_array(archive, field, count, sizeof(__typeof__(*(field)))))

/* Runs the next statement for each element of an array, to which `name` then points. */
#define EACH(name, field, count)                                                                   \
    ARRAY(field, count);                                                                           \
    for (__typeof__(field) name = (field); (count) > 0 && name < (field) + (count); name++)

#define COLUMN(field, count, ...) PLACED_COLUMN(false, field, count, __VA_ARGS__)
#define PLACED_COLUMN(in_trace, field, count, ...)                                                 \
    SET(field, clg_archive_column(archive, field, count,                                           \
                                  &(ClgColumnLayout){sizeof *(field), {__VA_ARGS__}, in_trace}))
#define MEMBER(Type, member) offsetof(Type, member), sizeof((Type *)NULL)->member
#define FREE(Type, member)                                                                         \
    {                                                                                              \
        MEMBER(Type, member), .is_free = true                                                      \
    }
#define BOUND(Type, member, bound)                                                                 \
    {                                                                                              \
        MEMBER(Type, member), .past = (bound)                                                      \
    }
#define BOUND_OR_NONE(Type, member, bound)                                                         \
    {                                                                                              \
        MEMBER(Type, member), (bound), .may_be_none = true                                         \
    }
#define INDEXES(field, count, array)                                                               \
    COLUMN(field, count, {0, sizeof(ClgIndex), .past = archive->model->n_##array})
#define LEADING_SPAN                                                                               \
    {MEMBER(ClgSpan, begin_ns), .is_free = true, .begins_span = true}, FREE(ClgSpan, end_ns)
#define SPANS(field, count) COLUMN(field, count, LEADING_SPAN)
/* NOLINTEND(bugprone-macro-parentheses) */
