// Finds installed fonts by their well-known names, which takes a few dozen system calls and no fontconfig.
#include "formats/font_faces.h"
#include "os/file.h"

#include <stdlib.h>

namespace vt {
namespace {

struct KnownFont {
    FontRole role;
    const char* file;
    const char* folders; // under fonts/, as Debian, Fedora and Arch have them; fonts/ itself is tried too
};

constexpr const char* NOTO = "truetype/noto:google-noto:noto";
constexpr const char* DEJAVU = "truetype/dejavu:dejavu-sans-fonts:dejavu:TTF";

// Best first.
constexpr KnownFont KNOWN_FONTS[] = {
    {FontRole::Sans, "Inter-Regular.otf", "opentype/inter:rsms-inter-fonts"},
    {FontRole::Sans, "Inter-Regular.ttf", "truetype/inter:rsms-inter-fonts"},
    {FontRole::Sans, "Inter.ttc", "inter"},
    {FontRole::Sans, "NotoSans-Regular.ttf", NOTO},
    {FontRole::Sans, "NotoSans[wght].ttf", "google-noto-vf"},
    {FontRole::Sans, "DejaVuSans.ttf", DEJAVU},
    {FontRole::Sans, "LiberationSans-Regular.ttf",
     "truetype/liberation:truetype/liberation2:liberation-sans-fonts:liberation-sans:liberation"},
    {FontRole::Broad, "DejaVuSans.ttf", DEJAVU},
    {FontRole::Cjk, "NotoSansCJK-Regular.ttc", "opentype/noto:google-noto-sans-cjk-fonts:google-noto-cjk:noto-cjk"},
    {FontRole::Cjk, "DroidSansFallbackFull.ttf", "truetype/droid:google-droid-sans-fonts:droid"},
    {FontRole::Cjk, "wqy-microhei.ttc", "truetype/wqy:wqy-microhei-fonts:wenquanyi/wqy-microhei"},
    {FontRole::Korean, "NanumGothic.ttf", "truetype/nanum:naver-nanum-gothic-fonts:TTF"},
    {FontRole::Symbols, "NotoSansSymbols-Regular.ttf", NOTO},
    {FontRole::MoreSymbols, "NotoSansSymbols2-Regular.ttf", NOTO},
};

// The font folders of the XDG base directories that exist, the user's first.
usize list_roots(Arena* arena, Slice<Str> roots) {
    usize count = 0;
    const auto add = [&](Str parent, Str name) {
        if (!path_is_absolute(parent) || count == roots.count) return;
        const Str root = path_join(arena, parent, name);
        if (root.data && file_kind(root.data) == FileKind::Folder) roots[count++] = root;
    };
    const Str home = getenv("XDG_DATA_HOME"), shared = getenv("XDG_DATA_DIRS");
    if (home.count)
        add(home, "fonts");
    else
        add(getenv("HOME"), ".local/share/fonts");
    for (Str rest = shared.count ? shared : "/usr/local/share:/usr/share"; rest.count;)
        add(str_split(&rest, ':'), "fonts");
    return count;
}

Outlines* open_under(Str root, const KnownFont& known, Arena* arena, Str* path) {
    for (Str rest = known.folders;;) {
        const Str folder = str_split(&rest, ':');
        const Str parent = folder.count ? path_join(arena, root, folder) : root;
        *path = parent.data ? path_join(arena, parent, known.file) : parent;
        if (Outlines* face = path->data ? outlines_open(path->data, nullptr) : nullptr) return face;
        if (!folder.count) return nullptr;
    }
}

} // namespace

Outlines* system_font_open(FontRole role, Arena* arena, Str* path) {
    const Scratch scratch(arena);
    Str roots[16];
    const usize root_count = list_roots(scratch, slice_of(roots));
    for (const KnownFont& known : KNOWN_FONTS) {
        for (usize i = 0; known.role == role && i < root_count; i++) {
            Str found = {};
            if (Outlines* face = open_under(roots[i], known, scratch, &found)) {
                *path = str_copy(arena, found);
                return face;
            }
        }
    }
    return nullptr;
}

} // namespace vt
