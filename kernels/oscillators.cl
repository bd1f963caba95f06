/* Runge-Kutta steps for harmonic oscillators, one for each work-item. An array holds all the
 * positions and then all the velocities. */

/* The slope at state + h * previous. It is added to `total` with the stage's weight. */
kernel void take_slope(global const float *state, global float *previous, global float *total,
                       float h, float weight)
{
    size_t x = get_global_id(0);
    size_t v = x + get_global_size(0);
    float frequency = 1.0F + (float)x / (float)get_global_size(0);
    float velocity = state[v] + h * previous[v];
    float acceleration = -frequency * frequency * (state[x] + h * previous[x]);
    previous[x] = velocity;
    previous[v] = acceleration;
    total[x] += weight * velocity;
    total[v] += weight * acceleration;
}

kernel void take_step(global float *state, global float *total, float h)
{
    size_t x = get_global_id(0);
    size_t v = x + get_global_size(0);
    state[x] += h * total[x];
    state[v] += h * total[v];
    total[x] = 0;
    total[v] = 0;
}
