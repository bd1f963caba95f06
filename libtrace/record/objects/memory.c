/* Buffers, images and pipes. */
#include "libtrace/record/base/attributes.h"
#include "libtrace/record/objects/objects.h"
#include "libtrace/record/objects/reach.h"

typedef struct {
    ClgReferences references;
    ClgMemoryView view;
} Memory;

_Static_assert(sizeof(Memory) <= CLG_TABLE_VALUE_SIZE, "a table holds it");

CLG_PER_PROCESS static ClgTable memories;

ClgMemoryView clg_memory_find(cl_mem memory)
{
    Memory known = {0};
    clg_table_get(&memories, memory, &known, sizeof known);
    return known.view;
}

void clg_memory_complete(ClgMemoryView *view)
{
    view->id = clg_object_id_new();
    view->kernel_access = CLG_ACCESS_READ | CLG_ACCESS_WRITE;
    if (view->flags & CL_MEM_READ_ONLY)
        view->kernel_access = CLG_ACCESS_READ;
    else if (view->flags & CL_MEM_WRITE_ONLY)
        view->kernel_access = CLG_ACCESS_WRITE;
    view->in_place |= view->address != 0 && view->kind != CLG_MEMORY_USM_DEVICE;
    if (view->in_place)
        clg_reach_note_host_memory();
}

ClgObjectId clg_memory_release(cl_mem memory, uint64_t *size)
{
    Memory known;
    if (!clg_references_release(&memories, memory, CLG_THEN_FORGET, &known, sizeof known))
        return 0;
    *size = known.view.size;
    return clg_object_id_free(known.view.id);
}

static ClgMemoryKind kind_of(cl_mem_object_type type, bool has_parent)
{
    if (type == CL_MEM_OBJECT_BUFFER)
        return has_parent ? CLG_MEMORY_SUB_BUFFER : CLG_MEMORY_BUFFER;
    return type == CL_MEM_OBJECT_PIPE ? CLG_MEMORY_PIPE : CLG_MEMORY_IMAGE;
}

/* Asks the driver, so that all ways of making one are described alike. */
static cl_mem add_memory(const ClgInvocation *call, cl_mem handle)
{
    if (handle == NULL)
        return NULL;
    ClgRoute route = clg_route_for_questions(call->route);
    cl_mem_object_type type = CL_MEM_OBJECT_BUFFER;
    cl_mem_flags flags = 0;
    size_t size = 0;
    size_t origin = 0;
    void *host = NULL;
    cl_context context = NULL;
    cl_mem parent = NULL;
#define GET(name, value)                                                                           \
    CLG_ASK(route, clGetMemObjectInfo, handle, name, sizeof(__typeof__(value)), &(value), NULL)
    GET(CL_MEM_TYPE, type);
    GET(CL_MEM_FLAGS, flags);
    GET(CL_MEM_SIZE, size);
    GET(CL_MEM_CONTEXT, context);
    GET(CL_MEM_ASSOCIATED_MEMOBJECT, parent);
    if (parent != NULL)
        GET(CL_MEM_OFFSET, origin);
    if (flags & CL_MEM_USE_HOST_PTR)
        GET(CL_MEM_HOST_PTR, host);
#undef GET
    ClgMemoryKind kind = kind_of(type, parent != NULL);
    size_t element_size = 1;
    if (kind == CLG_MEMORY_IMAGE)
        CLG_ASK(route, clGetImageInfo, handle, CL_IMAGE_ELEMENT_SIZE, sizeof element_size,
                &element_size, NULL);
    ClgMemoryView whole = parent != NULL ? clg_memory_find(parent) : (ClgMemoryView){0};
    /* A part of an unknown object is unknown too: nothing says what it shares memory with. */
    if (parent != NULL && whole.id == 0)
        return handle;
    ClgMemoryView view = {
        .context = clg_context_id(context),
        .parent = whole.id,
        .kind = (uint8_t)kind,
        .element_size = (uint8_t)element_size,
        .is_array_of_rows = type == CL_MEM_OBJECT_IMAGE1D_ARRAY,
        .in_place = whole.in_place,
        .flags = flags,
        .size = size,
        .origin = origin,
        /* Intel's CPU runtime gives a wrong pointer for a part of a buffer. */
        .address = host != NULL && whole.address != 0 ? whole.address + origin : (uintptr_t)host,
    };
    clg_memory_complete(&view);
    clg_table_set(&memories, handle, &(Memory){1, view}, sizeof(Memory));
    return handle;
}

/* Every function that makes a cl_mem has this one handler. */
/* NOLINTBEGIN(bugprone-macro-parentheses) */
#undef CLG_MEMORY_MAKER
#define CLG_MEMORY_MAKER(scope, name, parameters, arguments)                                       \
    cl_mem clg_pass_##name(ClgInvocation *call, CLG_UNPACK parameters)                             \
    {                                                                                              \
        return add_memory(call, CLG_FORWARD(call, name, CLG_UNPACK arguments));                    \
    }
#define CLG_HELPER(name, parameters)
#define CLG_WRAPPED(...)
#include "libtrace/record/routes/api.def"
/* NOLINTEND(bugprone-macro-parentheses) */

cl_int clg_pass_clRetainMemObject(ClgInvocation *call, cl_mem memory)
{
    clg_references_retain(&memories, memory);
    return CLG_FORWARD(call, clRetainMemObject, memory);
}

cl_int clg_pass_clReleaseMemObject(ClgInvocation *call, cl_mem memory)
{
    clg_memory_release(memory, &(uint64_t){0});
    return CLG_FORWARD(call, clReleaseMemObject, memory);
}
