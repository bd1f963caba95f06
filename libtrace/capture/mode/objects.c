/* The memory that a launch can reach, and what it holds. */
#include "libtrace/capture/mode/saving.h"

#include <stdlib.h>

#define ASK(name, ...) CLG_ASK(saving->route, name, __VA_ARGS__)
#define GET(query, handle, name, value)                                                            \
    ASK(query, handle, name, sizeof(__typeof__(value)), &(value), NULL)

/* Memory that the host can address is all in one space, where objects overlap by their addresses.
 */
enum { HOST_SPACE = 0 };

static int64_t find_object(const ClgSavingLaunch *saving, const void *handle)
{
    for (uint32_t i = 0; i < saving->n_objects; i++) {
        if (saving->objects[i].handle == handle)
            return i;
    }
    return -1;
}

static int64_t add_object(ClgSavingLaunch *saving, ClgObjectToSave object)
{
    saving->memory_bytes += (uint64_t)object.saved.size;
    if (saving->memory_bytes > (uint64_t)CLG_LARGEST_CAPTURE_GIB << 30)
        clg_saving_refuse(saving,
                          "it reaches more than %d GiB of memory; give the program less data",
                          CLG_LARGEST_CAPTURE_GIB);
    if (saving->n_objects == CLG_MOST_SAVED_OBJECTS)
        clg_saving_refuse(saving, "it reaches more than %d memory objects", CLG_MOST_SAVED_OBJECTS);
    if (!clg_saving_goes_on(saving))
        return -1;
    saving->objects[saving->n_objects] = object;
    return saving->n_objects++;
}

int64_t clg_saving_add_allocation(ClgSavingLaunch *saving, ClgMemoryView allocation)
{
    const void *start = (const void *)(uintptr_t)allocation.address;
    int64_t known = find_object(saving, start);
    ClgSavedObject saved = {CLG_SAVED_ALLOCATION, HOST_SPACE, (int64_t)allocation.address,
                            (int64_t)allocation.size, .buffer = -1};
    return known >= 0 ? known
                      : add_object(saving, (ClgObjectToSave){start, allocation.kind, saved});
}

void clg_saving_follow_pointers(ClgSavingLaunch *saving, const void *bytes, size_t size)
{
    for (size_t at = 0; at + sizeof(void *) <= size && clg_saving_goes_on(saving);
         at += sizeof(void *)) {
        void *word;
        memcpy(&word, (const char *)bytes + at, sizeof word);
        ClgMemoryView allocation = word != NULL ? clg_svm_find(word) : (ClgMemoryView){0};
        if (allocation.id != 0)
            clg_saving_add_allocation(saving, allocation);
    }
}

static void place_buffer(ClgSavingLaunch *saving, cl_mem buffer, cl_mem parent,
                         ClgSavedObject *saved)
{
    size_t size = 0;
    size_t origin = 0;
    void *host = NULL;
    GET(clGetMemObjectInfo, buffer, CL_MEM_SIZE, size);
    GET(clGetMemObjectInfo, buffer, CL_MEM_OFFSET, origin);
    if (saved->flags & CL_MEM_USE_HOST_PTR)
        GET(clGetMemObjectInfo, buffer, CL_MEM_HOST_PTR, host);
    saved->kind = CLG_SAVED_BUFFER;
    saved->size = (int64_t)size;
    saved->storage = host != NULL ? HOST_SPACE : (intptr_t)(parent != NULL ? parent : buffer);
    saved->offset = host != NULL ? (intptr_t)host : (int64_t)origin;
    clg_saving_follow_pointers(saving, &host, sizeof host);
}

static void place_image(ClgSavingLaunch *saving, cl_mem image, cl_mem parent, ClgSavedObject *saved)
{
    cl_image_format format = {0};
    size_t sizes[4] = {0};
    size_t element_size = 0;
    size_t row_pitch = 0;
    cl_uint n_levels = 0;
    cl_uint n_samples = 0;
    GET(clGetImageInfo, image, CL_IMAGE_FORMAT, format);
    GET(clGetImageInfo, image, CL_IMAGE_ELEMENT_SIZE, element_size);
    GET(clGetImageInfo, image, CL_IMAGE_WIDTH, sizes[0]);
    GET(clGetImageInfo, image, CL_IMAGE_HEIGHT, sizes[1]);
    GET(clGetImageInfo, image, CL_IMAGE_DEPTH, sizes[2]);
    GET(clGetImageInfo, image, CL_IMAGE_ARRAY_SIZE, sizes[3]);
    GET(clGetImageInfo, image, CL_IMAGE_NUM_MIP_LEVELS, n_levels);
    GET(clGetImageInfo, image, CL_IMAGE_NUM_SAMPLES, n_samples);
    if (n_levels > 1 || n_samples > 1)
        clg_saving_refuse(saving, "it uses an image with mipmaps or several samples");
    if (saved->image_type == CL_MEM_OBJECT_IMAGE1D_ARRAY)
        sizes[1] = sizes[3];
    if (saved->image_type == CL_MEM_OBJECT_IMAGE2D_ARRAY)
        sizes[2] = sizes[3];
    saved->kind = CLG_SAVED_IMAGE;
    saved->storage = (intptr_t)image;
    saved->channel_order = format.image_channel_order;
    saved->channel_type = format.image_channel_data_type;
    saved->size = (int64_t)element_size;
    for (int i = 0; i < 3; i++)
        saved->size *= saved->region[i] = sizes[i] > 0 ? (int64_t)sizes[i] : 1;
    if (parent == NULL)
        return;
    GET(clGetImageInfo, image, CL_IMAGE_ROW_PITCH, row_pitch);
    saved->size = 0;
    saved->row_pitch = saved->image_type == CL_MEM_OBJECT_IMAGE2D ? (int64_t)row_pitch : 0;
    saved->buffer = clg_saving_add_memory(saving, parent);
}

