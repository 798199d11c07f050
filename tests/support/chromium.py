"""Locates Chromium for tests and benchmarks. Run as a script, it installs one if there is none."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

from playwright.sync_api import Playwright, sync_playwright

CHROMIUM_ARGUMENTS = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-gpu",
]
_ENVIRONMENT_VARIABLE = "PEGBOARD_CHROMIUM"
_EXECUTABLE_NAMES = (
    "chromium",
    "chromium-browser",
    "google-chrome",
    "google-chrome-stable",
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
)


def find_chromium(playwright: Playwright) -> str | None:
    """Return the executable named by PEGBOARD_CHROMIUM, else one on PATH, else Playwright's."""
    if configured_name := os.environ.get(_ENVIRONMENT_VARIABLE):
        if path := shutil.which(configured_name):
            return path
        raise SystemExit(
            f"{_ENVIRONMENT_VARIABLE} is {configured_name!r}, which is not an executable. "
            "Correct or unset it."
        )
    candidates = (*_EXECUTABLE_NAMES, playwright.chromium.executable_path)
    return next(filter(None, map(shutil.which, candidates)), None)


def install_chromium() -> None:
    # Debian's package installs its own libraries, and works behind a package mirror, where
    # Playwright's download does not. Ubuntu's package of that name only installs a snap.
    os_release = Path("/etc/os-release")
    is_debian = os_release.exists() and "ID=debian" in os_release.read_text().splitlines()
    if is_debian and os.geteuid() == 0:
        subprocess.run(["apt-get", "update"], check=True)
        subprocess.run(
            ["apt-get", "install", "--yes", "--no-install-recommends", "chromium"],
            env={**os.environ, "DEBIAN_FRONTEND": "noninteractive"},
            check=True,
        )
    else:
        subprocess.run([sys.executable, "-m", "playwright", "install", "chromium"], check=True)


def main() -> None:
    with sync_playwright() as playwright:
        if find_chromium(playwright) is None:
            try:
                install_chromium()
            except subprocess.CalledProcessError as error:
                raise SystemExit(
                    "Could not install Chromium. Install it or Chrome, or set "
                    f"{_ENVIRONMENT_VARIABLE} to its path."
                ) from error
        print(f"Browser tests use {find_chromium(playwright)}")


if __name__ == "__main__":
    main()
