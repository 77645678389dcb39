#include "asset/loaded.h"
#include "asset/sources.h"

#include <csignal>
#include <filesystem>
#include <optional>
#include <sys/resource.h>
#include <thread>

namespace vt {
namespace {

namespace fs = std::filesystem;

struct Entries : CookTest {
    Cache cache = {};
    void SetUp() override { ASSERT_TRUE(cache_init(&cache, dir.path("cache").c_str(), nullptr)); }

    bool write(u64 key, const std::string& data) {
        return cache_write(&cache, {"test", key}, str_bytes("label"), str_bytes({data.data(), data.size()}), nullptr,
                           nullptr);
    }
    std::string read(u64 key) {
        CacheEntry entry;
        if (!cache_read(&cache, {"test", key}, nullptr, &entry)) return "miss";
        EXPECT_TRUE(str_from_bytes(entry.label) == "label");
        std::string data(entry.data.begin(), entry.data.end());
        cache_release(&entry);
        return data;
    }
    CacheStats stats() {
        CacheStats result = {};
        EXPECT_TRUE(cache_stats(&cache, &result, nullptr));
        return result;
    }
};

// Sets or unsets a variable until the end of the scope.
struct Variable {
    const char* name;
    std::optional<std::string> old;
    Variable(const char* variable, const char* value) : name(variable) {
        if (const char* now = getenv(name)) old = now;
        set(value);
    }
    Variable(const Variable&) = delete;
    ~Variable() { set(old ? old->c_str() : nullptr); }
    void set(const char* value) const { value ? setenv(name, value, 1) : unsetenv(name); }
};

TEST(CacheFolder, ComesFromTheCallerOrTheEnvironment) {
    const Variable own("VITRINE_CACHE_DIR", "/own"), xdg("XDG_CACHE_HOME", "/xdg"), home("HOME", "/home/me"),
        limit("VITRINE_CACHE_LIMIT_MB", "3");
    Cache cache;
    auto folder = [&](const char* given) {
        return std::string(cache_init(&cache, given, nullptr) ? cache.folder : "none");
    };
    EXPECT_EQ(folder("/given"), "/given");
    EXPECT_EQ(cache.limit, 3u << 20);
    EXPECT_EQ(folder(nullptr), "/own");
    own.set("");
    limit.set("lots");
    EXPECT_EQ(folder(""), "/xdg/vitrine");
    EXPECT_EQ(cache.limit, u64(4) << 30);
    xdg.set("relative");
    EXPECT_EQ(folder(nullptr), "/home/me/.cache/vitrine");
    home.set(nullptr);
    EXPECT_EQ(folder(nullptr), "none");
}

TEST_F(Entries, AreWrittenReadAndReplaced) {
    EXPECT_EQ(read(1), "miss");
    EXPECT_EQ(stats().entries, 0u);
    EXPECT_TRUE(write(1, "one") && write(2, "") && write(1, "again"));
    EXPECT_EQ(read(1), "again");
    EXPECT_EQ(read(2), "");
    EXPECT_EQ(stats().entries, 2u);
    EXPECT_EQ(stats().bytes, 64 + 5 + 64u);
}

TEST_F(Entries, AnyDamageIsAMiss) {
    ASSERT_TRUE(write(1, "some data"));
    const std::string name = "cache/test-0000000000000001.vtcache", whole = dir.read(name);
    for (usize at = 0; at < whole.size(); at++) {
        dir.write(name, whole.substr(0, at));
        EXPECT_EQ(read(1), "miss") << at;
        std::string changed = whole;
        changed[at] ^= char(0x80);
        dir.write(name, changed);
        EXPECT_EQ(read(1), at >= 53 && at < 64 ? "some data" : "miss") << at; // the padding means nothing
    }
    dir.write("cache/test-0000000000000002.vtcache", whole);
    EXPECT_EQ(read(2), "miss");
}

TEST(ParallelHash, SeesEveryPieceAndItsPlace) {
    std::vector<u8> bytes(3 * MIB + 5);
    bytes[7] = 1;
    const TestPool threads(3);
    const u64 hash = hash_in_parallel({bytes.data(), bytes.size()}, threads.pool);
    EXPECT_EQ(hash, hash_in_parallel({bytes.data(), bytes.size()}, nullptr));
    swap(bytes[7], bytes[MIB + 7]);
    EXPECT_NE(hash, hash_in_parallel({bytes.data(), bytes.size()}, threads.pool));
    swap(bytes[7], bytes[MIB + 7]);
    bytes.back() = 1;
    EXPECT_NE(hash, hash_in_parallel({bytes.data(), bytes.size()}, threads.pool));
}

TEST_F(Entries, ThoseUsedLongestAgoAreDropped) {
    cache.limit = 3500;
    const std::string data(1000, 'x');
    ASSERT_TRUE(write(1, data) && write(2, data) && write(3, data) && write(3, data));
    EXPECT_EQ(read(1), data);
    ASSERT_TRUE(write(4, data));
    EXPECT_EQ(read(2), "miss");
    EXPECT_FALSE(write(5, std::string(4000, 'x')));
    EXPECT_TRUE(read(1) == data && read(3) == data && read(4) == data);
}

TEST_F(Entries, OnlyOurOwnFilesAreRemoved) {
    const char* const others[] = {"cache/notes.txt", "cache/my-backup.vtcache", "cache/work.tmp",
                                  "cache/test-0000000000000009.vtcache/inside"};
    for (const char* name : others) dir.write(name, "mine");
    dir.write("cache/.vitrine-1-a.tmp", "being written");
    fs::last_write_time(dir.write("cache/.vitrine-2-b.tmp", "left by a kill"),
                        fs::file_time_type::clock::now() - std::chrono::hours(1));
    ASSERT_TRUE(write(1, "one"));
    EXPECT_TRUE(dir.exists("cache/.vitrine-1-a.tmp"));
    EXPECT_FALSE(dir.exists("cache/.vitrine-2-b.tmp"));
    EXPECT_TRUE(cache_clear(&cache, nullptr));
    EXPECT_EQ(stats().bytes, 0u);
    for (const char* name : others) EXPECT_TRUE(dir.exists(name));
}

TEST_F(Entries, AFullDiskLeavesTheOldEntry) {
    ASSERT_TRUE(write(1, "old"));
    rlimit old = {};
    getrlimit(RLIMIT_FSIZE, &old);
    const rlimit small = {1000, old.rlim_max};
    const auto handler = signal(SIGXFSZ, SIG_IGN);
    setrlimit(RLIMIT_FSIZE, &small);
    const bool written = write(1, std::string(5000, 'x'));
    setrlimit(RLIMIT_FSIZE, &old);
    signal(SIGXFSZ, handler);
    EXPECT_FALSE(written);
    EXPECT_EQ(read(1), "old");
    EXPECT_EQ(stats().bytes, 64 + 3u);
}

TEST_F(Entries, ReadersSeeWholeEntriesWhileOthersWrite) {
    ASSERT_TRUE(write(1, std::string(50000, 'a')));
    std::vector<std::jthread> threads;
    for (const char letter : {'a', 'b', 'c', 'd'})
        threads.emplace_back([this, letter] {
            for (u32 round = 0; round < 20; round++) {
                EXPECT_TRUE(write(1, std::string(50000, letter)));
                const std::string seen = read(1);
                EXPECT_TRUE(seen == std::string(50000, seen[0]));
            }
        });
}

// A model with a buffer and an image beside it.
struct Models : Entries {
    std::string path;
    void SetUp() override {
        Entries::SetUp();
        add_square();
        builder.images.emplace_back(R"({"uri": "maps/a.png"})");
        write_model("one");
        dir.write("in/a.bin", builder.binary);
        dir.write("in/maps/a.png", png_of(1, 1, {1, 2, 3, 4}));
    }
    void write_model(const std::string& name) {
        path = dir.write(
            "in/a.gltf",
            builder.gltf(
                scene_of(R"({"attributes": {"POSITION": 0, "TEXCOORD_0": 2}, "indices": 3, "material": 0})") +
                    R"(, "textures": [{"source": 0}], "materials": [{"occlusionTexture": {"index": 0}, "name": ")" +
                    name + R"("}])",
                "a.bin"));
    }
    // Loads through the cache, which must give what a load without it does, and stores. Says whether it was warm.
    bool warm(LoadOptions options = {}) {
        const Loaded plain(path, options);
        options.cache = &cache;
        const Loaded cached(path, options);
        EXPECT_TRUE(cached.ok == plain.ok && cached.blob() == plain.blob());
        EXPECT_STREQ(cached.error.message, plain.error.message);
        asset_store(&cache, cached.asset);
        return cached.asset.from_cache;
    }
    bool rebuilt_once(const LoadOptions& options = {}) { return !warm(options) && warm(options); }
};

