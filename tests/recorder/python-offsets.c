/* Compiled against a CPython's headers, this checks our layout for that version. */
#define Py_BUILD_CORE
#include <Python.h>
#if PY_VERSION_HEX >= 0x030e0000
#include <internal/pycore_interpframe_structs.h>
#elif PY_VERSION_HEX >= 0x030b0000
#include <internal/pycore_frame.h>
#else
#include <frameobject.h>
#endif

#include "libtrace/spool/python-layout.h"

static int n_wrong;

static void check(const char *what, size_t ours, size_t theirs)
{
    if (ours != theirs)
        n_wrong += printf("%s is %zu, not %zu\n", what, theirs, ours) > 0;
}

#define SAME(ours, Type, member) check(#Type "." #member, ours, offsetof(Type, member))

static void check_frames(const ClgPythonLayout *at)
{
#if PY_VERSION_HEX < 0x030b0000
    SAME(at->current_frame, PyThreadState, frame);
    SAME(at->code_name, PyCodeObject, co_name);
    SAME(at->frame_code, PyFrameObject, f_code);
    SAME(at->frame_previous, PyFrameObject, f_back);
    SAME(at->frame_instruction, PyFrameObject, f_lasti);
#else
    SAME(at->code_name, PyCodeObject, co_qualname);
    SAME(at->frame_previous, _PyInterpreterFrame, previous);
    SAME(at->frame_owner, _PyInterpreterFrame, owner);
    SAME(at->code_instructions, PyCodeObject, co_code_adaptive);
    check("the last owner of a script's frame", 2, FRAME_OWNED_BY_FRAME_OBJECT);
#if PY_VERSION_HEX < 0x030d0000
    SAME(at->thread_cframe, PyThreadState, cframe);
    SAME(at->current_frame, _PyCFrame, current_frame);
    SAME(at->frame_code, _PyInterpreterFrame, f_code);
    SAME(at->frame_instruction, _PyInterpreterFrame, prev_instr);
#else
    SAME(at->current_frame, PyThreadState, current_frame);
    SAME(at->frame_code, _PyInterpreterFrame, f_executable);
    SAME(at->frame_instruction, _PyInterpreterFrame, instr_ptr);
#endif
#endif
}

int main(void)
{
    const ClgPythonLayout *at = clg_python_layout(PY_VERSION_HEX >> 16);
    if (at == NULL)
        return puts("Python " PY_VERSION " is not listed") >= 0;
    check_frames(at);
    SAME(CLG_PY_THREAD_NEWER, PyThreadState, prev);
    SAME(CLG_PY_THREAD_OLDER, PyThreadState, next);
    SAME(at->thread_id, PyThreadState, thread_id);
    SAME(at->code_first_line, PyCodeObject, co_firstlineno);
    SAME(at->code_file, PyCodeObject, co_filename);
#if PY_VERSION_HEX < 0x030a0000
    SAME(at->code_line_table, PyCodeObject, co_lnotab);
#else
    SAME(at->code_line_table, PyCodeObject, co_linetable);
#endif
    SAME(CLG_PY_OBJECT_TYPE, PyObject, ob_type);
    SAME(CLG_PY_OBJECT_SIZE, PyVarObject, ob_size);
    SAME(CLG_PY_OBJECT_SIZE, PyASCIIObject, length);
    SAME(CLG_PY_BYTES_DATA, PyBytesObject, ob_sval);
    SAME(CLG_PY_STRING_STATE, PyASCIIObject, state);
    check("sizeof(PyASCIIObject)", at->ascii_data, sizeof(PyASCIIObject));
    check("sizeof(PyCompactUnicodeObject)", at->unicode_data, sizeof(PyCompactUnicodeObject));
    PyASCIIObject string = {.state = {.kind = 2, .compact = 1}};
    check("the width of characters", clg_python_characters(at, (const char *)&string).width, 2);
    return n_wrong;
}
