// The records of high quality, which traces rays from every pixel to learn what stands between it and the environment.
#ifndef VT_SHARED_TRACING_H
#define VT_SHARED_TRACING_H

#include "types.h"

SHARED_BEGIN

SHARED_CONST uint TRACED_DIFFUSE = 0;
SHARED_CONST uint TRACED_SPECULAR = 1;
SHARED_CONST uint TRACED_CLEARCOAT = 2;

// Rays go in rounds. A tile of pixels whose first round hits nothing is in the open, and traces no more.
SHARED_CONST uint ROUND_RAYS = 16;

// What a pixel's rays start from. Directions are packed as normals.
struct Guide {
    vec3 position;
    uint face_normal;
    uint normal;
    uint clearcoat_normal;
    uint roughness; // of the specular lobe and of the clearcoat, as two unorms
    uint shares;    // four unorms: how often each lobe is sampled, and a GUIDE_ constant over 255
};

SHARED_CONST uint GUIDE_NOTHING = 0;
SHARED_CONST uint GUIDE_SURFACE = 1;
SHARED_CONST uint GUIDE_GROUND = 2;

// Means over a pixel's rays, each weighted by one lobe. The shader that lights the pixel knows the lobe's unshadowed
// light without noise, and takes only ratios from here (Heitz, Hill and McGuire 2018).
struct LobeMeans {
    vec3 open;        // the environment's brightness that gets through
    float unshadowed; // and all of it
    vec3 bounced;     // the radiance of what is hit
    float weight;
};

// A texel of the environment, in a table for Walker's alias method.
struct SkyTexel {
    float keep; // the chance that a pick of this texel stays with it
    uint alias;
    float chance; // of ending here
};

// A small copy of a texture, which a ray can read whatever material it hits.
struct ProxyTexture {
    uint offset; // in texels
    uint width;  // 0 for none
    uint height;
    uint wraps; // u's in the low byte and v's in the next: repeat, clamp or mirror
};

SHARED_CONST uint PROXY_BASE_COLOR = 0;
SHARED_CONST uint PROXY_METAL_ROUGHNESS = 1;
SHARED_CONST uint PROXY_EMISSIVE = 2;
SHARED_CONST uint PROXY_COUNT = 3;

struct ProxyMaterial {
    Address source; // a Material
    ProxyTexture textures[PROXY_COUNT];
};

struct Tracing {
    Address cells;
    Address draws_of_placements; // for each placement, a number to add to a primitive's to index the next table
    Address draws_of_primitives;
    Address proxy_materials; // by batch
    Address proxy_texels;
    Address sky; // six faces
    Address guides;
    Address means;    // one plane of pixels for each lobe
    Address filtered; // likewise: open and bounced, as six half floats
    uint sky_size;
    uint lobe_count;
};

SHARED_END

#endif
