#include "asset/loaded.h"
#include "asset/mips.h"
#include "formats/image.h"

#include <random>

namespace vt {
namespace {

using U8s = std::vector<u8>;
using Materials = CookTest;

// A chain without its padding, which must be zero.
U8s unpadded(Bytes chain, u32 width, u32 height) {
    U8s tight;
    for (;; width = max(width / 2, 1u), height = max(height / 2, 1u)) {
        const usize pitch = (usize(width) + 15) / 16 * 64, size = pitch * ((height + 3) / 4 * 4);
        for (usize i = 0; i < size; i++) {
            if (i / pitch < height && i % pitch < usize(width) * 4)
                tight.push_back(chain[i]);
            else
                EXPECT_EQ(chain[i], 0);
        }
        chain = chain.from(size);
        if (width == 1 && height == 1) break;
    }
    EXPECT_EQ(chain.count, 0u);
    return tight;
}

// What follows the first level may hold anything, as it does after a decoder.
U8s with_mips(U8s first, u32 width, u32 height, bool srgb) {
    first.resize(mip_chain_size(width, height), 0xab);
    mips_generate(first.data(), width, height, srgb, nullptr);
    return unpadded({first.data(), first.size()}, width, height);
}

U8s texels(const Loaded& loaded, u32 material, u32 slot) {
    const Texture& texture = loaded.model.textures[loaded.model.bindings[material].textures[slot]];
    const Bytes chain = loaded.model.pixels.sub(texture.offset, mip_chain_size(texture.width, texture.height));
    return unpadded(chain, texture.width, texture.height);
}

TEST_F(Materials, TheDefaultComesLast) {
    add_square();
    const Loaded loaded =
        load(scene_of(R"({"attributes": {"POSITION": 0}, "indices": 3})") + R"(, "materials": [{"name": "other"}])");
    ASSERT_LOADED(loaded);
    ASSERT_EQ(loaded.model.primitives[0].material, 1u);
    const Material& m = loaded.model.materials[1];
    EXPECT_TRUE(m.base_color == (Vec4{1, 1, 1, 1}) && m.metallic == 1 && m.roughness == 1 && m.ior == 1.5f &&
                m.specular == 1);
    EXPECT_TRUE(m.normal_scale == 1 && m.alpha_cutoff == 0.5f && m.iridescence_thickness_max == 400 &&
                m.features == 0 && m.slots == 0);
    EXPECT_STREQ(model_text(loaded.model, loaded.model.bindings[0].name), "other");
}

TEST_F(Materials, EveryFactorReachesItsMember) {
    builder.add_image(png_of(1, 1, {1, 2, 3, 4}));
    const Loaded loaded = load(
        R"("textures": [{"source": 0}], "materials": [{"alphaMode": "MASK", "alphaCutoff": 0.25, "doubleSided": true,
        "pbrMetallicRoughness": {"baseColorFactor": [0.01, 0.02, 0.03, 0.04], "metallicFactor": 0.21, "roughnessFactor": 0.22},
        "emissiveFactor": [0.05, 0.06, 0.07], "normalTexture": {"index": 0, "scale": 0.23}, "occlusionTexture": {"index": 0, "strength": 0.24},
        "extensions": {"KHR_materials_emissive_strength": {"emissiveStrength": 0.08}, "KHR_materials_ior": {"ior": 1.26},
        "KHR_materials_specular": {"specularColorFactor": [0.09, 0.10, 0.11], "specularFactor": 0.12},
        "KHR_materials_sheen": {"sheenColorFactor": [0.13, 0.14, 0.15], "sheenRoughnessFactor": 0.16},
        "KHR_materials_volume": {"attenuationColor": [0.17, 0.18, 0.19], "attenuationDistance": 0.2, "thicknessFactor": 0.31},
        "KHR_materials_diffuse_transmission": {"diffuseTransmissionColorFactor": [0.41, 0.42, 0.43], "diffuseTransmissionFactor": 0.44},
        "KHR_materials_clearcoat": {"clearcoatFactor": 0.27, "clearcoatRoughnessFactor": 0.28, "clearcoatNormalTexture": {"index": 0, "scale": 0.29}},
        "KHR_materials_transmission": {"transmissionFactor": 0.3}, "KHR_materials_dispersion": {"dispersion": 0.32},
        "KHR_materials_iridescence": {"iridescenceFactor": 0.33, "iridescenceIor": 1.34, "iridescenceThicknessMinimum": 35, "iridescenceThicknessMaximum": 36},
        "KHR_materials_anisotropy": {"anisotropyStrength": 0.37, "anisotropyRotation": -0.38}}}])");
    ASSERT_LOADED(loaded);
    const Material expected = {{0.01f, 0.02f, 0.03f, 0.04f},
                               {0.05f, 0.06f, 0.07f},
                               0.08f,
                               {0.09f, 0.1f, 0.11f},
                               0.12f,
                               {0.13f, 0.14f, 0.15f},
                               0.16f,
                               {0.17f, 0.18f, 0.19f},
                               0.2f,
                               {0.41f, 0.42f, 0.43f},
                               0.44f,
                               0.21f,
                               0.22f,
                               0.23f,
                               0.24f,
                               0.25f,
                               1.26f,
                               0.27f,
                               0.28f,
                               0.29f,
                               0.3f,
                               0.31f,
                               0.32f,
                               0.33f,
                               1.34f,
                               35,
                               36,
                               0.37f,
                               -0.38f};
    const Material& m = loaded.model.materials[0];
    for (usize at = 0; at < offsetof(Material, features); at += 4)
        EXPECT_EQ(load_unaligned<f32>(bytes_of(m).data + at), load_unaligned<f32>(bytes_of(expected).data + at)) << at;
    EXPECT_EQ(m.features, FEATURE_MASK | FEATURE_DOUBLE_SIDED | FEATURE_CLEARCOAT | FEATURE_SHEEN |
                              FEATURE_TRANSMISSION | FEATURE_VOLUME | FEATURE_DISPERSION |
                              FEATURE_DIFFUSE_TRANSMISSION | FEATURE_IRIDESCENCE | FEATURE_ANISOTROPY);
    EXPECT_EQ(m.slots, 1u << SLOT_NORMAL | 1u << SLOT_OCCLUSION | 1u << SLOT_CLEARCOAT_NORMAL);
}

