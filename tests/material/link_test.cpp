// What the public API cannot show: that the linker knows every opcode of our hosts, and that instances share batches.
#include "api/context.h"
#include "formats/spirv_link.h"
#include "support/drawing.h"

#include <vitrine/material.h>
#include <vitrine/world.h>

namespace vt {
namespace {

// A fragment shader that does nothing.
constexpr u32 EMPTY[] = {SPIRV_MAGIC, 0x10000, 0, 5,          0, //
                         0x20011,     1,                         // OpCapability Shader
                         0x3000e,     0,       1,                // OpMemoryModel Logical GLSL450
                         0x5000f,     4,       3, 0x6e69616d, 0, // OpEntryPoint Fragment %3 "main"
                         0x20013,     1,                         // %1 = OpTypeVoid
                         0x30021,     2,       1,                // %2 = OpTypeFunction %1
                         0x50036,     1,       3, 0,          2, // %3 = OpFunction %1 None %2
                         0x200f8,     4,                         // %4 = OpLabel
                         0x100fd,     0x10038};                  // OpReturn, OpFunctionEnd

TEST(Linker, TakesEveryHostAndRefusesAnUnknownOpcode) {
    Scratch scratch;
    SpirvModule guest;
    ShaderInterface interface;
    Error error;
    ASSERT_TRUE(spirv_read(scratch, bytes_of(EMPTY), &guest, &error)) << error.message;
    ASSERT_TRUE(spirv_interface(scratch, guest, ShaderKind::Material, &interface, &error));
    for (u32 i = 0; i < u32(Program::Count); i++) {
        if (!program_is_host(Program(i))) continue;
        const Spirv host = program_recipes()[i].fragment;
        Spirv linked;
        EXPECT_TRUE(spirv_link(scratch, host, guest, interface, &linked, &error)) << error.message;
        std::vector<u32> odd(host.begin(), host.end());
        odd.push_back(1 << 16 | 9999);
        EXPECT_FALSE(spirv_link(scratch, {odd.data(), odd.size()}, guest, interface, &linked, &error));
        EXPECT_TRUE(strstr(error.message, "opcode 9999"));
    }
}

TEST(Batches, InstancesThatShareAMaterialShareABatch) {
    Sketch sketch;
    sketch.add(card({-0.5, 0, 0}, 0.2), unlit({1, 0, 0}));
    sketch.add(card({0.5, 0, 0}, 0.2), unlit({0, 1, 0}));
    Exhibit exhibit(sketch);
    vt_context* context = shared_context();
    vt_error error;
    vt_material_desc desc = VT_MATERIAL_DEFAULTS;
    desc.unlit = true;
    vt_material material;
    check(vt_material_create(context, &desc, &material, &error), error);
    for (u32 i = 0; i < 10; i++) {
        const vt_instance_desc place = {sizeof place, exhibit.model};
        vt_instance instance;
        check(vt_instance_create(context, exhibit.scene, &place, &instance, &error), error);
        check(vt_instance_set_material(context, instance, VT_MATERIAL_ALL, material, &error), error);
    }
    exhibit.draw();
    const Scene& scene = **handle_find(context->scenes, exhibit.scene.id);
    EXPECT_EQ(scene.list.batches.count, 3u); // the first instance has the model's two

    const u64 layout = scene.serial, shadows = scene_caster_version(scene);
    desc.base_color[0] = 0.5;
    check(vt_material_set(context, material, &desc, &error), error);
    exhibit.draw();
    EXPECT_EQ(scene.serial, layout);
    EXPECT_EQ(scene_caster_version(scene), shadows);
}

} // namespace
} // namespace vt
