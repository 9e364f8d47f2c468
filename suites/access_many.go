package suites

import (
	"path"

	corev1 "k8s.io/api/core/v1"

	"github.com/plimsoll/plimsoll/feature"
	"github.com/plimsoll/plimsoll/fixtures"
	"github.com/plimsoll/plimsoll/fixtures/files"
	"github.com/plimsoll/plimsoll/fixtures/nodes"
	"github.com/plimsoll/plimsoll/fixtures/pods"
	"github.com/plimsoll/plimsoll/fixtures/pv"
	"github.com/plimsoll/plimsoll/fixtures/pvc"
	"github.com/plimsoll/plimsoll/fixtures/snapshots"
	"github.com/plimsoll/plimsoll/fixtures/storageclass"
	"github.com/plimsoll/plimsoll/target"
)

func accessManyChecks() []Check {
	return []Check{{
		ID:               "access-rwx",
		Description:      "Pods on two nodes can both write to the driver's ReadWriteMany volume, and each reads what the other wrote.",
		Subject:          driver,
		Features:         features{feature.ReadWriteMany, feature.DriverOnTwoNodes},
		OptionalFeatures: features{feature.RootPods},
		Patterns:         bothModes,
		StorageBudget:    budget{Claims: 1},
		Owns:             fixtures.ManyWriters,
		Run: func(t *T) {
			claim := newClaim(t, pvc.WithAccessModes(corev1.ReadWriteMany), forTwoNodes(t))

			both := podsOnTwoNodes(t, pv.Nodes(t, pv.Of(t, claim)), pods.Mount(claim), asWriterOfSharedVolume(t))

			requireWritable(t, both[0])
			expectSharedWrites(t, both[0], both[1])
		},
	}, {
		ID:               "access-rox",
		Description:      "Pods on two nodes can read the driver's ReadOnlyMany volume, and cannot write to it when they ask for readOnly.",
		Subject:          driver,
		Features:         features{feature.ReadOnlyMany, feature.DriverOnTwoNodes},
		OptionalFeatures: features{feature.RootPods},
		StorageBudget:    budget{Claims: 2},
		Owns:             fixtures.ManyReaders,
		Run: func(t *T) {
			t = t.Involving(fixtures.Moving)
			claim, text := seededReadOnlyClaim(t)

			expectReadOnlyOnTwoNodes(t, pv.Nodes(t, pv.Of(t, claim)), claim, text)
		},
	}, {
		ID:          "static-rwx",
		Description: "Pods on two nodes can both write to a static ReadWriteMany volume, and each reads what the other wrote.",
		Subject:     kubernetes,
		Features:    features{feature.TwoNodes, feature.SharedDirectory, feature.NodeExec},
		Run: func(t *T) {
			claim := sharedDirectoryClaim(t, corev1.ReadWriteMany)

			both := podsOnTwoNodes(t, t.Cluster.Workers, pods.Mount(claim), pods.AsRoot)

			expectSharedWrites(t, both[0], both[1])
		},
	}, {
		ID:          "static-rox",
		Description: "A static ReadOnlyMany volume is read-only to pods on two nodes that ask for readOnly, and not to a pod that does not.",
		Note:        "The access mode does not make a mount read-only. Unless the pod asks for that, it is up to the storage.",
		Subject:     kubernetes,
		Features:    features{feature.TwoNodes, feature.SharedDirectory, feature.NodeExec},
		Run: func(t *T) {
			claim := sharedDirectoryClaim(t, corev1.ReadOnlyMany)

			text := files.Seed(t, claim, noteOnVolume, pods.AsRoot)

			expectReadOnlyOnTwoNodes(t, t.Cluster.Workers, claim, text)
		},
	}}
}

// asWriterOfSharedVolume runs a pod as root where it may and might have to: by default, the kubelet applies fsGroup only to ReadWriteOnce volumes.
func asWriterOfSharedVolume(t *T) pods.Option {
	return func(pod *corev1.Pod) {
		if t.Uses(feature.RootPods) && !t.Cluster.Driver.AlwaysAppliesFSGroup {
			pods.AsRoot(pod)
		}
	}
}

