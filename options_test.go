package plimsoll

import (
	"testing"

	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/plimsoll/plimsoll/config"
)

func TestWhatIsChosen(t *testing.T) {
	for _, c := range []struct {
		options          Options
		check, benchmark bool
	}{
		{Options{}, true, true},
		{Options{Focus: "^reclaim-"}, true, false},
		{Options{Focus: "retain|idle", Skip: "^reclaim-"}, false, true},
		// On another's cluster a benchmark must be asked for.
		{Options{Kubeconfig: "k"}, true, false},
		{Options{Kubeconfig: "k", Focus: "retain|idle"}, true, false},
		{Options{Kubeconfig: "k", Focus: "^bench-"}, false, true},
		{Options{Kubeconfig: "k", Benchmarks: true}, true, true},
	} {
		j, err := newJob(c.options)
		if err != nil {
			t.Fatal(err)
		}
		j.close()
		if check, benchmark := j.skips["reclaim-retain"], j.skips["bench-bind-idle"]; (check == "") != c.check || (benchmark == "") != c.benchmark {
			t.Errorf("%+v skips the check for %q, and the benchmark for %q", c.options, check, benchmark)
		}
	}
}

func TestStorageCapIsCountedInWholeClaims(t *testing.T) {
	// Zero units is no cap, so a cap below one claim must not round to it.
	for storage, want := range map[string]int{"0": 0, "512Mi": -1, "1Gi": 1, "2560Mi": 2} {
		j := &job{config: config.Default()}
		if got := j.limits(defaults{limits: config.Limits{Storage: resource.MustParse(storage)}}, resource.MustParse("1Gi")); got.Units != want {
			t.Errorf("%s is %d units, want %d", storage, got.Units, want)
		}
	}
}
