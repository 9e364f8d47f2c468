package reports

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"

	"github.com/plimsoll/plimsoll/reports/stats"
)

const absent = "–"

// visible spells out the characters that would drive a terminal, reorder text
// or be illegal in XML. It keeps newlines and tabs.
func visible(s string) string {
	var b strings.Builder
	for _, r := range strings.ReplaceAll(s, "\r\n", "\n") {
		if r != '\n' && r != '\t' && (unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r)) {
			b.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		} else {
			b.WriteRune(r)
		}
	}
	return b.String()
}

// oneLine is visible text that cannot start a line of its own.
func oneLine(s string) string {
	return strings.TrimSpace(strings.NewReplacer("\n", " ", "\t", " ", "\u2028", " ", "\u2029", " ").Replace(visible(s)))
}

// brief is oneLine cut to a length that suits a summary.
func brief(s string) string {
	const limit = 400
	runes := []rune(oneLine(s))
	if len(runes) > limit {
		return string(runes[:limit]) + "…"
	}
	return string(runes)
}

// number has three significant digits, or all of a whole part that has more.
func number(v float64) string {
	if math.Abs(v) >= 100 {
		return humanize.Commaf(math.Round(v))
	}
	return strconv.FormatFloat(v, 'g', 3, 64)
}

// scale gives the factor and the unit in which v reads best.
func (u Unit) scale(v float64) (factor float64, unit string) {
	switch {
	case u == Ratio:
		return 100, "%"
	case u == Milliseconds && math.Abs(v) >= 1000:
		return 0.001, " s"
	}
	return 1, " " + oneLine(string(u))
}

func (u Unit) format(v float64) string {
	switch {
	case math.IsNaN(v):
		return absent
	case math.IsInf(v, 0):
		return "timed out"
	}
	factor, unit := u.scale(v)
	return number(v*factor) + unit
}

func (u Unit) optional(v *float64) string {
	if v == nil {
		return absent
	}
	return u.format(*v)
}

// interval reads "39.1 to 44 ms", and names a confidence below the usual one.
func (u Unit) interval(e stats.Estimate) string {
	if e.Confidence == 0 {
		return absent
	}
	factor, unit := u.scale(e.High)
	return number(e.Low*factor) + " to " + number(e.High*factor) + unit + lowConfidence(e)
}

func lowConfidence(e stats.Estimate) string {
	if e.Confidence >= stats.Confidence {
		return ""
	}
	return fmt.Sprintf(" (at %.0f%%)", 100*e.Confidence)
}

// typical is the median or the rate, with its unit.
func (s Series) typical() string { return s.Unit.format(s.estimate().Value) }

// count reads "30 in 6 groups, 1 timed out".
func (s Series) count() string {
	text := strconv.Itoa(s.trials())
	if draws := len(s.draws()); draws < s.trials() {
		text += " in " + plural(draws, "group")
	}
	if s.Timeouts > 0 {
		text += fmt.Sprintf(", %d timed out", s.Timeouts)
	}
	return text
}

func plural(n int, noun string) string { return english.Plural(n, noun, "") }

func duration(seconds float64) string {
	if seconds < 60 {
		return fmt.Sprintf("%.1f s", seconds)
	}
	return fmt.Sprintf("%.0f min %.0f s", math.Floor(math.Round(seconds)/60), math.Mod(math.Round(seconds), 60))
}

func date(t time.Time) string {
	if t.IsZero() {
		return ""
	}
	return t.UTC().Format("2006-01-02 15:04 UTC")
}

// joinSet joins the parts that are not empty.
func joinSet(separator string, parts ...string) string {
	var set []string
	for _, part := range parts {
		if part != "" {
			set = append(set, part)
		}
	}
	return strings.Join(set, separator)
}

// around is value between before and after, or nothing if value is empty.
func around(before, value, after string) string {
	if value == "" {
		return ""
	}
	return before + value + after
}
