// Materials made in code, a program's own shaders and effects, through the public API.
#include "support/drawing.h"

#include <cmath>
#include <cstring>
#include <fstream>
#include <vitrine/material.h>
#include <vitrine/world.h>

namespace vt {
namespace {

using Floats = std::vector<f32>;

constexpr DVec3 RED = {1, 0, 0}, GREEN = {0, 1, 0}, BLUE = {0, 0, 1}, WHITE = {1, 1, 1};
constexpr DVec3 LEFT = {-0.5, 0, 0}, RIGHT = {0.5, 0, 0};

const std::string COLOR = "layout(location = 0) out vec4 color;\n";
const std::string TINT = "layout(binding = 0) uniform Parameters { vec4 tint; };\n";
const std::string POSITION = "layout(location = 0) in vec3 position;\n";
const std::string EFFECT = "layout(location = 0) in vec2 uv; layout(binding = 6) uniform sampler2D picture;\n" + COLOR;

std::string glsl(const std::string& declarations, const std::string& body) {
    return "#version 450\n" + declarations + "\nvoid main() {" + body + "}\n";
}

std::string compiled(const std::string& source, const std::string& flags, const char* name = "s.frag") {
    const TempDir dir;
    std::ofstream(dir.path(name)) << source;
    const char* compiler = getenv("GLSLC");
    const std::string command = text("%s %s '%s' -o '%s'", compiler ? compiler : "glslc", flags.c_str(),
                                     dir.path(name).c_str(), dir.path("s.spv").c_str());
    if (system(command.c_str()) != 0) throw std::runtime_error(command);
    std::ifstream file(dir.path("s.spv"), std::ios::binary);
    return {std::istreambuf_iterator<char>(file), {}};
}

vt_material_desc lit(DVec3 color, f32 metallic = 0, f32 roughness = 1) {
    vt_material_desc desc = VT_MATERIAL_DEFAULTS;
    desc.base_color[0] = f32(color.x);
    desc.base_color[1] = f32(color.y);
    desc.base_color[2] = f32(color.z);
    desc.metallic = metallic;
    desc.roughness = roughness;
    return desc;
}

vt_material_desc flat(DVec3 color = WHITE, vt_shader shader = {}, const Floats& parameters = {}) {
    vt_material_desc desc = lit(color);
    desc.unlit = true;
    desc.shader = shader;
    desc.parameters = parameters.data();
    desc.parameter_size = parameters.size() * sizeof(f32);
    return desc;
}

Sketch one(const Shape& shape, const std::string& material = unlit(BLUE)) {
    Sketch sketch;
    sketch.add(shape, material);
    return sketch;
}

// A ball over a floor, which is material 1.
Sketch ball(const std::string& material = matte(WHITE)) {
    Sketch sketch = one(sphere({0, 0.6, 0}, 0.5, 10), material);
    sketch.add(tile({}, 2), matte(grey(0.5)));
    return sketch;
}

Shot sunny(vt_raster raster = VT_RASTER_HARDWARE, vt_shading shading = VT_SHADING_COMPUTE) {
    Shot shot = Shot().perspective({0, 2.5, 3}, {0, 0.3, 0}).sun({1, 2, 0.3});
    shot.environment = "studio";
    shot.desc.raster = raster;
    shot.desc.shading = shading;
    return shot;
}

// What a test leaves behind is freed with the shared context.
struct Materials : testing::Test {
    vt_context* context = shared_context();
    vt_error error;

    void ok(vt_result result) { check(result, error); }
    void TearDown() override { ok(vt_context_wait(context, &error)); }

    testing::AssertionResult refused(vt_result result, const std::string& words, vt_result code = VT_ERROR_ARGUMENT) {
        if (result == code && strstr(error.message, words.c_str())) return testing::AssertionSuccess();
        return testing::AssertionFailure() << result << ": " << (result ? error.message : "");
    }

