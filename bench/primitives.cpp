// The pool, the map and the math, each beside a well-known library.
//
//     build/bench/primitives [pool] [map] [math]
//
// The two sides take turns, and each reports its best round, which is the one least disturbed by other programs.
#include <algorithm>
#include <functional>
#include <random>
#include <stdio.h>
#include <string>
#include <vector>

#ifdef WITH_TBB
#include <tbb/global_control.h>
#include <tbb/parallel_for.h>
#include <tbb/task_group.h>
#define TBB(...) [&] { __VA_ARGS__; }
#else
#define TBB(...) nullptr
#endif

#ifdef WITH_ABSEIL
#include <absl/container/flat_hash_map.h>
#define ABSEIL(...) [&] { __VA_ARGS__; }
#else
#define ABSEIL(...) nullptr
#endif

#if __has_include(<glm/glm.hpp>)
#define WITH_GLM
#define GLM_FORCE_INTRINSICS // with aligned types, GLM's fastest form
#define GLM_FORCE_DEFAULT_ALIGNED_GENTYPES
#include <glm/glm.hpp>
#include <glm/gtc/matrix_inverse.hpp>
#include <glm/gtc/quaternion.hpp>
#define GLM(...) for_all([&](usize i) { keep(__VA_ARGS__); })
#else
#define GLM(...) nullptr
#endif

// Ours come last, because oneTBB has a function called `defer`.
#include "base/map.h"
#include "base/math.h"
#include "jobs/pool.h"
#include "os/clock.h"
#include "os/thread.h"

using namespace vt;

