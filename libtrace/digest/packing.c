/* Elements are packed a field at a time, as differences. Two equal differences are followed by how
 * many more there are, so indexes that count up take next to nothing. */
#include "libtrace/digest/packing.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

uint8_t *clg_pack_number(uint8_t *out, uint64_t value)
{
    for (value = value << 1 ^ (0 - (value >> 63)); value >= 0x80; value >>= 7)
        *out++ = (uint8_t)(value | 0x80);
    *out++ = (uint8_t)value;
    return out;
}

bool clg_unpack_number(const uint8_t **at, const uint8_t *end, uint64_t *value)
{
    uint64_t bits = 0;
    for (unsigned shift = 0; shift < 64 && *at < end; shift += 7) {
        uint8_t byte = *(*at)++;
        bits |= (uint64_t)(byte & 0x7f) << shift;
        if (byte < 0x80) {
            *value = bits >> 1 ^ (0 - (bits & 1));
            return true;
        }
    }
    return false;
}

G_STATIC_ASSERT(G_BYTE_ORDER == G_LITTLE_ENDIAN);

/* The sizes are named, so that each copy is one instruction. */
static inline void copy_field(void *to, const void *from, size_t size)
{
    if (size == sizeof(uint64_t))
        memcpy(to, from, sizeof(uint64_t));
    else if (size == sizeof(uint32_t))
        memcpy(to, from, sizeof(uint32_t));
    else if (size == sizeof(uint8_t))
        memcpy(to, from, sizeof(uint8_t));
    else
        memcpy(to, from, sizeof(uint16_t));
}

uint64_t clg_field_get(const void *field, size_t size)
{
    uint64_t value = 0;
    copy_field(&value, field, size);
    return value;
}

void clg_field_set(void *field, size_t size, uint64_t value)
{
    copy_field(field, &value, size);
}

void clg_append_checksum(GByteArray *bytes)
{
    g_assert(bytes->data != NULL);
    uint32_t sum = XXH32(bytes->data, bytes->len, 0);
    g_byte_array_append(bytes, (uint8_t *)&sum, CLG_CHECKSUM_SIZE);
}

bool clg_checksum_holds(const uint8_t *bytes, size_t size)
{
    return bytes != NULL && size >= CLG_CHECKSUM_SIZE &&
           XXH32(bytes, size - CLG_CHECKSUM_SIZE, 0) ==
               clg_field_get(bytes + size - CLG_CHECKSUM_SIZE, CLG_CHECKSUM_SIZE);
}

static inline uint8_t *pack_sized_field(uint8_t *out, const char *field, size_t size, size_t stride,
                                        uint32_t count)
{
    uint64_t last = 0;
    uint64_t last_step = 0;
    for (uint32_t i = 0; i < count;) {
        uint64_t step = clg_field_get(field + i++ * stride, size) - last;
        last += step;
        out = clg_pack_number(out, step);
        if (step == last_step) {
            uint32_t first = i;
            for (; i < count && clg_field_get(field + i * stride, size) == last + step; i++)
                last += step;
            out = clg_pack_number(out, i - first);
        }
        last_step = step;
    }
    return out;
}

/* The usual sizes get a loop of their own, which need not ask for each element. */
static uint8_t *pack_field(uint8_t *out, const char *field, size_t size, size_t stride,
                           uint32_t count)
{
    if (size == sizeof(uint32_t))
        return pack_sized_field(out, field, sizeof(uint32_t), stride, count);
    if (size == sizeof(uint64_t))
        return pack_sized_field(out, field, sizeof(uint64_t), stride, count);
    return pack_sized_field(out, field, size, stride, count);
}

/* A span becomes the sums of all pauses and of all lengths so far, so that its differences are the
 * pause before it and its length. */
static void separate_pauses(char *elements, size_t stride, uint32_t count)
{
    uint64_t lengths = 0;
    for (uint32_t i = 0; i < count; i++) {
        uint64_t *span = (uint64_t *)(void *)(elements + i * stride);
        lengths += span[1] - span[0];
        span[0] = span[1] - lengths;
        span[1] = lengths;
    }
}

static void join_pauses(char *elements, size_t stride, uint32_t count)
{
    uint64_t lengths_before = 0;
    for (uint32_t i = 0; i < count; i++) {
        uint64_t *span = (uint64_t *)(void *)(elements + i * stride);
        uint64_t lengths = span[1];
        span[1] += span[0];
        span[0] += lengths_before;
        lengths_before = lengths;
    }
}

void clg_pack_elements(GByteArray *bytes, const ClgColumnLayout *layout, const void *elements,
                       uint32_t count)
{
    g_autofree char *changed = NULL;
    if (layout->fields[0].begins_span) {
        elements = changed = clg_duplicate(elements, count * layout->element_size);
        separate_pauses(changed, layout->element_size, count);
    }
    g_byte_array_set_size(bytes, CLG_MOST_COLUMN_FIELDS * 2 * CLG_LONGEST_NUMBER * count);
    uint8_t *out = bytes->data;
    for (const ClgColumnField *field = layout->fields; field->size > 0; field++)
        out = pack_field(out, (const char *)elements + field->offset, field->size,
                         layout->element_size, count);
    g_byte_array_set_size(bytes, (guint)(out - bytes->data));
    clg_append_checksum(bytes);
}

static inline bool fits(ClgColumnField field, uint64_t value)
{
    return field.is_free || value < field.past || (field.may_be_none && value == CLG_NONE);
}

bool clg_element_fits(const ClgColumnLayout *layout, const void *element)
{
    const ClgColumnField *field = layout->fields;
    while (field->size > 0 &&
           fits(*field, clg_field_get((const char *)element + field->offset, field->size)))
        field++;
    return field->size == 0;
}

static bool unpack_field(const uint8_t **at, const uint8_t *end, ClgColumnField field,
                         char *elements, size_t stride, uint32_t count)
{
    uint64_t last = 0;
    uint64_t last_step = 0;
    for (uint32_t i = 0; i < count;) {
        uint64_t step;
        uint64_t more = 0;
        if (!clg_unpack_number(at, end, &step) ||
            (step == last_step && (!clg_unpack_number(at, end, &more) || more >= count - i)))
            return false;
        for (uint64_t past = i + more + 1; i < past; i++) {
            last += step;
            if (!fits(field, last))
                return false;
            clg_field_set(elements + i * stride + field.offset, field.size, last);
        }
        last_step = step;
    }
    return true;
}

bool clg_unpack_elements(const uint8_t *bytes, size_t size, const ClgColumnLayout *layout,
                         void *elements, uint32_t count)
{
    bool is_sound = clg_checksum_holds(bytes, size);
    const uint8_t *at = bytes;
    for (const ClgColumnField *field = layout->fields; is_sound && field->size > 0; field++)
        is_sound = unpack_field(&at, bytes + size, *field, elements, layout->element_size, count);
    if (layout->fields[0].begins_span)
        join_pauses(elements, layout->element_size, count);
    return is_sound;
}