    vt_result try_glsl(const std::string& source, vt_shader_kind kind, vt_shader* made) {
        const vt_shader_desc desc = {.struct_size = sizeof desc, .kind = kind, .glsl = source.c_str(), .name = "mine"};
        return vt_shader_create(context, &desc, made, &error);
    }
    vt_result try_spirv(const std::string& bytes, vt_shader* made) {
        const vt_shader_desc desc = {.struct_size = sizeof desc, .spirv = bytes.data(), .spirv_size = bytes.size()};
        return vt_shader_create(context, &desc, made, &error);
    }
    vt_shader shader(const std::string& declarations, const std::string& body,
                     vt_shader_kind kind = VT_SHADER_MATERIAL) {
        vt_shader made;
        ok(try_glsl(glsl(declarations, body), kind, &made));
        return made;
    }
    vt_material material(const vt_material_desc& desc) {
        vt_material made;
        ok(vt_material_create(context, &desc, &made, &error));
        return made;
    }
    vt_texture texture(u32 width, u32 height, const std::vector<u8>& rgba, vt_color_space space = VT_COLOR_SPACE_SRGB) {
        const vt_texture_desc desc = {sizeof desc, width, height, rgba.data(), space};
        vt_texture made;
        ok(vt_texture_create(context, &desc, &made, &error));
        return made;
    }
    vt_instance first(const Exhibit& exhibit) { return vt_scene_instance(context, exhibit.scene, 0); }
    vt_instance place(const Exhibit& exhibit, DVec3 at) {
        const vt_instance_desc desc = {sizeof desc, exhibit.model, 0, 0, {{at.x, at.y, at.z}}};
        vt_instance made;
        ok(vt_instance_create(context, exhibit.scene, &desc, &made, &error));
        return made;
    }
    void give(vt_instance instance, vt_material given, u32 replaced = VT_MATERIAL_ALL) {
        ok(vt_instance_set_material(context, instance, replaced, given, &error));
    }
    vt_material dress(const Exhibit& exhibit, const vt_material_desc& desc, u32 replaced = 0) {
        const vt_material made = material(desc);
        give(first(exhibit), made, replaced);
        return made;
    }
    void set(vt_material changed, const vt_material_desc& desc) {
        ok(vt_material_set(context, changed, &desc, &error));
    }
    void store(const Floats& values) {
        ok(vt_context_set_storage(context, values.data(), values.size() * sizeof(f32), &error));
    }
    vt_pixels pixels(const Exhibit& exhibit) {
        vt_pixels read = {sizeof read};
        ok(vt_target_read(context, exhibit.target, &read, &error));
        return read;
    }
    Picture effect(const Exhibit& exhibit, vt_shader used, const Floats& parameters = {}, vt_sampler sampler = {}) {
        const vt_effect_desc desc = {sizeof desc, used, parameters.data(), parameters.size() * sizeof(f32), {sampler}};
        ok(vt_effect_draw(context, exhibit.target, &desc, &error));
        const vt_pixels read = pixels(exhibit);
        return {exhibit.target_shot, {read.rgba, read.rgba + 4 * read.width * read.height}};
    }
};

TEST_F(Materials, FactorsEqualThoseOfAFile) {
    Exhibit file(ball(pbr({0.8, 0.3, 0.1}, 0.25, 0.5, "", "\"emissiveFactor\": [0, 0.125, 0]"))), coded(ball());
    vt_material_desc desc = lit({0.8, 0.3, 0.1}, 0.25, 0.5);
    desc.emissive[1] = 0.125;
    dress(coded, desc);
    EXPECT_TRUE(alike(coded.draw(sunny()), file.draw(sunny())));
}

TEST_F(Materials, ReplaceOneOrAllForOneInstanceAndComeOffAgain) {
    Sketch sketch = one(card(LEFT, 0.2));
    sketch.add(card(RIGHT, 0.2), unlit(GREEN));
    Exhibit exhibit(sketch);
    const DVec3 up = {0, 0.5, 0};
    place(exhibit, up);
    const vt_material red = dress(exhibit, flat(RED), 1);
    auto expect = [&](DVec3 left, DVec3 right) {
        const Picture picture = exhibit.draw();
        EXPECT_TRUE(shows(picture, LEFT, left) && shows(picture, RIGHT, right));
        EXPECT_TRUE(shows(picture, LEFT + up, BLUE) && shows(picture, RIGHT + up, GREEN));
    };
    expect(BLUE, RED);
    give(first(exhibit), red);
    expect(RED, RED);
    set(red, flat(grey(0.25)));
    expect(grey(0.25), grey(0.25));
    vt_material_release(context, red);
    give(first(exhibit), {}, 1);
    expect(grey(0.25), GREEN);
    give(first(exhibit), {});
    expect(BLUE, GREEN);
}

TEST_F(Materials, AlphaModeAndSidesChangeAfterwards) {
    Exhibit exhibit(one(card({}, 1)));
    vt_material_desc desc = flat(RED);
    desc.base_color[3] = 0.25;
    const vt_material changed = dress(exhibit, desc);
    auto alpha = [&](const Shot& shot = {}) {
        set(changed, desc);
        return exhibit.draw(shot).alpha({});
    };
    EXPECT_EQ(alpha(), 255u);
    desc.alpha_mode = VT_ALPHA_BLEND;
    EXPECT_EQ(alpha(), 64u);
    desc.alpha_mode = VT_ALPHA_MASK;
    EXPECT_EQ(alpha(), 0u);
    desc.alpha_cutoff = 0.2f;
    EXPECT_EQ(alpha(), 255u);
    const Shot behind = Shot().orthographic({0, 0, -10}, {}, 1);
    EXPECT_EQ(alpha(behind), 0u);
    desc.double_sided = true;
    EXPECT_EQ(alpha(behind), 255u);
}

TEST_F(Materials, TexturesHonourColorSpaceWrapAndFilter) {
    Shape shape = card({}, 1);
    for (f32& uv : shape.uvs) uv *= 2;
    Exhibit exhibit(one(shape));
    const vt_material changed = dress(exhibit, flat());
    auto expect = [&](vt_color_space space, vt_wrap wrap, vt_filter filter, f64 x, f64 wanted) {
        vt_material_desc desc = flat();
        desc.base_color_map = {texture(2, 1, {0, 0, 0, 255, 128, 128, 128, 255}, space), wrap, filter};
        set(changed, desc);
        vt_texture_release(context, desc.base_color_map.texture);
        EXPECT_TRUE(shows(exhibit.draw(), {x, 0, 0}, grey(wanted)));
    };
    const f64 bright = srgb_decode(128); // u is x + 1
    expect(VT_COLOR_SPACE_SRGB, VT_WRAP_REPEAT, VT_FILTER_NEAREST, -0.45, bright);
    expect(VT_COLOR_SPACE_LINEAR, VT_WRAP_REPEAT, VT_FILTER_NEAREST, -0.45, 128 / 255.0);
    expect(VT_COLOR_SPACE_SRGB, VT_WRAP_REPEAT, VT_FILTER_NEAREST, 0.25, 0);
    expect(VT_COLOR_SPACE_SRGB, VT_WRAP_CLAMP, VT_FILTER_NEAREST, 0.25, bright);
    expect(VT_COLOR_SPACE_SRGB, VT_WRAP_MIRROR, VT_FILTER_NEAREST, 0.75, 0);
    expect(VT_COLOR_SPACE_LINEAR, VT_WRAP_CLAMP, VT_FILTER_LINEAR, -0.5 + 1.0 / 64, (0.5 + 1.0 / 32) * 128 / 255);
}

TEST_F(Materials, ANormalMapNeedsNoTangents) {
    const DVec3 mapped = normalize(DVec3{200 / 127.5 - 1, 90 / 127.5 - 1, 220 / 127.5 - 1});
    vt_material_desc desc = lit(WHITE);
    desc.normal_map.texture = texture(1, 1, {200, 90, 220, 255}, VT_COLOR_SPACE_LINEAR);
    desc.double_sided = true;
    // The image's right is +Y and its up is -X, or +X where the UVs are mirrored.
    for (const f64 mirror : {1, -1}) {
        Shape shape = quad({}, {0, 1, 0}, {-1, 0, 0});
        for (usize i = 1; i < shape.uvs.size(); i += 2) shape.uvs[i] *= f32(mirror);
        Exhibit exhibit(one(shape));
        dress(exhibit, desc);
        for (const f64 side : {1, -1}) {
            Shot shot = Shot().orthographic({0, 0, 10 * side}, {}, 1).sun({1, 1, side});
            shot.desc.planes = VT_PLANE_COLOR | VT_PLANE_NORMAL;
            const Picture computed = exhibit.draw(shot);
            const f32* normal = pixels(exhibit).normal + 3 * (64 * 20 + 30);
            const DVec3 wanted = DVec3{-mapped.y * mirror, mapped.x, mapped.z} * side;
            EXPECT_LT(length(DVec3{normal[0], normal[1], normal[2]} - wanted), 0.01);
            shot.desc.shading = VT_SHADING_FORWARD;
            EXPECT_TRUE(alike(exhibit.draw(shot), computed, 1));
        }
    }
}

TEST_F(Materials, AScreenShowsATargetsLatestPicture) {
    Exhibit source(one(card(LEFT, 0.5))), room(one(card({}, 1)));
    const vt_material shown = dress(source, flat(grey(0.3)));
    Shot shot;
    shot.desc.background = VT_BACKGROUND_COLOR;
    shot.desc.background_color = 0x204080;
    const Picture original = source.draw(shot);
    vt_material_desc desc = flat();
    ok(vt_texture_from_target(context, source.target, &desc.base_color_map.texture, &error));
    const vt_material screen = dress(room, desc);
    EXPECT_TRUE(alike(room.draw(), original, 1));
    set(shown, flat(RED));
    const Picture later = source.draw(shot);
    EXPECT_TRUE(alike(room.draw(), later, 1));

    const vt_instance inside = place(source, RIGHT);
    give(inside, screen);
    EXPECT_TRUE(refused(vt_render(context, source.scene, source.target, nullptr, &error), "being drawn in"));
    ok(vt_instance_set_shown(context, inside, false, &error));
    EXPECT_TRUE(alike(source.draw(shot), later));

    ok(vt_target_resize(context, source.target, 16, 8, &error));
    EXPECT_TRUE(refused(vt_render(context, room.scene, room.target, nullptr, &error), "nothing has been drawn"));
    ok(vt_render(context, {}, source.target, &shot.desc, &error));
    EXPECT_TRUE(holds(room.draw(), LEFT, {0x20, 0x40, 0x80}));
    vt_target_release(context, source.target);
    EXPECT_TRUE(refused(vt_render(context, room.scene, room.target, nullptr, &error), "released"));
}

TEST_F(Materials, RaysSeeTheirTexturesAndShadersAreLitByThem) {
    auto corner = [&](bool is_in_file) {
        Sketch sketch;
        const u32 map = sketch.add_texture(1, 1, {255, 100, 0, 255});
        const std::string glow = text("\"emissiveFactor\": [1, 1, 1], \"emissiveTexture\": {\"index\": %u}", map);
        sketch.add(card({0, 1, -1}, 1), is_in_file ? pbr({}, 0, 1, "", glow) : matte({}));
        sketch.add(tile({}, 1), is_in_file ? pbr(grey(0.75), 0, 1) : matte({}));
        return sketch;
    };
    Exhibit file(corner(true)), coded(corner(false));
    vt_material_desc glow = lit({});
    glow.emissive[0] = glow.emissive[1] = glow.emissive[2] = 1;
    glow.emissive_map.texture = texture(1, 1, {255, 100, 0, 255});
    dress(coded, glow);
    const vt_material floor = dress(coded, lit(grey(0.75)), 1);
    Shot shot = Shot().perspective({0, 2, 2}, {});
    shot.width = shot.height = 16;
    shot.desc.quality = VT_QUALITY_HIGH;
    const Picture wanted = file.draw(shot);
    EXPECT_GT(wanted.linear(DVec3{0, 0, -0.5}).x, 0.1);
    EXPECT_TRUE(alike(coded.draw(shot), wanted, 1));
    vt_material_desc shaded = lit(grey(0.75));
    shaded.shader = shader("", "");
    set(floor, shaded);
    EXPECT_TRUE(alike(coded.draw(shot), wanted, 3, 0.02));
}

TEST_F(Materials, AShaderOfConstantsEqualsThePlainMaterial) {
    Exhibit plain(ball()), custom(ball());
    vt_material_desc desc = lit({0.8, 0.3, 0.1}, 0.25, 0.5);
    desc.emissive[1] = 0.125;
    dress(plain, desc);
    desc = lit(BLUE, 1, 0);
    desc.shader = shader(COLOR + "layout(location = 1) out vec2 surface; layout(location = 3) out vec3 glow;",
                         "color = vec4(0.8, 0.3, 0.1, 0.2); surface = vec2(0.25, 0.5); glow = vec3(0, 0.125, 0);");
    dress(custom, desc);
    desc = lit(grey(0.5));
    dress(plain, desc, 1);
    desc.shader = shader(COLOR, ""); // declared, but left alone
    dress(custom, desc, 1);
    for (const Shot& shot : {sunny(), sunny(VT_RASTER_COMPUTE), sunny(VT_RASTER_HARDWARE, VT_SHADING_FORWARD)})
        EXPECT_TRUE(alike(custom.draw(shot), plain.draw(shot), 2, 0.01));
}

TEST_F(Materials, AShaderIsGivenEachInput) {
    Exhibit exhibit(one(card({}, 1).tinted({1, 0, 1})));
    const DVec3 far = {20000, 0, 0};
    const vt_transform moved = {{far.x, far.y, far.z}};
    ok(vt_instance_set_transform(context, first(exhibit), &moved, &error));
    const vt_shader picker = shader(POSITION + COLOR + R"(
        layout(binding = 0) uniform Parameters { float which; };
        layout(location = 1) in vec3 normal;  layout(location = 2) in vec4 tangent;  layout(location = 3) in vec2 uv;
        layout(location = 4) in vec4 vertex;  layout(location = 5) in vec3 to_eye;   layout(location = 6) in vec4 base;
        layout(location = 7) in vec2 surface; layout(location = 8) in vec3 mapped;   layout(location = 9) in vec3 glow;)",
                                    R"(
        vec3 all[] = {position - vec3(20000, 0, 0), normal, tangent.xyw, vec3(uv, 0), vertex.rgb, to_eye, base.rgb,
                      vec3(surface, 0), mapped, glow, vec3(gl_FragCoord.xy / 64.0, gl_FrontFacing),
                      vec3(dFdx(uv.x), dFdy(uv.y), -dFdy(position.y)) * 16.0};
        color = vec4(all[int(which)], 1);)");
    const f64 x = 0.5 + 1.0 / 64, y = 0.25 + 1.0 / 64, u = (1 + x) / 2, v = (1 - y) / 2;
    const DVec3 wanted[] = {{x, y, 0},       BLUE, {1, 0, 1},       {u, v, 0}, {1, 0, 1},        BLUE, {0.5, 0, 0.5},
                            {0.25, 0.75, 0}, BLUE, {0.1, 0.2, 0.3}, {u, v, 1}, {0.25, 0.25, 0.5}};
    const vt_material changed = dress(exhibit, flat());
    for (u32 i = 0; i < count_of(wanted); i++) {
        const Floats which = {f32(i)};
        vt_material_desc desc = flat(grey(0.5), picker, which);
        desc.metallic = 0.25;
        desc.roughness = 0.75;
        for (u32 k = 0; k < 3; k++) desc.emissive[k] = 0.1f * f32(k + 1);
        set(changed, desc);
        EXPECT_TRUE(
            shows(exhibit.draw(Shot().orthographic(far + DVec3{0, 0, 10}, far, 1)), far + DVec3{x, y, 0}, wanted[i]))
            << i;
    }
}

TEST_F(Materials, AShaderCoversTheSameSamplesOfLinesAndMirroredMeshes) {
    Shape line;
    line.positions = {-0.9f, -0.8f, 0, 0.7f, -0.6f, 0};
    line.indices = {0, 1};
    line.mode = 1;
    Sketch sketch = one(line, unlit(GREEN));
    sketch.add_texture(1, 1, {0, 255, 0, 255});
    sketch.add(sphere({0.2, 0.2, 0}, 0.5, 8), R"("pbrMetallicRoughness": {"baseColorTexture": {"index": 0}})",
               "\"scale\": [-1, 1, 1]");
    Exhibit exhibit(sketch);
    const vt_material changed = dress(exhibit, flat(GREEN), VT_MATERIAL_ALL);
    const Picture plain = exhibit.draw();
    vt_material_desc desc =
        flat(RED, shader(COLOR + "layout(binding = 2) uniform sampler2D map;", "color = texture(map, vec2(0));"));
    ok(vt_texture_from_model(context, exhibit.model, 0, &desc.textures[0].texture, &error));
    set(changed, desc);
    vt_texture_release(context, desc.textures[0].texture);
    EXPECT_TRUE(alike(exhibit.draw(), plain));
}

TEST_F(Materials, AShadersNormalIsLit) {
    Shape leaning = card({}, 1);
    for (usize i = 0; i < leaning.normals.size(); i += 3) {
        leaning.normals[i] = 0.6f;
        leaning.normals[i + 2] = 0.8f;
    }
    Exhibit plain(one(leaning)), custom(one(card({}, 1)));
    vt_material_desc desc = lit(grey(0.5));
    dress(plain, desc);
    desc.shader = shader("layout(location = 2) out vec3 normal;", "normal = vec3(3, 0, 4);");
    dress(custom, desc);
    const Shot shot = Shot().sun({1, 0, 1});
    EXPECT_TRUE(alike(custom.draw(shot), plain.draw(shot), 1));
}

TEST_F(Materials, InstancesHaveTheirOwnParametersInOneFrame) {
    Exhibit exhibit(one(card({}, 0.2)));
    const vt_shader tinted = shader(TINT + COLOR, "color = tint;");
    const vt_material shared = dress(exhibit, flat(WHITE, tinted, {1, 0, 0, 1}));
    const vt_instance left = place(exhibit, LEFT), right = place(exhibit, RIGHT);
    const f32 green[] = {0, 1, 0, 1}, blue[] = {0, 0, 1, 1};
    EXPECT_TRUE(refused(vt_instance_set_parameters(context, left, shared, green, 16, &error), "does not have"));
    give(left, shared);
    give(right, shared);
    EXPECT_TRUE(
        refused(vt_instance_set_parameters(context, left, shared, green, 12, &error), "takes 16 bytes, but 12"));
    ok(vt_instance_set_parameters(context, left, shared, green, sizeof green, &error));
    ok(vt_instance_set_parameters(context, right, shared, blue, sizeof blue, &error));
    Picture picture = exhibit.draw();
    EXPECT_TRUE(shows(picture, LEFT, GREEN) && shows(picture, {}, RED) && shows(picture, RIGHT, BLUE));

    ok(vt_instance_set_parameters(context, right, shared, nullptr, 0, &error));
    set(shared, flat(WHITE, tinted, {1, 1, 1, 1}));
    vt_shader_release(context, tinted);
    vt_material_release(context, shared);
    vt_instance_release(context, first(exhibit));
    picture = exhibit.draw();
    EXPECT_TRUE(shows(picture, LEFT, GREEN) && shows(picture, RIGHT, WHITE));
}

TEST_F(Materials, StorageIsReadAndIndicesAreClamped) {
    Exhibit exhibit(one(card({}, 1))), other(one(card({}, 1)));
    const vt_shader reader =
        shader(COLOR + R"(layout(binding = 0) uniform Parameters { vec4 at; vec4 few[2]; };
                                    layout(binding = 1) readonly buffer Storage { float scale; float values[]; };)",
               "color = vec4(scale * values[int(at.x)], values.length() / 8.0, few[int(at.x)].x, 1);");
    auto at = [](f32 index) { return Floats{index, 0, 0, 0, 0.25, 0, 0, 0, 0.75, 0, 0, 0}; };
    const vt_material changed = dress(exhibit, flat(WHITE, reader, at(0)));
    give(first(other), changed);
    store({0.5, 0.2f, 0.4f, 0.6f});
    EXPECT_TRUE(shows(exhibit.draw(), {}, {0.1, 3.0 / 8, 0.25}));
    store({1, 0.5, 0.9f});
    EXPECT_TRUE(shows(other.draw(), {}, {0.5, 2.0 / 8, 0.25}));
    for (const f32 index : {2.0f, 1e9f, -1.0f}) {
        set(changed, flat(WHITE, reader, at(index)));
        EXPECT_TRUE(shows(exhibit.draw(), {}, {0.9, 2.0 / 8, 0.75}));
    }
    store({0});
    EXPECT_EQ(exhibit.draw().linear(DVec3{}).y, 0);
    store({});
    EXPECT_TRUE(refused(vt_render(context, exhibit.scene, exhibit.target, nullptr, &error),
                        "\"Storage\" takes at least 4 bytes, but the storage buffer has 0"));
}

