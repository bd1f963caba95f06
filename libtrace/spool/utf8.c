#include "libtrace/spool/utf8.h"

#include <string.h>
#include <uchar.h>

static char *append(char *out, char32_t character)
{
    int trailing = (character >= 0x80) + (character >= 0x800) + (character >= 0x10000);
    static const unsigned char leads[] = {0, 0xc0, 0xe0, 0xf0};
    *out++ = (char)(leads[trailing] | character >> 6 * trailing);
    while (trailing-- > 0)
        *out++ = (char)(0x80 | (character >> 6 * trailing & 0x3f));
    return out;
}

void clg_utf8_encode(char *text, size_t size, const void *data, size_t length, size_t width)
{
    char *out = text;
    for (size_t i = 0; i < length && out + 5 < text + size; i++) {
        char32_t character = 0;
        memcpy(&character, (const char *)data + i * width, width);
        out = append(out, character & 0x1fffff);
    }
    *out = '\0';
}
