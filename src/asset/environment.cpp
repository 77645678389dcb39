#include "asset/environment.h"

#include "asset/cache.h"
#include "asset/environment_cube.h"
#include "base/hash.h"
#include "formats/image.h"
#include "os/file.h"

namespace vt {
namespace {

constexpr u64 FILTER_VERSION = 2; // part of the cache's key: raise it whenever the texels of a panorama would change
constexpr u32 CHAIN_LEVELS = SPECULAR_LEVELS / 2;

// The sizes of an environment's maps, and the care with which they are filtered.
struct Recipe {
    u32 radiance;
    u32 specular[2];
    u32 diffuse;
    f32 opening; // see Lobe
};

constexpr Recipe CONSTANT_RECIPE = {1, {8, 8}, 1};
// The studio is soft, and is stored in the program.
constexpr Recipe STUDIO_RECIPE = {128, {64, 64}, 16, 1};

Recipe panorama_recipe(u32 radiance_size) { return {radiance_size, {min(radiance_size, 256u), 128}, 32, 0.6f}; }

// The least at which a texel in the middle of a face is no wider than a pixel.
u32 panorama_cube_size(const HdrImage& image) {
    return clamp(u32(next_power_of_two(u64(f32(max(image.width, 2 * image.height)) / PI))), 128, CUBE_MAX_SIZE);
}

usize texels_before_level(u32 size, u32 level) {
    usize count = 0;
    for (u32 i = 0; i < level; i++) count += cube_texel_count(size >> i);
    return count;
}

// The texels of all four maps, in one block.
struct Storage {
    Slice<HalfTexel> all;
    HalfTexel* radiance;
    HalfTexel* specular[2];
    HalfTexel* diffuse;
};

bool environment_allocate(Environment* environment, Storage* storage, Arena* arena, const Recipe& recipe) {
    *environment = {1,
                    {recipe.radiance, floor_log2(recipe.radiance) + 1},
                    {{recipe.specular[0], CHAIN_LEVELS}, {recipe.specular[1], CHAIN_LEVELS}},
                    {recipe.diffuse, 1}};
    const std::pair<CubeMap*, HalfTexel**> maps[] = {{&environment->radiance, &storage->radiance},
                                                     {&environment->specular[0], &storage->specular[0]},
                                                     {&environment->specular[1], &storage->specular[1]},
                                                     {&environment->diffuse, &storage->diffuse}};
    usize total = 0;
    for (const auto& [map, texels] : maps) total += texels_before_level(map->size, map->levels);
    HalfTexel* next =
        reinterpret_cast<HalfTexel*>(arena_push_bytes_uninit(arena, total * sizeof(HalfTexel), CACHE_LINE));
    if (!next) return false;
    storage->all = {next, total};
    for (const auto& [map, texels] : maps) {
        const Slice<HalfTexel> part = {next, texels_before_level(map->size, map->levels)};
        map->texels = slice_bytes(part);
        *texels = part.data;
        next = part.end();
    }
    return true;
}

// `cube` comes with its first level filled.
bool filter_cube(const Storage& storage, const LightCube& cube, const Recipe& recipe, Arena* scratch, Pool* pool) {
    light_cube_reduce(cube, pool);
    for (u32 level = 0; level < cube.level_count; level++)
        light_cube_pack(cube, level, storage.radiance + texels_before_level(cube.size, level), pool);

    LightTree tree;
    if (!light_tree_create(&tree, scratch, cube, recipe.specular[0], pool)) return false;
    for (u32 level = 0; level < SPECULAR_LEVELS; level++) {
        const u32 chain_size = recipe.specular[level % 2], size = chain_size >> level / 2;
        HalfTexel* output = storage.specular[level % 2] + texels_before_level(chain_size, level / 2);
        const f32 alpha = specular_level_roughness(level) * specular_level_roughness(level);
        const bool within_a_texel = alpha * f32(size) < 0.25f;
        if (within_a_texel)
            light_cube_pack(cube, floor_log2(cube.size / size), output, pool);
        else
            light_tree_convolve(tree, {alpha, recipe.opening}, size, output, pool);
    }
    light_tree_convolve(tree, {0, recipe.opening}, recipe.diffuse, storage.diffuse, pool);
    return true;
}

bool make_constant(Environment* environment, Arena* arena, f32 radiance) {
    Storage storage;
    if (!environment_allocate(environment, &storage, arena, CONSTANT_RECIPE)) return false;
    for (HalfTexel& texel : storage.all) texel = half_texel(f32x4_set(radiance, radiance, radiance, 1));
    return true;
}

bool make_studio(Environment* environment, Arena* arena, Pool* pool) {
    Scratch scratch(arena);
    Storage storage;
    LightCube cube;
    if (!environment_allocate(environment, &storage, arena, STUDIO_RECIPE)) return false;
    if (!light_cube_create(&cube, scratch, STUDIO_RECIPE.radiance)) return false;
    light_cube_fill_studio(cube, pool);
    return filter_cube(storage, cube, STUDIO_RECIPE, scratch, pool);
}

// A power of two that brings the brightest pixel between 1 and 32768, where a half float has room above and below.
f32 panorama_scale(const HdrImage& image) {
    f32 brightest = 0;
    for (f32 value : Slice<f32>{image.rgb, usize(3) * image.width * image.height}) brightest = max(value, brightest);
    if (!(brightest > 1e-30f)) return 1;
    return exp2f(brightest < 1 ? floorf(log2f(brightest)) : max(ceilf(log2f(brightest)) - 15, 0.0f));
}

bool make_panorama(Environment* environment, Storage* storage, Arena* arena, const HdrImage& image, Pool* pool) {
    const Recipe recipe = panorama_recipe(panorama_cube_size(image));
    // Tens of megabytes, which a thread's scratch arena would hold on to.
    Arena work = {};
    defer { arena_release(&work); };
    LightCube cube;
    if (!environment_allocate(environment, storage, arena, recipe) || !light_cube_create(&cube, &work, recipe.radiance))
        return false;
    environment->scale = panorama_scale(image);
    light_cube_fill_panorama(cube, image, 1 / environment->scale, pool);
    return filter_cube(*storage, cube, recipe, &work, pool);
}

struct CacheLabel {
    u32 radiance_size;
    f32 scale;
};

bool read_cached(Environment* environment, Arena* arena, const Cache* cache, CacheKey key, Pool* pool) {
    CacheEntry entry = {};
    if (!cache_read(cache, key, pool, &entry)) return false;
    defer { cache_release(&entry); };
    if (entry.label.count != sizeof(CacheLabel)) return false;
    const CacheLabel label = load_unaligned<CacheLabel>(entry.label.data);
    if (!is_power_of_two(label.radiance_size) || label.radiance_size < 128 || label.radiance_size > CUBE_MAX_SIZE)
        return false;
    if (!isnormal(label.scale) || label.scale < 0) return false;

    const ArenaMark mark = arena_mark(arena);
    Storage storage;
    if (!environment_allocate(environment, &storage, arena, panorama_recipe(label.radiance_size))) return false;
    if (slice_bytes(storage.all).count != entry.data.count) {
        arena_rewind(arena, mark);
        return false;
    }
    memcpy(storage.all.data, entry.data.data, entry.data.count);
    environment->scale = label.scale;
    return true;
}

bool load_file(Environment* environment, Arena* arena, const char* path, const Cache* cache, Pool* pool, Error* error) {
    Arena work = {};
    defer { arena_release(&work); };
    Bytes file;
    if (!file_read(&work, path, &file, error)) return false;
    const CacheKey key = {"environment", cache ? hash_combine(hash_in_parallel(file, pool), FILTER_VERSION) : 0};
    if (cache && read_cached(environment, arena, cache, key, pool)) return true;

    HdrImage image;
    Storage storage;
    if (!hdr_decode(file, &work, &image, error)) return error_prefix(error, "%s: ", path);
    if (!make_panorama(environment, &storage, arena, image, pool)) return fail_memory(error);
    const CacheLabel label = {environment->radiance.size, environment->scale};
    if (cache) cache_write(cache, key, bytes_of(label), slice_bytes(storage.all), pool, nullptr);
    return true;
}

} // namespace

bool environment_load(Environment* environment, Arena* arena, const char* name, const Cache* cache, Pool* pool,
                      Error* error) {
    if (strcmp(name, "studio") == 0) return make_studio(environment, arena, pool) || fail_memory(error);
    if (strcmp(name, "white") == 0) return make_constant(environment, arena, 1) || fail_memory(error);
    if (strcmp(name, "none") == 0) return make_constant(environment, arena, 0) || fail_memory(error);
    return load_file(environment, arena, name, cache, pool, error);
}

bool environment_from_panorama(Environment* environment, Arena* arena, const HdrImage& image, Pool* pool,
                               Error* error) {
    if (image.width == 0 || image.height == 0)
        return fail(error, ErrorCode::InvalidArgument, "the panorama has no pixels");
    Storage storage;
    return make_panorama(environment, &storage, arena, image, pool) || fail_memory(error);
}

} // namespace vt
