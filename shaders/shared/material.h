// A material as the cooker writes it and the shaders read it.
#ifndef VT_SHARED_MATERIAL_H
#define VT_SHARED_MATERIAL_H

#include "types.h"

SHARED_BEGIN

// Texture slots. Those marked sRGB hold colour; the rest hold data.
SHARED_CONST uint SLOT_BASE_COLOR = 0;      // sRGB; also the diffuse texture of specular-glossiness
SHARED_CONST uint SLOT_METAL_ROUGHNESS = 1; // also the specular-glossiness texture, which is sRGB
SHARED_CONST uint SLOT_NORMAL = 2;
SHARED_CONST uint SLOT_OCCLUSION = 3;
SHARED_CONST uint SLOT_EMISSIVE = 4; // sRGB
SHARED_CONST uint SLOT_SPECULAR = 5;
SHARED_CONST uint SLOT_SPECULAR_COLOR = 6; // sRGB
SHARED_CONST uint SLOT_CLEARCOAT = 7;
SHARED_CONST uint SLOT_CLEARCOAT_ROUGHNESS = 8;
SHARED_CONST uint SLOT_CLEARCOAT_NORMAL = 9;
SHARED_CONST uint SLOT_SHEEN_COLOR = 10; // sRGB
SHARED_CONST uint SLOT_SHEEN_ROUGHNESS = 11;
SHARED_CONST uint SLOT_TRANSMISSION = 12;
SHARED_CONST uint SLOT_THICKNESS = 13;
SHARED_CONST uint SLOT_DIFFUSE_TRANSMISSION = 14;
SHARED_CONST uint SLOT_DIFFUSE_TRANSMISSION_COLOR = 15; // sRGB
SHARED_CONST uint SLOT_IRIDESCENCE = 16;
SHARED_CONST uint SLOT_IRIDESCENCE_THICKNESS = 17;
SHARED_CONST uint SLOT_ANISOTROPY = 18;
SHARED_CONST uint SLOT_COUNT = 19;

// What a material's shader must do. A bit is set only when it can change the picture: when its factor is not the
// neutral one, or an animation moves it.
SHARED_CONST uint FEATURE_MASK = 1u << 0;
SHARED_CONST uint FEATURE_BLEND = 1u << 1;
SHARED_CONST uint FEATURE_DOUBLE_SIDED = 1u << 2;
SHARED_CONST uint FEATURE_UNLIT = 1u << 3;
SHARED_CONST uint FEATURE_SPECULAR_GLOSSINESS = 1u << 4;
SHARED_CONST uint FEATURE_CLEARCOAT = 1u << 5;
SHARED_CONST uint FEATURE_SHEEN = 1u << 6;
SHARED_CONST uint FEATURE_TRANSMISSION = 1u << 7;
SHARED_CONST uint FEATURE_VOLUME = 1u << 8; // a thickness above zero
SHARED_CONST uint FEATURE_DISPERSION = 1u << 9;
SHARED_CONST uint FEATURE_DIFFUSE_TRANSMISSION = 1u << 10;
SHARED_CONST uint FEATURE_IRIDESCENCE = 1u << 11;
SHARED_CONST uint FEATURE_ANISOTROPY = 1u << 12;
SHARED_CONST uint FEATURE_SECOND_UV = 1u << 13;  // some texture reads UV set 1
SHARED_CONST uint FEATURE_FURTHER_UV = 1u << 14; // some texture reads UV set 2 or later
// The cooker never sets these.
SHARED_CONST uint FEATURE_DERIVED_TANGENTS = 1u << 15; // a mesh without tangents takes them from its UVs
SHARED_CONST uint FEATURE_DISCARDS = 1u << 16;         // a program's own shader may

// u' = dot(u, (u, v, 1)) and v' = dot(v, (u, v, 1)).
struct UvMapping {
    vec3 u;
    uint set;
    vec3 v;
    uint unused;
};

// Every member holds glTF's default unless the file says otherwise, whatever the feature bits.
struct Material {
    vec4 base_color; // or the diffuse factor of specular-glossiness
    vec3 emissive;
    float emissive_strength;
    vec3 specular_color; // or the specular factor of specular-glossiness
    float specular;
    vec3 sheen_color;
    float sheen_roughness;
    vec3 attenuation_color;
    float attenuation_distance; // 0 stands for infinity
    vec3 diffuse_transmission_color;
    float diffuse_transmission;
    float metallic;
    float roughness; // or the glossiness factor of specular-glossiness
    float normal_scale;
    float occlusion_strength;
    float alpha_cutoff;
    float ior;
    float clearcoat;
    float clearcoat_roughness;
    float clearcoat_normal_scale;
    float transmission;
    float thickness;
    float dispersion;
    float iridescence;
    float iridescence_ior;
    float iridescence_thickness_min;
    float iridescence_thickness_max;
    float anisotropy;
    float anisotropy_rotation;
    uint features; // FEATURE_ bits
    uint slots;    // bit n is set when slot n has a texture
    UvMapping mappings[SLOT_COUNT];
};

SHARED_END

#endif
