/* Catches programs that dlopen a loader which has no layers, and keeps our exports from fooling
 * programs that probe for OpenCL. */
#include "libtrace/record/base/linker.h"
#include "libtrace/record/dispatch/entries.h"

#include <dlfcn.h>
#include <errno.h>

#ifdef CLG_DLSYM_VERSION

/* A loader sets a driver up through this one function. Not all drivers export the function that
 * marks them, but a loader shows by having the same function itself. */
static bool is_loader_at_driver(void *library, ClgFunction function, const void *caller)
{
    if (function != CLG_FN_clGetExtensionFunctionAddress)
        return false;
    return clg_real_dlsym(library, "clIcdGetPlatformIDsKHR") != NULL ||
           clg_are_in_one_module(caller,
                                 clg_symbol_seen_from(caller, clg_functions[function].name));
}

static void *look_up_wrapped(void *library, ClgFunction function, const void *caller)
{
    const char *name = clg_functions[function].name;
    void *symbol = clg_real_dlsym(library, name);
    if (symbol != NULL && clg_is_our_code(symbol)) {
        bool exists = clg_real_dlsym(RTLD_NEXT, name) != NULL ||
                      (library == RTLD_DEFAULT && clg_symbol_seen_from(caller, name) != NULL);
        /* Failing once more leaves the message that the program expects of dlerror. */
        if (!exists)
            return clg_real_dlsym(RTLD_NEXT, name);
    } else if (symbol == NULL) {
        return library == RTLD_DEFAULT ? clg_symbol_seen_from(caller, name) : NULL;
    } else if (!is_loader_at_driver(library, function, caller) && clg_route_bind_library(library)) {
        symbol = clg_route_entry(CLG_ROUTE_DLSYM, function);
    }
    dlerror();
    return symbol;
}

static void *hooked_dlsym(void *library, const char *name)
{
    int saved_errno = errno;
    void *symbol = look_up_wrapped(library, clg_function_named(name), __builtin_return_address(0));
    errno = saved_errno;
    return symbol;
}

ClgDlsym clg_choose_dlsym(void *library, const char *name);

CLG_UNCHECKED __attribute__((used)) ClgDlsym clg_choose_dlsym(void *library, const char *name)
{
    if (library == RTLD_NEXT || name[0] != 'c' || name[1] != 'l' || name[2] < 'A' || name[2] > 'Z')
        return clg_find_real_dlsym();
    ClgFunction function = clg_function_named(name);
    bool wrapped = function < CLG_N_FUNCTIONS && clg_functions[function].core &&
                   clg_route_entry(CLG_ROUTE_DLSYM, function) != NULL;
    return wrapped ? hooked_dlsym : clg_find_real_dlsym();
}

/* dlsym finds its caller by the return address, so the hook must jump to it, which C cannot
 * promise. */
__asm__(".pushsection .text\n"
        ".balign 16\n"
        ".globl dlsym\n"
        ".type dlsym, %function\n"
        "dlsym:\n"
        ".cfi_startproc\n"
#ifdef __x86_64__
        "endbr64\n"
        "subq $24, %rsp\n"
        ".cfi_adjust_cfa_offset 24\n"
        "movq %rdi, (%rsp)\n"
        "movq %rsi, 8(%rsp)\n"
        "call clg_choose_dlsym\n"
        "movq (%rsp), %rdi\n"
        "movq 8(%rsp), %rsi\n"
        "addq $24, %rsp\n"
        ".cfi_adjust_cfa_offset -24\n"
        "jmp *%rax\n"
#else
        "hint 34\n" /* bti c, as older assemblers know it */
        "stp x29, x30, [sp, -32]!\n"
        ".cfi_def_cfa_offset 32\n"
        ".cfi_offset x29, -32\n"
        ".cfi_offset x30, -24\n"
        "mov x29, sp\n"
        "stp x0, x1, [sp, 16]\n"
        "bl clg_choose_dlsym\n"
        "mov x16, x0\n"
        "ldp x0, x1, [sp, 16]\n"
        "ldp x29, x30, [sp], 32\n"
        ".cfi_restore x29\n"
        ".cfi_restore x30\n"
        ".cfi_def_cfa_offset 0\n"
        "br x16\n"
#endif
        ".cfi_endproc\n"
        ".size dlsym, .-dlsym\n"
        ".popsection\n");

#endif
