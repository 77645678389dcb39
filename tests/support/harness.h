// Runs the real program, and others, as a user would.
#pragma once

#include "support/temp_dir.h"

#include <gtest/gtest.h>

#include <chrono>
#include <string>
#include <thread>
#include <vector>

namespace vt {

using Words = std::vector<std::string>;

inline Words operator+(Words a, const Words& b) {
    a.insert(a.end(), b.begin(), b.end());
    return a;
}

struct Result {
    int status; // 128 and the signal's number if one ended it
    std::string out, err;
};

// It runs in `folder`. An entry of `environment` is "NAME=value", or "NAME" to remove one. The destructor ends it.
struct Process {
    TempDir logs;
    int id;

    Process(const Words& command, const std::string& folder = ".", const Words& environment = {});
    ~Process();
    std::string out() const { return logs.read("out"); }
    Result wait();
};

inline Result run(const Words& command, const std::string& folder = ".", const Words& environment = {}) {
    return Process(command, folder, environment).wait();
}

// The limit only keeps a fault from hanging the suite.
template <typename Condition>
bool eventually(Condition condition) {
    const auto limit = std::chrono::steady_clock::now() + std::chrono::seconds(90);
    while (!condition()) {
        if (std::chrono::steady_clock::now() > limit) return false;
        std::this_thread::sleep_for(std::chrono::milliseconds(20));
    }
    return true;
}

std::string vitrine_path();
// The environment that puts shim/loader.cpp between the program and Vulkan.
Words shim(const std::string& fault = "", u32 submission = 0);
std::string project_path(const std::string& name);

// Python reads the text as one JSON object a line, strictly, into `lines`; `j` is the first. Gives what it prints.
std::string ask_json(const std::string& text, const std::string& expression);

struct Picture {
    u32 width = 0, height = 0;
    std::vector<u8> rgba;

    // 0xRRGGBBAA
    u32 at(u32 x, u32 y) const;
    bool operator==(const Picture&) const = default;
};

Picture decode_picture(const std::string& file);

testing::AssertionResult contains(const std::string& text, const std::string& part);
testing::AssertionResult ends_with_status(const Result& result, int status, const std::string& message = "");

// A white square from 0,0 to 1,1 facing +Z. Over one second the animation "slide" moves it by 1 along X.
// `members` may replace or add to the document's own: "materials", "scenes" and "nodes" have defaults.
std::string square_glb(const std::string& members = "", const std::string& primitive = R"("indices": 1)");

} // namespace vt
