#!/usr/bin/env bash
# The body of action.yml. Each input NAME arrives as INPUT_NAME; paths are relative to the caller's directory.
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
out=${INPUT_OUT:-plimsoll-out}

flags=("--out=$out")
for name in driver config focus skip require kubeconfig storage-class; do
	input=INPUT_$(tr 'a-z-' 'A-Z_' <<<"$name")
	if [[ ${!input:-} ]]; then flags+=("--$name=${!input}"); fi
done
flags+=("--full=${INPUT_FULL:-false}")

make --no-print-directory -C "$root" build

# The run writes over $out, which may be where the baseline is.
if [[ ${INPUT_BASELINE:-} ]]; then
	baseline=$(mktemp)
	trap 'rm -f "$baseline"' EXIT
	cp -- "$INPUT_BASELINE" "$baseline" || exit 2
fi
rm -f -- "$out"/{summary,compare}.md

status=0
"$root/bin/plimsoll" run "${flags[@]}" || status=$?
if [[ ${baseline:-} ]] && ((status < 2)); then
	"$root/bin/plimsoll" compare "--out=$out" -- "$baseline" "$out/results.json" || status=$?
fi

for part in "$out"/{summary,compare}.md; do
	if [[ -f $part && ${GITHUB_STEP_SUMMARY:-} ]]; then cat -- "$part" >>"$GITHUB_STEP_SUMMARY"; fi
done
exit $status
