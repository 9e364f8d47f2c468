// Package soak describes the rounds of random operations that `plimsoll soak` runs: how they are drawn, stored and cut down.
// It needs no cluster.
package soak

import (
	"fmt"
	"slices"
	"strings"

	"github.com/plimsoll/plimsoll/csiwire"
)

// Action is what an operation does.
type Action string

// The actions. Each that gives a pod a volume first expects it to hold what was last synced.
const (
	Create         Action = "create"
	CreateBlock    Action = "create-block"
	Write          Action = "write"
	Remount        Action = "remount"
	Move           Action = "move"
	Expand         Action = "expand"
	Snapshot       Action = "snapshot"
	Restore        Action = "restore"
	Clone          Action = "clone"
	Delete         Action = "delete"
	DeleteSnapshot Action = "delete-snapshot"
)

// Fault is something that is broken during a step.
type Fault string

// The faults. The kubelet restarts before the step's operations, since commands in pods need it.
const (
	KillNodePlugins Fault = "kill-node-plugins"
	KillControllers Fault = "kill-controllers"
	RestartKubelets Fault = "restart-kubelets"
)

var faults = []Fault{KillNodePlugins, KillControllers, RestartKubelets}

// Operation acts on the volume or snapshot On, and creates the one named New.
type Operation struct {
	Action Action `json:"action"`
	On     string `json:"of,omitempty"`
	New    string `json:"new,omitempty"`
}

func (o Operation) String() string {
	text := strings.TrimSpace(string(o.Action) + " " + o.On)
	if o.New != "" {
		text += " as " + o.New
	}
	return text
}

// Step is operations that run side by side, none of them on the same object.
type Step struct {
	Fault      Fault       `json:"fault,omitempty"`
	Operations []Operation `json:"operations"`
}

// Round is steps that start with no volume. What they leave is read once more, and deleted.
type Round struct {
	// Proxy is the mode of the CSI proxy, or "" for none.
	Proxy csiwire.Mode `json:"proxy,omitempty"`
	Steps []Step       `json:"steps"`
}

// Size counts the operations.
func (r Round) Size() (n int) {
	for _, step := range r.Steps {
		n += len(step.Operations)
	}
	return n
}

func (r Round) String() string {
	var parts []string
	if r.Proxy != "" {
		parts = append(parts, fmt.Sprintf("with the proxy set to %s", r.Proxy))
	}
	for _, step := range r.Steps {
		var together []string
		if step.Fault != "" {
			together = append(together, string(step.Fault))
		}
		for _, o := range step.Operations {
			together = append(together, o.String())
		}
		parts = append(parts, strings.Join(together, " + "))
	}
	return strings.Join(parts, "; ")
}

type kind int

const (
	nothing kind = iota
	volume
	snapshot
	deleted
)

// signature gives what an action takes and what it creates.
func (a Action) signature() (on, creates kind, known bool) {
	switch a {
	case Create, CreateBlock:
		return nothing, volume, true
	case Write, Remount, Move, Expand, Delete:
		return volume, nothing, true
	case Snapshot:
		return volume, snapshot, true
	case Clone:
		return volume, volume, true
	case Restore:
		return snapshot, volume, true
	case DeleteSnapshot:
		return snapshot, nothing, true
	}
	return nothing, nothing, false
}

// objects has what each name stands for so far.
type objects map[string]kind

// apply reports whether the operation can be done, and if so notes what it does.
func (all objects) apply(o Operation) bool {
	on, creates, known := o.Action.signature()
	if !known || all[o.On] != on || (o.On == "") != (on == nothing) || (o.New == "") != (creates == nothing) || all[o.New] != nothing {
		return false
	}
	if o.New != "" {
		all[o.New] = creates
	}
	if o.Action == Delete || o.Action == DeleteSnapshot {
		all[o.On] = deleted
	}
	return true
}

// keep returns the round with the operations that are wanted and can still be done, and no step that is then empty.
func (r Round) keep(wanted func(step int, o Operation) bool) Round {
	kept, all := Round{Proxy: r.Proxy}, objects{}
	for i, step := range r.Steps {
		step.Operations = slices.DeleteFunc(slices.Clone(step.Operations), func(o Operation) bool { return !wanted(i, o) || !all.apply(o) })
		if len(step.Operations) > 0 || step.Fault != "" {
			kept.Steps = append(kept.Steps, step)
		}
	}
	return kept
}
