package plimsoll

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"k8s.io/apimachinery/pkg/util/validation"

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
	o.StorageClass = names[0]
	j, err := newJob(o)
	if err != nil {
		return nil, err
	}
	defer j.close()
	out := j.Out
	classes, err := j.markUntried(names)
	if err != nil {
		return nil, err
	}
	for i, name := range names {
		j.StorageClass, j.Out = name, filepath.Join(out, name)
		if classes[i].Results, err = j.run(ctx); err != nil {
			return nil, err
		}
		if classes[i].Error != "" {
			break // It may have left storage behind, on top of which the next would exceed the caps.
		}
	}
	return classes, classes.Write(out)
}

// markUntried replaces all reports of an earlier run, so that none is taken for this one's.
func (j *job) markUntried(names []string) (classes reports.Classes, err error) {
	for _, j.StorageClass = range names {
		results, _ := j.unfinishedResults("this class has not been tried, as the run of an earlier one did not finish")
		if err := reports.Write(filepath.Join(j.Out, j.StorageClass), results); err != nil {
			return nil, err
		}
		classes = append(classes, reports.Class{Name: j.StorageClass, Results: results})
	}
	return classes, classes.Write(j.Out)
}
