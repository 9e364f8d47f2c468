package drivers_test

import (
	"testing"

	"github.com/plimsoll/plimsoll"
	"github.com/plimsoll/plimsoll/test/lab"
)

// TestBrokenWipes shows that wipe-single-pass can fail. Only the bundled driver wipes, so its source is what is broken.
func TestBrokenWipes(t *testing.T) {
	const file, eraseThick = "driver/volumes/delete.go", "if v.Pool != \"\" {\n\t\treturn m.eraseThin(ctx, g, v)\n\t}"
	broken := map[string][]lab.Edit{
		"skips-the-wipe": {{File: file, Old: eraseThick, New: "if v.Pool == \"\" {\nreturn nil\n}\n" + eraseThick}},
		"wipes-the-first-mib": {
			{File: file, Old: "m.overwrite(ctx, g, v, onDevices(v.Runs))", New: "m.overwrite(ctx, g, v, firstMiB(onDevices(v.Runs)))"},
			{File: file, Old: "return g.clear(ctx, v.Runs)\n}", New: "return nil\n}\nfunc firstMiB(s []disk.Span) []disk.Span { s[0].Size = 1 << 20; return s[:1] }"},
		},
		"logs-passes-it-never-made": {{File: file, Old: "wipe.Random(ctx, spans)", New: "ctx.Err()"}},
	}
	o := plimsoll.Options{Out: "out/drivers/wipes", Config: write(t, "{version: 1, cluster: {workers: 1}}"), Progress: display}
	must(0, lab.With(t.Context(), o, func(l *lab.Lab) error {
		for name, edits := range broken {
			must(0, l.Install(t.Context(), edits...))(t)
			verdicts{must(l.Run(t.Context(), name, plimsoll.Options{Focus: "^wipe-single-pass$"}))(t), t}.failOnly("wipe-single-pass")
		}
		return nil
	}))(t)
}
