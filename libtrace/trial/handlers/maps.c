/* Shows the checks where memory is mapped, which is known only when the call returns. */
#include "libtrace/trial/checks/arrivals.h"
#include "libtrace/trial/checks/open-maps.h"
#include "libtrace/trial/checks/watch.h"
#include "libtrace/trial/remedies/remedies.h"

/* `memory` is NULL for SVM. */
static void note_map(ClgInvocation *call, cl_mem memory, const cl_event *event,
                     ClgHostRegion mapped, cl_map_flags flags)
{
    if (mapped.first == NULL || clg_host_region_bytes(&mapped) == 0 ||
        clg_plan->purpose == CLG_PURPOSE_TIME)
        return;
    if (memory != NULL)
        clg_open_maps_add(memory, clg_host_region_range(&mapped));
    if (clg_plan->purpose == CLG_PURPOSE_WATCH)
        clg_watch_map(clg_host_region_range(&mapped));
    else
        clg_arrivals_expect_map(call, event != NULL ? *event : clg_tried(call)->event, mapped,
                                flags);
}

void *clg_apply_clEnqueueMapBuffer(ClgInvocation *call, cl_command_queue queue, cl_mem buffer,
                                   cl_bool blocking, cl_map_flags flags, size_t offset, size_t size,
                                   cl_uint n_waits, const cl_event *waits, cl_event *event,
                                   cl_int *error)
{
    void *mapped = clg_map_invalidating(call, queue, buffer, blocking, flags, offset, size, n_waits,
                                        waits, event, error);
    note_map(call, buffer, event, clg_host_region_of(mapped, size), flags);
    return mapped;
}

void *clg_apply_clEnqueueMapImage(ClgInvocation *call, cl_command_queue queue, cl_mem image,
                                  cl_bool blocking, cl_map_flags flags, const size_t *origin,
                                  const size_t *region, size_t *row_pitch, size_t *slice_pitch,
                                  cl_uint n_waits, const cl_event *waits, cl_event *event,
                                  cl_int *error)
{
    void *mapped = clg_pass_clEnqueueMapImage(call, queue, image, blocking, flags, origin, region,
                                              row_pitch, slice_pitch, n_waits, waits, event, error);
    if (mapped == NULL)
        return NULL;
    ClgMemoryView view = clg_memory_find(image);
    size_t slice = slice_pitch != NULL ? *slice_pitch : 0;
    note_map(call, image, event,
             (ClgHostRegion){.first = mapped,
                             .row_bytes = view.element_size * region[0],
                             .n_rows = region[1],
                             .n_slices = region[2],
                             .row_pitch = view.is_array_of_rows ? slice : *row_pitch,
                             .slice_pitch = slice},
             flags);
    return mapped;
}

cl_int clg_apply_clEnqueueSVMMap(ClgInvocation *call, cl_command_queue queue, cl_bool blocking,
                                 cl_map_flags flags, void *pointer, size_t size, cl_uint n_waits,
                                 const cl_event *waits, cl_event *event)
{
    cl_int result = clg_pass_clEnqueueSVMMap(call, queue, blocking, flags, pointer, size, n_waits,
                                             waits, event);
    if (result == CL_SUCCESS)
        note_map(call, NULL, event, clg_host_region_of(pointer, size), flags);
    return result;
}

cl_int clg_apply_clEnqueueUnmapMemObject(ClgInvocation *call, cl_command_queue queue, cl_mem memory,
                                         void *mapped, cl_uint n_waits, const cl_event *waits,
                                         cl_event *event)
{
    if (clg_arrivals_are_taken() && mapped != NULL)
        clg_arrivals_before_unmap(call, mapped);
    if (clg_plan->purpose != CLG_PURPOSE_TIME)
        clg_open_maps_remove(memory);
    return clg_pass_clEnqueueUnmapMemObject(call, queue, memory, mapped, n_waits, waits, event);
}

cl_int clg_apply_clEnqueueSVMUnmap(ClgInvocation *call, cl_command_queue queue, void *mapped,
                                   cl_uint n_waits, const cl_event *waits, cl_event *event)
{
    if (clg_arrivals_are_taken() && mapped != NULL)
        clg_arrivals_before_unmap(call, mapped);
    return clg_pass_clEnqueueSVMUnmap(call, queue, mapped, n_waits, waits, event);
}
