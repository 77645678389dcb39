#include "os/memory.h"

#include "os/cgroup.h"
#include "os/file.h"

#include <unistd.h>

namespace vt {

// getrusage will not do for the peak: it carries over that of the process which ran exec.
u64 memory_peak_resident() {
    Scratch scratch;
    for (Str lines = file_read_status(scratch, "/proc/self/status"); lines.count;) {
        Str line = str_split(&lines, '\n');
        if (str_split(&line, ':') != "VmHWM") continue;
        line = str_trim(line);
        u64 kibibytes;
        if (str_parse_u64(str_split(&line, ' '), &kibibytes)) return kibibytes * KIB;
    }
    return 0;
}

u64 memory_total() { return min<u64>(u64(max(sysconf(_SC_PHYS_PAGES), 0L)) * page_size(), cgroup_limits().memory); }

} // namespace vt
