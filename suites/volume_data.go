package suites

import (
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"github.com/plimsoll/plimsoll/feature"
	"github.com/plimsoll/plimsoll/fixtures"
	"github.com/plimsoll/plimsoll/fixtures/files"
	"github.com/plimsoll/plimsoll/fixtures/nodes"
	"github.com/plimsoll/plimsoll/fixtures/pods"
	"github.com/plimsoll/plimsoll/fixtures/pv"
	"github.com/plimsoll/plimsoll/fixtures/pvc"
	"github.com/plimsoll/plimsoll/fixtures/storageclass"
)

func volumeContentChecks() []Check {
	return []Check{{
		ID:            "volume-fstype",
		Description:   "A class that names a filesystem type gets that filesystem, which keeps its data from one mount to the next.",
		Subject:       driver,
		Patterns:      patterns{fixtures.Ext3, fixtures.Ext4, fixtures.XFS},
		StorageBudget: budget{Claims: 1},
		Owns:          fixtures.Formatting,
		Run: func(t *T) {
			claim := newClaim(t)
			first := podOn(t, claim)
			fixtures.Equal(t, "the filesystem's type", files.FilesystemType(t, first, pods.DataDir), t.Pattern.FSType())
			data := files.Put(t, first)

			release(t, first, claim)

			data.Expect(t, podOn(t, claim))
		},
	}, {
		ID:            "volume-large-file",
		Description:   "Random bytes that fill half of a volume read back unchanged once its node has let go of it.",
		Subject:       driver,
		Patterns:      bothModes,
		StorageBudget: budget{Claims: 1},
		Run: func(t *T) {
			claim, blocks := newClaim(t), fmt.Sprint(min(t.ClaimSize.Value()/2, 1<<30)/65536)
			writer := podOn(t, claim)
			written := pods.Sh(t, writer, `dd if=/dev/urandom bs=65536 count="$2" iflag=fullblock status=none | tee "$1" | md5sum; sync "$1"`, files.Path(t), blocks)

			release(t, writer, claim)

			reader := podOn(t, claim)
			read := pods.TrySh(t, reader, `dd if="$1" bs=65536 count="$2" status=none | md5sum`, files.Path(t), blocks)
			t.During(fixtures.Persistence, reader).Expect(read.Stdout == written, "the sum "+written, "%s %s", read.Stdout, read.Stderr)
		},
	}, {
		ID:            "volume-exec",
		Description:   "A program on a volume runs.",
		Subject:       driver,
		Features:      features{feature.Exec},
		StorageBudget: budget{Claims: 1},
		Run: func(t *T) {
			claim := newClaim(t)
			pod := podOn(t, claim)
			pods.Sh(t, pod, `printf '#!/bin/sh\necho ran\n' >/data/program; chmod +x /data/program`)

			out := pods.TrySh(t, pod, "/data/program")

			t.Expect(out.Stdout == "ran", "the program to run", "exit %d: %s", out.Code, out.Stderr)
			if t.Has(feature.NodeExec) {
				options := pv.PublishedOptions(t, pod, claim)
				t.Expect(!slices.Contains(options, "noexec"), "the driver's mount not to have noexec, which only some runtimes clear", "%q", options)
			}
		},
	}, {
		ID:            "volume-fresh",
		Description:   "A new volume shows nothing that was written to a deleted one.",
		Subject:       driver,
		Patterns:      bothModes,
		StorageBudget: budget{Claims: 2},
		Run: func(t *T) {
			class := storageclass.Create(t, storageclass.Delete)
			old := pvc.CreateBound(t, class)
			there := near(t, pv.Of(t, old))
			seed(t, old)
			pv.DeleteClaimAndWait(t, old)

			pod := podOn(t, pvc.CreateBound(t, class, there))

			// Only a count leaves the pod, as what it finds could be anyone's.
			const count = `{ if [ -b "$1" ]; then head -c "$2" "$1"; else cat "$1"; fi; } 2>/dev/null | strings | grep -c "$3"`
			found := pods.TrySh(t, pod, count, files.Path(t), fmt.Sprint(t.ClaimSize.Value()), files.Marker)
			fixtures.Equal(t, "the number of old lines on the new volume", found.Stdout, "0")
		},
	}, {
		ID:            "volume-metadata",
		Description:   "Owners, modes, times, links and holes are the same at the next mount, for a pod with no fsGroup.",
		Subject:       driver,
		StorageBudget: budget{Claims: 1},
		Run: func(t *T) {
			claim := newClaim(t)
			writer := podOn(t, claim)
			before := writeTree(t, writer)

			release(t, writer, claim)

			expectTree(t, podOn(t, claim, leavingFiles(t)), before)
		},
	}, {
		ID:            "volume-release",
		Description:   "Once its pod is gone, a volume is detached, and its node keeps no mount of it.",
		Subject:       driver,
		Features:      features{feature.CSI},
		Patterns:      bothModes,
		StorageBudget: budget{Claims: 1},
		Owns:          fixtures.Releasing,
		Run: func(t *T) {
			claim := newClaim(t)
			pod := podOn(t, claim)
			files.Put(t, pod)

			t.DeleteAndWait(pod)

			if !t.Has(feature.NodeExec) && !t.Has(feature.Attach) {
				t.Unsupportedf("the driver has no attach step, and the node's mounts cannot be seen")
			}
			pv.AwaitReleased(t, pod.Spec.NodeName, pv.Of(t, claim))
		},
	}, {
		ID:            "volume-stats",
		Description:   "The kubelet's statistics show a volume's size, and the bytes that were written to it.",
		Subject:       driver,
		Features:      features{feature.VolumeStats, feature.KubeletStats},
		StorageBudget: budget{Claims: 1},
		ExtraTimeout:  2 * time.Minute,
		Run: func(t *T) {
			claim, written := newClaim(t), t.ClaimSize.Value()/8
			pod := podOn(t, claim)

			expectFill(t, pod, files.Path(t), written)

			// Half will do, as a backend may count in its own way.
			usage := nodes.AwaitUsage(t, pod, claim, uint64(written/2))
			capacity, used := ptr.Deref(usage.CapacityBytes, 0), *usage.UsedBytes
			t.Expect(used <= capacity && capacity >= uint64(t.ClaimSize.Value()/2), "a capacity that holds the claim, and what is in use", "%d of %d bytes in use", used, capacity)
			if t.Has(feature.SizedFilesystem) {
				inPod := fixtures.Number(t, pods.Sh(t, pod, `used=$(stat -f -c '(%b - %f) * %S' /data); echo $(( $used ))`))
				t.Expect(int64(used) <= inPod+written, fmt.Sprintf("about the %d bytes in use that the pod sees", inPod), "%d", used)
			}
		},
	}}
}

