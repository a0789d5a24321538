"""`hlod opt`, and the SDK through it."""

import os
import resource
import shlex
import subprocess

import pytest
from conftest import DATA
from plugin_libraries import DEAD, MODULE, bed, bundled_as_users, compiled, patched, variant


def opt(hlod, text, *args, **options):
    return hlod.run("opt", "-", *args, input=text, **options)


def test_prints_as_print_does(hlod):
    assert opt(hlod, DEAD, "--passes=dce").stdout == hlod.run("print", "-", input=MODULE).stdout


@pytest.mark.parametrize(
    ("passes", "message"),
    [
        ("algsymp", "unknown pass 'algsymp'; did you mean 'algsimp'?"),
        ("algsimp{fastmath=true}", "no option 'fastmath'; did you mean 'fast-math'?"),
        ("algsimp{fast-math=2}", "takes true or false, not '2'"),
        ("algsimp{disable=nonesuch}", "has no rule 'nonesuch'"),
        ("licm{max-growth=much}", "takes a number or inf"),
        ("dce,,cse", "at character 5"),
        ("fixed-point(dce", "expected ')'"),
        ("fixed-point(" * 200, "nested too deeply"),
    ],
)
def test_refuses_a_bad_pipeline(hlod, passes, message):
    assert message in opt(hlod, MODULE, f"--passes={passes}", status=2).stderr


def test_lists_passes_with_options_and_rules(hlod):
    listing = hlod.run("opt", "--list-passes", "--plugin", bed()).stdout
    for line in ("while-loop-invariant-code-motion (licm)", "option fast-math=false", "    rule "):
        assert line in listing
    assert "misbehave\n    option how=: The fault\n" in listing


def test_refuses_an_invalid_module(hlod):
    done = opt(hlod, MODULE.replace("size = f32[4]", "size = f32[5]"), "--passes=dce", status=1)
    assert done.stderr.startswith("<stdin>:8:")
    assert done.stdout == ""


def test_runs_on_each_module_of_a_file(hlod):
    one = opt(hlod, DEAD, "--passes=dce").stdout
    both = opt(hlod, f"{DEAD}// -----\n{DEAD}", "--passes=dce", "--split-input-file").stdout
    assert both == f"{one}// -----\n{one}"


def test_output_is_whole_or_untouched(hlod):
    output = hlod.write("out.hlo", "old")

    def small_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))

    arguments = ("--passes=dce", "-o", output)
    assert "cannot write" in opt(hlod, DEAD, *arguments, status=1, preexec_fn=small_disk).stderr
    assert output.read_text() == "old"
    assert os.listdir(hlod.directory) == ["out.hlo"]
    assert opt(hlod, DEAD, *arguments).stdout == ""
    assert output.read_text() == opt(hlod, MODULE).stdout


@pytest.mark.parametrize("name", ["hazards/slice_of_pad", "jax/decode", "jax/lstm.optimized"])
def test_diff_is_a_patch_to_the_same_module(hlod, name):
    path = hlod.write("in.hlo", (DATA / f"{name}.hlo").read_bytes())
    passes = "--passes=call-inliner,algsimp,licm,cse,dce"
    expected = hlod.run("opt", "in.hlo", passes).stdout
    patch = hlod.run("opt", "in.hlo", passes, "--diff").stdout
    subprocess.run(["patch", "--fuzz=0", path], input=patch, text=True, check=True)
    assert hlod.run("print", "in.hlo").stdout == expected


def test_remarks_and_times(hlod):
    done = opt(hlod, MODULE, "--plugin", bed(), "--passes=wrong,dce", "--remarks", "--time-passes")
    remark, _heading, *rows = done.stderr.splitlines()
    assert remark == "<stdin>:7:3: remark: wrong: swap-operands on 'difference'"
    assert [row.split()[1:] for row in rows] == [
        ["1", "1", "wrong"],
        ["1", "0", "dce"],
        ["2", "1", "total"],
    ]


def test_fixed_point(hlod):
    arguments = ("--plugin", bed(), "--fixed-point")
    times = opt(hlod, DEAD, *arguments, "--passes=discard,dce", "--time-passes").stderr
    assert [row.split()[1:3] for row in times.splitlines()[1:3]] == [["2", "0"], ["2", "1"]]
    endless = opt(hlod, MODULE, *arguments, "--passes=misbehave", status=1).stderr
    assert "no fixed point after 100 rounds: pass 'misbehave'" in endless


