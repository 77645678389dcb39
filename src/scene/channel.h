// The value of one animation channel at a time. Before its first key and after its last, a channel holds that key.
#pragma once

#include "asset/model.h"

namespace vt {

// Writes the channel's `width` values at `offset` in `target`, and nothing beyond its end.
void channel_sample(const Model& model, const Channel& channel, f32 time, Slice<f32> target);

// Interpolated in double precision, so that something far from the origin moves smoothly.
DVec3 channel_sample_translation(const Model& model, const Channel& channel, f32 time);

// Of unit length, unless it is a key, which is given as stored.
Quat channel_sample_rotation(const Model& model, const Channel& channel, f32 time);

} // namespace vt
