#include "os/cgroup.h"

#include "os/file.h"

namespace vt {

constexpr u64 UNLIMITED = ~u64(0);

// "max" and "-1", which is how the two versions say that there is no limit, are not numbers here.
static u64 parse_limit(Str text) {
    u64 value;
    return str_parse_u64(str_trim(text), &value) ? value : UNLIMITED;
}

static u64 cpus_from_quota(Str quota_text, Str period_text) {
    const u64 quota = parse_limit(quota_text), period = parse_limit(period_text);
    return quota == UNLIMITED || period == UNLIMITED || period == 0 ? UNLIMITED : div_ceil(quota, period);
}

static void apply_group(Arena* arena, Str folder, CgroupLimits* limits) {
    auto setting = [&](const char* name) {
        const Str path = path_join(arena, folder, name);
        return path.data ? file_read_status(arena, path.data) : Str{};
    };
    Str period = setting("cpu.max");
    const Str quota = str_split(&period, ' ');
    limits->cpus = min(limits->cpus, cpus_from_quota(quota, period));
    limits->cpus = min(limits->cpus, cpus_from_quota(setting("cpu.cfs_quota_us"), setting("cpu.cfs_period_us")));
    limits->memory = min(limits->memory, parse_limit(setting("memory.max")));
    limits->memory = min(limits->memory, parse_limit(setting("memory.limit_in_bytes")));
}

CgroupLimits cgroup_limits(const char* membership_file, const char* mount) {
    Scratch scratch;
    CgroupLimits limits = {UNLIMITED, UNLIMITED};
    for (Str lines = file_read_status(scratch, membership_file); lines.count;) {
        // "id:controllers:/group", with no controllers in version 2.
        Str group = str_split(&lines, '\n');
        str_split(&group, ':');
        const Str controllers = str_split(&group, ':');
        bool relevant = controllers.count == 0;
        for (Str rest = controllers; rest.count;) {
            const Str name = str_split(&rest, ',');
            relevant = relevant || name == "cpu" || name == "memory";
        }
        if (!relevant || !path_is_absolute(group)) continue;
        for (;; group = path_dirname(group)) {
            const Str folder = str_format(scratch, "%s/%.*s%.*s", mount, VT_STR_ARGS(controllers), VT_STR_ARGS(group));
            if (folder.data) apply_group(scratch, folder, &limits);
            if (group == "/") break;
        }
    }
    return limits;
}

} // namespace vt
