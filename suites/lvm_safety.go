package suites

import (
	"fmt"
	"strconv"

	corev1 "k8s.io/api/core/v1"

	"github.com/plimsoll/plimsoll/driver/params"
	"github.com/plimsoll/plimsoll/driver/tools/wire"
	"github.com/plimsoll/plimsoll/fixtures"
)

// setExt4Magic overwrites the two bytes by which any probe knows ext4. The bytes are in printf's notation.
func setExt4Magic(t *T, group *fixtures.Group, volume wire.Volume, bytes string) {
	const magicOffset = 1080
	first := volume.Segments[0]
	t.DriverSh(group, `printf "$1" | dd of="$2" bs=1 seek="$3" conv=notrunc,fsync`, bytes, first.File, strconv.FormatInt(first.Offset+magicOffset, 10))
}

// placesOf says where a group's volumes start.
func placesOf(t *T, group *fixtures.Group) string {
	places := map[int64]int64{}
	for _, volume := range t.LogicalVolumes(group) {
		places[volume.Segments[0].Offset] = volume.Size
	}
	return fmt.Sprint(places)
}

func lvmSafetyChecks() []Check {
	return []Check{{
		ID:     "lvm-failed-probe",
		Proves: "A used volume whose filesystem cannot be recognised is not formatted: once it can, the next pod finds its file.",
		Run: func(t *T) {
			group, class := classInNewGroup(t)
			claim := t.BoundClaim(class, mebibytes(32))
			pod, volume := t.RunningPod(fixtures.Mount(claim)), t.LogicalVolume(group, claim)
			text := t.Write(pod, lvmFile)
			t.Remove(pod)
			t.AwaitDriverLine(group, t.VolumeOf(claim), "level=INFO", "method=NodeUnstageVolume")

			setExt4Magic(t, group, volume, `\0\0`)
			pod = t.Pod(fixtures.Mount(claim))
			t.AwaitEvent(pod, corev1.EventTypeWarning, "FailedMount", "will not be formatted")
			setExt4Magic(t, group, volume, `\123\357`)

			t.AwaitRunning(pod)
			t.ExpectFile(pod, lvmFile, text)
		},
	}, {
		ID:     "lvm-reuse-block",
		Proves: "A raw block claim on the extents of a deleted one shows none of its bytes, under every cleanup setting.",
		Run: func(t *T) {
			group := t.Group()
			var classes, devices []string
			for i, method := range []params.Cleanup{params.None, params.Discard, params.RandomFillSinglePass, params.RandomFillThreePass} {
				classes = append(classes, t.LocalClass(fixtures.InGroups(group), fixtures.CleanedBy(method)).Name)
				devices = append(devices, fixtures.DevicePath+strconv.Itoa(i))
			}
			oneOfEach := func() (claims []*corev1.PersistentVolumeClaim, pod *corev1.Pod) {
				opts := []fixtures.PodOption{fixtures.AsRoot}
				for i, class := range classes {
					claims = append(claims, t.BoundClaim(class, fixtures.RawBlock, mebibytes(4)))
					opts = append(opts, fixtures.MountAt(claims[i], devices[i]))
				}
				return claims, t.RunningPod(opts...)
			}
			claims, pod := oneOfEach()
			for _, device := range devices {
				t.Mark(pod, device, 4*mebibyte)
			}
			places := placesOf(t, group)
			t.Remove(pod)
			t.Together(len(claims), func(t *T, i int) { t.Discard(claims[i]) })

			_, pod = oneOfEach()

			fixtures.Equal(t, "the new volumes' places", placesOf(t, group), places)
			t.Sh(pod, `zeros=$(head -c 4194304 /dev/zero | md5sum)
				for device; do [ "$(md5sum <"$device")" = "$zeros" ] || { echo "$device is not blank" >&2; exit 1; }; done`, devices...)
		},
	}, {
		ID:     "lvm-reuse-filesystem",
		Proves: "An xfs claim on the extents of a deleted ext4 claim is an empty xfs.",
		Run: func(t *T) {
			group, class := classInNewGroup(t)
			old := t.BoundClaim(class, mebibytes(300))
			pod, places := t.RunningPod(fixtures.Mount(old)), placesOf(t, group)
			t.Write(pod, lvmFile)
			t.Remove(pod)
			t.Discard(old)

			pod = t.RunningPod(fixtures.Mount(t.BoundClaim(t.LocalClass(fixtures.InGroups(group), fixtures.XFSVolumes).Name, mebibytes(300))))

			fixtures.Equal(t, "the new volume's place", placesOf(t, group), places)
			expectMountedAs(t, pod, "xfs")
			fixtures.Equal(t, "its files", t.Sh(pod, `ls -A "$1"`, fixtures.DataDir), "")
		},
	}, {
		ID:     "lvm-vanished",
		Proves: "A claim whose logical volume has vanished fails to mount, and the volume is not made anew.",
		Run: func(t *T) {
			group, class := classInNewGroup(t)
			claim := t.BoundClaim(class)
			fixtures.DriverTool[struct{}](t, group, "remove-lv", "--name", t.LogicalVolume(group, claim).Name)

			pod := t.Pod(fixtures.Mount(claim))

			t.AwaitEvent(pod, corev1.EventTypeWarning, "FailedMount", "has vanished")
			fixtures.Equal(t, "the number of logical volumes", len(t.LogicalVolumes(group)), 0)
		},
	}, {
		ID:     "lvm-retain",
		Proves: "Under Retain the data outlives the claim, the class and the PersistentVolume, and can be reclaimed as the manual says.",
		Run: func(t *T) {
			class := t.LocalClass(fixtures.InGroups(t.Group()), fixtures.RetainedVolumes, fixtures.CleanedBy(params.RandomFillSinglePass))
			claim := t.BoundClaim(class.Name, mebibytes(wipeMiB))
			volume, pod := t.VolumeOf(claim), t.RunningPod(fixtures.Mount(claim))
			text := t.Write(pod, lvmFile)

			t.Remove(pod)
			t.Remove(claim)
			t.Remove(class)
			t.Remove(volume)

			t.ExpectFile(t.RunningPod(fixtures.Mount(t.Revive(volume))), lvmFile, text)
		},
	}}
}
