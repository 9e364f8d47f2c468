package controller

import (
	"fmt"
	"strings"
	"testing"
	"unicode/utf8"

	"sigs.k8s.io/yaml"

	"github.com/plimsoll/plimsoll/driver/api/v1alpha1"
)

func parse[T any](t *testing.T, text string) (value T) {
	t.Helper()
	if err := yaml.UnmarshalStrict([]byte(text), &value); err != nil {
		t.Fatal(err)
	}
	return value
}

func TestResolve(t *testing.T) {
	existing := parse[[]v1alpha1.LVMVolumeGroup](t, `
- {metadata: {name: b, labels: {disk: ssd}}, spec: {local: {nodeName: two}, thinPools: [{name: p}]}}
- {metadata: {name: a, labels: {disk: ssd, rack: r1}}, spec: {local: {nodeName: one}, thinPools: [{name: p}, {name: q}]}}
- {metadata: {name: c, labels: {disk: hdd}}, spec: {local: {nodeName: one}}}`)
	const ssd, racked = `labelSelector: {matchLabels: {disk: ssd}}`, `labelSelector: {matchExpressions: [{key: rack, operator: Exists}]}`
	for choices, want := range map[string]string{
		`[{name: b}, {name: a}]`: "[{a } {b }]",
		`[{` + ssd + `}]`:        "[{a } {b }]",
		`[{` + ssd + `, thin: {poolName: p}}, {` + racked + `, thin: {poolName: p}}]`: "[{a p} {b p}]",
		`[{` + ssd + `, thin: {poolName: p}}, {` + racked + `, thin: {poolName: q}}]`: `"a" is chosen with two thin pools`,
		`[{name: a}, {name: z}]`:                         `lvmVolumeGroups[1]: LVMVolumeGroup "z" does not exist`,
		`[{name: b, thin: {poolName: q}}]`:               `"b" has no thin pool "q"`,
		`[{labelSelector: {}}]`:                          `"a" and "c" are on the same node`,
		`[{labelSelector: {matchLabels: {disk: tape}}}]`: "matches no LVMVolumeGroup",
		`[{labelSelector: {matchLabels: {"a b": c}}}]`:   "invalid labelSelector",
	} {
		groups, err := resolve(parse[[]v1alpha1.GroupChoice](t, choices), existing)
		if got := fmt.Sprint(groups, err); !strings.Contains(got, want) {
			t.Errorf("%s: got %s, want %s", choices, got, want)
		}
	}
}

func TestLongMessagesAreCutByCharacter(t *testing.T) {
	got := Condition(v1alpha1.ConditionReady, &v1alpha1.LocalStorageClass{}, v1alpha1.ReasonReconcileFailed, strings.Repeat("é", 40000)).Message
	if n := utf8.RuneCountInString(got); n != v1alpha1.MaxMessage || !utf8.ValidString(got) {
		t.Errorf("got %d characters, want %d whole ones", n, v1alpha1.MaxMessage)
	}
}
