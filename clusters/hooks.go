package clusters

import (
	"context"
	"fmt"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/plimsoll/plimsoll/driverfile"
)

// awaitHooks waits, as Helm does, for the Jobs that are part of a chart's installation.
func (c *Cluster) awaitHooks(ctx context.Context, objects []*unstructured.Unstructured) error {
	for _, obj := range objects {
		if obj.GetKind() != "Job" || obj.GetAnnotations()[driverfile.HelmHook] == "" {
			continue
		}
		if err := c.Await(ctx, func() (string, error) {
			var job batchv1.Job
			if err := c.Client.Get(ctx, client.ObjectKeyFromObject(obj), &job); err != nil {
				return "", client.IgnoreNotFound(err) // Its time to live is over.
			}
			for _, condition := range job.Status.Conditions {
				if condition.Type == batchv1.JobFailed && condition.Status == corev1.ConditionTrue {
					return "", fmt.Errorf("the chart's Job %s failed: %s", job.Name, condition.Message)
				}
			}
			if job.Status.CompletionTime == nil {
				return "the chart's Job " + job.Name + " has not finished", nil
			}
			return "", nil
		}); err != nil {
			return err
		}
	}
	return nil
}
