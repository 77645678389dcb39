#include "base/array.h"
#include "base/error.h"
#include "base/map.h"
#include "base/pages.h"

#include <algorithm>
#include <gtest/gtest.h>
#include <random>
#include <thread>
#include <unordered_map>

using namespace vt;

static std::string text(Str s) { return {s.begin(), s.end()}; }
static bool all_equal(const u8* bytes, usize count, u8 value) {
    return usize(std::count(bytes, bytes + count, value)) == count;
}

TEST(Base, Arithmetic) {
    EXPECT_EQ(align_up(0u, 16), 0u);
    EXPECT_EQ(align_up(17u, 16), 32u);
    EXPECT_EQ(align_up(u64(5) << 32 | 1, 256u), u64(5) << 32 | 256);
    EXPECT_EQ(div_ceil(0xffffffffu, 2), 0x80000000u);
    EXPECT_EQ(clamp(NAN, 1, 2), 1);
    EXPECT_EQ(next_power_of_two(0), 1u);
    EXPECT_EQ(next_power_of_two(64), 64u);
    EXPECT_EQ(next_power_of_two(65), 128u);
    u32 small;
    EXPECT_TRUE(checked_mul(65535, 65537, &small));
    EXPECT_EQ(small, 0xffffffffu);
    EXPECT_FALSE(checked_mul(65536, 65536, &small));
    EXPECT_FALSE(checked_add(1, -2, &small));
    EXPECT_TRUE(range_fits(10, 0, 10));
    EXPECT_FALSE(range_fits(11, 0, 10));
    EXPECT_FALSE(range_fits(2, ~u64(0), 10));
}

TEST(Base, DeferRunsInReverseAtTheEndOfTheScope) {
    std::string order;
    {
        defer { order += "a"; };
        defer { order += "b"; };
        order += "c";
    }
    EXPECT_EQ(order, "cba");
}

TEST(Base, Slices) {
    int items[] = {1, 2, 3, 4};
    const Slice<const int> middle = slice_of(items).sub(1, 2);
    EXPECT_EQ(std::vector<int>(middle.begin(), middle.end()), (std::vector{2, 3}));
    EXPECT_EQ(middle.from(2).count, 0u);
    EXPECT_EQ(slice_bytes(middle).count, 8u);
    EXPECT_DEATH(middle.from(3), "assertion failed");
}

TEST(Error, PrefixesAndQuotesItself) {
    Error error;
    EXPECT_FALSE(fail(&error, ErrorCode::Format, "index %d%%", 7));
    EXPECT_FALSE(error_prefix(&error, "%s: ", "a.glb"));
    EXPECT_STREQ(error.message, "a.glb: index 7%");
    EXPECT_EQ(error.code, ErrorCode::Format);
    fail(&error, ErrorCode::Io, "<%s>", error.message);
    EXPECT_STREQ(error.message, "<a.glb: index 7%>");
    EXPECT_FALSE(fail_memory(nullptr) || error_prefix(nullptr, "x"));
}

TEST(Error, LongMessageIsCutBetweenCharacters) {
    std::string euros;
    for (int i = 0; i < 400; i++) euros += "€";
    Error error;
    fail(&error, ErrorCode::Io, "%s", euros.c_str());
    for (int i = 0; i < 4; i++, error_prefix(&error, "x")) {
        EXPECT_TRUE(utf8_is_valid(error.message));
        EXPECT_TRUE(str_ends_with(error.message, "€..."));
        EXPECT_GT(strlen(error.message), 1015u);
    }
}

TEST(Pages, LargeOnesAreAlignedForHugePages) {
    const usize size = 3 * MIB + 5;
    u8* pages = pages_allocate(size);
    ASSERT_NE(pages, nullptr);
    EXPECT_EQ(uintptr_t(pages) % HUGE_PAGE_SIZE, 0u);
    EXPECT_TRUE(all_equal(pages, size, 0));
    pages_free(pages, size);
    EXPECT_EQ(pages_allocate(~usize(0)), nullptr);
}

