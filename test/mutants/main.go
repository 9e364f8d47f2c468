// Command mutants shows that each check of a driver can fail, and that a failure lands on the right check.
// The broken drivers are the file driver with faults switched on, and Plimsoll sees each only through a driver file.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/plimsoll/plimsoll"
	"github.com/plimsoll/plimsoll/clusters"
	"github.com/plimsoll/plimsoll/internal/command"
	"github.com/plimsoll/plimsoll/progress"
	"github.com/plimsoll/plimsoll/reports"
	"github.com/plimsoll/plimsoll/suites"
	"github.com/plimsoll/plimsoll/test/filedriver"
)

const (
	out = "out/mutants"
	// Many faults show as a wait that runs out, so waits are cut to 45 s, and to 27 s for a mutant that has the cluster alone.
	shared, alone = 0.25, 0.15
	// sideBySide is how many mutants run at once. With more, the provisioner posts its events too late.
	sideBySide = 8
)

func main() {
	only := flag.String("only", "", "run the mutants whose names match this `regexp`")
	long := flag.Bool("long", false, "also run every check against a driver that loses all data")
	flag.Parse()
	ctx, stop := command.Interruptible(context.Background())
	var l laboratory
	err := l.run(ctx, *only, blames(*long))
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "mutants:", err)
	}
	fmt.Printf("%d passed, %d failed\n", l.passed, l.failed)
	if err != nil || l.failed > 0 {
		os.Exit(1)
	}
}

// laboratory is a cluster with the file driver, and the tally of the runs on it.
type laboratory struct {
	cluster    *clusters.Cluster
	driverFile string

	mu             sync.Mutex
	passed, failed int
}

func (l *laboratory) run(ctx context.Context, only string, whole map[string]blame) (err error) {
	filter, err := regexp.Compile(only)
	if err != nil {
		return err
	}
	chosen := slices.DeleteFunc(mutants(), func(m mutant) bool { return !filter.MatchString(m.faults) })
	if maps.DeleteFunc(whole, func(name string, _ blame) bool { return !filter.MatchString(name) }); len(chosen)+len(whole) == 0 {
		return errors.New("-only matches no mutant")
	}
	if l.driverFile, err = filedriver.Prepare(ctx, ".", filepath.Join(out, "driver")); err != nil {
		return err
	}
	if l.cluster, err = plimsoll.Up(ctx, plimsoll.Options{Driver: l.driverFile, Out: out}); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, l.cluster.Down(context.WithoutCancel(ctx))) }()

	var running errgroup.Group
	running.SetLimit(sideBySide)
	for _, m := range chosen {
		if !m.needsWholeCluster() {
			running.Go(func() error { return l.try(ctx, m.trial(shared)) })
		}
	}
	err = running.Wait()
	for _, name := range slices.Sorted(maps.Keys(whole)) {
		err = errors.Join(err, l.try(ctx, trial{name: name, faults: whole[name].faults(), skip: "^(bench|emptydir|csi|resilience)-", timeoutScale: shared, judge: whole[name].judge}))
	}
	for _, m := range chosen {
		if m.needsWholeCluster() {
			err = errors.Join(err, l.try(ctx, m.trial(alone)))
		}
	}
	return errors.Join(err, ctx.Err())
}

// needsWholeCluster is true of a mutant with a check that runs alone.
func (m mutant) needsWholeCluster() bool {
	focus := m.focus()
	return slices.ContainsFunc(suites.Portable().Checks, func(c suites.Check) bool { return c.Exclusive == suites.WholeCluster && focus.MatchString(c.ID) })
}

// trial is one run against a broken driver.
type trial struct {
	name, faults, focus, skip string
	timeoutScale              float64
	// judge lists what is wrong with the results.
	judge func(*reports.Results) []string
}

func (m mutant) trial(timeoutScale float64) trial {
	return trial{name: m.faults, faults: m.faults, focus: m.focus().String(), timeoutScale: timeoutScale, judge: m.judge}
}

// try runs a trial, and prints its verdict.
func (l *laboratory) try(ctx context.Context, t trial) error {
	if ctx.Err() != nil {
		return nil
	}
	name := t.name
	dir, started, quiet := filepath.Join(out, name), time.Now(), progress.New(io.Discard)
	defer quiet.Close()
	file, err := filedriver.Variant{Faults: t.faults, NoBlock: t.faults == "accepts-block"}.Write(l.driverFile, dir)
	config := filepath.Join(dir, "config.yaml")
	if err := errors.Join(err, os.WriteFile(config, fmt.Appendf(nil, "{version: 1, timeoutScale: %g}", t.timeoutScale), 0o644)); err != nil {
		return err
	}
	results, err := plimsoll.Run(ctx, plimsoll.Options{Held: l.cluster, Driver: file, Config: config, Focus: t.focus, Skip: t.skip, Out: dir, Progress: quiet})
	if err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	wrong := t.judge(results)
	if results.Error != "" {
		wrong = append(wrong, results.Error)
	}

	l.mu.Lock()
	defer l.mu.Unlock()
	if len(wrong) == 0 {
		l.passed++
		fmt.Printf("caught  %s (%.0f s)\n", name, time.Since(started).Seconds())
		return nil
	}
	l.failed++
	fmt.Printf("WRONG   %s: see %s\n", name, dir)
	for _, line := range wrong {
		fmt.Println("        " + line)
	}
	return nil
}
