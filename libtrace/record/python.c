/* Bindings release the interpreter's lock around OpenCL calls, and taking it could deadlock, so its
 * API is out of reach. A thread's own frames hold still while it is in a call, and are read here by
 * their layout, for the releases of CPython whose layout is listed. */
#include "libtrace/record/python.h"

#include "libtrace/record/route.h"
#include "libtrace/record/session.h"
#include "libtrace/record/table.h"
#include "libtrace/record/text.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>
#include <uchar.h>

/* Offsets in bytes. */
typedef struct {
    unsigned long version;
    size_t thread_cframe; /* 0 where the thread state holds the frame itself */
    size_t current_frame;
    size_t frame_code;
    size_t frame_previous;
    size_t frame_owner;
    size_t code_first_line;
    size_t code_instructions;
    size_t ascii_data;
    size_t unicode_data;
} Layout;

static const Layout layouts[] = {
    {0x030b, 56, 8, 32, 48, 69, 72, 184, 48, 72},
    {0x030c, 56, 0, 0, 8, 70, 68, 192, 40, 56},
    {0x030d, 0, 72, 0, 8, 70, 68, 200, 40, 56},
};

enum {
    OBJECT_TYPE = 8,
    FRAME_INSTRUCTION = 56,
    OWNED_BY_C_STACK = 3,
    CODE_FILE = 112,
    CODE_NAME = 128,
    CODE_LINE_TABLE = 136,
    BYTES_SIZE = 16,
    BYTES_DATA = 32,
    STRING_LENGTH = 16,
    STRING_STATE = 32,
    STATE_COMPACT = 1 << 5,
    STATE_ASCII = 1 << 6,
};

typedef struct {
    const Layout *layout; /* NULL if there is no interpreter of a known version */
    void *(*this_thread)(void);
    int (*finalizing)(void);
    int (*line_of)(const void *code, int offset);
    const void *code_type;
} Interpreter;

/* NULL until clg_python_interpreter has looked. */
static const Interpreter *_Atomic python;

typedef struct {
    const char *code;
    ptrdiff_t offset; /* of the instruction */
} Position;

static const char *pointer_at(const char *object, size_t offset)
{
    return *(const char *const *)(object + offset);
}

static const Layout *find_interpreter(Interpreter *found)
{
    const unsigned long *version = clg_real_dlsym(RTLD_DEFAULT, "Py_Version");
    /* Builds without the lock, and those that trace references, lay objects out differently. */
    if (version == NULL || sizeof(void *) != 8 ||
        clg_real_dlsym(RTLD_DEFAULT, "_Py_MergeZeroLocalRefcount") != NULL ||
        clg_real_dlsym(RTLD_DEFAULT, "_Py_ForgetReference") != NULL)
        return NULL;
    *(void **)&found->this_thread = clg_real_dlsym(RTLD_DEFAULT, "PyGILState_GetThisThreadState");
    *(void **)&found->line_of = clg_real_dlsym(RTLD_DEFAULT, "PyCode_Addr2Line");
    *(void **)&found->finalizing = clg_real_dlsym(
        RTLD_DEFAULT, *version >> 16 >= 0x030d ? "Py_IsFinalizing" : "_Py_IsFinalizing");
    found->code_type = clg_real_dlsym(RTLD_DEFAULT, "PyCode_Type");
    if (!found->this_thread || !found->line_of || !found->finalizing || !found->code_type)
        return NULL;
    for (size_t i = 0; i < sizeof layouts / sizeof *layouts; i++) {
        if (layouts[i].version == *version >> 16)
            return &layouts[i];
    }
    return NULL;
}

/* Threads may race through this. None waits for another, which may be waiting for the dynamic
 * linker. */
const void *clg_python_interpreter(void)
{
    if (python == NULL) {
        Interpreter *found = clg_session_allocate(NULL, sizeof *found);
        if (found == NULL)
            return NULL;
        found->layout = find_interpreter(found);
        dlerror();
        const Interpreter *none = NULL;
        if (!atomic_compare_exchange_strong(&python, &none, found))
            free(found);
    }
    return python->layout != NULL ? (const void *)python->line_of : NULL;
}

