/* Numbers and arrays of them in few bytes. */
#pragma once

#include "libtrace/digest/archive.h"

enum { CLG_LONGEST_NUMBER = 10, CLG_CHECKSUM_SIZE = 4 };

/* Seven bits a byte, lowest first, with the sign in the lowest bit. Returns the end. */
uint8_t *clg_pack_number(uint8_t *out, uint64_t value);

/* Returns false if the bytes end too soon. */
bool clg_unpack_number(const uint8_t **at, const uint8_t *end, uint64_t *value);

uint64_t clg_field_get(const void *field, size_t size);
void clg_field_set(void *field, size_t size, uint64_t value);

void clg_append_checksum(GByteArray *bytes);
bool clg_checksum_holds(const uint8_t *bytes, size_t size);

/* Replaces the bytes, and ends them with a checksum. */
void clg_pack_elements(GByteArray *bytes, const ClgColumnLayout *layout, const void *elements,
                       uint32_t count);

/* Returns false if the bytes are damaged, or a field is out of its bounds. */
bool clg_unpack_elements(const uint8_t *bytes, size_t size, const ClgColumnLayout *layout,
                         void *elements, uint32_t count);

/* Whether each of its fields is within its bounds. */
bool clg_element_fits(const ClgColumnLayout *layout, const void *element);