// treeScript makes files of each kind that the filesystem has.
const treeScript = `mkdir -m 750 /data/tree; cd /data/tree
echo text >file; echo text >program; dd if=/dev/null of=holes bs=1M seek=4
chmod 640 file || true; chmod 751 program || true; ln -s file link || true; ln file twin || true
touch -t 200102030405 file program holes || true; sync file program holes .
`

// listTreeScript leaves out the time of a link and the size of a directory, which no copy keeps.
const listTreeScript = `cd /data/tree; stat -c '%n %u:%g %a' .
for f in *; do
	if [ -L $f ]; then echo $f links to $(readlink $f); else stat -c '%n %u:%g mode %a time %Y links %h size %s' $f; fi
done
[ $(stat -c %b holes) -ge 4096 ] || echo holes take no room`

func writeTree(t *T, pod *corev1.Pod) string { return pods.Sh(t, pod, treeScript+listTreeScript) }

func expectTree(t *T, pod *corev1.Pod, want string) {
	got := pods.TrySh(t, pod, listTreeScript)
	t.During(fixtures.Persistence, pod).Expect(got.Stdout == want, fmt.Sprintf("the files to be %q", want), "%q %s", got.Stdout, got.Stderr)
}

// leavingFiles has a pod see the files as the last pod left them. For a driver that applies fsGroup as an option of each mount, that takes the same one.
func leavingFiles(t *T) pods.Option {
	if t.Has(feature.VolumeMountGroup) {
		return func(*corev1.Pod) {}
	}
	return withoutFSGroup
}

// withoutFSGroup keeps the kubelet from changing the volume's files.
func withoutFSGroup(pod *corev1.Pod) {
	if pod.Spec.SecurityContext != nil {
		pod.Spec.SecurityContext.FSGroup = nil
	}
}
