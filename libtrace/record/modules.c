#include "libtrace/record/modules.h"

#include "libtrace/record/session.h"
#include "libtrace/record/table.h"
#include "libtrace/record/text.h"
#include "libtrace/record/writer.h"

#include <limits.h>
#include <link.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    uintptr_t address;
    uintptr_t base;
    const char *name; /* stays valid: the module has a frame on this thread's stack */
    ClgModuleRecord record;
} Search;

/* By name and base, as another module may take the place of one that was closed. */
CLG_PER_PROCESS static ClgTable modules;

static size_t padded(size_t size)
{
    return (size + 3) & ~(size_t)3;
}

static void copy_build_id(ClgModuleRecord *record, const char *notes, size_t size)
{
    for (size_t at = 0; at + sizeof(ElfW(Nhdr)) <= size;) {
        const ElfW(Nhdr) *note = (const ElfW(Nhdr) *)(notes + at);
        size_t description = at + sizeof *note + padded(note->n_namesz);
        at = description + padded(note->n_descsz);
        if (at <= size && note->n_type == NT_GNU_BUILD_ID && note->n_namesz == sizeof "GNU" &&
            memcmp(note + 1, "GNU", sizeof "GNU") == 0 &&
            note->n_descsz <= sizeof record->build_id) {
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
    search->base = module->dlpi_addr;
    search->name = module->dlpi_name;
    for (const ElfW(Phdr) *segment = module->dlpi_phdr; segment < end; segment++) {
        if (segment->p_type == PT_NOTE)
            copy_build_id(&search->record, (const char *)(module->dlpi_addr + segment->p_vaddr),
                          segment->p_memsz);
    }
    return 1;
}

ClgSpoolFrame clg_module_frame(uintptr_t address)
{
    Search search = {.address = address};
    if (address == 0 || !dl_iterate_phdr(match_module, &search))
        return (ClgSpoolFrame){.offset = address};

    ClgSpoolFrame frame = {.offset = address - search.base};
    uintptr_t key = (uintptr_t)clg_hash_bytes(search.base, search.name, strlen(search.name)) | 1;
    if (!clg_table_get(&modules, (void *)key, &frame.module, sizeof frame.module)) {
        char *path =
            canonicalize_file_name(search.name[0] != '\0' ? search.name : "/proc/self/exe");
        search.record.path = clg_text_id(path != NULL ? path : search.name);
        free(path);
        frame.module = clg_write_record(CLG_RECORD_MODULE, clg_session_new_id(), &search.record,
                                        sizeof search.record);
        clg_table_set(&modules, (void *)key, &frame.module, sizeof frame.module);
    }
    return frame;
}
