package yamlfile

import (
	"cmp"
	"errors"
	"slices"
	"strings"
)

type message struct {
	at   Node
	text string
}

// Refuse records a mistake in n.
func (d *Decoder) Refuse(n Node, format string, args ...any) {
	d.refusals = append(d.refusals, message{n, n.Errorf(format, args...).Error()})
}

// Warn records a warning about n.
func (d *Decoder) Warn(n Node, format string, args ...any) {
	d.warnings = append(d.warnings, message{n, n.Errorf(format, args...).Error()})
}

// Err has a line for each of the first ten mistakes. It is nil if there are none.
func (d *Decoder) Err() error {
	if len(d.refusals) == 0 {
		return nil
	}
	return errors.New(strings.Join(inFileOrder(d.refusals)[:min(len(d.refusals), 10)], "\n"))
}

// Warnings lists the warnings.
func (d *Decoder) Warnings() []string { return inFileOrder(d.warnings) }

func inFileOrder(messages []message) (texts []string) {
	slices.SortStableFunc(messages, func(a, b message) int {
		return cmp.Or(cmp.Compare(a.at.File.Path, b.at.File.Path), a.at.start.Line-b.at.start.Line, a.at.start.Column-b.at.start.Column)
	})
	for _, m := range messages {
		texts = append(texts, m.text)
	}
	return texts
}
