/* Two robots race for gems on an island, each in a view of its own. WASD and the arrows steer, P pauses and Escape
 * quits. Run it from the project's root. */
#include <math.h>
#include <stdio.h>
#include <vitrine/app.h>
#include <vitrine/material.h>
#include <vitrine/mesh.h>
#include <vitrine/world.h>

/* Passes a failure on to the loop. */
#define TRY(call)                                                                                                      \
    if (call) return error->code
#define COUNT(array) (sizeof(array) / sizeof *(array))

#define TURN 6.283185307179586
#define SHORE 9.0       /* how far from the centre a robot can go */
#define SPEED 2.4       /* units a second */
#define CLIP_SPEED 1.44 /* at which the feet of the walk do not slide */

enum { TREES = 16, GEMS = 12 };

typedef struct Spot {
    double x, z, heading;
} Spot;

typedef struct Player {
    const char *name, *hint;
    uint32_t keys[4]; /* left, right, away, nearer */
    uint32_t color;
    Spot now, before; /* the last tick's ends, which a frame blends */
    Spot camera, camera_before;
    vt_instance robot;
    bool walks;
    int score;
} Player;

typedef struct Game {
    Player players[2];
    vt_scene scene;
    vt_instance gems[GEMS];
    bool taken[GEMS];
    vt_canvas hud;
    vt_texture gem_sprite;
} Game;

/* ---- Models made in code ----------------------------------------------------------------------------------------- */

typedef struct Ring {
    float radius, height;
    uint32_t color; /* 0xRRGGBBAA, of the band that leads up to it */
} Ring;

static const Ring SEA[] = {{16, -0.4f}, {0, -0.4f, 0x3fb4d8ff}};
static const Ring ISLAND[] = {{11.4f, -0.5f}, {10, -0.15f, 0xf2dca6ff}, {9.7f, 0, 0x5c9046ff}};
static const Ring LAWN[] = {{9.7f, 0}, {0, 0, 0x74a852ff}};
static const Ring TREE[] = {{0.16f, 0},
                            {0.12f, 0.5f, 0x8a5a3aff},
                            {0.75f, 0.45f, 0x1f6040ff},
                            {0.3f, 1.2f, 0x2f8552ff},
                            {0.55f, 1.15f, 0x1f6040ff},
                            {0, 2.1f, 0x3f9c5cff}};
static const Ring GEM[] = {{0, -0.28f}, {0.26f, 0.05f, 0xff2f7cff}, {0.15f, 0.19f, 0xff6fa8ff}, {0, 0.19f, 0xffc0daff}};

static void to_linear(uint32_t color, float* rgba) {
    for (int i = 0; i < 4; i++) rgba[i] = powf((float)(color >> (24 - 8 * i) & 255) / 255, 2.2f);
}

/* Turns a profile about the Y axis. With no normals, it is shaded flat. */
static vt_result lathe(vt_context* vt, const Ring* rings, size_t count, int sides, vt_model* model, vt_error* error) {
    enum { MOST = 512 };
    static const int CORNERS[6][2] = {{0, -1}, {1, -1}, {1, 0}, {0, -1}, {1, 0}, {0, 0}};
    float positions[MOST][3], uvs[MOST][2], colors[MOST][4];
    uint32_t n = 0;
    for (const Ring* band = rings + 1; band < rings + count; band++) {
        for (int i = 0; i < 6 * sides && n < MOST; i++, n++) {
            const Ring ring = band[CORNERS[i % 6][1]];
            const int side = (i / 6 + CORNERS[i % 6][0]) % sides;
            positions[n][0] = ring.radius * (float)sin(TURN * side / sides);
            positions[n][1] = ring.height;
            positions[n][2] = ring.radius * (float)cos(TURN * side / sides);
            uvs[n][0] = positions[n][0] / 2;
            uvs[n][1] = positions[n][2] / 2;
            to_linear(band->color, colors[n]);
        }
    }
    vt_mesh_desc mesh = {sizeof mesh, VT_TOPOLOGY_TRIANGLES, n, *positions, .uvs = *uvs, .colors = *colors};
    return vt_model_create(vt, &mesh, 1, model, error);
}

static vt_transform stand(Spot spot, double height, double size) {
    return (vt_transform){
        {spot.x, height, spot.z}, {0, sin(spot.heading / 2), 0, cos(spot.heading / 2)}, {size, size, size}};
}

static vt_result place(vt_context* vt, vt_scene scene, vt_model model, vt_transform where, vt_instance* instance,
                       vt_error* error) {
    vt_instance_desc desc = {sizeof desc, model, .transform = where};
    return vt_instance_create(vt, scene, &desc, instance, error);
}

