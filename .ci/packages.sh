# shellcheck shell=bash

# Runs a command as root.
as_root() {
    if ((EUID == 0)); then "$@"; else sudo "$@"; fi
}

# need PROGRAM PACKAGE...: installs the Debian packages unless the program is there.
need() {
    command -v "$1" >/dev/null && return
    as_root apt-get update -qq
    as_root env DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends "${@:2}" >/dev/null
}
