#include "render/lobe_tables.h"

#include <math.h>

namespace vt {
namespace {

constexpr u32 LAST = LOBE_TABLE_SIZE - 1;
constexpr f32 MIN_COSINE = 0.002f;

// Lobes are symmetric about the plane of the view, so a grid over half a turn is enough.
constexpr u32 TURNS = 12;
constexpr u32 RINGS = 32;

// A lobe's weight, and its first moment along the surface (away from the eye) and along the normal.
struct Moments {
    f32 weight;
    f32 along;
    f32 up;
};

void add(Moments* moments, f32 weight, Vec3 direction) {
    *moments = {moments->weight + weight, moments->along - weight * direction.x, moments->up + weight * direction.z};
}

// 1 for a mirror, and 2/3 for a cosine lobe.
f32 sharpness(const Moments& m) { return m.weight > 0 ? sqrtf(m.along * m.along + m.up * m.up) / m.weight : 1; }

struct Quadrature {
    Vec2 turns[TURNS];
    f32 head_on_sharpness[LOBE_TABLE_SIZE]; // of the environment's own filter, by roughness
};

f32 roughness_at(u32 row) { return f32(row) / LAST; }

Vec3 view_at(u32 column) {
    const f32 root = f32(column) / LAST;
    const f32 cosine = max(root * root, MIN_COSINE);
    return {sqrtf(1 - cosine * cosine), 0, cosine};
}

// Calls visit(light, half vector, share) over GGX's visible normals (Dupuy and Benyoub 2023). The rings crowd towards
// the end of the range, where the long tail of a narrow lobe lies.
template <typename Visit>
void visit_ggx(const Quadrature& grid, Vec3 view, f32 alpha, Visit visit) {
    const Vec3 stretched = normalize(Vec3{view.x * alpha, 0, view.z});
    for (u32 ring = 0; ring < RINGS; ring++) {
        const f32 t = (f32(ring) + 0.5f) / RINGS;
        const f32 z = t * t * (1 + stretched.z) - stretched.z;
        const f32 sine = sqrtf(saturate(1 - z * z));
        for (const Vec2 turn : grid.turns) {
            const Vec3 h =
                normalize(Vec3{(sine * turn.x + stretched.x) * alpha, sine * turn.y * alpha, z + stretched.z});
            const Vec3 light = h * (2 * dot(view, h)) - view;
            if (light.z > 0) visit(light, h, 2 * t / (RINGS * TURNS));
        }
    }
}

f32 smith_lambda(f32 cosine, f32 alpha) {
    return 0.5f * (sqrtf(1 + alpha * alpha * (1 - cosine * cosine) / (cosine * cosine)) - 1);
}

// The environment is filtered with the distribution of normals times the light's cosine, for n = v.
f32 head_on_sharpness(const Quadrature& grid, f32 roughness) {
    Moments moments = {};
    visit_ggx(grid, {0, 0, 1}, roughness * roughness,
              [&](Vec3 light, Vec3, f32 share) { add(&moments, share * light.z, light); });
    return sharpness(moments);
}

// The bend and the roughness of the head-on lobe with the same first moment.
Vec2 match_lobe(const Quadrature& grid, const Moments& moments, Vec3 view) {
    const f32 wanted = sharpness(moments);
    u32 row = 0;
    while (row + 1 < LAST && grid.head_on_sharpness[row + 1] > wanted) row++;
    // Bluntness grows as about the fourth power of roughness.
    auto scale = [](f32 value) { return sqrtf(sqrtf(max(1 - value, 0.0f))); };
    const f32 low = scale(grid.head_on_sharpness[row]);
    const f32 fraction = saturate((scale(wanted) - low) / max(scale(grid.head_on_sharpness[row + 1]) - low, 1e-9f));
    const f32 sine = moments.along / max(wanted * moments.weight, 1e-30f);
    return {sine / max(view.x, 1e-3f), (f32(row) + fraction) / LAST};
}

void integrate_ggx(const Quadrature& grid, LobeTables* tables, u32 row, u32 column) {
    const Vec3 view = view_at(column);
    const f32 alpha = roughness_at(row) * roughness_at(row);
    const f32 view_lambda = smith_lambda(view.z, alpha);
    Moments of_f0 = {};
    Moments of_f90 = {};
    visit_ggx(grid, view, alpha, [&](Vec3 light, Vec3 h, f32 share) {
        const f32 weight = share * (1 + view_lambda) / (1 + view_lambda + smith_lambda(light.z, alpha));
        const f32 m = saturate(1 - dot(view, h));
        const f32 schlick = m * m * m * m * m;
        add(&of_f0, weight * (1 - schlick), light);
        add(&of_f90, weight * schlick, light);
    });
    Vec4& albedos = tables->at[LOBE_TABLE_ALBEDO][row][column];
    albedos.x = of_f0.weight;
    albedos.y = of_f90.weight;
    // The sharpest lobes are finer than a float can measure, and need no correction.
    const bool is_mirror = alpha < 0.005f;
    const Vec2 first = is_mirror ? Vec2{1, roughness_at(row)} : match_lobe(grid, of_f0, view);
    const Vec2 second = is_mirror || of_f90.weight < 1e-9f ? first : match_lobe(grid, of_f90, view);
    tables->at[LOBE_TABLE_GGX][row][column] = {first.x, first.y, second.x, second.y};
}

// Conty Estevez and Kulla's fit (2017), as in shaders/brdf.glsl.
f32 sheen_lambda(f32 cosine, f32 alpha) {
    const f32 t = (1 - alpha) * (1 - alpha);
    auto fit = [t](f32 x) {
        return lerp(21.5473f, 25.3245f, t) / (1 + lerp(3.82987f, 3.32435f, t) * powf(x, lerp(0.19823f, 0.16801f, t))) +
               lerp(-1.97760f, -1.27393f, t) * x + lerp(-4.32054f, -4.85967f, t);
    };
    return expf(cosine < 0.5f ? fit(cosine) : 2 * fit(0.5f) - fit(1 - cosine));
}

// The lobe is broad, so a plain grid over the light's direction does, crowded towards the horizon.
void integrate_sheen_row(const Quadrature& grid, LobeTables* tables, u32 row) {
    constexpr u32 HEIGHTS = 16;
    const f32 roughness = max(roughness_at(row), SHEEN_MIN_ROUGHNESS);
    const f32 alpha = roughness * roughness;
    auto height_root = [](u32 i) { return (f32(i) + 0.5f) / HEIGHTS; };
    f32 light_lambdas[HEIGHTS];
    for (u32 i = 0; i < HEIGHTS; i++) light_lambdas[i] = sheen_lambda(height_root(i) * height_root(i), alpha);

    for (u32 column = 0; column <= LAST; column++) {
        const Vec3 view = view_at(column);
        const f32 view_lambda = sheen_lambda(view.z, alpha);
        Moments moments = {};
        for (u32 i = 0; i < HEIGHTS; i++) {
            const f32 z = height_root(i) * height_root(i);
            const f32 sine = sqrtf(1 - z * z);
            const f32 share = 2 * height_root(i) / (HEIGHTS * TURNS); // of the hemisphere's 2 pi
            const f32 scale = share * (2 + 1 / alpha) / (4 * view.z * (1 + view_lambda + light_lambdas[i]));
            for (const Vec2 turn : grid.turns) {
                const Vec3 light = {sine * turn.x, sine * turn.y, z};
                const Vec3 h = view + light;
                add(&moments, scale * powf(saturate(1 - h.z * h.z / dot(h, h)), 0.5f / alpha), light);
            }
        }
        const Vec2 match = match_lobe(grid, moments, view);
        tables->at[LOBE_TABLE_ALBEDO][row][column].w = min(moments.weight, 1.0f);
        tables->at[LOBE_TABLE_SHEEN][row][column] = {match.x, match.y, 1 / max(moments.weight, 1.0f), 0};
    }
}

void integrate_row(const Quadrature& grid, LobeTables* tables, u32 row) {
    for (u32 column = 0; column <= LAST; column++) integrate_ggx(grid, tables, row, column);
    integrate_sheen_row(grid, tables, row);

    // Seen head-on there is no direction to bend in, so the neighbour's bend carries on.
    Vec4* ggx = tables->at[LOBE_TABLE_GGX][row];
    ggx[LAST].x = ggx[LAST - 1].x;
    ggx[LAST].z = ggx[LAST - 1].z;
    tables->at[LOBE_TABLE_SHEEN][row][LAST].x = tables->at[LOBE_TABLE_SHEEN][row][LAST - 1].x;

    Vec4* albedos = tables->at[LOBE_TABLE_ALBEDO][row];
    f32 mean = 0;
    for (u32 column = 0; column < LAST; column++) {
        const f32 low = view_at(column).z;
        const f32 high = view_at(column + 1).z;
        const Vec4 sum = albedos[column] + albedos[column + 1];
        mean += 0.5f * (sum.x + sum.y) * (high * high - low * low);
    }
    for (u32 column = 0; column <= LAST; column++) albedos[column].z = mean;
}

} // namespace

void lobe_tables_compute(LobeTables* tables, Pool* pool) {
    Quadrature grid;
    for (u32 i = 0; i < TURNS; i++) {
        const f32 angle = (f32(i) + 0.5f) * (PI / TURNS);
        grid.turns[i] = {cosf(angle), sinf(angle)};
    }
    for (u32 row = 0; row <= LAST; row++) grid.head_on_sharpness[row] = head_on_sharpness(grid, roughness_at(row));
    parallel_for(pool, Priority::Normal, LOBE_TABLE_SIZE, 1,
                 [&](usize row, usize) { integrate_row(grid, tables, u32(row)); });
}

} // namespace vt
