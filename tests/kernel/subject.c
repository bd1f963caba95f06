/* Launches kernels for the tests of capture and kernel: kernel-subject MODE [ARG...] */
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#include <CL/cl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { ITEMS = 4096, ROW = 64, SIDE = 16 };

static cl_device_id device;
static cl_context context;
static cl_command_queue queue;
static cl_int error;

static void check(cl_int result, int line)
{
    if (result != CL_SUCCESS) {
        fprintf(stderr, "subject.c:%d: error %d\n", line, result);
        exit(3);
    }
}

#define CHECK(call) check(call, __LINE__)
#define MADE(call)                                                                                 \
    __extension__({                                                                                \
        __auto_type made = (call);                                                                 \
        CHECK(error);                                                                              \
        made;                                                                                      \
    })
#define SET(kernel, index, Type, ...)                                                              \
    CHECK(clSetKernelArg(kernel, index, sizeof(Type), &(Type){__VA_ARGS__}))

static cl_program create(const char *source)
{
    return MADE(clCreateProgramWithSource(context, 1, &source, NULL, &error));
}

static cl_mem make_numbers(cl_mem_flags flags, size_t count)
{
    float *numbers = malloc(count * sizeof *numbers);
    for (size_t i = 0; i < count; i++)
        numbers[i] = 1 + (float)(i % 251) / 16;
    cl_mem buffer = MADE(clCreateBuffer(context, flags | CL_MEM_COPY_HOST_PTR,
                                        count * sizeof *numbers, numbers, &error));
    free(numbers);
    return buffer;
}

static void print_sum(cl_mem buffer, size_t count)
{
    static float numbers[ITEMS];
    CHECK(clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, count * sizeof *numbers, numbers, 0, NULL,
                              NULL));
    double sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += numbers[i];
    printf("sum %.3f\n", sum);
}

/* The program puts a line of its own before the file. */
static cl_program build_file(const char *path, const char *options)
{
    static char source[1 << 16] = "#define ROW 64\n";
    FILE *file = strcmp(path, "-") == 0 ? stdin : fopen(path, "r");
    size_t used = strlen(source);
    if (file == NULL || fread(source + used, 1, sizeof source - used - 1, file) == 0)
        exit(4);
    cl_program program = create(source);
    CHECK(clBuildProgram(program, 0, NULL, options, NULL, NULL)); /* [the build] */
    return program;
}

static cl_program reload(cl_program program)
{
    size_t size = 0;
    CHECK(clGetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, sizeof size, &size, NULL));
    unsigned char *binary = malloc(size);
    CHECK(clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof binary, &binary, NULL));
    program = MADE(clCreateProgramWithBinary(context, 1, &device, &size,
                                             (const unsigned char *[]){binary}, NULL, &error));
    CHECK(clBuildProgram(program, 0, NULL, NULL, NULL, NULL));
    free(binary);
    return program;
}

/* Launches work(out, in, counts, n) so many times, with `in` of a row for each work-item. */
static void launch_work(const char *mode, cl_program program, int count)
{
    cl_kernel kernel = MADE(
        clCreateKernel(strcmp(mode, "binary") == 0 ? reload(program) : program, "work", &error));
    cl_mem out = make_numbers(0, ITEMS);
    SET(kernel, 0, cl_mem, out);
    SET(kernel, 1, cl_mem, make_numbers(0, (size_t)ITEMS * ROW));
    SET(kernel, 2, cl_mem, make_numbers(0, ROW));
    SET(kernel, 3, cl_int, ROW);
    static float ordinary[ROW];
    if (strcmp(mode, "ordinary-pointer") == 0)
        CHECK(clSetKernelArgSVMPointer(kernel, 2, ordinary));
    cl_event gate = strcmp(mode, "gated") == 0 ? MADE(clCreateUserEvent(context, &error)) : NULL;
    for (int i = 0; i < count; i++)
        CHECK(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &(size_t){ITEMS},
                                     &(size_t){ROW}, /* [the launch] */
                                     gate != NULL, gate != NULL ? &gate : NULL, NULL));
    if (gate != NULL)
        CHECK(clSetUserEventStatus(gate, CL_COMPLETE));
    print_sum(out, ITEMS);
}

static const char every_source[] =
    "#include \"step.h\"\n"
    "typedef struct Node { global struct Node *next; float value; } Node;\n"
    "float twice(float x);\n"
    "kernel void every(global float *whole, global float *part, global float *same,\n"
    "    global const float *hidden, global float *nothing, read_only image2d_t in, sampler_t "
    "how,\n"
    "    write_only image2d_t out, local float *tile, global float *inner, global Node *list, "
    "float4 weights)\n"
    "{ int i = get_global_id(0) - 8, l = get_local_id(0);\n"
    "  float4 pixel = read_imagef(in, how, (float2)((i + 0.3f) / 8, 0.4f));\n"
    "  tile[l] = pixel.x + dot(pixel, weights); barrier(CLK_LOCAL_MEM_FENCE);\n"
    "  part[i] = twice(tile[3 - l]) + hidden[i] + STEP + (nothing == 0);\n"
    "  same[i] = whole[1024 + i];\n"
    "  write_imagef(out, (int2)(i, 1), pixel);\n"
    "  for (global Node *at = list; at != 0; at = at->next) inner[i] += at->value;\n"
    "  if (i == 0) list[1].next = list->next; }\n";

