# Stands where cmake was. A project's scripts can ask cmake for the machine's architecture, so the root's own runs
# those. The x86 one does the chores of `cmake -E`, which generated makefiles run for every file.
[[ $1 == -E ]] && exec -a "$0" "$x86" "$@"
exec -a "$0" "$own" "$@"
