package plimsoll

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/plimsoll/plimsoll/progress"
	"github.com/plimsoll/plimsoll/reports"
)

// RunClasses is Run for each of an existing cluster's classes in turn, so that none bears another's load.
// Each has its reports in a directory of its name under o.Out, which gets those that set them side by side.
func RunClasses(ctx context.Context, o Options, names []string) (reports.Classes, error) {
	if len(names) == 0 {
		return nil, errors.New("no class is named")
	}
	for i, name := range names {
		if len(validation.IsDNS1123Subdomain(name)) > 0 {
			return nil, fmt.Errorf("--storage-class %q is not the name of a class", name)
		} else if slices.Contains(names[:i], name) {
			return nil, fmt.Errorf("--storage-class %s is given twice", name)
		}
	}
	out := cmp.Or(o.Out, "out")
	classes, err := markUntried(o, out, names)
	if err != nil {
		return nil, err
	}
	for i, name := range names {
		o.StorageClass, o.Out = name, filepath.Join(out, name)
		if classes[i].Results, err = Run(ctx, o); err != nil {
			return nil, err
		}
		if classes[i].Error != "" {
			break // It may have left storage behind, on top of which the next would exceed the caps.
		}
	}
	return classes, classes.Write(out)
}

// markUntried replaces all reports of an earlier run, so that none is taken for this one's.
func markUntried(o Options, out string, names []string) (classes reports.Classes, err error) {
	quiet := progress.New(io.Discard) // Each class's run shows the warnings.
	defer quiet.Close()
	o.Progress, o.StorageClass = quiet, names[0]
	j, err := newJob(o)
	if err != nil {
		return nil, err
	}
	for _, j.StorageClass = range names {
		results, _ := j.unfinishedResults("this class has not been tried, as the run of an earlier one did not finish")
		if err := reports.Write(filepath.Join(out, j.StorageClass), results); err != nil {
			return nil, err
		}
		classes = append(classes, reports.Class{Name: j.StorageClass, Results: results})
	}
	return classes, classes.Write(out)
}
