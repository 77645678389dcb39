#include "scene/player.h"

namespace vt {
namespace {

// Sums of steps such as 1/60 fall short of a whole by rounding, which must not cost another frame.
constexpr f64 TIME_SLACK = 1e-9;

void drop_faded(Player* player) {
    u32 kept = 0;
    for (u32 i = 0; i < player->count; i++)
        if (!player->clips[i].is_stopped || player->clips[i].fade_left > 0) player->clips[kept++] = player->clips[i];
    player->count = kept;
}

// One that is fading out already is never held up.
void stop(Clip* clip, f64 fade) {
    clip_fade(clip, 0, clip->is_stopped ? min(fade, clip->fade_left) : fade);
    clip->is_stopped = true;
}

bool make_room(Player* player) {
    if (player->count < MAX_CLIPS) return true;
    Clip* faintest = nullptr;
    for (Clip& clip : player->clips)
        if (clip.is_stopped && (!faintest || clip.weight < faintest->weight)) faintest = &clip;
    if (faintest) stop(faintest, 0);
    drop_faded(player);
    return faintest != nullptr;
}

Clip* insert(Player* player, const Model& model, u32 animation) {
    u32 at = player->count++;
    for (; at > 0 && player->clips[at - 1].animation > animation; at--) player->clips[at] = player->clips[at - 1];
    player->clips[at] = {animation, animation_range(model, animation)};
    return &player->clips[at];
}

} // namespace

bool player_play(Player* player, const Model& model, const PlayRequest& request) {
    for (u32 i = 0; !request.keeps_others && i < player->count; i++) {
        Clip* other = &player->clips[i];
        if (other->animation == request.animation) continue;
        // All fade at one pace, so that weights which sum to 1 go on doing so and the rest pose never shows through.
        clip_fade(other, 0, request.fade);
        other->is_stopped = true;
    }
    drop_faded(player);
    Clip* clip = player_find(player, request.animation);
    const bool starts = !clip || clip_has_ended(*clip);
    if (!clip && !make_room(player)) return false;
    if (!clip) clip = insert(player, model, request.animation);
    clip->loops = request.loops;
    clip->is_stopped = false;
    clip_set_speed(clip, request.speed);
    clip_fade(clip, request.weight, request.fade);
    if (starts) clip->time = clip->runs_backwards ? clip->range.end : clip->range.start;
    return true;
}

void player_stop(Player* player, u32 animation, f64 fade) {
    for (u32 i = 0; i < player->count; i++)
        if (animation == NONE || player->clips[i].animation == animation) stop(&player->clips[i], fade);
    drop_faded(player);
}

void player_advance(Player* player, f64 seconds) {
    for (u32 i = 0; i < player->count; i++) {
        Clip* clip = &player->clips[i];
        clip_seek(clip, clip->time + clip->speed * seconds);
        if (seconds + TIME_SLACK >= clip->fade_left) {
            clip_fade(clip, clip->final_weight, 0);
        } else {
            clip->weight += (clip->final_weight - clip->weight) * (seconds / clip->fade_left);
            clip->fade_left -= seconds;
        }
    }
    drop_faded(player);
}

Clip* player_find(Player* player, u32 animation) {
    for (u32 i = 0; i < player->count; i++)
        if (player->clips[i].animation == animation) return &player->clips[i];
    return nullptr;
}

Mix player_mix(const Player& player) {
    Mix mix = {player.count};
    for (u32 i = 0; i < player.count; i++) {
        const Clip& clip = player.clips[i];
        mix.clips[i] = {clip.animation, f32(clip.time), f32(clip.weight)};
    }
    return mix;
}

void clip_seek(Clip* clip, f64 time) {
    const f64 start = clip->range.start, end = clip->range.end;
    if (clip->loops && end > start && (time < start || time > end))
        time -= floor((time - start) / (end - start)) * (end - start);
    clip->time = clamp(time, start, end);
}

void clip_set_speed(Clip* clip, f64 speed) {
    clip->speed = speed;
    if (speed != 0) clip->runs_backwards = speed < 0;
}

void clip_fade(Clip* clip, f64 weight, f64 seconds) {
    clip->final_weight = weight;
    clip->fade_left = seconds;
    if (seconds == 0) clip->weight = weight;
}

bool clip_has_ended(const Clip& clip) {
    return !clip.loops &&
           (clip.runs_backwards ? clip.time - clip.range.start : clip.range.end - clip.time) <= TIME_SLACK;
}

} // namespace vt
