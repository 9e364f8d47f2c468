package reports

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
)

// The limits of a results file, all far above what a run writes. Each count is a total for the file.
const (
	// MaxFileBytes is the size of the largest file that Load reads.
	MaxFileBytes = 64 << 20
	maxChecks    = 10_000
	maxSeries    = 2_000
	maxTrials    = 1_000_000
	maxMagnitude = 1e15
	// maxDetails bounds the notes, the pieces of evidence and the values of models.
	maxDetails = 1_000_000
	// maxNames bounds the capabilities, the labels, the thresholds, the verdicts and the words of the command.
	maxNames = 100_000
)

var errNullSample = errors.New("a sample is null: a trial that never finished belongs in timeouts")

// container is an array or object of the format that the decoder allocates memory for.
type container struct {
	// element is what an array holds, and fields what an object holds, where those are containers too.
	element *container
	fields  map[string]*container
	// A limit of 0 marks a struct, whose size is fixed.
	limit, count int
	noun         string
	// refusesNull is set where the decoder would silently read null as 0.
	refusesNull bool
}

// resultsContainers describes every slice and map in Results.
func resultsContainers() *container {
	type fields = map[string]*container
	verdicts := &container{limit: maxNames, noun: "verdicts"}
	notes := &container{limit: maxDetails, noun: "notes"}
	return &container{fields: fields{
		"notes":        notes,
		"command":      {limit: maxNames, noun: "words in its command"},
		"capabilities": {limit: maxNames, noun: "capabilities"},
		"thresholds":   {limit: maxNames, noun: "thresholds"},
		"verdicts":     {fields: fields{"subjects": verdicts, "profiles": verdicts}},
		"checks": {limit: maxChecks, noun: "checks", element: &container{fields: fields{
			"notes":    notes,
			"evidence": {limit: maxDetails, noun: "pieces of evidence"},
		}}},
		"benchmarks": {limit: maxSeries, noun: "series", element: &container{fields: fields{
			"labels":   {limit: maxNames, noun: "labels"},
			"samples":  {limit: maxTrials, noun: "samples", refusesNull: true},
			"groups":   {limit: maxTrials, noun: "groups"},
			"outcomes": {limit: maxTrials, noun: "outcomes"},
			"model":    {limit: maxDetails, noun: "values in models"},
		}}},
	}}
}

// child returns the container under a quoted key, which it matches as the decoder does, or nil.
func (c *container) child(quoted []byte) *container {
	if c.fields == nil {
		return c.element
	}
	key := bytes.Trim(quoted, `"`)
	if bytes.ContainsRune(key, '\\') {
		var unescaped string
		_ = json.Unmarshal(quoted, &unescaped) // The decoder reports a bad escape.
		key = []byte(unescaped)
	}
	for name, field := range c.fields {
		if bytes.EqualFold(key, []byte(name)) {
			return field
		}
	}
	return nil
}

// add counts one entry, given its first byte.
func (c *container) add(first byte) error {
	switch c.count++; {
	case c.limit > 0 && c.count > c.limit:
		return fmt.Errorf("the file is over the limit of %d %s", c.limit, c.noun)
	case c.refusesNull && first == 'n':
		return errNullSample
	}
	return nil
}

// checkEntries counts a file's entries before they are decoded, as three bytes of JSON can take hundreds in memory.
// It leaves faults of syntax to the decoder, which finds them before it builds anything.
func checkEntries(data []byte) error {
	data = bytes.TrimSpace(data)
	if !bytes.HasPrefix(data, []byte("{")) {
		return nil
	}
	open := []*container{resultsContainers()}
	var lastString []byte
	// skipped is the depth inside a value that needs no count, such as a field of a later release.
	skipped, startsEntry := 0, true
	for i := 1; i < len(data) && len(open) > 0; i++ {
		b, inner := data[i], open[len(open)-1]
		if b <= ' ' {
			continue
		}
		if startsEntry && skipped == 0 && b != ']' && b != '}' {
			if err := inner.add(b); err != nil {
				return err
			}
		}
		startsEntry = b == ',' || b == '[' || b == '{'
		switch b {
		case '"':
			lastString = leadingString(data[i:])
			i += len(lastString) - 1
		case '[', '{':
			if skipped > 0 {
				skipped++
			} else if child := inner.child(lastString); child != nil {
				open = append(open, child)
			} else {
				skipped = 1
			}
			lastString = nil
		case ']', '}':
			if skipped > 0 {
				skipped--
			} else {
				open = open[:len(open)-1]
			}
			lastString = nil
		}
	}
	return nil
}

// leadingString returns the JSON string that data starts with, in its quotes.
func leadingString(data []byte) []byte {
	for i := 1; i < len(data); i++ {
		switch data[i] {
		case '\\':
			i++
		case '"':
			return data[:i+1]
		}
	}
	return data
}
