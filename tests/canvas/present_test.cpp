// Presents to a real window on a display of its own. What that display never does is played by a changed driver table.
#include "api/context.h"
#include "support/drawing.h"

#define GLFW_INCLUDE_NONE
#include <GLFW/glfw3.h>
#include <dlfcn.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>
#include <vitrine/canvas.h>

#define GLFW(name) reinterpret_cast<decltype(&glfw##name)>(dlsym(dlopen("libglfw.so.3", RTLD_NOW), "glfw" #name))

namespace vt {
namespace {

struct Display {
    pid_t server;

    Display() {
        int ends[2];
        if (pipe(ends) != 0) throw std::runtime_error("cannot make a pipe");
        const std::string end = std::to_string(ends[1]);
        server = fork();
        if (server < 0) throw std::runtime_error("cannot fork");
        if (server == 0) {
            prctl(PR_SET_PDEATHSIG, SIGTERM);
            execlp("Xvfb", "Xvfb", "-displayfd", end.c_str(), "-screen", "0", "200x150x24", "-nolisten", "tcp",
                   nullptr);
            _exit(1);
        }
        close(ends[1]);
        std::string name = ":";
        for (char digit; read(ends[0], &digit, 1) == 1 && digit != '\n';) name += digit;
        close(ends[0]);
        if (name == ":") throw std::runtime_error("Xvfb did not start");
        setenv("DISPLAY", name.c_str(), 1);
        unsetenv("WAYLAND_DISPLAY");
        unsetenv("XDG_RUNTIME_DIR");
    }
    ~Display() {
        kill(server, SIGTERM);
        waitpid(server, nullptr, 0);
        unsetenv("DISPLAY");
    }
};

struct Driver {
    Vulkan real;
    VkSwapchainCreateInfoKHR chain; // the last that was made
    u32 chains, presents;
    VkResult next_acquire, next_present;
    bool is_minimised;
} driver;

void watch(Vulkan* vk) {
    driver = {*vk};
    vk->CreateSwapchainKHR = [](VkDevice device, const VkSwapchainCreateInfoKHR* info, auto... rest) {
        driver.chain = *info;
        driver.chains++;
        return driver.real.CreateSwapchainKHR(device, info, rest...);
    };
    vk->AcquireNextImageKHR = [](auto... given) {
        return driver.next_acquire ? std::exchange(driver.next_acquire, VK_SUCCESS)
                                   : driver.real.AcquireNextImageKHR(given...);
    };
    vk->QueuePresentKHR = [](auto... given) {
        const VkResult result = driver.real.QueuePresentKHR(given...);
        driver.presents++;
        return driver.next_present ? std::exchange(driver.next_present, VK_SUCCESS) : result;
    };
    vk->GetPhysicalDeviceSurfaceCapabilitiesKHR = [](VkPhysicalDevice adapter, VkSurfaceKHR surface,
                                                     VkSurfaceCapabilitiesKHR* limits) {
        const VkResult result = driver.real.GetPhysicalDeviceSurfaceCapabilitiesKHR(adapter, surface, limits);
        if (driver.is_minimised) limits->currentExtent = {};
        return result;
    };
}

uint64_t make_surface(VkInstance instance, void* window) {
    VkSurfaceKHR surface = VK_NULL_HANDLE;
    GLFW(CreateWindowSurface)(instance, static_cast<GLFWwindow*>(window), nullptr, &surface);
    return bit_cast<u64>(surface);
}

TEST(Presenting, SwitchesModesAndSurvivesWhatHappensToAWindow) {
    const Display display;
    ASSERT_TRUE(dlopen("libglfw.so.3", RTLD_NOW) && GLFW(Init)());
    defer { GLFW(Terminate)(); };
    GLFW(WindowHint)(GLFW_CLIENT_API, GLFW_NO_API);
    GLFWwindow* window = GLFW(CreateWindow)(64, 48, "", nullptr, nullptr);
    ASSERT_TRUE(window);

    vt_error error;
    vt_context* context;
    vt_target target;
    vt_canvas canvas;
    const vt_context_desc options = {
        .struct_size = sizeof options, .no_cache = true, .windows = true, .validate = true};
    const vt_target_desc size = {sizeof size, 64, 48, 1, make_surface, window};
    const vt_canvas_desc font = {sizeof font, "builtin"};
    check(vt_context_create(&options, &context, &error), error);
    defer { EXPECT_EQ(vt_context_destroy(context), VT_OK); };
    check(vt_target_create(context, &size, &target, &error), error);
    check(vt_canvas_create(context, &font, &canvas, &error), error);
    watch(&context->renderer.device.vk);
    // Gives how many swapchains it made, and how many pictures it presented.
    auto show = [&] {
        driver.chains = driver.presents = 0;
        check(vt_canvas_draw(context, canvas, target, nullptr, &error), error);
        check(vt_target_present(context, target, &error), error);
        return std::pair<int, int>(driver.chains, driver.presents);
    };
    EXPECT_EQ(show(), std::pair(1, 1));

    vt_target_info info = {sizeof info};
    check(vt_target_describe(context, target, &info, &error), error);
    EXPECT_EQ(info.present_mode, VT_PRESENT_VSYNC);
    EXPECT_TRUE(info.present_modes >> VT_PRESENT_VSYNC & 1);
    for (const auto& [mode, native] : {std::pair{VT_PRESENT_MAILBOX, VK_PRESENT_MODE_MAILBOX_KHR},
                                       {VT_PRESENT_IMMEDIATE, VK_PRESENT_MODE_IMMEDIATE_KHR},
                                       {VT_PRESENT_VSYNC, VK_PRESENT_MODE_FIFO_KHR}}) {
        const bool exists = info.present_modes >> mode & 1;
        EXPECT_EQ(vt_target_set_present_mode(context, target, mode, &error), exists ? VT_OK : VT_ERROR_UNSUPPORTED);
        if (!exists) continue;
        show();
        EXPECT_EQ(driver.chain.presentMode, native);
        EXPECT_EQ(show(), std::pair(0, 1));
        check(vt_target_describe(context, target, &info, &error), error);
        EXPECT_EQ(info.present_mode, mode);
    }

    GLFW(SetWindowSize)(window, 100, 80);
    int width, height;
    GLFW(GetFramebufferSize)(window, &width, &height);
    check(vt_target_resize(context, target, width, height, &error), error);
    EXPECT_EQ(show(), std::pair(1, 1));
    EXPECT_EQ(driver.chain.imageExtent.width, 100u);

    driver.next_acquire = VK_ERROR_OUT_OF_DATE_KHR;
    EXPECT_EQ(show(), std::pair(1, 1));
    for (const VkResult result : {VK_ERROR_OUT_OF_DATE_KHR, VK_SUBOPTIMAL_KHR}) {
        driver.next_present = result;
        EXPECT_EQ(show(), std::pair(1, 2));
    }

    EXPECT_EQ(vt_target_resize(context, target, 0, 0, &error), VT_ERROR_ARGUMENT);
    driver.is_minimised = true;
    driver.next_acquire = VK_ERROR_OUT_OF_DATE_KHR;
    for (u32 i = 0; i < 2; i++) EXPECT_EQ(show(), std::pair(0, 0));
    driver.is_minimised = false;
    EXPECT_EQ(show(), std::pair(1, 1));

    driver.next_acquire = VK_ERROR_SURFACE_LOST_KHR;
    EXPECT_EQ(vt_target_present(context, target, &error), VT_ERROR_NO_DEVICE);
    GLFW(DestroyWindow)(window);
    for (u32 i = 0; i < 2; i++) EXPECT_EQ(vt_target_present(context, target, &error), VT_ERROR_NO_DEVICE);
    EXPECT_STREQ(error.message, "cannot show the picture: the window is gone");
}

} // namespace
} // namespace vt