int64_t clg_saving_add_memory(ClgSavingLaunch *saving, cl_mem memory)
{
    int64_t known = find_object(saving, memory);
    if (known >= 0)
        return known;
    cl_mem_object_type type = 0;
    cl_mem_flags flags = 0;
    cl_mem parent = NULL;
    GET(clGetMemObjectInfo, memory, CL_MEM_TYPE, type);
    GET(clGetMemObjectInfo, memory, CL_MEM_FLAGS, flags);
    GET(clGetMemObjectInfo, memory, CL_MEM_ASSOCIATED_MEMOBJECT, parent);
    ClgObjectToSave object = {memory, CLG_MEMORY_BUFFER, {.flags = (int64_t)flags, .buffer = -1}};
    if (type == CL_MEM_OBJECT_BUFFER) {
        place_buffer(saving, memory, parent, &object.saved);
    } else {
        object.kind = CLG_MEMORY_IMAGE;
        object.saved.image_type = type;
        place_image(saving, memory, parent, &object.saved);
    }
    return add_object(saving, object);
}

/* Through a copy, where the flags forbid the host to read the object itself. */
static cl_int read_memory(ClgSavingLaunch *saving, const ClgObjectToSave *object, void *bytes)
{
    static const size_t origin[3];
    const ClgSavedObject *saved = &object->saved;
    const size_t region[] = {(size_t)saved->region[0], (size_t)saved->region[1],
                             (size_t)saved->region[2]};
    size_t size = (size_t)saved->size;
    cl_mem memory = (cl_mem)(uintptr_t)object->handle;
    cl_command_queue queue = saving->queue;
    bool is_image = object->kind == CLG_MEMORY_IMAGE;
    if (!(saved->flags & (CL_MEM_HOST_NO_ACCESS | CL_MEM_HOST_WRITE_ONLY)))
        return is_image ? ASK(clEnqueueReadImage, queue, memory, CL_TRUE, origin, region, 0, 0,
                              bytes, 0, NULL, NULL)
                        : ASK(clEnqueueReadBuffer, queue, memory, CL_TRUE, 0, size, bytes, 0, NULL,
                              NULL);
    cl_int result = CL_SUCCESS;
    cl_mem copy = ASK(clCreateBuffer, saving->context, CL_MEM_READ_WRITE, size, NULL, &result);
    if (copy == NULL)
        return result;
    result = is_image ? ASK(clEnqueueCopyImageToBuffer, queue, memory, copy, origin, region, 0, 0,
                            NULL, NULL)
                      : ASK(clEnqueueCopyBuffer, queue, memory, copy, 0, 0, size, 0, NULL, NULL);
    if (result == CL_SUCCESS)
        result = ASK(clEnqueueReadBuffer, queue, copy, CL_TRUE, 0, size, bytes, 0, NULL, NULL);
    ASK(clReleaseMemObject, copy);
    return result;
}

static cl_int read_allocation(ClgSavingLaunch *saving, const ClgObjectToSave *object, void *bytes)
{
    size_t size = (size_t)object->saved.size;
    if (object->kind == CLG_MEMORY_SVM)
        return ASK(clEnqueueSVMMemcpy, saving->queue, CL_TRUE, bytes, object->handle, size, 0, NULL,
                   NULL);
    cl_platform_id platform = NULL;
    GET(clGetDeviceInfo, saving->device, CL_DEVICE_PLATFORM, platform);
    ClgFn_clEnqueueMemcpyINTEL copy = (ClgFn_clEnqueueMemcpyINTEL)ASK(
        clGetExtensionFunctionAddressForPlatform, platform, "clEnqueueMemcpyINTEL");
    return copy != NULL ? copy(saving->queue, CL_TRUE, bytes, object->handle, size, 0, NULL, NULL)
                        : CL_INVALID_OPERATION;
}

void clg_saving_add_contents(ClgSavingLaunch *saving, ClgPieceKind when)
{
    for (uint32_t i = 0; i < saving->n_objects && clg_saving_goes_on(saving); i++) {
        const ClgObjectToSave *object = &saving->objects[i];
        bool is_allocation = object->saved.kind == CLG_SAVED_ALLOCATION;
        size_t size = (size_t)object->saved.size;
        if (when == CLG_PIECE_BEFORE)
            clg_saving_add(saving, CLG_PIECE_OBJECT, i, &object->saved, sizeof object->saved);
        if (size == 0)
            continue;
        void *bytes = malloc(size);
        cl_int result = bytes == NULL   ? CL_OUT_OF_HOST_MEMORY
                        : is_allocation ? read_allocation(saving, object, bytes)
                                        : read_memory(saving, object, bytes);
        if (result != CL_SUCCESS)
            clg_saving_refuse(saving, "some of its memory cannot be read: OpenCL error %d", result);
        else if (is_allocation && when == CLG_PIECE_BEFORE)
            clg_saving_follow_pointers(saving, bytes, size);
        clg_saving_add(saving, when, i, bytes, size);
        free(bytes);
    }
}
