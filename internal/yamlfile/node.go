package yamlfile

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
)

// Node is a value in a file, and knows its place there. The zero Node is one that was left out.
type Node struct {
	File *File
	// Key is the node's key or list index, as it was written.
	Key string
	// Children are the entries of a mapping or the items of a list.
	Children []Node

	parent *Node
	// start is the node's key, or the value itself where it has none.
	start, value *yaml.Node
}

// Given reports whether n is in the file and has a value.
func (n Node) Given() bool { return n.value != nil && n.value.ShortTag() != "!!null" }

// Get is the entry of a mapping whose key is the SameWord as key.
func (n Node) Get(key string) Node {
	if i := slices.IndexFunc(n.Children, func(child Node) bool { return SameWord(child.Key, key) }); i >= 0 {
		return n.Children[i]
	}
	return Node{}
}

// Place is FILE:LINE.
func (n Node) Place() string { return fmt.Sprintf("%s:%d", n.File.Path, n.start.Line) }

// Errorf is an error about n, led by its place and the keys that lead to it.
func (n Node) Errorf(format string, args ...any) error {
	lead := n.Place()
	if path := n.path(); path != "" {
		lead += ": " + strings.TrimPrefix(path, ".")
	}
	return fmt.Errorf("%s: %w", lead, fmt.Errorf(format, args...))
}

func (n Node) path() string {
	switch {
	case n.parent == nil:
		return ""
	case n.Key == "<<", n.parent.Key == "<<" && n.parent.value.Kind == yaml.SequenceNode:
		return n.parent.path()
	case n.parent.value.Kind == yaml.SequenceNode:
		return n.parent.path() + "[" + n.Key + "]"
	case n.Key == "" || Quote(n.Key) != `"`+n.Key+`"`:
		// Quotes show an empty key, and the invisible characters that make a key look right.
		return n.parent.path() + "." + Quote(n.Key)
	}
	return n.parent.path() + "." + n.Key
}

// String describes the value for a message.
func (n Node) String() string {
	switch n.value.Kind {
	case yaml.MappingNode:
		return "keys and values"
	case yaml.SequenceNode:
		return "a list"
	}
	return Quote(n.value.Value)
}

// Quote makes a user's text short and safe to print.
func Quote(text string) string {
	const most = 80
	if len(text) > most {
		text = strings.ToValidUTF8(text[:most], "") + "..."
	}
	return strconv.Quote(text)
}
