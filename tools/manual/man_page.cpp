#include "manual.h"

namespace vt {

static std::string roff(Str text) {
    std::string result = "\\&";
    for (const char c : text)
        result += c == '\\' ? "\\e" : c == '-' ? "\\-" : c == '\'' ? "\\(aq" : c == '~' ? "\\(ti" : std::string(1, c);
    return result;
}

// Indented lines are examples or tables, and keep their layout.
static void print_details(Str details) {
    bool is_verbatim = false;
    while (details.count) {
        const Str line = str_split(&details, '\n');
        if (line.count && str_starts_with(line, " ") != is_verbatim) puts((is_verbatim ^= true) ? ".EX" : ".EE");
        puts(line.count ? roff(line).c_str() : ".sp");
    }
    if (is_verbatim) puts(".EE");
}

static void print_option(const OptionSpec& option) {
    puts(".TP");
    if (option.letter) printf("\\fB\\-%c\\fR, ", option.letter);
    printf("\\fB\\-\\-%s\\fR", roff(option.name).c_str());
    if (option.value) printf(" \\fI%s\\fR", roff(option.value).c_str());
    printf("\n%s.\n", roff(option.help).c_str());
    const Choices choices = choices_of(option);
    if (choices.is_list || Str(option.value) == "CHANNEL")
        printf("Names: %s.\n", roff(escape(choices.words.c_str(), " ", ",").c_str()).c_str());
    const char* separator = ".br\nFor ";
    for (const CommandSpec& command : command_specs())
        if (option.commands != ~0u && (option.commands & command_bit(command.command)))
            printf("%s\\fB%s\\fR", std::exchange(separator, ", "), command.name);
    if (*separator == ',') puts(".");
}

constexpr const char* ENDING = R"(.SH EXIT STATUS
.TP
0
Success, warnings included.
.TP
1
An input or output failed.
.TP
2
Wrong usage; nothing was done.
.TP
3
No usable device or display.
.SH ENVIRONMENT
.TP
.B VITRINE_CACHE_DIR
The folder of the cache.
.TP
.B VITRINE_FONT
A TrueType file for text, or \fBbuiltin\fR.
.SH SEE ALSO
The full manual is in \fIshare/doc/vitrine\fR, under the prefix that holds this page.
)";

void print_man_page() {
    puts(".TH VITRINE 1 \"\" \"Vitrine " VT_VERSION "\" \"User Commands\"\n.nh\n.ad l\n"
         ".SH NAME\nvitrine \\- show and render glTF 2.0 models\n.SH SYNOPSIS");
    for (const CommandSpec& command : command_specs())
        printf(command.command == Command::View ? "\\fBvitrine\\fR [\\fB%s\\fR] %s [OPTION...]\n.br\n"
                                                : "\\fBvitrine %s\\fR %s [OPTION...]\n.br\n",
               command.name, roff(command.operands).c_str());
    puts(".SH DESCRIPTION\nVitrine draws .gltf and .glb files with Vulkan, in a window or into picture files.\n"
         "With no GPU it draws in software.\n.SH COMMANDS");
    for (const CommandSpec& command : command_specs()) {
        printf(".SS %s\n%s.\n", command.name, roff(command.summary).c_str());
        print_details(command.details);
    }
    puts(".SH OPTIONS\nDefaults are in square brackets.\nA value follows its option after a space or an equals sign.");
    for (const OptionGroup& group : option_groups()) {
        printf(".SS %s\n", group.title);
        for (const OptionSpec& option : group.options) print_option(option);
    }
    fputs(ENDING, stdout);
}

} // namespace vt
