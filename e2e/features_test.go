package e2e

import (
	"testing"
	"time"
)

func TestOnlyAShortTimeoutWithNoFilterLeavesOutExtendedChecks(t *testing.T) {
	for _, c := range []struct {
		timeout        time.Duration
		filtered, want bool
	}{{10 * time.Minute, false, true}, {10 * time.Minute, true, false}, {20 * time.Minute, false, false}, {0, false, false}} {
		if got := leavesOutExtended(c.timeout, c.filtered); got != c.want {
			t.Errorf("%+v: got %t", c, got)
		}
	}
}
