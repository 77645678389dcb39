#include "render/views.h"

#include "render/target.h"

namespace vt {
namespace {

constexpr usize MAX_VIEWS = 64; // beyond this they take turns with their targets
// In frames of any of the target's views.
constexpr u64 IDLE_BEFORE_RESIZING = 4, IDLE_BEFORE_RELEASE = 512;

// The share of their joint area that both cover.
f64 likeness(PixelRegion a, PixelRegion b) {
    auto shared = [](u32 from_a, u32 size_a, u32 from_b, u32 size_b) {
        return max(f64(min(from_a + size_a, from_b + size_b)) - max(from_a, from_b), 0.0);
    };
    const f64 both = shared(a.x, a.width, b.x, b.width) * shared(a.y, a.height, b.y, b.height);
    return both / (f64(a.width) * a.height + f64(b.width) * b.height - both);
}

u64 idle_frames(const TargetViews& views, const TargetView& view) {
    return views.frames - max(view.made, view.last_drawn);
}

// One in much the same place has moved there or, if it has not been drawn for a while, has changed its size.
TargetView* find_view(TargetViews* views, PixelRegion region) {
    TargetView *likest = nullptr, *oldest = nullptr;
    f64 best = 0.5;
    for (TargetView& view : views->list) {
        const bool has_size = view.region.width == region.width && view.region.height == region.height;
        if (likeness(view.region, region) > best && (has_size || idle_frames(*views, view) >= IDLE_BEFORE_RESIZING)) {
            best = likeness(view.region, region);
            likest = &view;
        }
        if (!oldest || view.last_drawn < oldest->last_drawn) oldest = &view;
    }
    return likest || views->list.count < MAX_VIEWS ? likest : oldest;
}

void release_view(Renderer* renderer, TargetView* view) {
    commands_destroy(&renderer->device, &view->copy);
    target_destroy(renderer, view->target);
}

void release_idle_views(Renderer* renderer, TargetViews* views) {
    for (usize i = views->list.count; i-- > 0;) {
        if (idle_frames(*views, views->list[i]) < IDLE_BEFORE_RELEASE) continue;
        release_view(renderer, &views->list[i]);
        views->list[i] = views->list[views->list.count - 1];
        views->list.count--;
    }
}

void note_frame(TargetViews* views, u64* last_drawn) {
    if (*last_drawn) views->round_start = max(views->round_start, *last_drawn);
    *last_drawn = ++views->frames;
}

void clear_picture(const Device& device, VkCommandBuffer commands, const Image& picture) {
    const VkClearColorValue nothing = {};
    const VkImageSubresourceRange all = image_range(picture);
    image_transition(device, commands, picture, VK_IMAGE_LAYOUT_UNDEFINED, VK_IMAGE_LAYOUT_GENERAL);
    device.vk.CmdClearColorImage(commands, picture.handle, VK_IMAGE_LAYOUT_GENERAL, &nothing, 1, &all);
}

} // namespace

bool region_check(const Target& target, PixelRegion region, Error* error) {
    return (region.width && region.height && u64(region.x) + region.width <= target.width &&
            u64(region.y) + region.height <= target.height) ||
           fail(error, ErrorCode::InvalidArgument,
                "a region of %ux%u at %u, %u is empty or does not fit a target of %ux%u", region.width, region.height,
                region.x, region.y, target.width, target.height);
}

Target* view_stand_in(Renderer* renderer, Target* target, PixelRegion region, Error* error) {
    const TargetView* view = find_view(&target->views, region);
    if (view && likeness(view->region, region) == 1) return view->target;
    Target*& stand_in = target->views.stand_in;
    if (!stand_in) stand_in = target_create(renderer, region.width, region.height, target->samples, error);
    return stand_in && target_resize(renderer, stand_in, region.width, region.height, error) ? stand_in : nullptr;
}

TargetView* view_for_region(Renderer* renderer, Target* target, PixelRegion region, Error* error) {
    TargetViews* views = &target->views;
    release_idle_views(renderer, views);
    TargetView* view = find_view(views, region);
    if (!view) {
        Target* own = target_create(renderer, region.width, region.height, target->samples, error);
        if (!own) return nullptr;
        if (!array_push(&views->list, {.target = own, .made = views->frames})) {
            target_destroy(renderer, own);
            fail_memory(error);
            return nullptr;
        }
        view = &views->list[views->list.count - 1];
    }
    if (!target_resize(renderer, view->target, region.width, region.height, error)) return nullptr;
    view->region = region;
    return view;
}

bool view_deliver(Renderer* renderer, Target* target, TargetView* view, Error* error) {
    Device* device = &renderer->device;
    if (!target_prepare_painting(renderer, target, false, error) || !commands_begin(device, &view->copy, error))
        return false;
    VkCommandBuffer commands = view->copy.buffer;
    if (!target->has_picture) clear_picture(*device, commands, target->picture);
    const PixelRegion to = view->region;
    const VkImageCopy copy = {TOP_LEVEL, {}, TOP_LEVEL, {i32(to.x), i32(to.y)}, {to.width, to.height, 1}};
    barrier(*device, commands);
    device->vk.CmdCopyImage(commands, view->target->picture.handle, VK_IMAGE_LAYOUT_GENERAL, target->picture.handle,
                            VK_IMAGE_LAYOUT_GENERAL, 1, &copy);
    barrier(*device, commands);
    if (!commands_submit(device, &view->copy, error)) return false;

    const bool is_whole = to.width == target->width && to.height == target->height;
    target->is_opaque = view->target->is_opaque && (is_whole || (target->has_picture && target->is_opaque));
    target_note_painting(target);
    note_frame(&target->views, &view->last_drawn);
    return true;
}

void views_note_whole_frame(TargetViews* views) { note_frame(views, &views->whole_last_drawn); }

bool views_are_converged(const Target& target) {
    const TargetViews& views = target.views;
    for (const TargetView& view : views.list) {
        if (view.last_drawn > views.round_start && view.target->convergence.is_pending) return false;
    }
    return views.whole_last_drawn <= views.round_start || !target.convergence.is_pending;
}

void views_release(Renderer* renderer, TargetViews* views) {
    for (TargetView& view : views->list) release_view(renderer, &view);
    if (views->stand_in) target_destroy(renderer, views->stand_in);
    array_free(&views->list);
    *views = {};
}

} // namespace vt
