package bench

import (
	"slices"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/plimsoll/plimsoll/fixtures"
)

var (
	running = corev1.ContainerState{Running: &corev1.ContainerStateRunning{}}
	killed  = corev1.ContainerState{Terminated: &corev1.ContainerStateTerminated{Reason: oomKilled, ExitCode: exitKilled}}
)

func waiting(reason string) corev1.ContainerState {
	return corev1.ContainerState{Waiting: &corev1.ContainerStateWaiting{Reason: reason}}
}

func podIn(now, last corev1.ContainerState, restarts int32) *corev1.Pod {
	return &corev1.Pod{Status: corev1.PodStatus{ContainerStatuses: []corev1.ContainerStatus{
		{Name: "main", State: now, LastTerminationState: last, RestartCount: restarts},
	}}}
}

func TestStatesEntered(t *testing.T) {
	var none corev1.ContainerState
	start := time.Now()
	at := func(second int) time.Time { return start.Add(time.Duration(second) * time.Second) }
	for name, c := range map[string]struct {
		pods []*corev1.Pod
		want []state
	}{
		"a loop": {
			[]*corev1.Pod{podIn(killed, none, 0), podIn(killed, none, 0), podIn(waiting(crashLoop), killed, 1), podIn(running, killed, 2)},
			[]state{{oomKilled, at(1)}, {crashLoop, at(3)}},
		},
		"a kill that is reported only after the restart": {
			[]*corev1.Pod{podIn(running, none, 0), podIn(running, killed, 1), podIn(running, killed, 1)},
			[]state{{oomKilled, at(2)}, {"Running", at(2)}},
		},
		"a kill that is reported only after the replacement has failed": {
			[]*corev1.Pod{podIn(corev1.ContainerState{Terminated: &corev1.ContainerStateTerminated{Reason: "StartError"}}, killed, 1)},
			[]state{{oomKilled, at(1)}, {"StartError", at(1)}},
		},
		"a change after the window": {
			append(slices.Repeat([]*corev1.Pod{podIn(killed, none, 0)}, 4), podIn(running, killed, 1)),
			[]state{{oomKilled, at(1)}},
		},
	} {
		changes := []fixtures.Change[*corev1.Pod]{{At: at(-1), Object: podIn(waiting("ContainerCreating"), none, 0)}}
		for i, pod := range c.pods {
			changes = append(changes, fixtures.Change[*corev1.Pod]{At: at(i + 1), Object: pod})
		}
		if got := statesEntered(changes, start, at(4)); !slices.Equal(got, c.want) {
			t.Errorf("%s: got %v, want %v", name, got, c.want)
		}
	}
}

func TestFailedAgain(t *testing.T) {
	for i, c := range []struct {
		pod  *corev1.Pod
		want bool
	}{
		{&corev1.Pod{}, false},
		{podIn(killed, corev1.ContainerState{}, 0), false},
		{podIn(running, killed, 1), false},
		{podIn(killed, killed, 1), true},
		{podIn(waiting("RunContainerError"), killed, 0), true},
		{podIn(waiting(crashLoop), killed, 1), true},
		{podIn(running, killed, 2), true},
	} {
		if got := failedAgain(c.pod); got != c.want {
			t.Errorf("case %d: got %v", i, got)
		}
	}
}

func TestProgress(t *testing.T) {
	// A termination message is the end of a log, so its first line may be cut.
	if got := progress("9\n30\n31\nsh: write error: No space left on device\n"); got != 31 {
		t.Errorf("got %d MiB", got)
	}
}
