#include "support/drawing.h"

#include <algorithm>
#include <filesystem>
#include <sstream>
#include <thread>

namespace vt {
namespace {

using Names = std::vector<std::string>;

// A copy of shaders/, and a compiler that notes what it is given and waits while a file named "hold" exists.
struct Reload : testing::Test {
    TempDir dir;
    std::string folder = dir.path("shaders");
    vt_context* context = shared_context();
    vt_error error = {};
    u32 changed = 0;

    Reload() {
        std::filesystem::copy("shaders", folder, std::filesystem::copy_options::recursive);
        dir.write("log", "");
        const std::string compiler =
            dir.write("glslc", "#!/bin/sh\nhere=$(dirname \"$0\")\necho \"$@\" >> \"$here/log\"\n"
                               "while [ -e \"$here/hold\" ]; do sleep 0.01; done\n"
                               "exec glslc \"$@\"\n");
        std::filesystem::permissions(compiler, std::filesystem::perms::owner_all);
        setenv("GLSLC", compiler.c_str(), 1);
    }

    void TearDown() override {
        unsetenv("GLSLC");
        folder = "shaders";
        EXPECT_EQ(reload(), VT_OK) << error.message;
        EXPECT_EQ(vt_context_wait(context, &error), VT_OK) << error.message;
    }

    // Returns the line's number.
    long edit(const std::string& name, const std::string& from, const std::string& to) const {
        std::string source = dir.read("shaders/" + name);
        const usize at = source.find(from);
        dir.write("shaders/" + name, source.replace(at, from.size(), to));
        return 1 + std::count(source.begin(), source.begin() + long(at), '\n');
    }

    long scale_colors(const std::string& by) const {
        std::filesystem::copy("shaders/tonemap.glsl", folder, std::filesystem::copy_options::overwrite_existing);
        return edit("tonemap.glsl", "return saturate(color);", "return saturate(color * " + by + ");");
    }

    vt_result finish(vt_context* which) {
        changed = 0;
        for (vt_builtin_shaders_status status = {sizeof status};;
             std::this_thread::sleep_for(std::chrono::milliseconds(2))) {
            const vt_result result = vt_builtin_shaders_poll(which, &status, &error);
            changed += status.changed;
            if (result != VT_OK || !status.is_working) return result;
        }
    }

    vt_result reload() {
        check(vt_builtin_shaders_reload(context, folder.c_str(), &error), error);
        return finish(context);
    }

    Names take_compiled() const {
        Names names;
        std::istringstream log(dir.read("log"));
        for (std::string word; log >> word;)
            if (word.starts_with(folder)) names.push_back(word.substr(folder.size() + 1));
        dir.write("log", "");
        std::sort(names.begin(), names.end());
        return names;
    }

