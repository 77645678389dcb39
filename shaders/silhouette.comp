#version 460
// Packs which pixels are covered into words: see SILHOUETTE_RUN.
#include "attachments.glsl"

layout(local_size_x = TILE, local_size_y = TILE) in;

void main() {
    uvec2 at = gl_GlobalInvocationID.xy;
    uint words_in_row = (frame.width + SILHOUETTE_RUN - 1) / SILHOUETTE_RUN;
    if (at.x >= words_in_row || at.y >= frame.height) return;
    uint word = 0;
    for (uint bit = 0; bit < 32; bit++) {
        int x = int(at.x * SILHOUETTE_RUN + bit) - int(SILHOUETTE_RUN / 2);
        word |= uint(is_covered(uvec2(clamp(x, 0, int(frame.width) - 1), at.y), 0)) << bit;
    }
    Words(frame.overlays.silhouette).at[at.y * words_in_row + at.x] = word;
}