TEST_F(Materials, EveryWayOfCompilingGivesTheSamePicture) {
    const std::string source = glsl(COLOR + R"(
        #extension GL_EXT_demote_to_helper_invocation : require
        layout(location = 3) in vec2 uv;
        layout(constant_id = 0) const int TURNS = 3;
        struct Pair { mat2 turn; vec2 shift; };
        layout(binding = 0) uniform Parameters { Pair pair; };
        layout(binding = 1) readonly buffer Storage { vec2 values[]; };
        layout(binding = 5) uniform sampler2D map;
        float total = 0.0;
        void add(inout float sums[TURNS], int i) { sums[i] = values[i].y; total += sums[i]; })",
                                    R"(
        float sums[TURNS];
        for (int i = 0; i < TURNS; i++) add(sums, i);
        vec2 at = pair.turn * uv + pair.shift;
        if (uv.y > 0.9) demote;
        color = vec4(total, texture(map, at).g, texture(map, at * 64.0).g, 1);
        if (uv.y < 0.1) discard;)");
    store({9, 0.1f, 9, 0.2f, 9, 0.3f});
    Exhibit exhibit(one(card({}, 1)));
    const Floats parameters = {0, 1, 0, 0, 1, 0, 0, 0, 0, 0}; // swaps u and v
    const vt_texture map = texture(2, 1, {0, 0, 0, 255, 0, 255, 0, 255}, VT_COLOR_SPACE_LINEAR);
    for (const char* flags : {"", "-O", "-g --target-env=vulkan1.3"}) {
        vt_shader made;
        ok(try_spirv(compiled(source, flags), &made));
        vt_material_desc desc = flat(WHITE, made, parameters);
        desc.textures[3] = {map, VT_WRAP_REPEAT, VT_FILTER_NEAREST};
        vt_material_release(context, dress(exhibit, desc));
        vt_shader_release(context, made);
        const Picture picture = exhibit.draw();
        EXPECT_TRUE(shows(picture, {0, 0.5, 0}, {0.6, 0, 0.5})) << flags; // the last from the smaller mip
        EXPECT_TRUE(shows(picture, {0, -0.5, 0}, {0.6, 1, 0.5})) << flags;
        EXPECT_EQ(picture.alpha({0, 0.95, 0}) + picture.alpha({0, -0.95, 0}), 0u) << flags;
    }
}

