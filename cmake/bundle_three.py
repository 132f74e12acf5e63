"""Bundles three.js into a copy of the package: `python cmake/bundle_three.py PACKAGE_FOLDER`.

Without npm or its registry it says so and still succeeds, as only the 3D scene needs the bundle.
"""

import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
ENTRY = ROOT / "hri_active_inference/web/page/scene/three.js"
BUNDLE = "web/built/three.js"
# Its package holds no licence file.
URDF_LOADER = b"\nurdf-loader: (c) 2020 California Institute of Technology, Apache License 2.0\n"
PATIENCE_S = 300


def bundle(npm: str, target: Path) -> None:
    with tempfile.TemporaryDirectory() as folder:
        for file in (ROOT / "package.json", ENTRY):
            shutil.copy(file, folder)
        install = "install --omit=dev --ignore-scripts --no-audit --no-fund --fetch-retries=0"
        build = f"exec --no -- esbuild {ENTRY.name} --bundle --minify --format=esm --outfile=out.js"
        for words in (install, build):
            command = [npm, "--loglevel=error", *words.split()]
            subprocess.run(command, cwd=folder, check=True, timeout=PATIENCE_S)
        licence = Path(folder, "node_modules/three/LICENSE").read_bytes() + URDF_LOADER
        target.parent.mkdir(parents=True, exist_ok=True)
        target.write_bytes(b"/*!\n" + licence + b"*/\n" + Path(folder, "out.js").read_bytes())


def main(package: Path) -> None:
    without = "The 3D scene is left out, and all else works"
    if (npm := shutil.which("npm")) is None:
        print(f"{without}: npm is missing; install Node.js 26.", file=sys.stderr)
        return
    try:
        bundle(npm, package / BUNDLE)
    except subprocess.SubprocessError as error:
        print(f"{without}: {error}", file=sys.stderr)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