static Spot polar(double radius, double turns) {
    return (Spot){radius * sin(TURN * turns), radius * cos(TURN * turns)};
}
static Spot tree_spot(int i) { return i < 3 ? polar(0.9, i / 3.0) : polar(8 + 0.6 * sin(5 * i), 0.05 + i / 20.0); }
static Spot gem_spot(int i) { return polar(i % 2 ? 4 : 6, (i + 0.5) / GEMS); }

static vt_result make_island(vt_context* vt, vt_scene scene, vt_error* error) {
    vt_model sea, island, lawn, tree;
    vt_instance instance;
    TRY(lathe(vt, SEA, COUNT(SEA), 40, &sea, error));
    TRY(lathe(vt, ISLAND, COUNT(ISLAND), 40, &island, error));
    TRY(lathe(vt, LAWN, COUNT(LAWN), 40, &lawn, error));
    TRY(lathe(vt, TREE, COUNT(TREE), 7, &tree, error));
    for (int i = 0; i < TREES; i++)
        TRY(place(vt, scene, tree, stand(tree_spot(i), 0, 0.9 + 0.2 * sin(3 * i)), &instance, error));
    TRY(place(vt, scene, sea, (vt_transform){.scale = {2, 1, 2}}, &instance, error));
    TRY(place(vt, scene, island, (vt_transform){0}, &instance, error));
    TRY(place(vt, scene, lawn, (vt_transform){0}, &instance, error));

    uint8_t texels[64][64][4];
    for (int y = 0; y < 64; y++)
        for (int x = 0; x < 64 * 4; x++) texels[y][x / 4][x % 4] = x % 4 == 3 || (x < 128) == (y < 32) ? 255 : 234;
    vt_texture_desc checks = {sizeof checks, 64, 64, **texels};
    vt_material_desc mown = VT_MATERIAL_DEFAULTS;
    vt_material material;
    TRY(vt_texture_create(vt, &checks, &mown.base_color_map.texture, error));
    TRY(vt_material_create(vt, &mown, &material, error));
    return vt_instance_set_material(vt, instance, VT_MATERIAL_ALL, material, error);
}

/* The HUD's sprite is a picture of the same model, drawn once into a target of its own. */
static vt_result make_gems(vt_context* vt, Game* game, vt_error* error) {
    vt_scene_desc alone = {sizeof alone};
    TRY(lathe(vt, GEM, COUNT(GEM), 6, &alone.model, error));
    for (int i = 0; i < GEMS; i++) TRY(place(vt, game->scene, alone.model, (vt_transform){0}, &game->gems[i], error));

    vt_scene scene;
    vt_target target;
    vt_target_desc size = {sizeof size, 64, 64};
    TRY(vt_scene_create(vt, &alone, &scene, error));
    TRY(vt_target_create(vt, &size, &target, error));
    TRY(vt_render(vt, scene, target, NULL, error));
    vt_scene_release(vt, scene);
    return vt_texture_from_target(vt, target, &game->gem_sprite, error);
}

static vt_result make_player(vt_context* vt, vt_scene scene, vt_model robot, Player* player, vt_error* error) {
    vt_material material;
    vt_material_desc paint = VT_MATERIAL_DEFAULTS;
    vt_play_desc idle = {sizeof idle, "idle", .loop = true};
    paint.roughness = 0.3f;
    to_linear(player->color, paint.base_color);
    player->before = player->camera = player->camera_before = player->now;
    TRY(place(vt, scene, robot, stand(player->now, 0, 1), &player->robot, error));
    TRY(vt_material_create(vt, &paint, &material, error));
    const uint32_t painted = vt_model_find(vt, robot, VT_LIST_MATERIALS, "paint");
    TRY(vt_instance_set_material(vt, player->robot, painted, material, error));
    return vt_instance_play(vt, player->robot, &idle, error);
}

static vt_result init(vt_app* app, const vt_app_state* state, void* user, vt_error* error) {
    Game* game = user;
    vt_context* vt = state->context;
    vt_model robot;
    vt_model_desc file = {sizeof file, "examples/robot.glb"};
    TRY(vt_model_load(vt, &file, &robot, error));
    TRY(vt_scene_create_empty(vt, &game->scene, error));
    TRY(make_island(vt, game->scene, error));
    TRY(make_gems(vt, game, error));
    for (int i = 0; i < 2; i++) TRY(make_player(vt, game->scene, robot, &game->players[i], error));
    return vt_canvas_create(vt, NULL, &game->hud, error);
}

