#include "libtrace/spool/python-layout.h"

#include <string.h>
#include <uchar.h>

static const ClgPythonLayout layouts[] = {
    {0x0309, 176, 0, 24, 32, 24, 104, 0, 40, 104, 112, 120, 0, 48, 72},
    {0x030a, 176, 0, 24, 32, 24, 96, 0, 40, 104, 112, 120, 0, 48, 72},
    {0x030b, 152, 56, 8, 32, 48, 56, 69, 72, 112, 128, 136, 184, 48, 72},
    {0x030c, 136, 56, 0, 0, 8, 56, 70, 68, 112, 128, 136, 192, 40, 56},
    {0x030d, 152, 0, 72, 0, 8, 56, 70, 68, 112, 128, 136, 200, 40, 56},
    {0x030e, 152, 0, 72, 0, 8, 56, 74, 68, 112, 128, 136, 208, 40, 56},
    {0x030f, 176, 0, 72, 0, 8, 56, 74, 68, 112, 128, 136, 208, 40, 56},
};

enum {
    FIRST_INTERNAL_OWNER = 3,
    REFERENCE_TAGS = 3,
    INSTRUCTION_SIZE = 2,
    STATE_COMPACT = 1 << 5,
    STATE_ASCII = 1 << 6,
};

const ClgPythonLayout *clg_python_layout(uint32_t version)
{
    for (size_t i = 0; i < sizeof layouts / sizeof *layouts && sizeof(void *) == 8; i++) {
        if (layouts[i].version == version)
            return &layouts[i];
    }
    return NULL;
}

static uintptr_t word_at(const char *object, size_t offset)
{
    uintptr_t word;
    memcpy(&word, object + offset, sizeof word);
    return word;
}

ClgPythonPosition clg_python_position(const ClgPythonLayout *layout, const char *frame)
{
    if (layout->frame_owner != 0 && frame[layout->frame_owner] >= FIRST_INTERNAL_OWNER)
        return (ClgPythonPosition){0};
    uintptr_t code = word_at(frame, layout->frame_code) & ~(uintptr_t)REFERENCE_TAGS;
    uintptr_t instruction = word_at(frame, layout->frame_instruction);
    if (layout->code_instructions == 0)
        return (ClgPythonPosition){code, (ptrdiff_t)(int32_t)instruction *
                                             (layout->version >= 0x030a ? INSTRUCTION_SIZE : 1)};
    return (ClgPythonPosition){code, (ptrdiff_t)(instruction - code - layout->code_instructions)};
}

ClgPythonCharacters clg_python_characters(const ClgPythonLayout *layout, const char *string)
{
    uint8_t state = (uint8_t)string[CLG_PY_STRING_STATE];
    size_t width = state >> 2 & 7;
    if (!(state & STATE_COMPACT) || width > sizeof(char32_t))
        return (ClgPythonCharacters){0};
    return (ClgPythonCharacters){state & STATE_ASCII ? layout->ascii_data : layout->unicode_data,
                                 word_at(string, CLG_PY_OBJECT_SIZE), width};
}

/* One entry of a line table: so many bytes of code, so many lines on. */
typedef struct {
    size_t size;
    ptrdiff_t n_code_bytes;
    int64_t n_lines;
} Entry;

/* 3.10 has pairs of those two. So has 3.9, but there the lines come after the code. */
static Entry read_pair(const uint8_t *at, size_t left, bool is_oldest)
{
    enum { NO_LINE = -128 };
    int n_lines = left > 1 ? (at[1] ^ 0x80) - 0x80 : 0;
    return (Entry){2, at[0], n_lines == NO_LINE && !is_oldest ? 0 : n_lines};
}

/* Later, a first byte with its top bit set gives the length and a form. Some forms imply the number
 * of lines, and in two it follows: six bits to a byte, with the sign in the lowest. */
static Entry read_location(const uint8_t *at, size_t left)
{
    enum { SAME_LINE = 10, NO_COLUMNS = 13, NO_LOCATION = 15, MORE = 64, LONGEST_NUMBER = 6 };
    int form = at[0] >> 3 & 15;
    Entry entry = {1, (ptrdiff_t)((at[0] & 7) + 1) * INSTRUCTION_SIZE, 0};
    while (entry.size < left && at[entry.size] < 0x80)
        entry.size++;
    if (form > SAME_LINE && form < NO_COLUMNS) {
        entry.n_lines = form - SAME_LINE;
    } else if (form >= NO_COLUMNS && form != NO_LOCATION) {
        int64_t number = 0;
        for (size_t i = 1; i < entry.size && i <= LONGEST_NUMBER && (i == 1 || at[i - 1] & MORE);
             i++)
            number |= (int64_t)(at[i] & (MORE - 1)) << 6 * (i - 1);
        entry.n_lines = number & 1 ? -(number >> 1) : number >> 1;
    }
    return entry;
}

uint32_t clg_python_line(const ClgPythonLayout *layout, const uint8_t *table, size_t size,
                         int32_t first_line, ptrdiff_t offset)
{
    int64_t line = first_line;
    bool is_oldest = layout->version < 0x030a;
    for (size_t at = 0; at < size && offset >= 0;) {
        Entry entry = layout->code_instructions == 0 ? read_pair(table + at, size - at, is_oldest)
                                                     : read_location(table + at, size - at);
        at += entry.size;
        offset -= entry.n_code_bytes;
        line += is_oldest && offset < 0 ? 0 : entry.n_lines;
    }
    return line > 0 && line <= INT32_MAX ? (uint32_t)line : 0;
}
