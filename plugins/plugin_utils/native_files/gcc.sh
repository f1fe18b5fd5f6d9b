# Stands where gcc or g++ was. The cross compiler compiles and links; the root's own compiler answers questions about
# itself, and takes the options that the two would read differently.
has_work= links=1
for word; do
    case $word in
    -march=native* | -mcpu=native* | -mtune=native*)
        echo "${0##*/}: error: $word would describe the machine that holds this root, not the Jetson" >&2
        exit 1
        ;;
    -v | --verbose | -Wp,-v | -\#\#\# | --version | --help* | -print-* | --print-* | -dumpspecs | -nostdinc* | \
        --sysroot* | -isysroot* | -specs* | --specs* | -fplugin* | -f*-charset=* | -fuse-ld=gold)
        has_work=
        break
        ;;
    -c | -S | -E | -M | -MM) links= ;;
    -) has_work=1 ;;
    -*) ;;
    *) has_work=1 ;;
    esac
done
# Where binutils stay emulated, ld is no script, and could not load the cross compiler's plugin.
[[ $links ]] && read -rn 2 magic </usr/bin/ld && [[ $magic != '#!' ]] && has_work=
[[ $has_work ]] || exec -a "$0" "$own" "$@"

# These are searched just where the built-in folders are, so each header is found at the path it always had.
export C_INCLUDE_PATH=${C_INCLUDE_PATH:+$C_INCLUDE_PATH:}$c_headers
export CPLUS_INCLUDE_PATH=${CPLUS_INCLUDE_PATH:+$CPLUS_INCLUDE_PATH:}$cxx_headers
# A cross compiler ignores LIBRARY_PATH.
libraries=()
IFS=:
set -f
for folder in $LIBRARY_PATH; do libraries+=("-L${folder:-.}"); done
exec "$x86" "$@" "${libraries[@]}"
