"""Set Elapse up in `.venv` beside this file, then run it.

python3 run.py [ARGUMENTS]    the same as `elapse [ARGUMENTS]`; with none, opens the window
python3 run.py --test         runs the tests
python3 run.py --bundle DIR   gathers the wheels that install Elapse with no network
"""

import hashlib
import importlib.util
import os
import re
import runpy
import shutil
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
ENVIRONMENT = ROOT / ".venv"
PYTHON = str(ENVIRONMENT / ("Scripts/python.exe" if os.name == "nt" else "bin/python"))
TORCH = "torch==2.13.0"
TORCH_BUILDS = "https://download.pytorch.org/whl/"


def main(arguments: list[str]) -> int:
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit("Elapse needs Python 3.11 or later.")
    if arguments[:1] == ["--bundle"]:
        return bundle(Path(arguments[1])) if len(arguments) == 2 else sys.exit(__doc__)
    testing = arguments[:1] == ["--test"]
    install_system_libraries()
    install_packages("[train,test]" if testing else "[train]" if arguments[:1] == ["train"] else "")
    if testing:
        return subprocess.call([PYTHON, "-m", "pytest", *arguments[1:]], cwd=ROOT)
    return subprocess.call([PYTHON, "-P", "-m", "elapse", *arguments])


def install_system_libraries() -> None:
    libraries = runpy.run_path(str(ROOT / "src/elapse/app/system_libraries.py"))
    command = libraries["install_command"]()
    if command and not as_root(command):
        print(libraries["advice"](), file=sys.stderr)


def as_root(command: list[str]) -> bool:
    """Run a package manager's command, asking for a password only if somebody is there to type it."""
    sudo = [] if os.geteuid() == 0 else ["sudo"] if sys.stdin.isatty() else ["sudo", "-n"]
    if not all(shutil.which(program) for program in (command[0], *sudo[:1])):
        return False
    if command[0] == "apt-get":
        succeeds([*sudo, "apt-get", "update"])
    return succeeds([*sudo, *command])


def install_packages(extras: str) -> None:
    """Only the first run, and one after the requirements change, needs the network."""
    wanted = hashlib.sha256((ROOT / "pyproject.toml").read_bytes() + f"{ROOT}{extras}".encode())
    stamp = ENVIRONMENT / f"installed-{wanted.hexdigest()[:16]}"
    if stamp.exists():
        return
    print(f"Setting Elapse up in {ENVIRONMENT}", file=sys.stderr)
    make_environment()
    pip = [PYTHON, "-m", "pip", "install"]
    fetch_torch(pip)
    if not succeeds([*pip, TORCH, "--editable", f"{ROOT}{extras}"]):
        sys.exit("The packages could not be installed. The first run needs a network connection.")
    stamp.touch()


def bundle(folder: Path) -> int:
    """For workstations with this system, processor, Python version and kind of graphics card."""
    make_environment()
    pip = [PYTHON, "-m", "pip", "wheel", "--wheel-dir", str(folder)]
    fetch_torch(pip)
    if not succeeds([*pip, "--find-links", str(folder), TORCH, str(ROOT)]):
        sys.exit("The wheels could not be gathered. Bundling needs a network connection.")
    print(f"On the workstation, run: pip install --no-index --find-links {folder.name} elapse")
    return 0


def fetch_torch(pip: list[str]) -> None:
    """With no build of its own to be had, torch comes later from the ordinary index."""
    build = torch_build()
    if build and not succeeds(
        [*pip, "--no-deps", "--retries", "0", "--index-url", TORCH_BUILDS + build, TORCH]
    ):
        print(
            f"The {build} build of torch could not be fetched; using the default.", file=sys.stderr
        )


def make_environment() -> None:
    if Path(PYTHON).exists() and succeeds([PYTHON, "-c", "import pip"]):
        return
    # Debian and Ubuntu ship Python without the part that makes environments.
    command = ["apt-get", "install", "-y", f"python3.{sys.version_info.minor}-venv"]
    if not (importlib.util.find_spec("ensurepip") or as_root(command)):
        sys.exit(
            f"Python cannot make environments. Install that part with: sudo {' '.join(command)}"
        )
    venv.create(ENVIRONMENT, with_pip=True, symlinks=os.name != "nt")


def torch_build() -> str | None:
    """The CUDA build that the NVIDIA driver can run, else the small CPU one. macOS has only one."""
    if sys.platform == "darwin":
        return None
    report = subprocess.getoutput("nvidia-smi") if shutil.which("nvidia-smi") else ""
    if not (version := re.search(r"CUDA (?:\w+ )?Version: *(\d+)", report)):
        return "cpu"
    return "cu130" if int(version[1]) >= 13 else "cu126"


def succeeds(command: list[str]) -> bool:
    # Standard output is kept for Elapse's own results.
    return subprocess.call(command, stdout=sys.stderr) == 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
