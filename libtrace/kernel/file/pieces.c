/* Puts a capture together from the pieces that the injected library wrote. */
#include "libtrace/kernel/file/capture.h"
#include "libtrace/model/error.h"

#include <string.h>

typedef struct {
    ClgCapture *capture;
    uint64_t device;
    ClgCodeUnit *unit;
    char *header_path;
} Assembly;

typedef void PieceReader(Assembly *assembly, ClgPieceHead head, const char *bytes);

static void set_text(char **text, ClgPieceHead head, const char *bytes)
{
    g_free(*text);
    *text = g_strndup(bytes, head.size);
}

/* These pieces follow that of their unit. */
static void read_part_of_unit(Assembly *assembly, ClgPieceHead head, const char *bytes)
{
    ClgCodeUnit *unit = assembly->unit;
    if (unit == NULL)
        return;
    if (head.kind == CLG_PIECE_OPTIONS || head.kind == CLG_PIECE_FOLDER) {
        set_text(head.kind == CLG_PIECE_OPTIONS ? &unit->options : &unit->folder, head, bytes);
    } else if (unit->kind == CLG_CODE_SOURCE || head.kind == CLG_PIECE_HEADER) {
        g_autofree char *text = g_strndup(bytes, head.size);
        clg_unit_add_text(unit, head.kind == CLG_PIECE_HEADER ? assembly->header_path : NULL, text);
    } else if (unit->binary == NULL || head.index == assembly->device) {
        g_clear_pointer(&unit->binary, g_bytes_unref);
        unit->binary = g_bytes_new(bytes, head.size);
    }
}

static void read_description(Assembly *assembly, ClgPieceHead head, const char *bytes)
{
    ClgCapture *capture = assembly->capture;
    switch (head.kind) {
    case CLG_PIECE_LAUNCH:
        memcpy(&capture->launch, bytes, sizeof capture->launch);
        break;
    case CLG_PIECE_DEVICE:
        assembly->device = head.index;
        set_text(&capture->device, head, bytes);
        break;
    case CLG_PIECE_PLATFORM:
        set_text(&capture->platform, head, bytes);
        break;
    case CLG_PIECE_ARGUMENT:
        g_array_append_vals(capture->arguments, bytes, 1);
        g_ptr_array_add(capture->values, g_bytes_new(NULL, 0));
        break;
    case CLG_PIECE_VALUE:
        g_ptr_array_remove_index(capture->values, capture->values->len - 1);
        g_ptr_array_add(capture->values, g_bytes_new(bytes, head.size));
        break;
    case CLG_PIECE_OBJECT:
        g_array_append_vals(capture->objects, bytes, 1);
        break;
    case CLG_PIECE_UNIT:
        assembly->unit = clg_code_add_unit(capture->code, (ClgCodeKind)head.index);
        break;
    case CLG_PIECE_CODE:
    case CLG_PIECE_HEADER:
    case CLG_PIECE_OPTIONS:
    case CLG_PIECE_FOLDER:
        read_part_of_unit(assembly, head, bytes);
        break;
    case CLG_PIECE_HEADER_PATH:
        set_text(&assembly->header_path, head, bytes);
        break;
    case CLG_PIECE_LINK:
        set_text(&capture->code->link_options, head, bytes);
        break;
    default:
        break;
    }
}

static void read_contents(Assembly *assembly, ClgPieceHead head, const char *bytes)
{
    if (head.kind != CLG_PIECE_BEFORE && head.kind != CLG_PIECE_AFTER)
        return;
    const ClgSavedObject *object = clg_capture_object(assembly->capture, (int64_t)head.index);
    ClgSavedStorage *storage = clg_capture_storage(assembly->capture, object->storage);
    if (head.kind == CLG_PIECE_BEFORE)
        memcpy(storage->before + object->offset, bytes, head.size);
    else
        clg_storage_set_after(storage, object->offset, bytes, head.size);
}

static void visit(Assembly *assembly, GMappedFile *file, PieceReader *read)
{
    const char *at = g_mapped_file_get_contents(file);
    for (const char *end = at + g_mapped_file_get_length(file); at < end;) {
        ClgPieceHead head;
        memcpy(&head, at, sizeof head);
        read(assembly, head, at + sizeof head);
        at += sizeof head + head.size;
    }
}

static int compare_places(const void *first, const void *second)
{
    const ClgSavedObject *a = *(const ClgSavedObject *const *)first;
    const ClgSavedObject *b = *(const ClgSavedObject *const *)second;
    if (a->storage != b->storage)
        return a->storage < b->storage ? -1 : 1;
    return (a->offset > b->offset) - (a->offset < b->offset);
}

/* Objects that overlap in an address space become views of one storage. */
static void form_storages(ClgCapture *capture)
{
    g_autoptr(GPtrArray) objects = g_ptr_array_new();
    for (guint i = 0; i < capture->objects->len; i++) {
        if (clg_capture_object(capture, i)->buffer < 0)
            g_ptr_array_add(objects, clg_capture_object(capture, i));
    }
    g_ptr_array_sort(objects, compare_places);
    ClgSavedStorage *storage = NULL;
    int64_t space = 0;
    int64_t start = 0;
    CLG_FOR_EACH (ClgSavedObject, object, objects) {
        if (storage == NULL || object->storage != space ||
            object->offset >= start + storage->size) {
            g_array_append_vals(capture->storages, &(ClgSavedStorage){0}, 1);
            storage = clg_capture_storage(capture, capture->storages->len - 1);
            space = object->storage;
            start = object->offset;
        }
        object->storage = capture->storages->len - 1;
        object->offset -= start;
        storage->size = MAX(storage->size, object->offset + object->size);
        if (object->kind == CLG_SAVED_ALLOCATION)
            storage->address = start;
    }
    for (guint i = 0; i < capture->objects->len; i++) {
        ClgSavedObject *object = clg_capture_object(capture, i);
        if (object->buffer >= 0)
            object->storage = clg_capture_object(capture, object->buffer)->storage;
    }
    for (guint i = 0; i < capture->storages->len; i++) {
        storage = clg_capture_storage(capture, i);
        storage->before = storage->after = g_malloc0((size_t)storage->size);
    }
}

ClgCapture *clg_capture_read_pieces(const char *path, const char *kernel, GError **error)
{
    g_autoptr(GMappedFile) file = g_mapped_file_new(path, FALSE, error);
    if (file == NULL)
        return NULL;
    Assembly assembly = {.capture = clg_capture_new()};
    assembly.capture->kernel = g_strdup(kernel);
    visit(&assembly, file, read_description);
    form_storages(assembly.capture);
    visit(&assembly, file, read_contents);
    g_free(assembly.header_path);
    return assembly.capture;
}
