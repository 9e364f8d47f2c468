package yamlfile

import "go.yaml.in/yaml/v3"

// Plain is n as kubectl reads it: a bare yes or off is a boolean, and a date is text.
func (n Node) Plain() any {
	var scalar any
	var flag bool
	switch {
	case n.value.Kind == yaml.MappingNode:
		entries := map[string]any{}
		for _, entry := range n.Children {
			entries[entry.Key] = entry.Plain()
		}
		return entries
	case n.value.Kind == yaml.SequenceNode:
		items := []any{}
		for _, item := range n.Children {
			items = append(items, item.Plain())
		}
		return items
	case n.Given() && n.value.Style == 0 && n.value.Decode(&flag) == nil:
		return flag
	case n.value.ShortTag() == "!!timestamp" || n.value.Decode(&scalar) != nil:
		return n.value.Value
	}
	return scalar
}
