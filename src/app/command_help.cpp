#include "app/commands.h"
#include "app/option_table.h"

namespace vt {

constexpr int HELP_COLUMN = 27;
constexpr int LINE_WIDTH = 100;

static void print_overview() {
    printf("Vitrine shows and renders glTF 2.0 models.\n\n");
    for (const CommandSpec& spec : command_specs()) {
        const int used =
            printf(spec.command == Command::View ? "  vitrine [%s] %s" : "  vitrine %s %s", spec.name, spec.operands);
        printf("%*s%s\n", 38 - used, "", spec.summary);
    }
    printf("\n'vitrine COMMAND --help' lists a command's options, and 'vitrine --version' gives the version.\n"
           "Exit status: 0 success; 1 an input or output failed; 2 wrong usage; 3 no usable device or display.\n");
}

// Adds a word to the help column, on a new line if this one is full.
static void print_word(Str word, int* column) {
    if (*column + 1 + int(word.count) > LINE_WIDTH) *column = printf("\n%*s", HELP_COLUMN, "") - 1;
    *column += printf(" %.*s", VT_STR_ARGS(word));
}

static void print_option(const OptionSpec& spec) {
    int column = spec.letter ? printf("  -%c, --%s", spec.letter, spec.name) : printf("  --%s", spec.name);
    if (spec.value) column += printf(" %s", spec.value);
    if (column >= HELP_COLUMN) column = printf("\n") - 1;
    column += printf("%*s", HELP_COLUMN - column, "");
    for (Str rest = spec.help; rest.count;) print_word(str_split(&rest, ' '), &column);
    if (Str(spec.name) == "show") {
        column += printf(":");
        for (u32 i = 0; vt_channel_name(i); i++) print_word(vt_channel_name(i), &column);
    }
    printf("\n");
}

static void print_command(const CommandSpec& command) {
    printf("Usage: vitrine %s%s%s [OPTION...]\n\n%s.\n%s", command.name, *command.operands ? " " : "", command.operands,
           command.summary, command.details);
    for (const OptionGroup& group : option_groups()) {
        const char* title = group.title;
        for (const OptionSpec& spec : group.options) {
            if (!(spec.commands & command_bit(command.command))) continue;
            if (title) printf("\n%s\n", std::exchange(title, nullptr));
            print_option(spec);
        }
    }
}

Status command_help(const Options& options) {
    if (options.names_command)
        print_command(command_specs()[usize(options.command)]);
    else
        print_overview();
    return Status::Success;
}

} // namespace vt
