// What Linux's control groups allow this process. In a container that is far less than the machine has.
#pragma once

#include "base/base.h"

namespace vt {

// The tightest limits of the process's groups and their parents; all ones where there is none.
struct CgroupLimits {
    u64 cpus; // rounded up
    u64 memory;
};

// Reads both versions of the hierarchy.
CgroupLimits cgroup_limits(const char* membership_file = "/proc/self/cgroup", const char* mount = "/sys/fs/cgroup");

} // namespace vt
