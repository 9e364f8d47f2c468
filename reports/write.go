package reports

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"

	"github.com/google/renameio/v2"
)

// The files in an output directory.
const (
	ResultsFile  = "results.json"
	JUnitFile    = "junit.xml"
	MarkdownFile = "summary.md"
	HTMLFile     = "report.html"
)

// Save replaces dir/results.json atomically, with the verdicts and summaries
// filled in. It does not change r.
func Save(dir string, r *Results) error {
	return writeFile(dir, ResultsFile, func(w io.Writer) error {
		encoder := json.NewEncoder(w)
		encoder.SetIndent("", "  ")
		encoder.SetEscapeHTML(false)
		return encoder.Encode(r.settled())
	})
}

// Write saves the results and all their renderings. One that fails does not stop the others.
func Write(dir string, r *Results) error {
	if err := makeDir(dir); err != nil {
		return err
	}
	return errors.Join(Save(dir, r), Render(dir, []*Results{r}))
}

// Render writes the renderings of the newest run; with several runs, report.html
// also has their trend. It never writes a results file.
func Render(dir string, runs []*Results) error {
	if len(runs) == 0 {
		return errors.New("there are no results to render")
	}
	if err := errors.Join(makeDir(dir), spareSources(dir, runs)); err != nil {
		return err
	}
	runs = slices.Clone(runs)
	if allDated(runs) {
		slices.SortStableFunc(runs, func(a, b *Results) int { return a.Started.Compare(b.Started) })
	}
	newest := runs[len(runs)-1].settled()
	return errors.Join(
		writeFile(dir, JUnitFile, func(w io.Writer) error { return writeJUnit(w, newest) }),
		writeFile(dir, MarkdownFile, func(w io.Writer) error { return writeMarkdown(w, newest) }),
		writeFile(dir, HTMLFile, func(w io.Writer) error { return writeHTML(w, newest, runs) }),
	)
}

// Write saves the comparison in dir, as compare.md and compare.html.
func (c *Comparison) Write(dir string) error {
	if err := makeDir(dir); err != nil {
		return err
	}
	return errors.Join(writeFile(dir, "compare.md", c.Markdown), writeFile(dir, "compare.html", c.HTML))
}

func allDated(runs []*Results) bool {
	return !slices.ContainsFunc(runs, func(r *Results) bool { return r.Started.IsZero() })
}

// spareSources refuses to render over a file that results were loaded from.
func spareSources(dir string, runs []*Results) error {
	for _, name := range []string{JUnitFile, MarkdownFile, HTMLFile} {
		target, err := os.Stat(filepath.Join(dir, name))
		if err != nil {
			continue
		}
		for _, r := range runs {
			if source, err := os.Stat(r.Source); err == nil && os.SameFile(source, target) {
				return fmt.Errorf("rendering into %s would overwrite the input %s: choose another directory", dir, r.Source)
			}
		}
	}
	return nil
}

func makeDir(dir string) error {
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return fmt.Errorf("cannot make the output directory: %w", err)
	}
	return nil
}

func writeFile(dir, name string, render func(io.Writer) error) error {
	if err := makeDir(dir); err != nil {
		return err
	}
	path := filepath.Join(dir, name)
	var content bytes.Buffer
	err := render(&content)
	if err == nil {
		err = renameio.WriteFile(path, content.Bytes(), 0o644, renameio.WithTempDir(dir))
	}
	if err != nil {
		return fmt.Errorf("cannot write %s: %w", path, err)
	}
	return nil
}
