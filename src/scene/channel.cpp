#include "scene/channel.h"

namespace vt {
namespace {

// The two keys around a time.
struct Span {
    const f32* from; // the first one's value
    const f32* to;   // the second one's, or null when the first alone gives the result
    f32 t;
    f32 duration;
};

// The key with times[key] <= time < times[key + 1], for a time strictly inside the channel.
u32 find_key(const f32* times, u32 count, f32 time) {
    // Baked animations have evenly spaced keys.
    const f32 share = saturate((time - times[0]) / (times[count - 1] - times[0]));
    const u32 guess = min(u32(share * f32(count - 1)), count - 2);
    if (times[guess] <= time && time < times[guess + 1]) return guess;

    u32 key = 0;
    for (u32 length = count - 1; length > 1;) {
        const u32 half = length / 2;
        key += times[key + half] <= time ? half : 0;
        length -= half;
    }
    return key;
}

VT_INLINE Span find_span(const Model& model, const Channel& channel, f32 time) {
    const f32* times = model.floats.data + channel.times;
    const bool cubic = channel.interpolation == Interpolation::Cubic;
    const usize stride = usize(channel.width) * (cubic ? 3 : 1);
    const f32* values = model.floats.data + channel.values + (cubic ? channel.width : 0);
    const u32 last = channel.key_count - 1;
    if (time >= times[last]) return {values + last * stride};
    if (!(time >= times[0])) return {values};

    const u32 key = find_key(times, channel.key_count, time);
    const f32* from = values + key * stride;
    if (channel.interpolation == Interpolation::Step || time == times[key]) return {from};
    const f32 duration = times[key + 1] - times[key];
    return {from, from + stride, (time - times[key]) / duration, duration};
}

template <typename T>
VT_INLINE void interpolate(const Channel& channel, const Span& span, T* result, usize count) {
    const T t = span.t;
    if (!span.to) {
        for (usize i = 0; i < count; i++) result[i] = span.from[i];
    } else if (channel.interpolation == Interpolation::Linear) {
        for (usize i = 0; i < count; i++) result[i] = span.from[i] + (T(span.to[i]) - span.from[i]) * t;
    } else {
        // The cubic Hermite basis. Tangents are per second, and lie on either side of each value.
        const f32* leaving = span.from + channel.width;
        const f32* arriving = span.to - channel.width;
        const T blend = t * t * (3 - 2 * t);
        const T leave = t * (1 - t) * (1 - t) * span.duration;
        const T arrive = t * t * (t - 1) * span.duration;
        for (usize i = 0; i < count; i++)
            result[i] =
                span.from[i] + (T(span.to[i]) - span.from[i]) * blend + leaving[i] * leave + arriving[i] * arrive;
    }
}

} // namespace

void channel_sample(const Model& model, const Channel& channel, f32 time, Slice<f32> target) {
    if (channel.offset >= target.count) return;
    const usize count = min<usize>(channel.width, target.count - channel.offset);
    interpolate(channel, find_span(model, channel, time), target.data + channel.offset, count);
}

DVec3 channel_sample_translation(const Model& model, const Channel& channel, f32 time) {
    f64 value[3];
    interpolate(channel, find_span(model, channel, time), value, 3);
    return {value[0], value[1], value[2]};
}

Quat channel_sample_rotation(const Model& model, const Channel& channel, f32 time) {
    const Span span = find_span(model, channel, time);
    const Quat from = load_unaligned<Quat>(span.from);
    if (!span.to) return from;
    if (channel.interpolation == Interpolation::Linear) return slerp(from, load_unaligned<Quat>(span.to), span.t);
    f32 value[4];
    interpolate(channel, span, value, 4);
    return normalize(load_unaligned<Quat>(value));
}

} // namespace vt
