package plimsoll

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/plimsoll/plimsoll/reports"
)

// RunClasses is Run for each of an existing cluster's classes in turn, so that none bears another's load.
// Each has its reports in a directory of its name under o.Out, which gets those that set them side by side.
func RunClasses(ctx context.Context, o Options, names []string) (reports.Classes, error) {
	for i, name := range names {
		if len(validation.IsDNS1123Subdomain(name)) > 0 {
			return nil, fmt.Errorf("--storage-class %q is not the name of a class", name)
		} else if slices.Contains(names[:i], name) {
			return nil, fmt.Errorf("--storage-class %s is given twice", name)
		}
	}
	var classes reports.Classes
	out := cmp.Or(o.Out, "out")
	for _, name := range names {
		o.StorageClass, o.Out = name, filepath.Join(out, name)
		results, err := Run(ctx, o)
		if err != nil {
			return nil, err
		}
		classes = append(classes, reports.Class{Name: name, Results: results})
		if results.Error != "" {
			break // It may have left storage behind, on top of which the next would exceed the caps.
		}
	}
	return classes, classes.Write(out)
}
