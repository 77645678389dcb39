// Models that come from memory, and meshes made in code.
#include "support/drawing.h"

#include <vitrine/mesh.h>

namespace vt {
namespace {

// Draws the model in place of the exhibit's own.
Picture draw_model(vt_model model, const Shot& shot = {}) {
    Sketch placeholder;
    placeholder.add(card({}, 1), unlit(grey(1)));
    Exhibit exhibit(placeholder);
    vt_scene_release(shared_context(), exhibit.scene);
    const vt_scene_desc content = {sizeof content, model};
    vt_error error;
    check(vt_scene_create(shared_context(), &content, &exhibit.scene, &error), error);
    return exhibit.draw(shot);
}

vt_result load(const char* path, std::string bytes, vt_model* model, vt_error* error) {
    const vt_model_desc desc = {.struct_size = sizeof desc, .path = path, .data = bytes.data(), .size = bytes.size()};
    const vt_result started = vt_model_load(shared_context(), &desc, model, error);
    std::fill(bytes.begin(), bytes.end(), 'x');
    return started == VT_OK ? vt_model_wait(shared_context(), *model, error) : started;
}

TEST(InMemory, AModelIsCopiedAndDrawn) {
    Sketch sketch;
    sketch.add(card({0.5, 0, 0}, 0.25), unlit({0, 0.5, 1}));
    const TempDir dir;
    sketch.write(dir.path("a.glb"));
    vt_model model;
    vt_error error;
    check(load(nullptr, dir.read("a.glb"), &model, &error), error);
    const Picture picture = draw_model(model);
    EXPECT_TRUE(shows(picture, {0.5, 0, 0}, {0, 0.5, 1}));
    EXPECT_NEAR(picture.covered_pixels(), 16 * 16, 0.01);

    EXPECT_EQ(load(nullptr, dir.read("a.glb").substr(0, 90), &model, &error), VT_ERROR_FORMAT);
    EXPECT_EQ(std::string(error.message).rfind("model in memory: ", 0), 0u) << error.message;
    EXPECT_EQ(load(nullptr, "", &model, &error), VT_ERROR_ARGUMENT);
}

TEST(InMemory, OtherFilesAreReadOnlyBesideAPathThatIsGiven) {
    const TempDir dir;
    const std::string buffer = dir.write("data.bin", "abcd");
    auto naming = [](const std::string& uri) {
        return R"({"asset": {"version": "2.0"}, "buffers": [{"byteLength": 4, "uri": ")" + uri + "\"}]}";
    };
    vt_model model;
    vt_error error;
    EXPECT_EQ(load(dir.path("unsaved.gltf").c_str(), naming("data.bin"), &model, &error), VT_OK) << error.message;
    EXPECT_EQ(load(dir.path("unsaved.gltf").c_str(), naming("gone.bin"), &model, &error), VT_ERROR_IO);
    EXPECT_TRUE(strstr(error.message, "unsaved.gltf: /buffers/0/uri")) << error.message;
    EXPECT_EQ(load(nullptr, naming(buffer), &model, &error), VT_ERROR_ARGUMENT);
}

TEST(Meshes, ComeOutAsTheirArraysSay) {
    const f32 square[] = {-1, -1, 0, -0.25f, -1, 0, -0.25f, 0, 0, -1, 0, 0}, uvs[] = {0, 1, 1, 1, 1, 0, 0, 0};
    const u32 indices[] = {0, 1, 2, 0, 2, 3};
    const f32 triangle[] = {0, 0, 0, 1, 0, 0, 0, 1, 0}, normals[] = {0, 0.6f, 0.8f, 0, 0.6f, 0.8f, 0, 0.6f, 0.8f};
    const f32 colors[] = {1, 0.25f, 0, 1, 1, 0.25f, 0, 1, 1, 0.25f, 0, 1}, far[] = {1e-30f, -7.1234567e12f, 3e37f};
    const vt_mesh_desc meshes[] = {{.struct_size = sizeof(vt_mesh_desc),
                                    .vertex_count = 4,
                                    .positions = square,
                                    .uvs = uvs,
                                    .index_count = 6,
                                    .indices = indices,
                                    .name = "a \"b\"\n\\ é"},
                                   {.vertex_count = 3, .positions = triangle, .normals = normals, .colors = colors},
                                   {sizeof(vt_mesh_desc), VT_TOPOLOGY_POINTS, 1, far}};
    vt_context* context = shared_context();
    vt_model model;
    vt_error error;
    check(vt_model_create(context, meshes, 3, &model, &error), error);
    check(vt_model_wait(context, model, &error), error);
    EXPECT_EQ(vt_model_name(context, model, VT_LIST_WARNINGS, 0), nullptr)
        << vt_model_name(context, model, VT_LIST_WARNINGS, 0);
    EXPECT_STREQ(vt_model_name(context, model, VT_LIST_NODES, 0), meshes[0].name);
    EXPECT_EQ(vt_model_count(context, model, VT_LIST_MATERIALS), 3u);

    check(vt_model_create(context, meshes, 2, &model, &error), error);
    Shot shot;
    shot.desc.show = "base-color";
    const Picture picture = draw_model(model, shot);
    EXPECT_NEAR(picture.covered_pixels(), 24 * 32 + 32 * 16, 1);
    EXPECT_TRUE(shows(picture, {0.2, 0.2, 0}, {1, 0.25, 0}));
    shot.desc.show = "normal";
    EXPECT_TRUE(holds(draw_model(model, shot), {0.2, 0.2, 0}, {127.5, 204, 229.5}));
    shot.desc.show = "uv0";
    EXPECT_TRUE(holds(draw_model(model, shot), {-0.61, -0.26, 0}, {255 * 12.5 / 24, 255 * 8.5 / 32, 0}));
}

TEST(Meshes, AreRefusedWithTheCause) {
    const f32 corners[] = {0, 0, 0, 1, 0, 0, 0, 1, 0}, broken[] = {0, 0, 1, 0, NAN, 1, 0, 0, 1};
    const u32 indices[] = {0, 3, 2};
    const vt_mesh_desc good = {sizeof good, VT_TOPOLOGY_TRIANGLES, 3, corners};
    auto refusal = [&](auto change) {
        vt_mesh_desc meshes[] = {good, good};
        change(meshes[1]);
        vt_model model;
        vt_error error = {};
        EXPECT_EQ(vt_model_create(shared_context(), meshes, 2, &model, &error), VT_ERROR_ARGUMENT);
        return std::string(error.message);
    };
    EXPECT_EQ(refusal([&](auto& m) { m.normals = broken; }), "mesh 1: the NORMAL of vertex 1 is not finite");
    EXPECT_EQ(refusal([&](auto& m) { m.indices = indices, m.index_count = 3; }),
              "mesh 1: index 1 is 3, and there are 3 vertices");
    EXPECT_EQ(refusal([](auto& m) { m.topology = VT_TOPOLOGY_LINES; }), "mesh 1: 3 corners are not a multiple of 2");
    EXPECT_EQ(refusal([](auto& m) { m.positions = nullptr; }), "mesh 1: there are no positions");
    EXPECT_EQ(vt_model_create(shared_context(), nullptr, 0, nullptr, nullptr), VT_ERROR_ARGUMENT);
}

} // namespace
} // namespace vt
