#include "gpu/diagnosis.h"
#include "support/harness.h"

#include <vitrine/vitrine.h>

#include <algorithm>
#include <filesystem>
#include <memory>
#include <unistd.h>

namespace vt {
namespace {

// The loader has an entry point that early drivers had too, so it can stand for a driver that loads.
constexpr const char* LOADS = "libvulkan.so.1";

std::string manifest(const std::string& library, const std::string& more = "") {
    return R"({"file_format_version": "1.0.0", "ICD": {"api_version": "1.3.0", "library_path": ")" + library + '"' +
           more + "}}";
}

testing::AssertionResult is_one_line_with(const std::string& text, const std::string& part) {
    if (std::ranges::count(text, '\n') == 1) return contains(text, part);
    return testing::AssertionFailure() << "not one line:\n" << text;
}

// ---- The program, with the real loader ----

struct Devices : testing::Test {
    TempDir dir;

    Result vitrine(Words words, const Words& variables) {
        words.insert(words.begin(), vitrine_path());
        Words environment = {"VK_DRIVER_FILES", "VK_ICD_FILENAMES", "VK_ADD_DRIVER_FILES"};
        environment.insert(environment.end(), variables.begin(), variables.end());
        return run(words, dir.root, environment);
    }
};

TEST_F(Devices, EveryCommandNamesABrokenManifestAndItsLibrary) {
    const std::string path = dir.write("icd/gone.json", manifest("../lib/libgone.so"));
    dir.write("a.glb", square_glb());
    for (const Words& command : {Words{"devices"}, {"render", "a.glb", "-o", "a.png"}, {"bench", "a.glb"}}) {
        const Result result = vitrine(command, {"VK_ICD_FILENAMES=" + path});
        EXPECT_TRUE(ends_with_status(result, 3, path + ": cannot load " + dir.path("icd/../lib/libgone.so")));
        EXPECT_TRUE(contains(result.err, "No such file or directory"));
    }
}

TEST_F(Devices, ListsMoreCausesThanAnErrorHolds) {
    for (int i = 10; i < 30; i++) dir.write("icd/" + std::to_string(i) + ".json", "{");
    EXPECT_TRUE(ends_with_status(vitrine({"devices"}, {"VK_DRIVER_FILES=icd"}), 3, "icd/29.json: not a valid"));
}

TEST_F(Devices, SaysThatTheLoaderIsMissing) {
    dir.write("libvulkan.so.1", "");
    const Result result = vitrine({"devices"}, {"LD_LIBRARY_PATH=" + dir.root});
    EXPECT_TRUE(ends_with_status(result, 3, "the Vulkan loader is missing"));
    EXPECT_TRUE(contains(result.err, "libvulkan1"));
}

TEST_F(Devices, ExplainsWhenOnlySoftwareWasFound) {
    const Words variables = {"VK_ADD_DRIVER_FILES=" + dir.write("gpu.json", manifest("libgone.so")),
                             "VK_LOADER_DRIVERS_SELECT=lvp*,gpu.json"};
    const Result result = vitrine({"devices"}, variables);
    EXPECT_TRUE(ends_with_status(result, 0, "no GPU was found"));
    EXPECT_TRUE(contains(result.err, "gpu.json: cannot load libgone.so"));
    dir.write("a.glb", square_glb());
    EXPECT_TRUE(
        ends_with_status(vitrine({"render", "a.glb", "-o", "a.png", "--device=nvidia"}, variables), 3, "libgone.so"));
    for (const char* choice : {"--threads=2", "--device=0", "--device=llvmpipe"}) {
        const Result drawn =
            vitrine({"render", "a.glb", "-o", "a.png", "--size=4x4", "--show=alpha", choice}, variables);
        EXPECT_TRUE(ends_with_status(drawn, 0));
        EXPECT_EQ(bool(contains(drawn.err, "in software") && contains(drawn.err, "libgone.so")),
                  !strstr(choice, "llvm"));
    }
}

TEST(ExplainDevices, TerminatesItsTextAndChecksItsArguments) {
    char text[2] = {'x', 'x'};
    EXPECT_EQ(vt_explain_devices(nullptr, text, 0, nullptr), VT_ERROR_ARGUMENT);
    EXPECT_EQ(vt_explain_devices(nullptr, nullptr, 1, nullptr), VT_ERROR_ARGUMENT);
    vt_context_desc desc = {sizeof desc};
    desc.no_cache = true;
    vt_context* context;
    ASSERT_EQ(vt_context_create(&desc, &context, nullptr), VT_OK);
    EXPECT_EQ(vt_explain_devices(context, text, 1, nullptr), VT_OK);
    EXPECT_EQ(std::string(text, 2), std::string("\0x", 2));
    vt_context_destroy(context);
}

// ---- Machines made of files ----

struct Machine : testing::Test {
    TempDir dir;
    std::unique_ptr<Instance> instance = std::make_unique<Instance>();

