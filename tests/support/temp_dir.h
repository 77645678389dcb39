// A temporary folder that removes itself, with all that is in it.
#pragma once

#include "base/base.h"

#include <string>
#include <string_view>
#include <vector>

namespace vt {

struct TempDir {
    std::string root; // absolute, with no symbolic link in it

    TempDir();
    TempDir(const TempDir&) = delete;
    TempDir& operator=(const TempDir&) = delete;
    ~TempDir();

    std::string path(std::string_view name) const;
    // These make any folders in the name, and return the file's path.
    std::string write(std::string_view name, std::string_view contents) const;
    std::string write(std::string_view name, const std::vector<u8>& contents) const;
    std::string write(std::string_view name, Bytes contents) const;
    // Throws, which fails the test, if there is no such file.
    std::string read(std::string_view name) const;
    bool exists(std::string_view name) const;
};

} // namespace vt