TEST_F(Materials, WhatCannotChangeThePictureCostsNothing) {
    builder.images.emplace_back(R"({"uri": "never-opened.png"})");
    const Loaded loaded = load(R"("textures": [{"source": 0}], "materials": [
        {"alphaMode": "MASK", "alphaCutoff": 0, "emissiveTexture": {"index": 0, "texCoord": 1}, "extensions": {
            "KHR_materials_clearcoat": {"clearcoatTexture": {"index": 0}}, "KHR_materials_sheen": {"sheenRoughnessFactor": 1},
            "KHR_materials_volume": {"thicknessFactor": 1}, "KHR_materials_dispersion": {"dispersion": 1}}},
        {"alphaMode": "BLEND", "normalTexture": {"index": 0}, "extensions": {"KHR_materials_unlit": {}}}])");
    ASSERT_LOADED(loaded);
    EXPECT_EQ(loaded.model.materials[0].features, 0u);
    EXPECT_EQ(loaded.model.materials[1].features, FEATURE_UNLIT | FEATURE_BLEND);
    EXPECT_EQ(loaded.model.textures.count, 0u);
    EXPECT_EQ(loaded.model.facts.image_count, 1u);
    EXPECT_EQ(loaded.warnings().find("/images"), std::string::npos);
}

TEST_F(Materials, SpecularGlossinessTakesOver) {
    builder.add_image(png_of(1, 1, {1, 2, 3, 4}));
    const Loaded loaded = load(
        R"("textures": [{"source": 0}], "materials": [{"pbrMetallicRoughness": {"baseColorTexture": {"index": 0}, "roughnessFactor": 0.9},
        "extensions": {"KHR_materials_pbrSpecularGlossiness": {"diffuseFactor": [0.5, 0, 0, 1], "specularFactor": [0, 2, 0], "glossinessFactor": 0.25,
        "specularGlossinessTexture": {"index": 0}}}}])");
    ASSERT_LOADED(loaded);
    const Material& m = loaded.model.materials[0];
    EXPECT_TRUE(m.base_color.x == 0.5f && m.specular_color == (Vec3{0, 1, 0}) && m.roughness == 0.25f);
    EXPECT_TRUE(m.features == FEATURE_SPECULAR_GLOSSINESS && m.slots == 1u << SLOT_METAL_ROUGHNESS &&
                loaded.model.textures[0].srgb);
    EXPECT_CONTAINS(
        loaded.warnings(),
        "/materials/0/extensions/KHR_materials_pbrSpecularGlossiness/specularFactor: the value is out of range");
}

