// Run by the build. Prints the constants of render/baked.cpp, which would otherwise cost every start some 50 ms.
#include "asset/environment.h"
#include "render/lobe_tables.h"

#include <stdio.h>

using namespace vt;

// As a string, which compiles many times faster than a list of numbers.
static void print_bytes(const char* name, Bytes bytes) {
    printf("alignas(CACHE_LINE) constexpr u8 %s_BYTES[] = \"", name);
    for (const u8 byte : bytes) printf("\\%o", byte);
    printf("\";\nconstexpr Bytes %s = {%s_BYTES, %zu};\n", name, name, bytes.count);
}

static void print_studio(const Environment& studio) {
    const CubeMap cubes[] = {studio.radiance, studio.specular[0], studio.specular[1], studio.diffuse};
    const char* names[] = {"RADIANCE", "SPECULAR_0", "SPECULAR_1", "DIFFUSE"};
    for (u32 i = 0; i < count_of(cubes); i++) {
        print_bytes(names[i], cubes[i].texels);
        printf("constexpr CubeMap %s_CUBE = {%u, %u, %s};\n", names[i], cubes[i].size, cubes[i].levels, names[i]);
    }
    printf("constexpr Environment STUDIO = {%af, RADIANCE_CUBE, {SPECULAR_0_CUBE, SPECULAR_1_CUBE}, DIFFUSE_CUBE};\n",
           f64(studio.scale));
}

int main() {
    Arena arena = {};
    defer { arena_release(&arena); };
    auto* tables = arena_push<LobeTables>(&arena);
    const Slice<u16> halves = arena_push_slice<u16>(&arena, sizeof(LobeTables) / sizeof(f32));
    Environment studio;
    if (!tables || !halves.data || !environment_load(&studio, &arena, "studio", nullptr, nullptr, nullptr)) return 1;
    print_studio(studio);

    lobe_tables_compute(tables, nullptr);
    for (usize i = 0; i < halves.count; i++)
        halves[i] = f32_to_half(load_unaligned<f32>(bytes_of(*tables).data + i * sizeof(f32)));
    print_bytes("LOBE_TEXELS", slice_bytes(halves));
    return fflush(stdout) != 0 || ferror(stdout);
}
