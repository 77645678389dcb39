//     manual vitrine.1|vitrine.bash|_vitrine|vitrine.fish
#include "manual.h"

#include <ctype.h>

namespace vt {

static void add_word(Choices* choices, Str word) {
    const std::string text(word.data, word.count);
    if ((" " + choices->words + " ").find(" " + text + " ") != std::string::npos) return;
    choices->words += (choices->words.empty() ? "" : " ") + text;
}

// In "FILE.hdr|studio|white", capitals stand for something and the rest is meant as it is.
static Choices read_alternatives(Str text) {
    Choices choices = {};
    while (text.count) {
        const Str word = str_split(&text, '|');
        if (str_starts_with(word, "FILE") || word == "PATTERN" || word == "LIST") choices.paths = Choices::Files;
        if (word == "DIR") choices.paths = Choices::Folders;
        for (u32 i = 0; word == "CHANNEL" && vt_channel_name(i); i++) add_word(&choices, vt_channel_name(i));
        if (word.count && (islower(word[0]) || isdigit(word[0]))) add_word(&choices, word);
    }
    return choices;
}

Choices choices_of(const OptionSpec& option) {
    Choices choices = read_alternatives(option.value);
    choices.is_list = str_find(option.value, ",...") != NOT_FOUND;
    // A list's members are the words of its description that the parser accepts.
    for (Str rest = choices.is_list ? option.expected : ""; rest.count;) {
        Str phrase = str_split(&rest, ' ');
        const Str word = str_split(&phrase, ',');
        Options options = {};
        if (option.store(&options, option, std::string(word.data, word.count).c_str())) add_word(&choices, word);
    }
    return choices;
}

Choices choices_of(const CommandSpec& command) {
    Str operands = command.operands;
    if (str_find(operands, "FILE") != NOT_FOUND) return {.paths = Choices::Models};
    if (!str_starts_with(operands, "[")) return {.paths = operands.count ? Choices::Files : Choices::None};
    return read_alternatives(str_sub(str_split(&operands, ']'), 1));
}

std::vector<OptionSpec> options_of(const CommandSpec& command) {
    std::vector<OptionSpec> options;
    for (const OptionGroup& group : option_groups())
        for (const OptionSpec& option : group.options)
            if (option.commands & command_bit(command.command)) options.push_back(option);
    return options;
}

std::string escape(Str text, Str special, const char* prefix) {
    std::string result;
    for (const char c : text) {
        if (str_find(special, c) != NOT_FOUND) result += prefix;
        result += c;
    }
    return result;
}

} // namespace vt

int main(int argc, char** argv) {
    const vt::Str name = argc == 2 ? argv[1] : "";
    void (*print)() = name == "vitrine.1"      ? vt::print_man_page
                      : name == "vitrine.bash" ? vt::print_bash
                      : name == "_vitrine"     ? vt::print_zsh
                      : name == "vitrine.fish" ? vt::print_fish
                                               : nullptr;
    if (!print) {
        fprintf(stderr, "usage: manual vitrine.1|vitrine.bash|_vitrine|vitrine.fish\n");
        return 2;
    }
    print();
    return fflush(stdout) != 0 || ferror(stdout);
}
