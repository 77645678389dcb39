// Draws a canvas into a target. Blending hardware wants premultiplied colours and a picture holds straight ones, which
// are the same only where it is opaque. Any other picture is taken through a premultiplied layer and back.
#include "render/canvas.h"
#include "render/own_binder.h"

namespace vt {
namespace {

constexpr u32 WHITE = 0xffffffff;
constexpr VkImageLayout GENERAL = VK_IMAGE_LAYOUT_GENERAL;

// One draw.
struct Stroke {
    Program program;
    u32 paint;
    TextureView view;
    Vec2 to_texels;
    Region clip;
    u32 first;
    u32 count;
    bool is_copy; // of texels to pixels, which needs no shader
};

struct Painting {
    Renderer* renderer;
    Canvas* canvas;
    Target* target;
    CanvasSlot* slot;
    bool clears;
    Vec4 clear_color;
    bool has_layer;
    Region area;           // all that may change, but for the clearing
    Slice<Stroke> strokes; // with a layer, the first fills it from the picture and the last brings it back
    GpuSpan quads;
    Error* error;

    const Image* attachment; // while rendering
    VkPipeline bound_pipeline;
    VkImageView bound_view;
    usize used_sets;
};

Vec2 image_size(const Image& image) { return {f32(image.desc.width), f32(image.desc.height)}; }
PipelineKey stroke_key(const Stroke& stroke) { return program_key(stroke.program, {stroke.paint}); }

VkRect2D pixels_of(Region region) {
    return {{i32(region.low.x), i32(region.low.y)}, {u32(region_size(region).x), u32(region_size(region).y)}};
}

// Where a quad that copies texels starts in its image.
Vec2 copy_source(const Stroke& stroke, const Quad& quad) {
    const Vec2 place = Vec2{quad.local.x, quad.local.y} * stroke.to_texels;
    return {nearest_pixel(place.x), nearest_pixel(place.y)};
}

bool plan_image(const Painting& painting, const Brush& brush, Stroke* stroke) {
    if (brush.texture->target == painting.target)
        return fail(painting.error, ErrorCode::InvalidArgument, "a canvas cannot show the target that it is drawn in");
    if (!texture_view(*brush.texture, &stroke->view, painting.error)) return false;
    const Image& image = *stroke->view.image;
    auto change_filter = [&](u32 to) {
        if (stroke->paint & PAINT_WEIGHTED) stroke->paint ^= PAINT_WEIGHTED | to;
    };
    const bool is_exact = brush.whole_size == image_size(image) && !(brush.paint & PAINT_EDGES);
    if (brush.whole_size.x > 0) stroke->to_texels = image_size(image);
    if (image.desc.format == VK_FORMAT_R8G8B8A8_SRGB) stroke->paint |= PAINT_ENCODE;
    if (stroke->view.is_opaque) stroke->paint |= PAINT_OPAQUE;
    if (is_exact) change_filter(PAINT_NEAREST);
    if (stroke->paint & PAINT_OPAQUE) change_filter(PAINT_FILTERED);
    stroke->is_copy = is_exact && stroke->view.is_opaque && !painting.has_layer && stroke->count == 1 &&
                      painting.canvas->quads[stroke->first].color == WHITE;
    return true;
}

bool plan_batch(const Painting& painting, const QuadBatch& batch, Stroke* stroke) {
    const Brush& brush = batch.brush;
    const Image& glyphs =
        brush.page == NONE ? painting.renderer->placeholders.texture : painting.canvas->atlas.pages[brush.page].image;
    *stroke = {.paint = brush.paint,
               .view = {&glyphs, VK_IMAGE_LAYOUT_READ_ONLY_OPTIMAL},
               .to_texels = {1, 1},
               .clip = region_overlap(batch.clip, painting.area),
               .first = batch.first,
               .count = batch.count};
    if (brush.texture && !plan_image(painting, brush, stroke)) return false;
    const bool hides = brush.is_solid && (!brush.texture || (stroke->paint & PAINT_OPAQUE));
    stroke->program = painting.has_layer ? Program::PaintLayer : hides ? Program::Paint : Program::PaintOver;
    return true;
}

bool plan(Painting* painting, Arena* arena) {
    const Canvas& canvas = *painting->canvas;
    const Target& target = *painting->target;
    Stroke* strokes = arena_push_uninit<Stroke>(arena, canvas.batches.count + 2);
    if (!strokes) return fail_memory(painting->error);
    usize count = 0;
    auto add_transfer = [&](Program program, u32 paint, const Image& from) {
        strokes[count++] = {program, paint, {&from, GENERAL}, {1, 1}, painting->area, u32(canvas.quads.count), 1};
    };
    if (painting->has_layer && !painting->clears) add_transfer(Program::PaintLayer, PAINT_NEAREST, target.picture);
    for (const QuadBatch& batch : canvas.batches) {
        if (!plan_batch(*painting, batch, &strokes[count])) return false;
        count += !region_is_empty(strokes[count].clip);
    }
    if (painting->has_layer) add_transfer(Program::Paint, PAINT_STRAIGHTEN, target.paint_layer);
    painting->strokes = {strokes, count};
    return true;
}

bool compile(const Painting& painting, Arena* arena) {
    Renderer* renderer = painting.renderer;
    auto* keys = arena_push_uninit<PipelineKey>(arena, painting.strokes.count);
    if (!keys) return fail_memory(painting.error);
    usize count = 0;
    for (const Stroke& stroke : painting.strokes) {
        if (!stroke.is_copy) keys[count++] = stroke_key(stroke);
    }
    return pipelines_make(&renderer->pipelines, {keys, count}, renderer->pool, Priority::High, painting.error);
}

// After the canvas's own quads comes one over the whole target.
bool send_quads(Painting* painting) {
    const Bytes quads = slice_bytes(array_slice(&painting->canvas->quads));
    if (!gpu_allocate(&painting->renderer->device, &painting->slot->uploads,
                      next_power_of_two(quads.count + sizeof(Quad)), &painting->quads, painting->error))
        return false;
    if (quads.count) memcpy(painting->quads.mapped, quads.data, quads.count);
    const Vec2 size = image_size(painting->target->picture);
    const Vec4 all = {0, 0, size.x, size.y};
    store_unaligned(painting->quads.mapped + quads.count, Quad{size / 2, {1, 0}, size / 2, WHITE, 0, all, all});
    return true;
}

bool bind_image(Painting* painting, const TextureView& view) {
    if (view.image->view == painting->bound_view) return true;
    Renderer* renderer = painting->renderer;
    DescriptorSet* set = descriptor_sets_next(&painting->slot->sets, &painting->used_sets, painting->error);
    const VkDescriptorImageInfo image = {renderer->table_sampler, view.image->view, view.layout};
    if (!set || !texture_set_write(renderer, set, {&image, 1}, painting->error)) return false;
    renderer->device.vk.CmdBindDescriptorSets(painting->slot->commands.buffer, VK_PIPELINE_BIND_POINT_GRAPHICS,
                                              renderer->layout, SET_TEXTURES, 1, &set->handle, 0, nullptr);
    painting->bound_view = view.image->view;
    return true;
}

void end_rendering(Painting* painting) {
    const Device& device = painting->renderer->device;
    if (std::exchange(painting->attachment, nullptr)) device.vk.CmdEndRendering(painting->slot->commands.buffer);
    barrier(device, painting->slot->commands.buffer);
}

// `clear` may be null, to keep what is there.
void begin_rendering(Painting* painting, const Image& image, Region area, const Vec4* clear) {
    const Device& device = painting->renderer->device;
    VkCommandBuffer commands = painting->slot->commands.buffer;
    end_rendering(painting);
    if (clear) image_transition(device, commands, image, VK_IMAGE_LAYOUT_UNDEFINED, GENERAL);
    VkRenderingAttachmentInfo color = {.sType = VK_STRUCTURE_TYPE_RENDERING_ATTACHMENT_INFO,
                                       .imageView = image.view,
                                       .imageLayout = GENERAL,
                                       .loadOp = clear ? VK_ATTACHMENT_LOAD_OP_CLEAR : VK_ATTACHMENT_LOAD_OP_LOAD};
    if (clear) color.clearValue = bit_cast<VkClearValue>(*clear);
    const VkRenderingInfo info = {.sType = VK_STRUCTURE_TYPE_RENDERING_INFO,
                                  .renderArea = pixels_of(area),
                                  .layerCount = 1,
                                  .colorAttachmentCount = 1,
                                  .pColorAttachments = &color};
    const VkViewport viewport = {0, 0, f32(image.desc.width), f32(image.desc.height), 0, 1};
    device.vk.CmdBeginRendering(commands, &info);
    device.vk.CmdSetViewport(commands, 0, 1, &viewport);
    device.vk.CmdSetCullMode(commands, VK_CULL_MODE_NONE);
    device.vk.CmdSetFrontFace(commands, VK_FRONT_FACE_COUNTER_CLOCKWISE);
    painting->attachment = &image;
}

void record_copy(Painting* painting, const Stroke& stroke) {
    const Quad& quad = painting->canvas->quads[stroke.first];
    const Region shown = region_overlap({quad.center - quad.reach, quad.center + quad.reach}, stroke.clip);
    if (region_is_empty(shown)) return;
    const VkRect2D to = pixels_of(shown);
    const Vec2 from = copy_source(stroke, quad);
    const VkImageCopy region = {TOP_LEVEL,
                                {i32(from.x), i32(from.y)},
                                TOP_LEVEL,
                                {to.offset.x, to.offset.y},
                                {to.extent.width, to.extent.height, 1}};
    end_rendering(painting);
    painting->renderer->device.vk.CmdCopyImage(painting->slot->commands.buffer, stroke.view.image->handle,
                                               stroke.view.layout, painting->target->picture.handle, GENERAL, 1,
                                               &region);
}

bool record_draw(Painting* painting, const Stroke& stroke) {
    Renderer* renderer = painting->renderer;
    const Vulkan& vk = renderer->device.vk;
    const Image& picture = painting->target->picture;
    VkCommandBuffer commands = painting->slot->commands.buffer;
    if (stroke.program != Program::PaintLayer && painting->attachment != &picture)
        begin_rendering(painting, picture, painting->area, nullptr);
    VkPipeline pipeline = pipeline_find(&renderer->pipelines, stroke_key(stroke));
    if (std::exchange(painting->bound_pipeline, pipeline) != pipeline)
        vk.CmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_GRAPHICS, pipeline);
    if (!bind_image(painting, stroke.view)) return false;
    const PaintPush push = {painting->quads.address, Vec2{2, 2} / image_size(picture), stroke.to_texels,
                            image_size(*stroke.view.image)};
    static_assert(sizeof push <= sizeof(Push));
    const VkRect2D scissor = pixels_of(stroke.clip);
    vk.CmdPushConstants(commands, renderer->layout, ALL_STAGES, 0, sizeof push, &push);
    vk.CmdSetScissor(commands, 0, 1, &scissor);
    vk.CmdDraw(commands, 6 * stroke.count, 1, 6 * stroke.first, 0);
    return true;
}

bool record(Painting* painting) {
    Device* device = &painting->renderer->device;
    CanvasSlot* slot = painting->slot;
    const Target& target = *painting->target;
    if (!commands_begin(device, &slot->commands, painting->error)) return false;
    gpu_arena_rewind(device, &slot->uploads);
    if (!send_quads(painting) ||
        !glyph_atlas_send(device, &painting->canvas->atlas, slot->commands.buffer, &slot->uploads, painting->error))
        return false;
    const Vec4 color = painting->clear_color;
    const Vec4 premultiplied =
        painting->clears ? Vec4{color.x * color.w, color.y * color.w, color.z * color.w, color.w} : Vec4{};
    if (painting->clears) begin_rendering(painting, target.picture, {{}, image_size(target.picture)}, &color);
    if (painting->has_layer) begin_rendering(painting, target.paint_layer, painting->area, &premultiplied);
    for (const Stroke& stroke : painting->strokes) {
        if (stroke.is_copy)
            record_copy(painting, stroke);
        else if (!record_draw(painting, stroke))
            return false;
    }
    end_rendering(painting);
    return true;
}

void keep_results(const Painting& painting, bool is_opaque) {
    Canvas* canvas = painting.canvas;
    const u64 ticket = painting.slot->commands.ticket;
    canvas->drawings++;
    glyph_atlas_sent(&canvas->atlas, ticket);
    for (const QuadBatch& batch : canvas->batches) {
        if (batch.brush.texture) batch.brush.texture->ticket = ticket;
    }
    Target* target = painting.target;
    target->is_opaque = is_opaque;
    target_note_painting(target);
}

} // namespace