TEST(Arena, RandomPushesAreAlignedZeroedAndApart) {
    struct Live {
        ArenaMark before;
        u8* memory;
        usize size;
        u8 fill;
    };
    std::mt19937 random(1);
    std::vector<Live> live;
    Arena arena = {};
    for (int step = 0; step < 3000; step++) {
        if (!live.empty() && random() % 10 == 0) {
            const usize keep = random() % live.size();
            for (usize i = keep; i < live.size(); i++)
                ASSERT_TRUE(all_equal(live[i].memory, live[i].size, live[i].fill));
            arena_rewind(&arena, live[keep].before);
            live.resize(keep);
        }
        if (step % 100 == 0) {
            arena_release(&arena);
            ASSERT_EQ(arena.reserved, 0u);
            live.clear();
        }
        const usize size = random() % (usize(1) << random() % 20), alignment = usize(1) << random() % 14;
        const ArenaMark before = arena_mark(&arena);
        const bool zeroed = random() % 2;
        u8* memory = (zeroed ? arena_push_bytes : arena_push_bytes_uninit)(&arena, size, alignment);
        ASSERT_NE(memory, nullptr);
        ASSERT_EQ(uintptr_t(memory) % alignment, 0u);
        ASSERT_TRUE(!zeroed || all_equal(memory, size, 0));
        live.push_back({before, memory, size, u8(step | 1)});
        memset(memory, live.back().fill, size);
    }
    arena_release(&arena);
}

TEST(Arena, FailsCleanly) {
    Arena arena = {.limit = 1000};
    defer { arena_release(&arena); };
    EXPECT_NE(arena_push<u32>(&arena, 0), nullptr);
    EXPECT_EQ(arena_push<u64>(&arena, usize(1) << 61), nullptr); // wraps to zero bytes
    EXPECT_EQ(arena_push<u8>(&arena, ~usize(0) - 8), nullptr);
    EXPECT_EQ(arena_push_slice<u8>(&arena, 1000).count, 0u);
    EXPECT_NE(arena_push<u8>(&arena, 500), nullptr);
    arena.limit = 0;
    EXPECT_EQ(arena_push<u8>(&arena, usize(1) << 60), nullptr); // more than the address space
    EXPECT_NE(arena_push<u8>(&arena, 5000), nullptr);
}

TEST(Arena, ResetReusesBlocksButDropsHugeOnes) {
    Arena arena = {};
    defer { arena_release(&arena); };
    u8* first = arena_push<u8>(&arena, MIB);
    const usize reserved = arena.reserved;
    ASSERT_NE(arena_push<u8>(&arena, 100 * MIB), nullptr);
    arena_reset(&arena);
    EXPECT_EQ(arena.reserved, reserved);
    EXPECT_EQ(arena_push<u8>(&arena, MIB), first);
}

#if VT_ASAN
TEST(Arena, PoisonsWhatIsNotHandedOut) {
    Scratch scratch;
    volatile u8* first = arena_push<u8>(scratch, 8);
    volatile u8* second = arena_push<u8>(scratch, 8);
    EXPECT_DEATH(first[8] = 1, "use-after-poison");
    arena_rewind(scratch, scratch.mark);
    EXPECT_DEATH(second[0] = 1, "use-after-poison");
}
#endif

static Str count_down(Arena* results, int from) {
    Scratch scratch(results);
    return from == 0 ? str_copy(results, "0") : str_format(results, "%d %s", from, count_down(scratch, from - 1).data);
}

TEST(Scratch, AvoidsItsConflictAndOtherThreads) {
    Scratch scratch;
    EXPECT_EQ(text(count_down(scratch, 4)), "4 3 2 1 0");
    EXPECT_NE(Scratch(scratch.arena).arena, scratch.arena);
    std::thread([&] {
        Scratch other;
        EXPECT_NE(other.arena, scratch.arena);
        EXPECT_EQ(text(count_down(other, 2)), "2 1 0");
    }).join();
}

