/* Bindings release the interpreter's lock around OpenCL calls, and taking it could deadlock, so its
 * API is out of reach. A thread's own frames hold still while it is in a call, and are read here by
 * their layout, for the releases of CPython whose layout is listed. */
#include "libtrace/record/sites/python.h"

#include "libtrace/record/base/linker.h"
#include "libtrace/record/base/process.h"
#include "libtrace/record/base/table.h"
#include "libtrace/spool/utf8.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    uint32_t version;              /* 0 if there is no interpreter */
    const ClgPythonLayout *layout; /* NULL unless that is known */
    void *(*this_thread)(void);
    int (*finalizing)(void);
    const void *code_type;
    uint32_t tid_offset;
} Interpreter;

/* NULL until clg_python_interpreter has looked. */
static const Interpreter *_Atomic python;

CLG_PER_PROCESS static ClgTable texts; /* copies of the names of files and functions, by hash */

static const char *pointer_at(uintptr_t object, size_t offset)
{
    return *(const char *const *)(object + offset);
}

static void *find_symbol(const char *name)
{
    return clg_real_dlsym(RTLD_DEFAULT, name);
}

static uint32_t find_version(void)
{
    /* The function, which is all that 3.9 and 3.10 have, writes to a static buffer. */
    const unsigned long *number = find_symbol("Py_Version");
    if (number != NULL)
        return (uint32_t)(*number >> 16);
    const char *(*describe)(void) = (const char *(*)(void))find_symbol("Py_GetVersion");
    if (describe == NULL)
        return 0;
    char *rest;
    unsigned long major = strtoul(describe(), &rest, 10);
    return (uint32_t)(major << 8 | strtoul(rest + 1, NULL, 10));
}

/* glibc makes a thread's clock from the tid in its description, and reads nothing else. So a
 * made-up description, in which each word holds its own offset, shows where that is. */
static uint32_t find_tid_offset(void)
{
    enum { N_WORDS = 256, CLOCK_KIND_BITS = 3 };
    uint32_t description[N_WORDS];
    for (uint32_t i = 0; i < N_WORDS; i++)
        description[i] = i * (uint32_t)sizeof *description;
    clockid_t clock = -1;
    pthread_getcpuclockid((pthread_t)description, &clock);
    return ~(uint32_t)clock >> CLOCK_KIND_BITS;
}

static void find_interpreter(Interpreter *found)
{
    found->version = find_version();
    /* Builds without the lock, and old ones that trace references, lay objects out differently. */
    if (found->version == 0 || find_symbol("_Py_MergeZeroLocalRefcount") != NULL ||
        (found->version < 0x030d && find_symbol("_Py_ForgetReference") != NULL))
        return;
    *(void **)&found->this_thread = find_symbol("PyGILState_GetThisThreadState");
    *(void **)&found->finalizing =
        find_symbol(found->version >= 0x030d ? "Py_IsFinalizing" : "_Py_IsFinalizing");
    found->code_type = find_symbol("PyCode_Type");
    found->tid_offset = find_tid_offset();
    if (found->this_thread != NULL && found->finalizing != NULL && found->code_type != NULL)
        found->layout = clg_python_layout(found->version);
}

static uintptr_t find_thread_state(void)
{
    return !python->finalizing() ? (uintptr_t)python->this_thread() : 0;
}

void clg_python_publish(ClgSpoolPython *published)
{
    if (python == NULL)
        return;
    published->version = python->version;
    published->is_readable = python->layout != NULL;
    if (python->layout == NULL || published->thread_state != 0)
        return;
    published->tid_offset = python->tid_offset;
    published->code_type = (uintptr_t)python->code_type;
    published->code_address = (uintptr_t)python->finalizing;
    published->thread_state = find_thread_state();
}

/* Threads may race through this. None waits for another, which may be waiting for the dynamic
 * linker. */
