/* Fills a buffer in place of uploading one repeated value. */
#include "libtrace/trial/remedies/remedies.h"

/* A smaller upload costs about as little as a fill. */
enum { SMALLEST_UPLOAD = 64 << 10, LONGEST_PATTERN = 16 };

static size_t pattern_size(const ClgBufferTransfer *write)
{
    size_t bits = write->offset | write->size | LONGEST_PATTERN;
    return bits & -bits;
}

bool clg_write_is_large(const ClgBufferTransfer *write)
{
    return write->size >= SMALLEST_UPLOAD;
}

/* The bytes of a write that waits for events may not be there yet. */
bool clg_write_is_uniform(const ClgBufferTransfer *write)
{
    size_t pattern = pattern_size(write);
    return write->n_waits == 0 &&
           memcmp(write->host, (const char *)write->host + pattern, write->size - pattern) == 0;
}

bool clg_fill_instead(const ClgBufferTransfer *write, cl_int *result)
{
    const ClgPatch *patch = clg_patch_for(write->call, CLG_PATCH_FILL);
    if (patch == NULL || !clg_write_is_large(write))
        return false;
    clg_patch_took_effect(patch);
    *result = CLG_ENQUEUE_INSTEAD(write->call, write->blocking, clEnqueueFillBuffer, write->queue,
                                  write->buffer, write->host, pattern_size(write), write->offset,
                                  write->size, write->n_waits, write->waits, write->event);
    return true;
}
