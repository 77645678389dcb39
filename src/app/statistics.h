// Summaries of repeated measurements.
#pragma once

#include "base/sort.h"

#include <math.h>

namespace vt {

struct Spread {
    f64 median;
    f64 p99; // by nearest rank
    f64 max;
};

// Sorts the samples. NaN when there are none.
inline Spread spread_of(Slice<f64> samples) {
    const usize count = samples.count;
    if (!count) return {NAN, NAN, NAN};
    sort(samples.data, count);
    return {(samples[(count - 1) / 2] + samples[count / 2]) / 2, samples[div_ceil(count * 99, 100) - 1],
            samples[count - 1]};
}

} // namespace vt
