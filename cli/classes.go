package cli

import (
	"context"
	"fmt"
	"path/filepath"

	"github.com/plimsoll/plimsoll"
	"github.com/plimsoll/plimsoll/reports"
)

// oneClass takes the class for a command that cannot test several.
func oneClass(o *plimsoll.Options, classes []string, command string) error {
	if len(classes) > 1 {
		return fmt.Errorf("%s takes one --storage-class", command)
	}
	for _, class := range classes {
		o.StorageClass = class
	}
	return nil
}

func (a *app) runClasses(ctx context.Context, o plimsoll.Options, names []string) error {
	classes, err := plimsoll.RunClasses(ctx, o, names)
	if err != nil {
		return err
	}
	a.display.Close()
	a.code = classes.ExitCode()
	if err = classes.Text(a.out); err == nil {
		_, err = fmt.Fprintln(a.out, "\nReport:", filepath.Join(o.Out, reports.HTMLFile))
	}
	return err
}
