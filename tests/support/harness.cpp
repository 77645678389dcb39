#include "support/harness.h"

#include "formats/image.h"
#include "support/gltf_builder.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

namespace vt {

constexpr unsigned TIME_LIMIT_SECONDS = 300;

Process::Process(const Words& command, const std::string& folder, const Words& environment) {
    const std::string out_path = logs.write("out", ""), err_path = logs.write("err", "");
    std::vector<char*> arguments;
    for (const std::string& word : command) arguments.push_back(const_cast<char*>(word.c_str()));
    arguments.push_back(nullptr);
    id = fork();
    if (id < 0) throw std::runtime_error("cannot fork");
    if (id > 0) return;

    prctl(PR_SET_PDEATHSIG, SIGTERM);
    alarm(TIME_LIMIT_SECONDS);
    dup2(open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO);
    dup2(open(out_path.c_str(), O_WRONLY | O_CLOEXEC), STDOUT_FILENO);
    dup2(open(err_path.c_str(), O_WRONLY | O_CLOEXEC), STDERR_FILENO);
    for (const std::string& entry : environment) putenv(const_cast<char*>(entry.c_str()));
    if (chdir(folder.c_str()) == 0) execvp(arguments[0], arguments.data());
    perror(arguments[0]);
    _exit(127);
}

Process::~Process() {
    if (id <= 0) return;
    kill(id, SIGTERM);
    waitpid(id, nullptr, 0);
}

Result Process::wait() {
    int status = 0;
    waitpid(std::exchange(id, 0), &status, 0);
    return {WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status), logs.read("out"), logs.read("err")};
}

static std::string real_path(const std::string& path) {
    char real[4096];
    if (!realpath(path.c_str(), real)) throw std::runtime_error(path + " is missing");
    return real;
}

std::string vitrine_path() {
    const std::string self = real_path("/proc/self/exe");
    return real_path(self.substr(0, self.rfind('/')) + "/../vitrine");
}

Words shim(const std::string& fault, u32 submission) {
    Dl_info loader = {};
    dladdr(dlsym(dlopen("libvulkan.so.1", RTLD_NOW), "vkGetInstanceProcAddr"), &loader);
    const std::string program = vitrine_path();
    return {"LD_LIBRARY_PATH=" + program.substr(0, program.rfind('/')) + "/tests/shim",
            std::string("SHIM_LOADER=") + loader.dli_fname, "SHIM_FAULT=" + fault,
            "SHIM_AT=" + std::to_string(submission)};
}

std::string project_path(const std::string& name) { return real_path(name); }

std::string ask_json(const std::string& text, const std::string& expression) {
    const std::string program = "import json, os, sys\n"
                                "text = os.fsencode(sys.argv[1]).decode('utf-8')\n"
                                "lines = [json.loads(line, parse_constant=sys.exit) for line in text.splitlines()]\n"
                                "j = lines[0]\n"
                                "print(" +
                                expression + ", end='')";
    const Result result = run({"python3", "-c", program, text});
    return result.status == 0 ? result.out : result.err + text;
}

u32 Picture::at(u32 x, u32 y) const { return __builtin_bswap32(load_unaligned<u32>(&rgba.at(4 * (y * width + x)))); }

Picture decode_picture(const std::string& file) {
    const Bytes bytes = {reinterpret_cast<const u8*>(file.data()), file.size()};
    ImageInfo info;
    Error error;
    if (!image_probe(bytes, &info, &error)) throw std::runtime_error(error.message);
    Picture picture = {info.width, info.height, std::vector<u8>(usize(4) * info.width * info.height)};
    if (!image_decode(bytes, {picture.rgba.data(), picture.rgba.size()}, nullptr, &error))
        throw std::runtime_error(error.message);
    return picture;
}

testing::AssertionResult contains(const std::string& text, const std::string& part) {
    if (text.find(part) != std::string::npos) return testing::AssertionSuccess();
    return testing::AssertionFailure() << "no \"" << part << "\" in:\n" << text;
}

testing::AssertionResult ends_with_status(const Result& result, int status, const std::string& message) {
    if (result.status == status) return contains(result.err, message);
    return testing::AssertionFailure() << "status " << result.status << ", not " << status << ":\n" << result.err;
}

std::string square_glb(const std::string& members, const std::string& primitive) {
    GltfBuilder builder;
    builder.add_accessor<f32>("VEC3", {0, 0, 0, 1, 0, 0, 1, 1, 0, 0, 1, 0});
    builder.add_accessor<u16>("SCALAR", {0, 1, 2, 0, 2, 3});
    builder.add_accessor<f32>("SCALAR", {0, 1});
    builder.add_accessor<f32>("VEC3", {0, 0, 0, 1, 0, 0});
    builder.add_accessor<f32>("VEC2", {0, 0, 1, 0, 1, 1, 0, 1});
    std::string document =
        R"("meshes": [{"primitives": [{"attributes": {"POSITION": 0, "TEXCOORD_0": 4}, "material": 0,)" + primitive +
        R"(}]}],
        "animations": [{"name": "slide", "samplers": [{"input": 2, "output": 3}],
                        "channels": [{"sampler": 0, "target": {"node": 0, "path": "translation"}}]}])";
    const std::pair<const char*, const char*> defaults[] = {
        {R"("materials":)", R"([{"doubleSided": true, "pbrMetallicRoughness": {"metallicFactor": 0}}])"},
        {R"("scenes":)", R"([{"nodes": [0]}])"},
        {R"("nodes":)", R"([{"mesh": 0}])"}};
    for (const auto& [key, value] : defaults)
        if (!contains(members, key)) document += std::string(",") + key + value;
    const std::vector<u8> file = builder.glb(members.empty() ? document : document + "," + members);
    return {file.begin(), file.end()};
}

} // namespace vt
