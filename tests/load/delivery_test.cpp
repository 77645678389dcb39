// The ways by which a model reaches the device must all give one picture, and what is made in advance must be right.
#include "api/context.h"
#include "asset/loaded.h"
#include "render/baked.h"
#include "render/lobe_tables.h"

#include <map>
#include <mutex>
#include <random>

namespace vt {
namespace {

using U8s = std::vector<u8>;

constexpr u32 WIDTH = 40, HEIGHT = 24; // rows that need padding, and levels that do

U8s noise(u32 seed) {
    std::minstd_rand random(seed);
    U8s rgba(usize(WIDTH) * HEIGHT * 4);
    for (usize i = 0; i < rgba.size(); i++) rgba[i] = i % 4 == 3 ? 255 : u8(random() >> 8);
    return rgba;
}

struct Delivery : CookTest {
    std::string path;

    // A square with image 0 as its colour and its occlusion, and one that cannot be decoded as its emission.
    Delivery() {
        add_square();
        builder.add_image(png_of(WIDTH, HEIGHT, noise(1)));
        U8s cut = png_of(WIDTH, HEIGHT, noise(2));
        cut.resize(cut.size() / 2);
        builder.add_image(cut);
        path = builder.write(
            dir.path("model.glb"),
            scene_of(R"({"attributes": {"POSITION": 0, "TEXCOORD_0": 2}, "indices": 3, "material": 0})") + R"(,
            "textures": [{"source": 0}, {"source": 1}],
            "materials": [{"pbrMetallicRoughness": {"baseColorTexture": {"index": 0}}, "occlusionTexture": {"index": 0},
                           "emissiveFactor": [1, 1, 1], "emissiveTexture": {"index": 1}}])");
    }

    struct Drawn {
        std::vector<U8s> pictures; // one for each level of the texture
        bool from_cache, in_place;
    };

