#include "libtrace/sampler/sample-file.h"

#include "libtrace/job/spool-folder.h"
#include "libtrace/model/model.h"
#include "libtrace/spool/kept-modules.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>

enum {
    MOST_UNWRITTEN = 16 << 20, /* beyond it, a full disk loses records */
    FULL_SIZE = 256 << 10,
};

struct ClgSampleFile {
    char *spool_path;
    uint32_t number;
    uint64_t size; /* of what was added to that file */
    GArray *ends;  /* int64_t: when each of the earlier files that are left ended */
    GByteArray *unwritten;
    GHashTable *definitions; /* the bytes of a record with no id, to its id */
    GHashTable *known;       /* the address of a text or a module, to its id */
    ClgSpoolId last_id;
    unsigned obstacles; /* a bit for each that has been noted */
};

ClgSampleFile *clg_sample_file_new(const char *spool_path)
{
    ClgSampleFile file = {
        g_strdup(spool_path), .ends = g_array_new(FALSE, FALSE, sizeof(int64_t)),
        g_byte_array_new(),
        g_hash_table_new_full(g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref, NULL),
        .known = g_hash_table_new(NULL, NULL)};
    return clg_duplicate(&file, sizeof file);
}

void clg_sample_file_free(ClgSampleFile *file)
{
    g_free(file->spool_path);
    g_array_unref(file->ends);
    g_byte_array_unref(file->unwritten);
    g_hash_table_unref(file->definitions);
    g_hash_table_unref(file->known);
    g_free(file);
}

void clg_sample_file_add(ClgSampleFile *file, ClgRecordKind kind, ClgRecordHead *record,
                         size_t size)
{
    record->size_and_kind = (uint32_t)size << 8 | kind;
    file->size += size;
    if (file->unwritten->len < MOST_UNWRITTEN)
        g_byte_array_append(file->unwritten, (const guint8 *)record, (guint)size);
}

static void add_obstacle(ClgSampleFile *file, ClgObstacle obstacle)
{
    clg_sample_file_add(file, CLG_RECORD_OBSTACLE, &(ClgRecordHead){.id = obstacle},
                        sizeof(ClgRecordHead));
}

void clg_sample_file_note_obstacle(ClgSampleFile *file, ClgObstacle obstacle)
{
    if (!(file->obstacles & 1U << obstacle))
        add_obstacle(file, obstacle);
    file->obstacles |= 1U << obstacle;
}

static ClgSpoolId define(ClgSampleFile *file, ClgRecordKind kind, ClgRecordHead *record,
                         size_t size)
{
    *record = (ClgRecordHead){kind, 0};
    g_autoptr(GBytes) key = g_bytes_new(record, size);
    record->id = GPOINTER_TO_UINT(g_hash_table_lookup(file->definitions, key));
    if (record->id == 0) {
        record->id = ++file->last_id;
        g_hash_table_insert(file->definitions, g_steal_pointer(&key), GUINT_TO_POINTER(record->id));
        clg_sample_file_add(file, kind, record, size);
    }
    return record->id;
}

static ClgSpoolId text_id(ClgSampleFile *file, const char *text)
{
    ClgSpoolId id = GPOINTER_TO_UINT(g_hash_table_lookup(file->known, text));
    if (id != 0)
        return id;
    size_t length = strlen(text);
    size_t size = (sizeof(ClgTextRecord) + length + 8) & ~(size_t)7;
    g_autofree ClgTextRecord *record = g_malloc0(size);
    memcpy(record->text, text, length);
    id = define(file, CLG_RECORD_TEXT, &record->head, size);
    g_hash_table_insert(file->known, (gpointer)text, GUINT_TO_POINTER(id));
    return id;
}

static ClgSpoolId module_id(ClgSampleFile *file, const ClgRemoteModule *module)
{
    ClgSpoolId id = GPOINTER_TO_UINT(g_hash_table_lookup(file->known, module));
    if (id != 0 || module == NULL)
        return id;
    gsize size = 0;
    const void *build_id = g_bytes_get_data(module->build_id, &size);
    ClgModuleRecord record = {.path = text_id(file, module->path)};
    if (size > 0 && size <= sizeof record.build_id) {
        record.build_id_size = (uint32_t)size;
        memcpy(record.build_id, build_id, size);
    }
    if (module->path_from_outside != NULL) {
        g_autofree char *folder = g_path_get_dirname(file->spool_path);
        clg_keep_module(folder,
                        (ClgModuleName){module->path, record.build_id, record.build_id_size},
                        module->path_from_outside);
    }
    id = define(file, CLG_RECORD_MODULE, &record.head, sizeof record);
    g_hash_table_insert(file->known, (gpointer)module, GUINT_TO_POINTER(id));
    return id;
}

ClgSpoolId clg_sample_file_stack(ClgSampleFile *file, const ClgRemoteFrame *native,
                                 uint32_t n_native, const ClgScriptFrame *script, uint32_t n_script)
{
    if (n_native + n_script == 0)
        return 0;
    size_t size = sizeof(ClgSiteRecord) + (n_native + n_script) * sizeof(ClgSpoolFrame);
    g_autofree ClgSiteRecord *record = g_malloc0(size);
    ClgSpoolFrame *frame = record->frames;
    for (uint32_t i = 0; i < n_native; i++)
        *frame++ = (ClgSpoolFrame){native[i].offset, .module = module_id(file, native[i].module)};
    for (uint32_t i = 0; i < n_script; i++)
        *frame++ = (ClgSpoolFrame){script[i].line, 0, text_id(file, script[i].file),
                                   .script_function = text_id(file, script[i].function)};
    return define(file, CLG_RECORD_SITE, &record->head, size);
}

void clg_sample_file_flush(ClgSampleFile *file)
{
    if (file->unwritten->len == 0)
        return;
    g_autofree char *path = clg_samples_path(file->spool_path, file->number);
    int fd = open(path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666);
    if (fd < 0)
        return;
    ssize_t written = write(fd, file->unwritten->data, file->unwritten->len);
    if (written > 0)
        g_byte_array_remove_range(file->unwritten, 0, (guint)written);
    close(fd);
}

bool clg_sample_file_renew(ClgSampleFile *file, int64_t horizon_ns)
{
    while (file->ends->len > 0 && g_array_index(file->ends, int64_t, 0) < horizon_ns) {
        g_autofree char *path = clg_samples_path(file->spool_path, file->number - file->ends->len);
        unlink(path);
        g_array_remove_index(file->ends, 0);
    }
    if (file->size < FULL_SIZE || file->unwritten->len > 0)
        return false;
    ClgStampRecord stamp = {.begin_ns = clg_now_ns(), .needed_until_ns = CLG_NEVER};
    g_array_append_val(file->ends, stamp.begin_ns);
    file->number++;
    file->size = 0;
    g_hash_table_remove_all(file->definitions);
    g_hash_table_remove_all(file->known);
    clg_sample_file_add(file, CLG_RECORD_STAMP, &stamp.head, sizeof stamp);
    for (ClgObstacle obstacle = 0; obstacle < CLG_N_OBSTACLES; obstacle++) {
        if (file->obstacles & 1U << obstacle)
            add_obstacle(file, obstacle);
    }
    return true;
}
