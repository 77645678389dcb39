// Any number of poses, set down in one space. A pose knows nothing of where it stands, so moving one poses nothing
// again.
//
// The world's *render space* is its own space less World::origin, as a pose's is.
#pragma once

#include "base/array.h"
#include "scene/pose.h"

namespace vt {

struct Actor {
    Pose* pose;
    u32 variant;       // into Model::variants, or NONE
    DAffine root;      // from the file's space to the world's
    u64 place_version; // grows whenever `to_render` changes

    // Kept by the world.
    DAffine to_render; // from the pose's render space to the world's
    bool is_moved;     // else that is the identity
    u32 first_placement;
};

// One that belongs to no model.
struct FreeLight {
    u32 number; // never used twice in a world
    Light light;
    DVec3 position; // in the world's space
    Vec3 direction;
};

// The members after `origin` hold from one world_update until anything changes.
struct World {
    Array<Actor*> actors;
    Array<FreeLight> free_lights; // by number
    u32 free_lights_made;
    u64 free_light_version;
    DVec3 origin;

    u32 placement_count;
    Aabb bounds;
    bool any_mirrored;
    Array<PosedLight> lights;
    // These grow when a value has changed, for as long as the actors stay the same.
    u64 geometry_version;
    u64 material_version;
    u64 light_version;
};

// The actor must stay where it is. The first one decides the origin, until all of them have gone far from there.
[[nodiscard]] bool world_add(World* world, Actor* actor, Pose* pose, const DAffine& root, u32 variant = NONE);
// The others keep their order.
void world_remove(World* world, usize index);
void world_move(const World& world, Actor* actor, const DAffine& root);
// Brings the poses up to date too. Fails only for lack of memory.
[[nodiscard]] bool world_update(World* world, Pool* pool = nullptr);
void world_free(World* world);

// Gives the light its number, which it returns, or 0 when memory runs out.
u32 world_add_light(World* world, FreeLight light);
// Null when there is none with that number.
FreeLight* world_find_light(World* world, u32 number);
void world_set_light(World* world, FreeLight* light, FreeLight values);
void world_remove_light(World* world, FreeLight* light);

// The pose's values, in the world's render space.
Transform actor_transform(const Actor& actor, usize placement);
Aabb actor_box(const Actor& actor, const Aabb& box);

// As their namesakes in bounds.h.
void actor_reach(const Actor& actor, Slice<const Vec3> directions, f32 slack, f32* reach, Pool* pool);
Aabb world_exact_bounds(const World& world, Pool* pool);
u64 world_triangle_count(const World& world);

} // namespace vt
