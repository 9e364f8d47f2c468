package reports

import (
	"crypto/sha256"
	"embed"
	"encoding/base64"
	"html/template"
	"io"
	"slices"
	"strings"
)

var (
	//go:embed page/*.html
	pageTemplates embed.FS
	//go:embed page/style.css
	pageStyle string
	//go:embed page/search.js
	searchScript string
	//go:embed page/address.js
	addressScript string
	//go:embed page/controls.js
	controlsScript string
)

// reportView is what report.html shows.
type reportView struct {
	*Results
	Outcome                      outcome
	All                          checks
	Target, Setting, When        string
	Caveat                       string
	ShownNotes                   []string
	Leads                        []lead
	Headlines                    []headline
	Causes                       []cause
	Verdicts, Sections, Untested []group
	Capabilities                 []capabilityGroup
	Measurements                 []measurement
	Environment, Thresholds      table
	Trend                        *trend
}

// checkView is a check, with what its entry on the page needs.
type checkView struct {
	Check
	Standing, Rerun string
	Account         []fact
}

// Detail is what a check's entry opens to.
func (v reportView) Detail(c Check) checkView {
	return checkView{c, c.standing(), v.rerun(c.ID), c.account()}
}

func writeHTML(w io.Writer, r *Results, runs []*Results) error {
	when := date(r.Started)
	if r.Seconds > 0 {
		when = joinSet(" · ", when, duration(r.Seconds))
	}
	view := reportView{
		Results: r, Outcome: r.outcome(), All: r.Checks,
		Target: r.Environment.target(), Setting: r.Environment.setting(), When: when, Caveat: r.caveat(), ShownNotes: r.ownNotes(),
		Headlines: r.headlines(), Verdicts: slices.Concat(r.bySubject(), r.byProfile()),
		Sections: r.bySection(), Causes: checks(r.Checks).causes(), Untested: r.untested(),
		Measurements: r.measurements(), Capabilities: r.capabilityGroups(), Environment: r.environmentTable(),
		Thresholds: r.thresholdTable(), Trend: newTrend(runs),
	}
	view.Leads = firstLeads(causeLeads(view.Causes), "more cause", "failures")
	if view.Trend != nil {
		view.Leads = append(view.Leads, view.Trend.Leads...)
	}
	return writePage(w, "report.html", view)
}

func writePage[V reportView | comparisonView | classesView](w io.Writer, name string, view V) error {
	// A browser hashes the script after it has turned CRLF into LF.
	script := strings.ReplaceAll(searchScript+addressScript+controlsScript, "\r\n", "\n")
	hash := sha256.Sum256([]byte(script))
	pages, err := template.New(name).Funcs(template.FuncMap{
		"style":  func() template.CSS { return template.CSS(pageStyle) },
		"script": func() template.JS { return template.JS(script) },
		"policy": func() string {
			return "default-src 'none'; img-src data:; style-src 'unsafe-inline'; base-uri 'none'; form-action 'none'; " +
				"script-src 'sha256-" + base64.StdEncoding.EncodeToString(hash[:]) + "'"
		},
		"visible": visible, "brief": brief, "duration": duration, "plural": plural, "statuses": statuses, "blockedNote": blockedNote,
	}).ParseFS(pageTemplates, "page/*.html")
	if err != nil {
		return err
	}
	return pages.Execute(w, view)
}
