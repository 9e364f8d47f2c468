#!/usr/bin/env bash
# Usage: test/vm/vm.sh [--slow-clock] [--out DIR] JOB COMMAND [ARG...]
#
# Runs COMMAND as root in a throwaway virtual machine that has Docker, cgroup v2, device-mapper
# and no network. It streams the output and exits with the command's status, or with 2 if the
# machine failed. A copy of the directory JOB is the working directory, /job. The user "tester" is
# in the docker group. Paths are absolute, or relative to the repository's root.
#
# With --out, DIR receives what the command left in /job/out. With --slow-clock, an emulated machine's
# clock runs at a quarter of the real rate, so that the fixed timeouts of kind and Kubernetes suit its speed.
#
# PLIMSOLL_VM_TIMEOUT (default 2h) bounds the run; PLIMSOLL_VM_MEMORY (default 8G) sizes it.
#
#   test/vm/vm.sh test/vm/guest dmsetup targets
set -euo pipefail
# shellcheck source=scripts/lib.sh
. "$(dirname "$0")/../../scripts/lib.sh"

out='' slow_clock=''
if [[ ${1:-} == --slow-clock ]]; then
	slow_clock=1
	shift
fi
if [[ ${1:-} == --out ]] && (($# > 1)); then
	out=$2
	shift 2
fi
[[ $# -gt 1 && -d $1 ]] || die "Usage: $0 [--slow-clock] [--out DIR] JOB COMMAND [ARG...]"
job=$1
shift

disk=$(test/vm/disk.sh)
scratch "$cache/vm"
qemu=(qemu-system-x86_64 -nodefaults -no-user-config -display none -nic none -no-reboot -machine 'q35,sata=off,smbus=off'
	-kernel "$disk/vmlinuz")

# Nested hosts can offer a /dev/kvm on which no guest runs, so see a kernel get as far as its root.
kvm_works() {
	[[ -w /dev/kvm ]] && grep -qwE 'vmx|svm' /proc/cpuinfo || return 1
	timeout --foreground -s KILL 5 "${qemu[@]}" -accel kvm -cpu host -m 512 -serial "file:$work/probe" \
		-append 'console=ttyS0 quiet panic=-1' &>/dev/null && grep -q 'mount root' "$work/probe"
}

# With random addresses, the emulator would translate each program anew every time that it starts.
kernel_args=(norandmaps root=/dev/vda rw rootfstype=ext4 fsck.mode=skip console=ttyS0 quiet panic=-1 systemd.unit=job.target
	mitigations=off audit=0 nowatchdog no_timer_check tsc=reliable init_on_alloc=0 cryptomgr.notests)
if kvm_works; then
	qemu+=(-accel kvm -cpu host)
else
	# Westmere has AES instructions but no AVX, which is slower emulated than absent.
	qemu+=(-accel 'tcg,thread=multi' -cpu Westmere)
	# The guest reads the host's time stamp counter, and is told that it ticks four times as fast.
	# Its ticks are periodic, as a one-shot timer would fire early again and again.
	[[ -z $slow_clock ]] || kernel_args+=(highres=off nohz=off "tsc_early_khz=$(awk '/^cpu MHz/ { printf "%d", $4 * 4000; exit }' /proc/cpuinfo)")
fi

mkdir -p "$work/job/out"
cp -R "$job/." "$work/job"
cp test/vm/guest/init.sh "$work/job/.init"
printf '%q ' "$@" >"$work/job/.command"
mkfs.ext4 -q -O ^has_journal -E lazy_itable_init=0 -N 65536 -d "$work/job" "$work/job.raw" 32G >/dev/null
rm -rf "$work/job"
truncate -s 4G "$work/result.raw"
qemu-img create -q -f qcow2 -b "$disk/root.raw" -F raw "$work/root.qcow2"

drive=if=virtio,cache=unsafe,discard=unmap
cpus=$(nproc)
: >"$work/output"
# The parent-death signal ends the machine even when this script is killed outright.
(cd "$work" && exec setpriv --pdeathsig TERM timeout --foreground "${PLIMSOLL_VM_TIMEOUT:-2h}" "${qemu[@]}" \
	-smp $((cpus > 8 ? 8 : cpus)) -m "${PLIMSOLL_VM_MEMORY:-8G}" \
	-initrd "$disk/initrd" -append "${kernel_args[*]}" -serial file:console -device virtio-rng-pci \
	-drive "file=root.qcow2,format=qcow2,$drive" \
	-drive "file=job.raw,format=raw,$drive" \
	-drive "file=result.raw,format=raw,$drive" \
	-device virtio-serial-pci -chardev file,id=output,path=output,append=on -device virtserialport,chardev=output) &
machine=$!
tail -n +1 -s 0.2 -f --pid $machine "$work/output" &
ended=0
wait $machine || ended=$?
wait

tar -xf "$work/result.raw" -C "$work" --no-same-owner
if [[ ! -s $work/.status ]]; then
	tail -n 40 "$work/console" >&2 || true
	((ended != 124)) || die "The virtual machine outlasted PLIMSOLL_VM_TIMEOUT. Its console is above."
	die "The virtual machine stopped before the command ended. Its console is above."
fi
status=$(<"$work/.status")
if [[ $out ]]; then mkdir -p "$out" && cp -R "$work/out/." "$out"; fi
exit "$status"
