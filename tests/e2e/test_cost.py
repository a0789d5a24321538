"""`hlod cost`, and `--by` on every report."""

import csv
import itertools
import json
import os
import random
import subprocess

import pytest
from conftest import DATA
from reports import PLUS, RUNTIME_TRIPS, compiled, counting_loop, module, report
from rpc import position

FIGURES = list(csv.DictReader((DATA / "compiled/figures.tsv").read_text().splitlines(), delimiter="\t"))
FIELDS = ["flops", "transcendentals", "bytes_accessed"]


def operation(line, *shapes, ahead=""):
    """A module of one operation on the parameters a, b and c."""
    parameters = [f"{'abc'[n]} = {shape} parameter({n})\n" for n, shape in enumerate(shapes)]
    return f"HloModule m\n{ahead}ENTRY main {{\n{''.join(parameters)}ROOT r = {line}\n}}\n"


@pytest.mark.parametrize("xla", FIGURES, ids=lambda row: row["name"])
def test_the_figures_are_xlas(hlod, xla):
    ours = report(hlod, "cost", compiled(xla["name"]))
    for field in FIELDS:
        assert ours[field] == pytest.approx(int(xla[field]), rel=0.001), field


# Prints each program's text before optimization, with what XLA's cost analysis makes of it.
LOWERED = """
import json, jax, jax.numpy as jnp
from jax import lax
x, m = jnp.ones((4, 3, 17, 12)), jnp.ones((6, 6))
k = jnp.ones((8, 3, 3, 5))
pool = lambda x: lax.reduce_window(x, -jnp.inf, lax.max, (1, 1, 3, 3), (1, 1, 2, 2), "SAME")
for f, *arguments in [
    (jax.grad(lambda x, k: (lax.conv(x, k, (2, 3), "SAME") ** 2).sum(), (0, 1)), x, k),
    (jax.grad(lambda x: pool(x).sum()), x),
    (lambda x: jnp.fft.fft2(x).real, x),
    (lambda x: jnp.sort(x, 2)[1:3, :, ::2].T, x),
    (lambda x, i: x.at[i].add(jnp.tanh(x[i])), x, jnp.array([1, 3])),
    (lambda m, p: lax.cond(p, lambda: m @ m, lambda: jnp.exp(m)), m, True),
    (lambda m: lax.fori_loop(0, 9, lambda i, m: m.at[i].set(m[0] * 2), m), m),
]:
    lowered = jax.jit(f).lower(*arguments)
    print(json.dumps([lowered.as_text(dialect="hlo"), lowered.cost_analysis()]))
"""


def test_each_kind_of_operation_counts_as_in_xla(hlod):
    lines = subprocess.check_output([os.environ["HLOD_JAX_PYTHON"], "-c", LOWERED], text=True).splitlines()
    assert len(lines) == 7
    for text, xla in map(json.loads, lines):
        ours = report(hlod, "cost", text)
        expected = [xla.get(field.replace("_", " "), 0) for field in FIELDS]
        assert [ours[field] for field in FIELDS] == pytest.approx(expected, rel=0.001), text


def test_a_convolution_counts_only_products_with_real_elements(hlod):
    rng, modules, expected = random.Random(1), [], []
    while len(modules) < 60:
        size, taps, stride, holes, spread = (rng.randint(1, most) for most in (9, 4, 4, 6, 3))
        low, high = rng.randint(-2, 5), rng.randint(0, 5)
        room = (size - 1) * holes + low + high - (taps - 1) * spread
        if room < 0:
            continue
        outputs = room // stride + 1
        real = range(0, size * holes, holes)
        pairs = itertools.product(range(outputs), range(taps))
        expected.append(2 * sum(out * stride + tap * spread - low in real for out, tap in pairs))
        window = f"size={taps} stride={stride} pad={low}_{high} lhs_dilate={holes} rhs_dilate={spread}"
        line = f"f32[1,1,{outputs}] convolution(a, b), window={{{window}}}, dim_labels=bf0_oi0->bf0"
        modules.append(operation(line, f"f32[1,1,{size}]", f"f32[1,1,{taps}]"))
    texts = hlod.run("cost", "-", input="// -----\n".join(modules)).stdout.split("// -----\n")
    assert [int(text.split()[7]) for text in texts] == expected


CONTRACTING = '"dot_dimension_numbers":{"lhs_contracting_dimensions":["0"]}'
CONVOLUTION = "window={size=3}, dim_labels=b0f_0io->b0f"
IMAGE, KERNEL, FEATURES = "f32[2,10,4]", "f32[3,4,5]", "f32[2,8,5]"
SCORES = '{"cudnn_fmha_backend_config":{"intermediate_tensor_shape":{"dimensions":["1","2","8","32"]}}}'
FILTER = '{"onednn_conv_config":{"kernel":{"filter":{"output_feature_dim":"2"}}}}'


