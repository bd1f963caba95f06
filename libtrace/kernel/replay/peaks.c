#include "libtrace/kernel/replay/peaks.h"

#include "libtrace/model/phrase.h"

enum { CHAINS = 8, ROUNDS = 1024, REPEATS = 4 };

/* A GPU's caches are the larger, and it needs more work to be full. */
enum { CPU_BYTES = 64 << 20, GPU_BYTES = 256 << 20, CPU_UNIT_ITEMS = 1024, GPU_UNIT_ITEMS = 16384 };

static const char source[] =
    "#if DOUBLES\n#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n#endif\n"
    "kernel void copy(global float4 *to, global const float4 *from)\n"
    "{ to[get_global_id(0)] = from[get_global_id(0)]; }\n"
    "#define EACH(F) F(0) F(1) F(2) F(3) F(4) F(5) F(6) F(7)\n"
    "#define START(i) T x##i = (T)(get_global_id(0) + i);\n"
    "#define STEP(i) x##i = x##i * (T)0.5f + one;\n"
    "#define ADD(i) + x##i\n"
    "kernel void work(global T *to, global const T *from)\n"
    "{ T one = from[0] + (T)1; EACH(START)\n"
    "  for (int j = 0; j < ROUNDS; j += 4) { EACH(STEP) EACH(STEP) EACH(STEP) EACH(STEP) }\n"
    "  to[get_global_id(0)] = one EACH(ADD); }\n";

/* The fewest seconds that a launch takes. */
static bool time_best(const ClgOpenDevice *open, cl_program program, const char *name,
                      const cl_mem buffers[2], size_t items, double *seconds, GError **error)
{
    cl_int result = CL_SUCCESS;
    cl_kernel kernel = clg_cl.CreateKernel(program, name, &result);
    for (cl_uint i = 0; result == CL_SUCCESS && i < 2; i++)
        result = clg_cl.SetKernelArg(kernel, i, sizeof(cl_mem), &buffers[i]);
    if (!clg_opencl_check(result, "making a kernel", error))
        return false;
    ClgTime best_ns = CLG_MAX_TIME;
    for (int i = 0; i < REPEATS; i++) {
        ClgTime ns = 0;
        if (!clg_opencl_time(open, kernel, 1, NULL, &items, NULL, &ns, error))
            return false;
        best_ns = MIN(best_ns, ns);
    }
    *seconds = (double)best_ns / 1e9;
    return true;
}

bool clg_measure_peaks(const ClgOpenDevice *open, bool in_doubles, ClgPeaks *peaks, GError **error)
{
    bool is_cpu = open->about.type == CLG_DEVICE_CPU;
    cl_uint width = CLG_DEVICE_NUMBER(open, cl_uint,
                                      in_doubles ? CL_DEVICE_NATIVE_VECTOR_WIDTH_DOUBLE
                                                 : CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT);
    width = CLAMP(width, 1, 16);
    size_t size = is_cpu ? CPU_BYTES : GPU_BYTES;
    while (size > CLG_DEVICE_NUMBER(open, cl_ulong, CL_DEVICE_MAX_MEM_ALLOC_SIZE) && size > 1 << 20)
        size /= 2;
    size_t items = MIN((size_t)CLG_DEVICE_NUMBER(open, cl_uint, CL_DEVICE_MAX_COMPUTE_UNITS) *
                           (is_cpu ? CPU_UNIT_ITEMS : GPU_UNIT_ITEMS),
                       size / width / sizeof(double));
    cl_int result = CL_SUCCESS;
    cl_program program =
        clg_cl.CreateProgramWithSource(open->context, 1, (const char *[]){source}, NULL, &result);
    if (result == CL_SUCCESS)
        result = clg_cl.BuildProgram(program, 1, &open->device,
                                     clg_phrase("-DDOUBLES=%d -DROUNDS=%d -DT=%s%s", in_doubles,
                                                ROUNDS, in_doubles ? "double" : "float",
                                                width > 1 ? clg_phrase("%u", width) : ""),
                                     NULL, NULL);
    /* Pages that were never written would all be one page of zeros. */
    g_autofree void *data = memset(g_malloc(size), 0x3c, size);
    cl_mem buffers[2] = {0};
    for (int i = 0; result == CL_SUCCESS && i < 2; i++)
        buffers[i] = clg_cl.CreateBuffer(open->context, CL_MEM_COPY_HOST_PTR, size, data, &result);
    double copy_s = 1;
    double work_s = 1;
    bool measured =
        clg_opencl_check(result, "setting up", error) &&
        time_best(open, program, "copy", buffers, size / (4 * sizeof(float)), &copy_s, error) &&
        time_best(open, program, "work", buffers, items, &work_s, error);
    for (int i = 0; i < 2 && buffers[i] != NULL; i++)
        clg_cl.ReleaseMemObject(buffers[i]);
    *peaks = (ClgPeaks){2 * (double)size / copy_s,
                        2.0 * CHAINS * ROUNDS * width * (double)items / work_s};
    return measured;
}
