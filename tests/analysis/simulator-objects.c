/* The objects of a simulated program, and what its commands look like in a trace. */
#include "tests/analysis/simulator-private.h"

SimDevice sim_device(Sim *sim, ClgDeviceType type, uint32_t compute_units)
{
    const char *platform = sim->driver.platform != NULL ? sim->driver.platform : "Simulator";
    g_array_set_size(sim->devices, sim->devices->len + 1);
    return 1 + CLG_MODEL_APPEND(sim->model, devices,
                                (ClgDevice){sim_current_process(sim), type, "Simulated device",
                                            platform, "1", compute_units, .clock_error_ns = US});
}

SimQueue sim_queue(Sim *sim, SimDevice device, bool out_of_order)
{
    ClgIndex process = sim_current_process(sim);
    SimQueueState state = {g_array_new(FALSE, FALSE, sizeof(SimPending)),
                           g_array_new(FALSE, FALSE, sizeof(ClgTime)), 0, 0};
    g_array_append_val(sim->queues, state);
    return 1 + CLG_MODEL_APPEND(
                   sim->model, queues,
                   (ClgQueue){process, device - 1, sim_current(sim)->context, out_of_order, false});
}

SimBuffer sim_create(Sim *sim, uint32_t line, ClgMemory memory, ClgTime ns)
{
    memory.context = sim_current(sim)->context;
    memory.parent--;
    ClgIndex index = CLG_MODEL_APPEND(sim->model, memories, memory);
    sim_add_call(sim, line, (ClgSite){.kind = CLG_CALL_CREATE_MEMORY, "clCreateBuffer"}, index, ns);
    return index + 1;
}

SimBuffer sim_buffer(Sim *sim)
{
    return sim_create(sim, 1, (ClgMemory){.size = 4096}, SIM_QUICK_CALL_NS);
}

void sim_release(Sim *sim, uint32_t line, SimBuffer buffer, ClgTime ns)
{
    sim_add_call(sim, line, (ClgSite){.kind = CLG_CALL_RELEASE_MEMORY, "clReleaseMemObject"},
                 buffer - 1, ns);
}

void sim_build(Sim *sim, uint32_t line, uint32_t fingerprint, ClgTime ns)
{
    sim->last_build = sim_add_call(sim, line, (ClgSite){.kind = CLG_CALL_BUILD, "clBuildProgram"},
                                   fingerprint, ns);
}

void sim_call(Sim *sim, uint32_t line, ClgCallKind kind, uint32_t handle, ClgTime ns)
{
    static const char *const functions[CLG_N_CALL_KINDS] = {
        [CLG_CALL_CREATE_CONTEXT] = "clCreateContext",
        [CLG_CALL_CREATE_QUEUE] = "clCreateCommandQueue",
        [CLG_CALL_CREATE_PROGRAM] = "clCreateProgramWithSource",
        [CLG_CALL_CREATE_KERNEL] = "clCreateKernel",
        [CLG_CALL_RELEASE_CONTEXT] = "clReleaseContext",
        [CLG_CALL_RELEASE_QUEUE] = "clReleaseCommandQueue",
        [CLG_CALL_RELEASE_PROGRAM] = "clReleaseProgram",
        [CLG_CALL_RELEASE_KERNEL] = "clReleaseKernel",
    };
    sim_add_call(sim, line, (ClgSite){.kind = kind, functions[kind]}, handle - 1, ns);
}

SimContext sim_create_context(Sim *sim, uint32_t line, ClgTime ns)
{
    ClgContext context = {sim_current_process(sim)};
    ClgIndex index = sim_current(sim)->context = CLG_MODEL_APPEND(sim->model, contexts, context);
    sim_call(sim, line, CLG_CALL_CREATE_CONTEXT, index + 1, ns);
    return index + 1;
}

SimQueue sim_create_queue(Sim *sim, uint32_t line, SimDevice device, ClgTime ns)
{
    SimQueue queue = sim_queue(sim, device, false);
    sim_call(sim, line, CLG_CALL_CREATE_QUEUE, queue, ns);
    return queue;
}

SimKernel sim_create_kernel(Sim *sim, uint32_t line, const char *name, ClgTime ns)
{
    ClgModel *model = sim->model;
    ClgKernel kernel = {sim->last_build, clg_model_intern(model, name)};
    ClgIndex index = 0;
    if (sim_is_new(sim, g_strdup_printf("kernel %u %s", kernel.build, name), model->n_kernels,
                   &index))
        CLG_MODEL_APPEND(model, kernels, kernel);
    sim_call(sim, line, CLG_CALL_CREATE_KERNEL, index + 1, ns);
    return index + 1;
}

