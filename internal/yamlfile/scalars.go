package yamlfile

import (
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/google/go-containerregistry/pkg/name"
	"go.yaml.in/yaml/v3"
	"k8s.io/apimachinery/pkg/api/resource"
)

// Scalar reads a single value with parse. want describes the values that parse accepts.
func Scalar[T any](into *T, want string, parse func(string) (T, bool)) Reader {
	return func(v Value) error {
		if v.node.Kind == yaml.ScalarNode {
			if parsed, ok := parse(strings.TrimSpace(v.node.Value)); ok {
				*into = parsed
				return nil
			}
		}
		return v.Want("%s", want)
	}
}

// Text reads any text.
func Text(into *string) Reader {
	return Scalar(into, "text", func(text string) (string, bool) { return text, true })
}

// Valid reads text that is empty or that valid accepts.
func Valid(into *string, want string, valid func(string) bool) Reader {
	return Scalar(into, want, func(text string) (string, bool) { return text, text == "" || valid(text) })
}

// The library lets a leading dash through, which an engine would take for a flag.
var imageShape = regexp.MustCompile(`^[[:alnum:]\[]\S*[[:word:]]$`)

// Image reads the name of a container image.
func Image(into *string) Reader {
	return Valid(into, "an image, such as registry.example.com/name:v1", func(text string) bool {
		_, err := name.ParseReference(text)
		return err == nil && imageShape.MatchString(text) && !strings.Contains(text, "//")
	})
}

// Enum reads one of values, in any letter case.
func Enum[T ~string](into *T, values ...T) Reader {
	var names []string
	for _, value := range values {
		names = append(names, string(value))
	}
	return Scalar(into, strings.Join(names, " or "), func(text string) (T, bool) {
		name, exact := closest(text, names)
		return T(name), exact
	})
}

// Bool reads true or false, in any of YAML's spellings.
func Bool(into *bool) Reader { return Scalar(into, "true or false", parseBool) }

func parseBool(text string) (value, ok bool) {
	switch strings.ToLower(text) {
	case "true", "yes", "y", "on":
		return true, true
	case "false", "no", "n", "off":
		return false, true
	}
	return false, false
}

// Int reads a whole number from least to most.
func Int(into *int, least, most int) Reader {
	return Scalar(into, "a whole number from "+strconv.Itoa(least)+" to "+strconv.Itoa(most), between(least, most))
}

// IntOrZero is Int for a setting whose zero means "choose for me".
func IntOrZero(into *int, least, most int) Reader {
	want := "0, or a whole number from " + strconv.Itoa(least) + " to " + strconv.Itoa(most)
	return Scalar(into, want, func(text string) (int, bool) {
		n, ok := between(least, most)(text)
		return n, ok || text == "0"
	})
}

func between(least, most int) func(string) (int, bool) {
	return func(text string) (int, bool) {
		n, err := strconv.Atoi(strings.TrimSuffix(text, ".0"))
		return n, err == nil && least <= n && n <= most
	}
}

// Float reads a number from least to most.
func Float(into *float64, least, most float64) Reader {
	format := func(f float64) string { return strconv.FormatFloat(f, 'f', -1, 64) }
	return Scalar(into, "a number from "+format(least)+" to "+format(most), func(text string) (float64, bool) {
		f, err := strconv.ParseFloat(text, 64)
		return f, err == nil && least <= f && f <= most
	})
}

// Duration reads a time such as 1m30s, from least to most.
func Duration(into *time.Duration, least, most time.Duration) Reader {
	short := strings.NewReplacer("h0m0s", "h", "m0s", "m")
	want := short.Replace("a time with its unit, from " + least.String() + " to " + most.String())
	return Scalar(into, want, func(text string) (time.Duration, bool) {
		d, err := time.ParseDuration(strings.ToLower(strings.ReplaceAll(text, " ", "")))
		return d, err == nil && least <= d && d <= most
	})
}

// sizeShape leaves out exponents, which can take minutes to compare, and "GB", which people mean in two ways.
var sizeShape = regexp.MustCompile(`^(\d{1,18}(?:\.\d{1,9})?) ?(?:(?i:([kmgt])ib?)|([kMGT]))?$`)

// Size reads a number of bytes such as 16Gi, from least to most.
func Size(into *resource.Quantity, least, most string) Reader {
	return Scalar(into, "a size in Mi, Gi or Ti, from "+least+" to "+most, sizeBetween(least, most))
}

// SizeOrZero is Size for a setting that zero turns off.
func SizeOrZero(into *resource.Quantity, least, most string) Reader {
	return Scalar(into, "0, or a size in Mi, Gi or Ti, from "+least+" to "+most, func(text string) (resource.Quantity, bool) {
		if text == "0" {
			return resource.Quantity{}, true
		}
		return sizeBetween(least, most)(text)
	})
}

func sizeBetween(least, most string) func(string) (resource.Quantity, bool) {
	return func(text string) (resource.Quantity, bool) {
		match := sizeShape.FindStringSubmatch(text)
		if match == nil {
			return resource.Quantity{}, false
		}
		number, binary, unit := match[1], match[2], match[3]
		if binary != "" {
			unit = strings.ToUpper(binary) + "i"
		}
		size, err := resource.ParseQuantity(number + unit)
		return size, err == nil && size.Cmp(resource.MustParse(least)) >= 0 && size.Cmp(resource.MustParse(most)) <= 0
	}
}
