# Stands where ld was. A cross linker does not look for indirect libraries everywhere that the root's own does, ignores
# LD_RUN_PATH and cannot load an arm64 plugin. So whatever it fails to link goes to the root's own, without x86 plugin.
if [[ -z $LD_RUN_PATH ]] && { warnings=$("$x86" "$@" 2>&1 >&3); } 3>&1; then
    [[ -z $warnings ]] || printf '%s\n' "$warnings" >&2
    exit 0
fi
exec -a "$0" "$own" "${@/#$x86_plugin/$own_plugin}"
