#include "asset/cache.h"
#include "asset/environment.h"
#include "formats/image.h"
#include "scene_builder.h"
#include "support/temp_dir.h"

#include <functional>

namespace vt {
namespace {

struct Texel {
    DVec3 direction;
    f64 solid_angle;
    DVec3 radiance;
};

// By the table of cube map faces in the Vulkan specification.
Texel read_texel(const Environment& environment, const CubeMap& map, u32 level, usize index) {
    usize first = 0;
    for (u32 i = 0; i < level; i++) first += 6 * usize(map.size >> i) * (map.size >> i);
    const usize size = map.size >> level;
    const f64 half = 1.0 / f64(size), s = f64(2 * (index % size) + 1) * half - 1,
              t = f64(2 * (index / size % size) + 1) * half - 1;
    const DVec3 faces[] = {{1, -t, -s}, {-1, -t, s}, {s, 1, t}, {s, -1, -t}, {s, -t, 1}, {-s, -t, -1}};
    auto corner = [](f64 x, f64 y) { return atan2(x * y, sqrt(x * x + y * y + 1)); };
    auto channel = [&](usize i) { return half_to_f32(load_unaligned<u16>(&map.texels[8 * (first + index) + 2 * i])); };
    return {normalize(faces[index / size / size]),
            corner(s + half, t + half) - corner(s - half, t + half) - corner(s + half, t - half) +
                corner(s - half, t - half),
            DVec3{channel(0), channel(1), channel(2)} * environment.scale};
}

std::vector<Texel> read_level(const Environment& environment, const CubeMap& map, u32 level) {
    std::vector<Texel> texels(6 * usize(map.size >> level) * (map.size >> level));
    for (usize i = 0; i < texels.size(); i++) texels[i] = read_texel(environment, map, level, i);
    return texels;
}

DVec3 mean_radiance(const std::vector<Texel>& texels) {
    DVec3 sum = {};
    for (const Texel& texel : texels) sum += texel.radiance * texel.solid_angle;
    return sum / (4 * M_PI);
}

f64 relative_error(DVec3 actual, DVec3 expected) {
    const DVec3 error = vec_abs(actual - expected);
    return is_finite(actual) ? max_component(DVec3{error.x / expected.x, error.y / expected.y, error.z / expected.z})
                             : INFINITY;
}

// The GGX distribution for a view along the normal, faded at the horizon; an alpha of 0 stands for Lambert's lobe.
f64 lobe(f64 cosine, f64 alpha) {
    if (cosine <= 0 || alpha == 0) return max(cosine, 0.0);
    const f64 a2 = alpha * alpha, half_squared = (1 + cosine) / 2, d = half_squared * (a2 - 1) + 1;
    return a2 / (M_PI * d * d) * cosine * (2 - cosine);
}

DVec3 convolve(const std::vector<Texel>& sphere, DVec3 normal, f64 alpha) {
    DVec3 sum = {};
    f64 total = 0;
    for (const Texel& texel : sphere) {
        const f64 weight = lobe(dot(normal, texel.direction), alpha) * texel.solid_angle;
        sum += texel.radiance * weight;
        total += weight;
    }
    return sum / total;
}

// Compares the brightest texel of each filtered level, and others all over it, with a sum over the whole sphere.
void expect_filtered(const Environment& environment, const std::vector<Texel>& sphere, u32 first_level, f64 tolerance) {
    for (u32 level = first_level; level <= SPECULAR_LEVELS; level++) {
        const bool diffuse = level == SPECULAR_LEVELS;
        const f64 alpha = diffuse ? 0 : pow(specular_level_roughness(level), 2);
        const std::vector<Texel> texels = read_level(
            environment, diffuse ? environment.diffuse : environment.specular[level % 2], diffuse ? 0 : level / 2);
        usize brightest = 0;
        for (usize i = 0; i < texels.size(); i++)
            if (texels[i].radiance.x > texels[brightest].radiance.x) brightest = i;
        f64 worst = 0;
        for (usize i = 0; i < 24; i++) {
            const Texel& texel = texels[(brightest + (i < 6 ? i * i : i * 2654435761u)) % texels.size()];
            worst = max(worst, relative_error(texel.radiance, convolve(sphere, texel.direction, alpha)));
        }
        EXPECT_LT(worst, tolerance) << "level " << level;
        EXPECT_LT(relative_error(mean_radiance(texels), mean_radiance(sphere)), 0.015) << "level " << level;
    }
}

struct Panorama {
    u32 width, height;
    std::vector<f32> rgb;
    std::vector<Texel> pixels;

    Panorama(u32 columns, const std::function<DVec3(DVec3, u32, u32)>& radiance) : width(columns), height(columns / 2) {
        for (u32 y = 0; y < height; y++) {
            for (u32 x = 0; x < width; x++) {
                const f64 round = ((x + 0.5) / width - 0.5) * 2 * M_PI, down = (y + 0.5) / height * M_PI;
                const DVec3 direction = {sin(down) * cos(round), cos(down), sin(down) * sin(round)};
                const DVec3 value = radiance(direction, x, y);
                pixels.push_back(
                    {direction, (cos(y * M_PI / height) - cos((y + 1) * M_PI / height)) * 2 * M_PI / width, value});
                rgb.insert(rgb.end(), {f32(value.x), f32(value.y), f32(value.z)});
            }
        }
    }
};

struct Environments : testing::Test {
    Arena arena = {};
    TestPool pool{2};
    Environment environment = {};
    Error error = {};

