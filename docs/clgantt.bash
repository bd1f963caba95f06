# shellcheck shell=bash
# Bash completion for clgantt. Commands, options, limits and views come from the program itself.

_clgantt_words() {
    mapfile -t COMPREPLY < <(compgen -W "$*" -- "$current")
}

_clgantt_commands() {
    "$program" --help 2>/dev/null | sed -n '/^Commands:/,/^$/s/^  \([a-z]*\) .*/\1/p'
}

_clgantt_options() {
    "$program" "$1" --help 2>/dev/null | sed -n 's/^  \(-., \)\{0,1\}\(--[a-z-]*\).*/\2/p'
}

# The views of the first trace on the line.
_clgantt_views() {
    local word
    for word in "${COMP_WORDS[@]:2:COMP_CWORD-2}"; do
        if [[ -f $word ]]; then
            "$program" sql --csv --list -- "$word" 2>/dev/null | sed '1d; s/,.*//'
            return
        fi
    done
}

# The refusal of an unknown limit lists the known ones.
_clgantt_limits() {
    "$program" check run.db unknown=0 2>&1 | sed -n 's/.*the limits are //p' | sed 's/,\|$/=/g'
}

# Prints where the traced program's name is, if the cursor has come that far.
_clgantt_program_position() {
    local i
    for ((i = 2; i <= COMP_CWORD; i++)); do
        case ${COMP_WORDS[i]} in
        -o | --output | --delay | --duration | --last | --library | --only | --budget | --compare | --kernel | --launch | =) [[ ${COMP_WORDS[i + 1]} == = ]] || ((i++)) ;;
        --) ((i < COMP_CWORD)) && echo $((i + 1)) && return ;;
        -*) ;;
        *) echo "$i" && return ;;
        esac
    done
}

# Where this offers nothing, bash completes file names.
_clgantt() {
    local program=${1/#\~/$HOME} current=$2 previous=$3 command=${COMP_WORDS[1]} position=
    COMPREPLY=()
    [[ $command == record || $command == try || $command == capture ]] && position=$(_clgantt_program_position)
    if ((COMP_CWORD == 1)); then
        _clgantt_words "$(_clgantt_commands)" --help --version
    elif [[ $position ]]; then
        declare -F _command_offset >/dev/null && _command_offset "$position"
    elif [[ $current == -* ]]; then
        _clgantt_words "$(_clgantt_options "$command")"
    elif [[ $command == help ]]; then
        _clgantt_words "$(_clgantt_commands)"
    elif [[ $previous == --target ]]; then
        _clgantt_words gpu cpu
    elif [[ $previous == --theme ]]; then
        _clgantt_words light dark
    elif [[ $command == check && $current ]] && ! compgen -f -- "$current" >/dev/null; then
        _clgantt_words "$(_clgantt_limits)"
        compopt -o nospace 2>/dev/null || true
    elif [[ $command == sql && $current ]] && ! compgen -f -- "$current" >/dev/null; then
        _clgantt_words "$(_clgantt_views)"
    fi
}

complete -o bashdefault -o default -F _clgantt clgantt
