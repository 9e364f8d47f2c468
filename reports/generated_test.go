package reports

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"
	"time"
)

// generator makes up results shaped like a run's. None of its figures is a measurement.
type generator struct {
	*rand.Rand
	r *Results
}

// generated is a passing run. Each series' median drifts by up to ±8%, so that
// two runs differ by up to 17%, and the disk's by far more.
func generated(seed uint64) *Results {
	g := generator{rand.New(rand.NewPCG(seed, 1)), &Results{
		FormatVersion: FormatVersion, Seconds: 463,
		Started: time.Date(2026, 1, 1, 3, 0, 0, 0, time.UTC).AddDate(0, 0, int(seed)),
		Command: []string{"plimsoll", "run", "--driver", "lvm"},
		Environment: Environment{
			Plimsoll: "v0.1.0", Kubernetes: "v1.37.2", Driver: "lvm", Cgroup: "v2", Activation: "loop",
			Engine: "podman", CPUs: 2, Nodes: 4, Zones: 3, VolumeStatsAggPeriod: "1m0s",
		},
		Capabilities: []Capability{{"snapshots", true, Works}, {"ReadWriteMany", false, Untested}},
	}}
	g.checks()
	g.binding()
	g.emptyDir()
	g.wipes()
	return g.r
}

func (g generator) checks() {
	for i := range 183 {
		profile := []Profile{Core, Expansion, Snapshot, Topology, Ephemeral, LVM}[max(0, i%9-3)]
		c := Check{
			ID: fmt.Sprintf("%s-example-%d", profile, i), Status: Passed, Seconds: 1 + 9*g.Float64(), Profile: profile,
			Subject: []Subject{Kubernetes, Driver}[i%2], Description: fmt.Sprintf("A claim of kind %d keeps its data when its pod is replaced.", i),
		}
		if i%37 == 36 {
			c.Status, c.Reason = Unsupported, []string{"the driver does not attach volumes", "no node has huge pages"}[i/140]
		}
		g.r.Checks = append(g.r.Checks, c)
	}
	for _, id := range []string{benchBind, benchBurst, benchLifecycle, benchZone, benchOOM, benchEvict, benchWipe} {
		g.r.Checks = append(g.r.Checks, Check{ID: id, Status: Passed, Seconds: 30})
	}
}

func (g generator) add(id, metric string, labels Labels, unit Unit, n int, median float64) *Series {
	s := Series{ID: id, Metric: metric, Labels: labels, Unit: unit}
	drift := 0.08
	if id == benchWipe && unit != MiB {
		drift = 0.3
	}
	median *= math.Exp(drift * (2*g.Float64() - 1))
	for range n {
		s.Samples = append(s.Samples, median*math.Exp(0.1*g.NormFloat64()))
	}
	g.r.Benchmarks = append(g.r.Benchmarks, s)
	return &g.r.Benchmarks[len(g.r.Benchmarks)-1]
}

func (g generator) binding() {
	phases := []string{"node-selected", "provisioner-annotated", "volume-created", "bound", "pod-scheduled", "pod-running"}
	for m, mode := range []string{modeImmediate, modeLate} {
		labels := Labels{LabelMode: mode}
		for i, at := range [][]float64{{0, 6, 52, 68, 90, 980}, {19, 28, 74, 95, 1030, 1900}}[m] {
			if at > 0 {
				g.add(benchBind, phases[i], labels, Milliseconds, 30-20*m, at).WatchLag = 1.2
			}
		}
		s, chance := g.add(benchZone, "conflict", labels, Ratio, 30, 0), float64(1-m)*2/3
		s.Predicted = &chance
		for i := range s.Samples {
			s.Samples[i] = math.Floor(g.Float64() + chance)
		}
	}
	g.add(benchZone, "reported", Labels{LabelMode: modeImmediate}, Milliseconds, 20, 14)
	for _, claims := range []int{10, 100} {
		labels := Labels{LabelClaims: fmt.Sprint(claims)}
		g.add(benchBurst, "all-bound", labels, Milliseconds, 3, float64(35*claims))
		s := g.add(benchBurst, "bound", labels, Milliseconds, 3*claims, 35)
		for i := range s.Samples {
			s.Samples[i] *= float64(1 + i%claims)
			s.Groups = append(s.Groups, i/claims)
		}
	}
	for i, metric := range []string{"expand", "snapshot", "restore", "delete"} {
		g.add(benchLifecycle, metric, nil, Milliseconds, 5, float64(1500-300*i))
	}
}