/* ---- The rules, at a fixed step ---------------------------------------------------------------------------------- */

static double apart(Spot a, Spot b) { return hypot(a.x - b.x, a.z - b.z); }

static Spot between(Spot a, Spot b, double t) {
    return (Spot){a.x + (b.x - a.x) * t, a.z + (b.z - a.z) * t, a.heading + remainder(b.heading - a.heading, TURN) * t};
}

/* Moves a spot straight away from a centre, or towards it, until it is between those distances from it. */
static void confine(Spot* spot, Spot centre, double least, double most) {
    const double distance = apart(*spot, centre);
    centre.heading = spot->heading;
    if (distance > 0) *spot = between(centre, *spot, fmin(fmax(distance, least), most) / distance);
}

static vt_result steer(vt_app* app, const vt_app_state* state, Player* player, Spot rival, vt_error* error) {
    const int x = vt_app_key_held(app, player->keys[1]) - vt_app_key_held(app, player->keys[0]);
    const int z = vt_app_key_held(app, player->keys[3]) - vt_app_key_held(app, player->keys[2]);
    const bool walks = x || z;
    Spot* now = &player->now;
    player->before = *now;
    player->camera_before = player->camera;
    if (walks) {
        now->x += SPEED * state->step * x / hypot(x, z);
        now->z += SPEED * state->step * z / hypot(x, z);
        now->heading += remainder(atan2(x, z) - now->heading, TURN) * 12 * state->step;
        for (int i = 0; i < TREES; i++) confine(now, tree_spot(i), 0.9, INFINITY);
        confine(now, rival, 0.9, INFINITY);
        confine(now, (Spot){0}, 0, SHORE);
    }
    player->camera = between(player->camera, *now, 5 * state->step);
    if (walks == player->walks) return VT_OK;
    player->walks = walks;
    vt_play_desc clip = {sizeof clip, walks ? "walk" : "idle", .loop = true, .speed = walks ? SPEED / CLIP_SPEED : 1,
                         .fade = 0.2};
    return vt_instance_play(state->context, player->robot, &clip, error);
}

static void read_keys(vt_app* app, const vt_app_state* state) {
    for (const vt_event* event; (event = vt_app_next_event(app));) {
        if (event->kind != VT_EVENT_KEY_DOWN || event->repeat) continue;
        if (event->key == 'p') vt_app_pause(app, !state->paused);
        if (event->key == VT_KEY_ESCAPE) vt_app_quit(app);
    }
}

static vt_result tick(vt_app* app, const vt_app_state* state, void* user, vt_error* error) {
    Game* game = user;
    read_keys(app, state);
    for (int p = 0; p < 2; p++) {
        Player* player = &game->players[p];
        TRY(steer(app, state, player, game->players[1 - p].now, error));
        for (int i = 0; i < GEMS; i++) {
            if (game->taken[i] || apart(player->now, gem_spot(i)) > 0.7) continue;
            game->taken[i] = true;
            player->score++;
            TRY(vt_instance_set_shown(state->context, game->gems[i], false, error));
        }
    }
    return VT_OK;
}

/* ---- The picture, at any rate ------------------------------------------------------------------------------------ */

static void draw_disc(vt_context* vt, vt_canvas hud, float x, float y, float radius, uint32_t color) {
    vt_rect_style disc = {sizeof disc, color, radius};
    vt_canvas_rect(vt, hud, (vt_rect){x - radius, y - radius, 2 * radius, 2 * radius}, &disc);
}

static void draw_map(vt_context* vt, const Game* game, float x, float y) {
    const float zoom = 7;
    draw_disc(vt, game->hud, x, y, 80, 0x18202cff);
    draw_disc(vt, game->hud, x, y, 74, 0x4d7a48ff);
    for (int i = 0; i < GEMS; i++) {
        const vt_rect rect = {x + zoom * (float)gem_spot(i).x - 8, y + zoom * (float)gem_spot(i).z - 8, 16, 16};
        if (!game->taken[i]) vt_canvas_image(vt, game->hud, rect, game->gem_sprite, NULL);
    }
    for (const Player* player = game->players; player < game->players + 2; player++) {
        const vt_point at = {x + zoom * (float)player->now.x, y + zoom * (float)player->now.z};
        draw_disc(vt, game->hud, at.x, at.y, 11, 0xffffffff);
        draw_disc(vt, game->hud, at.x, at.y, 8, player->color);
    }
}

