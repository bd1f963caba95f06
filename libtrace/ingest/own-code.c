#include "libtrace/ingest/own-code.h"

#include <string.h>

/* Best first. */
typedef enum {
    OWN_LINE,
    OWN_MODULE, /* without debug information */
    INSTALLED,  /* a library, or a header of one */
    NEVER,
} Ownership;

static bool matches_any(const char *text, const char *const *patterns)
{
    for (; text != NULL && *patterns != NULL; patterns++) {
        if (g_pattern_match_simple(*patterns, text))
            return true;
    }
    return false;
}

bool clg_module_is_runtime(const char *path)
{
    static const char *const patterns[] = {
        "*/libc.so*",       "*/ld-linux*",   "*/libstdc++.so*", "*/libgomp.so*",
        "*/libOpenCL*.so*", "*/libclgantt*", "*/lib?san.so*",   NULL};
    return matches_any(path, patterns);
}

static bool is_installed(const ClgFrame *frame)
{
    static const char *const places[] = {"/usr/lib/*",
                                         "/usr/lib64/*",
                                         "/lib/*",
                                         "/lib64/*",
                                         "/usr/local/lib/*",
                                         "*/lib/python3*",
                                         "*/site-packages/*",
                                         "/usr/bin/*",
                                         "*/libpython3*",
                                         "*/bin/python3*",
                                         NULL};
    static const char *const sources[] = {"/usr/include/*",
                                          "/usr/local/include/*",
                                          "*/include/c++/*",
                                          "*/CL/*.h*",
                                          "*/opencl.hpp",
                                          "*/cl.hpp",
                                          "*/cl2.hpp",
                                          "*/boost/compute/*",
                                          "*/.cargo/*",
                                          "/rustc/*",
                                          NULL};
    static const char *const cxx_binding[] = {"_ZN2cl*", "_ZNK2cl*", NULL};
    static const char *const typed_in[] = {"<stdin>", "<string>", NULL};
    bool generated =
        frame->file != NULL && frame->file[0] == '<' && !matches_any(frame->file, typed_in);
    return generated || matches_any(frame->module != NULL ? frame->module : frame->file, places) ||
           matches_any(frame->file, sources) || matches_any(frame->function, cxx_binding);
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
