// Shared libraries opened at run time.
#pragma once

#include "base/error.h"

namespace vt {

struct Library {
    void* handle;
};

using LibraryFunction = void (*)();

// Fails with ErrorCode::Unsupported and the loader's own explanation.
[[nodiscard]] bool library_open(Library* library, const char* name, Error* error);
// A zeroed Library is allowed.
void library_close(Library* library);
LibraryFunction library_find(Library library, const char* name, Error* error);

// Sets a typed function pointer, to null if the library has no such function.
template <typename Function>
bool library_function(Library library, const char* name, Function** function, Error* error) {
    *function = reinterpret_cast<Function*>(library_find(library, name, error));
    return *function != nullptr;
}

} // namespace vt