TEST(Array, Edits) {
    Array<int> array = {};
    defer { array_free(&array); };
    auto contents = [&] { return std::vector<int>(array.begin(), array.end()); };
    const int more[] = {1, 2, 3, 4, 5};
    ASSERT_TRUE(array_append(&array, more, 0) && array_append(&array, more, 5));
    array_remove(&array, 1);
    array_remove_swap(&array, 0);
    EXPECT_EQ(array_pop(&array), 4);
    ASSERT_TRUE(array_resize(&array, 4));
    EXPECT_EQ(contents(), (std::vector{5, 3, 0, 0}));
    EXPECT_FALSE(array_reserve(&array, usize(1) << 62));
    EXPECT_EQ(array_extend(&array, ~usize(0)), nullptr);
    EXPECT_EQ(contents(), (std::vector{5, 3, 0, 0}));
}

TEST(Array, GrowsWithAlignmentWhilePushingItsOwnItem) {
    struct alignas(128) Wide {
        int value;
    };
    Array<Wide> array = {};
    ASSERT_TRUE(array_push(&array, {42}));
    for (int i = 0; i < 1000; i++) {
        ASSERT_TRUE(array_push(&array, array[0]));
        ASSERT_EQ(uintptr_t(array.data) % 128, 0u);
    }
    for (Wide item : array) ASSERT_EQ(item.value, 42);
    array_free(&array);
}

TEST(Sort, AgreesWithTheStandardLibrary) {
    std::mt19937_64 random(2);
    for (u32 count : {0, 1, 2, 20, 21, 60, 61, 127, 128, 3000}) {
        for (int pattern = 0; pattern < 7; pattern++) {
            std::vector<u64> keys;
            for (u32 i = 0; i < count; i++) {
                const u64 patterns[] = {random(), random() % 3,          i, count - i, min(i, count - i),
                                        7,        random() << 56 | i % 2};
                keys.push_back(patterns[pattern]);
            }
            std::vector<u64> expected = keys;
            std::sort(expected.begin(), expected.end());
            sort(keys.data(), count);
            ASSERT_EQ(keys, expected);
        }
    }
}

// McIlroy, "A Killer Adversary for Quicksort" (1999): values are decided as late as possible, to spoil every pivot.
TEST(Sort, IsNotQuadraticOnItsWorstInput) {
    constexpr u32 COUNT = 16384;
    std::vector<u32> items(COUNT), values(COUNT, NONE);
    for (u32 i = 0; i < COUNT; i++) items[i] = i;
    u32 decided = 0, candidate = 0, comparisons = 0;
    sort(items.data(), COUNT, [&](u32 a, u32 b) {
        comparisons++;
        if (values[a] == NONE && values[b] == NONE) values[a == candidate ? a : b] = decided++;
        candidate = values[a] == NONE ? a : values[b] == NONE ? b : candidate;
        return values[a] < values[b];
    });
    EXPECT_LT(comparisons, 5 * COUNT * 14);
    for (u32 i = 1; i < COUNT; i++) ASSERT_LE(values[items[i - 1]], values[items[i]]);
}

TEST(Sort, KeepsEveryItemUnderAFalseOrder) {
    std::mt19937 random(3);
    std::vector<u32> items(2000);
    for (u32 i = 0; i < items.size(); i++) items[i] = i;
    sort(items.data(), items.size(), [&](u32, u32) { return random() % 2 == 0; });
    sort(items.data(), items.size(), [](u32, u32) { return true; });
    std::sort(items.begin(), items.end());
    for (u32 i = 0; i < items.size(); i++) ASSERT_EQ(items[i], i);
}

