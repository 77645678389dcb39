// A copy of some bytes that ends where unreadable memory begins, so that reading one byte too far crashes the test.
#pragma once

#include "base/str.h"

#include <string>
#include <string_view>
#include <sys/mman.h>
#include <unistd.h>
#include <vector>

namespace vt {

struct Guarded {
    usize page = usize(getpagesize());
    usize size;
    char* pages;
    Str text;

    explicit Guarded(std::string_view contents) : size(align_up(contents.size(), page) + page) {
        pages = static_cast<char*>(mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
        char* guard = pages + size - page;
        VT_ASSERT(pages != MAP_FAILED && mprotect(guard, page, PROT_NONE) == 0);
        text = {guard - contents.size(), contents.size()};
        contents.copy(guard - contents.size(), contents.size());
    }
    Guarded(const Guarded&) = delete;
    ~Guarded() { munmap(pages, size); }
};

inline std::string string_of(Str text) { return {text.begin(), text.end()}; }
inline std::string string_of(Bytes bytes) { return {bytes.begin(), bytes.end()}; }
inline std::string string_of(const std::vector<u8>& bytes) { return {bytes.begin(), bytes.end()}; }

} // namespace vt