TEST_F(Materials, DiscardCutsThePictureTheDepthAndTheShadow) {
    Sketch sketch = one(card({0, 0, 1}, 0.5));
    sketch.add(card({}, 2), matte(grey(0.5)));
    Exhibit exhibit(sketch);
    const vt_shader cutter = shader(POSITION + TINT, "if (position.y * tint.x > 0.0) discard;");
    const vt_material changed = dress(exhibit, flat(RED, cutter, {1, 0, 0, 0}));
    const DVec3 sunlit = grey(0.5 / M_PI * 2 * sqrt(0.5));
    for (const Shot& way : {sunny(), sunny(VT_RASTER_COMPUTE), sunny(VT_RASTER_HARDWARE, VT_SHADING_FORWARD)}) {
        Shot shot = Shot().orthographic({0, 0, 10}, {}, 2).sun({-1, 0, 1});
        shot.desc.raster = way.desc.raster;
        shot.desc.shading = way.desc.shading;
        shot.desc.planes = VT_PLANE_COLOR | VT_PLANE_DEPTH;
        for (const f32 side : {1.0f, -1.0f}) {
            set(changed, flat(RED, cutter, {side, 0, 0, 0}));
            const Picture picture = exhibit.draw(shot);
            const f64 cut = 0.25 * side;
            EXPECT_TRUE(shows(picture, {0, -cut, 0}, RED));
            EXPECT_TRUE(shows(picture, {0, cut, 0}, sunlit));
            EXPECT_TRUE(shows(picture, {1, -cut, 0}, {}));
            EXPECT_TRUE(shows(picture, {1, cut, 0}, sunlit));
            EXPECT_NEAR(pixels(exhibit).depth[64 * 28 + 32], side > 0 ? 10 : 9, 1e-3);
        }
    }
}

