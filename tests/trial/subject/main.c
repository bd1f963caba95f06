#include "tests/fake-icd/fake.h"
#include "tests/trial/simulated-time.h"
#include "tests/trial/subject/subject.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

const char subject_source[] =
    "kernel void client_stir(global uint *to, global const uint *from, uint amount, ulong ns)"
    "{ size_t i = get_global_id(0); to[i] = to[i] * 3 + from[i] / 2 + amount; }";

static void run_stir(const FakeValue *values, size_t items)
{
    cl_uint *to = values[0].pointer;
    const cl_uint *from = values[1].pointer;
    for (size_t i = 0; i < items; i++)
        to[i] = to[i] * 3 + from[i] / 2 + values[2].u32;
}

const FakeNativeKernel client_stir = {"client_stir", run_stir, 3};

static char **words;

bool has_word(const char *word)
{
    for (char **at = words; *at != NULL; at++) {
        if (strcmp(*at, word) == 0)
            return true;
    }
    return false;
}

int count_rounds(void)
{
    return has_word("long") ? MOST_ROUNDS : ROUNDS;
}

cl_kernel stirring(const ExampleDevice *device, cl_mem to, cl_mem from, cl_ulong ns)
{
    cl_kernel kernel = example_kernel(device, "client_stir");
    SET_ARG(kernel, 0, cl_mem, to);
    SET_ARG(kernel, 1, cl_mem, from);
    SET_ARG(kernel, 2, cl_uint, 1);
    SET_ARG(kernel, 3, cl_ulong, ns);
    return kernel;
}

cl_uint *counting_array(size_t count)
{
    cl_uint *values = example_allocate(count, sizeof *values);
    for (size_t i = 0; i < count; i++)
        values[i] = (cl_uint)i;
    return values;
}

cl_mem counting_buffer(const ExampleDevice *device, size_t count)
{
    cl_uint *values = counting_array(count);
    cl_mem buffer = example_buffer(device, CL_MEM_COPY_HOST_PTR, count * sizeof *values, values);
    free(values);
    return buffer;
}

cl_uint checksum(const cl_uint *values, size_t count)
{
    cl_uint sum = 0;
    for (size_t i = 0; i < count; i++)
        sum = sum * 31 + values[i]; /* [sum] */
    return sum;
}

cl_uint read_checksum(cl_command_queue queue, cl_mem buffer)
{
    cl_uint values[ITEMS];
    READ(queue, buffer, ITEMS, values); /* [result] */
    return checksum(values, ITEMS);
}

Job job_new(ExampleDevice device)
{
    Job job = {device,
               example_queue(&device,
                             has_word("out-of-order") ? CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE : 0),
               .values = counting_buffer(&device, ITEMS)};
    job.kernel = stirring(&device, job.values, job.values, SHORT_NS);
    if (has_word("random"))
        SET_ARG(job.kernel, 2, cl_uint, (cl_uint)getpid());
    return job;
}

static const Program *find_program(const char *name)
{
    static const Program *const families[] = {wait_programs, command_programs, memory_programs,
                                              NULL};
    for (const Program *const *family = families; *family != NULL; family++) {
        for (const Program *program = *family; program->name != NULL; program++) {
            if (strcmp(program->name, name) == 0)
                return program;
        }
    }
    example_fail("there is no program '%s'", name);
}

int main(int argc, char **argv)
{
    if (argc < 2)
        example_fail("usage: trial-subject PROGRAM [WORD...], or trial-subject pass-time SECONDS");
    if (argc == 3 && strcmp(argv[1], "pass-time") == 0) {
        pass_time(strtol(argv[2], NULL, 10) * 1000000000);
        return 0;
    }
    words = argv + 2;
    const Program *program = find_program(argv[1]);
    char source[sizeof subject_source + 32];
    snprintf(source, sizeof source, "%s // %d", subject_source, has_word("salted") ? getpid() : 0);
    Job job = job_new(example_open("0", source));
    cl_uint sum = program->run(&job);
    printf("sum %u\n", sum + read_checksum(job.queue, job.values));
    return 0;
}
