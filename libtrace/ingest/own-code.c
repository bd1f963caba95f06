#include "libtrace/ingest/own-code.h"

/* Best first. */
typedef enum {
    OWN_LINE,
    OWN_MODULE, /* without debug information */
    INSTALLED,  /* a library, or a header of one */
    NEVER,
} Ownership;

/* `patterns` are globs, with spaces between them. */
static bool matches_any(const char *text, const char *patterns)
{
    g_auto(GStrv) globs = g_strsplit(patterns, " ", -1);
    for (char **glob = globs; text != NULL && *glob != NULL; glob++) {
        if (g_pattern_match_simple(*glob, text))
            return true;
    }
    return false;
}

bool clg_module_is_runtime(const char *path)
{
    return matches_any(path, "*/libc.so* */ld-linux* */libstdc++.so* */libgomp.so* */lib?san.so* "
                             "*/libOpenCL*.so* */libclgantt*");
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
    bool in_cxx_binding = matches_any(frame->function, "_ZN2cl* _ZNK2cl*");
    return generated || in_cxx_binding || matches_any(frame->file, sources) ||
           matches_any(frame->module != NULL ? frame->module : frame->file, places);
}

static Ownership ownership_of(const ClgFrame *frame)
{
    if ((frame->module == NULL && frame->file == NULL) || clg_module_is_runtime(frame->module) ||
        g_strcmp0(frame->function, "_start") == 0)
        return NEVER;
    if (is_installed(frame))
        return INSTALLED;
    return frame->file != NULL ? OWN_LINE : OWN_MODULE;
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
