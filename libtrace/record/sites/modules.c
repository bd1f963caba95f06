#include "libtrace/record/sites/modules.h"

#include "libtrace/record/base/linker.h"
#include "libtrace/record/base/process.h"
#include "libtrace/record/base/table.h"

#include <dlfcn.h>
#include <inttypes.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* A fingerprint holds some bytes of the module's first page: its build id, or for want of one the
 * part of the ELF header that depends on the file's size. */
enum { SAMPLE_SIZE = 16, FIRST_PAGE = 4096, HEADER_SAMPLE_AT = offsetof(ElfW(Ehdr), e_phoff) };

typedef struct {
    uintptr_t address;
    const char *build_id;
    ClgCodeModule *module;
} Search;

/* By link map, which another module may get after dlclose. */
CLG_PER_PROCESS static ClgTable modules;

static size_t padded(size_t size)
{
    return (size + 3) & ~(size_t)3;
}

static void copy_build_id(Search *search, const char *notes, size_t size)
{
    ClgCodeModule *module = search->module;
    for (size_t at = 0; at + sizeof(ElfW(Nhdr)) <= size;) {
        const ElfW(Nhdr) *note = (const ElfW(Nhdr) *)(notes + at);
        size_t description = at + sizeof *note + padded(note->n_namesz);
        at = description + padded(note->n_descsz);
        if (at <= size && note->n_type == NT_GNU_BUILD_ID && note->n_namesz == sizeof "GNU" &&
            memcmp(note + 1, "GNU", sizeof "GNU") == 0 &&
            note->n_descsz <= sizeof module->build_id) {
            search->build_id = notes + description;
            module->build_id_size = note->n_descsz;
            memcpy(module->build_id, notes + description, note->n_descsz);
        }
    }
}

static int match_module(struct dl_phdr_info *module, size_t size, void *data)
{
    (void)size;
    Search *search = data;
    const ElfW(Phdr) *end = module->dlpi_phdr + module->dlpi_phnum;
    bool holds_address = false;
    for (const ElfW(Phdr) *segment = module->dlpi_phdr; segment < end; segment++)
        holds_address |= segment->p_type == PT_LOAD &&
                         search->address - module->dlpi_addr - segment->p_vaddr < segment->p_memsz;
    if (!holds_address)
        return 0;
    for (const ElfW(Phdr) *segment = module->dlpi_phdr; segment < end; segment++) {
        if (segment->p_type == PT_NOTE)
            copy_build_id(search, (const char *)(module->dlpi_addr + segment->p_vaddr),
                          segment->p_memsz);
    }
    return 1;
}

static uint64_t fingerprint_of(const struct dl_find_object *found, uint32_t sample_at)
{
    const char *name = found->dlfo_link_map->l_name;
    uint64_t hash = clg_hash_word(0, (uintptr_t)found->dlfo_map_start);
    hash = clg_hash_word(hash, (uintptr_t)found->dlfo_map_end);
    hash = clg_hash_bytes(hash, (const char *)found->dlfo_map_start + sample_at, SAMPLE_SIZE);
    return clg_hash_bytes(hash, name, strlen(name)) | 1;
}

bool clg_module_is_unchanged(const ClgModuleMark *mark)
{
    struct dl_find_object found;
    return _dl_find_object((void *)mark->address, &found) == 0 &&
           fingerprint_of(&found, mark->sample_at) == mark->fingerprint;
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
static ClgCodeModule *new_module(const struct dl_find_object *found)
{
    const char *name = found->dlfo_link_map->l_name;
    char *path = name[0] == '\0' || name[0] == '/'
                     ? canonicalize_file_name(name[0] != '\0' ? name : "/proc/self/exe")
                     : mapped_path((uintptr_t)found->dlfo_map_start);
    name = path != NULL ? path : name;
    ClgCodeModule *module = clg_allocate(NULL, sizeof *module + strlen(name) + 1);
    if (module != NULL)
        memcpy(module->path, name, strlen(name) + 1);
    free(path);
    return module;
}

/* NULL if memory has run out. */
static ClgCodeModule *describe_module(const struct dl_find_object *found, uintptr_t address)
{
    ClgCodeModule *module = new_module(found);
    if (module == NULL)
        return NULL;
    Search search = {.address = address, .module = module};
    dl_iterate_phdr(match_module, &search);
    const char *name = basename(module->path);
    module->key = module->build_id_size > 0
                      ? clg_hash_bytes(0, module->build_id, module->build_id_size)
                      : clg_hash_bytes(0, name, strlen(name));
    module->is_ours = clg_is_our_code((const void *)address);
    if (!clg_module_came_with_program((const void *)address)) {
        uintptr_t id_at = (uintptr_t)search.build_id - (uintptr_t)found->dlfo_map_start;
        module->sample_at = id_at <= FIRST_PAGE - SAMPLE_SIZE ? (uint32_t)id_at : HEADER_SAMPLE_AT;
        module->fingerprint = fingerprint_of(found, module->sample_at);
    }
    return module;
}

ClgCodeOffset clg_module_locate(uintptr_t address, ClgModuleMark *mark)
{
    *mark = (ClgModuleMark){0};
    struct dl_find_object found;
    if (address == 0 || _dl_find_object((void *)address, &found) != 0)
        return (ClgCodeOffset){.offset = address};
    ClgCodeModule *module;
    if (!clg_table_get(&modules, found.dlfo_link_map, &module, sizeof(ClgCodeModule *)) ||
        (module->fingerprint != 0 &&
         module->fingerprint != fingerprint_of(&found, module->sample_at))) {
        module = describe_module(&found, address);
        if (module == NULL)
            return (ClgCodeOffset){.offset = address};
        clg_table_set(&modules, found.dlfo_link_map, &module, sizeof(ClgCodeModule *));
    }
    if (module->fingerprint != 0)
        *mark = (ClgModuleMark){address, module->fingerprint, module->sample_at};
    return (ClgCodeOffset){module, address - found.dlfo_link_map->l_addr};
}