func (g generator) emptyDir() {
	g.add(benchOOM, "oom-killed", nil, Milliseconds, 5, 820)
	g.add(benchOOM, "charged", nil, MiB, 5, 62)
	g.add(benchOOM, "outlives", nil, Milliseconds, 5, 1100)
	s := g.add(benchOOM, "state", nil, Milliseconds, 9, 1)
	for i := range s.Samples {
		s.Samples[i] *= []float64{820, 2100, 3900}[i%3]
		s.Outcomes = append(s.Outcomes, []string{"OOMKilled", "RunContainerError", "CrashLoopBackOff"}[i%3])
		s.Groups = append(s.Groups, i/3)
	}
	for i, outcome := range []string{"fine", "ENOSPC", "ENOSPC", "fine", "fine", "restart-loop", "fine", "ENOSPC", "ENOSPC", "fine", "fine", "fine"} {
		labels := Labels{LabelWritten: []string{"10Mi", "40Mi", "100Mi"}[i%3], LabelSizeLimit: []string{"20Mi", "none"}[i/3%2], LabelLimit: []string{"64Mi", "256Mi"}[i/6]}
		g.add(benchOOM, "sweep", labels, MiB, 1, 20).Outcomes = []string{outcome}
	}
	for i, medium := range []string{"Memory", "disk"} {
		g.add(benchOOM, "shmem", Labels{LabelMedium: medium}, MiB, 1, float64(50-50*i))
		g.add(benchOOM, "page-cache", Labels{LabelMedium: medium}, MiB, 1, 50)
	}
	for i, period := range []string{"1s", "1m0s"} {
		labels, longest := Labels{LabelPeriod: period}, float64(12+58*i)
		s := g.add(benchEvict, "event", labels, Seconds, 12, 0)
		s.Predicted = new(longest / 2)
		for q := range 101 {
			s.Model = append(s.Model, longest*float64(q)/100)
		}
		for i := 0; i < len(s.Samples); i += 2 {
			s.Samples[i] = (longest - 2) * g.Float64()
			s.Samples[i+1] = s.Samples[i] + 2
			s.Groups = append(s.Groups, i, i)
		}
		g.add(benchEvict, "overshoot", labels, MiB, 3, longest)
	}
}

func (g generator) wipes() {
	for i, size := range []string{"1Gi", "64Mi"} {
		for m, method := range []string{methodOnePass, "RandomFillThreePass", methodDiscard, methodShred, methodCeiling} {
			labels, speed := Labels{LabelMethod: method, LabelType: "Thick", LabelSize: size}, []float64{900, 300, 21000, 190, 1050}[m]
			if !g.add(benchWipe, "fill", labels, MiBPerSecond, 5, speed).reference() {
				g.add(benchWipe, "reclaim", labels, Milliseconds, 5, 150+1000*float64(1024-960*i)/speed)
			}
		}
	}
	g.add(benchWipe, "bound-during-wipe", nil, Milliseconds, 10, 140)
}

// failing is a run with a failure, and a known one.
func failing() *Results {
	r := generated(1)
	c := &r.Checks[1]
	c.Status, c.Reason, c.Expected, c.Seen = Failed, "the marker outlived the wipe", "no marker on the device", "a marker at offset 1048576"
	c.Evidence = []Evidence{{"Driver log", "wipe started\nwipe finished after 1 MiB"}}
	c = &r.Checks[4]
	c.Status, c.Reason, c.KnownFailure = Failed, "the volume did not grow", "online growth is planned"
	return r
}

const attack = "</script></pre></text><img src=x onerror=\"window.hit=1\"> ]]> `x` ``` *b* [l](x) | www.example.test &amp;\n# h\n::error::\x1b[2J\u009b\u202e\x00\xff'"

// hostile is a failing run with markup in every field that holds text.
func hostile() *Results {
	r := failing()
	r.Error, r.Command = attack, []string{"plimsoll", attack}
	r.Environment = Environment{Driver: "=1+1" + attack, Kubernetes: attack, Cgroup: attack, Engine: attack}
	r.Capabilities = []Capability{{attack, true, attack}}
	r.Checks = append(r.Checks,
		Check{
			ID: attack, Status: Failed, Reason: attack, Description: attack, Expected: attack + "1", Seen: attack + "2",
			Subject: attack, Profile: attack, Notes: []string{attack}, Evidence: []Evidence{{attack, attack}},
		},
		Check{ID: "unsupported", Status: Unsupported, Reason: attack})
	r.Benchmarks = append(r.Benchmarks,
		Series{ID: "@" + attack, Metric: attack, Labels: Labels{attack: attack}, Unit: attack, Samples: []float64{1}, Outcomes: []string{"-" + attack}},
		Series{ID: benchBind, Metric: "bound", Labels: Labels{LabelMode: attack}, Unit: Milliseconds, Samples: []float64{1}, Invalid: attack})
	r.series(benchOOM, "state")[0].Outcomes[0] = attack
	r.series(benchOOM, "sweep")[0].Outcomes[0] = attack
	r.series(benchOOM, "sweep")[0].Labels[LabelWritten] = attack
	return r
}

// find gives the series with a name, to change it in place.
func find(t testing.TB, r *Results, name string) *Series {
	t.Helper()
	for i, s := range r.Benchmarks {
		if s.name() == name {
			return &r.Benchmarks[i]
		}
	}
	t.Fatalf("no series is named %q", name)
	return nil
}
