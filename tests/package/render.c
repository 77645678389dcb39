/* A user's program, in C99. It draws the test's card, which is orange and spans -1 to 1, and checks the pixels. It uses
 * only what the oldest headers of tests/abi have, and is also built against each of them. */
#include <vitrine/vitrine.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { GUARD_SIZE = 256, GUARD_BYTE = 0xa5, SIDE = 16 };

#define REQUIRE(condition) require(condition, #condition)
#define SUCCEED(call) require((call) == VT_OK, #call)
#define GUARDED(type) ((type*)guarded(sizeof(type), #type))
#define SIZED(type) ((type*)sized(GUARDED(type), sizeof(type)))

static vt_error* error;
static struct {
    const unsigned char* bytes;
    const char* after;
} guards[32];
static int guard_count;

static void require(bool holds, const char* what) {
    if (holds) return;
    fprintf(stderr, "failed: %s\n%s\n", what, error ? error->message : "");
    exit(1);
}

/* Zeros, and then bytes that show a write past the end, and that are nonsense to a library which reads there. */
static void* guarded(size_t size, const char* type) {
    unsigned char* memory = calloc(1, size + GUARD_SIZE);
    REQUIRE(memory != NULL);
    guards[guard_count].bytes = memset(memory + size, GUARD_BYTE, GUARD_SIZE);
    guards[guard_count++].after = type;
    return memory;
}

static void* sized(void* memory, uint32_t size) { return memcpy(memory, &size, sizeof size); }

static void check_pixels(const vt_pixels* pixels) {
    static const int CARD[4] = {200, 100, 50, 255}, BACKGROUND[4] = {0x10, 0x20, 0x30, 255};
    REQUIRE(pixels->width == SIDE && pixels->height == SIDE);
    /* The view spans 2 * tan(45 degrees) either way, so the card fills the middle half. */
    for (int y = 0; y < SIDE; y++) {
        for (int x = 0; x < SIDE; x++) {
            const int* expected = x >= 4 && x < 12 && y >= 4 && y < 12 ? CARD : BACKGROUND;
            for (int c = 0; c < 4; c++) REQUIRE(abs(pixels->rgba[4 * (y * SIDE + x) + c] - expected[c]) <= 2);
        }
    }
}

static void check_descriptions(vt_context* context, vt_model model, vt_scene scene) {
    vt_model_info* about_model = SIZED(vt_model_info);
    vt_scene_info* about_scene = SIZED(vt_scene_info);
    vt_device_info* device = SIZED(vt_device_info);
    vt_frame_stats* stats = SIZED(vt_frame_stats);
    vt_camera* framed = SIZED(vt_camera);
    SUCCEED(vt_model_describe(context, model, about_model, error));
    REQUIRE(strcmp(about_model->generator, "card") == 0);
    SUCCEED(vt_scene_describe(context, scene, about_scene, error));
    REQUIRE(about_scene->triangles == 2 && about_scene->min[0] == -1 && about_scene->max[1] == 1);
    SUCCEED(vt_context_device(context, device, error));
    REQUIRE(device->name[0] != 0);
    SUCCEED(vt_context_stats(context, stats, error));
    REQUIRE(stats->pass_count <= VT_MAX_PASSES && stats->struct_size == sizeof *stats);
    SUCCEED(vt_scene_frame(context, scene, SIZED(vt_framing), framed, error));
    REQUIRE(framed->eye[2] > 1);
    SUCCEED(vt_cache_describe(context, SIZED(vt_cache_info), error));
}

int main(int argc, char** argv) {
    vt_context* context;
    vt_scene scene;
    vt_target target;
    vt_model_desc* file = SIZED(vt_model_desc);
    vt_scene_desc* content = SIZED(vt_scene_desc);
    vt_target_desc* size = SIZED(vt_target_desc);
    vt_camera* camera = SIZED(vt_camera);
    vt_render_desc* look = SIZED(vt_render_desc);
    vt_pixels* pixels = SIZED(vt_pixels);
    error = GUARDED(vt_error);
    REQUIRE(argc == 2);

    file->path = argv[1];
    file->cache = VT_CACHE_NONE;
    size->width = size->height = SIDE;
    camera->orthographic = true;
    camera->eye[2] = 2;
    camera->fov = 90;
    look->camera = camera;
    look->tonemap = VT_TONEMAP_LINEAR;
    look->background = VT_BACKGROUND_COLOR;
    look->background_color = 0x102030;

    SUCCEED(vt_context_create(SIZED(vt_context_desc), &context, error));
    SUCCEED(vt_model_load(context, file, &content->model, error));
    SUCCEED(vt_scene_create(context, content, &scene, error));
    SUCCEED(vt_target_create(context, size, &target, error));
    SUCCEED(vt_render(context, scene, target, look, error));
    SUCCEED(vt_target_read(context, target, pixels, error));
    check_pixels(pixels);
    check_descriptions(context, content->model, scene);
    vt_scene_release(context, scene);
    REQUIRE(vt_render(context, scene, target, look, error) == VT_ERROR_ARGUMENT && error->code == VT_ERROR_ARGUMENT);
    SUCCEED(vt_context_destroy(context));

    for (int i = 0; i < guard_count; i++)
        for (int j = 0; j < GUARD_SIZE; j++) require(guards[i].bytes[j] == GUARD_BYTE, guards[i].after);
    puts("ok");
    return 0;
}
