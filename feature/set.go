package feature

import (
	"cmp"
	"slices"
)

// Set is the features that a run has. It starts empty, so a check runs only where something has shown that it can.
// It is filled before the checks start, and only read after that.
type Set struct {
	offered map[Feature]bool
	reasons map[Feature]reason
}

type reason struct {
	text       string
	untestable bool
}

// Add offers features, but for any that are marked, now or later.
func (s *Set) Add(features ...Feature) {
	if s.offered == nil {
		s.offered = map[Feature]bool{}
	}
	for _, f := range features {
		s.offered[f] = true
	}
}

// AddIf offers features if ok, and otherwise marks them unsupported.
func (s *Set) AddIf(ok bool, otherwise string, features ...Feature) {
	if ok {
		s.Add(features...)
	} else {
		s.MarkUnsupported(otherwise, features...)
	}
}

// MarkUnsupported records why the cluster or the driver does not offer features. The first reason given stands.
func (s *Set) MarkUnsupported(why string, features ...Feature) { s.mark(reason{text: why}, features) }

// MarkUntestable is MarkUnsupported for features that the driver may well have, but that the user's
// permissions or the host keep from being tested. A required profile cannot go without them.
func (s *Set) MarkUntestable(why string, features ...Feature) { s.mark(reason{why, true}, features) }

func (s *Set) mark(why reason, features []Feature) {
	if s.reasons == nil {
		s.reasons = map[Feature]reason{}
	}
	for _, f := range features {
		if !s.Marked(f) {
			s.reasons[f] = why
		}
	}
}

// Marked reports whether a reason is recorded against f.
func (s *Set) Marked(f Feature) bool {
	_, marked := s.reasons[f]
	return marked
}

// Has reports whether f is offered.
func (s *Set) Has(f Feature) bool { return s.offered[f] && !s.Marked(f) }

// UnsupportedReason says why the first of features that is not offered is not, or is "" if all are.
func (s *Set) UnsupportedReason(features ...Feature) string {
	for _, f := range features {
		if !s.Has(f) {
			return cmp.Or(s.reasons[f].text, "nothing shows that the cluster offers "+string(f))
		}
	}
	return ""
}

// Untestable reports whether some of features are not offered, and all of those are marked untestable.
func (s *Set) Untestable(features ...Feature) bool {
	missing := slices.DeleteFunc(slices.Clone(features), s.Has)
	return len(missing) > 0 && !slices.ContainsFunc(missing, func(f Feature) bool { return !s.reasons[f].untestable })
}
