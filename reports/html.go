package reports

import (
	"html/template"
	"io"
)

func writeHTML(w io.Writer, r *Results, runs []*Results) error {
	return writePage(w, "report.html", r.sentence())
}

func writePage[V any](w io.Writer, name string, view V) error {
	return template.Must(template.New(name).Parse("<!doctype html><pre>{{.}}</pre>")).Execute(w, view)
}
