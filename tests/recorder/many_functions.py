"""A C++ program on opencl.hpp, each of whose functions makes two calls from lines of its own."""

from harness import run

HEAD = """#define CL_HPP_TARGET_OPENCL_VERSION 300
#include <CL/opencl.hpp>
static inline __attribute__((always_inline)) void settle(cl::CommandQueue &queue) { queue.finish(); }
"""
SETTLE_LINE = 3
FUNCTION = """namespace space_{n} {{ __attribute__((noinline)) int step_{n}(cl::CommandQueue &queue, cl::Buffer &buffer) {{
    int value = {n}; queue.enqueueWriteBuffer(buffer, CL_FALSE, 0, sizeof value, &value);
    settle(queue);
    return value; }} }}
"""
MAIN = """int main() {{
    cl::Context context(CL_DEVICE_TYPE_ALL);
    cl::CommandQueue queue(context);
    cl::Buffer buffer(context, CL_MEM_READ_WRITE, 64);
{calls}}}
"""


def write_line(n):
    """The line at which function n writes. It settles on the next."""
    return HEAD.count("\n") + n * FUNCTION.count("\n") + 2


def build(folder, count, *flags):
    source, program = folder / "many.cpp", folder / "many"
    calls = "".join(f"    space_{n}::step_{n}(queue, buffer);\n" for n in range(count))
    functions = "".join(FUNCTION.format(n=n) for n in range(count))
    source.write_text(HEAD + functions + MAIN.format(calls=calls))
    run("g++", *flags, source, "-o", program, "-lOpenCL", timeout=900)
    return program