bool canvas_draw(Renderer* renderer, Canvas* canvas, Target* target, bool clears, u32 clear_color, Error* error) {
    const TraceSpan span(renderer->trace, "draw a canvas");
    auto channel = [&](u32 shift) { return f32(u8(clear_color >> shift)) / 255; };
    Painting painting = {renderer,
                         canvas,
                         target,
                         &canvas->slots[canvas->drawings % FRAMES_IN_FLIGHT],
                         clears || !target->has_picture,
                         {channel(24), channel(16), channel(8), channel(0)}};
    const Region bounds = canvas->bounds;
    painting.area =
        region_overlap({{floorf(bounds.low.x), floorf(bounds.low.y)}, {ceilf(bounds.high.x), ceilf(bounds.high.y)}},
                       {{}, {f32(target->width), f32(target->height)}});
    const bool is_opaque = painting.clears ? u8(clear_color) == 255 : target->is_opaque;
    painting.has_layer = !is_opaque && !region_is_empty(painting.area);
    painting.error = error;
    Scratch scratch;
    if (!plan(&painting, scratch) || !target_prepare_painting(renderer, target, painting.has_layer, error) ||
        !compile(painting, scratch) || !record(&painting) ||
        !commands_submit(&renderer->device, &painting.slot->commands, error))
        return false;
    keep_results(painting, is_opaque);
    return true;
}

} // namespace vt
