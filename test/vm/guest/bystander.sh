# shellcheck shell=bash
# A volume group that is not Plimsoll's, with an active volume full of data. Needs root.

# bystander_create FILE NAME backs the group NAME with FILE.
bystander_create() {
	bystander_file=$1 bystander_group=$2
	truncate -s 32M "$bystander_file"
	bystander_loop=$(losetup --find --show "$bystander_file")
	vgcreate -q --devices "$bystander_loop" "$bystander_group" "$bystander_loop"
	lvcreate -q --devices "$bystander_loop" -y -L 16M -n data "$bystander_group"
	dd if=/dev/urandom of="/dev/$bystander_group/data" bs=1M count=16 iflag=fullblock conv=fsync status=none
}

# bystander_state covers the metadata on disk, the mapping in the kernel, and the data through it.
bystander_state() {
	sha256sum "$bystander_file"
	dmsetup table "$bystander_group-data"
	dd if="/dev/$bystander_group/data" bs=1M iflag=direct status=none | sha256sum
}

bystander_remove() {
	[[ ${bystander_loop:-} ]] || return 0
	vgremove -q -y --devices "$bystander_loop" "$bystander_group" || true
	losetup --detach "$bystander_loop"
	rm -f "$bystander_file"
}
