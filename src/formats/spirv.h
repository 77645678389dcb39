// Reads a SPIR-V module as far as its interface: the entry point, the types and the global variables. Any bytes may be
// given. The code inside functions is not validated.
#pragma once

#include "base/error.h"
#include "base/str.h"

namespace vt {

inline constexpr u32 SPIRV_MAGIC = 0x07230203;
inline constexpr u32 SPIRV_HEADER_WORDS = 5;

// The numbers are those of the specification.
enum class SpirvOp : u32 {
    Nop = 0,
    Undef = 1,
    SourceContinued = 2,
    Source = 3,
    SourceExtension = 4,
    Name = 5,
    MemberName = 6,
    String = 7,
    Line = 8,
    Extension = 10,
    ExtInstImport = 11,
    ExtInst = 12,
    MemoryModel = 14,
    EntryPoint = 15,
    ExecutionMode = 16,
    Capability = 17,
    TypeVoid = 19,
    TypeBool = 20,
    TypeInt = 21,
    TypeFloat = 22,
    TypeVector = 23,
    TypeMatrix = 24,
    TypeImage = 25,
    TypeSampler = 26,
    TypeSampledImage = 27,
    TypeArray = 28,
    TypeRuntimeArray = 29,
    TypeStruct = 30,
    TypePointer = 32,
    TypeFunction = 33,
    Constant = 43,
    SpecConstant = 50,
    SpecConstantOp = 52,
    Function = 54,
    FunctionParameter = 55,
    FunctionEnd = 56,
    FunctionCall = 57,
    Variable = 59,
    Load = 61,
    Store = 62,
    AccessChain = 65,
    InBoundsAccessChain = 66,
    ArrayLength = 68,
    Decorate = 71,
    MemberDecorate = 72,
    DecorationGroup = 73,
    CompositeExtract = 81,
    CompositeInsert = 82,
    CopyObject = 83,
    ISub = 130,
    INotEqual = 171,
    Switch = 251,
    Kill = 252,
    NoLine = 317,
    ModuleProcessed = 330,
    ExecutionModeId = 331,
    DecorateId = 332,
    TerminateInvocation = 4416,
    DemoteToHelperInvocation = 5380,
    DecorateString = 5632,
    MemberDecorateString = 5633
};

enum class SpirvStorage : u32 {
    UniformConstant = 0,
    Input = 1,
    Uniform = 2,
    Output = 3,
    Private = 6,
    PushConstant = 9,
    StorageBuffer = 12
};

enum class SpirvDecoration : u32 {
    SpecId = 1,
    Block = 2,
    BufferBlock = 3,
    RowMajor = 4,
    ArrayStride = 6,
    MatrixStride = 7,
    BuiltIn = 11,
    NonWritable = 24,
    Location = 30,
    Component = 31,
    Index = 32,
    Binding = 33,
    DescriptorSet = 34,
    Offset = 35
};

// Word 0 has the opcode. A word past the end reads as 0, which is no id.
struct SpirvInstruction {
    Slice<const u32> words;

    u32 operator[](usize index) const { return index < words.count ? words[index] : 0; }
    SpirvOp op() const { return SpirvOp((*this)[0] & 0xffff); }
    Str text(usize first) const;
};

inline constexpr u64 SPIRV_UNKNOWN_SIZE = u64(1) << 40; // also stands for any that is larger

// What is known of an id. A decoration's number is kept plus one, so that 0 means none.
struct SpirvId {
    u32 definition; // the offset of its instruction; only for types, numbers, pointers, functions and imports
    u32 name;       // that of its OpName
    u32 location;
    u32 binding;
    u32 built_in;
    u32 set;
    u32 stride; // of an array; for a struct, of the unsized array that it ends in
    u32 matrix; // the matrix type that a type is, or is an array of. Its size then leaves the last matrix out
    u64 size;   // of a type in a block, up to its last byte and without any unsized array
    bool is_buffer_block;
    bool is_read_only;
    bool has_component;
};

struct SpirvModule {
    Slice<const u32> words;
    Slice<SpirvId> ids;
    Slice<u32> variables; // the global ones
    u32 entry;            // the function `main`
    bool discards;
};

// Takes only a fragment shader, with no capability that a device could lack. The module is a copy, in `arena`.
[[nodiscard]] bool spirv_read(Arena* arena, Bytes bytes, SpirvModule* module, Error* error);

inline bool spirv_has_magic(Bytes bytes) {
    return bytes.count >= sizeof(u32) && load_unaligned<u32>(bytes.data) == SPIRV_MAGIC;
}

// These take any number. For one that is unknown they give zeros, a Nop or no text.
const SpirvId& spirv_id(const SpirvModule& module, u32 id);
SpirvInstruction spirv_definition(const SpirvModule& module, u32 id);
Str spirv_name(const SpirvModule& module, u32 id);
// The type that a variable or any other pointer points to.
u32 spirv_pointee(const SpirvModule& module, u32 pointer);

// `visit(SpirvInstruction)` says whether to go on. False also when an instruction runs past the end.
template <typename Visit>
bool spirv_each(Slice<const u32> words, Visit visit) {
    for (usize at = SPIRV_HEADER_WORDS, count; at < words.count; at += count) {
        count = words[at] >> 16;
        if (count == 0 || count > words.count - at || !visit(SpirvInstruction{words.sub(at, count)})) return false;
    }
    return true;
}

} // namespace vt
