// Our parser beside those of the system's packages, on one thread, from the same bytes in memory.
//
//     build/bench/parsers MODEL
//
// Prints a name and a median in milliseconds for each. They take turns; freeing the result is not timed. They do not do
// the same work: simdjson only builds a DOM, tinygltf also reads external buffers, and assimp builds its own scene too.
#include <algorithm>
#include <fstream>
#include <iterator>
#include <stdio.h>
#include <string>
#include <vector>

#ifdef WITH_SIMDJSON
#include <simdjson.h>
#endif
#ifdef WITH_TINYGLTF
// Compiled here, since Debian's library lays its class out otherwise than its header does.
#define TINYGLTF_IMPLEMENTATION
#define TINYGLTF_NO_STB_IMAGE
#define TINYGLTF_NO_STB_IMAGE_WRITE
#include <tiny_gltf.h>
#endif
#ifdef WITH_ASSIMP
#include <assimp/Importer.hpp>
#endif

#include "formats/gltf.h"
#include "os/clock.h"
#include "os/file.h"

using namespace vt;

namespace {

constexpr usize MAX_RUNS = 101;
constexpr f64 BUDGET_MS = 2000; // for each parser
constexpr f64 REFUSED = -1;

struct Input {
    std::string path;
    std::string bytes;

    bool is_binary() const { return bytes.starts_with("glTF"); }
};

f64 time_vitrine(const Input& input) {
    Gltf gltf = {};
    defer { gltf_close(&gltf); };
    const u64 start = clock_now_ns();
    return gltf_parse(str_bytes({input.bytes.data(), input.bytes.size()}), &gltf, nullptr) ? clock_ms_since(start)
                                                                                           : REFUSED;
}

#ifdef WITH_SIMDJSON
// The parser is kept between runs, as its makers advise, so it allocates nothing while it is timed.
f64 time_simdjson(const Input& input) {
    static simdjson::dom::parser parser;
    if (input.is_binary()) return REFUSED;
    const simdjson::padded_string text(input.bytes);
    const u64 start = clock_now_ns();
    return parser.parse(text).error() ? REFUSED : clock_ms_since(start);
}
#endif

#ifdef WITH_TINYGLTF
f64 time_tinygltf(const Input& input) {
    tinygltf::TinyGLTF loader;
    tinygltf::Model model;
    std::string error, warning;
    loader.SetImageLoader([](auto...) { return true; }, nullptr);
    const Str folder = path_dirname(input.path.c_str());
    const std::string base(folder.data, folder.count);
    const char* text = input.bytes.data();
    const u32 size = u32(input.bytes.size());
    const u64 start = clock_now_ns();
    const bool parsed = input.is_binary() ? loader.LoadBinaryFromMemory(&model, &error, &warning,
                                                                        reinterpret_cast<const u8*>(text), size, base)
                                          : loader.LoadASCIIFromString(&model, &error, &warning, text, size, base);
    if (!parsed) fprintf(stderr, "tinygltf: %s\n", error.c_str());
    return parsed ? clock_ms_since(start) : REFUSED;
}
#endif

#ifdef WITH_ASSIMP
// From the path, since it finds external buffers no other way.
f64 time_assimp(const Input& input) {
    Assimp::Importer importer;
    const u64 start = clock_now_ns();
    return importer.ReadFile(input.path, 0) ? clock_ms_since(start) : REFUSED;
}
#endif

struct Parser {
    const char* name;
    f64 (*time)(const Input&);
    std::vector<f64> times;
    f64 spent = 0;
};

} // namespace

int main(int argc, char** argv) {
    std::ifstream file(argc == 2 ? argv[1] : "", std::ios::binary);
    if (!file) {
        fprintf(stderr, "usage: %s MODEL\n", argv[0]);
        return 2;
    }
    const Input input = {argv[1], {std::istreambuf_iterator<char>(file), {}}};
    Parser parsers[] = {
        {"Vitrine", time_vitrine},
#ifdef WITH_SIMDJSON
        {"simdjson", time_simdjson},
#endif
#ifdef WITH_TINYGLTF
        {"tinygltf", time_tinygltf},
#endif
#ifdef WITH_ASSIMP
        {"assimp", time_assimp},
#endif
    };
    for (usize run = 0; run < MAX_RUNS; run++) {
        for (Parser& parser : parsers) {
            if (parser.spent > BUDGET_MS || parser.spent < 0) continue;
            parser.times.push_back(parser.time(input));
            parser.spent += parser.times.back();
        }
    }
    for (Parser& parser : parsers) {
        std::sort(parser.times.begin(), parser.times.end());
        if (parser.times[0] != REFUSED) printf("%s %.4f\n", parser.name, parser.times[parser.times.size() / 2]);
    }
}
