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
	"github.com/plimsoll/plimsoll/test/filedriver"
)

const (
	out = "out/mutants"
	// Many faults show as a wait that runs out, so waits are cut to 45 s.
	impatient = "{version: 1, timeoutScale: 0.25}"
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
	cluster            *clusters.Cluster
	driverFile, config string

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
	l.config = filepath.Join(out, "config.yaml")
	if err := os.WriteFile(l.config, []byte(impatient), 0o644); err != nil {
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
			running.Go(func() error { return l.try(ctx, m.faults, m.faults, m.focus().String(), m.judge) })
		}
	}
	err = running.Wait()
	for _, name := range slices.Sorted(maps.Keys(whole)) {
		err = errors.Join(err, l.try(ctx, name, whole[name].faults(), "", whole[name].judge))
	}
	for _, m := range chosen {
		if m.needsWholeCluster() {
			err = errors.Join(err, l.try(ctx, m.faults, m.faults, m.focus().String(), m.judge))
		}
	}
	return errors.Join(err, ctx.Err())
}

// needsWholeCluster is true of the mutants whose checks fill a node or time a deletion, or that end the driver's process.
func (m mutant) needsWholeCluster() bool {
	return slices.Contains([]string{"low-limit", "slow-create-leaks", "crashes"}, m.faults)
}

// try runs the checks in focus against the faults, and prints what judge makes of the results.
func (l *laboratory) try(ctx context.Context, name, faults, focus string, judge func(*reports.Results) []string) error {
	if ctx.Err() != nil {
		return nil
	}
	dir, started, quiet := filepath.Join(out, name), time.Now(), progress.New(io.Discard)
	defer quiet.Close()
	file, err := filedriver.Variant{Faults: faults, NoBlock: faults == "accepts-block"}.Write(l.driverFile, dir)
	if err != nil {
		return err
	}
	results, err := plimsoll.Run(ctx, plimsoll.Options{Held: l.cluster, Driver: file, Config: l.config, Focus: focus, Skip: "^(bench|emptydir)-", Out: dir, Progress: quiet})
	if err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	wrong := judge(results)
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
