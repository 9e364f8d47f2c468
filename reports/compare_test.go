package reports

import (
	"strings"
	"testing"
)

const (
	idleBound   = "bench-bind-idle bound mode=Immediate"
	onePassFill = "bench-wipe fill method=RandomFillSinglePass size=1Gi type=Thick"
	shredFill   = "bench-wipe fill method=shred size=1Gi type=Thick"
)

func multiply(s *Series, factor float64) {
	for i := range s.Samples {
		s.Samples[i] *= factor
	}
}

func TestNoiseRaisesNoAlarmAndASlowDriverDoes(t *testing.T) {
	const pairs = 100
	alarms, caught := 0, 0
	for seed := range uint64(pairs) {
		before, after := generated(2*seed), generated(2*seed+1)
		if Compare(before, after).Regressed() {
			alarms++
		}
		multiply(find(t, after, idleBound), 1.5)
		multiply(find(t, after, "bench-bind-idle bound mode=WaitForFirstConsumer"), 1.5)
		if Compare(before, after).Regressed() {
			caught++
		}
	}
	t.Logf("of %d pairs: %d false alarms, %d slowdowns caught", pairs, alarms, caught)
	if alarms > 0 || caught < 90 {
		t.Fail()
	}
}

func TestCompare(t *testing.T) {
	scaled := func(name string, factor float64) func(_, after *Results) {
		return func(_, after *Results) { multiply(find(t, after, name), factor) }
	}
	lagging := func(factor, lag float64) func(_, after *Results) {
		return func(_, after *Results) {
			s := find(t, after, idleBound)
			multiply(s, factor)
			s.WatchLag *= lag
		}
	}
	for name, tc := range map[string]struct {
		change func(before, after *Results)
		code   int
		says   string
	}{
		"the same":                  {func(_, _ *Results) {}, 0, "No regression"},
		"a quarter slower":          {scaled(idleBound, 1.25), 0, "+25%"},
		"half again as slow":        {scaled(idleBound, 1.5), 1, "1 series worse"},
		"a slower host":             {lagging(1.5, 1.4), 0, "+50%"},
		"a faster host":             {lagging(1, 0.5), 0, "No regression"},
		"hidden by a faster host":   {lagging(1.2, 0.7), 1, "REGRESSED"},
		"noise on a faster host":    {lagging(1.1, 0.5), 0, "+10%"},
		"a run with no lag":         {lagging(1.2, 0), 0, "+20%"},
		"more than a host explains": {lagging(2.5, 10), 1, "REGRESSED"},
		"faster":                    {scaled(idleBound, 0.5), 0, "improved"},
		"a far slower wipe":         {scaled(onePassFill, 0.1), 1, "REGRESSED"},
		"a far faster wipe":         {scaled(onePassFill, 10), 0, "improved"},
		"three far slower bursts":   {scaled("bench-bind-burst all-bound claims=100", 5), 1, "REGRESSED"},
		"a slower shred":            {scaled(shredFill, 0.1), 0, "-90%"},
		"more memory charged":       {scaled("bench-emptydir-oom charged", 10), 0, "+900%"},
		"a timeout":                 {func(_, r *Results) { find(t, r, idleBound).Timeouts++ }, 1, "MORE TIMEOUTS"},
		"fewer timeouts":            {func(r, _ *Results) { find(t, r, idleBound).Timeouts++ }, 0, "1 timed out"},
		"a timeout in a reference":  {func(_, r *Results) { find(t, r, shredFill).Timeouts++ }, 0, "1 timed out"},
		"a new failure":             {func(_, r *Results) { r.Checks[0].Status = Failed }, 1, "NEW FAILURE"},
		"a new check that fails":    {func(_, r *Results) { r.Checks[0] = Check{ID: "new", Status: Failed} }, 1, "NEW FAILURE"},
		"an old failure":            {func(a, b *Results) { a.Checks[0].Status, b.Checks[0].Status = Failed, Failed }, 0, "1 failed"},
		"a known failure":           {func(_, r *Results) { r.Checks[0].Status, r.Checks[0].KnownFailure = Failed, "planned" }, 0, "known failure"},
		"a fix":                     {func(r, _ *Results) { r.Checks[0].Status = Failed }, 0, "fixed"},
		"a lost ability":            {func(_, r *Results) { r.Checks[0].Status = Unsupported }, 0, "no longer tested"},
		"lost series":               {func(_, r *Results) { r.Benchmarks = nil }, 0, "did not measure"},
		"another host":              {func(_, r *Results) { r.Environment.CPUs = 64 }, 0, "environments differ"},
		"another driver":            {func(_, r *Results) { r.Environment.Driver = "hostpath" }, 0, "hostpath"},
		"an unfinished run":         {func(_, r *Results) { r.Error = "no engine" }, 2, "did not finish"},
		"an empty run":              {func(_, r *Results) { *r = Results{} }, 2, "ran in both"},
		"an invalid baseline": {func(r, _ *Results) {
			multiply(find(t, r, idleBound), 0.1)
			find(t, r, idleBound).Invalid = "lag"
		}, 0, "invalid"},
		"a change below the floor": {func(a, b *Results) {
			multiply(find(t, a, idleBound), 0.02)
			multiply(find(t, b, idleBound), 0.04)
		}, 0, "+100%"},
		"conflicts under late binding": {func(_, r *Results) {
			find(t, r, "bench-zone-conflict conflict mode=WaitForFirstConsumer").Samples = find(t, r, "bench-zone-conflict conflict mode=Immediate").Samples
		}, 1, "REGRESSED"},
		"lucky evictions":            {func(r, _ *Results) { multiply(find(t, r, "bench-evict event period=1s"), 0.01) }, 0, "within noise"},
		"evictions beyond the model": {scaled("bench-evict event period=1s", 100), 1, "REGRESSED"},
		"conflicts by chance":        {func(r, _ *Results) { multiply(find(t, r, "bench-zone-conflict conflict mode=Immediate"), 0) }, 0, " pt"},
		"many samples in one group": {func(a, b *Results) {
			find(t, a, idleBound).Groups, find(t, b, idleBound).Groups = make([]int, 30), make([]int, 30)
			multiply(find(t, b, idleBound), 1.5)
		}, 0, "30 in 1 group"},
	} {
		t.Run(name, func(t *testing.T) {
			before, after := generated(1), generated(1)
			tc.change(before, after)
			c := Compare(before, after)
			if c.ExitCode() != tc.code || c.Regressed() != (tc.code == 1) {
				t.Errorf("exit %d, regressed %t, want exit %d", c.ExitCode(), c.Regressed(), tc.code)
			}
			var text, markdown, page strings.Builder
			must(t, c.Text(&text))
			must(t, c.Markdown(&markdown))
			must(t, c.HTML(&page))
			contains(t, text.String(), tc.says)
			contains(t, markdown.String(), tc.says)
			contains(t, strings.ReplaceAll(page.String(), "&#43;", "+"), tc.says)
		})
	}
}

