package suites

import (
	corev1 "k8s.io/api/core/v1"

	"github.com/plimsoll/plimsoll/feature"
	"github.com/plimsoll/plimsoll/fixtures"
	"github.com/plimsoll/plimsoll/fixtures/files"
	"github.com/plimsoll/plimsoll/fixtures/pods"
	"github.com/plimsoll/plimsoll/fixtures/pv"
	"github.com/plimsoll/plimsoll/fixtures/pvc"
	"github.com/plimsoll/plimsoll/fixtures/storageclass"
)

func copyUseChecks(c copier) []Check {
	return []Check{{
		ID:            c.id + "-larger",
		Description:   c.says("A COPY that asks for more than its source has the data, and the larger size."),
		Subject:       driver,
		Features:      features{feature.ResizeFromSource},
		Patterns:      everyPattern,
		StorageBudget: budget{Claims: 2, Units: 3},
		Run: func(t *T) {
			class := storageclass.Create(t)
			source := pvc.CreateBound(t, class)
			// Some drivers give the size of their whole pool as each volume's.
			if capacity := source.Status.Capacity.Storage(); !t.Has(feature.SizedFilesystem) && capacity.Value() > 16*t.ClaimSize.Value() {
				t.Unsupportedf("the driver gives a claim of %s a capacity of %s, and may have no more", new(t.ClaimSize), capacity)
			}
			writer := podOn(t, source)
			data, size, g := files.Put(t, writer), files.Size(t, writer), growthOf(t, source)
			stopUsing(t, writer, source)

			pod := podOn(t, pvc.CreateBound(t, class, pvc.WithSize(g.to), c.of(t, source)))

			data.Expect(t, pod)
			expectGrew(t.During(fixtures.Mounting, pod), pod, size, g)
		},
	}, {
		ID:            c.id + "-beside-source",
		Description:   c.says("A COPY is mounted on the node where its source is mounted, and each keeps its own writes."),
		Subject:       driver,
		Patterns:      patterns{fixtures.Filesystem, fixtures.Block, fixtures.XFS},
		StorageBudget: budget{Claims: 2},
		Run: func(t *T) {
			class := storageclass.Create(t, storageclass.WaitForFirstConsumer)
			source := pvc.CreateBound(t, class)
			data := seed(t, source)
			copied := pvc.CreateBound(t, class, c.of(t, source), near(t, pv.Of(t, source)))
			onSource := podOn(t, source, pods.OnNode(pv.Nodes(t, pv.Of(t, source))[0]))

			onCopy := podOn(t, copied, pods.Beside(t, onSource))

			data.Expect(t, onCopy)
			expectOwnData(t, []*corev1.Pod{onSource, onCopy})
		},
	}, {
		ID:            c.id + "-read-only",
		Description:   c.says("A COPY whose first pod takes it as readOnly can be read."),
		Subject:       driver,
		Patterns:      bothModes,
		StorageBudget: budget{Claims: 2},
		Run: func(t *T) {
			t = t.Involving(fixtures.ReadOnlyAccess)
			class := storageclass.Create(t)
			source := pvc.CreateBound(t, class)
			writer := podOn(t, source)
			data := files.Put(t, writer)
			// A snapshot of a mounted filesystem has a journal to replay. Kubernetes promises no clone of one.
			if c.feature == feature.Clone {
				stopUsing(t, writer, source)
			}

			pod := pods.Run(t, pods.MountReadOnly(pvc.CreateBound(t, class, c.of(t, source))))

			data.Expect(t, pod)
			files.ExpectUnwritable(t, pod)
		},
	}, {
		ID:            c.id + "-rox",
		Description:   c.says("A ReadOnlyMany COPY is read by two pods, on two nodes if it reaches two."),
		Subject:       driver,
		Features:      features{feature.ReadOnlyMany},
		Patterns:      bothModes,
		StorageBudget: budget{Claims: 2},
		Run: func(t *T) {
			t = t.Involving(fixtures.Moving)
			class := storageclass.Create(t)
			source := pvc.CreateBound(t, class, forTwoNodes(t))
			data := seed(t, source)

			copied := pvc.CreateBound(t, class, c.of(t, source), near(t, pv.Of(t, source)), pvc.WithAccessModes(corev1.ReadOnlyMany))

			usable := pv.Nodes(t, pv.Of(t, copied))
			for _, pod := range podsOnTwoNodes(t, append(usable, usable[0]), pods.MountReadOnly(copied)) {
				data.Expect(t, pod)
				files.ExpectUnwritable(t, pod)
			}
		},
	}, {
		ID:            c.id + "-expand",
		Description:   c.says("A COPY can be expanded, and keeps its data."),
		Subject:       driver,
		Features:      features{feature.Expansion},
		StorageBudget: budget{Claims: 2, Units: 3},
		Run: func(t *T) {
			source := expandableClaim(t)
			data := seed(t, source)
			copied := pvc.CreateBound(t, pvc.ClassName(source), c.of(t, source))

			pod := expand(t, copied, podOn(t, copied))

			data.Expect(t, pod)
		},
	}}
}
