#include "libtrace/kernel/replay/build.h"

#include "libtrace/capture/exchange/includes.h"
#include "libtrace/kernel/lines/stepping.h"
#include "libtrace/model/error.h"
#include "libtrace/model/phrase.h"
#include "libtrace/model/result-names.h"

#include <string.h>

#define LANGUAGE_3 "-cl-std=CL3.0"

typedef struct {
    const ClgOpenDevice *open;
    const ClgCodeUnit *unit;
    uint32_t first_text;
    bool is_simulated;
    char *checksum; /* names its headers, since a driver's cache may go by their names alone */
} Build;

static bool has_header(const char *path, void *unit)
{
    return clg_unit_find_header(unit, path) > 0;
}

static const char *name_header(const Build *build, guint index)
{
    return clg_phrase("%.16s-%u.h", build->checksum, index);
}

/* The simulator is to count by the lines as they stand. */
static void blank_line_directives(char *text)
{
    const char *rest = text;
    for (const char *at; (at = clg_directive_next(&rest, "line")) != NULL;) {
        char *line = text + (at - text);
        while (*line != '#')
            line--;
        memset(line, ' ', strcspn(line, "\n"));
    }
}

/* The name for the compiler's messages. */
static const char *name_text(const Build *build, const ClgSourceText *text, guint index)
{
    if (build->is_simulated)
        return clg_phrase(CLG_SIMULATED_NAME "%u", build->first_text + index);
    return clg_phrase_take(
        g_strescape(index > 0 && text->path != NULL ? text->path : "source", NULL));
}

/* Lets the compiler's messages name the lines of the files that the text came from. */
static void mark_origins(GString *text, const ClgSourceText *source)
{
    for (size_t at = text->len + 1; at-- > 0;) {
        for (guint i = 0; (at == 0 || text->str[at - 1] == '\n') && i < source->origins->len; i++) {
            const ClgOrigin *origin = &g_array_index(source->origins, ClgOrigin, i);
            if (origin->offset == (int64_t)at)
                g_string_insert(text, origin->offset,
                                clg_phrase("#line %d \"%s\"\n", (int)origin->first_line,
                                           clg_phrase_take(g_strescape(origin->path, NULL))));
        }
    }
}

/* The text, with each #include leading to the saved header. */
static char *rewrite(const Build *build, guint index)
{
    const ClgCodeUnit *unit = build->unit;
    const ClgSourceText *source = unit->texts->pdata[index];
    g_autoptr(GString) text = g_string_new(source->text);
    if (build->is_simulated)
        blank_line_directives(text->str);
    else
        mark_origins(text, source);
    ClgIncludeSearch search = {unit->options, unit->folder,
                               ((const ClgSourceText *)unit->texts->pdata[0])->text, has_header,
                               (void *)(uintptr_t)unit};
    GString *result = g_string_new(clg_phrase("#line 1 \"%s\"\n", name_text(build, source, index)));
    const char *done = text->str;
    ClgInclude found;
    for (const char *rest = done; clg_include_next(&search, source->path, &rest, &found);) {
        g_string_append_len(result, done, found.operand.first - done);
        g_string_append_printf(result, "\"%s\"",
                               name_header(build, clg_unit_find_header(unit, found.path)));
        done = found.operand.first + found.operand.length;
    }
    g_string_append_printf(result, "%s\n", done);
    return g_string_free(result, FALSE);
}

static cl_program create_from_source(Build *build, cl_int *result, GError **error)
{
    g_autoptr(GChecksum) sum = g_checksum_new(G_CHECKSUM_SHA1);
    for (guint i = 1; i < build->unit->texts->len; i++)
        g_checksum_update(sum, (guchar *)((ClgSourceText *)build->unit->texts->pdata[i])->text, -1);
    G_GNUC_UNUSED g_autofree char *checksum = build->checksum =
        g_strdup(g_checksum_get_string(sum));
    for (guint i = 1; i < build->unit->texts->len; i++) {
        g_autofree char *header = rewrite(build, i);
        if (!g_file_set_contents_full(name_header(build, i), header, -1,
                                      G_FILE_SET_CONTENTS_CONSISTENT, 0600, error))
            return NULL;
    }
    g_autofree char *source = rewrite(build, 0);
    return clg_cl.CreateProgramWithSource(build->open->context, 1, (const char *[]){source}, NULL,
                                          result);
}

static cl_program create(Build *build, GError **error)
{
    const ClgOpenDevice *open = build->open;
    const ClgCodeUnit *unit = build->unit;
    size_t size = 0;
    const unsigned char *bytes =
        unit->binary != NULL ? g_bytes_get_data(unit->binary, &size) : NULL;
    cl_int result = CL_SUCCESS;
    cl_program program = NULL;
    if (unit->kind == CLG_CODE_SOURCE)
        program = create_from_source(build, &result, error);
    else if (unit->kind == CLG_CODE_BINARY)
        program = clg_cl.CreateProgramWithBinary(open->context, 1, &open->device, &size, &bytes,
                                                 NULL, &result);
    else if (clg_cl.CreateProgramWithIL != NULL)
        program = clg_cl.CreateProgramWithIL(open->context, bytes, size, &result);
    else
        result = CL_INVALID_OPERATION;
    const char *what = unit->kind == CLG_CODE_BINARY ? "loading the binary" : "loading the program";
    return clg_opencl_check(result, what, error) ? program : NULL;
}

