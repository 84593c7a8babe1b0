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

step() { printf '\n== %s (%d s in)\n' "$*" "$SECONDS"; }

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

has_gpu() {
    [[ $(uname) != Linux || -e /dev/nvidia0 || -e /dev/dxg ]] || compgen -G '/dev/dri/renderD*' >/dev/null
}

# Installs a Vulkan driver if one is missing. With no GPU it selects Mesa 26's software driver from conda-forge, if
# micromamba is there to get it: Mesa 22's, which Debian 12 has, leaks memory and crashes on some shaders.
use_drawing() {
    local folder=$cache/lavapipe
    local driver=$folder/share/vulkan/icd.d/lvp_icd.$HOSTTYPE.json
    if [[ -z ${VK_DRIVER_FILES:-}${VK_ICD_FILENAMES:-} ]] && ! has_gpu; then
        if [[ ! -e $driver ]] && has micromamba; then
            echo "Installing Mesa's software driver" >&2
            micromamba create -y -q -p "$folder" -c conda-forge mesa-lavapipe=26 >&2
        fi
        [[ ! -e $driver ]] || export VK_DRIVER_FILES=$driver
    fi
    need "${drawing_packages[@]}"
}

# Runs a Cargo command on the whole workspace with every feature. Any other choice builds Bevy again.
# A command of two words, such as "nextest run", is given as one argument.
workspace() {
    local command members=(--workspace)
    read -ra command <<<"$1"
    # The Bevy crates that Welter is timed against are only linted.
    [[ $1 == clippy || $1 == doc ]] || members+=(--exclude welter_peers)
    shift
    cargo "${command[@]}" --manifest-path "$root/Cargo.toml" --locked "${members[@]}" --all-features "$@"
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

# nextest gives each test a process of its own, so GPU tests run side by side and a driver's leaks do not add up.
use_nextest() {
    has cargo-nextest || cargo install --locked cargo-nextest@0.9.143
}
