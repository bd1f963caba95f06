#include "libtrace/kernel/replay/stage.h"

#include "libtrace/model/error.h"

#include <string.h>

#define ACCESS_FLAGS (CL_MEM_READ_ONLY | CL_MEM_WRITE_ONLY)

typedef struct {
    cl_mem memory;               /* a buffer or an image; NULL for SVM */
    const ClgSavedObject *image; /* or NULL */
    uint8_t *svm;
    cl_mem original; /* a copy to fill it from, where the device has room and it pays */
    uint32_t n_fills;
} Place;

struct ClgStage {
    const ClgOpenDevice *open;
    const ClgCapture *capture;
    Place *places;   /* for each storage */
    cl_mem *objects; /* NULL for SVM */
    GPtrArray *svm;  /* the address of each such storage */
};

static const size_t origin[3];

/* Moves each word that points into SVM to its place here, or back. Returns whether any does. */
static bool move_pointers(const ClgStage *stage, uint8_t *bytes, size_t size, bool is_back)
{
    bool any = false;
    for (size_t at = 0; at + sizeof(uint64_t) <= size; at += sizeof(uint64_t)) {
        uint64_t word;
        memcpy(&word, bytes + at, sizeof word);
        for (guint i = 0; word != 0 && i < stage->capture->storages->len; i++) {
            const ClgSavedStorage *storage = clg_capture_storage(stage->capture, i);
            uint64_t addresses[] = {(uint64_t)storage->address, (uintptr_t)stage->places[i].svm};
            if (addresses[is_back] == 0 || word - addresses[is_back] >= (uint64_t)storage->size)
                continue;
            word += addresses[!is_back] - addresses[is_back];
            memcpy(bytes + at, &word, sizeof word);
            any = true;
            break;
        }
    }
    return any;
}

static cl_mem make_image(const ClgStage *stage, const ClgSavedObject *image, cl_int *result)
{
    cl_image_format format = {(cl_uint)image->channel_order, (cl_uint)image->channel_type};
    bool is_row_array = image->image_type == CL_MEM_OBJECT_IMAGE1D_ARRAY;
    cl_image_desc shape = {
        .image_type = (cl_mem_object_type)image->image_type,
        .image_width = (size_t)image->region[0],
        .image_height = (size_t)image->region[1],
        .image_depth = (size_t)image->region[2],
        .image_array_size = (size_t)image->region[is_row_array ? 1 : 2],
        .image_row_pitch = (size_t)image->row_pitch,
        .buffer = image->buffer >= 0 ? stage->objects[image->buffer] : NULL,
    };
    return clg_cl.CreateImage(stage->open->context, (cl_mem_flags)image->flags & ACCESS_FLAGS,
                              &format, &shape, NULL, result);
}

/* A buffer for part of a storage, or all of it. */
static cl_mem make_view(const ClgStage *stage, int64_t storage, int64_t offset, int64_t size,
                        cl_int *result)
{
    const Place *place = &stage->places[storage];
    if (place->svm != NULL)
        return clg_cl.CreateBuffer(stage->open->context, CL_MEM_USE_HOST_PTR, (size_t)size,
                                   place->svm + offset, result);
    if (size == clg_capture_storage(stage->capture, storage)->size)
        return place->memory;
    return clg_cl.CreateSubBuffer(place->memory, 0, CL_BUFFER_CREATE_TYPE_REGION,
                                  &(cl_buffer_region){(size_t)offset, (size_t)size}, result);
}

static cl_int make_place(ClgStage *stage, guint index, bool has_svm)
{
    const ClgCapture *capture = stage->capture;
    const ClgSavedStorage *storage = clg_capture_storage(capture, index);
    Place *place = &stage->places[index];
    cl_mem_flags flags = ACCESS_FLAGS;
    for (guint i = 0; i < capture->objects->len; i++) {
        const ClgSavedObject *object = clg_capture_object(capture, i);
        if (object->storage != index)
            continue;
        flags &= (cl_mem_flags)object->flags;
        place->image =
            object->kind == CLG_SAVED_IMAGE && object->buffer < 0 ? object : place->image;
    }
    cl_int result = CL_SUCCESS;
    if (place->image != NULL) {
        place->memory = make_image(stage, place->image, &result);
    } else if (storage->address != 0 && has_svm) {
        place->svm =
            clg_cl.SVMAlloc(stage->open->context, CL_MEM_READ_WRITE, (size_t)storage->size, 0);
        g_ptr_array_add(stage->svm, place->svm);
        result = place->svm != NULL ? CL_SUCCESS : CL_MEM_OBJECT_ALLOCATION_FAILURE;
    } else {
        place->memory =
            clg_cl.CreateBuffer(stage->open->context, flags, (size_t)storage->size, NULL, &result);
    }
    return result;
}

