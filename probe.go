package plimsoll

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/plimsoll/plimsoll/clusters"
	"github.com/plimsoll/plimsoll/feature"
	"github.com/plimsoll/plimsoll/probe"
)

// Probe tries each capability on the class that a run with these options would test, and returns the text of a driver file for it.
// The file is to be saved in o.Out: where o names a driver file, the new one has that as its Base.
func Probe(ctx context.Context, o Options) (file []byte, err error) {
	j, err := newJob(o)
	if err != nil {
		return nil, err
	}
	defer j.close()
	if err := os.MkdirAll(j.Out, 0o755); err != nil {
		return nil, err
	}
	base, err := j.probeBase()
	if err != nil {
		return nil, err
	}
	j.probing = true
	err = j.withCluster(ctx, func(s *session) error {
		if why := s.Cluster.Features.UnsupportedReason(feature.Volumes); why != "" {
			return errors.New("nothing can be tried, as " + why)
		}
		items := j.items(s.limits)
		if err := s.preflight(ctx, items); err != nil {
			return err
		}
		findings, err := probe.Run(ctx, s.runner(nil), items)
		if err == nil {
			file = findings.DriverFile(base)
		}
		return err
	})
	return file, err
}

// ProbePath is where the file that Probe returns belongs.
func (o Options) ProbePath() string { return filepath.Join(cmp.Or(o.Out, "out"), "driver.yaml") }

// probeBase is how the new file names the driver file that the probe starts from, or "".
func (j *job) probeBase() (string, error) {
	if !filepath.IsAbs(j.driver.flag) {
		return strings.TrimPrefix(j.driver.flag, clusters.BundledDriver), nil
	}
	path, err := filepath.Abs(j.ProbePath())
	if err != nil {
		return "", err
	} else if path == j.driver.flag {
		return "", fmt.Errorf("the new file would replace %s, which it starts from: choose another --out", j.ProbePath())
	}
	relative, err := filepath.Rel(filepath.Dir(path), j.driver.flag)
	return "./" + relative, err
}
