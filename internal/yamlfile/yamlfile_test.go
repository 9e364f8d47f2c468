package yamlfile_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"
	"k8s.io/apimachinery/pkg/api/resource"
	kubectl "sigs.k8s.io/yaml"

	"github.com/plimsoll/plimsoll/internal/yamlfile"
)

type sample struct {
	Name   string            `key:"name"`
	Count  int               `key:"count" range:"1 to 9"`
	Online bool              `key:"isOnline"`
	Size   resource.Quantity `key:"size" range:"1Mi to 1Ti"`
	Wait   time.Duration     `key:"wait" range:"1s to 10m"`
}

func open(text string) (yamlfile.Node, error) {
	return yamlfile.File{FS: fstest.MapFS{"f.yaml": {Data: []byte(text)}}, Path: "f.yaml"}.One(4)
}

func read(text string) (s sample, err error) {
	doc, err := open(text)
	if err != nil {
		return s, err
	}
	var d yamlfile.Decoder
	d.Decode(doc, &s)
	return s, d.Err()
}

const clean = "name: café\ncount: 3\nisOnline: true\nsize: 2Gi\nwait: 90s\n"

func utf16(t *testing.T, order unicode.Endianness, bom unicode.BOMPolicy) string {
	t.Helper()
	text, err := unicode.UTF16(order, bom).NewEncoder().String(clean)
	if err != nil {
		t.Fatal(err)
	}
	return text
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	want := sample{"café", 3, true, resource.MustParse("2Gi"), 90 * time.Second}
	for name, text := range map[string]string{
		"clean":           clean,
		"CRLF":            strings.ReplaceAll(clean, "\n", "\r\n"),
		"BOM":             "\uFEFF" + clean,
		"UTF-16 LE":       utf16(t, unicode.LittleEndian, unicode.UseBOM),
		"UTF-16 BE":       utf16(t, unicode.BigEndian, unicode.UseBOM),
		"Latin-1 comment": "# caf\xe9\n" + clean,
		"empty documents": "---\n# nothing\n---\n" + clean + "---\n",
		"other spellings": "NAME: ' café '\nCount: '3'\nis_online: Yes\nsize: 2 gib\nwait: 1M 30S",
		"JSON with tabs":  "{\n\t\"name\": \"caf\\u00e9\",\n\t\"count\": 3.0,\n\t\"isOnline\": true,\n\t\"size\": 2147483648,\n\t\"wait\": \"90s\"\n}",
		"merged keys":     "<<: [{count: 1, name: café}, {name: other}]\ncount: 3\nisOnline: true\nsize: 2Gi\nwait: 90s",
	} {
		t.Run(name, func(t *testing.T) {
			got, err := read(text)
			if diff := cmp.Diff(want, got); err != nil || diff != "" {
				t.Errorf("error %v, difference:\n%s", err, diff)
			}
		})
	}
}

func TestRefusalsNameTheCause(t *testing.T) {
	multiplying := "a0: &a0 [x, x, x, x, x, x, x, x]\n"
	for i := 1; i < 20; i++ {
		multiplying += fmt.Sprintf("a%d: &a%[1]d [%s]\n", i, strings.Repeat(fmt.Sprintf("*a%d,", i-1), 8))
	}
	for _, c := range []struct{ text, want string }{
		{"# nothing\n", "f.yaml: the file is empty"},
		{"count: 1\n---\ncount: 2", "f.yaml:3: a second document"},
		{strings.Repeat("#", 4097), "larger than the limit of 4 KiB"},
		{utf16(t, unicode.LittleEndian, unicode.IgnoreBOM), "UTF-16 with a byte order mark"},
		{"count: 1\nname: caf\xe9", "f.yaml:2: name: the text is not UTF-8"},
		{"name:\n\ta: b", "line 2 is indented with a tab"},
		{"```yaml\ncount: 1\n```", "line 1 is a Markdown fence"},
		{"count:\u00a01\nname: a", "line 1 has a no-break space"},
		{"// note\n{\"count\": 1}", "line 1 starts with //"},
		{"{\n\"name\": \"\\/\",\n\"count\": \"\\ud83d\\udcbe\"}", `f.yaml:3: count: want a whole number from 1 to 9, got "💾"`},
		{"count: 1\nname: a: b", "f.yaml:2: not valid YAML"},
		{"name: {{ .Values.name }}", "render it first"},
		{"&a {<<: *a}", "an alias refers to itself"},
		{multiplying, "aliases expand to too many values"},
		{"<<: 3", "f.yaml:1: << takes keys and values"},
		{"count: 1\ncount: 2", "f.yaml:2: count: this key is already on line 1"},
		{"count: 1\nCOUNT: 2", "f.yaml:2: COUNT: this key is already on line 1"},
		{"<<: [{count: 0}]", "f.yaml:1: count: want"},
		{"name: !!int abc", `f.yaml:1: name: "abc" is not a valid !!int`},
		{"a: &a " + strings.Repeat("x", 2000) + "\nb: [" + strings.Repeat("*a,", 600) + "]", "aliases expand to too many values"},
		{"count:3", `got "count:3"`},
		{"\nisOnlin: true", "f.yaml:2: isOnlin: unknown key; did you mean isOnline?"},
		{"colour: red", "the keys here are count, isOnline, name, size, wait"},
		{"count\u00a0: 1", `"count\u00a0": unknown key`},
		{"count: 10", `f.yaml:1: count: want a whole number from 1 to 9, got "10"`},
		{"count: 1.5", `got "1.5"`},
		{"count: [1]", "got a list"},
		{"count: 0\nisOnline: maybe", "f.yaml:2: isOnline: want true or false"},
		{"size: 2GB", `want a size in Mi, Gi or Ti, from 1Mi to 1Ti, got "2GB"`},
		{"size: 16", `got "16"`},
		{"size: 1e999999999", `got "1e999999999"`},
		{"wait: 60", `want a time with its unit, from 1s to 10m, got "60"`},
	} {
		if _, err := read(c.text); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%.40q: got %v, want %s", c.text, err, c.want)
		}
	}
}

func TestFirstTenMistakesComeInFileOrder(t *testing.T) {
	text := "wait: x\nsize: x\n"
	for i := range 20 {
		text += fmt.Sprintf("unknown%d: 1\n", i)
	}
	_, err := read(text)
	lines := strings.Split(fmt.Sprint(err), "\n")
	if len(lines) != 10 {
		t.Fatalf("want 10 lines, got %v", err)
	}
	for i, line := range lines {
		if want := fmt.Sprintf("f.yaml:%d: ", i+1); !strings.HasPrefix(line, want) {
			t.Errorf("got %q, want it to start with %q", line, want)
		}
	}
}

func TestJSONAgreesWithKubectl(t *testing.T) {
	const text = `
booleans: [yes, No, OFF, y, true, "yes", yEs, !!str on]
numbers: [0644, 0x10, 1.5, 9007199254740993, "1"]
dates: [2024-01-02, 2024-01-02T03:04:05Z]
empty: {a: , b: "", c: [], d: {}, e: [~]}
base: &base {a: 1, b: 2}
merged: {<<: *base, b: 3}
8080: port
script: |
  one
    two
`
	doc, err := open(text)
	if err != nil {
		t.Fatal(err)
	}
	got, err := json.Marshal(doc.Plain())
	if err != nil {
		t.Fatal(err)
	}
	want, err := kubectl.YAMLToJSON([]byte(text))
	if err != nil {
		t.Fatal(err)
	}
	if string(got) != string(want) {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}
