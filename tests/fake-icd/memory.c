#include "tests/fake-icd/fake.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static cl_mem buffers;

cl_mem fake_find_buffer(const void *handle)
{
    cl_mem buffer = buffers;
    while (buffer != NULL && buffer != handle)
        buffer = buffer->next;
    return buffer;
}

bool fake_is_pinned(const void *address)
{
    fake_lock();
    cl_mem buffer = buffers;
    while (buffer != NULL && !(buffer->flags & CL_MEM_ALLOC_HOST_PTR &&
                               (uintptr_t)address - (uintptr_t)buffer->data < buffer->size))
        buffer = buffer->next;
    fake_unlock();
    return buffer != NULL;
}

static void dispose_buffer(void *object)
{
    cl_mem buffer = object;
    cl_mem *link = &buffers;
    while (*link != buffer)
        link = &(*link)->next;
    *link = buffer->next;
    if (buffer->destructor != NULL) {
        fake_unlock();
        buffer->destructor(buffer, buffer->destructor_data);
        fake_lock();
    }
    if (buffer->owns_data)
        free(buffer->data);
}

static cl_mem new_buffer(void *parent, cl_mem_flags flags, size_t size, cl_int *status)
{
    cl_mem buffer = fake_new(sizeof *buffer, parent, status);
    buffer->object.dispose = dispose_buffer;
    buffer->flags = flags;
    buffer->size = size;
    buffer->next = buffers;
    return buffers = buffer;
}

static cl_mem create_buffer(cl_context context, cl_mem_flags flags, size_t size, void *host,
                            cl_int *status)
{
    FAKE_ENTER("clCreateBuffer flags=%u", (unsigned)flags);
    fake_spend(fake_settings.create_ns);
    if (size == 0)
        return fake_refuse(CL_INVALID_BUFFER_SIZE, status);
    if ((host == NULL) != !(flags & (CL_MEM_USE_HOST_PTR | CL_MEM_COPY_HOST_PTR)))
        return fake_refuse(CL_INVALID_HOST_PTR, status);
    cl_mem buffer = new_buffer(context, flags, size, status);
    buffer->context = context;
    buffer->owns_data = !(flags & CL_MEM_USE_HOST_PTR);
    buffer->data = buffer->owns_data ? calloc(1, size) : host;
    if (buffer->owns_data && host != NULL)
        memcpy(buffer->data, host, size);
    else if (buffer->owns_data && fake_settings.dirty_buffers)
        memset(buffer->data, getpid(), size);
    return buffer;
}

static cl_mem create_sub_buffer(cl_mem parent, cl_mem_flags flags, cl_buffer_create_type type,
                                const void *information, cl_int *status)
{
    FAKE_ENTER("clCreateSubBuffer");
    const cl_buffer_region *region = information;
    if (region->origin > parent->size || region->size > parent->size - region->origin)
        return fake_refuse(CL_INVALID_VALUE, status);
    cl_mem buffer = new_buffer(parent, flags != 0 ? flags : parent->flags, region->size, status);
    buffer->context = parent->context;
    buffer->data = parent->data + region->origin;
    return buffer;
}

static cl_int get_memory_info(cl_mem buffer, cl_mem_info name, FAKE_INFO_PARAMETERS)
{
    FAKE_ENTER("clGetMemObjectInfo");
    switch (name) {
    case CL_MEM_TYPE:
        return FAKE_ANSWER(cl_mem_object_type, CL_MEM_OBJECT_BUFFER);
    case CL_MEM_FLAGS:
        return FAKE_ANSWER(cl_mem_flags, buffer->flags);
    case CL_MEM_SIZE:
        return FAKE_ANSWER(size_t, buffer->size);
    case CL_MEM_HOST_PTR:
        return FAKE_ANSWER(void *, buffer->flags &CL_MEM_USE_HOST_PTR ? buffer->data : NULL);
    case CL_MEM_REFERENCE_COUNT:
        return FAKE_ANSWER(cl_uint, buffer->object.references);
    case CL_MEM_CONTEXT:
        return FAKE_ANSWER(cl_context, buffer->context);
    default:
        return CL_INVALID_VALUE;
    }
}

static cl_int set_destructor(cl_mem buffer, void(CL_CALLBACK *function)(cl_mem, void *), void *data)
{
    FAKE_ENTER("clSetMemObjectDestructorCallback");
    if (buffer->destructor != NULL)
        return CL_OUT_OF_RESOURCES;
    buffer->destructor = function;
    buffer->destructor_data = data;
    return CL_SUCCESS;
}

FAKE_DEFINE_COUNTING(cl_mem, MemObject)

void fake_install_memory(void)
{
    fake_dispatch.clCreateBuffer = create_buffer;
    fake_dispatch.clCreateSubBuffer = create_sub_buffer;
    fake_dispatch.clGetMemObjectInfo = get_memory_info;
    fake_dispatch.clSetMemObjectDestructorCallback = set_destructor;
    fake_dispatch.clRetainMemObject = retainMemObject;
    fake_dispatch.clReleaseMemObject = releaseMemObject;
}