static void draw_card(vt_context* vt, const Game* game, const Player* player, float x) {
    vt_rect_style card = {sizeof card, 0x18202ce0, 14};
    vt_text_style name = {sizeof name, player->color, 24}, hint = {sizeof hint, 0xb8c2d0ff, 15};
    vt_text_style score = {sizeof score, .size = 34, .anchor = VT_ANCHOR_MIDDLE};
    char number[16];
    snprintf(number, sizeof number, "%d", player->score);
    vt_canvas_rect(vt, game->hud, (vt_rect){x, 20, 250, 72}, &card);
    vt_canvas_text(vt, game->hud, x + 18, 29, player->name, &name);
    vt_canvas_text(vt, game->hud, x + 18, 62, player->hint, &hint);
    vt_canvas_image(vt, game->hud, (vt_rect){x + 140, 30, 52, 52}, game->gem_sprite, NULL);
    vt_canvas_text(vt, game->hud, x + 196, 56, number, &score);
}

/* The HUD is laid out for a height of 720 units. */
static vt_result draw_hud(const vt_app_state* state, const Game* game, vt_error* error) {
    vt_context* vt = state->context;
    const float scale = (float)state->height / 720, middle = (float)state->width / scale / 2;
    vt_rect_style ink = {sizeof ink, 0x18202cff}, plate = {sizeof plate, 0x18202cff, 20};
    vt_text_style banner = {sizeof banner, .size = 44, .align = VT_ALIGN_CENTER, .anchor = VT_ANCHOR_MIDDLE};
    vt_canvas_reset(vt, game->hud, scale);
    vt_canvas_rect(vt, game->hud, (vt_rect){middle - 3, 0, 6, 720}, &ink);
    draw_card(vt, game, &game->players[0], 20);
    draw_card(vt, game, &game->players[1], 2 * middle - 270);
    draw_map(vt, game, middle, 620);
    if (state->paused || game->players[0].score + game->players[1].score == GEMS) {
        vt_canvas_rect(vt, game->hud, (vt_rect){middle - 170, 315, 340, 90}, &plate);
        vt_canvas_text(vt, game->hud, middle, 360, state->paused ? "Paused" : "All found!", &banner);
    }
    return vt_canvas_draw(vt, game->hud, state->target, NULL, error);
}

static vt_result draw_view(const vt_app_state* state, const Game* game, uint32_t side, vt_error* error) {
    const Player* player = &game->players[side];
    const Spot at = between(player->camera_before, player->camera, state->blend);
    const uint32_t left = side * state->width / 2, right = (side + 1) * state->width / 2;
    vt_camera camera = {sizeof camera, .eye = {at.x, 4.6, at.z + 6.4}, .target = {at.x, 0.8, at.z}};
    vt_render_desc look = {sizeof look, &camera, .background = VT_BACKGROUND_COLOR, .background_color = 0x3fb4d8,
                           .region = {left, 0, right - left, state->height}};
    return left == right ? VT_OK : vt_render(state->context, game->scene, state->target, &look, error);
}

static vt_result draw(vt_app* app, const vt_app_state* state, void* user, vt_error* error) {
    const Game* game = user;
    read_keys(app, state); /* they come here in a pause */
    for (const Player* player = game->players; player < game->players + 2; player++) {
        const vt_transform where = stand(between(player->before, player->now, state->blend), 0, 1);
        TRY(vt_instance_set_transform(state->context, player->robot, &where, error));
    }
    for (int i = 0; i < GEMS; i++) {
        const Spot spot = {gem_spot(i).x, gem_spot(i).z, 2 * state->time + i};
        const vt_transform where = stand(spot, 0.55 + 0.08 * sin(3 * state->time + i), 1);
        TRY(vt_instance_set_transform(state->context, game->gems[i], &where, error));
    }
    TRY(vt_scene_advance(state->context, game->scene, state->delta, error));
    TRY(draw_view(state, game, 0, error));
    TRY(draw_view(state, game, 1, error));
    return draw_hud(state, game, error);
}

int main(void) {
    Game game = {{{"Amber", "W A S D", {'a', 'd', 'w', 's'}, 0xf7a21bff, {-5, 0}},
                  {"Azure", "Arrow keys", {VT_KEY_LEFT, VT_KEY_RIGHT, VT_KEY_UP, VT_KEY_DOWN}, 0x4a9cffff, {5, 0}}}};
    vt_window_desc window = {sizeof window, "Split screen"};
    vt_app_desc app = {sizeof app, init, tick, draw, .user = &game, .window = &window};
    vt_error error;
    if (vt_app_run(&app, &error) == VT_OK) return 0;
    fprintf(stderr, "%s\n", error.message);
    return 1;
}
