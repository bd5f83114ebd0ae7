# Completion of gsd-state for fish. The program itself says what may come next.

function __gsd_state_complete
    set -l words (commandline -opc)
    set -l current (commandline -ct)
    set -l reply ($words[1] __complete $words "$current" 2>/dev/null)
    set -l flag (string match -r -- '^--[^=]*=' "$current")
    set -l value (string replace -r -- '^--[^=]*=' '' "$current")
    switch "$reply[1]"
        case files
            printf '%s\n' "$flag"(__fish_complete_path "$value")
        case directories
            printf '%s\n' "$flag"(__fish_complete_directories "$value")
        case words
            string join \n -- $reply[2..]
    end
end

complete -c gsd-state -f -a '(__gsd_state_complete)'
