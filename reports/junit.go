package reports

import (
	"cmp"
	"encoding/xml"
	"fmt"
	"io"
	"slices"
	"strings"
)

// junitTotals are the counts that Jenkins' schema allows on both testsuites and testsuite.
type junitTotals struct {
	Tests    int `xml:"tests,attr"`
	Failures int `xml:"failures,attr"`
	Errors   int `xml:"errors,attr"`
}

type junitSuites struct {
	XMLName xml.Name `xml:"testsuites"`
	Name    string   `xml:"name,attr"`
	junitTotals
	Time   string       `xml:"time,attr"`
	Suites []junitSuite `xml:"testsuite"`
}

type junitSuite struct {
	Name string `xml:"name,attr"`
	junitTotals
	Skipped   int         `xml:"skipped,attr"`
	Time      string      `xml:"time,attr"`
	Timestamp string      `xml:"timestamp,attr,omitempty"`
	Cases     []junitCase `xml:"testcase"`
}

type junitCase struct {
	Name    string        `xml:"name,attr"`
	Class   string        `xml:"classname,attr"`
	Time    string        `xml:"time,attr"`
	Failure *junitMessage `xml:"failure"`
	Error   *junitMessage `xml:"error"`
	Skipped *junitMessage `xml:"skipped"`
	Output  string        `xml:"system-out,omitempty"`
}

type junitMessage struct {
	Message string `xml:"message,attr"`
	Text    string `xml:",chardata"`
}

func (t *junitTotals) add(c junitCase) {
	t.Tests++
	switch {
	case c.Failure != nil:
		t.Failures++
	case c.Error != nil:
		t.Errors++
	}
}

// junitTime gives only digits and a point, as the schema demands, whatever a loaded file holds.
func junitTime(seconds float64) string {
	return fmt.Sprintf("%.3f", min(max(seconds, 0), maxMagnitude))
}

func writeJUnit(w io.Writer, r *Results) error {
	all := junitSuites{Name: "plimsoll", Time: junitTime(r.Seconds)}
	addSuite := func(name string, seconds float64, cases []junitCase) {
		suite := junitSuite{Name: oneLine(name), Time: junitTime(seconds)}
		if !r.Started.IsZero() {
			suite.Timestamp = r.Started.UTC().Format("2006-01-02T15:04:05")
		}
		for _, c := range cases {
			c.Class = "plimsoll." + suite.Name
			suite.Cases = append(suite.Cases, c)
			suite.add(c)
			all.add(c)
			if c.Skipped != nil {
				suite.Skipped++
			}
		}
		all.Suites = append(all.Suites, suite)
	}
	for _, g := range r.bySection() {
		var cases []junitCase
		seconds := 0.0
		for _, c := range g.Checks {
			cases = append(cases, r.junitCase(c))
			seconds += c.Seconds
		}
		addSuite(g.Name, seconds, cases)
	}
	// CI that reads only this file must not show green for a run that exited otherwise.
	if r.Error != "" || r.ExitCode() != 0 && all.Failures+all.Errors == 0 {
		why := r.outcome().Word
		if i := slices.IndexFunc(r.Benchmarks, func(s Series) bool { return s.Invalid != "" }); i >= 0 {
			why = r.Benchmarks[i].name() + " is invalid: " + r.Benchmarks[i].Invalid
		}
		why = cmp.Or(r.Error, why)
		addSuite("run", 0, []junitCase{{Name: "run", Time: junitTime(0), Error: &junitMessage{brief(why), visible(why)}}})
	}
	data, err := xml.MarshalIndent(all, "", "  ")
	if err != nil {
		return err
	}
	_, err = fmt.Fprintf(w, "%s%s\n", xml.Header, data)
	return err
}

func (r *Results) junitCase(c Check) junitCase {
	out := junitCase{Name: oneLine(c.ID), Time: junitTime(c.Seconds), Output: visible(strings.Join(c.Notes, "\n"))}
	message := &junitMessage{Message: brief(joinSet(": ", string(c.Status), c.Reason))}
	switch {
	case c.failsRun():
		out.Failure = &junitMessage{brief(cmp.Or(c.Reason, string(Failed))), r.failureText(c)}
	case c.Status == Failed:
		out.Skipped = &junitMessage{brief("known failure: " + c.KnownFailure), r.failureText(c)}
	case c.Status == Interrupted:
		out.Error = message
	case c.Status != Passed:
		out.Skipped = message
	}
	return out
}

func (r *Results) failureText(c Check) string {
	var b strings.Builder
	b.WriteString(around("", c.Description, "\n"))
	for _, f := range c.account() {
		fmt.Fprintf(&b, "%s: %s\n", f.Name, f.Value)
	}
	fmt.Fprintf(&b, "Run again: %s\n", r.rerun(c.ID))
	for _, e := range c.Evidence {
		fmt.Fprintf(&b, "\n--- %s\n%s\n", e.Title, e.Text)
	}
	return visible(b.String())
}
