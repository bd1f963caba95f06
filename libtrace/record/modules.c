#include "libtrace/record/modules.h"

#include "libtrace/record/definitions.h"
#include "libtrace/record/session.h"
#include "libtrace/record/table.h"
#include "libtrace/record/text.h"
#include "libtrace/record/writer.h"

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
    ClgModuleRecord record;
} Search;

typedef struct {
    uint64_t fingerprint; /* 0 for one that cannot be closed */
    uint32_t sample_at;
    ClgSpoolId id;
} Module;

/* By link map, which another module may get after dlclose. */
CLG_PER_PROCESS static ClgTable modules;

static size_t padded(size_t size)
{
    return (size + 3) & ~(size_t)3;
}

static void copy_build_id(Search *search, const char *notes, size_t size)
{
    ClgModuleRecord *record = &search->record;
    for (size_t at = 0; at + sizeof(ElfW(Nhdr)) <= size;) {
        const ElfW(Nhdr) *note = (const ElfW(Nhdr) *)(notes + at);
        size_t description = at + sizeof *note + padded(note->n_namesz);
        at = description + padded(note->n_descsz);
        if (at <= size && note->n_type == NT_GNU_BUILD_ID && note->n_namesz == sizeof "GNU" &&
            memcmp(note + 1, "GNU", sizeof "GNU") == 0 &&
            note->n_descsz <= sizeof record->build_id) {
            search->build_id = notes + description;
            record->build_id_size = note->n_descsz;
            memcpy(record->build_id, notes + description, note->n_descsz);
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

/* The dynamic linker lists itself among the modules of the start, and appends all later ones. Those
 * of the start that follow it are taken for late, which is safe. */
static bool came_with_program(const struct link_map *module)
{
    struct dl_find_object linker;
    if (_dl_find_object((void *)_r_debug.r_brk, &linker) != 0)
        return false;
    const struct link_map *early = linker.dlfo_link_map;
    while (early != NULL && early != module)
        early = early->l_prev;
    return early != NULL;
}

bool clg_module_came_with_program(const void *address)
{
    struct dl_find_object found;
    return _dl_find_object((void *)address, &found) == 0 && came_with_program(found.dlfo_link_map);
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
static ClgSpoolId path_id(const struct dl_find_object *found)
{
    const char *name = found->dlfo_link_map->l_name;
    char *path = name[0] == '\0' || name[0] == '/'
                     ? canonicalize_file_name(name[0] != '\0' ? name : "/proc/self/exe")
                     : mapped_path((uintptr_t)found->dlfo_map_start);
    ClgSpoolId id = clg_text_id(path != NULL ? path : name);
    free(path);
    return id;
}

static Module define_module(const struct dl_find_object *found, uintptr_t address)
{
    Search search = {.address = address};
    dl_iterate_phdr(match_module, &search);
    search.record.path = path_id(found);
    Module module = {.id = clg_define(CLG_RECORD_MODULE, clg_new_id(CLG_IDS_LASTING),
                                      &search.record, sizeof search.record)};
    if (!came_with_program(found->dlfo_link_map)) {
        uintptr_t id_at = (uintptr_t)search.build_id - (uintptr_t)found->dlfo_map_start;
        module.sample_at = id_at <= FIRST_PAGE - SAMPLE_SIZE ? (uint32_t)id_at : HEADER_SAMPLE_AT;
        module.fingerprint = fingerprint_of(found, module.sample_at);
    }
    return module;
}

ClgSpoolFrame clg_module_frame(uintptr_t address, ClgModuleMark *mark)
{
    *mark = (ClgModuleMark){0};
    struct dl_find_object found;
    if (address == 0 || _dl_find_object((void *)address, &found) != 0)
        return (ClgSpoolFrame){.offset = address};
    Module module;
    if (!clg_table_get(&modules, found.dlfo_link_map, &module, sizeof module) ||
        (module.fingerprint != 0 &&
         module.fingerprint != fingerprint_of(&found, module.sample_at))) {
        module = define_module(&found, address);
        clg_table_set(&modules, found.dlfo_link_map, &module, sizeof module);
    }
    if (module.fingerprint != 0)
        *mark = (ClgModuleMark){address, module.fingerprint, module.sample_at};
    return (ClgSpoolFrame){.offset = address - found.dlfo_link_map->l_addr, .module = module.id};
}
