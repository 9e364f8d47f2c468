package yamlfile

import (
	"bytes"
	"encoding/json"
	"fmt"
	"regexp"
	"strconv"
	"strings"
)

var parserPrefix = regexp.MustCompile(`^yaml: (?:line (\d+): )?`)

// slips are causes that the parser's own words do not name.
var slips = []struct {
	pattern *regexp.Regexp
	advice  string
}{
	{regexp.MustCompile(`\x00`), "is not text in UTF-8, or in UTF-16 with a byte order mark"},
	{regexp.MustCompile("(?m)^```"), "is a Markdown fence: remove it"},
	{regexp.MustCompile(`(?m)^[ \t]*//`), "starts with //: comments start with #"},
	{regexp.MustCompile(`\x{a0}`), "has a no-break space: use a plain one"},
	{regexp.MustCompile(`(?m)^ *\t`), "is indented with a tab: use spaces"},
}

func syntaxError(path string, text []byte, err error) error {
	message := err.Error()
	if match := parserPrefix.FindStringSubmatch(message); match != nil {
		path, message = strings.TrimSuffix(path+":"+match[1], ":"), message[len(match[0]):]
	}
	for _, slip := range slips {
		if at := slip.pattern.FindIndex(text); at != nil {
			message += fmt.Sprintf(" (line %d %s)", 1+bytes.Count(text[:at[0]], []byte("\n")), slip.advice)
			break
		}
	}
	return fmt.Errorf("%s: not valid YAML: %s", path, message)
}

var jsonString = regexp.MustCompile(`"(?:[^"\\]|\\.)*"`)

// requoteJSON rewrites the strings of a JSON file line for line, because YAML lacks JSON's surrogate pairs.
func requoteJSON(text []byte) []byte {
	if !json.Valid(text) {
		return text
	}
	return jsonString.ReplaceAllFunc(text, func(literal []byte) []byte {
		var value string
		if json.Unmarshal(literal, &value) != nil {
			return literal
		}
		return []byte(strconv.Quote(value))
	})
}
