"""An installed hlod, as users and their build systems meet it."""

import os
import re
import shutil
import subprocess
import time
from pathlib import Path

import pytest
from conftest import PROGRAM, ROOT

pytestmark = pytest.mark.packaging
BUILD = PROGRAM.parents[1]
AS_DEV_BUILDS = "-DHLOD_ASSERTIONS=ON"


def outside_program(variable, name):
    found = shutil.which(os.environ.get(variable, name)) or shutil.which(name)
    return found or pytest.skip(f"{name} is not installed: ./dev setup does that")


@pytest.fixture
def prefix(hlod):
    hlod.other("cmake", "--install", BUILD, "--prefix", hlod.directory / "installed")
    return (hlod.directory / "installed").rename(hlod.directory / "moved")


@pytest.fixture
def example(hlod, prefix):
    return Path(shutil.copytree(prefix / "share/hlod/example", hlod.directory / "example"))


def append(path, text):
    path.write_text(path.read_text() + text)


def cropped(hlod, example):
    text = hlod.run("opt", example / "crop.hlo", "--passes=algsimp,dce").stdout
    assert " pad(" not in text
    return text


def test_ninja_builds_the_example_and_redoes_only_what_changed(hlod, prefix, example):
    def touch(path):
        time.sleep(0.05)  # File times advance in ticks, and Ninja takes a tie for up to date.
        path.touch()

    def optimized_by_ninja():
        return sorted(re.findall(r"Optimizing (\w+)", hlod.other("ninja", "-C", "out")))

    hlod.other("cmake", "-S", example, "-B", "out", "-G", "Ninja", f"-DCMAKE_PREFIX_PATH={prefix}")
    assert optimized_by_ninja() == ["crop", "residual"]
    assert (hlod.directory / "out/crop_optimized.hlo").read_text() == cropped(hlod, example)
    assert "multiply(%error, %error)" in (hlod.directory / "out/residual_optimized.hlo").read_text()
    assert optimized_by_ninja() == []
    touch(example / "crop.hlo")
    assert optimized_by_ninja() == ["crop"]
    touch(hlod.directory / "out/square.so")
    assert optimized_by_ninja() == ["residual"]
    touch(prefix / "lib/hlod/plugins/dce.so")
    assert optimized_by_ninja() == ["crop", "residual"]


def test_bazel_reuses_one_worker_and_a_shared_disk_cache(hlod, prefix, example):
    program = outside_program("HLOD_BAZEL", "bazel")
    root = hlod.directory / "bazel"
    # conda-forge's Bazel comes with the Java that it needs, beside it.
    if (java := Path(program).resolve().parents[1] / "lib" / "jvm").joinpath("bin").exists():
        hlod.env["JAVA_HOME"] = str(java)

    def bazel(base, *args, status=0):
        startup = [f"--output_base={root / base}", "--batch"]
        startup += ["--nohome_rc", "--nosystem_rc", "--host_jvm_args=-XX:TieredStopAtLevel=1"]
        options = [f"--override_repository=hlod={prefix}/share/hlod/bazel"]
        options += [f"--disk_cache={root / 'cache'}", "--repository_disable_download"]
        # The sandbox's own /tmp would hide a Bazel that is installed below the real one.
        options += ["--noincompatible_sandbox_hermetic_tmp"]
        return hlod.other(program, *startup, *args, *options, cwd=example, status=status)

    first = bazel("first", "test", "//...")
    assert re.search(r"modules_test +PASSED", first)
    assert "2 worker" in first
    assert len(list((root / "first/bazel-workers").glob("*HloOpt*.log"))) == 1

    second = bazel("second", "test", "//...")
    [processes] = re.findall(r"\d+ processes: (.*)\.", second)
    assert set(re.findall(r"\d+ ([a-z -]+)", processes)) == {"disk cache hit", "internal"}
    assert (example / "bazel-bin/crop_optimized.hlo").read_text() == cropped(hlod, example)

    hlod.write(
        "example/novel.hlo", (example / "crop.hlo").read_text().replace("exponential", "new")
    )
    append(
        example / "BUILD.bazel",
        'hlo_test(name = "strict", srcs = ["novel.hlo"], options = ["--strict"])\n',
    )
    third = bazel("second", "test", "//:strict", "--test_output=errors", status=3)
    assert re.search(r"novel.hlo:8:\d+: error: ", third)


