#include "libtrace/inspect/python-stack.h"

#include "libtrace/model/model.h"
#include "libtrace/spool/utf8.h"

#include <glib.h>

enum {
    /* Threads end and code is freed, and others then get their addresses. */
    TRUSTED_US = 100000,
    MOST_THREADS = 1024,
    MOST_CODES = 16384,
    LONGEST_NAME = 1024,
    LARGEST_LINE_TABLE = 1 << 20,
};

typedef struct {
    int64_t checked_us;
    uintptr_t parts[3]; /* the addresses of its file, name and line table */
    int32_t first_line;
    const char *file;
    const char *name;
    size_t table_size;
    uint8_t table[];
} Code;

struct ClgPythonReader {
    ClgRemoteMemory *memory;
    const ClgSpoolPython *python;
    const ClgPythonLayout *layout;
    uintptr_t oldest_thread; /* the main one's state, which lasts */
    GHashTable *threads;     /* tid to the address of its state */
    int64_t listed_us;
    GHashTable *codes; /* by address */
    GStringChunk *strings;
};

ClgPythonReader *clg_python_reader_new(ClgRemoteMemory *memory, const ClgSpoolPython *python)
{
    ClgPythonReader reader = {memory, python, .threads = g_hash_table_new(NULL, NULL),
                              .codes = g_hash_table_new_full(NULL, NULL, NULL, g_free),
                              .strings = g_string_chunk_new(LONGEST_NAME)};
    return clg_duplicate(&reader, sizeof reader);
}

void clg_python_reader_free(ClgPythonReader *reader)
{
    g_hash_table_unref(reader->threads);
    g_hash_table_unref(reader->codes);
    g_string_chunk_free(reader->strings);
    g_free(reader);
}

/* A state holds its thread's pthread_t, which points to glibc's description of it. */
static pid_t tid_of(ClgPythonReader *reader, uintptr_t state)
{
    uintptr_t thread = clg_remote_word(reader->memory, state + reader->layout->thread_id);
    pid_t tid = 0;
    clg_remote_read(reader->memory, thread + reader->python->tid_offset, &tid, sizeof tid);
    return tid;
}

static void list_threads(ClgPythonReader *reader)
{
    uintptr_t state = reader->oldest_thread;
    if (state == 0 || tid_of(reader, state) != reader->memory->process.own)
        state = reader->python->thread_state;
    for (int i = 0; i < MOST_THREADS && state != 0; i++) {
        reader->oldest_thread = state;
        state = clg_remote_word(reader->memory, state + CLG_PY_THREAD_OLDER);
    }
    g_hash_table_remove_all(reader->threads);
    state = reader->oldest_thread;
    for (int i = 0; i < MOST_THREADS && state != 0; i++) {
        /* A thread that has not started yet has the id of the one that made it. */
        gpointer tid = GINT_TO_POINTER(tid_of(reader, state));
        if (!g_hash_table_contains(reader->threads, tid))
            g_hash_table_insert(reader->threads, tid, (gpointer)state);
        state = clg_remote_word(reader->memory, state + CLG_PY_THREAD_NEWER);
    }
}

static const char *read_string(ClgPythonReader *reader, uintptr_t string)
{
    char head[CLG_PY_STRING_STATE + 1];
    char data[LONGEST_NAME];
    char text[LONGEST_NAME];
    if (!clg_remote_read(reader->memory, string, head, sizeof head))
        return NULL;
    ClgPythonCharacters characters = clg_python_characters(reader->layout, head);
    if (characters.width == 0)
        return NULL;
    characters.length = MIN(characters.length, sizeof data / characters.width);
    if (!clg_remote_read(reader->memory, string + characters.offset, data,
                         characters.length * characters.width))
        return NULL;
    clg_utf8_encode(text, sizeof text, data, characters.length, characters.width);
    return g_string_chunk_insert_const(reader->strings, text);
}