namespace {

using Round = std::function<void()>;

// Makes the compiler produce the value, in memory.
template <typename T>
VT_INLINE void keep(const T& value) {
    __asm__ volatile("" : : "m"(value));
}

void heading(const char* subject, const char* peer) {
    printf("\n%-44s %10s %10s %8s\n", subject, "Vitrine", peer, "speed-up");
}

void compare(const std::string& name, usize operations, const Round& ours, const Round& peer) {
    f64 best[2] = {INFINITY, INFINITY};
    const u64 deadline = clock_now_ns() + NS_PER_SECOND / 4;
    for (u32 turn = 0; turn < 10 || clock_now_ns() < deadline; turn++) {
        const Round& round = turn % 2 ? peer : ours;
        // Each side runs several rounds in a row, so that it has warm caches and the other's threads have gone to
        // sleep.
        for (const u64 until = clock_now_ns() + NS_PER_SECOND / 100; round && clock_now_ns() < until;) {
            const u64 start = clock_now_ns();
            round();
            best[turn % 2] = min(best[turn % 2], f64(clock_now_ns() - start) / f64(operations));
        }
    }
    if (peer)
        printf("%-44s %10.2f %10.2f %7.2fx\n", name.c_str(), best[0], best[1], best[1] / best[0]);
    else
        printf("%-44s %10.2f %10s\n", name.c_str(), best[0], "absent");
}

// The pool

VT_NOINLINE void work(usize steps) {
    u64 state = 1;
    for (usize i = 0; i < steps; i++) state = hash_u64(state);
    keep(state);
}

#ifdef WITH_TBB
// As a user would write it: oneTBB's default partitioner may join chunks, which ours never does.
template <typename Body>
void tbb_for(usize count, usize grain, const Body& body) {
    tbb::parallel_for(tbb::blocked_range<usize>(0, count, grain),
                      [&](const auto& range) { body(range.begin(), range.end()); });
}
#endif

void bench_pool() {
    Pool* pool = pool_create(0);
    VT_ASSERT(pool);
    defer { pool_destroy(pool); };
#ifdef WITH_TBB
    const tbb::global_control limit(tbb::global_control::max_allowed_parallelism, pool_thread_count(pool));
#endif
    heading(("Pool of " + std::to_string(pool_thread_count(pool)) + " threads, ns a loop or job").c_str(), "oneTBB");
    auto our_for = [&](usize count, usize grain, const auto& body) {
        parallel_for(pool, Priority::High, count, grain, body);
    };
    auto loop = [&](const char* name, usize repeats, usize count, usize grain, const auto& body) {
        compare(
            name, repeats,
            [&] {
                for (usize i = 0; i < repeats; i++) our_for(count, grain, body);
            },
            TBB(for (usize i = 0; i < repeats; i++) tbb_for(count, grain, body)));
    };
    auto light = [](usize begin, usize end) { work(4 * (end - begin)); };
    auto uneven = [](usize begin, usize end) {
        for (usize i = begin; i < end; i++) work(i % 16 == 0 ? 20000 : 500);
    };
    loop("empty loop of 16 chunks", 100, 16, 1, [](usize, usize) {});
    loop("loop of 1,000 light items, by 64", 20, 1000, 64, light);
    loop("loop of 100,000 light items, by 256", 1, 100000, 256, light);
    loop("loop of 64 uneven items", 1, 64, 1, uneven);

    auto nested = [&](const auto& run) {
        run(8, 1, [&](usize begin, usize end) {
            for (usize i = begin; i < end; i++) run(1000 * (i + 1), 256, light);
        });
    };
    compare(
        "8 nested loops", 1, [&] { nested(our_for); },
        TBB(nested([](usize count, usize grain, const auto& body) { tbb_for(count, grain, body); })));

    for (const usize steps : {0, 500}) {
        constexpr usize JOBS = 500;
        auto ours = [&] {
            JobCounter counter = {};
            for (usize i = 0; i < JOBS; i++)
                pool_submit(
                    pool, Priority::Normal, [](const usize* n) { work(*n); }, &steps, &counter);
            pool_wait(pool, &counter, Priority::Normal);
        };
        compare(
            steps ? "submit and wait, small jobs" : "submit and wait, empty jobs", JOBS, ours,
            TBB(tbb::task_group group; for (usize i = 0; i < JOBS; i++) group.run([&] { work(steps); }); group.wait()));
    }
}

// The map

#ifdef WITH_ABSEIL
u64 peer_key(u64 key) { return key; }
absl::string_view peer_key(Str key) { return {key.data, key.count}; }
#endif

template <typename K>
void bench_keys(const std::string& kind, std::vector<K> keys) {
    std::mt19937 random(1);
    std::shuffle(keys.begin(), keys.end(), random);
    const std::vector<K> absent(keys.begin() + keys.size() / 2, keys.end());
    keys.resize(keys.size() / 2);

    Map<K, u32> map = {};
    defer { map_free(&map); };
#ifdef WITH_ABSEIL
    absl::flat_hash_map<decltype(peer_key(K())), u32> peer;
#endif
    auto fill = [&] {
        map_free(&map);
        for (K key : keys) keep(map_insert(&map, key, 1));
    };
    compare(kind + ": insert", keys.size(), fill,
            ABSEIL(peer = decltype(peer)(); for (K key
                                                 : keys) keep(peer[peer_key(key)] = 1)));

    std::shuffle(keys.begin(), keys.end(), random);
    auto find = [&](const char* name, const std::vector<K>& wanted) {
        auto ours = [&] {
            for (K key : wanted) keep(map_find(&map, key) != nullptr);
        };
        compare(kind + name, wanted.size(), ours, ABSEIL(for (K key : wanted) keep(peer.contains(peer_key(key)))));
    };
    find(": find", keys);
    find(": miss", absent);
}

void bench_map() {
    heading("Map, ns a key", "Abseil");
    for (const usize count : {1000, 100000, 1000000}) {
        std::vector<u64> pairs(2 * count);
        for (usize i = 0; i < pairs.size(); i++)
            pairs[i] = u64(i / 3) << 32 | (i / 3 + i % 3); // as the edges of a mesh
        bench_keys(std::to_string(count) + " integers", pairs);
    }
    for (const usize count : {1000, 100000}) {
        Scratch scratch;
        std::vector<Str> names(2 * count);
        for (usize i = 0; i < names.size(); i++)
            names[i] = str_format(scratch, i % 2 ? "node_%zu" : "textures/wall_%zu_albedo.png", i);
        bench_keys(std::to_string(count) + " strings", names);
    }
}

// The math

constexpr usize VALUES = 128;

template <typename Operation>
Round for_all(Operation operation) {
    return [=] {
        for (usize i = 0; i < 16 * VALUES; i++) operation(i % VALUES);
    };
}

void bench_math() {
    std::mt19937 random(2);
    auto number = [&] { return std::uniform_real_distribution<f32>(-1, 1)(random); };
    alignas(CACHE_LINE) Vec4 v[VALUES + 1];
    alignas(CACHE_LINE) Quat q[VALUES + 1];
    alignas(CACHE_LINE) Mat4 m[VALUES + 1];
    alignas(CACHE_LINE) DAffine d[VALUES + 1];
    for (usize i = 0; i <= VALUES; i++) {
        v[i] = {number(), number(), number(), 1};
        q[i] = normalize(Quat{number(), number(), number(), number()});
        m[i] = mat4_from_trs(to_vec3(v[i]), q[i], {1, 2, 3});
        d[i] = daffine_from_mat4(m[i]);
    }
#ifdef WITH_GLM
    glm::vec4 gv[VALUES + 1];
    glm::quat gq[VALUES + 1];
    glm::mat4 gm[VALUES + 1];
    glm::dmat4 gd[VALUES + 1];
    for (usize i = 0; i <= VALUES; i++) {
        gv[i] = {v[i].x, v[i].y, v[i].z, v[i].w};
        gq[i] = {q[i].w, q[i].x, q[i].y, q[i].z};
        for (int k = 0; k < 16; k++) gd[i][k / 4][k % 4] = gm[i][k / 4][k % 4] = m[i].columns[k / 4][k % 4];
    }
    // The cheapest way to write it; translate() * mat4_cast() * scale() would take two matrix products.
    auto glm_trs = [](const glm::vec4& translation, const glm::quat& rotation, const glm::vec4& scale) {
        const glm::mat4 axes = glm::mat4_cast(rotation);
        return glm::mat4(axes[0] * scale.x, axes[1] * scale.y, axes[2] * scale.z, translation);
    };
#endif
    heading("Math, ns an operation", "GLM");
    auto row = [](const char* name, auto ours, const Round& peer) {
        compare(name, 16 * VALUES, for_all([=](usize i) { keep(ours(i)); }), peer);
    };
    row(
        "matrix product", [&](usize i) { return m[i] * m[i + 1]; }, GLM(gm[i] * gm[i + 1]));
    row(
        "matrix times vector", [&](usize i) { return m[i] * v[i]; }, GLM(gm[i] * gv[i]));
    row(
        "transpose", [&](usize i) { return mat4_transpose(m[i]); }, GLM(glm::transpose(gm[i])));
    row(
        "inverse", [&](usize i) { return mat4_inverse(m[i]); }, GLM(glm::inverse(gm[i])));
    row(
        "affine inverse", [&](usize i) { return mat4_inverse_affine(m[i]); }, GLM(glm::affineInverse(gm[i])));
    row(
        "matrix from TRS", [&](usize i) { return mat4_from_trs(to_vec3(v[i]), q[i], to_vec3(v[i + 1])); },
        GLM(glm_trs(gv[i], gq[i], gv[i + 1])));
    row(
        "affine product in doubles (GLM: 4x4)", [&](usize i) { return d[i] * d[i + 1]; }, GLM(gd[i] * gd[i + 1]));
    row(
        "quaternion product", [&](usize i) { return q[i] * q[i + 1]; }, GLM(gq[i] * gq[i + 1]));
    row(
        "normalise a quaternion", [&](usize i) { return normalize(q[i]); }, GLM(glm::normalize(gq[i])));
    row(
        "slerp", [&](usize i) { return slerp(q[i], q[i + 1], fabsf(v[i].x)); },
        GLM(glm::slerp(gq[i], gq[i + 1], fabsf(v[i].x))));
    row(
        "triangle normal", [&](usize i) { return normalize(cross(to_vec3(v[i]), to_vec3(v[i + 1]))); },
        GLM(glm::normalize(glm::cross(glm::vec3(gv[i]), glm::vec3(gv[i + 1])))));
}

} // namespace

int main(int argc, char** argv) {
    const std::pair<Str, void (*)()> parts[] = {{"pool", bench_pool}, {"map", bench_map}, {"math", bench_math}};
    int ran = 0;
    for (const auto& [name, run] : parts) {
        if (argc > 1 && std::find(argv + 1, argv + argc, name) == argv + argc) continue;
        run();
        ran++;
    }
    if (ran >= argc - 1) return 0;
    fprintf(stderr, "usage: %s [pool] [map] [math]\n", argv[0]);
    return 2;
}
