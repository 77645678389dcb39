// The surface as a fragment shader has it, from the rasteriser's interpolation.
#ifndef FRAGMENT_GLSL
#define FRAGMENT_GLSL

#define IMPLICIT_DERIVATIVES

#include "surface.glsl"

#define VARYING in
#include "varyings.glsl"

Surface interpolated_surface() {
    Surface surface;
    surface.position = v_position;
    surface.scale = v_scale;
    surface.color = has_vertex(VERTEX_COLORS) ? saturate(v_color) : vec4(1);
    surface.uv0 = Uv(v_uvs.xy, dFdx(v_uvs.xy), dFdy(v_uvs.xy));
    surface.uv1 = Uv(v_uvs.zw, dFdx(v_uvs.zw), dFdy(v_uvs.zw));

    vec3 to_eye = direction_to_eye(v_position);
    surface.face_normal = to_eye;
    surface.is_front = true;
    if (!has_vertex(VERTEX_LINES | VERTEX_POINTS)) {
        vec3 face = normalize_or(cross(dFdx(v_center_position), dFdy(v_center_position)), to_eye);
        surface.face_normal = dot(face, to_eye) >= 0.0 ? face : -face;
        surface.is_front = gl_FrontFacing;
        // Mesa's llvmpipe puts centroids off the triangle's plane, where they would fall in its own shadow.
        surface.position -= face * dot(face, v_position - v_center_position);
    }
    vec4 tangent = v_tangent;
    if (derives_tangents()) tangent = derived_tangent(surface, dFdx(v_center_position), dFdy(v_center_position));
    orient_surface(surface, v_normal, dFdx(v_center_normal), dFdy(v_center_normal), tangent);

    // Two UV sets are interpolated. For any others the triangle is looked up, as compute shading does; in a shadow map
    // the camera's pixels mean nothing, but the point's own place on the screen still gives its weights.
    if (has_feature(FEATURE_FURTHER_UV)) {
        Visible visible = Visibles(frame.visible).at[v_instance];
        vec3 clip = clip_xyw(v_center_position);
        vec2 pixel = (clip.xy / clip.z * 0.5 + 0.5) * picture_size();
        surface.corners = find_corners(visible.draw, Transforms(frame.transforms).at[visible.transform], gl_PrimitiveID,
                                       pixel, pixel);
    }
    return surface;
}

// The samples of this pixel at which alpha reaches the cutoff, so that cut-out edges are anti-aliased like any other.
uint cutout_samples(float alpha, float cutoff) {
    vec2 slope = vec2(dFdx(alpha), dFdy(alpha));
    uint mask = 0;
    for (uint i = 0; i < SAMPLES; i++) mask |= saturate(alpha + dot(slope, sample_offset(i))) >= cutoff ? 1u << i : 0u;
    return mask;
}

#endif