static cl_program link_every(void)
{
    cl_program units[] = {create(every_source), create("float twice(float x) { return 2 * x; }")};
    CHECK(clCompileProgram(units[0], 0, NULL, NULL, 1, (cl_program[]){create("#define STEP 3\n")},
                           (const char *[]){"step.h"}, NULL, NULL));
    CHECK(clCompileProgram(units[1], 0, NULL, NULL, 0, NULL, NULL, NULL, NULL));
    return MADE(clLinkProgram(context, 0, NULL, NULL, 2, units, NULL, NULL, &error));
}

static cl_mem make_image(cl_mem_flags flags)
{
    float pixels[SIDE * SIDE * 4];
    for (size_t i = 0; i < sizeof pixels / sizeof *pixels; i++)
        pixels[i] = (float)(i * 7 % 13);
    cl_image_desc shape = {
        .image_type = CL_MEM_OBJECT_IMAGE2D, .image_width = SIDE, .image_height = SIDE};
    return MADE(clCreateImage(context, flags | CL_MEM_COPY_HOST_PTR,
                              &(cl_image_format){CL_RGBA, CL_FLOAT}, &shape, pixels, &error));
}

typedef struct Node {
    struct Node *next;
    float value;
} Node;

/* The second node is reached only through the first. */
static void launch_every(void)
{
    cl_kernel kernel = MADE(clCreateKernel(link_every(), "every", &error));
    cl_mem whole = make_numbers(0, ITEMS);
    cl_buffer_region region = {1024 * sizeof(float), 1024 * sizeof(float)};
    SET(kernel, 0, cl_mem, whole);
    SET(kernel, 1, cl_mem,
        MADE(clCreateSubBuffer(whole, 0, CL_BUFFER_CREATE_TYPE_REGION, &region, &error)));
    SET(kernel, 2, cl_mem, whole);
    SET(kernel, 3, cl_mem, make_numbers(CL_MEM_HOST_NO_ACCESS | CL_MEM_READ_ONLY, SIDE));
    SET(kernel, 4, cl_mem, NULL);
    SET(kernel, 5, cl_mem, make_image(CL_MEM_READ_ONLY));
    SET(kernel, 6, cl_sampler,
        MADE(clCreateSampler(context, CL_TRUE, CL_ADDRESS_REPEAT, CL_FILTER_LINEAR, &error)));
    SET(kernel, 7, cl_mem, make_image(CL_MEM_WRITE_ONLY));
    CHECK(clSetKernelArg(kernel, 8, 4 * sizeof(float), NULL));
    cl_svm_mem_flags fine = CL_MEM_READ_WRITE | CL_MEM_SVM_FINE_GRAIN_BUFFER;
    float *numbers =
        memset(clSVMAlloc(context, fine, ROW * sizeof *numbers, 0), 0, ROW * sizeof *numbers);
    Node *nodes[] = {clSVMAlloc(context, fine, 2 * sizeof(Node), 0),
                     clSVMAlloc(context, fine, sizeof(Node), 0)};
    nodes[0][0] = (Node){nodes[1], 1.5F};
    nodes[0][1] = nodes[1][0] = (Node){NULL, 4};
    CHECK(clSetKernelArgSVMPointer(kernel, 9, numbers + 5));
    CHECK(clSetKernelArgSVMPointer(kernel, 10, nodes[0]));
    SET(kernel, 11, cl_float4, .s = {1, 2, 3, 4});
    CHECK(clEnqueueNDRangeKernel(queue, kernel, 1, &(size_t){8}, &(size_t){SIDE}, &(size_t){4}, 0,
                                 NULL, NULL));
    print_sum(whole, ITEMS);
    printf("inner %.1f\n", numbers[5]);
}

/* Their pages are never touched. */
static void launch_huge(void)
{
    cl_program program = create("kernel void huge(global char *a, global char *b, global char *c, "
                                "global char *d, global char *e) {}");
    CHECK(clBuildProgram(program, 0, NULL, NULL, NULL, NULL));
    cl_kernel kernel = MADE(clCreateKernel(program, "huge", &error));
    for (cl_uint i = 0; i < 5; i++)
        SET(kernel, i, cl_mem, MADE(clCreateBuffer(context, 0, (size_t)900 << 20, NULL, &error)));
    CHECK(clEnqueueTask(queue, kernel, 0, NULL, NULL));
    CHECK(clFinish(queue));
    puts("done");
}

/* The modes that take a file also take build options, a number of launches and an exit status. */
int main(int argc, char **argv)
{
    cl_platform_id platform = NULL;
    CHECK(clGetPlatformIDs(1, &platform, NULL));
    CHECK(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL)); /* [the device] */
    context = MADE(clCreateContext(NULL, 1, &device, NULL, NULL, &error));
    queue = MADE(clCreateCommandQueue(context, device, 0, &error));
    if (argc > 2)
        launch_work(argv[1], build_file(argv[2], argc > 3 ? argv[3] : NULL),
                    argc > 4 ? (int)strtol(argv[4], NULL, 10) : 3);
    else if (argc > 1 && strcmp(argv[1], "huge") == 0)
        launch_huge();
    else
        launch_every();
    return argc > 5 ? (int)strtol(argv[5], NULL, 10) : 0;
}
