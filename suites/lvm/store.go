package lvm

import (
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	utilrand "k8s.io/apimachinery/pkg/util/rand"

	"github.com/plimsoll/plimsoll/driver/api/v1alpha1"
	"github.com/plimsoll/plimsoll/driver/tools/wire"
	"github.com/plimsoll/plimsoll/fixtures"
	"github.com/plimsoll/plimsoll/fixtures/pods"
	"github.com/plimsoll/plimsoll/fixtures/pv"
	"github.com/plimsoll/plimsoll/kube"
)

// logicalVolumes lists the volumes and snapshots that LVM has in the group.
func logicalVolumes(t *T, group *v1alpha1.LVMVolumeGroup) []wire.Volume {
	return slices.DeleteFunc(driverTool[[]wire.Volume](t, group, "inspect"), func(v wire.Volume) bool { return v.Pool })
}

// logicalVolume returns what LVM has for a bound claim.
func logicalVolume(t *T, group *v1alpha1.LVMVolumeGroup, claim *corev1.PersistentVolumeClaim) wire.Volume {
	name, all := path.Base(pv.Of(t, claim).Spec.CSI.VolumeHandle), logicalVolumes(t, group)
	i := slices.IndexFunc(all, func(v wire.Volume) bool { return v.Name == name })
	t.Expect(i >= 0, "a logical volume "+name, "%v", all)
	return all[i]
}

// writeMarker fills the first bytes of a file or device with copies of a fresh marker, syncs them, and returns the marker.
func writeMarker(t *T, pod *corev1.Pod, path string, bytes int64) string {
	marker := "plimsoll-marker-" + utilrand.String(47)
	pods.Sh(t, pod, `{ yes "$1" || true; } | head -c "$2" | dd of="$3" bs=1M conv=fsync`, marker, strconv.FormatInt(bytes, 10), path)
	return marker
}

// countMarkers counts the copies of a marker in the group's backing files.
func countMarkers(t *T, group *v1alpha1.LVMVolumeGroup, marker string) int64 {
	return driverTool[int64](t, group, "scan", "--marker", marker)
}

// writeMeter is the kernel's count of the writes to a group of one file. It owes nothing to what the driver says of itself.
type writeMeter struct {
	group *v1alpha1.LVMVolumeGroup
	// stat is the statistics file of the group's loop device.
	stat             string
	sectors, flushes int64
}

// meterWrites starts to count.
func meterWrites(t *T, group *v1alpha1.LVMVolumeGroup) writeMeter {
	out := strings.Split(driverSh(t, group, findStat, path.Base(groupDir(group))), "\n")
	t.Expect(len(out) == 2 && len(strings.Fields(out[1])) > flushesField, "the statistics of one loop device for "+kube.Describe(group), "%q", out)
	fields := strings.Fields(out[1])
	return writeMeter{group: group, stat: out[0], sectors: fixtures.Number(t, fields[sectorsWrittenField]), flushes: fixtures.Number(t, fields[flushesField])}
}

// sizeOfDeviceUnder is the size in bytes of the block device that is mounted at path in the pod.
func sizeOfDeviceUnder(t *T, pod *corev1.Pod, path string) int64 {
	const sector = 512 // The unit of sysfs, whatever the device's own.
	return sector * fixtures.Number(t, pods.Sh(t, pod,
		`cat "/sys/dev/block/$(awk -v path="$1" '$5 == path { device = $3 } END { print device }' /proc/self/mountinfo)/size"`, path))
}

const (
	sectorSize = 512
	// The fields of a block device's statistics, from 0.
	sectorsWrittenField, flushesField = 6, 15

	// findStat prints the statistics file of the loop device that covers all of the file in directory $1.
	findStat = `for d in /sys/block/loop*; do
		{ read -r file <"$d/loop/backing_file" && read -r offset <"$d/loop/offset"; } 2>/dev/null || continue
		case "$offset:$file" in 0:*/"$1"/*) echo "$d/stat"; cat "$d/stat" ;; esac
	done`
	// awaitSectors returns once the statistics file $1 shows $2 sectors written.
	awaitSectors = `while read -r _ _ _ _ _ _ n _ <"$1"; [ "$n" -lt "$2" ]; do sleep 0.005; done`
)

// Read returns the bytes written and the cache flushes since the meter started.
func (m writeMeter) Read(t *T) (bytes, flushes int64) {
	now := meterWrites(t, m.group)
	return (now.sectors - m.sectors) * sectorSize, now.flushes - m.flushes
}

// Await returns within milliseconds of that many bytes having been written since the meter started.
func (m writeMeter) Await(t *T, bytes int64) {
	driverSh(t, m.group, awaitSectors, m.stat, strconv.FormatInt(m.sectorsAfter(bytes), 10))
}

// ExpectPasses expects that size bytes were overwritten so many times, and that little else was written.
func (m writeMeter) ExpectPasses(t *T, passes, size int64) {
	bytes, flushes := m.Read(t)
	t.Expect(bytes >= passes*size && bytes < passes*size+size/2,
		fmt.Sprintf("%d passes over %d bytes to reach the group's device", passes, size), "%d bytes written", bytes)
	t.Expect(flushes >= passes, fmt.Sprintf("a flush for each of %d passes", passes), "%d", flushes)
}

func (m writeMeter) sectorsAfter(bytes int64) int64 { return m.sectors + bytes/sectorSize }
