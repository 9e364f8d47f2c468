package suites

import (
	"path"

	corev1 "k8s.io/api/core/v1"

	"github.com/plimsoll/plimsoll/fixtures"
)

func accessManyChecks() []Check {
	return []Check{{
		ID:         "access-rwx",
		Proves:     "Pods on two nodes can both write to a ReadWriteMany volume, and each reads what the other wrote.",
		Subject:    driver,
		Needs:      needs{fixtures.TwoNodes},
		NeedsOneOf: needs{fixtures.ReadWriteMany, fixtures.SharedFolder},
		Holds:      holds{Claims: 1},
		Run: func(t *T) {
			var pods [2]*corev1.Pod
			if driverShares(t, fixtures.ReadWriteMany) {
				claim := t.BoundClaim(t.Class(), fixtures.Modes(corev1.ReadWriteMany))
				pods = podsOnTwoNodes(t, t.NodesFor(t.VolumeOf(claim), 2), fixtures.Mount(claim))
			} else {
				pods = podsOnTwoNodes(t, t.Workers, fixtures.Mount(sharedFolderClaim(t, corev1.ReadWriteMany)), fixtures.AsRoot)
			}

			expectSharedWrites(t, pods[0], pods[1])
		},
	}, {
		ID:         "access-rox",
		Proves:     "Pods on two nodes can read a ReadOnlyMany volume, and cannot write to it when they ask for readOnly.",
		Surprise:   "The access mode does not make a mount read-only. Unless the pod asks for that, it is up to the storage.",
		Subject:    driver,
		Needs:      needs{fixtures.TwoNodes},
		NeedsOneOf: needs{fixtures.ReadOnlyMany, fixtures.SharedFolder},
		Holds:      holds{Claims: 2},
		Run: func(t *T) {
			var claim *corev1.PersistentVolumeClaim
			var text string
			nodes := t.Workers
			if driverShares(t, fixtures.ReadOnlyMany) {
				claim, text = seededReadOnlyClaim(t, "/data/file")
				nodes = t.NodesFor(t.VolumeOf(claim), 2)
			} else {
				claim = sharedFolderClaim(t, corev1.ReadOnlyMany)
				text = t.Seed(claim, "/data/file", fixtures.AsRoot)
				t.Notef("A pod that did not ask for readOnly wrote to it.")
			}

			for _, pod := range podsOnTwoNodes(t, nodes, fixtures.MountReadOnly(claim)) {
				t.ExpectFile(pod, "/data/file", text)
				t.ExpectReadOnly(pod, "/data")
			}
		},
	}}
}

// driverShares reports whether a mode is to be tried on the driver, and not on the shared folder.
func driverShares(t *T, mode fixtures.Feature) bool {
	return t.Has(mode) && (t.Has(fixtures.DriverOnTwoNodes) || !t.Has(fixtures.SharedFolder))
}

func podsOnTwoNodes(t *T, nodes []fixtures.Node, opts ...fixtures.PodOption) (pods [2]*corev1.Pod) {
	t.Expect(len(nodes) >= len(pods), "two nodes that may use the volume", "%d", len(nodes))
	t.Together(len(pods), func(t *T, i int) {
		pods[i] = t.RunningPod(append([]fixtures.PodOption{fixtures.OnNode(nodes[i])}, opts...)...)
	})
	return pods
}

// sharedFolderClaim binds a claim to a new folder that every worker sees. Only root may write there.
func sharedFolderClaim(t *T, mode corev1.PersistentVolumeAccessMode) *corev1.PersistentVolumeClaim {
	t.Notef("The driver does not serve %s on two nodes, so a static volume in a shared folder stood in.", mode)
	folder := path.Join(t.SharedDir, t.Name("folder"))
	if t.Has(fixtures.NodeExec) {
		t.Defer(func(t *T) { t.NodeSh(t.Workers[0].Name, `rm -rf "$1"`, folder) })
	}
	return claimOfStaticVolume(t, t.Name("class"), func(volume *corev1.PersistentVolume) {
		volume.Spec.AccessModes, volume.Spec.NodeAffinity = []corev1.PersistentVolumeAccessMode{mode}, nil
		volume.Spec.PersistentVolumeSource = corev1.PersistentVolumeSource{
			HostPath: &corev1.HostPathVolumeSource{Path: folder, Type: new(corev1.HostPathDirectoryOrCreate)},
		}
	})
}

// claimOfStaticVolume makes a static volume, and returns a claim that is bound to it.
func claimOfStaticVolume(t *T, class string, opts ...fixtures.VolumeOption) *corev1.PersistentVolumeClaim {
	volume := t.AvailableVolume(class, opts...)
	return t.BoundClaim(class, fixtures.Modes(volume.Spec.AccessModes...), func(claim *corev1.PersistentVolumeClaim) {
		claim.Spec.VolumeName, claim.Spec.VolumeMode = volume.Name, volume.Spec.VolumeMode
	})
}

// seededReadOnlyClaim returns a ReadOnlyMany claim of the driver's, and the text in its file. A copy of another
// volume is preferred, because the attacher refuses a volume that is both ReadWriteOnce and ReadOnlyMany.
func seededReadOnlyClaim(t *T, file string) (*corev1.PersistentVolumeClaim, string) {
	class := t.Class()
	if !t.Has(fixtures.Clone) && !t.Has(fixtures.Snapshots) {
		writable := corev1.ReadWriteOnce
		if t.Has(fixtures.ReadWriteMany) {
			writable = corev1.ReadWriteMany
		}
		claim := t.BoundClaim(class, fixtures.Modes(writable, corev1.ReadOnlyMany))
		return claim, t.Seed(claim, file)
	}
	source := t.BoundClaim(class)
	text, copyOf := t.Seed(source, file), fixtures.CloneOf(source)
	if !t.Has(fixtures.Clone) {
		copyOf = fixtures.RestoreOf(t.ReadySnapshot(source))
	}
	return t.BoundClaim(class, fixtures.Modes(corev1.ReadOnlyMany), copyOf), text
}