static bool is_standard(ClgWord option)
{
    static const char *const starts[] = {
        "-D",         "-U",       "-w",          "-cl-std", "-cl-single",    "-cl-denorms",
        "-cl-fp32",   "-cl-opt",  "-cl-uniform", "-cl-mad", "-cl-no-signed", "-cl-unsafe",
        "-cl-finite", "-cl-fast", "-cl-kernel",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(starts); i++) {
        if (g_str_has_prefix(option.first, starts[i]))
            return true;
    }
    return false;
}

/* Another vendor's compiler would refuse the options that the specification lacks. Folders for
 * headers are always left out, since a compiler may refuse one that does not exist. */
static char *choose_options(const char *options, bool is_foreign, const char *optimization,
                            const char *language)
{
    GString *chosen = g_string_new("-I.");
    for (ClgWord word; (word = clg_options_next(&options)).length > 0;) {
        bool is_kept = !g_str_has_prefix(word.first, "-I") && (!is_foreign || is_standard(word)) &&
                       (optimization == NULL || !clg_word_is(word, CLG_NO_OPTIMIZATION));
        if (clg_word_is(word, "-I") || clg_word_is(word, "-D") || clg_word_is(word, "-U")) {
            clg_options_next(&options);
            word.length = (size_t)(options - word.first);
        }
        if (language != NULL && clg_word_is(word, LANGUAGE_3))
            g_string_append_printf(chosen, " %s", language);
        else if (is_kept)
            g_string_append_printf(chosen, " %.*s", (int)word.length, word.first);
    }
    if (optimization != NULL)
        g_string_append_printf(chosen, " %s", optimization);
    return g_string_free(chosen, FALSE);
}

static bool check_build(const ClgOpenDevice *open, cl_program program, cl_int result,
                        GError **error)
{
    if (result == CL_SUCCESS)
        return true;
    size_t size = 0;
    if (program != NULL)
        clg_cl.GetProgramBuildInfo(program, open->device, CL_PROGRAM_BUILD_LOG, 0, NULL, &size);
    g_autofree char *log = g_malloc0(size + 1);
    if (size > 0)
        clg_cl.GetProgramBuildInfo(program, open->device, CL_PROGRAM_BUILD_LOG, size, log, NULL);
    return clg_refuse_usage(error, "the build failed with %s\n%s", clg_result_name(result),
                            g_strstrip(log));
}

/* `language` is the option that takes the place of OpenCL C 3.0's, or NULL. */
static cl_kernel build_kernel(const ClgOpenDevice *open, const ClgCapture *capture,
                              const ClgKernelCode *code, const char *optimization,
                              const char *language, GError **error)
{
    bool is_foreign = strcmp(open->about.platform, capture->platform) != 0 || optimization != NULL;
    g_autoptr(GPtrArray) programs = g_ptr_array_new();
    Build build = {open, .is_simulated = optimization != NULL};
    cl_program program = NULL;
    cl_int result = CL_SUCCESS;
    CLG_FOR_EACH (ClgCodeUnit, unit, code->units) {
        build.unit = unit;
        g_autofree char *options =
            choose_options(unit->options, is_foreign, optimization, language);
        if ((program = create(&build, error)) == NULL)
            return NULL;
        if (code->link_options == NULL)
            result = clg_cl.BuildProgram(program, 1, &open->device, options, NULL, NULL);
        else if (unit->kind != CLG_CODE_BINARY)
            result = clg_cl.CompileProgram(program, 1, &open->device, options, 0, NULL, NULL, NULL,
                                           NULL);
        if (!check_build(open, program, result, error))
            return NULL;
        g_ptr_array_add(programs, program);
        build.first_text += unit->texts->len;
    }
    if (code->link_options != NULL) {
        program = clg_cl.LinkProgram(open->context, 1, &open->device,
                                     is_foreign ? "" : code->link_options, programs->len,
                                     (const cl_program *)programs->pdata, NULL, NULL, &result);
        if (!check_build(open, program, result, error))
            return NULL;
    }
    cl_kernel kernel = clg_cl.CreateKernel(program, capture->kernel, &result);
    if (result == CL_INVALID_KERNEL_NAME)
        clg_refuse_usage(error, "the program has no kernel %s", capture->kernel);
    else
        clg_opencl_check(result, "making the kernel", error);
    return kernel;
}

/* Oclgrind cannot compile OpenCL C 3.0. That is 1.2 with optional parts of 2.0, of which Oclgrind
 * runs less. */
cl_kernel clg_replay_build(const ClgOpenDevice *open, const ClgCapture *capture,
                           const ClgKernelCode *code, const char *optimization, GError **error)
{
    if (optimization == NULL || !clg_code_has_option(code, LANGUAGE_3))
        return build_kernel(open, capture, code, optimization, NULL, error);
    cl_kernel kernel = build_kernel(open, capture, code, optimization, "-cl-std=CL1.2", NULL);
    return kernel != NULL ? kernel
                          : build_kernel(open, capture, code, optimization, "-cl-std=CL2.0", error);
}
