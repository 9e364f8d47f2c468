package suites

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/plimsoll/plimsoll/csiwire"
	"github.com/plimsoll/plimsoll/feature"
	"github.com/plimsoll/plimsoll/fixtures"
	"github.com/plimsoll/plimsoll/fixtures/csi"
	"github.com/plimsoll/plimsoll/fixtures/disrupt"
	"github.com/plimsoll/plimsoll/fixtures/storageclass"
	"github.com/plimsoll/plimsoll/reports"
	"github.com/plimsoll/plimsoll/soak"
	"github.com/plimsoll/plimsoll/target"
)

// SoakOffer is what a round may have on a cluster that Plimsoll made.
func SoakOffer(c *target.Cluster) soak.Offer {
	has := func(needed ...feature.Feature) bool { return c.Features.UnsupportedReason(needed...) == "" }
	offer := soak.Offer{Actions: []soak.Action{soak.Create, soak.Write, soak.Remount, soak.Delete}, Faults: []soak.Fault{soak.RestartKubelets}, Proxy: has(csi.Features()...)}
	add := func(offered bool, actions ...soak.Action) {
		if offered {
			offer.Actions = append(offer.Actions, actions...)
		}
	}
	add(has(rawBlockToo...), soak.CreateBlock)
	add(has(feature.DriverOnTwoNodes) && !has(feature.SingleNodeVolume), soak.Move)
	add(has(feature.Expansion), soak.Expand)
	add(has(feature.Snapshots), soak.Snapshot, soak.Restore, soak.DeleteSnapshot)
	add(has(feature.Clone), soak.Clone)
	if has(feature.DriverPods) {
		offer.Faults = append(offer.Faults, soak.KillNodePlugins, soak.KillControllers)
	}
	return offer
}

// SoakCheck runs one round. If an operation fails, culprit is told which.
func SoakCheck(round soak.Round, culprit func(soak.Operation)) Check {
	return Check{
		ID:          "soak",
		Description: "Under random operations and faults, each read gives what was last synced, each operation finishes, and nothing is left.",
		Subject:     driver, Profile: reports.Resilience, Exclusive: WholeCluster, ExtraTimeout: time.Duration(len(round.Steps)) * time.Minute,
		Features: features{feature.Volumes, feature.NodeExec, feature.RootPods}, OptionalFeatures: rawBlockToo, StorageBudget: fixtures.Unbounded,
		Run: func(t *T) {
			r := &soakRun{culprit: culprit, volumes: map[string]*soakVolume{}, snapshots: map[string]*soakSnapshot{}}
			t.Attach("Timeline", func(*T) string { return r.timeline.String() })
			r.run(t, round)
		},
	}
}

// soakRun is a round under way, with the model of what each volume and snapshot holds.
type soakRun struct {
	class   string
	culprit func(soak.Operation)

	mu        sync.Mutex
	volumes   map[string]*soakVolume
	snapshots map[string]*soakSnapshot
	timeline  strings.Builder
}

func (r *soakRun) run(t *T, round soak.Round) {
	var proxy *csi.Proxy
	if round.Proxy != "" {
		proxy = csi.Interpose(t, round.Proxy)
	}
	expectNoNewVolumes := watchBackend(t)
	r.class = storageclass.Create(t, storageclass.Delete, storageclass.AllowExpansion)
	for _, step := range round.Steps {
		if step.Fault == soak.RestartKubelets {
			r.timed(t, string(step.Fault), r.restartKubelets)
		}
		// A fault is not cut short by a failure beside it, or the next round would find the driver down.
		var killing sync.WaitGroup
		var killed error
		killing.Go(func() { killed = t.Do(func(t *T) { r.kill(t, step.Fault) }) })
		failed := t.Do(func(t *T) {
			t.Together(len(step.Operations), func(t *T, i int) { r.perform(t, step.Operations[i]) })
		})
		killing.Wait()
		t.Must(failed, "run the step")
		t.Must(killed, "bring the driver back")
	}
	left := slices.Sorted(maps.Keys(r.volumes))
	t.Together(len(left), func(t *T, i int) { r.perform(t, soak.Operation{Action: lastRead, On: left[i]}) })
	r.timed(t, "delete all, and look for leaks", func(t *T) {
		t.DeleteObjects()
		expectNoNewVolumes()
		expectNoLeftovers(t)
	})
	if proxy != nil {
		csi.ExpectKept(t, proxy.Calls(t), csiwire.Idempotency, csiwire.ErrorCodes, csiwire.RequiredFields, csiwire.Sizes)
	}
}

func (r *soakRun) perform(t *T, o soak.Operation) {
	err := t.Do(func(t *T) { r.timed(t, o.String(), func(t *T) { r.do(t, o) }) })
	if err != nil && t.Ctx.Err() == nil {
		r.mu.Lock()
		r.culprit(o)
		r.mu.Unlock()
	}
	t.Must(err, o.String())
}

// timed puts steps on the timeline.
func (r *soakRun) timed(t *T, what string, steps func(*T)) {
	from, outcome := time.Since(t.Started), ""
	err := t.Do(steps)
	if t.Ctx.Err() != nil {
		outcome = " was cut short"
	} else if err != nil {
		outcome = " FAILED"
	}
	r.mu.Lock()
	fmt.Fprintf(&r.timeline, "%6.1fs to %6.1fs  %s%s\n", from.Seconds(), time.Since(t.Started).Seconds(), what, outcome)
	r.mu.Unlock()
	t.Must(err, what)
}

func (r *soakRun) kill(t *T, fault soak.Fault) {
	switch fault {
	case soak.KillControllers:
		r.timed(t, string(fault), func(t *T) { disrupt.Kill(t, disrupt.Controllers(t)) })
	case soak.KillNodePlugins:
		r.timed(t, string(fault), func(t *T) {
			nodes := t.Cluster.Driver.Nodes
			t.Together(len(nodes), func(t *T, i int) { disrupt.Kill(t, disrupt.NodePlugins(t, nodes[i].Name)) })
		})
	}
}

func (r *soakRun) restartKubelets(t *T) {
	nodes := t.Cluster.Driver.Nodes
	t.Together(len(nodes), func(t *T, i int) { disrupt.WithoutKubelet(t, nodes[i].Name, func() {}) })
	for _, v := range r.volumes {
		if v.pod != nil {
			awaitExec(t, v.pod)
		}
	}
}
