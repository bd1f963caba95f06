#include "libtrace/analysis/findings/api-words.h"

#include <string.h>

typedef enum { API_C, API_CPP, API_PYTHON, N_APIS } Api;

static const char *const terms[][N_APIS] = {
    {"clFinish", "queue.finish()", "queue.finish()"},
    {"clFlush", "queue.flush()", "queue.flush()"},
    {"clWaitForEvents", "event.wait()", "event.wait()"},
    {"clSetEventCallback", "event.setCallback()", "event.set_callback()"},
    {"clSetKernelArg", "kernel.setArg()", "kernel.set_args()"},
    {"clEnqueueWriteBuffer", "queue.enqueueWriteBuffer()", "cl.enqueue_copy()"},
    {"clEnqueueReadBuffer", "queue.enqueueReadBuffer()", "cl.enqueue_copy()"},
    {"clEnqueueCopyBuffer", "queue.enqueueCopyBuffer()", "cl.enqueue_copy() between the buffers"},
    {"clEnqueueWriteBufferRect", "queue.enqueueWriteBufferRect()",
     "cl.enqueue_copy() with a region and pitches"},
    {"clEnqueueReadBufferRect", "queue.enqueueReadBufferRect()",
     "cl.enqueue_copy() with a region and pitches"},
    {"clEnqueueMapBuffer", "queue.enqueueMapBuffer()", "cl.enqueue_map_buffer()"},
    {"clCreateProgramWithBinary", "cl::Program(context, devices, binaries)",
     "cl.Program(context, devices, binaries)"},
    {"CL_FALSE", "CL_FALSE", "is_blocking=False (or use get_async() and set(async_=True))"},
    {"CL_MEM_ALLOC_HOST_PTR", "CL_MEM_ALLOC_HOST_PTR", "mem_flags.ALLOC_HOST_PTR"},

};

static Api find_api(const ClgModel *model, ClgIndex site)
{
    const ClgStack *stack = &model->stacks[model->sites[site].stack];
    for (uint32_t i = 0; i < stack->count; i++) {
        const ClgFrame *frame = &model->frames[stack->first + i];
        if (frame->module != NULL && strstr(frame->module, "pyopencl") != NULL)
            return API_PYTHON;
        if (frame->file != NULL &&
            g_regex_match_simple("(^|/)(opencl|cl2?)\\.hpp$", frame->file, 0, 0))
            return API_CPP;
        if (frame->function != NULL && (g_str_has_prefix(frame->function, "cl::") ||
                                        g_str_has_prefix(frame->function, "_ZNK2cl")))
            return API_CPP;
    }
    return API_C;
}

static gboolean replace_term(const GMatchInfo *match, GString *result, void *api)
{
    g_autofree char *word = g_match_info_fetch(match, 0);
    const char *translated = word;
    for (size_t i = 0; i < G_N_ELEMENTS(terms); i++) {
        if (strcmp(terms[i][API_C], word) == 0)
            translated = terms[i][*(Api *)api];
    }
    g_string_append(result, translated);
    return FALSE;
}

char *clg_api_translate(const ClgModel *model, ClgIndex site, const char *advice)
{
    Api api = find_api(model, site);
    g_autoptr(GRegex) words = g_regex_new("\\w+", 0, 0, NULL);
    return g_regex_replace_eval(words, advice, -1, 0, 0, replace_term, &api, NULL);
}
