package soak

import (
	"cmp"
	"slices"
)

// Shrink returns a part of a failed round that still fails. The culprit is the operation that failed, if one did.
// Fails runs a round, and must return false once there is no more time.
func Shrink(failed Round, culprit *Operation, fails func(Round) bool) Round {
	try := func(smaller Round) bool {
		if smaller.Size() == 0 || smaller.String() == failed.String() || !fails(smaller) {
			return false
		}
		failed = smaller
		return true
	}
	// Each try takes as long as its round, so the largest cuts come first.
	families := failed.families()
	only := func(root string) Round {
		return failed.keep(func(_ int, o Operation) bool { return families[cmp.Or(o.On, o.New)] == root })
	}
	if culprit != nil {
		try(only(families[cmp.Or(culprit.On, culprit.New)]))
	} else {
		for _, o := range failed.operations() {
			if o.On == "" && try(only(o.New)) {
				break
			}
		}
	}
	try(failed.withoutFaults(func(int) bool { return true }))
	try(Round{Steps: failed.Steps})
	for i := range slices.Backward(failed.Steps) {
		try(failed.withoutFaults(func(step int) bool { return step == i }))
	}
	for i := range slices.Backward(failed.Steps) {
		if i >= len(failed.Steps) {
			continue // It went with an operation that it needed.
		}
		for _, gone := range failed.Steps[i].Operations {
			try(failed.keep(func(step int, o Operation) bool { return step != i || o != gone }))
		}
	}
	return failed
}

// Until returns the round without the steps after the culprit's, which never ran.
func (r Round) Until(culprit *Operation) Round {
	for i, step := range slices.Backward(r.Steps) {
		if culprit != nil && slices.Contains(step.Operations, *culprit) {
			return Round{Proxy: r.Proxy, Steps: r.Steps[:i+1]}
		}
	}
	return r
}

func (r Round) operations() (all []Operation) {
	for _, step := range r.Steps {
		all = append(all, step.Operations...)
	}
	return all
}

// families gives, for each object, the created volume from which it descends.
func (r Round) families() map[string]string {
	roots := map[string]string{}
	for _, o := range r.operations() {
		if o.New != "" {
			roots[o.New] = cmp.Or(roots[o.On], o.New)
		}
	}
	return roots
}

func (r Round) withoutFaults(at func(step int) bool) Round {
	r.Steps = slices.Clone(r.Steps)
	for i := range r.Steps {
		if at(i) {
			r.Steps[i].Fault = ""
		}
	}
	return r.keep(func(int, Operation) bool { return true })
}
