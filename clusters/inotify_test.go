package clusters

import (
	"fmt"
	"strings"
	"testing"

	"github.com/plimsoll/plimsoll/clusters/engine"
)

func TestInotifyFinding(t *testing.T) {
	for _, tc := range []struct {
		state          inotify
		seen           string
		limited, fatal bool
	}{
		{inotify{}, "unknown", false, false},
		{inotify{limit: 48, cgroupV2: true}, "the smallest cluster needs about 57", true, true},
		{inotify{limit: 48}, "enough for about 3 nodes", true, false},
		{inotify{limit: 128, cgroupV2: true}, "enough for about 6 nodes", true, false},
		{inotify{limit: 1024, cgroupV2: true}, "1024", false, false},
	} {
		if f := tc.state.finding(); !strings.HasSuffix(f.Seen, tc.seen) || (f.Remedy != "") != tc.limited || f.Fatal != tc.fatal {
			t.Errorf("%+v gave %+v", tc.state, f)
		}
	}
}

func TestAClusterMustFitTheFreeInotifyInstances(t *testing.T) {
	for _, tc := range []struct {
		state inotify
		nodes int
		want  string
	}{
		{inotify{128, 20, true}, 4, ""},
		{inotify{128, 0, true}, 7, "7 nodes need about 137, and 128 of the 128 are free"},
		{inotify{128, 90, true}, 4, "38 of the 128 are free"},
		{inotify{128, 0, false}, 7, ""},
		{inotify{}, 4, ""},
	} {
		wantRefusal(t, tc, tc.state.checkFits(tc.nodes), tc.want)
	}
}

func TestMaxParallel(t *testing.T) {
	c := &Cluster{Name: "c", Engine: engine.Docker}
	for _, tc := range []struct {
		node, used string
		want       int
		refusal    string
	}{
		{"128 tmpfs", "127", 0, ""},
		{"128 cgroup2fs", "90", 7, ""},
		{"128 cgroup2fs", "124", 1, ""},
		{"1024 cgroup2fs", "90", 231, ""},
		{"128 cgroup2fs", "125", 0, "max_user_instances=1024"},
		{"128 cgroup2fs", "", 0, "cannot read"},
		{"", "90", 0, "cannot read"},
	} {
		fakeEngine(t, engine.Docker, fmt.Sprintf(`if [ "$1" = exec ]; then printf '%%s\n' %s; else echo %s; fi`, tc.node, tc.used))
		got, err := c.MaxParallel(t.Context())
		if wantRefusal(t, tc, err, tc.refusal); got != tc.want {
			t.Errorf("%+v gave %d", tc, got)
		}
	}
}
