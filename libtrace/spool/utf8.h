/* Text as CPython and wchar_t hold it, whatever the locale. */
#pragma once

#include <stddef.h>

/* Writes as many of the `length` code points as fit, and a NUL. Each has `width` bytes, up to 4. */
void clg_utf8_encode(char *text, size_t size, const void *data, size_t length, size_t width);
