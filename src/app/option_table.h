// Every command and option, once, for both the parser and the help.
#pragma once

#include "app/options.h"

namespace vt {

struct CommandSpec {
    Command command;
    const char* name;
    const char* operands;
    const char* summary;
    const char* details;
};

constexpr u32 command_bit(Command command) { return 1u << u32(command); }

struct OptionSpec {
    const char* name;
    const char* value; // as the help shows it; null for a flag that takes none
    u32 commands;      // command_bit of each one that takes it
    bool (*store)(Options* options, const OptionSpec& spec, const char* value);
    const char* help;
    const char* expected; // for a value that `store` refuses; null when `value` lists the choices
    char letter;          // the short form, if any
};

struct OptionGroup {
    const char* title;
    Slice<const OptionSpec> options;
};

// In the order of Command.
Slice<const CommandSpec> command_specs();
Slice<const OptionGroup> option_groups();

} // namespace vt
