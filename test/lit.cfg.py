# ruff: noqa: F821 (lit defines `config`)
import os
import platform
import shutil
import subprocess

import lit.formats

config.name = "TileIR"
config.test_format = lit.formats.ShTest()
config.suffixes = [".mlir", ".test"]
config.excludes = ["Inputs", "unit"]
config.test_source_root = os.path.join(config.source_root, "test")
config.test_exec_root = os.path.join(config.build_root, "test")

config.environment["PATH"] = os.pathsep.join(
    [os.path.join(config.build_root, "bin"), config.llvm_tools_dir, os.environ["PATH"]]
)
# Tests run side by side, so idle threads must not spin.
config.environment["OMP_WAIT_POLICY"] = "passive"
config.environment["PYTHONDONTWRITEBYTECODE"] = "1"
# For native.py, which any test may use to build and call code.
config.environment["PYTHONPATH"] = os.pathsep.join(
    [
        os.path.join(config.test_source_root, "fuzz"),
        os.path.join(config.build_root, "python"),
    ]
)
config.environment["TILEIR_CACHE_DIR"] = ""

config.substitutions += [
    ("%plugin", os.path.join(config.build_root, "lib", "TileIRPlugin.so")),
    ("%python", config.python),
    ("%root", config.source_root),
    ("%build", config.build_root),
    ("%llvm_include", config.llvm_include_dir),
    ("%llvm_lib", config.llvm_lib_dir),
]

config.available_features.add(platform.machine())
if config.has_python_package:
    config.available_features.add("python")
for package in "torch", "torch_mlir":
    probe = f"import importlib.util as u; exit(not u.find_spec('{package}'))"
    if subprocess.call([config.python, "-c", probe]) == 0:
        config.available_features.add(package)
config.available_features.update(filter(shutil.which, ["ptxas", "nvdisasm"]))
if os.path.exists("/usr/local/cuda/include/cuda.h"):
    config.available_features.add("cuda-h")
