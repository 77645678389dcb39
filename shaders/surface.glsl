// A point on a mesh, ready for its material, and how to rebuild one from nothing but a triangle's id.
#ifndef SURFACE_GLSL
#define SURFACE_GLSL

#include "common.glsl"
#include "packing.glsl"

struct Uv {
    vec2 at;
    vec2 dx;
    vec2 dy;
};

// The vertices of a triangle, line or point, and their weights at a pixel.
struct Corners {
    uint draw;
    uvec3 vertices;
    mat3 positions;
    vec3 inside; // at the centroid of the covered samples
    vec3 center; // at the pixel's centre, which may lie outside
    vec3 dx;
    vec3 dy;
};

struct Surface {
    vec3 position;
    vec3 face_normal; // towards the eye
    mat3 basis;       // tangent, bitangent and normal, of the side that is seen
    bool is_front;
    float normal_variance; // how much the normal turns across the pixel
    float scale;           // of the node
    vec4 color;
    Uv uv0;
    Uv uv1;
    Corners corners; // for UV sets past the second
};

float mean_scale(Transform t) {
    vec3 x = t.x.xyz, y = t.y.xyz, z = t.z.xyz;
    return mean3(sqrt(x * x + y * y + z * z));
}

// Perspective-correct weights from the corners' clip-space x, y and w (Olano and Greer 1997). They hold for corners
// behind the eye too. Taking the pixel off first keeps small triangles precise.
vec3 corner_weights(mat3 clip, vec2 at) {
    if (has_vertex(VERTEX_POINTS)) return vec3(1, 0, 0);
    vec2 a = clip[0].xy - at * clip[0].z, b = clip[1].xy - at * clip[1].z, c = clip[2].xy - at * clip[2].z;
    if (has_vertex(VERTEX_LINES)) {
        vec2 from = a * picture_size(), along = (b - a) * picture_size();
        float t = saturate(-dot(from, along) / max(dot(along, along), 1e-36));
        return vec3(1.0 - t, t, 0);
    }
    vec3 areas = vec3(b.x * c.y - b.y * c.x, c.x * a.y - c.y * a.x, a.x * b.y - a.y * b.x);
    float sum = areas.x + areas.y + areas.z;
    return abs(sum) > 1e-36 ? areas / sum : vec3(1.0 / 3.0);
}

vec3 clip_xyw(vec3 position) { return (frame.view_projection * vec4(position, 1)).xyw; }

Corners find_corners(uint draw, Transform transform, uint primitive, vec2 center, vec2 covered) {
    Corners corners;
    corners.draw = draw;
    Words indices = Words(Draws(frame.draws).at[draw].indices);
    if (has_vertex(VERTEX_POINTS))
        corners.vertices = uvec3(indices.at[primitive]);
    else if (has_vertex(VERTEX_LINES))
        corners.vertices = uvec2(indices.at[2 * primitive], indices.at[2 * primitive + 1]).xyy;
    else
        corners.vertices =
            uvec3(indices.at[3 * primitive], indices.at[3 * primitive + 1], indices.at[3 * primitive + 2]);

    Vec3s positions = Vec3s(Draws(frame.draws).at[draw].positions);
    corners.positions = mat3(transform_point(transform, positions.at[corners.vertices.x]),
                             transform_point(transform, positions.at[corners.vertices.y]),
                             transform_point(transform, positions.at[corners.vertices.z]));
    mat3 clip = mat3(clip_xyw(corners.positions[0]), clip_xyw(corners.positions[1]), clip_xyw(corners.positions[2]));
    corners.center = corner_weights(clip, pixel_to_clip(center));
    corners.dx = corner_weights(clip, pixel_to_clip(center + vec2(1, 0))) - corners.center;
    corners.dy = corner_weights(clip, pixel_to_clip(center + vec2(0, 1))) - corners.center;
    // The rasteriser snaps vertices, so even a covered sample can lie a little outside.
    vec3 inside = max(corner_weights(clip, pixel_to_clip(covered)), 0.0);
    corners.inside = inside / (inside.x + inside.y + inside.z);
    return corners;
}

Uv interpolate_uv(Corners corners, uint set) {
    Vec2s uvs = Vec2s(Draws(frame.draws).at[corners.draw].uvs);
    uvec3 at = corners.vertices + set * Draws(frame.draws).at[corners.draw].vertex_count;
    vec2 first = uvs.at[at.x];
    mat2 edges = mat2(uvs.at[at.y] - first, uvs.at[at.z] - first);
    return Uv(first + edges * corners.center.yz, edges * corners.dx.yz, edges * corners.dy.yz);
}

mat3 corner_normals(Words words, uvec3 v) {
    return mat3(unpack_normal(words.at[v.x]), unpack_normal(words.at[v.y]), unpack_normal(words.at[v.z]));
}

mat3x4 corner_colors(WordPairs words, uvec3 v) {
    return mat3x4(unpack_color(words.at[v.x]), unpack_color(words.at[v.y]), unpack_color(words.at[v.z]));
}

