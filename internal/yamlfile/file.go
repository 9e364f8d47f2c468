// Package yamlfile reads the YAML and JSON files that users write. Every
// message about one names the file, the line and the key.
package yamlfile

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Disk opens the paths that users give, absolute or relative, which os.DirFS does not.
type Disk struct{}

// Open implements fs.FS.
func (Disk) Open(name string) (fs.File, error) { return os.Open(name) }

// One reads a file of at most maxKiB that holds a single document.
func One(fsys fs.FS, path string, maxKiB int) (Value, error) {
	docs, err := All(fsys, path, maxKiB)
	switch {
	case err != nil:
		return Value{}, err
	case len(docs) == 0:
		return Value{}, fmt.Errorf("%s: the file is empty, or holds only comments", path)
	case len(docs) > 1:
		return Value{}, docs[1].Errorf("a second document starts here, and the file may hold only one")
	}
	return docs[0], nil
}

// All reads the documents of a file of at most maxKiB, leaving out the empty ones.
func All(fsys fs.FS, path string, maxKiB int) ([]Value, error) {
	text, err := readText(fsys, path, maxKiB)
	if err != nil {
		return nil, err
	}
	var docs []Value
	budget := maxKiB * valuesPerKiB
	for decoder := yaml.NewDecoder(bytes.NewReader(requoteJSON(text))); ; {
		var node yaml.Node
		if err := decoder.Decode(&node); errors.Is(err, io.EOF) {
			return docs, nil
		} else if err != nil {
			return nil, syntaxError(path, text, err)
		}
		doc := Value{file: path, line: node.Content[0].Line, node: node.Content[0]}
		if err := doc.vet(doc.node, 0, &budget); err != nil {
			return nil, err
		}
		if !doc.blank() {
			docs = append(docs, doc)
		}
	}
}

func readText(fsys fs.FS, path string, maxKiB int) ([]byte, error) {
	file, err := fsys.Open(path)
	if err != nil {
		return nil, err
	}
	data, err := io.ReadAll(io.LimitReader(file, int64(maxKiB)<<10+1))
	if err := errors.Join(err, file.Close()); err != nil {
		return nil, err
	}
	if len(data) > maxKiB<<10 {
		return nil, fmt.Errorf("%s: the file is larger than the limit of %d KiB", path, maxKiB)
	}
	text, _, err := transform.Bytes(unicode.BOMOverride(unicode.UTF8.NewDecoder()), data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return text, nil
}

// Only aliases can take a file past valuesPerKiB.
const (
	valuesPerKiB = 1024
	maxDepth     = 100
)

// vet refuses what no reader should have to guard against: aliases that loop
// or multiply, repeated keys, and text that did not survive decoding.
func (v Value) vet(node *yaml.Node, depth int, budget *int) error {
	v.line = node.Line
	*budget -= 1 + len(node.Value)/64
	switch {
	case *budget < 0:
		return v.Errorf("the file's aliases expand to too many values")
	case depth > maxDepth:
		return v.Errorf("values are nested more than %d deep, or an alias refers to itself", maxDepth)
	case strings.ContainsRune(node.Value, '\uFFFD'):
		return v.Errorf("%s is not UTF-8: save the file as UTF-8", Quote(node.Value))
	case node.Alias != nil:
		return v.vet(node.Alias, depth+1, budget)
	}
	firstLine := map[string]int{}
	for i, child := range node.Content {
		if node.Kind == yaml.MappingNode && i%2 == 0 {
			v.line = child.Line
			key := resolve(child)
			if key.Kind != yaml.ScalarNode {
				return v.Errorf("a key must be plain text; if this is a template, render it first")
			}
			if line, repeated := firstLine[key.Value]; repeated {
				return v.Errorf("the key %s is already on line %d", Quote(key.Value), line)
			}
			firstLine[key.Value] = child.Line
			if key.ShortTag() == "!!merge" && slices.ContainsFunc(mergeSources(node.Content[i+1]), notMapping) {
				return v.Errorf("<< takes keys and values, or an alias of them")
			}
		}
		if err := v.vet(child, depth+1, budget); err != nil {
			return err
		}
	}
	return nil
}

func notMapping(node *yaml.Node) bool { return resolve(node).Kind != yaml.MappingNode }
