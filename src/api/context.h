// What stands behind a vt_context, and the checks that every public function starts with.
#pragma once

#include "api/handles.h"
#include "render/asset_worker.h"
#include "render/frame.h"
#include "render/shader_reload.h"

#include <vitrine/vitrine.h>

namespace vt {

struct Canvas;

struct InstanceEntry {
    Scene* scene;
    SceneInstance* instance;
    Load* model; // one reference
};

} // namespace vt

struct vt_context {
    vt::Pool* pool;
    bool is_in_lockstep; // asking how far background work has got waits for it, so that the answer repeats
    vt::Arena arena;
    vt::Cache cache;
    vt::Error cache_error; // why there is no cache folder, if there is none
    vt::Renderer renderer;
    vt::ShaderReload shader_reload;
    vt::AssetWorker worker;
    vt::Load* studio;       // the default environment, once it is likely to be wanted
    vt::Scene* empty_scene; // made when a zero scene is first drawn

    vt::Handles<vt::Load*> models;
    vt::Handles<vt::Load*> environments;
    vt::Handles<vt::Scene*> scenes;
    vt::Handles<vt::InstanceEntry> instances;
    vt::Handles<vt::Target*> targets;
    vt::Handles<vt::GpuTexture*> textures;
    vt::Handles<vt::Canvas*> canvases;
    vt::Handles<vt::OwnShader*> shaders;
    vt::Handles<vt::OwnMaterial*> materials;
    vt::Handles<vt::Capture*> captures;
    vt::Array<vt::Capture*> spare_captures; // released, but with their memory and commands
};

namespace vt {

// Runs `body(Error*)`, which says whether it succeeded, and reports to the caller.
vt_result report(const Error& error, vt_error* out);

template <typename Body>
vt_result guarded(vt_error* out, Body body) {
    Error error;
    error.code = ErrorCode::None;
    return body(&error) ? VT_OK : report(error, out);
}

inline bool require(bool holds, const char* what, Error* error) {
    if (!holds) fail(error, ErrorCode::InvalidArgument, "%s", what);
    return holds;
}

template <typename Body>
vt_result guarded(const vt_context* context, vt_error* out, Body body) {
    return guarded(out, [&](Error* error) { return require(context, "the context is null", error) && body(error); });
}

// A caller's struct may be older and shorter than ours, or newer and longer. What it lacks is zero.
template <typename T>
bool read_struct(const T* given, T* copy, Error* error) {
    *copy = {};
    if (given && !require(given->struct_size >= sizeof(u32), "a struct_size is not set", error)) return false;
    if (given) memcpy(copy, given, min<usize>(given->struct_size, sizeof(T)));
    return true;
}

template <typename T>
bool write_struct(T value, T* out, Error* error) {
    if (!require(out && out->struct_size >= sizeof(u32), "the result is null, or its struct_size is not set", error))
        return false;
    value.struct_size = out->struct_size;
    memcpy(out, &value, min<usize>(out->struct_size, sizeof(T)));
    return true;
}

// Into an array of the caller's, whose first element gives the size of all.
template <typename T>
bool write_element(const T& value, T* array, usize index, Error* error) {
    T* element = reinterpret_cast<T*>(reinterpret_cast<u8*>(array) + index * array->struct_size);
    element->struct_size = array->struct_size;
    return write_struct(value, element, error);
}

template <typename T>
T* find(const Handles<T>& handles, u64 id, const char* kind, Error* error) {
    T* found = handle_find(handles, id);
    if (!found) fail(error, ErrorCode::InvalidArgument, "the %s handle is stale, or was never given out", kind);
    return found;
}

[[nodiscard]] bool context_create(const vt_context_desc& desc, const HostDevice& host, vt_context** context,
                                  Error* error);

// These wait for the load, and give null if it failed.
Load* ready_model(vt_context* context, vt_model model, Error* error);
// A zero handle gives the studio.
Load* ready_environment(vt_context* context, vt_environment environment, Error* error);

// With its world up to date, or null.
Scene* find_scene(vt_context* context, vt_scene handle, Error* error);
// Gives an instance its handle, which holds a reference to the model.
[[nodiscard]] bool adopt_instance(vt_context* context, const InstanceEntry& entry, Error* error);
[[nodiscard]] bool read_choice(const Model& model, u32 scene, u32 variant, SceneChoice* choice, Error* error);

// Turns a public animation number into the scene code's.
bool animation_index(const Model& model, i32 animation, u32* index, Error* error);

bool view_from_public(const vt_camera* given, View* view, Error* error);
bool frame_scene(vt_context* context, Scene* scene, const vt_framing& given, View* view, Error* error);

inline Trace* trace_from_public(vt_trace* trace) { return reinterpret_cast<Trace*>(trace); }

void free_spare_captures(vt_context* context);
void free_capture(vt_context* context, Capture* capture);

// Call when a picture has reached the user: work that was put off for its sake can start.
void picture_delivered(vt_context* context);

} // namespace vt
