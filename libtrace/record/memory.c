/* Buffers, images and pipes. */
#include "libtrace/record/definitions.h"
#include "libtrace/record/objects.h"
#include "libtrace/record/reach.h"
#include "libtrace/record/session.h"
#include "libtrace/record/table.h"

typedef struct {
    ClgOwnership ownership;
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

ClgMemoryView clg_memory_define(const ClgMemoryRecord *record)
{
    uint32_t access = CLG_ACCESS_READ | CLG_ACCESS_WRITE;
    if (record->flags & CL_MEM_READ_ONLY)
        access = CLG_ACCESS_READ;
    else if (record->flags & CL_MEM_WRITE_ONLY)
        access = CLG_ACCESS_WRITE;
    bool in_place = record->host_address != 0 && record->kind != CLG_MEMORY_USM_DEVICE;
    if (in_place)
        clg_reach_note_host_memory();
    return (ClgMemoryView){
        .id = clg_define_object(CLG_RECORD_MEMORY, record, sizeof *record),
        .kernel_access = access,
        .size = record->size,
        .address = record->host_address,
        .element_size = 1,
        .kind = (uint8_t)record->kind,
        .in_place = in_place,
    };
}

static ClgMemoryKind kind_of(cl_mem_object_type type, bool has_parent)
{
    if (type == CL_MEM_OBJECT_BUFFER)
        return has_parent ? CLG_MEMORY_SUB_BUFFER : CLG_MEMORY_BUFFER;
    return type == CL_MEM_OBJECT_PIPE ? CLG_MEMORY_PIPE : CLG_MEMORY_IMAGE;
}

/* Asks the driver, so that all ways of making one are described alike. */
static ClgSpoolId add_memory(ClgInvocation *call, cl_mem handle)
{
    if (handle == NULL || !clg_session_recording())
        return 0;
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
    ClgMemoryRecord record = {
        .context = clg_context_id(context),
        .parent = clg_memory_find(parent).id,
        .flags = flags,
        .size = size,
        .host_address = (uintptr_t)host,
        .origin = origin,
        .kind = kind_of(type, parent != NULL),
    };
    Memory memory = {clg_ownership_new(call), clg_memory_define(&record)};
    memory.view.in_place |= clg_memory_find(parent).in_place;
    memory.view.is_array_of_rows = type == CL_MEM_OBJECT_IMAGE1D_ARRAY;
    size_t element_size = 1;
    if (record.kind == CLG_MEMORY_IMAGE)
        CLG_ASK(route, clGetImageInfo, handle, CL_IMAGE_ELEMENT_SIZE, sizeof element_size,
                &element_size, NULL);
    memory.view.element_size = (uint32_t)element_size;
    clg_table_set(&memories, handle, &memory, sizeof memory);
    return memory.view.id;
}

/* Every function that makes a cl_mem has this one handler. Its last parameter is `error`. */
/* NOLINTBEGIN(bugprone-macro-parentheses) */
#undef CLG_MEMORY_MAKER
#define CLG_MEMORY_MAKER(scope, name, parameters, arguments)                                       \
    cl_mem clg_on_##name(ClgInvocation *call, CLG_UNPACK parameters)                               \
    {                                                                                              \
        cl_int *program_error = error;                                                             \
        cl_int result = CL_INVALID_OPERATION;                                                      \
        error = &result;                                                                           \
        clg_call_begin(call, 0, false);                                                            \
        cl_mem memory = CLG_FORWARD(call, name, CLG_UNPACK arguments);                             \
        clg_call_end_creation(call, add_memory(call, memory), result, program_error);              \
        return memory;                                                                             \
    }
#define CLG_HELPER(name, parameters)
#define CLG_WRAPPED(...)
#include "libtrace/record/api.def"
/* NOLINTEND(bugprone-macro-parentheses) */

cl_int clg_on_clRetainMemObject(ClgInvocation *call, cl_mem memory)
{
    clg_ownership_retain(&memories, memory);
    return CLG_FORWARD(call, clRetainMemObject, memory);
}

cl_int clg_on_clReleaseMemObject(ClgInvocation *call, cl_mem memory)
{
    Memory known;
    if (clg_ownership_release(&memories, memory, CLG_THEN_FORGET, &known, sizeof known)) {
        clg_harvest_before_release(known.view.size);
        clg_call_begin(call, known.view.id, false);
        clg_object_end(known.view.id);
    }
    cl_int result = CLG_FORWARD(call, clReleaseMemObject, memory);
    clg_call_end(call, result);
    return result;
}
