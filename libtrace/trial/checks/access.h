/* What the instruction that met a guard does to memory. This is for x86-64. */
#pragma once

#include <stddef.h>
#include <stdint.h>

typedef enum {
    CLG_ACCESS_AT_ONE_ADDRESS,
    CLG_ACCESS_STRING_MOVE, /* it reads at RSI and writes at RDI */
    CLG_ACCESS_SCATTERED,   /* it gathers or scatters */
} ClgAccessForm;

typedef struct {
    ClgAccessForm form;
    size_t width; /* an upper bound on the bytes at each address */
} ClgInstructionAccess;

ClgInstructionAccess clg_access_of_instruction(const uint8_t *code);
