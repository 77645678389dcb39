// Loading for tests, and views of what was cooked.
#pragma once

#include "asset/load.h"
#include "asset/model_check.h"
#include "asset/packing.h"
#include "formats/image_write.h"
#include "support/gltf_builder.h"
#include "support/temp_dir.h"

#include <gtest/gtest.h>

#define EXPECT_CONTAINS(text, part) EXPECT_PRED_FORMAT2(testing::IsSubstring, part, text)

namespace vt {

struct Loaded {
    Asset asset = {};
    Error error = {};
    bool ok;
    const Model& model = asset.model;

    explicit Loaded(const std::string& path, LoadOptions options = {}) {
        options.path = path.c_str();
        ok = asset_load(options, &asset, &error);
        EXPECT_TRUE(!ok || model_check(model, options.pool)) << path;
    }
    Loaded(const Loaded&) = delete;
    ~Loaded() { asset_free(&asset); }

    template <typename T>
    std::vector<T> stream(u32 offset, usize count) const {
        const T* first = reinterpret_cast<const T*>(model.geometry.sub(offset, count * sizeof(T) / 4).data);
        return {first, first + count};
    }
    std::vector<u32> indices(usize primitive = 0) const {
        return stream<u32>(model.primitives[primitive].indices, model.primitives[primitive].index_count);
    }
    std::vector<f32> floats(u32 first, usize count) const {
        const Slice<const f32> run = model.floats.sub(first, count);
        return {run.begin(), run.end()};
    }
    std::string lines(Slice<const Text> texts) const {
        std::string all;
        for (const Text text : texts) all += std::string(model_text(model, text)) + "\n";
        return all;
    }
    std::string warnings() const { return lines(model.warnings); }
    std::string notes() const { return lines(model.notes); }
    std::string_view blob() const { return {reinterpret_cast<const char*>(asset.blob.data), asset.blob.count}; }
};

#define ASSERT_LOADED(loaded) ASSERT_TRUE((loaded).ok) << (loaded).error.message

struct TestPool {
    Pool* pool;
    explicit TestPool(u32 threads) : pool(pool_create(threads)) {}
    TestPool(const TestPool&) = delete;
    ~TestPool() { pool_destroy(pool); }
};

struct CookTest : testing::Test {
    TempDir dir;
    GltfBuilder builder;

    Loaded load(const std::string& members, const LoadOptions& options = {}) {
        return Loaded(builder.write(dir.path("model.glb"), members), options);
    }
    // Accessors 0 to 3: a unit square that faces +Z, its normals, UVs that put an image on it upright, and its indices.
    void add_square() {
        builder.add_accessor<f32>("VEC3", {0, 0, 0, 1, 0, 0, 1, 1, 0, 0, 1, 0});
        builder.add_accessor<f32>("VEC3", {0, 0, 1, 0, 0, 1, 0, 0, 1, 0, 0, 1});
        builder.add_accessor<f32>("VEC2", {0, 1, 1, 1, 1, 0, 0, 0});
        builder.add_accessor<u16>("SCALAR", {0, 1, 2, 0, 2, 3});
    }
};

// One node that shows one mesh.
inline std::string scene_of(const std::string& primitives) {
    return R"("nodes": [{"mesh": 0}], "meshes": [{"primitives": [)" + primitives + "]}]";
}

inline std::vector<u8> png_of(u32 width, u32 height, const std::vector<u8>& rgba) {
    Array<u8> out = {};
    EXPECT_TRUE(png_encode(rgba.data(), width, height, &out, nullptr));
    std::vector<u8> file(out.begin(), out.end());
    array_free(&out);
    return file;
}

inline testing::AssertionResult near(Vec4 a, Vec4 b, f32 tolerance = 2e-4f) {
    if (length(a - b) <= tolerance) return testing::AssertionSuccess();
    return testing::AssertionFailure() << a.x << " " << a.y << " " << a.z << " " << a.w << " is not " << b.x << " "
                                       << b.y << " " << b.z << " " << b.w;
}
inline testing::AssertionResult near(Vec3 a, Vec3 b, f32 tolerance = 2e-4f) {
    return near(to_vec4(a, 0), to_vec4(b, 0), tolerance);
}

} // namespace vt
