// What the 2D layer gives its shaders.
#ifndef VT_SHARED_PAINT_H
#define VT_SHARED_PAINT_H

#include "frame.h"

SHARED_BEGIN

// The first specialisation constant. With none of the first four, a quad is one flat colour.
SHARED_CONST uint PAINT_SHAPE = 1 << 0;      // a rounded box or a glyph
SHARED_CONST uint PAINT_NEAREST = 1 << 1;    // an image, by the nearest texel
SHARED_CONST uint PAINT_FILTERED = 1 << 2;   // by the sampler
SHARED_CONST uint PAINT_WEIGHTED = 1 << 3;   // by four texels, each counting as much as its alpha
SHARED_CONST uint PAINT_ENCODE = 1 << 4;     // the image's format decodes sRGB, which must be undone
SHARED_CONST uint PAINT_OPAQUE = 1 << 5;     // its alpha counts as 1
SHARED_CONST uint PAINT_EDGES = 1 << 6;      // it ends PAINT_FRINGE inside its quad, anti-aliased
SHARED_CONST uint PAINT_STRAIGHTEN = 1 << 7; // it is premultiplied, and the result is not

SHARED_CONST float PAINT_FRINGE = 0.5;
SHARED_CONST float PAINT_GLYPH = -1; // in place of a radius

// In pixels.
struct Quad {
    vec2 center;
    vec2 axis;  // where its own x points; of unit length
    vec2 reach; // half its size
    uint color; // 0xRRGGBBAA
    uint border_color;
    vec4 local; // at its first and last corners: the offset from a box's centre, or the place in an image
    vec4 shape; // a box's half size, radius and border; or the corners of the part of an image that may be read
};

struct PaintPush {
    Address quads;
    vec2 to_clip;   // 2 over the target's size
    vec2 to_texels; // from the units of an image's quads
    vec2 image_size;
};

SHARED_END

#endif
