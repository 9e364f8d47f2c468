package drivers_test

import (
	"context"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/plimsoll/plimsoll"
	"github.com/plimsoll/plimsoll/soak"
	"github.com/plimsoll/plimsoll/test/filedriver"
	"github.com/plimsoll/plimsoll/test/filedriver/fault"
)

// TestSoakFindsPlantedBugs expects each to be found, cut down to a few operations, and found again by a replay.
func TestSoakFindsPlantedBugs(t *testing.T) {
	file := must(filedriver.Prepare(t.Context(), ".", t.TempDir()))(t)
	held := must(plimsoll.Up(t.Context(), plimsoll.Options{Driver: file, Out: t.TempDir(), Progress: display}))(t)
	t.Cleanup(func() { must(0, held.Down(context.Background()))(t) })
	t.Run("no fixed check finds them", func(t *testing.T) {
		var all []string
		for _, planted := range fault.Planted() {
			all = append(all, string(planted))
		}
		variant := must(filedriver.Variant{Faults: strings.Join(all, ",")}.Write(file, t.TempDir()))(t)
		run(t, plimsoll.Options{Held: held, Driver: variant, Skip: "^(bench|emptydir)-", Out: filepath.Join("out", "drivers", t.Name()), Progress: display}).failOnly()
	})
	for _, planted := range fault.Planted() {
		t.Run(string(planted), func(t *testing.T) {
			o := plimsoll.Options{Held: held, Out: filepath.Join("out", "drivers", t.Name()), Progress: display}
			o.Driver = must(filedriver.Variant{Faults: string(planted)}.Write(file, t.TempDir()))(t)

			found := verdicts{must(plimsoll.Soak(t.Context(), o, plimsoll.SoakOptions{For: 15 * time.Minute, Seed: 1}))(t), t}

			contains(t, "the reason", found.failOnly("soak").check("soak").Reason, "to hold")
			if round := must(soak.Load(o.ReplayPath()))(t); round.Size() > 6 {
				t.Errorf("it was cut down only to %s", round)
			}
			replay := o.ReplayPath()
			o.Out = filepath.Join(o.Out, "replay")
			verdicts{must(plimsoll.Soak(t.Context(), o, plimsoll.SoakOptions{Replay: replay}))(t), t}.failOnly("soak")
		})
	}
}
