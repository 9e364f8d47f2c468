package main

import (
	"time"

	"github.com/plimsoll/plimsoll/bench"
	"github.com/plimsoll/plimsoll/feature"
	"github.com/plimsoll/plimsoll/fixtures"
	"github.com/plimsoll/plimsoll/fixtures/files"
	"github.com/plimsoll/plimsoll/fixtures/pods"
	"github.com/plimsoll/plimsoll/fixtures/pvc"
	"github.com/plimsoll/plimsoll/fixtures/storageclass"
	"github.com/plimsoll/plimsoll/kube"
	"github.com/plimsoll/plimsoll/reports"
	"github.com/plimsoll/plimsoll/suites"
)

var suite = suites.Suite{Checks: []suites.Check{rename}, Benchmarks: []bench.Benchmark{podStart}}

var rename = suites.Check{
	ID:            "example-rename",
	Description:   "A file that one pod renames is found under its new name by the next.",
	StorageBudget: fixtures.StorageBudget{Claims: 1},
	Run: func(t *fixtures.T) {
		claim := pvc.CreateBound(t, storageclass.Create(t))
		writer := pods.Run(t, pods.Mount(claim))
		text := files.Write(t, writer, "/data/old")
		pods.Sh(t, writer, "mv /data/old /data/new")
		t.DeleteAndWait(writer)

		reader := pods.Run(t, pods.Mount(claim))

		files.Expect(t, reader, "/data/new", text)
		old := pods.Sh(t, reader, "find /data -maxdepth 1 -name old")
		t.Expect(old == "", "the old name to be gone", "%q", old)
	},
}

var podStart = bench.Benchmark{
	ID:            "bench-example-pod-start",
	Description:   "The time from a pod's creation until it runs, on a claim that is already bound.",
	Features:      []feature.Feature{feature.Volumes},
	StorageBudget: func(bench.Options) fixtures.StorageBudget { return fixtures.StorageBudget{Claims: 1} },
	ExtraTimeout:  func(bench.Options) time.Duration { return 10 * time.Minute },
	Run: func(b *bench.B) {
		history := bench.NewWatchers(b.T).Pods
		running := b.NewTimedSeries("pod-running", reports.Milliseconds, nil)
		claim := pvc.CreateBound(b.T, bench.CreateClass(b.T))
		for i := bench.WarmUp; i < b.Options.Count(0, 3, 10); i++ {
			pod := pods.New(b.T, pods.Mount(claim))
			b.Rest()
			b.Try(b.T, i, []*bench.Series{running}, func(tr *bench.Trial) {
				start := bench.Create(tr, history, pod)
				tr.Time(running, start, history.First(tr.T, pod.Name, "to be running", kube.IsRunning).At)
			})
			bench.DeleteAndWait(b.T, history, pod)
		}
	},
}
