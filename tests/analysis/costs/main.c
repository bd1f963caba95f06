#include "tests/analysis/costs/costs.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

bool job_is(const Job *job, const char *variant)
{
    return strcmp(job->variant, variant) == 0;
}

cl_uint *counting_array(size_t count)
{
    cl_uint *values = example_allocate(count, sizeof(cl_uint));
    for (size_t i = 0; i < count; i++)
        values[i] = (cl_uint)i;
    return values;
}

cl_mem counting_buffer(const Job *job, size_t count)
{
    cl_uint *values = counting_array(count);
    cl_mem buffer =
        example_buffer(&job->device, CL_MEM_COPY_HOST_PTR, count * sizeof(cl_uint), values);
    free(values);
    return buffer;
}

cl_uint checksum(const cl_uint *values, size_t count)
{
    cl_uint sum = 0;
    for (size_t i = 0; i < count; i++)
        sum = sum * 31 + values[i];
    return sum;
}

cl_uint final_checksum(const Job *job, cl_mem buffer, size_t count)
{
    cl_uint *values = counting_array(count);
    READ(job->queue, buffer, CL_TRUE, 0, count, values);
    cl_uint sum = checksum(values, count);
    free(values);
    CHECK(clReleaseMemObject(buffer));
    return sum;
}

cl_kernel stirring(const Job *job, cl_mem values, cl_uint steps)
{
    cl_kernel kernel = example_kernel(&job->device, "stir");
    SET_ARG(kernel, 0, cl_mem, values);
    SET_ARG(kernel, 1, cl_uint, 1);
    SET_ARG(kernel, 2, cl_uint, steps);
    return kernel;
}

static const Program *find_program(const char *name)
{
    static const Program *const families[] = {data_programs, launch_programs, setup_programs, NULL};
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
    if (argc != 3)
        example_fail("usage: analysis-costs PROGRAM VARIANT");
    const Program *program = find_program(argv[1]);
    Job job = {argv[2], strcmp(argv[2], "fixed") == 0, example_open("0", costs_cl), NULL};
    job.queue = example_queue(&job.device, 0);
    printf("%u\n", program->run(&job));
    CHECK(clReleaseCommandQueue(job.queue));
    example_close(&job.device);
    return 0;
}
