// Linked into each program of a SANITIZE build, so that the sanitizers judge our code and not the driver's.
#pragma GCC visibility push(default)
extern "C" {

// A library that is unloaded takes its globals along, and what they pointed to would count as leaked. Its frames would
// also have no names in a report.
int dlclose(void*) { return 0; }

// The validation layer of Debian 12 leaks its record of each command buffer. It reports any Vulkan object that we leak.
const char* __lsan_default_suppressions() { return "leak:libVkLayer_khronos_validation.so\n"; }
const char* __lsan_default_options() { return "print_suppressions=0"; }

// The loader and lavapipe order the making and destroying of their locks by means that are not instrumented, and the
// validation layer takes its own in more than one order. Our locks are futexes, so these hide no race of ours, nor one
// between us and the driver over mapped memory.
const char* __tsan_default_suppressions() {
    return "race_top:pthread_mutex_*\nrace_top:pthread_cond_*\ndeadlock:libVkLayer_khronos_validation.so\n";
}
}
#pragma GCC visibility pop
