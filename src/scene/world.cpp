#include "scene/world.h"

#include "scene/bounds.h"

namespace vt {
namespace {

// Nearer than this, a float places things to a thousandth of a unit.
constexpr f64 FAR_FROM_ZERO = 8192;

constexpr usize ACTOR_GRAIN = 8;

bool is_identity(const DAffine& m) {
    return m.columns[0] == DVec3{1, 0, 0} && m.columns[1] == DVec3{0, 1, 0} && m.columns[2] == DVec3{0, 0, 1} &&
           m.columns[3] == DVec3{};
}

bool gather_lights(World* world) {
    array_clear(&world->lights);
    for (const Actor* actor : world->actors) {
        for (PosedLight light : actor->pose->lights) {
            if (actor->is_moved) {
                light.position = to_vec3(transform_point(actor->to_render, to_dvec3(light.position)));
                light.direction =
                    to_vec3(normalize(transform_direction(actor->to_render, to_dvec3(light.direction)), {0, 0, -1}));
            }
            if (is_finite(light.position) && !array_push(&world->lights, light)) return false;
        }
    }
    for (const FreeLight& own : world->free_lights) {
        if (!array_push(&world->lights, {own.light, to_vec3(own.position - world->origin), own.direction, NONE}))
            return false;
    }
    return true;
}

void place(const World& world, Actor* actor) {
    actor->to_render = actor->root;
    actor->to_render.columns[3] = transform_point(actor->root, actor->pose->origin) - world.origin;
    actor->is_moved = !is_identity(actor->to_render);
    actor->place_version++;
}

// Moves the origin to the actors that show anything, when they are further from it than from each other.
void follow_actors(World* world) {
    const Actor* leader = nullptr;
    DVec3 low = {DBL_MAX, DBL_MAX, DBL_MAX}, high = -low;
    for (const Actor* actor : world->actors) {
        if (aabb_is_empty(actor->pose->bounds)) continue;
        leader = actor;
        low = min(low, actor->to_render.columns[3]);
        high = max(high, actor->to_render.columns[3]);
    }
    if (!leader || length(low + high) / 2 <= max(FAR_FROM_ZERO, length(high - low))) return;
    world->origin = transform_point(leader->root, leader->pose->origin);
    world->free_light_version++;
    for (Actor* actor : world->actors) place(*world, actor);
}

void update_poses(const World& world, Pool* pool) {
    usize stale = 0;
    for (const Actor* actor : world.actors) stale += actor->pose->is_stale;
    parallel_for(stale > ACTOR_GRAIN ? pool : nullptr, Priority::High, stale ? world.actors.count : 0, ACTOR_GRAIN,
                 [&](usize begin, usize end) {
                     for (usize i = begin; i < end; i++) pose_update(world.actors[i]->pose, pool);
                 });
}

} // namespace

bool world_add(World* world, Actor* actor, Pose* pose, const DAffine& root, u32 variant) {
    if (pose->placements.count >= NONE - world->placement_count || !array_push(&world->actors, actor)) return false;
    if (world->actors.count == 1) {
        const DVec3 anchor = transform_point(root, pose->origin);
        world->origin = is_identity(root) || length(anchor) > FAR_FROM_ZERO ? anchor : DVec3{};
    }
    *actor = {.pose = pose, .variant = variant, .first_placement = world->placement_count};
    world->placement_count += u32(pose->placements.count);
    world->light_version = 0;
    world_move(*world, actor, root);
    return true;
}

void world_remove(World* world, usize index) {
    const u32 count = u32(world->actors[index]->pose->placements.count);
    for (usize i = index + 1; i < world->actors.count; i++) {
        world->actors[i]->first_placement -= count;
        world->actors[i - 1] = world->actors[i];
    }
    world->actors.count--;
    world->placement_count -= count;
    world->light_version = 0;
    array_clear(&world->lights);
}

void world_move(const World& world, Actor* actor, const DAffine& root) {
    if (actor->place_version && memcmp(&root, &actor->root, sizeof root) == 0) return;
    actor->root = root;
    place(world, actor);
}

bool world_update(World* world, Pool* pool) {
    update_poses(*world, pool);
    follow_actors(world);
    u64 light_version = 1 + world->free_light_version;
    world->bounds = AABB_EMPTY;
    world->any_mirrored = false;
    world->geometry_version = world->material_version = 1;
    for (const Actor* actor : world->actors) {
        const Pose& pose = *actor->pose;
        world->bounds = aabb_union(world->bounds, actor_box(*actor, pose.bounds));
        world->any_mirrored |= pose.any_mirrored || daffine_determinant(actor->to_render) < 0;
        world->geometry_version += pose.geometry_version + actor->place_version;
        world->material_version += pose.material_version;
        light_version += pose.light_version + (pose.model->lights.count ? actor->place_version : 0);
    }
    if (light_version != world->light_version && !gather_lights(world)) return false;
    world->light_version = light_version;
    return true;
}

void world_free(World* world) {
    array_free(&world->actors);
    array_free(&world->lights);
    array_free(&world->free_lights);
}

u32 world_add_light(World* world, FreeLight light) {
    light.number = world->free_lights_made + 1;
    if (light.number == 0 || !array_push(&world->free_lights, light)) return 0;
    world->free_light_version++;
    return ++world->free_lights_made;
}

FreeLight* world_find_light(World* world, u32 number) {
    usize low = 0, high = world->free_lights.count;
    while (low < high) {
        const usize middle = (low + high) / 2;
        FreeLight* light = &world->free_lights[middle];
        if (light->number == number) return light;
        if (light->number < number)
            low = middle + 1;
        else
            high = middle;
    }
    return nullptr;
}

void world_set_light(World* world, FreeLight* light, FreeLight values) {
    values.number = light->number;
    world->free_light_version += memcmp(&values.light, &light->light, sizeof(Light)) != 0 ||
                                 values.position != light->position || values.direction != light->direction;
    *light = values;
}

void world_remove_light(World* world, FreeLight* light) {
    array_remove(&world->free_lights, usize(light - world->free_lights.data));
    world->free_light_version++;
}

Transform actor_transform(const Actor& actor, usize placement) {
    const Transform& own = actor.pose->transforms[placement];
    if (!actor.is_moved || transform_is_hidden(own)) return own;
    const Transform moved = transform_from_daffine(actor.to_render * transform_to_daffine(own));
    return transform_is_finite(moved) ? moved : Transform{};
}

Aabb actor_box(const Actor& actor, const Aabb& box) {
    if (!actor.is_moved || aabb_is_empty(box)) return box;
    const Aabb moved = aabb_transform(daffine_to_mat4(actor.to_render), box);
    // Vertices are rounded another way.
    const Vec3 slack = max(vec_abs(moved.min), vec_abs(moved.max)) * (4 * FLT_EPSILON);
    return is_finite(moved.min - slack) && is_finite(moved.max + slack) ? Aabb{moved.min - slack, moved.max + slack}
                                                                        : AABB_EMPTY;
}

void actor_reach(const Actor& actor, Slice<const Vec3> directions, f32 slack, f32* reach, Pool* pool) {
    if (!actor.is_moved) return pose_reach(*actor.pose, directions, slack, reach, pool);
    const DVec3* columns = actor.to_render.columns;
    const f64 scale = max(max(length(columns[0]), length(columns[1])), max(length(columns[2]), 1e-300));
    Vec3 own[MAX_REACH_DIRECTIONS];
    for (usize i = 0; i < directions.count; i++) {
        const DVec3 along = to_dvec3(directions[i]);
        own[i] = to_vec3(DVec3{dot(columns[0], along), dot(columns[1], along), dot(columns[2], along)} / scale);
    }
    pose_reach(*actor.pose, {own, directions.count}, slack, reach, pool);
    for (usize i = 0; i < directions.count; i++)
        reach[i] = f32(reach[i] * scale + dot(columns[3], to_dvec3(directions[i])));
}

Aabb world_exact_bounds(const World& world, Pool* pool) {
    Aabb bounds = AABB_EMPTY;
    for (const Actor* actor : world.actors) {
        f32 reach[count_of(BOX_DIRECTIONS)];
        actor_reach(*actor, slice_of(BOX_DIRECTIONS), 0, reach, pool);
        bounds = aabb_union(bounds, box_of_reach(reach));
    }
    return bounds;
}

u64 world_triangle_count(const World& world) {
    u64 count = 0;
    for (const Actor* actor : world.actors) count += pose_triangle_count(*actor->pose);
    return count;
}

} // namespace vt
