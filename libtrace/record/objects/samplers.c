/* Samplers, which are known so that they can be told from memory objects that were made unseen. */
#include "libtrace/record/base/attributes.h"
#include "libtrace/record/objects/objects.h"

CLG_PER_PROCESS static ClgTable samplers; /* of ClgReferences */

bool clg_is_sampler(const void *handle)
{
    ClgReferences references;
    return clg_table_get(&samplers, handle, &references, sizeof references);
}

static cl_sampler add_sampler(cl_sampler sampler)
{
    clg_table_set(&samplers, sampler, &(ClgReferences){1}, sizeof(ClgReferences));
    return sampler;
}

cl_sampler clg_pass_clCreateSampler(ClgInvocation *call, cl_context context, cl_bool normalized,
                                    cl_addressing_mode addressing, cl_filter_mode filter,
                                    cl_int *error)
{
    return add_sampler(
        CLG_FORWARD(call, clCreateSampler, context, normalized, addressing, filter, error));
}

cl_sampler clg_pass_clCreateSamplerWithProperties(ClgInvocation *call, cl_context context,
                                                  const cl_sampler_properties *list, cl_int *error)
{
    return add_sampler(CLG_FORWARD(call, clCreateSamplerWithProperties, context, list, error));
}

cl_int clg_pass_clRetainSampler(ClgInvocation *call, cl_sampler sampler)
{
    clg_references_retain(&samplers, sampler);
    return CLG_FORWARD(call, clRetainSampler, sampler);
}

cl_int clg_pass_clReleaseSampler(ClgInvocation *call, cl_sampler sampler)
{
    ClgReferences none;
    clg_references_release(&samplers, sampler, CLG_THEN_FORGET, &none, sizeof none);
    return CLG_FORWARD(call, clReleaseSampler, sampler);
}
