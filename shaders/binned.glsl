// For compute shaders that run over the fragments of one batch, push.index.
#ifndef BINNED_GLSL
#define BINNED_GLSL

#include "attachments.glsl"
#include "lists.glsl"
#include "surface.glsl"

struct Fragment {
    uvec2 pixel;
    uint samples;
    uint owner; // the first of them
};

bool find_fragment(out Fragment fragment) {
    if (list_index() >= Bins(frame.bins).at[push.index].filled) return false;
    uint word = Words(frame.fragments).at[Bins(frame.bins).at[push.index].first + list_index()];
    fragment = Fragment(uvec2(word, word >> 14) & 0x3fffu, word >> 28, findLSB(word >> 28));
    return true;
}

Surface fragment_surface(Fragment fragment) {
    PlacedPrimitive seen = primitive_of_id(fetch_id(fragment.pixel, fragment.owner));
    vec2 offsets = vec2(0);
    for (uint i = 0; i < SAMPLES; i++) offsets += (fragment.samples >> i & 1u) != 0 ? sample_offset(i) : vec2(0);
    vec2 center = vec2(fragment.pixel) + 0.5;
    return rebuild_surface(seen.draw, Transforms(frame.transforms).at[seen.transform], seen.primitive, center,
                           center + offsets / float(bitCount(fragment.samples)));
}

#endif
