package reports

import (
	"fmt"
	"strings"
	"text/tabwriter"
)

// table is content that text, Markdown and HTML each lay out in their own way.
// Cells hold plain text, and each layout escapes it.
type table struct {
	Title string
	Head  []string
	Rows  []row
}

type row struct {
	Cells []string
	// Tone, when set, marks the row as good or bad news.
	Tone Verdict
}

func (t *table) add(tone Verdict, cells ...string) {
	for i, cell := range cells {
		cells[i] = brief(cell)
	}
	t.Rows = append(t.Rows, row{cells, tone})
}

func (t table) text() string {
	if len(t.Rows) == 0 {
		return ""
	}
	var aligned strings.Builder
	w := tabwriter.NewWriter(&aligned, 0, 0, 2, ' ', 0)
	if t.Head != nil {
		_, _ = fmt.Fprintln(w, strings.Join(t.Head, "\t"))
	}
	for _, r := range t.Rows {
		_, _ = fmt.Fprintln(w, strings.Join(r.Cells, "\t"))
	}
	_ = w.Flush() // A Builder cannot fail.
	var b strings.Builder
	b.WriteString("\n" + t.Title + "\n")
	for line := range strings.Lines(aligned.String()) {
		b.WriteString("  " + strings.TrimRight(line, " \n") + "\n")
	}
	return b.String()
}

func (t table) markdown() string {
	if len(t.Rows) == 0 {
		return ""
	}
	var b strings.Builder
	line := func(cells []string, emphasis string) {
		for _, cell := range cells {
			b.WriteString("| " + around(emphasis, escapeMarkdown(cell), emphasis) + " ")
		}
		b.WriteString("|\n")
	}
	b.WriteString("\n### " + t.Title + "\n\n")
	line(t.Head, "")
	b.WriteString(strings.Repeat("|---", len(t.Head)) + "|\n")
	for _, r := range t.Rows {
		if r.Tone == VerdictFailed {
			line(r.Cells, "**")
		} else {
			line(r.Cells, "")
		}
	}
	return b.String()
}
