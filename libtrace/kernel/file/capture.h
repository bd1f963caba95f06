/* One launch of a kernel, with all that is needed to make it again. */
#pragma once

#include "libtrace/kernel/file/code.h"

/* Memory that objects are views of. Objects that overlap share one. */
typedef struct {
    int64_t size;
    int64_t address; /* where it was, if it is SVM or USM; else 0 */
    uint8_t *before;
    uint8_t *after; /* `before` itself if the launch changed nothing */
} ClgSavedStorage;

typedef struct {
    char *kernel;
    char *device;
    char *platform;
    ClgSavedLaunch launch;
    ClgKernelCode *code;
    GArray *storages;  /* ClgSavedStorage */
    GArray *objects;   /* ClgSavedObject; the buffer of an image comes before it */
    GArray *arguments; /* ClgSavedArgument */
    GPtrArray *values; /* GBytes for each argument; empty unless it is a value */
} ClgCapture;

ClgCapture *clg_capture_new(void);
void clg_capture_free(ClgCapture *capture);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ClgCapture, clg_capture_free)

static inline ClgSavedStorage *clg_capture_storage(const ClgCapture *capture, int64_t index)
{
    return &g_array_index(capture->storages, ClgSavedStorage, index);
}

static inline ClgSavedObject *clg_capture_object(const ClgCapture *capture, int64_t index)
{
    return &g_array_index(capture->objects, ClgSavedObject, index);
}

static inline ClgSavedArgument *clg_capture_argument(const ClgCapture *capture, int64_t index)
{
    return &g_array_index(capture->arguments, ClgSavedArgument, index);
}

uint64_t clg_capture_count_bytes(const ClgCapture *capture);

/* Writes bytes into `after`, which stays shared with `before` for as long as they are alike. */
void clg_storage_set_after(ClgSavedStorage *storage, int64_t offset, const void *bytes,
                           size_t size);

/* Reads what the injected library wrote for a launch of that kernel. */
ClgCapture *clg_capture_read_pieces(const char *path, const char *kernel, GError **error);

/* An SQLite file that only its owner can read. `path` is replaced in one step. */
bool clg_capture_save(const ClgCapture *capture, const char *path, GError **error);

/* The file is untrusted: all indexes and extents in the result are within bounds. */
ClgCapture *clg_capture_load(const char *path, GError **error);
