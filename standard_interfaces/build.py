"""Build the standard interface packages that have no wheel: `build.py SITE_PACKAGES FOLDER...`.

Each folder is a package, with the published fields of the types that the nodes use in its msg/,
srv/ and action/. They may refer to each other and to any package among the build's wheels.
rosidl's generators are called directly, since through CMake the same build takes minutes.
"""

import functools
import json
import shutil
import subprocess
import sys
import sysconfig
import tempfile
from concurrent.futures import ThreadPoolExecutor
from importlib import import_module
from pathlib import Path

import numpy
from rosidl_adapter import convert_to_idl
from rosidl_parser import parser

ROS = Path(parser.__file__).parents[4]  # pip's build environment is not sys.prefix
INSTALLED = sorted(path.name for path in ROS.glob("share/ament_index/*/rosidl_interfaces/*"))
TYPE_SUPPORTS = ["rosidl_typesupport_fastrtps_c", "rosidl_typesupport_introspection_c"]
# Each generator's function, and its arguments after the settings file.
GENERATORS = {
    "rosidl_generator_type_description": ("generate_type_hash",),
    "rosidl_generator_c": ("generate_c",),
    "rosidl_typesupport_fastrtps_c": ("generate_typesupport_fastrtps_c",),
    "rosidl_typesupport_introspection_c": ("generate_c",),
    "rosidl_typesupport_c": ("generate_c", TYPE_SUPPORTS),
    "rosidl_generator_py": ("generate_py", ["rosidl_typesupport_c"]),
}
# ROS asks the loader for these by name. Loaded ahead, they need no LD_LIBRARY_PATH.
PRELOAD = """import ctypes, pathlib
for library in pathlib.Path(__file__).parent.glob("lib*.so"):
    ctypes.CDLL(str(library))
"""


def generate(source: Path, out: Path) -> None:
    """Write a package's C and Python sources."""
    package = source.name
    definitions = sorted(
        file.relative_to(source)
        for kind in ("msg", "srv", "action")
        for file in source.glob(f"{kind}/*.{kind}")
    )
    for definition in definitions:
        convert_to_idl(source, package, definition, out)
    names = [definition.with_suffix("") for definition in definitions]
    (out / "msg").mkdir(exist_ok=True)
    for generator, (function, *arguments) in GENERATORS.items():
        templates = ROS / "share" / generator / "resource"
        settings = {
            "package_name": package,
            "output_dir": str(out),
            "template_dir": str(templates),
            "idl_tuples": [f"{out}:{name}.idl" for name in names],
            "type_description_tuples": [f"{name}.idl:{out}/{name}.json" for name in names],
            "include_paths": [f"{name}:{ROS}/share/{name}" for name in INSTALLED],
            "target_dependencies": [],
        }
        (out / "settings.json").write_text(json.dumps(settings))
        getattr(import_module(generator), function)(str(out / "settings.json"), *arguments)
        for file in list(out.rglob("*__type_support.c")):  # two generators use this name
            file.rename(file.with_stem(f"{file.stem}_of_{generator}"))
        for template in templates.glob("*.h.in"):
            text = template.read_text().replace("@PROJECT_NAME_UPPER@", package.upper())
            (out / "msg" / template.stem).write_text(text.replace("@PROJECT_NAME@", package))
    (out / "__init__.py").write_text(PRELOAD)


def compile_libraries(out: Path) -> None:
    """Make one extension module of all the sources, and an alias of it for each type support."""
    root, package = out.parent, out.name
    units = [root / f"{package}.c", root / f"{package}.cpp"]
    apart = sorted(out.rglob("*__description.c"))  # their private names clash
    for unit in units:  # one unit a language, so that the headers are read once
        sources = sorted(set(out.rglob(f"*{unit.suffix}")) - set(apart))
        unit.write_text("".join(f'#include "{source}"\n' for source in sources))
    includes = [root, ROS / "include", *ROS.glob("include/*/"), numpy.get_include()]
    flags = [f"-I{folder}" for folder in (*includes, sysconfig.get_path("include"))]
    patterns = ["*__rosidl_*_c.so", "*__rosidl_generator_py.so", "rosidl_*_c.so", "fastcdr.so*"]
    libraries = [file for pattern in patterns for file in sorted(ROS.glob(f"lib/lib{pattern}"))]

    def link(target: Path, *inputs: str | Path) -> None:
        options = ["-shared", "-fPIC", "-O1", "-w", "-DNDEBUG", f"-Wl,-soname,{target.name}"]
        subprocess.run(["cc", *options, *inputs, "-o", target], check=True)

    module = out / f"{package}_s__rosidl_typesupport_c.so"
    # The build's environment has libraries that the user's lacks, hence --as-needed.
    link(module, *flags, *units, *apart, "-Wl,--as-needed", *libraries, "-lstdc++")
    for support in TYPE_SUPPORTS:
        link(out / f"lib{package}__{support}.so", "-Wl,-rpath,$ORIGIN,--no-as-needed", module)


def build(site_packages: Path, sources: list[Path]) -> None:
    # Each generator would parse every definition again.
    parser.get_ast_from_idl_string = functools.cache(parser.get_ast_from_idl_string)
    with tempfile.TemporaryDirectory() as folder, ThreadPoolExecutor() as pool:
        root, compiling = Path(folder), []
        for source in sources:
            if source.name not in INSTALLED:
                generate(source, root / source.name)
                compiling.append(pool.submit(compile_libraries, root / source.name))
        for job in compiling:
            job.result()
        for file in [*root.rglob("*.py"), *root.rglob("*.so")]:
            target = site_packages / file.relative_to(root)
            target.parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(file, target)


if __name__ == "__main__":
    build(Path(sys.argv[1]), [Path(folder).resolve() for folder in sys.argv[2:]])
