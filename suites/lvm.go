package suites

import (
	"fmt"
	"strconv"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/plimsoll/plimsoll/fixtures"
)

// lvmFile is where the bundled driver's checks write.
const lvmFile = fixtures.DataDir + "/file"

func lvmChecks() []Check {
	return bundled(lvmVolumeChecks(), lvmSafetyChecks(), lvmCrashChecks(), lvmPlacementChecks(), lvmCapacityChecks())
}

func mebibytes(n int64) fixtures.ClaimOption {
	return fixtures.Sized(*resource.NewQuantity(n*mebibyte, resource.BinarySI))
}

// classInNewGroup makes a group of the check's own, so that its volumes have room to grow, and a class in it.
func classInNewGroup(t *T, opts ...fixtures.LocalOption) (*fixtures.Group, string) {
	group := t.Group(fixtures.Files("2Gi"))
	return group, t.LocalClass(append([]fixtures.LocalOption{fixtures.InGroups(group)}, opts...)...).Name
}

func expectMountedAs(t *T, pod *corev1.Pod, filesystem string) {
	fixtures.Equal(t, "the filesystem", t.FilesystemType(pod, fixtures.DataDir), filesystem)
}

// handGrowthToNode asks for a new size, and waits until only the node's step is left.
func handGrowthToNode(t *T, claim *corev1.PersistentVolumeClaim, size resource.Quantity) {
	t.Resize(claim, size)
	t.Await(claim, "to wait for its node", func() bool {
		return claim.Status.AllocatedResourceStatuses[corev1.ResourceStorage] == corev1.PersistentVolumeClaimNodeResizePending ||
			claim.Status.Capacity.Storage().Cmp(size) >= 0
	})
}

func growsInUse(filesystem string, need ...fixtures.Feature) Check {
	return Check{
		ID:     "lvm-" + filesystem + "-online",
		Proves: "A mounted " + filesystem + " claim grows under its running pod, whose df shows the new size.",
		Needs:  need,
		Run: func(t *T) {
			_, class := classInNewGroup(t, func(class *fixtures.LocalClass) { class.Spec.FSType = filesystem })
			claim := t.BoundClaim(class, mebibytes(300))
			pod := t.RunningPod(fixtures.Mount(claim))
			text, before, size := t.Write(pod, lvmFile), t.FilesystemSize(pod, fixtures.DataDir), resource.MustParse("600Mi")

			handGrowthToNode(t, claim, size)
			// The kubelet looks at a pod's claims when it syncs the pod: once a minute, or at a change.
			t.Nudge(pod)

			t.AwaitCapacity(claim, size)
			after := t.FilesystemSize(pod, fixtures.DataDir)
			t.Expect(after-before > 250*mebibyte, "df to show nearly 300Mi more", "%d bytes, then %d", before, after)
			t.ExpectFile(pod, lvmFile, text)
		},
	}
}

