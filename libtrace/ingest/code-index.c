#include "libtrace/ingest/code-index.h"

#include <dwarf.h>
#include <glib.h>
#include <string.h>

/* Bounds the walk's stack on a damaged file. */
enum { DEEPEST_ENTRY = 1000 };

typedef struct {
    Dwarf_Addr begin;
    Dwarf_Addr end;
    int64_t rank; /* of those that begin together, the highest is found */
    void *owner;
} AddressRange;

typedef struct {
    Dwarf_Die entry;
    GArray *scope_ranges; /* NULL until it is first needed, as are the index's own two */
} CompilationUnit;

struct ClgCodeIndex {
    Dwfl_Module *elf;
    Dwarf_Addr bias;
    GArray *unit_ranges;
    GArray *symbol_ranges;
    GPtrArray *units;
    GPtrArray *scopes;
};

static void free_unit(gpointer data)
{
    CompilationUnit *unit = data;
    g_clear_pointer(&unit->scope_ranges, g_array_unref);
    g_free(unit);
}

ClgCodeIndex *clg_code_index_new(Dwfl_Module *elf)
{
    ClgCodeIndex *index = g_new0(ClgCodeIndex, 1);
    index->elf = elf;
    index->units = g_ptr_array_new_with_free_func(free_unit);
    index->scopes = g_ptr_array_new_with_free_func(g_free);
    return index;
}

void clg_code_index_free(ClgCodeIndex *index)
{
    g_clear_pointer(&index->unit_ranges, g_array_unref);
    g_clear_pointer(&index->symbol_ranges, g_array_unref);
    g_ptr_array_unref(index->units);
    g_ptr_array_unref(index->scopes);
    g_free(index);
}

static int compare_ranges(const void *first, const void *second)
{
    const AddressRange *a = first;
    const AddressRange *b = second;
    if (a->begin != b->begin)
        return a->begin < b->begin ? -1 : 1;
    return (a->rank > b->rank) - (a->rank < b->rank);
}

/* The last of the sorted ranges that begins at or before the address; it may end before it too. */
static const AddressRange *last_begun(const GArray *ranges, Dwarf_Addr address)
{
    guint next = 0;
    for (guint past = ranges->len; next < past;) {
        guint middle = next + (past - next) / 2;
        if (g_array_index(ranges, AddressRange, middle).begin <= address)
            next = middle + 1;
        else
            past = middle;
    }
    return next > 0 ? &g_array_index(ranges, AddressRange, next - 1) : NULL;
}

static void *owner_at(const GArray *ranges, Dwarf_Addr address)
{
    const AddressRange *range = last_begun(ranges, address);
    return range != NULL && address < range->end ? range->owner : NULL;
}

/* The linker moves code that it has dropped to address 0 or 1. */
static void add_ranges(GArray *ranges, Dwarf_Die *entry, int64_t rank, void *owner)
{
    AddressRange range = {.rank = rank, .owner = owner};
    Dwarf_Addr base;
    for (ptrdiff_t at = 0; (at = dwarf_ranges(entry, at, &base, &range.begin, &range.end)) > 0;) {
        if (range.begin > 1 && range.begin < range.end)
            g_array_append_val(ranges, range);
    }
}

/* Clang writes no table of the units' ranges, so each is asked. Of the units that hold one inline
 * function, the linker kept the first. */
static void index_units(ClgCodeIndex *index)
{
    index->unit_ranges = g_array_new(FALSE, FALSE, sizeof(AddressRange));
    Dwarf_Die *entry = NULL;
    while ((entry = dwfl_module_nextcu(index->elf, entry, &index->bias)) != NULL) {
        CompilationUnit *unit = g_new(CompilationUnit, 1);
        *unit = (CompilationUnit){*entry, NULL};
        g_ptr_array_add(index->units, unit);
        add_ranges(index->unit_ranges, entry, -(int64_t)index->units->len, unit);
    }
    g_array_sort(index->unit_ranges, compare_ranges);
}

static bool is_scope(Dwarf_Die *entry)
{
    int tag = dwarf_tag(entry);
    return (tag == DW_TAG_subprogram || tag == DW_TAG_inlined_subroutine) &&
           (dwarf_hasattr(entry, DW_AT_low_pc) || dwarf_hasattr(entry, DW_AT_ranges));
}

/* A function may be described inside a namespace, a class or another function. */
static void index_scopes(ClgCodeIndex *index, GArray *ranges, Dwarf_Die *parent,
                         ClgCodeScope *outer, int depth)
{
    Dwarf_Die entry;
    if (depth > DEEPEST_ENTRY || dwarf_child(parent, &entry) != 0)
        return;
    do {
        ClgCodeScope *scope = outer;
        if (is_scope(&entry)) {
            scope = g_new(ClgCodeScope, 1);
            *scope = (ClgCodeScope){entry, dwarf_tag(&entry) == DW_TAG_subprogram ? NULL : outer};
            g_ptr_array_add(index->scopes, scope);
            add_ranges(ranges, &entry, depth, scope);
        }
        index_scopes(index, ranges, &entry, scope, depth + 1);
    } while (dwarf_siblingof(&entry, &entry) == 0);
}