def test_validation_catches_a_wrong_pass_and_its_reproducer_does_too(hlod):
    assert "dce: validated" in opt(hlod, DEAD, "--passes=dce", "--validate").stderr
    done = opt(hlod, DEAD, "--plugin", bed(), "--passes=dce,wrong", "--validate", status=1)
    assert "pass 'wrong' failed: rule 'swap-operands' on 'difference' changed" in done.stderr
    assert done.stdout == ""
    command = shlex.split(done.stderr.split("To reproduce: hlod ")[1])
    assert hlod.run(*command, status=1).stderr == done.stderr


@pytest.mark.parametrize(
    ("example", "body", "root"),
    [
        ("subtract_negation.cc", "subtract(a, n)", "add(%a, %b)"),
        ("double_negation.c", "negate(n)", "copy(%b)"),
    ],
)
def test_examples(hlod, example, body, root):
    text = f"""e {{ a = f32[] parameter(0) b = f32[] parameter(1)
      n = f32[] negate(b) ROOT r = f32[] {body} }}"""
    library = compiled(f"plugins/sdk/examples/{example}")
    name = example.split(".")[0].replace("_", "-")
    done = opt(hlod, text, "--plugin", library, f"--passes={name}", "--validate")
    assert root in done.stdout.split("ROOT")[1]
    assert "negate" not in done.stdout


def test_analyses_follow_a_pass_s_edits(hlod):
    text = """e { a = f32[4] parameter(0) b = f32[4] parameter(1) pair = (f32[4]) tuple(a)
      picked = f32[4] get-tuple-element(pair), index=0 ROOT r = f32[4] negate(picked) }"""
    remarks = opt(hlod, text, "--plugin", bed(), "--passes=query", "--remarks").stderr
    assert [line.split(": ")[-1] for line in remarks.splitlines()] == [
        "a a a a ",
        "b b b b ",
        "yes",
    ]


def test_builders_infer_shapes_and_the_evaluator_runs_them(hlod):
    done = opt(hlod, MODULE, "--plugin", bed(), "--passes=construct", "--remarks")
    assert done.stderr.endswith(": 30\n")
    assert "s32[4,1]{1,0} pad(%slice, %constant), padding=1_0_1x0_0_0" in done.stdout
    hlod.run("check", "-", input=done.stdout)


def test_the_host_has_every_function_and_name_of_the_sdk(hlod):
    text = (DATA / "jax" / "beam_search.optimized.hlo").read_text()
    assert opt(hlod, text, "--plugin", bed(), "--passes=audit").stderr == "audited\n"


def test_reads_declared_aliases(hlod):
    text = """e { a = f32[] parameter(0) b = f32[] parameter(1)
      ROOT c = (f32[], f32[]) custom-call(a, b), custom_call_target="swap",
        output_to_operand_aliasing={{0}: (1, {}), {1}: (0, {})} }"""
    done = opt(hlod, text, "--plugin", bed(), "--passes=audit")
    assert done.stderr == "operand 1 operand 0 audited\n"


@pytest.mark.parametrize(
    ("library", "name"),
    [("algsimp.so", "algsimp"), ("call_inliner.so", "call-inliner"), ("cse.so", "cse")],
)
def test_a_pass_does_the_same_in_another_process(hlod, library, name):
    image, isolated = bundled_as_users(library, name)
    plugin = hlod.write("copy.so", image)
    for path in sorted((DATA / "jax").glob("[b-d]*.hlo")):
        inside = hlod.run("opt", path, f"--passes={name},dce,{name}").stdout
        outside = hlod.run("opt", path, "--plugin", plugin, f"--passes={isolated},dce,{isolated}")
        assert outside.stdout == inside, path


def test_explains_that_a_copy_breaks_origin(hlod):
    hlod.write("needy/needy.c", "int needy;")
    hlod.env["LDFLAGS"] = "-Wl,--no-as-needed,-rpath,$ORIGIN -lm"
    with open(hlod.run("plugin", "build", "needy").stdout.strip(), "rb") as library:
        plugin = hlod.write("needy.so", patched(library.read(), b"libm.so", b"libQ.so"))
    assert "$ORIGIN is not" in opt(hlod, MODULE, "--plugin", plugin, status=1).stderr


def test_two_plugins_may_not_share_a_name(hlod):
    first, second = hlod.write("1.so", variant(1)), hlod.write("2.so", variant(2))
    done = opt(hlod, MODULE, "--plugin", first, "--plugin", second, status=1)
    assert f"the name 'patchable' is taken by a pass of {first}" in done.stderr