ClgStage *clg_stage_new(const ClgOpenDevice *open, const ClgCapture *capture, GError **error)
{
    ClgStage *stage = g_new(ClgStage, 1);
    *stage = (ClgStage){open, capture, g_new0(Place, capture->storages->len + 1),
                        g_new0(cl_mem, capture->objects->len + 1), g_ptr_array_new()};
    bool has_svm = clg_cl.SVMAlloc != NULL && !open->about.is_simulator &&
                   CLG_DEVICE_NUMBER(open, cl_device_svm_capabilities, CL_DEVICE_SVM_CAPABILITIES);
    cl_int result = CL_SUCCESS;
    for (guint i = 0; result == CL_SUCCESS && i < capture->storages->len; i++)
        result = make_place(stage, i, has_svm);
    for (guint i = 0; result == CL_SUCCESS && i < capture->objects->len; i++) {
        const ClgSavedObject *object = clg_capture_object(capture, i);
        if (object->buffer >= 0)
            stage->objects[i] = make_image(stage, object, &result);
        else if (object->kind != CLG_SAVED_ALLOCATION)
            stage->objects[i] =
                make_view(stage, object->storage, object->offset, object->size, &result);
    }
    return clg_opencl_check(result, "making its memory", error) ? stage : NULL;
}

/* A copy of the bytes with their pointers moved; NULL if they have some and the device has no SVM.
 */
static uint8_t *copy_for_device(const ClgStage *stage, const void *bytes, size_t size,
                                GError **error)
{
    g_autofree uint8_t *copy = memcpy(g_malloc(size + 1), size > 0 ? bytes : "", size);
    if (!move_pointers(stage, copy, size, false) || stage->svm->len > 0)
        return g_steal_pointer(&copy);
    clg_refuse_usage(error, "its data holds pointers, and the device has no shared virtual memory");
    return NULL;
}

static cl_int set_memory(const ClgStage *stage, cl_kernel kernel, cl_uint index)
{
    const ClgSavedArgument *argument = clg_capture_argument(stage->capture, index);
    const ClgSavedObject *object = clg_capture_object(stage->capture, argument->object);
    uint8_t *svm = stage->places[object->storage].svm;
    cl_mem memory = stage->objects[argument->object];
    cl_int result = CL_SUCCESS;
    if (memory == NULL && svm != NULL)
        return clg_cl.SetKernelArgSVMPointer(kernel, index,
                                             svm + object->offset + argument->offset);
    if (memory == NULL)
        memory = make_view(stage, object->storage, object->offset + argument->offset,
                           object->size - argument->offset, &result);
    return result == CL_SUCCESS ? clg_cl.SetKernelArg(kernel, index, sizeof(cl_mem), &memory)
                                : result;
}

static bool set_argument(const ClgStage *stage, cl_kernel kernel, cl_uint index, GError **error)
{
    const ClgSavedArgument *argument = clg_capture_argument(stage->capture, index);
    cl_int result = CL_SUCCESS;
    if (argument->kind == CLG_SAVED_MEMORY) {
        result = set_memory(stage, kernel, index);
    } else if (argument->kind == CLG_SAVED_SIZE) {
        result = clg_cl.SetKernelArg(kernel, index, (size_t)argument->size, NULL);
    } else if (argument->kind == CLG_SAVED_SAMPLER) {
        cl_sampler sampler =
            clg_cl.CreateSampler(stage->open->context, (cl_bool)argument->normalized,
                                 (cl_uint)argument->addressing, (cl_uint)argument->filter, &result);
        if (result == CL_SUCCESS)
            result = clg_cl.SetKernelArg(kernel, index, sizeof(cl_sampler), &sampler);
    } else {
        size_t size = 0;
        const void *bytes = g_bytes_get_data(stage->capture->values->pdata[index], &size);
        g_autofree uint8_t *value = copy_for_device(stage, bytes, size, error);
        if (value == NULL)
            return false;
        result = clg_cl.SetKernelArg(kernel, index, size, value);
    }
    g_autofree char *what = g_strdup_printf("setting argument %u", index);
    return clg_opencl_check(result, what, error);
}

