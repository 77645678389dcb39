// The surface that a ray has hit, with a plain material: its core factors, and small copies of its textures.
#ifndef HIT_GLSL
#define HIT_GLSL

#include "bvh.glsl"
#include "surface.glsl"

DECLARE_BUFFER(ProxyMaterials, ProxyMaterial, 8);
DECLARE_BUFFER(Materials, Material, 16);

struct Hit {
    vec3 face_normal; // both face the ray
    vec3 normal;
    float coverage;    // the chance that the ray meets it at all
    vec3 transmission; // straight on
    vec3 diffuse;
    vec3 f0;
    float roughness;
    vec3 emission;
};

float wrap_coordinate(float x, uint wrap) {
    if (wrap == 1) return saturate(x);
    return wrap == 0 ? fract(x) : 1.0 - abs(2.0 * fract(0.5 * x) - 1.0);
}

vec4 proxy_texel(uint batch, uint proxy, uint slot, Corners corners, bool is_srgb) {
    ProxyTexture map = ProxyMaterials(frame.tracing.proxy_materials).at[batch].textures[proxy];
    if (map.width == 0) return vec4(1);
    UvMapping mapping = Materials(ProxyMaterials(frame.tracing.proxy_materials).at[batch].source).at[0].mappings[slot];
    vec3 uv = vec3(0, 0, 1);
    if (mapping.set < Draws(frame.draws).at[corners.draw].uv_sets) uv.xy = interpolate_uv(corners, mapping.set).at;
    vec2 at = vec2(wrap_coordinate(dot(mapping.u, uv), map.wraps & 0xffu),
                   wrap_coordinate(dot(mapping.v, uv), map.wraps >> 8));
    uvec2 size = uvec2(map.width, map.height), texel = min(uvec2(at * vec2(size)), size - 1);
    vec4 value = unpackUnorm4x8(Words(frame.tracing.proxy_texels).at[map.offset + texel.y * size.x + texel.x]);
    return is_srgb ? vec4(srgb_to_linear(value.rgb), value.a) : value;
}

Corners hit_corners(BvhHit found) {
    Corners corners;
    uint entry = Words(frame.tracing.draws_of_placements).at[found.placement] + found.primitive;
    corners.draw = Words(frame.tracing.draws_of_primitives).at[entry];
    Words indices = Words(Draws(frame.draws).at[corners.draw].indices);
    corners.vertices =
        uvec3(indices.at[3 * found.triangle], indices.at[3 * found.triangle + 1], indices.at[3 * found.triangle + 2]);
    corners.center = vec3(1.0 - found.barycentrics.x - found.barycentrics.y, found.barycentrics);
    corners.dx = corners.dy = vec3(0);
    return corners;
}

void orient_hit(inout Hit hit, Corners corners, uint placement, vec3 direction) {
    Orientation turn = orientation_of(Transforms(frame.transforms).at[placement]);
    Vec3s positions = Vec3s(Draws(frame.draws).at[corners.draw].positions);
    vec3 first = positions.at[corners.vertices.x];
    vec3 face = cross(positions.at[corners.vertices.y] - first, positions.at[corners.vertices.z] - first);
    face = normalize_or(face * turn.normal_rows, -direction);
    hit.face_normal = hit.normal = dot(face, direction) > 0.0 ? -face : face;
    Address normals = Draws(frame.draws).at[corners.draw].normals;
    if (normals == 0) return;
    vec3 normal = normalize_or(corner_normals(Words(normals), corners.vertices) * corners.center * turn.normal_rows,
                               hit.face_normal);
    normal = dot(normal, hit.face_normal) < 0.0 ? -normal : normal;
    if (dot(normal, direction) < 0.0) hit.normal = normal;
}

Hit read_hit(BvhHit found, vec3 direction) {
    Corners corners = hit_corners(found);
    Hit hit;
    orient_hit(hit, corners, found.placement, direction);

    uint batch = Draws(frame.draws).at[corners.draw].batch;
    Materials source = Materials(ProxyMaterials(frame.tracing.proxy_materials).at[batch].source);
    uint features = source.at[0].features;
    bool is_glossiness = (features & FEATURE_SPECULAR_GLOSSINESS) != 0;
    vec4 color = source.at[0].base_color * proxy_texel(batch, PROXY_BASE_COLOR, SLOT_BASE_COLOR, corners, true);
    Address colors = Draws(frame.draws).at[corners.draw].colors;
    if (colors != 0) color *= corner_colors(WordPairs(colors), corners.vertices) * corners.center;
    color = saturate(color);
    hit.coverage = (features & FEATURE_MASK) != 0 ? float(color.a >= source.at[0].alpha_cutoff)
                                                  : ((features & FEATURE_BLEND) != 0 ? color.a : 1.0);

    vec4 texel = proxy_texel(batch, PROXY_METAL_ROUGHNESS, SLOT_METAL_ROUGHNESS, corners, is_glossiness);
    float metallic = is_glossiness ? 0.0 : saturate(source.at[0].metallic * texel.b);
    float transmission = saturate(source.at[0].transmission);
    hit.roughness = saturate(is_glossiness ? 1.0 - source.at[0].roughness * texel.a : source.at[0].roughness * texel.g);
    hit.f0 = saturate(source.at[0].specular_color * (is_glossiness ? texel.rgb : vec3(0.04 * source.at[0].specular)));
    hit.f0 = mix(hit.f0, color.rgb, metallic);
    hit.diffuse = color.rgb * (1.0 - metallic) * (1.0 - transmission);
    hit.transmission = color.rgb * (1.0 - metallic) * transmission;
    hit.emission = source.at[0].emissive * source.at[0].emissive_strength *
                   proxy_texel(batch, PROXY_EMISSIVE, SLOT_EMISSIVE, corners, true).rgb;
    if ((features & FEATURE_UNLIT) != 0) {
        hit.emission = color.rgb;
        hit.diffuse = hit.transmission = hit.f0 = vec3(0);
    }
    hit.emission *= frame.exposure;
    return hit;
}

#endif
