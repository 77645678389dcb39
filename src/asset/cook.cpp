#include "asset/cook.h"

#include "formats/draco.h"
#include "formats/image.h"

#include <inttypes.h>
#include <stdio.h>

namespace vt {
namespace {

constexpr usize MAX_MESSAGES = 200;

void message_add(Cook* cook, Messages* messages, Str text) {
    if (messages->kept.count >= MAX_MESSAGES)
        messages->dropped++;
    else if (!text.data || !array_push(&messages->kept, cook_text(cook, text)))
        cook->text_failed = true;
}

bool messages_finish(Cook* cook, Messages* messages, Slice<const Text>* in_model) {
    if (messages->dropped) {
        char more[48];
        snprintf(more, sizeof(more), "and %" PRIu64 " more", messages->dropped);
        if (!array_push(&messages->kept, cook_text(cook, more))) return fail_memory(cook->error);
    }
    return cook_table_from(cook, in_model, messages->kept);
}

bool require_codecs(Cook* cook) {
    for (usize i = 0; i < cook->gltf->extensions_required.count; i++) {
        const Str name = cook->gltf->extensions_required[i];
        if ((name == "KHR_draco_mesh_compression" && !draco_supported()) ||
            (name == "EXT_texture_webp" && !image_kind_supported(ImageKind::Webp)))
            return fail(cook->error, ErrorCode::Unsupported,
                        "/extensionsRequired/%zu: this build has no decoder for %.*s", i, VT_STR_ARGS(name));
    }
    return true;
}

bool names_copy(Cook* cook, Slice<const Text>* in_model, Slice<const Str> names) {
    const Slice<Text> table = cook_table(cook, in_model, names.count);
    for (usize i = 0; i < table.count; i++) table[i] = cook_text(cook, names[i]);
    return table.data != nullptr;
}

// Comes last, since every step adds text.
bool cook_texts(Cook* cook) {
    const Gltf& gltf = *cook->gltf;
    Model& model = cook->model;
    model.facts.generator = cook_text(cook, gltf.generator);
    model.facts.copyright = cook_text(cook, gltf.copyright);
    if (gltf.xmp_packet != NONE) model.facts.xmp = cook_text(cook, gltf.xmp_packets[gltf.xmp_packet]);
    model.facts.image_count = u32(gltf.images.count);
    if (!names_copy(cook, &model.variants, gltf.variants) ||
        !names_copy(cook, &model.extensions, gltf.extensions_used) ||
        !messages_finish(cook, &cook->warnings, &model.warnings) || !messages_finish(cook, &cook->notes, &model.notes))
        return false;
    if (cook->text_failed) return fail_memory(cook->error);
    return cook_count_fits(cook, cook->text.count, "bytes of names") && cook_table_from(cook, &model.text, cook->text);
}

bool is_compressed(const Gltf& gltf) {
    for (const Str name : gltf.extensions_used)
        if (str_ends_with(name, "_compression")) return true;
    return false;
}

bool run_step(Cook* cook, const char* name, bool (*step)(Cook*), f64 share) {
    cook_begin_step(cook, share);
    const TraceSpan span(pool_trace(cook->options.pool), name);
    return step(cook);
}

// The images take longest, so they start as soon as it is known which are needed and that they fit, and all else is
// cooked meanwhile.
bool cook_steps(Cook* cook, Sources* sources) {
    if (!array_push(&cook->text, 0)) return fail_memory(cook->error); // the empty text
    for (const Str warning : cook->gltf->warnings) message_add(cook, &cook->warnings, warning);
    for (const Str note : cook->gltf->notes) message_add(cook, &cook->notes, note);
    if (!require_codecs(cook) || !blob_begin(&cook->blob, cook->options.limits.decoded_bytes, cook->error) ||
        !cook_admit(cook) || !cook_channel_targets(cook) || !cook_materials(cook) || !cook_images_open(cook))
        return false;
    if (sources) sources_record(sources, cook->gltf, cook->options.pool);
    if (!cook_images_place(cook)) return false;
    if (is_compressed(*cook->gltf)) cook_images_start(cook);
    const bool cooked = run_step(cook, "decompress", cook_decompress, is_compressed(*cook->gltf) ? 0.5 : 0) &&
                        run_step(cook, "cook meshes", cook_meshes, 0) && cook_admit_deformed(cook) &&
                        run_step(cook, "cook scenes", cook_scenes, 0.5) &&
                        run_step(cook, "cook animations", cook_animations, 1);
    cook->stopped = !cooked;
    cook_begin_step(cook, 0);
    cook_images_wait(cook);
    return cooked && cook_proceed(cook) && cook_images_finish(cook) && cook_texts(cook);
}

} // namespace

bool cook_model(Gltf* gltf, const LoadOptions& options, Sources* sources, Slice<u8>* blob, Error* error) {
    const TraceSpan span(pool_trace(options.pool), "cook");
    Cook cook = {.gltf = gltf, .options = options, .error = error};
    const bool cooked = cook_steps(&cook, sources);
    if (cooked) *blob = blob_finish(&cook.blob, cook.model);
    blob_abandon(&cook.blob);
    for (Arena& arena : cook.decoded) arena_release(&arena);
    array_free(&cook.channels);
    array_free(&cook.notes.kept);
    array_free(&cook.warnings.kept);
    array_free(&cook.text);
    arena_release(&cook.arena);
    return cooked;
}

bool cook_count_fits(Cook* cook, u64 count, const char* what) {
    return count < NONE ||
           fail(cook->error, ErrorCode::Unsupported, "the model has too many %s: the limit is %u", what, NONE - 1);
}

Text cook_text(Cook* cook, Str text) {
    if (text.count == 0) return {};
    char* copy = array_extend(&cook->text, text.count + 1);
    if (!copy) {
        cook->text_failed = true;
        return {};
    }
    memcpy(copy, text.data, text.count);
    copy[text.count] = 0;
    return {u32(copy - cook->text.data), u32(text.count)};
}

void cook_warn(Cook* cook, const char* format, ...) {
    Scratch scratch;
    va_list arguments;
    va_start(arguments, format);
    message_add(cook, &cook->warnings, str_format_list(scratch, format, arguments));
    va_end(arguments);
}

void cook_note(Cook* cook, const char* format, ...) {
    Scratch scratch;
    va_list arguments;
    va_start(arguments, format);
    message_add(cook, &cook->notes, str_format_list(scratch, format, arguments));
    va_end(arguments);
}

void cook_begin_step(Cook* cook, f64 share) {
    progress_add(cook->options.progress, std::exchange(cook->step_progress, u64(f64(cook->progress_left) * share)));
    cook->progress_left -= cook->step_progress;
}

bool cook_proceed(Cook* cook) {
    return !cook_interrupted(cook) || fail(cook->error, ErrorCode::Cancelled, "the load was cancelled");
}

usize floats_mend(Slice<f32> values) {
    f32x4 zeros = f32x4_zero(); // x - x is zero for all that is finite
    usize checked = 0;
    for (; checked + 4 <= values.count; checked += 4) {
        const f32x4 four = f32x4_load(values.data + checked);
        zeros = zeros | (four - four);
    }
    usize mended = 0;
    for (f32& value : values.from(f32x4_mask(f32x4_equal(zeros, f32x4_zero())) == 0xf ? checked : 0)) {
        if (isfinite(value)) continue;
        value = 0;
        mended++;
    }
    return mended;
}

} // namespace vt
