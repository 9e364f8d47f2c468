package plimsoll

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/plimsoll/plimsoll/feature"
	"github.com/plimsoll/plimsoll/fixtures/owned"
	"github.com/plimsoll/plimsoll/progress"
)

// finalizerTimeout is long enough for a finalizer whose controller is at work.
const finalizerTimeout = 20 * time.Second

// Clean deletes from the cluster of o.Kubeconfig what the given run left, or with "" what any run left. A dry run only lists the runs.
func Clean(ctx context.Context, o Options, run string, dryRun bool) error {
	if o.Kubeconfig == "" {
		return errors.New("clean needs --kubeconfig; `plimsoll down` removes a cluster that Plimsoll made")
	}
	j, err := newJob(o)
	if err != nil {
		return err
	}
	defer j.close()
	api, c, err := j.reach(ctx)
	if err != nil {
		return err
	}
	left, err := owned.FindLeftovers(ctx, api, c.Namespace)
	if err != nil {
		return err
	}
	maps.DeleteFunc(left, func(id string, _ owned.Leftover) bool { return run != "" && id != run })
	if len(left) == 0 {
		j.Progress.Printf("nothing of Plimsoll's is in what this user may list")
	}
	for _, id := range slices.Sorted(maps.Keys(left)) {
		objects := plural(left[id].Objects, "object")
		if dryRun {
			j.Progress.Printf("run %s has %s", id, objects)
			continue
		}
		err = errors.Join(err, j.Progress.Step(fmt.Sprintf("remove the %s of run %s", objects, id), func(task *progress.Task) error {
			ctx, cancel := context.WithTimeout(ctx, 10*time.Minute)
			defer cancel()
			var unlabelled error
			if c.Features.Has(feature.NodeStatus) {
				unlabelled = owned.UnlabelNodes(ctx, api, id)
			}
			return errors.Join(unlabelled, owned.Sweep{
				Client: api, Labels: labels.Set{owned.RunLabel: id}, Kinds: left[id].Kinds, Namespaces: []string{c.Namespace}, Claims: &owned.Claims{},
				LabelVolumes: true, Waiting: showStuck(j.Progress, task), FinalizerTimeout: finalizerTimeout,
			}.Run(ctx))
		}))
	}
	return err
}

// showStuck shows what a sweep waits for, and says at once when a stranger's finalizer is the cause.
func showStuck(display *progress.Display, task *progress.Task) func(*owned.StuckError) {
	told := sets.New[schema.GroupVersionKind]()
	return func(stuck *owned.StuckError) {
		task.Detailf("(%v)", stuck)
		if stuck.Foreign() && !told.Has(stuck.Kind) {
			told.Insert(stuck.Kind)
			display.Printf("%v", stuck)
		}
	}
}
