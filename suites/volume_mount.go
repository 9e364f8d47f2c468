package suites

import (
	"slices"
	"strings"

	"github.com/plimsoll/plimsoll/feature"
	"github.com/plimsoll/plimsoll/fixtures"
	"github.com/plimsoll/plimsoll/fixtures/files"
	"github.com/plimsoll/plimsoll/fixtures/nodes"
	"github.com/plimsoll/plimsoll/fixtures/pods"
	"github.com/plimsoll/plimsoll/fixtures/pv"
)

func volumeMountChecks() []Check {
	return []Check{{
		ID:            "volume-read-only",
		Description:   "A pod that takes a claim as readOnly can read its data and cannot write to it.",
		Subject:       driver,
		Patterns:      bothModes,
		StorageBudget: budget{Claims: 1},
		Owns:          fixtures.ReadOnlyAccess,
		Run: func(t *T) {
			t = t.Involving(fixtures.ReadOnlyAccess)
			claim := newClaim(t)
			data := seed(t, claim)

			pod := pods.Run(t, pods.MountReadOnly(claim))

			data.Expect(t, pod)
			files.ExpectUnwritable(t, pod)
		},
	}, {
		ID:            "volume-read-only-publish",
		Description:   "For a readOnly claim, the driver's own mount is read-only.",
		Note:          "No pod can tell: the kubelet has the container's mount made read-only, whatever the driver did.",
		Subject:       driver,
		Features:      features{feature.CSI, feature.NodeExec},
		StorageBudget: budget{Claims: 1},
		Run: func(t *T) {
			t = t.Involving(fixtures.ReadOnlyAccess)
			claim := newClaim(t)
			text := files.Seed(t, claim, "/data/file")

			pod := pods.Run(t, pods.MountReadOnly(claim))

			files.Expect(t, pod, "/data/file", text)
			node, mount := pod.Spec.NodeName, pv.PublishedPath(pod, claim)
			fixtures.Equal(t, "the file in the driver's mount", nodes.Sh(t, node, `cat "$1/file"`, mount), text)
			// A remount does not propagate, so a driver that binds and then remounts has it read-only only in its own mount namespace.
			options := nodes.Sh(t, node, `grep -hF " $1 " /proc/[0-9]*/mountinfo 2>/dev/null | cut -d ' ' -f 6 | cut -d , -f 1 | sort -u`, mount)
			t.Expect(slices.Contains(strings.Fields(options), "ro"), "the driver's mount to be read-only, on the node or in the driver's container", "%q", options)
		},
	}}
}
