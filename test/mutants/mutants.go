package main

import "github.com/plimsoll/plimsoll/test/lab"

// mutant is a broken driver, and the check that must fail against it.
type mutant struct {
	name, caughtBy string
	edits          []lab.Edit
}

const (
	deleteGo     = "driver/volumes/delete.go"
	controllerGo = "driver/csi/controller.go"
	nodeGo       = "driver/csi/node.go"
	eraseThick   = "if v.Pool != \"\" {\n\t\treturn m.eraseThin(ctx, g, v)\n\t}"
)

// strandsVolumes goes last: no node will delete a volume that claims to be elsewhere, so its volumes stay.
const strandsVolumes = "reports-the-wrong-zone"

var mutants = []mutant{
	{"skips-the-wipe", "wipe-single-pass", []lab.Edit{
		{File: deleteGo, Old: eraseThick, New: "if v.Pool == \"\" {\nreturn nil\n}\n" + eraseThick},
	}},
	{"wipes-the-first-mib", "wipe-single-pass", []lab.Edit{
		{File: deleteGo, Old: "m.overwrite(ctx, g, v, onDevices(v.Runs))", New: "m.overwrite(ctx, g, v, firstMiB(onDevices(v.Runs)))"},
		{File: deleteGo, Old: "return g.clear(ctx, v.Runs)\n}", New: "return nil\n}\nfunc firstMiB(s []disk.Span) []disk.Span { s[0].Size = 1 << 20; return s[:1] }"},
	}},
	{"logs-passes-it-never-made", "wipe-single-pass", []lab.Edit{
		{File: deleteGo, Old: "wipe.Random(ctx, spans)", New: "ctx.Err()"},
	}},
	{"leaks-the-volume", "reclaim-delete", []lab.Edit{
		{File: controllerGo, Old: "c.volumes.Delete(ctx, r.GetVolumeId())", New: "ctx.Err()"},
	}},
	{"reformats-on-each-mount", "binding-persistence", []lab.Edit{
		{File: "driver/volumes/mount.go", Old: "if v.content != blank {", New: "if false {"},
	}},
	{"ignores-read-only", "volume-read-only-publish", []lab.Edit{
		{File: nodeGo, Old: "r.GetReadonly() || reader", New: "reader && false"},
	}},
	{"ignores-mount-options", "binding-mount-options", []lab.Edit{
		{File: "driver/volumes/mount.go", Old: "t := a.filesystemFor(v)", New: "t := a.filesystemFor(v)\na.MountOptions = nil"},
	}},
	{"fakes-expansion", "expansion-grow", []lab.Edit{
		{File: nodeGo, Old: "n.volumes.Expand(ctx, r.GetVolumeId(), r.GetVolumePath(), sizeRange(r.GetCapacityRange()))",
			New: "r.GetCapacityRange().GetRequiredBytes(), ctx.Err()"},
		{File: "driver/volumes/offline.go", Old: "if pending == 0 {", New: "if pending >= 0 {"},
	}},
	{"restores-an-empty-snapshot", "snapshot-restore", []lab.Edit{
		{File: controllerGo, Old: "v, err := c.volumes.Create(ctx, request)", New: "request.Source = \"\"\nv, err := c.volumes.Create(ctx, request)"},
	}},
	{"hands-out-less", "binding-capacity", []lab.Edit{
		{File: controllerGo, Old: "v, err := c.volumes.Create(ctx, request)",
			New: "request.Size.Required /= 2\nv, err := c.volumes.Create(ctx, request)\nv.Size *= 2"},
	}},
	{strandsVolumes, "volume-topology", []lab.Edit{
		{File: controllerGo, Old: "[]*spec.Topology{c.topology()}",
			New: `[]*spec.Topology{{Segments: map[string]string{params.ZoneKey: map[string]string{"zone-a": "zone-b", "zone-b": "zone-c", "zone-c": "zone-a"}[c.Zone]}}}`},
	}},
}
