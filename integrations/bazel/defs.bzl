"""Rules that optimize and check HLO text with hlod."""

# The program and its plugins are declared files, so they are part of each action's key and travel
# with it to a remote executor.
_TOOLS = {
    "_hlod": attr.label(default = "//:bin/hlod", allow_single_file = True, cfg = "exec"),
    "_bundled_plugins": attr.label(default = "//:bundled_plugins", cfg = "exec"),
}

def _tools(ctx):
    return [ctx.file._hlod] + ctx.files._bundled_plugins

def _hlo_opt(ctx):
    out = ctx.outputs.out or ctx.actions.declare_file(ctx.label.name + ".hlo")
    args = ctx.actions.args()
    args.add("opt", ctx.file.src)
    args.add_joined("--passes", ctx.attr.passes, join_with = ",")
    args.add_all(ctx.files.plugins, before_each = "--plugin")
    args.add_all(ctx.attr.options)
    args.add("--no-cache")  # Bazel has its own, and hlod's is outside the action.
    args.add("-o", out)
    args.set_param_file_format("multiline")
    args.use_param_file("@%s", use_always = True)
    ctx.actions.run(
        executable = ctx.file._hlod,
        arguments = [args],
        inputs = [ctx.file.src] + ctx.files.plugins,
        tools = _tools(ctx),
        outputs = [out],
        mnemonic = "HloOpt",
        progress_message = "Optimizing %{input}",
        execution_requirements = {
            "requires-worker-protocol": "json",
            "supports-multiplex-sandboxing": "1",
            "supports-multiplex-workers": "1",
            "supports-worker-cancellation": "1",
            "supports-workers": "1",
        },
    )
    return [DefaultInfo(files = depset([out]))]

hlo_opt = rule(
    doc = "Runs passes on a module.",
    implementation = _hlo_opt,
    attrs = _TOOLS | {
        "src": attr.label(mandatory = True, allow_single_file = True),
        "passes": attr.string_list(mandatory = True, allow_empty = False),
        "plugins": attr.label_list(allow_files = [".so"], cfg = "exec"),
        "options": attr.string_list(doc = "More arguments of `hlod opt`, such as --validate."),
        "out": attr.output(doc = "NAME.hlo by default."),
    },
)

def _shell_line(words):
    return " ".join(["'%s'" % word.replace("'", "'\\''") for word in words])

def _hlo_test(ctx):
    paths = ["./" + src.short_path for src in ctx.files.srcs]
    commands = [["check"] + ctx.attr.options + paths]
    if ctx.attr.max_peak:
        commands += [["memory", path, "--max-peak", ctx.attr.max_peak] for path in paths]
    if ctx.attr.max_copy_bytes:
        commands += [["copies", path, "--max-copy-bytes", ctx.attr.max_copy_bytes] for path in paths]
    lines = [_shell_line([ctx.file._hlod.short_path] + words + ["--no-cache"]) for words in commands]
    script = ctx.actions.declare_file(ctx.label.name + ".sh")
    ctx.actions.write(script, "\n".join(["#!/bin/sh", "set -e"] + lines + [""]), is_executable = True)
    return [DefaultInfo(executable = script, runfiles = ctx.runfiles(ctx.files.srcs + _tools(ctx)))]

hlo_test = rule(
    doc = "Passes if the modules verify and stay within the limits.",
    implementation = _hlo_test,
    test = True,
    attrs = _TOOLS | {
        "srcs": attr.label_list(mandatory = True, allow_empty = False, allow_files = True),
        "options": attr.string_list(doc = "More arguments of `hlod check`, such as --strict."),
        "max_peak": attr.string(doc = "As `hlod memory --max-peak`."),
        "max_copy_bytes": attr.string(doc = "As `hlod copies --max-copy-bytes`."),
    },
)
