package feature

import "testing"

func TestSet(t *testing.T) {
	for name, c := range map[string]struct {
		fill       func(*Set)
		reason     string
		untestable bool
	}{
		"nothing is offered by default": {func(*Set) {}, "nothing shows that the cluster offers block", false},
		"all are added":                 {func(s *Set) { s.Add(Block); s.AddIf(true, "no", Clone) }, "", false},
		"one is added":                  {func(s *Set) { s.Add(Block); s.AddIf(false, "no clones", Clone) }, "no clones", false},
		"marked, then added":            {func(s *Set) { s.MarkUnsupported("no", Block); s.Add(Block, Clone) }, "no", false},
		"added, then marked":            {func(s *Set) { s.Add(Block, Clone); s.MarkUntestable("denied", Clone) }, "denied", true},
		"the first reason stands":       {func(s *Set) { s.MarkUntestable("denied", Block, Clone); s.MarkUnsupported("no", Block) }, "denied", true},
		"one is absent anyway":          {func(s *Set) { s.MarkUntestable("denied", Block); s.MarkUnsupported("no", Clone) }, "denied", false},
	} {
		var s Set
		c.fill(&s)
		reason, untestable, has := s.UnsupportedReason(Block, Clone), s.Untestable(Block, Clone), s.Has(Block) && s.Has(Clone)
		if reason != c.reason || untestable != c.untestable || has != (c.reason == "") {
			t.Errorf("%s: got the reason %q, untestable %t and offered %t", name, reason, untestable, has)
		}
	}
}
