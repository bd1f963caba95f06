/* Steps through streams of pseudo-random numbers. Each step needs the one before, so the time
 * grows with `steps` and is similar on a CPU core and on one lane of a GPU. */

uint value_after(uint stream, ulong steps)
{
    uint multiplier = 1664525 + 4 * stream;
    uint value = stream;
    for (ulong i = 0; i < steps; i++)
        value = value * multiplier + 1;
    return value;
}

/* One stream for each work-item. */
kernel void advance_stream(global ulong *result, uint stream, ulong steps)
{
    size_t i = get_global_id(0);
    result[i] = value_after(stream + i, steps);
}

/* One work-group adds up its streams in local memory. */
kernel void sum_streams(global ulong *result, uint stream, ulong steps, local uint *values)
{
    values[get_local_id(0)] = value_after(stream + get_local_id(0), steps);
    barrier(CLK_LOCAL_MEM_FENCE);
    if (get_local_id(0) == 0) {
        ulong sum = 0;
        for (size_t i = 0; i < get_local_size(0); i++)
            sum += values[i];
        *result = sum;
    }
}