func lvmVolumeChecks() []Check {
	return []Check{growsInUse("xfs"), growsInUse("ext4", fixtures.OnlineExt4), {
		ID:     "lvm-expand-odd-size",
		Proves: "Expansion to 203Mi, which is no whole number of extents, finishes at 203Mi or more.",
		Run: func(t *T) {
			group, class := classInNewGroup(t)
			claim, size := t.BoundClaim(class, mebibytes(100)), resource.MustParse("203Mi")

			handGrowthToNode(t, claim, size)
			pod := t.RunningPod(fixtures.Mount(claim))

			t.AwaitCapacity(claim, size)
			volume, filesystem := t.LogicalVolume(group, claim).Size, t.FilesystemSize(pod, fixtures.DataDir)
			t.Expect(volume >= size.Value(), "a logical volume of 203Mi or more", "%d bytes", volume)
			t.Expect(filesystem > 170*mebibyte, "the filesystem to have grown with it", "%d bytes", filesystem)
		},
	}, {
		ID:     "lvm-xfs-minimum",
		Proves: "An xfs claim of 100Mi mounts, with its size rounded up to what xfs needs.",
		Run: func(t *T) {
			_, class := classInNewGroup(t, fixtures.XFSVolumes)
			claim := t.BoundClaim(class, mebibytes(100))

			expectMountedAs(t, t.RunningPod(fixtures.Mount(claim)), "xfs")
			fixtures.Equal(t, "the claim's capacity", claim.Status.Capacity.Storage().String(), "300Mi")
		},
	}, {
		ID:     "lvm-xfs-clone",
		Proves: "An xfs claim and its clone, which has the same UUID, are mounted on one node at once, with the data.",
		Run: func(t *T) {
			_, class := classInNewGroup(t, fixtures.XFSVolumes)
			source := t.BoundClaim(class, mebibytes(300))
			first := t.RunningPod(fixtures.Mount(source))
			text := t.Write(first, lvmFile)

			second := t.RunningPod(fixtures.Mount(t.BoundClaim(class, mebibytes(300), fixtures.CloneOf(source))))

			t.ExpectFile(second, lvmFile, text)
			t.Write(second, lvmFile)
			t.ExpectFile(first, lvmFile, text)
		},
	}, {
		ID:     "lvm-raw-block",
		Proves: "A raw block claim is a device of its logical volume's size, which starts at that volume's first extent.",
		Run: func(t *T) {
			group, class := classInNewGroup(t)
			claim := t.BoundClaim(class, fixtures.RawBlock, mebibytes(18))
			pod, volume := t.RunningPod(fixtures.AsRoot, fixtures.Mount(claim)), t.LogicalVolume(group, claim)

			text := t.Write(pod, fixtures.DevicePath)

			fixtures.Equal(t, "the device's size", t.Number(t.Sh(pod, `blockdev --getsize64 "$1"`, fixtures.DevicePath)), volume.Size)
			first := volume.Segments[0]
			stored := t.DriverSh(group, `dd if="$1" bs=1 skip="$2" count="$3"`, first.File, strconv.FormatInt(first.Offset, 10), strconv.Itoa(len(text)))
			fixtures.Equal(t, "the start of the first extent", stored, text)
		},
	}, {
		ID:     "lvm-thin",
		Proves: "A Thin claim holds data, and its snapshot and the restore of that are thin volumes that keep the data as it was.",
		Needs:  needs{fixtures.DeviceMapper, fixtures.Snapshots},
		Run: func(t *T) {
			group := t.Group(fixtures.WithPool("90%"))
			class := t.LocalClass(fixtures.InGroups(group), fixtures.ThinVolumes).Name
			claim := t.BoundClaim(class, mebibytes(64))
			pod := t.RunningPod(fixtures.Mount(claim))
			text := t.Write(pod, lvmFile)
			snapshot := t.ReadySnapshot(claim)
			t.Write(pod, lvmFile)

			restored := t.BoundClaim(class, mebibytes(64), fixtures.RestoreOf(snapshot))

			t.ExpectFile(t.RunningPod(fixtures.Mount(restored)), lvmFile, text)
			var thin []bool
			for _, volume := range t.LogicalVolumes(group) {
				thin = append(thin, volume.Thin)
			}
			fixtures.Equal(t, "whether each logical volume is thin", fmt.Sprint(thin), "[true true true]")
		},
	}, {
		ID:     "lvm-usage",
		Proves: "The kubelet's statistics show a claim's size, used bytes and inodes.",
		Takes:  2 * time.Minute,
		Run: func(t *T) {
			claim := t.BoundClaim(t.Class(), mebibytes(64))
			pod := t.RunningPod(fixtures.Mount(claim))
			t.Mark(pod, lvmFile, 8*mebibyte)

			usage := t.AwaitUsage(pod, claim, uint64(8*mebibyte))

			fixtures.Equal(t, "the capacity", int64(*usage.CapacityBytes), t.FilesystemSize(pod, fixtures.DataDir))
			t.Expect(*usage.UsedBytes < *usage.CapacityBytes/2, "about 8Mi in use", "%d bytes", *usage.UsedBytes)
			t.Expect(*usage.InodesUsed > 0 && *usage.InodesUsed < *usage.Inodes, "some inodes in use", "%d of %d", *usage.InodesUsed, *usage.Inodes)
		},
	}}
}
