/* Where CPython keeps what names a line of a script. The recorder reads that inside the program,
 * and the sampler from outside. tests/recorder/python-offsets.c checks it against the headers. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { CLG_MAX_SCRIPT_FRAMES = 32 };

/* Offsets in bytes, on 64-bit machines. */
typedef struct {
    uint32_t version; /* 0x030c for 3.12 */
    size_t thread_id;
    size_t thread_cframe; /* 0 where the thread state holds the frame itself */
    size_t current_frame;
    size_t frame_code;
    size_t frame_previous;
    size_t frame_instruction; /* a pointer, or an index where code_instructions is 0 */
    size_t frame_owner;       /* 0 where every frame is a script's */
    size_t code_first_line;
    size_t code_file;
    size_t code_name;
    size_t code_line_table;
    size_t code_instructions;
    size_t ascii_data;
    size_t unicode_data;
} ClgPythonLayout;

/* The same in all listed versions. */
enum {
    CLG_PY_THREAD_NEWER = 0,
    CLG_PY_THREAD_OLDER = 8,
    CLG_PY_OBJECT_TYPE = 8,
    CLG_PY_OBJECT_SIZE = 16, /* of bytes and of strings */
    CLG_PY_BYTES_DATA = 32,
    CLG_PY_STRING_STATE = 32,
    CLG_PY_LARGEST_FRAME = 112, /* as far as any field above lies */
};

/* NULL for a version that is not listed. */
const ClgPythonLayout *clg_python_layout(uint32_t version);

/* What a frame runs. `code` is 0 for a frame of the interpreter's own. */
typedef struct {
    uintptr_t code;
    ptrdiff_t offset; /* of the instruction, in bytes */
} ClgPythonPosition;

ClgPythonPosition clg_python_position(const ClgPythonLayout *layout, const char *frame);

/* From 3.13 the interpreter puts a frame of its own under each constructor. It looks like a
 * script's, but its code has no first line. */
static inline bool clg_python_is_script(int32_t first_line)
{
    return first_line > 0;
}

/* Where a string's characters lie. `width` is 0 if they are not in one block with it. */
typedef struct {
    size_t offset;
    size_t length;
    size_t width; /* of a character, in bytes */
} ClgPythonCharacters;

ClgPythonCharacters clg_python_characters(const ClgPythonLayout *layout, const char *string);

/* The line of an instruction, or 0. The table may hold anything. */
uint32_t clg_python_line(const ClgPythonLayout *layout, const uint8_t *table, size_t size,
                         int32_t first_line, ptrdiff_t offset);