bool clg_stage_set_arguments(const ClgStage *stage, cl_kernel kernel, GError **error)
{
    for (guint i = 0; i < stage->capture->arguments->len; i++) {
        if (!set_argument(stage, kernel, i, error))
            return false;
    }
    /* A driver that refuses this lets a kernel reach all SVM anyway. */
    if (stage->svm->len > 0)
        clg_cl.SetKernelExecInfo(kernel, CL_KERNEL_EXEC_INFO_SVM_PTRS,
                                 stage->svm->len * sizeof(void *), stage->svm->pdata);
    return true;
}

static cl_int transfer(const ClgStage *stage, uint32_t storage, uint8_t *bytes, bool reads)
{
    const Place *place = &stage->places[storage];
    cl_command_queue queue = stage->open->queue;
    size_t size = (size_t)clg_capture_storage(stage->capture, storage)->size;
    if (place->svm != NULL)
        return clg_cl.EnqueueSVMMemcpy(queue, CL_TRUE, reads ? bytes : place->svm,
                                       reads ? place->svm : bytes, size, 0, NULL, NULL);
    if (place->image == NULL)
        return reads ? clg_cl.EnqueueReadBuffer(queue, place->memory, CL_TRUE, 0, size, bytes, 0,
                                                NULL, NULL)
                     : clg_cl.EnqueueWriteBuffer(queue, place->memory, CL_TRUE, 0, size, bytes, 0,
                                                 NULL, NULL);
    const int64_t *sizes = place->image->region;
    const size_t region[] = {(size_t)sizes[0], (size_t)sizes[1], (size_t)sizes[2]};
    return reads ? clg_cl.EnqueueReadImage(queue, place->memory, CL_TRUE, origin, region, 0, 0,
                                           bytes, 0, NULL, NULL)
                 : clg_cl.EnqueueWriteImage(queue, place->memory, CL_TRUE, origin, region, 0, 0,
                                            bytes, 0, NULL, NULL);
}

/* On a device with memory of its own, a copy there is many times as fast as a write. */
static void keep_original(ClgStage *stage, Place *place, size_t size)
{
    const ClgOpenDevice *open = stage->open;
    if (place->memory == NULL || place->image != NULL || ++place->n_fills != 2 ||
        open->about.type == CLG_DEVICE_CPU ||
        3 * clg_capture_count_bytes(stage->capture) >
            CLG_DEVICE_NUMBER(open, cl_ulong, CL_DEVICE_GLOBAL_MEM_SIZE))
        return;
    cl_mem copy = clg_cl.CreateBuffer(open->context, CL_MEM_READ_WRITE, size, NULL, NULL);
    if (copy != NULL && clg_cl.EnqueueCopyBuffer(open->queue, place->memory, copy, 0, 0, size, 0,
                                                 NULL, NULL) == CL_SUCCESS)
        place->original = copy;
}

bool clg_stage_fill(ClgStage *stage, uint32_t storage, bool with_zeros, GError **error)
{
    const ClgSavedStorage *saved = clg_capture_storage(stage->capture, storage);
    Place *place = &stage->places[storage];
    size_t size = (size_t)saved->size;
    if (!with_zeros && place->original != NULL)
        return clg_opencl_check(clg_cl.EnqueueCopyBuffer(stage->open->queue, place->original,
                                                         place->memory, 0, 0, size, 0, NULL, NULL),
                                "restoring its memory", error);
    g_autofree uint8_t *changed = NULL;
    if (with_zeros)
        changed = g_malloc0(size);
    else if (saved->address != 0 &&
             (changed = copy_for_device(stage, saved->before, size, error)) == NULL)
        return false;
    if (!clg_opencl_check(
            transfer(stage, storage, changed != NULL ? changed : saved->before, false),
            "writing its memory", error))
        return false;
    if (!with_zeros)
        keep_original(stage, place, size);
    return true;
}

bool clg_stage_read(const ClgStage *stage, uint32_t storage, uint8_t *bytes, GError **error)
{
    if (!clg_opencl_check(transfer(stage, storage, bytes, true), "reading its memory", error))
        return false;
    if (stage->places[storage].svm != NULL)
        move_pointers(stage, bytes, (size_t)clg_capture_storage(stage->capture, storage)->size,
                      true);
    return true;
}
