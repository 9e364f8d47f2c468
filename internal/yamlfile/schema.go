package yamlfile

import (
	"cmp"
	"encoding/json"
	"reflect"
	"strconv"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"
	"k8s.io/apimachinery/pkg/api/resource"
)

// Schema is as much of JSON Schema as the files need.
type Schema struct {
	Dialect     string             `json:"$schema,omitempty"`
	Title       string             `json:"title,omitempty"`
	Description string             `json:"description,omitempty"`
	Type        []string           `json:"type,omitempty"`
	Enum        []json.RawMessage  `json:"enum,omitempty"`
	Pattern     string             `json:"pattern,omitempty"`
	Minimum     json.Number        `json:"minimum,omitempty"`
	Maximum     json.Number        `json:"maximum,omitempty"`
	Items       *Schema            `json:"items,omitempty"`
	MaxItems    json.Number        `json:"maxItems,omitempty"`
	Required    []string           `json:"required,omitempty"`
	Properties  map[string]*Schema `json:"properties,omitempty"`
	// Others is what a key must hold that is not in Properties.
	Others *Schema   `json:"additionalProperties,omitempty"`
	AnyOf  []*Schema `json:"anyOf,omitempty"`
	Not    *Schema   `json:"not,omitempty"`
}

// Typed is the schema of any value of these JSON types.
func Typed(types ...string) *Schema { return &Schema{Type: types} }

// Object is the schema of a mapping with only these keys.
func Object(properties map[string]*Schema) *Schema {
	return &Schema{Type: []string{"object"}, Properties: properties, Others: &Schema{Not: &Schema{}}}
}

// MapOf is the schema of a mapping whose keys are the user's own.
func MapOf(values *Schema) *Schema { return &Schema{Type: []string{"object"}, Others: values} }

// SchemaOf describes the files that d decodes into a T, with each key in its usual spelling. Nodes has the schemas of the fields that are a Node, by key.
func SchemaOf[T any](d *Decoder, title string, nodes map[string]*Schema) *Schema {
	s := describer{d, nodes}.of(reflect.TypeFor[T](), "", "")
	s.Dialect, s.Title = "http://json-schema.org/draft-07/schema#", title
	return s
}

type describer struct {
	*Decoder
	nodes map[string]*Schema
}

func (d describer) of(t reflect.Type, key string, tag reflect.StructTag) *Schema {
	zero := reflect.Zero(t).Interface()
	switch zero.(type) {
	case Node:
		return d.nodes[key]
	case interface{ located() }:
		value, _ := t.FieldByName("Value")
		return d.of(value.Type, key, tag)
	case Unused:
		return &Schema{Description: "Plimsoll does not use this key."}
	}
	switch {
	case t.Kind() == reflect.Slice:
		item := d.of(t.Elem(), key, tag)
		list := &Schema{AnyOf: []*Schema{{Type: []string{"array"}, Items: item, MaxItems: json.Number(itemLimit(tag))}, item}}
		if tag.Get("set") != "" {
			list.AnyOf = append(list.AnyOf, Typed("object"))
		}
		return list
	case t.Kind() == reflect.Struct && t != reflect.TypeFor[resource.Quantity]():
		properties := map[string]*Schema{}
		for key, field := range keysOf(t) {
			properties[key] = d.of(field.Type, key, field.Tag)
		}
		return Object(properties)
	}
	s := scalarSchema(zero, tag)
	if _, want, _ := d.scalar(input{Node{value: &yaml.Node{}}, tag}, zero); want != "text" {
		s.Description = want
	}
	return s
}

func scalarSchema(zero any, tag reflect.StructTag) *Schema {
	number := func(kind string) *Schema {
		least, most, _ := strings.Cut(tag.Get("range"), " to ")
		s := &Schema{Type: []string{kind}, Minimum: json.Number(least), Maximum: json.Number(most)}
		if tag.Get("or") == "0" {
			return &Schema{AnyOf: []*Schema{s, {Enum: []json.RawMessage{[]byte("0")}}}}
		}
		return s
	}
	switch zero.(type) {
	case bool:
		return Typed("boolean")
	case int:
		return number("integer")
	case float64:
		return number("number")
	case time.Duration:
		return &Schema{Type: []string{"string"}, Pattern: `^([0-9.]+(ms|s|m|h))+$`}
	case resource.Quantity:
		return &Schema{Type: []string{"string", "integer"}, Pattern: `^[0-9.]+([KMGT]i|[kMGT])?$`}
	}
	var words []json.RawMessage
	for word := range strings.FieldsSeq(tag.Get("oneof")) {
		if words = append(words, []byte(strconv.Quote(word))); json.Valid([]byte(word)) {
			words = append(words, []byte(word)) // A number needs no quotes.
		}
	}
	if words != nil {
		return &Schema{Enum: words}
	}
	return Typed("string")
}

func itemLimit(tag reflect.StructTag) string { return cmp.Or(tag.Get("items"), "100") }