    Drawn draw(bool uploads) {
        const std::string cache = dir.path(uploads ? "uploads" : "in-place");
        const vt_context_desc desc = {.struct_size = sizeof desc, .cache_dir = cache.c_str(), .validate = true};
        vt_context* context = nullptr;
        vt_error error;
        auto must = [&](vt_result result) {
            if (result != VT_OK) throw std::runtime_error(error.message);
        };
        must(vt_context_create(&desc, &context, &error));
        defer { EXPECT_EQ(vt_context_destroy(context), VT_OK); };
        must(vt_context_wait(context, &error));
        if (uploads) context->renderer.reads_in_place = false;

        const vt_model_desc file = {sizeof file, path.c_str()};
        vt_scene_desc content = {sizeof content};
        vt_scene scene;
        must(vt_model_load(context, &file, &content.model, &error));
        must(vt_scene_create(context, &content, &scene, &error));
        const Load* load = ready_model(context, content.model, nullptr);
        Drawn drawn = {{}, load->asset.from_cache, load->gpu_model.image_memory.newest == nullptr};
        EXPECT_EQ(drawn.in_place, context->renderer.reads_in_place);

        const vt_camera camera = {sizeof camera, true, {0.5, 0.5, 0.5}, {0.5, 0.5, 0}, {0, 1, 0}, 90};
        const vt_render_desc look = {.struct_size = sizeof look, .camera = &camera, .show = "base-color"};
        for (u32 side = 2 * WIDTH; side > 0; side /= 2) {
            const vt_target_desc size = {sizeof size, side, side, 1};
            vt_target target;
            vt_pixels pixels = {sizeof pixels};
            must(vt_target_create(context, &size, &target, &error));
            must(vt_render(context, scene, target, &look, &error));
            must(vt_target_read(context, target, &pixels, &error));
            drawn.pictures.emplace_back(pixels.rgba, pixels.rgba + usize(side) * side * 4);
        }
        return drawn;
    }
};

TEST_F(Delivery, UploadedAndInPlaceGiveOnePictureColdAndWarm) {
    const Drawn first = draw(true);
    EXPECT_FALSE(first.from_cache || first.in_place);
    // Noise averages to a half in sRGB bytes, which is 0.31 in linear light and 151 as a byte again.
    for (u32 channel = 0; channel < 3; channel++) EXPECT_NEAR(first.pictures.back()[channel], 151, 8);
    for (const auto& [uploads, warm] : {std::pair{true, true}, {false, false}, {false, true}}) {
        const Drawn other = draw(uploads);
        EXPECT_EQ(other.from_cache, warm);
        EXPECT_TRUE(other.pictures == first.pictures) << uploads << warm;
    }
}

TEST_F(Delivery, TheListenerHearsOfEachSoundTextureWhenItIsFinal) {
    struct Heard {
        CookListener listener;
        std::mutex mutex;
        std::map<u32, U8s> chains;
    } heard = {};
    heard.listener.texture_cooked = [](CookListener* self, const Model& model, u32 index) {
        auto* into = reinterpret_cast<Heard*>(self);
        const Bytes chain = model.pixels.sub(model.textures[index].offset, mip_chain_size(WIDTH, HEIGHT));
        const std::lock_guard lock(into->mutex);
        EXPECT_TRUE(into->chains.emplace(index, U8s(chain.begin(), chain.end())).second);
    };
    const TestPool threads(3);
    const Loaded loaded(path, {.pool = threads.pool, .listener = &heard.listener});
    ASSERT_LOADED(loaded);
    EXPECT_EQ(loaded.model.textures.count, 3u);
    ASSERT_EQ(heard.chains.size(), 2u);
    for (const auto& [index, chain] : heard.chains)
        EXPECT_EQ(memcmp(chain.data(), &loaded.model.pixels[loaded.model.textures[index].offset], chain.size()), 0);
}

// Calls use(renderer) between the start and the end of a context with this cache.
template <typename Use>
void with_renderer(const TempDir& cache, Use use) {
    const vt_context_desc desc = {.struct_size = sizeof desc, .cache_dir = cache.root.c_str(), .validate = true};
    vt_context* context = nullptr;
    ASSERT_EQ(vt_context_create(&desc, &context, nullptr), VT_OK);
    defer { EXPECT_EQ(vt_context_destroy(context), VT_OK); };
    ASSERT_EQ(vt_context_wait(context, nullptr), VT_OK);
    while (context->renderer.pipelines.finished < context->renderer.foresight.count) thread_yield();
    use(&context->renderer);
}

TEST(Foresight, MakesWhatTheLastRunNeededAndNothingOlder) {
    const TempDir cache;
    const PipelineKey keys[] = {program_key(Program::Cull, {}), program_key(Program::PlanBins, {})};
    with_renderer(cache, [&](Renderer* renderer) {
        EXPECT_EQ(renderer->foresight.count, 0u);
        EXPECT_TRUE(renderer_compile(renderer, slice_of(keys), nullptr));
    });
    with_renderer(cache, [&](Renderer* renderer) {
        EXPECT_EQ(renderer->pipelines.finished, 2u);
        EXPECT_TRUE(pipeline_find(&renderer->pipelines, keys[0]));
    });
    with_renderer(cache, [&](Renderer* renderer) {
        EXPECT_EQ(renderer->foresight.count, 1u);
        EXPECT_EQ(renderer->foresight.keys[0].recipe, keys[0].recipe);

        PipelineKey foreign[] = {keys[0], keys[1], keys[1]};
        foreign[0].recipe = 1000;
        foreign[1].samples = 3;
        const Pipelines& pipelines = renderer->pipelines;
        EXPECT_TRUE(
            cache_write(pipelines.disk, {"programs", pipelines.disk_key}, {}, bytes_of(foreign), nullptr, nullptr));
    });
    with_renderer(cache, [&](Renderer* renderer) {
        EXPECT_EQ(renderer->foresight.count, 1u);
        EXPECT_TRUE(pipeline_find(&renderer->pipelines, keys[1]));
    });
}

TEST(Baked, ConstantsAreWhatTheirCodeComputes) {
    Scratch scratch;
    Environment fresh;
    ASSERT_TRUE(environment_load(&fresh, scratch, "studio", nullptr, nullptr, nullptr));
    const Environment& baked = baked_studio();
    auto same = [](const CubeMap& a, const CubeMap& b) {
        return a.size == b.size && a.levels == b.levels && str_from_bytes(a.texels) == str_from_bytes(b.texels);
    };
    EXPECT_TRUE(fresh.scale == baked.scale && same(fresh.radiance, baked.radiance) &&
                same(fresh.diffuse, baked.diffuse));
    EXPECT_TRUE(same(fresh.specular[0], baked.specular[0]) && same(fresh.specular[1], baked.specular[1]));

    auto* tables = arena_push<LobeTables>(scratch);
    lobe_tables_compute(tables, nullptr);
    ASSERT_EQ(baked_lobe_texels().count, sizeof(LobeTables) / 2);
    for (usize i = 0; i < sizeof(LobeTables) / 4; i++) {
        const f32 exact = load_unaligned<f32>(&bytes_of(*tables)[4 * i]);
        ASSERT_NEAR(half_to_f32(load_unaligned<u16>(&baked_lobe_texels()[2 * i])), exact, fabsf(exact) / 1024 + 1e-7);
    }
}

} // namespace
} // namespace vt
