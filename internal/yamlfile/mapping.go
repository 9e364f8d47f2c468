package yamlfile

import (
	"maps"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
	"go.yaml.in/yaml/v3"
)

// Keys gives the reader of each key of a mapping. Keys match whatever their
// letter case, hyphens and underscores. One with no value is as if left out.
type Keys map[string]Reader

// Strict reads a mapping and refuses any other key.
func (k Keys) Strict() Reader {
	return k.Else(func(v Value, nearest string) error {
		if nearest != "" {
			return v.Errorf("unknown key; did you mean %s?", nearest)
		}
		return v.Errorf("unknown key; the keys here are %s", strings.Join(slices.Sorted(maps.Keys(k)), ", "))
	})
}

// Else reads a mapping and passes any other key to unknown, with the known key that it resembles, or "".
func (k Keys) Else(unknown func(v Value, nearest string) error) Reader {
	names := slices.Sorted(maps.Keys(k))
	return func(v Value) error {
		firstLine := map[string]int{}
		return Each(func(key string, child Value) error {
			name, exact := closest(key, names)
			if !exact {
				return unknown(child, name)
			}
			if line, repeated := firstLine[name]; repeated {
				return child.Errorf("this key is already on line %d", line)
			}
			firstLine[name] = child.line
			if child.blank() {
				return nil
			}
			return k[name](child)
		})(v)
	}
}

// Each reads a mapping whose keys are the user's own.
func Each(read func(key string, v Value) error) Reader {
	return func(v Value) error {
		if v.node.Kind != yaml.MappingNode {
			return v.Want("keys and values, written as \"key: value\"")
		}
		var errs []error
		for _, e := range v.entries() {
			errs = append(errs, read(e.key.Value, e.value))
		}
		return join(errs)
	}
}

// Get is the value of exactly this key, if v is a mapping that has it.
func (v Value) Get(key string) Value {
	for _, e := range v.entries() {
		if e.key.Value == key && !e.value.blank() {
			return e.value
		}
	}
	return Value{}
}

type entry struct {
	key   *yaml.Node
	value Value
}

// entries lists a mapping's own keys, then those that "<<" merges in.
func (v Value) entries() []entry {
	if v.node.Kind != yaml.MappingNode {
		return nil
	}
	var all []entry
	for pair := range slices.Chunk(v.node.Content, 2) {
		key, value := resolve(pair[0]), resolve(pair[1])
		if key.ShortTag() != "!!merge" {
			all = append(all, entry{key, Value{v.file, pair[0].Line, v.pathTo(key.Value), value}})
		}
	}
	seen := map[string]bool{}
	return slices.DeleteFunc(append(all, v.merged()...), func(e entry) bool {
		overridden := seen[e.key.Value]
		seen[e.key.Value] = true
		return overridden
	})
}

func (v Value) merged() []entry {
	var all []entry
	for pair := range slices.Chunk(v.node.Content, 2) {
		if resolve(pair[0]).ShortTag() != "!!merge" {
			continue
		}
		for _, source := range mergeSources(pair[1]) {
			all = append(all, Value{v.file, v.line, v.path, resolve(source)}.entries()...)
		}
	}
	return all
}

func mergeSources(node *yaml.Node) []*yaml.Node {
	if node = resolve(node); node.Kind == yaml.SequenceNode {
		return node.Content
	}
	return []*yaml.Node{node}
}

func (v Value) pathTo(key string) string {
	// Quotes show an empty key, and the invisible characters that make a key look right.
	if quoted := Quote(key); key == "" || quoted != `"`+key+`"` {
		key = quoted
	}
	if v.path == "" {
		return key
	}
	return v.path + "." + key
}

var separators = strings.NewReplacer("-", "", "_", "", " ", "")

func fold(name string) string { return strings.ToLower(separators.Replace(name)) }

// closest finds the name that word is, or failing that one that it may be a slip for.
func closest(word string, names []string) (name string, exact bool) {
	word = fold(word)
	least := 1 + min(2, len(word)/3)
	for _, candidate := range names {
		if distance := levenshtein.ComputeDistance(word, fold(candidate)); distance < least {
			name, least = candidate, distance
		}
	}
	return name, least == 0
}
