package yamlfile

import (
	"cmp"
	"iter"
	"reflect"
	"strconv"

	"github.com/go-viper/mapstructure/v2"
	"go.yaml.in/yaml/v3"
	"k8s.io/apimachinery/pkg/api/resource"
)

// Decoder decodes nodes into tagged structs, and gathers the mistakes in them. The tags are:
//
//	key:"name"         the key, where it is not the field's name
//	range:"1 to 9"     the limits of a number, a time or a size; or:"0" also allows zero
//	oneof:"Thick Thin" the words allowed
//	format:"image"     one of Formats
//	items:"500"        the limit on a list, in place of 100
//	set:"true"         a list that may be written as the keys of a mapping
//	replace:"true"     a list or a struct that replaces what the field holds, and does not add to it
type Decoder struct {
	Formats map[string]Format

	refusals, warnings []message
}

// Located is a value with its node, for a later message about it.
type Located[T any] struct {
	Node
	Value T
}

func (Located[T]) located() {}

// Unused is the type of a key that is accepted with a warning.
type Unused struct{}

// input is what mapstructure carries to the hook: a node, and the tag of the field that it is for.
type input struct {
	node Node
	tag  reflect.StructTag
}

// Decode stores n in what target points to. A key that is left out or has no value changes nothing.
func (d *Decoder) Decode(n Node, target any) {
	decoder, err := mapstructure.NewDecoder(&mapstructure.DecoderConfig{Result: target, TagName: "key", DecodeHook: d.hook})
	if err == nil {
		err = decoder.Decode(input{node: n})
	}
	if err != nil {
		d.Refuse(n, "%w", err)
	}
}

// hook converts one level of a node to what its field takes. Nil leaves the field as it is.
func (d *Decoder) hook(from, to reflect.Value) (any, error) {
	in := from.Interface().(input)
	if !in.node.Given() {
		return nil, nil
	}
	if in.tag.Get("replace") != "" {
		to.SetZero()
	}
	switch to.Interface().(type) {
	case Node:
		return in.node, nil
	case interface{ located() }:
		return map[string]input{"Node": in, "Value": in}, nil
	case Unused:
		d.Warn(in.node, "not used by Plimsoll")
		return nil, nil
	}
	switch {
	case to.Kind() == reflect.Slice:
		// The blank inputs keep the items that the list already has.
		return append(make([]input, to.Len()), d.items(in)...), nil
	case to.Kind() == reflect.Struct && to.Type() != reflect.TypeFor[resource.Quantity]():
		return d.fields(in.node, to), nil
	}
	value, want, ok := d.scalar(in, to.Interface())
	if !ok || in.node.value.Kind != yaml.ScalarNode {
		d.Refuse(in.node, "want %s, got %s", want, in.node)
		return nil, nil
	}
	return value, nil
}

func (d *Decoder) fields(n Node, to reflect.Value) map[string]input {
	var keys []string
	tags := map[string]reflect.StructTag{}
	for key, field := range keysOf(to.Type()) {
		keys, tags[key] = append(keys, key), field.Tag
	}
	tolerant, _ := reflect.TypeAssert[Tolerant](to)
	fields := map[string]input{}
	for key, entry := range d.Match(n, keys, tolerant) {
		fields[key] = input{entry, tags[key]}
	}
	return fields
}

func keysOf(t reflect.Type) iter.Seq2[string, reflect.StructField] {
	return func(yield func(string, reflect.StructField) bool) {
		for _, field := range reflect.VisibleFields(t) {
			if !field.Anonymous && !yield(cmp.Or(field.Tag.Get("key"), field.Name), field) {
				return
			}
		}
	}
}

func (d *Decoder) items(in input) []input {
	nodes := []Node{in.node} // A lone item needs no list around it.
	isSet := in.node.value.Kind == yaml.MappingNode && in.tag.Get("set") != ""
	if isSet || in.node.value.Kind == yaml.SequenceNode {
		nodes = in.node.Children
	}
	if limit, _ := strconv.Atoi(itemLimit(in.tag)); len(nodes) > limit {
		d.Refuse(in.node, "%d items are more than the limit of %d", len(nodes), limit)
		return nil
	}
	var items []input
	for _, item := range nodes {
		if isSet {
			item.value = cmp.Or(item.start.Alias, item.start)
		}
		if item.Given() {
			items = append(items, input{item, in.tag})
		}
	}
	return items
}
