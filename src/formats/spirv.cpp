#include "formats/spirv.h"

#include "base/array.h"
#include "base/map.h"

namespace vt {
namespace {

constexpr u32 NEWEST_VERSION = 0x10600;
constexpr u32 MAX_IDS = 1 << 20;
constexpr usize MAX_BYTES = 64 * MIB;
constexpr u32 FRAGMENT_MODEL = 4;
constexpr u32 GLSL450_MEMORY = 1;

struct MemberLayout {
    u32 offset;
    u32 matrix_stride;
    bool is_row_major;
    bool is_read_only;
};

struct Reader {
    SpirvModule* module;
    Error* error;
    Map<u64, MemberLayout> members; // by struct and index
    Array<u32> variables;
    u32 other_model; // of an entry point that is no fragment shader, plus one
    bool is_in_function;
};

u32 offset_of(const Reader& reader, SpirvInstruction instruction) {
    return u32(instruction.words.data - reader.module->words.data);
}

bool malformed(const Reader& reader, SpirvInstruction instruction, const char* cause) {
    return fail(reader.error, ErrorCode::Format, "the SPIR-V is malformed at word %u: %s",
                offset_of(reader, instruction), cause);
}

// The id in word `index`, or null after failing.
SpirvId* target(const Reader& reader, SpirvInstruction instruction, usize index) {
    const u32 id = instruction[index];
    if (id != 0 && id < reader.module->ids.count) return &reader.module->ids[id];
    malformed(reader, instruction, "an id is out of range");
    return nullptr;
}

SpirvId* define(const Reader& reader, SpirvInstruction instruction, usize index) {
    SpirvId* id = target(reader, instruction, index);
    if (!id || (id->definition && !malformed(reader, instruction, "an id is defined twice"))) return nullptr;
    id->definition = offset_of(reader, instruction);
    return id;
}

bool check_capability(u32 capability, Error* error) {
    constexpr u32 ALLOWED[] = {0, 1, 50, 51, 5379}; // Matrix, Shader, ImageQuery, DerivativeControl, demotion
    constexpr struct {
        u32 number;
        const char* name;
    } KNOWN[] = {{2, "Geometry"},
                 {9, "Float16"},
                 {10, "Float64"},
                 {11, "Int64"},
                 {22, "Int16"},
                 {25, "ImageGatherExtended"},
                 {35, "SampleRateShading"},
                 {39, "Int8"},
                 {40, "InputAttachment"},
                 {52, "InterpolationFunction"},
                 {61, "GroupNonUniform"},
                 {5347, "PhysicalStorageBufferAddresses"}};
    for (const u32 allowed : ALLOWED) {
        if (capability == allowed) return true;
    }
    const char* name = "an optional feature";
    for (const auto& known : KNOWN) name = known.number == capability ? known.name : name;
    return fail(error, ErrorCode::Unsupported,
                "it needs %s (capability %u), but a shader may use only Shader, Matrix, ImageQuery, DerivativeControl "
                "and DemoteToHelperInvocation",
                name, capability);
}

bool read_import(const Reader& reader, SpirvInstruction instruction) {
    const Str name = instruction.text(2);
    if (name == "GLSL.std.450" || str_starts_with(name, "NonSemantic.")) return define(reader, instruction, 1);
    return fail(reader.error, ErrorCode::Unsupported, "it imports \"%.*s\", but only GLSL.std.450 is there",
                VT_STR_ARGS(name));
}

bool read_decoration(const Reader& reader, SpirvInstruction instruction) {
    SpirvId* id = target(reader, instruction, 1);
    if (!id) return false;
    const u32 value = instruction[3];
    const u32 successor = min(value, NONE - 1) + 1;
    switch (SpirvDecoration(instruction[2])) {
    case SpirvDecoration::BufferBlock: id->is_buffer_block = true; break;
    case SpirvDecoration::NonWritable: id->is_read_only = true; break;
    case SpirvDecoration::ArrayStride: id->stride = value; break;
    case SpirvDecoration::DescriptorSet: id->set = value; break;
    case SpirvDecoration::BuiltIn: id->built_in = successor; break;
    case SpirvDecoration::Location: id->location = successor; break;
    case SpirvDecoration::Binding: id->binding = successor; break;
    case SpirvDecoration::Component:
    case SpirvDecoration::Index: id->has_component |= value != 0; break;
    default: break;
    }
    return true;
}

bool read_member_decoration(Reader* reader, SpirvInstruction instruction) {
    MemberLayout* member = map_find_or_insert(&reader->members, u64(instruction[1]) << 32 | instruction[2]);
    if (!member) return fail_memory(reader->error);
    switch (SpirvDecoration(instruction[3])) {
    case SpirvDecoration::Offset: member->offset = instruction[4]; break;
    case SpirvDecoration::MatrixStride: member->matrix_stride = instruction[4]; break;
    case SpirvDecoration::RowMajor: member->is_row_major = true; break;
    case SpirvDecoration::NonWritable: member->is_read_only = true; break;
    default: break;
    }
    return true;
}

// The bytes from the first of `count` things to the end of the last.
u64 extent(u32 count, u32 stride, u64 last) {
    return min(min(u64(max(count, 1u) - 1) * stride, SPIRV_UNKNOWN_SIZE) + last, SPIRV_UNKNOWN_SIZE);
}

u64 matrix_size(const SpirvModule& module, u32 matrix, const MemberLayout& layout) {
    const SpirvInstruction type = spirv_definition(module, matrix);
    u32 vectors = type[3], length = spirv_definition(module, type[2])[3];
    if (layout.is_row_major) swap(vectors, length);
    return extent(vectors, layout.matrix_stride, u64(length) * sizeof(f32));
}

void measure_struct(const Reader& reader, SpirvInstruction type, SpirvId* id) {
    const SpirvModule& module = *reader.module;
    id->is_read_only = true;
    id->stride = 0;
    for (u32 i = 2; i < type.words.count; i++) {
        const MemberLayout* found = map_find(&reader.members, u64(type[1]) << 32 | (i - 2));
        const MemberLayout layout = found ? *found : MemberLayout{};
        const SpirvId& member = spirv_id(module, type[i]);
        const u64 size = member.size + (member.matrix ? matrix_size(module, member.matrix, layout) : 0);
        id->size = max(id->size, min(layout.offset + size, SPIRV_UNKNOWN_SIZE));
        id->is_read_only &= layout.is_read_only;
        if (spirv_definition(module, type[i]).op() == SpirvOp::TypeRuntimeArray) id->stride = member.stride;
    }
}

// A type is declared after its parts, so their sizes are known by now.
bool read_type(const Reader& reader, SpirvInstruction type) {
    SpirvId* id = define(reader, type, 1);
    if (!id) return false;
    const SpirvId part = spirv_id(*reader.module, type[2]);
    const SpirvInstruction length = spirv_definition(*reader.module, type[3]);
    switch (type.op()) {
    case SpirvOp::TypeInt:
    case SpirvOp::TypeFloat:
        id->size = sizeof(u32);
        return type[2] == 32 || malformed(reader, type, "a number is not 32 bits wide, with no capability for that");
    case SpirvOp::TypeVector: id->size = u64(type[3]) * sizeof(u32); break;
    case SpirvOp::TypeMatrix: id->matrix = type[1]; break;
    case SpirvOp::TypeArray:
        id->matrix = part.matrix;
        id->size = length.op() == SpirvOp::Constant || length.op() == SpirvOp::SpecConstant
                       ? extent(length[3], id->stride, part.size)
                       : SPIRV_UNKNOWN_SIZE;
        break;
    case SpirvOp::TypeStruct: measure_struct(reader, type, id); break;
    default: break;
    }
    return true;
}

bool read_variable(Reader* reader, SpirvInstruction instruction) {
    if (!define(*reader, instruction, 2)) return false;
    const SpirvInstruction type = spirv_definition(*reader->module, instruction[1]);
    if (instruction.words.count < 4 || type.op() != SpirvOp::TypePointer || type[2] != instruction[3])
        return malformed(*reader, instruction, "a variable's type is not a pointer of its storage class");
    return reader->is_in_function || array_push(&reader->variables, instruction[2]) || fail_memory(reader->error);
}

bool read_instruction(Reader* reader, SpirvInstruction instruction) {
    const SpirvOp op = instruction.op();
    if (op >= SpirvOp::TypeVoid && op <= SpirvOp::TypeFunction) return read_type(*reader, instruction);
    switch (op) {
    case SpirvOp::Capability: return check_capability(instruction[1], reader->error);
    case SpirvOp::ExtInstImport: return read_import(*reader, instruction);
    case SpirvOp::MemoryModel:
        return (instruction[1] == 0 && instruction[2] <= GLSL450_MEMORY) ||
               fail(reader->error, ErrorCode::Unsupported, "its memory model is not Logical GLSL450");
    case SpirvOp::EntryPoint:
        if (instruction[1] != FRAGMENT_MODEL) reader->other_model = min(instruction[1], NONE - 1) + 1;
        if (instruction[1] == FRAGMENT_MODEL && instruction.text(3) == "main") reader->module->entry = instruction[2];
        return true;
    case SpirvOp::Name: {
        SpirvId* id = target(*reader, instruction, 1);
        if (id) id->name = offset_of(*reader, instruction);
        return id;
    }
    case SpirvOp::Decorate: return read_decoration(*reader, instruction);
    case SpirvOp::MemberDecorate: return read_member_decoration(reader, instruction);
    case SpirvOp::DecorationGroup:
        return fail(reader->error, ErrorCode::Unsupported, "it has decoration groups, which are deprecated");
    case SpirvOp::Variable: return read_variable(reader, instruction);
    case SpirvOp::Function:
    case SpirvOp::FunctionEnd:
        if (std::exchange(reader->is_in_function, op == SpirvOp::Function) == (op == SpirvOp::Function))
            return malformed(*reader, instruction, "functions overlap");
        return op == SpirvOp::FunctionEnd || define(*reader, instruction, 2);
    case SpirvOp::Constant:
    case SpirvOp::SpecConstant:
    case SpirvOp::FunctionParameter:
    case SpirvOp::AccessChain:
    case SpirvOp::InBoundsAccessChain:
    case SpirvOp::CopyObject: return define(*reader, instruction, 2);
    case SpirvOp::Kill:
    case SpirvOp::TerminateInvocation:
    case SpirvOp::DemoteToHelperInvocation: return reader->module->discards = true;
    default: return true;
    }
}

bool read_header(Arena* arena, Bytes bytes, SpirvModule* module, Error* error) {
    if (!spirv_has_magic(bytes)) return fail(error, ErrorCode::Format, "it is not SPIR-V: the magic number is missing");
    if (bytes.count % sizeof(u32) || bytes.count < SPIRV_HEADER_WORDS * sizeof(u32))
        return fail(error, ErrorCode::Format, "the SPIR-V is cut short at %zu bytes", bytes.count);
    const u32 version = load_unaligned<u32>(&bytes[4]), bound = load_unaligned<u32>(&bytes[12]);
    if (version > NEWEST_VERSION)
        return fail(error, ErrorCode::Unsupported, "it is SPIR-V %u.%u, and 1.6 is the newest that is read",
                    version >> 16, version >> 8 & 255);
    if (bound > MAX_IDS || bytes.count > MAX_BYTES)
        return fail(error, ErrorCode::Unsupported, "it has %u ids in %zu bytes, and the limits are %u and %zu", bound,
                    bytes.count, MAX_IDS, MAX_BYTES);
    u32* words = arena_push_uninit<u32>(arena, bytes.count / sizeof(u32));
    *module = {{words, bytes.count / sizeof(u32)}, arena_push_slice<SpirvId>(arena, max(bound, 1u))};
    if (!words || !module->ids.data) return fail_memory(error);
    memcpy(words, bytes.data, bytes.count);
    return true;
}

bool check_whole(const Reader& reader) {
    const SpirvModule& module = *reader.module;
    auto is_function = [&](u32 id) { return spirv_definition(module, id).op() == SpirvOp::Function; };
    if (!module.entry && reader.other_model) {
        const char* stage = reader.other_model == 1 ? "a vertex" : reader.other_model == 6 ? "a compute" : "another";
        return fail(reader.error, ErrorCode::Format, "it is %s shader, but a fragment shader is expected", stage);
    }
    if (!module.entry) return fail(reader.error, ErrorCode::Format, "it has no fragment entry point named main");
    const bool is_whole =
        !reader.is_in_function && is_function(module.entry) && spirv_each(module.words, [&](SpirvInstruction call) {
            return call.op() != SpirvOp::FunctionCall || is_function(call[3]);
        });
    return is_whole || fail(reader.error, ErrorCode::Format, "the SPIR-V is cut short: a function is missing");
}

SpirvInstruction instruction_at(const SpirvModule& module, u32 offset) {
    return {offset ? module.words.sub(offset, module.words[offset] >> 16) : Slice<const u32>{}};
}

} // namespace

Str SpirvInstruction::text(usize first) const {
    Str rest = str_from_bytes(slice_bytes(words.from(min(first, words.count))));
    return rest.count ? str_split(&rest, 0) : Str("");
}

const SpirvId& spirv_id(const SpirvModule& module, u32 id) { return module.ids[id < module.ids.count ? id : 0]; }

SpirvInstruction spirv_definition(const SpirvModule& module, u32 id) {
    return instruction_at(module, spirv_id(module, id).definition);
}

Str spirv_name(const SpirvModule& module, u32 id) { return instruction_at(module, spirv_id(module, id).name).text(2); }

u32 spirv_pointee(const SpirvModule& module, u32 pointer) {
    const SpirvInstruction type = spirv_definition(module, spirv_definition(module, pointer)[1]);
    return type.op() == SpirvOp::TypePointer ? type[3] : 0;
}

bool spirv_read(Arena* arena, Bytes bytes, SpirvModule* module, Error* error) {
    if (!read_header(arena, bytes, module, error)) return false;
    if (!spirv_each(module->words, [](SpirvInstruction) { return true; }))
        return fail(error, ErrorCode::Format, "the SPIR-V is cut short, or an instruction has a wrong length");
    Reader reader = {module, error};
    defer {
        map_free(&reader.members);
        array_free(&reader.variables);
    };
    if (!spirv_each(module->words, [&](SpirvInstruction next) { return read_instruction(&reader, next); }) ||
        !check_whole(reader))
        return false;
    module->variables = {arena_copy(arena, reader.variables.data, reader.variables.count), reader.variables.count};
    return module->variables.data || fail_memory(error);
}

} // namespace vt
