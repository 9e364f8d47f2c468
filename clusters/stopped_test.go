package clusters

import (
	"testing"

	"github.com/plimsoll/plimsoll/clusters/engine"
)

func TestStoppedNodesAreNamed(t *testing.T) {
	c := &Cluster{Name: "c", Engine: engine.Docker}
	c.Config.Cluster.Workers = 2
	for running, want := range map[string]string{
		"c-worker2 c-worker c-control-plane": "",
		"c-control-plane c-worker2":          ": c-worker\nRemedy: run `plimsoll down --name c`",
		"":                                   ": c-control-plane, c-worker, c-worker2\n",
	} {
		fakeEngine(t, engine.Docker, `printf '%s\n' `+running)
		wantRefusal(t, running, c.checkRunning(t.Context()), want)
	}
}