TEST_F(Models, AreRebuiltWhenAnyOfTheirFilesChanges) {
    EXPECT_TRUE(rebuilt_once());
    const auto time = fs::last_write_time(path);
    write_model("two");
    fs::last_write_time(path, time);
    EXPECT_TRUE(rebuilt_once());
    builder.binary[0] = 1;
    dir.write("in/a.bin", builder.binary);
    EXPECT_TRUE(rebuilt_once());
    dir.write("in/maps/a.png", png_of(1, 1, {5, 6, 7, 8}));
    EXPECT_TRUE(rebuilt_once());
    dir.write("in/unrelated.png", "");
    EXPECT_TRUE(warm());
    EXPECT_FALSE(warm({.limits = {.decoded_bytes = 100}}));
    EXPECT_EQ(stats().entries, 1u);
}

TEST_F(Models, NoticeAMissingFileThatAppears) {
    fs::remove_all(dir.path("in/maps"));
    EXPECT_TRUE(rebuilt_once());
    EXPECT_FALSE(warm({.strict = true})); // fails with the stored warning
    dir.write("in/unrelated.png", "");
    EXPECT_TRUE(warm());
    dir.write("in/MAPS/A.png", png_of(1, 1, {1, 1, 1, 1}));
    EXPECT_TRUE(rebuilt_once());
    dir.write("in/maps/a.png", png_of(1, 1, {2, 2, 2, 2}));
    EXPECT_TRUE(rebuilt_once());
}

