//go:build linux

// Package tools holds the driver's maintenance subcommands. They run beside a live driver, or after it is gone.
package tools

import (
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/plimsoll/plimsoll/driver/loop"
	"github.com/plimsoll/plimsoll/driver/sweep"
)

// Usage lists the subcommands.
const Usage = `sweep --owner O
adopt --owner O --dir DIR
note --dir DIR
spare-nodes
attach --owner O --file F --size BYTES
scan --dir DIR --marker TEXT
inspect --dir DIR
remove-lv --dir DIR --name N
fill --method M --device DEV
fill --method M --dir DIR --name N`

// Run runs the subcommand that args starts with.
func Run(ctx context.Context, args []string, stdout io.Writer) error {
	usage := fmt.Errorf("usage:\n%s", Usage)
	if len(args) == 0 {
		return usage
	}
	flags := flag.NewFlagSet(args[0], flag.ContinueOnError)
	flags.SetOutput(io.Discard)
	text := func(name string) *string { return flags.String(name, "", "") }
	owner, file, dir, marker, name, method, device := text("owner"), text("file"), text("dir"), text("marker"), text("name"), text("method"), text("device")
	size := flags.Int64("size", 0, "")
	if err := flags.Parse(args[1:]); err != nil || flags.NArg() > 0 {
		return errors.Join(err, usage)
	}
	// A form is a subcommand and its flags, in alphabetical order.
	form := []string{args[0]}
	flags.Visit(func(f *flag.Flag) {
		if !slices.Contains([]string{"", "0"}, f.Value.String()) {
			form = append(form, f.Name)
		}
	})
	var result any
	var err error
	switch strings.Join(form, " ") {
	case "sweep owner":
		return sweep.Run(ctx, *owner)
	case "adopt dir owner":
		return sweep.Adopt(*owner, *dir)
	case "note dir":
		return sweep.Note(*dir)
	case "spare-nodes":
		return loop.MakeSpareNodes()
	case "remove-lv dir name":
		return removeVolume(ctx, *dir, *name)
	case "attach file owner size":
		path, err := loop.AttachFile(*owner, *file, *size)
		if err == nil {
			_, err = fmt.Fprintln(stdout, path)
		}
		return err
	case "scan dir marker":
		result, err = Scan(ctx, *dir, *marker)
	case "inspect dir":
		result, err = Inspect(ctx, *dir)
	case "fill device method":
		result, err = fill(ctx, *device, *method)
	case "fill dir method name":
		result, err = fillVolume(ctx, *dir, *name, *method)
	default:
		return usage
	}
	if err != nil {
		return err
	}
	return json.NewEncoder(stdout).Encode(result)
}