// requireWritable ends the check as unsupported if only root could write to the shared volume, and the cluster allows no root pod.
func requireWritable(t *T, pod *corev1.Pod) {
	if !t.Uses(feature.RootPods) && !t.Cluster.Driver.AlwaysAppliesFSGroup && files.WriteIsDenied(t, pod) {
		t.Unsupportedf("only root can write to the volume, and %s", t.Cluster.Features.UnsupportedReason(feature.RootPods))
	}
}

func podsOnTwoNodes(t *T, usable []target.Node, opts ...pods.Option) (both [2]*corev1.Pod) {
	if len(usable) < len(both) {
		t.Unsupportedf("the volume's node affinity admits only one worker")
	}
	t.Together(len(both), func(t *T, i int) {
		both[i] = pods.Run(t, append([]pods.Option{pods.OnNode(usable[i])}, opts...)...)
	})
	return both
}

func expectReadOnlyOnTwoNodes(t *T, usable []target.Node, claim *corev1.PersistentVolumeClaim, text string) {
	for _, pod := range podsOnTwoNodes(t, usable, pods.MountReadOnly(claim)) {
		files.Expect(t, pod, noteOnVolume, text)
		files.ExpectReadOnly(t, pod, pods.DataDir)
	}
}

// sharedDirectoryClaim binds a claim to a new directory that every worker sees. Only root may write there.
func sharedDirectoryClaim(t *T, mode corev1.PersistentVolumeAccessMode) *corev1.PersistentVolumeClaim {
	directory := path.Join(t.Cluster.SharedDir, t.Name("directory"))
	t.Defer(func(t *T) { nodes.Sh(t, t.Cluster.Workers[0].Name, `rm -rf "$1"`, directory) })
	return claimOfStaticVolume(t, t.Name("class"), pv.WithAccessModes(mode), func(volume *corev1.PersistentVolume) {
		volume.Spec.NodeAffinity = nil
		volume.Spec.PersistentVolumeSource = corev1.PersistentVolumeSource{
			HostPath: &corev1.HostPathVolumeSource{Path: directory, Type: new(corev1.HostPathDirectoryOrCreate)},
		}
	})
}

// seededReadOnlyClaim returns a ReadOnlyMany claim of the driver's, and the text in its note. A copy of another
// volume is preferred, because the attacher refuses a volume that is both ReadWriteOnce and ReadOnlyMany.
func seededReadOnlyClaim(t *T) (*corev1.PersistentVolumeClaim, string) {
	class := storageclass.Create(t)
	if !t.Has(feature.Clone) && !t.Has(feature.Snapshots) {
		writable := corev1.ReadWriteOnce
		if t.Has(feature.ReadWriteMany) {
			writable = corev1.ReadWriteMany
		} else if t.Has(feature.Attach) {
			t.Unsupportedf("no data can be put on a ReadOnlyMany volume without clones, snapshots or ReadWriteMany")
		}
		claim := pvc.CreateBound(t, class, pvc.WithAccessModes(writable, corev1.ReadOnlyMany), forTwoNodes(t))
		writer := pods.Run(t, pods.Mount(claim), asWriterOfSharedVolume(t))
		requireWritable(t, writer)
		text := files.Write(t, writer, noteOnVolume)
		t.DeleteAndWait(writer)
		return claim, text
	}
	source := pvc.CreateBound(t, class, forTwoNodes(t))
	text, copyOf := files.Seed(t, source, noteOnVolume), pvc.CloneOf(source)
	if !t.Has(feature.Clone) {
		copyOf = pvc.RestoreOf(snapshots.CreateReady(t, source))
	}
	return pvc.CreateBound(t, class, pvc.WithAccessModes(corev1.ReadOnlyMany), copyOf, near(t, pv.Of(t, source))), text
}
