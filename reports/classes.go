package reports

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Classes is the runs of several storage classes, to be shown side by side.
type Classes []Class

// Class is one class's run, whose own reports are in a directory of its name.
type Class struct {
	Name string
	*Results
}

// classesView is what classes.html shows.
type classesView struct {
	Outcome outcome
	Classes Classes
	Tables  []table
}

// ExitCode is the highest of the runs'.
func (cs Classes) ExitCode() int { return cs.worst().Code }

func (cs Classes) worst() outcome {
	return slices.MaxFunc(cs, func(a, b Class) int { return cmp.Compare(a.ExitCode(), b.ExitCode()) }).outcome()
}

// classCell is one class's entry in the row of that name.
type classCell struct {
	row, text string
	failed    bool
}

// across has a column for each class, and a row for each name that any of them gives.
func (cs Classes) across(title, what string, cells func(*Results) []classCell) table {
	t, at := table{Title: title, Head: []string{what}}, map[string]int{}
	for column, class := range cs {
		t.Head = append(t.Head, brief(class.Name))
		for _, c := range cells(class.Results) {
			if _, known := at[c.row]; !known {
				at[c.row] = len(t.Rows)
				t.add("", append([]string{c.row}, slices.Repeat([]string{absent}, len(cs))...)...)
			}
			row := &t.Rows[at[c.row]]
			if row.Cells[column+1] = brief(c.text); c.failed {
				row.Tone = VerdictFailed
			}
		}
	}
	return t
}

func (cs Classes) tables() []table {
	differences := cs.across("Checks that ended differently", "Check", func(r *Results) (cells []classCell) {
		for _, c := range r.Checks {
			cells = append(cells, classCell{c.ID, string(c.Status), c.Status == Failed})
		}
		return cells
	})
	differences.Rows = slices.DeleteFunc(differences.Rows, func(r row) bool { return len(slices.Compact(slices.Clone(r.Cells[1:]))) == 1 })
	return []table{
		cs.across("Verdicts", "Of", verdictCells), cs.across("Thresholds", "Threshold", thresholdCells),
		cs.across("Figures: median or rate", "Figure", figureCells), differences,
	}
}

func verdictCells(r *Results) []classCell {
	cells := []classCell{{"the run", joinSet(": ", r.outcome().Word, cmp.Or(r.Error, checks(r.Checks).Tally())), r.ExitCode() != 0}}
	for _, g := range r.byProfile() {
		if g.Checks.Count(Skipped) < len(g.Checks) {
			cells = append(cells, classCell{g.Name + " profile", string(g.Checks.Verdict()), g.Checks.Verdict() == VerdictFailed})
		}
	}
	return cells
}

func thresholdCells(r *Results) (cells []classCell) {
	for _, t := range r.Thresholds {
		// The row names what tells the threshold's series apart.
		others := slices.DeleteFunc(strings.Fields(t.Series), func(word string) bool { return slices.Contains(strings.Fields(t.Threshold), word) })
		cells = append(cells, classCell{t.Threshold + around(" (", strings.Join(others, " "), ")"), string(t.verdict()) + ": " + t.Seen, !t.Met})
	}
	return cells
}

func figureCells(r *Results) (cells []classCell) {
	for _, s := range r.Benchmarks {
		if s.flaw() != "" {
			cells = append(cells, classCell{s.title(), "invalid", true})
		} else if s.gate().factor > 0 {
			cells = append(cells, classCell{row: s.title(), text: s.caption()})
		}
	}
	return cells
}

// Text writes the tables for a terminal.
func (cs Classes) Text(w io.Writer) error { return cs.join(w, "", table.text) }

func (cs Classes) join(w io.Writer, heading string, layout func(table) string) error {
	parts := []string{heading}
	for _, t := range cs.tables() {
		parts = append(parts, layout(t))
	}
	_, err := io.WriteString(w, strings.Join(parts, ""))
	return err
}

// Write saves the tables in dir, as report.html and summary.md. It removes an earlier run's other files, which would pass for this one's.
func (cs Classes) Write(dir string) error {
	heading := fmt.Sprintf("## Plimsoll: %s\n", strings.ToLower(cs.worst().Word))
	errs := []error{
		writeFile(dir, MarkdownFile, func(w io.Writer) error { return cs.join(w, heading, table.markdown) }),
		writeFile(dir, HTMLFile, func(w io.Writer) error { return writePage(w, "classes.html", classesView{cs.worst(), cs, cs.tables()}) }),
	}
	for _, name := range []string{ResultsFile, JUnitFile} {
		if err := os.Remove(filepath.Join(dir, name)); !errors.Is(err, fs.ErrNotExist) {
			errs = append(errs, err)
		}
	}
	return errors.Join(errs...)
}
