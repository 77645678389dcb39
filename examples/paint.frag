// A material shader: stripes in each instance's own colour, and a glowing line wherever one of the frame's bubbles
// cuts the surface. Vitrine lights the result, and gives it shadows.
#version 450

layout(binding = 0) uniform Parameters {
    vec3 tint;
    float stripes; // to a unit of height
};

layout(binding = 1) readonly buffer Storage {
    vec4 bubbles[2]; // a centre and a radius
    float time;
};

layout(location = 0) in vec3 position;
layout(location = 0) out vec4 out_base_color;
layout(location = 3) out vec3 out_emissive;

void main() {
    float stripe = smoothstep(0.4, 0.6, sin(6.2832 * (position.y * stripes - time)));
    out_base_color = vec4(mix(tint, vec3(0.9), stripe), 1.0);

    float glow = 0.0;
    for (int i = 0; i < bubbles.length(); i++)
        glow += 1.0 - smoothstep(0.0, 0.05, abs(distance(position, bubbles[i].xyz) - bubbles[i].w));
    out_emissive = glow * vec3(4.0, 2.2, 0.3);
}