/* Scopes nest, so the one that began last lies within the one that is sought. */
static ClgCodeScope *scope_at(ClgCodeIndex *index, CompilationUnit *unit, Dwarf_Addr address)
{
    if (unit->scope_ranges == NULL) {
        unit->scope_ranges = g_array_new(FALSE, FALSE, sizeof(AddressRange));
        index_scopes(index, unit->scope_ranges, &unit->entry, NULL, 0);
        g_array_sort(unit->scope_ranges, compare_ranges);
    }
    const AddressRange *range = last_begun(unit->scope_ranges, address);
    ClgCodeScope *scope = range != NULL ? range->owner : NULL;
    while (scope != NULL && dwarf_haspc(&scope->entry, address) <= 0)
        scope = scope->outer;
    return scope;
}

ClgCodePlace clg_code_index_find(ClgCodeIndex *index, Dwarf_Addr address)
{
    if (index->unit_ranges == NULL)
        index_units(index);
    address -= index->bias;
    CompilationUnit *unit = owner_at(index->unit_ranges, address);
    if (unit == NULL)
        return (ClgCodePlace){0};
    return (ClgCodePlace){&unit->entry, address, scope_at(index, unit, address)};
}

/* Of several names for one function, a global one is best, then a weak one, then the first. */
static void index_symbols(ClgCodeIndex *index)
{
    index->symbol_ranges = g_array_new(FALSE, FALSE, sizeof(AddressRange));
    int count = dwfl_module_getsymtab(index->elf);
    for (int i = 1; i < count; i++) {
        GElf_Sym symbol;
        GElf_Addr begin;
        const char *name =
            dwfl_module_getsym_info(index->elf, i, &symbol, &begin, NULL, NULL, NULL);
        if (name == NULL || symbol.st_shndx == SHN_UNDEF || symbol.st_size == 0 ||
            GELF_ST_TYPE(symbol.st_info) == STT_TLS)
            continue;
        int binding = GELF_ST_BIND(symbol.st_info);
        int64_t strength = binding == STB_GLOBAL ? 2 : binding == STB_WEAK;
        AddressRange range = {begin, begin + symbol.st_size, strength * count - i, (char *)name};
        g_array_append_val(index->symbol_ranges, range);
    }
    g_array_sort(index->symbol_ranges, compare_ranges);
}

const char *clg_code_index_symbol(ClgCodeIndex *index, Dwarf_Addr address)
{
    if (index->symbol_ranges == NULL)
        index_symbols(index);
    return owner_at(index->symbol_ranges, address);
}

bool clg_code_index_defines(ClgCodeIndex *index, const char *name)
{
    if (index->symbol_ranges == NULL)
        index_symbols(index);
    for (guint i = 0; i < index->symbol_ranges->len; i++) {
        if (strcmp(g_array_index(index->symbol_ranges, AddressRange, i).owner, name) == 0)
            return true;
    }
    return false;
}

/* DWARF 4 has the same facts as GNU extensions. */
/* NOLINTNEXTLINE(misc-no-recursion): it ends at DEEPEST_ENTRY */
static const char *find_callee(Dwarf_Die *parent, Dwarf_Addr return_address, int depth)
{
    const char *name = NULL;
    Dwarf_Die entry;
    for (int end = dwarf_child(parent, &entry); end == 0 && name == NULL;
         end = dwarf_siblingof(&entry, &entry)) {
        int tag = dwarf_tag(&entry);
        if ((tag == DW_TAG_lexical_block || tag == DW_TAG_inlined_subroutine) &&
            depth < DEEPEST_ENTRY)
            name = find_callee(&entry, return_address, depth + 1);
        if (tag != DW_TAG_call_site && tag != DW_TAG_GNU_call_site)
            continue;
        bool is_gnu = tag == DW_TAG_GNU_call_site;
        Dwarf_Attribute attribute;
        Dwarf_Addr address = 0;
        dwarf_formaddr(dwarf_attr(&entry, is_gnu ? DW_AT_low_pc : DW_AT_call_return_pc, &attribute),
                       &address);
        Dwarf_Die callee;
        if (address == return_address &&
            dwarf_formref_die(
                dwarf_attr(&entry, is_gnu ? DW_AT_abstract_origin : DW_AT_call_origin, &attribute),
                &callee) != NULL)
            name = dwarf_diename(&callee);
    }
    return name;
}

const char *clg_code_index_callee(ClgCodeIndex *index, Dwarf_Addr return_address)
{
    ClgCodePlace place = clg_code_index_find(index, return_address - 1);
    while (place.scope != NULL && place.scope->outer != NULL)
        place.scope = place.scope->outer;
    return place.scope != NULL ? find_callee(&place.scope->entry, place.address + 1, 0) : NULL;
}
