/* Debian 11's PoCL builds no kernel on a processor that is newer than its LLVM. This library is
 * loaded in its place, depends on it, and answers its question for the processor's name. */
#include <stddef.h>

typedef struct {
    const char *text;
    size_t length;
} StringRef;

StringRef host_cpu_name(void) __asm__("_ZN4llvm3sys14getHostCPUNameEv");

StringRef host_cpu_name(void)
{
    return (StringRef){"x86-64", sizeof "x86-64" - 1};
}
