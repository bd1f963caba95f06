#include "libtrace/kernel/file/capture.h"

#include "libtrace/model/model.h"
#include <string.h>

static void clear_storage(void *data)
{
    ClgSavedStorage *storage = data;
    if (storage->after != storage->before)
        g_free(storage->after);
    g_free(storage->before);
}

ClgCapture *clg_capture_new(void)
{
    ClgCapture *capture = g_new0(ClgCapture, 1);
    capture->code = clg_code_new();
    capture->storages = g_array_new(FALSE, FALSE, sizeof(ClgSavedStorage));
    g_array_set_clear_func(capture->storages, clear_storage);
    capture->objects = g_array_new(FALSE, FALSE, sizeof(ClgSavedObject));
    capture->arguments = g_array_new(FALSE, FALSE, sizeof(ClgSavedArgument));
    capture->values = g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref);
    return capture;
}

void clg_capture_free(ClgCapture *capture)
{
    clg_code_free(capture->code);
    g_array_unref(capture->storages);
    g_array_unref(capture->objects);
    g_array_unref(capture->arguments);
    g_ptr_array_unref(capture->values);
    g_free(capture->kernel);
    g_free(capture->device);
    g_free(capture->platform);
    g_free(capture);
}

uint64_t clg_capture_count_bytes(const ClgCapture *capture)
{
    uint64_t bytes = 0;
    for (guint i = 0; i < capture->storages->len; i++)
        bytes += (uint64_t)clg_capture_storage(capture, i)->size;
    return bytes;
}

void clg_storage_set_after(ClgSavedStorage *storage, int64_t offset, const void *bytes, size_t size)
{
    if (memcmp(storage->after + offset, bytes, size) == 0)
        return;
    if (storage->after == storage->before)
        storage->after = clg_duplicate(storage->before, (size_t)storage->size);
    memcpy(storage->after + offset, bytes, size);
}