@pytest.mark.parametrize(
    ("target", "shapes", "more", "flops"),
    [
        ("__cublas$gemm", ["f32[7,3]", "f32[7,5]", "f32[3,5]"], f'backend_config={{"gemm_backend_config":{{{CONTRACTING}}}}}', 210),
        ("__cudnn$convForward", [IMAGE, KERNEL, FEATURES], CONVOLUTION, 1920),
        ("__cudnn$convBackwardInput", [FEATURES, KERNEL, IMAGE], CONVOLUTION, 1920),
        ("__cudnn$convBackwardFilter", [IMAGE, FEATURES, KERNEL], CONVOLUTION, 1920),
        ("__cudnn$fmhaSoftmax", ["f32[1,2,8,4]", "f32[1,2,32,4]", "f32[1,2,8,4]"], f"backend_config={SCORES}", 8192),
        ("__onednn$matmul", ["f32[2,3,7]", "f32[5,7]", "f32[2,3,5]"], "", 420),
        ("__onednn$convolution", [IMAGE, KERNEL, FEATURES], f"backend_config={FILTER}", 1920),
        ("lapack_spotrf_ffi", ["f32[2,6,6]", "f32[]", "f32[2,6,6]"], "", 144),
        ("lapack_sgetrf_ffi", ["f32[6,6]", "f32[]", "f32[6,6]"], "", 144),
        ("cusolver_geqrf_ffi", ["f32[6,6]", "f32[]", "f32[6,6]"], "", 288),
        ("lapack_strsm_ffi", ["f32[6,6]", "f32[6,2]", "f32[6,2]"], "", 144),
        ("Sharding", ["f32[6]", "f32[]", "f32[6]"], "", 0),
    ],
)
def test_a_library_call_counts_from_its_shapes(hlod, target, shapes, more, flops):
    line = f'({shapes[2]}, u8[4096]) custom-call(a, b), custom_call_target="{target}", {more}'
    cost = report(hlod, "cost", operation(line.rstrip(", "), *shapes[:2]))
    assert (cost["flops"], cost["uncounted"]) == (flops, [])
    assert cost["bytes_accessed"] < 4096


def test_totals_multiply_by_trip_counts(hlod):
    cost = report(hlod, "cost", counting_loop("y = f32[8] multiply(x, x)"))
    assert (cost["flops"], cost["total_flops"]) == (8 + 1 + 1, 10 * (8 + 1) + 11)
    body, condition = 3 * 32 + 3 * 4 + 3 * 8, 4 + 4 + 1
    assert cost["total_bytes_accessed"] == 3 * 8 + 10 * body + 11 * condition
    assert cost["arithmetic_intensity"] == pytest.approx(101 / cost["total_bytes_accessed"])
    assert cost["most_flops"][0]["name"] == "y"


def test_shared_callees_are_not_expanded(hlod):
    text = "HloModule m\nc0 {\n p = f32[] parameter(0)\n r = f32[] negate(p)\n}\n"
    for n in range(200):
        calls = f"a = f32[] call(p), to_apply=c{n}\n b = f32[] call(a), to_apply=c{n}"
        text += f"c{n + 1} {{\n p = f32[] parameter(0)\n {calls}\n}}\n"
        if n == 49:
            assert report(hlod, "cost", text)["flops"] == 2**50
    assert "too large" in hlod.run("cost", "-", "--max-flops=8E", input=text, status=1).stderr


def test_a_loop_of_unknown_length_is_listed_and_fails_a_limit(hlod):
    text = counting_loop("y = f32[8] multiply(x, x)", trips=RUNTIME_TRIPS)
    cost = report(hlod, "cost", text)
    assert [loop["name"] for loop in cost["unknown_loops"]] == ["loop"]
    assert cost["total_flops"] == cost["in_unknown_loops"]["total_flops"] == 10
    assert "--assume-trips" in hlod.run("cost", "-", "--max-flops=1K", input=text, status=1).stderr
    hlod.run("cost", "-", "--max-flops=101", "--assume-trips=10", input=text)
    hlod.run("cost", "-", "--max-flops=100", "--assume-trips=10", input=text, status=1)


def test_a_call_of_unknown_cost_is_listed_and_fails_a_limit(hlod):
    text = module('k = f32[8] custom-call(y), custom_call_target="my_kernel"')
    cost = report(hlod, "cost", text)
    assert [(call["name"], call["target"]) for call in cost["uncounted"]] == [("k", "my_kernel")]
    assert "my_kernel" in hlod.run("cost", "-", "--max-flops=1T", input=text, status=1).stderr
    hlod.run("cost", "-", "--max-flops=8", "--allow-uncounted", input=text)

    baseline = hlod.write("cost.json", json.dumps(cost))
    hlod.run("cost", "-", "--baseline", baseline, input=text)
    larger = text.replace("k = f32[8]", "k = f32[16]")
    assert "unknown cost grew" in hlod.run("cost", "-", "--baseline", baseline, input=larger, status=1).stderr


