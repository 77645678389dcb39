/* Debian compiles the archives of libjpeg and zstd for programs. All that keeps them out of a shared library is that
 * they expect `stderr` to lie in the same file as their code, so the linker's --wrap points them at this copy. */
#include <stdio.h>

extern FILE* __real_stderr;
__attribute__((visibility("hidden"))) FILE* __wrap_stderr;

__attribute__((constructor(101))) static void copy_stderr(void) { __wrap_stderr = __real_stderr; }
