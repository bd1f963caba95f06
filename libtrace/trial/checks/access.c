#include "libtrace/trial/checks/access.h"

#include <stdbool.h>
#include <string.h>

enum { REX = 0x40, REX_WIDE = 0x08, X87 = 0xD8, SSE = 0x0F };
enum { SHORT_VEX = 0xC5, LONG_VEX = 0xC4, EVEX = 0x62 };
enum { MOVE_BYTES = 0xA4, MOVE_WORDS = 0xA5, GATHER_MAP = 2, GATHER = 0x90, SCATTER = 0xA0 };

static bool is_prefix(uint8_t byte)
{
    static const uint8_t prefixes[] = {0x26, 0x2E, 0x36, 0x3E, 0x64, 0x65,
                                       0x66, 0x67, 0xF0, 0xF2, 0xF3};
    return memchr(prefixes, byte, sizeof prefixes) != NULL;
}

static ClgAccessForm form_of_vector(unsigned map, unsigned opcode)
{
    unsigned group = opcode & ~3U;
    return map == GATHER_MAP && (group == GATHER || group == SCATTER) ? CLG_ACCESS_SCATTERED
                                                                      : CLG_ACCESS_AT_ONE_ADDRESS;
}

ClgInstructionAccess clg_access_of_instruction(const uint8_t *code)
{
    while (is_prefix(*code))
        code++;
    size_t width = 4;
    if ((*code & 0xF0) == REX)
        width = *code++ & REX_WIDE ? 8 : 4;
    switch (*code) {
    case MOVE_BYTES:
        return (ClgInstructionAccess){CLG_ACCESS_STRING_MOVE, 1};
    case MOVE_WORDS:
        return (ClgInstructionAccess){CLG_ACCESS_STRING_MOVE, width};
    case SHORT_VEX:
        return (ClgInstructionAccess){CLG_ACCESS_AT_ONE_ADDRESS, 32};
    case LONG_VEX:
        return (ClgInstructionAccess){form_of_vector(code[1] & 0x1F, code[3]), 32};
    case EVEX:
        return (ClgInstructionAccess){form_of_vector(code[1] & 0x07, code[4]), 64};
    default:
        return (ClgInstructionAccess){CLG_ACCESS_AT_ONE_ADDRESS,
                                      *code == SSE || (*code & 0xF8) == X87 ? 16 : width};
    }
}
