package bench

import (
	"slices"
	"strconv"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/plimsoll/plimsoll/fixtures"
	"github.com/plimsoll/plimsoll/fixtures/pods"
	"github.com/plimsoll/plimsoll/kube"
)

const (
	oomKilled = "OOMKilled"
	crashLoop = "CrashLoopBackOff"
	// exitKilled is the exit code of a process ended by SIGKILL.
	exitKilled = 137
)

func stateOf(pod *corev1.Pod) string { return kube.StateName(pods.MainStatus(pod).State) }

// wasOOMKilled allows for a runtime that sees the exit before the kernel's notice. Nothing else kills our writers.
func wasOOMKilled(end *corev1.ContainerStateTerminated) bool {
	return end.Reason == oomKilled || end.Reason == "Error" && end.ExitCode == exitKilled
}

// failedAgain reports whether a container's replacement has died, or could not start.
func failedAgain(pod *corev1.Pod) bool {
	s := pods.MainStatus(pod)
	if waiting := s.State.Waiting; waiting != nil && slices.Contains([]string{"RunContainerError", "CreateContainerError"}, waiting.Reason) {
		return true
	}
	return s.RestartCount > 1 || s.RestartCount == 1 && (s.State.Terminated != nil || stateOf(pod) == crashLoop)
}

type state struct {
	name string
	at   time.Time
}

// statesEntered lists the container's changes of state between two times, up to the first CrashLoopBackOff.
func statesEntered(changes []fixtures.Change[*corev1.Pod], start, end time.Time) []state {
	var states []state
	present, ended := "Running", false
	enter := func(name string, at time.Time) {
		if name != present && present != crashLoop {
			states, present = append(states, state{name, at}), name
		}
	}
	for _, change := range changes {
		if change.At.Before(start) || change.At.After(end) {
			continue
		}
		if first := pods.EarliestEnd(change.Object); first != nil && !ended {
			enter(first.Reason, change.At)
			ended = true
		}
		enter(stateOf(change.Object), change.At)
	}
	return states
}

// progress reads a writer's output, in which each line that is a number says how many MiB it has written.
func progress(output string) (written int) {
	for line := range strings.Lines(output) {
		if n, err := strconv.Atoi(strings.TrimSpace(line)); err == nil {
			written = max(written, n)
		}
	}
	return written
}
