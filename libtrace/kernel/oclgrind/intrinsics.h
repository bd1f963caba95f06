/* The intrinsics that LLVM's optimizer makes of ordinary code, and that Oclgrind lacks. */
#pragma once

#include <stdint.h>

typedef struct {
    const char *prefix; /* of its name; NULL ends the list */
    unsigned n_operands;
    /* For integers of so many bits, from the operands without their signs. NULL if it does nothing.
     */
    uint64_t (*compute)(const uint64_t operands[3], unsigned bits);
} ClgIntrinsic;

extern const ClgIntrinsic clg_intrinsics[];

const void *clg_operand_of(const void *call, unsigned index);
