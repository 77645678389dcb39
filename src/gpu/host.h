// What the operating system shows of a machine's GPUs, whatever Vulkan makes of them.
#pragma once

#include "base/str.h"

namespace vt {

struct Host {
    const char* root;               // put before the system's own paths; empty for the real ones
    const char* const* environment; // "NAME=value", up to a null
};

// By their PCI ids, which Vulkan uses too.
enum class Vendor : u32 { Unknown = 0, Amd = 0x1002, Nvidia = 0x10de, Intel = 0x8086 };

struct Card {
    Str evidence; // the path that shows it; empty when there is no such card
    bool has_kernel_driver;
};

// Of the device files with one prefix and a number.
struct Nodes {
    u32 count;
    Str denied; // one of them, if none may be opened
    int cause;  // its errno
};

Host host_real();
// Null when it is not set.
const char* host_variable(const Host& host, Str name);
// Terminated, and empty when memory runs out.
const char* host_path(Arena* arena, const Host& host, Str path);
Card host_find_card(Arena* arena, const Host& host, Vendor vendor);
Nodes host_find_nodes(Arena* arena, const Host& host, Str folder, Str prefix);

} // namespace vt
