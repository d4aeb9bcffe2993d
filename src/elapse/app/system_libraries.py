"""The Linux libraries that Qt and Open3D load but their wheels do not carry.

The set-up script runs this file before anything is installed, so it uses the standard library alone.
"""

import ctypes
import shutil
import sys

_INSTALLERS = (
    ("apt-get", "install", "-y"),
    ("dnf", "install", "-y"),
    ("pacman", "-S", "--needed", "--noconfirm"),
)
# Each library's package for the installers above, in order.
_PACKAGES = {
    "libusb-1.0.so.0": ("libusb-1.0-0", "libusb1", "libusb"),
    "libEGL.so.1": ("libegl1", "libglvnd-egl", "libglvnd"),
    "libGL.so.1": ("libgl1", "libglvnd-glx", "libglvnd"),
    "libidn2.so.0": ("libidn2-0", "libidn2", "libidn2"),
    "libglib-2.0.so.0": ("libglib2.0-0", "glib2", "glib2"),
    "libdbus-1.so.3": ("libdbus-1-3", "dbus-libs", "dbus"),
    "libfontconfig.so.1": ("libfontconfig1", "fontconfig", "fontconfig"),
    "libX11-xcb.so.1": ("libx11-xcb1", "libX11-xcb", "libx11"),
    "libxkbcommon-x11.so.0": ("libxkbcommon-x11-0", "libxkbcommon-x11", "libxkbcommon-x11"),
    "libxcb-cursor.so.0": ("libxcb-cursor0", "xcb-util-cursor", "xcb-util-cursor"),
    "libxcb-icccm.so.4": ("libxcb-icccm4", "xcb-util-wm", "xcb-util-wm"),
    "libxcb-keysyms.so.1": ("libxcb-keysyms1", "xcb-util-keysyms", "xcb-util-keysyms"),
    "libxcb-randr.so.0": ("libxcb-randr0", "libxcb", "libxcb"),
    "libxcb-shape.so.0": ("libxcb-shape0", "libxcb", "libxcb"),
    "libxcb-sync.so.1": ("libxcb-sync1", "libxcb", "libxcb"),
    "libxcb-xfixes.so.0": ("libxcb-xfixes0", "libxcb", "libxcb"),
}


def install_command() -> list[str]:
    """The command that installs what is missing, to be run as root; empty if nothing is."""
    missing = (
        [library for library in _PACKAGES if not _loads(library)] if sys.platform == "linux" else []
    )
    which = next(
        (index for index, installer in enumerate(_INSTALLERS) if shutil.which(installer[0])), 0
    )
    packages = sorted({_PACKAGES[library][which] for library in missing})
    return [*_INSTALLERS[which], *packages] if packages else []


def advice() -> str:
    command = install_command()
    return (
        f"Some system libraries are missing. Install them with: sudo {' '.join(command)}"
        if command
        else ""
    )


def _loads(library: str) -> bool:
    try:
        ctypes.CDLL(library)
    except OSError:
        return False
    return True
