#!/usr/bin/env bash
# Usage: scripts/history.sh pull|push
#
# Copies out/history from, or to, the branch nightly-results of the remote origin. The checkout
# and its index are not touched.
set -euo pipefail
. "$(dirname "$0")/lib.sh"

branch=refs/heads/nightly-results
pulled=refs/plimsoll/history

case ${1:-} in
pull)
	# An unreachable remote must stop here, and not pass for a first night.
	listed=$(git ls-remote origin $branch)
	rm -rf out/history
	mkdir -p out/history
	git update-ref -d $pulled
	[[ $listed ]] || exit 0
	git fetch --quiet origin $branch:$pulled
	git archive $pulled | tar -x -C out/history
	;;
push)
	scratch "${TMPDIR:-/tmp}"
	export GIT_INDEX_FILE=$work/index
	git --work-tree=out/history add --all
	parent=()
	if git rev-parse --quiet --verify $pulled >/dev/null; then parent=(-p "$pulled"); fi
	commit=$(git -c user.name='Plimsoll nightly' -c user.email=nightly@plimsoll.invalid \
		commit-tree "${parent[@]}" -m "Record the night of $(date -u +%F)" "$(git write-tree)")
	git push --quiet origin "$commit:$branch"
	git update-ref $pulled "$commit"
	;;
*) die "Usage: $0 pull|push" ;;
esac
