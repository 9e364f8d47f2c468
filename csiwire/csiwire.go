// Package csiwire holds what the programs that reach a driver's CSI sockets on a node share with the checks that start them.
// They talk through files in one directory that every node sees.
package csiwire

import "time"

// Mode is what the proxy does to the calls that change something.
type Mode string

// The modes.
const (
	// Pass only records.
	Pass Mode = "pass"
	// Repeat sends each call that succeeded a second time.
	Repeat Mode = "repeat"
	// Lose answers the first of each call that succeeded with DeadlineExceeded, so that its caller repeats it.
	Lose Mode = "lose"
	// Delay holds each reply back, and sends the call again while it is under way, as a caller that timed out would.
	Delay Mode = "delay"
)

// Rule is a kind of demand that the CSI specification makes of an answer.
type Rule string

// The rules.
const (
	Idempotency    Rule = "idempotency"
	ErrorCodes     Rule = "error-codes"
	RequiredFields Rule = "required-fields"
	Sizes          Rule = "sizes"
)

// Violation is one way in which an answer broke a rule.
type Violation struct {
	Rule Rule
	Text string
}

// Call is one call that reached the driver. It has no more of the request than its subject, and so no secret.
type Call struct {
	Started  time.Time
	Duration time.Duration
	Node     string
	Method   string
	// Subject is the name or the id of the volume or snapshot.
	Subject string
	// Code is the gRPC code's name, and Message has the request's secrets taken out.
	Code, Message string
	// Injected says what the proxy did to it, if anything.
	Injected   string
	Violations []Violation
}

// Endpoint is a socket in the directory that leads to one of the driver's.
type Endpoint struct {
	Socket string
	// Controller and Node say which services it has.
	Controller, Node bool
}

// Started is what the proxy for one pod writes once it serves.
type Started struct {
	Endpoints []Endpoint
	// Restarted counts the sidecars that it killed, so that they connect anew.
	Restarted int
	Error     string
}

// The files that the proxy for a pod writes have the pod's UID as their name, with these endings.
const (
	StartedSuffix = ".started"
	CallsSuffix   = ".calls"
)

// SanityJob is what csi-sanity is to run on.
type SanityJob struct {
	NodeSocket, ControllerSocket string
	// PodDir is the kubelet's directory for a running pod, in which volumes are published.
	PodDir string
	Size   int64
	// These have the shape that CSI gives them.
	Parameters, SnapshotParameters, MutableParameters map[string]string
}

// SanitySpec is how one of csi-sanity's tests ended. It leaves out those that it skipped.
type SanitySpec struct {
	// Group is the test's outermost container, such as "Node Service".
	Group, Name string
	// Failure is "" if it passed.
	Failure string
}
