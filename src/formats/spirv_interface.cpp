#include "formats/spirv_interface.h"

namespace vt {
namespace {

constexpr u32 BUILT_IN_FRAG_COORD = 15, BUILT_IN_FRONT_FACING = 17;

struct Location {
    const char* type;
    const char* meaning;
};

constexpr Location MATERIAL_INPUTS[] = {{"vec3", "the position"},      {"vec3", "the normal"},
                                        {"vec4", "the tangent"},       {"vec2", "the UV"},
                                        {"vec4", "the vertex colour"}, {"vec3", "the direction to the eye"},
                                        {"vec4", "the base colour"},   {"vec2", "metalness and roughness"},
                                        {"vec3", "the mapped normal"}, {"vec3", "the emission"}};
constexpr Location MATERIAL_OUTPUTS[] = {
    {"vec4", "the base colour"}, {"vec2", "metalness and roughness"}, {"vec3", "the normal"}, {"vec3", "the emission"}};
constexpr Location EFFECT_INPUTS[] = {{"vec2", "the UV"}};
constexpr Location EFFECT_OUTPUTS[] = {{"vec4", "the colour"}};
static_assert(PORT_OUTPUTS + count_of(MATERIAL_OUTPUTS) == PORT_INPUTS &&
              PORT_INPUTS + count_of(MATERIAL_INPUTS) == PORT_COUNT);

struct Variable {
    u32 id;
    const char* name;
    SpirvStorage storage;
    u32 type;
};

struct Checker {
    Arena* arena;
    const SpirvModule& module;
    ShaderKind kind;
    ShaderInterface* interface;
    Error* error;
};

const char* kind_name(const Checker& checker) {
    return checker.kind == ShaderKind::Material ? "a material shader" : "an effect";
}

const char* sampler_name(const SpirvModule& module, SpirvInstruction image) {
    if (image.op() != SpirvOp::TypeImage) return "malformed sampler";
    if (spirv_definition(module, image[2]).op() != SpirvOp::TypeFloat) return "sampler of integers";
    if (image[3] != 1) return image[3] == 2 ? "sampler3D" : image[3] == 3 ? "samplerCube" : "sampler that is not 2D";
    return image[5] ? "sampler2DArray" : image[6] ? "sampler2DMS" : image[4] == 1 ? "sampler2DShadow" : "sampler2D";
}

// As in GLSL, where that has a word for it.
const char* type_name(const SpirvModule& module, u32 id) {
    constexpr const char* NAMES[][4] = {
        {"float", "vec2", "vec3", "vec4"}, {"uint", "uvec2", "uvec3", "uvec4"}, {"int", "ivec2", "ivec3", "ivec4"}};
    SpirvInstruction type = spirv_definition(module, id);
    const bool is_vector = type.op() == SpirvOp::TypeVector;
    const u32 count = is_vector ? type[3] : 1;
    if (count < 1u + is_vector || count > 4) return "malformed vector";
    if (is_vector) type = spirv_definition(module, type[2]);
    switch (type.op()) {
    case SpirvOp::TypeFloat: return NAMES[0][count - 1];
    case SpirvOp::TypeInt: return NAMES[type[3] ? 2 : 1][count - 1];
    case SpirvOp::TypeBool: return is_vector ? "bvec" : "bool";
    case SpirvOp::TypeMatrix: return "matrix";
    case SpirvOp::TypeImage: return "image without a sampler";
    case SpirvOp::TypeSampler: return "sampler without an image";
    case SpirvOp::TypeSampledImage: return sampler_name(module, spirv_definition(module, type[2]));
    case SpirvOp::TypeArray:
    case SpirvOp::TypeRuntimeArray: return "array";
    case SpirvOp::TypeStruct: return "struct";
    default: return "unknown";
    }
}

bool take_port(const Checker& checker, const Variable& variable, u32 port) {
    return std::exchange(checker.interface->ports[port], variable.id) == 0 ||
           fail(checker.error, ErrorCode::Format, "%s has the location of another variable", variable.name);
}

bool check_built_in(const Checker& checker, const Variable& variable, u32 built_in) {
    const Str type = variable.storage == SpirvStorage::Input ? type_name(checker.module, variable.type) : "";
    if (built_in == BUILT_IN_FRAG_COORD && type == "vec4") return take_port(checker, variable, PORT_FRAG_COORD);
    if (built_in == BUILT_IN_FRONT_FACING && type == "bool") return take_port(checker, variable, PORT_FRONT_FACING);
    return fail(checker.error, ErrorCode::Format,
                "%s is built-in variable %u, but only gl_FragCoord and gl_FrontFacing are offered", variable.name,
                built_in);
}

bool check_location(const Checker& checker, const Variable& variable) {
    const SpirvId& id = spirv_id(checker.module, variable.id);
    if (id.built_in) return check_built_in(checker, variable, id.built_in - 1);
    const bool is_input = variable.storage == SpirvStorage::Input;
    const char* direction = is_input ? "input" : "output";
    const Slice<const Location> table = checker.kind == ShaderKind::Material
                                            ? (is_input ? slice_of(MATERIAL_INPUTS) : slice_of(MATERIAL_OUTPUTS))
                                            : (is_input ? slice_of(EFFECT_INPUTS) : slice_of(EFFECT_OUTPUTS));
    if (!id.location || id.has_component)
        return fail(checker.error, ErrorCode::Format, "%s %s must have a location, and no component or index",
                    direction, variable.name);
    const u32 location = id.location - 1;
    if (location >= table.count)
        return fail(checker.error, ErrorCode::Format, "%s %s is at location %u, but the last %s of %s is at %zu",
                    direction, variable.name, location, direction, kind_name(checker), table.count - 1);
    const char* type = type_name(checker.module, variable.type);
    if (!str_equal(type, table[location].type))
        return fail(checker.error, ErrorCode::Format, "%s %s has type %s, but location %u of %s is a %s: %s", direction,
                    variable.name, type, location, kind_name(checker), table[location].type, table[location].meaning);
    return take_port(checker, variable, (is_input ? PORT_INPUTS : PORT_OUTPUTS) + location);
}

const char* resource_name(const SpirvModule& module, const Variable& variable) {
    if (variable.storage == SpirvStorage::UniformConstant) return type_name(module, variable.type);
    if (spirv_definition(module, variable.type).op() != SpirvOp::TypeStruct) return "array of blocks";
    const SpirvId& type = spirv_id(module, variable.type);
    if (variable.storage == SpirvStorage::Uniform && !type.is_buffer_block) return "uniform block";
    return type.is_read_only || spirv_id(module, variable.id).is_read_only ? "readonly buffer" : "writable buffer";
}

bool check_size(const Checker& checker, const Variable& variable, u32 binding) {
    const SpirvId& type = spirv_id(checker.module, variable.type);
    if (type.size == SPIRV_UNKNOWN_SIZE)
        return fail(checker.error, ErrorCode::Format,
                    "%s has an array whose length is not a plain constant, or is huge", variable.name);
    if (binding == CUSTOM_PARAMETERS && type.size > MAX_PARAMETER_BYTES)
        return fail(checker.error, ErrorCode::Format, "%s takes %zu bytes, but parameters may take at most %u",
                    variable.name, usize(type.size), MAX_PARAMETER_BYTES);
    if (binding == CUSTOM_PARAMETERS && type.stride)
        return fail(checker.error, ErrorCode::Format, "%s ends in an unsized array, but parameters have a fixed size",
                    variable.name);
    return type.stride <= MAX_STORAGE_STRIDE ||
           fail(checker.error, ErrorCode::Format, "%s ends in elements of %u bytes, but they may have at most %u",
                variable.name, type.stride, MAX_STORAGE_STRIDE);
}

bool check_binding(const Checker& checker, const Variable& variable) {
    const SpirvId& id = spirv_id(checker.module, variable.id);
    if (!id.binding) return fail(checker.error, ErrorCode::Format, "%s has no binding", variable.name);
    if (id.set)
        return fail(checker.error, ErrorCode::Format, "%s is in set %u, but all bindings are in set 0", variable.name,
                    id.set);
    const u32 binding = id.binding - 1;
    const u32 last = checker.kind == ShaderKind::Material ? CUSTOM_PICTURE - 1 : CUSTOM_DEPTH;
    if (binding > last)
        return fail(checker.error, ErrorCode::Format, "%s is at binding %u, but the last of %s is %u", variable.name,
                    binding, kind_name(checker), last);
    const char* found = resource_name(checker.module, variable);
    const char* expected = binding == CUSTOM_PARAMETERS ? "uniform block"
                           : binding == CUSTOM_STORAGE  ? "readonly buffer"
                                                        : "sampler2D";
    if (!str_equal(found, expected))
        return fail(checker.error, ErrorCode::Format, "%s is declared as %s, but binding %u is a %s", variable.name,
                    found, binding, expected);
    ShaderBinding* slot = &checker.interface->bindings[binding];
    if (slot->variable)
        return fail(checker.error, ErrorCode::Format, "%s is at binding %u, which %s has already", variable.name,
                    binding, slot->name.data);
    *slot = {variable.id, variable.name, spirv_id(checker.module, variable.type).size};
    return check_size(checker, variable, binding);
}

bool check_variable(const Checker& checker, u32 id) {
    const SpirvModule& module = checker.module;
    Variable variable = {id, nullptr, SpirvStorage(spirv_definition(module, id)[3]), spirv_pointee(module, id)};
    if (variable.storage == SpirvStorage::Private) return true;
    const Str name =
        spirv_name(module, spirv_name(module, id).count ? id : variable.type); // a block may have only this
    variable.name = name.count ? str_format(checker.arena, "\"%.*s\"", VT_STR_ARGS(name)).data
                               : str_format(checker.arena, "variable %%%u", id).data;
    if (!variable.name) return fail_memory(checker.error);
    switch (variable.storage) {
    case SpirvStorage::Input:
    case SpirvStorage::Output: return check_location(checker, variable);
    case SpirvStorage::UniformConstant:
    case SpirvStorage::Uniform:
    case SpirvStorage::StorageBuffer: return check_binding(checker, variable);
    case SpirvStorage::PushConstant:
        return fail(checker.error, ErrorCode::Format,
                    "%s holds push constants, but parameters come in a uniform block at binding 0", variable.name);
    default:
        return fail(checker.error, ErrorCode::Format, "%s has storage class %u, which a shader may not use",
                    variable.name, u32(variable.storage));
    }
}

} // namespace

bool spirv_interface(Arena* arena, const SpirvModule& module, ShaderKind kind, ShaderInterface* interface,
                     Error* error) {
    *interface = {};
    for (const u32 id : module.variables) {
        if (!check_variable({arena, module, kind, interface, error}, id)) return false;
    }
    return true;
}

} // namespace vt
