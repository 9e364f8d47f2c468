package reports

import (
	"fmt"
	"io"
	"regexp"
	"strings"
)

// markup matches what could begin inline Markdown, HTML, mathematics, an emoji or a bare link.
var markup = regexp.MustCompile("[\\\\`*_\\[\\]<>|&~#$@:]|(?i:www)\\.")

// escapeMarkdown makes text safe within a line. It must not be the start of one.
func escapeMarkdown(s string) string {
	return markup.ReplaceAllStringFunc(oneLine(s), func(m string) string { return m[:len(m)-1] + `\` + m[len(m)-1:] })
}

// fenced is a block of shell that its own content cannot close.
func fenced(command string) string {
	fence := "```"
	for strings.Contains(command, fence) {
		fence += fence
	}
	return fence + "sh\n" + command + "\n" + fence + "\n"
}

func writeMarkdown(w io.Writer, r *Results) error {
	var b strings.Builder
	fmt.Fprintf(&b, "## Plimsoll: %s\n\n%s\n", strings.ToLower(r.outcome().Word), escapeMarkdown(r.sentence()))
	b.WriteString(around("\n**Error:** ", escapeMarkdown(brief(r.Error)), "\n"))
	b.WriteString(r.verdictTable().markdown() + r.thresholdTable().markdown())
	for _, note := range r.shownNotes() {
		b.WriteString("\n**Note:** " + escapeMarkdown(note) + "\n")
	}
	failures, more := r.shownFailures()
	if len(failures) > 0 {
		b.WriteString("\n### Failures\n")
	}
	for _, c := range failures {
		fmt.Fprintf(&b, "\n#### %s\n\n", escapeMarkdown(brief(c.ID)))
		b.WriteString(around("- **Checks that:** ", escapeMarkdown(brief(c.Description)), "\n"))
		for _, f := range c.account() {
			fmt.Fprintf(&b, "- **%s:** %s\n", f.Name, escapeMarkdown(brief(f.Value)))
		}
		b.WriteString("\n" + fenced(r.rerun(c.ID)))
	}
	b.WriteString(around("\n", more, "\n"))
	b.WriteString(r.headlineTable().markdown() + around("\n", r.caveat(), "\n"))
	for _, t := range []table{r.doubtTable(), r.unsupportedTable(), r.capabilityTable(), r.environmentTable()} {
		b.WriteString(t.markdown())
	}
	_, err := io.WriteString(w, b.String())
	return err
}
