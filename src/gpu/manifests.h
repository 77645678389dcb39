// The JSON files through which the Vulkan loader finds drivers, looked for as its LoaderDriverInterface.md describes.
#pragma once

#include "base/array.h"
#include "base/error.h"
#include "gpu/host.h"

namespace vt {

enum class DriverKind {
    Other,
    Software,
    Mesa, // for a GPU; distributions install these whatever cards a machine has
};

struct Manifest {
    const char* path;
    const char* named_by;   // the variable that gives this very file, or null
    const char* skipped_by; // the variable that filters it out, or null
    bool is_searched;       // else it lies in a usual place where the loader does not look
    bool is_32_bit;
    DriverKind kind;
    Vendor vendor;
    const char* library; // as dlopen takes it; null after a fault
    const char* fault;   // why the file cannot be read, with its path
};

struct ManifestSearch {
    Array<Manifest> manifests;  // those that the loader reads come first
    Array<const char*> folders; // that the loader reads
    const char* replaced_by;    // the variable that takes the place of the usual search, or null
};

// Text lives in the arena. When memory runs out, the lists are short.
ManifestSearch manifests_find(Arena* arena, const Host& host);
void manifests_free(ManifestSearch* search);

// Loads the library, and so runs its code, to see whether it is a driver.
[[nodiscard]] bool manifest_try_library(const Manifest& manifest, Error* error);

} // namespace vt