TEST_F(Materials, AnImageServesAsColourAndAsData) {
    builder.add_image(png_of(2, 1, {0, 0, 0, 0, 255, 255, 254, 200}));
    const Loaded loaded = load(R"("samplers": [{"magFilter": 9728, "minFilter": 9729, "wrapS": 33071, "wrapT": 33648}],
        "textures": [{"source": 0}, {"source": 0, "sampler": 0}], "materials": [{"normalTexture": {"index": 0, "texCoord": 1},
        "occlusionTexture": {"index": 1}, "pbrMetallicRoughness": {"baseColorTexture": {"index": 1, "extensions": {"KHR_texture_transform":
        {"offset": [3, 4], "scale": [2, 5], "rotation": 1.5707963, "texCoord": 2}}}}}])");
    ASSERT_LOADED(loaded);
    EXPECT_EQ(loaded.model.textures.count, 2u);
    EXPECT_EQ(texels(loaded, 0, SLOT_BASE_COLOR), (U8s{0, 0, 0, 0, 255, 255, 254, 200, 188, 188, 187, 100}));
    EXPECT_EQ(texels(loaded, 0, SLOT_NORMAL), (U8s{0, 0, 0, 0, 255, 255, 254, 200, 128, 128, 127, 100}));
    const Material& m = loaded.model.materials[0];
    EXPECT_EQ(m.features, FEATURE_SECOND_UV | FEATURE_FURTHER_UV);
    EXPECT_TRUE(near(m.mappings[SLOT_BASE_COLOR].u, {0, 5, 3}) && near(m.mappings[SLOT_BASE_COLOR].v, {-2, 0, 4}));
    const Sampler s = loaded.model.bindings[0].samplers[SLOT_OCCLUSION];
    EXPECT_TRUE(s.wrap_u == Wrap::Clamp && s.wrap_v == Wrap::Mirror && s.magnify == Filter::Nearest &&
                s.minify == Filter::Linear && s.mip == MipFilter::None);
    EXPECT_EQ(loaded.model.bindings[0].samplers[SLOT_NORMAL].mip, MipFilter::Linear);
}

TEST_F(Materials, AnImageThatFailsIsAWarningAndNeutral) {
    U8s noise(64 * 64 * 4);
    std::minstd_rand random(1);
    for (u8& value : noise) value = u8(random() >> 8);
    const U8s whole = png_of(64, 64, noise);
    const std::pair<U8s, const char*> cases[] = {
        {{}, "/images/0/uri"},
        {{'n', 'o', 't'}, "/images/0: "},
        {{whole.begin(), whole.begin() + 5000}, "/images/0: "},
        {png_of(65, 1, U8s(65 * 4)), "/images/0: the image is 65x1, and 64 is the limit"}};
    builder.images.emplace_back(R"({"uri": "a.png"})");
    for (const auto& [file, message] : cases) {
        if (!file.empty()) dir.write("a.png", file);
        const std::string members =
            R"("textures": [{"source": 0}], "materials": [{"emissiveFactor": [1, 1, 1], "emissiveTexture": {"index": 0},
            "normalTexture": {"index": 0, "texCoord": 1}, "pbrMetallicRoughness": {"baseColorTexture": {"index": 0}}}])";
        const Loaded loaded = load(members, {.limits = {.image_side = 64}});
        ASSERT_LOADED(loaded);
        EXPECT_EQ(loaded.model.warnings.count, 1u);
        EXPECT_CONTAINS(loaded.warnings(), message);
        EXPECT_TRUE(loaded.model.materials[0].slots == 1u << SLOT_EMISSIVE && loaded.model.materials[0].features == 0);
        EXPECT_EQ(texels(loaded, 0, SLOT_EMISSIVE), (U8s{0, 0, 0, 255}));
        const Loaded strict = load(members, {.strict = true, .limits = {.image_side = 64}});
        EXPECT_EQ(strict.error.message + std::string("\n"), dir.path("model.glb") + ": " + loaded.warnings());
    }
}

TEST_F(Materials, PrefersTheExtensionsImage) {
    for (const u8 red : U8s{1, 2, 3}) builder.add_image(png_of(1, 1, {red, 0, 0, 0}));
    const Loaded loaded = load(R"("textures": [{"source": 0, "extensions": {"EXT_texture_webp": {"source": 1}}},
        {"source": 0, "extensions": {"KHR_texture_basisu": {"source": 2}}}, {}], "extensionsUsed": ["EXT_texture_webp", "KHR_texture_basisu"],
        "materials": [{"normalTexture": {"index": 0}, "occlusionTexture": {"index": 1}}, {"normalTexture": {"index": 2}}])");
    ASSERT_LOADED(loaded);
    EXPECT_EQ(texels(loaded, 0, SLOT_NORMAL)[0], image_kind_supported(ImageKind::Webp) ? 2 : 1);
    EXPECT_EQ(texels(loaded, 0, SLOT_OCCLUSION)[0], 3);
    EXPECT_EQ(loaded.model.materials[1].slots, 0u);
    EXPECT_CONTAINS(loaded.notes(), "/textures/2: the texture has no image");
}

