"""The wheel."""

import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path
from types import SimpleNamespace

import pytest

import hatch_build
from tests.conftest import REAL_ENVIRONMENT

CHECKOUT = Path(__file__).parents[1]


def build(tmp_path, environment, left_out=()):
    source = tmp_path / "source"
    shutil.copytree(CHECKOUT, source, ignore=shutil.ignore_patterns(".venv", ".git", ".*_cache", *left_out))
    command = [sys.executable, "-m", "hatchling", "build", "--target", "wheel"]
    subprocess.run(command, cwd=source, env=environment, check=True, capture_output=True)
    (wheel,) = source.glob("dist/*.whl")
    with zipfile.ZipFile(wheel) as archive:
        archive.extractall(tmp_path / "site")
        return wheel.name, archive.namelist()


def test_the_wheel_runs_away_from_the_checkout_with_its_styles_and_engine(tmp_path, launch, project):
    name, members = build(tmp_path, REAL_ENVIRONMENT)
    assert "-any.whl" not in name
    assert any(member.endswith("licenses/FFF.txt") for member in members)
    command = [sys.executable, "-P", "-m", "fff_tui"]
    app = launch(project, "--mode", "text", "fetch", command=command, env={"PYTHONPATH": str(tmp_path / "site")})
    app.see("● connected", "╭─ 1 of 1")
    assert str(tmp_path / "site") in app.servers()[0].cmdline()


def test_the_build_succeeds_without_the_library_and_the_app_says_why(tmp_path):
    (broken := tmp_path / "npm").write_text("#!/bin/sh\necho npm error code ENOTFOUND >&2; exit 1\n")
    broken.chmod(0o755)
    name, members = build(tmp_path, os.environ | {"PATH": f"{tmp_path}:/usr/bin:/bin"}, ["native"])
    assert name.endswith("py3-none-any.whl")
    assert "fff_tui/styles/picker.tcss" in members
    assert not any("libfff" in member for member in members)
    command = [sys.executable, "-P", "-m", "fff_tui", "--doctor", "--server", "bundled"]
    environment = os.environ | {"PYTHONPATH": str(tmp_path / "site")}
    report = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True).stdout
    assert "ENOTFOUND" in report
    assert "reinstall fff-tui" in report


@pytest.mark.parametrize(
    ("system", "hardware", "python", "macos", "target"),
    [
        ("darwin", "arm64", "macosx-10.9-universal2", "13.0", "darwin-arm64"),
        ("darwin", "x86_64", "macosx-10.9-universal2", "12.7.6", None),
        ("win32", "ARM64", "win-amd64", "", "win32-x64"),
        ("win32", "ARM64", "win-arm64", "", "win32-arm64"),
        ("win32", "AMD64", "win32", "", None),
    ],
)
def test_the_library_suits_the_python_and_the_system(monkeypatch, system, hardware, python, macos, target):
    monkeypatch.setattr(hatch_build, "sys", SimpleNamespace(platform=system, maxsize=sys.maxsize))
    monkeypatch.setattr(hatch_build, "sysconfig", SimpleNamespace(get_platform=lambda: python))
    monkeypatch.setattr(hatch_build, "platform", SimpleNamespace(machine=lambda: hardware, mac_ver=lambda: [macos]))
    assert hatch_build.library_target() == target
    if system == "darwin":
        assert hatch_build.wheel_platform() == f"macosx_13_0_{hardware}"


def test_a_library_with_another_hash_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(hatch_build, "fetch_library", lambda target: b"something else")
    with pytest.raises(ValueError, match="SHA-256"):
        hatch_build.provide_library(tmp_path / "library", "linux-x64-gnu")
    assert not (tmp_path / "library").exists()
