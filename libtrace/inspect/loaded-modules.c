#include "libtrace/inspect/loaded-modules.h"

#include "libtrace/inspect/descriptors.h"
#include "libtrace/model/model.h"

#include <string.h>
#include <sys/stat.h>

/* The program headers and the build id follow the ELF header, which libdw may have changed. */
enum { HEADERS_OFFSET = sizeof(Elf64_Ehdr), HEADERS_SIZE = 1024 };

int clg_find_no_debug_file(G_GNUC_UNUSED Dwfl_Module *module, G_GNUC_UNUSED void **data,
                           G_GNUC_UNUSED const char *name, G_GNUC_UNUSED Dwarf_Addr base,
                           G_GNUC_UNUSED const char *file, G_GNUC_UNUSED const char *link,
                           G_GNUC_UNUSED GElf_Word checksum, G_GNUC_UNUSED char **found)
{
    return -1;
}

/* The process whose module is being described, as /proc lists it. */
static pid_t describing;

/* What find_elf last opened, or -1. libdw keeps it open for as long as it lists the module. */
static int latest_descriptor = -1;

/* A process in a container has files of its own. NULL if it means the same one as we do. */
static char *path_from_outside(pid_t listed, const char *path)
{
    g_autofree char *through_root = g_strdup_printf("/proc/%d/root%s", (int)listed, path);
    struct stat theirs;
    struct stat ours;
    if (path[0] != '/' || stat(through_root, &theirs) != 0 ||
        (stat(path, &ours) == 0 && ours.st_dev == theirs.st_dev && ours.st_ino == theirs.st_ino))
        return NULL;
    return g_steal_pointer(&through_root);
}

/* libdw uses the index of the unwinding tables only if its section comes first, and gold puts it
 * second. Without it, the first walk through LLVM takes 50 ms. Only our copy of the headers
 * changes.
 */
static void put_unwinding_index_first(Elf *file)
{
    size_t names = 0;
    elf_getshdrstrndx(file, &names);
    Elf_Scn *tables = NULL;
    GElf_Shdr tables_header;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(file, section)) != NULL;) {
        GElf_Shdr header;
        const char *name =
            gelf_getshdr(section, &header) != NULL ? elf_strptr(file, names, header.sh_name) : NULL;
        if (g_strcmp0(name, ".eh_frame") == 0) {
            tables = section;
            tables_header = header;
        } else if (g_strcmp0(name, ".eh_frame_hdr") == 0 && tables != NULL) {
            gelf_update_shdr(tables, &header);
            gelf_update_shdr(section, &tables_header);
            return;
        }
    }
}

/* libdw would map the file, and so get SIGBUS once somebody writes a new build over it. */
static int find_elf(Dwfl_Module *module, void **data, const char *name, Dwarf_Addr base,
                    char **path, Elf **elf)
{
    g_autofree char *other_name = path_from_outside(describing, name);
    int descriptor = dwfl_linux_proc_find_elf(module, data, other_name != NULL ? other_name : name,
                                              base, path, elf);
    if (descriptor >= 0 && *elf == NULL) {
        *elf = elf_begin(descriptor, ELF_C_READ, NULL);
        put_unwinding_index_first(*elf);
    }
    latest_descriptor = descriptor;
    return descriptor;
}

static void free_module(gpointer data)
{
    ClgRemoteModule *module = data;
    g_free(module->path);
    g_free(module->path_from_outside);
    g_bytes_unref(module->build_id);
    g_bytes_unref(module->headers);
    g_free(module);
}

void clg_loaded_modules_init(ClgLoadedModules *modules, ClgRemoteMemory *memory)
{
    static const Dwfl_Callbacks callbacks = {find_elf, .find_debuginfo = clg_find_no_debug_file};
    *modules = (ClgLoadedModules){memory, dwfl_begin(&callbacks),
                                  g_ptr_array_new_with_free_func(free_module), false};
}

void clg_loaded_modules_clear(ClgLoadedModules *modules)
{
    dwfl_end(modules->session);
    g_ptr_array_unref(modules->described);
}

void clg_loaded_modules_refresh(ClgLoadedModules *modules)
{
    dwfl_report_begin(modules->session);
    dwfl_linux_proc_report(modules->session, modules->memory->process.listed);
    dwfl_report_end(modules->session, NULL, NULL);
}