func TestAComparisonLeadsWithWhatItCouldJudge(t *testing.T) {
	before, after := load(t, "testdata/version-1.json"), load(t, "testdata/version-1.json")
	multiply(find(t, after, idleBound), 2)
	multiply(find(t, after, "bench-bind-burst all-bound claims=100"), 3)
	after.Environment.CPUs++
	c := Compare(before, after)
	var text, markdown, page strings.Builder
	must(t, c.Text(&text))
	must(t, c.Markdown(&markdown))
	must(t, c.HTML(&page))
	for _, out := range []string{text.String(), markdown.String()} {
		rest := out
		for _, want := range []string{"Claim to Bound (Immediate) went from 84.6 ms to 169 ms (+100%)", "Series that were judged", "worth a look", "claims=100", "CPUs"} {
			var found bool
			if _, rest, found = strings.Cut(rest, want); !found {
				t.Fatalf("%q is missing or out of order in:\n%s", want, out)
			}
		}
		contains(t, out, "Judged 3 of 72 series, which leaves 26 with too few samples and 43 only for information. Use --full")
		if n := strings.Count(out, string(tooFew)); n != 2 {
			t.Errorf("want %q in the summary and the one row that moved, got it %d times in:\n%s", tooFew, n, out)
		}
	}
	contains(t, page.String(), "<summary>The other series (68)", "bench-lifecycle restore")
}