def test_a_baseline_names_the_work_that_is_new(hlod):
    baseline = hlod.write("cost.json", json.dumps(report(hlod, "cost", module(""))))
    failure = hlod.run("cost", "-", "--baseline", baseline, input=module("z = f32[8] add(y, y)"), status=1).stderr
    assert "the FLOPs grew from 8 to 16" in failure
    assert "the bytes accessed grew" in failure
    assert ("z (line 7)" in failure, "y (line 6)" in failure) == (True, False)


def test_unfit_operands_stop_only_the_reports_that_they_affect(hlod):
    dot = operation("f32[2,2] dot(a, b), lhs_contracting_dims={1}, rhs_contracting_dims={0}", "f32[2,3]", "f32[4,2]")
    hlod.run("cost", "-", input=dot, status=1)
    hlod.run("memory", "-", "--max-flops=1T", input=dot, status=1)
    assert "does not affect the report" in hlod.run("memory", "-", input=dot).stderr

    groups = operation("f32[4] all-reduce(a), replica_groups={{0,0}}, to_apply=plus", "f32[4]", ahead=PLUS)
    hlod.run("collectives", "-", input=groups, status=1)
    hlod.run("cost", "-", input=groups)


TOTALS = {
    "memory": {"bytes": "peak_bytes"},
    "copies": {"bytes": "copy_bytes"},
    "collectives": {"bytes": "total_bytes"},
    "cost": {field: field for field in ["total_flops", "total_bytes_accessed", *FIELDS]},
}


@pytest.mark.parametrize("by", ["line", "scope", "opcode"])
@pytest.mark.parametrize(("command", "name"), [*((command, "sharded_training") for command in TOTALS), ("cost", "three_branches")])
def test_groups_add_up_to_the_total(hlod, command, name, by):
    result = report(hlod, command, compiled(name), "--by", by)
    for field, total in TOTALS[command].items():
        assert sum(group[field] for group in result["groups"]) == result[total]
    ranks = [group[next(iter(TOTALS[command]))] for group in result["groups"]]
    assert ranks == sorted(ranks, reverse=True)
    assert ranks[0] > 0


def test_scopes_tell_forward_backward_and_rematerialized_work_apart(hlod):
    groups = report(hlod, "cost", compiled("train_scan_remat"), "--by=scope")["groups"]
    flops = {group["name"]: group["total_flops"] for group in groups}
    product = 6 * 2 * (2 * 128) * 64 * 256  # In each of six layers, 256 tokens from 64 to 256 features.
    for phase, products in (("forward", 1), ("rematerialized", 1), ("backward", 2)):
        assert flops[f"Model/layers/up ({phase})"] == pytest.approx(products * product, rel=0.05)
    assert flops.get("(unknown)", 0) == 0


@pytest.mark.parametrize(
    ("op_name", "scope"),
    [
        ("jit(f)/add", "(top level)"),
        ("jit(f)/jit(main)/encoder/body/add", "encoder/body"),
        ("jit(f)/vmap(jvp(net))/while/body/closed_call/cell/tanh", "net/cell (forward)"),
        ("jit(f)/transpose(jvp(net))/a/jvp(net)/a/checkpoint/b/mul", "net/a/b (backward)"),
        ("jit(f)/net/(transpose(jvp(a))/mul:jvp(b)/add)", "net/a (backward)"),
        ("jit(f)/a/cond/branch_1_fun/mul;jit(f)/b/add", "a"),
    ],
)
def test_a_scope_is_the_users_part_of_an_op_name(hlod, op_name, scope):
    text = operation(f'f32[2] negate(a), metadata={{op_name="{op_name}"}}', "f32[2]")
    assert [group["name"] for group in report(hlod, "cost", text, "--by=scope")["groups"]] == [scope]


def test_a_hover_shows_the_cost_even_beside_errors(editor):
    fused = "f {\n p = f32[8] parameter(0)\n e = f32[8] exponential(p)\n ROOT s = f32[8] add(e, p)\n}\n"
    text = module("z = f32[8] fusion(y), kind=kLoop, calls=f\n  w = f32[8] dot(z, z), lhs_contracting_dims={7}", fused)
    editor.did_open("file:///m.hlo", text)

    def hover(line):
        document = {"uri": "file:///m.hlo"}
        return editor.call("textDocument/hover", textDocument=document, position=position(line, 2))["contents"]["value"]

    assert "Cost: 8 FLOPs, 8 transcendentals, 64 B accessed" in hover(11)
    assert "96 B accessed" in hover(12)
    assert "Cost" not in hover(7)
