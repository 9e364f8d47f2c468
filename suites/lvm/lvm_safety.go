package lvm

import (
	"fmt"
	"strconv"

	corev1 "k8s.io/api/core/v1"

	"github.com/plimsoll/plimsoll/driver/api/v1alpha1"
	"github.com/plimsoll/plimsoll/driver/params"
	"github.com/plimsoll/plimsoll/driver/tools/wire"
	"github.com/plimsoll/plimsoll/fixtures"
	"github.com/plimsoll/plimsoll/fixtures/files"
	"github.com/plimsoll/plimsoll/fixtures/pods"
	"github.com/plimsoll/plimsoll/fixtures/pv"
	"github.com/plimsoll/plimsoll/fixtures/pvc"
)

// setExt4Magic overwrites the two bytes by which any probe knows ext4. The bytes are in printf's notation.
func setExt4Magic(t *T, group *v1alpha1.LVMVolumeGroup, volume wire.Volume, bytes string) {
	const magicOffset = 1080
	first := volume.Segments[0]
	driverSh(t, group, `printf "$1" | dd of="$2" bs=1 seek="$3" conv=notrunc,fsync`, bytes, first.File, strconv.FormatInt(first.Offset+magicOffset, 10))
}

// placesOf says where a group's volumes start.
func placesOf(t *T, group *v1alpha1.LVMVolumeGroup) string {
	places := map[int64]int64{}
	for _, volume := range logicalVolumes(t, group) {
		places[volume.Segments[0].Offset] = volume.Size
	}
	return fmt.Sprint(places)
}

func lvmSafetyChecks() []Check {
	return []Check{{
		ID:          "lvm-failed-probe",
		Description: "A used volume whose filesystem cannot be recognised is not formatted: once it can, the next pod finds its file.",
		Run: func(t *T) {
			group, class := classInNewGroup(t)
			claim := pvc.CreateBound(t, class, mebibytes(32))
			pod, volume := pods.Run(t, pods.Mount(claim)), logicalVolume(t, group, claim)
			text := files.Write(t, pod, lvmFile)
			t.DeleteAndWait(pod)
			awaitDriverLine(t, group, pv.Of(t, claim), "level=INFO", "method=NodeUnstageVolume")

			setExt4Magic(t, group, volume, `\0\0`)
			pod = pods.Create(t, pods.Mount(claim))
			t.AwaitEvent(pod, corev1.EventTypeWarning, "FailedMount", "will not be formatted")
			setExt4Magic(t, group, volume, `\123\357`)

			pods.AwaitRunning(t, pod)
			files.Expect(t, pod, lvmFile, text)
		},
	}, {
		ID:          "lvm-reuse-block",
		Description: "A raw block claim on the extents of a deleted one shows none of its bytes, under every cleanup setting.",
		Run: func(t *T) {
			group := createGroup(t)
			var classes, devices []string
			for i, method := range []params.Cleanup{params.None, params.Discard, params.RandomFillSinglePass, params.RandomFillThreePass} {
				classes = append(classes, createLocalClass(t, inGroups(group), withCleanup(method)).Name)
				devices = append(devices, pods.DevicePath+strconv.Itoa(i))
			}
			oneOfEach := func() (claims []*corev1.PersistentVolumeClaim, pod *corev1.Pod) {
				opts := []pods.Option{pods.AsRoot}
				for i, class := range classes {
					claims = append(claims, pvc.CreateBound(t, class, pvc.Block, mebibytes(4)))
					opts = append(opts, pods.MountAt(claims[i], devices[i]))
				}
				return claims, pods.Run(t, opts...)
			}
			claims, pod := oneOfEach()
			for _, device := range devices {
				writeMarker(t, pod, device, 4*mebibyte)
			}
			places := placesOf(t, group)
			t.DeleteAndWait(pod)
			t.Together(len(claims), func(t *T, i int) { pv.DeleteClaimAndWait(t, claims[i]) })

			_, pod = oneOfEach()

			fixtures.Equal(t, "the new volumes' places", placesOf(t, group), places)
			pods.Sh(t, pod, `zeros=$(head -c 4194304 /dev/zero | md5sum)
				for device; do [ "$(md5sum <"$device")" = "$zeros" ] || { echo "$device is not blank" >&2; exit 1; }; done`, devices...)
		},
	}, {
		ID:          "lvm-reuse-filesystem",
		Description: "An xfs claim on the extents of a deleted ext4 claim is an empty xfs.",
		Run: func(t *T) {
			group, class := classInNewGroup(t)
			old := pvc.CreateBound(t, class, mebibytes(300))
			pod, places := pods.Run(t, pods.Mount(old)), placesOf(t, group)
			files.Write(t, pod, lvmFile)
			t.DeleteAndWait(pod)
			pv.DeleteClaimAndWait(t, old)

			pod = pods.Run(t, pods.Mount(pvc.CreateBound(t, createLocalClass(t, inGroups(group), xfsVolumes).Name, mebibytes(300))))

			fixtures.Equal(t, "the new volume's place", placesOf(t, group), places)
			expectMountedAs(t, pod, "xfs")
			fixtures.Equal(t, "its files", pods.Sh(t, pod, `ls -A "$1"`, pods.DataDir), "")
		},
	}, {
		ID:          "lvm-vanished",
		Description: "A claim whose logical volume has vanished fails to mount, and the volume is not made anew.",
		Run: func(t *T) {
			group, class := classInNewGroup(t)
			claim := pvc.CreateBound(t, class)
			driverTool[struct{}](t, group, "remove-lv", "--name", logicalVolume(t, group, claim).Name)

			pod := pods.Create(t, pods.Mount(claim))

			t.AwaitEvent(pod, corev1.EventTypeWarning, "FailedMount", "has vanished")
			fixtures.Equal(t, "the number of logical volumes", len(logicalVolumes(t, group)), 0)
		},
	}, {
		ID:          "lvm-retain",
		Description: "Under Retain the data outlives the claim, the class and the PersistentVolume, and can be reclaimed as the manual says.",
		Run: func(t *T) {
			class := createLocalClass(t, inGroups(createGroup(t)), retainedVolumes, withCleanup(params.RandomFillSinglePass))
			claim := pvc.CreateBound(t, class.Name, mebibytes(wipeMiB))
			volume, pod := pv.Of(t, claim), pods.Run(t, pods.Mount(claim))
			text := files.Write(t, pod, lvmFile)

			t.DeleteAndWait(pod)
			t.DeleteAndWait(claim)
			t.DeleteAndWait(class)
			t.DeleteAndWait(volume)

			files.Expect(t, pods.Run(t, pods.Mount(reimport(t, volume))), lvmFile, text)
		},
	}}
}