TEST_F(Materials, AShadersAlphaBlendsAndMasksAndDecalsShowOnIt) {
    Sketch sketch = one(card({}, 1));
    sketch.add(card(LEFT, 0.25), unlit(GREEN, 0.5, "\"alphaMode\": \"BLEND\""));
    Exhibit exhibit(sketch);
    const vt_shader fading = shader(POSITION + COLOR, "color = vec4(1, 0, 0, position.y > 0.0 ? 0.75 : 0.25);");
    vt_material_desc desc = flat(WHITE, fading);
    desc.base_color[3] = 0;
    const vt_material changed = dress(exhibit, desc);
    EXPECT_TRUE(shows(exhibit.draw(), LEFT, {0.5, 0.5, 0}));
    for (const vt_alpha_mode mode : {VT_ALPHA_BLEND, VT_ALPHA_MASK}) {
        desc.alpha_mode = mode;
        set(changed, desc);
        const Picture picture = exhibit.draw();
        EXPECT_TRUE(shows(picture, {0.5, 0.5, 0}, RED));
        EXPECT_EQ(picture.alpha({0.5, 0.5, 0}), mode == VT_ALPHA_BLEND ? 191u : 255u);
        EXPECT_EQ(picture.alpha({0.5, -0.5, 0}), mode == VT_ALPHA_BLEND ? 64u : 0u);
    }
}

