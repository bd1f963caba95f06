#include "libtrace/model/own-code.h"

#include <fnmatch.h>
#include <string.h>

/* Best first. */
typedef enum {
    OWN_LINE,
    OWN_SYMBOL, /* these two have no debug information */
    OWN_MODULE,
    INSTALLED_SYMBOL, /* these two are a library, or a header of one */
    INSTALLED,
    NEVER,
} Ownership;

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
        if (memmem(text, strlen(text), literal, strcspn(literal, "*?")) != NULL &&
            fnmatch(glob, text, 0) == 0)
            return true;
    }
    return false;
}

bool clg_module_is_runtime(const char *path)
{
    return matches_any(path, "*/libc.so* */ld-linux* */libstdc++.so* */libgomp.so* */lib?san.so* "
                             "*/libOpenCL*.so* */libclgantt* */libm.so* */libgcc_s.so* "
                             "*/libpthread.so* linux-vdso*");
}

static bool is_installed(const ClgFrame *frame)
{
    static const char places[] = "/usr/bin/* /usr/lib/* /usr/lib64/* /lib/* /lib64/* "
                                 "/usr/local/lib/* */bin/python3* */libpython3* */lib/python3* "
                                 "*/site-packages/* */pyopencl/*.py */pyopencl/*.so */pytools/*.py";
    static const char sources[] = "/usr/include/* /usr/local/include/* */include/c++/* */CL/*.h* "
                                  "*/opencl.hpp */cl.hpp */cl2.hpp */boost/compute/* */.cargo/* "
                                  "/rustc/*";
    bool generated =
        matches_any(frame->file, "<*") && !matches_any(frame->file, "<stdin> <string>");
    bool in_cxx_binding = matches_any(frame->function, "cl::*");
    return generated || in_cxx_binding || matches_any(frame->file, sources) ||
           matches_any(frame->module != NULL ? frame->module : frame->file, places);
}

static Ownership ownership_of(const ClgFrame *frame)
{
    if ((frame->module == NULL && frame->file == NULL) || clg_module_is_runtime(frame->module) ||
        g_strcmp0(frame->function, "_start") == 0)
        return NEVER;
    if (is_installed(frame))
        return frame->function != NULL ? INSTALLED_SYMBOL : INSTALLED;
    if (frame->file != NULL)
        return OWN_LINE;
    return frame->function != NULL ? OWN_SYMBOL : OWN_MODULE;
}

ClgIndex clg_find_own_frame(const ClgModel *model, ClgIndex first, uint32_t count)
{
    ClgIndex best = CLG_NONE;
    Ownership best_ownership = NEVER;
    for (ClgIndex frame = first; frame < first + count && best_ownership != OWN_LINE; frame++) {
        Ownership ownership = ownership_of(&model->frames[frame]);
        if (ownership < best_ownership) {
            best = frame;
            best_ownership = ownership;
        }
    }
    return best;
}

uint32_t clg_own_path(const ClgModel *model, ClgIndex stack, ClgIndex path[CLG_DEEPEST_PATH])
{
    const ClgStack *frames = &model->stacks[stack];
    if (frames->own_frame == CLG_NONE)
        return 0;
    Ownership worst = ownership_of(&model->frames[frames->own_frame]) >= INSTALLED_SYMBOL
                          ? INSTALLED_SYMBOL
                          : OWN_SYMBOL;
    uint32_t count = 0;
    for (ClgIndex frame = frames->first + frames->count;
         frame-- > frames->first && count < CLG_DEEPEST_PATH;) {
        Ownership ownership = ownership_of(&model->frames[frame]);
        if (frame == frames->own_frame || (ownership <= worst && ownership != OWN_MODULE))
            path[count++] = frame;
    }
    return count;
}

const char *clg_find_callee(const ClgModel *model, ClgIndex stack)
{
    const ClgStack *frames = &model->stacks[stack];
    const char *of_runtime = NULL;
    for (ClgIndex i = frames->first; frames->own_frame != CLG_NONE && i < frames->own_frame; i++) {
        const ClgFrame *frame = &model->frames[i];
        if (frame->function != NULL && !clg_module_is_runtime(frame->module))
            return frame->function;
        of_runtime = frame->function != NULL ? frame->function : of_runtime;
    }
    return of_runtime;
}