    void wait_for_compiler() const {
        while (dir.read("log").empty()) std::this_thread::sleep_for(std::chrono::milliseconds(2));
    }
};

Sketch grey_card() {
    Sketch sketch;
    sketch.add(card({}, 0.5), unlit(grey(0.8)));
    return sketch;
}

Shot small_shot() {
    Shot shot;
    shot.width = shot.height = 16;
    shot.samples = 1;
    return shot;
}

TEST_F(Reload, AppliesAnIncludeAndKeepsTheOldShadersThroughAnError) {
    Exhibit exhibit(grey_card());
    EXPECT_EQ(reload(), VT_OK) << error.message;
    EXPECT_EQ(take_compiled(), Names{});
    EXPECT_TRUE(shows(exhibit.draw(small_shot()), {}, grey(0.8)));

    scale_colors("vec3(0.5, 0.25, 1.0)");
    check(vt_render(context, exhibit.scene, exhibit.target, &exhibit.target_shot.desc, &error),
          error); // left in flight
    EXPECT_EQ(reload(), VT_OK) << error.message;
    EXPECT_EQ(changed, 1u);
    EXPECT_EQ(take_compiled(), Names{"resolve.comp"});
    EXPECT_TRUE(shows(exhibit.draw(small_shot()), {}, {0.4, 0.2, 0.8}));
    EXPECT_EQ(reload(), VT_OK);
    EXPECT_EQ(take_compiled(), Names{});

    const long line = scale_colors("no_such_name");
    EXPECT_EQ(reload(), VT_ERROR_FORMAT);
    EXPECT_NE(std::string(error.message).find(text("tonemap.glsl:%ld: error", line)), std::string::npos)
        << error.message;
    EXPECT_EQ(finish(context), VT_OK);
    EXPECT_TRUE(shows(exhibit.draw(small_shot()), {}, {0.4, 0.2, 0.8}));

    scale_colors("0.125");
    EXPECT_EQ(reload(), VT_OK) << error.message;
    EXPECT_TRUE(shows(exhibit.draw(small_shot()), {}, grey(0.1)));
}

TEST_F(Reload, FollowsIncludesOfIncludesAndSwapsOnlyNewCode) {
    dir.write("shaders/more/outer.glsl", "#include \"inner.glsl\"\n");
    dir.write("shaders/more/inner.glsl", "// one\n");
    for (const char* name : {"number.comp", "plan_bins.comp"})
        edit(name, "#include", "#include \"more/outer.glsl\"\n#include");
    EXPECT_EQ(reload(), VT_OK) << error.message;
    take_compiled();
    dir.write("shaders/more/inner.glsl", "// two\n");
    EXPECT_EQ(reload(), VT_OK) << error.message;
    EXPECT_EQ(take_compiled(), (Names{"number.comp", "plan_bins.comp"}));
    EXPECT_EQ(changed, 0u);
}

TEST_F(Reload, RefusesSharedHeadersAndWhatIsMissing) {
    dir.write("shaders/shared/.frame.h.swp", "an editor's");
    EXPECT_EQ(reload(), VT_OK) << error.message;
    scale_colors("0.5");
    setenv("GLSLC", dir.path("absent").c_str(), 1);
    EXPECT_EQ(reload(), VT_ERROR_IO);
    EXPECT_NE(std::string(error.message).find("absent: cannot run"), std::string::npos) << error.message;
    edit("shared/frame.h", "struct ", "struct  ");
    EXPECT_EQ(reload(), VT_ERROR_UNSUPPORTED);
    EXPECT_NE(std::string(error.message).find("needs a rebuild"), std::string::npos) << error.message;
    EXPECT_EQ(changed, 0u);
    EXPECT_EQ(vt_builtin_shaders_reload(context, dir.path("absent").c_str(), &error), VT_ERROR_IO);
    EXPECT_EQ(vt_builtin_shaders_reload(context, nullptr, &error), VT_ERROR_ARGUMENT);
    EXPECT_EQ(vt_builtin_shaders_poll(context, nullptr, &error), VT_ERROR_ARGUMENT);
}

TEST_F(Reload, DrawsMeanwhileAndEndsWithTheLastSave) {
    Exhibit exhibit(grey_card());
    dir.write("hold", "");
    scale_colors("0.5");
    check(vt_builtin_shaders_reload(context, folder.c_str(), &error), error);
    wait_for_compiler();
    vt_builtin_shaders_status status = {sizeof status};
    check(vt_builtin_shaders_poll(context, &status, &error), error);
    EXPECT_TRUE(status.is_working);
    EXPECT_TRUE(shows(exhibit.draw(small_shot()), {}, grey(0.8)));
    scale_colors("0.25");
    check(vt_builtin_shaders_reload(context, folder.c_str(), &error), error);
    std::filesystem::remove(dir.path("hold"));
    EXPECT_EQ(finish(context), VT_OK) << error.message;
    EXPECT_TRUE(shows(exhibit.draw(small_shot()), {}, grey(0.2)));
}

TEST_F(Reload, RedrawsKeptShadowMaps) {
    Sketch sketch;
    sketch.add(card({}, 1), matte(grey(0.5)));
    sketch.add(card({0, 0, 1}, 0.25), matte(grey(0.5)));
    Exhibit exhibit(sketch);
    const Shot shot = small_shot().sun({1, 0, 2});
    const Picture before = exhibit.draw(shot);
    exhibit.draw(shot);
    EXPECT_EQ(exhibit.stats().shadow_triangles_drawn, 0u);
    scale_colors("1.0001");
    EXPECT_EQ(reload(), VT_OK) << error.message;
    EXPECT_FALSE(vt_target_converged(context, exhibit.target));
    EXPECT_TRUE(alike(exhibit.draw(shot), before, 1));
    EXPECT_GT(exhibit.stats().shadow_triangles_drawn, 0u);
    EXPECT_TRUE(vt_target_converged(context, exhibit.target));
}

TEST_F(Reload, KeepsOutOfTheCacheAndStopsWithTheContext) {
    const std::string cache = dir.path("cache");
    const vt_context_desc desc = {.struct_size = sizeof desc, .cache_dir = cache.c_str(), .validate = true};
    const vt_target_desc size = {sizeof size, 8, 8, 1};
    vt_context* own;
    vt_target target;
    bool is_ready;
    check(vt_context_create(&desc, &own, &error), error);
    check(vt_target_create(own, &size, &target, &error), error);
    scale_colors("0.5");
    check(vt_builtin_shaders_reload(own, folder.c_str(), &error), error);
    check(vt_render_prepare(own, {}, target, nullptr, &is_ready, &error), error);
    EXPECT_EQ(finish(own), VT_OK) << error.message;
    check(vt_render(own, {}, target, nullptr, &error), error);

    take_compiled();
    dir.write("hold", "");
    scale_colors("0.25");
    check(vt_builtin_shaders_reload(own, folder.c_str(), &error), error);
    wait_for_compiler();
    EXPECT_EQ(vt_context_destroy(own), VT_OK);
    std::filesystem::create_directories(cache);
    for (const auto& entry : std::filesystem::recursive_directory_iterator(cache))
        for (const char* kind : {"programs", "pipelines"})
            EXPECT_EQ(entry.path().string().find(kind, cache.size()), std::string::npos) << entry.path();
}

} // namespace
} // namespace vt