static ClgShape describe_kernel(Sim *sim, const SimCommand *request)
{
    /* Several groups are each large enough to fill a GPU's compute unit. */
    uint64_t group_size = request->groups > 1 ? 512 : 1;
    SimSizes sizes = request->sizes;
    if (sizes.global == 0)
        sizes = (SimSizes){MAX(1, request->groups) * group_size, group_size, 0, false};
    return (ClgShape){
        .type = "CL_COMMAND_NDRANGE_KERNEL",
        .name = clg_model_intern(sim->model, request->name != NULL ? request->name : "step"),
        .bytes = -1,
        .dimensions = 1,
        .global = {sizes.global},
        .local = {sizes.local},
        .preferred_multiple = sizes.preferred_multiple,
        .has_required_size = sizes.is_required,
        .runs_singly = request->runs_singly,
        .private_bytes = request->private_bytes,
        .spill_bytes = request->spill_bytes,
    };
}

static ClgShape describe_transfer(const SimCommand *request)
{
    int64_t usual_bytes = request->ns >= 100 * US ? request->ns : 64;
    return (ClgShape){
        .type = request->kind == CLG_COMMAND_WRITE ? "CL_COMMAND_WRITE_BUFFER"
                                                   : "CL_COMMAND_READ_BUFFER",
        .bytes = request->bytes != 0 ? request->bytes : usual_bytes,
    };
}

static ClgIndex find_shape(Sim *sim, const SimCommand *request)
{
    ClgShape shape = request->kind == CLG_COMMAND_KERNEL ? describe_kernel(sim, request)
                                                         : describe_transfer(request);
    shape.queue = request->queue - 1;
    shape.build = CLG_NONE;
    shape.kind = request->kind;
    shape.reach = MAX(request->reach, CLG_REACH_LISTED);
    char *key = g_strdup_printf(
        "shape %u %d %d %d %s %" G_GINT64_FORMAT " %" G_GUINT64_FORMAT " %" G_GUINT64_FORMAT,
        shape.queue, shape.kind, shape.reach, shape.runs_singly,
        shape.name != NULL ? shape.name : "", request->bytes, shape.global[0], shape.local[0]);
    ClgIndex index = 0;
    if (sim_is_new(sim, key, sim->model->n_shapes, &index))
        CLG_MODEL_APPEND(sim->model, shapes, shape);
    return index;
}

static ClgIndex find_use_set(Sim *sim, const SimCommand *request)
{
    ClgModel *model = sim->model;
    const ClgUse uses[] = {{request->reads - 1, CLG_ACCESS_READ},
                           {request->writes - 1, CLG_ACCESS_WRITE},
                           {request->may_write - 1, CLG_ACCESS_READ | CLG_ACCESS_WRITE}};
    ClgIndex index = CLG_NONE;
    if ((request->reads | request->writes | request->may_write) == 0 ||
        !sim_is_new(
            sim,
            g_strdup_printf("uses %u %u %u", request->reads, request->writes, request->may_write),
            model->n_use_sets, &index))
        return index;
    ClgIndex first = model->n_uses;
    for (size_t i = 0; i < G_N_ELEMENTS(uses); i++) {
        if (uses[i].memory != CLG_NONE)
            CLG_MODEL_APPEND(model, uses, uses[i]);
    }
    return CLG_MODEL_APPEND(model, use_sets, (ClgUseSet){first, model->n_uses - first});
}

ClgIndex sim_add_command(Sim *sim, const SimCommand *request)
{
    ClgModel *model = sim->model;
    ClgCommand command = {sim_now(sim),
                          CLG_NO_TIME,
                          CLG_NO_TIME,
                          CLG_NO_TIME,
                          model->n_calls,
                          find_shape(sim, request),
                          find_use_set(sim, request),
                          .state = CLG_STATE_UNFINISHED};
    SimData data = request->data;
    if (data.address != 0 &&
        (request->kind == CLG_COMMAND_READ || request->kind == CLG_COMMAND_WRITE))
        CLG_MODEL_APPEND(model, transfers,
                         (ClgTransfer){data.address, (uint64_t)model->shapes[command.shape].bytes,
                                       data.offset, model->n_commands, data.content, data.glimpse,
                                       (uint8_t)data.memory});
    return CLG_MODEL_APPEND(model, commands, command);
}
