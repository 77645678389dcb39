// The depth pyramid of shared/raster.h.
#ifndef PYRAMID_GLSL
#define PYRAMID_GLSL

#include "common.glsl"

uint level_shift(uint level) { return 2 * level + 2; }
uvec2 level_size(uint level) { return ((uvec2(frame.width, frame.height) - 1) >> level_shift(level)) + 1; }

uint pyramid_index(uint level, uvec2 texel) {
    return frame.raster.level_starts[level] + texel.y * level_size(level).x + texel.x;
}

// Whether all of a rectangle of the picture is nearer than `depth`. Nothing is known of one that is outside it.
bool is_behind_pyramid(vec2 low, vec2 high, float depth) {
    if (!(all(lessThan(low, picture_size())) && all(greaterThanEqual(high, vec2(0))))) return false;
    uvec2 first = uvec2(max(low, 0.0)), last = uvec2(min(high, picture_size() - 1.0));
    uint span = max(last.x - first.x, last.y - first.y);
    uint level = min(uint(max(findMSB(span) - 3, 0)) / 2, PYRAMID_LEVELS - 1); // at most nine texels across
    first >>= level_shift(level);
    last >>= level_shift(level);
    bool is_behind = true;
    for (uvec2 texel = first; is_behind && texel.y <= last.y;) {
        is_behind = Floats(frame.raster.pyramid).at[pyramid_index(level, texel)] > depth;
        texel = texel.x < last.x ? uvec2(texel.x + 1, texel.y) : uvec2(first.x, texel.y + 1);
    }
    return is_behind;
}

#endif
