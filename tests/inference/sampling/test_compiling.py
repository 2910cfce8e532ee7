import os
import subprocess
import sys

import pytest

HEAD = "from peritus.inference.sampling.compiling import entry, kernel\n"


@pytest.fixture
def package(tmp_path):
    """A kernel that calls one in another file, installed where no cache can be written beside it."""
    folder = tmp_path / "toy"
    folder.mkdir()
    (folder / "__pycache__").touch()  # A file in the folder's place stops even an administrator.
    (folder / "inner.py").write_text(HEAD + "@kernel\ndef inner():\n    return 1\n")
    (folder / "outer.py").write_text(
        HEAD + "from toy.inner import inner\n@entry\ndef outer():\n    return inner()\n"
    )
    return folder


def run(package, home):
    """The kernel's answer in a new process, and whether it came from the cache."""
    code = "from toy.outer import outer; print(outer(), len(outer.__wrapped__.stats.cache_hits))"
    environment = os.environ | {"HOME": str(home), "XDG_CACHE_HOME": str(home)}
    environment.pop("NUMBA_CACHE_DIR", None)
    return subprocess.check_output(
        [sys.executable, "-c", code], cwd=package.parent, env=environment, text=True
    ).split()


def test_a_read_only_install_caches_and_never_goes_stale(package, tmp_path):
    assert run(package, tmp_path / "home") == ["1", "0"]
    assert run(package, tmp_path / "home") == ["1", "1"]
    (package / "inner.py").write_text(HEAD + "@kernel\ndef inner():\n    return 2\n")
    assert run(package, tmp_path / "home") == ["2", "0"]


def test_a_module_that_is_imported_whole_is_watched_too(package, tmp_path):
    (package / "outer.py").write_text(
        HEAD + "from toy import inner\n@entry\ndef outer():\n    return inner.inner()\n"
    )
    assert run(package, tmp_path / "home") == ["1", "0"]
    (package / "inner.py").write_text(HEAD + "@kernel\ndef inner():\n    return 22\n")
    assert run(package, tmp_path / "home") == ["22", "0"]


def test_a_cache_that_names_a_class_which_is_gone_is_passed_over(package, tmp_path):
    for name in ("Old", "New"):
        pair = f"import collections\n{name} = collections.namedtuple('{name}', 'a')\n"
        kernels = f"@entry\ndef first(x):\n    return x.a\ndef outer():\n    return first({name}(1))\n"
        (package / "outer.py").write_text(HEAD + pair + kernels + "outer.__wrapped__ = first.__wrapped__\n")
        assert run(package, tmp_path / "home") == ["1", "0"]


def test_with_nowhere_to_cache_a_kernel_still_runs(package):
    assert run(package, package / "__pycache__") == ["1", "0"]
