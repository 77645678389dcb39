#include "render/glyph_atlas.h"

#include "render/renderer.h"

namespace vt {
namespace {

constexpr u32 PAGE_SIDE = 1024;
constexpr usize KEPT_PAGES = 4;
constexpr usize KEPT_GLYPHS = 1 << 16;

bool make_room(AtlasPage* page, u32 width, u32 height) {
    const bool is_new_shelf = page->shelf_end + width > page->width;
    const u32 top = is_new_shelf ? page->shelf_bottom : page->shelf_top;
    if (width > page->width || top + height > page->height) return false;
    if (is_new_shelf) page->shelf_end = 0;
    page->shelf_top = top;
    page->shelf_bottom = max(page->shelf_bottom, top + height);
    return true;
}

AtlasPage* page_with_room(GlyphAtlas* atlas, u32 width, u32 height) {
    Array<AtlasPage>& pages = atlas->pages;
    if (pages.count && make_room(pages.end() - 1, width, height)) return pages.end() - 1;
    AtlasPage page = {.width = max(PAGE_SIDE, width), .height = max(PAGE_SIDE, height), .first_unsent = NONE};
    page.coverage = static_cast<u8*>(calloc(page.width, page.height));
    if (page.coverage && make_room(&page, width, height) && array_push(&pages, page)) return pages.end() - 1;
    free(page.coverage);
    return nullptr;
}

const AtlasGlyph* add_glyph(GlyphAtlas* atlas, Font* font, GlyphKey key) {
    Scratch scratch;
    GlyphBitmap bitmap;
    if (!font_rasterise(font, key.code_point, key.size, f32(key.shift) / GLYPH_SHIFTS, scratch, &bitmap) ||
        max(bitmap.width, bitmap.height) > UINT16_MAX)
        return nullptr;
    if (bitmap.width == 0 || bitmap.height == 0) return map_insert(&atlas->glyphs, key, {});
    AtlasPage* page = page_with_room(atlas, bitmap.width, bitmap.height);
    if (!page) return nullptr;
    const u32 x = page->shelf_end, y = page->shelf_top;
    for (usize row = 0; row < bitmap.height; row++)
        memcpy(page->coverage + (y + row) * page->width + x, bitmap.coverage + row * bitmap.width, bitmap.width);
    page->shelf_end += bitmap.width;
    page->first_unsent = min(page->first_unsent, y);
    return map_insert(&atlas->glyphs, key,
                      {u32(page - atlas->pages.data), bitmap.left, bitmap.top, u16(x), u16(y), u16(bitmap.width),
                       u16(bitmap.height)});
}

bool send_page(Device* device, GlyphAtlas* atlas, AtlasPage* page, VkCommandBuffer commands, GpuArena* staging,
               Error* error) {
    constexpr VkImageLayout READ = VK_IMAGE_LAYOUT_READ_ONLY_OPTIMAL, WRITE = VK_IMAGE_LAYOUT_TRANSFER_DST_OPTIMAL;
    if (!page->image.view) {
        image_destroy(device, &page->image);
        atlas->memory.kind = MemoryKind::Images;
        if (!image_create(device, &atlas->memory, {VK_FORMAT_R8_UNORM, page->width, page->height, TEXTURE_USAGE},
                          &page->image, error))
            return false;
    }
    const u32 rows = page->shelf_bottom - page->first_unsent;
    GpuSpan span;
    if (!gpu_allocate(device, staging, u64(rows) * page->width, &span, error)) return false;
    memcpy(span.mapped, page->coverage + usize(page->first_unsent) * page->width, span.size);
    const VkBufferImageCopy region = {.bufferOffset = span.offset,
                                      .imageSubresource = TOP_LEVEL,
                                      .imageOffset = {0, i32(page->first_unsent), 0},
                                      .imageExtent = {page->width, rows, 1}};
    image_transition(*device, commands, page->image, page->is_sent ? READ : VK_IMAGE_LAYOUT_UNDEFINED, WRITE);
    device->vk.CmdCopyBufferToImage(commands, span.buffer, page->image.handle, WRITE, 1, &region);
    image_transition(*device, commands, page->image, WRITE, READ);
    return true;
}

} // namespace

const AtlasGlyph* glyph_atlas_find(GlyphAtlas* atlas, Font* font, GlyphKey key) {
    const AtlasGlyph* glyph = map_find(&atlas->glyphs, key);
    if (!glyph) glyph = add_glyph(atlas, font, key);
    if (glyph && glyph->width) atlas->pages[glyph->page].is_used = true;
    return glyph;
}

void glyph_atlas_trim(Device* device, GlyphAtlas* atlas) {
    usize used = 0;
    for (AtlasPage& page : atlas->pages) used += std::exchange(page.is_used, false);
    if (atlas->pages.count > max(KEPT_PAGES, 2 * used) || atlas->glyphs.count > KEPT_GLYPHS)
        glyph_atlas_free(device, atlas);
}

void glyph_atlas_free(Device* device, GlyphAtlas* atlas) {
    device_wait(device, atlas->ticket, nullptr);
    for (AtlasPage& page : atlas->pages) {
        image_destroy(device, &page.image);
        free(page.coverage);
    }
    gpu_arena_release(device, &atlas->memory, 0);
    array_free(&atlas->pages);
    map_free(&atlas->glyphs);
}

bool glyph_atlas_send(Device* device, GlyphAtlas* atlas, VkCommandBuffer commands, GpuArena* staging, Error* error) {
    for (AtlasPage& page : atlas->pages) {
        if (page.first_unsent != NONE && !send_page(device, atlas, &page, commands, staging, error)) return false;
    }
    return true;
}

void glyph_atlas_sent(GlyphAtlas* atlas, u64 ticket) {
    atlas->ticket = ticket;
    for (AtlasPage& page : atlas->pages) {
        page.first_unsent = NONE;
        page.is_sent = true;
    }
}

} // namespace vt
