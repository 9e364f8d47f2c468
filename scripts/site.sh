#!/usr/bin/env bash
# Usage: make site [ACCEPT=true]
#
# For each cell in out/nightly: compares it with that cell's last good night, adds it to
# out/history, and renders its report and trend into out/site. It exits 1 if a cell failed or
# regressed, once the site is whole. A good night passed and did not regress; ACCEPT=true takes
# tonight's figures as the new baseline even if they are slower.
set -euo pipefail
shopt -s nullglob
. "$(dirname "$0")/lib.sh"

nights_kept=365
site=out/site
cells=(out/nightly/*/exit-code)
((${#cells[@]})) || die "There is nothing in out/nightly: run make nightly first."

# judge prints the verdict on the cell in $tonight.
judge() {
	local code=0
	if [[ -f $history/last-good.json ]]; then
		bin/plimsoll compare "$history/last-good.json" "$tonight/results.json" --out "$page" >&2 || code=$?
	fi
	if [[ $(<"$tonight/exit-code") != 0 ]]; then
		echo failed
	elif ((code == 0)) || [[ ${ACCEPT:-} == true ]]; then
		echo passed
	elif ((code == 1)); then
		echo regressed
	else
		echo 'not comparable'
	fi
}

# record adds tonight to the history, once however often it is called, and renders the trend of what is kept.
record() {
	local night
	night=$(sed -n 's/^  "started": "\([-0-9TZ:.]*\)",$/\1/p' "$tonight/results.json" | tr -d :)
	cp "$tonight/results.json" "$history/nights/$night.json"
	if [[ $verdict == passed ]]; then cp "$tonight/results.json" "$history/last-good.json"; fi
	local nights=("$history"/nights/*.json)
	while ((${#nights[@]} > nights_kept)); do
		rm "${nights[0]}"
		nights=("${nights[@]:1}")
	done
	bin/plimsoll report "${nights[@]}" --out "$page/trend" >&2
}

link() { if [[ -f $site/$cell/$1 ]]; then printf ' <a href="%s">%s</a>' "$cell/$1" "$2"; fi; }

rm -rf $site
status=0 rows=''
for file in "${cells[@]}"; do
	tonight=${file%/*}
	cell=${tonight##*/} verdict='could not run'
	[[ $cell =~ ^[a-z0-9.-]+$ ]] || die "Not the name of a cell: $tonight"
	history=out/history/$cell page=$site/$cell
	mkdir -p "$history/nights" "$page"
	# Only results that render may join the history, or one bad file would break every later trend.
	if bin/plimsoll report "$tonight/results.json" --out "$page" >&2; then
		verdict=$(judge)
		record
	fi
	[[ $verdict == passed ]] || status=1
	say "$cell: $verdict"
	rows+="<tr><th>$cell<td>$verdict<td>$(link report.html report && link compare.html comparison && link trend/report.html trend)"$'\n'
	{
		printf '<details><summary>%s: %s</summary>\n\n' "$cell" "$verdict"
		for part in "$page"/{summary,compare}.md; do
			if [[ -f $part ]]; then cat "$part" && echo; fi
		done
		printf '</details>\n\n'
	} >>$site/summary.md
done

cat >$site/index.html <<HTML
<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="color-scheme" content="light dark">
<title>Plimsoll nightly</title>
<style>body { font: 1rem/1.5 system-ui; margin: 2rem auto; max-width: 50rem; padding: 0 1rem } th, td { padding: .3rem 1rem .3rem 0; text-align: left }</style>
<h1>Plimsoll nightly, $(date -u +%F)</h1>
<table>
<tr><th>Kubernetes, engine, driver<th>Verdict<th>Pages
$rows</table>
HTML
if [[ ${GITHUB_STEP_SUMMARY:-} ]]; then cat $site/summary.md >>"$GITHUB_STEP_SUMMARY"; fi
exit $status
