#include "libtrace/capture/mode/recipes.h"

#include "libtrace/capture/exchange/exchange.h"
#include "libtrace/capture/exchange/includes.h"
#include "libtrace/record/dispatch/mode.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MOST_HEADERS = 1024 };

/* By a program's id, which a kernel keeps after the program is released. */
CLG_PER_PROCESS static ClgTable codes;   /* of ClgProgramRecipe: its unit, as it was created */
CLG_PER_PROCESS static ClgTable recipes; /* of ClgProgramRecipe: all, as it was last built */

static void append(ClgProgramRecipe *recipe, const void *bytes, size_t size)
{
    char *grown = recipe->is_lost ? NULL : realloc(recipe->bytes, recipe->size + size + 1);
    recipe->is_lost = grown == NULL;
    if (grown == NULL)
        return;
    if (size > 0)
        memcpy(grown + recipe->size, bytes, size);
    recipe->bytes = grown;
    recipe->size += size;
    grown[recipe->size] = '\0';
}

static void add_piece(ClgProgramRecipe *recipe, ClgPieceKind kind, uint64_t index,
                      const void *bytes, size_t size)
{
    append(recipe, &(ClgPieceHead){kind, index, size}, sizeof(ClgPieceHead));
    append(recipe, bytes, size);
}

static void add_text(ClgProgramRecipe *recipe, ClgPieceKind kind, const char *text)
{
    add_piece(recipe, kind, 0, text, text != NULL ? strlen(text) : 0);
}

static ClgProgramRecipe find(ClgTable *table, ClgObjectId program)
{
    ClgProgramRecipe recipe = {.is_lost = true};
    if (program != 0)
        clg_table_get(table, clg_number_key(program), &recipe, sizeof recipe);
    return recipe;
}

ClgProgramRecipe clg_recipe_find(ClgObjectId program)
{
    ClgProgramRecipe recipe = find(&recipes, program);
    return recipe.is_lost ? (ClgProgramRecipe){0} : recipe;
}

static cl_program keep(ClgTable *table, cl_program program, ClgProgramRecipe recipe)
{
    ClgObjectId id = clg_program_find(program).id;
    if (id != 0)
        clg_table_set(table, clg_number_key(id), &recipe, sizeof recipe);
    else
        free(recipe.bytes);
    return program;
}

static void add_recipe(ClgProgramRecipe *whole, ClgTable *table, cl_program program)
{
    ClgProgramRecipe part = find(table, clg_program_find(program).id);
    whole->is_lost |= part.is_lost;
    append(whole, part.bytes, part.size);
}

/* A source is one piece after the head of its unit, and so ends with the recipe's NUL. */
static const char *source_of(cl_program program)
{
    ClgProgramRecipe code = find(&codes, clg_program_find(program).id);
    bool is_source =
        !code.is_lost && ((const ClgPieceHead *)(void *)code.bytes)->index == CLG_CODE_SOURCE;
    return is_source ? code.bytes + 2 * sizeof(ClgPieceHead) : "";
}

cl_program clg_on_clCreateProgramWithSource(ClgInvocation *call, cl_context context, cl_uint count,
                                            const char **strings, const size_t *lengths,
                                            cl_int *error)
{
    cl_program program =
        clg_pass_clCreateProgramWithSource(call, context, count, strings, lengths, error);
    if (program == NULL)
        return NULL;
    ClgProgramRecipe text = {0};
    for (cl_uint i = 0; i < count; i++)
        append(&text, strings[i],
               strnlen(strings[i],
                       lengths != NULL && lengths[i] != 0 ? lengths[i] : CLG_LARGEST_SOURCE));
    ClgProgramRecipe code = {.is_lost = text.is_lost};
    add_piece(&code, CLG_PIECE_UNIT, CLG_CODE_SOURCE, NULL, 0);
    add_piece(&code, CLG_PIECE_CODE, 0, text.bytes, text.size);
    free(text.bytes);
    return keep(&codes, program, code);
}

cl_program clg_on_clCreateProgramWithIL(ClgInvocation *call, cl_context context, const void *il,
                                        size_t length, cl_int *error)
{
    cl_program program = clg_pass_clCreateProgramWithIL(call, context, il, length, error);
    if (program == NULL)
        return NULL;
    ClgProgramRecipe code = {0};
    add_piece(&code, CLG_PIECE_UNIT, CLG_CODE_IL, NULL, 0);
    add_piece(&code, CLG_PIECE_CODE, 0, il, length);
    return keep(&codes, program, code);
}

cl_program clg_on_clCreateProgramWithBinary(ClgInvocation *call, cl_context context, cl_uint count,
                                            const cl_device_id *devices, const size_t *lengths,
                                            const unsigned char **binaries, cl_int *statuses,
                                            cl_int *error)
{
    cl_program program = clg_pass_clCreateProgramWithBinary(call, context, count, devices, lengths,
                                                            binaries, statuses, error);
    if (clg_program_find(program).id == 0)
        return program;
    ClgProgramRecipe code = {0};
    add_piece(&code, CLG_PIECE_UNIT, CLG_CODE_BINARY, NULL, 0);
    for (cl_uint i = 0; i < count; i++)
        add_piece(&code, CLG_PIECE_CODE, (uintptr_t)devices[i], binaries[i], lengths[i]);
    return keep(&codes, program, code);
}

