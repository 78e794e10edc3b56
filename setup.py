"""Runs the ament build under pip, so that a wheel holds the same messages and executables as a colcon install."""

import os
import shutil
import subprocess
import sys
from importlib.metadata import distributions
from pathlib import Path

from setuptools import Extension, find_packages, setup
from setuptools.command.build_ext import build_ext
from setuptools.command.build_py import build_py

GENERATED = ("action", "msg", "srv")


def find_ros() -> Path | None:
    """The prefix of ROS 2's wheels, which under build isolation is not sys.prefix."""
    for distribution in distributions(name="ros-ament-cmake"):
        manifest = next(file for file in distribution.files if file.name == "package.xml")
        return Path(manifest.locate()).resolve().parents[2]
    return None


class BuildModules(build_py):
    """Also compiles the kernels. On another processor, or beside another numba, the first start compiles its own."""

    def run(self) -> None:
        root = Path() if self.editable_mode else Path(self.build_lib)
        if not self.editable_mode:
            shutil.rmtree(root / "gwr_ros", ignore_errors=True)  # it may hold the modules of an earlier version
        super().run()
        cache = os.environ.get("NUMBA_CACHE_DIR") if self.editable_mode else None
        environment = {**os.environ, "NUMBA_CACHE_DIR": cache or "gwr_ros/__pycache__"}
        subprocess.run([sys.executable, "-B", "-m", "gwr_ros.precompile"], cwd=root, env=environment, check=False)


class BuildInterfaces(build_ext):
    def run(self) -> None:
        stage = self.run_cmake()
        built = next(stage.glob("lib/python*/site-packages/gwr_ros"))
        package = Path("gwr_ros") if self.editable_mode else Path(self.build_lib, "gwr_ros")
        for name in GENERATED:
            shutil.copytree(built / name, package / name, dirs_exist_ok=True)
        for library in built.glob("*.so"):
            (package / library.name).unlink(missing_ok=True)  # a running node may have it mapped
            shutil.copy(library, package)
        shared = [*stage.glob("lib/*.so"), *stage.glob("lib/gwr_ros/*"), *stage.glob("share/**/*")]
        self.distribution.has_data = lambda: True  # an editable install skips the data files otherwise
        self.distribution.data_files = [
            (str(path.parent.relative_to(stage)), [str(path)]) for path in shared if path.is_file()
        ]

    def run_cmake(self) -> Path:
        build = Path(self.build_temp).resolve()
        shutil.rmtree(build, ignore_errors=True)  # its cache would name a deleted build environment
        stage = build / "stage"
        options = {
            "BUILD_TESTING": "OFF",
            "CMAKE_INSTALL_PREFIX": stage,
            "GWR_WHEEL": "ON",
            "Python3_EXECUTABLE": sys.executable,
        }
        environment = {**os.environ, "AMENT_PREFIX_PATH": str(ROS), "CMAKE_PREFIX_PATH": str(ROS)}
        configure = ["-S", ".", "-B", build, *(f"-D{name}={value}" for name, value in options.items())]
        install = ["--build", build, "--target", "install", "--parallel", str(os.cpu_count())]
        for arguments in (configure, install):
            subprocess.run(["cmake", *arguments], env=environment, check=True)
        return stage

    def get_outputs(self) -> list[str]:
        return []


ROS = find_ros()
interfaces = {
    "ext_modules": [Extension("gwr_ros._interfaces", [])],  # marks the wheel as platform-specific
    "data_files": [("share/gwr_ros", ["package.xml"])],  # replaced by the build, but skipped if it starts empty
}
can_build = ROS and shutil.which(os.environ.get("CXX", "c++")) and shutil.which("make")
setup(
    packages=[
        *find_packages(include=["gwr_ros*"], exclude=[f"gwr_ros.{name}" for name in GENERATED]),
        "gwr_ros.definitions",
    ],
    package_dir={"gwr_ros": "gwr_ros", "gwr_ros.definitions": "msg"},
    cmdclass={"build_ext": BuildInterfaces, "build_py": BuildModules},
    setup_requires=[Path("requirements", name).read_text() for name in ("system.txt", "robot.txt")],
    **(interfaces if can_build else {}),
)
