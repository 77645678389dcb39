#version 460
// Notes the depth, normal, base colour and node of one batch's fragments. There is one sample, at each pixel's centre.
#include "binned.glsl"
#include "material.glsl"

void main() {
    Fragment fragment;
    if (!find_fragment(fragment)) return;
    uvec2 pixel = fragment.pixel;
    Surface surface = fragment_surface(fragment);
    Inputs inputs;
    read_core(surface, inputs);

    Planes planes = frame.planes;
    if (planes.depth != 0)
        Floats(plane_row(planes.depth, pixel, 4)).at[pixel.x] = dot(surface.position - planes.eye, frame.forward);
    if (planes.normal != 0) Vec3s(plane_row(planes.normal, pixel, 12)).at[pixel.x] = normalize(inputs.normal);
    if (planes.albedo != 0) Vec4s(plane_row(planes.albedo, pixel, 16)).at[pixel.x] = vec4(inputs.base_color, 1);
    uint node = Words(planes.node_of_transform).at[primitive_of_id(fetch_id(pixel, 0)).transform];
    if (planes.node != 0) Words(plane_row(planes.node, pixel, 4)).at[pixel.x] = node;
}
