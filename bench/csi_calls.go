package bench

import (
	"time"

	"github.com/plimsoll/plimsoll/csiwire"
	"github.com/plimsoll/plimsoll/feature"
	"github.com/plimsoll/plimsoll/fixtures"
	"github.com/plimsoll/plimsoll/fixtures/csi"
	"github.com/plimsoll/plimsoll/fixtures/pods"
	"github.com/plimsoll/plimsoll/fixtures/pv"
	"github.com/plimsoll/plimsoll/fixtures/pvc"
	"github.com/plimsoll/plimsoll/fixtures/snapshots"
	"github.com/plimsoll/plimsoll/reports"
)

func csiCalls() Benchmark {
	return Benchmark{
		ID:            "bench-csi-calls",
		Description:   "The time that the driver itself takes for each CSI call of a volume's life.",
		Features:      append(csi.Features(), feature.Volumes),
		StorageBudget: func(Options) fixtures.StorageBudget { return claimsOfOneUnit(1) },
		ExtraTimeout:  func(o Options) time.Duration { return time.Duration(o.callTrials()) * 2 * time.Minute },
		Extended:      true,
		Run:           runCSICalls,
	}
}

func (o Options) callTrials() int { return o.Count(o.Samples.Lifecycle, 5, 20) }

func runCSICalls(b *B) {
	proxy, class := csi.Interpose(b.T, csiwire.Pass), CreateClass(b.T)
	live(b.T, class)
	warmedUp := len(proxy.Calls(b.T))
	for range b.Trials("volumes", b.Options.callTrials()) {
		b.Rest()
		live(b.T, class)
	}
	series, refused := map[string]*Series{}, 0
	for i, call := range proxy.Calls(b.T)[warmedUp:] {
		switch {
		case call.Subject == "" || call.Method == "NodeGetVolumeStats" || call.Method == "ListSnapshots": // Nobody waits for these.
		case call.Code != "OK":
			refused++
		default:
			if series[call.Method] == nil {
				series[call.Method] = b.NewSeries("call", reports.Milliseconds, reports.Labels{reports.LabelMethod: call.Method})
			}
			series[call.Method].Add(millis(call.Duration), i, "")
		}
	}
	b.Expect(len(series) > 0, "calls through the proxy", "none")
	if refused > 0 {
		b.Notef("%d calls ended in an error, and are not in the figures.", refused)
	}
}

// live takes one volume from its creation to its deletion.
func live(t *fixtures.T, class string) {
	claim := pvc.CreateBound(t, class)
	pod := pods.Run(t, pods.Mount(claim))
	if t.Has(feature.Snapshots) {
		snapshots.Delete(t, snapshots.CreateReady(t, claim))
	}
	t.DeleteAndWait(pod)
	pv.AwaitReleased(t, pod.Spec.NodeName, pv.Of(t, claim))
	pv.DeleteClaimAndWait(t, claim)
}
