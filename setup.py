"""The pip build: where ROS 2 wheels exist, run colcon's CMake project and ship its prefix."""

import os
import shutil
import subprocess
import sys
import sysconfig
import tempfile
from importlib.util import find_spec
from pathlib import Path

from setuptools import Distribution, find_packages, setup
from setuptools.command.build_py import build_py

from distutils.command.install_data import install_data  # isort: skip (setuptools' own copy)

PACKAGE = "hri_active_inference"
SITE = f"lib/python{sysconfig.get_python_version()}/site-packages"
ROSIDL = find_spec("rosidl_adapter") if sys.platform == "linux" else None


class BuildWithShare(build_py):
    """Put message definitions and configs in the package, for machines with no ROS.

    The bundle of three.js goes in too. In a checkout, `make web` makes it.
    """

    def run(self) -> None:
        super().run()
        if not self.editable_mode:
            for folder in ("msg", "config"):
                target = Path(self.build_lib, PACKAGE, "share", folder)
                shutil.copytree(folder, target, dirs_exist_ok=True)
            bundler = [sys.executable, "cmake/bundle_three.py", Path(self.build_lib, PACKAGE)]
            subprocess.run(bundler, check=True)


class InstallRosPrefix(install_data):
    def run(self) -> None:
        if not shutil.which(os.environ.get("CXX", "c++")):
            sys.exit(
                "Building the ROS 2 messages needs a C++ compiler. Install one: "
                "`sudo apt install build-essential python3-dev` on Debian or Ubuntu."
            )
        # pip's build environment is not sys.prefix, so find it from a package inside it.
        ros = str(Path(ROSIDL.origin).parents[4])
        env = dict(os.environ, AMENT_PREFIX_PATH=ros, CMAKE_PREFIX_PATH=ros)
        prefix = Path(self.install_dir).resolve()
        options = {
            "CMAKE_BUILD_TYPE": "Release",
            "CMAKE_INSTALL_PREFIX": prefix,
            "BUILD_TESTING": "OFF",
            "HRI_INSTALL_PYTHON": "OFF",
            "Python3_EXECUTABLE": sys.executable,
            "PYTHON_INSTALL_DIR": SITE,
        }
        with tempfile.TemporaryDirectory() as build:
            defines = [f"-D{name}={value}" for name, value in options.items()]
            subprocess.run(["cmake", "-S.", f"-B{build}", "-GNinja", *defines], env=env, check=True)
            subprocess.run(["cmake", "--build", build, "--target", "install"], env=env, check=True)
        standard = sorted(Path("standard_interfaces").glob("*_msgs"))
        builder = [sys.executable, "standard_interfaces/build.py"]
        subprocess.run([*builder, prefix / SITE, *standard], check=True)
        (prefix / SITE / PACKAGE / "__init__.py").unlink()  # rosidl's empty one would hide ours
        for leftover in [*(prefix / SITE).glob("*.egg-info/*"), *prefix.rglob("*.pyc")]:
            leftover.unlink()
        for script in (prefix / "lib" / PACKAGE).glob("*"):
            # Nodes must start under this environment's Python even when it is not activated.
            script.write_text(RELATIVE_SHEBANG + script.read_text().partition("\n")[2])


RELATIVE_SHEBANG = """#!/bin/sh
''':'
python="$(dirname "$0")/../../bin/python3"
[ -x "$python" ] || python=python3
exec "$python" "$0" "$@"
'''
"""


class RosDistribution(Distribution):
    def has_ext_modules(self) -> bool:
        return True

    def has_data_files(self) -> bool:
        return True

    has_data = has_data_files  # the name that setuptools' editable build asks for


setup(
    packages=find_packages(include=[f"{PACKAGE}*"]),
    package_dir={"": "."},
    package_data={"": ["py.typed", "**/*.html", "**/*.css", "**/*.js", "**/*.json", "**/*.yaml"]},
    data_files=[],
    distclass=RosDistribution if ROSIDL else Distribution,
    cmdclass={"build_py": BuildWithShare, "install_data": InstallRosPrefix},
)
