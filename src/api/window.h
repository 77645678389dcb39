// What a headless run shares with a real window.
#pragma once

#include "api/events.h"
#include "base/error.h"

namespace vt {

constexpr u32 LARGEST_WINDOW_SIDE = 16384;

[[nodiscard]] bool window_read_desc(const vt_window_desc* given, vt_window_desc* desc, Error* error);
// The size and scale that a description asks for, before the desktop has its say.
vt_window_info window_wanted(const vt_window_desc& desc);

} // namespace vt
