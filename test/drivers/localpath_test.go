package drivers_test

import (
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/plimsoll/plimsoll"
	"github.com/plimsoll/plimsoll/driverfile"
	"github.com/plimsoll/plimsoll/feature"
	"github.com/plimsoll/plimsoll/reports"
	"github.com/plimsoll/plimsoll/test/drivers/localpath"
)

// TestLocalPath runs a real provisioner that is not CSI, cannot expand, and serves only WaitForFirstConsumer.
func TestLocalPath(t *testing.T) {
	file := must(localpath.Prepare(t.Context(), ".", t.TempDir()))(t)
	c := up(t, "local-path", file)

	t.Run("the whole suite", func(t *testing.T) {
		// Its client's rate limit makes a claim take 2 s, and a burst of 100 seven minutes.
		config := write(t, "{version: 1, bursts: [10]}")
		v := run(t, c.asOurs(t, plimsoll.Options{Config: config, Require: []string{"core", "ephemeral", "topology"}})).failOnly().
			are(reports.Passed, "", "volume-mount", "reclaim-rebind", "access-rwop", "topology-wffc", "static-rwx", "bench-bind-idle", "bench-bind-burst").
			are(reports.Unsupported, "does not declare", "access-rwx", "access-rox", "expansion-grow", "binding-immediate")
		if got := v.Judge().Profiles; got[reports.Expansion] != reports.VerdictUnsupported || got[reports.Core] != reports.VerdictPassed || got[reports.LVM] != "" {
			t.Errorf("the profiles are %v", got)
		}
		for _, s := range v.Benchmarks {
			if s.Labels[reports.LabelMode] == "Immediate" {
				t.Errorf("%s %s times a mode that the driver refuses", s.ID, s.Metric)
			}
		}
	})
	t.Run("a required profile that it lacks", func(t *testing.T) {
		run(t, c.asOurs(t, plimsoll.Options{Focus: "^expansion-(grow|filesystem|shrink)$", Require: []string{"expansion"}})).failOnly("expansion-grow", "expansion-filesystem")
	})
	t.Run("as an existing cluster with no driver file", func(t *testing.T) {
		v := run(t, c.asExisting(t, plimsoll.Options{StorageClass: "local-path", Require: []string{"core", "ephemeral"}})).failOnly().
			are(reports.Passed, "", "volume-provision", "ephemeral-cleanup", "reclaim-retain", "binding-class-arrives").
			are(reports.Unsupported, "not tried", "volume-block", "binding-immediate")
		contains(t, "the notes", strings.Join(v.Notes, "\n"), "were not tried", "block", "plimsoll probe")
	})
	t.Run("probe", func(t *testing.T) {
		text := must(plimsoll.Probe(t.Context(), c.asExisting(t, plimsoll.Options{StorageClass: "local-path"})))(t)
		expectProbed(t, text, "1Mi", feature.Exec, feature.MultiplePods, feature.ReadWriteOncePod, feature.Topology)
	})
}

func expectProbed(t *testing.T, text []byte, minSize string, want ...feature.Feature) {
	t.Helper()
	driver, warnings, err := driverfile.Load(write(t, string(text)))
	if err != nil || len(warnings) > 0 || !driver.Capabilities.Equal(sets.New(want...)) || driver.MinSize.String() != minSize {
		t.Errorf("want a minimum of %s and %v, got %v, %q and:\n%s", minSize, want, err, warnings, text)
	}
}
