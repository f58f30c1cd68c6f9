"""The cache of machine code, as a series of new processes sees it."""

import os
import shutil
import subprocess
import sys
from textwrap import dedent

import pytest

KERNELS = """
from polyreg.cube.kernels.compiled import compiled
import settings
from helpers import helper
from settings import OFFSET

@compiled
def kernel(x):
    return helper(x) + OFFSET + settings.SHIFT + 1

@compiled
def bystander(x):
    return -x
"""
HELPERS = """
from polyreg.cube.kernels.compiled import compiled

@compiled
def helper(x):
    return 10 * x
"""
CALL = """
from kernels import bystander, kernel
print(kernel(1), bystander(1), len(kernel.stats.cache_hits), len(bystander.stats.cache_hits))
"""
# Files of up to 4 KB can be written: an index fits, and machine code does not.
FULL_DISK = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (4096, 4096))\n"


class Project:
    def __init__(self, folder):
        self.folder, self.cache = folder, folder / "cache"
        sources = {"kernels": KERNELS, "helpers": HELPERS, "settings": "OFFSET = 0\nSHIFT = 0\n"}
        for name, text in sources.items():
            (folder / f"{name}.py").write_text(text)

    def edit(self, name, old, new):
        path = self.folder / f"{name}.py"
        path.write_text(path.read_text().replace(old, new))

    def run(self, code=CALL, **environment):
        environment = os.environ | {"NUMBA_CACHE_DIR": str(self.cache)} | environment
        command = [sys.executable, "-B", "-c", dedent(code)]
        done = subprocess.run(
            command, cwd=self.folder, env=environment, capture_output=True, text=True
        )
        assert (done.returncode, done.stderr) == (0, "")
        return done.stdout.strip()


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path)


@pytest.mark.slow
def test_an_edit_that_meets_a_full_disk_is_not_undone_by_the_cache(project):
    assert project.run() == "11 -1 0 0"
    project.edit("kernels", "+ 1", "+ 2")
    assert project.run(FULL_DISK + CALL) == "12 -1 0 1"
    assert project.run() == "12 -1 0 1"
    assert project.run() == "12 -1 1 1"


@pytest.mark.slow
def test_an_edit_in_another_file_recompiles_the_functions_that_it_reaches(project):
    project.run()
    project.edit("helpers", "10 *", "20 *")
    assert project.run() == "21 -1 0 1"
    project.edit("settings", "OFFSET = 0", "OFFSET = 100")
    assert project.run() == "121 -1 0 1"
    project.edit("settings", "SHIFT = 0", "SHIFT = 1000")
    assert project.run() == "1121 -1 0 1"


@pytest.mark.slow
def test_each_processor_and_numba_version_has_its_own_folders(project):
    project.run()
    assert project.run(NUMBA_CPU_NAME="generic") == "11 -1 0 0"
    assert project.run("import numba; numba.__version__ += '.1'\n" + CALL) == "11 -1 0 0"
    assert len(list(project.cache.glob("*/kernel-*"))) == 3


@pytest.mark.slow
def test_a_damaged_cache_is_replaced(project):
    project.run()
    (kernel,), (bystander,) = (
        list(project.cache.glob(f"*/{name}-*/*")) for name in ("kernel", "bystander")
    )
    shutil.copy(bystander, kernel)
    bystander.write_bytes(bystander.read_bytes().replace(b"ELF", b"ELK") + b".")
    assert project.run() == "11 -1 0 0"
    kernel.write_bytes(b"")
    assert project.run() == "11 -1 0 1"
    assert project.run() == "11 -1 1 1"


@pytest.mark.parametrize("home", ["/dev/null/home", ""], ids=["unwritable", "unknown"])
def test_it_works_where_no_cache_can_be_written(project, home):
    (project.folder / "__pycache__").touch()  # in the way, even for the superuser
    before = set(project.folder.iterdir())
    code = "import pwd; pwd.getpwuid = {}.__getitem__\n" + CALL  # a user with no account
    assert project.run(code, HOME=home, XDG_CACHE_HOME="", NUMBA_CACHE_DIR="") == "11 -1 0 0"
    assert set(project.folder.iterdir()) == before


def test_ctrl_c_during_compilation_is_delivered(project):
    code = """
        import signal
        from numba.core.codegen import JITCodeLibrary

        def hook(*arguments, hook=JITCodeLibrary._object_compiled_hook):  # LLVM calls it
            signal.raise_signal(signal.SIGINT)
            hook(*arguments)

        signal.signal(signal.SIGINT, signal.default_int_handler)
        JITCodeLibrary._object_compiled_hook = hook
        from kernels import bystander
        try:
            bystander(1)
        except KeyboardInterrupt:
            print(bystander(2))
    """
    assert project.run(code) == "-2"
