package progress

import (
	"errors"
	"io"
	"regexp"
	"strings"
	"testing"
)

func TestPlainLines(t *testing.T) {
	for text, want := range map[string]string{
		"100% done, größer":      "100% done, größer\n",
		"one\ntwo":               "one\n      two\n",
		"a\x1b[2Jb\rc\ad\u009be": "a [2Jb c d e\n",
	} {
		var out strings.Builder
		d := New(&out)
		d.Printf("%s", text)
		d.Close()
		d.Close()
		if !regexp.MustCompile(`^ \d:\d\d ` + regexp.QuoteMeta(want) + `$`).MatchString(out.String()) {
			t.Errorf("%q gave %q, want the time and %q", text, &out, want)
		}
	}
}

func TestOnlyAStepThatWorkedLeavesALine(t *testing.T) {
	var out strings.Builder
	d := New(&out)
	failed := d.Step("bad", func(*Task) error { return io.EOF })
	worked := d.Step("good", func(*Task) error { return nil })
	d.Close()
	if worked != nil || !errors.Is(failed, io.EOF) || failed.Error() != "bad: EOF" {
		t.Errorf("the steps gave %v and %v", failed, worked)
	}
	if !regexp.MustCompile(`^ \d:\d\d good \(\d+\.\ds\)\n$`).MatchString(out.String()) {
		t.Errorf("printed %q", &out)
	}
}

func TestLiveLineFitsAndDropsEndedTasks(t *testing.T) {
	var out strings.Builder
	d := &Display{out: &out, width: func() int { return 12 }}
	d.Start("ended").End()
	d.Start("größe").Detailf("%d of many", 1)
	d.redraw()
	if want := clearLine + "größe 1 of "; out.String() != want {
		t.Errorf("drew %q, want %q", &out, want)
	}
}
