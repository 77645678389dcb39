#include "render/baked.h"

namespace vt {
namespace {
#include "baked.inc"
} // namespace

const Environment& baked_studio() { return STUDIO; }
Bytes baked_lobe_texels() { return LOBE_TEXELS; }

} // namespace vt
