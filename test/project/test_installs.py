"""The main job from each kind of install, outside the checkout. `make install-test` runs these."""

import contextlib
import csv
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from support.data import ROOT
from uv import find_uv_bin

pytestmark = [pytest.mark.install, pytest.mark.timeout(1200)]

PACKAGE = "hri_active_inference"
# Not `python -m uv`, which installs into this environment whatever is activated.
UV = f"{find_uv_bin()} --quiet"
OFFLINE_JOB = """
hri-aif simulate --pairs 1 --seed 1 --out study
hri-aif evaluate study/pair01_human --out offline --config paper
"""
LIVE_JOB = "hri-aif replay study/pair01_human --out live --rate inf --config paper\n"
LEAST_PYTHON = "3.10"
NEED_THE_HUMANOID_EXTRA = ("play_node", "simulated_humanoid_node")


def shell(script, folder, *wrapper):
    """Run lines of bash with nothing of this environment's package or ROS 2 in reach."""
    ours = ("PYTHONPATH", "LD_LIBRARY_PATH", "AMENT_", "VIRTUAL_ENV", "ROS_DISTRO", "_ROS_WHEELS")
    env = {name: value for name, value in os.environ.items() if not name.startswith(ours)}
    paths = env["PATH"].split(os.pathsep)
    env["PATH"] = os.pathsep.join(path for path in paths if not path.startswith(sys.prefix))
    command = [*wrapper, "bash", "-ec", script]
    done = subprocess.run(command, cwd=folder, env=env, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout[-4000:] + done.stderr[-4000:]
    return done.stdout


def new_environment(python=sys.executable):
    return f"{python} -m venv --without-pip venv\n. venv/bin/activate\n"


def python(version):
    """An interpreter of this version, from the PATH or from pyenv."""
    command = [f"python{version}", "-c", "import sys; print(sys.executable)"]
    with contextlib.suppress(FileNotFoundError, subprocess.CalledProcessError):
        env = os.environ | {"PYENV_VERSION": version}
        return subprocess.check_output(command, env=env, text=True).strip()
    pytest.skip(f"needs python{version} on the PATH")


def build_requirements(source):
    text = (source / "pyproject.toml").read_text("utf-8").partition("build-backend")[0]
    return "\n".join(re.findall(r'^  "(.*)",', text, re.M)) + "\n"


def actions(folder):
    with (folder / "decisions.csv").open(encoding="utf-8") as file:
        return [row["action"] for row in csv.DictReader(file) if row["agent"] == "self"]


def assert_offline_job_done(folder):
    assert set(actions(folder / "offline")) == {"0", "1"}
    assert "<svg" in (folder / "offline" / "report.html").read_text("utf-8")


def assert_main_job_done(folder):
    assert_offline_job_done(folder)
    assert actions(folder / "live") == actions(folder / "offline")


def assert_is_a_ros_package(prefix, activate=""):
    """What `ros2 run` and `ros2 launch` look for is there, and a node runs."""
    assert (prefix / "share/ament_index/resource_index/packages" / PACKAGE).exists()
    assert (prefix / "share" / PACKAGE / "launch" / "live.launch.py").exists()
    node = prefix / "lib" / PACKAGE / "inference"
    script = f"{activate}\n! ROS_DOMAIN_ID=19 ROS_HOME=. {node} --ros-args -p gamma0:=-1.0 2>&1"
    assert "parameter 'gamma0' cannot be" in shell(script, prefix.parent)


def assert_every_node_imports(prefix, but=NEED_THE_HUMANOID_EXTRA):
    """Also TF's type, which the nodes import only once they need it."""
    files = (ROOT / PACKAGE).rglob("*_node.py")
    nodes = [file.relative_to(ROOT) for file in files if file.stem not in but]
    modules = ", ".join(".".join(node.with_suffix("").parts) for node in nodes)
    code = f"import {modules}, tf2_msgs.msg as tf; tf.TFMessage.__import_type_support__()"
    shell(f"{prefix}/bin/python -c '{code}'", prefix.parent)


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    """The checkout's files as they are now, as a repository with nothing built in it."""
    copy = tmp_path_factory.mktemp("source")
    for name in shell("git ls-files --cached --others --exclude-standard", ROOT).splitlines():
        if (ROOT / name).exists():
            (copy / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, copy / name)
    author = "-c user.name=test -c user.email=test@example.org"
    shell(f"git init -q && git add -A && git {author} commit -qm copy", copy)
    return copy


@pytest.fixture(scope="module")
def wheel_prefix(source, tmp_path_factory):
    """An environment with a wheel that was built from the source archive."""
    folder = tmp_path_factory.mktemp("wheel")
    build = f"{UV} build --out-dir dist {source}\n{UV} pip install dist/*.whl"
    shell(new_environment() + build, folder)
    return folder / "venv"


def test_from_a_read_only_prefix_with_no_writable_home(wheel_prefix, tmp_path):
    if subprocess.run(["unshare", "-rm", "true"], capture_output=True).returncode:
        pytest.skip("needs a mount namespace: file modes do not bind root")
    for cache in list(wheel_prefix.rglob("*.nb[ic]")):
        cache.unlink()
    script = f"""
    mount --bind -o ro {wheel_prefix} {wheel_prefix}
    if touch {wheel_prefix}/probe; then exit 1; fi
    . {wheel_prefix}/bin/activate
    export HOME={wheel_prefix} XDG_CACHE_HOME={wheel_prefix}
    """
    shell(script + OFFLINE_JOB + LIVE_JOB, tmp_path, "unshare", "-rm")
    assert_main_job_done(tmp_path)


def test_from_a_wheel(wheel_prefix, tmp_path):
    shell(f". {wheel_prefix}/bin/activate" + OFFLINE_JOB + LIVE_JOB, tmp_path)
    assert_main_job_done(tmp_path)
    assert_is_a_ros_package(wheel_prefix)
    assert_every_node_imports(wheel_prefix)
    refused = shell(f"! {wheel_prefix}/bin/hri-aif demo 2>&1", tmp_path)
    assert "[humanoid]" in refused
    assert "Traceback" not in refused


def test_the_demo_from_a_wheel_with_its_extra(wheel_prefix, tmp_path):
    (wheel,) = wheel_prefix.parent.glob("dist/*.whl")
    script = f"""
    {UV} pip install '{wheel}[humanoid]'
    hri-aif demo --out demo --set layings=1 --set laid_objects=2
    """
    assert "was cleared" in shell(new_environment() + script, tmp_path)
    assert_every_node_imports(tmp_path / "venv", but=())


@pytest.mark.parametrize(("version", "numpy"), [(LEAST_PYTHON, "1"), ("3.14", "2")])
def test_from_a_git_url(source, tmp_path, version, numpy):
    install = f"{UV} pip install git+{source.as_uri()} 'numpy=={numpy}.*'"
    shell(new_environment(python(version)) + install + OFFLINE_JOB + LIVE_JOB, tmp_path)
    assert_main_job_done(tmp_path)
    assert_every_node_imports(tmp_path / "venv")


def test_with_the_least_version_of_each_requirement(source, tmp_path):
    shutil.copytree(source, tmp_path / "clone")
    extras = re.findall(r"^(?:camera|lsl|vive) = .*", (source / "pyproject.toml").read_text(), re.M)
    declared = (source / "requirements.txt").read_text() + "".join(extras)
    least = [f"{name}=={version}" for name, version in re.findall(r"([\w-]+)>=([\d.]+)", declared)]
    # Exact pins, as uv's lowest-direct resolution would pass over a bound that cannot be installed.
    install = f"""
    {UV} pip install --editable 'clone[camera,lsl,vive]' {" ".join(least)} \\
        hypothesis psutil pytest pytest-timeout
    """
    tests = "pytest clone/test/devices/test_lsl_*.py clone/test/devices/test_camera.py\n"
    if (models := Path(sys.prefix, "face_models")).exists():
        install += f"ln -s {models} venv/face_models\n"
    shell(
        new_environment(python(LEAST_PYTHON)) + install + OFFLINE_JOB + LIVE_JOB + tests, tmp_path
    )
    assert_main_job_done(tmp_path)
    assert_every_node_imports(tmp_path / "venv")


def test_on_kilted(source, tmp_path):
    """Kilted's wheels stand in for an installed ROS 2 Kilted."""
    jazzy = build_requirements(source) + (source / "requirements-ros.txt").read_text("utf-8")
    kilted = re.sub(r"^ros-(fastrtps|python)-cmake-module.*", "", jazzy, flags=re.M)
    (tmp_path / "kilted.txt").write_text(re.sub(r"==[\d.]+;", ";", kilted))
    install = f"""
    {UV} pip install 'ros-rclpy==9.1.*' ros-ament-cmake-ros-core \\
        -r kilted.txt -r {source}/requirements.txt
    {UV} pip install --no-deps --no-build-isolation git+{source.as_uri()}
    """
    shell(new_environment() + install + OFFLINE_JOB + LIVE_JOB, tmp_path)
    assert_main_job_done(tmp_path)
    assert_every_node_imports(tmp_path / "venv")


def test_with_no_ros(source, tmp_path):
    """No ROS 2 wheel matches the latest Python, just as none matches Windows, macOS or ARM."""
    install = new_environment(python("3.15")) + f"{UV} pip install git+{source.as_uri()}"
    live = ("replay study/pair01_human --out live", "demo", "play", "doctor", "run live")
    refusals = "".join(f"if hri-aif {command} 2>&1; then exit 1; fi\n" for command in live)
    said = shell(install + OFFLINE_JOB + refusals, tmp_path)
    assert_offline_job_done(tmp_path)
    assert said.count("runs live and needs ROS 2") == len(live)
    assert "Traceback" not in said


@pytest.mark.parametrize("option", ["", "--symlink-install"], ids=["copied", "linked"])
def test_with_colcon(source, tmp_path, option):
    """The ROS 2 wheels stand in for an installed ROS 2."""
    (tmp_path / "tools.txt").write_text(build_requirements(source))
    shutil.copytree(source, tmp_path / "src" / PACKAGE)
    requirements = f"-r tools.txt -r {source}/requirements.txt -r {source}/requirements-ros.txt"
    build = f"""
    {UV} pip install colcon-ros colcon-bash colcon-recursive-crawl {requirements}
    export AMENT_PREFIX_PATH=$VIRTUAL_ENV CMAKE_PREFIX_PATH=$VIRTUAL_ENV
    colcon build {option} --merge-install --base-paths src --cmake-args -DBUILD_TESTING=OFF
    """
    activate = ". venv/bin/activate\n. install/setup.bash"
    shell(new_environment() + build + activate + OFFLINE_JOB + LIVE_JOB, tmp_path)
    assert_main_job_done(tmp_path)
    assert_is_a_ros_package(tmp_path / "install", activate)