TEST_F(Materials, AShaderMayBeReleasedWhileItCompiles) {
    Exhibit exhibit(one(card({}, 1)));
    exhibit.draw();
    const vt_shader brief = shader(COLOR, "if (gl_FragCoord.x < 3.0) discard; color = vec4(1);");
    vt_material_release(context, dress(exhibit, flat(WHITE, brief)));
    vt_shader_release(context, brief);
    bool is_ready = true;
    ok(vt_render_prepare(context, exhibit.scene, exhibit.target, nullptr, &is_ready, &error));
    EXPECT_FALSE(is_ready);
    give(first(exhibit), {});
    EXPECT_TRUE(shows(exhibit.draw(), {}, BLUE));
}

TEST_F(Materials, EffectsFollowOneAnotherAndTheCanvas) {
    Exhibit exhibit(one(card(LEFT, 0.5), unlit({srgb_decode(200), srgb_decode(100), 0})));
    const vt_shader mirror = shader(EFFECT, "color = texture(picture, vec2(1.0 - uv.x, uv.y));", VT_SHADER_EFFECT);
    const vt_shader tint =
        shader(EFFECT + TINT + R"(layout(binding = 1) readonly buffer Storage { float blue; };
                                  layout(binding = 2) uniform sampler2D map;)",
               "if (uv.y < 0.4) discard; color = texture(picture, uv) * tint * texture(map, uv); color.b = blue;",
               VT_SHADER_EFFECT);
    const vt_sampler map = {texture(1, 1, {255, 51, 255, 255}, VT_COLOR_SPACE_LINEAR)};
    store({0.2f});
    exhibit.draw();
    Picture picture = effect(exhibit, mirror);
    EXPECT_TRUE(holds(picture, RIGHT, {200, 100, 0}, 0));
    EXPECT_EQ(picture.alpha(LEFT), 0u);
    picture = effect(exhibit, tint, {0.5, 1, 1, 1}, map);
    EXPECT_TRUE(holds(picture, RIGHT, {100, 20, 51}, 0));
    EXPECT_TRUE(holds(picture, {0.5, 0.4, 0}, {200, 100, 0}, 0));

    vt_canvas canvas;
    const vt_rect_style style = {sizeof style, 0x102030ff};
    ok(vt_canvas_create(context, nullptr, &canvas, &error));
    vt_canvas_rect(context, canvas, {0, 0, 8, 8}, &style);
    ok(vt_canvas_draw(context, canvas, exhibit.target, nullptr, &error));
    picture = effect(exhibit, mirror);
    EXPECT_TRUE(holds(picture, {0.9, 0.9, 0}, {0x10, 0x20, 0x30}, 0) && holds(picture, LEFT, {100, 20, 51}, 0));

    const Floats ones(4, 1);
    vt_effect_desc desc = {sizeof desc, tint, ones.data(), 16};
    ok(vt_texture_from_target(context, exhibit.target, &desc.textures[0].texture, &error));
    EXPECT_TRUE(refused(vt_effect_draw(context, exhibit.target, &desc, &error), "being drawn in"));
    ok(vt_target_resize(context, exhibit.target, 8, 8, &error));
    EXPECT_TRUE(refused(vt_effect_draw(context, exhibit.target, &desc, &error), "nothing has been drawn"));
}

