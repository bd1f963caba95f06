/* What lies at an address of an ELF file. libdw answers each such question by a walk over all
 * symbols, or over a whole compilation unit; this walks each once, when it is first needed. */
#pragma once

#include <elfutils/libdwfl.h>
#include <stdbool.h>

typedef struct ClgCodeIndex ClgCodeIndex;

/* A function, or a copy of one that was inlined into `outer`. */
typedef struct ClgCodeScope {
    Dwarf_Die entry;
    struct ClgCodeScope *outer;
} ClgCodeScope;

typedef struct {
    Dwarf_Die *unit;     /* NULL without debug information */
    Dwarf_Addr address;  /* as the unit counts it */
    ClgCodeScope *scope; /* the innermost, or NULL */
} ClgCodePlace;

/* What the index gives lives as long as it does, and `elf` must too. */
ClgCodeIndex *clg_code_index_new(Dwfl_Module *elf);
void clg_code_index_free(ClgCodeIndex *index);

ClgCodePlace clg_code_index_find(ClgCodeIndex *index, Dwarf_Addr address);

/* The name in the symbol table, or NULL. */
const char *clg_code_index_symbol(ClgCodeIndex *index, Dwarf_Addr address);

bool clg_code_index_defines(ClgCodeIndex *index, const char *name);

/* The function that was called just before a return address, or NULL. Compilers note that in the
 * debug information of optimised code. */
const char *clg_code_index_callee(ClgCodeIndex *index, Dwarf_Addr return_address);
