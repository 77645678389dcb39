#include "app/commands.h"

namespace vt {

Status command_diff(const Options&) { return Status::Usage; }

} // namespace vt
