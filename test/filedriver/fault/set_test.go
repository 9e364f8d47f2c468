package fault

import "testing"

func TestSuffixNarrows(t *testing.T) {
	for text, want := range map[string][3]bool{
		"":                          {false, false, false},
		"noexec":                    {false, false, false},
		"noexec, reformats":         {true, true, true},
		"reformats:block":           {true, false, false},
		"reformats:filesystem":      {false, true, true},
		"reformats:ext4,noexec:xfs": {false, true, false},
	} {
		set, err := Parse(text)
		got := [3]bool{set.Has(Reformats, Block), set.Has(Reformats, Ext4), set.Has(Reformats, XFS)}
		if err != nil || got != want {
			t.Errorf("%q: block, ext4 and xfs have it: got %v, %v, want %v", text, got, err, want)
		}
	}
}

func TestParseRefuses(t *testing.T) {
	for _, text := range []string{"nonsense", "noexec,", "noexec:", "noexec:btrfs", ":block"} {
		if _, err := Parse(text); err == nil {
			t.Errorf("%q was accepted", text)
		}
	}
}
