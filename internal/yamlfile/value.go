package yamlfile

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
)

// Value is a part of a file, and knows its place there.
type Value struct {
	file string
	line int
	// path is the keys that lead here, as the user wrote them.
	path string
	node *yaml.Node
}

// Reader checks a value and stores it.
type Reader func(Value) error

// Given reports whether v came from a file.
func (v Value) Given() bool { return v.node != nil }

// File is the path of the file that v is in.
func (v Value) File() string { return v.file }

// Place is FILE:LINE.
func (v Value) Place() string { return fmt.Sprintf("%s:%d", v.file, v.line) }

// Sprintf is a message about v, led by its place and its key.
func (v Value) Sprintf(format string, args ...any) string {
	return v.Errorf(format, args...).Error()
}

// Errorf is an error about v, led by its place and its key.
func (v Value) Errorf(format string, args ...any) error {
	lead := v.Place()
	if v.path != "" {
		lead += ": " + v.path
	}
	return fmt.Errorf("%s: %w", lead, fmt.Errorf(format, args...))
}

// Want is the error for a value that is not what it should be.
func (v Value) Want(format string, args ...any) error {
	got := Quote(v.node.Value)
	switch {
	case v.node.Kind == yaml.MappingNode:
		got = "keys and values"
	case v.node.Kind == yaml.SequenceNode:
		got = "a list"
	case v.blank():
		got = "nothing"
	}
	return v.Errorf("want %s, got %s", fmt.Sprintf(format, args...), got)
}

// Quote makes a user's text short and safe to print.
func Quote(text string) string {
	const most = 80
	if len(text) > most {
		text = strings.ToValidUTF8(text[:most], "") + "..."
	}
	return strconv.Quote(text)
}

// At makes read also record the value, for a later message about it.
func At(place *Value, read Reader) Reader {
	return func(v Value) error {
		*place = v
		return read(v)
	}
}

// List reads a list of at most limit items, skipping blank ones. A lone item needs no list around it.
func List(limit int, read Reader) Reader {
	return func(v Value) error {
		if v.blank() {
			return nil
		}
		if v.node.Kind != yaml.SequenceNode {
			return read(v)
		}
		if len(v.node.Content) > limit {
			return v.Errorf("%d items are more than the limit of %d", len(v.node.Content), limit)
		}
		var errs []error
		for i := range v.node.Content {
			if item := v.item(i); !item.blank() {
				errs = append(errs, read(item))
			}
		}
		return join(errs)
	}
}

// Set reads names, written as a list or as the keys of a mapping.
func Set(limit int, names *[]string) Reader {
	return func(v Value) error {
		if v.node.Kind == yaml.MappingNode {
			keys := &yaml.Node{Kind: yaml.SequenceNode}
			for _, e := range v.entries() {
				keys.Content = append(keys.Content, e.key)
			}
			v.node = keys
		}
		return List(limit, Append(names, Text))(v)
	}
}

// Append reads a value as one more element of list.
func Append[T any](list *[]T, reader func(*T) Reader) Reader {
	return func(v Value) error {
		var item T
		if err := reader(&item)(v); err != nil {
			return err
		}
		*list = append(*list, item)
		return nil
	}
}

func (v Value) item(i int) Value {
	node := v.node.Content[i]
	return Value{v.file, node.Line, fmt.Sprintf("%s[%d]", v.path, i), resolve(node)}
}

func (v Value) blank() bool { return v.node.ShortTag() == "!!null" }

func resolve(node *yaml.Node) *yaml.Node {
	if node.Alias != nil {
		return node.Alias
	}
	return node
}

// join reports a file's mistakes together, up to a screenful.
func join(errs []error) error {
	const most = 10
	var flat []error
	for _, err := range errs {
		if many, ok := err.(interface{ Unwrap() []error }); ok {
			flat = append(flat, many.Unwrap()...)
		} else if err != nil {
			flat = append(flat, err)
		}
	}
	return errors.Join(flat[:min(len(flat), most)]...)
}
