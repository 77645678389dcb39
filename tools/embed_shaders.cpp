// Prints the built-in shaders' arrays and their table, for src/render/shaders.cpp. cull.comp becomes CULL_COMP.
//
//     embed_shaders FOLDER 'GLSLC FLAGS' NAME...
#include "render/shader_sources.h"

#include <ctype.h>
#include <stdio.h>

namespace vt {

static void print_identifier(Str name) {
    for (const char c : name) putchar(isalnum(c) ? toupper(c) : '_');
}

static bool print_all(ShaderSources* sources, Str flags, Slice<char*> names, Error* error) {
    for (const char* name : names) {
        printf("constexpr u32 ");
        print_identifier(name);
        printf("[] = {\n#include \"spirv/%s.inc\"\n};\n", name);
    }
    u64 hash;
    printf("constexpr ShaderCode BUILT_IN_SHADERS[] = {\n");
    for (const char* name : names) {
        if (!shader_sources_hash(sources, name, &hash, error)) return false;
        printf("    {\"%s\", %#llxu, slice_of(", name, static_cast<unsigned long long>(hash));
        print_identifier(name);
        printf(")},\n");
    }
    printf("};\nconstexpr const char* GLSLC_FLAGS[] = {");
    while (flags.count) {
        const Str flag = str_split(&flags, ' ');
        if (flag.count) printf("\"%.*s\", ", VT_STR_ARGS(flag));
    }
    if (!shader_sources_hash_shared(sources, &hash, error)) return false;
    printf("};\nconstexpr u64 SHARED_HEADERS_HASH = %#llxu;\n", static_cast<unsigned long long>(hash));
    return true;
}

} // namespace vt

int main(int argc, char** argv) {
    if (argc < 4) return 2;
    vt::ShaderSources sources = {argv[1]};
    vt::Error error;
    const bool is_printed = vt::print_all(&sources, argv[2], {argv + 3, vt::usize(argc - 3)}, &error);
    if (!is_printed) fprintf(stderr, "%s\n", error.message);
    vt::shader_sources_release(&sources);
    return !is_printed || fflush(stdout) != 0;
}
