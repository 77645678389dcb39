// The guest keeps its ids, so most of its instructions are copied without being understood. The host's ids are moved
// past them, which takes knowing every opcode that our own shaders have.
#include "formats/spirv_link.h"

#include "base/array.h"
#include "shared/frame.h"

#include <initializer_list>

namespace vt {
namespace {

constexpr u32 GLSL_UMIN = 38, GLSL_UMAX = 41;
constexpr u32 CAPABILITY_DEMOTE = 5379;
constexpr usize MAX_INSTRUCTION_WORDS = 0xffff;

// In the order that a module must have.
enum class Section : u32 {
    Capabilities,
    Extensions,
    Imports,
    Model,
    Entry,
    Modes,
    Annotations,
    Globals,
    Code,
    Dropped
};

// Each letter is an operand: an id or a literal. The last one stands for all that follow.
struct Operands {
    u32 first_op;
    u32 last_op;
    const char* kinds;
};

// clang-format off
constexpr Operands HOST_OPERANDS[] = {
    {1, 1, "i"}, {10, 10, "l"}, {11, 11, "il"}, {12, 12, "iiili"}, {14, 14, "l"}, {16, 16, "il"}, {17, 17, "l"},
    // Types
    {19, 22, "il"}, {23, 25, "iil"}, {26, 30, "i"}, {32, 32, "ili"}, {33, 33, "i"}, {39, 39, "il"},
    // Constants and functions
    {41, 43, "iil"}, {44, 44, "i"}, {46, 46, "i"}, {48, 50, "iil"}, {51, 51, "i"}, {52, 52, "iili"}, {54, 54, "iili"},
    {55, 57, "i"},
    // Memory and decorations
    {59, 59, "iili"}, {60, 60, "i"}, {61, 61, "iiil"}, {62, 63, "iil"}, {65, 66, "i"}, {68, 68, "iiil"}, {71, 72, "il"},
    // Composites
    {77, 78, "i"}, {79, 79, "iiiil"}, {80, 80, "i"}, {81, 81, "iiil"}, {82, 82, "iiiil"}, {83, 84, "i"}, {400, 400, "i"},
    // Images
    {86, 86, "i"}, {87, 88, "iiiili"}, {89, 90, "iiiiili"}, {95, 95, "iiiili"}, {96, 97, "iiiiili"}, {98, 98, "iiiili"},
    {99, 99, "iiili"}, {100, 107, "i"},
    // Conversions, arithmetic, logic, bits, derivatives and atomics
    {109, 120, "i"}, {124, 215, "i"}, {224, 242, "i"},
    // Control flow. A switch's cases alternate, and are seen to apart
    {245, 245, "i"}, {246, 246, "iil"}, {247, 247, "il"}, {248, 249, "i"}, {250, 250, "iiil"}, {251, 255, "i"},
    {4416, 4416, "i"}, {5380, 5381, "i"}};
// clang-format on

struct Linker {
    const SpirvModule& guest;
    const ShaderInterface& interface;
    Error* error;
    Slice<u32> host_ids; // as they are linked
    u32 next_id;
    Array<u32> sections[u32(Section::Dropped)];
    bool is_out_of_memory;
    bool has_call;

    // These three are the host's own numbers.
    u32 ports;
    u32 ports_type;
    u32 call;

