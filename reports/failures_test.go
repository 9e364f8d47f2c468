package reports

import (
	"fmt"
	"testing"

	"github.com/google/go-cmp/cmp"
)

// denied is a run with 16 failures, of which 12 met one error through different commands, pods and paths.
func denied() *Results {
	r := generated(1)
	for i := range 16 {
		c := &r.Checks[i]
		c.Status, c.Subject = Failed, Driver
		c.Expected = fmt.Sprintf(`"dd of=/data/%c" to succeed in Pod %s-pod1`, 'a'+i, c.ID)
		c.Seen = fmt.Sprintf("exit 1: dd: can't open '/data/%c': Permission denied", 'a'+i)
		if i < 4 {
			c.Subject, c.Expected, c.Seen = Kubernetes, "the claim's phase to be Bound", []string{"Lost", "Pending", "gone", "empty"}[i]
		}
		c.Reason = "expected " + c.Expected + "; saw " + c.Seen
	}
	return r
}

func TestAComplaintIsTheErrorAlone(t *testing.T) {
	for seen, want := range map[string]string{
		"exit 1: dd: can't open '/data/a': Permission denied\n0+0 records in": "Permission denied",
		"open /data/a: permission denied":                                     "Permission denied",
		"exit 2: mount: /data: wrong fs type":                                 "wrong fs type",
		"exit 137: ":                                                          "A command ended with exit code 137",
		"phase Pending, its claim c (phase Pending, last event Warning ProvisioningFailed: rpc error: code = Internal desc = no pool), " +
			"last event Warning FailedScheduling: unbound": "Internal: no pool",
		"last event Warning FailedMount: rpc error: code = Unknown desc = rpc error: code = NotFound desc = gone (the driver refused it)": "NotFound: gone",
		"phase Pending, last event Warning FailedScheduling: no node fits":                                                                "FailedScheduling: no node fits",
		`last event Warning Failed: "no group: rpc error: code = Internal desc = no pool"`:                                                "Internal: no pool",
		"false": "Expected it; saw false",
	} {
		if got := (Check{Expected: "it", Seen: seen}).complaint(); got != want {
			t.Errorf("of %q: got %q, want %q", seen, got, want)
		}
	}
}

func TestFailuresAreGroupedByCause(t *testing.T) {
	refused := func(id, volume string, subject Subject) Check {
		return Check{ID: id, Status: Failed, Subject: subject, Seen: "rpc error: code = Internal desc = no room for " + volume}
	}
	known := refused("known", "pvc-3", Driver)
	known.KnownFailure = "planned"
	var got []string
	for _, c := range (checks{
		known, {ID: "bench-wipe", Status: Failed, Reason: "the watch lagged"},
		refused("a", "pvc-1f", Kubernetes), refused("b", "pvc-2e", Driver),
		{ID: "mount", Status: Failed, Subject: Driver}, {Status: Skipped, BlockedBy: "mount"}, {Status: Skipped, BlockedBy: "mount"},
		{ID: "alike", Status: Failed, Subject: Driver},
	}).causes() {
		got = append(got, fmt.Sprintf("%s | %s | %s | %t", c.Whose(), c.Reach(), c.Text, c.Known()))
	}
	if diff := cmp.Diff([]string{
		"driver | mount, which stopped 2 more | No reason was given | false",
		"driver 1, Kubernetes 1 | 2 checks | Internal: no room for pvc-1f, and the like | false",
		"benchmark | bench-wipe | the watch lagged | false",
		"driver | alike | No reason was given | false",
		"driver | known | planned | true",
	}, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}
