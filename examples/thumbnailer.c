/* Writes a square picture of each model, with no window and no loop:  thumbnailer SIZE MODEL PNG [MODEL PNG]... */
#include <stdio.h>
#include <stdlib.h>
#include <vitrine/vitrine.h>

static vt_result write_picture(vt_context* vt, vt_model model, vt_target target, const char* path, vt_error* error) {
    vt_scene_desc content = {sizeof content, model};
    vt_render_desc look = {sizeof look, .ground = true};
    vt_scene scene;
    if (vt_scene_create(vt, &content, &scene, error)) return error->code;
    vt_result result = vt_render(vt, scene, target, &look, error);
    vt_scene_release(vt, scene);
    return result ? result : vt_target_save_png(vt, target, path, error);
}

static vt_result make_thumbnail(vt_context* vt, vt_target target, const char* from, const char* to, vt_error* error) {
    vt_model_desc file = {sizeof file, from, .cache = VT_CACHE_READ_ONLY};
    vt_model model;
    if (vt_model_load(vt, &file, &model, error)) return error->code;
    vt_result result = write_picture(vt, model, target, to, error);
    vt_model_release(vt, model);
    return result;
}

static int complain(const vt_error* error) {
    fprintf(stderr, "%s\n", error->message);
    return 1;
}

int main(int argc, char** argv) {
    char* end = NULL;
    const long size = argc > 1 ? strtol(argv[1], &end, 10) : 0;
    if (argc < 4 || argc % 2 != 0 || *end || size < 1 || size > 8192) {
        fprintf(stderr, "usage: thumbnailer SIZE MODEL PNG [MODEL PNG]...\nSIZE is from 1 to 8192.\n");
        return 2;
    }
    vt_target_desc square = {sizeof square, (uint32_t)size, (uint32_t)size};
    vt_context* vt;
    vt_target target;
    vt_error error;
    int status = 0;
    if (vt_context_create(NULL, &vt, &error)) return complain(&error);
    if (vt_target_create(vt, &square, &target, &error)) {
        status = complain(&error);
    } else {
        /* A bad file does not stop the rest. */
        for (int i = 2; i < argc; i += 2)
            if (make_thumbnail(vt, target, argv[i], argv[i + 1], &error)) status = complain(&error);
    }
    vt_context_destroy(vt);
    return status;
}
