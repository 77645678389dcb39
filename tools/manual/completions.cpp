#include "manual.h"

namespace vt {

static std::string command_names(const char* separator) {
    std::string names;
    for (const CommandSpec& command : command_specs())
        names += (names.empty() ? "" : separator) + std::string(command.name);
    return names;
}

// ---- bash, with or without the bash-completion package

constexpr const char* BASH_START = R"(# bash completion for vitrine

# Arguments: words, whether commas may join them, and the kind of paths. It completes the caller's $current.
_vitrine_offer() {
    local head= path
    [[ $2 == list && $current == *,* ]] && head=${current%,*},
    mapfile -t COMPREPLY < <(compgen -P "$head" -W "$1" -- "${current#"$head"}")
    [[ $3 == none ]] && return
    compopt -o filenames 2>/dev/null
    while IFS= read -r path; do
        if [[ $3 == files || -d ${path/#\~\//$HOME/} || ($3 == models && ${path,,} =~ \.(glb|gltf)$) ]]; then
            COMPREPLY+=("$path")
        fi
    done < <(compgen -f -- "$current")
}

_vitrine() {
    local current=${COMP_WORDS[COMP_CWORD]} previous=${COMP_WORDS[COMP_CWORD - 1]} command= commands= word options
    # bash makes three words of --option=value.
    if [[ $current == = ]]; then
        current=
    elif [[ $previous == = ]]; then
        previous=${COMP_WORDS[COMP_CWORD - 2]}
    fi
    case $previous in
)";

static std::string bash_offer(const Choices& choices, const char* more_words = "") {
    constexpr const char* PATHS[] = {"none", "files", "folders", "models"};
    return "_vitrine_offer \"" + choices.words + more_words + (choices.is_list ? "\" list " : "\" one ") +
           PATHS[choices.paths];
}

void print_bash() {
    fputs(BASH_START, stdout);
    for (const OptionGroup& group : option_groups()) {
        for (const OptionSpec& option : group.options) {
            if (!option.value) continue;
            printf("    --%s", option.name);
            if (option.letter) printf("|-%c", option.letter);
            printf(") %s; return 0 ;;\n", bash_offer(choices_of(option)).c_str());
        }
    }
    printf("    esac\n    for word in \"${COMP_WORDS[@]:1:COMP_CWORD-1}\"; do\n"
           "        case $word in %s) command=$word; break ;; esac\n    done\n"
           "    [[ $command ]] || commands=\"%s\"\n    case ${command:-view} in\n",
           command_names("|").c_str(), command_names(" ").c_str());
    for (const CommandSpec& command : command_specs()) {
        printf("    %s)\n        options=\"", command.name);
        for (const OptionSpec& option : options_of(command)) printf(" --%s", option.name);
        printf("\"\n        %s ;;\n", bash_offer(choices_of(command), " $commands").c_str());
    }
    puts("    esac\n    [[ $current != -* ]] || _vitrine_offer \"$options\" one none\n    return 0\n}\n\n"
         "complete -F _vitrine vitrine");
}

// ---- zsh

static std::string zsh_text(Str text) { return escape(escape(text, "[]:\\").c_str(), "'", "'\\'"); }

static std::string zsh_action(const Choices& choices) {
    constexpr const char* PATHS[] = {" ", "_files", "_files -/", "_files -g \"(#i)*.(glb|gltf)(-.)\""};
    if (choices.words.empty()) return PATHS[choices.paths];
    if (choices.is_list) return "_sequence compadd - " + choices.words;
    if (choices.paths == Choices::None) return "(" + choices.words + ")";
    return "{compadd " + choices.words + "; " + PATHS[choices.paths] + "}";
}

void print_zsh() {
    printf("#compdef vitrine\n\nlocal -a commands=(\n");
    for (const CommandSpec& command : command_specs())
        printf("    '%s:%s'\n", command.name, zsh_text(command.summary).c_str());
    printf(")\nlocal command=view\nif (( CURRENT > 2 )) && [[ $words[2] == (%s) ]]; then\n"
           "    command=$words[2]\n    shift words\n    (( CURRENT-- ))\n"
           "elif (( CURRENT == 2 )) && [[ $PREFIX != -* ]]; then\n    _describe command commands\nfi\n\n"
           "case $command in\n",
           command_names("|").c_str());
    for (const CommandSpec& command : command_specs()) {
        printf("%s) _arguments -S", command.name);
        for (const OptionSpec& option : options_of(command)) {
            std::string rest = "[" + zsh_text(option.help) + "]";
            if (option.value) rest += ":" + zsh_text(option.value) + ":" + zsh_action(choices_of(option));
            printf(" \\\n    '--%s%s%s'", option.name, option.value ? "=" : "", rest.c_str());
            if (option.letter) printf(" \\\n    '-%c%s'", option.letter, rest.c_str());
        }
        if (*command.operands) printf(" \\\n    '*:operand:%s'", zsh_action(choices_of(command)).c_str());
        puts(" ;;");
    }
    puts("esac");
}

// ---- fish

static std::string fish_offer(const Choices& choices) {
    if (choices.is_list)
        return " -a '(__fish_complete_list , \"string split \\\\\" \\\\\" \\\\\"" + choices.words + "\\\\\"\")'";
    if (choices.paths == Choices::Folders) return " -a '(__fish_complete_directories)'";
    return (choices.paths == Choices::None ? "" : " -F") + (choices.words.empty() ? "" : " -a '" + choices.words + "'");
}

void print_fish() {
    printf("# fish completion for vitrine\n\nfunction __vitrine_command_is\n    for word in (commandline -opc)\n"
           "        if contains -- $word %s\n            contains -- $word $argv\n            return\n"
           "        end\n    end\n    contains view $argv\nend\n\ncomplete -c vitrine -f\n",
           command_names(" ").c_str());
    for (const CommandSpec& command : command_specs()) {
        printf("complete -c vitrine -n __fish_use_subcommand -a %s -d '%s'\n", command.name,
               escape(command.summary, "'\\").c_str());
        if (*command.operands)
            printf("complete -c vitrine -n '__vitrine_command_is %s'%s\n", command.name,
                   fish_offer(choices_of(command)).c_str());
    }
    for (const OptionGroup& group : option_groups()) {
        for (const OptionSpec& option : group.options) {
            printf("complete -c vitrine -n '__vitrine_command_is");
            for (const CommandSpec& command : command_specs())
                if (option.commands & command_bit(command.command)) printf(" %s", command.name);
            printf("' -l %s", option.name);
            if (option.letter) printf(" -s %c", option.letter);
            const Choices choices = choices_of(option);
            if (option.value)
                printf(" %s%s", choices.paths == Choices::Files ? "-r" : "-x", fish_offer(choices).c_str());
            printf(" -d '%s'\n", escape(option.help, "'\\").c_str());
        }
    }
}

} // namespace vt
