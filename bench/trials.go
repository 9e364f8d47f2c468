package bench

import (
	"fmt"
	"iter"
	"slices"
	"strings"
	"time"
)

// leastTrials are made whatever the time budget.
const leastTrials = 3

// plan is one part of a benchmark while it runs.
type plan struct {
	name          string
	done, planned int
}

// Trials yields the number of each of n trials. It shows how many are done, under a name, and keeps to Options.TimeBudget.
func (b *B) Trials(name string, n int) iter.Seq[int] {
	return func(yield func(int) bool) {
		for first := range b.batches(name, n, 1, b.Options.TimeBudget) {
			if !yield(first) {
				return
			}
		}
	}
}

// warmTrials is Trials after a WarmUp.
func (b *B) warmTrials(name string, n int) iter.Seq[int] {
	return func(yield func(int) bool) {
		if yield(WarmUp) {
			b.Trials(name, n)(yield)
		}
	}
}

// batches is Trials for those that run together, up to most at a time. It yields the number of a batch's first trial, and its size.
func (b *B) batches(name string, n, most int, budget time.Duration) iter.Seq2[int, int] {
	return func(yield func(first, size int) bool) {
		p, started := &plan{name: name, planned: n}, time.Now()
		b.replan(func() { b.plans = append(b.plans, p) })
		defer b.replan(func() { b.plans = slices.DeleteFunc(b.plans, func(other *plan) bool { return other == p }) })
		for p.done < n {
			size := min(most, p.affordable(time.Since(started), budget))
			if size == 0 {
				b.Notef("%s: %d of %d trials were made, to keep within %s. --full, or samples in the configuration, makes them all.", name, p.done, n, budget)
				return
			}
			if !yield(p.done, size) {
				return
			}
			b.replan(func() { p.done += size })
		}
	}
}

// affordable is how many more trials fit in the budget, at the pace so far.
func (p *plan) affordable(spent, budget time.Duration) int {
	left := p.planned - p.done
	switch {
	case budget == 0:
		return left
	case p.done == 0:
		return min(left, 2*leastTrials) // Enough to learn the pace from.
	}
	return min(left, max(0, leastTrials-p.done, int(float64(p.done)*float64(budget-spent)/float64(spent))))
}

func (b *B) replan(change func()) {
	b.mu.Lock()
	defer b.mu.Unlock()
	change()
	var parts []string
	for _, p := range b.plans {
		parts = append(parts, fmt.Sprintf("%s: %d of %d trials", p.name, p.done, p.planned))
	}
	b.show(strings.Join(parts, ", "))
}
