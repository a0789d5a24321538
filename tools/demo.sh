#!/usr/bin/env bash
# A tour of the daemon through `hlod call`. Usage: demo.sh HLOD, from the repository's root.
set -euo pipefail

hlod=$1
module=tests/data/sharded_training.hlo
uri=demo:sharded_training
scratch=$(mktemp -d)
export HLOD_SOCKET=$scratch/daemon.sock
trap '[[ ! -S $HLOD_SOCKET ]] || "$hlod" call daemon/shutdown >/dev/null; rm -rf "$scratch"' EXIT

step() { printf '\n== %s\n' "$*"; }

# call METHOD PARAMS [JQ ARGUMENT...], where PARAMS is a jq expression and gets the module's URI.
call() {
  jq -n --arg uri "$uri" "${@:3}" "{uri: \$uri} + $2" | "$hlod" call "$1" -
}

show_state() {
  jq -r '(.diagnostics[] | "   line \(.range.start.line + 1): \(.message)"),
    "   version \(.version), \(.diagnostics | length) diagnostics",
    "   work: \(.work | to_entries | map("\(.key) \(.value)") | join(", "))"'
}

# Shows the start of what has changed since the last call, without the metadata.
show_diff() {
  mv "$scratch/after" "$scratch/before"
  call module/text '{}' | jq -j .text >"$scratch/after"
  { diff -U0 "$scratch/before" "$scratch/after" || true; } | sed -nE '1,2d; s/, metadata=.*//; /^[-+]/p' |
    awk 'NR <= 14 { print "   " substr($0, 1, 110) } END { if (NR > 14) print "   and " NR - 14 " more lines" }'
}

# replace_line NUMBER TEXT
replace_line() {
  call module/edit '{changes: [{text: ($text + "\n"), range: {
    start: {line: ($number - 1), character: 0}, end: {line: $number, character: 0}}}]}' \
    --argjson number "$1" --arg text "$2" >"$scratch/reply"
  show_diff
  show_state <"$scratch/reply"
}

step "Start a daemon, and open a sharded training step that JAX dumped: $module"
cp "$module" "$scratch/after"
call module/open '{text: $text}' --rawfile text "$module" | show_state

IFS=: read -r number line <<<"$(grep -n -m1 ' exponential(' "$module")"
[[ $line =~ =\ ([^ ]+)\ exponential\(%([^\)]+)\) ]]
shape=${BASH_REMATCH[1]} operand=${BASH_REMATCH[2]}

step "Misspell an operand. The work is that of one line."
replace_line "$number" "${line/"(%$operand"/"(%${operand}x"}"

step "Mend it, and pass the operand through a tuple"
replace_line "$number" "  %packed = ($shape) tuple(%$operand)
  %unpacked = $shape get-tuple-element(%packed), index=0
${line/"(%$operand"/"(%unpacked"}"

step "Ask what %unpacked holds"
call analysis/at '{instruction: "unpacked"}' | jq -r 'to_entries[] | "   \(.key): \(.value | join(" "))"'

step "Run algsimp and dce, which are shared libraries"
call pass/run '{passes: "algsimp,dce", apply: true}' |
  jq -r '[.remarks[] | select(.applied and .rule != "")] | group_by(.rule)[] | "   \(length) x \(.[0].rule)"'
show_diff

step "Stop the daemon"
"$hlod" call daemon/shutdown >/dev/null
