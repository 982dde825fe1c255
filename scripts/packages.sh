# Sourced by the other scripts: finds the system packages that are missing, and installs them.

# Each entry is PACKAGE:WHY, with Debian's and Ubuntu's names.
BUILD=("gcc:links the program" "libc6-dev:links the program")
DRAW=("libvulkan1:loads Vulkan drivers" "mesa-vulkan-drivers:Vulkan drivers, a software one among them")
WINDOW=(
    "libxkbcommon-x11-0:reads the keyboard" "libxcursor1:shows the pointer"
    "libxi6:reads the pointer" "libx11-xcb1:talks to the X server"
)
TEST=(
    "xvfb:a display for the window tests" "xdotool:clicks and types in them"
    "libegl1:the GL backend's test" "libgl1-mesa-dri:the GL backend's software driver"
    "fonts-dejavu-core:letters that the editor's own font lacks"
)
VALIDATE=("vulkan-validationlayers:checks how the rendering tests use Vulkan")

need_packages() {
    local entry missing=() as_root=()
    if ! command -v dpkg-query >/dev/null || ! command -v apt-get >/dev/null; then
        if [ "$(uname)" = Linux ]; then
            echo "This is not Debian or Ubuntu. If the next step fails, install your system's equivalents of:" >&2
            for entry in "$@"; do echo "  ${entry%%:*}: ${entry#*:}" >&2; done
        fi
        return
    fi
    for entry in "$@"; do
        if ! dpkg-query -W -f '${db:Status-Status}\n' "${entry%%:*}" 2>/dev/null | grep -qx installed; then
            [ ${#missing[@]} -gt 0 ] || echo "Installing missing system packages:" >&2
            echo "  ${entry%%:*}: ${entry#*:}" >&2
            missing+=("${entry%%:*}")
        fi
    done
    [ ${#missing[@]} -gt 0 ] || return 0
    [ "$(id -u)" = 0 ] || as_root=(sudo)
    "${as_root[@]}" apt-get update -qq >&2 || true
    if ! "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}" >&2; then
        echo "That failed. As root, run: apt-get install ${missing[*]}" >&2
        exit 1
    fi
}

need_cargo() {
    command -v cargo >/dev/null || PATH="$HOME/.cargo/bin:$PATH"
    if ! command -v cargo >/dev/null; then
        echo "cargo was not found. Install Rust 1.95 or newer from https://rustup.rs" >&2
        exit 1
    fi
}

# Without this, as in a container, Mesa prints an error about Wayland at every start.
export XDG_RUNTIME_DIR=${XDG_RUNTIME_DIR:-${TMPDIR:-/tmp}}
