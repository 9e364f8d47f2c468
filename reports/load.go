package reports

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"
	"slices"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Load reads a results file, or the results.json in a directory.
func Load(path string) (*Results, error) {
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		path = filepath.Join(path, ResultsFile)
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, fmt.Errorf("cannot read results: %w", err)
	}
	defer func() { _ = file.Close() }()
	r, err := decode(file)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	r.Source = path
	return r, nil
}

func decode(in io.Reader) (*Results, error) {
	data, err := io.ReadAll(io.LimitReader(in, MaxFileBytes+1))
	if err != nil {
		return nil, err
	}
	if len(data) > MaxFileBytes {
		return nil, fmt.Errorf("the file is over the limit of %d MiB for results", MaxFileBytes>>20)
	}
	// Only a file that starts with a byte order mark is worth a second copy.
	if len(data) > 0 && data[0] >= utf8.RuneSelf {
		if data, _, err = transform.Bytes(unicode.BOMOverride(transform.Nop), data); err != nil {
			return nil, err
		}
	}

	var r Results
	decoder := json.NewDecoder(bytes.NewReader(data))
	refusal := checkEntries(data)
	if refusal == nil {
		err = decoder.Decode(&r)
	}
	if refusal != nil || err != nil {
		// A newer format may have changed a field or a limit, and then its version is the thing to report.
		var header struct{ FormatVersion int }
		if json.Unmarshal(data, &header) == nil {
			r.FormatVersion = header.FormatVersion
		}
	}
	lineAt := func(offset int64) int { return 1 + bytes.Count(data[:min(int(offset), len(data))], []byte("\n")) }
	var syntax *json.SyntaxError
	var mistyped *json.UnmarshalTypeError
	switch {
	case errors.Is(err, io.EOF):
		return nil, errors.New("the file is empty")
	case errors.Is(err, io.ErrUnexpectedEOF):
		return nil, errors.New("the file is truncated: copy or download it again")
	case errors.As(err, &syntax):
		return nil, fmt.Errorf("not a results file, or a damaged one: line %d is not JSON: %w", lineAt(syntax.Offset), err)
	case r.FormatVersion > FormatVersion:
		return nil, fmt.Errorf("the file has format version %d, which is newer than this release reads (%d): upgrade plimsoll", r.FormatVersion, FormatVersion)
	case refusal != nil:
		return nil, refusal
	case errors.As(err, &mistyped) && (r.FormatVersion > 0 || mistyped.Field == "formatVersion"):
		return nil, fmt.Errorf("line %d: %s cannot be a JSON %s", lineAt(mistyped.Offset), oneLine(mistyped.Field), mistyped.Value)
	case r.FormatVersion < 1:
		return nil, errors.New("not a results file: it has no formatVersion of 1 or more; give the results.json that plimsoll run wrote")
	case err != nil:
		return nil, fmt.Errorf("the file is damaged: %w", err)
	case r.Checks == nil && r.Benchmarks == nil:
		return nil, errors.New("not a results file: it has neither checks nor benchmarks")
	case len(bytes.TrimSpace(data[decoder.InputOffset():])) > 0:
		return nil, fmt.Errorf("there is more text after the results end on line %d: a file holds one run", lineAt(decoder.InputOffset()))
	}
	return &r, r.validate()
}

func (r *Results) validate() error {
	ids := map[string]bool{}
	for i, c := range r.Checks {
		switch {
		case c.ID == "":
			return fmt.Errorf("checks[%d] has no id", i)
		case !slices.Contains(statuses(), c.Status):
			return fmt.Errorf("check %q has status %q, which is not one of %v", c.ID, c.Status, statuses())
		case ids[c.ID]:
			return fmt.Errorf("check %q appears twice", c.ID)
		}
		ids[c.ID] = true
	}
	keys, trials := map[string]bool{}, 0
	for i, s := range r.Benchmarks {
		if err := s.validate(); err != nil {
			return fmt.Errorf("benchmarks[%d] (%s): %w", i, s.name(), err)
		}
		if keys[s.key()] {
			return fmt.Errorf("series %s appears twice", s.name())
		}
		keys[s.key()] = true
		if trials += min(s.Timeouts, maxTrials+1) + len(s.Samples); trials > maxTrials {
			return fmt.Errorf("the file is over the limit of %d samples and timeouts", maxTrials)
		}
	}
	return nil
}

func (s Series) validate() error {
	huge := func(v float64) bool { return math.Abs(v) > maxMagnitude }
	switch {
	case s.ID == "":
		return errors.New("it has no id")
	case s.Timeouts < 0:
		return fmt.Errorf("timeouts is %d", s.Timeouts)
	case len(s.Groups) > 0 && len(s.Groups) != len(s.Samples):
		return fmt.Errorf("it has %d groups for %d samples", len(s.Groups), len(s.Samples))
	case len(s.Outcomes) > 0 && len(s.Outcomes) != len(s.Samples):
		return fmt.Errorf("it has %d outcomes for %d samples", len(s.Outcomes), len(s.Samples))
	case slices.ContainsFunc(s.Samples, huge), slices.ContainsFunc(s.Model, huge), s.Predicted != nil && huge(*s.Predicted):
		return fmt.Errorf("a value is over the limit of %g", maxMagnitude)
	case s.Unit == Ratio && slices.ContainsFunc(s.Samples, func(v float64) bool { return v < 0 || v > 1 }):
		return errors.New("a ratio sample is outside 0 to 1")
	}
	return nil
}
