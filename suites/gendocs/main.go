// Command gendocs writes the catalogue page from the list of checks.
package main

import (
	"fmt"
	"log"
	"os"
	"slices"
	"strings"

	"github.com/plimsoll/plimsoll/bench"
	"github.com/plimsoll/plimsoll/feature"
	"github.com/plimsoll/plimsoll/reports"
	"github.com/plimsoll/plimsoll/runner"
	"github.com/plimsoll/plimsoll/suites"
	"github.com/plimsoll/plimsoll/suites/lvm"
)

func main() {
	if len(os.Args) != 2 {
		log.Fatal("usage: gendocs FILE")
	}
	if err := os.WriteFile(os.Args[1], []byte(page()), 0o644); err != nil {
		log.Fatal(err)
	}
}

var cell = strings.NewReplacer("|", `\|`, "<", "&lt;", "*", `\*`)

func page() string {
	var text strings.Builder
	items := runner.Items(bench.Options{}, suites.Portable(), lvm.Suite())
	checks := slices.DeleteFunc(slices.Clone(items), runner.Item.IsBenchmark)
	fmt.Fprintf(&text, `# The checks

<!-- Written by "make generate" from suites/. Edit the checks, not this page. -->

There are %d checks, of which %d run on any driver; the profile lvm is for the bundled one. Each tests either Kubernetes or the driver, and the two get separate verdicts. A check that needs a
feature which is not offered is unsupported, and the report says why. Where people commonly expect something else, the
entry says what really happens. To run one: `+"`plimsoll run --focus '^ID$'`.\n", len(checks), len(suites.Portable().Checks))
	text.WriteString("\nA † marks an extended check, which `go test` runs [only with a longer timeout](quick-start.md#run-through-go-test).\n")
	for _, profile := range reports.Profiles() {
		fmt.Fprintf(&text, "\n## Profile %s\n\n| Check | Tests | Description | Features |\n|---|---|---|---|\n", profile)
		for _, c := range checks {
			if c.Profile != profile {
				continue
			}
			description := cell.Replace(c.Description)
			if c.Note != "" {
				description += " **Really:** " + cell.Replace(c.Note)
			}
			id := "`" + c.ID + "`"
			if c.Extended {
				id += " †"
			}
			fmt.Fprintf(&text, "| %s | %s | %s | %s |\n", id, c.Subject, description, needs(c))
		}
	}
	text.WriteString("\n## Benchmarks\n\n[Method](method.md) says how each is timed.\n\n| Benchmark | Measures |\n|---|---|\n")
	for _, b := range items[len(checks):] {
		fmt.Fprintf(&text, "| `%s` | %s |\n", b.ID, cell.Replace(b.Description))
	}
	return text.String()
}

func needs(c runner.Item) string {
	var all []string
	for _, f := range c.Features {
		if f != feature.Volumes && (f != feature.RootPods || c.Profile != reports.LVM) {
			all = append(all, string(f))
		}
	}
	return strings.Join(all, ", ")
}
