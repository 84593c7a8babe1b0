# shellcheck shell=bash
# shellcheck disable=SC2034 # the scripts that source this use its variables
# Shared by the scripts: one target folder, one feature set, and the tools that they need.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
cache=${XDG_CACHE_HOME:-$HOME/.cache}/welter
export CARGO_TARGET_DIR=${CARGO_TARGET_DIR:-$cache/target}
export PATH=$PATH:${CARGO_HOME:-$HOME/.cargo}/bin
# Mesa complains on every start where this is unset, as it is in a container.
export XDG_RUNTIME_DIR=${XDG_RUNTIME_DIR:-${TMPDIR:-/tmp}}

fail() {
    echo "error: $*" >&2
    exit 1
}

has() { command -v "$1" >/dev/null; }

has_library() {
    [[ $(uname) != Linux ]] || [[ $(PATH=$PATH:/sbin:/usr/sbin ldconfig -p 2>/dev/null) == *"$1"* ]]
}

has_vulkan_driver() {
    [[ $(uname) != Linux || -n ${VK_DRIVER_FILES:-}${VK_ICD_FILENAMES:-} ]] ||
        compgen -G '/usr/share/vulkan/icd.d/*.json' >/dev/null ||
        compgen -G '/etc/vulkan/icd.d/*.json' >/dev/null
}

is_present() {
    case $1 in
        g++) has c++ ;;
        nodejs) has node ;;
        webp) has img2webp ;;
        xvfb) has xvfb-run ;;
        libvulkan1) has_library libvulkan.so.1 ;;
        mesa-vulkan-drivers) has_vulkan_driver ;;
        libxkbcommon-x11-0) has_library libxkbcommon-x11.so.0 ;;
        libx11-xcb1) has_library libX11-xcb.so.1 ;;
        libxcursor1) has_library libXcursor.so.1 ;;
        qemu-user) has qemu-aarch64 ;;
        gcc-aarch64-linux-gnu) has aarch64-linux-gnu-gcc ;;
        libc6-dev-arm64-cross) [[ -e /usr/aarch64-linux-gnu/lib/crt1.o ]] ;;
        libxi6) has_library libXi.so.6 ;;
        imagemagick) has import && has convert ;;
        libasound2-dev) has pkg-config && pkg-config --exists alsa ;;
        libudev-dev) has pkg-config && pkg-config --exists libudev ;;
        libwayland-dev) has pkg-config && pkg-config --exists wayland-client ;;
        *) has "$1" ;;
    esac
}

# Takes Debian package names. Installs the missing ones on Debian and Ubuntu, and names them elsewhere.
need() {
    local package missing=() sudo=()
    for package in "$@"; do
        is_present "$package" || missing+=("$package")
    done
    ((${#missing[@]})) || return 0
    grep -qsE '^ID(_LIKE)?=.*(debian|ubuntu)' /etc/os-release ||
        fail "install your system's equivalents of these Debian packages: ${missing[*]}"
    if ((EUID != 0)); then
        has sudo || fail "have these packages installed: ${missing[*]}"
        sudo=(sudo)
    fi
    echo "Installing system packages: ${missing[*]}" >&2
    "${sudo[@]}" apt-get update -qq >&2
    "${sudo[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}" >&2
}

has cargo || fail "Rust 1.95 or later is needed: see https://rustup.rs"

# Jolt is built from its C++ sources.
build_packages=(g++ make cmake)
drawing_packages=(libvulkan1 mesa-vulkan-drivers)
window_packages=(libxkbcommon-x11-0 libx11-xcb1 libxcursor1 libxi6)
# What Bevy's default features need. The workspace leaves those off.
bevy_packages=(pkg-config libasound2-dev libudev-dev libwayland-dev)

# Runs a Cargo command on the whole workspace with every feature. Any other choice builds Bevy again.
workspace() {
    local command=$1 members=(--workspace)
    shift
    # The Bevy crates that Welter is timed against are only linted.
    [[ $command == clippy || $command == doc ]] || members+=(--exclude welter_peers)
    cargo "$command" --manifest-path "$root/Cargo.toml" --locked "${members[@]}" --all-features "$@"
}

# Takes a target, and the newest Rust for which conda-forge has it. Puts a toolchain that can build for it on the PATH.
use_toolchain() {
    local target=$1 spare=$cache/rust-$1
    [[ ! -d $(rustc --print sysroot)/lib/rustlib/$target ]] || return 0
    if [[ ! -d $spare/lib/rustlib/$target ]]; then
        echo "Installing Rust's $target target" >&2
        if has rustup && rustup target add "$target"; then
            return 0
        fi
        has micromamba || fail "install Rust's $target target, or micromamba to get it from conda-forge"
        micromamba create -y -q -p "$spare" -c conda-forge "rust=$2" "rust-std-$target=$2"
    fi
    PATH=$spare/bin:$PATH
}
