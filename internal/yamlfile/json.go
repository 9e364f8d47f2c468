package yamlfile

import (
	"encoding/json"
	"strings"

	"go.yaml.in/yaml/v3"
)

// JSON is v as kubectl would send it: a bare yes or off is a boolean, and a date is text.
func (v Value) JSON() ([]byte, error) {
	tree, err := v.tree()
	if err != nil {
		return nil, err
	}
	data, err := json.Marshal(tree)
	if err != nil {
		return nil, v.Errorf("%w", err)
	}
	return data, nil
}

func (v Value) tree() (any, error) {
	switch v.node.Kind {
	case yaml.MappingNode:
		fields := map[string]any{}
		return fields, Each(func(key string, child Value) (err error) {
			fields[key], err = child.tree()
			return err
		})(v)
	case yaml.SequenceNode:
		items, errs := make([]any, len(v.node.Content)), make([]error, len(v.node.Content))
		for i := range items {
			items[i], errs[i] = v.item(i).tree()
		}
		return items, join(errs)
	}
	text := v.node.Value
	if value, ok := parseBool(text); ok && v.node.Style == 0 && (text[1:] == strings.ToLower(text[1:]) || text == strings.ToUpper(text)) {
		return value, nil
	}
	if v.node.ShortTag() == "!!timestamp" {
		return text, nil
	}
	var scalar any
	if err := v.node.Decode(&scalar); err != nil {
		return nil, v.Errorf("%w", err)
	}
	return scalar, nil
}
