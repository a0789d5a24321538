import html
import json
import os
import subprocess

import jax
import jax.numpy as jnp
import pytest
from conftest import ROOT, python
from programs import numbers, swap

import hlod
import hlod.testing

PATH = ROOT / "tests/data/jax/stencil.optimized.hlo"
REPORTS = [name for name in hlod.__all__ if name.islower() and name != "diff"]


def command(*arguments):
    return subprocess.check_output([os.environ["HLOD_PROGRAM"], *arguments], text=True)


@pytest.mark.parametrize("name", REPORTS)
def test_a_report_is_its_commands_json_and_text(name):
    report = getattr(hlod, name)(PATH)
    assert report.to_dict() == json.loads(command(name, PATH, "--json"))
    assert f"{report}\n" == command(name, PATH)
    assert html.escape(report.to_html()) in report._repr_html_()
    assert getattr(hlod, name)(PATH.read_text()) == report == getattr(hlod, name)(str(PATH))


@pytest.mark.parametrize("donated", [(), (0,)])
def test_figures_of_a_compiled_function_are_xlas(donated):
    def layers(x, w):
        return jnp.tanh(jnp.tanh(x @ w) @ w.T) @ w, swap(numbers())

    lowered = jax.jit(layers, donate_argnums=donated).lower(jnp.ones((64, 32)), jnp.ones((32, 32)))
    report, theirs = hlod.memory(lowered.compile()), lowered.compile().memory_analysis()
    assert report.source == "xla"
    assert report.temporary_bytes == theirs.temp_size_in_bytes > 0
    assert report.argument_bytes == theirs.argument_size_in_bytes
    assert report.output_bytes == theirs.output_size_in_bytes
    assert report.aliased_bytes == theirs.alias_size_in_bytes
    assert hlod.memory(lowered) == report


def test_errors_say_where(tmp_path):
    text = "ENTRY e {\n  p = f32[] parameter(0)\n  n = f32[] negate(q)\n}"
    with pytest.raises(hlod.HloError, match=r"^<text>:3:20: error: .*'%?q'"):
        hlod.memory(text)
    with pytest.raises(hlod.HloError, match="absent.hlo: No such file"):
        hlod.copies(tmp_path / "absent.hlo")
    with pytest.raises(TypeError, match="lower"):
        hlod.copies(swap)
    with pytest.raises(TypeError, match="max_paek"):
        hlod.memory(PATH, max_paek=1)


def test_assertions_fail_with_the_python_line(tmp_path, monkeypatch):
    plain, copying = (jax.jit(lambda x, f=f: f(x)).lower(numbers()) for f in (jnp.sin, swap))
    baselines = {
        hlod.testing.assert_no_new_copies: tmp_path / "copies.json",
        hlod.testing.assert_no_higher_peak: tmp_path / "memory.json",
    }
    for check, baseline in baselines.items():
        with pytest.raises(AssertionError, match="no baseline"):
            check(plain, baseline)
        with monkeypatch.context() as patch:
            patch.setenv("HLOD_UPDATE_BASELINES", "1")
            check(plain, baseline)
        check(plain, baseline)
        with pytest.raises(AssertionError, match=r"programs\.py:\d+"):
            check(copying, baseline)
    hlod.testing.assert_copies_at_most(plain)
    hlod.testing.assert_peak_at_most(copying, "1MiB")
    with pytest.raises(AssertionError, match=r"programs\.py:\d+"):
        hlod.testing.assert_copies_at_most(copying)


def test_without_hooks_the_error_names_the_version_and_reports_work():
    output = python("""if True:
        import jax, jax.extend, hlod, hlod.jax
        del jax.extend.xla
        print(hlod.memory(jax.jit(jax.numpy.sin).lower(1.0)).peak_bytes)
        try:
            hlod.jax.optimize().__enter__()
        except RuntimeError as error:
            print(error)""")
    assert output.startswith("8\n") and "0.10.2 or later" in output