const Uv NO_UV = Uv(vec2(0), vec2(0), vec2(0));

Uv surface_uv(Surface surface, uint set) {
    if (has_feature(FEATURE_FURTHER_UV) && set >= 2)
        return set < Draws(frame.draws).at[surface.corners.draw].uv_sets ? interpolate_uv(surface.corners, set) : NO_UV;
    if (has_feature(FEATURE_SECOND_UV) && set == 1) return surface.uv1;
    return surface.uv0;
}

bool derives_tangents() {
    return has_feature(FEATURE_DERIVED_TANGENTS) && has_vertex(VERTEX_UV0) && !has_vertex(VERTEX_TANGENTS);
}

bool has_tangents() { return has_vertex(VERTEX_TANGENTS) || derives_tangents(); }

// From how the position and the UVs change across the screen. As in glTF, the bitangent runs against v.
vec4 derived_tangent(Surface surface, vec3 dx, vec3 dy) {
    Uv uv = surface.uv0;
    float turn = sign(uv.dx.x * uv.dy.y - uv.dy.x * uv.dx.y);
    vec3 along_u = normalize_or((dx * uv.dy.y - dy * uv.dx.y) * turn, vec3(0));
    vec3 along_v = normalize_or((dy * uv.dx.x - dx * uv.dy.x) * turn, vec3(0));
    return vec4(along_u, dot(cross(surface.face_normal, along_u), along_v) * (surface.is_front ? -1.0 : 1.0));
}

// Fills in the directions from what was interpolated. `normal` and its derivatives need not have unit length.
void orient_surface(inout Surface surface, vec3 normal, vec3 normal_dx, vec3 normal_dy, vec4 tangent) {
    vec3 n = surface.face_normal;
    float side = surface.is_front ? 1.0 : -1.0;
    surface.normal_variance = 0.0;
    if (has_vertex(VERTEX_NORMALS)) {
        n = normalize_or(normal * side, n);
        vec3 dx = normal_dx - n * dot(n, normal_dx), dy = normal_dy - n * dot(n, normal_dy);
        surface.normal_variance = (dot(dx, dx) + dot(dy, dy)) / max(dot(normal, normal), 1e-30);
    }
    surface.basis = basis_around(n);
    if (has_tangents()) {
        vec3 t = normalize_or(tangent.xyz - n * dot(n, tangent.xyz), surface.basis[0]);
        surface.basis = mat3(t * side, cross(n, t) * (tangent.w < 0.0 ? -1.0 : 1.0), n);
    }
}

Surface rebuild_surface(uint draw, Transform transform, uint primitive, vec2 center, vec2 covered) {
    Orientation turn = orientation_of(transform);
    Corners corners = find_corners(draw, transform, primitive, center, covered);
    uvec3 v = corners.vertices;

    Surface surface;
    surface.corners = corners;
    surface.scale = mean_scale(transform);
    mat2x3 edges = mat2x3(corners.positions[1] - corners.positions[0], corners.positions[2] - corners.positions[0]);
    surface.position = corners.positions[0] + edges * corners.inside.yz;
    vec3 to_eye = direction_to_eye(surface.position);
    surface.face_normal = to_eye;
    surface.is_front = true;
    if (!has_vertex(VERTEX_LINES | VERTEX_POINTS)) {
        vec3 face = normalize_or(cross(edges[0], edges[1]) * turn.handedness, to_eye);
        bool faces_eye = dot(face, to_eye) >= 0.0;
        surface.face_normal = faces_eye ? face : -face;
        surface.is_front = faces_eye || !(has_feature(FEATURE_DOUBLE_SIDED) || has_option(OPTION_CHANNEL));
    }

    surface.uv0 = surface.uv1 = NO_UV;
    if (has_vertex(VERTEX_UV0)) surface.uv0 = interpolate_uv(corners, 0);
    if (has_vertex(VERTEX_UV1)) surface.uv1 = interpolate_uv(corners, 1);
    mat3 normals = mat3(0);
    if (has_vertex(VERTEX_NORMALS))
        normals = transpose(turn.normal_rows) * corner_normals(Words(Draws(frame.draws).at[draw].normals), v);
    vec4 tangent = vec4(0);
    if (has_vertex(VERTEX_TANGENTS)) {
        Words words = Words(Draws(frame.draws).at[draw].tangents);
        tangent = mat3x4(unpack_tangent(words.at[v.x]), unpack_tangent(words.at[v.y]), unpack_tangent(words.at[v.z])) *
                  corners.inside;
        tangent = vec4(tangent.xyz * turn.rows, tangent.w * turn.handedness);
    }
    if (derives_tangents()) tangent = derived_tangent(surface, edges * corners.dx.yz, edges * corners.dy.yz);
    orient_surface(surface, normals * corners.inside, normals * corners.dx, normals * corners.dy, tangent);

    surface.color = vec4(1);
    if (has_vertex(VERTEX_COLORS))
        surface.color = corner_colors(WordPairs(Draws(frame.draws).at[draw].colors), v) * corners.inside;
    return surface;
}

#endif
