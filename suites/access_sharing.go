package suites

import (
	"github.com/plimsoll/plimsoll/feature"
	"github.com/plimsoll/plimsoll/fixtures"
	"github.com/plimsoll/plimsoll/fixtures/files"
	"github.com/plimsoll/plimsoll/fixtures/pods"
	"github.com/plimsoll/plimsoll/fixtures/pv"
)

func accessSharingChecks() []Check {
	return []Check{{
		ID:          "access-reader-beside-writer",
		Description: "A pod that comes to a volume after a readOnly pod can write to it, and that pod reads the new data.",
		Subject:     driver,
		// CSI promises two publishes that differ only under SINGLE_NODE_MULTI_WRITER, which comes with ReadWriteOncePod.
		Features:      features{feature.MultiplePods, feature.ReadWriteOncePod},
		Patterns:      bothModes,
		StorageBudget: budget{Claims: 1},
		Run: func(t *T) {
			t = t.Involving(fixtures.Sharing).Involving(fixtures.ReadOnlyAccess)
			claim := newClaim(t)
			seed(t, claim)
			reader := pods.Run(t, pods.MountReadOnly(claim))

			writer := podOn(t, claim, pods.Beside(t, reader))

			files.Put(t, writer).Expect(t, reader)
			files.ExpectUnwritable(t, reader)
		},
	}, {
		ID:            "access-two-readers",
		Description:   "Two pods on one node both read a volume that each takes as readOnly.",
		Subject:       driver,
		Features:      features{feature.MultiplePods},
		StorageBudget: budget{Claims: 1},
		Run: func(t *T) {
			t = t.Involving(fixtures.Sharing).Involving(fixtures.ReadOnlyAccess)
			claim := newClaim(t)
			data := seed(t, claim)

			first := pods.Run(t, pods.MountReadOnly(claim))
			second := pods.Run(t, pods.MountReadOnly(claim), pods.Beside(t, first))

			data.Expect(t, first)
			data.Expect(t, second)
		},
	}, {
		ID:            "access-one-pod-leaves",
		Description:   "When one of two pods on a volume is deleted, the other can still write to it, and a new pod can join.",
		Subject:       driver,
		Features:      features{feature.MultiplePods},
		Patterns:      bothModes,
		StorageBudget: budget{Claims: 1},
		Run: func(t *T) {
			t = t.Involving(fixtures.Sharing)
			claim := newClaim(t)
			goes := podOn(t, claim)
			stays := podOn(t, claim, pods.Beside(t, goes))

			t.DeleteAndWait(goes)

			files.Put(t, stays).Expect(t, podOn(t, claim, pods.Beside(t, stays)))
		},
	}, {
		ID:            "access-same-handle",
		Description:   "Pods on one node share a volume through two PersistentVolumes with its handle, and one goes on when the other is deleted.",
		Subject:       driver,
		Features:      features{feature.CSI, feature.SharedHandle},
		StorageBudget: budget{Claims: 1},
		Run: func(t *T) {
			t = t.Involving(fixtures.Sharing)
			claim := newClaim(t)
			first := podOn(t, claim)

			second := podOn(t, claimOfStaticVolume(t, t.Name("class"), pv.SameStorageAs(pv.Of(t, claim))), pods.Beside(t, first))

			expectSharedWrites(t, first, second)
			t.DeleteAndWait(second)
			files.Put(t, first).Expect(t, first)
		},
	}}
}