TEST_F(Models, NoticeAChangeThatKeepsTheStamp) {
    // A write within the tick of the last one keeps the stamp. Here the label is given the new stamp instead.
    write_model("new");
    const Loaded loaded(path, {.cache = &cache});
    std::string label(loaded.asset.label.begin(), loaded.asset.label.end());
    char* const model_state = label.data() + label.find('\0') + 1;
    if (!load_unaligned<SourceState>(model_state).hashed) GTEST_SKIP() << "the file grew old before it was loaded";
    auto unchanged_after = [&](const char* name) {
        write_model(name);
        FileStamp stamp;
        EXPECT_TRUE(file_stamp(path.c_str(), &stamp, nullptr));
        store_unaligned(model_state, stamp);
        return sources_unchanged(str_bytes({label.data(), label.size()}), path.c_str(), "", nullptr);
    };
    EXPECT_TRUE(unchanged_after("new"));
    EXPECT_FALSE(unchanged_after("old"));
}

TEST_F(Models, KeepWithinTheRootWhenWarm) {
    const std::string root = dir.path("in");
    EXPECT_TRUE(rebuilt_once({.root = root.c_str()}));
    fs::rename(dir.path("in/maps"), dir.path("in-other")); // the image keeps its stamp
    fs::create_directory_symlink(dir.path("in-other"), dir.path("in/maps"));
    EXPECT_FALSE(warm({.root = root.c_str()}));
    EXPECT_TRUE(rebuilt_once());
    EXPECT_CONTAINS(Loaded(path, {.root = root.c_str(), .cache = &cache}).warnings(), "outside the root");
    EXPECT_FALSE(Loaded(path, {.root = dir.path("cache").c_str(), .cache = &cache}).ok);
}

TEST_F(Models, LoadWhenTheCacheCannotBeWritten) {
    dir.write("cache", "a file is in the folder's way");
    EXPECT_FALSE(warm() || warm());
}

TEST_F(Models, OfAnotherCookerOrWithAGoodChecksumAndBadContentsAreRebuilt) {
    const Loaded loaded(path, {.cache = &cache});
    ASSERT_LOADED(loaded);
    const Asset& asset = loaded.asset;
    auto forge = [&](const auto& field, auto value) {
        std::vector<u8> blob(asset.blob.begin(), asset.blob.end());
        store_unaligned(blob.data() + (bytes_of(field).data - asset.blob.data), value);
        return cache_write(&cache, {"model", asset.key}, asset.label, {blob.data(), blob.size()}, nullptr, nullptr);
    };
    const Model& m = asset.model;
    EXPECT_TRUE(forge(m.nodes[0].mesh, 0u) && warm());
    EXPECT_TRUE(forge(m.nodes[0].mesh, 1u) && rebuilt_once());
    EXPECT_TRUE(forge(m.nodes[0].parent, 0u) && rebuilt_once());
    EXPECT_TRUE(forge(m.geometry[m.primitives[0].indices + 5], 4u) && rebuilt_once());
    EXPECT_TRUE(forge(m.primitives[0].uv_sets, 9u) && rebuilt_once());
    for (const u32 clusters : {NONE, 2u, m.primitives[0].clusters + 4})
        EXPECT_TRUE(forge(m.primitives[0].clusters, clusters) && rebuilt_once()) << clusters;
    EXPECT_TRUE(forge(m.textures[0].offset, u64(16)) && rebuilt_once());
    EXPECT_TRUE(forge(m.bindings[0].name.length, 2u) && rebuilt_once());
    EXPECT_TRUE(forge(asset.blob[16], u64(1) << 60) && rebuilt_once()); // the number of nodes
    asset.label[0] ^= 1;
    EXPECT_TRUE(asset_store(&cache, asset) && rebuilt_once());
}

TEST(ModelCheck, FindsTheHighestWordAnywhere) {
    for (usize at = 0; at < 37; at++) {
        std::vector<u32> words(37, 0x70000005);
        words[at] = 0x80000009;
        EXPECT_EQ(words_highest({words.data(), words.size()}), 0x80000009);
        EXPECT_EQ(words_highest({words.data(), words.size()}, 0xffff), 9u);
    }
}

} // namespace
} // namespace vt
