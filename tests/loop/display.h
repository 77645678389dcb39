// A display of a test's own, and input for it.
#pragma once

#include "support/harness.h"

namespace vt {

struct TestDisplay {
    TempDir dir;
    Process server{{"Xvfb", "-displayfd", "1", "-screen", "0", "320x200x24", "-fbdir", dir.root, "-nolisten", "tcp",
                    "-nocursor", "-noreset"}};
    std::string name;

    TestDisplay() {
        if (!eventually([&] { return bool(contains(server.out(), "\n")); }))
            throw std::runtime_error(server.logs.read("err"));
        name = ":" + std::to_string(std::stoi(server.out()));
    }

    Words environment() const { return {"DISPLAY=" + name, "WAYLAND_DISPLAY", "VITRINE_HEADLESS"}; }

    std::string xdotool(Words words) const {
        words.insert(words.begin(), "xdotool");
        const std::string out = run(words, ".", environment()).out;
        return out.substr(0, out.find('\n'));
    }

    // Puts the window in the screen's corner, with the focus, and gives its id.
    std::string take_window(const std::string& title) const {
        std::string id;
        if (eventually([&] { return !(id = xdotool({"search", "--onlyvisible", "--name", title})).empty(); }))
            xdotool({"windowmove", id, "0", "0", "windowfocus", id});
        return id;
    }

    // The screen is an XWD file: a header of big-endian words, a colour table, and rows of BGRX.
    Picture screen() const {
        const std::string file = dir.read("Xvfb_screen0");
        auto header = [&](usize index) { return __builtin_bswap32(load_unaligned<u32>(&file[4 * index])); };
        Picture picture = {header(4), header(5)};
        const char* rows = &file[header(0) + 12 * header(19)];
        for (u32 y = 0; y < picture.height; y++)
            for (u32 x = 0; x < picture.width; x++) {
                const char* pixel = rows + y * header(12) + 4 * x;
                picture.rgba.insert(picture.rgba.end(), {u8(pixel[2]), u8(pixel[1]), u8(pixel[0]), 255});
            }
        return picture;
    }
};

} // namespace vt
