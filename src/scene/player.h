// The clocks and fades of the clips that one pose plays. Times are in seconds.
#pragma once

#include "scene/pose.h"

namespace vt {

struct Clip {
    u32 animation;
    TimeRange range;
    bool loops;
    bool runs_backwards; // as it last did, if it is paused
    bool is_stopped;     // it goes when it has faded out
    f64 time;
    f64 speed;
    f64 weight;
    f64 final_weight;
    f64 fade_left;
};

// `Player player = {};` plays nothing.
struct Player {
    u32 count;
    Clip clips[MAX_CLIPS]; // by animation, so that a blend does not depend on which started first
};

struct PlayRequest {
    u32 animation;
    bool loops;
    bool keeps_others;
    f64 speed;
    f64 weight;
    f64 fade;
};

// A clip that is fading out may be dropped to make room. Fails, and changes nothing, when there is none.
[[nodiscard]] bool player_play(Player* player, const Model& model, const PlayRequest& request);
// NONE stands for all.
void player_stop(Player* player, u32 animation, f64 fade);
void player_advance(Player* player, f64 seconds);
// Null when it is not there.
Clip* player_find(Player* player, u32 animation);
Mix player_mix(const Player& player);

// Wraps or clamps the time.
void clip_seek(Clip* clip, f64 time);
void clip_set_speed(Clip* clip, f64 speed);
void clip_fade(Clip* clip, f64 weight, f64 seconds);
bool clip_has_ended(const Clip& clip);

} // namespace vt
