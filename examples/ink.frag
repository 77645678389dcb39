// An effect: ink along the steps in depth, and darker corners.
#version 450

layout(binding = 0) uniform Parameters {
    float width;    // of the ink, in pixels
    float vignette; // how much of its light a corner loses
};

layout(binding = 6) uniform sampler2D picture;
layout(binding = 7) uniform sampler2D depth;
layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 color;

// The background's depth is zero.
float depth_at(vec2 offset) {
    ivec2 size = textureSize(depth, 0);
    float value = texelFetch(depth, clamp(ivec2(uv * size + offset), ivec2(0), size - 1), 0).r;
    return value > 0.0 ? value : 1e6;
}

void main() {
    float here = depth_at(vec2(0.0)), ink = 0.0;
    for (int i = 0; i < 8; i++) {
        vec2 offset = width * vec2(cos(0.7854 * i), sin(0.7854 * i));
        ink += depth_at(offset) < 0.98 * here ? 0.5 : 0.0;
    }
    vec2 corner = 2.0 * uv - 1.0;
    color = texture(picture, uv);
    color.rgb *= (1.0 - min(ink, 1.0)) * (1.0 - 0.5 * vignette * dot(corner, corner));
}
