package yamlfile

import (
	"cmp"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
)

// Only aliases can take a file past valuesPerKiB.
const (
	valuesPerKiB = 512
	maxDepth     = 100
)

// expand fills in n's children, following aliases and "<<". The YAML library's own expansion keeps
// no lines, takes quadratic time over a mapping's keys, and lets aliases multiply a long text.
func (n *Node) expand(depth int, budget *int) error {
	n.value = cmp.Or(n.value.Alias, n.value)
	*budget -= len(n.value.Content) + (len(n.Key)+len(n.value.Value))/64
	line := Node{File: n.File, start: n.start} // The keys that lead here may be a hundred deep.
	switch {
	case *budget < 0:
		return line.Errorf("the file's aliases expand to too many values")
	case depth > maxDepth:
		return line.Errorf("values are nested more than %d deep, or an alias refers to itself", maxDepth)
	case strings.ContainsRune(n.Key+n.value.Value, '\uFFFD'):
		return n.Errorf("the text is not UTF-8: save the file as UTF-8")
	case n.value.Kind == yaml.ScalarNode && n.value.Style&yaml.TaggedStyle != 0 && n.value.Decode(new(any)) != nil:
		return n.Errorf("%s is not a valid %s", n, n.value.Tag)
	}
	for i, child := range n.value.Content {
		if n.value.Kind == yaml.SequenceNode {
			n.Children = append(n.Children, Node{File: n.File, Key: strconv.Itoa(i), parent: n, start: child, value: child})
		} else if i%2 == 0 {
			n.Children = append(n.Children, Node{File: n.File, Key: cmp.Or(child.Alias, child).Value, parent: n, start: child, value: n.value.Content[i+1]})
		}
	}
	for i := range n.Children {
		if err := n.Children[i].expand(depth+1, budget); err != nil {
			return err
		}
	}
	if n.value.Kind == yaml.MappingNode {
		return n.merge()
	}
	return nil
}

// merge checks a mapping's keys, and replaces "<<" with the entries that the mapping does not have itself.
func (n *Node) merge() error {
	var entries, sources []Node
	lines := map[string]int{}
	for _, entry := range n.Children {
		switch {
		case cmp.Or(entry.start.Alias, entry.start).Kind != yaml.ScalarNode:
			return n.Errorf("a key must be plain text; if this is a template, render it first")
		case lines[entry.Key] != 0:
			return entry.Errorf("this key is already on line %d", lines[entry.Key])
		case entry.start.ShortTag() != "!!merge":
			entries = append(entries, entry)
		case entry.value.Kind == yaml.SequenceNode:
			sources = entry.Children
		default:
			sources = []Node{entry}
		}
		lines[entry.Key] = entry.start.Line
	}
	for _, source := range sources {
		if source.value.Kind != yaml.MappingNode {
			return source.Errorf("<< takes keys and values, or an alias of them")
		}
		for _, entry := range source.Children {
			if lines[entry.Key] == 0 {
				lines[entry.Key] = entry.start.Line
				entries = append(entries, entry)
			}
		}
	}
	n.Children = entries
	return nil
}
