package reports

import (
	"encoding/xml"
	"strings"
	"testing"
)

func TestVerdictsAndExitCodes(t *testing.T) {
	passed, failed, known := Check{Status: Passed}, Check{Status: Failed}, Check{Status: Failed, KnownFailure: "planned"}
	unsupported, skipped, interrupted := Check{Status: Unsupported}, Check{Status: Skipped}, Check{Status: Interrupted}
	for name, tc := range map[string]struct {
		run     Results
		verdict Verdict
		code    int
	}{
		"no checks":          {Results{}, "", 2},
		"passed":             {Results{Checks: checks{passed, unsupported}}, VerdictPassed, 0},
		"failed":             {Results{Checks: checks{passed, failed, skipped}}, VerdictFailed, 1},
		"known failure":      {Results{Checks: checks{passed, known}}, VerdictFailed, 0},
		"filtered":           {Results{Checks: checks{passed, skipped}}, VerdictPartial, 0},
		"interrupted":        {Results{Checks: checks{passed, interrupted}}, VerdictPartial, 2},
		"failed, then cut":   {Results{Checks: checks{failed, interrupted}}, VerdictFailed, 1},
		"all unsupported":    {Results{Checks: checks{unsupported}}, VerdictUnsupported, 2},
		"nothing ran":        {Results{Checks: checks{unsupported, skipped}}, VerdictPartial, 2},
		"teardown failed":    {Results{Checks: checks{passed}, Error: "busy"}, VerdictPassed, 2},
		"invalid benchmarks": {Results{Checks: checks{passed}, Benchmarks: []Series{{Invalid: "lag"}}}, VerdictPassed, 1},
		"known to be invalid": {Results{
			Checks: checks{{ID: benchWipe, Status: Failed, KnownFailure: "planned"}}, Benchmarks: []Series{{ID: benchWipe, Invalid: "lag"}},
		}, VerdictFailed, 0},
	} {
		t.Run(name, func(t *testing.T) {
			r := &tc.run
			for i := range r.Checks {
				r.Checks[i].Profile, r.Checks[i].Subject = Core, Driver
			}
			if v := r.Judge(); v.Profiles[Core] != tc.verdict || v.Subjects[Driver] != tc.verdict || r.ExitCode() != tc.code {
				t.Errorf("got %v and exit %d, want %q and exit %d", v, r.ExitCode(), tc.verdict, tc.code)
			}
			dir := t.TempDir()
			must(t, Write(dir, r))
			var junit junitSuites
			must(t, xml.Unmarshal([]byte(read(t, dir, JUnitFile)), &junit))
			if red := junit.Failures+junit.Errors > 0; red != (tc.code != 0) {
				t.Errorf("JUnit has %+v for exit %d", junit.junitTotals, tc.code)
			}
		})
	}
}

func TestSummaryExplainsAFailure(t *testing.T) {
	r := failing()
	r.Command = []string{"plimsoll", "run", "--driver", "my driver.yaml"}
	find(t, r, "bench-lifecycle restore").Timeouts = 2
	var out strings.Builder
	must(t, PrintSummary(&out, r))
	contains(t, out.String(), "no marker on the device", "a marker at offset 1048576", "online growth is planned",
		`plimsoll run --driver 'my driver.yaml' --focus '^core-example-1$'`, "7, 2 timed out", "few samples",
		"One random pass over 1Gi", "× shred", "kubelet stats period 1m0s", "\nFailed: 184 passed, 2 failed, 4 unsupported")
}

func TestHeadlinesDoNotHideTrouble(t *testing.T) {
	r := generated(1)
	find(t, r, "bench-bind-idle bound mode=Immediate").Invalid = "the watch lagged"
	find(t, r, "bench-emptydir-oom oom-killed").Timeouts = 6
	find(t, r, "bench-zone-conflict conflict mode=Immediate").Samples = nil
	h := r.headlines()
	contains(t, h[0].Value()+": "+h[0].Context, "invalid: the watch lagged")
	contains(t, h[1].Context, modeLate)
	contains(t, h[2].Value(), "timed out")

	r.Checks = []Check{{ID: benchWipe, Status: Interrupted, Reason: "stopped", Notes: []string{"a cap was reached"}}}
	contains(t, rendered(t, r), `"alert">interrupted: stopped`, `"note">a cap was reached`, "is invalid: the watch lagged")
}

func TestKubernetesAloneEarnsTheDriverNothing(t *testing.T) {
	for _, c := range []struct {
		driver []Status
		want   Verdict
	}{
		{nil, VerdictPassed},
		{[]Status{Unsupported, Unsupported}, VerdictUnsupported},
		{[]Status{Unsupported, Passed}, VerdictPassed},
		{[]Status{Unsupported, Skipped}, VerdictPartial},
	} {
		r := Results{Checks: checks{{Profile: Expansion, Subject: Kubernetes, Status: Passed}}}
		for _, status := range c.driver {
			r.Checks = append(r.Checks, Check{Profile: Expansion, Subject: Driver, Status: status})
		}
		if v := r.Judge(); v.Profiles[Expansion] != c.want || v.Subjects[Kubernetes] != VerdictPassed {
			t.Errorf("with the driver's checks %v: got %v, want %s", c.driver, v, c.want)
		}
	}
}
