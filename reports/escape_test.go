package reports

import (
	"encoding/csv"
	"encoding/xml"
	"html"
	"regexp"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"
	goldhtml "github.com/yuin/goldmark/renderer/html"
	"golang.org/x/perf/benchfmt"
)

func TestHostileTextCannotDriveATerminal(t *testing.T) {
	var out strings.Builder
	must(t, PrintSummary(&out, hostile()))
	must(t, Compare(generated(1), hostile()).Text(&out))
	must(t, WriteBenchfmt(&out, hostile()))
	text := out.String()
	if strings.ContainsAny(text, "\x1b\x00\u009b\u202e") || !utf8.ValidString(text) || strings.Contains(text, "\n::error") {
		t.Errorf("a control character or a line break got through: %q", text)
	}
	contains(t, text, `\x1b[2J`)
}

func TestHostileTextStaysTextInMarkdown(t *testing.T) {
	var summary, comparison strings.Builder
	must(t, writeMarkdown(&summary, hostile().settled()))
	must(t, Compare(generated(1), hostile()).Markdown(&comparison))
	ours := strings.Fields("h2 h3 h4 p strong ul li pre code blockquote table thead tbody tr th td")
	github := goldmark.New(goldmark.WithExtensions(extension.GFM), goldmark.WithRendererOptions(goldhtml.WithUnsafe()))
	for _, markdown := range []string{summary.String(), comparison.String()} {
		var page strings.Builder
		must(t, github.Convert([]byte(markdown), &page))
		for _, tag := range regexp.MustCompile(`<(\w+)`).FindAllStringSubmatch(page.String(), -1) {
			if !slices.Contains(ours, tag[1]) {
				t.Fatalf("text became a <%s>", tag[1])
			}
		}
		contains(t, html.UnescapeString(page.String()), "<td>"+oneLine(attack)+"</td>")
	}
}

func TestHostileTextStaysTextInJUnit(t *testing.T) {
	var out strings.Builder
	r := hostile()
	must(t, writeJUnit(&out, r.settled()))
	var junit junitSuites
	must(t, xml.Unmarshal([]byte(out.String()), &junit))
	if want := (junitTotals{Tests: len(r.Checks) + 1, Failures: 2, Errors: 1}); junit.junitTotals != want {
		t.Errorf("got %+v, want %+v", junit.junitTotals, want)
	}
	i := slices.IndexFunc(junit.Suites, func(s junitSuite) bool { return s.Name == oneLine(attack) })
	if i < 0 {
		t.Fatal("the suite's name did not survive")
	}
	contains(t, junit.Suites[i].Cases[0].Failure.Text, "Seen: "+visible(attack)+"2", "--focus")
}

func TestCSVHasEveryTrialAndNoFormula(t *testing.T) {
	r := hostile()
	r.Benchmarks[0].Timeouts, r.Benchmarks[0].Samples = 1, []float64{-1.5}
	var out strings.Builder
	must(t, WriteCSV(&out, r))
	rows, err := csv.NewReader(strings.NewReader(out.String())).ReadAll()
	must(t, err)
	trials := 0
	for _, s := range r.Benchmarks {
		trials += s.trials()
	}
	if len(rows) != 1+trials {
		t.Errorf("%d rows for %d trials", len(rows), trials)
	}
	const value = 6
	contains(t, strings.Join(slices.Concat(rows[1][value:value+2], rows[2][value:value+2]), ","), "-1.5,false,,true")
	for _, row := range rows {
		for i, cell := range row {
			if i != value && strings.IndexAny(cell, "=+-@\t\r") == 0 {
				t.Fatalf("a spreadsheet would evaluate %q", cell)
			}
		}
	}
}

func TestBenchstatReadsTheExport(t *testing.T) {
	r := hostile()
	*find(t, r, idleBound) = load(t, "testdata/minimal.json").Benchmarks[0]
	find(t, r, idleBound).Timeouts = 3
	var out strings.Builder
	must(t, WriteBenchfmt(&out, r))
	var got []string
	for reader := benchfmt.NewReader(strings.NewReader(out.String()), "export"); reader.Scan(); {
		result, ok := reader.Result().(*benchfmt.Result)
		if !ok {
			t.Fatalf("not a result: %v", reader.Result())
		}
		if result.Name.String() == "Plimsoll/bind-idle/bound/mode=Immediate-1" {
			got = append(got, number(result.Values[0].Value)+" "+result.Values[0].Unit)
		}
	}
	if want := []string{"0.0412 sec/op", "0.0398 sec/op", "3 timeouts"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
