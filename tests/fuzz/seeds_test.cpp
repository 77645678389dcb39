// Keeps the fuzzers' targets and seeds in working order: a seed that its reader refuses would teach a fuzzer nothing.
#include "os/file.h"
#include "targets.h"

#include <gtest/gtest.h>

namespace vt {
namespace {

template <typename Visit>
void each_seed(const char* target, Visit visit) {
    Scratch scratch;
    const Str folder = path_join(scratch, FUZZ_SEEDS, target);
    Slice<FolderEntry> entries = {};
    EXPECT_TRUE(folder_list(scratch, folder.data, &entries, nullptr) && entries.count > 0) << folder.data;
    for (const FolderEntry& entry : entries) {
        const char* path = path_join(scratch, folder, entry.name).data;
        SCOPED_TRACE(path);
        Bytes seed;
        ASSERT_TRUE(file_read(scratch, path, &seed, nullptr));
        visit(seed);
    }
}

TEST(Seeds, AreAcceptedWholeAndSurvivedInPart) {
    for (const FuzzTarget& target : FUZZ_TARGETS) {
        if (target.run == fuzz_cache) continue;
        each_seed(target.name, [&](Bytes seed) {
            EXPECT_TRUE(target.run(seed));
            for (usize size = 0; size < seed.count; size += 1 + size / 8) target.run(seed.sub(0, size));
        });
    }
}

TEST(Seeds, CookToBlobsThatTheCacheAccepts) {
    each_seed("gltf", [](Bytes seed) {
        Asset asset;
        Error error;
        ASSERT_TRUE(fuzz_cook(seed, &asset, &error)) << error.message;
        EXPECT_TRUE(fuzz_cache(asset.blob));
        EXPECT_FALSE(fuzz_cache(asset.blob.sub(0, asset.blob.count - 1)));
        asset_free(&asset);
    });
}

} // namespace
} // namespace vt