typedef struct {
    uint32_t count;
    struct {
        char *path;
        char *text;
    } all[MOST_HEADERS];
} Headers;

/* NULL unless it is a readable file of text. */
static char *read_header(const char *path)
{
    struct stat status;
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode) || status.st_size > CLG_LARGEST_SOURCE)
        return NULL;
    CLG_WITHOUT_CANCELLATION;
    int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return NULL;
    char *text = calloc((size_t)status.st_size + 1, 1);
    if (text != NULL && read(file, text, (size_t)status.st_size) < 0)
        *text = '\0';
    close(file);
    return text;
}

/* Takes `text`, which may be NULL. */
static bool add_header(Headers *headers, const char *path, char *text)
{
    char *copy = text != NULL && headers->count < MOST_HEADERS ? strdup(path) : NULL;
    if (copy == NULL) {
        free(text);
        return false;
    }
    headers->all[headers->count].path = copy;
    headers->all[headers->count++].text = text;
    return true;
}

static bool has_header(const char *path, void *data)
{
    Headers *headers = data;
    for (uint32_t i = 0; i < headers->count; i++) {
        if (strcmp(headers->all[i].path, path) == 0)
            return true;
    }
    return *path == '/' && add_header(headers, path, read_header(path));
}

static void add_headers(ClgProgramRecipe *recipe, const ClgIncludeSearch *search, Headers *headers)
{
    ClgInclude found;
    for (const char *rest = search->source; clg_include_next(search, NULL, &rest, &found);) {
    }
    for (uint32_t i = 0; i < headers->count; i++) {
        for (const char *rest = headers->all[i].text;
             clg_include_next(search, headers->all[i].path, &rest, &found);) {
        }
    }
    for (uint32_t i = 0; i < headers->count; i++) {
        add_text(recipe, CLG_PIECE_HEADER_PATH, headers->all[i].path);
        add_text(recipe, CLG_PIECE_HEADER, headers->all[i].text);
        free(headers->all[i].path);
        free(headers->all[i].text);
    }
}

/* Before the build, whose callback may launch a kernel. */
static void note_build(cl_program program, const char *options, cl_uint n_headers,
                       const cl_program *given, const char **names)
{
    Headers *headers = calloc(1, sizeof *headers);
    char *folder = getcwd(NULL, 0);
    ClgProgramRecipe recipe = {.is_lost = headers == NULL};
    add_recipe(&recipe, &codes, program);
    add_text(&recipe, CLG_PIECE_OPTIONS, options);
    add_text(&recipe, CLG_PIECE_FOLDER, folder);
    for (cl_uint i = 0; headers != NULL && given != NULL && names != NULL && i < n_headers; i++)
        add_header(headers, names[i], strdup(source_of(given[i])));
    ClgIncludeSearch search = {options != NULL ? options : "", folder != NULL ? folder : "",
                               source_of(program), has_header, headers};
    if (headers != NULL)
        add_headers(&recipe, &search, headers);
    keep(&recipes, program, recipe);
    free(folder);
    free(headers);
}

cl_int clg_on_clBuildProgram(ClgInvocation *call, cl_program program, cl_uint count,
                             const cl_device_id *devices, const char *options,
                             ClgProgramNotify notify, void *data)
{
    /* A linked program has no code of its own, and keeps its recipe. */
    if (!find(&codes, clg_program_find(program).id).is_lost)
        note_build(program, options, 0, NULL, NULL);
    return clg_pass_clBuildProgram(call, program, count, devices, options, notify, data);
}

cl_int clg_on_clCompileProgram(ClgInvocation *call, cl_program program, cl_uint count,
                               const cl_device_id *devices, const char *options, cl_uint n_headers,
                               const cl_program *headers, const char **header_names,
                               ClgProgramNotify notify, void *data)
{
    note_build(program, options, n_headers, headers, header_names);
    return clg_pass_clCompileProgram(call, program, count, devices, options, n_headers, headers,
                                     header_names, notify, data);
}

cl_program clg_on_clLinkProgram(ClgInvocation *call, cl_context context, cl_uint count,
                                const cl_device_id *devices, const char *options, cl_uint n_inputs,
                                const cl_program *inputs, ClgProgramNotify notify, void *data,
                                cl_int *error)
{
    ClgProgramRecipe recipe = {0};
    for (cl_uint i = 0; inputs != NULL && i < n_inputs; i++) {
        bool is_compiled = clg_recipe_find(clg_program_find(inputs[i]).id).bytes != NULL;
        add_recipe(&recipe, is_compiled ? &recipes : &codes, inputs[i]);
    }
    add_text(&recipe, CLG_PIECE_LINK, options);
    return keep(&recipes,
                clg_pass_clLinkProgram(call, context, count, devices, options, n_inputs, inputs,
                                       notify, data, error),
                recipe);
}