    Machine() {
        instance->loader.handle = this;
        offer(VK_PHYSICAL_DEVICE_TYPE_CPU, VK_VENDOR_ID_MESA);
    }
    Adapter& offer(VkPhysicalDeviceType type, u32 vendor) {
        Adapter& adapter = instance->adapters[instance->adapter_count++];
        adapter.properties.deviceType = type;
        adapter.properties.vendorID = vendor;
        return adapter;
    }
    std::string install(const std::string& name, const std::string& text) {
        return dir.write("usr/share/vulkan/icd.d/" + name, text);
    }
    void plug(const std::string& vendor, const std::string& pci_class = "0x030200", bool has_driver = true) {
        const std::string device = "sys/bus/pci/devices/" + vendor + "/";
        dir.write(device + "vendor", vendor + "\n");
        dir.write(device + "class", pci_class + "\n");
        if (has_driver) dir.write(device + "driver/uevent", "");
    }
    void pass_nvidia() {
        dir.write("dev/nvidiactl", "");
        dir.write("dev/nvidia3", "");
    }
    std::string causes(const Words& variables = {}) {
        std::vector<const char*> environment;
        for (const std::string& variable : variables) environment.push_back(variable.c_str());
        environment.push_back(nullptr);
        Scratch scratch;
        return diagnose(scratch, {dir.root.c_str(), environment.data()}, *instance).data;
    }
};

TEST_F(Machine, WithoutAGpuHasNothingToExplain) {
    plug("0x8086", "0x060000"); // a bridge
    plug("0x1a03", "0x030000"); // a server's management console
    for (const char* name :
         {"radeon_icd.x86_64.json", "intel_hasvk_icd.json", "nouveau_icd.json", "lvp_icd.i686.json", "notes.txt"})
        install(name, manifest("libgone.so"));
    install("narrow.json", manifest("libgone.so", R"(, "library_arch": "32")"));
    install("elf32.json", manifest(dir.write("lib32.so", std::string("\177ELF\1\1\1") + std::string(1000, '\0'))));
    EXPECT_EQ(causes(), "");
    EXPECT_TRUE(is_one_line_with(causes({"VK_DRIVER_FILES=" + dir.path("usr/share/vulkan/icd.d/elf32.json")}),
                                 "is for 32-bit programs"));
}

TEST_F(Machine, WithoutManifestsListsTheFoldersInTheLoadersOrder) {
    instance->adapter_count = 0;
    const auto folders = [](const Words& places) {
        std::string list;
        for (const std::string& place : places) list += (list.empty() ? "in " : ", ") + place + "/vulkan/icd.d";
        return list + ". ";
    };
    EXPECT_TRUE(is_one_line_with(causes({"HOME=/h"}),
                                 folders({"/h/.config", dir.path("etc/xdg"), dir.path("etc"), "/h/.local/share",
                                          dir.path("usr/local/share"), dir.path("usr/share")})));
    EXPECT_TRUE(is_one_line_with(
        causes({"XDG_DATA_DIRS=/d/::/e", "XDG_DATA_HOME=/c", "XDG_CONFIG_DIRS=/b", "XDG_CONFIG_HOME=/a"}),
        folders({"/a", "/b", dir.path("etc"), "/c", "/d", "/e"})));
    EXPECT_TRUE(is_one_line_with(causes({"VK_DRIVER_FILES="}), "VK_DRIVER_FILES is set to \"\""));
}

TEST_F(Machine, VariablesOverrideEachOtherAsInTheLoader) {
    install("usual.json", "");
    const std::string add = "VK_ADD_DRIVER_FILES=" + dir.path("added.json"),
                      old = "VK_ICD_FILENAMES=" + dir.path("old.json");
    EXPECT_TRUE(contains(causes({add}), "added.json: cannot open"));
    EXPECT_TRUE(contains(causes({add}), "usual.json"));
    EXPECT_TRUE(is_one_line_with(causes({add, old}), "old.json: cannot open"));
    EXPECT_TRUE(
        is_one_line_with(causes({add, old, "VK_DRIVER_FILES=:" + dir.path("new.json")}), "new.json: cannot open"));
}

TEST_F(Machine, NamesEachFaultOfAManifest) {
    const std::pair<std::string, std::string> faults[] = {
        {"{\n\"ICD\": {]", "line 2"},
        {R"({"ICD": {"library_path": 3}})", "/ICD/library_path"},
        {R"({"file_format_version": "1.0.0", "layer": {}})", "/ICD/library_path is missing"},
        {R"({"ICD": {"library_path": "a", "api_version": "1.3.0"}})", "/file_format_version is missing"},
        {manifest(dir.write("libempty.so", "")), "libempty.so: file too short"},
        {manifest("libm.so.6"), "libm.so.6 is not a Vulkan driver"}};
    for (const auto& [text, cause] : faults) {
        const std::string path = install("gpu.json", text);
        EXPECT_TRUE(is_one_line_with(causes(), cause));
        EXPECT_TRUE(causes().starts_with(path + ": "));
    }
}

TEST_F(Machine, NamesAnyMalformedManifestOnceTheLoaderHasFailed) {
    install("radeon_icd.i686.json", "{");
    EXPECT_EQ(causes(), "");
    instance->adapter_count = 0;
    EXPECT_TRUE(is_one_line_with(causes(), "radeon_icd.i686.json: not a valid driver manifest"));
}

TEST_F(Machine, LeadsFromABareNvidiaCardToAWorkingOne) {
    plug("0x10de", "0x030200", false);
    EXPECT_TRUE(contains(causes(), "has no kernel driver"));
    plug("0x10de");
    EXPECT_TRUE(contains(causes(), "--gpus all"));
    pass_nvidia();
    install("nouveau_icd.json", manifest(LOADS));
    EXPECT_TRUE(is_one_line_with(causes(), "but no nvidia_icd.json"));
    EXPECT_TRUE(
        is_one_line_with(causes({"NVIDIA_DRIVER_CAPABILITIES=compute,utility"}), "(compute,utility) lacks graphics"));
    EXPECT_TRUE(is_one_line_with(causes({"NVIDIA_VISIBLE_DEVICES=all"}), "(not set) lacks graphics"));
    EXPECT_TRUE(is_one_line_with(causes({"NVIDIA_DRIVER_CAPABILITIES=compute,graphics"}), "but no nvidia_icd.json"));

    const std::string stray = dir.write("usr/local/nvidia/share/vulkan/icd.d/nvidia_icd.json", manifest(LOADS));
    EXPECT_TRUE(is_one_line_with(causes({"NVIDIA_VISIBLE_DEVICES=all"}),
                                 stray + " lies where the Vulkan loader does not look"));
    EXPECT_TRUE(is_one_line_with(causes({"VK_ICD_FILENAMES="}), "VK_ICD_FILENAMES is set and leaves it out"));
    EXPECT_TRUE(is_one_line_with(causes({"VK_ADD_DRIVER_FILES=" + stray, "VK_LOADER_DRIVERS_DISABLE=a,NVIDIA*"}),
                                 "skipped because of VK_LOADER_DRIVERS_DISABLE"));
    EXPECT_TRUE(is_one_line_with(causes({"VK_ADD_DRIVER_FILES=" + stray}), "libEGL.so.1"));
    offer(VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU, 0x10de);
    EXPECT_EQ(causes(), "");
}

TEST_F(Machine, MissesACardWhoseDriverIsInstalled) {
    install("nvidia_icd.json", manifest(LOADS));
    EXPECT_TRUE(is_one_line_with(causes(), "no card of theirs is in sight"));
    dir.write("proc/driver/nvidia/version", "");
    EXPECT_TRUE(is_one_line_with(causes(), "but no /dev/nvidia0"));
}

TEST_F(Machine, ExplainsASecondCardAndOneThatIsTooOld) {
    Adapter& adapter = offer(VK_PHYSICAL_DEVICE_TYPE_INTEGRATED_GPU, 0x8086);
    plug("0x8086");
    EXPECT_EQ(causes(), "");
    strcpy(adapter.properties.deviceName, "Old");
    strcpy(adapter.problem, "it lacks shaderInt64");
    EXPECT_TRUE(is_one_line_with(causes(), "Old cannot be used: it lacks shaderInt64"));
    pass_nvidia();
    EXPECT_TRUE(contains(causes(), "but no nvidia_icd.json"));
}

TEST_F(Machine, LeadsFromABareAmdCardToItsRenderNode) {
    plug("0x1002");
    EXPECT_TRUE(contains(causes(), "but no driver manifest for it"));
    install("radeon_icd.x86_64.json", manifest("libgone.so"));
    EXPECT_TRUE(contains(causes(), "cannot load libgone.so"));
    install("radeon_icd.x86_64.json", manifest(LOADS));
    EXPECT_TRUE(is_one_line_with(causes(), "--device /dev/dri"));
    const std::string node = dir.write("dev/dri/renderD128", "");
    EXPECT_TRUE(is_one_line_with(causes(), "loads but offers no device"));

    std::filesystem::permissions(node, std::filesystem::perms::none);
    std::filesystem::permissions(dir.root, std::filesystem::perms(0755));
    // Root may open anything.
    const bool is_root = geteuid() == 0;
    if (is_root && seteuid(65534) != 0) GTEST_SKIP() << "there is no other user to be";
    const std::string denied = causes();
    ASSERT_TRUE(!is_root || seteuid(0) == 0);
    EXPECT_TRUE(is_one_line_with(denied, "This user may not open " + node));
}

} // namespace
} // namespace vt
