package suites

import (
	"fmt"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/plimsoll/plimsoll/feature"
	"github.com/plimsoll/plimsoll/fixtures"
	"github.com/plimsoll/plimsoll/fixtures/files"
	"github.com/plimsoll/plimsoll/fixtures/pods"
	"github.com/plimsoll/plimsoll/fixtures/pvc"
	"github.com/plimsoll/plimsoll/fixtures/storageclass"
)

func fsGroupChecks() []Check {
	return []Check{{
		ID:            "volume-fsgroup",
		Description:   "A volume and the files on it pass to each pod's fsGroup, so another user can change them.",
		Subject:       driver,
		Features:      features{feature.FSGroup},
		StorageBudget: budget{Claims: 1},
		Owns:          fixtures.ApplyingFSGroup,
		Run: func(t *T) {
			requireOtherFSGroup(t)
			t = t.Involving(fixtures.ApplyingFSGroup)
			claim := pvc.CreateBound(t, storageclass.Create(t))
			text := files.Seed(t, claim, "/data/old")

			pod := pods.Run(t, pods.Mount(claim), pods.AsUser(pods.UserOf(t)+1, otherGroup(t)))

			fixtures.Equal(t, "the volume's group, as the pod's fsGroup,", fixtures.Number(t, pods.Sh(t, pod, "stat -c %g /data")), otherGroup(t))
			files.Expect(t, pod, "/data/old", text)
			fixtures.Equal(t, "the groups of an old file and a new one",
				pods.Sh(t, pod, "touch /data/new; echo $(stat -c %g /data/old /data/new)"), fmt.Sprint(otherGroup(t), otherGroup(t)))
			files.Write(t, pod, "/data/old")
		},
	}, {
		ID:            "volume-fsgroup-always",
		Description:   "Under the policy Always, a file that was given another group gets the fsGroup back at the next mount.",
		Subject:       driver,
		Features:      features{feature.FSGroup},
		StorageBudget: budget{Claims: 1},
		Run: func(t *T) {
			expectGroupAfterChgrp(t, corev1.FSGroupChangeAlways, pods.UserOf(t), pods.UserOf(t))
		},
	}, {
		ID:            "volume-fsgroup-root-matches",
		Description:   "Under OnRootMismatch, files are left alone if the volume's root has the fsGroup already.",
		Subject:       driver,
		Features:      features{feature.FSGroup},
		StorageBudget: budget{Claims: 1},
		Run: func(t *T) {
			expectGroupAfterChgrp(t, corev1.FSGroupChangeOnRootMismatch, pods.UserOf(t), strayGroup(t))
		},
	}, {
		ID:            "volume-fsgroup-root-mismatch",
		Description:   "Under OnRootMismatch, every file passes to an fsGroup that the volume's root does not have.",
		Subject:       driver,
		Features:      features{feature.FSGroup},
		StorageBudget: budget{Claims: 1},
		Run: func(t *T) {
			requireOtherFSGroup(t)
			expectGroupAfterChgrp(t, corev1.FSGroupChangeOnRootMismatch, otherGroup(t), otherGroup(t))
		},
	}, {
		ID:            "volume-fsgroup-rwop",
		Description:   "A ReadWriteOncePod volume passes to its pod's fsGroup.",
		Subject:       driver,
		Features:      features{feature.FSGroup, feature.ReadWriteOncePod},
		StorageBudget: budget{Claims: 1},
		Run: func(t *T) {
			requireOtherFSGroup(t)
			t = t.Involving(fixtures.ApplyingFSGroup)

			pod := podOn(t, newClaim(t, pvc.WithAccessModes(corev1.ReadWriteOncePod)), pods.AsUser(pods.UserOf(t), otherGroup(t)))

			expectGroup(t, pod, pods.DataDir, otherGroup(t))
		},
	}}
}

// requireOtherFSGroup asks admission, since OpenShift's restricted policy allows only one fsGroup in a namespace.
func requireOtherFSGroup(t *T) {
	if !t.Cluster.OpenShift {
		return
	}
	if err := t.TryCreate(pods.New(t, pods.AsUser(pods.UserOf(t), otherGroup(t))), client.DryRunAll); apierrors.IsForbidden(err) {
		t.Unsupportedf("the cluster refuses a second fsGroup: %.300s", err.Error())
	}
}

// strayGroup is no pod's fsGroup.
func strayGroup(t *T) int64 { return otherGroup(t) + 1000 }

// expectGroupAfterChgrp has one pod give a file strayGroup, and expects the group that a second pod then sees.
func expectGroupAfterChgrp(t *T, policy corev1.PodFSGroupChangePolicy, fsGroup, want int64) {
	if t.Has(feature.VolumeMountGroup) {
		t.Unsupportedf("the driver applies fsGroup itself, and so follows no fsGroupChangePolicy")
	}
	const file = pods.DataDir + "/directory/file"
	t = t.Involving(fixtures.ApplyingFSGroup)
	claim := newClaim(t)
	first := podOn(t, claim, pods.AsUser(pods.UserOf(t), pods.UserOf(t)), func(pod *corev1.Pod) { pod.Spec.SecurityContext.SupplementalGroups = []int64{strayGroup(t)} })
	pods.Sh(t, first, `mkdir "${1%/*}"; touch "$1"; chgrp "$2" "$1"`, file, fmt.Sprint(strayGroup(t)))
	t.DeleteAndWait(first)

	second := podOn(t, claim, pods.AsUser(pods.UserOf(t), fsGroup), func(pod *corev1.Pod) { pod.Spec.SecurityContext.FSGroupChangePolicy = &policy })

	expectGroup(t, second, file, want)
}

func expectGroup(t *T, pod *corev1.Pod, path string, want int64) {
	fixtures.Equal(t.During(fixtures.Persistence, pod), "the group of "+path, fixtures.Number(t, pods.Sh(t, pod, `stat -c %g "$1"`, path)), want)
}
