package suites

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/plimsoll/plimsoll/driverfile"
	"github.com/plimsoll/plimsoll/feature"
	"github.com/plimsoll/plimsoll/fixtures"
	"github.com/plimsoll/plimsoll/fixtures/files"
	"github.com/plimsoll/plimsoll/fixtures/pods"
	"github.com/plimsoll/plimsoll/kube"
)

func inlineChecks() []Check {
	checks := []Check{{
		ID:          "inline-mount",
		Description: "A pod starts with each inline volume of the driver file, and can write to it unless it is read-only.",
		Subject:     driver,
		Owns:        fixtures.ServingInline,
		Run: func(t *T) {
			for _, volume := range t.Cluster.Driver.InlineVolumes {
				if volume.ReadOnly {
					files.ExpectReadOnly(t, pods.Run(t, pods.Inline(t, pods.DataDir, volume)), pods.DataDir)
					continue
				}
				pod, path := inlineWriter(t, volume), ownFile(t)
				files.Expect(t, pod, path, files.Write(t, pod, path))
				pods.Sh(t, pod, `rm "$1"`, path)
			}
		},
	}, {
		ID:          "inline-read-only",
		Description: "An inline volume that a pod asks for as readOnly cannot be written to.",
		Subject:     driver,
		Run: func(t *T) {
			volume := t.Cluster.Driver.InlineVolumes[0]
			volume.ReadOnly = true

			pod := pods.Run(t, pods.Inline(t, pods.DataDir, volume))

			files.ExpectReadOnly(t, pod, pods.DataDir)
		},
	}, {
		ID:          "inline-two-pods",
		Description: "Two pods on one node with the same inline volume see each other's files only if the driver file says that it is shared.",
		Subject:     driver,
		Run: func(t *T) {
			for _, volume := range writableInlineVolumes(t, true) {
				first, path := inlineWriter(t, volume), ownFile(t)
				second := inlineWriter(t, volume, pods.Beside(t, first))

				files.Write(t, first, path)

				expectFile(t, second, path, volume.Shared)
				pods.Sh(t, first, `rm "$1"`, path)
			}
		},
	}, {
		ID:          "inline-multiple",
		Description: "Two inline volumes in one pod keep their data apart.",
		Subject:     driver,
		Run: func(t *T) {
			volume := writableInlineVolumes(t, false)[0]

			pod := inlineWriter(t, volume, pods.Inline(t, "/other", volume))

			expectInEach(t, pod, writeToEach(t, pod))
		},
	}, {
		ID:          "inline-fresh",
		Description: "An inline volume's data goes with its pod.",
		Subject:     driver,
		Run: func(t *T) {
			volume, path := writableInlineVolumes(t, false)[0], ownFile(t)
			first := inlineWriter(t, volume)
			files.Write(t, first, path)

			t.DeleteAndWait(first)

			expectFile(t, inlineWriter(t, volume, pods.Beside(t, first)), path, false)
		},
	}}
	for i := range checks {
		checks[i].OptionalFeatures = features{feature.RootPods}
	}
	return checks
}

// ownFile is a path that no other pod uses, as a shared volume may hold other people's files.
func ownFile(t *T) string { return pods.DataDir + "/" + t.Name("file") }

// writableInlineVolumes returns at least one.
func writableInlineVolumes(t *T, sharedToo bool) []driverfile.InlineVolume {
	volumes := slices.DeleteFunc(slices.Clone(t.Cluster.Driver.InlineVolumes), func(v driverfile.InlineVolume) bool { return v.ReadOnly || v.Shared && !sharedToo })
	if len(volumes) == 0 {
		t.Unsupportedf("none of the driver's inline volumes is a pod's own to write to")
	}
	return volumes
}

func inlineWriter(t *T, volume driverfile.InlineVolume, opts ...pods.Option) *corev1.Pod {
	opts = append([]pods.Option{pods.Inline(t, pods.DataDir, volume)}, opts...)
	if t.Uses(feature.RootPods) {
		return pods.Run(t, append(opts, pods.AsRoot)...)
	}
	if volume.Shared {
		opts = append(opts, withoutFSGroup) // The kubelet would give other people's files to that group.
	}
	pod := pods.Run(t, opts...)
	if (volume.Shared || !t.Cluster.Driver.AlwaysAppliesFSGroup) && files.WriteIsDenied(t, pod) {
		t.Unsupportedf("only root can write to the volume, and %s", t.Cluster.Features.UnsupportedReason(feature.RootPods))
	}
	return pod
}

func expectFile(t *T, pod *corev1.Pod, path string, exists bool) {
	fixtures.Equal(t, "whether "+kube.Describe(pod)+" has "+path, pods.TrySh(t, pod, `[ -e "$1" ]`, path).Code == 0, exists)
}
