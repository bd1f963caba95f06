#include "libtrace/inspect/frame-pointer.h"

#include "libtrace/inspect/native-stack.h"

#include <dwarf.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_ROWS = 32, PROLOGUE_SIZE = 48, MOST_WORDS = 4096 };

/* The start of the row of call frame information for an address, if that row counts from the frame
 * pointer; else 0. */
static uintptr_t find_framed_row(Dwfl *session, uintptr_t address)
{
    Dwarf_Addr bias = 0;
    Dwarf_CFI *table = dwfl_module_eh_cfi(dwfl_addrmodule(session, address), &bias);
    Dwarf_Frame *row = NULL;
    if (table == NULL || dwarf_cfi_addrframe(table, address - bias, &row) != 0)
        return 0;
    Dwarf_Addr start = 0;
    Dwarf_Op *rule = NULL;
    size_t n_operations = 0;
    dwarf_frame_info(row, &start, NULL, NULL);
    bool is_framed = dwarf_frame_cfa(row, &rule, &n_operations) == 0 && n_operations > 0 &&
                     ((rule->atom == DW_OP_bregx && rule->number == CLG_REGISTER_FP) ||
                      rule->atom == DW_OP_breg0 + CLG_REGISTER_FP);
    free(row);
    return is_framed ? start + bias : 0;
}

/* Where the function has just set its frame pointer. Rows that follow an early return are passed
 * over, with the one byte of that return. */
static uintptr_t find_prologue(Dwfl *session, ClgRemoteMemory *memory, uintptr_t pc)
{
    static const uint8_t set_frame_pointer[] = {0x48, 0x89, 0xe5};
    uintptr_t row = find_framed_row(session, pc - 1);
    for (int i = 0; i < MOST_ROWS && row != 0; i++) {
        uint8_t code[sizeof set_frame_pointer];
        if (clg_remote_read(memory, row - sizeof code, code, sizeof code) &&
            memcmp(code, set_frame_pointer, sizeof code) == 0)
            break;
        uintptr_t earlier = 0;
        for (uintptr_t back = 1; back <= PROLOGUE_SIZE && earlier == 0; back++)
            earlier = find_framed_row(session, row - back);
        if (earlier == 0)
            break;
        row = earlier;
    }
    return row;
}

/* The operand of the prologue's `sub $N, %rsp`, or 0. */
static uint32_t size_of_locals(ClgRemoteMemory *memory, uintptr_t prologue)
{
    uint8_t code[PROLOGUE_SIZE + 7] = {0};
    clg_remote_read(memory, prologue, code, sizeof code);
    for (const uint8_t *at = code; at < code + PROLOGUE_SIZE; at++) {
        if (at[0] != 0x48 || (at[1] != 0x81 && at[1] != 0x83) || at[2] != 0xec)
            continue;
        uint32_t size = 0;
        memcpy(&size, at + 3, at[1] == 0x81 ? sizeof size : 1);
        return size;
    }
    return 0;
}

/* A call is E8 and four bytes, or FF with 2 in the middle of its next byte and up to five more. */
static bool follows_call(Dwfl *session, ClgRemoteMemory *memory, uintptr_t address)
{
    uint8_t code[7];
    if (dwfl_addrmodule(session, address) == NULL ||
        !clg_remote_read(memory, address - sizeof code, code, sizeof code))
        return false;
    bool found = code[2] == 0xe8;
    for (size_t i = 0; i + 1 < sizeof code; i++)
        found |= code[i] == 0xff && (code[i + 1] >> 3 & 7) == 2;
    return found;
}

/* It points just under the return address. The locals are skipped, as they may still hold those of
 * earlier calls. */
uintptr_t clg_find_frame_pointer(Dwfl *session, ClgRemoteMemory *memory, uintptr_t pc, uintptr_t sp)
{
    uintptr_t prologue = CLG_MACHINE == EM_X86_64 ? find_prologue(session, memory, pc) : 0;
    if (prologue == 0)
        return 0;
    uintptr_t slot = sp + size_of_locals(memory, prologue);
    for (int i = 0; i < MOST_WORDS; i++, slot += sizeof slot) {
        if (slot % 16 == 0 &&
            follows_call(session, memory, clg_remote_word(memory, slot + sizeof slot)))
            return slot;
    }
    return 0;
}
