package yamlfile

import (
	"cmp"
	"errors"
	"reflect"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/google/go-containerregistry/pkg/name"
	"k8s.io/apimachinery/pkg/api/resource"
)

// Format is a kind of text. Empty text passes for any.
type Format struct {
	// Want describes the text that Valid accepts.
	Want  string
	Valid func(string) bool
}

// The library lets a leading dash through, which an engine would take for a flag.
var imageShape = regexp.MustCompile(`^[[:alnum:]\[]\S*[[:word:]]$`)

// Image is the name of a container image.
var Image = Format{"an image, such as registry.example.com/name:v1", func(text string) bool {
	_, err := name.ParseReference(text)
	return err == nil && imageShape.MatchString(text) && !strings.Contains(text, "//")
}}

var booleans = map[string]bool{"true": true, "yes": true, "y": true, "on": true, "false": false, "no": false, "n": false, "off": false}

// scalar parses a node's text for a field that holds field. want describes the values that it accepts.
func (d *Decoder) scalar(in input, field any) (value any, want string, ok bool) {
	text := strings.TrimSpace(in.node.value.Value)
	switch field.(type) {
	case bool:
		value, ok = booleans[strings.ToLower(text)]
		return value, "true or false", ok
	case int:
		return inRange(strings.TrimSuffix(text, ".0"), in.tag, "a whole number", strconv.Atoi, cmp.Compare)
	case float64:
		return inRange(text, in.tag, "a number", func(s string) (float64, error) { return strconv.ParseFloat(s, 64) }, cmp.Compare)
	case time.Duration:
		return inRange(strings.ToLower(strings.ReplaceAll(text, " ", "")), in.tag, "a time with its unit,", time.ParseDuration, cmp.Compare)
	case resource.Quantity:
		return inRange(text, in.tag, "a size in Mi, Gi or Ti,", parseSize, func(a, b resource.Quantity) int { return a.Cmp(b) })
	}
	if words := strings.Fields(in.tag.Get("oneof")); len(words) > 0 {
		word, exact := nearest(text, words)
		return word, strings.Join(words, " or "), exact
	}
	if format, found := d.Formats[in.tag.Get("format")]; found {
		return text, format.Want, text == "" || format.Valid(text)
	}
	return text, "text", true
}

func inRange[T any](text string, tag reflect.StructTag, noun string, parse func(string) (T, error), compare func(a, b T) int) (value T, want string, ok bool) {
	want = noun + " from " + tag.Get("range")
	if tag.Get("or") == "0" {
		if want = "0, or " + want; text == "0" {
			return value, want, true
		}
	}
	from, to, _ := strings.Cut(tag.Get("range"), " to ")
	least, leastErr := parse(from)
	most, mostErr := parse(to)
	value, err := parse(text)
	return value, want, errors.Join(leastErr, mostErr, err) == nil && compare(least, value) <= 0 && compare(value, most) <= 0
}

// sizeShape leaves out exponents, which can take minutes to compare, and "GB", which people mean in two ways.
var sizeShape = regexp.MustCompile(`^(\d{1,18}(?:\.\d{1,9})?) ?(?:(?i:([kmgt])ib?)|([kMGT]))?$`)

func parseSize(text string) (resource.Quantity, error) {
	match := sizeShape.FindStringSubmatch(text)
	if match == nil {
		return resource.Quantity{}, resource.ErrFormatWrong
	}
	number, binary, unit := match[1], match[2], match[3]
	if binary != "" {
		unit = strings.ToUpper(binary) + "i"
	}
	return resource.ParseQuantity(number + unit)
}
