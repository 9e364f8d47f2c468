# shellcheck shell=bash
# Finds loop and device-mapper devices that a test left behind.

# devices reads sysfs, because losetup omits a loop device that has no file in /dev.
devices() {
	grep -sH '' /sys/block/loop*/loop/backing_file /sys/block/dm-*/dm/name | sort || true
}

# no_new_devices fails if there are devices beyond $1, an earlier output of devices.
no_new_devices() {
	local left
	# The kernel detaches loop devices asynchronously.
	for _ in {1..20}; do
		left=$(comm -13 <(echo "$1") <(devices))
		if [[ -z $left ]]; then
			echo "No loop or device-mapper device was left."
			return
		fi
		sleep 0.5
	done
	printf 'FAIL: devices were left:\n%s\n' "$left"
	return 1
}
