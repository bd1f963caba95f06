/* Kernels for the programs of test_costs.py. */

kernel void look_up(global uint *values, global const uint *table, uint stride)
{
    size_t i = get_global_id(0);
    values[i] = values[i] * 3 + table[i * stride];
}

kernel void stir(global uint *values, uint amount, uint steps)
{
    size_t i = get_global_id(1) * get_global_size(0) + get_global_id(0);
    uint value = values[i];
    for (uint step = 0; step < steps; step++)
        value = value * 1664525 + amount;
    values[i] = value;
}

kernel void brighten(global uint *values)
{
    values[get_global_id(1) * get_global_size(0) + get_global_id(0)] += 1;
}
