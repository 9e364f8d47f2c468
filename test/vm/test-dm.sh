#!/usr/bin/env bash
# Usage: make test-dm [PKGS='./driver/lvm ...'] [TESTFLAGS='-run Thin -timeout 5m']
#
# Compiles the tests of PKGS (default ./driver/...) with the build tag "dm", and runs them as root
# on device-mapper: on this host if it has it, otherwise in a virtual machine, which has no Go and
# no network. Each runs in a copy of its package's directory. It fails if a test fails, if none ran,
# or if a loop or device-mapper device is left. TESTFLAGS is split at spaces, with no quoting.
set -euo pipefail
# shellcheck source=scripts/lib.sh
. "$(dirname "$0")/../../scripts/lib.sh"

read -ra patterns <<<"${PKGS:-./driver/...}"
read -ra flags <<<"${TESTFLAGS:-}"
# A test binary knows go test's flags only by their long names.
for i in "${!flags[@]}"; do
	if [[ ${flags[i]} =~ ^-(run|skip|v|count|timeout|short|failfast|parallel|shuffle|bench|benchtime)(=|$) ]]; then
		flags[i]=-test.${flags[i]#-}
	fi
done

directories=$(go list -tags dm -f '{{if or .TestGoFiles .XTestGoFiles}}{{.Dir}}{{end}}' "${patterns[@]}")
[[ $directories ]] || die "No tests in ${patterns[*]}"

scratch "${TMPDIR:-/tmp}"
cp test/vm/guest/{dm,devices}.sh "$work"
while read -r directory; do
	package=$(realpath --relative-to=. "$directory")
	say "Compiling ./$package"
	cp -R --parents "$package" "$work"
	go test -c -tags dm -o "$work/$package/dm.test" "./$package"
done <<<"$directories"

if use_host_device_mapper; then
	scripts/packages.sh lvm
	as_root "$work/dm.sh" "${flags[@]}"
else
	test/vm/vm.sh "$work" ./dm.sh "${flags[@]}" &
	wait $!
fi
