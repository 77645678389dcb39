// Where a picture is drawn: the picture itself, and all the working memory whose size follows from it. Each part is
// made when a frame first needs it.
#pragma once

#include "gpu/swapchain.h"
#include "render/capture.h"
#include "render/draws.h"
#include "render/renderer.h"
#include "render/views.h"

namespace vt {

inline constexpr u32 MAX_TARGET_SIDE = 16384; // a fragment's coordinates have 14 bits

inline constexpr u64 MAX_LAYERS = MAX_SHADER_ARRAY / sizeof(Layer);

struct GpuTexture;

struct ShadowMaps {
    GpuArena memory;
    Image image;                         // of depths or, for the compute rasteriser, of their bits
    VkImageView layers[MAX_SHADOW_MAPS]; // for the hardware
    u64 contents[MAX_SHADOW_MAPS];       // a hash of all that went into each, or 0
    bool is_drawn;
};

// shaders/shared/frame.h says what these hold.
struct TargetBuffers {
    GpuSpan counters;
    GpuSpan fragments;
    GpuSpan owners;
    GpuSpan colors;
    GpuSpan distances;
    GpuSpan raw_occlusion;
    GpuSpan occlusion;
    GpuSpan layer_heads;
    GpuSpan hidden_glass;
    GpuSpan rounds;
    GpuSpan slices;
    GpuSpan samples;
    GpuSpan pyramid;
    GpuSpan wires;
    GpuSpan silhouette;
};

// The last view that the compute rasteriser drew here, which says what is likely to be hidden in the next.
struct DepthHistory {
    u64 scene; // its serial, or 0
    Mat4 view_projection;
    bool has_pyramid; // else the depths are only in the samples
};

enum class StepKind : u32 {
    Picture,       // at normal quality
    Trace,         // a round of rays for some rows
    Filter,        // of some rows' rays
    TracedPicture, // from the filtered rays
    Survey,        // of the planes that describe surfaces. This and the next two are drawn in Target::survey
    Wires,
    Silhouette // of what is outlined
};

// How far high quality has got with the picture that the target was last asked for.
struct Convergence {
    u64 subject; // a hash of all that the rays depend on, or 0
    StepKind next;
    u32 rays; // for each pixel, in the rounds that are done
    u32 row;  // where the next step starts
    bool is_pending;
    bool has_filtered; // there are rays enough for a TracedPicture
    u64 overlays;      // those in the picture
};

struct Target {
    u32 width;
    u32 height;
    u32 samples;
    bool has_picture;
    bool is_opaque;       // the picture is known to have no alpha below 255
    bool is_painted_over; // since its own last frame, by a canvas or a view
    u64 picture_version;
    u32 drawn_planes; // bits, for those that the last frame left
    Target* survey;   // of the same size with one sample, for all but the PICTURE_PLANES; made on first need

    GpuArena image_memory;
    Image picture;     // sRGB bytes with straight alpha, in VK_IMAGE_LAYOUT_GENERAL
    Image paint_layer; // premultiplied, for a canvas that is drawn over what may be transparent
    Image decoded;     // the picture as an sRGB image, for copying to a host
    Image depth;
    Image ids;
    Image forward;
    Image backdrop;
    VkImageView backdrop_top;
    ShadowMaps shadows;

    GpuArena buffer_memory;
    TargetBuffers buffers;
    DepthHistory history;
    GpuBuffer layers;
    GpuBuffer refractions;
    u64 layers_wanted;
    GpuBuffer guides;
    GpuBuffer traced_means;
    GpuBuffer traced_filtered;
    Convergence convergence;

    GpuBuffer planes[PLANE_COUNT]; // but for the colour
    Capture readback;
    TargetViews views;
    Commands handovers[FRAMES_IN_FLIGHT + 1]; // to a host, in turn
    u64 handover_count;
    Swapchain window;
    GpuTexture* texture; // one reference to the texture that shows the picture, once it has been asked for
};

// Null on failure.
Target* target_create(Renderer* renderer, u32 width, u32 height, u32 samples, Error* error);
// These two wait for the GPU.
void target_destroy(Renderer* renderer, Target* target);
[[nodiscard]] bool target_resize(Renderer* renderer, Target* target, u32 width, u32 height, Error* error);

// Null on failure.
Target* target_survey(Renderer* renderer, Target* target, Error* error);

// What a frame is about to use.
struct TargetNeeds {
    bool computed_samples; // in place of the depth and id attachments
    bool computed_shadows;
    bool pyramid;
    bool ids;
    bool colors;
    bool forward;
    bool occlusion;
    bool layer_heads;
    bool layers;
    bool backdrop;
    bool wires;
    bool silhouette;
    u32 shadow_maps;
    u32 traced_lobes;
    u32 planes; // bits
};

[[nodiscard]] bool target_prepare(Renderer* renderer, Target* target, const TargetNeeds& needs, Error* error);

[[nodiscard]] bool target_prepare_painting(Renderer* renderer, Target* target, bool needs_layer, Error* error);

// Forgets how much room for layers was asked for, which may be what made a frame fail.
void target_drop_layers(Renderer* renderer, Target* target);

// For a canvas, an effect or a view.
inline void target_note_painting(Target* target) {
    target->has_picture = target->is_painted_over = true;
    target->drawn_planes |= 1u << PLANE_COLOR;
    target->picture_version++;
}

inline bool target_is_converged(const Target& target) { return target.drawn_planes && views_are_converged(target); }
u32 target_shadow_map_size(const Target& target);
// In texels. The levels lie one after the other.
inline u32 pyramid_side(u32 pixels, u32 level) { return div_ceil(pixels, 4u << 2 * level); }
u32 pyramid_level_start(const Target& target, u32 level);
inline u64 target_pixels(const Target& target) { return u64(target.width) * target.height; }

} // namespace vt
