package driverfile

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"time"

	"sigs.k8s.io/yaml"

	"github.com/plimsoll/plimsoll/internal/command"
	"github.com/plimsoll/plimsoll/internal/yamlfile"
)

// renderTimeout allows for a chart or a base that must be downloaded.
const renderTimeout = 2 * time.Minute

func isKustomization(path string) bool {
	return slices.Contains([]string{"kustomization.yaml", "kustomization.yml", "Kustomization"}, filepath.Base(path))
}

// addKustomization builds the kustomization in a directory.
func (l *loader) addKustomization(at yamlfile.Node, dir string) error {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return err
	}
	found, err := render(at, nil, "kustomize", "build", dir)
	if errors.Is(err, exec.ErrNotFound) {
		found, err = render(at, nil, "kubectl", "kustomize", dir)
	}
	if errors.Is(err, exec.ErrNotFound) {
		return at.Errorf("a kustomization needs kustomize or kubectl, and neither is on the PATH")
	} else if err != nil {
		return err
	}
	return l.add(found)
}

// render reads the objects that the user's own program prints, which has their repositories, credentials and plugins.
func render(at yamlfile.Node, stdin []byte, program string, args ...string) ([]manifest, error) {
	ctx, cancel := context.WithTimeout(context.Background(), renderTimeout)
	defer cancel()
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Stdin, cmd.WaitDelay = bytes.NewReader(stdin), time.Second
	text, err := command.Output(cmd)
	if ctx.Err() != nil {
		return nil, at.Errorf("%s took longer than the limit of %s", program, renderTimeout)
	} else if err != nil {
		return nil, at.Errorf("%w", err)
	}
	if len(text) > maxRenderedKiB<<10 {
		return nil, at.Errorf("%s printed more than the limit of %d KiB", program, maxRenderedKiB)
	}
	return readRendered(program, text)
}

var (
	separator = regexp.MustCompile(`(?m)^---\s*$`)
	source    = regexp.MustCompile(`(?m)^# Source: (.*)$`)
)

// readRendered reads each document as kubectl would. It is not the user's own, so a repeated key is no mistake of theirs.
func readRendered(program, text string) (found []manifest, err error) {
	file := yamlfile.File{Path: "the output of " + program}
	for i, doc := range separator.Split(text, -1) {
		if i == 0 && program == "helm" {
			continue // Some versions first say what they have pulled.
		}
		if template := source.FindStringSubmatch(doc); template != nil {
			file.Path = template[1]
		}
		data, err := yaml.YAMLToJSON([]byte(doc))
		if err != nil {
			return nil, fmt.Errorf("%s: %w", file.Path, err)
		}
		nodes, err := file.Parse(data, maxRenderedKiB)
		if err != nil {
			return nil, err
		}
		objects, err := readObjects(nodes)
		if err != nil {
			return nil, err
		}
		found = append(found, objects...)
	}
	return found, nil
}
