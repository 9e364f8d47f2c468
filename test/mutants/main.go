// Command mutants proves that the checks can fail: each broken build of the
// driver must be caught by its named check, and the sound one by none.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/plimsoll/plimsoll"
	"github.com/plimsoll/plimsoll/internal/command"
	"github.com/plimsoll/plimsoll/progress"
	"github.com/plimsoll/plimsoll/reports"
	"github.com/plimsoll/plimsoll/test/lab"
)

func main() {
	only := flag.String("only", "", "run the mutants whose names match this `regexp`")
	all := flag.Bool("all", false, "run every check against each, not only the one that must catch it")
	flag.Parse()
	if err := run(*only, *all); err != nil {
		fmt.Fprintln(os.Stderr, "mutants:", err)
		os.Exit(1)
	}
}

func run(only string, all bool) error {
	filter, err := regexp.Compile(only)
	if err != nil {
		return err
	}
	chosen := slices.DeleteFunc(slices.Clone(mutants), func(m mutant) bool { return !filter.MatchString(m.name) })
	if len(chosen) == 0 {
		return errors.New("-only matches no mutant")
	}
	focus := func(of ...mutant) plimsoll.Options {
		if all {
			return plimsoll.Options{Skip: "^bench-"}
		}
		var ids []string
		for _, m := range of {
			ids = append(ids, m.caughtBy)
		}
		return plimsoll.Options{Focus: "^(" + strings.Join(ids, "|") + ")$"}
	}
	ctx, stop := command.Interruptible(context.Background())
	defer stop()
	display := progress.New(os.Stderr)
	var table strings.Builder
	escaped := 0
	err = lab.With(ctx, plimsoll.Options{Out: "out/mutants", Progress: display}, func(l *lab.Lab) error {
		sound, err := l.Run(ctx, "sound", focus(chosen...))
		if err != nil {
			return err
		}
		for _, m := range chosen {
			if check := find(sound, m.caughtBy); check.Status != reports.Passed || sound.ExitCode() != 0 {
				return fmt.Errorf("the sound driver does not pass (%s is %s): see out/mutants/sound", check.ID, check.Status)
			}
		}
		for _, m := range chosen {
			display.Printf("mutant %s", m.name)
			if err := l.Install(ctx, m.edits...); err != nil {
				return fmt.Errorf("%s: %w", m.name, err)
			}
			o := focus(m)
			if m.name == strandsVolumes {
				o.Config = "test/mutants/impatient.yaml"
			}
			// A broken driver may also fail the clean-up, which does not change its check's verdict.
			results, err := l.Run(ctx, m.name, o)
			if results == nil || ctx.Err() != nil {
				return fmt.Errorf("%s: %w", m.name, err)
			}
			if check := find(results, m.caughtBy); check.Status == reports.Failed {
				fmt.Fprintf(&table, "%-28s caught by %s: %s\n", m.name, check.ID, check.Reason)
			} else {
				escaped++
				fmt.Fprintf(&table, "%-28s ESCAPED %s\n", m.name, check.ID)
			}
		}
		return nil
	})
	display.Close()
	fmt.Print(table.String())
	if err != nil {
		return err
	}
	fmt.Printf("%d passed, %d failed\n", len(chosen)-escaped, escaped)
	if escaped > 0 {
		return errors.New("a broken driver was not caught")
	}
	return nil
}

func find(results *reports.Results, id string) reports.Check {
	return results.Checks[slices.IndexFunc(results.Checks, func(c reports.Check) bool { return c.ID == id })]
}