    ~Environments() override { arena_release(&arena); }
    bool filter(Panorama* panorama) {
        return environment_from_panorama(&environment, &arena,
                                         {panorama->width, panorama->height, panorama->rgb.data()}, pool, &error);
    }
};

std::vector<u8> all_texels(const Environment& environment) {
    std::vector<u8> bytes;
    for (const CubeMap& map :
         {environment.radiance, environment.specular[0], environment.specular[1], environment.diffuse})
        bytes.insert(bytes.end(), map.texels.begin(), map.texels.end());
    return bytes;
}

void expect_constant(const Environment& environment, DVec3 radiance) {
    for (const CubeMap& map :
         {environment.radiance, environment.specular[0], environment.specular[1], environment.diffuse}) {
        usize wrong = 0, count = 0;
        for (u32 level = 0; level < map.levels; level++) {
            for (const Texel& texel : read_level(environment, map, level)) {
                wrong += texel.radiance != radiance;
                count++;
            }
        }
        EXPECT_EQ(wrong, 0u);
        EXPECT_EQ(count * 8, map.texels.count);
    }
}

TEST_F(Environments, WhiteAndNoneAreExact) {
    ASSERT_TRUE(environment_load(&environment, &arena, "white", nullptr, pool, &error));
    expect_constant(environment, {1, 1, 1});
    ASSERT_TRUE(environment_load(&environment, &arena, "none", nullptr, pool, &error));
    expect_constant(environment, {0, 0, 0});
}

TEST_F(Environments, TheStudioIsGreyWellExposedAndTrulyFiltered) {
    ASSERT_TRUE(environment_load(&environment, &arena, "studio", nullptr, pool, &error));
    const std::vector<Texel> sphere = read_level(environment, environment.radiance, 0);
    EXPECT_LT(relative_error(mean_radiance(sphere), {0.64, 0.64, 0.64}), 0.05);
    for (const Texel& texel : read_level(environment, environment.diffuse, 0))
        ASSERT_TRUE(texel.radiance.x > 0.25 && texel.radiance.x < 1.25) << texel.radiance.x;
    expect_filtered(environment, sphere, 1, 0.04);

    Environment alone;
    ASSERT_TRUE(environment_load(&alone, &arena, "studio", nullptr, nullptr, &error));
    EXPECT_TRUE(all_texels(alone) == all_texels(environment));
}

// Radiance that is linear in the direction shows any face that is turned, and has a closed form under the cosine.
TEST_F(Environments, APanoramaLandsOnTheRightFaces) {
    Panorama panorama(128, [](DVec3 d, u32, u32) { return (d + DVec3{2, 2, 2}) * 1e-6; });
    ASSERT_TRUE(filter(&panorama));
    f64 worst = 0;
    for (const Texel& texel : read_level(environment, environment.radiance, 0))
        if (fabs(texel.direction.y) < 0.999)
            worst = max(worst, relative_error(texel.radiance * 1e6, texel.direction + DVec3{2, 2, 2}));
    for (const Texel& texel : read_level(environment, environment.diffuse, 0))
        worst = max(worst, relative_error(texel.radiance * 1e6, texel.direction * (2.0 / 3) + DVec3{2, 2, 2}));
    EXPECT_LT(worst, 0.003);
}

TEST_F(Environments, ABrightSunKeepsItsEnergyAndLeavesNoFireflies) {
    Panorama panorama(400, [](DVec3 d, u32 x, u32 y) {
        if (x == 249 && y == 61) return DVec3{2e5, 1e5, 6e4}; // near the corner of three faces
        return d.y > 0 ? DVec3{0.3, 0.5, 1} * (2 - d.y) : DVec3{0.2, 0.15, 0.1} * (1.5 + sin(9 * d.x));
    });
    ASSERT_TRUE(filter(&panorama));
    for (u32 level = 0; level < environment.radiance.levels; level++)
        EXPECT_LT(relative_error(mean_radiance(read_level(environment, environment.radiance, level)),
                                 mean_radiance(panorama.pixels)),
                  0.005);
    expect_filtered(environment, read_level(environment, environment.radiance, 0), 1, 0.03);
}

TEST_F(Environments, FilesGoThroughTheCacheByTheirContents) {
    TempDir folder;
    Cache cache;
    ASSERT_TRUE(cache_init(&cache, folder.path("cache").c_str(), &error));
    auto write = [&](char exponent) {
        return folder.write("sky.hdr",
                            "#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y 1 +X 1\n\x80\x40\x20" + std::string(1, exponent));
    };
    auto load = [&](const std::string& path) {
        return environment_load(&environment, &arena, path.c_str(), &cache, pool, &error);
    };
    auto entries = [&] {
        CacheStats stats = {};
        return cache_stats(&cache, &stats, &error) ? stats.entries : 0;
    };
    for (u32 round = 0; round < 2; round++) {
        ASSERT_TRUE(load(write('\x95'))) << error.message;
        const DVec3 radiance = read_texel(environment, environment.radiance, 0, 0).radiance;
        EXPECT_LT(relative_error(radiance, DVec3{4, 2, 1} * 0x1p18), 0.02);
        expect_constant(environment, radiance);
        EXPECT_EQ(entries(), 1u);
    }
    ASSERT_TRUE(load(write('\x81')));
    EXPECT_NEAR(read_texel(environment, environment.diffuse, 0, 0).radiance.x, 1, 0.01);
    EXPECT_EQ(entries(), 2u);

    for (const std::string& path : {folder.path("absent.hdr"), folder.write("page.hdr", "<html>")}) {
        EXPECT_FALSE(load(path));
        EXPECT_EQ(std::string(error.message).find(path), 0u) << error.message;
    }
}

} // namespace
} // namespace vt