TEST(Str, Views) {
    EXPECT_TRUE(Str(nullptr) == "");
    EXPECT_LT(str_compare("ab", "abc"), 0);
    EXPECT_GT(str_compare("\xff", "a"), 0);
    EXPECT_EQ(str_compare({}, ""), 0);
    EXPECT_TRUE(str_equal_ignore_case(".GLB", ".glb"));
    EXPECT_FALSE(str_equal_ignore_case("[", "{"));
    EXPECT_TRUE(str_starts_with("data:x", "data:") && str_ends_with("a.png", ".png"));
    EXPECT_FALSE(str_starts_with("da", "data") || str_ends_with("ng", ".png"));
    EXPECT_EQ(str_find("a/b/c", '/'), 1u);
    EXPECT_EQ(str_find_last("a/b/c", '/'), 3u);
    EXPECT_EQ(str_find("aab", "ab"), 1u);
    EXPECT_EQ(str_find(Str("abc", 2), 'c'), NOT_FOUND);
    EXPECT_EQ(text(str_trim(" \t a b\r\n")), "a b");
    Str rest = "a,,b";
    for (const char* part : {"a", "", "b", ""}) EXPECT_EQ(text(str_split(&rest, ',')), part);
}

TEST(Str, FormatsAnyLength) {
    Scratch scratch;
    for (int width : {1, 255, 256, 257, 5000}) {
        EXPECT_EQ(str_format(scratch, "%*d", width, 7).data, std::string(width - 1, ' ') + "7");
    }
    Arena full = {.limit = 1};
    EXPECT_EQ(str_format(&full, "%d", 1).data, nullptr);
}

TEST(Str, Numbers) {
    u32 whole = 0;
    f32 single = 0;
    f64 real = 0;
    EXPECT_TRUE(str_parse_u32("+4294967295", &whole) && whole == 0xffffffff);
    EXPECT_TRUE(str_parse_f64("-1.25e2", &real) && real == -125);
    EXPECT_TRUE(str_parse_f32(".1", &single) && single == 0.1f);
    for (const char* bad : {"", "+", "-1", "4294967296", "1.0", " 1", "1 ", "0x10"})
        EXPECT_FALSE(str_parse_u32(bad, &whole)) << bad;
    for (const char* bad : {"", "nan", "inf", "1e999", "1,5", "+-1", "1e"})
        EXPECT_FALSE(str_parse_f64(bad, &real)) << bad;
    EXPECT_FALSE(str_parse_f32("1e39", &single));
    EXPECT_STREQ(format_f32(0.1f).text, "0.1");
    EXPECT_STREQ(format_f64(0.1 + 0.2).text, "0.30000000000000004");
    EXPECT_STREQ(format_fixed(-2.71828, 3).text, "-2.718");
    EXPECT_STREQ(format_fixed(1e300, 2).text, "1e+300");
}

TEST(Str, Utf8) {
    char bytes[4];
    for (auto [code_point, expected] : {std::pair{0x41, "A"}, {0xe9, "é"}, {0x20ac, "€"}, {0x1d11e, "𝄞"}}) {
        EXPECT_EQ(text({bytes, utf8_encode(code_point, bytes)}), expected);
    }
    for (u32 code_point = 0; code_point < 0x110100; code_point++) {
        const bool allowed = code_point < 0xd800 || (code_point > 0xdfff && code_point < 0x110000);
        ASSERT_EQ(utf8_is_valid({bytes, utf8_encode(code_point, bytes)}), allowed) << code_point;
    }
    for (const char* bad :
         {"\x80", "\xc1\xbf", "\xe0\x9f\xbf", "\xf0\x8f\xbf\xbf", "\xe2\x82", "\xe2(\xa1", "\xf8\x88\x80\x80"}) {
        for (usize lead = 0; lead < 70; lead++) {
            for (usize tail : {0, 40}) {
                ASSERT_EQ(utf8_valid_prefix((std::string(lead, 'a') + bad + std::string(tail, 'a')).c_str()), lead);
            }
        }
    }
}

