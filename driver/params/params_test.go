package params

import (
	"reflect"
	"strings"
	"testing"
)

func TestParseInvertsMap(t *testing.T) {
	for _, want := range []Class{
		{Groups: []Group{{Name: "a"}}},
		{Name: "fast", Contiguous: true, Cleanup: Discard, Groups: []Group{{Name: "a"}, {Name: "b"}}},
		{Name: "thin", Thin: true, Cleanup: RandomFillThreePass, Groups: []Group{{Name: "a", Pool: `p",{`}}},
	} {
		parameters := want.Map()
		parameters[FSTypeKey] = "xfs"
		if got, err := Parse(parameters); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("Parse(%v) = %+v, %v; want %+v", parameters, got, err, want)
		}
	}
}

func TestParseNamesTheBadParameter(t *testing.T) {
	for key, value := range map[string]string{
		"colour": "red", keyType: "thin", keyContiguous: "maybe", keyCleanup: "Shred", keyGroups: `[{"name":"a","pool":"p"}]`,
	} {
		parameters := Class{Groups: []Group{{Name: "a"}}}.Map()
		parameters[key] = value
		if _, err := Parse(parameters); err == nil || !strings.Contains(err.Error(), key) {
			t.Errorf("%s=%s: got %v, want an error that names the key", key, value, err)
		}
	}
	if _, err := Parse(nil); err == nil {
		t.Error("a class without groups was accepted")
	}
}

func TestStronger(t *testing.T) {
	for _, pair := range [][2]Cleanup{{None, Discard}, {Discard, RandomFillSinglePass}, {RandomFillSinglePass, RandomFillThreePass}} {
		if weak, strong := pair[0], pair[1]; Stronger(weak, strong) != strong || Stronger(strong, weak) != strong {
			t.Errorf("%q should beat %q", strong, weak)
		}
	}
}