TEST_F(Materials, WorkThatIsUnderWayKeepsItsStorageAndParameters) {
    Exhibit exhibit(one(card({}, 1), unlit({})));
    const vt_shader adder =
        shader(EFFECT + TINT + "layout(binding = 1) readonly buffer Storage { float step; };",
               "color = texture(picture, uv) + vec4(step, tint.x, 0, 0) / 255.0;", VT_SHADER_EFFECT);
    exhibit.draw();
    for (u32 i = 1; i <= 12; i++) {
        store({f32(i)});
        const f32 parameters[4] = {f32(2 * i)};
        const vt_effect_desc desc = {sizeof desc, adder, parameters, sizeof parameters};
        ok(vt_effect_draw(context, exhibit.target, &desc, &error));
    }
    vt_shader_release(context, adder);
    store({});
    EXPECT_EQ(pixels(exhibit).rgba[0], 78);
    EXPECT_EQ(pixels(exhibit).rgba[1], 156);
}

TEST_F(Materials, AnEffectReadsDepth) {
    Exhibit exhibit(one(card({-0.5, 0, 2}, 0.5)));
    const vt_shader fog = shader(EFFECT + "layout(binding = 7) uniform sampler2D depth;",
                                 "color = vec4(texture(depth, uv).r / 10.0, 0, 0, 1);", VT_SHADER_EFFECT);
    Shot shot;
    exhibit.draw(shot);
    const vt_effect_desc desc = {sizeof desc, fog};
    EXPECT_TRUE(refused(vt_effect_draw(context, exhibit.target, &desc, &error), "VT_PLANE_DEPTH"));
    shot.desc.planes = VT_PLANE_COLOR | VT_PLANE_DEPTH;
    exhibit.draw(shot);
    const Picture picture = effect(exhibit, fog);
    EXPECT_TRUE(holds(picture, LEFT, {204, 0, 0}, 0) && holds(picture, RIGHT, {}, 0));
}

TEST_F(Materials, EachMismatchIsNamed) {
    const struct {
        const char* declaration;
        const char* message;
        const char* body = "";
    } cases[] = {
        {"layout(location = 3) in vec3 uv;",
         "mine: input \"uv\" has type vec3, but location 3 of a material shader is a vec2"},
        {"layout(location = 10) in vec3 more;",
         "\"more\" is at location 10, but the last input of a material shader is at 9"},
        {"layout(location = 0) out ivec4 c;",
         "output \"c\" has type ivec4, but location 0 of a material shader is a vec4"},
        {"layout(location = 3, component = 2) in vec2 uv;", "no component"},
        {"", "\"gl_FragDepth\" is built-in variable 22", "gl_FragDepth = 1.0;"},
        {"layout(set = 1, binding = 2) uniform sampler2D map;", "\"map\" is in set 1"},
        {"layout(binding = 6) uniform sampler2D map;",
         "\"map\" is at binding 6, but the last of a material shader is 5"},
        {"layout(binding = 0) uniform sampler2D map;",
         "\"map\" is declared as sampler2D, but binding 0 is a uniform block"},
        {"layout(binding = 2) uniform samplerCube map;", "declared as samplerCube, but binding 2 is a sampler2D"},
        {"layout(binding = 1) buffer B { int i; };",
         "\"B\" is declared as writable buffer, but binding 1 is a readonly"},
        {"layout(binding = 2) uniform sampler2D a; layout(binding = 2) uniform sampler2D b;",
         "which \"a\" has already"},
        {"layout(binding = 0) uniform P { vec4 v[65]; } p;",
         "\"p\" takes 1040 bytes, but parameters may take at most 1024"},
        {"layout(push_constant) uniform P { int i; };", "\"P\" holds push constants"},
        {"", "mine:3: error: 'nonsense'", "nonsense;"}};
    vt_shader made;
    for (const auto& each : cases)
        EXPECT_TRUE(refused(try_glsl(glsl(each.declaration, each.body), VT_SHADER_MATERIAL, &made), each.message,
                            VT_ERROR_FORMAT));
    EXPECT_TRUE(
        refused(try_glsl(glsl(POSITION, ""), VT_SHADER_EFFECT, &made), "of an effect is a vec2", VT_ERROR_FORMAT));
    EXPECT_TRUE(
        refused(try_glsl(glsl("double d;", "d = d * d;"), VT_SHADER_EFFECT, &made), "Float64", VT_ERROR_UNSUPPORTED));
    EXPECT_TRUE(refused(try_spirv(compiled(glsl("", ""), "", "s.vert"), &made), "a vertex shader", VT_ERROR_FORMAT));
}

