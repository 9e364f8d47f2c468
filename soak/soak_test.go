package soak

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

var everything = Offer{
	Actions: []Action{Create, CreateBlock, Write, Remount, Move, Expand, Snapshot, Restore, Clone, Delete, DeleteSnapshot},
	Faults:  []Fault{KillNodePlugins, KillControllers, RestartKubelets}, Proxy: true,
}

func TestADrawnRoundKeepsToItsOfferAndReplays(t *testing.T) {
	path := filepath.Join(t.TempDir(), "replay.yaml")
	for _, offer := range []Offer{everything, {Actions: []Action{Create, Write, Remount, Delete}}} {
		for n := range 50 {
			round := Draw(7, n, offer)
			if err := Save(path, round); err != nil {
				t.Fatal(err)
			}
			if loaded, err := Load(path); err != nil || loaded.String() != Draw(7, n, offer).String() || round.String() == Draw(8, n, offer).String() {
				t.Fatalf("round %d is %s, and came back as %s, %v", n, round, loaded, err)
			}
			if slices.ContainsFunc(round.operations(), func(o Operation) bool { return !slices.Contains(offer.Actions, o.Action) }) || !offer.Proxy && round.Proxy != "" {
				t.Fatalf("round %d has what was not offered: %s", n, round)
			}
		}
	}
}

// cloneAfterMove stands for a driver that fails a clone of a volume that has moved.
func cloneAfterMove(r Round) *Operation {
	moved := map[string]bool{}
	for _, o := range r.operations() {
		if moved[o.On] = moved[o.On] || o.Action == Move; o.Action == Clone && moved[o.On] {
			return &o
		}
	}
	return nil
}

func TestShrinkLeavesOnlyWhatTheFailureNeeds(t *testing.T) {
	shrunk := 0
	for n := range 50 {
		round := Draw(1, n, everything)
		found := cloneAfterMove(round)
		if found == nil {
			continue
		}
		for _, culprit := range []*Operation{found, nil} {
			shrunk++
			small := Shrink(round, culprit, func(r Round) bool { return cloneAfterMove(r) != nil })
			// All else that stays is the line of descent of the volume that moves.
			idle := slices.ContainsFunc(small.operations(), func(o Operation) bool { return o.New == "" && o.Action != Move })
			if cloneAfterMove(small) == nil || idle || small.Proxy != "" || len(small.Steps) != small.Size() || (file{1, small}).check() != nil {
				t.Errorf("%s\nshrank to %s", round, small)
			}
		}
	}
	if shrunk == 0 {
		t.Error("no round had the failure")
	}
}

func TestLoad(t *testing.T) {
	const create = "{operations: [{action: create, new: a}]}"
	for text, want := range map[string]string{
		"\ufeff# saved on Windows\r\nVersion: 1\r\nsteps:\r\n- " + create + "\r\n": "",
		"{version: 2, steps: [" + create + "]}":                                    "version must be 1",
		"{version: 1}":                                                             "1 to 500 operations",
		"{version: 1, stpes: []}":                                                  `unknown field "stpes"`,
		"{version: 1, steps: [{operations: [{action: write, of: a}]}]}":            `step 1: "write a"`,
		"{version: 1, steps: [" + create + ", {fault: flood}]}":                    `step 2: there is no fault "flood"`,
		"{version: 1, steps: [" + create + ", {operations: [{action: write, of: a}, {action: delete, of: a}]}]}": "two of its operations are on a",
		strings.Repeat("#", mostBytes+1): "larger than 1 MiB",
	} {
		path := filepath.Join(t.TempDir(), "replay.yaml")
		if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
		if _, err := Load(path); (err == nil) != (want == "") || err != nil && !strings.Contains(err.Error(), want) {
			t.Errorf("%.80q gave %v, want %q", text, err, want)
		}
	}
}

func TestWhatIsLeftOutIsNeverDrawn(t *testing.T) {
	offer, err := everything.Without([]string{"Create-Block", "kill-node-plugins", "proxy"})
	if err != nil {
		t.Fatal(err)
	}
	for n := range 50 {
		if text := Draw(7, n, offer).String(); strings.Contains(text, "block") || strings.Contains(text, "node-plugins") || strings.Contains(text, "proxy") {
			t.Fatalf("round %d is %s", n, text)
		}
	}
	if _, err := everything.Without([]string{"create"}); err == nil {
		t.Error("a soak may go without create")
	}
}

func TestStepsThatNeverRanAreDropped(t *testing.T) {
	round := Draw(7, 1, everything)
	if got := round.Until(&round.Steps[0].Operations[1]); len(got.Steps) != 1 || len(round.Until(nil).Steps) != steps {
		t.Errorf("it was cut to %s", got)
	}
}
