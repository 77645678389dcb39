#include <stdio.h>
#include <vitrine/app.h>
#include <vitrine/world.h>

static vt_scene scene;
static vt_camera camera = {sizeof camera};

static vt_result init(vt_app* app, const vt_app_state* state, void* path, vt_error* error) {
    vt_model_desc file = {sizeof file, path};
    vt_scene_desc content = {sizeof content};
    vt_play_desc clip = {sizeof clip, .loop = true};
    vt_framing framing = {sizeof framing, .whole_animation = true, .azimuth = 28, .elevation = 20};
    if (vt_model_load(state->context, &file, &content.model, error)) return error->code;
    if (vt_scene_create(state->context, &content, &scene, error)) return error->code;
    vt_instance_play(state->context, vt_scene_instance(state->context, scene, 0), &clip, NULL); /* if it has one */
    return vt_scene_frame(state->context, scene, &framing, &camera, error);
}

static vt_result draw(vt_app* app, const vt_app_state* state, void* path, vt_error* error) {
    vt_render_desc look = {sizeof look, &camera, .ground = true, .background = VT_BACKGROUND_COLOR, 0xd9dce1};
    if (vt_scene_advance(state->context, scene, state->delta, error)) return error->code;
    return vt_render(state->context, scene, state->target, &look, error);
}

int main(int argc, char** argv) {
    vt_app_desc app = {sizeof app, .init = init, .draw = draw, .user = argc > 1 ? argv[1] : "models/demo.glb"};
    vt_error error = {VT_OK};
    if (vt_app_run(&app, &error)) fprintf(stderr, "%s\n", error.message);
    return error.code != VT_OK;
}
