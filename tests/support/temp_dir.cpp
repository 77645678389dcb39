#include "support/temp_dir.h"

#include <filesystem>
#include <fstream>
#include <stdexcept>
#include <stdlib.h>

namespace vt {

namespace fs = std::filesystem;

TempDir::TempDir() : root(fs::canonical(fs::temp_directory_path()) / "vitrine-test-XXXXXX") {
    if (!mkdtemp(root.data())) throw std::runtime_error("cannot create " + root);
}

TempDir::~TempDir() {
    std::error_code ignored;
    fs::remove_all(root, ignored);
}

std::string TempDir::path(std::string_view name) const { return root + "/" + std::string(name); }

std::string TempDir::write(std::string_view name, std::string_view contents) const {
    std::string file = path(name);
    fs::create_directories(fs::path(file).parent_path());
    std::ofstream stream(file, std::ios::binary);
    stream.write(contents.data(), std::streamsize(contents.size()));
    if (!stream.flush()) throw std::runtime_error("cannot write " + file);
    return file;
}

std::string TempDir::write(std::string_view name, const std::vector<u8>& contents) const {
    return write(name, Bytes{contents.data(), contents.size()});
}

std::string TempDir::write(std::string_view name, Bytes contents) const {
    return write(name, std::string_view(reinterpret_cast<const char*>(contents.data), contents.count));
}

std::string TempDir::read(std::string_view name) const {
    std::string contents(fs::file_size(path(name)), '\0');
    std::ifstream stream(path(name), std::ios::binary);
    if (!stream.read(contents.data(), std::streamsize(contents.size())))
        throw std::runtime_error("cannot read " + path(name));
    return contents;
}

bool TempDir::exists(std::string_view name) const { return fs::exists(path(name)); }

} // namespace vt