    // What added code uses.
    u32 uint_type;
    u32 small_numbers[4];
    u32 glsl;
};

void put_word(Linker* linker, Section section, u32 word) {
    linker->is_out_of_memory |= !array_push(&linker->sections[u32(section)], word);
}

void put(Linker* linker, Section section, SpirvOp op, std::initializer_list<u32> operands) {
    put_word(linker, section, u32(operands.size() + 1) << 16 | u32(op));
    for (const u32 word : operands) put_word(linker, section, word);
}

// Gives the id of the result.
u32 put_value(Linker* linker, SpirvOp op, u32 type, std::initializer_list<u32> operands) {
    for (const u32 word : {u32(operands.size() + 3) << 16 | u32(op), type, linker->next_id})
        put_word(linker, Section::Code, word);
    for (const u32 word : operands) put_word(linker, Section::Code, word);
    return linker->next_id++;
}

// `change(index, word)` gives each operand anew.
template <typename Change>
void put_changed(Linker* linker, Section section, SpirvInstruction instruction, Change change) {
    put_word(linker, section, instruction[0]);
    for (usize i = 1; i < instruction.words.count; i++) put_word(linker, section, change(i, instruction[i]));
}

void put_with(Linker* linker, Section section, SpirvInstruction instruction, usize index, u32 value) {
    put_changed(linker, section, instruction, [&](usize i, u32 word) { return i == index ? value : word; });
}

void put_text(Linker* linker, Section section, SpirvOp op, u32 id, Str text) {
    const usize count = text.count / sizeof(u32) + 1;
    put_word(linker, section, u32(1 + (id != 0) + count) << 16 | u32(op));
    if (id) put_word(linker, section, id);
    for (usize i = 0; i < count; i++) {
        const Str piece = str_sub(text, i * sizeof(u32), sizeof(u32));
        u32 word = 0;
        memcpy(&word, piece.data, piece.count);
        put_word(linker, section, word);
    }
}

// `body` is where the declarations have got to: Globals, until the first function.
Section section_of(SpirvOp op, Section* body) {
    if (op == SpirvOp::Function) *body = Section::Code;
    if (op <= SpirvOp::Line && op != SpirvOp::Undef) return Section::Dropped;
    switch (op) {
    case SpirvOp::Capability: return Section::Capabilities;
    case SpirvOp::Extension: return Section::Extensions;
    case SpirvOp::ExtInstImport: return Section::Imports;
    case SpirvOp::MemoryModel: return Section::Model;
    case SpirvOp::EntryPoint: return Section::Entry;
    case SpirvOp::ExecutionMode: return Section::Modes;
    case SpirvOp::Decorate:
    case SpirvOp::MemberDecorate: return Section::Annotations;
    case SpirvOp::NoLine:
    case SpirvOp::ModuleProcessed:
    case SpirvOp::ExecutionModeId:
    case SpirvOp::DecorateId:
    case SpirvOp::DecorateString:
    case SpirvOp::MemberDecorateString: return Section::Dropped;
    default: return *body;
    }
}

// The word that holds a storage class, or 0.
usize storage_index(SpirvOp op) { return op == SpirvOp::TypePointer ? 2 : op == SpirvOp::Variable ? 3 : 0; }

// ---- The guest

// Old modules say "Uniform" of both kinds of block, and share pointer types between them. So both become buffers.
u32 linked_storage(u32 storage) {
    switch (SpirvStorage(storage)) {
    case SpirvStorage::Input:
    case SpirvStorage::Output: return u32(SpirvStorage::Private);
    case SpirvStorage::Uniform: return u32(SpirvStorage::StorageBuffer);
    default: return storage;
    }
}

bool is_debug_import(const SpirvModule& guest, u32 id) {
    return str_starts_with(spirv_definition(guest, id).text(2), "NonSemantic.");
}

void put_guest_decoration(Linker* linker, SpirvInstruction instruction) {
    const SpirvId& id = spirv_id(linker->guest, instruction[1]);
    if (id.location || id.built_in) return;
    const bool is_picture = id.binding > CUSTOM_PICTURE;
    auto put_as = [&](usize index, u32 value) { put_with(linker, Section::Annotations, instruction, index, value); };
    switch (SpirvDecoration(instruction[2])) {
    case SpirvDecoration::SpecId: // the numbers are the host's, so the guest's constants keep their defaults
    case SpirvDecoration::DescriptorSet: return;
    case SpirvDecoration::BufferBlock: return put_as(2, u32(SpirvDecoration::Block));
    case SpirvDecoration::Binding:
        put(linker, Section::Annotations, SpirvOp::Decorate,
            {instruction[1], u32(SpirvDecoration::DescriptorSet), is_picture ? SET_TEXTURES : SET_CUSTOM});
        return put_as(3, instruction[3] - (is_picture ? CUSTOM_PICTURE : 0));
    default: return put_as(0, 0);
    }
}

// The id of the last index that a type has, or 0 for a type that has none.
u32 put_last_index(Linker* linker, SpirvInstruction type) {
    if (type.op() == SpirvOp::TypeVector || type.op() == SpirvOp::TypeMatrix)
        return type[3] - 1 < count_of(linker->small_numbers) ? linker->small_numbers[type[3] - 1] : 0;
    const u32 one = linker->small_numbers[1];
    const u32 storage = linker->interface.bindings[CUSTOM_STORAGE].variable;
    u32 length = type[3];
    if (type.op() == SpirvOp::TypeRuntimeArray && storage) {
        const usize members = spirv_definition(linker->guest, spirv_pointee(linker->guest, storage)).words.count - 2;
        length = put_value(linker, SpirvOp::ArrayLength, linker->uint_type, {storage, u32(members - 1)});
        // The buffer has room for one element past its end.
        length = put_value(linker, SpirvOp::ExtInst, linker->uint_type, {linker->glsl, GLSL_UMAX, length, one});
    } else if (type.op() != SpirvOp::TypeArray) {
        return 0;
    }
    return put_value(linker, SpirvOp::ISub, linker->uint_type, {length, one});
}

bool is_known_inside(const SpirvModule& guest, SpirvInstruction type, SpirvInstruction index) {
    if (index.op() != SpirvOp::Constant || type.op() == SpirvOp::TypeRuntimeArray) return false;
    if (type.op() != SpirvOp::TypeArray) return index[3] < type[3];
    const SpirvInstruction length = spirv_definition(guest, type[3]);
    return length.op() == SpirvOp::Constant && index[3] < length[3];
}

bool put_access_chain(Linker* linker, SpirvInstruction chain) {
    const SpirvModule& guest = linker->guest;
    u32 words[32];
    if (chain.words.count > count_of(words))
        return fail(linker->error, ErrorCode::Unsupported, "its types are nested too deeply");
    memcpy(words, chain.words.data, slice_bytes(chain.words).count);
    SpirvInstruction type = spirv_definition(guest, spirv_pointee(guest, chain[3]));
    for (usize i = 4; i < chain.words.count; i++) {
        const SpirvInstruction index = spirv_definition(guest, chain[i]);
        const bool is_member = type.op() == SpirvOp::TypeStruct && index.op() == SpirvOp::Constant;
        if (!is_member && !is_known_inside(guest, type, index)) {
            const u32 last = put_last_index(linker, type);
            if (!last)
                return fail(linker->error, ErrorCode::Format,
                            "the SPIR-V is malformed: pointer %%%u indexes what has no such part", chain[2]);
            words[i] =
                put_value(linker, SpirvOp::ExtInst, linker->uint_type, {linker->glsl, GLSL_UMIN, chain[i], last});
        }
        type = spirv_definition(guest, type[2 + (is_member ? usize(index[3]) : 0)]);
    }
    put_changed(linker, Section::Code, chain, [&](usize i, u32) { return words[i]; });
    return true;
}

bool put_guest(Linker* linker, SpirvInstruction instruction, Section section) {
    // The host has its own of these. The extensions that the allowed capabilities need are added with them.
    if (section == Section::Extensions || section == Section::Dropped ||
        (section >= Section::Model && section <= Section::Modes))
        return true;
    switch (instruction.op()) {
    case SpirvOp::Capability:
        if (instruction[1] == CAPABILITY_DEMOTE)
            put_text(linker, Section::Extensions, SpirvOp::Extension, 0, "SPV_EXT_demote_to_helper_invocation");
        break;
    case SpirvOp::ExtInstImport:
    case SpirvOp::ExtInst:
        if (is_debug_import(linker->guest, instruction[section == Section::Imports ? 1 : 3])) return true;
        break;
    case SpirvOp::Decorate: put_guest_decoration(linker, instruction); return true;
    case SpirvOp::TerminateInvocation: put(linker, section, SpirvOp::Kill, {}); return true;
    case SpirvOp::AccessChain:
    case SpirvOp::InBoundsAccessChain: return put_access_chain(linker, instruction);
    default: break;
    }
    const usize index = storage_index(instruction.op());
    put_with(linker, section, instruction, index, linked_storage(instruction[index]));
    return true;
}

// ---- The host

u32& linked_id(const Linker& linker, u32 id) { return linker.host_ids[id < linker.host_ids.count ? id : 0]; }

// Empty for an opcode that is not known.
Str operand_kinds(SpirvInstruction instruction) {
    const u32 op = u32(instruction.op());
    // A constant expression takes the operands of another opcode. Those of composites have literals.
    if (instruction.op() == SpirvOp::SpecConstantOp && instruction[3] < 109) return "";
    for (const Operands& row : HOST_OPERANDS) {
        if (op >= row.first_op && op <= row.last_op) return row.kinds;
    }
    return "";
}

u32 linked_operand(const Linker& linker, SpirvInstruction instruction, Str kinds, usize index) {
    const bool is_case = instruction.op() == SpirvOp::Switch && index > 2 && index % 2 == 1;
    const bool is_id = kinds[min(index, kinds.count) - 1] == 'i' && !is_case;
    return is_id ? linked_id(linker, instruction[index]) : instruction[index];
}

// Only arrays, structs and pointers may be declared twice.
bool is_unique_type(SpirvOp op) {
    return (op >= SpirvOp::TypeVoid && op <= SpirvOp::TypeSampledImage) || op == SpirvOp::TypeFunction;
}

void merge_type(const Linker& linker, SpirvInstruction type) {
    const Str kinds = operand_kinds(type);
    spirv_each(linker.guest.words, [&](SpirvInstruction other) {
        bool is_same = other[0] == type[0];
        for (usize i = 2; is_same && i < type.words.count; i++)
            is_same = other[i] == linked_operand(linker, type, kinds, i);
        if (is_same) linked_id(linker, type[1]) = other[1];
        return !is_same && other.op() != SpirvOp::Function;
    });
}

bool has_location(Slice<const u32> host, u32 id, u32 location) {
    return !spirv_each(host, [&](SpirvInstruction next) {
        return next.op() != SpirvOp::Decorate || next[1] != id || next[2] != u32(SpirvDecoration::Location) ||
               next[3] != location;
    });
}

u32 pointee_of(Slice<const u32> host, u32 pointer_type) {
    u32 pointee = 0;
    spirv_each(host, [&](SpirvInstruction next) {
        if (next.op() == SpirvOp::TypePointer && next[1] == pointer_type) pointee = next[3];
        return pointee == 0;
    });
    return pointee;
}

void number_host(Linker* linker, Slice<const u32> host) {
    for (u32& id : linker->host_ids) id = linker->next_id++;
    spirv_each(host, [&](SpirvInstruction next) {
        const SpirvOp op = next.op();
        if (is_unique_type(op)) merge_type(*linker, next);
        if (op == SpirvOp::TypeInt && next[2] == 32 && next[3] == 0) linker->uint_type = linked_id(*linker, next[1]);
        // Buffers are reached by address, so only the ports have this storage class.
        if (op == SpirvOp::Variable && SpirvStorage(next[3]) == SpirvStorage::StorageBuffer) {
            linker->ports = next[2];
            linker->ports_type = pointee_of(host, next[1]);
        }
        if (op == SpirvOp::Variable && SpirvStorage(next[3]) == SpirvStorage::Output &&
            has_location(host, next[2], CALL_LOCATION))
            linker->call = next[2];
        return op != SpirvOp::Function;
    });
    linker->glsl = linker->next_id++;
    for (u32& id : linker->small_numbers) id = linker->next_id++;
}

bool put_entry(Linker* linker, SpirvInstruction entry) {
    const usize first_variable = 4 + entry.text(3).count / sizeof(u32);
    const Array<u32>& words = linker->sections[u32(Section::Entry)];
    for (usize i = 0; i < entry.words.count; i++) {
        if (i >= first_variable && entry[i] == linker->call) continue;
        put_word(linker, Section::Entry, i == 2 || i >= first_variable ? linked_id(*linker, entry[i]) : entry[i]);
    }
    for (const u32 variable : linker->guest.variables) put_word(linker, Section::Entry, variable);
    if (words.count) words[0] = u32(words.count) << 16 | u32(SpirvOp::EntryPoint);
    return words.count <= MAX_INSTRUCTION_WORDS ||
           fail(linker->error, ErrorCode::Unsupported, "it has too many global variables");
}

// Copies the ports to the guest's variables, calls it, and copies its outputs back.
void put_call(Linker* linker) {
    const SpirvModule& guest = linker->guest;
    const u32* variables = linker->interface.ports;
    const u32 ports = linked_id(*linker, linker->ports), block = linked_id(*linker, linker->ports_type);
    u32 values = put_value(linker, SpirvOp::Load, block, {ports});
    for (u32 port = 0; port < PORT_COUNT; port++) {
        if (!variables[port]) continue;
        const u32 type = spirv_pointee(guest, variables[port]);
        const bool is_bool = port == PORT_FRONT_FACING; // which a buffer cannot hold
        u32 value = put_value(linker, SpirvOp::CompositeExtract, is_bool ? linker->uint_type : type, {values, port});
        if (is_bool) value = put_value(linker, SpirvOp::INotEqual, type, {value, linker->small_numbers[0]});
        put(linker, Section::Code, SpirvOp::Store, {variables[port], value});
    }
    put_value(linker, SpirvOp::FunctionCall, spirv_definition(guest, guest.entry)[1], {guest.entry});
    for (u32 port = PORT_OUTPUTS; port < PORT_INPUTS; port++) {
        if (!variables[port]) continue;
        const u32 value = put_value(linker, SpirvOp::Load, spirv_pointee(guest, variables[port]), {variables[port]});
        values = put_value(linker, SpirvOp::CompositeInsert, block, {value, values, port});
    }
    put(linker, Section::Code, SpirvOp::Store, {ports, values});
    linker->has_call = true;
}

bool is_left_out(const Linker& linker, SpirvInstruction instruction, Section section) {
    const u32 first = instruction[1];
    if (section == Section::Annotations)
        return first == linker.ports || first == linker.ports_type || first == linker.call;
    if (is_unique_type(instruction.op())) return linked_id(linker, first) < linker.guest.ids.count;
    return section == Section::Dropped || (instruction.op() == SpirvOp::Variable && instruction[2] == linker.call);
}

bool put_host(Linker* linker, SpirvInstruction instruction, Section section) {
    const SpirvOp op = instruction.op();
    if (section == Section::Entry) return put_entry(linker, instruction);
    if (is_left_out(*linker, instruction, section)) return true;
    if (op == SpirvOp::Store && instruction[1] == linker->call) {
        put_call(linker);
        return true;
    }
    const Str kinds = operand_kinds(instruction);
    if (kinds.count == 0)
        return fail(linker->error, ErrorCode::Unsupported,
                    "the built-in shaders were compiled to opcode %u, which the linker does not know", u32(op));
    put_changed(linker, section, instruction, [&](usize i, u32 word) {
        const bool is_ports = i == storage_index(op) && SpirvStorage(word) == SpirvStorage::StorageBuffer;
        return is_ports ? u32(SpirvStorage::Private) : linked_operand(*linker, instruction, kinds, i);
    });
    return true;
}

bool put_module(Linker* linker, Slice<const u32> words, bool (*put_one)(Linker*, SpirvInstruction, Section)) {
    Section body = Section::Globals;
    return spirv_each(words,
                      [&](SpirvInstruction next) { return put_one(linker, next, section_of(next.op(), &body)); });
}

bool join(Arena* arena, const Linker& linker, u32 version, Slice<const u32>* linked) {
    const u32 header[SPIRV_HEADER_WORDS] = {SPIRV_MAGIC, version, 0, linker.next_id};
    usize count = count_of(header);
    for (const Array<u32>& section : linker.sections) count += section.count;
    u32* words = linker.is_out_of_memory ? nullptr : arena_push_uninit<u32>(arena, count);
    if (!words) return fail_memory(linker.error);
    *linked = {words, count};
    for (const u32 word : header) *words++ = word;
    for (const Array<u32>& section : linker.sections)
        for (const u32 word : section) *words++ = word;
    return true;
}

} // namespace

bool spirv_link(Arena* arena, Slice<const u32> host, const SpirvModule& guest, const ShaderInterface& interface,
                Slice<const u32>* linked, Error* error) {
    Scratch scratch(arena);
    Linker linker = {guest, interface, error, arena_push_slice<u32>(scratch, host[3]), u32(guest.ids.count)};
    if (!linker.host_ids.data) return fail_memory(error);
    defer {
        for (Array<u32>& section : linker.sections) array_free(&section);
    };
    number_host(&linker, host);
    if (!put_module(&linker, guest.words, put_guest) || !put_module(&linker, host, put_host)) return false;
    if (!linker.has_call) return fail(error, ErrorCode::Unsupported, "a built-in shader has lost its call");
    put_text(&linker, Section::Imports, SpirvOp::ExtInstImport, linker.glsl, "GLSL.std.450");
    for (u32 i = 0; i < count_of(linker.small_numbers); i++)
        put(&linker, Section::Globals, SpirvOp::Constant, {linker.uint_type, linker.small_numbers[i], i});
    return join(arena, linker, host[1], linked);
}

} // namespace vt
