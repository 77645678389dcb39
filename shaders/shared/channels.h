// The debug views, in the order of vt_channel_name.
#ifndef VT_SHARED_CHANNELS_H
#define VT_SHARED_CHANNELS_H

#include "types.h"

// clang-format off
#define VT_CHANNELS(X) \
    X(CHANNEL_BASE_COLOR, 0, "base-color") \
    X(CHANNEL_ALPHA, 1, "alpha") \
    X(CHANNEL_METALLIC, 2, "metallic") \
    X(CHANNEL_ROUGHNESS, 3, "roughness") \
    X(CHANNEL_OCCLUSION, 4, "occlusion") \
    X(CHANNEL_EMISSIVE, 5, "emissive") \
    X(CHANNEL_NORMAL_MAP, 6, "normal-map") \
    X(CHANNEL_IOR, 7, "ior") \
    X(CHANNEL_SPECULAR, 8, "specular") \
    X(CHANNEL_SPECULAR_COLOR, 9, "specular-color") \
    X(CHANNEL_CLEARCOAT, 10, "clearcoat") \
    X(CHANNEL_CLEARCOAT_ROUGHNESS, 11, "clearcoat-roughness") \
    X(CHANNEL_CLEARCOAT_NORMAL, 12, "clearcoat-normal") \
    X(CHANNEL_SHEEN_COLOR, 13, "sheen-color") \
    X(CHANNEL_SHEEN_ROUGHNESS, 14, "sheen-roughness") \
    X(CHANNEL_TRANSMISSION, 15, "transmission") \
    X(CHANNEL_THICKNESS, 16, "thickness") \
    X(CHANNEL_ATTENUATION, 17, "attenuation") \
    X(CHANNEL_DISPERSION, 18, "dispersion") \
    X(CHANNEL_DIFFUSE_TRANSMISSION, 19, "diffuse-transmission") \
    X(CHANNEL_DIFFUSE_TRANSMISSION_COLOR, 20, "diffuse-transmission-color") \
    X(CHANNEL_IRIDESCENCE, 21, "iridescence") \
    X(CHANNEL_IRIDESCENCE_THICKNESS, 22, "iridescence-thickness") \
    X(CHANNEL_ANISOTROPY, 23, "anisotropy") \
    X(CHANNEL_ANISOTROPY_DIRECTION, 24, "anisotropy-direction") \
    X(CHANNEL_VERTEX_COLOR, 25, "vertex-color") \
    X(CHANNEL_NORMAL, 26, "normal") \
    X(CHANNEL_GEOMETRY_NORMAL, 27, "geometry-normal") \
    X(CHANNEL_TANGENT, 28, "tangent") \
    X(CHANNEL_BITANGENT, 29, "bitangent") \
    X(CHANNEL_UV0, 30, "uv0") \
    X(CHANNEL_UV1, 31, "uv1") \
    X(CHANNEL_FACE_ORIENTATION, 32, "face-orientation") \
    X(CHANNEL_AMBIENT_OCCLUSION, 33, "ambient-occlusion") \
    X(CHANNEL_CASCADES, 34, "cascades") \
    X(CHANNEL_OVERDRAW, 35, "overdraw")
// clang-format on

SHARED_BEGIN

#define VT_DECLARE_CHANNEL(constant, number, name) SHARED_CONST uint constant = number;
VT_CHANNELS(VT_DECLARE_CHANNEL)

SHARED_END

#endif
