package plimsoll

import (
	"context"
	"fmt"
	"slices"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/plimsoll/plimsoll/feature"
	"github.com/plimsoll/plimsoll/fixtures"
	"github.com/plimsoll/plimsoll/fixtures/files"
	"github.com/plimsoll/plimsoll/fixtures/pods"
	"github.com/plimsoll/plimsoll/fixtures/pvc"
	"github.com/plimsoll/plimsoll/fixtures/storageclass"
	"github.com/plimsoll/plimsoll/runner"
)

// preflight finds out what only a pod can show, so that one message says it, and not one for each check.
func (s *session) preflight(ctx context.Context, items []runner.Item) error {
	c := s.Cluster
	if !c.Disposable {
		if err := s.tryPod(ctx); err != nil {
			return err
		}
		s.tryRootPod(ctx)
	}
	r := s.runner(nil)
	usesDriver := slices.ContainsFunc(items, func(item runner.Item) bool { return item.StorageBudget.Claims != 0 && r.UnsupportedReason(item) == "" })
	if usesDriver && !c.Driver.AlwaysAppliesFSGroup {
		s.tryWrite(ctx)
	}
	return nil
}

// try runs steps as a check would, outside the results.
func (s *session) try(ctx context.Context, what string, features []feature.Feature, claims int, steps func(*fixtures.T)) error {
	task := s.display.Start(what)
	defer task.End()
	scope := s.NewScope("preflight", features, fixtures.StorageBudget{Claims: claims})
	scope.Waiting = func(awaited string) { task.Detailf("(waiting for %s)", awaited) }
	err := scope.Run(ctx, steps)
	ctx, cancel := context.WithTimeout(ctx, s.Scaled(s.WaitTimeout))
	defer cancel()
	_ = scope.Cleanup(ctx) // A check reports a driver that cannot delete, and the run's own clean-up what is left.
	return err
}

func (s *session) tryPod(ctx context.Context) error {
	err := s.try(ctx, "try a pod", nil, 0, func(t *fixtures.T) {
		s.Cluster.Environment.Cgroup = pods.Sh(t, pods.Run(t), cgroupScript)
	})
	if err != nil {
		return fmt.Errorf("cannot run a pod of %s (--image names another busybox): %w", s.Image, err)
	}
	return nil
}

// tryRootPod asks admission, since a cluster may forbid root whatever a namespace's Pod Security level.
func (s *session) tryRootPod(ctx context.Context) {
	if !s.Cluster.Features.Has(feature.RootPods) {
		return
	}
	if err := s.try(ctx, "try a root pod", []feature.Feature{feature.RootPods}, 0, func(t *fixtures.T) {
		t.Must(t.TryCreate(pods.New(t, pods.AsRoot), client.DryRunAll), "have a pod that runs as root admitted")
	}); err != nil {
		s.Cluster.Features.MarkUntestable(s.Client.Redact("the cluster refuses root pods: "+err.Error()), feature.RootPods)
	}
}

// tryWrite sees whether a pod that is not root can write to a new volume. Without fsGroup nothing
// promises that it can, so pods then run as root. Any other fault is for a check to report.
func (s *session) tryWrite(ctx context.Context) {
	_ = s.try(ctx, "try a volume", nil, 1, func(t *fixtures.T) {
		t.StopAtRefusal = true
		pod := pods.Run(t, pods.Mount(pvc.CreateBound(t, storageclass.Create(t, storageclass.Delete))))
		s.Cluster.Driver.NeedsRoot = files.WriteIsDenied(t, pod)
	})
	if s.Cluster.Driver.NeedsRoot {
		s.notes = append(s.notes, "Only root can write to a new volume, as the pod's fsGroup is not applied to it. Pods that use the driver therefore need to run as root.")
	}
}
