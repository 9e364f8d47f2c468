package yamlfile

import (
	"cmp"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
	"go.yaml.in/yaml/v3"
)

// Tolerant is a struct in which an unknown key may be only a warning.
type Tolerant interface {
	// Tolerates is given the known key that the unknown one resembles, or "".
	Tolerates(nearest string) bool
}

// Entries are the entries of a mapping whose keys are the user's own.
func (d *Decoder) Entries(n Node) []Node {
	if n.Given() && n.value.Kind != yaml.MappingNode {
		d.Refuse(n, "want keys and values, written as \"key: value\", got %s", n)
		return nil
	}
	return n.Children
}

// Match gives the entries of a mapping by the one of keys that each spells, and reports the others. tolerant may be nil.
func (d *Decoder) Match(n Node, keys []string, tolerant Tolerant) map[string]Node {
	matched := map[string]Node{}
	for _, entry := range d.Entries(n) {
		key, exact := nearest(entry.Key, keys)
		var hint string
		if key != "" {
			hint = "; did you mean " + key + "?"
		}
		switch first, repeated := matched[key]; {
		case exact && repeated:
			d.Refuse(entry, "this key is already on line %d", first.start.Line)
		case exact:
			matched[key] = entry
		case tolerant != nil && tolerant.Tolerates(key):
			d.Warn(entry, "unknown key, not used%s", hint)
		default:
			d.Refuse(entry, "unknown key%s", cmp.Or(hint, "; the keys here are "+strings.Join(slices.Sorted(slices.Values(keys)), ", ")))
		}
	}
	return matched
}

// SameWord reports whether a and b differ only in letter case, hyphens, underscores and spaces.
func SameWord(a, b string) bool { return fold(a) == fold(b) }

var separators = strings.NewReplacer("-", "", "_", "", " ", "")

func fold(word string) string { return strings.ToLower(separators.Replace(word)) }

// nearest finds the name that word is, or failing that one that it may be a slip for.
func nearest(word string, names []string) (name string, exact bool) {
	word = fold(word)
	least := 1 + min(2, len(word)/3)
	for _, candidate := range names {
		if distance := levenshtein.ComputeDistance(word, fold(candidate)); distance < least {
			name, least = candidate, distance
		}
	}
	return name, least == 0
}
