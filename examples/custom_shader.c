/* Three robots share one material shader, each with its own parameters, and an effect inks the picture. Run it from the
 * project's root, with glslc on the path. */
#include <math.h>
#include <stdio.h>
#include <vitrine/app.h>
#include <vitrine/material.h>
#include <vitrine/world.h>

/* Passes a failure on to the loop. */
#define TRY(call)                                                                                                      \
    if (call) return error->code

/* These match the blocks of paint.frag and ink.frag. */
typedef struct Paint {
    float tint[3], stripes;
} Paint;

typedef struct Storage {
    float bubbles[2][4], time;
} Storage;

typedef struct Ink {
    float width, vignette;
} Ink;

typedef struct Show {
    vt_scene scene;
    vt_shader ink;
} Show;

static const Paint PAINTS[] = {{{0.8f, 0.03f, 0.03f}, 3}, {{0.02f, 0.5f, 0.08f}, 6}, {{0.02f, 0.1f, 0.8f}, 12}};

static vt_result init(vt_app* app, const vt_app_state* state, void* user, vt_error* error) {
    Show* show = user;
    vt_context* vt = state->context;
    vt_model robot;
    vt_model_desc file = {sizeof file, "examples/robot.glb"};
    TRY(vt_model_load(vt, &file, &robot, error));

    vt_material material;
    vt_material_desc paint = VT_MATERIAL_DEFAULTS;
    paint.roughness = 0.35f;
    paint.parameters = &PAINTS[0];
    paint.parameter_size = sizeof(Paint);
    vt_shader_desc surface = {sizeof surface, VT_SHADER_MATERIAL, .path = "examples/paint.frag"};
    vt_shader_desc effect = {sizeof effect, VT_SHADER_EFFECT, .path = "examples/ink.frag"};
    TRY(vt_shader_create(vt, &surface, &paint.shader, error));
    TRY(vt_shader_create(vt, &effect, &show->ink, error));
    TRY(vt_material_create(vt, &paint, &material, error));

    TRY(vt_scene_create_empty(vt, &show->scene, error));
    for (int i = 0; i < 3; i++) {
        vt_instance instance;
        vt_instance_desc place = {sizeof place, robot, .transform.translation = {1.3 * (i - 1)}};
        vt_play_desc idle = {sizeof idle, "idle", .loop = true, .speed = 0.8 + 0.2 * i};
        TRY(vt_instance_create(vt, show->scene, &place, &instance, error));
        TRY(vt_instance_play(vt, instance, &idle, error));
        TRY(vt_instance_set_material(vt, instance, vt_model_find(vt, robot, VT_LIST_MATERIALS, "paint"), material,
                                     error));
        TRY(vt_instance_set_parameters(vt, instance, material, &PAINTS[i], sizeof(Paint), error));
    }
    return VT_OK;
}

static vt_result draw(vt_app* app, const vt_app_state* state, void* user, vt_error* error) {
    const Show* show = user;
    const float time = (float)state->time, radius = fmodf(time, 4);
    const Storage storage = {{{-2, 0, 0, radius}, {2, 2, 0, radius}}, time};
    TRY(vt_context_set_storage(state->context, &storage, sizeof storage, error));
    TRY(vt_scene_advance(state->context, show->scene, state->delta, error));

    vt_camera camera = {sizeof camera, .eye = {0, 1.8, 6}, .target = {0, 0.85, 0}, .fov = 26};
    vt_render_desc look = {sizeof look,
                           &camera,
                           .ground = true,
                           .background = VT_BACKGROUND_COLOR,
                           .background_color = 0xf0e6d2,
                           .planes = VT_PLANE_COLOR | VT_PLANE_DEPTH};
    TRY(vt_render(state->context, show->scene, state->target, &look, error));

    const Ink ink = {fmaxf(1, (float)state->height / 240), 0.4f};
    vt_effect_desc effect = {sizeof effect, show->ink, &ink, sizeof ink};
    return vt_effect_draw(state->context, state->target, &effect, error);
}

int main(void) {
    Show show;
    vt_window_desc window = {sizeof window, "Custom shader"};
    vt_app_desc app = {sizeof app, .init = init, .draw = draw, .user = &show, .window = &window};
    vt_error error;
    if (vt_app_run(&app, &error) == VT_OK) return 0;
    fprintf(stderr, "%s\n", error.message);
    return 1;
}
