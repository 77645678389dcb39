// Copies a target's picture into an image of the host's.
#pragma once

#include "render/target.h"

namespace vt {

struct HostImage {
    VkImage image;
    VkFormat format;
    VkImageLayout before;
    VkImageLayout after;
    PixelRegion region;
    VkSemaphore wait; // these two may be null
    VkSemaphore signal;
};

[[nodiscard]] bool target_hand_over(Device* device, Target* target, const HostImage& host, Error* error);

} // namespace vt
