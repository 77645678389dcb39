#include "app/options.h"

#include "app/option_table.h"
#include "app/suggestion.h"

namespace vt {

constexpr ErrorCode USAGE = ErrorCode::InvalidArgument;

static bool is_option(Str argument) { return argument.count > 1 && argument[0] == '-'; }

struct OptionWord {
    Str spelling;           // "--size" or "-o"
    const OptionSpec* spec; // null when unknown
    const char* attached;   // the value of "--size=1x1" or "-ofile"
};

static OptionWord read_option_word(const char* argument) {
    const char* equals = strchr(argument, '=');
    const Str spelling = equals ? Str(argument, usize(equals - argument)) : Str(argument);
    const bool is_long = argument[1] == '-';
    for (const OptionGroup& group : option_groups()) {
        for (const OptionSpec& spec : group.options) {
            if (is_long ? str_sub(spelling, 2) == spec.name : spelling.count == 2 && argument[1] == spec.letter)
                return {spelling, &spec, equals ? equals + 1 : nullptr};
            // "-ofile.png", though not "-ortho", which lacks a dash.
            if (!is_long && spec.value && argument[1] == spec.letter && spelling.count > 2 && strchr(argument, '.'))
                return {str_sub(spelling, 0, 2), &spec, argument + 2};
        }
    }
    return {spelling};
}

// The position of the first argument that is neither an option nor an option's value, or the count.
static usize find_first_word(Slice<const char* const> arguments) {
    for (usize i = 0; i < arguments.count && Str(arguments[i]) != "--"; i++) {
        if (!is_option(arguments[i])) return i;
        const OptionWord word = read_option_word(arguments[i]);
        if (!word.spec) break;
        if (word.spec->value && !word.attached) i++;
    }
    return arguments.count;
}

static bool pick_command(Str word, Options* options) {
    for (const CommandSpec& spec : command_specs()) {
        if (word != spec.name) continue;
        options->command = spec.command;
        options->names_command = true;
        return true;
    }
    return false;
}

static bool fail_unknown_command(const char* word, Error* error) {
    Suggestion suggestion = {word};
    for (const CommandSpec& spec : command_specs()) suggestion_consider(&suggestion, spec.name);
    return fail(error, USAGE, "there is no command or file '%s'%s", word, suggestion_text(suggestion).text);
}

static bool fail_unknown_option(Str spelling, Command command, Error* error) {
    Suggestion suggestion = {str_sub(spelling, str_starts_with(spelling, "--") ? 2 : 1)};
    for (const OptionGroup& group : option_groups())
        for (const OptionSpec& spec : group.options)
            if (spec.commands & command_bit(command)) suggestion_consider(&suggestion, spec.name);
    return fail(error, USAGE, "unknown option '%.*s'%s", VT_STR_ARGS(spelling), suggestion_text(suggestion, "--").text);
}

static bool fail_misplaced_option(const OptionWord& word, Command command, Error* error) {
    fail(error, USAGE, "'%s' does not take %.*s, which is for", command_specs()[usize(command)].name,
         VT_STR_ARGS(word.spelling));
    const char* separator = " ";
    for (const CommandSpec& spec : command_specs())
        if (error && word.spec->commands & command_bit(spec.command))
            fail(error, USAGE, "%s%s'%s'", error->message, std::exchange(separator, ", "), spec.name);
    return false;
}

static bool fail_bad_value(const OptionWord& word, const char* value, Error* error) {
    Suggestion suggestion = {value};
    for (Str choices = word.spec->expected ? "" : word.spec->value; choices.count;)
        suggestion_consider(&suggestion, str_split(&choices, '|'));
    return fail(error, USAGE, "%.*s takes %s, not '%s'%s", VT_STR_ARGS(word.spelling),
                word.spec->expected ? word.spec->expected : word.spec->value, value, suggestion_text(suggestion).text);
}

// Reads the option at *position, and moves that on to its value if it is a separate argument.
static bool parse_option(Slice<const char* const> arguments, usize* position, Options* options, Error* error) {
    const OptionWord word = read_option_word(arguments[*position]);
    if (!word.spec) return fail_unknown_option(word.spelling, options->command, error);
    if (!(word.spec->commands & command_bit(options->command)))
        return fail_misplaced_option(word, options->command, error);

    const char* value = word.attached;
    if (!word.spec->value && value) return fail(error, USAGE, "%.*s takes no value", VT_STR_ARGS(word.spelling));
    if (word.spec->value && !value) {
        // A value may start with a minus sign, but one of our own options shows that it was forgotten.
        const char* next = *position + 1 < arguments.count ? arguments[++*position] : nullptr;
        if (!next || (is_option(next) && read_option_word(next).spec))
            return fail(error, USAGE, "%.*s needs a value: %s", VT_STR_ARGS(word.spelling), word.spec->value);
        value = next;
    }
    return word.spec->store(options, *word.spec, value) || fail_bad_value(word, value, error);
}

static bool check_camera(const Options& options, Error* error) {
    if (options.camera && (options.eye.given || options.target.given || options.up.given || options.orbit.given))
        return fail(error, USAGE, "--camera cannot be combined with --eye, --target, --up or --orbit");
    if (options.eye.given && options.orbit.given) return fail(error, USAGE, "--eye cannot be combined with --orbit");
    if (options.eye.given && options.target.given && options.eye.value == options.target.value)
        return fail(error, USAGE, "--eye and --target are the same point");
    return true;
}

static bool check_views(const Options& options, Error* error) {
    auto require = [&](bool holds, const char* message) { return holds || fail(error, USAGE, "%s", message); };
    const bool is_ring = options.layout == ViewLayout::Ring, circles = options.views || options.turntable;
    const bool is_placed = options.eye.given || options.target.given || options.up.given || options.orbit.given;
    return require(options.frames.value_or(1) > 0, "--frames takes a count from 1 to 1000000, not '0'") &&
           require(is_ring || options.views, "--layout needs --views") &&
           require(!is_ring || !options.seed.given, "--seed needs --layout sphere or hemisphere") &&
           require(is_ring || !options.orbit.given,
                   "--orbit starts a ring, and cannot be combined with this --layout") &&
           require(!circles || !options.camera, "--camera cannot be combined with --views or --turntable") &&
           require(!options.cameras || !(circles || is_placed || options.camera || options.fov.given || options.ortho),
                   "--cameras cannot be combined with --views, --turntable, --camera, --eye, --target, --up, --orbit, "
                   "--fov or --ortho") &&
           require(!options.columns || options.sheet, "--columns needs --sheet") &&
           require(!options.passes || options.output, "--passes needs -o");
}

static bool check_channel(const char* name, Error* error) {
    Suggestion suggestion = {name};
    for (u32 i = 0; const char* channel = vt_channel_name(i); i++) {
        if (Str(channel) == name) return true;
        suggestion_consider(&suggestion, channel);
    }
    return fail(error, USAGE, "--show has no channel '%s'%s", name, suggestion_text(suggestion).text);
}

// A bare word that is no file was meant for a built-in environment.
static bool check_environment(const char* source, bool (*exists)(const char* path), Error* error) {
    if (strpbrk(source, "./") || exists(source)) return true;
    Suggestion suggestion = {source};
    constexpr const char* BUILT_IN[] = {"studio", "white", "none"};
    for (const char* name : BUILT_IN) {
        if (Str(name) == source) return true;
        suggestion_consider(&suggestion, name);
    }
    return fail(error, USAGE, "--env takes a .hdr file, studio, white or none, not '%s'%s", source,
                suggestion_text(suggestion).text);
}

static bool check_operands(const Options& options, Error* error) {
    const Slice<const char*> operands = options.operands;
    switch (options.command) {
    case Command::View: return true;
    case Command::Render:
        if (!operands.count && !options.files_from) return fail(error, USAGE, "render needs a file or a folder");
        return options.output || options.sheet ||
               fail(error, USAGE, "render needs to be told where to write, as in -o picture.png");
    case Command::Info: return operands.count || fail(error, USAGE, "info needs a file or a folder");
    case Command::Bench: return operands.count == 1 || fail(error, USAGE, "bench takes one file");
    case Command::Diff: return operands.count == 2 || fail(error, USAGE, "diff takes two pictures");
    case Command::Devices: return !operands.count || fail(error, USAGE, "devices takes no arguments");
    case Command::Cache:
        if (!operands.count || (operands.count == 1 && Str(operands[0]) == "clear")) return true;
        return fail(error, USAGE, "cache takes 'clear' or nothing, not '%s'", operands[operands.count - 1]);
    }
    return true;
}

bool options_parse(Arena* arena, Slice<const char* const> arguments, bool (*exists)(const char* path), Options* options,
                   Error* error) {
    *options = {};
    options->operands.data = arena_push<const char*>(arena, arguments.count);
    if (!options->operands.data) return fail_memory(error);

    if (arguments.count && Str(arguments[0]) == "help") {
        options->help = true;
        arguments = arguments.from(1);
    }
    const usize first_word = find_first_word(arguments);
    if (first_word < arguments.count) {
        const char* word = arguments[first_word];
        if (!pick_command(word, options) && !strpbrk(word, "./") && !exists(word))
            return fail_unknown_command(word, error);
    }

    bool options_ended = false;
    for (usize i = 0; i < arguments.count; i++) {
        if (i == first_word && options->names_command) continue;
        if (options_ended || !is_option(arguments[i]))
            options->operands.data[options->operands.count++] = arguments[i];
        else if (Str(arguments[i]) == "--")
            options_ended = true;
        else if (!parse_option(arguments, &i, options, error))
            return false;
    }
    if (options->help || options->version) return true;
    return check_operands(*options, error) && check_camera(*options, error) &&
           (options->command != Command::Render || check_views(*options, error)) &&
           (!options->env || check_environment(options->env, exists, error)) &&
           (!options->show || check_channel(options->show, error));
}

} // namespace vt