def runs_a_bundled_pass_and_builds_a_plugin(hlod, prefix):
    hlod.program = prefix / "bin" / "hlod"
    assert re.fullmatch(r"hlod \d+\.\d+\.\d+\n", hlod.run("--version").stdout)
    assert (
        " pad("
        not in hlod.run(
            "opt", prefix / "share/hlod/example/crop.hlo", "--passes=algsimp,dce"
        ).stdout
    )
    builds_and_runs_a_plugin(hlod)


def builds_and_runs_a_plugin(hlod):
    hlod.run("plugin", "new", "fresh")
    library = hlod.run("plugin", "build", "fresh").stdout.strip()
    assert hlod.run(
        "opt", "fresh/sample.hlo", "--plugin", library, "--passes=fresh", "--diff"
    ).stdout


@pytest.fixture
def origin(hlod):
    """The URL of a commit of the working tree, with the edits that are not committed yet."""
    # A clone compiles the same files with the same flags, so the user's own ccache has them.
    cache = subprocess.check_output(["ccache", "--get-config", "cache_dir"], text=True).strip()
    hlod.env["CCACHE_DIR"] = cache
    hlod.env["CCACHE_CONFIGPATH"] = os.environ.get("CCACHE_CONFIGPATH") or str(
        Path(os.environ.get("XDG_CONFIG_HOME", Path.home() / ".config"), "ccache/ccache.conf")
    )
    hlod.env["CMAKE_ARGS"] = AS_DEV_BUILDS
    hlod.env.setdefault("CXX", "c++")  # A wheel's build would ask Python, which names it g++.
    git = ["git", f"--git-dir={hlod.directory}/origin.git", "-c", "user.name=test"]
    git += ["-c", "user.email=test@example.invalid", "-c", "commit.gpgsign=false"]
    hlod.other(*git, "init", "--bare")
    hlod.other(*git, f"--work-tree={ROOT}", "add", "--all", cwd=ROOT)
    hlod.other(*git, f"--work-tree={ROOT}", "commit", "--message=Snapshot", cwd=ROOT)
    return (hlod.directory / "origin.git").as_uri()


def test_an_installed_clone_and_its_deb_outlive_the_checkout(hlod, origin):
    hlod.other("git", "clone", origin, "clone")

    clone = hlod.directory / "clone"
    options = ["-GNinja", "-DHLOD_TESTS=OFF", AS_DEV_BUILDS]
    hlod.other("cmake", "-S", ".", "-B", "build", *options, cwd=clone)
    hlod.other("ninja", "-C", "build", "product", cwd=clone)
    hlod.other("cmake", "--install", "build", "--prefix", hlod.directory / "prefix", cwd=clone)
    hlod.other("cpack", "-B", hlod.directory, cwd=clone / "build")
    shutil.rmtree(clone)

    runs_a_bundled_pass_and_builds_a_plugin(hlod, hlod.directory / "prefix")
    shutil.rmtree(hlod.directory / "prefix")
    shutil.rmtree(hlod.directory / "fresh")
    [package] = hlod.directory.glob("hlod_*.deb")
    assert "libc6" in hlod.other("dpkg-deb", "--field", package, "Depends")
    hlod.other("dpkg-deb", "--extract", package, "root")
    runs_a_bundled_pass_and_builds_a_plugin(hlod, hlod.directory / "root" / "usr")


@pytest.mark.parametrize("way", ["wheel", "git"])
def test_the_python_package_installs_and_runs_the_readmes_example(hlod, origin, way):
    python = outside_program("HLOD_JAX_PYTHON", "python-with-jax")
    hlod.env.pop("PYTHONPATH", None)
    # It sees JAX and the build back end of that Python, so nothing is downloaded.
    hlod.other(python, "-m", "venv", "--system-site-packages", "--without-pip", "environment")
    scripts, package = hlod.directory / "environment" / "bin", f"git+{origin}"
    if way == "wheel":
        hlod.other("git", "clone", origin, "clone")
        hlod.other("clone/dev", "wheel")
        [wheel] = hlod.directory.glob("clone/build/dist/hlod-*.whl")
        package = wheel.rename(hlod.directory / wheel.name)
        shutil.rmtree(hlod.directory / "clone")
    pip = [scripts / "python", "-m", "pip"]
    hlod.other(*pip, "install", "--no-index", "--no-build-isolation", package)

    example = re.search(r"(?s)```python\n(.*?)```", (ROOT / "README.md").read_text())[1]
    output = hlod.other(scripts / "python", hlod.write("example.py", example))
    assert re.search(r"example.py:\d+", output) and "changed by copy-elision" in output
    hlod.program = scripts / "hlod"
    builds_and_runs_a_plugin(hlod)