TEST(Hash, DependsOnEveryByteTheLengthAndTheSeed) {
    std::vector<u64> hashes;
    u8 bytes[150] = {};
    for (usize size = 0; size <= sizeof(bytes); size++) {
        hashes.push_back(hash_bytes(bytes, size));
        hashes.push_back(hash_bytes(bytes, size, 0x9e3779b97f4a7c15));
        for (usize i = 0; i < size; i++) {
            bytes[i] = 1;
            hashes.push_back(hash_bytes(bytes, size));
            bytes[i] = 0;
        }
    }
    std::sort(hashes.begin(), hashes.end());
    EXPECT_EQ(std::adjacent_find(hashes.begin(), hashes.end()), hashes.end());
}

TEST(Map, AgreesWithTheStandardLibrary) {
    std::mt19937_64 random(4);
    for (u64 range : {5, 26, 220, 7000}) {
        Map<u64, u32> map = {};
        std::unordered_map<u64, u32> expected;
        for (u32 step = 0; step < 40000; step++) {
            const u64 key = random() % range << 40;
            const u32* found = map_find(&map, key);
            ASSERT_EQ(found != nullptr, expected.contains(key));
            ASSERT_TRUE(!found || *found == expected[key]);
            if (random() % 2) {
                ASSERT_NE(map_insert(&map, key, step), nullptr);
                expected[key] = step;
            } else {
                ASSERT_EQ(map_erase(&map, key), expected.erase(key) == 1);
            }
            ASSERT_EQ(map.count, expected.size());
        }
        for (auto [key, value] : map) {
            EXPECT_EQ(expected.at(key), value);
            expected.erase(key);
            map_erase(&map, key);
        }
        EXPECT_TRUE(expected.empty());
        map_free(&map);
    }
}

TEST(Map, ChurnDoesNotGrowIt) {
    Map<u32, u32> map = {};
    for (u32 key = 0; key < 200000; key++) {
        ASSERT_NE(map_insert(&map, key, key), nullptr);
        ASSERT_EQ(map_erase(&map, key - 110), key >= 110);
    }
    EXPECT_LE(map.capacity, 256u);
    map_free(&map);
}

TEST(Map, TextAndStructKeys) {
    Map<Str, u32> words = {};
    const std::string copy = "node";
    bool inserted;
    EXPECT_EQ(*map_find_or_insert(&words, "node", &inserted), 0u);
    EXPECT_TRUE(inserted);
    *map_find_or_insert(&words, copy.c_str(), &inserted) = 9;
    EXPECT_FALSE(inserted);
    EXPECT_EQ(*map_find(&words, "node"), 9u);
    EXPECT_EQ(map_find(&words, "nod"), nullptr);
    map_free(&words);

    struct Corner {
        u32 position, normal, uv;
    };
    Map<Corner, u32> corners = {};
    for (u32 i = 0; i < 1000; i++) ASSERT_NE(map_insert(&corners, {i % 10, i / 10 % 10, i / 100}, i), nullptr);
    EXPECT_EQ(corners.count, 1000u);
    EXPECT_EQ(*map_find(&corners, {3, 2, 1}), 123u);
    map_free(&corners);
}

TEST(Map, RegularKeysAreSpreadOut) {
    for (u32 shift = 0; shift <= 46; shift++) {
        for (u64 stride : {u64(1), u64(12), u64(0x100000001)}) {
            Map<u64, u8> map = {};
            for (u64 i = 0; i < 10000; i++) ASSERT_NE(map_insert(&map, i * stride << shift, 0), nullptr);
            usize displaced = 0;
            for (const auto& entry : map) {
                const usize home = map_probe_start(map_hash(entry.key), map.capacity).slot;
                displaced += usize(&entry - map.entries) - home >= MAP_GROUP;
            }
            EXPECT_LT(displaced, map.count / 40) << stride << " << " << shift;
            map_free(&map);
        }
    }
}
