// What the 2D layer's two shaders share. VARYING is `in` or `out`.
#include "shared/paint.h"

layout(constant_id = 0) const uint PAINT = 0;
bool paints(uint bits) { return (PAINT & bits) != 0; }

layout(push_constant, scalar) uniform PushBlock { PaintPush push; };

layout(location = 0) VARYING vec4 v_place;      // Quad::local, then the offset from the quad's centre
layout(location = 1) flat VARYING vec4 v_color; // premultiplied
layout(location = 2) flat VARYING vec4 v_shape;
layout(location = 3) flat VARYING vec4 v_edge; // a box's border colour, or an image's half size