const void *clg_python_interpreter(void)
{
    if (python == NULL) {
        Interpreter *found = clg_allocate(NULL, sizeof *found);
        if (found == NULL)
            return NULL;
        find_interpreter(found);
        dlerror();
        const Interpreter *none = NULL;
        if (!atomic_compare_exchange_strong(&python, &none, found))
            free(found);
    }
    return python->layout != NULL ? (const void *)python->finalizing : NULL;
}

static uint32_t walk(ClgPythonPosition *positions)
{
    const ClgPythonLayout *at = python->layout;
    uintptr_t holder = find_thread_state();
    if (holder != 0 && at->thread_cframe != 0)
        holder = (uintptr_t)pointer_at(holder, at->thread_cframe);
    if (holder == 0)
        return 0;
    uint32_t count = 0;
    for (const char *frame = pointer_at(holder, at->current_frame);
         frame != NULL && count < CLG_MAX_SCRIPT_FRAMES;
         frame = pointer_at((uintptr_t)frame, at->frame_previous)) {
        ClgPythonPosition position = clg_python_position(at, frame);
        if (position.code == 0)
            continue;
        if (pointer_at(position.code, CLG_PY_OBJECT_TYPE) != python->code_type)
            break;
        if (clg_python_is_script(*(const int32_t *)(position.code + at->code_first_line)))
            positions[count++] = position;
    }
    return count;
}

static uint64_t hash_string(uint64_t hash, const char *string)
{
    ClgPythonCharacters characters = clg_python_characters(python->layout, string);
    return clg_hash_bytes(hash, string + characters.offset, characters.length * characters.width);
}

typedef struct {
    const uint8_t *table;
    size_t size;
    int32_t first;
} Lines;

static Lines lines_of(uintptr_t code)
{
    const char *bytes = pointer_at(code, python->layout->code_line_table);
    return (Lines){(const uint8_t *)bytes + CLG_PY_BYTES_DATA,
                   *(const size_t *)(bytes + CLG_PY_OBJECT_SIZE),
                   *(const int32_t *)(code + python->layout->code_first_line)};
}

/* New code reuses the addresses of code that was freed, and of its strings, and nothing tells when.
 * So this hashes all that decides a frame's file, function and line, which is several times as fast
 * as finding the line. */
uint64_t clg_python_stack_hash(void)
{
    ClgPythonPosition positions[CLG_MAX_SCRIPT_FRAMES];
    uint64_t hash = 0;
    for (uint32_t i = 0, count = walk(positions); i < count; i++) {
        uintptr_t code = positions[i].code;
        Lines lines = lines_of(code);
        hash = clg_hash_word(hash, (uint64_t)positions[i].offset);
        hash = clg_hash_word(hash, (uint64_t)lines.first);
        hash = clg_hash_bytes(hash, lines.table, lines.size);
        hash = hash_string(hash, pointer_at(code, python->layout->code_file));
        hash = hash_string(hash, pointer_at(code, python->layout->code_name));
    }
    return hash;
}

static const char *text_of(const char *string)
{
    ClgPythonCharacters characters = clg_python_characters(python->layout, string);
    if (characters.width == 0)
        return NULL;
    ClgSlot slot = clg_table_add(&texts, clg_hash_key(hash_string(characters.width, string)));
    char **kept = slot.value;
    if (kept != NULL && *kept == NULL) {
        char text[1024];
        clg_utf8_encode(text, sizeof text, string + characters.offset, characters.length,
                        characters.width);
        *kept = strdup(text);
    }
    const char *text = kept != NULL ? *kept : NULL;
    clg_slot_unlock(slot);
    return text;
}

uint32_t clg_python_lines(ClgScriptLine *script)
{
    const ClgPythonLayout *at = python->layout;
    ClgPythonPosition positions[CLG_MAX_SCRIPT_FRAMES];
    uint32_t count = walk(positions);
    for (uint32_t i = 0; i < count; i++) {
        uintptr_t code = positions[i].code;
        Lines lines = lines_of(code);
        script[i] = (ClgScriptLine){
            text_of(pointer_at(code, at->code_file)), text_of(pointer_at(code, at->code_name)),
            clg_python_line(at, lines.table, lines.size, lines.first, positions[i].offset)};
    }
    return count;
}