static uint32_t walk(Position *positions)
{
    const Layout *at = python->layout;
    const char *holder = !python->finalizing() ? python->this_thread() : NULL;
    if (holder != NULL && at->thread_cframe != 0)
        holder = pointer_at(holder, at->thread_cframe);
    if (holder == NULL)
        return 0;
    uint32_t count = 0;
    for (const char *frame = pointer_at(holder, at->current_frame);
         frame != NULL && count < CLG_MAX_SCRIPT_FRAMES;
         frame = pointer_at(frame, at->frame_previous)) {
        if (frame[at->frame_owner] == OWNED_BY_C_STACK)
            continue;
        const char *code = pointer_at(frame, at->frame_code);
        if (code == NULL || pointer_at(code, OBJECT_TYPE) != python->code_type)
            break;
        positions[count++] =
            (Position){code, pointer_at(frame, FRAME_INSTRUCTION) - (code + at->code_instructions)};
    }
    return count;
}

typedef struct {
    const char *data; /* NULL for a string that is not held in one block */
    size_t length;
    size_t width; /* of a character, in bytes */
} Characters;

static Characters characters_of(const char *string)
{
    uint32_t state = *(const uint32_t *)(string + STRING_STATE);
    size_t width = state >> 2 & 7;
    if (!(state & STATE_COMPACT) || width > sizeof(char32_t))
        return (Characters){0};
    const Layout *at = python->layout;
    return (Characters){string + (state & STATE_ASCII ? at->ascii_data : at->unicode_data),
                        *(const size_t *)(string + STRING_LENGTH), width};
}

static uint64_t hash_string(uint64_t hash, const char *string)
{
    Characters characters = characters_of(string);
    return clg_hash_bytes(hash, characters.data, characters.length * characters.width);
}

/* New code reuses the addresses of code that was freed, and of its strings, and nothing tells when.
 * So this hashes all that decides a frame's file, function and line, which is several times as fast
 * as finding the line. */
uint64_t clg_python_stack_hash(void)
{
    Position positions[CLG_MAX_SCRIPT_FRAMES];
    uint64_t hash = 0;
    for (uint32_t i = 0, count = walk(positions); i < count; i++) {
        const char *code = positions[i].code;
        const char *lines = pointer_at(code, CODE_LINE_TABLE);
        hash = clg_hash_word(hash, (uint64_t)positions[i].offset);
        hash = clg_hash_word(hash, *(const uint32_t *)(code + python->layout->code_first_line));
        hash = clg_hash_bytes(hash, lines + BYTES_DATA, *(const size_t *)(lines + BYTES_SIZE));
        hash = hash_string(hash, pointer_at(code, CODE_FILE));
        hash = hash_string(hash, pointer_at(code, CODE_NAME));
    }
    return hash;
}

static char *append_utf8(char *out, char32_t character)
{
    int trailing = (character >= 0x80) + (character >= 0x800) + (character >= 0x10000);
    static const unsigned char leads[] = {0, 0xc0, 0xe0, 0xf0};
    *out++ = (char)(leads[trailing] | character >> 6 * trailing);
    while (trailing-- > 0)
        *out++ = (char)(0x80 | (character >> 6 * trailing & 0x3f));
    return out;
}

static ClgSpoolId string_id(const char *string)
{
    Characters characters = characters_of(string);
    if (characters.data == NULL)
        return 0;
    if (characters.data == string + python->layout->ascii_data)
        return clg_text_id(characters.data);
    char text[1024];
    char *out = text;
    for (size_t i = 0; i < characters.length && out + 5 < text + sizeof text; i++) {
        char32_t character = 0;
        memcpy(&character, characters.data + i * characters.width, characters.width);
        out = append_utf8(out, character & 0x1fffff);
    }
    *out = '\0';
    return clg_text_id(text);
}

uint32_t clg_python_frames(ClgSpoolFrame *frames)
{
    Position positions[CLG_MAX_SCRIPT_FRAMES];
    uint32_t count = walk(positions);
    for (uint32_t i = 0; i < count; i++) {
        const char *code = positions[i].code;
        int line = python->line_of(code, (int)positions[i].offset);
        frames[i] = (ClgSpoolFrame){.offset = line > 0 ? (uint64_t)line : 0,
                                    .script_file = string_id(pointer_at(code, CODE_FILE)),
                                    .script_function = string_id(pointer_at(code, CODE_NAME))};
    }
    return count;
}
