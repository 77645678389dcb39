// The man page and the shells' completions, all printed from the program's table of options.
#pragma once

#include "app/option_table.h"

#include <stdio.h>
#include <string>
#include <vector>

namespace vt {

// What can be offered for an option's value or a command's operands.
struct Choices {
    enum Paths { None, Files, Folders, Models };
    std::string words; // with spaces between
    bool is_list;      // several words may be joined by commas
    Paths paths;
};

Choices choices_of(const OptionSpec& option);
Choices choices_of(const CommandSpec& command);
std::vector<OptionSpec> options_of(const CommandSpec& command);

// Puts `prefix` before each of the characters in `special`.
std::string escape(Str text, Str special, const char* prefix = "\\");

void print_man_page();
void print_bash();
void print_zsh();
void print_fish();

} // namespace vt
