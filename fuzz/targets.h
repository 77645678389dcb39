// What the fuzzers run, and tests/fuzz replays. Each takes any bytes, says whether its reader accepted them, and aborts
// when the reader breaks a promise.
#pragma once

#include "asset/load.h"

namespace vt {

bool fuzz_json(Bytes input);
bool fuzz_cameras(Bytes input);
bool fuzz_gltf(Bytes input);
// The data of a cache entry, as if its checksum were right.
bool fuzz_cache(Bytes input);
bool fuzz_ktx2(Bytes input);
// Any other image, .hdr included.
bool fuzz_image(Bytes input);
// A MeshoptInput, then the stream.
bool fuzz_meshopt(Bytes input);
bool fuzz_spirv(Bytes input);

struct MeshoptInput {
    u8 mode;
    u8 filter;
    u16 stride;
    u16 count;
};

// What the mutator may take an input for.
enum class InputForm { Raw, Json, Glb, Words };

struct FuzzTarget {
    const char* name;
    bool (*run)(Bytes input);
    InputForm form;
};

inline constexpr FuzzTarget FUZZ_TARGETS[] = {
    {"json", fuzz_json, InputForm::Raw},       {"cameras", fuzz_cameras, InputForm::Json},
    {"gltf", fuzz_gltf, InputForm::Glb},       {"cache", fuzz_cache, InputForm::Words},
    {"ktx2", fuzz_ktx2, InputForm::Raw},       {"image", fuzz_image, InputForm::Raw},
    {"meshopt", fuzz_meshopt, InputForm::Raw}, {"spirv", fuzz_spirv, InputForm::Words}};

// Within limits that keep a run short. With no path, the model can name no file.
[[nodiscard]] bool fuzz_cook(Bytes input, Asset* asset, Error* error);

// Returns `accepted`.
inline bool explained(bool accepted, const Error& error) {
    VT_ASSERT(accepted || (error.code != ErrorCode::None && error.message[0]));
    return accepted;
}

} // namespace vt
