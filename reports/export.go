package reports

import (
	"encoding/csv"
	"fmt"
	"io"
	"regexp"
	"strconv"
	"strings"
	"time"
)

// WriteCSV writes a row for each trial of the runs. A timeout has a row with no value.
func WriteCSV(w io.Writer, runs ...*Results) error {
	rows := [][]string{{"started", "driver", "benchmark", "metric", "labels", "unit", "value", "timed_out", "group", "outcome", "invalid"}}
	for _, r := range runs {
		started := ""
		if !r.Started.IsZero() {
			started = r.Started.UTC().Format(time.RFC3339)
		}
		for _, s := range r.Benchmarks {
			labels, flaw := cell(s.Labels.join(" ")), cell(s.flaw())
			for i := range s.trials() {
				var value, group, outcome string
				if i < len(s.Samples) {
					value = strconv.FormatFloat(s.Samples[i], 'f', -1, 64)
				}
				if i < len(s.Groups) {
					group = strconv.Itoa(s.Groups[i])
				}
				if i < len(s.Outcomes) {
					outcome = cell(s.Outcomes[i])
				}
				rows = append(rows, []string{
					started, cell(r.Environment.Driver), cell(s.ID), cell(s.Metric), labels, cell(string(s.Unit)),
					value, strconv.FormatBool(value == ""), group, outcome, flaw,
				})
			}
		}
	}
	return csv.NewWriter(w).WriteAll(rows)
}

// cell keeps a spreadsheet from taking text for a formula.
func cell(s string) string {
	if s = oneLine(s); s != "" && strings.ContainsAny(s[:1], "=+-@") {
		return "'" + s
	}
	return s
}

var notInName = regexp.MustCompile(`[^A-Za-z0-9_.=/-]`)

// WriteBenchfmt writes the samples in Go's benchmark format, for benchstat.
// The environment is left out: benchstat would not compare files in which it differs.
func WriteBenchfmt(w io.Writer, runs ...*Results) error {
	var b strings.Builder
	b.WriteString("pkg: plimsoll\n")
	for _, r := range runs {
		for _, s := range r.Benchmarks {
			if flaw := s.flaw(); flaw != "" {
				fmt.Fprintf(&b, "# %s is invalid: %s\n", s.name(), oneLine(flaw))
				continue
			}
			// The closing -1 is the GOMAXPROCS suffix, without which a name that ends in a number could lose it.
			name := "BenchmarkPlimsoll/" + notInName.ReplaceAllString(
				joinSet("/", strings.TrimPrefix(s.ID, "bench-"), s.Metric, s.Labels.join("/")), "_") + "-1"
			factor, unit := s.Unit.benchfmt()
			for _, v := range s.Samples {
				fmt.Fprintf(&b, "%s 1 %.12g %s\n", name, v*factor, unit)
			}
			if s.Timeouts > 0 {
				fmt.Fprintf(&b, "%s 1 %d timeouts\n", name, s.Timeouts)
			}
		}
	}
	_, err := io.WriteString(w, b.String())
	return err
}

// benchfmt converts to the units that benchstat knows how to scale.
func (u Unit) benchfmt() (factor float64, unit string) {
	switch u {
	case Milliseconds:
		return 1e6, "ns/op"
	case Seconds:
		return 1e9, "ns/op"
	case MiB:
		return 1 << 20, "B/op"
	case MiBPerSecond:
		return 1 << 20, "B/s"
	case "":
		return 1, "units"
	default:
		return 1, notInName.ReplaceAllString(string(u), "_")
	}
}
