// Sorts the visibility buffer's fragments into one bin for each batch.
#include "render/passes.h"

namespace vt {

void pass_classify(Recording* frame) {
    enum Sweep : u32 { COUNT, FILE };
    auto sweep = [&](Sweep kind) {
        record_push(frame, {.index = kind});
        dispatch_pixels(frame, Program::Classify, frame->target->width, frame->target->height);
    };
    u32 bins_in_use = 0;
    for (const Batch& batch : frame->scene->list.batches)
        bins_in_use += batch_coverage(*frame, batch) <= Coverage::Masked;

    sweep(bins_in_use > 1 ? COUNT : FILE);
    dispatch_list(frame, Program::PlanBins, div_ceil(frame->constants.batch_count, GROUP));
    if (bins_in_use > 1) sweep(FILE);
    end_pass(frame, "classify");
}

} // namespace vt