/* For an address past a module's end, libdw may give that module. */
Dwfl_Module *clg_loaded_module_at(const ClgLoadedModules *modules, uintptr_t address)
{
    Dwfl_Module *elf = dwfl_addrmodule(modules->session, address);
    Dwarf_Addr end = 0;
    dwfl_module_info(elf, NULL, NULL, &end, NULL, NULL, NULL, NULL);
    return address < end ? elf : NULL;
}

static GBytes *read_headers(Elf *file)
{
    const Elf_Data *data = elf_getdata_rawchunk(file, HEADERS_OFFSET, HEADERS_SIZE, ELF_T_BYTE);
    return data != NULL ? g_bytes_new(data->d_buf, HEADERS_SIZE) : NULL;
}

static gboolean are_one_module(gconstpointer first, gconstpointer second)
{
    const ClgRemoteModule *a = first;
    const ClgRemoteModule *b = second;
    return a->start == b->start && a->is_elf == b->is_elf && strcmp(a->path, b->path) == 0 &&
           (a->headers != NULL && b->headers != NULL ? g_bytes_equal(a->headers, b->headers)
                                                     : a->headers == b->headers);
}

/* A module that comes back to the list gets its earlier description. */
static ClgRemoteModule *keep_description(ClgLoadedModules *modules, ClgRemoteModule description)
{
    ClgRemoteModule *module = clg_duplicate(&description, sizeof description);
    guint index = modules->described->len;
    if (g_ptr_array_find_with_equal_func(modules->described, module, are_one_module, &index))
        free_module(module);
    else
        g_ptr_array_add(modules->described, module);
    return modules->described->pdata[index];
}

const ClgRemoteModule *clg_loaded_module_describe(ClgLoadedModules *modules, Dwfl_Module *elf)
{
    void **known;
    Dwarf_Addr start;
    const char *path = dwfl_module_info(elf, &known, &start, NULL, NULL, NULL, NULL, NULL);
    if (*known == NULL) {
        Dwarf_Addr bias = 0;
        const unsigned char *id = NULL;
        GElf_Addr id_address;
        describing = modules->memory->process.listed;
        Elf *file = dwfl_module_getelf(elf, &bias);
        int size = dwfl_module_build_id(elf, &id, &id_address);
        bool is_vdso = path[0] == '[';
        bool stays = is_vdso || strstr(path, "/libc.so") != NULL;
        ClgRemoteModule module = {g_strdup(is_vdso ? "linux-vdso.so.1" : path),
                                  path_from_outside(describing, path),
                                  g_bytes_new(id, (gsize)MAX(size, 0)),
                                  bias,
                                  start,
                                  stays ? NULL : read_headers(file),
                                  file != NULL};
        *known = keep_description(modules, module);
        modules->crowds_descriptors |=
            latest_descriptor >= 0 && !clg_descriptor_leaves_room(latest_descriptor);
        latest_descriptor = -1;
    }
    return *known;
}

bool clg_loaded_module_is_stale(const ClgLoadedModules *modules, const ClgRemoteModule *module)
{
    char now[HEADERS_SIZE];
    if (module->headers == NULL)
        return false;
    if (!clg_remote_read(modules->memory, module->start + HEADERS_OFFSET, now, sizeof now))
        return !modules->memory->is_forbidden;
    return memcmp(now, g_bytes_get_data(module->headers, NULL), sizeof now) != 0;
}

static int collect_module(Dwfl_Module *elf, G_GNUC_UNUSED void **known,
                          G_GNUC_UNUSED const char *path, G_GNUC_UNUSED Dwarf_Addr start, void *all)
{
    g_ptr_array_add(all, elf);
    return DWARF_CB_OK;
}

void clg_loaded_modules_forget(ClgLoadedModules *modules, const ClgRemoteModule *stale)
{
    g_autoptr(GPtrArray) all = g_ptr_array_new();
    dwfl_getmodules(modules->session, collect_module, all, 0);
    dwfl_report_begin(modules->session);
    for (guint i = 0; i < all->len; i++) {
        void **known;
        Dwarf_Addr start;
        Dwarf_Addr end;
        const char *path =
            dwfl_module_info(all->pdata[i], &known, &start, &end, NULL, NULL, NULL, NULL);
        if (*known != stale)
            dwfl_report_module(modules->session, path, start, end);
    }
    dwfl_report_end(modules->session, NULL, NULL);
}

void clg_loaded_modules_close_files(ClgLoadedModules *modules)
{
    dwfl_report_begin(modules->session);
    dwfl_report_end(modules->session, NULL, NULL);
    modules->crowds_descriptors = false;
}
