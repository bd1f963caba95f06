#include "libtrace/model/own-code.h"

#include "libtrace/model/keys.h"

#include <fnmatch.h>
#include <string.h>

/* `patterns` is a constant that holds globs, with spaces between them. */
static bool matches_any(const char *text, const char *patterns)
{
    char glob[32];
    for (const char *at = patterns; text != NULL && *at != '\0'; at += *at == ' ') {
        size_t length = strcspn(at, " ");
        g_strlcpy(glob, at, length + 1);
        at += length;
        /* Most fail at their first literal part, which is far quicker to look for. */
        const char *literal = glob + (glob[0] == '*');
        if (memmem(text, strlen(text), literal, strcspn(literal, "*?[")) != NULL &&
            fnmatch(glob, text, 0) == 0)
            return true;
    }
    return false;
}

bool clg_module_is_runtime(const char *path)
{
    const char *name = path != NULL && strchr(path, '/') != NULL ? strrchr(path, '/') + 1 : path;
    return matches_any(name, "libc.so* ld-linux* libstdc++.so* libgomp.so* lib?san.so* "
                             "libOpenCL*.so* libclgantt* libm.so* libgcc_s.so* libpthread.so* "
                             "linux-vdso*");
}

/* Language bindings, and the headers and generated code of libraries. */
static bool is_library(const ClgFrame *frame, bool is_string)
{
    static const char bindings[] = "*/bin/python3* */libpython3* */pyopencl/*.py */pyopencl/*.so "
                                   "*/pytools/*.py";
    static const char sources[] = "/usr/include/* /usr/local/include/* */include/c++/* */CL/*.h* "
                                  "*/opencl.hpp */cl.hpp */cl2.hpp */boost/compute/* */.cargo/* "
                                  "/rustc/*";
    bool is_generated = matches_any(frame->file, "<*") &&
                        !matches_any(frame->file, is_string ? "<stdin> <string>" : "<stdin>");
    return is_generated || matches_any(frame->function, "cl::* boost::compute::*") ||
           matches_any(frame->file, sources) ||
           matches_any(frame->module != NULL ? frame->module : frame->file, bindings);
}

static ClgOwner find_owner(const ClgFrame *frame, bool is_string)
{
    static const char installed[] = "/usr/bin/* /usr/lib/* /usr/lib64/* /lib/* /lib64/* "
                                    "/usr/local/lib/* */lib/python3* */site-packages/*";
    if ((frame->module == NULL && frame->file == NULL) || clg_module_is_runtime(frame->module) ||
        g_strcmp0(frame->function, "_start") == 0)
        return CLG_OWNER_RUNTIME;
    if (is_library(frame, is_string))
        return CLG_OWNER_LIBRARY;
    return matches_any(frame->module != NULL ? frame->module : frame->file, installed)
               ? CLG_OWNER_INSTALLED
               : CLG_OWNER_PROGRAM;
}

/* Python calls all code that it gets as text "<string>". That is the program only under `python
 * -c`, where it is the outermost frame. */
static bool runs_string(const ClgModel *model)
{
    for (const ClgStack *stack = model->stacks; stack < model->stacks + model->n_stacks; stack++) {
        const ClgFrame *frame =
            stack->count > 0 ? &model->frames[stack->first + stack->count - 1] : NULL;
        if (frame != NULL && g_strcmp0(frame->file, "<string>") == 0 &&
            g_strcmp0(frame->function, "<module>") == 0)
            return true;
    }
    return false;
}

void clg_find_owners(ClgModel *model)
{
    bool is_string = runs_string(model);
    g_autoptr(GHashTable) keys = clg_keys_new();
    g_autoptr(GArray) owners = g_array_new(FALSE, FALSE, sizeof(ClgOwner));
    for (ClgFrame *frame = model->frames; frame < model->frames + model->n_frames; frame++) {
        ClgKey key = {
            {(uintptr_t)frame->module, (uintptr_t)frame->file, (uintptr_t)frame->function}};
        ClgIndex known = clg_keys_number(keys, key);
        if (known == owners->len)
            g_array_append_val(owners, (ClgOwner){find_owner(frame, is_string)});
        frame->owner = MAX(frame->owner, g_array_index(owners, ClgOwner, known));
    }
}

typedef enum { HAS_LINE, HAS_NAME, HAS_ADDRESS, N_DETAILS } Detail;

static Detail detail_of(const ClgFrame *frame)
{
    return frame->file != NULL ? HAS_LINE : frame->function != NULL ? HAS_NAME : HAS_ADDRESS;
}

/* A frame with a lower rank is better to blame. */
static unsigned rank_of(const ClgFrame *frame)
{
    return frame->owner * N_DETAILS + detail_of(frame);
}

ClgIndex clg_innermost_own_frame(const ClgModel *model, ClgIndex stack)
{
    const ClgStack *frames = &model->stacks[stack];
    ClgIndex best = CLG_NONE;
    unsigned best_rank = CLG_OWNER_RUNTIME * N_DETAILS;
    for (ClgIndex i = frames->first; i < frames->first + frames->count && best_rank > 0; i++) {
        if (rank_of(&model->frames[i]) < best_rank) {
            best = i;
            best_rank = rank_of(&model->frames[i]);
        }
    }
    return best;
}

ClgIndex clg_own_caller(const ClgModel *model, ClgIndex stack, ClgIndex frame)
{
    const ClgStack *frames = &model->stacks[stack];
    for (ClgIndex i = frame + 1; frame != CLG_NONE && i < frames->first + frames->count; i++) {
        if (rank_of(&model->frames[i]) <= rank_of(&model->frames[frame]))
            return i;
    }
    return CLG_NONE;
}

uint32_t clg_own_path(const ClgModel *model, ClgIndex stack, ClgIndex path[CLG_DEEPEST_PATH])
{
    const ClgStack *frames = &model->stacks[stack];
    if (frames->own_frame == CLG_NONE)
        return 0;
    uint32_t count = 0;
    for (ClgIndex i = frames->first + frames->count;
         i-- > frames->first && count < CLG_DEEPEST_PATH;) {
        const ClgFrame *frame = &model->frames[i];
        if (i == frames->own_frame || (frame->owner <= model->frames[frames->own_frame].owner &&
                                       detail_of(frame) != HAS_ADDRESS))
            path[count++] = i;
    }
    return count;
}

const char *clg_find_query(const ClgModel *model, ClgIndex stack)
{
    const ClgStack *frames = &model->stacks[stack];
    const ClgFrame *frame = frames->count > 0 ? &model->frames[frames->first] : NULL;
    bool is_opencl = frame != NULL && frame->owner == CLG_OWNER_RUNTIME &&
                     matches_any(frame->function, "cl[A-Z]* OpenCL");
    return is_opencl ? frame->function : NULL;
}

const char *clg_find_callee(const ClgModel *model, ClgIndex stack)
{
    const char *query = stack != CLG_NONE ? clg_find_query(model, stack) : NULL;
    if (stack == CLG_NONE || query != NULL)
        return query;
    const ClgStack *frames = &model->stacks[stack];
    const char *of_runtime = NULL;
    for (ClgIndex i = frames->first; frames->own_frame != CLG_NONE && i < frames->own_frame; i++) {
        const ClgFrame *frame = &model->frames[i];
        if (frame->function != NULL && frame->owner != CLG_OWNER_RUNTIME)
            return frame->function;
        of_runtime = frame->function != NULL ? frame->function : of_runtime;
    }
    return of_runtime;
}
