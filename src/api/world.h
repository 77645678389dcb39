// What the functions of inspect.h and world.h share.
#pragma once

#include "api/context.h"

#include <vitrine/inspect.h>
#include <vitrine/world.h>

namespace vt {

static_assert(VT_NO_INDEX == NONE);

inline DVec3 read_vector(const f64 (&v)[3]) { return {v[0], v[1], v[2]}; }

inline void write_vector(DVec3 v, f64 (&out)[3]) {
    out[0] = v.x;
    out[1] = v.y;
    out[2] = v.z;
}

inline bool require_index(u32 index, usize count, const char* what, const char* owner, Error* error) {
    return index < count ||
           fail(error, ErrorCode::InvalidArgument, "there is no %s %u: the %s has %zu", what, index, owner, count);
}

// The default material is ours, and has no index in the file.
inline u32 public_material(const Model& model, u32 material) {
    return material + 1 == model.materials.count ? VT_NO_INDEX : material;
}

[[nodiscard]] bool read_transform(const vt_transform* given, Trs* trs, Error* error);
vt_transform public_transform(const Trs& trs);

// A camera that shows all of a world.
[[nodiscard]] bool write_framed_camera(vt_context* context, const World& world, const vt_framing* given,
                                       vt_camera* camera, Error* error);

// Runs `body(const InstanceEntry&, Error*)`.
template <typename Body>
vt_result with_instance(vt_context* context, vt_instance instance, vt_error* out, Body body) {
    return guarded(context, out, [&](Error* error) {
        const InstanceEntry* entry = find(context->instances, instance.id, "instance", error);
        return entry && body(*entry, error);
    });
}

} // namespace vt
