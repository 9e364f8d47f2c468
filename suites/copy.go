package suites

import (
	"strings"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/plimsoll/plimsoll/feature"
	"github.com/plimsoll/plimsoll/fixtures"
	"github.com/plimsoll/plimsoll/fixtures/files"
	"github.com/plimsoll/plimsoll/fixtures/pods"
	"github.com/plimsoll/plimsoll/fixtures/pv"
	"github.com/plimsoll/plimsoll/fixtures/pvc"
	"github.com/plimsoll/plimsoll/fixtures/snapshots"
	"github.com/plimsoll/plimsoll/fixtures/storageclass"
	"github.com/plimsoll/plimsoll/kube"
)

// copier is one of the two ways to start a volume with another's data. The same checks hold of both.
type copier struct {
	// id starts its checks' ids, and noun is what their descriptions call a copy.
	id, noun string
	feature  feature.Feature
	// of returns what makes a claim a copy of the source, which is not in use.
	of func(t *T, source *corev1.PersistentVolumeClaim) pvc.Option
}

func clones() copier {
	return copier{"volume-clone", "clone", feature.Clone, func(_ *T, source *corev1.PersistentVolumeClaim) pvc.Option {
		return pvc.CloneOf(source)
	}}
}

func restores() copier {
	return copier{"snapshot-restore", "restore", feature.Snapshots, func(t *T, source *corev1.PersistentVolumeClaim) pvc.Option {
		return pvc.RestoreOf(snapshots.CreateReady(t, source))
	}}
}

// says puts the copier's noun in a description.
func (c copier) says(description string) string {
	return strings.ReplaceAll(description, "COPY", c.noun)
}

func copyChecks(c copier) []Check {
	return Group("", features{c.feature}, copyDataChecks(c), copyUseChecks(c))
}

func cloneChecks() []Check {
	return []Check{{
		ID:            "volume-clone",
		Description:   "A clone starts with its source's data, and a write to the clone does not reach the source.",
		Subject:       driver,
		Features:      features{feature.Clone},
		Patterns:      bothModes,
		StorageBudget: budget{Claims: 2},
		Owns:          fixtures.Cloning,
		Run: func(t *T) {
			class := storageclass.Create(t)
			source := pvc.CreateBound(t, class)
			data := seed(t, source)

			clone := pvc.CreateBound(t, class, pvc.CloneOf(source))

			onClone, onSource := pods.Create(t, pods.Mount(clone)), pods.Create(t, pods.Mount(source))
			pods.AwaitRunning(t, onClone)
			data.Expect(t, onClone)
			files.Put(t, onClone)
			pods.AwaitRunning(t, onSource)
			data.Expect(t.Involving(fixtures.Cloning), onSource)
		},
	}}
}

func copyDataChecks(c copier) []Check {
	return []Check{{
		ID:            c.id + "-of-copy",
		Description:   c.says("A COPY of a COPY holds what that one had, and not what the first source had."),
		Subject:       driver,
		Patterns:      bothModes,
		StorageBudget: budget{Claims: 3},
		Run: func(t *T) {
			class := storageclass.Create(t)
			source := pvc.CreateBound(t, class)
			seed(t, source)
			middle := pvc.CreateBound(t, class, c.of(t, source))
			data := seed(t, middle)

			last := pvc.CreateBound(t, class, c.of(t, middle))

			data.Expect(t, podOn(t, last))
		},
	}, {
		ID:            c.id + "-several",
		Description:   c.says("Three COPYs that are made at once each start with the data, and each keep their own writes."),
		Subject:       driver,
		Patterns:      bothModes,
		StorageBudget: budget{Claims: 4},
		Run: func(t *T) {
			class := storageclass.Create(t)
			source := pvc.CreateBound(t, class)
			data := seed(t, source)
			ofSource := c.of(t, source)
			var onCopy [3]*corev1.Pod

			t.Together(len(onCopy), func(t *T, i int) {
				onCopy[i] = podOn(t, pvc.CreateBound(t, class, ofSource))
				data.Expect(t, onCopy[i])
			})

			expectOwnData(t, onCopy[:])
		},
	}, {
		ID:            c.id + "-source-deleted",
		Description:   c.says("A COPY has its data after the source volume is deleted."),
		Subject:       driver,
		Patterns:      bothModes,
		StorageBudget: budget{Claims: 2},
		Run: func(t *T) {
			class := storageclass.Create(t, storageclass.Delete)
			source := pvc.CreateBound(t, class)
			data := seed(t, source)
			copied := pvc.New(t, class, c.of(t, source), near(t, pv.Of(t, source)))

			// A snapshot stands in for its source, so a restore can wait until that is gone.
			if c.feature == feature.Snapshots {
				deleteSource(t, source)
				t.Create(copied)
			} else {
				t.Create(copied)
				pvc.AwaitBound(t, copied)
				deleteSource(t, source)
			}

			data.Expect(t, podOn(t, copied))
		},
	}, {
		ID:            c.id + "-metadata",
		Description:   c.says("Owners, modes, times, links and holes are the same in a COPY, for a pod with no fsGroup."),
		Subject:       driver,
		StorageBudget: budget{Claims: 2},
		Run: func(t *T) {
			class := storageclass.Create(t)
			source := pvc.CreateBound(t, class)
			writer := podOn(t, source)
			before := writeTree(t, writer)
			stopUsing(t, writer, source)

			copied := pvc.CreateBound(t, class, c.of(t, source))

			expectTree(t, podOn(t, copied, leavingFiles(t)), before)
		},
	}}
}

// expectOwnData writes to each pod's volume, and then expects each to hold only its own data.
func expectOwnData(t *T, all []*corev1.Pod) []files.Data {
	data := make([]files.Data, len(all))
	t.Together(len(all), func(t *T, i int) { data[i] = files.Put(t, all[i]) })
	t.Together(len(all), func(t *T, i int) { data[i].Expect(t, all[i]) })
	return data
}

// deleteSource deletes a claim, and waits until its volume is gone. CSI lets a driver keep a volume that others depend on.
func deleteSource(t *T, claim *corev1.PersistentVolumeClaim) {
	volume := pv.Of(t, claim)
	t.DeleteAndWait(claim)
	awaitDeletedOrRefused(t.During(fixtures.Deletion, volume), volume, "VolumeFailedDelete")
}

// awaitDeletedOrRefused waits until obj is gone, or has a warning for the reason. The check's clean-up still waits for it to go.
func awaitDeletedOrRefused(t *T, obj client.Object, reason string) {
	t.Poll(kube.Describe(obj)+" to be gone, or its deletion refused", func() (string, bool) {
		for _, event := range t.Events(obj) {
			// The provisioner gives this reason too while it waits for a detach.
			if event.Reason == reason && fixtures.IsFinal(event) && !strings.Contains(event.Message, "still attached") {
				t.Notef("The driver keeps %s while a copy depends on it: %s", kube.Describe(obj), event.Message)
				return "", true
			}
		}
		gone := apierrors.IsNotFound(t.TryGet(obj))
		return fixtures.State(t, obj), gone
	})
}