TEST_F(Materials, WhatIsGivenMustFitTheShader) {
    vt_material made;
    auto create = [&](const vt_material_desc& desc) { return vt_material_create(context, &desc, &made, &error); };
    // In std140 the second matrix starts at 16 + 48, and its last row ends 2 * 16 + 8 bytes later.
    const vt_shader needy = shader(R"(layout(binding = 0, row_major) uniform Parameters { float f; mat2x3 m[2]; };
                                      layout(binding = 3) uniform sampler2D map;)",
                                   "");
    const Floats parameters(300);
    vt_material_desc desc = flat(WHITE, needy, parameters);
    EXPECT_TRUE(refused(create(desc), "\"map\" is at binding 3, but textures[1] is not given"));
    desc.textures[1].texture = texture(1, 1, {0, 0, 0, 0});
    EXPECT_TRUE(refused(create(desc), "the limit is 1024"));
    desc.parameter_size = 100;
    EXPECT_TRUE(refused(create(desc), "\"Parameters\" takes 104 bytes, but 100"));
    desc.parameter_size = 104;
    ok(create(desc));
    desc.parameters = nullptr;
    EXPECT_TRUE(refused(create(desc), "null"));
    EXPECT_TRUE(refused(create(flat(WHITE, shader("", "", VT_SHADER_EFFECT))), "a material shader is expected"));
    EXPECT_TRUE(refused(create(lit(WHITE, NAN)), "metallic"));
}

TEST_F(Materials, SourcesComeFromFilesAndACompilerMayBeMissing) {
    const TempDir dir;
    std::ofstream(dir.path("part.glsl")) << COLOR;
    std::ofstream(dir.path("good.frag")) << glsl("#include \"part.glsl\"", "color = vec4(1);");
    std::ofstream(dir.path("bad.frag")) << glsl("", "nonsense;");
    std::ofstream(dir.path("good.spv")) << compiled(glsl("", ""), "");
    vt_shader made;
    auto load = [&](const char* name) {
        const std::string path = dir.path(name);
        const vt_shader_desc desc = {.struct_size = sizeof desc, .path = path.c_str()};
        return vt_shader_create(context, &desc, &made, &error);
    };
    ok(load("good.frag"));
    EXPECT_TRUE(refused(load("bad.frag"), "bad.frag:3: error", VT_ERROR_FORMAT));
    EXPECT_TRUE(refused(load("none.frag"), "none.frag", VT_ERROR_IO));
    EXPECT_TRUE(refused(vt_shader_create(context, nullptr, &made, &error), "exactly one"));

    const std::string before = getenv("GLSLC") ? getenv("GLSLC") : "glslc";
    setenv("GLSLC", dir.path("missing").c_str(), 1);
    EXPECT_TRUE(refused(load("good.frag"), "Install glslc", VT_ERROR_UNSUPPORTED));
    EXPECT_EQ(load("good.spv"), VT_OK);
    setenv("GLSLC", before.c_str(), 1);
}

TEST_F(Materials, SpirvThatIsCutShortIsRefusedAndDamageDoesNoHarm) {
    const std::string whole =
        compiled(glsl(COLOR + TINT + R"(layout(binding = 1) readonly buffer Storage { mat2 values[]; };
                                        float pick(int i) { return values[i][i].x; })",
                      "color = tint * pick(int(gl_FragCoord.x));"),
                 "");
    vt_shader made;
    for (usize size = 0; size < whole.size(); size++)
        ASSERT_EQ(try_spirv(whole.substr(0, size), &made), VT_ERROR_FORMAT) << size;
    ok(try_spirv(whole, &made));
    u32 refusals = 0;
    for (usize at = 0; at < whole.size(); at += 2) {
        std::string damaged = whole;
        damaged[at] = char(damaged[at] ^ (1 << at / 4 % 8));
        if (try_spirv(damaged, &made) == VT_OK)
            vt_shader_release(context, made);
        else
            refusals++;
    }
    EXPECT_GT(refusals, 0u);
}

TEST_F(Materials, StaleHandlesAreRefused) {
    Exhibit exhibit(one(card({}, 1)));
    exhibit.draw();
    const vt_instance instance = first(exhibit);
    const vt_shader gone_shader = shader("", "");
    vt_material gone = material(flat()), made;
    vt_material_desc desc = flat();
    desc.emissive_map.texture = texture(1, 1, {0, 0, 0, 0});
    for (u32 i = 0; i < 2; i++) {
        vt_material_release(context, gone);
        vt_shader_release(context, gone_shader);
        vt_texture_release(context, desc.emissive_map.texture);
    }
    EXPECT_TRUE(refused(vt_material_create(context, &desc, &made, &error), "texture handle is stale"));
    desc = flat(WHITE, gone_shader);
    EXPECT_TRUE(refused(vt_material_create(context, &desc, &made, &error), "shader handle is stale"));
    EXPECT_TRUE(refused(vt_material_set(context, gone, nullptr, &error), "material handle is stale"));
    EXPECT_TRUE(refused(vt_instance_set_material(context, instance, 0, gone, &error), "material handle is stale"));
    EXPECT_TRUE(refused(vt_instance_set_parameters(context, instance, gone, nullptr, 0, &error), "stale"));
    EXPECT_TRUE(refused(vt_instance_set_material(context, {}, 0, {}, &error), "instance handle is stale"));
    EXPECT_TRUE(refused(vt_instance_set_material(context, instance, 1, {}, &error), "there is no material 1"));
    EXPECT_TRUE(refused(vt_effect_draw(context, exhibit.target, nullptr, &error), "shader handle is stale"));
    EXPECT_TRUE(refused(vt_context_set_storage(context, nullptr, 4, &error), "null"));
}

} // namespace
} // namespace vt
