package suites

import (
	"github.com/plimsoll/plimsoll/feature"
	"github.com/plimsoll/plimsoll/fixtures"
	"github.com/plimsoll/plimsoll/fixtures/files"
	"github.com/plimsoll/plimsoll/fixtures/pods"
	"github.com/plimsoll/plimsoll/fixtures/pvc"
	"github.com/plimsoll/plimsoll/fixtures/storageclass"
)

func expansionGrowthChecks() []Check {
	return []Check{{
		ID:            "expansion-grow",
		Description:   "A larger request grows an unused volume and its claim's capacity by the time that the next pod runs, and the data is kept.",
		Subject:       driver,
		Features:      features{feature.Expansion, feature.OfflineExpansion},
		Patterns:      everyPattern,
		StorageBudget: budget{Claims: 1, Units: 2},
		Owns:          fixtures.Expanding,
		Run: func(t *T) {
			claim := expandableClaim(t)
			before := podOn(t, claim)
			data := files.Put(t, before)

			after := expandOffline(t, claim, before)

			data.Expect(t.Involving(fixtures.Expanding), after)
		},
	}, {
		ID:            "expansion-filesystem",
		Description:   "An unused claim whose growth has a step on the node shows FileSystemResizePending, and its old capacity, until a pod mounts it.",
		Subject:       driver,
		Features:      features{feature.Expansion, feature.OfflineExpansion, feature.NodeExpansion},
		StorageBudget: budget{Claims: 1, Units: 2},
		Run: func(t *T) {
			claim := expandableClaim(t)

			growth := expandByOneUnit(t, claim)

			// CSI lets the controller say for each call whether the node has work to do.
			if !pvc.NeedsNodeResize(claim) {
				t.Unsupportedf("the driver grew the volume with no step on the node")
			}
			fixtures.Equal(t, "the capacity before a pod mounts it", claim.Status.Capacity.Storage().Value(), growth.from.Value())
			pods.Run(t, pods.Mount(claim))
			pvc.AwaitCapacity(t, claim, growth.to)
			t.Await(claim, "to lose FileSystemResizePending", func() bool { return !pvc.NeedsNodeResize(claim) })
		},
	}, {
		ID:            "volume-expand-online",
		Description:   "A volume grows under a running pod, which is not restarted and keeps its data.",
		Subject:       driver,
		Features:      features{feature.Expansion, feature.OnlineExpansion},
		Patterns:      everyPattern,
		StorageBudget: budget{Claims: 1, Units: 2},
		Owns:          fixtures.OnlineExpanding,
		Run: func(t *T) {
			claim := expandableClaim(t)
			pod := podOn(t, claim)
			data := files.Put(t, pod)

			expandOnline(t, claim, pod)

			data.Expect(t.Involving(fixtures.Expanding), pod)
		},
	}, {
		ID:            "expansion-twice",
		Description:   "A volume that has been expanded can be expanded again.",
		Subject:       driver,
		Features:      features{feature.Expansion},
		Patterns:      bothModes,
		StorageBudget: budget{Claims: 1, Units: 3},
		Run: func(t *T) {
			claim := expandableClaim(t)
			pod := podOn(t, claim)
			data := files.Put(t, pod)

			pod = expand(t, claim, expand(t, claim, pod))

			data.Expect(t.Involving(fixtures.Expanding), pod)
		},
	}, {
		ID:            "expansion-writable",
		Description:   "An expanded volume takes more than it could before.",
		Subject:       driver,
		Features:      features{feature.Expansion},
		Patterns:      bothModes,
		StorageBudget: budget{Claims: 1, Units: 2},
		Run: func(t *T) {
			claim := expandableClaim(t)
			requireFillable(t, claim)
			before := claim.Status.Capacity.Storage().Value()

			pod := expand(t, claim, podOn(t, claim))

			expectFill(t.Involving(fixtures.Expanding), pod, files.Path(t), before+t.ClaimSize.Value()/8)
		},
	}, {
		ID:            "expansion-pod-replaced",
		Description:   "An expansion finishes although the volume's pod is replaced in the middle of it.",
		Subject:       driver,
		Features:      features{feature.Expansion, feature.OnlineExpansion},
		Patterns:      bothModes,
		StorageBudget: budget{Claims: 1, Units: 2},
		Run: func(t *T) {
			claim := expandableClaim(t)
			first := podOn(t, claim)
			data, size := files.Put(t, first), files.Size(t, first)
			requireOnlineGrowth(t, first)
			t = t.Involving(fixtures.OnlineExpanding)

			g := expandByOneUnit(t, claim)
			t.DeleteAndWait(first)
			second := podOn(t, claim, pods.Beside(t, first))

			pvc.AwaitCapacity(t, claim, g.to)
			expectGrew(t.During(fixtures.Expanding, claim), second, size, g)
			data.Expect(t.Involving(fixtures.Expanding), second)
		},
	}, {
		ID:            "expansion-full",
		Description:   "A volume that is full can be expanded, and then takes writes again.",
		Subject:       driver,
		Features:      features{feature.Expansion},
		StorageBudget: budget{Claims: 1, Units: 2},
		Run: func(t *T) {
			claim := expandableClaim(t)
			pod := podOn(t, claim)
			data := files.Put(t, pod)
			fillUp(t, pod, claim)

			pod = expand(t, claim, pod)

			t = t.Involving(fixtures.Expanding)
			expectFill(t, pod, "/data/more", t.ClaimSize.Value()/8)
			data.Expect(t, pod)
		},
	}, {
		ID:            "expansion-ephemeral",
		Description:   "A generic ephemeral volume grows under its pod.",
		Subject:       driver,
		Features:      features{feature.Expansion, feature.OnlineExpansion},
		Patterns:      bothModes,
		StorageBudget: budget{Claims: 1, Units: 2},
		Run: func(t *T) {
			pod := pods.Run(t, pods.Ephemeral(t, storageclass.Create(t, storageclass.AllowExpansion)))
			claim := ephemeralClaimOf(pod)
			pvc.AwaitBound(t, claim)

			expandOnline(t, claim, pod)
		},
	}}
}
