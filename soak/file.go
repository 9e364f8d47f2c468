package soak

import (
	"errors"
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/google/renameio/v2"
	"sigs.k8s.io/yaml"

	"github.com/plimsoll/plimsoll/csiwire"
)

const (
	formatVersion = 1
	// A replay file may be several times as long as a drawn round.
	mostBytes, mostOperations, mostInAStep = 1 << 20, 500, 16
)

type file struct {
	Version int `json:"version"`
	Round
}

// Save writes a round for Load.
func Save(path string, round Round) error {
	text, err := yaml.Marshal(file{formatVersion, round})
	return errors.Join(err, renameio.WriteFile(path, text, 0o644))
}

// Load reads a replay file, which may have been edited.
func Load(path string) (Round, error) {
	in, err := os.Open(path)
	if err != nil {
		return Round{}, err
	}
	defer func() { _ = in.Close() }()
	var f file
	text, err := io.ReadAll(io.LimitReader(in, mostBytes+1))
	switch {
	case err != nil:
	case len(text) > mostBytes:
		err = errors.New("it is larger than 1 MiB")
	default:
		if err = yaml.UnmarshalStrict(text, &f); err == nil {
			err = f.check()
		}
	}
	if err != nil {
		return Round{}, fmt.Errorf("%s: %w", path, err)
	}
	return f.Round, nil
}

func (f file) check() error {
	switch {
	case f.Version != formatVersion:
		return fmt.Errorf("its version must be %d", formatVersion)
	case f.Size() == 0 || f.Size() > mostOperations || len(f.Steps) > mostOperations:
		return fmt.Errorf("it must have 1 to %d operations, in as many steps at most", mostOperations)
	case !slices.Contains([]csiwire.Mode{"", csiwire.Pass, csiwire.Repeat, csiwire.Lose, csiwire.Delay}, f.Proxy):
		return fmt.Errorf("the proxy has no mode %q", f.Proxy)
	}
	all := objects{}
	for i, step := range f.Steps {
		if err := step.check(all); err != nil {
			return fmt.Errorf("step %d: %w", i+1, err)
		}
	}
	return nil
}

func (s Step) check(all objects) error {
	if s.Fault != "" && !slices.Contains(faults, s.Fault) {
		return fmt.Errorf("there is no fault %q", s.Fault)
	}
	if len(s.Operations) > mostInAStep {
		return fmt.Errorf("it has more than %d operations", mostInAStep)
	}
	var busy []string
	for _, o := range s.Operations {
		if o.On != "" && slices.Contains(busy, o.On) {
			return fmt.Errorf("two of its operations are on %s", o.On)
		}
		if busy = append(busy, o.On, o.New); !all.apply(o) {
			return fmt.Errorf("%q is not an action on something that exists, with a new name for anything that it creates", o)
		}
	}
	return nil
}
