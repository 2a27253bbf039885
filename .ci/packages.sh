# shellcheck shell=bash

# Runs a command as root.
as_root() {
    if ((EUID == 0)); then "$@"; else sudo "$@"; fi
}

# Installs Debian packages.
install_packages() {
    as_root apt-get update -qq
    as_root env DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends "$@" >/dev/null
}

# need PROGRAM PACKAGE...: installs the Debian packages unless the program is there.
need() {
    command -v "$1" >/dev/null || install_packages "${@:2}"
}
