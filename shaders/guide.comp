#version 460
// Notes, for the first fragment of each pixel, the lobes that its rays are to sample.
#include "binned.glsl"
#include "bsdf.glsl"
#include "traced.glsl"

const float LEAST_SHARE = 0.15; // a faint lobe may still mirror something bright

void main() {
    Fragment fragment;
    if (!find_fragment(fragment) || has_feature(FEATURE_UNLIT)) return;
    uint pixel = pixel_index(fragment.pixel);
    if (uint(findLSB(Words(frame.owners).at[pixel])) / 4 != fragment.owner) return;

    Surface surface = fragment_surface(fragment);
    Bsdf bsdf = make_bsdf(surface, read_material(surface), direction_to_eye(surface.position));
    GgxLobe clearcoat = has_feature(FEATURE_CLEARCOAT) ? bsdf.clearcoat : bsdf.specular;
    vec3 albedos = vec3(mean3(bsdf.diffuse + bsdf.sheen * bsdf.sheen_albedo), mean3(lobe_albedo(bsdf.specular)),
                        has_feature(FEATURE_CLEARCOAT) ? mean3(lobe_albedo(clearcoat)) : 0.0);
    vec3 shares = max(albedos / max(max3(albedos), 1e-6), LEAST_SHARE * vec3(1, 1, has_feature(FEATURE_CLEARCOAT)));
    Guides(frame.tracing.guides).at[pixel] =
        Guide(surface.position, pack_normal(surface.face_normal), pack_normal(bsdf.specular.basis[2]),
              pack_normal(clearcoat.basis[2]), packUnorm2x16(vec2(bsdf.specular.roughness, clearcoat.roughness)),
              packUnorm4x8(vec4(shares, 0)) | GUIDE_SURFACE << 24);
}
