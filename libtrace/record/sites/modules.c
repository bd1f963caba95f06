#include "libtrace/record/sites/modules.h"

#include "libtrace/record/base/linker.h"
#include "libtrace/record/base/process.h"
#include "libtrace/record/base/table.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    const char *bytes;
    uint32_t size;
} BuildId;

/* By fingerprint. */
CLG_PER_PROCESS static ClgTable modules;

static size_t padded(size_t size)
{
    return (size + 3) & ~(size_t)3;
}

static BuildId build_id_among(const char *notes, size_t size)
{
    for (size_t at = 0; at + sizeof(ElfW(Nhdr)) <= size;) {
        const ElfW(Nhdr) *note = (const ElfW(Nhdr) *)(notes + at);
        size_t description = at + sizeof *note + padded(note->n_namesz);
        at = description + padded(note->n_descsz);
        if (at <= size && note->n_type == NT_GNU_BUILD_ID && note->n_namesz == sizeof "GNU" &&
            memcmp(note + 1, "GNU", sizeof "GNU") == 0 &&
            note->n_descsz <= sizeof((ClgCodeModule *)NULL)->build_id)
            return (BuildId){notes + description, note->n_descsz};
    }
    return (BuildId){"", 0};
}

static BuildId build_id_of(const ClgLinkedModule *linked)
{
    BuildId id = {"", 0};
    for (size_t i = 0; i < linked->n_segments && id.size == 0; i++) {
        const ElfW(Phdr) *segment = &linked->segments[i];
        if (segment->p_type == PT_NOTE)
            id = build_id_among((const char *)(linked->bias + segment->p_vaddr), segment->p_memsz);
    }
    return id;
}

/* Tells a module from another that takes its place after dlclose. For want of a build id, the ELF
 * header does that, since it depends on the file's size. */
static uint64_t fingerprint_of(const ClgLinkedModule *linked, BuildId id)
{
    uint64_t hash = clg_hash_bytes(linked->bias, linked->name, strlen(linked->name));
    for (size_t i = 0; i < linked->n_segments && id.size == 0; i++) {
        const ElfW(Phdr) *segment = &linked->segments[i];
        if (segment->p_type == PT_LOAD && segment->p_offset == 0 && (segment->p_flags & PF_R))
            id = (BuildId){(const char *)(linked->bias + segment->p_vaddr), sizeof(ElfW(Ehdr))};
    }
    return clg_hash_bytes(hash, id.bytes, id.size);
}

/* The file that is mapped at the address, as the kernel names it; or NULL. */
static char *mapped_path(uintptr_t address)
{
    FILE *maps = fopen("/proc/self/maps", "re");
    if (maps == NULL)
        return NULL;
    char *line = NULL;
    char *path = NULL;
    for (size_t capacity = 0; path == NULL && getline(&line, &capacity, maps) > 0;) {
        char *rest;
        uintptr_t start = strtoumax(line, &rest, 16);
        uintptr_t end = strtoumax(rest + 1, &rest, 16);
        rest = strchr(rest, '/');
        if (address >= start && address < end && rest != NULL)
            path = strndup(rest, strcspn(rest, "\n"));
    }
    free(line);
    fclose(maps);
    return path;
}

/* A relative name is from the folder of the time of dlopen, which the program may have left. */
static ClgCodeModule *new_module(const char *name, uintptr_t address)
{
    char *path = name[0] == '\0' || name[0] == '/'
                     ? canonicalize_file_name(name[0] != '\0' ? name : "/proc/self/exe")
                     : mapped_path(address);
    name = path != NULL ? path : name;
    ClgCodeModule *module = clg_allocate(NULL, sizeof *module + strlen(name) + 1);
    if (module != NULL)
        memcpy(module->path, name, strlen(name) + 1);
    free(path);
    return module;
}

/* NULL if memory has run out. */
static ClgCodeModule *describe_module(const ClgLinkedModule *linked, BuildId id, uintptr_t address)
{
    ClgCodeModule *module = new_module(linked->name, address);
    if (module == NULL)
        return NULL;
    const char *name = basename(module->path);
    module->key =
        id.size > 0 ? clg_hash_bytes(0, id.bytes, id.size) : clg_hash_bytes(0, name, strlen(name));
    memcpy(module->build_id, id.bytes, id.size);
    module->build_id_size = id.size;
    module->is_ours = clg_is_our_code((const void *)address);
    module->may_be_unloaded = !linked->came_with_program;
    return module;
}

ClgCodeOffset clg_module_locate(uintptr_t address)
{
    ClgLinkedModule linked = {0};
    if (address != 0)
        linked = clg_linked_module_at((const void *)address);
    if (linked.segments == NULL)
        return (ClgCodeOffset){.offset = address};
    BuildId id = build_id_of(&linked);
    const void *key = clg_hash_key(fingerprint_of(&linked, id));
    ClgCodeModule *module;
    if (!clg_table_get(&modules, key, &module, sizeof(ClgCodeModule *))) {
        module = describe_module(&linked, id, address);
        if (module == NULL)
            return (ClgCodeOffset){.offset = address};
        clg_table_set(&modules, key, &module, sizeof(ClgCodeModule *));
    }
    return (ClgCodeOffset){module, address - linked.bias};
}