TEST_F(Materials, AKtx2FileThatCannotBeDecodedFallsBackOrIsRefused) {
    U8s ktx2 = {0xab, 'K', 'T', 'X', ' ', '2', '0', 0xbb, '\r', '\n', 0x1a, '\n'};
    ktx2.resize(256);
    const u32 header[] = {157, 1, 4, 4,   0, 0,
                          1,   1, 0, 104, 44}; // ASTC, 4x4, one face and level; the descriptor's place
    memcpy(&ktx2[12], header, sizeof(header));
    builder.add_image(png_of(1, 1, {7, 0, 0, 0}));
    builder.add_image(ktx2, "image/ktx2");
    const std::string start =
        R"("materials": [{"normalTexture": {"index": 0}}], "extensionsUsed": ["KHR_texture_basisu"],
        "textures": [{"extensions": {"KHR_texture_basisu": {"source": 1}})";
    EXPECT_EQ(texels(load(start + R"(, "source": 0}])"), 0, SLOT_NORMAL), (U8s{7, 0, 0, 0}));
    EXPECT_CONTAINS(load(start + R"(}], "extensionsRequired": ["KHR_texture_basisu"])").error.message,
                    "requires KHR_texture_basisu");
}

// The mean over the area that a texel of the next level covers, in codes.
f64 exact_texel(const u8* level, u32 width, u32 height, u32 x, u32 y, u32 channel, bool srgb) {
    const f64 across = f64(width) / max(width / 2, 1u), down = f64(height) / max(height / 2, 1u);
    auto overlap = [](f64 at, f64 low, f64 size) { return max(0.0, min(at + 1, low + size) - max(at, low)) / size; };
    f64 sum = 0;
    for (u32 j = 2 * y; j < min(2 * y + 3, height); j++) {
        for (u32 i = 2 * x; i < min(2 * x + 3, width); i++) {
            const f64 v = level[(j * width + i) * 4 + channel] / 255.0;
            sum += overlap(i, x * across, across) * overlap(j, y * down, down) *
                   (!srgb          ? v
                    : v <= 0.04045 ? v / 12.92
                                   : pow((v + 0.055) / 1.055, 2.4));
        }
    }
    return 255 * (!srgb ? sum : sum <= 0.0031308 ? sum * 12.92 : 1.055 * pow(sum, 1 / 2.4) - 0.055);
}

void check_chain(u32 width, u32 height, bool srgb, u32 contrast) {
    std::minstd_rand random(width + contrast);
    U8s chain(usize(width) * height * 4);
    for (u32 i = 0; i < width * height * 4; i++)
        chain[i] = u8(i / (width * 8) * 7 % (257 - contrast) + (random() >> 8) % contrast);
    const U8s first = chain;
    chain = with_mips(first, width, height, srgb);
    ASSERT_TRUE(std::equal(first.begin(), first.end(), chain.begin()));
    const u8* level = chain.data();
    while (width > 1 || height > 1) {
        const u8* next = level + usize(width) * height * 4;
        const u32 next_width = max(width / 2, 1u), next_height = max(height / 2, 1u);
        for (u32 i = 0; i < next_width * next_height * 4; i++) {
            const bool color = srgb && i % 4 < 3;
            ASSERT_NEAR(next[i],
                        exact_texel(level, width, height, i / 4 % next_width, i / 4 / next_width, i % 4, color),
                        color ? 0.8 : 0.501)
                << width << "x" << height << " at " << i;
        }
        level = next;
        width = next_width;
        height = next_height;
    }
    EXPECT_EQ(level + 4, chain.data() + chain.size());
}

TEST(Mips, AreAreaMeansAtEverySize) {
    const u32 sizes[][2] = {{1, 1}, {1, 9}, {37, 1}, {3, 3}, {64, 80}, {46, 30}, {45, 30}, {40, 27}, {63, 31}};
    for (const auto& size : sizes)
        for (const u32 contrast : {3u, 6u, 12u, 20u, 256u})
            for (const bool srgb : {false, true}) check_chain(size[0], size[1], srgb, contrast);
}

TEST(Mips, KeepFlatColoursAndDoNotDrift) {
    for (u32 value = 0; value < 256; value++) {
        const U8s chain = with_mips(U8s(10 * 6 * 4, u8(value)), 10, 6, true);
        ASSERT_EQ(chain, U8s(chain.size(), u8(value)));
    }
    std::minstd_rand random(1);
    U8s chain(256 * 256 * 4);
    f64 first = 0, fourth = 0;
    for (usize i = 0; i < 256 * 256 * 4; i++) first += chain[i] = u8(random() >> 8);
    chain = with_mips(chain, 256, 256, false);
    for (usize i = 0; i < 32 * 32 * 4; i++) fourth += chain[(256 * 256 + 128 * 128 + 64 * 64) * 4 + i];
    EXPECT_NEAR(fourth / (32 * 32 * 4), first / (256 * 256 * 4), 0.05);
}

} // namespace
} // namespace vt
