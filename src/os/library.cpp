#include "os/library.h"

#include <dlfcn.h>

namespace vt {

bool library_open(Library* library, const char* name, Error* error) {
    library->handle = dlopen(name, RTLD_NOW | RTLD_LOCAL);
    return library->handle || fail(error, ErrorCode::Unsupported, "cannot load %s: %s", name, dlerror());
}

void library_close(Library* library) {
    if (library->handle) dlclose(library->handle);
    *library = {};
}

LibraryFunction library_find(Library library, const char* name, Error* error) {
    // To dlsym, a null handle means the whole program.
    void* symbol = library.handle ? dlsym(library.handle, name) : nullptr;
    if (!symbol) fail(error, ErrorCode::Unsupported, "the library has no function %s", name);
    return reinterpret_cast<LibraryFunction>(symbol);
}

} // namespace vt
