package engine_test

import (
	"strings"
	"testing"

	"github.com/plimsoll/plimsoll/clusters/engine"
)

func TestDetectSaysWhyEachEngineFails(t *testing.T) {
	t.Setenv("PATH", t.TempDir())
	for setting, want := range map[string]string{
		"":       "here\ndocker: not installed\npodman: not installed",
		"Podman": "here\npodman: not installed",
		"lxc":    `"lxc": set it to docker or podman`,
	} {
		t.Setenv("PLIMSOLL_ENGINE", setting)
		if _, err := engine.Detect(t.Context(), t.TempDir()); err == nil || !strings.HasSuffix(err.Error(), want) {
			t.Errorf("%q gave %v, want %q", setting, err, want)
		}
	}
}

func TestMayRaiseLimits(t *testing.T) {
	for status, want := range map[string]bool{
		"CapEff:\t0000000000000000\nCapBnd:\t000001ffffffffff\n": true,
		"CapEff:\t000001ffffffffff\nCapBnd:\t000001fffeffffff\n": false,
		"": true, // macOS has no such file.
	} {
		if got := engine.MayRaiseLimits(status); got != want {
			t.Errorf("%q gave %t", status, got)
		}
	}
}
