// Command gendocs writes the catalogue page from the list of checks.
package main

import (
	"fmt"
	"log"
	"os"
	"strings"

	"github.com/plimsoll/plimsoll/bench"
	"github.com/plimsoll/plimsoll/fixtures"
	"github.com/plimsoll/plimsoll/reports"
	"github.com/plimsoll/plimsoll/suites"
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
	checks := suites.Catalogue()
	fmt.Fprintf(&text, `# The checks

<!-- Written by "make generate" from suites/. Edit the checks, not this page. -->

There are %d checks. Each tests either Kubernetes or the driver, and the two get separate verdicts. A check whose needs
the cluster does not meet is unsupported, and the report says why. Where people commonly expect something else, the
entry says what really happens. To run one: `+"`plimsoll run --focus '^ID$'`.\n", len(checks))
	for _, profile := range reports.Profiles() {
		fmt.Fprintf(&text, "\n## Profile %s\n\n| Check | Tests | Proves | Needs |\n|---|---|---|---|\n", profile)
		for _, c := range checks {
			if c.Profile != profile {
				continue
			}
			proves := cell.Replace(c.Proves)
			if c.Surprise != "" {
				proves += " **Really:** " + cell.Replace(c.Surprise)
			}
			fmt.Fprintf(&text, "| `%s` | %s | %s | %s |\n", c.ID, c.Subject, proves, needs(c))
		}
	}
	text.WriteString("\n## Benchmarks\n\n[Method](method.md) says how each is timed.\n\n| Benchmark | Measures |\n|---|---|\n")
	for _, b := range bench.All() {
		fmt.Fprintf(&text, "| `%s` | %s |\n", b.ID, cell.Replace(b.Measures))
	}
	return text.String()
}

func needs(c suites.Check) string {
	var all, either []string
	for _, f := range c.Needs {
		if f != fixtures.Volumes {
			all = append(all, string(f))
		}
	}
	for _, f := range c.NeedsOneOf {
		either = append(either, string(f))
	}
	if len(either) > 0 {
		all = append(all, strings.Join(either, " or "))
	}
	return strings.Join(all, ", ")
}