static Code *read_code(ClgPythonReader *reader, const Code *head)
{
    size_t size = clg_remote_word(reader->memory, head->parts[2] + CLG_PY_OBJECT_SIZE);
    if (size > LARGEST_LINE_TABLE)
        return NULL;
    g_autofree Code *code = g_malloc(sizeof *code + size);
    *code = *head;
    code->file = read_string(reader, head->parts[0]);
    code->name = read_string(reader, head->parts[1]);
    code->table_size = size;
    bool is_whole =
        code->file != NULL && code->name != NULL &&
        clg_remote_read(reader->memory, head->parts[2] + CLG_PY_BYTES_DATA, code->table, size);
    return is_whole ? g_steal_pointer(&code) : NULL;
}

static const Code *find_code(ClgPythonReader *reader, uintptr_t address, int64_t now_us)
{
    const ClgPythonLayout *at = reader->layout;
    Code *code = g_hash_table_lookup(reader->codes, (gpointer)address);
    if (code != NULL && now_us - code->checked_us < TRUSTED_US)
        return code;
    if (clg_remote_word(reader->memory, address + CLG_PY_OBJECT_TYPE) != reader->python->code_type)
        return NULL;
    Code head = {now_us, .parts = {clg_remote_word(reader->memory, address + at->code_file),
                                   clg_remote_word(reader->memory, address + at->code_name),
                                   clg_remote_word(reader->memory, address + at->code_line_table)}};
    clg_remote_read(reader->memory, address + at->code_first_line, &head.first_line,
                    sizeof head.first_line);
    if (code != NULL && memcmp(code->parts, head.parts, sizeof head.parts) == 0 &&
        code->first_line == head.first_line) {
        code->checked_us = now_us;
        return code;
    }
    if (g_hash_table_size(reader->codes) >= MOST_CODES)
        g_hash_table_remove_all(reader->codes);
    code = read_code(reader, &head);
    g_hash_table_insert(reader->codes, (gpointer)address, code);
    return code;
}

static uintptr_t find_innermost_frame(ClgPythonReader *reader, pid_t tid, int64_t now_us)
{
    if (now_us - reader->listed_us >= TRUSTED_US ||
        (now_us - reader->listed_us >= TRUSTED_US / 10 &&
         !g_hash_table_contains(reader->threads, GINT_TO_POINTER(tid)))) {
        list_threads(reader);
        reader->listed_us = now_us;
    }
    const ClgPythonLayout *at = reader->layout;
    uintptr_t holder = (uintptr_t)g_hash_table_lookup(reader->threads, GINT_TO_POINTER(tid));
    if (at->thread_cframe != 0)
        holder = clg_remote_word(reader->memory, holder + at->thread_cframe);
    return clg_remote_word(reader->memory, holder + at->current_frame);
}

uint32_t clg_python_reader_read(ClgPythonReader *reader, pid_t tid,
                                ClgScriptFrame frames[CLG_MAX_SCRIPT_FRAMES])
{
    const ClgPythonLayout *at = reader->layout = clg_python_layout(reader->python->version);
    if (at == NULL || reader->python->thread_state == 0)
        return 0;
    int64_t now_us = g_get_monotonic_time();
    uintptr_t address = find_innermost_frame(reader, tid, now_us);
    uint32_t count = 0;
    for (int i = 0; address != 0 && i < 2 * CLG_MAX_SCRIPT_FRAMES && count < CLG_MAX_SCRIPT_FRAMES;
         i++) {
        char frame[CLG_PY_LARGEST_FRAME];
        if (!clg_remote_read(reader->memory, address, frame, sizeof frame))
            return 0;
        memcpy(&address, frame + at->frame_previous, sizeof address);
        ClgPythonPosition position = clg_python_position(at, frame);
        if (position.code == 0)
            continue;
        const Code *code = find_code(reader, position.code, now_us);
        if (code == NULL)
            return 0;
        if (!clg_python_is_script(code->first_line))
            continue;
        frames[count++] = (ClgScriptFrame){
            code->file, code->name,
            clg_python_line(at, code->table, code->table_size, code->first_line, position.offset)};
    }
    return count;
}
