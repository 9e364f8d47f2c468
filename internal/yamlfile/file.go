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
	"path/filepath"

	"go.yaml.in/yaml/v3"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Disk opens the paths that users give, absolute or relative, which os.DirFS does not.
type Disk struct{}

// Open implements fs.FS.
func (Disk) Open(name string) (fs.File, error) { return os.Open(name) }

// File is a path on disk or among the embedded files.
type File struct {
	FS   fs.FS
	Path string
}

// Resolve is the file that a path written in f refers to.
func (f File) Resolve(path string) File {
	if !filepath.IsAbs(path) {
		path = filepath.Join(filepath.Dir(f.Path), path)
	}
	return File{f.FS, path}
}

// One reads a file of at most maxKiB that holds a single document.
func (f File) One(maxKiB int) (Node, error) {
	docs, err := f.All(maxKiB)
	switch {
	case err != nil:
		return Node{}, err
	case len(docs) == 0:
		return Node{}, fmt.Errorf("%s: the file is empty, or holds only comments", f.Path)
	case len(docs) > 1:
		return Node{}, docs[1].Errorf("a second document starts here, and the file may hold only one")
	}
	return docs[0], nil
}

// All reads the documents of a file of at most maxKiB, leaving out the empty ones.
func (f File) All(maxKiB int) ([]Node, error) {
	file, err := f.FS.Open(f.Path)
	if err != nil {
		return nil, err
	}
	data, err := io.ReadAll(io.LimitReader(file, int64(maxKiB)<<10+1))
	if err := errors.Join(err, file.Close()); err != nil {
		return nil, err
	}
	return f.Parse(data, maxKiB)
}

// Parse is All for a file that has been read.
func (f File) Parse(data []byte, maxKiB int) ([]Node, error) {
	if len(data) > maxKiB<<10 {
		return nil, fmt.Errorf("%s: the file is larger than the limit of %d KiB", f.Path, maxKiB)
	}
	text, _, err := transform.Bytes(unicode.BOMOverride(unicode.UTF8.NewDecoder()), data)
	if err != nil {
		return nil, err
	}
	var docs []Node
	budget := maxKiB * valuesPerKiB
	for decoder := yaml.NewDecoder(bytes.NewReader(requoteJSON(text))); ; {
		var root yaml.Node
		if err := decoder.Decode(&root); errors.Is(err, io.EOF) {
			return docs, nil
		} else if err != nil {
			return nil, syntaxError(f.Path, text, err)
		}
		doc := Node{File: &f, start: root.Content[0], value: root.Content[0]}
		if err := doc.expand(0, &budget); err != nil {
			return nil, err
		}
		if doc.Given() {
			docs = append(docs, doc)
		}
	}
}
