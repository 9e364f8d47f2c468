package reports

import (
	"encoding/xml"
	"math"
	"regexp"
	"slices"
	"strings"
	"testing"
)

type xmlElement struct {
	XMLName  xml.Name
	Attrs    []xml.Attr   `xml:",any,attr"`
	Children []xmlElement `xml:",any"`
}

// The rules are those of junit-10.xsd in Jenkins' xUnit plugin, for the elements that we write.
func TestJUnitMeetsJenkinsSchema(t *testing.T) {
	rules := map[string]struct{ required, optional, children string }{
		"testsuites": {"", "name time tests failures errors", "testsuite"},
		"testsuite":  {"name tests failures errors", "time skipped timestamp", "testcase"},
		"testcase":   {"name", "time classname", "skipped error failure system-out"},
		"skipped":    {optional: "type message"},
		"error":      {optional: "type message"},
		"failure":    {optional: "type message"},
	}
	seconds := regexp.MustCompile(`^\d+\.\d{3}$`)
	var visit func(e xmlElement)
	visit = func(e xmlElement) {
		name := e.XMLName.Local
		rule := rules[name]
		missing := strings.Fields(rule.required)
		for _, attr := range e.Attrs {
			key := attr.Name.Local
			missing = slices.DeleteFunc(missing, func(s string) bool { return s == key })
			if !slices.Contains(strings.Fields(rule.required+" "+rule.optional), key) || key == "time" && !seconds.MatchString(attr.Value) {
				t.Errorf("<%s> may not have %s=%q", name, key, attr.Value)
			}
		}
		if len(missing) > 0 {
			t.Errorf("<%s> lacks %v", name, missing)
		}
		for _, child := range e.Children {
			if !slices.Contains(strings.Fields(rule.children), child.XMLName.Local) {
				t.Errorf("<%s> may not hold <%s>", name, child.XMLName.Local)
			}
			visit(child)
		}
	}
	oddTimes := &Results{Seconds: -1, Checks: checks{
		{ID: "a", Status: Interrupted, Seconds: math.MaxFloat64, Notes: []string{"a note"}}, {ID: "b", Status: Skipped, Seconds: math.MaxFloat64},
	}}
	for _, r := range []*Results{{}, failing(), hostile(), oddTimes} {
		var out strings.Builder
		must(t, writeJUnit(&out, r.settled()))
		var root xmlElement
		must(t, xml.Unmarshal([]byte(out.String()), &root))
		visit(root)
	}
}

func TestJUnitSuitesCountWhatWasSkipped(t *testing.T) {
	var out strings.Builder
	must(t, writeJUnit(&out, &Results{Checks: checks{
		{ID: "a", Status: Passed}, {ID: "b", Status: Skipped}, {ID: "c", Status: Unsupported}, {ID: "d", Status: Failed, KnownFailure: "planned"},
	}}))
	contains(t, out.String(), `tests="4" failures="0" errors="0" skipped="3"`)
}
