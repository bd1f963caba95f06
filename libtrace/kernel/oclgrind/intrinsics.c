#include "libtrace/kernel/oclgrind/intrinsics.h"

#include <llvm-c/Core.h>
#include <stddef.h>

static uint64_t funnel_left(const uint64_t x[3], unsigned bits)
{
    uint64_t by = x[2] % bits;
    return by == 0 ? x[0] : x[0] << by | x[1] >> (bits - by);
}

static uint64_t funnel_right(const uint64_t x[3], unsigned bits)
{
    uint64_t by = x[2] % bits;
    return by == 0 ? x[1] : x[0] << (bits - by) | x[1] >> by;
}

static uint64_t magnitude(const uint64_t x[3], unsigned bits)
{
    return x[0] >> (bits - 1) ? -x[0] : x[0];
}

static uint64_t subtract_to_zero(const uint64_t x[3], unsigned bits)
{
    (void)bits;
    return x[0] > x[1] ? x[0] - x[1] : 0;
}

static uint64_t add_to_limit(const uint64_t x[3], unsigned bits)
{
    uint64_t limit = UINT64_MAX >> (64 - bits);
    return x[1] > limit - x[0] ? limit : x[0] + x[1];
}

static uint64_t count_ones(const uint64_t x[3], unsigned bits)
{
    (void)bits;
    return (uint64_t)__builtin_popcountll(x[0]);
}

const ClgIntrinsic clg_intrinsics[] = {
    {"llvm.fshl.", 3, funnel_left},
    {"llvm.fshr.", 3, funnel_right},
    {"llvm.abs.", 1, magnitude},
    {"llvm.usub.sat.", 2, subtract_to_zero},
    {"llvm.uadd.sat.", 2, add_to_limit},
    {"llvm.ctpop.", 1, count_ones},
    {"llvm.assume", 0, NULL},
    {"llvm.experimental.noalias.", 0, NULL},
    {NULL, 0, NULL},
};

const void *clg_operand_of(const void *call, unsigned index)
{
    return LLVMGetOperand((LLVMValueRef)(uintptr_t)call, index);
}
